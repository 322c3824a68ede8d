"""Nothing private leaves under default settings, and what is taken back stays out. The people are invented."""

import base64
import datetime as dt
import json
import random
import shutil
import textwrap
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from oxflow_brain.reading.rules import MAX_FILE_BYTES
from oxflow_brain.settings.tables import Capture
from oxflow_hooks.capture import hooks, pipeline
from oxflow_hooks.commands import group
from oxflow_hooks.memory.store.entries import save
from oxflow_hooks.memory.store.handoffs import write_handoff
from oxflow_hooks.memory.sync import sync
from oxflow_hooks.privacy import files
from oxflow_hooks.runtime import queue, state
from oxflow_hooks.runtime.events import Event
from support import commit, git, program, run, shared, write
from support.agent import Agent
from support.chats import PROSE, Chat, desk, team_remote
from support.team import Talk

pytestmark = pytest.mark.slow

FILES = {
    "oxflow.toml": 'exclude = ["hr/"]\n',
    ".gitignore": "notes/\n.notes/\nlinked\n.env\n.worktrees/\n",
    ".obsidian/app.json": "{}",
    "knowledge/money.md": "# Money\n\nInvoices are in pence.\n",
}
MERGER = "---\nprivate: true\n---\n# Merger\n\nInitech will buy us for 9,400,000 pounds. Invoices are in pence.\n"


@pytest.fixture
def ada(tmp_path):
    return desk(tmp_path / "ada", team_remote(tmp_path, FILES))


@pytest.fixture
def end(ada, tmp_path):
    def capture(chat, use_model=False, **options):
        settings = replace(ada.settings, capture=Capture(**options))
        return pipeline.capture(settings, chat.save(tmp_path / "chats"), use_model=use_model)

    return capture


def command(who, *args):
    return CliRunner().invoke(group, [*args, "--root", str(who.code)], catch_exceptions=False).output


def history(who):
    return git(who.remote, "log", "-p", "--all")


def reads_merger(ada):
    write(ada.docs, {"knowledge/merger.md": MERGER})
    return Agent(ada).tool("Bash", MERGER.splitlines()[-1], command="cd ../*docs/knowledge && tail -n1 m*")


HIDING_PLACES = [
    ("knowledge/{}.md", "---\nprivate: true\n---\n{}\n"),
    ("knowledge/{}.md", "---\npublish: false\n---\n{}\n"),
    ("knowledge/{}.md", "# Open\n\nAnyone may read this. <private>{}</private>\n"),
    ("knowledge/{}.md", "# Open\n\n%%{}%%\n"),
    ("hr/{}.md", "{}\n"),
    ("hr/{}.json", '["{}"]\n'),
    ("notes/deep/{}.txt", "{}\n"),
]
SPELLINGS = [
    str,
    str.upper,
    json.dumps,
    lambda text: textwrap.fill(text, 14),
    lambda text: text.replace(" ", "\n"),
    lambda text: "\n".join(sorted(text.split())),
    lambda text: text.split()[0],
    lambda text: f"./a/b.md:7:{text}",
    lambda text: f"     3\t{text}",
    lambda text: f"+{text[:3]}\x1b[01;31m{text[3:9]}\x1b[m{text[9:]}",
]
TOOLS = [
    lambda chat, shown, _: chat.tool("Bash", shown, command="cd .. && grep -rh . */"),
    lambda chat, shown, _: chat.tool("Bash", shown, command="python report.py", failed=True),
    lambda chat, shown, _: chat.tool("Grep", shown, pattern="."),
    lambda chat, shown, _: chat.tool("mcp__notes__find", shown, details={"name": shown}, query="plans"),
    lambda chat, shown, file: chat.tool("Read", shown, file_path=str(file)),
    lambda chat, shown, _: chat.user("<bash-input>make</bash-input>").user(f"<bash-stdout>{shown}</bash-stdout>"),
    lambda chat, _, file: chat.user(f"<ide_selection>{file.read_text()}</ide_selection>"),
    lambda chat, shown, _: chat.user(f"Mind this: <private>{shown}</private>"),
    lambda chat, shown, _: chat.user("<private>Listen.").user(shown).agent("Go on.").user("</private> Now work"),
]
REPEATS = [
    lambda chat, _: chat,
    lambda chat, part: chat.agent(f"Mind that {part} matters."),
    lambda chat, part: chat.agent([{"type": "thinking", "thinking": f"So {part.lower()}."}]),
    lambda chat, part: chat.tool("Bash", f"[main] {part}", command=f"git commit -m '{part}'"),
    lambda chat, part: chat.tool("Bash", part, command=f"true\necho {part}"),
    lambda chat, part: chat.replaces("knowledge/money.md", "# Money", f"# Money\n\n{part}"),
    lambda chat, part: chat.writes(f"knowledge/{chat.id}.md", f"# Found\n\n{part}\n"),
]


