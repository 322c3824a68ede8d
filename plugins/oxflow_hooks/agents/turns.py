"""A chat as every agent's transcript is read. Whatever a line does not say is empty."""

from __future__ import annotations

import datetime as dt
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class ToolCall:
    """A call that edits several files is read as one call for each."""

    id: str = ""
    name: str = ""
    subject: str = ""  # The argument that best describes the call: its file, command, pattern or address.
    path: str = ""
    places: tuple[str, ...] = ()  # Every argument that may be a file or folder. Each MCP tool has its own names.
    command: str = ""  # A shell command, or a search's glob.
    options: str = ""  # Those of a question to the person.
    written: str = ""
    replacements: tuple[tuple[str, str, bool], ...] = ()  # An edit's old and new text, and whether it is everywhere.
    is_edit: bool = False
    is_read_only: bool = False


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    text: str
    failed: bool
    before_edit: str = ""  # What an edited file held.
    created: bool = False  # The file did not exist before.


class Tokens(NamedTuple):
    input_tokens: int
    output_tokens: int
    cache_creation_input_tokens: int
    cache_read_input_tokens: int


@dataclass(frozen=True)
class Usage:
    reply_id: str  # One reply spans several turns, and only the last has its final count.
    model: str
    tokens: Tokens
    time: dt.datetime | None
    provider: str  # Whose price list has the model.


@dataclass(frozen=True)
class Bill:
    dollars: float | None  # The client's total so far, written at exit. None if it had no price for the model.


@dataclass(frozen=True)
class Turn:
    """What one line of a transcript says."""

    id: str = ""
    session_id: str = ""
    time: dt.datetime | None = None
    started: dt.datetime | None = None  # When its command began, if that is written down only once it has ended.
    cwd: str = ""
    branch: str = ""
    is_known: bool = True  # False for a type of line that we have never seen.
    is_message: bool = False  # False for the client's bookkeeping.
    by_agent: bool = False
    in_subagent: bool = False
    prompt: str = ""  # The person's own words, including those typed while the agent worked.
    slash_command: str = ""  # With its arguments.
    shell_command: str = ""  # One that the person ran with `!`. Its output may come in a later turn.
    shell_output: str = ""
    attached_path: str = ""  # A file that the person attached with `@`.
    attached_text: str = ""
    reply: str = ""  # The model's words. The client's error notices are not replies.
    answers: tuple[tuple[str, str], ...] = ()  # Each question that the agent put, with the person's answer.
    plan: str = ""  # One that the agent put forward, or the person's own version of it.
    open_todos: tuple[str, ...] | None = None  # None unless the turn changes the agent's task list.
    title: str = ""  # The name that the person gave the chat.
    calls: tuple[ToolCall, ...] = ()
    results: tuple[ToolResult, ...] = ()
    usage: Usage | None = None
    bill: Bill | None = None
