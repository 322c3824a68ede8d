"""What the scrubbed copy of a chat holds. The recap, the mirror and the archive are made from nothing else."""

import json

import pytest

from oxflow_brain.settings import load_settings
from oxflow_hooks.capture.scrubbing import ScrubbedChat
from support import commit, git, write
from support.chats import Chat
from support.fakes import HEX, KEY, noise, pem

PLAIN = "walrus"
"""No rule could know this for a secret, so only its source gives it away."""
VALUE = "w4lrus" + "t00th99"
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PLAIN}}


@pytest.fixture
def repo(tmp_path):
    files = {
        "oxflow.toml": "[privacy]\npatterns = ['ACME-\\d+']\n",
        "notes/pay.md": f"Public.\n\n<private>\nThe {PLAIN} is leaving us in the spring.\n</private>\n",
        "notes/reorganisation-plan.md": f"---\nprivate: true\n---\n\n# Closing the Oslo office\n\n{PLAIN}\n",
        "notes/tags.md": "Write `<private>` to hide text.\n",
    }
    return commit(tmp_path / "secrets" / "code", files)


@pytest.fixture
def scrub(repo, tmp_path):
    def scrubbed(chat, beside=None):
        transcript = chat.save(write(tmp_path / "raw", beside or {}))
        copy = ScrubbedChat(load_settings(repo), transcript, chat.id, tmp_path / "out")
        return copy.archive(tmp_path / "archived").read_text()

    return scrubbed


def attach(chat, name):
    """An `@file`, with the copies that the client makes of it."""
    file = {"type": "file", "filename": f"{chat.cwd}/{name}", "content": {"file": {"content": PLAIN}}}
    chat.add("attachment", attachment=file, rendered=[{"content": f"Result: {PLAIN}"}])
    return chat.add("api-request-blob", message={"role": "user", "content": f"Result: {PLAIN}"})


def read(chat, name, text=PLAIN):
    path = f"{chat.cwd}/{name}"
    return chat.tool("Read", f"1\t{text}", details={"file": {"filePath": path, "content": text}}, file_path=path)


