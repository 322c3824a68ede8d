"""Follows docs/getting-started.md block by block, as a new user with a clean home folder."""

import os
import re
import socket
import subprocess
from urllib.request import urlopen

import pytest

from support import PROJECT, commit, git, run
from support.browser import hosted
from support.claude import StandIn, call, say, wait_for

BLOCKS = re.findall(r"```sh\n(.*?)\n```", (PROJECT / "docs/getting-started.md").read_text(), re.S)
SUMMARY = {
    "title": "Greet wombats by name",
    "tldr": "The greeting now takes a name.",
    "decisions": [],
    "key_steps": ["Wrote greet.py."],
    "follow_ups": [],
}


@pytest.fixture
def follow(tmp_path):
    """Runs the page's commands. A function stands in for the person at Claude Code's prompt."""

    def follow(chat, env):
        folder = commit(tmp_path / "app", {"README.md": "# App\n"}).parent
        for block in BLOCKS:
            if block == "claude":
                chat(folder)
            elif block == "oxflow-wiki serve":
                assert "Keep what we learn in git" in served(folder, "decision/001/")
            elif not block.startswith("uv tool install"):  # test_packaging.py installs from git.
                command = ["bash", "-ec", f"{block}\npwd"]
                done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
                assert done.returncode == 0, f"{block}\n{done.stdout}\n{done.stderr}"
                folder = done.stdout.splitlines()[-1]
        return tmp_path / "app-docs"

    return follow


def served(folder, route):
    command = ["oxflow-wiki", "serve", "--port", str(free_port())]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://127\S+/", line)))
            return urlopen(address + route).read().decode()
        finally:
            server.terminate()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_an_empty_repo_becomes_a_wiki_that_shows_the_first_chat(follow, page):
    def chat(app):
        write = call("Write", file_path=f"{app}/greet.py", content="print('Hello, wombat')\n")
        model.chat(app, "Make the greeting friendly to wombats.", write, say("The greeting is in greet.py."))
        wait_for(lambda: re.search(r"\bdone\b", run("oxflow-hooks", "status", cwd=app).stdout))

    with StandIn(SUMMARY) as model:
        docs = follow(chat, model.env)
    assert git(docs, "ls-files", "status/sessions/*wombats*")

    with hosted(docs / "site") as url:
        page.goto(url)
        page.get_by_role("link", name=SUMMARY["title"]).first.click()
        page.get_by_text(SUMMARY["tldr"]).first.wait_for()
        with page.context.expect_page() as opened:
            page.get_by_role("link", name="Full chat").click()
        opened.value.frame_locator("iframe").get_by_text("friendly to wombats").locator("visible=true").first.wait_for()
    assert page.outside == []
