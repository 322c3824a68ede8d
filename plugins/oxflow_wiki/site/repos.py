"""Addresses of files, commits and pull requests on a git host."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.model import WORK
from oxflow_brain.reading.code_repos import Checkout, origin_of
from oxflow_brain.reading.history import submodules
from oxflow_brain.settings import Settings
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.remotes import repo_name, web_address


@dataclass(frozen=True)
class WebRepo:
    url: str
    branch: str = "HEAD"
    folder: str = ""
    """Where paths start within the repo."""
    submodules: tuple[tuple[str, WebRepo | None], ...] = ()
    """Each with its folder. The host does not show their files under this repo's address."""

    def file(self, path: str, view: str = "blob") -> str | None:
        """None for a path that leaves the repo."""
        for folder, inner in self.submodules:
            if path.startswith(folder):
                return inner.file(path.removeprefix(folder), view) if inner else None
        path = posixpath.normpath(self.folder + path.lstrip("/"))
        if path.partition("/")[0] == "..":
            return None
        return f"{self._home}/{view}/{quote(f'{self.branch}/{path}', errors='replace')}"

    def commit(self, hash_: str) -> str:
        return f"{self._home}/commit/{quote(hash_)}"

    def pull_request(self, number: object) -> str:
        return f"{self._home}/pull/{quote(str(number))}"

    @property
    def _home(self) -> str:
        return self.url.rstrip("/").removesuffix(".git")


def docs_repo(settings: Settings) -> WebRepo | None:
    """The docs repo on the web: as the settings say, else where its `origin` is."""
    return _hosted(settings.docs_root, "HEAD", settings.site.source_url)


def _hosted(root: Path, branch: str, url: str | None = None) -> WebRepo | None:
    if not (url := url or web_address(origin_of(root))):
        return None
    prefix = ask_git(root, "rev-parse", "--show-prefix") or ""
    # A submodule is pinned to a commit, whose files its default branch may not have.
    pinned = ((folder, ask_git(root / folder, "rev-parse", "HEAD") or "HEAD") for folder in submodules(root, prefix))
    return WebRepo(url, branch, prefix, tuple((folder, _hosted(root / folder, commit)) for folder, commit in pinned))


def record_repos(settings: Settings) -> dict[Path, WebRepo | None]:
    """The checkouts that records are read from, on the web."""
    urls = {folder.checkout: folder.url for folder in settings.code_folders if folder.checkout}
    return {checkout: _hosted(checkout, "HEAD", url) for checkout, url in urls.items()}


def code_repos(brain: Brain, checkouts: Sequence[Checkout]) -> dict[str | None, WebRepo | None]:
    """Each code repo by name, and under None the one of the records that name none. An unknown address is None."""
    code = brain.settings.code
    work = (record for record in brain.records.values() if record.kind in WORK and record.repo is not None)
    named = (record.repo for record in sorted(work, key=time_order))
    urls: dict[str | None, str | None] = dict.fromkeys(named) | {checkout.name: checkout.url for checkout in checkouts}
    listed = {repo.name.lower(): repo.url for repo in code.repos}
    others = [name for name in urls if name not in listed]
    first = repo_name(code.url) if code.url else next(iter(others or urls), None)
    if code.url:  # A repo that was renamed, or is a mirror, has another name than its address gives.
        urls[others[0] if len(others) == 1 else first] = code.url
    urls |= {name: url or urls.get(name) for name, url in listed.items()}
    trunk = next(iter(code.trunks), "HEAD")
    return {
        name: WebRepo(url, trunk) if url else None for name, url in (urls | {None: code.url or urls.get(first)}).items()
    }
