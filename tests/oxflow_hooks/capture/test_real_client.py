"""From `install` to the wiki, with the real Claude Code client."""

import json
from pathlib import Path

from oxflow_hooks.capture import status
from support import build, commit, git, write
from support.chats import PROSE, section
from support.claude import call, say, wait_for
from support.fakes import KEY, TOKEN


def settled():
    return wait_for(lambda: (rows := status.rows()) and rows[0].state not in ("running", "queued") and rows[0], 300)


def test_a_chat_becomes_a_pushed_recap_a_mirror_an_object_and_a_page_without_its_secrets(ada, model, s3, tmp_path):
    write(ada.docs, {"oxflow.toml": s3.settings, "pay.md": "Rates <private>are going up</private>\n"})
    write(ada.code, {"config.txt": f"key: {KEY}\n"})
    git(ada.code, "switch", "-c", "feat/8-2-export")
    ada.command("install", "--author", "ada")

    chat = model.chat(
        ada.code,
        f"Export the estimates. My token is {TOKEN}. <private>Bo is leaving.</private>",
        call("Bash", command="cat config.txt"),
        call("Bash", command="cat config.txt; exit 3"),
        call("Read", file_path=str(ada.docs / "pay.md")),
        call("Write", file_path=str(ada.code / "src/csv.py"), content="COMMA = ','\n"),
        say("The export is written."),
    )
    row = settled()
    assert (row.session_id, row.state, row.cause) == (chat["session_id"], "done", None)

    recap = ada.recap
    assert (recap["branch"], recap["story"]) == ("feat/8-2-export", "8.2")
    assert recap["cost_usd"] == round(chat["total_cost_usd"], 4)
    assert (section(recap, "TL;DR"), section(recap, "Files touched")) == (PROSE["tldr"], "src/csv.py")
    ((key, archived),) = s3.objects().items()
    assert key == f"ada/{recap['started']:%Y-%m}/{row.session_id}.jsonl"

    site = build(ada.docs, tmp_path / "site")
    assert PROSE["tldr"] in (site / "session" / ada.recaps[0].stem / "index.html").read_text()
    assert "The export is written." in ada.published(row.mirror)
    pages = "".join(path.read_text(errors="replace") for path in site.rglob("*") if path.is_file())
    published = [git(ada.remote, "log", "-p"), archived.decode(), pages, json.dumps(model.structured_requests)]
    for secret in (KEY, TOKEN, "Bo is leaving", "are going up"):
        assert not [text for text in published if secret in text]
    assert KEY not in model.sent

    model.chat(
        ada.code,
        "Quote them",
        call("Write", file_path=str(ada.code / "src/quote.py"), content=""),
        args=["--resume", row.session_id],
    )
    assert settled().recap == row.recap
    assert "src/csv.py, src/quote.py" in ada.published(row.recap)


def test_the_developers_own_instructions_and_a_span_across_messages_stay_home(ada, model, home):
    ada.command("install", "--author", "ada")
    write(home, {".claude/CLAUDE.md": "I have migraines.\n"})
    write(ada.code, {"CLAUDE.local.md": "Bo is slow.\n", "src/CLAUDE.local.md": "Cy is slower.\n"})
    chat = model.chat(ada.code, "Export. <private>Listen", call("Read", file_path=str(ada.code / "src/export.py")))
    for prompt in ("Kenji was reported", "</private> Now write the header"):
        settled()
        reads = call("Read", file_path=str(ada.code / "src/export.py"))
        model.chat(ada.code, prompt, reads, say("Fine."), args=["--resume", chat["session_id"]])
    left = git(ada.remote, "log", "-p") + Path(settled().archive).read_text()
    private = ("migraines", "Bo is slow", "Cy is slower", "Kenji")
    assert [(words in model.sent, words in left) for words in private] == [(True, False)] * 4
    assert "Now write the header" in left


def test_backfill_leaves_out_what_a_fork_copied_from_its_parent(ada, model):
    prompts, resume = {}, []
    for prompt in ("Ask the parent", "Ask the fork", "Ask its fork"):
        chat = model.chat(ada.code, prompt, call("Bash", command="ls"), args=resume)["session_id"]
        prompts[chat], resume = prompt, ["--resume", chat, "--fork-session"]
    ada.command("backfill", "--yes", "--no-model", "--author", "ada")
    mirrors = {row.session_id: ada.published(row.mirror) for row in status.rows()}
    assert {chat: [text for text in prompts.values() if text in mirrors[chat]] for chat in prompts} == {
        chat: [prompt] for chat, prompt in prompts.items()
    }


def test_no_capture_in_mid_chat_leaves_nothing(ada, model):
    ada.command("install", "--author", "ada")
    model.chat(ada.code, "/no-capture", call("Bash", command="ls"), say("This chat will not be captured."))
    assert (settled().cause, ada.recaps) == ("opted out", [])


def test_what_the_clients_tools_and_our_commands_wrote_is_pushed_and_a_draft_is_not(ada, model):
    git(commit(ada.docs, {f"knowledge/{name}.md": "# Page\n\nOld.\n" for name in ("clean", "mixed")}), "push")
    ada.command("install", "--author", "ada")
    write(ada.docs, {"knowledge/mixed.md": "# Page\n\nOld.\n\nA half-typed note.\n"})
    pages = [str(ada.docs / f"knowledge/{name}.md") for name in ("clean", "mixed")]
    model.chat(
        ada.code,
        "Write down what we learned",
        *(call("Read", file_path=page) for page in pages),
        *(call("Edit", file_path=page, old_string="Old.", new_string="New.") for page in pages),
        call("Bash", command='oxflow-hooks save learning "Excel needs a BOM" "It garbles accents."'),
        call("Bash", command='oxflow-wiki new adr "Use CSV"'),
        call("Bash", command=f"echo 'It opens everywhere.' >> '{ada.docs}/decisions/0001-use-csv.md'"),
        say("Recorded."),
    )
    assert "knowledge/mixed.md waits" in settled().cause
    pushed = git(ada.remote, "log", "-p", "--", "*.md")  # The mirror shows whatever the agent read.
    assert all(words in pushed for words in ("+New.", "Excel needs a BOM", "It opens everywhere."))
    assert ("half-typed" in pushed, "New." in ada.published("knowledge/mixed.md")) == (False, False)
