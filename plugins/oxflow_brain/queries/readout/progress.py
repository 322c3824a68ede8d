"""What a period did to the plan: which stories were finished, reopened, added or dropped, and each epic's bar."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field

from oxflow_brain.brain import Brain, natural_order
from oxflow_brain.model import Kind, Record, Status
from oxflow_brain.queries.readout.forecast import Forecast, Growth, pace_of
from oxflow_brain.queries.readout.model import EpicBar, Line, Listing
from oxflow_brain.queries.readout.timeline import Span, Timeline
from oxflow_brain.records.past import Snapshot
from oxflow_brain.records.past.periods import Period
from oxflow_brain.records.past.renumbering import Story
from oxflow_brain.records.statuses import BEGUN, CLOSED, UNDER_WAY, is_bare_status
from oxflow_brain.support.groups import grouped

_ROOM_FOR_EPICS = 12


@dataclass(frozen=True)
class Progress:
    """Stories are named by their serial numbers."""

    start: Mapping[int, Story]
    end: Mapping[int, Story]
    """Both without dropped stories, in id order."""
    finished: Sequence[int]
    reopened: Sequence[int]
    added: Sequence[int]
    removed: Sequence[int]

    @classmethod
    def over(cls, snapshots: Sequence[Snapshot], done_before: Set[int]) -> Progress:
        """From the first snapshot to the last. A story that was finished and reopened in between is not finished.

        `done_before` adds those that were done when they were last in the plan.
        """
        start, end = _in_scope(snapshots[0].stories), _in_scope(snapshots[-1].stories)
        was_done = done_before | {serial for serial, story in start.items() if story.status is Status.DONE}
        ever_done = {serial for _, plan in snapshots for serial, story in plan.items() if story.status is Status.DONE}
        done = (serial for serial, story in end.items() if story.status is Status.DONE)
        return cls(
            start,
            end,
            finished=[serial for serial in done if serial not in was_done],
            reopened=[serial for serial, story in end.items() if story.status not in CLOSED and serial in ever_done],
            added=[serial for serial in end if serial not in start],
            removed=[serial for serial in start if serial not in end],
        )

    def having(self, *statuses: Status) -> list[int]:
        return [serial for serial, story in self.end.items() if story.status in statuses]


@dataclass(frozen=True)
class Outlook:
    """The forecasts at the end of a period: for the whole plan, and for each epic that is begun and not finished."""

    plan: Forecast | None = None
    epics: Mapping[int | None, Forecast | None] = field(default_factory=dict)
    is_open_ended: bool = False
    """Whether the plan grows too fast to have a forecast."""

    @classmethod
    def of(cls, progress: Progress, timeline: Timeline, period: Period) -> Outlook:
        day, stories = timeline.last_active(period), progress.end
        changes = [c for c in timeline.changes if c.day <= day and c.status in BEGUN and c.story in stories]
        finished = {c.story: c.day for c in changes if c.status is stories[c.story].status is Status.DONE}
        baseline = timeline.snapshots[0]
        began = {stories[c.story].epic: c.day for c in reversed(changes)}
        began |= {story.epic: baseline.day for story in baseline.stories.values() if story.status in BEGUN}
        at_once = len(progress.having(*UNDER_WAY))
        if not (pace := pace_of([*finished.values()], min(began.values(), default=day), day, at_once)):
            return cls()
        left = Counter(story.epic for story in stories.values() if story.status is not Status.DONE)
        live = left.keys() & {story.epic for story in stories.values() if story.status in BEGUN}
        days = grouped((stories[serial].epic, finish) for serial, finish in finished.items())
        # What was planned before the first story was finished is the plan itself, and no growth.
        since = max(min(finished.values()), day - dt.timedelta(pace.days), timeline.recorded_from or day)
        seen = sum(finish > since for finish in finished.values())
        added = [counts for when, *counts in timeline.additions if since < when <= day]
        of_plan, of_epics = (Growth.of([counts[part] for counts in added], seen) for part in (0, 1))
        whole = pace.forecast(left.total(), of_plan)
        epics = {e: pace.forecast_epic(left[e], days[e], began.get(e, day), len(live), of_epics) for e in live}
        # An epic cannot end after the plan does: when the others are done, it has the team to itself.
        epics = {e: Forecast(*map(min, own, whole)) if own and whole else own for e, own in epics.items()}
        return cls(whole, epics, is_open_ended=bool(left and of_plan.added and not whole))


class Names:
    """A story keeps the number that it had then. Its title and its page are today's: an old title may be private."""

    def __init__(self, today: Mapping[int, Story], brain: Brain) -> None:
        self.brain, self._today = brain, today
        self._epics = {story.epic: story.epic_id for story in today.values()}

    def story(self, serial: int, then: Story) -> Line:
        if serial in self._today:
            return self._line(Kind.STORY, then.id, self._today[serial].id)
        left_behind = self.brain.records.get(f"{Kind.STORY}/{then.id}")
        return self._line(Kind.STORY, then.id, then.id if left_behind and not left_behind.tracked else None)

    def epic(self, serial: int | None, id_then: str) -> Line:
        """An epic with no stories today is known by its number alone, unless another has taken that."""
        unclaimed = None if id_then in self._epics.values() else id_then
        return self._line(Kind.EPIC, id_then, self._epics.get(serial) or unclaimed)

    def _line(self, kind: Kind, id_then: str, id_today: str | None) -> Line:
        record = self.brain.records.get(f"{kind}/{id_today}") if id_today else None
        label = id_then if id_then[:1].isdigit() else ""
        unknown = f"Epic {id_then}" if kind is Kind.EPIC and label else f"{kind.title()} since taken out of the plan"
        return Line(label, record.title if record else unknown, record)


