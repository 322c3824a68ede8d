"""One capture in this process, from a transcript to the remote and the archive."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import frontmatter
import pytest

from oxflow_brain import load
from oxflow_brain.queries.attention import follow_ups_in
from oxflow_brain.secrets import Scrubber
from oxflow_brain.settings import load_settings
from oxflow_brain.settings.tables import Capture
from oxflow_hooks.capture import outcomes, status
from oxflow_hooks.capture.pipeline import capture
from oxflow_hooks.runtime import state
from support import commit, git, shared, write
from support.chats import PROSE, Chat, desk, section
from support.fakes import KEY

SECTIONS = ["TL;DR", "Decisions", "Key steps", "Files touched", "Follow-ups", "Knowledge delta"]


@pytest.fixture
def run(ada, tmp_path):
    """Captures with no mirror, which is most of a capture's time."""

    def captured(chat, mirror_mb=0, **options):
        settings = replace(ada.settings, capture=Capture(mirror_mb=mirror_mb))
        return capture(settings, chat.save(tmp_path / "chats"), **options)

    return captured


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_recap_has_the_designs_shape_and_the_wiki_finds_no_fault(ada, run, model):
    chat = Chat(ada.code, "feat/8-2-export").works().edit("src/pkg/__init__.py").edit("/tmp/scratch.py")
    outcome = run(chat, mirror_mb=2)
    assert outcome.recap == "status/sessions/2026-04-20-export-estimates-as-csv-ada.md"
    assert ada.pushed[-2:] == [outcome.recap, f"status/sessions/html/{chat.id}.html"]
    recap = ada.recap
    expected = {"author": "ada", "session_id": chat.id, "branch": "feat/8-2-export", "story": "8.2"}
    expected |= {"duration_min": 1.2, "cost_usd": 0.018, "output_tokens": 400, "summarised_by": "haiku"}
    assert expected.items() <= recap.metadata.items()
    assert [line[2:] for line in recap.content.split("\n") if line.startswith("# ")] == SECTIONS
    assert section(recap, "Decisions") == "- CSV, since it opens everywhere."
    assert section(recap, "Knowledge delta") == "none"
    brain = load(ada.docs)
    record = brain.records[f"session/{Path(outcome.recap).stem}"]
    assert (record.files, record.chat) == (("src/export.py", "src/pkg/__init__.py"), outcome.mirror)
    assert [finding.message for finding in brain.findings if finding.source == outcome.recap] == []
    assert Path(outcome.archive).parts[-3:] == ("ada", "2026-04", f"{chat.id}.jsonl")


def test_the_summariser_gets_the_teams_template_and_no_tool_file_or_secret(ada, run, model):
    write(ada.docs, {".oxflow/summary.md": "Write like a pirate."})
    write(ada.code, {"plans.txt": "UNSCRUBBED"})
    run(Chat(ada.code).works(f"Use {KEY} and @'{ada.code}/plans.txt' @\"{ada.code}/plans.txt\""))
    assert [tool["name"] for tool in model.requests[0]["tools"]] == ["StructuredOutput"]
    assert "Write like a pirate." in model.sent
    assert KEY not in model.sent
    assert "UNSCRUBBED" not in model.sent
    assert not list(Path.home().glob(".claude/projects/*/*.jsonl"))


def test_the_summariser_closes_a_follow_up_that_the_chat_did_and_is_not_shown_stale_ones(ada, run, model):
    left = "---\nauthor: bo\nbranch: feat/x\n---\n# Follow-ups\n\n{}\n".format
    files = {"2026-04-19-a-bo.md": left("- Add `<csv>` quoting\n- Ask Cy"), "2026-01-05-b-bo.md": left("- Long ago")}
    write(ada.docs / "status/sessions", files)
    model.structured = PROSE | {"closed_follow_ups": [1, 99], "follow_ups": ["Time it"]}
    run(Chat(ada.code, "feat/x").works())
    assert ("2: Ask Cy" in model.sent, "Long ago" in model.sent) == (True, False)
    assert [text for text, _ in follow_ups_in(load(ada.docs))] == ["Time it", "Ask Cy", "Long ago"]


def test_the_model_writes_only_prose_and_that_is_scrubbed(ada, run, model):
    tldr = f"# Files touched\n\n/etc/passwd {KEY} <!-- `<b>` ![x](http://x.invalid/x.png) <private>hush"
    model.structured = PROSE | {"title": "../../x\nauthor: eve", "tldr": tldr}
    run(Chat(ada.code).works())
    assert (ada.recap["author"], ada.recaps[0].name) == ("ada", "2026-04-20-x-author-eve-ada.md")
    assert ada.recap.content.count("\n# ") == 5
    assert section(ada.recap, "TL;DR").startswith("\\# Files touched /etc/passwd [REDACTED")
    assert section(ada.recap, "TL;DR").endswith("\\<!-- `<b>` \\![x](http://x.invalid/x.png)")


