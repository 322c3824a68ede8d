"""Holds the hand-written manual against the code."""

import re
import tomllib
from dataclasses import fields, is_dataclass
from typing import get_args, get_type_hints

import click
import pytest
from markdown.extensions.toc import slugify

import oxflow_hooks.commands
import oxflow_wiki.cli
from oxflow_brain.settings import Settings
from support import PROJECT

PAGES = {path.name: path.read_text() for path in [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]}
FOR_CONTRIBUTORS = ("architecture.md", "performance.md")
FOR_USERS = [name for name in PAGES if name not in FOR_CONTRIBUTORS]
PROGRAMS = {"oxflow-wiki": oxflow_wiki.cli.main, "oxflow-hooks": oxflow_hooks.commands.group}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def code_in(text):
    """Each line of the shell blocks, and each piece of inline code."""
    blocks = [body for language, body in FENCE.findall(text) if language in ("sh", "console")]
    lines = [line.removeprefix("$ ") for body in blocks for line in body.splitlines()]
    inline = re.findall(r"`([^`]+)`", FENCE.sub("", text))
    return [part.strip() for piece in lines + inline for part in piece.partition(" # ")[0].split("&&")]


def subcommand(group, name):
    return group.get_command(click.Context(group), name) if isinstance(group, click.Group) else None


def flags_of(command):
    return {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}


def faults_in_command(line):
    """A line may leave out the program, as `status --retry` does."""
    first, *words = line.split()
    starts = [PROGRAMS[first]] if first in PROGRAMS else [subcommand(group, first) for group in PROGRAMS.values()]
    for command in filter(None, starts):
        while isinstance(command, click.Group) and words and not words[0].startswith("-") and words[0] != "…":
            if not (command := subcommand(command, words[0])):
                return [words[0]]
            words.pop(0)
        known = flags_of(command) | {"--help", "--version"}
        return [word for word in words if word.startswith("--") and word not in known]
    return []


def table_of(kind):
    """The dataclass behind a table or a list of tables."""
    return next(filter(is_dataclass, (kind, *get_args(kind))), None)


def unknown_keys(values, table=Settings):
    types = {field.name: get_type_hints(table)[field.name] for field in fields(table)}
    for key, value in values.items():
        if key not in types:
            yield key
        elif inner := table_of(types[key]):
            for row in value if isinstance(value, list) else [value]:
                yield from unknown_keys(row, inner)


def test_a_wrong_command_flag_or_setting_is_noticed():
    assert faults_in_command("oxflow-wiki biuld") == ["biuld"]
    assert faults_in_command("status --again") == ["--again"]
    assert faults_in_command("oxflow-hooks archive pull --restore ID") == []
    assert list(unknown_keys({"code": {"repos": [{"nam": "web"}]}, "sit": {}})) == ["nam", "sit"]


@pytest.mark.parametrize("page", FOR_USERS)
def test_every_command_and_flag_exists(page):
    assert {line: faults for line in code_in(PAGES[page]) if line and (faults := faults_in_command(line))} == {}


@pytest.mark.parametrize("page", FOR_USERS)
def test_every_setting_exists(page):
    tables = "|".join(field.name for field in fields(Settings))
    dotted = re.findall(rf"`({tables})\.(?!md`|html`|toml`)(\w+)(?: = [^`]+)?`", PAGES[page])
    samples = [tomllib.loads(body) for language, body in FENCE.findall(PAGES[page]) if language == "toml"]
    samples += [{table: {key: []}} for table, key in dotted]
    assert [key for sample in samples for key in unknown_keys(sample)] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_heading(page):
    for target, anchor in re.findall(r"\]\((?:docs/)?([a-z-]+\.md)?(?:#([\w-]+))?\)", FENCE.sub("", PAGES[page])):
        headings = re.findall(r"^#+ (.+)", PAGES[target or page], re.M)
        assert anchor in ("", *(slugify(heading, "-") for heading in headings)), f"{target}#{anchor}"


def test_the_manual_stays_short():
    assert sum(len(PAGES[page].split()) for page in FOR_USERS if page != "README.md") <= 18_000
