"""Grows untidy repos, and holds the page, its print, its copied text, the command and MCP equal for both audiences."""

import re
import subprocess
from datetime import timedelta

import pytest
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner
from mcp import Client

from oxflow_wiki.cli import main
from oxflow_wiki.mcp import create_server
from support import build, program, write
from support.browser import hosted
from support.growing import FIRST_DAY, SPRINTS, Team

STRANGERS = ["Zoë Quill <zoe@example.com>", "root <root@localhost>", "kim <12+kim@users.noreply.github.com>"]
NOTES = [
    "---\ngoal: Ship it\nhealth: at risk\n---\nEpic 2 needs [a choice](../../decisions/9000-open.md).\n\n- Call\n",
    "\ufeff**We need** a [signature](https://example.com/form) &amp; [[guide|a guide]].\r\n\r\nThanks, Zoë\r\n",
    "---\nhealth: on-track\n---\n<!-- Unsaid. -->\n",
]
SHOWN = """readout => {
    const texts = (parent, selector) =>
        [...parent.querySelectorAll(selector)].filter((node) => node.checkVisibility()).map((node) => node.innerText);
    const sections = [...readout.querySelectorAll("section:has(.ox-lines)")];
    return {
        top: texts(readout, "h1, .ox-news > strong, .ox-news span > *, header small, .ox-goal > *, .ox-prose > *"),
        lists: sections.map((section) => [texts(section, "h2")[0], texts(section, ".ox-lines :is(li, p, summary)")]),
    };
}"""


class UntidyTeam(Team):
    """Its code is in the same repo, and is written by people who have no profile."""

    def numbered(self):
        return [(f"{e}-{s}", name) for e, epic in enumerate(self.epics, 1) for s, name in enumerate(epic, 1)]

    def work_untidily(self, sprint):
        self.work_one_sprint(sprint)
        while self.branches:
            self.land_branch()
        for _ in range(3):
            if name := self.pick(done=False):
                self.statuses[name] = self.random.choice(["done", "blocked until Zoë <answers>", "ready", "review"])
        for _ in range(2):
            if name := self.pick(done=False):
                self.statuses[name] = "done"
        self.epics[0] += [self.new_name()] * (sprint == 1)
        number, name = self.random.choice(self.numbered())
        summary = "Tried `a<b` and [a link](https://example.com), in 3fa9c21."
        files = {
            f"status/sessions/{self.day}-x.md": f"---\nauthor: bo\nbranch: feat/{number}-{name}\n---\n{summary}\n",
            f"status/sprints/{FIRST_DAY + timedelta(14 * sprint)}.md": self.random.choice(NOTES),
            "guide.md": "# Guide\n",
        }
        self.commit(self.statuses, files)
        self.review()
        write(self.root, {"src/app.py": f"sprint = {sprint}\n"})
        self.git("add", "-A")
        self.git("commit", "-qm", f"Finish {number}-{name}", f"--author={self.random.choice(STRANGERS)}")


def letters(text):
    """Without what only the layout adds: spaces, punctuation, and the word before a number."""
    return re.sub(r"\W", "", re.sub(r"\b(?:Story|Epic) (?=\d)", "", text))


def over_mcp(root, **arguments):
    async def session():
        async with Client(create_server(root)) as client:
            return (await client.call_tool("readout", arguments)).content[0].text

    with start_blocking_portal() as portal:  # Playwright holds this thread's event loop.
        return portal.call(session)


@pytest.fixture(scope="module", params=range(4))
def repo(request, tmp_path_factory):
    team = UntidyTeam(tmp_path_factory.mktemp("untidy"), request.param)
    team.epics += [[team.new_name() for _ in range(8)] for _ in range(3)]
    team.commit({})
    if request.param % 2:
        write(team.root, {"oxflow.toml": "[sprint]\nquote_recaps = true\npublish_forecast = true\n"})
        team.commit({})
    for sprint in range(SPRINTS):
        team.work_untidily(sprint)
    return team.root


@pytest.mark.parametrize("profile", ["team", "stakeholder"])
def test_every_way_of_showing_a_read_out_says_the_same(page, repo, profile, tmp_path):
    site = build(repo, tmp_path / "site", "--profile", profile)
    assert bool({path.name for path in site.glob("dev/*")} - {"ada", "bo"}) == (profile == "team")
    with hosted(site) as url:
        for sprint in (1, SPRINTS - 1):
            first, last = (str(FIRST_DAY + timedelta(14 * sprint + days)) for days in (0, 13))
            page.goto(f"{url}sprint/{first}/")
            copied = page.get_by_role("button", name="Copy as text").get_attribute("data-text")
            options = ["--from", first, "--to", last, "--profile", profile, "--root", str(repo)]
            assert CliRunner().invoke(main, ["readout", *options]).stdout == f"{copied}\n"
            answer = over_mcp(repo, from_date=first, to_date=last, profile=profile)
            assert answer.partition("## Sources")[0].split() == copied.split()
            assert "](" not in copied
            assert ("## Open concerns" in copied) == (profile == "team")
            same_on_page_and_paper(page, copied)
    assert ("is likely to be done" in copied) == (profile == "team" or (repo / "oxflow.toml").exists())


def same_on_page_and_paper(page, copied):
    shown = page.locator(".ox-readout").evaluate(SHOWN)
    opening, *sections = copied.split("\n## ")
    lists = {title: [letters(line) for line in lines if line] for title, *lines in map(str.splitlines, sections)}
    # The page gives an epic's forecast in short, and the period's dates and a link's address in its own way.
    lists["Epics"] = [re.sub("likely.*", "likely", line) for line in lists["Epics"]]
    rows = {title: [re.sub("likely.*", "likely", letters(line)) for line in lines] for title, lines in shown["lists"]}
    assert rows == lists
    facts = re.sub(r": [\d-]{10} to [\d-]{10}| \(https://\S+\)", "", opening)
    assert all(letters(text) in letters(facts) for text in shown["top"])
    assert sorted(letters(facts)) == sorted("".join(map(letters, shown["top"])))

    command = [program("pdftotext"), "-raw", "-", "-"]
    paper = letters(subprocess.run(command, input=page.pdf(), capture_output=True, check=True).stdout.decode())
    lines = [*opening.splitlines()[1:], *(line for title, lines in shown["lists"] for line in (title, *lines))]
    assert [line for line in lines if letters(line) not in paper] == []
