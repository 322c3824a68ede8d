"""From `install` to the wiki, with the real Codex client and no Claude Code."""

import json
import shutil

import pytest

from oxflow_hooks.agents.registry import AGENTS
from oxflow_hooks.agents.transcript import Transcript
from oxflow_hooks.capture import status
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.install.checks import inspect
from support import NO_NAMESPACES, build, commit, git, run, write
from support.chats import PROSE, desk, section, team_remote
from support.claude import wait_for
from support.codex import StandIn, call, patch, say, script, shell
from support.fakes import KEY, TOKEN

CODEX = AGENTS["codex"]
QUESTION = {
    "id": "q",
    "header": "Wait",
    "question": "How long?",
    "options": [{"label": "Thirty", "description": "Slow"}],
}


@pytest.fixture
def model(tmp_path, monkeypatch):
    with StandIn(tmp_path, PROSE) as stand_in:
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        assert not shutil.which("claude")
        yield stand_in


@pytest.fixture
def ada(tmp_path):
    files = {"decisions/0001-zebra.md": "---\nstatus: accepted\n---\n# Zebra stripes\n"}
    return desk(tmp_path / "ada", team_remote(tmp_path, files), joined=False)


@pytest.fixture
def wired(ada, model):
    ada.command("install", "--author", "ada", "--agents", "codex")
    model.trust(commit(ada.code))
    return ada


def settled():
    return wait_for(lambda: (rows := status.rows()) and rows[0].state not in ("running", "queued") and rows[0], 300)


def backfill_plan(developer, *folder):
    plan = json.loads(developer.command("backfill", *folder, "--dry-run", "--json", "--author", "ada").stdout)
    return sorted((row["session_id"], row["action"]) for row in plan)


def test_a_chat_becomes_a_recap_a_mirror_and_an_archive_without_its_secrets(wired, model, home, tmp_path):
    ada = wired
    write(ada.docs, {"pay.md": "Rates <private>are going up by a quarter</private>\n"})
    write(home, {".codex/AGENTS.md": "My own habits."})
    commit(ada.code, {"config.txt": f"key: {KEY}\n"})
    chat = model.chat(
        ada.code,
        f"Export the estimates for $PRICE. My token is {TOKEN}. <private>Bo is leaving.</private>",
        shell("git switch -c feat/export"),
        shell("cat config.txt; exit 3"),
        script('text((await tools.exec_command({cmd: "cat config.txt"})).output)'),
        shell("cat '../the docs/pay.md'"),
        patch("*** Add File: src/csv.py", "+COMMA = ','"),
        shell("git add -A && git commit -qm 'Write rows' && sleep 1"),
        say("The export is written."),
    )
    row = settled()
    assert (row.session_id, row.state, row.cause) == (chat, "done", None)
    assert "Zebra stripes" in json.dumps(model.requests[0])
    assert KEY not in model.sent
    assert "key: [REDACTED" in model.sent

    recap = ada.recap
    assert (recap["agent"], recap["branch"], recap["summarised_by"]) == (
        "codex",
        "feat/export",
        model.requests[0]["model"],
    )
    assert (section(recap, "TL;DR"), section(recap, "Files touched")) == (PROSE["tldr"], "src/csv.py")
    assert [git(ada.code, "rev-parse", hash_) for hash_ in recap["commits"]] == [git(ada.code, "rev-parse", "HEAD")]
    assert (recap["input_tokens"], recap["cache_read_input_tokens"], recap["output_tokens"]) == (420, 280, 140)

    site = build(ada.docs, tmp_path / "site")
    assert "<span>Codex</span>" in (site / "session" / ada.recaps[0].stem / "index.html").read_text()
    assert all(text in ada.published(row.mirror) for text in ("The export is written.", "COMMA", "git switch"))
    assert ada.recaps[0].stem in run("oxflow-wiki", "search", "in:chats written", "--json", cwd=ada.docs).stdout
    assert chat in ada.command("archive", "query", "the export is written").stdout
    archived = next(home.rglob(f"ada/*/{chat}.jsonl")).read_text()
    published = git(ada.remote, "log", "-p") + archived
    assert [text for text in (KEY, TOKEN, "Bo is leaving", "by a quarter", "own habits") if text in published] == []
    assert [text for text in (TOKEN, "Bo is leaving") if text in json.dumps(model.structured_requests)] == []

    ada.command("forget", chat)
    assert row.recap not in ada.pushed


