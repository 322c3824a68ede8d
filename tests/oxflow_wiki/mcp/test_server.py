import json
import os
import re
import sys

import anyio
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters

from oxflow_wiki.cli import main
from oxflow_wiki.mcp import PAGE_CHARS, create_server
from support import commit, git, run, write
from support.branch_docs import BRANCH, DOCS, decision
from support.claude import StandIn, call, say

pytestmark = pytest.mark.slow


@pytest.fixture
def docs(tmp_path):
    return write(tmp_path / "docs", DOCS)


@pytest.fixture
def ask(docs):
    """Calls a tool of one long-lived server through the SDK's client."""
    server = create_server(docs)

    def ask(tool, *, fails=False, **arguments):
        async def session():
            async with Client(server) as client:
                return await client.call_tool(tool, arguments)

        result = anyio.run(session)
        assert result.is_error == fails, result.content
        return result.content[0].text

    return ask


def test_the_sdks_client_finds_five_read_only_tools_on_stdio(docs):
    async def session():
        command = StdioServerParameters(command="oxflow-wiki", args=["mcp"], cwd=docs, env=dict(os.environ))
        async with Client(command) as client:
            return (await client.list_tools()).tools, await client.call_tool("search", {"query": "cents"})

    tools, result = anyio.run(session)
    assert [tool.name for tool in tools] == [
        "search",
        "recall",
        "get_record",
        "get_chat",
        "branch_context",
        "why",
        "readout",
    ]
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert "decisions/0001-use-cents.md" in result.content[0].text


def test_claude_code_calls_the_server_that_install_registered(tmp_path, docs):
    code, tool = commit(tmp_path / "code"), "mcp__oxflow-wiki__why"
    with StandIn() as model:
        run("oxflow-hooks", "install", code, "--root", docs, env=model.env)
        turns = (call(tool, path="src/export.py"), say("Cents."))
        model.chat(code, "Why integers?", *turns, args=["--allowedTools", tool], env={"OXFLOW_CAPTURE": "off"})
    assert "decisions/0001-use-cents.md" in json.dumps(model.tool_results)


@pytest.mark.parametrize(
    ("tool", "arguments", "text", "source"),
    [
        ("search", {"query": "quoting kind:session"}, "Added quoting.", "status/sessions/2026-04-21-quoting-ada.md"),
        ("get_record", {"key": "Story 8.2"}, "A comma in a name is quoted.", "planning-artifacts/epics.md"),
        ("branch_context", {"branch": BRANCH}, "Wrote the writer.", "status/sessions/2026-04-20-writer-ada.md"),
        ("why", {"path": "export.py"}, "Keep money in cents", "decisions/0001-use-cents.md"),
        ("readout", {"from_date": "2026-04-19", "to_date": "2026-04-22"}, "2026-04-19", "status/reviews/7-totals.md"),
    ],
)
def test_every_answer_cites_its_source_and_holds_nothing_private(ask, tool, arguments, text, source):
    answer = ask(tool, **arguments)
    assert text in answer
    assert source in answer
    assert "leaving" not in answer


def test_the_branch_is_the_one_checked_out_unless_another_is_named(ask, docs):
    git(commit(docs), "switch", "-qc", BRANCH)
    assert "Wrote the writer." in ask("branch_context")
    assert "has no recap" in ask("branch_context", branch="no\0such")


@pytest.mark.parametrize("key", ["decision/3", "decision/003", "ADR-003", "decisions/0003-use-csv.md"])
def test_a_record_comes_with_its_links(ask, key):
    answer = ask("get_record", key=key)
    assert "CSV opens everywhere." in answer
    assert "- produced: session/2026-04-20-writer-ada" in answer


