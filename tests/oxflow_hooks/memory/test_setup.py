"""The prompts and the protocol, as `install` writes them and as a plugin."""

import json
import os
import re
import shlex
import subprocess
import tomllib

import pytest

from oxflow_hooks.agents.claude import wiring
from oxflow_hooks.agents.registry import AGENTS
from oxflow_hooks.commands import group
from oxflow_hooks.memory import setup
from oxflow_wiki.cli import main
from support import PROJECT, commit, git, write
from support.claude import StandIn
from support.team import desk

COMMANDS = {"new-adr", "session-summary", "research-note", "remember", "handoff", "knowledge", "no-capture"}


def names(folder):
    return {path.stem for path in folder.iterdir()}


def install(settings, agents):
    setup.add_prompts(settings.repo, agents)
    setup.add_protocol(settings)


def uninstall(settings):
    setup.remove_prompts(settings.repo, committed_too=True)
    setup.remove_protocol(settings)


@pytest.fixture
def ada(tmp_path):
    return desk(tmp_path)


def test_install_adds_the_prompts_and_one_block_and_uninstall_takes_them_away(ada):
    commit(ada.code, {"CLAUDE.md": "# Ours\n"})
    install(ada.settings, AGENTS)
    assert names(ada.code / ".claude/commands") == COMMANDS
    assert names(ada.code / ".agents/workflows") == COMMANDS - {"session-summary", "no-capture"}
    assert "$" not in (ada.code / ".agents/workflows/remember.md").read_text()
    assert (ada.code / "AGENTS.md").read_text().startswith("# Ours\n\n<!-- oxflow:memory:begin -->")

    install(commit(ada.code) and ada.settings, AGENTS)
    assert git(ada.code, "status", "--porcelain") == ""
    uninstall(ada.settings)
    assert (ada.code / "CLAUDE.md").read_text() == "# Ours\n"
    assert not (ada.code / ".claude").exists()


def test_a_prompt_that_the_team_wrote_or_edited_is_theirs(ada):
    folder = write(ada.code / ".claude/commands", {"handoff.md": "Ours"})
    install(ada.settings, ["claude"])
    edited = (folder / "remember.md").read_text() + "In German.\n"
    (folder / "remember.md").write_text(edited)
    install(ada.settings, ["claude"])
    uninstall(ada.settings)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"handoff.md": "Ours", "remember.md": edited}


def test_git_ignores_the_prompts_and_one_that_the_team_committed_outlasts_a_leaver(ada):
    setup.add_prompts(ada.code, AGENTS)
    assert git(ada.code, "status", "--porcelain") == ""
    git(ada.code, "add", "--force", ".claude/commands/handoff.md")
    setup.remove_prompts(commit(ada.code), committed_too=False)
    assert names(ada.code / ".claude/commands") == {"handoff"}


def test_every_command_and_flag_that_a_prompt_names_exists():
    texts = [*setup.PLUGIN.glob("*/*.md"), *(PROJECT / "plugins/oxflow_hooks/memory/texts").glob("*.md")]
    lines = [line for path in texts for line in re.findall(r"oxflow-(?:hooks|wiki) (?!\w+:)[^`\n]+", path.read_text())]
    assert len(lines) > 20
    for program, name, *words in map(shlex.split, lines):
        command = (group if program == "oxflow-hooks" else main).get_command(None, name)
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if re.match(r"--\w", word)} <= flags


def test_the_plugin_has_the_same_hooks_and_version_as_the_package():
    assert json.loads((setup.PLUGIN / "hooks/hooks.json").read_text()) == {"hooks": wiring.hooks()}
    version = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["version"]
    assert json.loads((setup.PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == version


@pytest.mark.parametrize("folder", [setup.PLUGIN, PROJECT], ids=["plugin", "marketplace"])
def test_the_client_validates_the_plugin_strictly(folder):
    with StandIn() as model:
        command = [model.client, "plugin", "validate", "--strict", folder]
        done = subprocess.run(command, env=os.environ | model.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