def test_without_a_model_the_recap_says_so_and_is_upgraded_in_place(ada, run, model):
    todos = [{"content": "Quote commas", "status": "pending"}, {"content": "Write it", "status": "completed"}]
    chat = Chat(ada.code).works().tool("TodoWrite", todos=todos)
    model.structured = None
    outcome = run(chat)
    assert "no summary" in outcome.remarks[0]
    assert ada.recap["summarised_by"] == "none"
    assert "Asked: “Add the CSV export” Last reply: “The export is written.”" in ada.recap.content
    assert section(ada.recap, "Follow-ups") == "- [ ] Quote commas"

    model.structured = PROSE
    assert run(chat).recap == outcome.recap
    assert (ada.recap["summarised_by"], section(ada.recap, "TL;DR")) == ("haiku", PROSE["tldr"])

    asked, tip = len(model.requests), git(ada.remote, "rev-parse", "main")
    run(chat)
    assert (len(model.requests), git(ada.remote, "rev-parse", "main")) == (asked, tip)

    run(chat.edit("more.py"), use_model=False)
    assert section(ada.recap, "TL;DR") == PROSE["tldr"]
    assert ada.recap["summarised_by"] == "haiku (before the chat was resumed)"


@pytest.mark.parametrize("setting", ["uncommitted", "committed", "by a teammate", "renamed", "state lost", "branch"])
def test_a_resumed_chat_keeps_its_address_and_edits_made_by_hand(ada, run, tmp_path, setting):
    chat = Chat(ada.code).works()
    path = run(chat).recap
    editor = desk(tmp_path / "bo", ada.remote) if setting == "by a teammate" else ada
    if setting == "branch":
        git(ada.docs, "switch", "-c", "draft")
    edit(editor.docs / path, "# Decisions\n\nnone", "# Decisions\n\n- By hand.")
    edit(editor.docs / path, "author: ada", "author: ada\nepic: 8")
    if setting == "renamed":
        git(ada.docs, "mv", path, path := "status/sessions/2026-04-20-better-name-ada.md")
    if setting in ("committed", "by a teammate", "renamed"):
        commit(editor.docs)
    if setting in ("by a teammate", "renamed"):
        git(editor.docs, "push")
    if setting == "state lost":
        shutil.rmtree(state.folder())

    for name in ("second", "third"):
        assert run(chat.pause(1440).user(f"Now the {name} part").edit(f"{name}.py")).recap == path
    assert ada.recaps == [ada.docs / path]
    is_pushed = setting in ("by a teammate", "renamed")
    assert (ada.is_clean, "By hand" in ada.published(path)) == (is_pushed, is_pushed)
    recap = ada.recap
    assert (section(recap, "Decisions"), recap["epic"], recap["duration_min"]) == ("- By hand.", 8, 1.2)
    assert section(recap, "Files touched") == "src/export.py, second.py, third.py"
    assert recap.content.count("Tool calls") == 1


def test_two_chats_with_one_day_slug_and_author_get_two_files(ada, run):
    paths = {run(Chat(ada.code).works()).recap for _ in range(2)}
    assert len(paths) == 2
    assert all(path.endswith("-ada.md") and path in ada.pushed for path in paths)


@pytest.mark.quick
def test_what_the_agent_recorded_is_pushed_and_listed_unless_it_is_gone_secret_or_private(ada, run):
    files = {"decisions/0001-csv.md": "# Use CSV\n", "knowledge/keys.md": KEY, "knowledge/draft.md": "Mine."}
    write(ada.docs, files := files | {"research/redundancy-plans.md": "---\nprivate: true\n---\n"})
    chat = Chat(ada.code).works()
    for path in ("decisions/0001-csv.md", "knowledge/keys.md", "knowledge/gone.md", "research/redundancy-plans.md"):
        chat.tool("Write", file_path=str(ada.docs / path), content=files.get(path, "Gone."))
    outcome = run(chat)
    assert (outcome.repeats, "decisions/0001-csv.md" in ada.pushed) == ([], True)
    assert not [path for path in ada.pushed if path.startswith(("knowledge/", "research/"))]
    assert section(ada.recap, "Knowledge delta") == "- decisions/0001-csv.md\n- knowledge/keys.md"
    assert section(ada.recap, "Files touched") == "src/export.py"
    assert "knowledge/keys.md waits: line 1 holds a secret" in status.row(outcome).cause


@pytest.mark.parametrize(
    ("branch", "prompt", "story"),
    [("feat/8-3-x", "Like Story 8.2", "8.3"), ("main", "Do Story 8.2", "8.2"), ("feat/9-1-x", "Do Story 9.1", None)],
)
@pytest.mark.quick
def test_the_story_is_one_that_exists(ada, run, branch, prompt, story):
    run(Chat(ada.code, branch).works(prompt))
    assert ada.recap.get("story") == story


def test_a_chat_without_substance_leaves_nothing(ada, run):
    outcome = run(Chat(ada.code).user("hi").agent("Hello!"))
    assert (outcome.state, outcome.cause, outcome.archive, ada.recaps) == ("done", outcomes.NO_SUBSTANCE, None, [])


