"""What is saved with no transcript to check it against. The people and the firms are invented."""

import pytest
from click.testing import CliRunner

from oxflow_hooks.commands import group
from oxflow_hooks.memory.store.entries import save
from oxflow_hooks.memory.sync import sync
from oxflow_hooks.runtime import state
from support import git, write
from support.team import Talk, bare_remote, desk

OFFER = "Initech will buy us for 9,400,000 pounds in the spring."
PUBLIC = "Invoices are kept in pence and never in pounds."
SPAN = "They offered 12% off."
HIDDEN = {
    "knowledge/merger.md": f"---\nprivate: true\nauthor: ada\n---\n# Merger\n\n{OFFER} {PUBLIC}\n\n## Blockers\n",
    "knowledge/supplier.md": f"# Supplier\n\nWe moved. <private>{SPAN}</private> Ask <private>Quenby</private>.\n",
    "notes/leavers.txt": "Kenji Tanaka\nA lottery decides who gets his desk by the window.\n",
    "docs/memory/learnings.md": "# Learnings\n\n## 2026-04-01 · Old\n\nOpen. <private>Shut.</private>\n",
    ".env": "DB_PASSWORD=otter7Lantern\n",
}
WAITS = "waits: it repeats private text"


@pytest.fixture
def remote(tmp_path):
    return bare_remote(tmp_path, HIDDEN | {".gitignore": "notes/\n.env\n", "knowledge/money.md": PUBLIC})


@pytest.fixture
def ada(tmp_path, remote, monkeypatch):
    monkeypatch.setattr(state, "spawn", lambda *_: None)
    made = desk(tmp_path / "ada", remote=remote)
    write(made.docs, HIDDEN)
    return made


def hooks(who, *args):
    return CliRunner().invoke(group, [*args, "--root", str(who.code)], catch_exceptions=False).output


def pushed(remote):
    return git(remote, "log", "-p")


@pytest.mark.parametrize(
    "text",
    [
        "Since INITECH will buy us\nfor 9400000, sign nothing.",
        "Stay, as they offered 12% off.",
        "Quenby knows.",
        "Do not plan with Kenji Tanaka.",
        "See leavers.txt.",
        "Log in with otter7Lantern.",
    ],
)
def test_an_entry_that_repeats_private_text_waits_for_its_owner(ada, remote, text):
    said = hooks(ada, "save", "learning", "Mind this", text)
    assert (WAITS in said, "Pushed" in said) == (True, False)
    assert "Mind this" in (ada.docs / "docs/memory/learnings.md").read_text()
    assert "Mind this" not in pushed(remote)


def test_so_does_one_that_quotes_a_file_too_large_to_keep_in_memory(ada):
    leak = "Globex owes us money since the audit of last March"
    write(ada.docs, {"notes/export.txt": f"{'x' * 999}\n" * 5300 + leak})
    assert WAITS in hooks(ada, "save", "learning", leak)


def test_so_does_part_of_a_row(ada):
    write(ada.docs, {"notes/owed.csv": "id,name,town,sum,state\n777002,Oddvar Kvalheim,Harstad,91822.15,open\n"})
    assert "Pushed" in hooks(ada, "save", "decision", "Open an office", "Harstad is near.")
    assert WAITS in hooks(ada, "save", "learning", "Chase him", "Oddvar Kvalheim, Harstad, 91822.15")


def test_neither_a_retry_nor_a_later_entry_takes_it_along(ada, remote):
    hooks(ada, "handoff", OFFER)
    hooks(ada, "save", "decision", "Mind this", OFFER)
    hooks(ada, "save", "decision", "Harmless")
    assert hooks(ada, "status", "--retry").count(WAITS) == 2
    assert ("Mind this" in pushed(remote), "handoffs/" in pushed(remote)) == (False, False)


def test_ordinary_text_is_pushed_though_it_shares_words_or_a_public_sentence_with_private_text(ada, remote):
    assert "Pushed" in hooks(ada, "save", "decision", "No lottery", PUBLIC)
    assert "Pushed" in hooks(ada, "handoff", "The queue is next.")
    assert all(text in pushed(remote) for text in ("No lottery", "The queue is next."))


@pytest.mark.parametrize("writer", ["a person beside a chat", "a chat with no transcript"])
def test_a_chat_does_not_push_what_its_transcript_cannot_vouch_for(ada, remote, monkeypatch, writer):
    (chat := Talk(ada.code)).start()
    if writer == "a chat with no transcript":
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", chat.session_id)
        chat.transcript.unlink()
    save(ada.settings, "decision", "Mind this", SPAN, {})
    save(ada.settings, "learning", "Harmless", "", {})
    sync(ada.code, chat.session_id)
    assert ("Mind this" in pushed(remote), "Harmless" in pushed(remote)) == (False, True)
