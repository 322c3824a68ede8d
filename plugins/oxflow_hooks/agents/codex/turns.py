"""Codex's transcripts, whose format is undocumented.

They tell a chat twice: as the model saw it, mixed with injected text, and as the items that the person saw. Only the
items are read. Those of the older format, whose lines have no `ordinal`, leave out commands, so there the model's own
calls are read too.
"""

from __future__ import annotations

import datetime as dt
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote, urlsplit

from oxflow_hooks.agents.lines import Line, places_in, table_at, tables_at, text_at, time_at
from oxflow_hooks.agents.turns import Tokens, ToolCall, ToolResult, Turn, Usage

_KNOWN_TYPES = (
    *("session_meta", "turn_context", "world_state", "response_item", "event_msg", "token_usage_record", "compacted"),
    *("retained_context", "inter_agent_communication", "thread_name"),
)
_OLDER_ITEMS = {"user_message": "UserMessage", "agent_message": "AgentMessage", "patch_apply_end": "FileChange"}
_NO_CAPTURE = re.compile(r"(?<![\w`])\$no-capture(?![\w-])")
_SWITCHED = re.compile(r"^Switched to (?:a new |and reset )?branch '(\S+)'$", re.M)
_ELSEWHERE = re.compile(r"\bcd\s|\s-C\s")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (\d+)$", re.M)
_HUNK = re.compile(r"^@@.*\n", re.M)


def read(lines: Iterable[Line]) -> Iterator[Turn]:
    """The folder and the branch are stated once, and hold until they change."""
    chat, asked = Turn(), None
    for line in lines:
        kind, payload, time = text_at(line, "type"), table_at(line, "payload"), time_at(line, "timestamp")
        if kind == "session_meta":
            session, branch = text_at(payload, "session_id", "id"), text_at(table_at(payload, "git"), "branch")
            chat = Turn(session_id=session, branch=branch, in_subagent=is_subagent(payload))
        if kind in ("session_meta", "turn_context"):
            chat = replace(chat, cwd=text_at(payload, "cwd") or chat.cwd)
        turn = replace(chat, time=time, is_known=kind.startswith(_KNOWN_TYPES))
        if kind == "event_msg":
            turn = _item(turn, item_of(line), asked)
            chat = replace(chat, branch=turn.branch)
        elif kind == "response_item":
            turn, asked = _model_call(turn, line), time
        elif kind == "token_usage_record":
            turn = replace(turn, usage=_usage(payload, time))
        elif kind == "retained_context" and payload.get("type") == "verified_answer":
            answers = ((text_at(one, "question"), text_at(one, "answer")) for one in tables_at(payload, "questions"))
            turn = replace(turn, answers=tuple(answers), is_message=True)
        elif kind == "thread_name":
            turn = replace(turn, title=text_at(payload, "thread_name"))
        yield turn


def rewound(lines: Iterable[Line]) -> set[int]:
    """After a rewind, the lines are numbered again from where the chat went back to."""
    standing: list[tuple[int, int]] = []
    gone = set()
    for number, line in enumerate(lines):
        if type(ordinal := line.get("ordinal")) is int:
            while line.get("type") == "session_meta" and standing and standing[-1][0] >= ordinal:
                gone.add(standing.pop()[1])
            standing.append((ordinal, number))
    return gone


def is_subagent(meta: Line) -> bool:
    return "subagent" in table_at(meta, "source")


def item_of(line: Line) -> Line:
    payload = table_at(line, "payload")
    if older := _OLDER_ITEMS.get(text_at(payload, "type")):
        return payload | {"type": older}
    return table_at(payload, "item") if payload.get("type") == "item_completed" else {}


def is_read_call(line: Line) -> bool:
    """Whether a line of the model's own is one that no item repeats."""
    payload = table_at(line, "payload")
    is_older_call = "ordinal" not in line and "call_id" in payload and payload.get("name") != "apply_patch"
    return is_older_call or payload.get("name") == "update_plan"


def _item(turn: Turn, item: Line, asked: dt.datetime | None) -> Turn:
    id_, text = text_at(item, "id", "call_id"), text_at(item, "text", "message") or _texts(item, "content")
    turn = replace(turn, id=id_, is_message=bool(item))
    match item.get("type"):
        case "UserMessage" if not turn.in_subagent:
            # A skill is named anywhere in a prompt, and no skill's text is needed to honour this one.
            return replace(turn, prompt=text, slash_command="/no-capture" if _NO_CAPTURE.search(text) else "")
        case "AgentMessage":
            return replace(turn, by_agent=True, reply=text)
        case "Plan":
            return replace(turn, by_agent=True, plan=text)
        case "CommandExecution":
            return _command(turn, item, asked)
        case "FileChange":
            changes, failed = table_at(item, "changes"), item.get("status") != "completed" and not item.get("success")
            edits = [_edit(f"{id_}-{n}", path, table_at(changes, path), failed) for n, path in enumerate(changes)]
            calls, results = tuple(call for call, _ in edits), tuple(result for _, result in edits)
            return replace(turn, by_agent=True, calls=calls, results=results)
        case "McpToolCall":
            given, outcome = table_at(item, "arguments"), table_at(item, "result")
            name = f"mcp__{text_at(item, 'server')}__{text_at(item, 'tool')}"
            places, is_read_only = places_in(given), item.get("readOnlyHint") is True
            call = ToolCall(id_, name, text_at(given, *given), places=places, is_read_only=is_read_only)
            failed = item.get("status") != "completed" or outcome.get("isError") is True
            result = ToolResult(id_, _texts(outcome, "content") or text_at(table_at(item, "error"), "message"), failed)
            return replace(turn, by_agent=True, calls=(call,), results=(result,))
        case "WebSearch" | "ImageView":
            call = ToolCall(id_, item["type"], text_at(item, "query", "path"), text_at(item, "path"), is_read_only=True)
            return replace(turn, by_agent=True, calls=(call,))
    return turn


