import runpy
from datetime import date, timedelta

import pytest

from oxflow_brain.queries.readout.forecast import Forecast, Growth, pace_of
from support import PROJECT

BACKTEST = runpy.run_path(str(PROJECT / "scripts/backtest_forecast.py"))
START = date(2026, 1, 5)


@pytest.mark.parametrize(("stories", "days", "has_pace"), [(4, 60, False), (20, 20, False), (5, 28, True)])
def test_a_short_history_gives_no_pace(stories, days, has_pace):
    finished = [START + timedelta(n * days // stories) for n in range(stories)]
    assert bool(pace_of(finished, START, START + timedelta(days - 1))) == has_pace


@pytest.mark.parametrize(
    ("first", "words"),
    [(date(2027, 3, 1), "1 and"), (date(2027, 1, 8), "8 January and"), (date(2026, 3, 1), "1 March 2026 and")],
)
def test_a_range_in_words(first, words):
    assert Forecast(first, date(2027, 3, 9)).words == f"between {words} 9 March 2027"


def test_added_stories_put_the_end_off_until_there_is_none():
    pace = pace_of([START + timedelta(3 * n) for n in range(20)], START, START + timedelta(59))
    steady, growing, runaway = (pace.forecast(10, Growth.of([1] * added, 20)) for added in (0, 8, 20))
    assert (steady.earliest < growing.earliest, steady.latest < growing.latest, runaway) == (True, True, None)


@pytest.mark.slow
@pytest.mark.parametrize("team", BACKTEST["TEAMS"])
def test_seven_outcomes_in_ten_fall_inside_the_range(team):
    for counts in BACKTEST["backtest"](team, 150).values():
        assert counts.total() > 75
        assert counts["inside"] / counts.total() >= 0.7