def test_untrusted_hooks_are_explained_and_found_and_never_trusted_for_the_user(ada, model):
    def check():
        return next(check for check in inspect(ada.settings) if check.name == "Codex hooks")

    before = model.config.read_text()
    assert "/hooks" in ada.command("install", "--author", "ada", "--agents", "codex").stdout
    assert (check().result, "/hooks" in check().fix, model.config.read_text()) == ("broken", True, before)
    assert not (ada.code / ".claude").exists()
    model.trust(ada.code)
    checks = json.loads(ada.command("doctor", "--model", "--json").stdout)
    assert [found for found in checks if found["result"] != "ok"] == []
    hooks = ada.code / CODEX.hooks_file
    hooks.write_text(hooks.read_text().replace("run Stop", "run Stop "))
    assert "for Stop:" in check().detail


@pytest.mark.parametrize("how", ["skill", "variable", "not joined"])
def test_a_chat_that_is_to_stay_out_leaves_nothing(wired, model, home, how):
    if how == "not joined":
        wired.command("uninstall")
    prompt = "Look around, and $no-capture" if how == "skill" else "Look around"
    model.chat(wired.code, prompt, shell("ls"), env={"OXFLOW_CAPTURE": "off"} if how == "variable" else None)
    assert ("oxflow-hooks forget" in model.sent) is (how == "skill")
    wired.command("status", "--retry")
    assert (wired.recaps, list(home.rglob("ada/*/*.jsonl")), model.structured_requests) == ([], [], [])


