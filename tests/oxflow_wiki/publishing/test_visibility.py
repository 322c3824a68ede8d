import pytest

from oxflow_brain.support.errors import OxflowError
from oxflow_wiki.publishing.deployment import ask_github, choose_audience
from support import actions, run

PRIVATE_REPO, PUBLIC_REPO = {"private": True, "visibility": "private"}, {"private": False, "visibility": "public"}
INTERNAL_REPO = {"private": True, "visibility": "internal"}
PUBLIC_SITE, PRIVATE_SITE = ({"public": public, "html_url": actions.SITE_URL} for public in (True, False))


@pytest.fixture
def ask(monkeypatch):
    def ask(repo, pages, allowed=None, token=actions.TOKEN):
        with actions.api(repo, pages) as env:
            for name, value in (env | {"GITHUB_TOKEN": token}).items():
                monkeypatch.setenv(name, value)
            return choose_audience(ask_github(), allowed)

    return ask


@pytest.mark.parametrize(
    ("repo", "pages", "allowed", "profile"),
    [
        (PUBLIC_REPO, PUBLIC_SITE, None, "team"),
        (PUBLIC_REPO, PUBLIC_SITE, "stakeholder", "stakeholder"),
        (PRIVATE_REPO, PRIVATE_SITE, None, "team"),
        (PRIVATE_REPO, PRIVATE_SITE, "stakeholder", "team"),
        (PRIVATE_REPO, PUBLIC_SITE, "stakeholder", "stakeholder"),
        (PRIVATE_REPO, PUBLIC_SITE, "team", "team"),
        (500, PUBLIC_SITE, "stakeholder", "stakeholder"),
    ],
)
def test_the_profile_follows_who_can_see_the_site(ask, repo, pages, allowed, profile):
    assert ask(repo, pages, allowed) == profile


@pytest.mark.parametrize(
    ("repo", "pages"),
    [
        (PRIVATE_REPO, PUBLIC_SITE),
        (INTERNAL_REPO, PUBLIC_SITE),
        (PRIVATE_REPO, 403),
        (PRIVATE_REPO, {"html_url": actions.SITE_URL}),
        (PRIVATE_REPO, {"public": 0}),
        (PRIVATE_REPO, b"<html>Unicorn!</html>"),
        (PRIVATE_REPO, []),
        (500, PUBLIC_SITE),
        ({}, PUBLIC_SITE),
    ],
)
def test_a_wiki_that_could_leak_is_refused_with_the_choices(ask, repo, pages):
    with pytest.raises(OxflowError, match=r'(?s)oxflow-wiki key.*public_profile = "stakeholder".*behind a login'):
        ask(repo, pages)


def test_a_step_without_a_token_learns_nothing_and_says_why(ask, capsys):
    with pytest.raises(OxflowError, match="may be private"):
        ask(PRIVATE_REPO, PRIVATE_SITE, token="")
    assert "Pass GITHUB_TOKEN" in capsys.readouterr().err


def test_a_repo_without_pages_is_told_how_to_switch_it_on(ask):
    with pytest.raises(OxflowError, match=r"(?s)Settings > Pages.*paid plan"):
        ask(PRIVATE_REPO, 404, "stakeholder")


def test_outside_a_workflow_the_missing_variable_is_named(tmp_path):
    done = run("oxflow-wiki", "ci", "site", "--out", "site", cwd=tmp_path, expect=2)
    assert "GITHUB_API_URL is not set" in done.stderr
