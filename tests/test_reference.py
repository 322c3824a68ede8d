import re

from support import PROJECT, run


def test_the_command_and_settings_references_are_current():
    run("python", PROJECT / "scripts/reference.py", "--check")


def test_the_reference_has_every_command_that_help_lists():
    reference = (PROJECT / "docs/commands.md").read_text()
    for program in ("oxflow-wiki", "oxflow-hooks"):
        names = re.findall(r"^  (\S+)", run(program, "--help").stdout.partition("Commands:")[2], re.M)
        assert names
        assert [name for name in names if f"### {program} {name}\n" not in reference] == []
