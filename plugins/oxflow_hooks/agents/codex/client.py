"""Codex with no screen: one question to a model that can act on nothing, and what its app server knows."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from oxflow_brain.support.errors import ModelError
from oxflow_hooks.agents.codex import AGENT
from oxflow_hooks.agents.headless import LoginError, Question, cause, run, structured
from oxflow_hooks.agents.lines import Line, Lines, table_at, text_at

OLDEST = "0.177.0"

_SERVER_SECONDS = 60
# Codex has no switch for all tools. Some models are still offered `apply_patch`, which the sandbox then refuses.
_FEATURES_OFF = (
    *("hooks", "shell_tool", "unified_exec", "code_mode_host", "view_image", "multi_agent_v2", "apps", "plugins"),
    *("goals", "image_generation", "browser_use", "computer_use", "sleep_tool", "tool_suggest", "memories"),
    *("shell_snapshot", "unbounded_connection_retries"),
)
_SETTINGS = (
    *(f"features.{name}=false" for name in _FEATURES_OFF),
    *('approval_policy="never"', 'web_search="disabled"', "agents.enabled=false", "notify=[]"),
    *("project_doc_max_bytes=0", "skills.include_instructions=false", 'model_reasoning_effort="low"'),
)
_LOGIN_FAULTS = ("401 Unauthorized", "Missing environment variable", "sign in again")
_INERT_DOLLAR = "$\u200b"  # `$name` in the text would make Codex attach the skill of that name.


def find() -> str | None:
    return shutil.which("codex")


def is_logged_in(repo: Path) -> bool:
    (account,) = consult({"account/read": {}})
    return _has_login(account)


def model_for(setting: str, transcript: Path) -> str:
    """The setting names one of Claude's. The chat's own model is the only one that this login is known to have."""
    return _last(transcript, "turn_context", "model") or AGENT.name


def ask(question: Question) -> dict[str, Any]:
    # A chat with a local model must not be summarised by a hosted one.
    provider = question.transcript and _last(question.transcript, "session_meta", "model_provider")
    login = ["-c", f"model_provider={json.dumps(provider)}"] if provider else []
    account, config = consult({"account/read": {}, "config/read": {}}, *login)
    if not _has_login(account):
        raise LoginError("`codex` is not logged in.")
    names = table_at(table_at(config, "config"), "mcp_servers")
    servers = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in names)
    with tempfile.TemporaryDirectory(prefix="oxflow-") as folder:
        schema, instructions = Path(folder, "schema.json"), Path(folder, "instructions.md")
        strict = {"required": list(question.schema["properties"]), "additionalProperties": False}
        schema.write_text(json.dumps({**question.schema, **strict}), "utf-8")
        instructions.write_text(question.instructions, "utf-8", "replace")
        settings = (*_SETTINGS, f"mcp_servers={{{servers}}}", f"model_instructions_file={instructions}")
        command = [_program(), "exec", "--ephemeral", "--json", "--skip-git-repo-check", "--sandbox", "read-only"]
        command += ["--output-schema", str(schema), *login, *(word for one in settings for word in ("-c", one))]
        command += [] if question.model == AGENT.name else [f"--model={question.model}"]
        return _answer(run([*command, "-"], os.environ, question.text.replace("$", _INERT_DOLLAR), question.timeout))


def consult(requests: dict[str, Line], *options: str) -> list[Line]:
    """The app server's result for each method. It stops at the end of its input, so that stays open meanwhile."""
    hello = {"initialize": {"clientInfo": {"name": "oxflow", "version": "1"}}}
    command, results = [_program(), *options, "-c", "features.plugins=false", "app-server"], []
    streams: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        tempfile.TemporaryDirectory(prefix="oxflow-") as empty,
        subprocess.Popen(command, cwd=empty, **streams) as server,
    ):
        assert server.stdin and server.stdout  # noqa: PT018
        (watchdog := threading.Timer(_SERVER_SECONDS, server.terminate)).start()
        messages = _messages(server.stdout)
        try:
            for method, parameters in (hello | requests).items():
                request = json.dumps({"id": method, "method": method, "params": parameters})
                os.write(server.stdin.fileno(), request.encode() + b"\n")
                results.append(next(message for message in messages if message.get("id") == method)["result"])
        except (StopIteration, KeyError, OSError):
            raise ModelError("`codex app-server` gave no answer. Run `codex doctor`.") from None
        finally:
            watchdog.cancel()
    return results[1:]


def _program() -> str:
    if not (found := find()):
        raise ModelError("`codex` is not on PATH. Install Codex and log in.")
    return found


def _has_login(account: Line) -> bool:
    return bool(account.get("account") or not account.get("requiresOpenaiAuth") or os.environ.get("CODEX_API_KEY"))


def _last(transcript: Path, kind: str, field: str) -> str:
    stated = (table_at(line, "payload") for line in Lines(transcript).lines() if line.get("type") == kind)
    return ["", *filter(None, (text_at(payload, field) for payload in stated))][-1]


def _messages(lines: Iterable[bytes]) -> Iterator[Line]:
    for line in lines:
        with suppress(ValueError, TypeError):
            yield {**json.loads(line)}


def _answer(done: subprocess.CompletedProcess[bytes]) -> dict[str, Any]:
    events = list(_messages(done.stdout.splitlines()))
    if done.returncode:
        errors = [text_at(table_at(event, "error"), "message") for event in events]
        said = "".join(errors) or done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if any(fault in said for fault in _LOGIN_FAULTS):
            raise LoginError(f"`codex` could not log in: {cause(said)}.")
        raise ModelError(f"`codex` failed: {cause(said)}. Check that `codex exec hello` works.")
    items = (table_at(event, "item") for event in events)
    reply = ["", *(text_at(item, "text") for item in items if item.get("type") == "agent_message")][-1]
    reply = reply.replace("\u200b", "").replace("\\u200b", "")
    return structured(next(_messages([reply.encode(errors="replace")]), None))
