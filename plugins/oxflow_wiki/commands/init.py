"""`oxflow-wiki init`."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from oxflow_brain.settings import find_repo
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.origin import UNKNOWN, Origin, installed_from, parse
from oxflow_brain.writing.patching import read_raw
from oxflow_wiki.scaffold import GUARD, MKDOCS, PRE_COMMIT, WORKFLOW, Action, FileOutcome, refresh_workflow, set_up

_AFTER_REFRESH = "Put back any edits of your own (`git diff` shows them), then commit and push."


@click.command("init")
@click.argument("root", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--from",
    "address",
    metavar="ADDRESS",
    help="The git address that CI and pre-commit install oxflow-wiki from. Default: where this copy came from.",
)
@click.option("--refresh-workflow", "refresh", is_flag=True, help="Only write the workflow anew, over the old one.")
def init_command(root: Path | None, address: str | None, refresh: bool) -> None:
    """Set up a docs repo, new or grown. Overwrites nothing.

    Adds the folders, the templates, a block in CLAUDE.md, ignore rules, settings, a pre-commit configuration and the
    GitHub workflow. Run it again to get back whatever is missing.
    """
    source = parse(address) if address else installed_from()
    settings = open_settings(root or _repo_here())
    if settings.docs_root != settings.repo:
        raise UsageError(f"{settings.repo} is a code repo. Run `oxflow-wiki init` in {settings.docs_root}.")
    steps = []
    for step in (refresh_workflow if refresh else set_up)(settings, source):
        echo(f"{step.action:>8}  {step.path}")
        steps.append(step)
    echo(f"\n{_AFTER_REFRESH if refresh else _next_steps(settings.repo)}")
    for warning in _warnings(settings.repo, source, steps):
        echo(f"\nwarning: {warning}", err=True)


def _repo_here() -> Path:
    found = find_repo(Path.cwd())
    # Some people keep their home folder in git. A new folder below it is not part of that repo.
    return Path.cwd() if found == Path.home().resolve() else found


def _warnings(root: Path, origin: Origin, steps: Sequence[FileOutcome]) -> Iterator[str]:
    """The gaps that `init` may not close by itself."""
    is_written = any(step.path == WORKFLOW and step.action is not Action.KEPT for step in steps)
    if is_written and (origin == UNKNOWN or not origin.url.startswith("https://")):
        place = "a placeholder (this copy does not know its git address)" if origin == UNKNOWN else origin.url
        yield (
            f"The workflow installs oxflow-wiki from {place}, which GitHub's runners cannot reach. "
            f"Put an https address in {WORKFLOW} and {PRE_COMMIT} before you push."
        )
    if ask_git(root, "rev-parse", "--show-prefix"):
        yield "This folder lies inside a larger repo, but GitHub and pre-commit read their files only at its top."
    fixes = {
        Path(MKDOCS).stem: "With the Material theme, add `- oxflow: {mount: wiki}` under `plugins:`.",
        Path(PRE_COMMIT).stem: f"Add the hook `oxflow-scrub` from the repo {origin.url}.",
        Path(WORKFLOW).stem: "Rename it and run `init` again, to get the workflow.",
    }
    for step in steps:
        fix = fixes.get(Path(step.path).stem)
        if fix and "oxflow" not in read_raw(root / step.path):
            yield f"Your {step.path} does not use oxflow-wiki. {fix}"
        elif fix and step.action is Action.APPENDED:
            yield f"Your site gained the wiki, so whatever builds {step.path} now needs oxflow-wiki installed."
            if GUARD not in read_raw(root / step.path):
                yield f"Add `{GUARD}` to its `markdown_extensions`, so that Zensical cannot publish private pages."


def _next_steps(root: Path) -> str:
    steps = [
        ("See the wiki.", "oxflow-wiki serve"),
        ("In the code repo, turn chats into recaps.", f"oxflow-hooks install --root {shlex.quote(str(root))}"),
        ("Do the same for the chats held in this repo.", "oxflow-hooks install"),
        ("Catch secrets before each commit (https://pre-commit.com).", "pre-commit install"),
        (
            "If the repo is private, lock its site: make a key, and paste it in as a secret.",
            "oxflow-wiki key && gh secret set OXFLOW_WIKI_KEY",
        ),
        ("To publish, commit and push. On GitHub, set Settings > Pages > Source to GitHub Actions.", ""),
    ]
    if ask_git(root, "rev-parse", "--git-dir") is None:
        steps.insert(0, ("Make this folder a repo.", "git init"))
    where = "" if root == Path.cwd().resolve() else f", from {os.path.relpath(root)}"
    lines = (f"  {n}. {text}\n       {command}".rstrip() for n, (text, command) in enumerate(steps, 1))
    return "\n".join([f"Next steps{where}:", *lines])
