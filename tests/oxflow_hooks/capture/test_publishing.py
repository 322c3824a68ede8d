"""What a capture publishes from an untidy docs clone, and what it leaves alone."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from oxflow_brain.support.errors import UsageError
from oxflow_brain.writing.session_index import SessionIndex
from oxflow_hooks.capture import hooks, pipeline, status, worker
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.commands import group
from oxflow_hooks.memory.chat import Chat
from oxflow_hooks.memory.context import context_for
from oxflow_hooks.memory.store.entries import save
from oxflow_hooks.runtime import queue, state
from oxflow_hooks.runtime.events import Event
from support import commit, git, write
from support.agent import Agent
from support.chats import desk, team_remote

pytestmark = pytest.mark.slow

MONEY, LEARNINGS = "knowledge/money.md", "docs/memory/learnings.md"
TRACKER, STORY = "plan/sprint-status.yaml", "plan/8-2-export.md"
FILES = {
    MONEY: "# Money\n\nMoney is in pence.\n",
    LEARNINGS: "# Learnings\n",
    TRACKER: "# BMAD\nlast_updated: 2026-04-01\ndevelopment_status:\n  8-2-export: backlog\n  8-3-import: backlog\n",
    STORY: "# Story 8.2: Export\n\nStatus: backlog\n\n## Acceptance Criteria\n\n1. It exports.\n",
    "plan/prd.md": "# PRD\n\nSell it.\n",
}


@pytest.fixture
def ada(tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "_QUIET_SECONDS", 0)
    return desk(tmp_path / "ada", team_remote(tmp_path, FILES))


@pytest.fixture
def end(ada, tmp_path):
    return lambda chat: status.row(pipeline.capture(ada.settings, chat.save(tmp_path / "chats"), use_model=False))


def command(who, *args):
    return CliRunner().invoke(group, [*args, "--root", str(who.code)], catch_exceptions=False).output


def append(file, text):
    file.write_text(file.read_text() + text)


def history(who):
    return git(who.remote, "log", "-p", "--all")


def retried(who):
    worker.work(who.code)
    return status.rows(who.code)[0]


@pytest.mark.parametrize("obstacle", ["another branch", "a draft in the way", "an unpushed commit"])
def test_where_the_checkout_cannot_move_the_recap_is_pushed_beside_it_and_the_next_chat_knows(
    ada, end, tmp_path, obstacle
):
    if obstacle == "another branch":
        git(ada.docs, "switch", "-c", "draft")
    elif obstacle == "an unpushed commit":
        commit(ada.docs, {"mine.md": "Mine.\n"})
    else:
        bo = desk(tmp_path / "bo", ada.remote)
        git(commit(bo.docs, {MONEY: FILES[MONEY].replace("# Money", "# Money rules")}), "push")
    append(ada.docs / MONEY, "A draft.\n")
    before = git(ada.docs, "status", "--porcelain", "--ignored"), git(ada.docs, "rev-parse", "HEAD")
    git(ada.code, "switch", "-c", "feat/export")

    first = end(chat := Agent(ada))
    row = end(chat.user("More").edit("later.py"))

    assert (row.state, row.recap, row.mirror in ada.pushed) == ("done", first.recap, True)
    assert ("later.py" in ada.published(row.recap), "A draft" in history(ada)) == (True, False)
    assert (git(ada.docs, "status", "--porcelain", "--ignored"), git(ada.docs, "rev-parse", "HEAD")) == before
    assert row.recap in context_for(ada.settings)
    for step in (["stash", "-u"], ["switch", "main"], ["pull", "--rebase"], ["stash", "pop"]):
        git(ada.docs, *step)
    append(ada.docs / row.recap, "By hand.\n")
    retried(ada)
    assert ("By hand" in ada.recap.content, "By hand" in history(ada)) == (True, False)
    assert "A draft" in (ada.docs / MONEY).read_text()


WRITES = {
    "Edit": lambda chat: chat.replaces(MONEY, "pence", "cents"),
    "Edit, with no original": lambda chat: chat.replaces(MONEY, "pence", "cents", records_original=False),
    "Write": lambda chat: chat.writes(MONEY, (chat.docs / MONEY).read_text().replace("pence", "cents")),
    "the shell": lambda chat: chat.runs(f"printf 'Or rather\\ncents.\\n' >> {MONEY}"),
}


@pytest.mark.parametrize("draft", ["none", "before", "after"])
@pytest.mark.parametrize("tool", WRITES)
def test_a_file_leaves_only_if_the_chat_wrote_all_that_changed(ada, end, tool, draft):
    append(ada.docs / MONEY, "A half-typed note.\n" * (draft == "before"))
    chat = WRITES[tool](Agent(ada))
    append(ada.docs / MONEY, "A half-typed note.\n" * (draft == "after"))
    text = (ada.docs / MONEY).read_text()
    row = end(chat)
    assert ("cents" in ada.published(MONEY), "half-typed" in history(ada)) == (draft == "none", False)
    assert (MONEY in (row.cause or ""), row.recap in ada.pushed) == (draft != "none", True)
    assert (ada.docs / MONEY).read_text() == text


@pytest.mark.parametrize("case", ["a rewrite of the chat's edit", "a deletion", "a draft that a command repeats"])
def test_a_persons_change_is_not_taken_for_the_chats(ada, end, case):
    chat, file = Agent(ada), ada.docs / MONEY
    if case == "a rewrite of the chat's edit":
        chat.replaces(MONEY, "pence", "cents", records_original=False)
        file.write_text(file.read_text().replace("cents", "some half-typed unit"))
    elif case == "a deletion":
        file.write_text("# Money\n\n")
        chat.runs(f"echo 'Round down.' >> {MONEY}")
    else:
        append(file, "A half-typed note.\n")
        (started := Chat(chat.id)).begin(ada.settings)
        started.save(ada.settings)
        chat.runs(f"printf '{file.read_text()}Round down.' > {MONEY}")
    assert MONEY in end(chat).cause
    assert ada.published(MONEY) + "\n" == FILES[MONEY]


def test_a_draft_in_the_learnings_keeps_back_what_was_saved_there_until_its_author_pushes(ada, end):
    append(ada.docs / LEARNINGS, "A half-typed note.\n")
    assert end(Agent(ada)).state == "done"
    save(ada.settings, "learning", "Excel needs a BOM", "", {})
    assert "changes that the chat did not make" in end(Agent(ada)).cause
    assert "half-typed" not in history(ada)
    git(commit(ada.docs), "push")
    assert retried(ada).state == "done"


def test_what_two_open_chats_wrote_in_one_file_leaves_when_both_have_ended(ada, end):
    one, two = Agent(ada).replaces(MONEY, "pence", "cents"), Agent(ada).replaces(MONEY, "# Money", "# Prices")
    assert (end(one).state, end(two).state) == ("incomplete", "done")
    assert ada.published(MONEY) == "# Prices\n\nMoney is in cents."
    assert [row.state for row in status.rows()] == ["done", "done"]


def test_a_storys_status_goes_with_the_recap_and_other_docs_are_named(ada, end, tmp_path):
    bo = desk(tmp_path / "bo", ada.remote)
    theirs = FILES[TRACKER].replace("import: backlog", "import: done").replace("04-01", "04-02")
    git(commit(bo.docs, {TRACKER: theirs}), "push")
    chat = Agent(ada).runs(f"sed -i 's/export: backlog/export: review/; s/04-01/04-03/' {TRACKER}")
    row = end(chat.replaces(STORY, "backlog", "review").replaces("plan/prd.md", "Sell", "Rent"))
    assert ada.published(TRACKER) + "\n" == theirs.replace("backlog", "review").replace("04-02", "04-03")
    assert ("Status: review" in ada.published(STORY), "Rent" in ada.published("plan/prd.md")) == (True, False)
    assert (row.state, row.cause.rpartition(": ")[2]) == ("done", "plan/prd.md")
    assert git(ada.docs, "status", "--porcelain") == "M plan/prd.md"
    commit(ada.docs)
    assert status.rows()[0].cause is None


def test_a_status_that_a_teammate_set_meanwhile_is_not_overwritten(ada, end, tmp_path):
    bo = desk(tmp_path / "bo", ada.remote)
    git(commit(bo.docs, {TRACKER: FILES[TRACKER].replace("export: backlog", "export: done")}), "push")
    assert "the same line" in end(Agent(ada).replaces(TRACKER, "export: backlog", "export: review")).cause
    assert "export: done" in ada.published(TRACKER)


@pytest.mark.parametrize("mark", ["uncommitted", "pushed", "on another branch"])
def test_resuming_a_chat_whose_recap_is_private_publishes_nothing_more(ada, end, mark):
    row = end(chat := Agent(ada))
    git(ada.docs, "switch", "-C", "draft" if mark == "on another branch" else "main")
    write(ada.docs, {row.recap: (ada.docs / row.recap).read_text().replace("---\n", "---\nprivate: true\n", 1)})
    if mark != "uncommitted":
        git(commit(ada.docs), *(["push"] if mark == "pushed" else ["switch", "main"]))
    before = history(ada), Path(row.archive).read_text()
    assert "private" in end(chat.user("The margin is thin").replaces(MONEY, "pence", "cents")).cause
    retried(ada)
    assert (history(ada), Path(row.archive).read_text()) == before


def test_a_waiting_recap_is_not_done_while_it_is_stashed_or_edited(ada, end):
    ada.remote.rename(away := ada.remote.with_name("away"))
    path = end(Agent(ada)).recap
    away.rename(ada.remote)
    git(ada.docs, "stash", "-u")
    assert ((row := retried(ada)).state, "stashed" in row.cause) == ("incomplete", True)
    git(ada.docs, "stash", "pop")
    ours = (ada.docs / path).read_text()
    append(ada.docs / path, "By hand.\n")
    assert (retried(ada).state, git(ada.remote, "rev-list", "--count", "main")) == ("incomplete", "1")
    (ada.docs / path).write_text(ours)
    assert ((row := retried(ada)).state, {path, row.mirror} <= set(ada.pushed), ada.is_clean) == ("done", True, True)


def test_where_the_user_commits_a_chat_is_done_once_they_have_pushed(ada, end):
    write(ada.code, {"oxflow.toml": 'root = "../the docs"\n[capture]\ncommit = false\n'})
    assert "written, but not committed" in end(Agent(ada)).cause
    commit(ada.docs)
    assert ((row := retried(ada)).state, "not pushed" in row.cause) == ("incomplete", True)
    git(ada.docs, "push")
    assert (retried(ada).state, retried(ada).cause) == ("done", None)


@pytest.mark.parametrize("step", ["mirror.render", "saving.RecapStore.save_mirror"])
def test_a_mirror_that_a_full_disk_stopped_is_made_later(ada, end, monkeypatch, step):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(f"oxflow_hooks.capture.pipeline.{step}", full)
        with pytest.raises(OSError, match="No space"):
            end(Agent(ada))
        assert ((row := retried(ada)).state != "done", "No space left" in row.cause) == (True, True)
    row = retried(ada)
    assert (row.state, {row.recap, row.mirror} <= set(ada.pushed), len(ada.recaps)) == ("done", True, 1)


def test_a_chat_outlasts_an_mkdocs_file_that_cannot_be_read(ada, end):
    write(ada.docs, {"mkdocs.yml": "exclude_docs: [\n"})
    with pytest.raises(UsageError):
        end(Agent(ada).replaces(MONEY, "pence", "cents"))
    assert "mkdocs.yml" in retried(ada).cause
    write(ada.docs, {"mkdocs.yml": "docs_dir: status\nexclude_docs: sessions/\n"})
    assert ((row := retried(ada)).state, row.recap in ada.pushed) == ("done", True)
    assert "cents" in ada.published(MONEY)


def test_two_chats_on_two_machines_never_share_a_recap(ada, end, tmp_path):
    bo = desk(tmp_path / "bo", ada.remote)
    git(ada.docs, "remote", "set-url", "origin", "gone")
    first = end(ours := Agent(ada)).recap
    assert pipeline.capture(bo.settings, Agent(bo).save(tmp_path), use_model=False).recap == first
    git(ada.docs, "remote", "set-url", "origin", ada.remote)
    row = retried(ada)
    assert (row.recap != first, ours.id in ada.published(row.recap), ada.is_clean) == (True, True, True)


@pytest.mark.parametrize("who", ["its author", "a teammate on an old branch"])
def test_forget_clears_the_index_row(ada, end, tmp_path, monkeypatch, who):
    bo = desk(tmp_path / "bo", ada.remote)
    git(bo.docs, "switch", "-c", "old")
    kept, gone = end(Agent(ada)), end(Agent(ada).pause(60 * 24 * 40).user("ZEBRA").agent("Planned the ZEBRA cuts."))
    SessionIndex(ada.settings).write()
    git(commit(ada.docs), "push")
    if who != "its author":
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    assert "index" in command(ada if who == "its author" else bo, "forget", gone.session_id[:8])
    assert [path for path in ada.pushed if path.startswith("status/")] == sorted(
        [kept.recap, kept.mirror, "status/sessions/INDEX.md"]
    )
    git(ada.docs, "pull")
    assert (SessionIndex(ada.settings).is_current(), ada.is_clean, bo.is_clean) == (True, True, True)


def test_forget_names_the_branch_of_a_recap_that_only_the_user_can_remove(ada):
    git(ada.docs, "switch", "-c", "theirs")
    commit(ada.docs, {"status/sessions/2026-04-20-plans-bo.md": "---\nsession_id: 0123456789\n---\n"})
    git(ada.docs, "switch", "main")
    assert "Its recap is on theirs." in command(ada, "forget", "01234567")


def test_forget_leaves_a_recap_with_uncommitted_edits_on_disk_and_says_so(ada, end):
    row = end(Agent(ada))
    append(ada.docs / row.recap, "By hand.\n")
    assert "deleting it is left to you" in command(ada, "forget", row.session_id)
    assert (row.recap in ada.pushed, "By hand" in ada.recap.content) == (False, True)


class TestLookFirst:
    @pytest.fixture(autouse=True)
    def _switch_on(self):
        assert "is on" in CliRunner().invoke(group, ["look-first", "on"]).output

    def test_nothing_leaves_until_it_is_released_as_its_owner_left_it(self, ada, end, monkeypatch):
        chat = Agent(ada).replaces(MONEY, "pence", "cents").edit("src/embarrassing.py")
        end(chat)
        held = queue.held_folder(chat.id) / "recap.md"
        held.write_text(held.read_text().replace("# Follow-ups\n\nnone", "# Follow-ups\n\n- Ask Bo."))
        end(chat.edit("later.py"))
        assert ((row := retried(ada)).state, row.archive, ada.recaps) == ("held", None, [])
        assert all(words in command(ada, "release") for words in ("Ask Bo.", "later.py", MONEY, "--yes"))
        assert git(ada.remote, "rev-list", "--count", "main") == "1"
        monkeypatch.setattr(state, "spawn", lambda *_: None)
        assert "1 chat waits" in hooks.handle(Event("SessionStart", "claude", "", ada.code, None, {})).notice

        seen = held.read_text()
        shutil.rmtree(ada.code.parents[1] / "chats")
        command(ada, "release", "--yes")
        (row,) = status.rows()
        assert (row.state, ada.published(row.recap) + "\n", row.mirror in ada.pushed) == ("done", seen, True)
        assert ("cents" in ada.published(MONEY), Path(row.archive).is_file(), held.exists()) == (True, True, False)

        assert end(chat.edit("resumed.py")).state == "held"
        assert ("Ask Bo." in held.read_text(), "resumed.py" in history(ada)) == (True, False)

    def test_a_part_that_was_deleted_stays_out_when_the_chat_goes_on(self, ada, end):
        end(chat := Agent(ada))
        for name in ("chat.html", "transcript.jsonl"):
            (queue.held_folder(chat.id) / name).unlink()
        end(chat.edit("later.py"))
        command(ada, "release", "--yes", chat.id)
        (row,) = status.rows()
        assert ("later.py" in ada.published(row.recap), row.mirror, row.archive) == (True, None, None)

    def test_yes_publishes_only_what_was_shown_or_is_named(self, ada, end):
        end(seen := Agent(ada))
        command(ada, "release")
        end(seen)  # Captured again, with nothing new.
        end(later := Agent(ada).edit("unseen.py"))
        refused = CliRunner().invoke(group, ["release", "--yes", "--root", str(ada.code)])
        assert (refused.exit_code, f"Chat {later.id} stays held" in refused.output) == (1, True)
        assert (queue.held(), seen.id in history(ada), "unseen.py" in history(ada)) == ([later.id], True, False)
        command(ada, "release", "--yes", later.id)
        assert (queue.held(), "unseen.py" in history(ada)) == ([], True)

    @pytest.mark.parametrize("named", [False, True])
    @pytest.mark.parametrize("more", ["talk", "a record"])
    def test_yes_keeps_back_a_chat_that_went_on_after_the_look(self, ada, end, named, more):
        end(chat := Agent(ada))
        command(ada, "release")
        end(chat.user("Bo is slow.") if more == "talk" else chat.replaces(MONEY, "pence", "cents"))
        yes = ("release", "--yes", *[chat.id] * named)
        assert "gone on since you saw it" in command(ada, *yes)
        assert git(ada.remote, "rev-list", "--count", "main") == "1"
        assert ("+Money is in cents." in command(ada, "release")) == (more == "a record")
        command(ada, *yes)
        assert (queue.held(), len(ada.recaps)) == ([], 1)

    def test_a_change_that_was_stashed_during_the_look_is_not_released(self, ada, end):
        end(Agent(ada).replaces(MONEY, "pence", "cents"))
        git(ada.docs, "stash")
        assert f"{MONEY} is no longer as the chat left it" in command(ada, "release")
        git(ada.docs, "stash", "pop")
        command(ada, "release", "--yes")
        assert (len(ada.recaps), "cents" in ada.published(MONEY)) == (1, False)
        assert "cents" in (ada.docs / MONEY).read_text()

    def test_a_deleted_recap_is_not_called_a_short_chat(self, ada, end):
        end(chat := Agent(ada))
        (queue.held_folder(chat.id) / "recap.md").unlink()
        assert "you deleted its recap" in command(ada, "release", "--yes", chat.id)
        assert ada.recaps == []

    def test_the_records_of_a_chat_with_no_recap_are_shown_and_released(self, ada, end, monkeypatch):
        monkeypatch.setattr(Facts, "has_substance", False)
        end(chat := Agent(ada).replaces(MONEY, "pence", "cents"))
        assert f"Its change to {MONEY}" in command(ada, "release")
        command(ada, "release", "--yes", chat.id)
        assert ("cents" in ada.published(MONEY), ada.recaps) == (True, [])

    @pytest.mark.parametrize(("answer", "after"), [("release", "done"), ("", "held"), ("drop", "done")])
    def test_a_terminal_asks(self, ada, end, answer, after):
        end(Agent(ada))
        keyboard, terminal = os.openpty()
        os.write(keyboard, f"{answer}\n".encode())
        asked = [sys.executable, "-m", "oxflow_hooks", "release"]
        shown = subprocess.check_output(asked, cwd=ada.code, stdin=terminal, text=True, timeout=120)
        os.close(keyboard)
        os.close(terminal)
        assert ("What now?" in shown, status.rows()[0].state) == (True, after)
        assert len(ada.recaps) == (answer == "release")

    def test_a_chat_that_is_dropped_leaves_nothing(self, ada, end):
        end(chat := Agent(ada).replaces(MONEY, "pence", "cents"))
        assert "Nothing of it is in git history" in command(ada, "forget", chat.id)
        assert (retried(ada).cause, queue.held(), ada.recaps) == ("opted out", [], [])
        assert git(ada.remote, "rev-list", "--count", "main") == "1"
