"""`oxflow-wiki search`."""

from __future__ import annotations

from pathlib import Path

import click

from oxflow_brain.queries.search.query import FILTERS, asks_for_chats
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_wiki.snapshots import open_snapshot

_SHOWN = 20
_HELP = f"""Search the records, as the wiki's search box does.

A result need not have every word. Quotes find a phrase, and an id (ADR-3, 2.2, #42) puts its own
record first. A commit's hash finds its records. The filters are {", ".join(f"{name}:" for name in FILTERS)}. A minus in
front negates one. in:chats searches what was said in the full chats.

\b
oxflow-wiki search why do we round prices author:ada
oxflow-wiki search '"closure table" in:chats'
oxflow-wiki search kind:story epic:2 -status:done
"""


# A query may start with a dash: `-status:done`, or `--force` in a pasted error. With no `-h`, none is an option.
@click.command("search", help=_HELP, context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help=f"Default: {_SHOWN} results; with --json, all.")
@root_option
@json_option
def command(query: tuple[str, ...], limit: int | None, root: Path | None, as_json: bool) -> None:
    from oxflow_brain.queries.cards import describe, registry_row
    from oxflow_brain.queries.search.index import Index
    from oxflow_brain.queries.search.ranking import excerpt, lacks, remarks, search

    settings, text = open_settings(root), " ".join(query)
    if asks_for_chats(text):
        from oxflow_brain.queries.search.indexing import chats_index
        from oxflow_wiki.site import opening, routes

        index = chats_index(opening.open_site(settings).brain)
        urls = {entry.record.key: routes.chat(entry.record) for entry in index.entries.values()}
    else:
        saved = open_snapshot(settings)
        index, urls = saved.part("index", Index), saved.part("urls", dict[str, str])
    results = search(index, text)
    shown = results.hits[: limit or (None if as_json else _SHOWN)]
    rows = []
    for entry, missing in shown:
        rows.append(row := registry_row(entry.record, url := urls[entry.record.key]) | entry.own_fields(url))
        row["passage"] = passage = excerpt(entry, results.matches).text
        if missing:
            row["missing"] = missing
        if not as_json:
            echo(describe(row, entry.record.label, passage, lacks(missing)))
    if as_json:
        echo_json(rows)
        return
    for remark in remarks(results):
        echo(remark, err=True)
    if len(shown) < len(results.hits):
        echo(f"{len(shown)} of {len(results.hits)} results. Use --limit for more.", err=True)
