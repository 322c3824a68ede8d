"""A team that grows a random history in real git."""

import random
from datetime import date, timedelta

from support import git, write

FIRST_DAY = date(2026, 3, 9)
SPRINTS, ROUNDS = 4, 4
WORDS = ["cart", "basket", "refund", "invoice", "ledger", "coupon"]


class Team:
    """One repo, in which `main` is the shared branch and every other branch is somebody's unshared work.

    Each branch finishes one story. They all land before a renumbering, which would conflict with them.
    """

    def __init__(self, root, seed):
        self.root, self.random, self.day = root, random.Random(seed), FIRST_DAY
        self.has_tracker = seed % 3 > 0
        self.serial, self.branches, self.reopened = 0, set(), set()
        self.epics = [[self.new_name() for _ in range(4)] for _ in range(3)]
        self.statuses = {}
        git(write(root, {}), "init", "-q", "-b", "main")
        self.commit(self.statuses)

    def new_name(self):
        self.serial += 1
        return f"{self.random.choice(WORDS)}-n{self.serial}"

    def git(self, *args):
        return git(self.root, *args, date=self.day)

    def commit(self, statuses, files=None):
        rows = [(e, s, name) for e, epic in enumerate(self.epics, 1) for s, name in enumerate(epic, 1)]
        status = lambda name: statuses.get(name, "backlog")  # noqa: E731
        # Spare lines keep edits to neighbouring stories from conflicting.
        if self.has_tracker:
            lines = (f"  {e}-{s}-{name}: {status(name)}\n  # {name}\n\n" for e, s, name in rows)
            plan = {"sprint-status.yaml": "development_status:\n" + "".join(lines)}
        else:
            parts = (f"### Story {e}.{s}: {name}\n\nStatus: {status(name)}\n\nOn {name}.\n\n" for e, s, name in rows)
            plan = {"epics.md": "# Epics\n\n" + "".join(parts)}
        write(self.root, plan | (files or {}))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Update")

    def pick(self, *, done):
        busy = self.branches
        names = [n for epic in self.epics for n in epic if n not in busy and (self.statuses.get(n) == "done") == done]
        return self.random.choice(names) if names else None

    def finish_on_main(self):
        if name := self.pick(done=False):
            self.statuses[name] = self.random.choice(["done", "done", "in-progress"])
            self.commit(self.statuses)

    def reopen(self):
        if name := self.pick(done=True):
            self.statuses[name] = "in-progress"
            self.reopened.add(name)
            self.commit(self.statuses)

    def start_branch(self):
        if name := self.pick(done=False):
            self.serial += 1
            head = f"---\ndate: {self.day}\nauthor: ada\nbranch: chore/{name}\n"
            files = {
                f"status/sessions/s{self.serial}.md": f"{head}---\n# TL;DR\nWork.\n",
                f"decisions/{self.serial:04}-{name}.md": f"{head}status: accepted\n---\n# On {name}\n",
            }
            self.git("switch", "-qC", name)
            self.commit(self.statuses | {name: "done"}, files)
            self.git("switch", "-q", "main")
            self.branches.add(name)

    def land_branch(self):
        if not self.branches:
            return
        self.branches.remove(name := self.random.choice(sorted(self.branches)))
        how = self.random.choice(["merge", "squash", "rebase", "pull", "back-merge"])
        if self.git("merge-base", "main", name) == self.git("rev-parse", "main"):
            how = "merge"  # The others would only fast-forward, which leaves git no trace of the day.
        if how == "merge":
            self.git("merge", "-q", "--no-ff", "--no-edit", name)
        elif how == "squash":
            self.git("merge", "-q", "--squash", name)
            self.git("commit", "-qm", "Squashed")
        elif how == "pull":
            # The developer's own `main` is the branch, and the shared one comes in from another repo.
            self.git("branch", "-m", "main", "shared")
            self.git("branch", "-M", name, "main")
            self.git("switch", "-q", "main")
            self.git("update-ref", "refs/remotes/origin/main", "shared")
            self.git("merge", "-q", "--no-edit", "origin/main")
            self.git("branch", "-qD", "shared")
        else:
            self.git("switch", "-q", name)
            self.git(*(["rebase", "-q"] if how == "rebase" else ["merge", "-q", "--no-edit"]), "main")
            self.git("switch", "-q", "main")
            self.git("merge", "-q", "--ff-only", name)
        self.statuses[name] = "done"

    def renumber(self):
        while self.branches:
            self.land_branch()
        how, epic = self.random.randrange(4), self.random.choice(self.epics)
        if how == 0:
            epic.insert(self.random.randrange(len(epic)), self.new_name())
        elif how == 1:
            self.epics.insert(0, [self.new_name()])
        elif how == 2:
            self.random.shuffle(self.epics)
        elif len(epic) > 1:
            self.random.choice(self.epics).insert(0, epic.pop())
        self.commit(self.statuses)

    def propose_or_accept(self):
        path = self.root / "decisions/9000-open.md"
        if path.exists():
            path.write_text(path.read_text().replace("proposed", "accepted"))
        else:
            write(self.root, {"decisions/9000-open.md": f"---\nstatus: proposed\ndate: {self.day}\n---\n# Open\n"})
        self.commit(self.statuses)

    def review(self):
        path = self.root / "status/reviews/7-x.md"
        text = path.read_text() if path.exists() else f"---\ndate: {self.day}\npr_number: 7\n---\n# Concerns\n"
        ticked = text.replace("[ ]", "[x]", self.random.randrange(2))
        self.commit(self.statuses, {"status/reviews/7-x.md": f"{ticked}- [ ] Mind {self.new_name()}\n"})

    def work_one_sprint(self, number):
        moves = [self.finish_on_main, self.start_branch, self.land_branch] * 3
        moves += [self.renumber, self.renumber, self.reopen, self.propose_or_accept, self.review, self.review]
        for offset in sorted(self.random.choices(range(14), k=ROUNDS)):
            self.day = FIRST_DAY + timedelta(14 * number + offset)
            self.random.choice(moves)()
            self.random.choice(moves)()
        self.start_branch()
