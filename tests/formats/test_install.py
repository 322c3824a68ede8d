"""What the first release's `install` left on people's machines still works."""

import json
import shutil
import subprocess
from pathlib import Path

from oxflow_brain.settings import load_settings
from oxflow_hooks.agents.hook_files import hook_commands
from oxflow_hooks.install.checks import inspect
from oxflow_hooks.runtime import consent, state
from support import commit, run, write
from support.fakes import KEY

V1 = Path(__file__).parent / "v1/install"


def test_the_hooks_still_scrub(tmp_path):
    line = hook_commands(json.loads((V1 / "settings.json").read_text()))["PostToolUse"]
    stdin = json.dumps({"tool_response": KEY})
    assert "[REDACTED" in subprocess.check_output(["sh", "-c", line], input=stdin, cwd=tmp_path, text=True)


def test_uninstall_reads_the_journal_and_the_settings(tmp_path):
    write(tmp_path, {"CLAUDE.md": "Ours, and more.\n", ".claude/settings.json": (V1 / "settings.json").read_bytes()})
    (tmp_path / "AGENTS.md").symlink_to("CLAUDE.md")
    shutil.copy(V1 / "journal.json", state.folder("installs") / f"{state.key(tmp_path)}.json")
    run("oxflow-hooks", "uninstall", tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.rglob("*.*") if path.is_file()} == {"CLAUDE.md": "Ours.\n"}


def test_an_install_is_consent_and_doctor_finds_nothing_broken_in_it(tmp_path):
    commit(tmp_path, {".claude/settings.json": (V1 / "settings.json").read_bytes()})
    shutil.copy(V1 / "handle.json", state.handle_file(tmp_path))
    results = {check.name: check.result for check in inspect(load_settings(tmp_path))}
    assert consent.is_given(load_settings(tmp_path))
    assert results["version"] == "warning"
    assert "broken" not in results.values()


def test_the_handle_is_found_under_the_same_name(tmp_path):
    assert state.key("/docs") == "f5a0bb63b8082a08"
    shutil.copy(V1 / "handle.json", state.folder("handles") / f"{state.key(tmp_path)}.json")
    assert state.handle(load_settings(tmp_path)) == "countess"