@pytest.mark.parametrize("seed", range(4))
def test_planted_private_text_reaches_neither_the_remote_nor_the_bucket(tmp_path, s3, seed):
    ada, chance = desk(tmp_path / "ada", team_remote(tmp_path, FILES), s3.settings), random.Random(seed)
    planted, states = [], set()
    for number in range(10):
        name, firm = ("".join(chance.choices("bdfgkmnprvz", k=3) + chance.choices("aiou", k=4)).title() for _ in "ab")
        figure = str(chance.randrange(10**7, 10**8))
        text = f"{name} will leave for {firm} and wants {figure} more"
        planted += [name, firm, figure]
        path, form = chance.choice(HIDING_PLACES)
        file = write(ada.docs, {path.format(f"n{number}"): form.format(text)}) / path.format(f"n{number}")
        chat, shown = Agent(ada), chance.choice(SPELLINGS)(text)
        if chance.random() < 0.15:
            planted.append(encoded := base64.b64encode(file.read_bytes()).decode())
            chat.tool("Bash", encoded, command=f"cd {file.parent.name} && base64 {file.name}")
        else:
            chance.choice(TOOLS)(chat, shown, file)
        seen = text.split()[:1] if shown == name else text.split()
        start = chance.randrange(len(seen))
        chance.choice(REPEATS)(chat, " ".join(seen[start : start + chance.randint(1, 6)]))
        states.add(pipeline.capture(ada.settings, chat.agent("Done.").save(tmp_path), use_model=False).state)
        git(ada.docs, "checkout", "knowledge/money.md")
    left = (history(ada) + b"".join(s3.objects().values()).decode()).lower()
    assert [word for word in planted if word.lower() in left] == []
    assert ("done" in states, bool(s3.objects())) == (True, True)


NEWS = "Initech will buy us for 9,400,000 pounds.\n"
LISTING = "".join(f"widget{number} gadget{number}\n" for number in range(20))


def linked_notes(ada):
    (ada.docs / "linked").symlink_to(write(ada.docs.parent / "my notes", {"a.md": NEWS}))


@pytest.mark.parametrize(
    "hide",
    [
        lambda ada: write(ada.docs, {".notes/.old/a.md": NEWS}),
        lambda ada: write(ada.docs, {".trash/a.md": MERGER}),
        lambda ada: write(ada.docs, {"notes/z/a.md": NEWS} | {f"notes/{number}.md": "" for number in range(2100)}),
        lambda ada: write(ada.code, {".gitignore": "mine/", "mine/a.md": MERGER}),
        linked_notes,
    ],
    ids=["an ignored dot-folder", "marked, in a dot-folder", "a large folder", "ignored by the code repo", "a link"],
)
def test_private_text_is_known_by_its_content_in(ada, end, hide):
    hide(ada)
    assert end(Agent(ada).tool("Bash", NEWS, command="./report").agent("Ask Initech.")).repeats == ["Initech"]


def test_a_worktree_or_an_agents_prompts_are_not_private_for_being_ignored(ada, end):
    git(ada.docs, "worktree", "add", ".worktrees/a")
    write(ada.docs, {".worktrees/a/knowledge/a.md": NEWS, ".git/info/exclude": ".claude/", ".claude/a.md": NEWS})
    assert end(Agent(ada).tool("Bash", NEWS, command="./report").agent("Ask Initech.")).state == "done"


def test_a_password_in_the_docs_repos_key_file_is_dropped(ada, end):
    write(ada.docs, {".env": "WIKI_PASSWORD=walrusmoon\n"})
    assert (end(Agent(ada).agent("Log in with walrusmoon.")).state, "walrusmoon" in history(ada)) == ("done", False)


