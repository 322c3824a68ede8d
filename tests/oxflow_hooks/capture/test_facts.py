import json
from pathlib import Path

import pytest

from oxflow_brain.settings import load_settings
from oxflow_hooks.agents.claude.storage import subagent_files
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.memory.sync import work_of
from oxflow_hooks.memory.work import Work
from support import shared
from support.chats import Chat

TRUNKS = ("main", "master")
ONE_REPLY = 1000 * 3 / 1e6 + 100 * 15 / 1e6


@pytest.fixture
def facts(tmp_path):
    return lambda chat, **options: Facts(chat.save(tmp_path), **options)


def test_real_transcripts_give_their_expected_facts():
    folder = shared("transcripts")
    cases = json.loads((folder / "EXPECTED.json").read_text())
    for name, expected in ((name, case) for name, case in cases.items() if name != "_rules"):
        main, whole = Facts(folder / name), Facts(folder / name, subagent_files(folder / name, expected["session_id"]))
        assert whole.branch(TRUNKS) == expected["branch"], name
        assert whole.minutes == pytest.approx(expected["active_minutes"], abs=0.006), name
        assert main.meter.tokens() == expected["tokens"], name
        assert whole.meter.tokens() == expected.get("tokens_with_subagents", expected["tokens"]), name
        edits = work_of(load_settings(Path.home()), expected["session_id"], folder / name).edits
        assert sorted(edits) == expected.get("files_edited_with_subagents", expected["files_edited"]), name
        assert whole.has_substance, name


def test_the_branch_is_the_one_with_the_most_work_even_if_the_chat_ended_on_main(facts):
    chat = Chat("/w")
    for chat.branch, edits in (("fix/typo", 1), ("feat/export", 3), ("HEAD", 5), ("", 5), ("main", 9)):
        for _ in range(edits):
            chat.edit("a.py")
    found = facts(chat)
    assert (found.branch(TRUNKS), list(found.branches)) == ("feat/export", ["fix/typo", "feat/export", "main"])


def test_gaps_over_five_minutes_are_left_out(facts):
    assert facts(Chat("/w").user("a").pause(4).agent("b").pause(5).user("c")).minutes == pytest.approx(4 + 1 / 6)


def test_a_failed_edit_touches_nothing(tmp_path):
    assert list(Work(Transcript(Chat("/w").edit("a.py", failed=True).edit("b.py").save(tmp_path))).edits) == ["/w/b.py"]


def billed(chat, dollars):
    chat.records.append({"type": "cost-state", "totalCostUSD": dollars})
    return chat


@pytest.mark.parametrize(
    ("chat", "cost"),
    [
        (billed(billed(Chat("/w").agent("a"), 1).agent("b"), 2.5), 2.5),
        (billed(Chat("/w").agent("a"), 1).agent("resumed, then killed"), 1 + ONE_REPLY),
        (Chat("/w").agent("a", id_="m").agent("b", id_="m").agent("c", model="<synthetic>"), ONE_REPLY),
        (Chat("/w").agent("a").agent("b", model="claude-unheard-of"), None),
    ],
    ids=["the client's last record", "spent since", "the price library", "an unknown model"],
)
def test_cost(facts, chat, cost):
    assert facts(chat).meter.cost() == pytest.approx(cost)


def test_a_fork_counts_only_its_own_work(facts, tmp_path):
    chat = Chat("/w").user("parent").edit("parent.py").pause(1)
    forked_at = chat.time.timestamp()
    found = facts(billed(chat.user("fork").edit("fork.py"), 2), forked_at=forked_at)
    edits = Work(Transcript(chat.save(tmp_path)), forked_at).edits
    assert (list(edits), found.meter.tokens()["input_tokens"], found.meter.cost()) == (["/w/fork.py"], 1000, 1)


@pytest.mark.parametrize(
    ("chat", "substance"),
    [
        (Chat("/w"), False),
        (Chat("/w").user("<command-name>/exit</command-name>"), False),
        (Chat("/w").user("hi").agent("Hello! How can I help you today?"), False),
        (Chat("/w").user("A long question. " * 20).agent("Not logged in", model="<synthetic>"), False),
        (Chat("/w").user("Why cents?").agent("Because floats round. " * 6), True),
        (Chat("/w").user("go").edit("a.py"), True),
    ],
)
def test_substance(facts, chat, substance):
    assert facts(chat).has_substance is substance
