from datetime import date

import pytest

from oxflow_brain.records.past.periods import period_of
from oxflow_brain.settings import load_settings
from oxflow_brain.support.errors import UsageError
from support import write

NAMED = """
    [sprint]
    named = [
        { name = "Alpha", start = 2026-03-04 },
        { name = "Beta", start = 2026-03-25, end = 2026-03-31 },
    ]
"""


@pytest.mark.parametrize(
    ("settings", "day", "dates", "name"),
    [
        ("", "2026-03-10", "2026-03-09 to 2026-03-22", None),
        ("", "0001-01-01", "0001-01-01 to 0001-01-07", None),
        ("[sprint]\nstart = 2026-03-04\ndays = 7", "2026-03-10", "2026-03-04 to 2026-03-10", None),
        ("[sprint]\nstart = 2026-03-04\ndays = 7", "2026-03-03", "2026-02-25 to 2026-03-03", None),
        (NAMED, "2026-03-01", "2026-02-23 to 2026-03-03", None),
        (NAMED, "2026-03-24", "2026-03-04 to 2026-03-24", "Alpha"),
        (NAMED, "2026-03-25", "2026-03-25 to 2026-03-31", "Beta"),
        (NAMED, "2026-04-01", "2026-04-01 to 2026-04-05", None),
    ],
)
def test_every_day_is_in_one_period(tmp_path, settings, day, dates, name):
    calendar = load_settings(write(tmp_path, {"oxflow.toml": settings})).sprint
    period = period_of(date.fromisoformat(day), calendar)
    assert (period.dates, period.name) == (dates, name)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ("[sprint]\ndays = 0", "at least 1"),
        (NAMED.replace("2026-03-31", "2026-03-01"), "before its start"),
        (NAMED.replace("2026-03-04", "2026-03-30"), "overlap"),
        ('[[sprint.named]]\nname = "Alpha"', "`sprint.named.start` is missing"),
    ],
)
def test_an_impossible_calendar_is_refused(tmp_path, settings, problem):
    with pytest.raises(UsageError, match=problem):
        load_settings(write(tmp_path, {"oxflow.toml": settings}))
