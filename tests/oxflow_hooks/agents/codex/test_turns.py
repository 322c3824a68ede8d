"""Codex's lines and events where the real client cannot be made to write them."""

import json

import pytest

from oxflow_hooks.agents.registry import AGENTS
from oxflow_hooks.agents.transcript import Transcript

CODEX = AGENTS["codex"]
ITEMS = ("UserMessage", "AgentMessage", "Plan", "CommandExecution", "FileChange", "McpToolCall", "WebSearch")
FIELDS = (
    *("id", "text", "content", "command", "cwd", "parsed_cmd", "duration", "changes", "arguments", "result", "error"),
    *("git", "source", "usage", "questions", "output", "call_id", "history_base"),
)


def item(kind, **fields):
    return {"ordinal": 1, "type": "event_msg", "payload": {"type": "item_completed", "item": {"type": kind, **fields}}}


def read(*lines):
    meta = {"type": "session_meta", "payload": {"cwd": "/w", "git": {"branch": "main"}}}
    return list(CODEX.turns.read([meta, *lines]))[-1]


@pytest.mark.parametrize("odd", [None, 3, "[", [], [None, [3]], {"type": 3, "secs": 10**30}])
def test_a_field_of_another_type_stops_nothing(tmp_path, odd):
    fields = dict.fromkeys(FIELDS, odd)
    kinds = ("session_meta", "turn_context", "response_item", "token_usage_record", "retained_context")
    lines = [{"type": kind, "payload": fields | {"name": "shell"}} for kind in kinds]
    lines += [item(kind, **fields) for kind in ITEMS]
    (path := tmp_path / "chat.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert len(list(Transcript(path).standing())) == len(list(map(CODEX.storage.archived, lines))) == len(lines)


@pytest.mark.parametrize(
    ("prompt", "opts_out"),
    [
        ("$no-capture", True),
        ("Fix it, $no-capture.", True),
        ("What does `$no-capture` do?", False),
        ("$no-captures", False),
    ],
)
def test_the_skill_that_opts_out_counts_anywhere_in_a_prompt(prompt, opts_out):
    assert bool(read(item("UserMessage", content=[{"text": prompt}])).slash_command) is opts_out


@pytest.mark.parametrize(
    ("command", "branch"),
    [
        ("git switch -c fix", "fix"),
        ("git -C ../docs switch fix", "main"),
        ("cd ../docs && git switch fix", "main"),
        ("cat log", "main"),
    ],
)
def test_the_branch_follows_the_chats_own_checkout(command, branch):
    ran = item("CommandExecution", command=["sh", "-lc", command], aggregated_output="Switched to a new branch 'fix'\n")
    assert read(ran, item("AgentMessage")).branch == branch


def test_a_patch_is_one_edit_for_each_file_and_a_declined_one_fails():
    changes = {"/w/a": {"type": "update", "unified_diff": "@@ -1,2 +1,2 @@\n x\n-y\n+z\n", "move_path": "/w/b"}}
    turn = read(item("FileChange", status="declined", changes=changes | {"/w/c": {"type": "add", "content": "new"}}))
    assert [(call.path, call.replacements) for call in turn.calls] == [
        ("/w/b", (("x\ny\n", "x\nz\n", False),)),
        ("/w/c", ()),
    ]
    assert [(result.call_id, result.failed) for result in turn.results] == [(call.id, True) for call in turn.calls]


def test_follow_ups_are_the_open_steps_of_the_plan_tool():
    steps = [{"step": "Write", "status": "completed"}, {"step": "Test", "status": "pending"}]
    call = {"name": "update_plan", "call_id": "1", "arguments": json.dumps({"plan": steps})}
    assert read(CODEX.storage.archived({"ordinal": 1, "type": "response_item", "payload": call})).open_todos == (
        "Test",
    )


def test_a_subagents_hook_does_not_pass_its_transcript_off_as_the_chats():
    assert CODEX.events.read_event("PostToolUse", {"agent_id": "1", "transcript_path": "/kid.jsonl"}).transcript is None
