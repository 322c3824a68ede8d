"""What the first release stored for memory still opens."""

import shutil
from pathlib import Path

import pytest

from oxflow_brain.settings import load_settings
from oxflow_hooks.memory import setup
from oxflow_hooks.memory.context import context_for
from oxflow_hooks.memory.store.handoffs import last_run
from oxflow_hooks.memory.store.importing import Import
from oxflow_hooks.runtime import state
from support import commit, write
from support.team import Talk

SAMPLES = Path(__file__).parent / "v1/memory"


@pytest.fixture
def settings(tmp_path):
    return load_settings(commit(shutil.copytree(SAMPLES / "repo", tmp_path / "repo")))


def test_entries_and_handoffs_reach_a_chat(settings):
    text = context_for(settings)
    assert "- Escape quotes" in text
    assert "- Queue retries: Three times.\n- Excel needs a BOM: Else umlauts break." in text


def test_an_imported_entry_is_known_as_unedited(settings, tmp_path, monkeypatch):
    mark = (settings.repo / "docs/memory/learnings.md").read_text().partition("oxflow:import ")[2]
    monkeypatch.setattr(Import, "_origin", mark.split()[0])  # It stands for the folder that the sample came from.
    notes = write(tmp_path / "notes", {"queue.md": "# Queue retries\nFive times."})
    assert [step.action for step in Import(settings, notes, "ada", update=True).plan()] == ["update"]


def test_a_chat_and_a_test_run_are_remembered(settings):
    key = state.key(settings.repo)
    shutil.copy(SAMPLES / "state/chat.json", state.folder("memory", key) / "sample.json")
    shutil.copy(SAMPLES / "state/test-run.json", state.folder("test-runs") / f"{key}.json")
    assert "we decided" in Talk(settings.repo, "sample").stop()
    assert last_run(settings).startswith("Passed")


def test_installed_prompts_and_the_protocol_are_recognised(settings):
    installed = {".claude/commands/remember.md": "prompt.md", "CLAUDE.md": "instructions.md"}
    write(settings.repo, {path: (SAMPLES / sample).read_bytes() for path, sample in installed.items()})
    setup.remove_prompts(settings.repo, committed_too=True)
    setup.remove_protocol(settings)
    assert not any((settings.repo / path).exists() for path in installed)
