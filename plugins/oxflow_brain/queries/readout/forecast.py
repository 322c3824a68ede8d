"""When the remaining stories are likely to be done, from the pace at which the team has finished others.

Stories are taken to be finished at random moments, at a rate that is itself uncertain. The time to finish `n` more is
then the time that the last `k` took, scaled by the ratio of two gamma variables of shapes `n` and `k`. A team that
finishes in bursts has, in effect, shown fewer independent stories, so both shapes shrink by its weekly dispersion.
"""

from __future__ import annotations

import datetime as dt
import random
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from statistics import fmean, quantiles, variance
from typing import NamedTuple

from oxflow_brain.records.past.periods import brief

_WINDOW_DAYS = 84
_FEWEST_DAYS, _FEWEST_STORIES = 28, 5
_DRAWS = 1000
_EVEN_SHARE_WEIGHT = 2
"""An epic is assumed to get an even share of the pace, with the weight of this many finished stories."""
_LONGEST_DAYS = 3650


class Forecast(NamedTuple):
    """Eight outcomes in ten are expected between the two days."""

    earliest: dt.date
    latest: dt.date

    @property
    def brief(self) -> str:
        return brief(*self)

    @property
    def words(self) -> str:
        """Such as "between 8 January and 2 March 2027"."""
        first, last = self
        if first == last:
            return f"around {last.day} {last:%B %Y}"
        month = "" if first.replace(day=1) == last.replace(day=1) else f" {first:%B}"
        year = "" if first.year == last.year else f" {first.year}"
        return f"between {first.day}{month}{year} and {last.day} {last:%B %Y}"


class Pace(NamedTuple):
    """What a team finished in the days up to `day`."""

    day: dt.date
    days: int
    stories: int
    dispersion: float

    def forecast(self, remaining: int) -> Forecast | None:
        return self._range(remaining, self.stories, self.days)

    def forecast_epic(self, remaining: int, finished: Sequence[dt.date], began: dt.date, live: int) -> Forecast | None:
        """For one of `live` epics, from the days on which its own stories were `finished` since it `began`."""
        days = min((self.day - began).days, self.days)
        own = sum((self.day - day).days < self.days for day in finished)
        assumed_days = _EVEN_SHARE_WEIGHT * live * self.days / self.stories
        return self._range(remaining, own + _EVEN_SHARE_WEIGHT, days + assumed_days)

    def _range(self, remaining: int, seen: int, days: float) -> Forecast | None:
        if not remaining:
            return None
        low, high = (ceil(days * ratio) for ratio in _ratios(remaining, seen, self.dispersion))
        if high > min(_LONGEST_DAYS, (dt.date.max - self.day).days):
            return None
        return Forecast(self.day + dt.timedelta(low), self.day + dt.timedelta(high))


def pace_of(finished: Sequence[dt.date], began: dt.date, day: dt.date) -> Pace | None:
    """The pace up to `day`, of work that `began` on a known day. None where there is too little to go by."""
    days = min((day - began).days + 1, _WINDOW_DAYS)
    ages = [age for each in finished if 0 <= (age := (day - each).days) < days]
    if days < _FEWEST_DAYS or len(ages) < _FEWEST_STORIES:
        return None
    by_week = Counter(age // 7 for age in ages)
    weeks = [by_week[week] for week in range(days // 7)]
    # A few weeks can look steady by luck, so they never narrow the range below that of pure chance.
    dispersion = max(1.0, variance(weeks) / fmean(weeks)) if any(weeks) else 1.0
    return Pace(day, days, len(ages), round(dispersion, 1))


@lru_cache(maxsize=4096)
def _ratios(remaining: int, seen: int, dispersion: float) -> tuple[float, float]:
    """The 10th and 90th percentiles of how many times as long the remaining stories take as those seen."""
    draw = random.Random(0).gammavariate
    ratios = (draw(remaining / dispersion, 1) / max(draw(seen / dispersion, 1), 1e-9) for _ in range(_DRAWS))
    deciles = quantiles(ratios, n=10)
    return deciles[0], deciles[-1]
