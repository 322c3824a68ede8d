"""Claude Code's transcripts, whose format is undocumented."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterable, Iterator
from typing import Any

from oxflow_hooks.agents.lines import Line, blocks, table_at, tables_at, text_at, time_at
from oxflow_hooks.agents.turns import Bill, Tokens, ToolCall, ToolResult, Turn, Usage

_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "filename", "path")
_READ_ONLY_TOOLS = ("Read", "Grep", "Glob", "LS", "WebFetch", "WebSearch")
_SUBJECT_KEYS = ("file_path", "notebook_path", "command", "pattern", "description", "url", "query", "plan")
_PLACE_KEY = re.compile(r"path|file|dir|folder|ur[il]", re.I)
# The client files text that starts like this under `user`, but no person wrote it.
_CLIENT_TEXT = (
    *("<command-", "<local-command-", "<bash-", "<system-reminder>", "<task-notification>", "<teammate-message"),
    *("<user-prompt-submit-hook>", "<ide_", "[Request interrupted by user", "Stop hook feedback:"),
)
_KNOWN_TYPES = (
    *("user", "assistant", "system", "summary", "attachment", "progress", "cost-state", "queue-operation", "mode"),
    *("last-prompt", "call-started", "file-history-", "api-request", "permission-mode", "tools-used", "atis-latch"),
)


def read(lines: Iterable[Line]) -> Iterator[Turn]:
    return map(parse_turn, lines)


def parse_turn(line: Line) -> Turn:
    kind, branch, time = text_at(line, "type"), text_at(line, "gitBranch"), time_at(line, "timestamp")
    message, attachment = table_at(line, "message"), table_at(line, "attachment")
    texts = _texts(message.get("content"))
    by_model = kind == "assistant" and not line.get("isApiErrorMessage") and message.get("model") != "<synthetic>"
    typed = texts if kind == "user" else []
    command = next((text for text in typed if text.lstrip().startswith("<command-")), "")
    shell = "\n".join(typed)
    return Turn(
        id=text_at(line, "uuid"),
        session_id=text_at(line, "sessionId"),
        time=time,
        cwd=text_at(line, "cwd"),
        # The client makes a throw-away branch for each subagent's worktree.
        branch="" if branch == "HEAD" or branch.startswith("worktree-agent-") else branch,
        is_known=kind.startswith(_KNOWN_TYPES),
        is_message=kind in ("user", "assistant"),
        by_agent=kind == "assistant",
        in_subagent=bool(line.get("isSidechain")),
        prompt=_prompt(line, _texts(attachment.get("prompt")) if attachment.get("type") == "queued_command" else typed),
        slash_command=f"{_between(command, 'command-name')} {_between(command, 'command-args')}".strip(),
        shell_command=_between(shell, "bash-input") if shell.startswith("<bash-input>") else "",
        shell_output=re.sub(r"</?bash-\w+>", "\n", shell) if "<bash-stdout>" in shell else "",
        attached_path=text_at(attachment, "filename"),
        attached_text=text_at(table_at(table_at(attachment, "content"), "file"), "content"),
        reply="\n\n".join(texts).strip() if by_model else "",
        calls=tuple(map(_call, blocks(message.get("content"), "tool_use"))),
        results=tuple(_result(block, line) for block in blocks(message.get("content"), "tool_result")),
        usage=_usage(line, time) if by_model else None,
        bill=_bill(line) if kind == "cost-state" else None,
    )


def _texts(content: Any) -> list[str]:
    return [text_at(block, "text") for block in blocks(content, "text")]


def _between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _prompt(line: Line, texts: list[str]) -> str:
    if line.get("isSidechain") or line.get("isMeta") or line.get("isCompactSummary"):
        return ""
    return "\n\n".join(text for text in map(str.strip, texts) if text and not text.startswith(_CLIENT_TEXT))


def _call(block: Line) -> ToolCall:
    name, given = text_at(block, "name"), table_at(block, "input")
    named = (value if isinstance(value, list) else [value] for key, value in given.items() if _PLACE_KEY.search(key))
    open_todos = None
    if name == "TodoWrite":
        pending = (todo for todo in tables_at(given, "todos") if todo.get("status") != "completed")
        open_todos = tuple(text_at(todo, "content") for todo in pending)
    return ToolCall(
        id=text_at(block, "id"),
        name=name,
        subject=text_at(given, *_SUBJECT_KEYS),
        path=text_at(given, *_PATH_KEYS),
        places=tuple(place for places in named for place in places if isinstance(place, str) and place),
        command=f"{text_at(given, 'command')} {text_at(given, 'glob')}".strip(),
        written=text_at(given, "content", "new_string"),
        replacements=tuple(
            (text_at(edit, "old_string"), text_at(edit, "new_string"), bool(edit.get("replace_all")))
            for edit in tables_at(given, "edits") or [given]
            if "new_string" in edit
        ),
        is_edit=name in _EDIT_TOOLS,
        is_read_only=name in _READ_ONLY_TOOLS,
        open_todos=open_todos,
    )


def _result(block: Line, line: Line) -> ToolResult:
    text, details = "\n".join(_texts(block.get("content"))), table_at(line, "toolUseResult")
    failed, before_edit = bool(block.get("is_error")), text_at(details, "originalFile", "originalFileContents")
    created = details.get("type") == "create"
    return ToolResult(text_at(block, "tool_use_id"), text, failed, "file" in details, before_edit, created)


def _usage(line: Line, time: dt.datetime | None) -> Usage | None:
    message = table_at(line, "message")
    if not (usage := table_at(message, "usage")):
        return None
    tokens = Tokens._make(count if type(count := usage.get(name)) is int else 0 for name in Tokens._fields)
    return Usage(text_at(message, "id") or text_at(line, "uuid"), text_at(message, "model"), tokens, time)


def _bill(line: Line) -> Bill | None:
    if not isinstance(dollars := line.get("totalCostUSD"), int | float) or dollars < 0:
        return None
    return Bill(None if not dollars and line.get("hasUnknownModelCost") else dollars)
