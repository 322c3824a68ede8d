import json
from pathlib import Path

from support import run, write

SAMPLE = Path(__file__).parent / "v1/archive"


def test_a_first_release_archive_can_be_queried(tmp_path):
    write(tmp_path, {"oxflow.toml": f"[archive]\nfolder = {json.dumps(str(SAMPLE))}"})
    sql = "SELECT author, month, session_id, tools, text FROM records WHERE model IS NOT NULL"
    assert json.loads(run("oxflow-hooks", "archive", "query", sql, "--json", "--root", tmp_path).stdout) == [
        {
            "author": "ada",
            "month": "2026-04",
            "session_id": "0b5e1c9a-invented",
            "tools": ["Bash"],
            "text": "echo [REDACTED:github-token]",
        }
    ]
