import pytest

from support.chats import PROSE, desk, team_remote
from support.claude import StandIn

PLAN = "## Epic 8: Estimates\n\n### Story 8.2: Export\n\n### Story 8.3: Import\n"


@pytest.fixture
def ada(tmp_path):
    return desk(tmp_path / "ada", team_remote(tmp_path, {"planning-artifacts/epics.md": PLAN}))


@pytest.fixture
def model(monkeypatch):
    """The real client is on PATH, and a stand-in answers it."""
    with StandIn(PROSE) as stand_in:
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        yield stand_in
