"""One question to a headless Claude Code that fires no hook, has no tool and attaches no file."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from typing import Any

from oxflow_brain.secrets import Scrubber
from oxflow_brain.support.errors import ModelError

NEEDS = {
    "2.1.121": "tool output is not scrubbed",
    "2.1.163": "the agent is not asked to record decisions",
    "2.1.169": "no model writes the recaps",
}

# `--bare` would be shorter, but it breaks a subscription's login.
_FLAGS = (
    *("--safe-mode", "--no-session-persistence", "--strict-mcp-config", "--disable-slash-commands"),
    *("--tools", "", "--output-format", "json"),
)
# Without the first, an `@path` in the text makes the child send that file, which would undo scrubbing.
# The second covers managed hooks, which no flag stops.
_ISOLATION = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "OXFLOW_CAPTURE": "off"}
_FEW_RETRIES = {"CLAUDE_CODE_MAX_RETRIES": "3"}  # Offline, the client would keep trying for minutes.
_PARENT_CHAT_VARIABLES = frozenset(
    {"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "CLAUDE_PROJECT_DIR"}
)


def find() -> str | None:
    """`claude` on PATH, else the client that started this hook."""
    return shutil.which("claude") or shutil.which(os.environ.get("CLAUDE_CODE_EXECPATH", ""))


def ask(
    instructions: str, text: str, schema: Mapping[str, Any], *, model: str, budget_usd: float, timeout: float
) -> dict[str, Any]:
    client = find()
    if client is None:
        raise ModelError("`claude` is not on PATH. Install Claude Code and log in.")
    command = [client, "-p", *_FLAGS, "--model", model, "--max-budget-usd", str(budget_usd)]
    command += ["--system-prompt", instructions, "--json-schema", json.dumps(schema)]
    inherited = {name: value for name, value in os.environ.items() if name not in _PARENT_CHAT_VARIABLES}
    env = _FEW_RETRIES | inherited | _ISOLATION
    try:
        with tempfile.TemporaryDirectory(prefix="oxflow-") as empty:
            stdin = text.encode(errors="replace")
            done = subprocess.run(command, input=stdin, cwd=empty, env=env, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise ModelError(f"`claude` gave no answer in {timeout:g} s. Check the network.") from None
    except (OSError, ValueError) as error:
        raise ModelError(f"`claude` could not start: {error}") from None
    return _answer(done)


def _answer(done: subprocess.CompletedProcess[bytes]) -> dict[str, Any]:
    try:
        result = json.loads(done.stdout)
    except ValueError:
        result = None
    if isinstance(result, list) and result:  # With the `verbose` setting, the result ends a list of events.
        result = result[-1]
    if not isinstance(result, dict):
        raise _failure(done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}, and no JSON")
    if result.get("is_error") or done.returncode:
        raise _failure(str(result.get("result") or result.get("subtype")))
    answer = result.get("structured_output")
    if not isinstance(answer, dict):
        raise ModelError("The model did not answer in the form that it was asked for. Try again.")
    return answer


def _failure(said: str) -> ModelError:
    # The message reaches logs and `status`, and an API error can quote the key.
    cause = " ".join(Scrubber(broad=True).redact(said).text.split())[:200].rstrip(".")
    return ModelError(f"`claude` failed: {cause}. Check that `claude -p hello` works.")
