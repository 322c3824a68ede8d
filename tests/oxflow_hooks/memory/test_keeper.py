"""When a turn is held, and when it is left alone."""

import pytest

from oxflow_brain.settings.tables import Keeper
from oxflow_hooks.agents.claude.turns import parse_turn
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.memory.keeper import stated_phrase
from support import commit, git, shared, write
from support.team import Talk, desk

DECISION = "We decided to keep money in cents."
WAIVER = "Done.\n\nKnowledge check: nothing to record — a rename."
MIGRATION = {"db/migrations/002.sql": "alter table t"}


def files(count):
    return {f"src/m{number}.py": "x = 1\n" for number in range(count)}


@pytest.fixture
def ada(tmp_path):
    return desk(tmp_path)


@pytest.fixture
def chat(ada):
    (talk := Talk(ada.code)).start()
    return talk


@pytest.mark.parametrize(
    ("prompt", "phrase"),
    [
        (DECISION, "we decided"),
        ("FROM NOW ON use pnpm", "from now on"),
        ("Hm. It turns  out that v2.1 drops nulls!", "turns out"),
        ("We’ve decided on Redis", "we've decided"),
        ("We decided on Redis, can you wire it up?", "we decided"),
        ("Is it slow? Turns out the index is missing.", "turns out"),
        ("```\nlog\n```\nWe agreed to drop IE.", "we agreed"),
        ("What have we decided about caching?", None),
        ("Remind me what we decided about caching", None),
        ("have we decided on a queue", None),
        ("Do you know, by the way, that we decided this?", None),
        ("If it turns out to be slow, add an index.", None),
        ("Fix this:\n```\n# we decided to retry\n```", None),
        ("Fix this:\n~~~\nfrom now on", None),
        ("Grep for `from now on` in the docs", None),
        ('Change the banner to "From now on, free"', None),
        ("> we decided to ship\nTranslate that.", None),
        ("<private>We decided to let Bo go</private> Fix the test.", None),
        ("It returns output twice", None),
    ],
)
def test_only_a_statement_in_the_users_own_words_counts(prompt, phrase):
    assert stated_phrase(prompt, Keeper().phrases) == phrase


@pytest.mark.parametrize(
    ("prompt", "edits", "reply", "reason"),
    [
        ("How does login work?", {}, "By token.", None),
        ("Fix the typo", files(1), "Done.", None),
        ("Rename it", files(7), "Done.", None),
        ("Rename it", files(8), "Done.", "8 files changed"),
        ("Add a column", MIGRATION, "Done.", "db/migrations/002.sql changed"),
        (DECISION, {}, "Noted.", 'the user said "we decided"'),
        ("Go on", {}, "We decided to use cents.", None),
        (DECISION, MIGRATION, WAIVER, None),
        (DECISION, {"../team docs/knowledge/money.md": "# Money"}, "Done.", None),
        (DECISION, {"../team docs/docs/adr/0001-cents.md": "# Cents"}, "Done.", None),
        (DECISION, {"CLAUDE.md": "Money is in cents."}, "Done.", None),
        (DECISION, {"../team docs/status/sessions/2026-04-20-x-ada.md": "# TL;DR"}, "Done.", "we decided"),
        ("Build it", {".gitignore": "src/\n", **files(9)}, "Done.", None),
        ("What is my editor changing?", files(9), "No idea.", None),
    ],
)
def test_keeper_cases(chat, prompt, edits, reply, reason):
    hold = chat.turn(prompt, edits, reply)
    assert reason in hold if reason else hold == ""


def test_what_the_client_or_a_tool_says_is_not_the_user(chat):
    chat.add(DECISION, isMeta=True)
    chat.add([{"type": "tool_result", "tool_use_id": "1", "content": DECISION}])
    assert chat.stop() == ""


def test_it_asks_twice_and_then_lets_go(ada, chat):
    ada.configure("[keeper]\nquiet_minutes = 0")
    assert [bool(hold) for hold in (chat.turn(DECISION), chat.stop(), chat.stop(), chat.stop())] == [1, 1, 0, 0]
    assert chat.turn("From now on, round half up.")


@pytest.mark.parametrize("answer", ["save", "waive"])
def test_an_answer_ends_it_and_buys_quiet(ada, chat, answer):
    assert chat.turn(DECISION)
    if answer == "save":
        ada.hooks("save", "decision", "Money is in cents")
    assert chat.stop(WAIVER if answer == "waive" else "Saved.") == ""
    assert chat.turn("From now on, round half up.") == ""
    ada.configure("[keeper]\nquiet_minutes = 0")
    assert "from now on" in chat.turn("Go on")


def test_an_earlier_record_does_not_cover_a_later_decision(chat):
    assert chat.turn("Write it down", {"../team docs/knowledge/a.md": "# A"}) == ""
    assert chat.turn(DECISION)


