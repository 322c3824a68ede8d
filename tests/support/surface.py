"""Lists what programs may rely on, one fact to a line, through public entry points only."""

import enum
import inspect
import json
import os
import re
from importlib.metadata import entry_points
from pathlib import Path
from unittest import mock

import anyio
import click
from mcp import Client, StdioServerParameters

import oxflow_brain
from support import build, run, write
from support.chats import Chat, desk, team_remote
from support.small_repo import BRANCH, DOCS

REQUIRES = " requires "
"""Marks a fact that works the other way round: a later release may drop it, and may not add one."""


def commands(folder):
    for program in ("oxflow-wiki", "oxflow-hooks"):
        (script,) = entry_points(group="console_scripts", name=program)
        with mock.patch.object(click.Command, "main", autospec=True) as main, mock.patch("sys.argv", [program]):
            script.load()()
        yield from _command(program, main.call_args.args[0])


def _command(name, command):
    yield name
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    for param in command.params:
        # A user never types an argument's name, so only its position counts.
        spellings = [f"<{arguments.index(param) + 1}>"] if param in arguments else param.opts + param.secondary_opts
        for spelling in spellings:
            is_flag = getattr(param, "is_flag", False)
            yield f"{name}: {spelling}" + ("" if is_flag or param in arguments else " VALUE")
            yield from (f"{name}: {spelling} {choice}" for choice in getattr(param.type, "choices", ()))
            if param.multiple or param.nargs == -1:
                yield f"{name}: {spelling} ..."
        if param.required:
            yield f"{name}{REQUIRES}{spellings[0]}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from _command(f"{name} {child}", command.get_command(context, child))


def plugin(folder):
    (entry,) = entry_points(group="mkdocs.plugins", name="oxflow")
    for name, option in entry.load().config_class._schema:
        yield f"{name}, by default {option.default}"
        yield from (f"{name}: {choice}" for choice in getattr(option, "choices", ()))


def mcp(folder):
    async def tools():
        server = StdioServerParameters(command="oxflow-wiki", args=["mcp"], cwd=folder, env=dict(os.environ))
        async with Client(server) as client:
            return (await client.list_tools()).tools

    write(folder, DOCS)
    for tool in anyio.run(tools):
        yield tool.name
        for name, schema in tool.input_schema["properties"].items():
            yield from (f"{tool.name}: {name}, {form.get('type')}" for form in schema.get("anyOf", [schema]))
        yield from (f"{tool.name}{REQUIRES}{name}" for name in tool.input_schema.get("required", ()))


def site(folder):
    built = build(write(folder / "docs", DOCS), folder / "site", "--site-url", "https://wiki.example/")
    for path in built.rglob("*.*"):
        route = path.relative_to(built).as_posix()
        if re.fullmatch(r"assets/files/.*|.*\.(html|md)|(registry|backlinks)\.json|llms\.txt|sitemap\.xml", route):
            yield f"/{route}"
    yield from _fields("registry.json", json.loads((built / "registry.json").read_text()))
    backlinks = json.loads((built / "backlinks.json").read_text())
    yield from _fields("backlinks.json", backlinks | {"backlinks": list(backlinks["backlinks"].values())})


def wiki_json(folder):
    write(folder, DOCS | {"specs/broken.md": "# Broken\n\n[Gone](gone.md)\n"})
    for args in (["search", "ltree"], ["why", "src/tree.py"], ["check"], ["context", "--branch", BRANCH], ["readout"]):
        yield from _printed("oxflow-wiki", args, folder)


def hooks_json(folder):
    ada = desk(folder, team_remote(folder), "[capture]\nmirror_mb = 0\n")
    chats = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(ada.code))
    transcript = (chat := Chat(ada.code).works()).save(chats)
    write(chats, {"memory/tests.md": "---\nname: Tests\ntype: project\n---\nThe tests need a database.\n"})
    write(ada.code, {"notes.txt": "token = ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"})
    for args in (
        ["backfill", "--dry-run"],
        ["capture", transcript, "--no-model"],
        ["status"],
        ["archive", "pull", chat.id],
        ["forget", chat.id],
        ["doctor"],
        ["scrub", "--check", "notes.txt"],
        ["read"],
        ["import"],
    ):
        yield from _printed("oxflow-hooks", args, ada.code)


def _printed(program, args, folder):
    done = run(program, *args, "--json", cwd=folder, expect=None)
    assert done.stdout, done.stderr
    name = " ".join(args[:2]) if args[0] == "archive" else args[0]
    return _fields(f"{name} --json", json.loads(done.stdout))


def _fields(name, value, path=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(name, inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(name, inner, f"{path}[]")
    if path and not path.endswith("[]") and ".meta." not in path:
        yield f"{name}: {path}"
        if value is not None:
            yield f"{name}: {path}, {type(value).__name__}"


_SHOWN_MEMBERS = {
    "Brain": "records links findings of_kind sources targets",
    "Record": "key kind id title source status date authors branch summary meta",
    "Link": "source relation target context",
    "Finding": "code severity source line message",
}
"""What the manual shows. The other members, and the classes' constructors, are free to change."""


def python(folder):
    brain = oxflow_brain.load(write(folder, DOCS | {"broken.md": "[gone](gone.md)"}))
    samples = [brain, *brain.records.values(), *brain.links, *brain.findings]
    for name in oxflow_brain.__all__:
        thing = getattr(oxflow_brain, name)
        yield name
        if isinstance(thing, enum.EnumType):
            yield from (f"{name}.{member} = {it.value}" for member, it in thing.__members__.items())
        elif inspect.isfunction(thing):
            yield from _signature(name, thing)
        for member in _SHOWN_MEMBERS.get(name, "").split():
            value = getattr(next(it for it in samples if isinstance(it, thing)), member)
            yield f"{name}.{member}"
            yield from _signature(f"{name}.{member}", value)


def _signature(name, thing):
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):  # An attribute, or a class that is made as its built-in base is.
        return
    yield f"{name}: callable"
    for position, it in enumerate((it for it in parameters if it.name != "self"), 1):
        if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY):
            yield f"{name}: {it.name}="
        if it.kind is not it.KEYWORD_ONLY:
            yield f"{name}: argument {position} is {it.name}"
        if it.default is it.empty and it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD):
            yield f"{name}{REQUIRES}{it.name}"
