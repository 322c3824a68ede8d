"""Which code repos are at hand, and what records call them."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from oxflow_brain.settings import Settings, from_docs
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.remotes import repo_name, web_address
from oxflow_brain.support.worktrees import main_checkout

# A repo that tracks nothing else is a docs repo, whose commits are no work on the code.
_NOT_CODE = (
    *("*.md", "*.markdown", "*.txt", "*.yml", "*.yaml", "*.toml", "*.json", "*.jsonl", "*.csv", "*.html", "*.css"),
    *("*.png", "*.jpg", "*.jpeg", "*.gif", "*.svg", "*.webp", "*.pdf", "*.ico", "*.mp4", "*.mov", "*.woff2"),
    *("*.rst", "*.adoc", "*.docx", "*.xlsx", "*.pptx", "*.drawio", "*.excalidraw", "*.canvas", "*.lock"),
    *(".*", "*/.*", "LICENSE", "*CNAME", "*CODEOWNERS", "Makefile", "_bmad/*"),
)


class Checkout(NamedTuple):
    name: str
    path: Path
    url: str | None
    """Where its `origin` is on the web."""


def checkouts(settings: Settings) -> list[Checkout]:
    """The code repo that the command runs in, then those that the settings name, each once."""
    stated = (path for path in (settings.code.path, *(repo.path for repo in settings.code.repos)) if path)
    folders = (from_docs(settings.docs_root, path) for path in stated)
    named = [_checkout(settings, folder) for folder in folders if (folder / ".git").exists()]
    found: dict[str, Checkout] = {}
    for checkout in filter(None, (this_checkout(settings), *named)):
        found.setdefault(checkout.name, checkout)
    return list(found.values())


def this_checkout(settings: Settings) -> Checkout | None:
    """The code repo that the command runs in. None in a repo that holds only the docs."""
    if not (top := ask_git(settings.repo, "rev-parse", "--show-toplevel")):
        return None
    if settings.repo != settings.docs_root:
        return _checkout(settings, settings.repo)
    checkout, url = _checkout(settings, Path(top)), settings.code.url
    is_unhosted_root = checkout.path == settings.repo and not checkout.url
    if settings.code.path or (url and repo_name(url) != checkout.name and not is_unhosted_root):
        return None
    return checkout if holds_code(checkout.path) else None


def holds_code(repo: Path) -> bool:
    return bool(ask_git(repo, "ls-files", "--", *(f":(top,exclude,icase){pattern}" for pattern in _NOT_CODE), ":/"))


def this_repo(settings: Settings) -> str | None:
    """The name that the records written here get."""
    checkout = this_checkout(settings)
    return checkout.name if checkout else None


def is_one_repo(settings: Settings) -> bool:
    docs, code = (ask_git(path, "rev-parse", "--show-toplevel") for path in (settings.docs_root, settings.repo))
    return docs == code and settings.docs_root.is_relative_to(code or settings.repo)


def origin_of(repo: Path) -> str:
    return ask_git(repo, "config", "remote.origin.url") or ""


def _checkout(settings: Settings, folder: Path) -> Checkout:
    origin = origin_of(folder)
    url, main = web_address(origin), main_checkout(folder)
    for repo in settings.code.repos:
        same_address = url and repo.url and url.lower() == (web_address(repo.url) or "").lower()
        if same_address or (repo.path and from_docs(settings.docs_root, repo.path) == main):
            return Checkout(repo.name.lower(), folder, url)
    return Checkout("-".join((repo_name(origin).strip(".") or repo_name(main.name)).split()), folder, url)
