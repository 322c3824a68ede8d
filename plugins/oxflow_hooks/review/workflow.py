"""The code repo's pull-request workflow, filled in for one team, and the comment that it posts."""

from __future__ import annotations

import json
import re
from importlib.resources import files
from pathlib import Path

from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.origin import installed_from, parse
from oxflow_brain.support.text import counted
from oxflow_hooks.review.record import Written

FILE = ".github/workflows/oxflow-review.yml"
UNKNOWN_REPO = "OWNER/DOCS-REPO"
_COMMENT_MARK = "<!-- oxflow-review -->"
"""The workflow finds its earlier comment by this."""
NO_CODE_COMMENT = f"{_COMMENT_MARK}\nThis pull request has no code to review.\n"

_TEMPLATE = files(__package__) / "templates/oxflow-review.yml"
_ONE_REPO_JOB = files(__package__) / "templates/keep-review.yml"
_ON_GITHUB = re.compile(r"github[\w.-]*(?::\d+)?[:/]+([\w.-]+/[\w.-]+?)(?:\.git)?/*$", re.ASCII)
_FILLED_IN = re.compile(r'^(  (?:OXFLOW_PACKAGE|DOCS_REPO|OXFLOW_ROOT):) ".*"|^(      contents:) \w+', re.M)


def github_name(repo: Path) -> str | None:
    """`owner/name`, where the repo's `origin` is on GitHub."""
    found = _ON_GITHUB.search(ask_git(repo, "config", "remote.origin.url") or "")
    return found[1] if found else None


def is_one_repo(settings: Settings) -> bool:
    docs, code = (ask_git(path, "rev-parse", "--show-toplevel") for path in (settings.docs_root, settings.repo))
    return docs == code and settings.docs_root.is_relative_to(code or settings.repo)


def render(settings: Settings) -> str:
    one_repo, package = is_one_repo(settings), settings.install.package
    inside = (ask_git(settings.docs_root, "rev-parse", "--show-prefix") or "").rstrip("/")
    values = {
        "OXFLOW_PACKAGE": (parse(package) if package else installed_from()).requirement(),
        "DOCS_REPO": "" if one_repo else github_name(settings.docs_root) or UNKNOWN_REPO,
        "OXFLOW_ROOT": (inside or ".") if one_repo else f"../docs/{inside}".rstrip("/"),
    }
    text = _template(one_repo)
    for name, value in values.items():
        text = text.replace(f'  {name}: ""', f"  {name}: {json.dumps(value)}")
    return text


def is_unedited(text: str) -> bool:
    """Whether this is our workflow as some `install` wrote it, so that removing it loses nothing."""
    blank = _FILLED_IN.sub(r"\1\2", text)
    return any(blank == _FILLED_IN.sub(r"\1\2", _template(one_repo)) for one_repo in (False, True))


def wiki_link(settings: Settings, id_: str) -> str | None:
    return f"{settings.site.url.rstrip('/')}/review/{id_}/" if settings.site.url else None


def comment(settings: Settings, written: Written, concerns: int, side: str | None) -> str:
    """Counts and a link only: more people may read the pull request than may read the wiki."""
    link = wiki_link(settings, written.id)
    place = (
        f"[Read it in the wiki]({link})." if link else "Set `site.url` in oxflow.toml to get a link to the wiki here."
    )
    if side:
        place = f"It is on the branch `{side}`, and reaches the wiki after the merge."
    counts = f"{counted(concerns, 'concern')} and {counted(len(written.decisions), 'proposed decision')}"
    return f"{_COMMENT_MARK}\nThe review of this pull request has {counts}. {place}\n"


def _template(one_repo: bool) -> str:
    text = _TEMPLATE.read_text("utf-8")
    if not one_repo:
        return text
    text = text.replace("      contents: read", "      contents: write").replace("for_review]", "for_review, closed]")
    return text + _ONE_REPO_JOB.read_text("utf-8")