LEAKS = {
    "reading .env": lambda chat: read(chat, "api/.env.local"),
    "reading secrets/": lambda chat: read(chat, "deploy/secrets/db.txt"),
    "reading a pem": lambda chat: read(chat, "tls.PEM"),
    "reading .netrc": lambda chat: read(chat, "../.netrc"),
    "reading .pgpass": lambda chat: chat.tool("Bash", PLAIN, command="cat ~/.pgpass"),
    "a copy of .netrc": lambda chat: chat.tool("Bash", PLAIN, command="cat ~/.netrc.bak"),
    "Windows' pgpass": lambda chat: read(chat, "../AppData/postgresql/pgpass.conf"),
    "coloured tags": lambda chat: chat.tool("Bash", f"<\x1b[31mprivate\x1b[m>{PLAIN}", command="make | grep private"),
    "reading prod.env": lambda chat: read(chat, "deploy/prod.env"),
    "a coloured grep -r": lambda chat: chat.tool("Bash", f"\x1b[35m.env\x1b[m:{PLAIN}", command="grep -r wal"),
    "a span in a fence": lambda chat: chat.user(f"See:\n```\n<private>\n{PLAIN}\n</private>\n```"),
    "a span in inline code": lambda chat: chat.user(f"as `<private>{PLAIN}</private>`"),
    "tags that are each in code": lambda chat: chat.user(f"`<private>` {PLAIN} `</private>`"),
    "an open span in code": lambda chat: chat.user(f"`<private>{PLAIN}`").user("</private>"),
    "a stray backtick": lambda chat: chat.user(f"it`s <private>{PLAIN}</private> in `a.py`"),
    "a span after a mention": lambda chat: chat.user(f"`<private>` is new: <private>{PLAIN}</private>"),
    "reading inside a span": lambda chat: read(chat, "notes/pay.md"),
    "reading a private doc": lambda chat: read(chat, "notes/reorganisation-plan.md"),
    "a private doc that is gone": lambda chat: read(read(chat, "gone.md"), "gone.md", "---\nprivate: true\n---\n"),
    "writing .env": lambda chat: chat.tool("Write", file_path=f"{chat.cwd}/.env", content=PLAIN),
    "editing a private doc": lambda chat: chat.edit("notes/pay.md", details={"structuredPatch": [{"lines": [PLAIN]}]}),
    "cat": lambda chat: chat.tool("Bash", PLAIN, command="cat <.env|head"),
    "a failing command": lambda chat: chat.tool("Bash", PLAIN, failed=True, command="source './.env' && run"),
    "cd first": lambda chat: chat.tool("Bash", PLAIN, command="cd secrets && cat db"),
    "a glob": lambda chat: chat.tool("Bash", PLAIN, command="tail -n2 notes/*.md"),
    "grep -r": lambda chat: chat.tool("Bash", f"./.env:1:{PLAIN}", command="grep -rn wal"),
    "the Grep tool": lambda chat: chat.tool("Grep", f"notes/pay.md:4:{PLAIN}", pattern="wal"),
    "searching secrets/": lambda chat: chat.tool("Grep", PLAIN, pattern="wal", path="secrets"),
    "an MCP tool's list of files": lambda chat: chat.tool("mcp__fs__read", PLAIN, paths=["a.txt", ".env"]),
    "a file address": lambda chat: chat.tool("mcp__web__open", PLAIN, uri=f"file://{chat.cwd}/notes/pay.md"),
    "a diff": lambda chat: chat.tool("Bash", f"--- a/.env\n+++ b/.env\n+{PLAIN}", command="git diff"),
    "a typed command": lambda chat: chat.user("<bash-input>cat .env</bash-input>").user(f"<bash-stdout>{PLAIN}"),
    "an attached .env": lambda chat: attach(chat, ".env"),
    "an attached private doc": lambda chat: attach(chat, "notes/pay.md"),
    "a span": lambda chat: chat.user(f"a <PRIVATE>{PLAIN}</PRIVATE> b"),
    "an open span": lambda chat: chat.user([{"type": "text", "text": text} for text in ("<private>", PLAIN)]).user(
        "</private>"
    ),
    "an open span in a reply": lambda chat: chat.agent("<private>", id_="m").agent(PLAIN, id_="m").agent("</private>"),
    "a span that the agent tries to close": lambda chat: (
        chat.user("<private>").agent("Until </private>, then.").tool("Bash", PLAIN, command=PLAIN).user("</private>")
    ),
    "the developer's instructions": lambda chat: chat.add(
        "attachment", attachment={"type": "nested_memory", "content": {"content": PLAIN}}
    ),
    "an attachment of a new kind": lambda chat: chat.add("attachment", attachment={"type": "novel", "text": PLAIN}),
    "reading CLAUDE.local.md": lambda chat: read(chat, "CLAUDE.local.md"),
    "a personal note": lambda chat: chat.tool("Write", file_path="~/.claude/projects/a/memory/me.md", content=PLAIN),
    "terraform's variables": lambda chat: read(chat, "terraform.tfvars"),
    "a pasted image": lambda chat: chat.user([IMAGE]),
    "an image from a tool": lambda chat: chat.tool("Read", [IMAGE], details={"file": {"base64": PLAIN}}),
    "a data address": lambda chat: chat.user(f"![](data:image/png;base64,{PLAIN * 4})"),
    "a cut copy of a prompt": lambda chat: chat.add("last-prompt", lastPrompt=PLAIN),
}


@pytest.mark.parametrize("leak", LEAKS.values(), ids=LEAKS)
def test_what_no_rule_could_find_is_dropped_by_its_source(repo, scrub, leak):
    text = scrub(leak(Chat(repo)).agent("Still here."))
    assert PLAIN not in text
    assert "Still here." in text


def test_what_the_chat_repeats_from_such_sources_goes_too(repo, scrub):
    chat = Chat(repo).agent(f"It might be {VALUE}.")
    read(chat, ".env", f"DB_LOGIN={VALUE}\nMODE=development\n")
    read(chat, "notes/pay.md", "Public.")
    read(chat, "notes/reorganisation-plan.md", "")
    chat.user("<private>Project Narwhal</private>")
    text = scrub(
        chat.agent(f"Project Narwhal, in development: The {PLAIN} is leaving us in the spring. Closing the Oslo office")
    )
    assert not [word for word in (VALUE, PLAIN, "Narwhal", "Oslo", "reorganisation") if word in text]
    assert "in development" in text


