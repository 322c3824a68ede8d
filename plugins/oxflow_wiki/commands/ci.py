"""`oxflow-wiki ci`."""

from __future__ import annotations

import os
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import click

from oxflow_brain.settings import Settings, find_repo
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import FOLDER, echo, root_option
from oxflow_brain.support.git import GitError, git
from oxflow_wiki.publishing import github, index, leaks

_TIMEOUT_S = 600


@click.group("ci")
def command() -> None:
    """Steps of the GitHub workflow that `init` writes.

    They read the variables that GitHub Actions sets, such as GITHUB_REPOSITORY.
    """


@command.command("scan")
@root_option
@click.option("--catch-up", is_flag=True, help="Also scan the commits of runs that GitHub skipped.")
def scan_command(root: Path | None, catch_up: bool) -> None:
    """Scan the commits of this push or pull request with gitleaks."""
    repo = root or find_repo(Path.cwd())
    leaks.scan(repo, leaks.new_commits(repo, github.event(), leaks.last_scanned() if catch_up else None))


@command.command("fetch")
@root_option
def fetch_command(root: Path | None) -> None:
    """Fetch the submodules, and with a token in CODE_TOKEN the code repos."""
    for warning in _fetch(open_settings(root)):
        echo(f"::warning::{' '.join(warning.split())}")


@command.command("index")
@root_option
def index_command(root: Path | None) -> None:
    """Refresh the index of recaps on this run's branch, and push it.

    It starts from the remote's latest commit, never forces, and starts again if a teammate pushes first.
    """
    pushed = index.refresh(open_settings(root).repo, github.variable("GITHUB_REF"))
    echo("Pushed the new index." if pushed else "The index is up to date.")


@command.command("site")
@root_option
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="Where the site goes.")
def site_command(root: Path | None, out: Path) -> None:
    """Ask GitHub who can see the Pages site, and build what may go on it.

    The key in OXFLOW_WIKI_KEY locks the team's wiki, and the one in OXFLOW_STAKEHOLDER_KEY the stakeholder site.
    Without a key, it fails if a private repo's wiki could become public, unless `publish.public_profile` allows that.
    """
    from oxflow_wiki.publishing import deployment

    settings = open_settings(root)
    settings.require_code_records()  # Without that repo, nothing says what it hides.
    readers = deployment.ask_github()
    parts = deployment.choose_parts(readers, settings.publish.public_profile)
    deployment.build(settings.repo, parts, out, readers.site_url)
    for part in parts:
        state = f"locked with {part.key}" if part.key else "not locked"
        echo(f"Publishing the {part.audience} site at {readers.site_url.rstrip('/')}/{part.folder}, {state}.")


@command.command("verify")
@root_option
@click.option("--out", required=True, type=FOLDER, metavar="DIR", help="The site that was deployed.")
@click.option("--wait", default=120, show_default=True, metavar="SECONDS", help="How long Pages may take.")
def verify_command(root: Path | None, out: Path, wait: int) -> None:
    """Check that the live site is the one that `ci site` built. If Pages kept the old one, deploy a new commit."""
    from oxflow_wiki.publishing import deployment

    settings, readers = open_settings(root), deployment.ask_github()
    parts = deployment.choose_parts(readers, settings.publish.public_profile)
    marks = {"team": f"{settings.mount}build.json", "stakeholder": "build.json"}
    files = [deployment.stored_as(part, ".build" if part.key else marks[part.audience]) for part in parts]
    is_current = deployment.serves(readers.site_url, out, files, wait) if readers.site_is_public else None
    if is_current is False:
        raise deployment.deploy_again(settings.repo)
    echo("The live site is this build." if is_current else "::notice::The live site cannot be read from here.")


def _fetch(settings: Settings) -> Iterator[str]:
    """Yields a warning for each submodule or code repo that cannot be had. The build then says what it lacks."""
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
