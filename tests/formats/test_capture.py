"""A capture that a release left half done must be finished by every later one."""

import json
import shutil
from pathlib import Path
from string import Template

from oxflow_hooks.capture import status, worker
from oxflow_hooks.runtime import state
from support import write
from support.chats import Chat, desk, section, team_remote

SAMPLES = Path(__file__).parent / "v1" / "capture"
CHAT = "5a1f0c2e-0000-4000-8000-000000000001"
RECAP = "status/sessions/2026-04-20-export-estimates-ada.md"


def restore(ada, sample, path):
    text = Template(sample.read_text()).substitute(HERE=ada.code.parent, CODE=ada.code, DOCS=ada.docs)
    path.write_text(json.dumps(json.loads(text) | {"from_a_later_release": True}))


def test_a_queued_job_its_outcome_and_a_waiting_push_are_taken_up(tmp_path):
    ada = desk(tmp_path, team_remote(tmp_path), "[capture]\nmirror_mb = 0\n")
    Chat(ada.code, session_id=CHAT).works().edit("src/later.py").save(tmp_path, "chat.jsonl")
    (ada.docs / RECAP).parent.mkdir(parents=True)
    shutil.copy(SAMPLES / "recap.md", ada.docs / RECAP)
    restore(ada, SAMPLES / "outcome.json", state.folder("capture", "outcomes") / f"{CHAT}.json")
    restore(ada, SAMPLES / "outbox.json", state.folder("outboxes") / f"{state.key(ada.docs)}.json")
    assert [(row.state, "offline" in row.cause) for row in status.rows()] == [("incomplete", True)]

    restore(ada, SAMPLES / "job.json", state.folder("capture", "queued") / f"{CHAT}.json")
    worker.work(ada.code)
    assert ([row.state for row in status.rows()], RECAP in ada.pushed) == (["done"], True)
    assert section(ada.recap, "TL;DR") == "An invented chat exported estimates."
    assert section(ada.recap, "Files touched") == "src/export.py, src/later.py"
    assert section(ada.recap, "Follow-ups") == "- Added by hand."


def test_the_second_releases_job_and_its_outbox_with_a_stored_recap_and_a_saved_entry_are_sent(tmp_path):
    samples, ada = SAMPLES.parents[1] / "v2" / "capture", desk(tmp_path, team_remote(tmp_path))
    waiting, queued = (f"{CHAT[:-1]}{digit}" for digit in "34")
    Chat(ada.code, session_id=queued).works("Print the estimate").save(tmp_path)
    write(ada.docs, {"docs/memory/learnings.md": (samples / "learnings.md").read_text()})
    outbox = state.folder("outboxes") / state.key(ada.docs)
    shutil.copytree(samples / "stored", outbox)
    restore(ada, samples / "outbox.json", outbox.with_suffix(".json"))
    restore(ada, samples / "outcome.json", state.folder("capture", "outcomes") / f"{waiting}.json")
    restore(ada, samples / "job.json", state.folder("capture", "queued") / f"{queued}.json")
    assert {row.session_id: row.state for row in status.rows()} == {waiting: "incomplete", queued: "queued"}

    ada.command("status", "--retry")
    assert ([row.state for row in status.rows()], ada.is_clean) == (["done", "done"], True)
    (stored,) = (samples / "stored").iterdir()
    assert ada.published("status/sessions/2026-04-20-quote-the-commas-ada.md") == stored.read_text().strip()
    assert "agent: claude" in ada.published("status/sessions/2026-04-20-print-the-estimate-ada.md")
    assert "Excel needs a BOM" in ada.published("docs/memory/learnings.md")