def test_an_anchor_gives_one_section(ask, docs):
    text = "Use quince.\n\n## Consequences\n\nJam sets.\n\n### Later\n\nJelly.\n\n## Notes\n\nPears."
    write(docs, {"decisions/0005-fruit.md": decision("Fruit", "accepted", text)})
    assert "> Jam sets. (#consequences)" in ask("search", query="jam")
    for key in ("decision/5", "ADR-005", "decisions/0005-fruit.md"):
        assert ask("get_record", key=f"{key}#consequences").endswith(
            ")\n\n## Consequences\n\nJam sets.\n\n### Later\n\nJelly."
        )
    assert "consequences, later, notes" in ask("get_record", key="ADR-5#nope", fails=True)
    assert ask("get_record", key="PR #7") == ask("get_record", key="PR#7") == ask("get_record", key="review/7")


def test_a_story_comes_with_criteria_that_only_its_epic_lists(ask, docs):
    write(docs, {"implementation-artifacts/8-2-export.md": "# Story 8.2: Export\n\nStatus: done\n\nNotes."})
    assert "A comma in a name is quoted." in ask("get_record", key="story/8.2")


@pytest.mark.parametrize("key", ["../outside.md", ".env", "knowledge/pay.md", "knowledge/pay", ""])
def test_only_a_published_record_can_be_read(ask, docs, key):
    write(docs, {"../outside.md": "plum", ".env": "plum", "knowledge/pay.md": "---\nprivate: true\n---\nplum"})
    assert "No record is called" in ask("get_record", key=key, fails=True)
    assert "Nothing matches" in ask("search", query="plum")


def test_edits_and_settings_count_without_a_restart(ask, docs):
    assert "Nothing matches" in ask("search", query="quince")
    write(docs, {"decisions/0005-fruit.md": decision("Fruit", "accepted", "Use quince.")})
    assert "decision/5" in ask("search", query="quince")
    write(docs, {"oxflow.toml": "[privacy"})
    assert "not valid TOML" in ask("search", query="quince", fails=True)
    write(docs, {"oxflow.toml": '[privacy]\npatterns = ["quince"]'})
    assert "quince" not in ask("get_record", key="decision/5")


@pytest.mark.parametrize(
    ("tool", "arguments"), [("search", {"query": "fruit"}), ("get_record", {"key": "knowledge/all"})]
)
def test_a_long_answer_comes_in_pages_that_lose_nothing(ask, docs, tool, arguments):
    notes = {f"knowledge/n{n}.md": f"# Fruit\nitem{n}z {'word ' * 40}" for n in range(80)}
    write(docs, notes | {"knowledge/all.md": "# All\n" + "x" * 20_000 + "\n" + "\n".join(notes.values())})
    count = int(re.search(r"\[Page 1 of (\d+)\. Call again with page=2", ask(tool, **arguments))[1])
    pages = [ask(tool, **arguments, page=number) for number in range(1, count + 1)]
    assert max(map(len, pages)) < PAGE_CHARS + 400
    assert len(set(re.findall(r"item\d+z", "".join(pages)))) == 80
    assert f"this answer has {count}" in ask(tool, **arguments, page=count + 1, fails=True)


def test_a_missing_sdk_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    result = CliRunner().invoke(main, ["mcp"])
    assert result.exit_code == 1
    assert "oxflow-wiki[mcp]" in result.stderr


def test_an_agent_searches_the_chats_and_reads_one_in_pages(docs, ask):
    filler = "".join(f"<div class='message assistant'>Reply {number}. {'Well. ' * 200}</div>" for number in range(10))
    chat = f"{filler}<div class='message user'>Ask the narwhal.</div><div class='message tool_result'>wombat</div>"
    recap = "---\nsession_id: abc\n---\n# TL;DR\n\nTalked."
    write(docs, {"status/sessions/2026-05-01-talk.md": recap, "status/sessions/html/abc.html": chat})
    key = "session/2026-05-01-talk"
    assert "Add in:chats" in ask("search", query="narwhal")
    assert re.search(rf"{key}: .*\n  Message 11: Ask the narwhal\.", ask("search", query="narwhal in:chats"))
    assert "[Page 1 of 2." in ask("get_chat", key=key)
    assert ask("get_chat", key=key, from_message=11).endswith("Messages: 11\n\n## 11. Prompt\nAsk the narwhal.")
    assert "has no full chat" in ask("get_chat", key="decision/1", fails=True)
