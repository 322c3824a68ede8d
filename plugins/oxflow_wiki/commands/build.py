"""The commands that make a site: `build`, `serve`, `key` for its lock, and `check` for its files."""

from __future__ import annotations

import os
import signal
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

import click

from oxflow_brain.findings import Code, Finding, Severity
from oxflow_brain.profiles import PROFILES
from oxflow_brain.settings import load_settings
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_argument
from oxflow_brain.support.text import counted

_KEY_ADVICE = """
Keep this key in the team's password manager: GitHub never shows a secret again. Then:
  gh secret set OXFLOW_WIKI_KEY    (paste the key)
  git commit --allow-empty -m "Lock the wiki" && git push
Readers open the site and paste the key. Share it through the password manager, which can then fill it in."""

_ANNOTATIONS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
_SHOWN_BY_GITHUB = 10  # Annotations of each level, in one step. Of the others, it logs only the message.
_JSON_FIELDS = ("code", "severity", "source", "line", "message")
_NOUNS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}


@click.command("build")
@root_argument
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Where the site goes. Default: ROOT/site.")
@click.option("--site-url", metavar="URL", help="Where the site will be published, for its sitemap.")
@click.option("--profile", type=click.Choice(PROFILES), help="Who the site is for. Default: team.")
@click.option("--strict", is_flag=True, help="Fail on any error or warning in the files.")
@click.option("--no-cache", is_flag=True, help="Reuse nothing from earlier builds.")
@click.option(
    "--lock/--no-lock",
    default=None,
    help="Encrypt the site with the key in OXFLOW_WIKI_KEY. Only --no-lock unlocks a folder that is locked.",
)
def build_command(
    root: Path | None,
    out: Path | None,
    site_url: str | None,
    profile: str | None,
    strict: bool,
    no_cache: bool,
    lock: bool | None,
) -> None:
    """Build the wiki of a repo, with or without an mkdocs.yml.

    A build that fails leaves the previous site in place.
    """
    if site_url and not site_url.startswith(("https://", "http://")):
        raise click.BadParameter("must start with https://", param_hint="--site-url")

    from oxflow_wiki.adapter import runner

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As with Ctrl-C, the draft is then deleted.
    options = {"site_url": site_url or None, "strict": strict or None}
    echo(runner.build(load_settings(root), out, profile, cache=not no_cache, lock=lock, **options))


@click.command("serve")
@root_argument
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True, metavar="N", help="The port.")
@click.option("--profile", type=click.Choice(PROFILES), help="Who the site is for. Default: team.")
def serve_command(root: Path | None, port: int, profile: str | None) -> None:
    """Serve the wiki of a repo on 127.0.0.1, and reload it when a file changes."""
    from oxflow_wiki.adapter import runner

    runner.serve(load_settings(root), port, profile=profile)


@click.command("key")
def key_command() -> None:
    """Print a new key for a locked site.

    Only the key goes to standard output, and it is stored nowhere.
    """
    from oxflow_wiki.locking import new_key

    echo(new_key())
    echo(_KEY_ADVICE, err=True)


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
