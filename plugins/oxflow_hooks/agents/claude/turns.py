"""Claude Code's transcripts, whose format is undocumented."""

from __future__ import annotations

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from oxflow_hooks.agents.lines import Line, blocks, places_in, table_at, tables_at, text_at, time_at
from oxflow_hooks.agents.turns import Bill, Tokens, ToolCall, ToolResult, Turn, Usage

_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_PATH_KEYS = ("file_path", "filePath", "notebook_path", "filename", "path")
_READ_ONLY_TOOLS = ("Read", "Grep", "Glob", "LS", "WebFetch", "WebSearch")
_SUBJECT_KEYS = ("file_path", "notebook_path", "command", "pattern", "description", "url", "query")
_ASK, _PLAN = "AskUserQuestion", "ExitPlanMode"
_PLAN_QUESTION = "Go ahead with the plan?"
_REFUSED = "The user doesn't want to proceed with this tool use."
_TASK_NUMBER = re.compile(r"Task #(\w+)")
# The client files text that starts like this under `user`, but no person wrote it.
_CLIENT_TEXT = (
    *("<command-", "<local-command-", "<bash-", "<system-reminder>", "<task-notification>", "<teammate-message"),
    *("<user-prompt-submit-hook>", "<ide_", "[Request interrupted by user", "Stop hook feedback:"),
)
_KNOWN_TYPES = (
    *("user", "assistant", "system", "summary", "attachment", "progress", "cost-state", "queue-operation", "mode"),
    *("last-prompt", "call-started", "file-history-", "api-request", "permission-mode", "tools-used", "atis-latch"),
    *("custom-title", "ai-title", "agent-name"),
)


def read(lines: Iterable[Line]) -> Iterator[Turn]:
    """An answer, a verdict on a plan and a task's number come in a tool's result, which needs its call to be read."""
    waiting: dict[str, tuple[str, Line]] = {}
    tasks: dict[str, str] = {}
    for line in lines:
        turn = parse_turn(line)
        for block in blocks(table_at(line, "message").get("content"), "tool_use"):
            waiting[text_at(block, "id")] = text_at(block, "name"), table_at(block, "input")
        for result in turn.results:
            name, given = waiting.pop(result.call_id, ("", {}))
            if result.failed and result.text.startswith(_REFUSED):
                turn = _refused(turn, name, given, result.text)
            elif name in (_ASK, _PLAN) and not result.failed:
                turn = _answered(turn, name, given, result.text, table_at(line, "toolUseResult"))
            elif name in ("TodoWrite", "TaskCreate", "TaskUpdate") and not result.failed:
                tasks = _open_tasks(tasks, name, given, result.text)
                turn = replace(turn, open_todos=tuple(filter(None, tasks.values())))
        yield turn


def rewound(lines: Iterable[Line]) -> set[int]:
    """After `/rewind`, the next prompt has the same parent as the one that it takes back.

    So it has in a chat that is open in two terminals, but there the earlier branch goes on afterwards.
    """
    numbers: dict[str, int] = {}
    parents: dict[int, int | None] = {}
    typed: dict[str, list[int]] = defaultdict(list)
    latest: dict[str, int] = {}
    for number, line in enumerate(lines):
        parent = text_at(line, "parentUuid", "logicalParentUuid")
        parents[number] = numbers.get(parent)
        numbers[text_at(line, "uuid") or "none"] = number
        may_be_typed = line.get("type") == "user" and "parentUuid" in line
        if may_be_typed and (turn := parse_turn(line)).prompt + turn.slash_command:
            typed[parent].append(number)
            # Some versions give a stale parent to the commands that they run themselves, so only a prompt rewinds.
            latest[parent] = number if turn.prompt else latest.get(parent, 0)
    ends = {number: number for number in parents}
    for number, above in reversed(parents.items()):
        if above is not None:
            ends[above] = max(ends[above], ends[number])
    gone = {number for parent, siblings in typed.items() for number in siblings if ends[number] < latest[parent]}
    for number, above in parents.items():
        if above in gone:
            gone.add(number)
    return gone


