"""The loop through the real Claude Code client, and Antigravity's documented format."""

import json
import re
import subprocess

import pytest

from oxflow_hooks.memory.setup import PLUGIN
from support import git, write
from support.claude import StandIn, call, say, wait_for
from support.team import bare_remote, desk

HOLD = "and nothing was recorded"


@pytest.fixture
def remote(tmp_path):
    return bare_remote(tmp_path)


def joins(folder, remote, *flags):
    developer = desk(folder, remote=remote)
    developer.configure('[capture]\nmodel = ""\nmirror_mb = 0')
    developer.hooks("install", *flags)
    return developer


def test_a_decision_typed_in_one_chat_opens_a_teammates_chat(tmp_path, remote):
    ada, bo = (joins(tmp_path / name, remote) for name in ("ada", "bo"))
    save = call("Bash", command='oxflow-hooks save decision "Money is in cents" "Floats drift."')
    with StandIn() as model:
        model.chat(ada.code, "We decided to keep money in cents.", say("Noted."), save, say("Recorded."))
        assert [json.dumps(request).count(HOLD) for request in model.requests] == [0, 1, 1]
        wait_for(lambda: "docs/memory/decisions.md" in git(remote, "ls-tree", "-r", "--name-only", "main"))

    with StandIn() as model:
        # A start never waits for the network. This one fetches in the background, and the next has the news.
        model.chat(bo.code, "What does app.py do?", say("It prints."))
        wait_for((bo.docs / "docs/memory/decisions.md").exists)
        model.chat(bo.code, "How do we store prices?", say("In cents."))
        assert len(model.requests) == 2
        assert "Money is in cents: Floats drift." in json.dumps(model.requests[1])


def test_the_agent_may_write_records_and_a_handoff_without_asking(tmp_path, remote):
    ada = joins(tmp_path / "ada", remote, "--no-auto-memory")
    turns = [
        call("Write", file_path=str(ada.docs / "knowledge/money.md"), content="# Money\n"),
        call("Write", file_path=str(tmp_path / "elsewhere.md"), content="No"),
        call("Bash", command="oxflow-hooks handoff --summary Begun"),
        call("Bash", command="oxflow-hooks save learning Rounding"),
    ]
    with StandIn() as model:
        result = model.chat(ada.code, "/handoff the rounding", *turns, args=["--permission-mode", "default"])
        assert "has this branch but not this chat. the rounding" in json.dumps(model.requests[0])
    assert [path.exists() for path in (ada.docs / "knowledge/money.md", tmp_path / "elsewhere.md")] == [True, False]
    assert "Rounding" in (ada.docs / "docs/memory/learnings.md").read_text()
    (handoff,) = (ada.docs / "docs/memory/handoffs").iterdir()
    assert result["session_id"] in handoff.read_text()
    assert json.loads((ada.code / ".claude/settings.json").read_text())["autoMemoryEnabled"] is False


def test_a_chat_can_be_summarised_and_then_withdrawn_from_inside(tmp_path, remote):
    def obey(request):
        return call("Bash", command=re.findall(r"Run `(oxflow-hooks \w+ [\w-]+)`", json.dumps(request))[-1])

    def recaps():
        return list(ada.docs.glob("status/sessions/*.md"))

    ada = joins(tmp_path / "ada", remote)
    edit = call("Write", file_path=str(ada.code / "cents.py"), content="CENTS = 100\n")
    with StandIn() as model:
        session = model.chat(ada.code, "Add the constant", edit)["session_id"]
        for prompt, count in (("/session-summary", 1), ("/no-capture", 0)):
            model.chat(ada.code, prompt, obey, args=["--resume", session])
            assert not model.tool_results[-1].get("is_error")
            assert len(recaps()) == count


@pytest.mark.parametrize("installed", [False, True])
def test_the_plugins_hooks_fire_once_with_or_without_install(tmp_path, remote, installed):
    ada = joins(tmp_path / "ada", remote) if installed else desk(tmp_path / "ada", remote=remote)
    waiver = say("Knowledge check: nothing to record — a test.")
    with StandIn() as model:
        args, env = ["--plugin-dir", PLUGIN], {"OXFLOW_CAPTURE": "off"}
        model.chat(ada.code, "From now on, use tabs.", say("Noted."), waiver, args=args, env=env)
        _, last = map(json.dumps, model.requests)
    assert (last.count("# Team memory for branch"), last.count(HOLD)) == (1, 1)


def test_antigravity_is_briefed_held_when_idle_and_its_records_are_shared(tmp_path, remote):
    ada = joins(tmp_path / "ada", remote, "--agents", "claude,antigravity")
    step = {"type": "USER_INPUT", "content": "<USER_REQUEST>\nWe decided on tabs.\n</USER_REQUEST>"}
    transcript = write(tmp_path, {"t.jsonl": json.dumps(step) + "\n"}) / "t.jsonl"
    wiring = json.loads((ada.code / ".agents/hooks.json").read_text())["oxflow"]

    def fire(event, **fields):
        payload = {"conversationId": "c1", "workspacePaths": [str(ada.code)], "transcriptPath": str(transcript)}
        stdin = json.dumps(payload | fields)
        return json.loads(subprocess.check_output(wiring[event][0]["command"], shell=True, input=stdin, text=True))

    (injected,) = fire("PreInvocation", invocationNum=0)["injectSteps"]
    assert "Where each fact goes" in injected["systemMessage"]["systemMessage"]
    assert fire("Stop", fullyIdle=False) == {}
    held = fire("Stop", fullyIdle=True)
    assert (held["decision"], HOLD in held["reason"]) == ("continue", True)
    ada.hooks("save", "decision", "Use tabs")
    assert fire("Stop", fullyIdle=True) == {}
    wait_for(lambda: "docs/memory/decisions.md" in git(remote, "ls-tree", "-r", "--name-only", "main"))