def test_edits_add_up_over_turns_commits_and_compactions(ada, chat):
    assert chat.turn("Start", files(5)) == ""
    commit(ada.code, files(8))
    chat.start("compact")
    assert "8 files changed" in chat.turn("Go on")


def test_older_changes_and_other_peoples_are_not_the_chats(ada):
    git(ada.code, "switch", "-qc", "theirs")
    commit(ada.code, MIGRATION)
    git(ada.code, "switch", "-q", "main")
    write(ada.code, files(9))
    (chat := Talk(ada.code)).start()
    git(ada.code, "merge", "-q", "theirs")
    commit(ada.code)
    assert chat.turn("Merge and commit") == ""


def test_a_teammates_pulled_record_is_not_the_chats_answer(ada, chat):
    git(ada.docs, "clone", "-q", ".", "../theirs")
    commit(ada.docs.parent / "theirs", {"knowledge/a.md": "# A"})
    git(ada.docs, "pull", "-q", "../theirs")
    assert chat.turn(DECISION)


def test_in_one_repo_recaps_are_neither_edits_nor_records(tmp_path):
    (chat := Talk(commit(tmp_path / "all"))).start()
    recaps = {f"status/sessions/2026-04-2{day}-x-ada.md": "# TL;DR" for day in range(9)}
    assert chat.turn("Go on", recaps) == ""
    assert chat.turn(DECISION, {"status/sessions/html/1.html": ""})


def test_hooks_that_were_installed_in_mid_chat_see_its_edits_from_the_next_turn(ada):
    chat = Talk(ada.code)
    assert chat.turn("Rename it", files(9)) == ""
    assert "migrations" in chat.turn("Add a column", MIGRATION)


def test_a_fork_does_not_answer_for_its_history(ada):
    chat = Talk(ada.code)
    chat.add(DECISION)
    chat.start("fork")
    assert chat.turn("Go on") == ""


def test_the_message_is_short_and_asks_a_captured_chat_for_no_handoff(chat):
    hold = chat.turn("Add a column", MIGRATION)
    assert "db/migrations/002.sql" in hold
    assert "handoff" not in hold
    assert len(hold) < 700


@pytest.mark.parametrize(
    ("settings", "capture", "edits", "expected"),
    [
        ("", "off", MIGRATION, "handoff --session chat-1"),
        ("", "off", files(1), None),
        ('handoff = "always"', "", files(1), "handoff --session chat-1"),
        ('handoff = "always"', "", {}, None),
        ('agents = ["antigravity"]', "", MIGRATION, None),
        ('paths = ["src/m0.py"]', "", files(1), "src/m0.py changed"),
        ('phrases = ["决定"]', "", {}, "决定"),
        ("many_files = 2", "", files(2), "2 files"),
    ],
)
def test_settings_steer_it(ada, monkeypatch, settings, capture, edits, expected):
    monkeypatch.setenv("OXFLOW_CAPTURE", capture)
    ada.configure(f"[keeper]\n{settings}")
    (chat := Talk(ada.code)).start()
    hold = chat.turn("我们决定用分。", edits)
    assert expected in hold if expected else hold == ""


def test_a_handoff_answers_for_edits_but_not_for_a_decision(ada, chat):
    ada.hooks("handoff", "--summary", "Half done")
    assert chat.turn("Rename it", files(8)) == ""
    ada.hooks("handoff", "--summary", "Nearly done")
    assert chat.turn(DECISION)


@pytest.mark.parametrize(("many_files", "expected"), [(Keeper().many_files, 0), (3, 2)])
def test_how_often_real_chats_would_have_been_held(tmp_path, many_files, expected):
    """Each transcript is replayed turn by turn, with its edits made on disk and no quiet time."""
    turns, holds = 0, []
    for transcript in sorted(shared("transcripts").glob("*.jsonl")):
        ada = desk(tmp_path / transcript.stem)
        ada.configure(f"[keeper]\nquiet_minutes = 0\nmany_files = {many_files}")
        (chat := Talk(ada.code, transcript.stem)).start()
        edits, spoke = {}, False
        for number, record in enumerate([*Transcript(transcript).lines(), None]):
            turn = parse_turn(record or {})
            if record is None or turn.prompt or turn.slash_command:
                turns += spoke
                if spoke and (hold := chat.stop()):
                    holds.append(hold.partition(", and")[0])
                    chat.stop(WAIVER)
                spoke = False
            if record:
                chat.append(record)
                spoke |= bool(turn.reply)
                edits |= {call.id: call.path for call in turn.calls if call.is_edit}
                done = [edits[r.call_id] for r in turn.results if r.call_id in edits and not r.failed]
                write(ada.code, {path.replace("/.", "/").lstrip("/"): str(number) for path in done})
    print(f"{len(holds)} of {turns} turns held: {holds}")
    assert (len(holds), turns) == (expected, 10)
