"""`oxflow-hooks archive`: set the bucket up, download from it, and query the transcripts."""

from __future__ import annotations

import datetime as dt
import glob
import json
import re
from collections import Counter
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.origin import require_extra
from oxflow_hooks import archive
from oxflow_hooks.archive import Bucket, PullState, Selection, local_folder

_COLD = {
    PullState.FROZEN: "is in Glacier and must be restored first: run `oxflow-hooks archive pull --restore {id}`.",
    PullState.RESTORING: "is being restored from Glacier, which takes about 3 to 5 hours. Pull it again then.",
}
_WIDEST_PADDING = 40
_SQL_START = re.compile(r"[\s(]*(?:--|(?:select|with|from|describe|summarize|show|pivot|explain)\b)", re.I)
_SEARCH = r"""
SELECT author, session_id, timestamp, type,
       trim(regexp_replace(text[greatest(found - 60, 1):found + length($words) + 100], '\s+', ' ', 'g')) AS excerpt
FROM (SELECT *, instr(lower(text), lower($words)) AS found FROM records)
WHERE found > 0
ORDER BY timestamp DESC, session_id
"""

author_option = click.option("--author", metavar="HANDLE", default="", help="Only this developer's chats.")
month_option = click.option("--month", type=click.DateTime(["%Y-%m"]), metavar="YYYY-MM", help="Only this month's.")


@click.group("archive")
def command() -> None:
    """Work with the archive of scrubbed transcripts."""


@command.command()
@root_option
@json_option
def setup(root: Path | None, as_json: bool) -> None:
    """Print the IAM policies, and add the Glacier rule to the bucket.

    Other lifecycle rules stay as they are. The rule needs an administrator's keys; the policies print without any.
    """
    chosen = open_settings(root).archive
    documents = archive.policies(chosen)
    if as_json:
        echo_json(documents)
    else:
        echo(f"Write-only policy, for every developer:\n{json.dumps(documents['write_only'], indent=2)}\n")
        echo(f"Read-only policy, for those who pull and query:\n{json.dumps(documents['read_only'], indent=2)}\n")
    verb = "now moves" if Bucket(chosen).add_glacier_rule(chosen.glacier_after_days) else "already moves"
    echo(f"s3://{chosen.bucket} {verb} objects to Glacier after {chosen.glacier_after_days} days.", err=as_json)
    echo("By default, AWS leaves an object under 128 KB where it is.", err=as_json)


@command.command()
@click.argument("session_ids", nargs=-1, metavar="[SESSION_ID]...")
@author_option
@month_option
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Download to here.")
@click.option("--restore", is_flag=True, help="Ask S3 to restore what is in Glacier. AWS charges for this.")
@root_option
@json_option
def pull(
    session_ids: tuple[str, ...],
    author: str,
    month: dt.datetime | None,
    out: Path | None,
    restore: bool,
    root: Path | None,
    as_json: bool,
) -> None:
    """Download transcripts that are new or changed: all, or those whose id starts with a SESSION_ID.

    Exits with 1 if one is still in Glacier.
    """
    settings = open_settings(root)
    folder, selection = out or local_folder(settings), _selection(author, month, session_ids)
    results = archive.pull_to(settings, selection, folder, restore)
    if as_json:
        echo_json([{"key": key, "state": state, "path": str(folder / key)} for key, state in results.items()])
    else:
        counts = Counter(results.values())
        echo(f"{counts[PullState.PULLED]} pulled and {counts[PullState.CURRENT]} up to date in {folder}")
    problems = [f"{key} {_COLD[state].format(id=Path(key).stem)}" for key, state in results.items() if state in _COLD]
    problems += [
        f"No archived chat has an id that starts with {wanted!r}."
        for wanted in session_ids
        if not any(Path(key).stem.startswith(wanted) for key in results)
    ]
    if problems:
        raise OxflowError("\n".join(problems))


@command.command("query")
@click.argument("query")
@click.option("--text", "as_text", is_flag=True, help="Search for QUERY even if it starts like SQL.")
@author_option
@month_option
@click.option("--limit", type=click.IntRange(1, 10**9), default=200, show_default=True, help="The most rows to print.")
@click.option("--no-pull", is_flag=True, help="Use only what is already on this machine.")
@root_option
@json_option
def query_command(
    query: str,
    as_text: bool,
    author: str,
    month: dt.datetime | None,
    limit: int,
    no_pull: bool,
    root: Path | None,
    as_json: bool,
) -> None:
    """Run SQL over the views `records` and `chats`, or search the chats for a text.

    QUERY is SQL if it starts like a query (SELECT, WITH, FROM, DESCRIBE). New transcripts are pulled first.
    """
    if not query.strip():
        raise UsageError("QUERY is empty. Give SQL, or words to search for.")
    require_extra("duckdb", "query")
    settings = open_settings(root)
    folder, selection = local_folder(settings), _selection(author, month)
    if settings.archive.bucket and not no_pull:
        try:
            cold = sum(state in _COLD for state in Bucket(settings.archive).pull(selection, folder).values())
        except OxflowError as error:
            raise OxflowError(f"{error} With --no-pull, the query uses what is already on this machine.") from None
        if cold:
            echo(f"warning: {cold} left out, being in Glacier. See `oxflow-hooks archive pull --restore`.", err=True)
    transcripts = [folder / key for key in archive.local_keys(folder, selection)]
    if not transcripts:
        raise OxflowError(f"No transcript in {folder} matches. Chats are archived as they are captured.")
    columns, rows = _run_query(transcripts, query, limit + 1, as_text=as_text)
    if as_json:
        records = [dict(zip(columns, row, strict=True)) for row in rows[:limit]]
        echo_json(json.loads(json.dumps(records, default=_plain), parse_constant=str))
    else:
        _print([columns, *rows[:limit]])
    if len(rows) > limit:
        echo(f"warning: these are the first {limit} rows; --limit shows more.", err=True)


def _run_query(transcripts: list[Path], query: str, limit: int, *, as_text: bool) -> tuple[list[str], list[Any]]:
    """The columns and first `limit` rows of SQL over `views.sql`, or of the records that hold a text in any case."""
    import duckdb

    sql, parameters = (query, None) if _SQL_START.match(query) and not as_text else (_SEARCH, {"words": query})
    # JSON support is built in. Left to itself, DuckDB would download any other extension that a query hints at,
    # and spill into `.tmp` in the current folder, which is usually a git repo.
    with (
        TemporaryDirectory(prefix="oxflow-query-") as spill,
        duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": spill}) as database,
    ):
        try:
            database.execute("SET VARIABLE files = ?", [[glob.escape(str(path)) for path in transcripts]])
            database.execute(Path(archive.__file__).with_name("views.sql").read_text("utf-8"))
            result = database.execute(sql, parameters)
            if result is None:
                raise UsageError("That SQL holds no statement. To search for it, add --text.")
            return [column[0] for column in result.description], result.fetchmany(limit)
        except duckdb.Error as error:
            raise UsageError(
                f"{error}\nThe views are `records` and `chats`; `DESCRIBE records` lists the columns. "
                "To search for these words instead, add --text."
            ) from None


def _selection(author: str, month: dt.datetime | None, session_ids: tuple[str, ...] = ()) -> Selection:
    return Selection(author.removeprefix("@").lower(), f"{month:%Y-%m}" if month else "", session_ids)


def _plain(value: object) -> float | str:
    return float(value) if isinstance(value, Decimal) else str(value)


def _print(rows: list[Any]) -> None:
    lines = [[" ".join(str("" if value is None else value).split()) for value in row] for row in rows]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*lines, strict=True)]
    for line in lines:
        echo("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
