import json

import pytest

from oxflow_brain.findings import Code
from support import PROJECT, commit, run, write
from support.fakes import TOKEN

ALONE, LINKED = "# Alone\n\n[c](c.md)", "# Linked"  # A page is an orphan only in a repo whose pages link to each other.
DRIFT = {"a.md": ALONE, "c.md": LINKED}
WARNING, ERROR = {"README.md": "# A\n\n[b](gone.md)"}, {"README.md": TOKEN}


@pytest.mark.parametrize(("files", "plain", "strict"), [(DRIFT, 0, 0), (WARNING, 0, 1), (ERROR, 1, 1)])
def test_errors_fail_and_under_strict_so_do_warnings(tmp_path, files, plain, strict):
    write(tmp_path, files)
    assert TOKEN not in run("oxflow-wiki", "check", tmp_path, expect=plain).stdout
    run("oxflow-wiki", "check", "--strict", cwd=tmp_path, expect=strict)


def test_text_gives_file_line_cause_and_fix(tmp_path):
    assert run("oxflow-wiki", "check", write(tmp_path, WARNING)).stdout.splitlines() == [
        "README.md:3: warning [dead-link] The link to `gone.md` leads to no file. Correct the path, or remove it.",
        "1 record: 1 warning.",
    ]


def test_json_is_a_list_in_the_agreed_shape(tmp_path):
    (finding,) = json.loads(run("oxflow-wiki", "check", write(tmp_path, WARNING), "--json").stdout)
    assert finding.pop("message").startswith("The link to")
    assert finding == {"code": "dead-link", "severity": "warning", "source": "README.md", "line": 3}


def test_annotations_name_the_file_from_the_top_of_the_checkout(tmp_path):
    commit(tmp_path, {"wiki/a,b\n::error::x.md": ALONE, "wiki/c.md": LINKED})
    annotation, _ = run("oxflow-wiki", "check", tmp_path / "wiki", "--github").stdout.splitlines()
    assert annotation.startswith("::notice file=wiki/a%2Cb%0A%3A%3Aerror%3A%3Ax.md,line=1,title=orphan::Nothing links")


def test_past_the_tenth_of_a_level_an_annotation_gives_its_place_in_its_text(tmp_path):
    links = "".join(f"\n\n[b](gone-{number}.md)" for number in range(11))
    output = run("oxflow-wiki", "check", write(tmp_path, DRIFT | {"README.md": f"# A{links}"}), "--github").stdout
    texts = [line.split("::")[2] for line in output.splitlines() if line.startswith("::warning")]
    assert [text.partition("The link")[0] for text in texts] == [""] * 10 + ["README.md:23: [dead-link] "]
    assert "title=orphan::Nothing links" in output


def test_a_files_text_cannot_drive_the_terminal(tmp_path):
    write(tmp_path, {"::a\n\x1b[2J.md": f"{ALONE} [b](<\x1b]0;x.md>)", "c.md": LINKED})
    output = run("oxflow-wiki", "check", tmp_path).stdout
    assert "\x1b" not in output
    assert [line[:5] for line in output.splitlines()] == ["./::a", "./::a", "2 rec"]


def test_a_code_is_switched_off_and_a_misspelt_one_is_pointed_out(tmp_path):
    done = run(
        "oxflow-wiki", "check", write(tmp_path, WARNING), "--strict", "--ignore", "dead-link", "--ignore", "orfan"
    )
    assert "Did you mean `orphan`?" in done.stderr


def test_the_manual_lists_every_code_with_its_severity():
    manual = (PROJECT / "docs/checks.md").read_text()
    listed = {section[:4].lower(): section for section in manual.split("\n## ")}
    assert [code for code in Code if f"`{code}`" not in listed[code.severity[:4]]] == []
