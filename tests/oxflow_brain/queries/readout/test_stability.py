"""Grows random histories in real git, and reads the shared branch at the end of every sprint."""

from collections import Counter

import pytest

from oxflow_brain import load
from oxflow_brain.queries.readout import Sprints, as_json
from support.growing import FIRST_DAY, SPRINTS, Team


def read_outs(root):
    """Each read-out by its first day, without the links, which follow today's numbers."""
    sprints = Sprints(load(root))
    found = {period.start: as_json(sprints.readout(period)) for period in sprints.periods}
    for readout in found.values():
        for rows in (value for key, value in readout.items() if isinstance(value, list) and key != "unknown"):
            for row in rows:
                row.pop("key", None)
    return found


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))])
def test_an_ended_sprint_stays_as_it_was_and_each_story_is_finished_once(tmp_path, seed):
    team, shown = Team(tmp_path, seed), {}
    for number in range(SPRINTS):
        team.work_one_sprint(number)
        now = read_outs(tmp_path)
        assert {start: readout for start, readout in now.items() if (start - FIRST_DAY).days < 14 * number} == shown
        shown = now
    names = (line["text"].lower().replace(" ", "-") for readout in shown.values() for line in readout["finished"])
    finished = Counter(name for name in names if name not in team.reopened)
    assert finished == {
        name: 1 for name, status in team.statuses.items() if status == "done" and name not in team.reopened
    }
