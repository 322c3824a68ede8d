import json
import subprocess
import sys

import pytest

from oxflow_brain.settings import load_settings
from oxflow_hooks.agents.antigravity import events as antigravity
from oxflow_hooks.agents.claude import events as claude
from oxflow_hooks.agents.claude import wiring
from oxflow_hooks.dispatch import is_push
from oxflow_hooks.runtime import consent, state
from oxflow_hooks.runtime.events import Reply
from support import commit, run, write
from support.claude import wait_for
from support.fakes import KEY


def hook(event, payload, *args, **options):
    return run("oxflow-hooks", "run", event, *args, stdin=json.dumps(payload), **options).stdout


@pytest.mark.parametrize("stdin", ["", "{", "[]", "[" * 100_000], ids=["empty", "cut", "list", "deep"])
def test_bad_input_exits_0_says_nothing_and_is_logged(stdin):
    done = run("oxflow-hooks", "run", "Stop", stdin=stdin)
    assert (done.stdout, done.stderr) == ("", "")
    assert "Stop from claude failed" in state.log_path().read_text()


@pytest.mark.parametrize("event", [*wiring.hooks(), "Unheard"])
def test_fields_of_the_wrong_kind_stop_no_hook(tmp_path, event):
    payload = {"session_id": 7, "cwd": [], "transcript_path": {}, "tool_input": {"edits": 1}, "source": None}
    done = run("oxflow-hooks", "run", event, stdin=json.dumps(payload), cwd=tmp_path)
    assert done.stderr == ""
    assert isinstance(json.loads(done.stdout or "{}"), dict)


def test_output_is_scrubbed_even_where_no_state_can_be_written(tmp_path):
    env = {"XDG_STATE_HOME": str(write(tmp_path, {"file": ""}) / "file")}
    assert "[REDACTED" in hook("PostToolUse", {"cwd": str(tmp_path), "tool_response": KEY}, env=env)


def test_the_log_holds_no_secret():
    state.log(f"the server refused {KEY}")
    assert state.log_path().read_text().endswith(" the server refused [REDACTED:anthropic-key]\n")


@pytest.mark.parametrize(
    ("files", "env", "fix"),
    [
        ({"oxflow.toml": "root = '../missing'"}, {}, "there is no docs repo at"),
        ({"oxflow.toml": "root ="}, {}, "oxflow.toml is not valid TOML"),
        ({}, {"CLAUDE_PLUGIN_ROOT": "plugin"}, "run `oxflow-hooks install`"),
    ],
    ids=["no-docs", "bad-settings", "plugin-in-any-repo"],
)
def test_a_repo_that_is_not_set_up_gets_one_line_and_no_files(tmp_path, files, env, fix):
    code = commit(tmp_path / "code", files)
    answer = json.loads(hook("SessionStart", {"session_id": "a", "cwd": str(code)}, env=env))
    assert list(answer) == ["systemMessage"]
    assert fix in answer["systemMessage"]
    assert "\n" not in answer["systemMessage"]
    assert [path.name for path in tmp_path.iterdir()] == ["code"]


@pytest.mark.parametrize(
    ("command", "pushes"),
    [
        ("git push", True),
        ("git add -A && git commit -m 'x' && git push -u origin HEAD 2>&1 | tail", True),
        ('cd api\nGIT_SSH_COMMAND="ssh -i k" git -C "my repo" --no-pager push', True),
        ("if make; then gh pr create --fill; fi", True),
        ("git stash push", False),
        ("echo git push", False),
        ("git commit -m 'explain git push'", False),
        ("gh pr view; git push-notes", False),
    ],
)
def test_a_push_is_recognised(command, pushes):
    assert is_push(command) is pushes


def test_a_push_gives_a_recap_while_the_chat_goes_on(tmp_path):
    code = commit(tmp_path / "code", {"oxflow.toml": "capture.model = ''"})
    consent.give(load_settings(code))
    edit = {"type": "tool_use", "id": "1", "name": "Write", "input": {"file_path": str(code / "a.py")}}
    messages = [
        ("user", "Add the export."),
        ("assistant", [edit]),
        ("user", [{"type": "tool_result", "tool_use_id": "1"}]),
    ]
    common = {"sessionId": "chat-1", "cwd": str(code), "timestamp": "2026-04-20T10:00:00Z"}
    records = [common | {"type": role, "message": {"role": role, "content": content}} for role, content in messages]
    transcript = write(tmp_path, {"chat-1.jsonl": "\n".join(map(json.dumps, records)) + "\n"}) / "chat-1.jsonl"
    payload = {"session_id": "chat-1", "cwd": str(code), "transcript_path": str(transcript)}
    hook("PostToolUse", payload | {"tool_name": "Bash", "tool_input": {"command": "git push"}})
    wait_for(lambda: list(code.glob("status/sessions/2026-04-20-*.md")))


def test_a_tool_hook_imports_nothing_heavy(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "oxflow_hooks", "run", "PostToolUse"]
    payload = json.dumps({"cwd": str(tmp_path), "tool_response": KEY})
    _, warm = (subprocess.run(command, input=payload, capture_output=True, text=True) for _ in range(2))
    imported = {line.rpartition("|")[2].strip() for line in warm.stderr.splitlines()}
    assert "oxflow_brain.secrets" in imported
    assert not imported & {
        "click",
        "dataclasses",
        "tomllib",
        "subprocess",
        "oxflow_hooks.capture",
        "oxflow_hooks.memory.context",
        "oxflow_hooks.memory.keeper",
    }


def test_an_id_cannot_name_a_path():
    assert claude.read_event("Stop", {"session_id": "../a/b"}).session_id == "---a-b"


def test_a_hold_is_feedback_for_claude_and_a_decision_for_antigravity():
    stop, hold = claude.read_event("Stop", {}), Reply(hold="Record it.")
    feedback = {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "Record it."}}
    assert claude.write_reply(stop, hold) == feedback
    assert antigravity.write_reply(stop, hold) == {"decision": "continue", "reason": "Record it."}


def test_antigravity_gets_context_once_and_is_held_only_when_idle(tmp_path):
    code = commit(tmp_path / "my code", {"decisions/0001-zebra.md": "---\nstatus: accepted\n---\n# Zebra stripes"})
    consent.give(load_settings(code))

    def call(event, **fields):
        payload = {"conversationId": "c1", "workspacePaths": [code.as_uri()], **fields}
        return json.loads(hook(event, payload, "--agent", "antigravity"))

    assert "Zebra stripes" in call("PreInvocation")["injectSteps"][0]["systemMessage"]["systemMessage"]
    assert call("PreInvocation") == {}
    write(code, {f"src/{number}.py": "pass" for number in range(9)})
    assert call("Stop", fullyIdle=False) == {}
    assert call("Stop", fullyIdle=True)["decision"] == "continue"
