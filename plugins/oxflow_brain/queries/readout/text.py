"""A read-out as Markdown that reads well in an email, and as JSON."""

from __future__ import annotations

import re
from dataclasses import fields
from typing import Any

from oxflow_brain.markdown import Block, BlockKind, Document, SpanKind
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.queries.readout.forecast import Forecast
from oxflow_brain.queries.readout.model import EpicBar, Line, Readout

# Only what could become a tag or a link is escaped, because backslashes are noise in an email.
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|(?<=\])\(|\\(?=[<(])")


def as_markdown(readout: Readout, markup: re.Pattern[str] = _MARKUP) -> str:
    """Characters of the team's titles and goal that match `markup` get a backslash."""

    def escape(text: str) -> str:
        return markup.sub(r"\\\g<0>", " ".join(text.split()))

    title = f"{readout.title}: {readout.period.dates}" if readout.period else readout.title
    blocks = [f"# {escape(title)}", f"**{readout.headline}.** {readout.summary}".strip(), readout.caveat]
    if note := readout.note:
        facts = [f"**{note.health_label}.**" * bool(note.health), f"Goal: {escape(note.goal)}" * bool(note.goal)]
        blocks += [" ".join(filter(None, facts)), markup.sub(r"\\\g<0>", _without_markup(note.text))]
    blocks.append(readout.outlook)
    if readout.epics:
        more = [f"- and {len(readout.more_epics)} more"] * bool(readout.more_epics)
        blocks += ["## Epics", "\n".join([*(f"- {escape(_epic(bar))}" for bar in readout.epics), *more])]
    for listing in readout.listings:
        lines = [f"- {escape(_line(line))}" for line in listing.shown]
        lines += [f"- and {listing.more} more"] * bool(listing.more)
        blocks += [f"## {listing.title}", "\n".join(lines) or listing.empty]
    return "\n\n".join(filter(None, blocks))


def as_json(readout: Readout) -> dict[str, Any]:
    """Everything, with no list cut short."""
    period, note = readout.period, readout.note
    return {
        "schema": 1,
        "name": period and period.name,
        "from": period and period.start.isoformat(),
        "to": period and period.end.isoformat(),
        "headline": readout.headline,
        "summary": readout.summary or None,
        "caveat": readout.caveat or None,
        "changes_known": readout.changes_known,
        "unknown": [each.key.replace("-", "_") for each in readout.listings if each.unknown and not each.lines],
        "note": note and {"goal": note.goal or None, "health": note.health, "text": note.text.strip() or None},
        "forecast": _range(readout.forecast),
        "untracked": readout.untracked,
        "epics": [
            _with_key({f.name: getattr(epic, f.name) for f in fields(epic)}) | {"forecast": _range(epic.forecast)}
            for epic in (*readout.epics, *readout.more_epics)
        ],
        **{each.key.replace("-", "_"): [_with_key(line._asdict()) for line in each.lines] for each in readout.listings},
        "burn_up": [{"date": day.isoformat(), "scope": scope, "done": done} for day, scope, done in readout.burn_up],
    }


def _without_markup(markdown: str) -> str:
    """Text that reads the same in an email: lists keep their dashes, and a link to the web is spelt out."""
    body, text, was_row = Document(markdown), "", False
    for block in (block for block in body.blocks if block.text.strip()):
        is_row = block.kind in (BlockKind.ITEM, BlockKind.HEAD, BlockKind.ROW)
        words = _with_addresses(block).strip()
        words = words if block.kind is BlockKind.CODE else " ".join(words.replace("\t", " | ").split())
        bullet = f"{'  ' * (block.level - 1)}- {'[x] ' * bool(block.done)}" if block.kind is BlockKind.ITEM else ""
        text += ("\n" if is_row and was_row else "\n\n") + bullet + words
        was_row = is_row
    return as_labels(text, body).strip()


def _with_addresses(block: Block) -> str:
    text = block.text
    for span in sorted(block.spans, key=lambda span: -span.end):
        if span.kind is SpanKind.LINK and span.address.startswith(("https://", "http://")):
            address = f" ({span.address})" * (text[span.start : span.end] != span.address)
            text = text[: span.end] + address + text[span.end :]
    return text


def _range(forecast: Forecast | None) -> dict[str, str] | None:
    return {"from": forecast.earliest.isoformat(), "to": forecast.latest.isoformat()} if forecast else None


def _with_key(values: dict[str, Any]) -> dict[str, Any]:
    record = values.pop("record")
    return {"key": record and record.key} | {name: None if value == "" else value for name, value in values.items()}


def _epic(bar: EpicBar) -> str:
    name = f"Epic {bar.label}, {bar.title}" if bar.label and bar.title != f"Epic {bar.label}" else bar.title
    outlook = f", likely done {bar.forecast.words}" if bar.forecast else ""
    return f"{name}: {bar.count}" + f" ({bar.change})" * bool(bar.change) + outlook


def _line(line: Line) -> str:
    label = f"Story {line.label}" if line.label[:1].isdigit() else line.label
    text = f"{label}: {line.text}" if label and label != line.text else line.text
    return text + f" ({line.note})" * bool(line.note) + f": {line.detail}" * bool(line.detail)