@pytest.mark.parametrize(
    ("span", "value"),
    [
        ("4821", "4821"),
        ("bo", "Bo"),
        ("\nwalrus\n", "walrus"),
        ("the PIN is 4821.", "4821"),
        ("user: ada\npassword: 'walrus'", "walrus"),
        ("blue_fox", "blue\\_fox"),
        ("se", "se"),  # Part of a word outside the span.
        ("my password is walrus again", "walrus"),
        ("pw is p@ss!word", "p@ss\\!word"),
        ("user: bob, role: walrus, ok", "walrus"),
        ('{"pet": "walrus", "x": 1}', "walrus"),
        ("say `walrus` there", "walrus"),
        ("mail bob@acme.io now", "bob@acme.io"),
        ("salary 85,000 a year", "85,000"),
        ("host 10.2.3.4 port 22", "10.2.3.4"),
        pytest.param("a long log\n" * 40 + "pin: 4821", "4821", id="long"),
    ],
)
def test_a_short_private_value_goes_where_the_reply_repeats_it(repo, scrub, span, value):
    chat = Chat(repo).user(f"Use `<private>{span}</private>`").agent(f"I used {value}, in box 148210.")
    used = scrub(chat).partition("I used ")[2].partition(", in box 148210.")[0]
    assert ("[REDACTED:quoted]" in used, value.split("@")[-1] in used, len(used) < 60) == (True, False, True)


@pytest.mark.parametrize(
    "arguments",
    [
        {"name": PLAIN},
        {"id": PLAIN},
        {"values": {PLAIN: 1}},
        {"pin": 918273},
        {"command": f"mysqladmin -p{PLAIN}"},
        {"command": f"printf 'ada\\n{PLAIN}'"},
    ],
)
def test_a_short_private_value_goes_from_any_argument_of_a_tool(repo, scrub, arguments):
    call = {"type": "tool_use", "id": "t", "name": "mcp__crm__add", "input": arguments | {"limit": 20}}
    text = scrub(Chat(repo).user(f"<private>{PLAIN}</private> <private>918273</private>").agent([call]))
    assert (PLAIN in text, '"pin":918273' in text, "mcp__crm__add" in text, '"limit":20' in text) == (0, 0, 1, 1)


@pytest.mark.parametrize(("span", "value"), [("9182", "9182"), (VALUE, VALUE), (f"password: {PLAIN}", PLAIN)])
def test_a_value_that_a_tool_printed_in_a_span_goes_where_the_reply_repeats_it(repo, scrub, span, value):
    chat = Chat(repo).tool("Bash", f"a <private>{span}</private>", command="make").agent(f"It is {value} now.")
    assert "It is [REDACTED:quoted] now." in scrub(chat)


def test_a_log_keeps_its_colours_around_a_span(repo, scrub):
    assert r"\u001b[32mok  done" in scrub(
        Chat(repo).tool("Bash", "\x1b[32mok <private>a</private> done", command="make")
    )


def test_common_words_near_the_tags_stay_in_the_rest_of_the_chat(repo, scrub):
    chat = Chat(repo).user("Between `<private>` and `</private>`: <private>the password is the same</private>")
    chat.tool("Bash", 'assert cut("<private>text</private>")', command="make")
    read(chat, ".env", "POSTGRES_PASSWORD=postgres\n")
    assert "Both the text and postgres." in scrub(chat.agent("Both the text and postgres."))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".netrc", "machine a login b password {}"),
        (".netrc", 'machine a password "{}" login b'),
        (".netrc", "default\n  password {}\n  login b"),
        (".pgpass", "db:*:app:b:{}"),
        (".pgpass", "db:5432:app:b:{}\r\n"),
        ("prod.env", "MODE=live\nDB_PASSWORD={}\n"),
    ],
)
def test_a_password_from_a_login_file_goes_where_the_reply_repeats_it(repo, scrub, name, text):
    assert PLAIN not in scrub(Chat(repo).tool("Bash", text.format(PLAIN), command=f"cat ~/{name}").agent(PLAIN))


