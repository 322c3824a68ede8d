"""`oxflow-hooks scrub`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from oxflow_brain.secrets import ALLOW_MARKER, Scrubber, Secret
from oxflow_brain.secrets.broad import commit_lookup
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_brain.support.encoding import decode, decoded
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.git import ask_git
from oxflow_hooks.privacy.files import cut_spans


@click.command("scrub")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing: list the secrets in PATHS, and exit 1 if there is one.")
@click.option(
    "--rules",
    type=click.Choice(["sure", "broad"]),
    help="Default: broad, as for a transcript; with --check sure, as for the wiki.",
)
@root_option
@json_option
def command(paths: tuple[Path, ...], check: bool, rules: str | None, root: Path | None, as_json: bool) -> None:
    """Copy stdin to stdout without its secrets and private parts, or check files for secrets.

    PATHS are files or folders; without any, --check reads stdin. A secret's value is never printed.
    """
    if (paths or as_json) and not check:
        raise UsageError("PATHS and --json go with --check. To scrub a file, run `oxflow-hooks scrub < FILE`.")
    settings = open_settings(root)
    broad = rules == "broad" if rules else not check
    scrubber = Scrubber(settings.privacy.patterns, settings.privacy.allow, broad, commit_lookup(settings.repo))
    if not check:
        sys.stdout.buffer.write(_scrub_bytes(sys.stdin.buffer.read(), scrubber))
        if scrubber.counts:
            echo("redacted: " + ", ".join(f"{count} {rule}" for rule, count in scrubber.counts.items()), err=True)
        return
    inputs = (
        ((str(file), file.read_bytes()) for file in _files_in(paths)) if paths else [("-", sys.stdin.buffer.read())]
    )
    found: list[tuple[str, Secret]] = []
    for name, data in inputs:
        is_binary = b"\0\0\0\0" in data  # Guessing a picture's code page is slow, and any token in it is ASCII.
        text = data.decode("latin-1") if is_binary else decode(data)
        found += ((name, secret) for secret in scrubber.find(text))
    if as_json:
        echo_json([{"source": name, "line": secret.line, "rule": secret.rule} for name, secret in found])
    elif found:
        for name, secret in found:
            echo(f"{name}:{secret.line}: secret ({secret.rule})")
        echo(f"Revoke each one and take it out. If it is harmless, add `{ALLOW_MARKER}` to its line.", err=True)
    sys.exit(1 if found else 0)


def _files_in(paths: Iterable[Path]) -> Iterator[Path]:
    """The named files, and those in the named folders that git does not ignore."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        listed = ask_git(path, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        unlisted = (file for file in path.rglob("*") if ".git" not in file.relative_to(path).parts)
        found = {path / name for name in listed.split("\0")} if listed else unlisted
        yield from sorted(file for file in found if file.is_file() and not file.is_symlink())


def _scrub_bytes(data: bytes, scrubber: Scrubber) -> bytes:
    """`data` without secrets and private parts, in its own encoding and line ends. JSON lines stay JSON."""
    content = decoded(data)
    if b"\0" in data and (content.is_binary or content.is_guess):
        raise UsageError("The input is not text, so secrets in it would be missed. Save it as UTF-8.")
    # A guessed code page may be wrong, so its bytes pass through unread. Secrets and privacy marks are ASCII.
    codec, errors = ("utf-8", "surrogateescape") if content.is_guess else (content.encoding, "replace")
    text = data[len(content.bom) :].decode(codec, errors) if content.is_guess else content.raw
    try:
        text = "\n".join(_scrub_record(line, scrubber) for line in text.split("\n"))
    except (ValueError, RecursionError):
        scrubber.counts.clear()
        text = scrubber.redact(cut_spans(text).text)
    return content.bom + text.encode(codec, errors)


def _scrub_record(line: str, scrubber: Scrubber) -> str:
    if not line.strip():
        return line
    if not isinstance(record := json.loads(line), dict):
        raise ValueError("not JSON lines")
    clean = scrubber.redact_json(_public(record))
    return line if clean == record else json.dumps(clean) + line[len(line.rstrip()) :]


def _public(value: object) -> object:
    if isinstance(value, dict):
        return {key: _public(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_public(item) for item in value]
    return cut_spans(value).text if isinstance(value, str) else value
