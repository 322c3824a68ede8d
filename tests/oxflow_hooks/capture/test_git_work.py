"""What a recap says of the work that its chat did through the shell."""

import datetime as dt
import os
import subprocess

import frontmatter
import pytest

from oxflow_hooks.capture.outcomes import Outcome
from oxflow_hooks.capture.recap import prose
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.capture.recap.touched_files import touched_files
from oxflow_hooks.memory.sync import work_of
from support import commit, git, write
from support.chats import PROSE, Chat, section
from support.fakes import KEY


class ShellChat(Chat):
    """Really runs its commands, in a transcript whose clock is the real one."""

    def add(self, kind, **fields):
        self.time = dt.datetime.now(dt.UTC) - dt.timedelta(seconds=10)
        return super().add(kind, **fields)

    def shell(self, command):
        id_ = f"toolu_{len(self.records)}"
        self.agent([{"type": "tool_use", "id": id_, "name": "Bash", "input": {"command": command}}])
        done = subprocess.run(["sh", "-c", command], cwd=self.cwd, capture_output=True, text=True)
        result = {"tool_use_id": id_, "content": done.stdout + done.stderr, "is_error": bool(done.returncode)}
        return self.user([{"type": "tool_result", **result}])


@pytest.fixture
def chat(ada):
    return ShellChat(ada.code, branch="main").user("Go on")


@pytest.fixture
def recap_of(ada, tmp_path):
    def render(chat, **answer):
        facts, text = Facts(chat.save(tmp_path)), prose.tidy(PROSE | answer, str)
        touched = touched_files(ada.settings, facts, work_of(ada.settings, chat.id, chat.save(tmp_path)), [])
        scrub = lambda text: text.replace(KEY, "[REDACTED]")  # noqa: E731
        return frontmatter.loads(prose.render(ada.settings, Outcome(chat.id), facts, touched, text, "none", scrub))

    return render


def long_ago(path):
    os.utime(path, (1e9, 1e9))


def test_a_recap_has_its_commits_and_every_file_that_the_shell_changed(ada, chat, recap_of):
    long_ago(write(ada.code, {"mine.py": "by hand"}) / "mine.py")
    chat.shell(f"echo 1 > src/a.py; git add src; git commit -m 'Add a with {KEY}'")
    chat.shell("echo 2 > src/b.py; git add src; git commit -q -m 'Add b'")
    chat.shell("echo 3 >> src/b.py; git commit -qa --amend --no-edit")
    chat.shell("printf '%s' c | dd of=src/c.py; rm src/export.py")
    chat.tool("Bash", "https://github.com/acme/app/pull/7\n", command="gh pr create --fill")
    recap = recap_of(chat)
    assert recap["commits"] == git(ada.code, "rev-list", "--reverse", "-2", "HEAD").split()
    assert [line.split(" ", 2)[2] for line in recap["commit_log"]] == ["Add a with [REDACTED]", "Add b"]
    assert (recap["repo"], recap["pr_number"]) == ("the-code", 7)
    assert section(recap, "Files touched") == "src/a.py, src/b.py, src/c.py, src/export.py"


def test_what_a_pull_brought_in_and_others_commits_are_not_the_chats(ada, chat, recap_of, tmp_path):
    git(tmp_path, "clone", "-q", ada.code, "theirs")
    commit(tmp_path / "theirs", {"src/theirs.py": ""}, message="Their work")
    chat.shell(f"git pull -q {tmp_path / 'theirs'} main")
    long_ago(write(ada.code, {"src/by_hand.py": ""}) / "src/by_hand.py")
    commit(ada.code, message="By hand")
    chat.shell("git log --format='[main %h] %s' | sed 1d; cat src/by_hand.py")
    chat.shell("git commit -m 'Nothing to commit'")
    recap = recap_of(chat)
    assert (recap.get("commits"), recap.get("pr_number"), section(recap, "Files touched")) == (None, None, "none")


@pytest.mark.parametrize("afterwards", ["true", "git worktree remove ../fix"])
def test_work_in_a_sibling_worktree_counts(ada, chat, recap_of, afterwards):
    chat.edit("src/a.py").shell("git worktree add -q -b fix/8-3-import ../fix").edit(ada.code.parent / "fix/src/b.py")
    chat.shell("cd ../fix; echo 1 > src/c.py; git add .; git commit -qm 'Add c'").shell(afterwards)
    recap = recap_of(chat)
    assert section(recap, "Files touched") == "src/a.py, src/b.py, src/c.py"
    assert (recap["branch"], recap["story"]) == ("fix/8-3-import", "8.3")
    assert recap["commits"] == [git(ada.code, "rev-parse", "fix/8-3-import")]


@pytest.mark.parametrize(
    ("prompt", "chosen", "story"),
    [
        ("Go on", "8.3", "8.3"),
        ("Go on", "Story 8.3", "8.3"),
        ("Go on", "9.9", None),
        ("Do Story 8.2", "8.3", "8.2"),
        ("Unlike Story 8.2, use XML", "", None),
    ],
)
def test_the_summariser_may_choose_an_existing_story_where_nothing_names_one(ada, recap_of, prompt, chosen, story):
    assert recap_of(Chat(ada.code).works(prompt), story=chosen).get("story") == story