def test_every_string_of_every_file_is_redacted(repo, scrub):
    chat = Chat(repo).user(f"use {KEY}").add("novel", deep={"list": [{KEY: f"ACME-42 {KEY}"}], "password": VALUE})
    chat.edit("a.py", details={"structuredPatch": [{"lines": [f"+{line}" for line in pem().split("\n")]}]})
    agent = json.dumps({"type": "user", "sessionId": chat.id, "message": {"content": f"subagent {KEY}"}})
    beside = {
        f"{chat.id}/subagents/agent-a.jsonl": agent,
        "agent-old.jsonl": agent,
        "agent-of-another-chat.jsonl": agent.replace(chat.id, "another"),
        f"{chat.id}/tool-results/long.txt": f"side file {KEY}",
    }
    text = scrub(chat, beside)
    assert not [secret for secret in (KEY, "ACME-42", VALUE, pem().split("\n")[2]) if secret in text]
    assert (text.count("subagent [REDACTED"), text.count("side file [REDACTED")) == (2, 1)


def test_the_side_file_of_a_withheld_command_is_withheld(repo, scrub):
    chat = Chat(repo)
    chat.tool("Bash", f"Saved to: /x/{chat.id}/tool-results/b1.txt", command="cat .env; seq 99999")
    chat.tool("Read", PLAIN, file_path=f"/x/{chat.id}/tool-results/b1.txt")
    beside = {"b1.txt": PLAIN, "b2.txt": f"a.py:1:fine\n.env:1:{PLAIN}"}
    assert PLAIN not in scrub(chat, {f"{chat.id}/tool-results/{name}": text for name, text in beside.items()})


def test_ordinary_work_survives_and_homes_are_shortened(repo, scrub):
    chat = Chat(repo)
    kept = [git(repo, "rev-parse", "HEAD"), chat.id, "src/export_estimate_v2.py", "`<private>` is a tag"]
    chat.user(" ".join([*kept, noise(40, HEX), "/Users/ada/work/app.py"]))
    chat.tool("Bash", "env is fine", command="node -e 'process.env.CI' && grep -r process.env && cat notes/tags.md")
    text = scrub(read(chat, "src/environment.py", "so is this"))
    assert [part for part in (*kept, "~/work/app.py", "env is fine", "so is this") if part not in text] == []
    assert noise(40, HEX) not in text


def test_a_value_from_a_key_file_goes_whatever_printed_it(repo, scrub):
    write(repo, {".env": "SMTP_LOGIN=blue204817-River\nREGION=us-east-1\nPORT=5432\n"})
    shown = "SMTP_LOGIN: {}, REGION: us-east-1, PORT: 5432"
    chat = Chat(repo).tool("Bash", shown.format("blue204817-River"), command="docker compose config")
    assert shown.format("[REDACTED:quoted]") in scrub(chat)


def test_records_that_arrive_after_the_survey_wait_for_the_next_capture(repo, scrub, tmp_path, monkeypatch):
    chat = Chat(repo).user("first")
    grow = lambda *_: chat.tool("Bash", PLAIN, command="cat .env").save(tmp_path / "raw") and None  # noqa: E731
    monkeypatch.setattr("oxflow_hooks.capture.scrubbing.commit_lookup", grow)
    assert PLAIN not in scrub(chat)


def test_records_of_any_shape_are_survived(repo, scrub):
    chat = Chat(repo).add("user", message=None).add("assistant", message={"content": [7, {"type": "tool_use"}]})
    chat.add(["odd"], attachment="text", cwd=3).tool("Read", file_path="a\0b").tool(
        "Bash", command="cat a\0*.md ~nobody/x"
    )
    nested = json.loads("[" * 400 + "]" * 400)
    assert scrub(chat.add("user", message={"content": nested})).count("\n") == len(chat.records)


def test_a_switch_or_a_state_beside_a_secrets_name_stays_in_the_rest_of_the_chat(repo, scrub):
    chat = Chat(repo).user("<private>Ada's token was expired\ndebug: false</private>")
    read(chat, ".env", "REQUIRE_PASSWORD=true\nCACHE_BYPASS=admins\n")
    reply = "It returns True for admins, or false once expired."
    assert reply in scrub(chat.agent(reply))
