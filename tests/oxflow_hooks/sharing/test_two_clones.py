"""Two developers work, at random, while their chats are captured. A token in each line tells who wrote it."""

import itertools
import os
import random
import re
import subprocess

import pytest

from oxflow_hooks.capture import pipeline
from oxflow_hooks.sharing.sending import refresh
from support import git
from support.agent import Agent
from support.chats import desk, team_remote

pytestmark = pytest.mark.slow

PAGES = ["knowledge/money.md", "docs/memory/learnings.md"]
SEEDS = range(int(os.environ.get("PYTEST_SHARING_SEEDS", "3")))
TYPED = re.compile(r"typed\d+x")


class Developer:
    def __init__(self, folder, remote, rng, numbers):
        self.desk, self.rng, self.numbers = desk(folder, remote), rng, numbers
        self.docs, self.chats = self.desk.docs, []

    def git(self, *args):
        """As a person's command, which may be refused."""
        return subprocess.run(["git", "-C", self.docs, *args], capture_output=True, text=True, errors="replace")

    def edit(self):
        files = [self.docs / page for page in PAGES] + sorted(self.docs.glob("knowledge/*.md")) + self.desk.recaps * 2
        file = self.rng.choice(files)
        text = f"{file.read_text()}\ntyped{next(self.numbers)}x\n"
        if self.rng.random() < 0.5:
            file.unlink()  # Many editors save by replacing the file.
        file.write_text(text)

    def stage(self):
        self.git("add", "-A")

    def commit(self):
        self.stage()
        self.git("commit", "-m", "By hand")

    def stash(self):
        self.git("stash", "-u")

    def pop(self):
        self.git("stash", "pop")

    def switch(self):
        branch = self.rng.choice(["main", "main", "draft"])
        if self.git("switch", branch).returncode:
            self.git("switch", "-c", branch)

    def pull(self):
        self.git("pull", self.rng.choice(["--rebase", "--no-rebase"]), "--no-edit", "origin", "main")
        self.git("rebase", "--abort")
        self.git("merge", "--abort")

    def push(self):
        self.git("push", "origin", "HEAD:main")

    def travel(self):
        self.git("remote", "set-url", "origin", self.rng.choice([self.desk.remote, self.desk.remote, "offline"]))

    def work(self):
        """A chat writes, and ends later."""
        if not self.chats or self.rng.random() < 0.6:
            self.chats.append(Agent(self.desk))
        chat, page, token = self.chats[-1], self.rng.choice(PAGES), f"agent{next(self.numbers)}x"
        match self.rng.randrange(4):
            case 0:
                chat.writes(f"knowledge/{token}.md", f"# {token}\n")
            case 1:
                chat.replaces(page, "Intro.\n", f"Intro.\n{token}\n", records_original=self.rng.random() < 0.5)
            case 2:
                chat.runs(f"echo {token} >> {page}")
        return chat

    def capture(self):
        chat = self.work()
        if self.rng.random() < 0.3:
            self.edit()
        self.ours(lambda: pipeline.capture(self.desk.settings, chat.save(self.docs.parent), use_model=False))

    def retry(self):
        self.ours(lambda: refresh(self.desk.settings))

    def ours(self, action):
        """Our step keeps each typed line in its file, hides nothing, and publishes none of them."""
        before, stashes, published = self.typed(), self.git("stash", "list").stdout, self.published()
        action()
        assert before <= self.typed()
        assert self.git("stash", "list").stdout == stashes
        assert self.published() == published
        assert "!!" not in self.git("status", "--porcelain", "--ignored").stdout

    def typed(self):
        on_disk = {(file, token) for file in self.docs.rglob("*.md") for token in TYPED.findall(file.read_text())}
        staged = TYPED.findall(self.git("grep", "--cached", "typed").stdout)
        committed = TYPED.findall(self.git("log", "-p", "--branches").stdout)
        return on_disk | {("staged", token) for token in staged} | {("committed", token) for token in committed}

    def published(self):
        return set(TYPED.findall(git(self.desk.remote, "log", "-p", "-m", "main")))

    def tidy_up(self):
        """Do what `status` asks for: come online, and put back and push whatever was edited or set aside."""
        self.git("remote", "set-url", "origin", self.desk.remote)
        self.commit()
        self.git("switch", "main")
        self.git("merge", "--no-edit", "-X", "ours", "draft")
        for _ in self.git("stash", "list").stdout.splitlines():
            self.pop()
            self.commit()
        self.retry()
        git(self.docs, "pull", "--no-rebase", "--no-edit", "-X", "ours", "origin", "main")
        git(self.docs, "push", "origin", "main")
        self.retry()


MOVES = {"edit": 5, "capture": 5, "retry": 2, "commit": 2, "switch": 3, "pull": 2, "stash": 2, "pop": 2}
MOVES |= {"push": 1, "stage": 1, "travel": 2}


@pytest.mark.parametrize("seed", SEEDS)
def test_no_typed_line_is_lost_or_pushed_by_us_and_every_recap_arrives_once(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(pipeline.mirror, "render", lambda main, *_, **__: f"<html>{len([*main])}</html>")
    rng, numbers = random.Random(seed), itertools.count()
    remote = team_remote(tmp_path, dict.fromkeys(PAGES, "# Page\n\nIntro.\n"))
    team = [Developer(tmp_path / name, remote, rng, numbers) for name in ("ada", "bo")]
    for developer in team:
        git(developer.docs, "config", "user.name", developer.docs.parent.name)
        git(developer.desk.code, "config", "user.name", developer.docs.parent.name)
    for move in rng.choices(list(MOVES), list(MOVES.values()), k=30):
        getattr(rng.choice(team), move)()
    for developer in team:
        developer.tidy_up()

    pushed = team[0].desk.pushed
    recaps = [team[0].desk.published(path) for path in pushed if re.fullmatch(r"status/sessions/.*\.md", path)]
    for chat in (chat for developer in team for chat in developer.chats):
        assert sum(chat.id in recap for recap in recaps) == 1
        assert f"status/sessions/html/{chat.id}.html" in pushed
