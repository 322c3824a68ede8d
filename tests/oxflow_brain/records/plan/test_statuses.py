import pytest

from oxflow_brain.model import Status
from oxflow_brain.records.statuses import parse_status, status_of_epic

SPELLINGS = {
    "backlog": ["Draft", "not-started", "Not Started", "TODO"],
    "ready": ["Approved", "drafted", "ready-for-dev", "Ready for Development"],
    "in-progress": ["InProgress", "in_progress", "contexted", "🚧", "Partially done", "needs-rework"],
    "review": ["in-review", "ready-for-deploy", "Fully implemented", "Ready for Done", "Complete - pending review"],
    "done": ["Done", "ｄｏｎｅ", "✅ COMPLETED", "100% complete (2026-04-20)", "~~Draft~~ Done", "Review → Done", "✅"],
    "blocked": ["Blocked: waiting for keys", "On hold"],
    "dropped": ["superseded", "REMOVED - see story 2.1", "Won't do", "Merged into 3.2"],
    None: ["Not done", "Almost complete", "{pass|fail}", "readying", "Draft | Approved | Done", ""],
}


@pytest.mark.parametrize(("text", "status"), [(text, s) for s, texts in SPELLINGS.items() for text in texts])
def test_a_status_is_read_from_its_first_words_and_never_guessed(text, status):
    assert parse_status(text) == status


@pytest.mark.parametrize(
    ("stories", "status"),
    [
        ("", "backlog"),
        ("backlog dropped", "backlog"),
        ("backlog ready", "ready"),
        ("backlog done", "in-progress"),
        ("review blocked", "in-progress"),
        ("done blocked", "blocked"),
        ("done dropped", "done"),
        ("dropped", "dropped"),
    ],
)
def test_an_epic_that_states_no_status_takes_it_from_its_stories(stories, status):
    assert status_of_epic(map(Status, stories.split())) == status
