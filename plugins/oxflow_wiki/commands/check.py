"""`oxflow-wiki check`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

import click

from oxflow_brain.findings import Code, Finding, Severity
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_argument
from oxflow_brain.support.text import counted

_ANNOTATIONS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
_SHOWN_BY_GITHUB = 10  # Annotations of each level, in one step. Of the others, it logs only the message.
_JSON_FIELDS = ("code", "severity", "source", "line", "message")
_NOUNS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}


@click.command("check")
@root_argument
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@json_option
@click.option("--github", is_flag=True, help="Print annotations for GitHub Actions.")
@click.option(
    "--ignore", multiple=True, metavar="CODE", help="Switch a code off, as `[check] ignore` does. Repeatable."
)
def check_command(root: Path | None, strict: bool, as_json: bool, github: bool, ignore: tuple[str, ...]) -> None:
    """Say what is wrong in a docs repo.

    Each finding has a file, a line, a severity, a code, a cause and a fix. Errors make the command exit 1.
    Findings about drift are information, and fail nothing.
    """
    from oxflow_wiki.site.opening import open_site

    if as_json and github:
        raise click.UsageError("Choose one of --json and --github.")
    settings = open_settings(root)
    settings.require_no_slips()
    for code in sorted({*settings.check.ignore, *ignore} - set(Code)):
        nearest = get_close_matches(code, list(Code), n=1, cutoff=0)[0]
        echo(f"warning: no finding has the code `{code}`. Did you mean `{nearest}`?", err=True)
    brain = open_site(settings).brain
    findings = [finding for finding in brain.findings if finding.code not in ignore]
    counts = Counter(finding.severity for finding in findings)
    if as_json:
        echo_json([{name: getattr(finding, name) for name in _JSON_FIELDS} for finding in findings])
    else:
        for line in _as_annotations(findings, brain.root) if github else map(_as_text, findings):
            echo(line)
        summary = ", ".join(counted(counts[level], noun) for level, noun in _NOUNS.items() if counts[level])
        echo(f"{counted(len(brain.records), 'record')}: {summary or 'no findings'}.")
    if counts[Severity.ERROR] or (strict and counts[Severity.WARNING]):
        raise click.exceptions.Exit(1)


def _as_text(finding: Finding) -> str:
    line = " ".join(
        f"{finding.source}:{finding.line}: {finding.severity} [{finding.code}] {finding.message}".splitlines()
    )
    # A runner obeys any line that starts with `::`, and a file's name may hold a line break.
    return f"./{line}" if line.lstrip().startswith("::") else line


def _as_annotations(findings: list[Finding], root: Path) -> Iterator[str]:
    """GitHub wants the path from the top of the checkout, which the root may lie below."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    counts: Counter[Severity] = Counter()
    for finding in findings:
        counts[finding.severity] += 1
        path = _escape(Path(os.path.relpath(root / finding.source, top)).as_posix())
        where = f"file={path.replace(':', '%3A').replace(',', '%2C')},line={finding.line},title={finding.code}"
        place = f"{path}:{finding.line}: [{finding.code}] " * (counts[finding.severity] > _SHOWN_BY_GITHUB)
        yield f"::{_ANNOTATIONS[finding.severity]} {where}::{place}{_escape(finding.message)}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
