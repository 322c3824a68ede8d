"""An invented docs repo in which each record is the answer to some question about search, files or the graph."""

from oxflow_brain.queries.search.words import Words

SETTINGS = '[code]\nurl = "https://git.example/team/app"\n'

EXPORT = "session/2026-04-20-stream-the-export-ada"
RETRY = "session/2026-05-02-retry-uploads-bob"
WORLD = "session/2026-06-10-translate-labels-chen"

FILES = {
    "oxflow.toml": SETTINGS,
    "planning-artifacts/epics.md": """
        ## Epic 8: Exports

        Get data out.

        ### Story 8.1: Pick columns

        A user picks columns.

        ### Story 8.2: Spreadsheet download

        A user downloads a sheet. It follows Story 8.1.

        ### Story 8.10: Scheduled mail

        A user gets a sheet by mail.

        ## Epic 9: Uploads

        ### Story 9.1: Resume

        An upload goes on where it stopped.
        """,
    "implementation-artifacts/sprint-status.yaml": """
        development_status:
          epic-8: in-progress
          8-1-pick-columns: done
          8-2-spreadsheet-download: in-progress
          8-10-scheduled-mail: backlog
          epic-9: backlog
          9-1-resume: backlog
        """,
    "decisions/0002-buffer.md": """
        ---
        status: superseded by ADR-003
        date: 2026-03-01
        ---
        # Buffer whole sheets

        Hold the sheet in memory, in `src/legacy/buffer.py`.
        """,
    "decisions/0003-ltree.md": """
        ---
        status: accepted
        date: 2026-04-20
        tags: [storage, Postgres tips]
        ticket: ZEBRA-77
        ---
        # Use ltree

        Paths are kept as labels.

        ## Consequences

        A sheet is no longer held whole.
        """,
    "decisions/0030-queue.md": """
        ---
        status: accepted
        date: 2026-05-03
        tags: [storage]
        ---
        # One queue

        Unlike ADR-003, and in spite of ADR-3, this needs no ltree. See 42 reasons.
        """,
    "decisions/0042-quota.md": """
        ---
        status: proposed
        date: 2026-05-04
        ---
        # Quotas

        Limit `src/export/csv_writer.py` to a gigabyte.
        """,
    "status/sessions/2026-04-20-stream-the-export-ada.md": """
        ---
        author: ada
        session_id: 0a1b2c3d-0000-4000-8000-123456789abc
        branch: feat/8-2-export
        ---
        # TL;DR

        Streamed the download for Story 8.2.

        # Key steps

        - Called `parseConfigFile` and `HTTPServer`, and raised `max_row_count`. <private>walrus</private>
        - Tried ltree, then ltree again, and ltree once more.
        - Saw `TypeError: Cannot read properties of undefined (reading 'id') at file:///app/main.js:10:5 status:500`.
        - Ran `git push --force-with-lease -u origin` and printed `<img src=x onerror=alert(1)>`.

        # Files touched

        src/export/csv_writer.py, src/export/__init__.py, docs/Read Me.txt

        # Knowledge delta

        decisions/0003-ltree.md
        """,
    "status/sessions/2026-05-02-retry-uploads-bob.md": """
        ---
        author: bob
        branch: feat/8-2-export-fix
        branches: [feat/8-2-export-fix, spike/Jitter]
        ---
        # TL;DR

        Added one retry with backoff, for Story 9.1.

        # Key steps

        - The constructor now takes `__proto__` as a plain key, on Python 3.11.7.
        - The log said job aborted status:failed, and then pull denied tag:latest.
        - Status: done once the mirror answers.

        # Files touched

        src/upload/__init__.py, src/export/csv_writer.pyi, tests/src/export/helper.py
        """,
    "status/sessions/2026-06-10-translate-labels-chen.md": """
        ---
        author: chen
        branch: main
        ---
        # TL;DR

        Labels for the café in Łódź, on the Hauptstraße.

        # Key steps

        - 修复了数据库连接池的问题。
        - キャッシュの設定を変更しました。
        - Исправлена кодировка, और हिन्दी भी, 데이터베이스를 𠮷野家.
        """,
    "status/sessions/html/0a1b2c3d-0000-4000-8000-123456789abc.html": """
        <div class='message user' id='m1'><div class='header'>Badger</div><p>Why is the narwhal export slow?</p></div>
        <div class='message tool_result'><pre>wombat</pre></div>
        <div class='message assistant' id='m2'><p>It buffers every row. &lt;private&gt;walrus&lt;/private&gt;</p></div>
        <div class='message tool_result' style='height: 5000px'></div>
        <div class='message user' id='m3'><p>Ask the okapi.</p></div>
        """,
    "status/reviews/42-export.md": """
        ---
        author: bob
        pr_number: 42
        branch: feat/8-2-export
        date: 2026-04-21
        ---
        # TL;DR

        Sound work.

        # Decisions validated

        - ADR-030
        """,
    "docs/memory/learnings.md": """
        # Learnings

        ## 2026-06-01 · Clocks drift

        > agent: claude · author: dara · tags: time, ci

        The runner's clock is slow.

        ### Fix

        Pin the timezone.

        ## 2026-06-02 · Locks leak

        A killed runner keeps its lock.
        """,
    "research/2026-02-01-formats.md": "# Sheet formats\n\nWhat `src/export/csv_writer.py` could write.\n",
    "team/devs/ada.md": "# Ada\n\nKeeps the books.\n",
    "team/devs/chen.md": "---\naliases: [cw, wei@example.com]\n---\n# Wéi Chén\n",
}


def text_terms(text):
    """Every term under which a text is indexed, with repeats."""
    return [term.decode() for term in Words(text).found_by]
