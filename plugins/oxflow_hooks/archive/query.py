"""Searches archived transcripts, or runs SQL over them, with DuckDB."""

from __future__ import annotations

import glob
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from oxflow_brain.support.errors import UsageError

_SQL_START = re.compile(r"[\s(]*(?:--|(?:select|with|from|describe|summarize|show|pivot|explain)\b)", re.I)

_SEARCH = r"""
SELECT author, session_id, timestamp, type,
       trim(regexp_replace(text[greatest(found - 60, 1):found + length($words) + 100], '\s+', ' ', 'g')) AS excerpt
FROM (SELECT *, instr(lower(text), lower($words)) AS found FROM records)
WHERE found > 0
ORDER BY timestamp DESC, session_id
"""


class Table(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    is_cut: bool


def run_query(transcripts: Sequence[Path], query: str, limit: int, *, as_text: bool) -> Table:
    """The first `limit` rows of SQL over `views.sql`, or of the records that hold a text in any letter case."""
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
            database.execute(Path(__file__).with_name("views.sql").read_text("utf-8"))
            result = database.execute(sql, parameters)
            if result is None:
                raise UsageError("That SQL holds no statement. To search for it, add --text.")
            rows = result.fetchmany(limit + 1)
        except duckdb.Error as error:
            raise UsageError(
                f"{error}\nThe views are `records` and `chats`; `DESCRIBE records` lists the columns. "
                "To search for these words instead, add --text."
            ) from None
        return Table([column[0] for column in result.description], rows[:limit], len(rows) > limit)
