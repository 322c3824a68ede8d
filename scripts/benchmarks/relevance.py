"""How well search ranks: on a collection with judged questions, and on known-item queries made from docs repos."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from html import escape
from math import log2
from pathlib import Path
from statistics import mean
from typing import Any

import click
from known_items import known_items
from lunr import lunr

from oxflow_brain import load
from oxflow_brain.queries.search.indexing import records_index
from oxflow_brain.queries.search.ranking import search

Documents = Sequence[dict[str, Any]]
Engine = Callable[[Documents, Sequence[str], Path], list[list[int]]]
"""Gives each question's first ten documents."""
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def main() -> None:
    """Measure how well search ranks."""


@main.command()
@click.argument("collection", type=FOLDER)
@click.option("--peers/--no-peers", default=True, help="Run lunr and Pagefind too. Pagefind needs Chromium.")
def judged(collection: Path, peers: bool) -> None:
    """Mean nDCG@10, with binary relevance.

    COLLECTION holds documents.jsonl (id, title, text) and questions.jsonl (question, relevant).
    """
    documents, questions = (
        [json.loads(line) for line in (collection / f"{name}.jsonl").read_text("utf-8").splitlines()]
        for name in ("documents", "questions")
    )
    engines: dict[str, Engine] = {"oxflow-wiki": _ours} | ({"lunr": _lunr, "Pagefind": _pagefind} if peers else {})
    print("| | nDCG@10 | Questions that find nothing |\n|---|--:|--:|")
    for name, engine in engines.items():
        with tempfile.TemporaryDirectory() as scratch:
            answers = engine(documents, [each["question"] for each in questions], Path(scratch))
        score = mean(_ndcg(found, each["relevant"]) for found, each in zip(answers, questions, strict=True))
        print(f"| {name} | {score:.3f} | {answers.count([])} of {len(answers)} |", flush=True)


@main.command()
@click.argument("repos", nargs=-1, required=True, type=FOLDER)
@click.option("--each", default=40, help="Queries of each kind for each repo, at most.")
@click.option("--seed", default=1)
@click.option("--misses", is_flag=True, help="List the queries that fail, on stderr.")
def known(repos: tuple[Path, ...], each: int, seed: int, misses: bool) -> None:
    """How often a record is among the first three results of a query that was made from it."""
    outcomes: dict[str, list[bool]] = defaultdict(list)
    for repo in repos:
        index = records_index(brain := load(repo))
        for kind, query, key in known_items(brain, each, seed):
            first = [hit.entry.record.key for hit in search(index, query).hits[:3]]
            outcomes[kind].append(key in first)
            if misses and key not in first:
                print(f"{repo.name}: {query!r} should give {key}, and gives {first}", file=sys.stderr)
    print("| Query | In the first three | Queries |\n|---|--:|--:|")
    for kind, found in outcomes.items():
        print(f"| {kind} | {mean(found):.1%} | {len(found)} |")


def _ndcg(found: Sequence[int], relevant: Sequence[int]) -> float:
    gains = [1 / log2(place + 2) for place in range(10)]
    return sum(gain for gain, each in zip(gains, found, strict=False) if each in relevant) / sum(gains[: len(relevant)])


def _ours(documents: Documents, questions: Sequence[str], scratch: Path) -> list[list[int]]:
    (scratch / "research").mkdir()
    ids = {f"research/note{each['id']}.md": each["id"] for each in documents}
    for path, each in zip(ids, documents, strict=True):
        (scratch / path).write_text(f"# {each['title']}\n\n{each['text']}\n", "utf-8")
    index = records_index(load(scratch))
    return [[ids[hit.entry.record.source or ""] for hit in search(index, text).hits[:10]] for text in questions]


def _lunr(documents: Documents, questions: Sequence[str], scratch: Path) -> list[list[int]]:
    """With its defaults. Only what its query syntax would take for an operator is removed from a question."""
    index = lunr("id", ("title", "text"), documents)
    plain = ("".join(char if char.isalnum() else " " for char in text) for text in questions)
    return [[int(hit["ref"]) for hit in index.search(text)[:10]] for text in plain]


def _pagefind(documents: Documents, questions: Sequence[str], scratch: Path) -> list[list[int]]:
    import peers
    from playwright.sync_api import sync_playwright
    from reader import hosted

    for each in documents:
        body = f"<h1>{escape(each['title'])}</h1><p>{escape(each['text'])}</p>"
        (scratch / f"{each['id']}.html").write_text(f'<html lang="en"><body>{body}</body></html>', "utf-8")
    python = peers.from_pypi("pagefind[bin]").with_name("python")
    subprocess.run([python, "-m", "pagefind", "--site", scratch, "--silent"], check=True)
    script = """async (questions) => {
        const pagefind = await import("/pagefind/pagefind.js");
        const answers = [];
        for (const question of questions) {
            const first = (await pagefind.search(question)).results.slice(0, 10);
            answers.push(await Promise.all(first.map(async (hit) => parseInt((await hit.data()).url.slice(1)))));
        }
        return answers;
    }"""
    with hosted(scratch) as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{url}{documents[0]['id']}.html")
        answers: list[list[int]] = page.evaluate(script, list(questions))
    return answers


if __name__ == "__main__":
    main()
