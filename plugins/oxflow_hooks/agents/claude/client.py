"""One question to a headless Claude Code that fires no hook, has no tool and attaches no file."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

from oxflow_brain.support.errors import ModelError
from oxflow_hooks.agents.claude import LOCAL_SETTINGS, SETTINGS
from oxflow_hooks.agents.headless import LoginError, Question, cause, run, structured
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.configs import value_at

OLDEST = "2.1.169"  # Summaries need this. The keeper needs 2.1.163, and scrubbing tool output 2.1.121.

# `--bare` would be shorter, but it breaks a subscription's login.
_FLAGS = (
    *("--safe-mode", "--no-session-persistence", "--strict-mcp-config", "--disable-slash-commands"),
    *("--tools", "", "--output-format", "json"),
)
# Without it, an `@path` in the text makes the child send that file, which would undo scrubbing.
_NO_ATTACHMENTS = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
_FEW_RETRIES = {"CLAUDE_CODE_MAX_RETRIES": "3"}  # Offline, the client would keep trying for minutes.
_PARENT_CHAT_VARIABLES = frozenset(
    {"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "CLAUDE_PROJECT_DIR"}
)


def find() -> str | None:
    """`claude` on PATH, else the client that started this hook."""
    return shutil.which("claude") or shutil.which(os.environ.get("CLAUDE_CODE_EXECPATH", ""))


def is_logged_in(repo: Path) -> bool:
    env = _environment()
    env.pop("CLAUDE_CODE_OAUTH_TOKEN", None)  # The client keeps it from hooks.
    return not run([find() or "claude", *_key_helper(repo), "auth", "status"], env, "", 60).returncode


def model_for(setting: str, transcript: Path) -> str:
    return setting


def ask(question: Question) -> dict[str, Any]:
    if not (client := find()):
        raise ModelError("`claude` is not on PATH. Install Claude Code and log in.")
    command = [client, "-p", *_FLAGS, "--model", question.model, "--max-budget-usd", str(question.budget_usd)]
    command += ["--system-prompt", question.instructions, "--json-schema", json.dumps(question.schema)]
    command += _key_helper(question.repo) if question.repo else []
    return _answer(run(command, _environment(), question.text, question.timeout))


def _environment() -> dict[str, str]:
    """With no screen, the client would use a key that its owner declined when it asked them."""
    env = {name: value for name, value in os.environ.items() if name not in _PARENT_CHAT_VARIABLES}
    choices = state.read(Path(env.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json"))
    if env.get("ANTHROPIC_API_KEY", "").strip()[-20:] in value_at(choices, list, "customApiKeyResponses", "rejected"):
        env.pop("ANTHROPIC_API_KEY", None)
    return _FEW_RETRIES | env | _NO_ATTACHMENTS


def _key_helper(repo: Path) -> list[str]:
    """The child reads none of the repo's settings, but must log in as they say."""
    for name in (LOCAL_SETTINGS, SETTINGS):
        if helper := value_at(state.read(repo / name), str, "apiKeyHelper"):
            return ["--settings", json.dumps({"apiKeyHelper": f"cd {shlex.quote(str(repo))} && {helper}"})]
    return []


def _answer(done: subprocess.CompletedProcess[bytes]) -> dict[str, Any]:
    try:
        result = json.loads(done.stdout)
    except ValueError:
        result = None
    if isinstance(result, list) and result:  # With the `verbose` setting, the result ends a list of events.
        result = result[-1]
    if not isinstance(result, dict):
        result = {"is_error": True, "result": done.stderr.decode(errors="replace").strip()}
    if result.get("is_error") or done.returncode:
        said = cause(str(result.get("result") or result.get("subtype") or f"exit code {done.returncode}"))
        if result.get("api_error_status") == 401 or "/login" in said:
            raise LoginError(f"`claude` could not log in: {said}.")
        raise ModelError(f"`claude` failed: {said}. Check that `claude -p hello` works.")
    return structured(result.get("structured_output"))