def epic_bars(
    progress: Progress, names: Names, outlook: Outlook, *, is_current: bool
) -> tuple[list[EpicBar], list[EpicBar]]:
    """The bars that fit on the page, and the rest. Active epics get a place first, and finished ones last."""

    groups: dict[str, Iterable[int]] = {
        "total": progress.end,
        "done": progress.having(Status.DONE),
        "under_way": progress.having(*UNDER_WAY),
        "blocked": progress.having(Status.BLOCKED),
        "finished": progress.finished,
        "reopened": progress.reopened,
        "added": progress.added,
        "removed": progress.removed,
    }
    stories = {**progress.start, **progress.end}
    figures = {name: Counter(stories[serial].epic for serial in group) for name, group in groups.items()}

    def bar(id_: str, serial: int) -> EpicBar:
        label, title, record, *_ = names.epic(serial, id_)
        sizes = {name: by_epic[serial] for name, by_epic in figures.items()}
        return EpicBar(label, title, record, outlook.epics.get(serial), **sizes)

    ids = {s.epic: s.epic_id for s in (*progress.start.values(), *progress.end.values())}
    epics = [(id_, e) for e, id_ in ids.items() if id_ and e and (figures["total"][e] or figures["removed"][e])]
    if is_current:
        brain, taken = names.brain, {id_ for id_, _ in epics}
        empty = (e for e in brain.of_kind(Kind.EPIC) if e.tracked and not any(s.tracked for s in brain.stories(e)))
        epics += [(epic.id, 0) for epic in empty if epic.status not in CLOSED and epic.id not in taken]
    bars = [bar(id_, serial) for id_, serial in sorted(epics, key=lambda epic: natural_order(epic[0]))]
    by_need = sorted(range(len(bars)), key=lambda index: _inactivity(bars[index]))
    fit = set(by_need[:_ROOM_FOR_EPICS])
    return [bars[i] for i in sorted(fit)], [each for i, each in enumerate(bars) if i not in fit]


def story_listings(progress: Progress, names: Names, span: Span) -> list[Listing]:
    news = dict.fromkeys(progress.added, "added") | dict.fromkeys(progress.reopened, "reopened")

    def line(serial: int) -> Line:
        status, found = progress.end[serial].status, names.story(serial, progress.end[serial])
        state = {Status.REVIEW: "in review", Status.READY: "ready"}.get(status)
        # The reason is today's text, which is about this block only if no other came after it.
        is_still_blocked = status is Status.BLOCKED and serial not in span.changed_later
        reason = why_blocked(found.record) if is_still_blocked and found.record else ""
        return found._replace(note=", ".join(filter(None, [news.get(serial), state])), detail=reason)

    started = {progress.end[serial].epic for serial in progress.having(*BEGUN)}
    waiting = sorted(
        progress.having(Status.READY, Status.BACKLOG),
        key=lambda serial: (
            serial not in progress.reopened,
            progress.end[serial].status is not Status.READY,
            progress.end[serial].epic not in started,
        ),
    )
    under_way, blocked = [*map(line, progress.having(*UNDER_WAY))], [*map(line, progress.having(Status.BLOCKED))]
    no_history, undated = "Unknown without the plan's history.", "Unknown: the story files do not say."
    return [
        Listing("finished", "Finished", [*map(line, progress.finished)], 8, no_history * (not span.changes_known)),
        Listing("in-progress", "In progress", under_way, 6, undated * span.lacks_starts),
        Listing("blocked", "Blocked", blocked, len(blocked), undated * span.lacks_blocks),
        Listing("next", "Next", [*map(line, waiting)], 4),
    ]


def why_blocked(story: Record) -> str:
    wording = story.status_text or ""
    return str(story.meta.get("blocked_reason") or ("" if is_bare_status(wording) else wording))


def _in_scope(stories: Mapping[int, Story]) -> dict[int, Story]:
    in_order = sorted(stories.items(), key=lambda pair: natural_order(pair[1].id))
    return {serial: story for serial, story in in_order if story.status is not Status.DROPPED}


def _inactivity(bar: EpicBar) -> int:
    if bar.change or bar.blocked or bar.under_way:
        return 0
    return 3 if bar.total and bar.done == bar.total else 1 if bar.done else 2
