#!/usr/bin/env python3
"""Writes docs/commands.md and docs/settings.md from the code. With --check, fails if either is out of date."""

from __future__ import annotations

import datetime as dt
import inspect
import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import click

import oxflow_hooks.commands
import oxflow_wiki.cli
from oxflow_brain.settings import Settings

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- Generated from the code by scripts/reference.py. Edit the code, then run that script. -->"

COMMANDS_INTRO = """# Commands

Both commands take `--help` and `--version`. They exit 0 on success, 1 on findings or a failed job, and 2 on wrong usage
or settings. Without a `ROOT` or `--root DIR`, they find the repo from the current folder. `--json` prints
[JSON](json.md#commands-with-json)."""

EXPLAINED_IN_INTRO = ("--root DIR", "--json")

SETTINGS_INTRO = """# Settings

`oxflow.toml`, at a repo's root, is read by the plugin, both commands and the hooks. Every key is optional. A bad
value is refused. A misspelt or misplaced key stops the build and makes capture wait; a key like none of ours gets a
warning. Where a list is expected, one value will do.

A code repo's settings lie over its docs repo's, key by key; the privacy lists add up. The plugin's own options go in
[`mkdocs.yml`](customising.md)."""

TYPE_NAMES = {str: "text", bool: "true or false", int: "whole number", float: "number", dt.date: "date"}


def commands_page() -> Iterator[str]:
    yield COMMANDS_INTRO
    for group in (oxflow_wiki.cli.main, oxflow_hooks.commands.group):
        yield from describe_command(click.Context(group, info_name=group.name))


def describe_command(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f"{'###' if context.parent else '##'} {context.command_path}"
    options = dict(r for p in command.params if isinstance(p, click.Option) and (r := p.get_help_record(context)))
    common = [f"[{flag}]" for flag in EXPLAINED_IN_INTRO if options.pop(flag, None)]
    if not isinstance(command, click.Group):
        pieces = [piece for piece in command.collect_usage_pieces(context) if options or piece != "[OPTIONS]"]
        yield f"```text\n{' '.join([context.command_path, *common, *pieces])}\n```"
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        # Click leaves a paragraph that starts with \b unwrapped.
        yield f"```text{paragraph[1:]}\n```" if paragraph.startswith("\b") else prose(paragraph)
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            child = command.get_command(context, name)
            if child and not child.hidden:
                yield from describe_command(click.Context(child, context, name))
    elif options:
        yield table(["Option", "Meaning"], [[f"`{flags}`", prose(text)] for flags, text in options.items()])


def settings_page() -> Iterator[str]:
    yield SETTINGS_INTRO
    yield from describe_table(Settings, "")


def describe_table(cls: Any, prefix: str) -> Iterator[str]:
    types, rows, tables = get_type_hints(cls), [], []
    for field in fields(cls):
        if "doc" not in field.metadata:
            continue
        kind, doc, name = types[field.name], prose(field.metadata["doc"]), prefix + field.name
        if is_dataclass(kind):
            tables += [f"## `[{name}]`", doc, *describe_table(kind, f"{name}.")]
        elif get_origin(kind) is tuple and is_dataclass(item := get_args(kind)[0]):
            tables += [f"### `[[{name}]]`", doc, *describe_table(item, f"{name}.")]
        else:
            default = "required" if field.default_factory is MISSING else toml_value(field.default_factory())
            rows.append([f"`{field.name}`", type_name(kind), default, doc])
    yield table(["Key", "Type", "Default", "Meaning"], rows)
    yield from tables


def type_name(kind: Any) -> str:
    origin, args = get_origin(kind), get_args(kind)
    if origin in (UnionType, Union):
        return type_name(next(arg for arg in args if arg is not NoneType))
    if origin is Literal:
        return " or ".join(map(toml_value, args))
    return {tuple: "list", Mapping: "table"}.get(origin) or TYPE_NAMES[kind]


def toml_value(value: object) -> str:
    if value in (None, (), {}):
        return ""
    return f"`{value if isinstance(value, dt.date) else json.dumps(value, ensure_ascii=False)}`"


def prose(text: str) -> str:
    """Help text as Markdown. Outside code, a placeholder such as <handle> would be taken for a tag."""
    return re.sub(r"`[^`]*`|<", lambda match: "&lt;" if match[0] == "<" else match[0], text)


def table(header: list[str], rows: list[list[str]]) -> str:
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in (header, *rows))
    head, *body = (f"| {' | '.join(row)} |" for row in cells)
    return "\n".join([head, "|---" * len(header) + "|", *body])


@click.command(help=__doc__)
@click.option("--check", is_flag=True, help="Write nothing.")
def main(check: bool) -> None:
    for name, blocks in (("commands.md", commands_page()), ("settings.md", settings_page())):
        path, text = DOCS / name, "\n\n".join([*blocks, NOTICE]) + "\n"
        if not check:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            sys.exit(f"docs/{name} is out of date. Run scripts/reference.py.")


if __name__ == "__main__":
    main()
