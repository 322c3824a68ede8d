import datetime as dt

import pytest

from oxflow_brain.records.values import AmbiguousError, parse_time, read_date, read_minutes, read_number


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2026-04-20",
            "2026-4-20",
            "2026/04/20",
            "2026.04.20",
            "20260420",
            "2026年4月20日",
            "2026-04-20T23:30:00-07:00",
        ),
        *("20 April 2026", "20th of April, 2026", "20-Apr-2026", "April 20, 2026", "Mon, Apr. 20th 2026"),
        *("20/04/2026", "4/20/2026", "20.04.2026", "2026-04-20 (revised 2026-05-01)"),
    ],
)
def test_dates_in_other_spellings(text):
    assert read_date(text) == dt.date(2026, 4, 20)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-04-20T09:30:00Z", "2026-04-20T09:30"),
        ("2026-04-20 09:30", "2026-04-20T09:30"),
        ("2026-04-20T01:00:00.123+05:30", "2026-04-19T19:30"),
        ("2026-04-20 09:30:00 -0330", "2026-04-20T13:00"),
        ("April 20, 2026 9:30 pm", "2026-04-20T21:30"),
    ],
)
def test_times_are_in_utc(text, moment):
    assert parse_time(text) == dt.datetime.fromisoformat(f"{moment}Z")


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *((text, 1.82) for text in ("1.82", "$1.82", "1,82", "1.82 USD", "US$ 1.82", "~$1.82", "1,82 $")),
        *((text, 1234.5) for text in ("1,234.50", "1.234,50", "1 234,5")),
        ("0,125", 0.125),
        ("1.234", 1.234),
        ("1.0e-05", 0.00001),
    ],
)
def test_numbers_in_other_spellings(text, number):
    assert read_number(text) == number


@pytest.mark.parametrize("text", ["90", "90.0", "90 min", "~90 minutes", "1h 30m", "1,5 h", "1 hour 30 min"])
def test_durations_in_other_spellings(text):
    assert read_minutes(text) == 90


@pytest.mark.parametrize(
    ("parse", "text"),
    [(read_date, "03/04/2026"), (read_date, "03-04-26"), (read_number, "1,234"), (read_minutes, "1:30")],
)
def test_two_readings_give_no_guess(parse, text):
    with pytest.raises(AmbiguousError):
        parse(text)


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (read_date, "2026-02-30"),
        (read_date, "soon"),
        (read_number, "nan"),
        (read_number, "€5"),
        (read_number, "1e999"),
        (read_minutes, "-5"),
    ],
)
def test_nonsense_is_refused(parse, text):
    with pytest.raises(ValueError, match=r".") as refusal:
        parse(text)
    assert refusal.type is ValueError
