import json
import subprocess

import pytest

from support import commit, git, run, write
from support.fakes import HEX, KEY, TOKEN, noise

MARKER = "[REDACTED:anthropic-key]"


def test_stdin_is_scrubbed_like_a_transcript(tmp_path):
    head = git(commit(tmp_path, {"oxflow.toml": "privacy.patterns = 'ACME-\\d'"}), "rev-parse", "HEAD")
    text = f"{KEY} {head} {noise(40, HEX)} ACME-1 <private>salary</private>."
    done = run("oxflow-hooks", "scrub", stdin=text, cwd=tmp_path)
    assert done.stdout == f"{MARKER} {head} [REDACTED:long-hex] [REDACTED:team-pattern] ."
    assert done.stderr == "redacted: 1 anthropic-key, 1 long-hex, 1 team-pattern\n"
    assert noise(40, HEX) in run("oxflow-hooks", "scrub", "--rules", "sure", stdin=text, cwd=tmp_path).stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encoding_and_line_ends_are_kept(tmp_path, encoding):
    data = f"café\r\n{KEY}\r\n".encode(encoding)
    done = subprocess.run(["oxflow-hooks", "scrub"], input=data, cwd=tmp_path, capture_output=True)
    assert done.stdout == f"café\r\n{MARKER}\r\n".encode(encoding)


def test_json_lines_stay_json(tmp_path):
    records = [{"text": f'x\n{KEY} password="hunter2" <private>never closed'}, {"text": "next \ud800"}]
    out = run("oxflow-hooks", "scrub", stdin="".join(f"{json.dumps(r)}\n" for r in records), cwd=tmp_path).stdout
    assert [json.loads(line) for line in out.splitlines()] == [
        {"text": f'x\n{MARKER} password="[REDACTED:password]" '},
        records[1],
    ]


def test_check_names_file_line_and_rule_but_never_the_value(tmp_path):
    files = {
        ".gitignore": "ignored.md",
        "ignored.md": KEY,
        "notes/wide é.md": f"one\r\n{KEY}".encode("utf-16"),
        "picture.png": b"\x89PNG\0\0\0\0\xff" + TOKEN.encode(),
        "fine.md": f"{noise(40, HEX)}\n{KEY} <!-- oxflow:allow-secret -->",
    }
    commit(tmp_path, files)
    done = run("oxflow-hooks", "scrub", "--check", ".", cwd=tmp_path, expect=1)
    assert done.stdout == "notes/wide é.md:2: secret (anthropic-key)\npicture.png:1: secret (github-token)\n"
    assert KEY not in done.stderr
    assert run("oxflow-hooks", "scrub", "--check", "--json", "fine.md", cwd=tmp_path).stdout == "[]\n"


def test_check_reads_a_folder_outside_git_and_stdin(tmp_path):
    write(tmp_path, {"a/b.txt": KEY})
    found = json.loads(run("oxflow-hooks", "scrub", "--check", "--json", "a", cwd=tmp_path, expect=1).stdout)
    assert found == [{"source": "a/b.txt", "line": 1, "rule": "anthropic-key"}]
    assert run("oxflow-hooks", "scrub", "--check", stdin=KEY, cwd=tmp_path, expect=1).stdout.startswith("-:1:")


@pytest.mark.parametrize("args", [["--check", "missing.md"], ["."]])
def test_wrong_usage_is_not_taken_for_a_clean_result(tmp_path, args):
    assert run("oxflow-hooks", "scrub", *args, cwd=tmp_path, expect=2).stdout == ""
