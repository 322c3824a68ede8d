"""What `recall` gives for a task, and when it gives nothing. All the records are invented."""

import json

import pytest

from oxflow_brain import snapshot
from oxflow_brain.queries.recall import MOST_CHARS, as_text
from oxflow_brain.settings import load_settings
from oxflow_brain.snapshot import Briefing
from support import EXAMPLE, PROJECT, commit, run, write


def adr(title, outcome, status="accepted"):
    return f"---\nstatus: {status}\n---\n# {title}\n\n## Context\n\nIt came up.\n\n## Decision\n\n{outcome}\n"


def recap(files, *decisions, more=""):
    bullets = "".join(f"- {text}\n" for text in decisions)
    head = f"---\nauthor: bo\nbranch: work\n{more}---\n"
    return f"{head}# TL;DR\nWorked.\n\n# Decisions\n{bullets}\n# Files touched\n{files}\n"


DOCS = {
    "decisions/0001-floats.md": adr("Prices are floats", "Doubles, in `shop/price.py`.", "superseded by ADR-002"),
    "decisions/0002-pence.md": adr("Whole pence", "Amounts are integers, since sums drifted."),
    "decisions/0003-mongo.md": adr("Baskets in Mongo", "Keep baskets in Mongo.", "rejected"),
    "decisions/0004-queue.md": adr("Queue webhooks", "Retry webhooks from a queue.", "proposed"),
    "decisions/0005-typed.md": adr("Typed handlers", "All of `shop/api/` is typed, unlike the rest of `shop/`."),
    "status/sessions/2026-04-20-login-bo.md": recap(
        "shop/session.py", "The session timeout is 30 minutes, since the bank's token lasts no longer."
    ),
    "status/reviews/7-refunds.md": "---\nbranch: refunds\n---\n# Concerns\n"
    "- [ ] A negative refund charges the customer, in `shop/refund.py`.\n- [x] `shop/refund.py` logs card numbers.\n",
    "docs/memory/learnings.md": "## 2026-04-02 · Excel needs a BOM\nElse `shop/export.py` garbles umlauts.\n\n"
    "## 2026-04-03 · Cron runs in UTC\nNot in local time.\n",
    "docs/memory/handoff.md": "## 2026-04-04 · Excel needs a BOM\nHalf done.\n",
}


@pytest.fixture
def ask(tmp_path):
    write(tmp_path, DOCS)
    return lambda task, *files: snapshot.current(load_settings(tmp_path), {}).recall(task, files)