def parse_turn(line: Line) -> Turn:
    kind, branch, time = text_at(line, "type"), text_at(line, "gitBranch"), time_at(line, "timestamp")
    message, attachment = table_at(line, "message"), table_at(line, "attachment")
    texts = _texts(message.get("content"))
    by_model = kind == "assistant" and not line.get("isApiErrorMessage") and message.get("model") != "<synthetic>"
    typed = texts if kind == "user" else []
    command = next((text for text in typed if text.lstrip().startswith("<command-")), "")
    shell, uses = "\n".join(typed), list(blocks(message.get("content"), "tool_use"))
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
        plan="".join(text_at(table_at(use, "input"), "plan") for use in uses if use.get("name") == _PLAN),
        title=text_at(line, "customTitle"),
        calls=tuple(map(_call, uses)),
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
    options = (option for question in tables_at(given, "questions") for option in tables_at(question, "options"))
    return ToolCall(
        id=text_at(block, "id"),
        name=name,
        subject=text_at(given, *_SUBJECT_KEYS),
        options="; ".join(f"{text_at(option, 'label')}: {text_at(option, 'description')}" for option in options),
        path=text_at(given, *_PATH_KEYS),
        places=places_in(given),
        command=f"{text_at(given, 'command')} {text_at(given, 'glob')}".strip(),
        written=text_at(given, "content", "new_string"),
        replacements=tuple(
            (text_at(edit, "old_string"), text_at(edit, "new_string"), bool(edit.get("replace_all")))
            for edit in tables_at(given, "edits") or [given]
            if "new_string" in edit
        ),
        is_edit=name in _EDIT_TOOLS,
        is_read_only=name in _READ_ONLY_TOOLS,
    )


def _result(block: Line, line: Line) -> ToolResult:
    text, details = "\n".join(_texts(block.get("content"))), table_at(line, "toolUseResult")
    failed, before_edit = bool(block.get("is_error")), text_at(details, "originalFile", "originalFileContents")
    created = details.get("type") == "create"
    return ToolResult(text_at(block, "tool_use_id"), text, failed, before_edit, created)


def _refused(turn: Turn, name: str, given: Line, text: str) -> Turn:
    """What the person typed with their refusal is a prompt like any other."""
    said = text.partition("the user said:\n")[2].partition("\n\nNote: The user's next message")[0].strip()
    question = _PLAN_QUESTION if name == _PLAN else f"Allow {name}?"
    answers = () if name == _ASK else ((question, "No"),)
    return replace(turn, answers=turn.answers + answers, prompt=turn.prompt or said * (not turn.in_subagent))


def _answered(turn: Turn, name: str, given: Line, text: str, details: Line) -> Turn:
    if name == _PLAN:
        edited = text_at(details, "plan")
        return replace(turn, answers=((_PLAN_QUESTION, "Yes"),), plan="" if edited == given.get("plan") else edited)
    for question in (text_at(asked, "question") for asked in tables_at(given, "questions")):
        answer = text_at(table_at(details, "answers"), question) or text.partition(f'"{question}"="')[2].split('"')[0]
        notes = text_at(table_at(table_at(details, "annotations"), question), "notes")
        if answer or notes:
            turn = replace(turn, answers=(*turn.answers, (question, f"{answer}\n{notes}".strip())))
    return turn


def _open_tasks(tasks: dict[str, str], name: str, given: Line, result: str) -> dict[str, str]:
    """Each task's words by its number. Those of a closed task are empty."""
    if name == "TodoWrite":
        todos = (todo for todo in tables_at(given, "todos") if todo.get("status") != "completed")
        return {f"todo {number}": text_at(todo, "content") for number, todo in enumerate(todos)}
    number = str(given.get("taskId") or "".join(_TASK_NUMBER.findall(result)[:1]))
    is_closed = given.get("status") in ("completed", "deleted")
    return tasks | {number: "" if is_closed else text_at(given, "subject") or tasks.get(number, "")}


def _usage(line: Line, time: dt.datetime | None) -> Usage | None:
    message = table_at(line, "message")
    if not (usage := table_at(message, "usage")):
        return None
    tokens = Tokens._make(count if type(count := usage.get(name)) is int else 0 for name in Tokens._fields)
    return Usage(text_at(message, "id") or text_at(line, "uuid"), text_at(message, "model"), tokens, time, "anthropic")


def _bill(line: Line) -> Bill | None:
    if not isinstance(dollars := line.get("totalCostUSD"), int | float) or dollars < 0:
        return None
    return Bill(None if not dollars and line.get("hasUnknownModelCost") else dollars)