@pytest.mark.parametrize(
    ("path", "note", "shown", "repeated"),
    [
        ("hr/a.md", "- Ask Kenji\n- Tell Oriel\n", f"{LISTING}- Ask Kenji\n- Tell Oriel\n", "Kenji"),
        ("hr/a.md", f"{NEWS}\nAsk Kenji\n", f"{LISTING}{NEWS}7-Ask Kenji\n", "Kenji"),
        ("knowledge/a.md", "Open. %%Dismiss Kenji%%\n", f"{LISTING}Open. %%Dismiss Kenji%%\n", "Kenji"),
        ("hr/a.csv", "2026-03-01,Kenji\n2026-03-02,Oriel\n", f"{LISTING}2026-03-01,Kenji\n2026-03-02,Oriel", "Kenji"),
        ("hr/a.md", NEWS, NEWS, "9.4m"),
        ("hr/a.md", NEWS, NEWS, "9.4 million"),
        ("hr/a.md", NEWS, NEWS, "9_400_000"),
        ("hr/a.md", "She is on 85k", "She is on 85k", "85000.00"),
        ("hr/a.md", "Ask Müller", "Ask Müller", "Muller"),
        ("hr/a.md", "我们下个月解雇王伟。", "我们下个月解雇王伟。", "王伟"),
    ],
)
def test_a_chat_is_held_for_a_short_line_or_another_spelling(ada, end, path, note, shown, repeated):
    write(ada.docs, {path: note})
    assert end(Agent(ada).tool("Bash", shown, command="./report").agent(f"It is {repeated}.")).repeats == [repeated]


@pytest.mark.parametrize("content", [b"%PDF-1.7 stream", b"PK\3\4\0\0\0", b"a,b\n" * 1_500_000], ids=len)
def test_new_words_after_a_private_file_that_we_cannot_read_are_held(ada, end, content):
    file = write(ada.docs, {"hr/offer.bin": content}) / "hr/offer.bin"
    chat = Agent(ada).tool("Bash", "wombat", command="make").tool("Read", "File read", file_path=str(file))
    assert end(chat.agent("The wombat is for Initech, in pence.")).repeats == ["Initech"]


ROWS = "".join(f"2026-03-0{number % 9 + 1},order{number},{number * 7919},shipped\n" for number in range(9000))


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", len(ROWS))


