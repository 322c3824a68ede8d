"""Back-tests the read-out's forecast on simulated teams, and prints the share of outcomes inside its range.

The simulation shares no assumption with the forecast. Developers take stories in the plan's order, a story takes a
log-normal number of working days, and nothing happens at weekends. Each team gets one forecast, at a random moment.
"""

from __future__ import annotations

import datetime as dt
import heapq
import random
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from oxflow_brain.model import Status
from oxflow_brain.queries.readout.progress import Outlook, Progress
from oxflow_brain.queries.readout.timeline import Timeline
from oxflow_brain.records.past import Snapshot
from oxflow_brain.records.past.periods import Period
from oxflow_brain.records.past.renumbering import Story

START = dt.date(2026, 1, 5)
TEAMS = ("steady", "uneven", "batched", "growing", "ballooning", "replanned", "unrecorded")
"""Stories of like size; sizes far apart, with holidays; the tracker updated once a sprint; a fifth more stories found
on the way; two thirds more; a third of the epics planned just before they start; a fifth more, with no history of it.
"""
_FOUND = {"growing": 1 / 6, "ballooning": 2 / 5, "unrecorded": 1 / 6}


class Work(NamedTuple):
    epic: int
    started: dt.date
    finished: dt.date
    planned: dt.date


def simulate(kind: str, rng: random.Random) -> list[Work]:
    free = [0.0] * rng.randint(3, 5)
    usual, spread = rng.uniform(3, 8), 0.4 if kind == "steady" else 0.9
    lanes = rng.randint(1, 3)
    epics = [[epic] * rng.randint(5, 12) for epic in range(1, rng.randint(7, 14))]
    late = {epic: kind == "replanned" and rng.random() < 1 / 3 for epic, *_ in epics}
    planned, work = {}, []
    while epics:
        lane = rng.randrange(min(lanes, len(epics)))
        epic = epics[lane].pop()
        epics = [stories for stories in epics if stories]
        start = heapq.heappop(free) + (10 if kind != "steady" and rng.random() < 0.05 else 0)
        end = start + usual * rng.lognormvariate(0, spread)
        heapq.heappush(free, end)
        reported = end // 10 * 10 + 9 if kind == "batched" else end
        planned.setdefault(epic, _day(start - 10) if late[epic] else dt.date.min)
        is_found = kind in _FOUND and rng.random() <= _FOUND[kind]
        work.append(Work(epic, _day(start), _day(reported), _day(start) if is_found else planned[epic]))
    return work


def _day(working_days: float) -> dt.date:
    weeks, days = divmod(int(working_days), 5)
    return START + dt.timedelta(weeks=weeks, days=days)


def outcomes(kind: str, seed: int) -> Iterator[tuple[str, str]]:
    """For the plan and each live epic: whether it ended early, inside the range or late."""
    rng = random.Random(f"{kind} {seed}")
    work = simulate(kind, rng)
    day = sorted(each.finished for each in work)[int(len(work) * rng.uniform(0.25, 0.8))]

    def on(when: dt.date) -> Snapshot:
        def status(each: Work) -> Status:
            return (
                Status.DONE if each.finished <= when else Status.IN_PROGRESS if each.started <= when else Status.BACKLOG
            )

        known = ((n, each) for n, each in enumerate(work) if each.planned <= (day if kind == "unrecorded" else when))
        return Snapshot(when, {n: Story(str(n), status(each), str(each.epic), each.epic) for n, each in known})

    days = sorted({when for each in work for when in each[1:] if START <= when <= day})
    snapshots = [on(when) for when in (START - dt.timedelta(1), *days)]
    timeline = Timeline(snapshots, days, None if kind == "unrecorded" else snapshots[0].day, True)
    outlook = Outlook.of(Progress.over(snapshots[-1:], set()), timeline, Period(day, day))
    for epic, forecast in [(None, outlook.plan), *outlook.epics.items()]:
        if forecast:
            end = max(each.finished for each in work if epic in (None, each.epic))
            verdict = "early" if end < forecast.earliest else "late" if end > forecast.latest else "inside"
            yield "epic" if epic else "plan", verdict


def backtest(kind: str, teams: int) -> dict[str, Counter[str]]:
    found = {"plan": Counter[str](), "epic": Counter[str]()}
    for seed in range(teams):
        for subject, verdict in outcomes(kind, seed):
            found[subject][verdict] += 1
    return found


if __name__ == "__main__":
    for team in TEAMS:
        for name, counts in backtest(team, int(sys.argv[1]) if sys.argv[1:] else 300).items():
            shares = ", ".join(f"{counts[word] / counts.total():.0%} {word}" for word in ("inside", "early", "late"))
            print(f"{team:10} {name}: {shares}, of {counts.total()}")