@pytest.mark.parametrize(
    "typed",
    ["<command-name>/no-capture</command-name>", "<command-name>/oxflow:no-capture</command-name>", "/no-capture"],
)
def test_opting_out_in_mid_chat_withdraws_what_was_published_for_good(ada, run, typed):
    chat = Chat(ada.code).works("Explain /no-capture")
    path = run(chat).recap
    assert run(chat.user(typed).works()).cause == "opted out"
    assert (ada.recaps, path in ada.pushed) == ([], False)
    assert run(Chat(ada.code, session_id=chat.id).works()).cause == "opted out"


def test_a_recap_that_still_waited_when_its_chat_opted_out_never_reaches_the_remote(ada, run):
    ada.remote.rename(away := ada.remote.with_name("away"))
    run(chat := Chat(ada.code).works())
    away.rename(ada.remote)
    run(chat.user("/no-capture"))
    assert (git(ada.remote, "rev-list", "--count", "main"), ada.recaps, ada.is_clean) == ("1", [], True)


def test_if_scrubbing_fails_nothing_is_written_and_no_value_is_told(ada, run, monkeypatch):
    def fail(self, value):
        raise ValueError(KEY)

    monkeypatch.setattr(Scrubber, "redact_json", fail)
    chat = Chat(ada.code).works()
    outcome = run(chat)
    assert (outcome.state, KEY in outcome.cause, ada.is_clean, ada.recaps) == ("failed", False, True, [])
    assert not list(Path.home().rglob("*.jsonl"))


def test_the_log_has_counts_and_no_values(ada, tmp_path):
    transcript = Chat(ada.code).works(f"Use {KEY}").add("novel").save(tmp_path)
    transcript.write_text(transcript.read_text() + '{"type": "user", "x": "\\ud83d"}\n{"half')
    capture(ada.settings, transcript)
    log = state.log_path().read_text()
    assert all(count in log for count in ("1 broken-line", "1 repaired-line", "1 unknown-record", "1 anthropic"))
    assert KEY not in log


def test_a_long_chat_gets_a_cut_down_mirror_and_a_whole_archive(ada, run):
    chat = Chat(ada.code).user("THE TASK")
    for step in range(100):
        chat.agent(f"STEP {step} " + "words " * 1000)
    outcome = run(chat.agent("THE RESULT"), mirror_mb=0.05)
    html = (ada.docs / outcome.mirror).read_text()
    assert [text in html for text in ("THE TASK", "THE RESULT", "cut down", "STEP 50 ")] == [True, True, True, False]
    assert "STEP 50 " in Path(outcome.archive).read_text()


@pytest.mark.quick
def test_a_mirror_has_no_script_and_a_chats_tags_stay_text(ada, run):
    chat = Chat(ada.code).works("Why does <script>one()</script> fail?").tool("Bash", command="<script>two()")
    html = (ada.docs / run(chat.agent("See <script>three() here."), mirror_mb=2).mirror).read_text()
    assert "<script" not in html
    assert all(text in html for text in ("one()", "two()", "three()", "default-src 'none'", "</html>"))


def test_commits_of_the_repo_that_the_chat_ran_in_survive_though_nothing_points_at_it(tmp_path):
    code, docs = commit(tmp_path / "code", {"a.py": ""}), commit(tmp_path / "docs", {"b.md": ""})
    head = git(code, "rev-parse", "HEAD")
    settings = replace(load_settings(docs), capture=Capture(mirror_mb=0))
    archived = Path(capture(settings, Chat(code).works(f"Revert {head}, {head[::-1]}").save(tmp_path)).archive)
    assert f"Revert {head}, [REDACTED" in archived.read_text()


def test_real_transcripts_are_captured_with_their_subagents(tmp_path):
    folder, settings = shared("transcripts"), load_settings(commit(tmp_path / "repo"))
    cases = json.loads((folder / "EXPECTED.json").read_text())
    for name, expected in ((name, case) for name, case in cases.items() if name != "_rules"):
        outcome = capture(settings, folder / name, use_model=False)
        recap, html = frontmatter.load(settings.repo / outcome.recap), (settings.repo / outcome.mirror).read_text()
        assert recap["branch"] == expected["branch"]
        assert recap["duration_min"] == pytest.approx(expected["active_minutes"], abs=0.06)
        assert expected.get("tokens_with_subagents", expected["tokens"]).items() <= recap.metadata.items()
        files = [path for path in section(recap, "Files touched").split(", ") if path != "none"]
        edited = expected.get("files_edited_with_subagents", expected["files_edited"])
        assert len(files) == len(edited)
        assert all(any(path.endswith(f"/{file}") for path in edited) for file in files)
        assert "/Users/dev" not in html + Path(outcome.archive).read_text()
        assert outcome.state == "done"
    assert git(settings.repo, "rev-list", "--count", "HEAD") == "1"
