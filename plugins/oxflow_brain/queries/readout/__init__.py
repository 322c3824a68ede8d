"""Sprint read-outs: what changed in a period, from recaps, reviews and the git history of the plan files."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.model import EVENTS, Kind, Record, Status
from oxflow_brain.profiles import TEAM, Censor, publishable
from oxflow_brain.queries.readout.model import Line, Listing, Point, Readout, as_json, as_markdown
from oxflow_brain.queries.readout.notes import Note, read_notes
from oxflow_brain.queries.readout.progress import Names, Outlook, Progress, epic_bars, story_listings
from oxflow_brain.queries.readout.revisions import UNCOMMITTED, Revisions
from oxflow_brain.queries.readout.timeline import make_timeline
from oxflow_brain.queries.readout.work import Concerns, Decided, decision_line, other_work, stories_of, when_decided
from oxflow_brain.records.past.periods import Period, period_of
from oxflow_brain.records.statuses import UNDER_WAY, parse_status
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.text import counted

__all__ = ["Period", "Readout", "Sprints", "as_json", "as_markdown"]

_ALL_TIME = Period(dt.date.min, dt.date.max)
_ROOM_WITHOUT_PLAN = 7
_UNREACHED = "Part of the plan or the decisions lies in a code repo that could not be read."


class Sprints:
    """Counts come from `whole`, the team's brain. Titles and links come from what is `published` to the audience."""

    def __init__(self, whole: Brain, audience: str = TEAM, published: Brain | None = None) -> None:
        self._whole, self._published = whole, published or publishable(whole, audience)
        self._for_team = audience == TEAM
        self._censor = None if self._for_team else Censor(whole)
        self._revisions = Revisions(whole)
        self._concerns = Concerns(whole, self._revisions)
        decisions = [each for each in whole.of_kind(Kind.DECISION) if each.key in self._published.records]
        self._decisions = self._revisions.read(decisions)
        imported = self._revisions.imported(decisions)
        self._undated = imported | {decision for decision in decisions if not decision.date}
        decided = when_decided(self._decisions)
        self._decided = [each for each in decided if each.decision not in imported or each.day != each.decision.date]
        self._notes = read_notes(whole)
        others = (kind for kind in EVENTS if kind not in (Kind.REVIEW, Kind.DECISION))
        self._days = {record: self._revisions.day_of(record) for kind in others for record in whole.of_kind(kind)}
        self._first_recap = min(filter(None, map(self._days.get, whole.of_kind(Kind.SESSION))), default=UNCOMMITTED)
        self.timeline = make_timeline(whole, self._revisions, set(filter(None, self._active_days())) - {UNCOMMITTED})
        self._names = Names(self.timeline.today, self._published)
        periods = {period_of(day, whole.settings.sprint) for day in self.timeline.active_days}
        self.periods = sorted(periods, key=lambda period: period.start)
        """The sprints in which anything happened. The last is the current one."""
        self.current = self.periods[-1] if self.periods else None

    def between(self, start: dt.date | None, end: dt.date | None) -> Period | None:
        """The period between two days. A missing day comes from the sprint calendar, as does an exact sprint's name."""
        if start and end and start > end:
            raise UsageError(f"The first day, {start}, is after the last, {end}. Swap them.")
        day = end or max(filter(None, [start, *self.timeline.active_days[-1:]]), default=None)
        if day is None:
            return None
        sprint = period_of(day, self._whole.settings.sprint)
        days = start or sprint.start, end or sprint.end
        return sprint if days == (sprint.start, sprint.end) else Period(*days)

    def readout(self, period: Period | None) -> Readout:
        """The read-out of a period. None gives today's state, for a repo where nothing has a date."""
        span, timeline = period or _ALL_TIME, self.timeline
        is_current = span.end >= timeline.latest
        during = timeline.during(span)
        known, progress = during.changes_known, Progress.over(during.snapshots, timeline.done_before(span.start))
        may_forecast = period and known and (self._for_team or self._whole.settings.sprint.publish_forecast)
        outlook = Outlook.of(progress, timeline, span) if may_forecast else Outlook()
        epics, more_epics = epic_bars(progress, self._names, outlook, is_current=is_current)
        made = [decision_line(self._published, each) for each in self.decisions() if each.day in span]
        recaps = sorted((r for r, day in self._days.items() if day in span and r.kind is Kind.SESSION), key=time_order)
        unplaced = len(self._undated - {each.decision for each in self._decided})
        undated = f"{counted(unplaced, 'decision')} with no date cannot be placed in a sprint." * bool(unplaced)
        records = [Listing("decisions", "Decisions made", made, 4, undated), *self._from_recaps(span, recaps, progress)]
        left_out = undated * bool(made and is_current)  # An empty list says so itself.
        blank = Readout(period, is_current, "", self._note(span), changes_known=known)
        if self._whole.settings.unreached:
            return replace(blank, headline="Not available", caveat=_UNREACHED, changes_known=False)
        if not progress.end and not epics:
            # The lists have the page to themselves.
            if proposed := self._proposed(span):
                records.insert(1, Listing("proposed", "Decisions proposed", proposed, _ROOM_WITHOUT_PLAN))
            records = [replace(listing, room=_ROOM_WITHOUT_PLAN) for listing in records]
            records.sort(key=lambda listing: not listing.lines)
            headline = _headline_without_plan(len(recaps) * self._for_team, len(made), len(proposed))
            caveat = f"{during.caveat * bool(timeline.today)} {left_out}".strip()
            headline = headline or ("Nothing has a date yet" if undated and not period else "Nothing to report")
            return replace(blank, headline=headline, caveat=caveat, listings=records)
        headline, summary = _headline_and_summary(progress, known)
        untracked = len(self._whole.untracked_stories()) if is_current else 0
        doubts = _doubts(self._whole, untracked) if is_current else ()
        return replace(
            blank,
            headline=headline,
            summary=summary,
            caveat=" ".join(filter(None, [during.caveat, *doubts, left_out])),
            epics=epics,
            more_epics=more_epics,
            listings=story_listings(progress, self._names, during) + records,
            burn_up=self._burn_up(span) if known else (),
            forecast=outlook.plan,
            is_open_ended=outlook.is_open_ended,
            untracked=untracked,
        )

    def decisions(self) -> list[Decided]:
        """Each decision that was accepted or rejected, with the day on which that happened."""
        latest = self.timeline.latest
        return [each._replace(day=min(each.day, latest)) for each in self._decided]

    def open_concerns(self, day: dt.date = UNCOMMITTED) -> list[Line]:
        day = day if day < self.timeline.latest else UNCOMMITTED
        return self._concerns.open_on(day, self.timeline.on(day))

    def open_since(self, concern: Line) -> dt.date | None:
        added = self._concerns.added_on(concern)
        return min(added, self.timeline.latest) if added else concern.record.date if concern.record else None

    def _active_days(self) -> Iterator[dt.date | None]:
        yield from self._days.values()
        yield from self._concerns.active_days()
        yield from (versions[0][0] for versions in self._decisions.values())
        yield from (each.day for each in self._decided)
        # A note that was committed ahead of its sprint waits for it. One that is being written is shown at once.
        reached = max(filter(None, [self._revisions.last_day, self._whole.today]), default=dt.date.max)
        for period, note in self._notes.items():
            if period.start <= reached or not self._revisions.is_committed(note.origin):
                yield period.start

    def _proposed(self, span: Period) -> list[Line]:
        """The decisions that were written in a period, and were still open at its end."""
        settled = {each.decision for each in self.decisions() if each.day <= span.end}
        settled |= self._undated
        new = (d for d, versions in self._decisions.items() if versions[0][0] in span and d not in settled)
        return [Line(d.label or "", d.title, d) for d in (self._published.records[each.key] for each in new)]

    def _note(self, span: Period) -> Note | None:
        note = self._notes.get(span)
        if not note or not self._censor:
            return note
        goal, text = (self._censor.clean(words, note.origin) for words in (note.goal, note.text))
        return note._replace(goal=goal, text=text)

    def _from_recaps(self, span: Period, recaps: list[Record], progress: Progress) -> list[Listing]:
        if not self._for_team and not self._whole.settings.sprint.quote_recaps:
            return []
        shown = {*progress.finished, *progress.having(Status.BLOCKED, *UNDER_WAY)}
        apart = {recap: serials for recap in recaps if shown.isdisjoint(serials := stories_of(self._whole, recap))}
        lines = other_work({recap: self._idle_story(serials, progress) for recap, serials in apart.items()})
        if self._censor:
            quotes = [self._censor.clean(line.detail, line.record) for line in lines if line.record and line.detail]
            return [Listing("other-work", "Other work", [Line("", quote, None) for quote in quotes], 4)]
        is_reviewed = any(min(day, self.timeline.latest) <= span.end for day in self._concerns.active_days())
        no_work = "" if lines or self._first_recap < span.end else "There are no recaps to go by."
        no_concerns = "" if is_reviewed else "There are no reviews to go by."
        return [
            Listing("other-work", "Other work", lines, 3, no_work),
            Listing("concerns", "Open concerns", self.open_concerns(span.end), 3, no_concerns),
        ]

    def _idle_story(self, serials: list[int], progress: Progress) -> Line | None:
        """A story that was worked on, although its status says that nobody is at it."""
        if not (serial := next((serial for serial in serials if serial in progress.end), None)):
            return None
        story = progress.end[serial]
        note = "marked done" if story.status is Status.DONE else f"still marked {story.status}"
        return self._names.story(serial, story)._replace(note=note)

    def _burn_up(self, span: Period) -> list[Point]:
        """From the first known day to the last activity in the period."""
        points = [point for point in self._points if point.day <= span.end]
        last = self.timeline.last_active(span)
        return [*points, points[-1]._replace(day=last)] if points and points[-1].day < last else points

    @cached_property
    def _points(self) -> list[Point]:
        points = {}
        for day, stories in self.timeline.snapshots:
            statuses = [story.status for story in stories.values()]
            points[day] = Point(day, len(statuses) - statuses.count(Status.DROPPED), statuses.count(Status.DONE))
        return list(points.values())


