"""`oxflow-wiki context`: the recaps, stories and decisions behind a branch."""

from pathlib import Path

import click

from oxflow_brain.reading import incoming
from oxflow_brain.reading.branches import current_branch, with_code_repo
from oxflow_brain.settings.console import open_settings
from oxflow_brain.settings.hooks import SMALLEST_BUDGET
from oxflow_brain.support.console import echo, echo_json, json_option, root_option


@click.command("context")
@click.option("--branch", metavar="B", help="A branch of the code repo. Default: the one that is checked out.")
@click.option(
    "--budget", type=click.IntRange(SMALLEST_BUDGET), metavar="CHARS", help="Default: `review.context_chars`."
)
@root_option
@json_option
def command(branch: str | None, budget: int | None, root: Path | None, as_json: bool) -> None:
    """Print what a reviewer should know about a branch.

    That is its recaps in order, its story with the acceptance criteria, the decisions that it made, the decisions in
    force for the files it touched, earlier reviews' concerns, and what `recall` adds. It fetches first. JSON adds each
    part's registry records to the text.
    """
    from oxflow_brain.queries.branch_context import Part, of_branch
    from oxflow_wiki.site import registry
    from oxflow_wiki.site.opening import open_site

    settings = with_code_repo(open_settings(root), branch)
    branch, is_fresh = branch or current_branch(settings), incoming.fetch(settings)
    site = open_site(settings, arriving=incoming.recaps_for_review(settings, branch))
    context = of_branch(site.brain, branch, is_fresh=is_fresh)
    text = context.markdown((budget or settings.review.context_chars) - len("\n"))
    if as_json:
        parts = {part.value: [registry.entry(it, site.route(it)) for it in context.in_order(part)] for part in Part}
        echo_json({"branch": context.branch, "text": text, **parts})
    else:
        echo(text)
