"""What programs may rely on. A later release may add to these, and never take away."""

import re

import pytest

import oxflow_brain
from support import EXAMPLE, PROJECT, run, write

COMMANDS = {
    "oxflow-wiki": "build check context index init mcp new readout search serve why",
    "oxflow-hooks": "archive backfill capture doctor forget handoff import install read review run save scrub status"
    " test uninstall",
}


@pytest.mark.parametrize("program", COMMANDS)
def test_the_commands(program):
    listed = re.findall(r"^  (\w+) ", run(program, "--help").stdout, re.M)
    assert set(COMMANDS[program].split()) <= set(listed)
    assert re.search(r"\d+\.\d+\.\d+", run(program, "--version").stdout)
    run(program, "no-such-command", expect=2)


def test_the_python_names():
    for name in ("Brain", "Finding", "Kind", "Link", "OxflowError", "Record", "Relation", "Status", "load"):
        assert getattr(oxflow_brain, name).__name__ == name


def test_the_manuals_python_example_runs(capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/json.md").read_text(), re.S)
    exec(code.replace("../oxflow-docs", str(EXAMPLE)))
    assert "decision/3 accepted ['15', '24']" in capsys.readouterr().out


def test_a_title_cannot_drive_the_terminal(tmp_path):
    write(tmp_path, {"research/note.md": '---\ntitle: "Walnut \\e]0;owned\\a"\n---\n'})
    for flags in ((), ("--json",)):
        printed = run("oxflow-wiki", "search", "walnut", "--root", tmp_path, *flags).stdout
        assert "Walnut" in printed
        assert "\x1b" not in printed
