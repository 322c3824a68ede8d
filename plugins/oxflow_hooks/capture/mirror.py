"""The mirror: a chat as one page. It has the conversation and what each tool was asked, and by default no output."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable, Iterator
from html import escape
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import nh3
import pyromark

from oxflow_brain.support.text import cut
from oxflow_hooks.agents.turns import ToolCall, ToolResult, Turn

_LONGEST_LINE, _LONGEST_DETAIL = 300, 20_000
# Even when it is opened as a local file, the page must run no script and fetch no remote image.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_SPEAKERS = {"user": "Prompt", "assistant": "Reply", "answer": "Question and answer", "plan": "Plan"}
_DIFF_TAGS = {"+": "ins", "-": "del"}


class Block(NamedTuple):
    kind: str
    """One of `_SPEAKERS`, or `tool`. The wiki's search knows a message by this class."""
    text: str
    tool: str = ""
    failed: bool = False
    diff: str = ""
    output: str = ""


def blocks_of(turns: Iterable[Turn], public_edits: Collection[tuple[str, str]], *, with_output: bool) -> list[Block]:
    """Give it scrubbed turns only. `public_edits` are the call's id and the file's name, where a diff may be shown."""
    blocks: list[Block] = []
    running: dict[str, list[tuple[int, ToolCall]]] = {}
    for turn in turns:
        answers = "\n\n".join(f"{question}\n→ {answer}" for question, answer in turn.answers)
        said = (turn.prompt or turn.slash_command, "" if turn.in_subagent else turn.reply, answers, turn.plan)
        blocks += (Block(kind, text) for kind, text in zip(_SPEAKERS, said, strict=True) if text.strip())
        typed = [ToolCall(name="!", command=turn.shell_command)] * bool(turn.shell_command)
        for call in (*turn.calls, *typed):
            running.setdefault(call.id, []).append((len(blocks), call))
            line = (call.path or ("" if call.is_read_only else call.command)).strip().partition("\n")[0]
            line = line.removeprefix(f"{turn.cwd}/")
            blocks.append(Block("tool", cut(line, _LONGEST_LINE, " …"), call.name))
        for result in (*turn.results, *[ToolResult("", turn.shell_output, False)] * bool(turn.shell_output)):
            for index, call in running.pop(result.call_id, ()):
                is_shown = not result.failed and (call.id, Path(call.path).name) in public_edits
                diff, output = "\n".join(_diff(call, result)) if is_shown else "", result.text if with_output else ""
                details = {"diff": cut(diff, _LONGEST_DETAIL, " …"), "output": cut(output, _LONGEST_DETAIL, " …")}
                blocks[index] = Block("tool", blocks[index].text, call.name, result.failed, **details)
    return blocks


def render(title: str, blocks: list[Block], limit: int) -> str:
    """A page of more than `limit` characters keeps the chat's start and its end."""
    parts = [_html(number, block) for number, block in enumerate(blocks, 1)]
    if sum(map(len, parts)) > limit:
        first = sum(size <= limit // 3 for size in accumulate(map(len, parts)))
        last = sum(size <= limit * 2 // 3 for size in accumulate(map(len, reversed(parts))))
        gap = f"This page is cut down: {len(parts) - first - last} steps are left out here. The archive has them."
        parts = [*parts[:first], f'<p class="gap">{gap}</p>', *parts[len(parts) - last :]]
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    head = (
        f'<meta charset="utf-8">\n<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">\n<title>{escape(title)}</title>'
    )
    body = "\n".join(parts)
    return f"<!DOCTYPE html>\n<html>\n{head}\n<style>\n{style}</style>\n<body>\n{body}\n</body>\n</html>\n"


def _html(number: int, block: Block) -> str:
    if block.kind != "tool":
        is_typed = block.kind in ("user", "answer")
        text = f'<p class="typed">{escape(block.text)}</p>' if is_typed else _markdown(block.text)
        header = f'<div class="header">{_SPEAKERS[block.kind]}</div>'
        return f'<div class="message {block.kind}" id="m{number}">{header}\n{text}</div>'
    line = f"<b>{escape(block.tool)}</b> <code>{escape(block.text)}</code>{' <em>failed</em>' * block.failed}"
    tagged = ((_DIFF_TAGS.get(text[:1], "span"), escape(text)) for text in block.diff.splitlines())
    diff = "".join(f"<{tag}>{text}\n</{tag}>" for tag, text in tagged)
    if details := "".join(f"<pre>{html}</pre>" for html in (diff, escape(block.output)) if html):
        return f'<details class="tool"><summary>{line}</summary>{details}</details>'
    return f'<div class="tool">{line}</div>'


def _markdown(text: str) -> str:
    """A chat's tags stay text, so the parser is not shown their brackets. Unicode reserves the stand-in."""
    html = pyromark.html(text.replace("<", "\ufdd0"), options=pyromark.Options.ENABLE_TABLES)
    return nh3.clean(html, tags=nh3.ALLOWED_TAGS - {"img"}).replace("\ufdd0", "&lt;")


def _diff(call: ToolCall, result: ToolResult) -> Iterator[str]:
    for old, new, _ in call.replacements or [(result.before_edit, call.written, False)]:
        context = 2 if call.replacements else 0  # A whole file may hold someone's draft too.
        lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=context, lineterm=""))[2:]
        yield from ("⋯" if line.startswith("@@") else line for line in lines)
