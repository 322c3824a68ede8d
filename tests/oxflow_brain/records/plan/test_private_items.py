"""A private epic or story is gone from every source of it."""

import pytest

from oxflow_brain import load
from oxflow_brain.loader import Loader
from oxflow_brain.settings import load_settings
from support import write

EPICS = """# Plan

| Story | Title |
|---|---|
| 1.1 | Add |
| 1.2 | Zebra deal |

## Epic 1: Cart

### Story 1.1: Add

### Story 1.2: Zebra deal

Sell to Zebra.
"""
PLAN = {
    "epics.md": EPICS,
    "prd.md": "# PRD\n\nGoals.\n\n## Epic 1: Cart\n\n### Story 1.2: Zebra deal\n\nSell to Zebra.\n",
    "sprint-status.yaml": "development_status:\n  1-1-add: done\n  1-2-zebra-deal: review\n",
    "1-2-zebra-deal.md": "# Story 1.2: Zebra deal\n\nStatus: done\n",
    "1-2-code-review.md": "# Story 1.2 Code Review\n\nZebra is fine.\n",
}
PRIVATE = "---\nprivate: true\n---\n"


def everything(brain):
    records = [f"{r.title} {r.source} {r.summary} {r.body.text} {r.criteria} {r.meta}" for r in brain.records.values()]
    return f"{records} {brain.links} {brain.findings}".lower()


@pytest.mark.parametrize(
    "change",
    [
        {"1-2-zebra-deal.md": PRIVATE + PLAN["1-2-zebra-deal.md"]},
        {"1-2-zebra-deal.md": PRIVATE},
        {"1-2-zebra-deal.md": f"<private>\n\n{PLAN['1-2-zebra-deal.md']}</private>\n"},
        {"epics.md": EPICS.replace("### Story 1.2", "<private>\n\n### Story 1.2") + "\n</private>\n"},
        {"sprint-status.yaml": PLAN["sprint-status.yaml"].replace("  1-2", "  # <private>\n  1-2") + "# </private>\n"},
    ],
    ids=["its file", "its empty file", "all its text", "its section", "its tracker line"],
)
def test_a_story_that_is_private_in_one_source_is_in_none(tmp_path, change):
    brain = load(write(tmp_path, PLAN | change))
    assert [story.id for story in brain.stories(brain.records["epic/1"])] == ["1.1"]
    assert "zebra" not in everything(brain)


def test_a_private_epic_takes_its_stories_along(tmp_path):
    brain = load(write(tmp_path, PLAN | {"epic-1-cart.md": f"{PRIVATE}# Epic 1: Cart\n"}))
    assert set(brain.records) <= {"doc/prd", "doc/epics"}
    assert "zebra" not in everything(brain)


def test_a_private_word_of_a_title_does_not_come_back_from_the_trackers_slug(tmp_path):
    files = {"epics.md": "## Epic 1: Cart\n### Story 1.2: <private>Zebra deal</private>\n"}
    brain = load(write(tmp_path, files | {"sprint-status.yaml": PLAN["sprint-status.yaml"]}))
    assert brain.records["story/1.2"].status == "review"
    assert "zebra" not in everything(brain)


def test_a_private_epic_entry_hides_its_folder(tmp_path):
    files = {
        "i/tickets.toml": '# <private>\n[[epic]]\nid = 1\nslug = "epic-zebra"\ntitle = "Zebra"\n# </private>\n',
        "i/epic-zebra/tickets.toml": '[[entry]]\nid = 1\ntype = "story"\ntitle = "Zebra one"\n',
        "i/epic-zebra/epic-zebra.md": "---\ntype: epic\n---\n# Zebra\n",
    }
    assert not load(write(tmp_path, files)).records


@pytest.mark.parametrize("path", ["1-2-code-review.md", "prd.md"])
def test_a_private_note_or_stale_prd_hides_only_itself(tmp_path, path):
    assert "story/1.2" in load(write(tmp_path, PLAN | {path: PRIVATE + PLAN[path]})).records


def test_a_reload_hides_a_story_that_has_turned_private(tmp_path):
    loader = Loader(load_settings(write(tmp_path, PLAN | {"notes.md": "# Notes\n"})))
    loader.load()
    write(tmp_path, {"1-2-zebra-deal.md": PRIVATE})
    assert "zebra" not in everything(loader.load())
