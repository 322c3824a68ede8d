"""`doctor`'s test chat: it goes through the real hook commands, in scratch repos with the team's settings."""

from __future__ import annotations

import json
import os
import subprocess
import sysconfig
import tempfile
import time
import uuid
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import tomlkit

from oxflow_brain.settings import FILE_NAME, Settings
from oxflow_brain.support.git import ask_git, git
from oxflow_hooks.agents.hook_files import hook_command
from oxflow_hooks.agents.protocol import PROGRAM, Agent, Result
from oxflow_hooks.install.checks import Check

_WORKER_SECONDS = 90
_NOT_INHERITED = ("OXFLOW_", "CLAUDE_PLUGIN_", "CLAUDE_ENV_FILE")
_FIX = "Repair what is named above. If nothing is, reinstall oxflow-wiki."


def self_test(settings: Settings, agent: Agent, use_model: bool) -> Check:
    with tempfile.TemporaryDirectory(prefix="oxflow-doctor-", ignore_cleanup_errors=True) as folder:
        sandbox = _Sandbox(Path(folder).resolve(), settings, agent, use_model)
        context = sandbox.hook("SessionStart", source="startup")
        output = sandbox.hook("PostToolUse", tool_name="Bash", tool_response={"stdout": sandbox.key})
        sandbox.hook("SessionEnd", reason="other")
        outcome = sandbox.outcome(_WORKER_SECONDS + (settings.capture.timeout if use_model else 0))
        pushed = (ask_git(sandbox.remote, "ls-tree", "-r", "--name-only", "main") or "").split("\n")
        archived = list(sandbox.archive.rglob("*.jsonl"))
        leaked = sandbox.key in (ask_git(sandbox.remote, "log", "-p", "--text", "main") or "") or any(
            sandbox.key.encode() in path.read_bytes() for path in archived
        )
        steps = {
            "context at the start": "additionalContext" in context,
            "tool output scrubbed": "[REDACTED" in output and sandbox.key not in output,
            "recap pushed": outcome.get("recap") in pushed and outcome.get("state") == "done",
            "full chat pushed": outcome.get("mirror") in pushed,
            "transcript archived": bool(archived),
            "test key kept out": not leaked,
        }
        if use_model:  # A chat that is done has a cause only if the model gave no summary.
            steps["summarised"] = not outcome.get("cause")
        if failed := [step for step, passed in steps.items() if not passed]:
            cause = outcome.get("cause") or sandbox.last_log_line()
            return Check("test chat", Result.BROKEN, f"Failed in {agent.title}: {', '.join(failed)}. {cause}", _FIX)
        return Check("test chat", Result.OK, f"in {agent.title}, {', '.join(steps)}")


class _Sandbox:
    """A code repo, a docs repo with a remote, a transcript and a state folder, none of them the user's."""

    def __init__(self, folder: Path, settings: Settings, agent: Agent, use_model: bool) -> None:
        self.code, self.remote, self.archive = folder / "code", folder / "docs.git", folder / "archive"
        self.key = "sk-ant-api03-" + os.urandom(32).hex()
        self._agent, self._session = agent, str(uuid.uuid4())
        self._transcript = folder / f"{self._session}.jsonl"
        self._state = folder / "state"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        self._env = inherited | {
            "PATH": os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")]),
            "XDG_STATE_HOME": str(self._state),
            "CLAUDE_PROJECT_DIR": str(self.code),
            "CLAUDE_PID": str(os.getpid()),
        }
        git(folder, "init", "-q", "-b", "main", "--bare", str(self.remote))
        self._start_repo(self.code, {"root": "../docs"})
        tables = {
            "folders": asdict(settings.folders),
            "privacy": asdict(settings.privacy),
            "capture": {"model": settings.capture.model if use_model else ""},
            "archive": {"folder": str(self.archive)},
        }
        self._start_repo(folder / "docs", tables)
        git(folder / "docs", "remote", "add", "origin", str(self.remote))
        git(folder / "docs", "push", "-q", "--no-verify", "-u", "origin", "main")
        self._shell(f"{PROGRAM} install --agents {agent.name}")
        sample = Template(files("oxflow_hooks.agents").joinpath(agent.name, "sample.jsonl").read_text("utf-8"))
        cwd, now = json.dumps(str(self.code))[1:-1], datetime.now(UTC).isoformat()
        self._transcript.write_text(sample.substitute(key=self.key, session=self._session, cwd=cwd, time=now), "utf-8")

    def hook(self, event: str, **fields: object) -> str:
        payload = {"session_id": self._session, "transcript_path": str(self._transcript), "cwd": str(self.code)}
        return self._shell(hook_command(f"{event} --agent {self._agent.name}", None), json.dumps(payload | fields))

    def outcome(self, seconds: float) -> dict[str, Any]:
        """What `status` says of the chat, once the worker is through with it."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            chats = json.loads(self._shell(f"{PROGRAM} status --json") or "[]")
            if not chats or chats[0]["state"] not in ("running", "queued"):
                return chats[0] if chats else {}
            time.sleep(0.5)
        return {"cause": f"The worker had not finished after {seconds:g} s."}

    def last_log_line(self) -> str:
        log = self._state / "oxflow" / "hooks.log"
        lines = log.read_text(encoding="utf-8", errors="replace").splitlines() if log.exists() else []
        return next((line for line in reversed(lines) if "redacted" not in line), "")

    def _shell(self, line: str, stdin: str = "") -> str:
        command = ["sh", "-c", line]
        return subprocess.run(command, input=stdin, cwd=self.code, env=self._env, capture_output=True, text=True).stdout

    def _start_repo(self, repo: Path, tables: dict[str, Any]) -> None:
        repo.mkdir()
        (repo / FILE_NAME).write_text(tomlkit.dumps(tables), encoding="utf-8")
        git(repo, "init", "-q", "-b", "main")
        for key, value in {"user.name": "doctor", "user.email": "doctor@localhost", "commit.gpgSign": "false"}.items():
            git(repo, "config", key, value)
        git(repo, "add", "--force", FILE_NAME)
        git(repo, "commit", "-q", "--no-verify", "-m", "Start")
