"""When the remaining stories are likely to be done, from the pace at which the team has finished others.

Stories are taken to be finished at random moments, at a rate that is itself uncertain. The time to finish `n` more is
then the time that the last `k` took, scaled by the ratio of two gamma variables of shapes `n` and `k`. A team that
finishes in bursts has, in effect, shown fewer independent stories, so both shapes shrink by its weekly dispersion.

Each finished story also brings a share `g` of a new one, so the work takes `1 / (1 - g)` times as long. That share is
a third gamma variable, from the stories that were added while the last ones were finished.
"""

from __future__ import annotations

import datetime as dt
import random
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from math import ceil, inf
from statistics import fmean, variance
from typing import NamedTuple

from oxflow_brain.records.past.periods import Period

_WINDOW_DAYS = 84
_FEWEST_DAYS, _FEWEST_STORIES = 28, 5
_DRAWS = 500
_MOST_AT_ONCE = 5
"""More stories than this in progress are more likely forgotten than worked on."""
_EVEN_SHARE_WEIGHT = 2
"""An epic is assumed to get an even share of the pace, with the weight of this many finished stories."""
_LONGEST_DAYS = 3650
_USUAL_GROWTH = 0.6, 5
"""Before its history says otherwise, a team is assumed to add this many stories while it finishes that many."""


class Forecast(NamedTuple):
    """Eight outcomes in ten are expected between the two days."""

    earliest: dt.date
    latest: dt.date

    @property
    def brief(self) -> str:
        return Period(*self).brief

    @property
    def words(self) -> str:
        """Such as "between 8 January and 2 March 2027"."""
        first, last = self
        if first == last:
            return f"around {last.day} {last:%B %Y}"
        month = "" if first.replace(day=1) == last.replace(day=1) else f" {first:%B}"
        year = "" if first.year == last.year else f" {first.year}"
        return f"between {first.day}{month}{year} and {last.day} {last:%B %Y}"


class Growth(NamedTuple):
    """The stories that were added, less those dropped, while some were finished."""

    added: int = 0
    finished: int = 0
    batch: float = 1.0
    """How many tend to come at once."""

    @classmethod
    def of(cls, added_by_day: Collection[int], finished: int) -> Growth:
        batches = [count for count in added_by_day if count > 0]
        batch = sum(count**2 for count in batches) / sum(batches) if batches else 1.0
        return cls(max(sum(added_by_day), 0), finished, round(batch, 1))


class Pace(NamedTuple):
    """What a team finished in the days up to `day`."""

    day: dt.date
    days: float
    stories: int
    dispersion: float
    at_once: int
    """How many stories are in progress."""

    def forecast(self, remaining: int, growth: Growth) -> Forecast | None:
        if not remaining:
            return None
        low, high = (self.days * ratio for ratio in _ratios(remaining, self, growth))
        if high >= min(_LONGEST_DAYS, (dt.date.max - self.day).days):
            return None
        return Forecast(self.day + dt.timedelta(ceil(low)), self.day + dt.timedelta(ceil(high)))

    def forecast_epic(
        self, remaining: int, finished: Sequence[dt.date], began: dt.date, live: int, growth: Growth
    ) -> Forecast | None:
        """For one of `live` epics, from the days on which its own stories were `finished` since it `began`."""
        days = min((self.day - began).days, self.days)
        own = sum((self.day - day).days < self.days for day in finished)
        assumed_days = _EVEN_SHARE_WEIGHT * live * self.days / self.stories
        pace = self._replace(days=days + assumed_days, stories=own + _EVEN_SHARE_WEIGHT, at_once=self.at_once // live)
        return pace.forecast(remaining, growth)


def pace_of(finished: Sequence[dt.date], began: dt.date, day: dt.date, at_once: int = 1) -> Pace | None:
    """The pace up to `day`, of work that `began` on a known day. None where there is too little to go by."""
    days = min((day - began).days + 1, _WINDOW_DAYS)
    ages = [age for each in finished if 0 <= (age := (day - each).days) < days]
    if days < _FEWEST_DAYS or len(ages) < _FEWEST_STORIES:
        return None
    by_week = Counter(age // 7 for age in ages)
    weeks = [by_week[week] for week in range(days // 7)]
    # A few weeks can look steady by luck, so they never narrow the range below that of pure chance.
    dispersion = max(1.0, variance(weeks) / fmean(weeks)) if any(weeks) else 1.0
    return Pace(day, days, len(ages), round(dispersion, 1), min(at_once, _MOST_AT_ONCE))


def _ratios(remaining: int, pace: Pace, growth: Growth) -> tuple[float, float]:
    """The 10th and 90th percentiles of how many times as long the remaining stories take as those seen."""
    added, finished = growth.added + _USUAL_GROWTH[0], growth.finished + _USUAL_GROWTH[1]
    if (usual := added / finished) >= 1 or growth.added >= growth.finished > 0:
        return inf, inf
    # What is yet to be added comes at random moments too, which spreads the outcome further.
    spread = round((pace.dispersion + usual * growth.batch) / (1 - usual), 1)
    # The last stories are finished by fewer and fewer hands.
    tail = sum(pace.at_once / hands - 1 for hands in range(1, min(remaining, pace.at_once) + 1)) / 2
    draws = _draws(remaining, spread, 0), _draws(pace.stories, pace.dispersion, 1), _draws(added, growth.batch, 2)
    ratios = sorted(
        (left / (1 - new / finished) + last) / done if new < finished else inf
        for left, done, new, last in zip(*draws, _draws(tail, max(tail, 1), 3), strict=True)
    )
    return ratios[_DRAWS // 10], ratios[-_DRAWS // 10]


@lru_cache(maxsize=512)
def _draws(mean: float, dispersion: float, seed: int) -> list[float]:
    draw = random.Random(seed).gammavariate
    return [max(draw(mean / dispersion, dispersion), 1e-9) if mean else 0 for _ in range(_DRAWS)]
