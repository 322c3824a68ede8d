"""Decides whose site may go on GitHub Pages, where a site is usually public even when its repo is private."""

from __future__ import annotations

from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from oxflow_brain.support.console import echo
from oxflow_brain.support.errors import OxflowError
from oxflow_wiki.publishing import github

_SWITCH_ON = """Pages is off for this repo, so nothing was published.
Under Settings > Pages, choose GitHub Actions as the source, and run this job again.
A private repo needs a paid plan for that. Without one, delete the workflow's steps that build and deploy it."""
_CHOICES = """Nothing was published. Choose one:
  - Lock the wiki, so that only those with its key can read it:
        oxflow-wiki key
        gh secret set OXFLOW_WIKI_KEY    (paste the key)
        gh workflow run wiki.yml
  - Publish only read-outs, epics, stories and decisions. In oxflow.toml, under [publish]:
        public_profile = "stakeholder"
  - Publish everything, recaps and full chats included, to anyone on the internet:
        public_profile = "team"
  - On GitHub Enterprise Cloud, make the site private under Settings > Pages.
  - Do without Pages: delete the workflow's steps that build and deploy it, and host the wiki behind a login."""


@dataclass(frozen=True)
class Readers:
    """Who can see the repo and its site. None is "GitHub did not say"."""

    repo_is_private: bool | None
    site_is_public: bool | None
    site_url: str = ""
    from_branch: bool = False
    """Whether GitHub publishes a branch's own files, beside whatever a workflow deploys."""


def ask_github() -> Readers:
    """Fails if Pages is off, before a job uploads what it could not deploy."""
    repo: dict[str, Any] = {}
    site: dict[str, Any] = {}
    try:
        repo = github.get()
    except github.ApiError as error:
        hint = " Pass GITHUB_TOKEN to this step." * (error.status == HTTPStatus.NOT_FOUND)
        echo(f"warning: {error}.{hint}", err=True)
    try:
        site = github.get("/pages")
    except github.ApiError as error:
        if repo and error.status == HTTPStatus.NOT_FOUND:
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
    raise OxflowError(f"{repo}, and {site}. {_CHOICES}")


def _flag(resource: dict[str, Any], name: str) -> bool | None:
    value = resource.get(name)
    return value if isinstance(value, bool) else None
