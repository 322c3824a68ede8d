"""Checks that Pages serves what was deployed. It may report success, and keep an earlier upload of the same commit."""

from __future__ import annotations

import os
import time
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.git import git
from oxflow_wiki.publishing import github
from oxflow_wiki.publishing.index import BOT

_PAUSE_S = 5


def serves(url: str, out: Path, files: list[str], patience: float) -> bool | None:
    """Whether the site at `url` comes to have these files of `out`. None if it cannot be read, as behind a login."""
    deadline = time.monotonic() + patience
    while True:
        try:
            answer: bool | None = all(_live(url, file) == (out / file).read_bytes() for file in files)
        except (OSError, HTTPException):
            answer = None
        if answer or time.monotonic() >= deadline:
            return answer
        time.sleep(_PAUSE_S)


def deploy_again(repo: Path) -> OxflowError:
    """Starts a run on a commit that Pages has not seen, unless this run had one. Returns the error to stop with."""
    problem = "The live site is not the one that was just deployed. If you changed a key, the old site is still up."
    is_new_commit = github.variable("GITHUB_EVENT_NAME") == "push" and github.variable("GITHUB_RUN_ATTEMPT") == "1"
    if is_new_commit or os.environ.get("GITHUB_TRIGGERING_ACTOR") == BOT["GIT_AUTHOR_NAME"]:
        return OxflowError(f"{problem} Look again in a few minutes, or unpublish it under Settings > Pages.")
    try:
        commit = git(repo, "commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Deploy the wiki again", env=BOT)
        git(repo, "push", "origin", f"{commit}:{github.variable('GITHUB_REF')}")
        github.api(f"{github.workflow()}/dispatches", posting={"ref": github.variable("GITHUB_REF_NAME")})
    except OxflowError as error:
        return OxflowError(f"{problem} Pages deploys a commit only once: push one, even an empty one.\n{error}")
    return OxflowError(f"{problem} Pages deploys a commit only once, so a new run has started on an empty commit.")


def _live(url: str, file: str) -> bytes | None:
    address = f"{url.rstrip('/')}/{file}?{time.time_ns()}"
    try:
        with urlopen(address, timeout=20) as response:
            if file not in response.url:
                raise OSError("the site leads to a login")
            return bytes(response.read())
    except HTTPError as error:
        if error.code == HTTPStatus.NOT_FOUND:
            return None
        raise
