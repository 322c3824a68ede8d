"""A read-out as data, as Markdown that reads well in an email, and as JSON. The page is a third view of it."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from oxflow_brain.markdown import Block, BlockKind, Document, SpanKind
from oxflow_brain.markdown.links import as_labels
from oxflow_brain.model import Record
from oxflow_brain.queries.readout.forecast import Forecast
from oxflow_brain.queries.readout.notes import Note
from oxflow_brain.records.past.periods import Period

# Only what could become a tag or a link is escaped, because backslashes are noise in an email.
_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|(?<=\])\(|\\(?=[<(])")


class Line(NamedTuple):
    label: str
    """What people call it, such as "8.2" or "PR #42"; may be empty."""
    text: str
    record: Record | None
    """The record to link to; None where it is not published."""
    note: str = ""
    """A word or two, such as "reopened"."""
    detail: str = ""
    """A sentence, such as why a story is blocked."""


@dataclass(frozen=True, slots=True)
class Listing:
    key: str
    title: str
    lines: Sequence[Line]
    room: int
    """How many lines fit on the page."""
    unknown: str = ""
    """A sentence, where having no lines would not mean that there are none."""

    @property
    def shown(self) -> Sequence[Line]:
        # "and 1 more" would take the room of that line.
        return self.lines if len(self.lines) <= self.room + 1 else self.lines[: self.room]

    @property
    def more(self) -> int:
        return len(self.lines) - len(self.shown)


@dataclass(frozen=True, slots=True)
class EpicBar:
    label: str
    title: str
    record: Record | None
    forecast: Forecast | None
    total: int
    """Its stories, without the dropped ones."""
    done: int
    under_way: int
    blocked: int
    finished: int
    reopened: int
    added: int
    removed: int

    @property
    def waiting(self) -> int:
        return self.total - self.done - self.under_way - self.blocked

    @property
    def count(self) -> str:
        return f"{self.done} of {self.total}" if self.total else "no stories"

    @property
    def change(self) -> str:
        """Such as "+2 done, 1 added"; empty where nothing changed, or nothing is known."""
        parts = [(self.finished, "+{} done"), (self.reopened, "{} reopened"), (self.added, "{} added")]
        return ", ".join(words.format(n) for n, words in [*parts, (self.removed, "{} dropped")] if n)


class Point(NamedTuple):
    """One step of the burn-up chart."""

    day: dt.date
    scope: int
    done: int


@dataclass(frozen=True, slots=True)
class Readout:
    period: Period | None
    """None for a repo in which nothing has a date."""
    is_current: bool
    headline: str
    note: Note | None
    summary: str = ""
    caveat: str = ""
    """What the figures cannot tell, as whole sentences."""
    changes_known: bool = True
    epics: Sequence[EpicBar] = ()
    more_epics: Sequence[EpicBar] = ()
    """The least active epics, for which the page has no room."""
    listings: Sequence[Listing] = ()
    burn_up: Sequence[Point] = ()
    forecast: Forecast | None = None
    """For the whole plan."""
    is_open_ended: bool = False
    untracked: int = 0
    """How many stories the tracker leaves out."""

    @property
    def outlook(self) -> str:
        """The plan's forecast as a sentence."""
        if not self.forecast:
            return "No end is forecast: the plan has been growing too fast." * self.is_open_ended
        return f"The plan {'is' if self.is_current else 'was'} likely to be done {self.forecast.words}."

    @property
    def title(self) -> str:
        return f"{self.period.name} read-out" if self.period and self.period.name else "Sprint read-out"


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
        blocks += [f"## {listing.title}", "\n".join(lines) or listing.unknown or "None."]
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
