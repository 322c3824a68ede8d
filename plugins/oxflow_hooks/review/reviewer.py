"""Asks a headless model to review a branch against its context and its diff."""

from __future__ import annotations

from importlib.resources import files

from oxflow_brain.brain import Brain
from oxflow_brain.queries.branch_context import of_branch
from oxflow_brain.reading import branches
from oxflow_brain.records.plan.names import is_plan_data
from oxflow_brain.secrets import Scrubber
from oxflow_brain.settings import Settings
from oxflow_brain.support.errors import ModelError, OxflowError
from oxflow_brain.support.git import FileChange
from oxflow_hooks.agents.headless import Question
from oxflow_hooks.agents.registry import DEFAULT
from oxflow_hooks.review.diff import prepare_diff, remark
from oxflow_hooks.review.record import proposed_earlier
from oxflow_hooks.review.report import SCHEMA, PullRequest, Report

_TIMEOUT = 900


class NothingToReviewError(OxflowError):
    def __init__(self, message: str, *, is_mistake: bool) -> None:
        super().__init__(message)
        self.is_mistake = is_mistake
        """Whether the branch changes nothing at all, which suggests a wrong branch or base."""


def review(brain: Brain, pull: PullRequest, scrubber: Scrubber) -> tuple[Report, list[str]]:
    """The model's report, and a sentence for each way in which it did not see the whole diff."""
    settings = brain.settings
    every_change = branches.changes(settings, pull.branch, pull.base)
    if not every_change:
        raise NothingToReviewError(
            f"{pull.branch} changes nothing against {pull.base or 'the trunk'}, so there is nothing to review. "
            "Commit the work first; for a merged branch, give the commit that it started from as --base.",
            is_mistake=True,
        )
    if not (changes := [change for change in every_change if not _is_bookkeeping(settings, change)]):
        message = f"{pull.branch} changes only recaps, reviews or the tracker, so there is nothing to review."
        raise NothingToReviewError(message, is_mistake=False)
    context = of_branch(brain, pull.branch, [path for change in changes for path in (change.old_path, change.path)])
    diff, not_shown = prepare_diff(brain, changes, scrubber)
    gaps = [remark(gap, paths) for gap, paths in not_shown.items()]
    parts = {
        "context": context.markdown(settings.review.context_chars),
        "proposed_by_earlier_reviews": "\n".join(decision.title for decision in proposed_earlier(brain, pull)),
        "not_shown": "\n".join(gaps),
        "diff": diff,
    }
    sections = (f"<{name}>\n{text}\n</{name}>" for name, text in parts.items() if text)
    question = Question(
        files(__package__).joinpath("templates/prompt.md").read_text("utf-8"),
        "\n\n".join([f"Review pull request #{pull.number}.", *sections]),
        SCHEMA,
        model=settings.review.model,
        budget_usd=settings.review.budget_usd,
        timeout=_TIMEOUT,
    )
    report = Report.of(DEFAULT.client.ask(question), scrubber)
    if report.is_empty:
        raise ModelError("The model's review is empty. Try again.")
    return report, gaps


def _is_bookkeeping(settings: Settings, change: FileChange) -> bool:
    """Where docs and code are one repo, recaps, chat mirrors, reviews and trackers travel in the pull request too.

    The context has what a reviewer needs of them, and a tracker's keys would name private stories.
    """
    if is_plan_data(change.old_path) or is_plan_data(change.path):
        return True
    folders = (*settings.folders.sessions, *settings.folders.reviews)
    return any((settings.repo / change.path).is_relative_to(settings.docs_root / folder) for folder in folders)