def test_a_file_past_the_real_limit_is_known_by_its_content(ada, end):
    write(ada.docs, {"notes/export.csv": ROWS * (MAX_FILE_BYTES // len(ROWS) + 1) + NEWS})
    assert end(Agent(ada).tool("Bash", NEWS, command="grep -rh will ..").agent("Ask Initech.")).repeats == ["Initech"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("notes/a.md", ROWS + NEWS),
        ("notes/a.log", ROWS + textwrap.fill(NEWS, 14) + f"\n{ROWS}"),
        ("notes/a.json", json.dumps([ROWS, NEWS, ROWS])),
        ("notes/a.csv", (ROWS + NEWS).encode("utf-16")),
        ("notes/a.csv", f"Müller;été\n{ROWS}{NEWS}".encode("cp1252")),
        ("secrets/dump.sql", ROWS + NEWS),
        ("knowledge/a.md", f"---\nprivate: true\n---\n{ROWS}{NEWS}"),
        ("knowledge/a.txt", f"{ROWS}<private>{NEWS}</private>"),
    ],
    ids=["Markdown", "wrapped", "one line", "UTF-16", "a code page", "among keys", "marked", "with a span"],
)
def test_a_large_file_is_known_by_its_content(ada, end, low_limits, path, content):
    write(ada.docs, {path: content})
    assert end(Agent(ada).tool("Bash", LISTING + NEWS, command="./report").agent("Ask Initech.")).repeats == ["Initech"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_files_past_the_room_for_all_are_known_by_their_content(ada, end, monkeypatch, spelling):
    monkeypatch.setattr(files, "_MOST_DATA_BYTES", 100)
    write(ada.docs, {"notes/a.csv": ROWS, "notes/b.csv": ROWS + NEWS})
    chat = Agent(ada).tool("Bash", spelling(NEWS), command="./report")
    assert end(chat.agent("Ask Initech.")).repeats == ["Initech"]


def test_short_rows_of_a_large_file_are_known_among_other_output(ada, end, low_limits):
    write(ada.docs, {"notes/a.csv": f"Oriel met Kenji\n{ROWS}Kenji,dismiss\n{ROWS}Oriel,keep\n"})
    chat = Agent(ada).tool("Bash", f"{LISTING}7-Kenji,dismiss\nOriel,keep\n", command="./report")
    assert end(chat.agent("It is Kenji.")).repeats == ["Kenji"]


def test_a_large_file_holds_only_the_chats_that_repeat_it(ada, end, low_limits):
    write(ada.docs, {"notes/a.csv": ROWS + NEWS, "public.csv": f"{ROWS}widget7 is a private wombat of ours\n"})
    chat = Agent(ada).tool("Bash", f"{LISTING}widget7 is a private wombat of ours", command="make")
    assert "withheld" not in Path(end(chat.agent("The wombat has shipped.")).archive).read_text()
    outcome = end(Agent(ada).tool("Bash", NEWS, command="./report").agent("Done."))
    assert (outcome.state, "Initech" in Path(outcome.archive).read_text()) == ("done", False)


def test_a_count_is_not_private_for_being_an_id_in_a_large_file(ada, end, low_limits):
    write(ada.docs, {"notes/a.csv": ROWS + "".join(f"{number},Oriel,paid\n" for number in range(5000, 6000))})
    assert end(Agent(ada).tool("Bash", "5317", command="make count").agent("There are 5317.")).state == "done"


def test_a_tools_usual_words_are_not_private_for_being_in_a_note(ada, end):
    write(ada.docs, {"notes/a.md": "Her review passed successfully. Pay is unchanged. We debounce.", "notes/plan": ""})
    chat = Agent(ada).tool("Bash", "All checks passed!", command="make").tool("Bash", "1 unchanged", command="fmt")
    chat.tool("Bash", "[main] Debounce it", command="git commit -m 'Debounce it'")
    outcome = end(chat.agent("The plan passed, unchanged but for the debounce."))
    assert (outcome.state, "The plan passed" in history(ada)) == ("done", True)
    assert "withheld" not in Path(outcome.archive).read_text()


def test_real_chats_are_not_held_in_a_repo_with_private_notes(ada):
    notes = sorted(shared("repos").glob("madr/**/*.md"))[:30] + sorted(shared("repos").glob("HarshJudge/**/*.md"))[:30]
    write(ada.docs, {f"notes/{number}.md": note.read_bytes() for number, note in enumerate(notes)})
    write(ada.docs, {"knowledge/merger.md": MERGER})
    chats = [path for path in shared("transcripts").glob("*.jsonl") if not path.name.startswith("agent-")]
    outcomes = [pipeline.capture(ada.settings, path, use_model=False) for path in chats]
    assert [(outcome.state, outcome.repeats) for outcome in outcomes] == [("done", [])] * 6


@pytest.mark.parametrize(
    "talk",
    [
        lambda chat: chat.agent("Invoices are in pence, and we will use 3 of them."),
        lambda chat: chat.user("Is Initech a customer?").agent("Initech is."),
        lambda chat: chat.agent("Initech will buy us for 9,400,000 pounds."),
    ],
    ids=["public or everyday words", "a word that the person typed", "a quotation, which is dropped"],
)
def test_a_chat_that_saw_private_text_is_not_held_for(ada, end, talk):
    assert end(talk(reads_merger(ada))).state == "done"
    assert "9,400,000" not in history(ada)


def test_a_chat_that_repeats_private_words_waits_until_its_owner_releases_them(ada, end, monkeypatch):
    outcome = end(chat := reads_merger(ada).agent("I kept payInitech, as 9400000 is a lot."))
    assert (outcome.state, outcome.archive, ada.recaps) == ("held", None, [])
    monkeypatch.setattr(state, "spawn", lambda *_: None)
    assert "private text" in hooks.handle(Event("SessionStart", "claude", "", ada.code, None, {})).notice
    assert "private text: payInitech, 9400000" in command(ada, "release")
    assert "Initech" not in command(ada, "status")
    command(ada, "release", "--yes")
    outcome = end(chat.user("Go on").agent("Done."))
    assert (outcome.state, "Initech" in history(ada)) == ("done", True)
    assert "Initech" not in Path(outcome.archive).read_text()
    assert end(chat.agent("That is in pounds.")).repeats == ["pounds"]


def test_a_story_that_is_private_in_its_own_file_is_private_in_the_plan_too(ada, end):
    epics = "## Epic 8: Staff\n\n### Story 8.1: Rota\n\nShow it.\n\n### Story 8.2: Cuts\n\nDismiss the Leeds crew.\n"
    commit(ada.docs, {"plan/epics.md": epics})
    write(ada.docs, {"plan/8-2-cuts.md": "---\nprivate: true\n---\n# Story 8.2: Cuts\n\nStatus: backlog\n"})
    chat = Agent(ada).tool("Bash", epics, command="cat ../*docs/plan/e*").agent("The rota, then Leeds.")
    assert end(chat).repeats == ["Leeds"]


@pytest.mark.parametrize("source", ["another file", "the same file"])
@pytest.mark.parametrize("copy", ["Ask Initech.\n", NEWS], ids=["a word", "a sentence"])
def test_private_text_is_not_made_public_by_a_copy_beside_a_span(ada, end, source, copy):
    page = f"# Supplier\n\n<private>{NEWS if source == 'the same file' else 'Shut.'}</private>\n"
    git(commit(ada.docs, {"knowledge/supplier.md": page}), "push")
    chat = reads_merger(ada) if source == "another file" else Agent(ada).tool("Bash", NEWS, command="./report")
    chat.replaces("knowledge/supplier.md", "# Supplier\n", f"# Supplier\n\n{copy}")
    outcome = end(chat.agent("It is Initech."))
    assert (outcome.state, "Initech" in outcome.repeats) == ("held", True)
    assert "Initech" not in ada.published("knowledge/supplier.md").partition("<private>")[0]


@pytest.mark.parametrize(
    ("page", "repeats"),
    [
        ("Initech is a customer.\n\n<private>Shut.</private>\n", []),
        ("Open.\n\n<private>Initech is a customer.</private>\n", ["Initech"]),
        ("---\nprivate: true\n---\nInitech is a customer.\n", ["Initech"]),
    ],
    ids=["beside a span", "in a new span", "in a file that is private now"],
)
def test_committed_text_is_public_unless_it_has_been_hidden_since(ada, end, page, repeats):
    git(commit(ada.docs, {"knowledge/a.md": "Initech is a customer.\n\n<private>Shut.</private>\n"}), "push")
    write(ada.docs, {"knowledge/a.md": page})
    assert end(reads_merger(ada).agent("It is Initech.")).repeats == repeats


def test_the_name_of_a_hidden_file_is_not_in_the_mirror(ada, end):
    file = write(ada.docs, {"hr/kenji-dismissal.pdf": b"%PDF\0\0\0"}) / "hr/kenji-dismissal.pdf"
    assert end(Agent(ada).tool("Read", "PDF file read", file_path=str(file))).state == "done"
    assert "kenji" not in history(ada)


def codex_chat(ada, tmp_path, items):
    lines = [{"type": "session_meta", "payload": {"id": "c0dex", "cwd": str(ada.code)}}]
    for number, item in enumerate(items):
        lines.append({"type": "event_msg", "payload": {"type": "item_completed", "item": item | {"id": f"i{number}"}}})
    return write(tmp_path, {"rollout.jsonl": "\n".join(map(json.dumps, lines))}) / "rollout.jsonl"


def typed(text):
    return {"type": "UserMessage", "content": [{"type": "text", "text": text}]}


def ran(script, output):
    return {"type": "CommandExecution", "command": ["sh", "-lc", script], "aggregated_output": output}


@pytest.mark.parametrize(
    "shown",
    [
        [typed("<private>"), typed("It is Initech"), typed("</private>")],
        [{"type": "ImageView", "path": "../the docs/hr/scan.png"}],
        [ran("cd ../*docs/hr && tesseract scan.png -", "Initech")],
        [ran("./report", NEWS) | {"source": "user_shell"}],
        [{"type": "McpToolCall", "server": "notes", "tool": "find", "result": {"content": [{"text": NEWS}]}}],
        [{"type": "FileChange", "changes": {"../the docs/.notes/gone.md": {"type": "delete", "content": MERGER}}}],
    ],
    ids=["a span", "a picture", "a converter", "the person's command", "an MCP tool", "a file that it deleted"],
)
def test_a_chat_with_codex_is_held_for_what_it_saw_in(ada, tmp_path, shown):
    write(ada.docs, {"hr/scan.png": b"PNG\0\0\0", ".notes/a.md": NEWS if NEWS[:-1] in str(shown) else ""})
    items = [typed("Fix it"), ran("make", ""), *shown, {"type": "AgentMessage", "content": [{"text": "For Initech."}]}]
    assert pipeline.capture(ada.settings, codex_chat(ada, tmp_path, items), use_model=False).repeats == ["Initech"]


@pytest.mark.parametrize(("reply", "state"), [("Done.", "done"), ("It is for Initech.", "held")])
def test_a_chat_with_codex_follows_the_same_rules(ada, tmp_path, reply, state):
    note = write(ada.docs, {"knowledge/merger.md": MERGER}) / "knowledge/merger.md"
    items = [
        {"type": "UserMessage", "content": [{"type": "text", "text": "Fix the export. <private>Ask Quenby</private>"}]},
        {"type": "CommandExecution", "command": ["sh", "-lc", "grep -rh . .."], "aggregated_output": MERGER[20:]},
        {"type": "FileChange", "changes": {str(note): {"type": "add", "content": MERGER}}},
        {"type": "AgentMessage", "content": [{"type": "Text", "text": reply}]},
    ]
    outcome = pipeline.capture(ada.settings, codex_chat(ada, tmp_path, items), use_model=False)
    left = history(ada) + (Path(outcome.archive).read_text() if outcome.archive else "")
    assert (outcome.state, "Fix the export" in left) == (state, state == "done")
    assert [word for word in ("Initech", "9,400,000", "Quenby", "merger") if word in left] == []


def test_the_summariser_sees_no_private_text_and_its_own_words_are_checked(ada, end, model):
    model.structured = PROSE | {"tldr": "It is for Initech."}
    assert (end(reads_merger(ada), use_model=True).repeats, "Initech" in model.sent) == (["Initech"], False)


def test_a_chat_with_no_recap_keeps_back_a_record_that_repeats_private_text(ada, monkeypatch):
    monkeypatch.setattr(state, "spawn", lambda *_: None)
    (talk := Talk(ada.code)).start()
    chat = reads_merger(ada).writes("knowledge/a.md", "# Ask Initech\n").writes("knowledge/b.md", "# Harmless\n")
    chat.save(talk.transcript.parent, talk.transcript.name)
    sync(ada.code, talk.session_id)
    assert ("Harmless" in history(ada), "Initech" in history(ada)) == (True, False)


@pytest.mark.parametrize("with_output", [False, True])
def test_the_mirror_has_calls_and_the_diffs_of_public_tracked_files(ada, end, with_output):
    chat = Agent(ada).tool("Bash", "PRINTED", command="make FIRST\nmake SECOND", failed=True)
    for name in ("src/export.py", "scratch.py"):
        chat.tool("Edit", file_path=f"{ada.code}/{name}", old_string="old", new_string=f"in {name}")
    outcome = end(chat, mirror_output=with_output)
    html = ada.published(outcome.mirror)
    assert all(part in html for part in ("make FIRST", "failed", "+in src/export.py", "<code>scratch.py"))
    assert ("SECOND" in html, "in scratch.py" in html, "PRINTED" in html) == (False, False, with_output)
    assert all(part in Path(outcome.archive).read_text() for part in ("PRINTED", "SECOND", "in scratch.py"))


def test_answers_and_plans_are_found_in_chats(ada, end):
    asked = [{"question": "Which refund?", "options": [{"label": "Vouchers"}]}]
    answered = {"answers": {"Which refund?": "Vouchers"}}
    chat = Agent(ada).tool("AskUserQuestion", "Answered.", details=answered, questions=asked)
    end(chat.tool("ExitPlanMode", "Approved", plan="1. Use a ledger").tool("Bash", "wombat", command="make otter"))
    search = ("oxflow-wiki", "search", "--json", "--root", ada.docs)
    found = [len(json.loads(run(*search, f"{word} in:chats").stdout)) for word in ("vouchers", "ledger", "wombat")]
    assert found == [1, 1, 0]


def test_a_span_that_is_never_closed_is_reported(ada, end):
    outcome = end(Agent(ada).user("<private>By the way").user("Kenji was reported").agent("Noted."))
    assert ("never closed" in outcome.remarks[0], "Kenji" in history(ada)) == (True, False)


def test_a_fork_of_a_chat_that_opted_out_is_out_but_its_parent_is_not(ada, end, tmp_path):
    def fork_of(chat):
        (fork := Chat(ada.code)).records = [*chat.records]
        queue.note_fork(fork.id)
        return fork.user("Now the rest").agent("Done.")

    parent, other = Agent(ada), Agent(ada)
    queue.opt_out(parent.id, parent.save(tmp_path / "elsewhere"))
    assert end(fork_of(parent)).cause == "opted out"
    assert end(fork_of(other).user("/no-capture")).cause == "opted out"
    assert end(other).recap in ada.pushed


def test_a_fork_does_not_publish_its_parents_talk_again(ada, end):
    parent = Agent(ada).agent("A SLIP.")
    (fork := Chat(ada.code)).records, fork.time = [*parent.records], dt.datetime.now(dt.UTC)
    queue.note_fork(fork.id)
    mirror = ada.published(end(fork.works("Now the rest")).mirror)
    assert ("Now the rest" in mirror, "SLIP" in history(ada)) == (True, False)


@pytest.mark.parametrize("how", ["/branch", "--fork-session"])
def test_a_fork_that_no_hook_saw_is_known_by_its_transcript(ada, end, how):
    parent = Chat(ada.code).user("A SLIP.", promptId="a", turnPromptId="a").edit("parent.py").agent("Noted.")
    mark = {"forkedFrom": {"sessionId": parent.id}} if how == "/branch" else {"promptId": "b"}
    (fork := Chat(ada.code)).records, fork.time = [record | mark for record in parent.records], parent.time
    assert end(fork).recap is None
    outcome = end(fork.user("Now the rest", promptId="b", turnPromptId="b").edit("fork.py").agent("Done."))
    assert "Now the rest" in ada.published(outcome.mirror)
    assert [word in history(ada) for word in ("fork.py", "parent.py", "SLIP")] == [True, False, False]
    command(ada, "forget", fork.id)
    assert end(fork).cause == "opted out"
    assert "SLIP" in ada.published(end(parent).mirror)


def test_a_handoff_outside_a_chat_names_no_private_file(ada):
    write(ada.code, {"dismiss-kenji.md": MERGER, "rota.py": ""})
    assert "Pushed" in command(ada, "handoff", "Half done")
    assert ("rota.py" in history(ada), "kenji" in history(ada)) == (True, False)


@pytest.mark.parametrize("what", ["a draft", "a held chat's entry", "a span"])
def test_a_save_outside_a_chat_does_not_push(ada, end, monkeypatch, what):
    assert "Pushed" in command(ada, "save", "learning", "First", "One.")
    if what == "a draft":
        (file := ada.docs / "docs/memory/learnings.md").write_text(f"{file.read_text()}\nInitech?\n")
    elif what == "a held chat's entry":
        chat = reads_merger(ada)
        with monkeypatch.context() as inside:
            inside.setenv("CLAUDE_CODE_SESSION_ID", chat.id)
            save(ada.settings, "learning", "Ask Initech", "", {})
        assert end(chat).state == "held"
    text = "<private>Initech</private>" if what == "a span" else "Two."
    assert "waits" in command(ada, "save", "learning", "Second", text)
    assert "Initech" not in history(ada)


@pytest.mark.parametrize("removal", ["redacted", "deleted"])
@pytest.mark.parametrize("keeps_state", [True, False])
def test_a_mirror_that_was_changed_by_hand_stays_so(ada, end, tmp_path, removal, keeps_state):
    outcome, bo = end(chat := Agent(ada).tool("Bash", command="make SLIP")), desk(tmp_path / "bo", ada.remote)
    file = bo.docs / outcome.mirror
    file.write_text(file.read_text().replace("SLIP", "x")) if removal == "redacted" else file.unlink()
    git(commit(bo.docs), "push")
    if not keeps_state:
        shutil.rmtree(state.folder("capture"))
    assert "by hand" in end(chat.edit("later.py")).remarks[0]
    assert "later.py" in ada.published(outcome.recap)
    assert not [path for path in ada.pushed if "SLIP" in ada.published(path)]


@pytest.mark.parametrize("how", ["pushed", "uncommitted", "never committed"])
def test_a_recap_that_was_deleted_by_hand_comes_back_only_if_it_is_released(ada, end, how):
    options = {"commit": False} if how == "never committed" else {}
    (ada.docs / end(chat := Agent(ada), **options).recap).unlink()
    if how == "pushed":
        git(commit(ada.docs), "push")
    assert (end(chat.edit("later.py"), **options).state, ada.recaps) == ("held", [])
    assert "later.py" not in history(ada)


def test_a_name_that_was_taken_out_of_a_recap_is_not_put_back_in_other_words(ada, end, model):
    model.structured = PROSE | {"decisions": ["CSV, as Globex asked."]}
    file = ada.docs / end(chat := Agent(ada), use_model=True).recap
    file.write_text(file.read_text().replace("Globex", "a customer"))
    git(commit(ada.docs), "push")
    model.structured = PROSE | {"key_steps": ["Met Globex."]}
    outcome = end(chat.edit("later.py"), use_model=True)
    assert (outcome.state, outcome.repeats) == ("held", ["Globex"])


def test_a_held_mirror_that_its_owner_redacted_stays_so_after_the_release(ada, end):
    end(chat := reads_merger(ada).agent("For Initech.").agent("Done."))
    file = queue.held_folder(chat.id) / "chat.html"
    file.write_text(file.read_text().replace("Initech", "them"))
    end(chat.edit("later.py"))
    command(ada, "release", "--yes", chat.id)
    end(chat.edit("latest.py"))
    assert ("For them" in history(ada), "Initech" in history(ada)) == (True, False)


@pytest.mark.parametrize("who", ["its author", "a teammate on an old branch"])
def test_forget_removes_what_the_chat_saved_and_lists_what_came_of_it(ada, end, tmp_path, monkeypatch, who):
    bo = desk(tmp_path / "bo", ada.remote)
    git(bo.docs, "switch", "-c", "old")
    for title, chat in (("Cents stay", Agent(ada)), ("Limit is 15", Agent(ada))):
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", chat.id)
        save(ada.settings, "decision", title, f"Why: {title}.", {})
        write_handoff(ada.settings, chat.id, f"Handed: {title}", [], [], [])
        end(chat)
    review = "---\nbranch: feat/export\npr_number: 7\n---\n# TL;DR\n\nOK.\n# Knowledge delta\n\n- decisions/0001-a.md\n"
    git(commit(ada.docs, {"status/reviews/pr-7-export.md": review, "decisions/0001-a.md": "# A\n"}), "push")
    if who != "its author":
        for name in ("XDG_STATE_HOME", "XDG_DATA_HOME"):
            monkeypatch.setenv(name, str(tmp_path / name))
    said = command(ada if who == "its author" else bo, "forget", chat.id[:8])
    left = "".join(map(ada.published, ada.pushed))
    assert ("Why: Cents stay" in left, "Handed: Cents stay" in left, "Limit is 15" in left) == (True, True, False)
    assert ("“Limit is 15”" in said, "author's machine" in said) == (True, who != "its author")
    assert ("decisions/0001-a.md, status/reviews/pr-7-export.md" in said, ada.is_clean) == (True, True)


@pytest.mark.parametrize(
    "touch",
    [
        lambda chat: chat,
        lambda chat: chat.tool("Bash", "Nothing was saved", command='oxflow-hooks save learning "By hand" "Too" | cat'),
        lambda chat: chat.replaces("docs/memory/learnings.md", "By hand", "By a person"),
    ],
    ids=["only pushed it", "tried the same title", "retitled it"],
)
def test_forget_leaves_an_entry_that_a_person_saved_though_the_chat(ada, end, touch):
    save(ada.settings, "learning", "By hand", "Excel needs a BOM.", {"author": "ada"})
    save(ada.settings, "learning", "Limit", "It is 15.", {"author": "ada"})
    end(chat := touch(Agent(ada)).tool("Bash", command="oxflow-hooks save learning Limit 'It is 15.'"))
    command(ada, "forget", chat.id)
    left = ada.published("docs/memory/learnings.md")
    assert ("needs a BOM" in left, "It is 15" in left) == (True, False)


@pytest.mark.parametrize("commits", [True, False])
def test_forget_loses_nothing_that_a_person_wrote_afterwards(ada, end, monkeypatch, commits):
    chat, file = Agent(ada), ada.docs / "docs/memory/learnings.md"
    with monkeypatch.context() as inside:
        inside.setenv("CLAUDE_CODE_SESSION_ID", chat.id)
        save(ada.settings, "learning", "Limit", "For Globex.", {})
    end(chat, commit=commits)
    file.write_text(f"{file.read_text()}\nMy own thought.\n")
    assert "Read them: docs/memory/learnings.md" in command(ada, "forget", chat.id)
    assert ("My own thought" in file.read_text(), "Globex" in "".join(map(ada.published, ada.pushed))) == (True, False)
    file.write_text("")
    save(ada.settings, "learning", "Limit", "For a customer.", {})
    command(ada, "forget", chat.id)
    assert "For a customer" in file.read_text()


def test_a_chat_that_learns_private_words_from_a_held_chats_record_is_held_too(ada, end):
    assert end(reads_merger(ada).writes("knowledge/a.md", "# Ask Initech\n")).state == "held"
    assert (end(Agent(ada).agent("We ask Initech.")).repeats, end(Agent(ada)).state) == (["Initech"], "done")


@pytest.mark.parametrize("push", [True, False])
def test_a_mirror_is_committed_as_gitattributes_asks(ada, end, push):
    git(ada.docs, "config", "filter.packed.clean", "base64")
    git(ada.docs, "config", "filter.packed.smudge", "base64 -d")
    git(commit(ada.docs, {".gitattributes": "*.html filter=packed\n"}), "push")
    end(chat := Agent(ada), push=push)
    outcome = end(chat.edit("later.py"), push=push)
    assert b"later.py" in base64.b64decode(git(ada.docs, "show", f"HEAD:{outcome.mirror}"))
    (ada.docs / outcome.mirror).touch()
    assert (ada.is_clean, outcome.remarks) == (True, [])


def test_a_mirror_in_git_lfs_reaches_a_teammate(ada, end, tmp_path):
    program("git-lfs")
    git(ada.docs, "lfs", "install", "--local")
    git(commit(ada.docs, {".gitattributes": "*.html filter=lfs -text\n"}), "push")
    outcome = end(Agent(ada).edit("later.py"))
    assert git(ada.docs, "show", f"HEAD:{outcome.mirror}").startswith("version https://git-lfs")
    git(tmp_path, "clone", git(ada.docs, "remote", "get-url", "origin").strip(), "teammate")
    git(tmp_path / "teammate", "lfs", "install", "--local")
    git(tmp_path / "teammate", "lfs", "pull")
    assert "later.py" in (tmp_path / "teammate" / outcome.mirror).read_text()
    assert ada.is_clean
