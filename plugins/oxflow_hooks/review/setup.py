"""What `install` and `uninstall` do for reviews: they set up the pull-request workflow, or BMAD's own reviewer."""

from __future__ import annotations

import json
import re
from pathlib import Path

from oxflow_brain.reading.code_repos import is_one_repo, origin_of
from oxflow_brain.settings import Settings
from oxflow_brain.support import origin
from oxflow_brain.support.files import write_atomically
from oxflow_brain.support.git import ask_git
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.review import bmad

WORKFLOW = ".github/workflows/oxflow-review.yml"
_UNKNOWN_REPO = "OWNER/DOCS-REPO"

_TEMPLATES = Path(__file__).parent / "templates"
_ON_GITHUB = re.compile(r"github[\w.-]*(?::\d+)?[:/]+([\w.-]+/[\w.-]+?)(?:\.git)?/*$", re.ASCII)
_FILLED_IN = re.compile(r'^(  (?:OXFLOW_PACKAGE|DOCS_REPO|OXFLOW_ROOT):) ".*"|^(      contents:) \w+', re.M)


def files(settings: Settings) -> list[Path]:
    """Everything that `install` may change."""
    return [settings.repo / name for name in (bmad.FILE, WORKFLOW)]


def install(settings: Settings) -> list[str]:
    """Set up one reviewer in place of the other. Returns lines for the user."""
    reviewer, notes = _reviewer(settings), []
    bmad.set_ours(settings.repo, present=reviewer == "bmad")
    if reviewer == "workflow":
        return _add_workflow(settings)
    if not _remove_workflow(settings.repo / WORKFLOW):
        notes.append(f"{WORKFLOW} was edited, so it stays. Delete it, or it will go on reviewing.")
    if reviewer == "bmad":
        notes.append("BMAD's code review now reads each branch's recaps and saves its findings in the wiki.")
    return notes


def uninstall(settings: Settings) -> None:
    bmad.set_ours(settings.repo, present=False)
    _remove_workflow(settings.repo / WORKFLOW)


def _reviewer(settings: Settings) -> str:
    if settings.review.reviewer != "auto":
        return settings.review.reviewer
    if (settings.repo / bmad.FOLDER).is_dir():
        return "bmad"
    return "workflow" if _github_name(settings.repo) else "none"


def _add_workflow(settings: Settings) -> list[str]:
    path = settings.repo / WORKFLOW
    if path.exists():
        return []
    text = render_workflow(settings)
    write_atomically(path, text)
    notes = [f"{WORKFLOW} reviews each pull request once you commit it. Its first lines name the secrets it needs."]
    if _UNKNOWN_REPO in text:
        notes.append("The docs repo has no `origin` on GitHub. Set DOCS_REPO in that workflow.")
    source = origin.parse(settings.install.package) if settings.install.package else origin.installed_from()
    if source == origin.UNKNOWN or not source.url.startswith("https://"):
        notes.append(f"GitHub's runners cannot install from {source.url}. Set OXFLOW_PACKAGE in that workflow.")
    return notes


def _github_name(repo: Path) -> str | None:
    """`owner/name`, where the repo's `origin` is on GitHub."""
    found = _ON_GITHUB.search(origin_of(repo))
    return found[1] if found else None


def render_workflow(settings: Settings) -> str:
    one_repo, package = is_one_repo(settings), settings.install.package
    inside = (ask_git(settings.docs_root, "rev-parse", "--show-prefix") or "").rstrip("/")
    values = {
        "OXFLOW_PACKAGE": (origin.parse(package) if package else origin.installed_from()).requirement(),
        "DOCS_REPO": "" if one_repo else _github_name(settings.docs_root) or _UNKNOWN_REPO,
        "OXFLOW_ROOT": (inside or ".") if one_repo else f"../docs/{inside}".rstrip("/"),
    }
    text = _template(one_repo)
    for name, value in values.items():
        text = text.replace(f'  {name}: ""', f"  {name}: {json.dumps(value)}")
    return text


def _remove_workflow(path: Path) -> bool:
    """Whether it is gone. It goes only if it is as some `install` wrote it, so that nothing is lost."""
    blank = _FILLED_IN.sub(r"\1\2", read_raw(path))
    if any(blank == _FILLED_IN.sub(r"\1\2", _template(one_repo)) for one_repo in (False, True)):
        path.unlink()
    return not path.exists()


def _template(one_repo: bool) -> str:
    text = (_TEMPLATES / "oxflow-review.yml").read_text("utf-8")
    if not one_repo:
        return text
    text = text.replace("      contents: read", "      contents: write").replace("for_review]", "for_review, closed]")
    return text + (_TEMPLATES / "keep-review.yml").read_text("utf-8")