def _command(turn: Turn, item: Line, asked: dt.datetime | None) -> Turn:
    command, output = _script(item.get("command")), text_at(item, "aggregated_output")
    place = text_at(item, "cwd")
    cwd = (unquote(urlsplit(place).path) if place.startswith("file:///") else place) or turn.cwd
    if cwd == turn.cwd and not _ELSEWHERE.search(command) and "git " in command:
        turn = replace(turn, branch=[turn.branch, *_SWITCHED.findall(output)][-1])
    steps, seconds = tables_at(item, "parsed_cmd"), table_at(item, "duration").get("secs")
    if turn.time and type(seconds) is int and 0 < seconds < 10**6:  # It ran on while the model did other things.
        asked = min(asked or turn.time, turn.time - dt.timedelta(seconds=seconds + 1))
    if item.get("source") == "user_shell":
        return replace(turn, cwd=cwd, started=asked, shell_command=command, shell_output=output)
    is_read_only = bool(steps) and all(step.get("type") in ("read", "list_files", "search") for step in steps)
    call = ToolCall(turn.id, "Bash", command, command=command, is_read_only=is_read_only)
    result = ToolResult(turn.id, output, failed=item.get("exit_code") != 0)
    return replace(turn, cwd=cwd, started=asked, by_agent=True, calls=(call,), results=(result,))


def _edit(id_: str, path: str, change: Line, failed: bool) -> tuple[ToolCall, ToolResult]:
    kind, content, target = change.get("type"), text_at(change, "content"), text_at(change, "move_path") or path
    hunks = [hunk.splitlines(True) for hunk in _HUNK.split(text_at(change, "unified_diff"))[1:]]
    replacements = tuple((_side(hunk, "-"), _side(hunk, "+"), False) for hunk in hunks)
    call = ToolCall(id_, "apply_patch", target, target, (path, target), is_edit=True, replacements=replacements)
    call = replace(call, written=content if kind == "add" else "".join(new for _, new, _ in replacements))
    return call, ToolResult(id_, "", failed, before_edit=content if kind == "delete" else "", created=kind == "add")


def _side(hunk: list[str], sign: str) -> str:
    return "".join(line[1:] for line in hunk if line[0] in (" ", sign))


def _model_call(turn: Turn, line: Line) -> Turn:
    if not is_read_call(line):
        return turn
    payload = table_at(line, "payload")
    id_, name = text_at(payload, "call_id"), text_at(payload, "name")
    if not name:
        output = text_at(payload, "output") or _texts(payload, "output")
        return replace(turn, results=(ToolResult(id_, output, _EXIT_CODE.findall(output)[:1] not in ([], ["0"])),))
    try:
        given = {**json.loads(text_at(payload, "arguments"))}
    except (ValueError, TypeError, RecursionError):
        given = {"cmd": text_at(payload, "input")}
    if name == "update_plan":
        steps = (step for step in tables_at(given, "plan") if step.get("status") != "completed")
        return replace(turn, open_todos=tuple(text_at(step, "step") for step in steps))
    command = _script(given.get("cmd") or given.get("command"))
    return replace(turn, by_agent=True, calls=(ToolCall(id_, name, command, places=places_in(given), command=command),))


def _script(command: Any) -> str:
    """A command line, without the shell that Codex puts around it."""
    words = [word for word in (command if isinstance(command, list) else [command]) if isinstance(word, str)]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc", "-Command") else " ".join(words)


def _texts(table: Line, key: str) -> str:
    return "\n".join(text_at(part, "text") for part in tables_at(table, key)).strip()


def _usage(record: Line, time: dt.datetime | None) -> Usage:
    names = ("input_tokens", "output_tokens", "cache_write_input_tokens", "cached_input_tokens")
    given = table_at(record, "usage")
    whole, output, written, cached = (count if type(count := given.get(name)) is int else 0 for name in names)
    tokens = Tokens(max(whole - written - cached, 0), output, written, cached)  # Its input includes what was cached.
    return Usage(text_at(record, "response_id"), text_at(record, "model"), tokens, time, "openai")
