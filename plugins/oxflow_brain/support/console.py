"""What the two commands share: lazy sub-commands, exit codes, and output that is safe for a terminal."""

from __future__ import annotations

import json
import pkgutil
import re
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from oxflow_brain.support.errors import OxflowError

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

root_argument = click.argument("root", required=False, type=FOLDER)
root_option = click.option(
    "--root", type=FOLDER, metavar="DIR", help="The repo. Default: found from the current folder."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

# Control codes, direction overrides and lone surrogates: a title must not be able to drive the terminal.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Commands(click.Group):
    """Offers the commands of a package, and imports only the module of the one that runs.

    A module is named after its command, unless `several` lists its commands.
    """

    def __init__(self, *args: Any, package: str, several: Mapping[str, Iterable[str]] = {}, **kwargs: Any) -> None:
        super().__init__(*args, context_settings={"help_option_names": ["-h", "--help"]}, **kwargs)
        found = (module.name for module in pkgutil.iter_modules(import_module(package).__path__))
        self._modules = {name: f"{package}.{module}" for module in found for name in several.get(module, [module])}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        offered = vars(import_module(self._modules[cmd_name])).values() if cmd_name in self._modules else ()
        return next((one for one in offered if isinstance(one, click.Command) and one.name == cmd_name), None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly on this one.
        except (OxflowError, OSError) as error:
            echo(f"error: {error}", err=True)
            ctx.exit(error.exit_code if isinstance(error, OxflowError) else OxflowError.exit_code)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def echo(text: str = "", *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def echo_json(value: object) -> None:
    from msgspec.json import format as indented  # With `indent`, `json.dumps` runs in Python and is far slower.

    text = indented(json.dumps(value, ensure_ascii=False).encode(errors="surrogatepass")).decode(errors="surrogatepass")
    click.echo(_UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text))