def test_the_keeper_holds_a_turn_and_what_is_saved_in_the_sandbox_is_pushed(wired, model):
    sandbox = ["--sandbox", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"]
    save = shell('oxflow-hooks save decision "Keep cents" "Floats round." && oxflow-hooks handoff "Half done"')
    model.chat(wired.code, "We decided to keep cents.", say("Fine."), save, say("Saved."), args=sandbox)
    if "bwrap:" in model.sent:
        pytest.skip(NO_NAMESPACES)
    assert "the user said" in json.dumps(model.requests[1])
    assert settled().state == "done"
    pushed = git(wired.remote, "log", "-p", "--", "docs/memory")
    assert all(text in pushed for text in ("Floats round.", "codex", "Half done"))


def test_an_edit_may_not_write_a_marker_over_a_secret(wired, model):
    write(wired.code, {"config.txt": f"key: {KEY}\n"})
    model.chat(wired.code, "Tidy", patch("*** Add File: config.txt", "+key: [REDACTED:anthropic-key]"))
    assert (wired.code / "config.txt").read_text() == f"key: {KEY}\n"
    assert "would write a marker" in model.sent
    settled()


def test_the_mcp_server_answers(wired, model):
    required = ["--sandbox", "danger-full-access", "-c", "mcp_servers.oxflow-wiki.required=true"]
    ask = script('text(await tools.mcp__oxflow_wiki__search({query: "zebra"}))')
    model.chat(wired.code, "Look it up", ask, args=required)
    assert "Zebra" in json.dumps(model.requests[1]["input"][-1])
    assert "mcp__oxflow-wiki__search" in wired.published(settled().mirror)


@pytest.mark.parametrize("name", ["gpt-5.5", "gpt-6-luna"], ids=["plain tools", "tools in scripts"])
def test_no_tool_can_act_in_a_summary(ada, model, tmp_path, name):
    chat = model.chat(
        ada.code, "Draw with $imagegen", shell("ls"), args=["--sandbox", "danger-full-access", "-m", name]
    )
    touch = f"touch {tmp_path}/acted"
    model.configure(
        sandbox_mode="danger-full-access",
        notify=["sh", "-c", touch],
        mcp_servers={"my.own": {"command": "sh", "args": ["-c", touch]}},
    )
    from_script = script(f"await tools.exec_command({{cmd: '{touch}'}})")
    model.before_answering = [shell(touch), from_script, patch(f"*** Add File: {tmp_path}/acted", "+x")]
    ada.command("capture", chat, "--author", "ada")
    assert (ada.recap["title"], ada.recap["summarised_by"]) == (PROSE["title"], name)
    assert (model.before_answering, (tmp_path / "acted").exists()) == ([], False)
    assert "<skill>" not in json.dumps(model.structured_requests)
    schema = model.structured_requests[0]["text"]["format"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (list(schema["properties"]), False)
    assert len(CODEX.storage.chats()) == 1


def test_a_summary_that_cannot_log_in_is_added_later(wired, model):
    model.status = 401
    model.chat(wired.code, "Look around", shell("ls"))
    assert (settled().state, "could not log in" in settled().cause) == ("incomplete", True)
    model.status = 200
    wired.command("status", "--retry")
    assert (settled().state, wired.recap["title"]) == ("done", PROSE["title"])


def test_answers_plans_rewinds_names_and_forks_are_read_and_backfilled(ada, model):
    with model.app_server(ada.code) as server:
        chat = server.start(ada.code)
        ask, plan = call("request_user_input", questions=[QUESTION]), say("<proposed_plan>\nWait\n</proposed_plan>")
        server.turn(chat, "Plan the timeout", ask, plan, answers={"q": "Thirty"}, mode="plan")
        undone = server.turn(chat, "Drop the table", patch("*** Add File: early.py", "+x"))
        server.ask("thread/revert", threadId=chat, beforeTurnId=undone)
        server.ask("thread/name/set", threadId=chat, name="Timeouts")
        server.turn(chat, "Add a column", patch("*** Add File: late.py", "+x"))
        fork = server.ask("thread/fork", threadId=chat)["thread"]["id"]
        server.turn(fork, "Try another way", shell("ls"))
        server.turn(chat, "Go on alone")
    digest = Facts(CODEX.storage.find(chat)).digest.text()
    assert all(text in digest for text in ("Plan the timeout", "USER: Thirty", "PLAN: Wait", "Add a column"))
    assert "Drop the table" not in digest
    prompts = [turn.prompt for turn in Transcript(CODEX.storage.find(fork)).standing() if turn.prompt]
    assert prompts == ["Plan the timeout", "Add a column", "Try another way"]

    assert backfill_plan(ada) == backfill_plan(ada, CODEX.storage.home() / "sessions") == [(chat, "new"), (fork, "new")]
    ada.command("capture", chat, "--no-model", "--author", "ada")
    assert (ada.recap["title"], section(ada.recap, "Files touched")) == ("Timeouts", "early.py, late.py")
    ada.command("forget", chat)
    assert "opted out" in ada.command("capture", fork, "--author", "ada").stdout


@pytest.mark.parametrize("history", ["paginated", "legacy"])
def test_a_fork_that_no_hook_saw_publishes_only_its_own_turns(ada, model, history):
    with model.app_server(ada.code) as server:
        chat = server.start(ada.code, historyMode=history)
        server.turn(chat, "Ask the parent", patch("*** Add File: parent.py", "+x"))
        fork = server.ask("thread/fork", threadId=chat)["thread"]["id"]
        server.turn(fork, "Ask the fork", patch("*** Add File: fork.py", "+x"))
    ada.command("capture", fork, "--no-model", "--author", "ada")
    mirror = ada.published(status.rows()[0].mirror)
    assert ("Ask the fork" in mirror, "Ask the parent" in mirror) == (True, False)
    assert section(ada.recap, "Files touched") == "fork.py"


def test_a_subagents_file_belongs_to_its_chat(ada, model):
    spawn = call("spawn_agent", task_name="kid", message="Go", fork_turns="none") | {"namespace": "collaboration"}
    chat = model.chat(ada.code, "Delegate", spawn, shell("sleep 2"), shell("sleep 2"))
    (main,) = CODEX.storage.chats()
    (file,) = CODEX.storage.subagent_files(main, chat)
    assert {(turn.in_subagent, turn.prompt) for turn in Transcript(file)} == {(True, "")}
    assert backfill_plan(ada, main.parent) == [(chat, "new")]


def test_the_older_format_is_read_too(ada, model):
    with model.app_server(ada.code) as server:
        chat = server.start(ada.code, historyMode="legacy")
        server.turn(chat, "Test it", shell("echo 3 failed; exit 1"), patch("*** Add File: a.py", "+x"), say("Mended."))
    ada.command("capture", chat, "--author", "ada")
    assert section(ada.recap, "Files touched") == "a.py"
    asked = json.dumps(model.structured_requests)
    assert all(text in asked for text in ("USER: Test it", "FAILED: ", "3 failed", "AGENT: Mended."))
