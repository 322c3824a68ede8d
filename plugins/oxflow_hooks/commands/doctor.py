"""`oxflow-hooks doctor`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from oxflow_brain.settings import find_repo, load_settings
from oxflow_brain.support.console import FOLDER, echo, echo_json, json_option
from oxflow_hooks.install.checks import Check, inspect
from oxflow_hooks.install.self_test import self_test
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.verdicts import Result


@click.command("doctor")
@click.argument("repo", required=False, type=FOLDER)
@click.option("--model", "use_model", is_flag=True, help="Summarise the test chat too. It is one call on your plan.")
@json_option
def command(repo: Path | None, use_model: bool, as_json: bool) -> None:
    """Check every link from a chat to the docs repo, and name the fix for each broken one.

    It also plays an invented chat through the hooks, in scratch repos. Yours are not changed.
    """
    checks = []
    for check in _checks(repo or find_repo(Path.cwd()), use_model):
        checks.append(check)
        if not as_json:
            echo(f"{check.result:8}{check.name}: {check.detail}" + (f"\n{'':8}Fix: {check.fix}" if check.fix else ""))
    if as_json:
        echo_json([vars(check) for check in checks])
    else:
        echo(f"\nThe hooks log to {state.log_path()}.")
    sys.exit(1 if any(check.result is Result.BROKEN for check in checks) else 0)


def _checks(repo: Path, use_model: bool) -> Iterator[Check]:
    settings = load_settings(repo)
    yield from inspect(settings)
    yield self_test(settings, use_model)
