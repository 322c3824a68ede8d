"""How long the hooks take, as multiples of a bare Python's start. Prints a Markdown table."""

from __future__ import annotations

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import corpus

from oxflow_hooks.guard.hooks import filter_script

BIN = Path(sys.executable).parent
GENERATOR = Path(__file__).parents[1] / "gen_brain.py"
BARE = [sys.executable, "-c", "pass"]
KEY = "sk-ant-api03-" + os.urandom(40).hex()
OUTPUT = "tests/test_export.py::test_writes_one_row_for_each_invoice PASSED\n" * 150

# What is measured, the event, and its fields.
CASES = (
    ("PreToolUse, an edit", "PreToolUse", {"tool_input": {"file_path": "a.py", "new_string": "x"}}),
    ("PostToolUse, 10 KB of clean output", "PostToolUse", {"tool_response": {"stdout": OUTPUT}}),
    ("PostToolUse, the same with a key", "PostToolUse", {"tool_response": {"stdout": OUTPUT + KEY}}),
    ("PostToolUse, a file with no notes", "PostToolUse", {"tool_input": {"file_path": "a.py"}, "tool_response": {}}),
    ("SessionEnd", "SessionEnd", {"reason": "other"}),
    ("SessionStart", "SessionStart", {"source": "startup"}),
)
PROMPT = "Please fix the retry logic of the export queue, so that the cache is refreshed after a timeout"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=2000, help="recaps in the docs repo")
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="oxflow-bench-", ignore_cleanup_errors=True) as folder:
        code, env = wire(Path(folder), options.sessions)
        print(f"| At {options.sessions:,} recaps | Wall ms | Times a bare Python | CPU ms | Times a bare Python |")
        print("|---|--:|--:|--:|--:|")
        for title, event, fields in CASES:
            payload = {"session_id": "bench", "transcript_path": str(code / "none.jsonl"), "cwd": str(code), **fields}
            command = [str(BIN / "oxflow-hooks"), "run", event]
            print(f"| {title} | {compare(command, json.dumps(payload), code, env, options.runs)} |")
        for title, event, fields in notes_cases(Path(folder) / "docs"):
            chat = json.dumps({"session_id": "notes", "cwd": str(code), **fields})
            hook = [str(BIN / "oxflow-hooks"), "run", event]
            forget = partial(shutil.rmtree, Path(env["HOME"], ".local/state/oxflow/told"), True)
            if "additionalContext" not in subprocess.check_output(hook, input=chat, cwd=code, env=env, text=True):
                sys.exit(f"{title} gave no note, so its time would mean nothing.")
            print(f"| {title} | {compare(hook, chat, code, env, options.runs, lambda _, forget=forget: forget())} |")
        new_recap = partial(corpus.add_recap, Path(folder) / "docs")
        print(f"| … after a new recap | {compare(command, json.dumps(payload), code, env, options.runs, new_recap)} |")
        command = ["bash", "-c", f"{filter_script(code)}true"]
        print(f"| The shell filter around `true` | {compare(command, '', code, env, options.runs)} |")
        log = (Path(env["HOME"]) / ".local/state/oxflow/hooks.log").read_text()
        if "failed" in log or "Traceback" in log:
            sys.exit(f"A hook failed, so these figures mean nothing:\n{log}")


def notes_cases(docs: Path) -> list[tuple[str, str, dict[str, object]]]:
    """A prompt in the words of an old recap's decision, and a file that it touched."""
    text = corpus.recaps(docs)[0].read_text()
    decision, path = (re.findall(rf"# {name}\s+-? ?([^,\n]+)", text)[0] for name in ("Decisions", "Files touched"))
    return [
        ("UserPromptSubmit", "UserPromptSubmit", {"prompt": f"{PROMPT}. {decision}"}),
        ("PostToolUse, a file with notes", "PostToolUse", {"tool_input": {"file_path": path}, "tool_response": {}}),
    ]


def wire(folder: Path, sessions: int) -> tuple[Path, dict[str, str]]:
    """A code repo, installed against a generated docs repo, in a home folder of its own."""
    code, docs, home = folder / "code", folder / "docs", folder / "home"
    code.mkdir()
    home.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = ada\nemail = ada@example.com\n[gc]\nauto = 0\n")
    env = {"HOME": str(home), "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "LANG": "C.UTF-8"}
    steps = [[sys.executable, str(GENERATOR), str(docs), "--sessions", str(sessions)]]
    for repo in (code, docs):
        actions = (["init", "-b", "main"], ["add", "-A"], ["commit", "--allow-empty", "-m", "Start"])
        steps += [["git", "-C", str(repo), *action] for action in actions]
    for step in [*steps, ["oxflow-hooks", "install", str(code), "--root", str(docs)]]:
        subprocess.run(step, env=env, check=True, capture_output=True)
    return code, env


def compare(
    command: list[str],
    stdin: str,
    folder: Path,
    env: dict[str, str],
    runs: int,
    change: Callable[[str], None] | None = None,
) -> str:
    """Table cells for the medians. The two commands take turns, so that both meet the same load."""
    print(f"timing {command[-1].splitlines()[-1]}", file=sys.stderr)
    pairs = []
    for run in range(1 + runs):
        if change:
            change(f"wombat{run}")
        pairs.append((*measure(BARE, "", folder, env), *measure(command, stdin, folder, env)))
        time.sleep(0.5 if "Session" in command[-1] else 0)  # These start a worker, which would slow the next run.
    bare_wall, bare_cpu, wall, cpu = map(statistics.median, zip(*pairs[1:], strict=True))
    return f"{wall * 1000:.0f} | {wall / bare_wall:.1f} | {cpu * 1000:.0f} | {cpu / bare_cpu:.1f}"


def measure(command: list[str], stdin: str, folder: Path, env: dict[str, str]) -> tuple[float, float]:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, input=stdin, cwd=folder, env=env, check=True, capture_output=True, text=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    main()
