"""What `install` and `uninstall` do for reviews."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_brain.support import origin
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.files import write_atomically
from oxflow_brain.writing.patching import patch, read_raw
from oxflow_hooks.review import bmad, workflow


def files(settings: Settings) -> list[Path]:
    """Everything that `install` may change."""
    return [settings.repo / name for name in (bmad.FILE, workflow.FILE)]


def install(settings: Settings) -> list[str]:
    """Set up one reviewer in place of the other. Returns lines for the user."""
    reviewer = reviewer_of(settings)
    if reviewer == "bmad":
        _edit_bmad(settings.repo / bmad.FILE, lambda text: bmad.add(text, bmad.declared_lists(settings.repo)))
    else:
        _edit_bmad(settings.repo / bmad.FILE, bmad.remove)
    if reviewer == "workflow":
        return _add_workflow(settings)
    notes = []
    if not _remove_workflow(settings.repo / workflow.FILE):
        notes.append(f"{workflow.FILE} was edited, so it stays. Delete it, or it will go on reviewing.")
    if reviewer == "bmad":
        notes.append("BMAD's code review now reads each branch's recaps and saves its findings in the wiki.")
    return notes


def uninstall(settings: Settings) -> None:
    _edit_bmad(settings.repo / bmad.FILE, bmad.remove)
    _remove_workflow(settings.repo / workflow.FILE)


def problem(settings: Settings) -> str | None:
    """What `doctor` reports."""
    try:
        used = bmad.lists_with_our_layer(read_raw(settings.repo / bmad.FILE))
        stale = [key for key in used if key not in bmad.declared_lists(settings.repo)]
    except ValueError as error:
        return f"BMAD's customisation is not valid TOML: {error}."
    if stale and bmad.has_skill(settings.repo):
        return f"{bmad.FILE} sets `{stale[0]}`, which this BMAD does not read. BMAD 7 halts its code review on that."
    return None


def reviewer_of(settings: Settings) -> str:
    if settings.review.reviewer != "auto":
        return settings.review.reviewer
    if (settings.repo / bmad.FOLDER).is_dir():
        return "bmad"
    return "workflow" if workflow.github_name(settings.repo) else "none"


def _edit_bmad(path: Path, change: Callable[[str], str]) -> None:
    try:
        changed = patch(path, change)
    except ValueError as error:
        raise UsageError(f"{path}: {error}. Repair it and try again.") from None
    if changed and not read_raw(path):
        path.unlink()


def _add_workflow(settings: Settings) -> list[str]:
    path = settings.repo / workflow.FILE
    if path.exists():
        return []
    text = workflow.render(settings)
    write_atomically(path, text)
    notes = [
        f"{workflow.FILE} reviews each pull request once you commit it. Its first lines name the secrets it needs."
    ]
    if workflow.UNKNOWN_REPO in text:
        notes.append("The docs repo has no `origin` on GitHub. Set DOCS_REPO in that workflow.")
    source = origin.parse(settings.install.package) if settings.install.package else origin.installed_from()
    if source == origin.UNKNOWN or not source.url.startswith("https://"):
        notes.append(f"GitHub's runners cannot install from {source.url}. Set OXFLOW_PACKAGE in that workflow.")
    return notes


def _remove_workflow(path: Path) -> bool:
    """Whether it is gone."""
    if workflow.is_unedited(read_raw(path)):
        path.unlink()
    return not path.exists()