@pytest.mark.parametrize(
    ("task", "files", "expected"),
    [
        ("The session timeout annoys people, can you bump it to an hour?", [], ["since the bank's token"]),
        ("", ["shop/session.py"], ["since the bank's token"]),
        ("tidy up @shop/session.py.", [], ["since the bank's token"]),
        ("", ["shop/export.py"], ["Excel needs a BOM: Else"]),
        ("why does Excel want a BOM", [], ["Excel needs a BOM: Else"]),
        ("", ["shop/refund.py"], ["Open concern: A negative refund"]),
        ("", ["shop/api/v1/orders.py"], ["ADR-005 Typed handlers: All of"]),
        ("retry the webhooks", [], ["ADR-004 Queue webhooks (proposed)"]),
        ("", ["shop/price.py"], ["ADR-002 Whole pence: Amounts are integers"]),
        ("store prices as floats", [], ["ADR-002 Whole pence"]),
        ("put baskets in Mongo", [], []),
        ("", ["shop/other.py", "admin/shop/session.py"], []),
        ("thanks, that looks good", [], []),
        ("how long does a flight to Tokyo take, in minutes, from a small regional airport?", [], []),
        ('kind:story "\ud83d \0 ' * 9000, ["../../x", "a\nb"], []),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_it_gives_the_passages_that_bear_on_a_task_and_no_others(ask, task, files, expected):
    lines = [note.line for note in ask(task, *files)]
    assert len(lines) == len(expected), lines
    assert all(words in line for words, line in zip(expected, lines, strict=True))


def test_a_successor_says_what_it_replaces(ask):
    assert ask("", "shop/price.py")[0].reason == "Replaces ADR-001. Names shop/price.py."


def test_a_decision_that_commits_to_a_file_cited_or_added_comes_with_it(ask, tmp_path):
    commit(tmp_path)
    commit(tmp_path, {"shop/tax.py": "1"}, message="Add tax\n\nSee ADR-002.")
    commit(tmp_path, {"shop/mail.py": "1", "decisions/0006-smtp.md": adr("Plain SMTP", "No vendor.")})
    assert [note.entry.record.key for note in ask("", "shop/tax.py")] == ["decision/2"]
    assert [note.entry.record.key for note in ask("", "shop/mail.py")] == ["decision/6"]


def test_of_many_chats_in_one_file_that_which_speaks_of_its_contents_comes_first(ask, tmp_path):
    later = {f"status/sessions/2026-05-{n:02}-x.md": recap("shop/session.py", f"Lint rule E{n}.") for n in range(1, 31)}
    write(tmp_path, later | {"shop/session.py": "SESSION_TIMEOUT = 30 * 60\n"})
    notes = ask("", "shop/session.py")
    assert (len(notes), "the bank's token" in notes[0].passage) == (5, True)


def test_a_file_of_another_repo_leads_nowhere(tmp_path):
    write(tmp_path / "docs", {"status/sessions/2026-04-20-a.md": recap("app.py", "Use tabs.", more="repo: api\n")})
    found = {}
    for name in ("api", "web"):
        code = commit(tmp_path / name, {"oxflow.toml": 'root = "../docs"', "app.py": ""})
        found[name] = len(snapshot.current(load_settings(code), {}).recall("", ["app.py"]))
    assert found == {"api": 1, "web": 0}


@pytest.mark.parametrize("ignores", ["repo/.gitignore", "repo/.git/info/exclude", "config/git/ignore"])
def test_a_file_that_git_has_just_been_told_to_ignore_is_not_quoted(tmp_path, monkeypatch, ignores):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    code = commit(tmp_path / "repo", {"oxflow.toml": 'root = "notes"'})
    write(code / "notes", DOCS)
    assert snapshot.current(load_settings(code), {}).recall("", ["shop/session.py"])
    write(tmp_path, {ignores: "*login*"})
    assert not snapshot.current(load_settings(code), {}).recall("", ["shop/session.py"])


def test_a_choice_that_rests_on_a_replaced_decision_gives_way_with_it(ask, tmp_path):
    choices = "Totals are doubles (ADR-001).", "Totals are cached."
    write(tmp_path, {"status/sessions/2026-04-01-totals-bo.md": recap("shop/total.py", *choices)})
    lines = sorted(note.line.partition(",")[0] for note in ask("", "shop/total.py"))
    assert lines == ["- ADR-002 Whole pence: Amounts are integers", "- Decided: Totals are cached."]
    (told,) = snapshot.current(load_settings(tmp_path), {}).part("briefing", Briefing).recaps[1:]
    assert told.points == ("Totals are cached.",)
    why = run("oxflow-wiki", "why", "shop/total.py", cwd=tmp_path).stdout
    assert [choice in why for choice in choices] == [False, True]


def test_a_decision_is_found_by_its_subject_although_most_records_have_that_word(ask, tmp_path):
    notes = {f"research/{n}.md": f"# Note {n}\n\nThe keys rotate." for n in range(30)}
    write(tmp_path, notes | {"decisions/0006-keys.md": adr("Key rotation", "A script, run by hand.")})
    assert [note.entry.record.key for note in ask("how do we rotate keys?")] == ["decision/6"]
    assert not ask("which key opens the bicycle shed behind the station?")


def test_long_notes_share_the_room_and_keep_their_sources(ask, tmp_path):
    write(tmp_path, {f"decisions/001{n}-a.md": adr("Long " * 40, "`big.py` " + "🥐 word " * 300) for n in range(8)})
    text = as_text(ask("", "big.py"), str(tmp_path))
    assert len(text.encode("utf-16-le")) / 2 <= MOST_CHARS
    assert text.count("-a.md)") == 5


def test_small_talk_gets_next_to_nothing_in_the_sample_repo():
    prompts = (PROJECT / "scripts/benchmarks/small_talk.txt").read_text().splitlines()[1:]
    saved = snapshot.current(load_settings(EXAMPLE), {})
    assert sum(bool(saved.recall(prompt, [])) for prompt in prompts) <= len(prompts) / 10


def test_the_command_gives_registry_records_for_a_path_as_the_shell_means_it(tmp_path):
    write(tmp_path, DOCS | {"oxflow.toml": "", "shop/export.py": ""})
    (row,) = json.loads(run("oxflow-wiki", "recall", "--file", "export.py", "--json", cwd=tmp_path / "shop").stdout)
    assert (row["key"], row["title"]) == ("knowledge/memory/learnings", "Excel needs a BOM")
    assert (row["passage"], row["reason"]) == ("Else shop/export.py garbles umlauts.", "Names shop/export.py.")
    assert run("oxflow-wiki", "recall", "hello", "--json", cwd=tmp_path).stdout.strip() == "[]"
    assert "Give a task" in run("oxflow-wiki", "recall", cwd=tmp_path, expect=2).stderr