def _doubts(brain: Brain, untracked: int) -> Iterator[str]:
    """What today's files leave unclear."""
    if untracked:
        verb = "is" if untracked == 1 else "are"
        yield f"{counted(untracked, 'story', 'stories')} in the plan's documents {verb} not tracked, and not counted."
    wordings = [story.status_text for story in brain.of_kind(Kind.STORY) if story.tracked and story.status_text]
    if unreadable := sum(not parse_status(wording) for wording in wordings):
        yield f"The status of {counted(unreadable, 'story', 'stories')} could not be read."


def _headline_without_plan(sessions: int, made: int, proposed: int) -> str:
    parts = [counted(sessions, "work session")] * bool(sessions)
    parts += [f"{counted(n, 'decision')} {how}" for n, how in ((made, "made"), (proposed, "proposed")) if n]
    return ", ".join(parts)


def _headline_and_summary(progress: Progress, changes_known: bool) -> tuple[str, str]:
    total = f"{len(progress.having(Status.DONE))} of {counted(len(progress.end), 'story', 'stories')} done"
    headline = f"{len(progress.finished)} finished" if changes_known else total
    if blocked := progress.having(Status.BLOCKED):
        headline += f", {len(blocked)} blocked"
    figures = {
        "in progress": progress.having(*UNDER_WAY),
        "reopened": progress.reopened,
        "added": progress.added,
        "dropped": progress.removed,
    }
    news = ", ".join(f"{len(ids)} {words}" for words, ids in figures.items() if ids)
    return headline, " ".join(f"{sentence}." for sentence in (total * changes_known, news) if sentence)
