"""What goes on a Pages site, which is usually public even when its repo is private, and under which key."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

from oxflow_brain.support.console import echo
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.git import git
from oxflow_wiki.locking import VARIABLE, Key
from oxflow_wiki.publishing import github
from oxflow_wiki.publishing.index import BOT

STAKEHOLDER_KEY = "OXFLOW_STAKEHOLDER_KEY"
STAKEHOLDER_FOLDER = "stakeholders/"

_SWITCH_ON = """Pages is off for this repo, so nothing was published.
Under Settings > Pages, choose GitHub Actions as the source, and run this job again.
A private repo needs a paid plan for that. Without one, delete the workflow's steps that build and deploy it."""
_CHOICES = """Nothing was published. Choose one:
  - Lock the wiki, so that only those with its key can read it:
        oxflow-wiki key
        gh secret set OXFLOW_WIKI_KEY    (paste the key)
        git commit --allow-empty -m "Lock the wiki" && git push
  - Publish only read-outs, epics, stories and decisions. In oxflow.toml, under [publish]:
        public_profile = "stakeholder"
  - Publish everything, recaps and full chats included, to anyone on the internet:
        public_profile = "team"
  - On GitHub Enterprise Cloud, make the site private under Settings > Pages.
  - Do without Pages: delete the workflow's steps that build and deploy it, and host the wiki behind a login."""
_GH_DEPLOY = """`mkdocs gh-deploy` would let anyone read the {} site, so nothing was published. Choose one:
  - Lock it: make a key with `oxflow-wiki key`, and put that in the variable OXFLOW_WIKI_KEY.
  - Publish only read-outs, epics, stories and decisions: give the plugin the option `profile: stakeholder`,
    and set `public_profile = "stakeholder"` under [publish] in oxflow.toml.
  - Publish everything, recaps and full chats included: set `public_profile = "team"` there."""

_PAUSE_S = 5


class _ExposedError(OxflowError):
    """The site could become public, and nothing says that it may."""


class Readers(NamedTuple):
    """Who can see the repo and its site. None is "GitHub did not say"."""

    repo_is_private: bool | None
    site_is_public: bool | None
    site_url: str = ""
    from_branch: bool = False
    """Whether GitHub publishes a branch's own files, beside whatever a workflow deploys."""


def ask_github(*, needs_pages: bool = True) -> Readers:
    """With `needs_pages`, fails if Pages is off, before a job uploads what it could not deploy."""
    repo: dict[str, Any] = {}
    site: dict[str, Any] = {}
    try:
        repo = github.api()
    except github.ApiError as error:
        hint = " Pass GITHUB_TOKEN to this step." * (error.status == HTTPStatus.NOT_FOUND)
        echo(f"warning: {error}.{hint}", err=True)
    try:
        site = github.api("/pages")
    except github.ApiError as error:
        if needs_pages and repo and error.status == HTTPStatus.NOT_FOUND:
            raise OxflowError(_SWITCH_ON) from None
        echo(f"warning: {error}.", err=True)
    url, from_branch = str(site.get("html_url") or ""), site.get("build_type") == "legacy"
    return Readers(_flag(repo, "private"), _flag(site, "public"), url, from_branch)


def choose_audience(readers: Readers, public_profile: str | None) -> str:
    """The audience whose site is deployed unlocked. What GitHub did not say is taken at its worst."""
    if readers.site_is_public is False:
        return "team"
    if public_profile:
        return public_profile
    if readers.repo_is_private is False:
        return "team"
    repo = "This repo is private" if readers.repo_is_private else "This repo may be private"
    site = "its Pages site is public" if readers.site_is_public else "GitHub did not say who can see its Pages site"
    raise _ExposedError(f"{repo}, and {site}. {_CHOICES}")


def _flag(resource: dict[str, Any], name: str) -> bool | None:
    value = resource.get(name)
    return value if isinstance(value, bool) else None


class Subsite(NamedTuple):
    audience: str
    folder: str = ""
    key: str | None = None
    """The name of the variable that holds its key."""


def choose_parts(readers: Readers, public_profile: str | None) -> list[Subsite]:
    """A key always locks its audience's site, whatever the settings would allow."""
    team_key, their_key = (name if os.environ.get(name) else None for name in (VARIABLE, STAKEHOLDER_KEY))
    keys = [Key.from_environment(name) for name in (team_key, their_key) if name]
    if len(keys) == 2 and keys[0].name("") == keys[1].name(""):
        raise UsageError(f"{STAKEHOLDER_KEY} would open the team's wiki too. Make it a key of its own.")
    if keys and readers.from_branch:
        raise OxflowError(
            "Pages publishes a branch of this repo, which no key locks. "
            "Under Settings > Pages, choose GitHub Actions as the source, and run this job again."
        )
    if not team_key and choose_audience(readers, public_profile or (their_key and "stakeholder")) == "stakeholder":
        return [Subsite("stakeholder", "", their_key)]
    has_both = their_key or (team_key and public_profile == "stakeholder")
    team = Subsite("team", "", team_key)
    return [team, Subsite("stakeholder", STAKEHOLDER_FOLDER, their_key)] if has_both else [team]


def key_for_gh_deploy(audience: str, public_profile: str | None, *, locks: bool) -> str | None:
    """The variable whose key must lock what `mkdocs gh-deploy` builds. Outside a workflow, GitHub is not asked."""
    readers = ask_github(needs_pages=False) if os.environ.get("GITHUB_API_URL") else Readers(None, None)
    try:
        parts = choose_parts(readers._replace(from_branch=False), public_profile)
    except _ExposedError:
        parts = []
    # Whoever may read the team's wiki may read the stakeholder site too.
    fitting = [part for part in parts if part.audience in (audience, "team")]
    if not (fitting or locks):
        raise OxflowError(_GH_DEPLOY.format(audience))
    return fitting[-1].key if fitting else None


def build(repo: Path, parts: list[Subsite], out: Path, url: str) -> None:
    """Each part is built by a process of its own, which sees only that part's key."""
    keyless = {name: value for name, value in os.environ.items() if name not in (VARIABLE, STAKEHOLDER_KEY)}
    for part in parts:
        if part.folder and _holds(out, parts[0], f"{part.folder}index.html"):
            raise OxflowError(
                f"The team's site has a page at {part.folder}, where the stakeholder site goes, so nothing was "
                "published. Rename that page or folder."
            )
        options = ["--profile", part.audience, "--out", str(out / part.folder)]
        options += ["--site-url", f"{url.rstrip('/')}/{part.folder}"] if url else []
        # `lock: true` in mkdocs.yml is about the site at the top, which it keeps from being deployed without a key.
        options += ["--lock"] if part.key else ["--no-lock"] if part.folder else []
        command = [sys.executable, "-P", "-c", "from oxflow_wiki.cli import main; main()", "build", str(repo), *options]
        if subprocess.run(command, env=keyless | ({VARIABLE: os.environ[part.key]} if part.key else {})).returncode:
            raise OxflowError(f"The {part.audience} site was not built, so nothing was published.")


def stored_as(part: Subsite, path: str) -> str:
    """Where a file of that part lies in the site."""
    return part.folder + (f"sealed/{Key.from_environment(part.key).name(path)}" if part.key else path)


def _holds(out: Path, part: Subsite, path: str) -> bool:
    return (out / stored_as(part, path)).exists() or (out / path).parent.exists()


def serves(url: str, out: Path, files: list[str], patience: float) -> bool | None:
    """Whether the site at `url` comes to have these files of `out`. None if it cannot be read, as behind a login.

    Pages may report success, and keep an earlier upload of the same commit.
    """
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
