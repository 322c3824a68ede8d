"""Fetches what the wiki reads beyond its own repo: submodules, and the code repos."""

from __future__ import annotations

import os
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from oxflow_brain.settings import Settings
from oxflow_brain.support.git import GitError, git
from oxflow_wiki.publishing import github

_TIMEOUT_S = 600


def fetch(settings: Settings) -> Iterator[str]:
    """Yields a warning for each that cannot be had. The build then says what it lacks."""
    root, code, token = settings.docs_root, settings.code, os.environ.get("CODE_TOKEN", "").strip()
    server = github.variable("GITHUB_SERVER_URL")
    login = b64encode(f"x-access-token:{token or github.variable('GITHUB_TOKEN')}".encode()).decode()
    header = f"http.{server}/.extraheader=Authorization: Basic {login}"  # So the token goes to no other host.
    over_https = f"url.{server}/.insteadOf=git@{urlsplit(server).hostname}:"
    commands = {"the submodules": ["-c", header, "-c", over_https, "submodule", "update", "--init", "--recursive"]}
    for url, path in [(code.url, code.path or ""), *((repo.url, repo.path) for repo in code.repos)] if token else ():
        if not url or path is None or (path and (root / path / ".git").exists()):
            continue
        if (folder := (root / path).resolve()).is_relative_to(root):  # There, all its Markdown would become pages.
            if url != code.url:
                continue
            folder = Path(github.variable("RUNNER_TEMP"), "code")
            with Path(github.variable("GITHUB_ENV")).open("a", encoding="utf-8") as variables:
                variables.write(f"OXFLOW_CODE={folder}\n")
        # The clone keeps the header, to fetch old versions of files as they are needed.
        commands[url] = ["clone", "--quiet", "--filter=blob:none", "--config", header, "--", url, str(folder)]
    for name, command in commands.items():
        try:
            git(root, *command, timeout=_TIMEOUT_S)
        except GitError as error:
            cause = str(error).replace(login, "***")
            yield f"Could not fetch {name}. The secret CODE_TOKEN must hold a token that can read it. {cause}"
