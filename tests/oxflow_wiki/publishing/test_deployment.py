import pytest

from oxflow_brain.support.errors import OxflowError
from oxflow_wiki.locking import new_key
from oxflow_wiki.publishing.deployment import Readers, choose_parts
from support import commit, run

TEAM, THEIRS = "OXFLOW_WIKI_KEY", "OXFLOW_STAKEHOLDER_KEY"
EXPOSED, RESTRICTED, OPEN_SOURCE = Readers(True, True), Readers(True, False), Readers(False, True)


@pytest.mark.parametrize(
    ("readers", "keys", "allowed", "parts"),
    [
        (EXPOSED, [TEAM], None, [("team", "", TEAM)]),
        (EXPOSED, [TEAM], "team", [("team", "", TEAM)]),
        (EXPOSED, [TEAM], "stakeholder", [("team", "", TEAM), ("stakeholder", "stakeholders/", None)]),
        (EXPOSED, [TEAM, THEIRS], "stakeholder", [("team", "", TEAM), ("stakeholder", "stakeholders/", THEIRS)]),
        (EXPOSED, [THEIRS], None, [("stakeholder", "", THEIRS)]),
        (EXPOSED, [], "stakeholder", [("stakeholder", "", None)]),
        (RESTRICTED, [THEIRS], None, [("team", "", None), ("stakeholder", "stakeholders/", THEIRS)]),
        (RESTRICTED, [], "stakeholder", [("team", "", None)]),
        (OPEN_SOURCE, [], None, [("team", "", None)]),
        (Readers(None, None), [TEAM], None, [("team", "", TEAM)]),
    ],
)
def test_a_key_always_locks_its_profile(monkeypatch, readers, keys, allowed, parts):
    for name in (TEAM, THEIRS):
        monkeypatch.setenv(name, new_key() if name in keys else "")  # A secret that is not set arrives empty.
    assert choose_parts(readers, allowed) == parts


@pytest.mark.parametrize(
    ("readers", "keys", "cause"),
    [
        (EXPOSED, {}, "Nothing was published"),
        (OPEN_SOURCE, {TEAM: "hunter2"}, "holds no site key"),
        (OPEN_SOURCE, {TEAM: " "}, "is not set"),
        (EXPOSED, dict.fromkeys((TEAM, THEIRS), new_key()), "a key of its own"),
        (Readers(True, True, from_branch=True), {TEAM: new_key()}, "GitHub Actions as the source"),
    ],
)
def test_what_would_not_be_locked_is_refused(monkeypatch, readers, keys, cause):
    for name, value in keys.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(OxflowError, match=cause) as error:
        choose_parts(readers, None)
    assert not any(value in str(error.value) for value in keys.values() if value.strip())


@pytest.mark.parametrize("command", [("oxflow-wiki", "ci", "site", "--out", "site"), ("mkdocs", "gh-deploy")])
def test_nothing_is_deployed_without_the_code_repo_that_holds_the_plan(tmp_path, command):
    settings = '[code]\npath = "../app"\nrecords = ["_bmad-output"]\n[publish]\npublic_profile = "team"\n'
    config = "site_name: Shop\ntheme: material\nplugins: [oxflow]\n"
    docs = commit(tmp_path / "docs", {"oxflow.toml": settings, "mkdocs.yml": config, "docs/index.md": "# Shop\n"})
    done = run(*command, cwd=docs, expect=1)
    assert "_bmad-output could not be read" in done.stdout + done.stderr
    assert not list(docs.glob("site/**/*.html"))
