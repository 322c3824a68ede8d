"""One team, with the real clients: what one developer's chat decides reaches another's."""

import json
import os

import pytest

from oxflow_hooks.capture import status
from support import claude, codex, commit, git, run, write
from support.chats import PROSE, Desk, desk, team_remote
from support.claude import wait_for

REASON = "The session timeout in `src/session.py` is 30 minutes, because the warehouse scanners reconnect slowly."
SUMMARY = PROSE | {"title": "Tune the login", "decisions": [REASON]}


def edit(agent, folder, name):
    if agent == "codex":
        return codex.patch(f"*** Add File: {name}", "+TIMEOUT = 30")
    return claude.call("Write", file_path=str(folder / name), content="TIMEOUT = 30\n")


def become(monkeypatch, home):
    """Each developer has a home folder, and only their own client."""
    monkeypatch.setenv("HOME", str(write(home, {".gitconfig": f"[user]\nname={home.name}\nemail={home.name}@x.dev"})))


def client(agent, folder, monkeypatch):
    model = codex.StandIn(folder, SUMMARY) if agent == "codex" else claude.StandIn(SUMMARY)
    for name, value in model.env.items():
        monkeypatch.setenv(name, value)
    return model


def join(developer, agent, model):
    developer.command("install", "--agents", "claude,codex")
    if agent == "codex":
        model.trust(developer.code)


def teammate_of(ada, home, monkeypatch):
    become(monkeypatch, home)
    bo = Desk(home / "the code", home / "the docs", ada.remote)
    git(home, "clone", "-q", ada.code, bo.code)
    git(home, "clone", "-q", ada.remote, bo.docs)
    git(bo.code, "switch", "-qc", "fix/other")
    # Enough newer work that a chat's start no longer tells of this recap.
    recap = "---\nauthor: cy\nbranch: main\n---\n# TL;DR\n\nChore {0}.\n\n# Decisions\n\n- Label {0} is blue.\n"
    commit(bo.docs, {f"status/sessions/2099-01-{day:02}-chore-cy.md": recap.format(day) for day in range(1, 31)})
    return bo


def finish():
    wait_for(lambda: (rows := status.rows()) and all(row.state == "done" for row in rows), 300)


@pytest.mark.parametrize(("first", "second"), [("codex", "claude"), ("claude", "codex")])
def test_a_decision_from_one_agents_chat_is_recalled_in_the_others(tmp_path, monkeypatch, first, second):
    remote, path = team_remote(tmp_path), os.environ["PATH"]
    become(monkeypatch, tmp_path / "ada")
    ada = desk(tmp_path / "ada", remote, joined=False)
    with client(first, tmp_path / "ada", monkeypatch) as model:
        join(ada, first, model)
        model.chat(commit(ada.code), "Set the timeout", edit(first, ada.code, "src/session.py"))
        finish()
        assert (ada.recap["agent"], len(model.structured_requests) > 0) == (first, True)

    monkeypatch.setenv("PATH", path)
    bo = teammate_of(ada, tmp_path / "bo", monkeypatch)
    with client(second, tmp_path / "bo", monkeypatch) as model:
        join(bo, second, model)
        run("oxflow-wiki", "recall", "anything", cwd=bo.code)  # A hook never waits for the index.
        model.structured = PROSE
        model.chat(bo.code, "Hello")
        assert "warehouse scanners" not in model.sent
        model.chat(bo.code, "Tidy up", edit(second, bo.code, "src/session.py"))
        assert "warehouse scanners" in json.dumps([r for r in model.requests if r not in model.structured_requests])
        asked = len(model.requests)
        model.chat(bo.code, "Why is the session timeout 30 minutes? Can we shorten the timeout?")
        assert any(
            "warehouse scanners" in json.dumps(r) for r in model.requests[asked:] if r not in model.structured_requests
        )
        finish()


def test_a_value_settled_by_an_answer_is_told_to_whoever_opens_the_file(tmp_path, monkeypatch):
    question, answer = "How long may a session idle?", "30 minutes, because the warehouse scanners reconnect slowly"
    options = [{"label": label, "description": "Usual"} for label in ("5 minutes", "15 minutes")]
    ask = claude.call(
        "AskUserQuestion",
        questions=[{"question": question, "header": "Idle", "options": options, "multiSelect": False}],
    )

    def summarise(request):
        """It can report only what its digest shows."""
        return SUMMARY if f"ASKED: {question}\\nUSER: {answer}" in json.dumps(request) else PROSE

    become(monkeypatch, tmp_path / "ada")
    ada = desk(tmp_path / "ada", team_remote(tmp_path), joined=False)
    with client("claude", tmp_path, monkeypatch) as model:
        model.structured = summarise
        ada.command("install")
        model.interview(
            ada.code, "Add a timeout", ask, edit("claude", ada.code, "src/session.py"), answers={question: answer}
        )
        finish()
        assert "warehouse scanners" in run("oxflow-wiki", "search", "scanners in:chats", cwd=ada.docs).stdout

        commit(ada.code)
        bo = teammate_of(ada, tmp_path / "bo", monkeypatch)
        bo.command("install")
        run("oxflow-wiki", "recall", "anything", cwd=bo.code)
        model.requests.clear()
        model.chat(bo.code, "Tidy up", claude.call("Read", file_path=str(bo.code / "src/session.py")))
        assert ["warehouse scanners" in json.dumps(request) for request in model.requests[:2]] == [False, True]
        finish()
