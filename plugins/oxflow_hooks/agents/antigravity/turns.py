"""Antigravity's transcripts. Only the prompts and the tool calls are read."""

import json
from collections.abc import Iterable, Iterator

from oxflow_hooks.agents.lines import Line, tables_at, text_at
from oxflow_hooks.agents.turns import ToolCall, Turn


def read(lines: Iterable[Line]) -> Iterator[Turn]:
    for line in lines:
        asked = text_at(line, "content") if line.get("type") == "USER_INPUT" else ""
        calls = tables_at(line, "tool_calls") if line.get("type") == "PLANNER_RESPONSE" else []
        yield Turn(
            prompt=asked.partition("</USER_REQUEST>")[0].replace("<USER_REQUEST>", "").strip(),
            # The arguments' names differ by tool and are not documented, so none is picked out.
            calls=tuple(ToolCall(command=json.dumps(call.get("args"), ensure_ascii=False)) for call in calls),
        )


def rewound(lines: Iterable[Line]) -> set[int]:
    return set()
