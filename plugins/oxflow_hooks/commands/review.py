"""`oxflow-hooks review`: write a pull request's review record, and word the comment on it."""

from __future__ import annotations

from pathlib import Path
from typing import BinaryIO

import click

from oxflow_brain.loader import Loader
from oxflow_brain.reading.branches import current_branch, with_code_repo
from oxflow_brain.reading.code_repos import is_one_repo
from oxflow_brain.reading.incoming import recaps_for_review
from oxflow_brain.secrets import Scrubber
from oxflow_brain.secrets.broad import commit_lookup
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo, echo_json, json_option, root_option
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.files import write_atomically
from oxflow_brain.support.text import counted
from oxflow_brain.writing.names import docs_path
from oxflow_brain.writing.patching import read_raw
from oxflow_brain.writing.records import handle_for
from oxflow_hooks.memory.worktree_changes import uncommitted
from oxflow_hooks.review import delivery, record, reviewer
from oxflow_hooks.review.record import Written
from oxflow_hooks.review.report import PullRequest, Report, parse
from oxflow_hooks.sharing import sending
from oxflow_hooks.sharing.outbox import lock

_COMMENT_MARK = "<!-- oxflow-review -->"
"""The workflow finds its earlier comment by this."""


@click.command("review")
@click.option(
    "--pr", "number", type=click.IntRange(1, 999_999_999), required=True, metavar="N", help="The pull request's number."
)
@click.option("--branch", metavar="B", help="Its branch. Default: the one that is checked out.")
@click.option("--base", metavar="REF", help="What it will be merged into. Default: the trunk.")
@click.option("--author", metavar="HANDLE", help="Whose work it is. Default: by its recaps, else its commits.")
@click.option(
    "--from", "findings", type=click.File("rb"), metavar="FILE", help="Record these findings, and ask no model."
)
@click.option(
    "--reviewer", "agent", metavar="NAME", help="Who reviewed. Default: the model, or `external` with --from."
)
@click.option(
    "--push", is_flag=True, help="Push the review, or fail. Where docs and code are one repo, this pushes your branch."
)
@click.option(
    "--side-branch",
    "side",
    metavar="NAME",
    help="Where docs and code are one repo, --push goes to this branch instead, and replaces what it held.",
)
@click.option(
    "--comment",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write a comment for the pull request here.",
)
@root_option
@json_option
def command(
    number: int,
    branch: str | None,
    base: str | None,
    author: str | None,
    findings: BinaryIO | None,
    agent: str | None,
    push: bool,
    side: str | None,
    comment: Path | None,
    root: Path | None,
    as_json: bool,
) -> None:
    """Review a pull request against its recaps, story and decisions, and save the review in the docs repo.

    Run it in the code repo. A second run updates the same review. It is committed and pushed as a recap would be.
    FILE is Markdown with a review's sections, or JSON; `-` reads standard input.
    """
    settings = with_code_repo(open_settings(root), branch)
    docs = docs_path(settings)
    branch = branch or current_branch(settings)
    scrubber = Scrubber(settings.privacy.patterns, settings.privacy.allow, True, commit_lookup(settings.repo))
    sending.refresh(settings)
    side = side if push and is_one_repo(settings) else None
    if side:
        delivery.resume_side_branch(docs, side)
    loader = Loader(settings, arriving=recaps_for_review(settings, branch))
    handle = handle_for(settings, author) if author else record.author_of(loader.load(), branch, base)
    pull = PullRequest(number, branch, handle, base)
    gaps: list[str] = []
    if findings:
        report = Report.of(parse(decode(findings.read()), findings.name), scrubber)
        if report.is_empty:
            raise UsageError(f"{findings.name} holds no findings. Give it a TL;DR or a list of concerns.")
    else:
        try:
            report, gaps = reviewer.review(loader.load(), pull, scrubber)
        except reviewer.NothingToReviewError as reason:
            _pass_unreviewed(reason, comment, as_json)
            return
    agent = agent or ("external" if findings else f"claude-code/{settings.review.model}")
    with lock(docs):
        drafts = {path: read_raw(docs / path) for path in uncommitted(docs) if path.endswith(".md")}
        written = record.write(loader.load(), pull, report, agent, gaps)
        message = f"Review PR #{number}"
        if side:
            delivery.to_side_branch(docs, side, written, message)
            note = f"Pushed to origin/{side}."
        else:
            written, note = delivery.share(settings, written, message, drafts, push=push)
    link = f"{settings.site.url.rstrip('/')}/review/{written.id}/" if settings.site.url else None
    if comment:
        write_atomically(comment, _comment(link, written, len(report.concerns), side))
    for claim in written.unknown_decisions:
        echo(f"warning: {claim!r} names no decision, so it is not listed as validated.", err=True)
    if as_json:
        echo_json({"source": written.review, "url": link, "proposed": written.decisions, "note": note})
    else:
        lines = (f"Wrote {written.review}", *(f"Proposed {path}" for path in written.decisions), *gaps, note, link)
        echo("\n".join(filter(None, lines)))


def _pass_unreviewed(reason: reviewer.NothingToReviewError, comment: Path | None, as_json: bool) -> None:
    """A pull request without code must not get a red check."""
    if comment:
        write_atomically(comment, f"{_COMMENT_MARK}\nThis pull request has no code to review.\n")
    elif reason.is_mistake:
        raise reason
    if as_json:
        echo_json({"source": None, "url": None, "proposed": [], "note": str(reason)})
    else:
        echo(str(reason))


def _comment(link: str | None, written: Written, concerns: int, side: str | None) -> str:
    """Counts and a link only: more people may read the pull request than may read the wiki."""
    place = (
        f"[Read it in the wiki]({link})." if link else "Set `site.url` in oxflow.toml to get a link to the wiki here."
    )
    if side:
        place = f"It is on the branch `{side}`, and reaches the wiki after the merge."
    counts = f"{counted(concerns, 'concern')} and {counted(len(written.decisions), 'proposed decision')}"
    return f"{_COMMENT_MARK}\nThe review of this pull request has {counts}. {place}\n"
