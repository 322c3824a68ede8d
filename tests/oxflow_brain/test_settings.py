import re

import pytest

from oxflow_brain.settings import load_settings
from oxflow_brain.support.errors import UsageError
from support import commit, git, write


def settings_of(folder, text):
    return load_settings(write(folder, {"oxflow.toml": text}))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (
            '[code]\n\nurll = "https://example.com"',
            ":3: unknown setting `code.urll`. Did you mean `url`, under [code]?",
        ),
        ("[capture]\nenable = false", "`enabled`, under [capture]?"),
        ("[capture]\nPush = false", "`push`, under [capture]?"),
        ("enabled = false", "`enabled`, under [capture]?"),
        ("[captur]\nenabled = false", "`[capture]`?"),
        ('[publish]\npublic-profile = "team"', "`public_profile`, under [publish]?"),
        *((f'[{table}]\nexclude = ["hr/"]', "`exclude`, at the top") for table in ("code", "aliases", "wiki")),
        *(
            (f'{key} = ["hr/"]', "`exclude`, at the top")
            for key in ("site.excludes", "aliases.excludes", "exclude_docs", "exclusions", "tool.oxflow.exclude")
        ),
        *((f'{key} = ["x"]', "`patterns`, under") for key in ("privacy.secret_patterns", "oxflow.privacy.patterns")),
        *((f"{key} = false", "`enabled`, under") for key in ("capture.disabled", "hooks.enabled", "capture_enabled")),
        ("[capture]\nmirror = false", "`mirror_mb`, under [capture]?"),
        ("[capture]\nauto_push = false", "`push`, under [capture]?"),
        ("[site]\nlock = true", "`lock`, as an option of the plugin in mkdocs.yml?"),
        ('profile = "stakeholder"', "`profile`, as an option of the plugin in mkdocs.yml?"),
    ],
)
def test_a_misspelt_or_misplaced_key_stops_what_publishes(tmp_path, text, advice):
    write(tmp_path / "docs", {"oxflow.toml": text})
    with pytest.raises(UsageError, match=re.escape(advice)):
        settings_of(tmp_path / "app", 'root = "../docs"').require_no_slips()


@pytest.mark.parametrize(
    "text",
    [
        "[capture]\nmirror_theme = 1",
        "[slack]\nenabled = true",
        "[site]\nlogo = 'a'",
        "[search]\nboost = 1",
        "[review]\nlock = true",
        "[keeper]\nfile_patterns = []",
    ],
)
def test_a_key_like_none_of_ours_is_only_a_warning(tmp_path, text):
    settings = settings_of(tmp_path, text)
    settings.require_no_slips()
    assert "upgrade oxflow-wiki" in settings.warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[sprint]\ndays = 0", ":2: `sprint.days` must be at least 1"),
        ('[sprint]\ndays = "two"', ":2: `sprint.days` must be a whole number"),
        ('[sprint]\nstart = "03/04/2026"', ":2: `sprint.start` must be a date"),
        ('[publish]\npublic_profile = "all"', ":2: `publish.public_profile` must be one of"),
        ('[code]\nurl = "javascript:x"', ":2: `code.url` must start with https://"),
        ('[privacy]\npatterns = ["("]', ":2: `privacy.patterns` holds"),
        ("site = 3", ":1: `site` must be a table"),
        ("root = ../docs", "is not valid TOML"),
    ],
)
def test_a_bad_value_is_refused(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        settings_of(tmp_path, text)


def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path):
    assert settings_of(tmp_path, '[site]\r\nname = "Café"\r\n'.encode("utf-8-sig")).site.name == "Café"


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("cp1252", 2)])
def test_a_file_that_is_not_utf_8_is_refused_with_the_fix(tmp_path, encoding, line):
    with pytest.raises(UsageError, match=rf"oxflow.toml:{line}: .* Save the file as UTF-8"):
        settings_of(tmp_path, '[site]\nname = "Café"\n'.encode(encoding))


def test_a_code_repos_settings_lie_over_its_docs_repos_and_privacy_adds_up(tmp_path):
    write(tmp_path / "docs", {"oxflow.toml": '[site]\nname = "Docs"\nmax_mb = 5\n[privacy]\npatterns = ["a"]'})
    settings = settings_of(tmp_path / "app", 'root = "../docs"\n[site]\nname = "App"\n[privacy]\npatterns = ["b"]')
    assert settings.docs_root == tmp_path / "docs"
    assert (settings.site.name, settings.site.max_mb, settings.privacy.patterns) == ("App", 5, ("a", "b"))


def test_the_variable_moves_the_docs_clone_but_not_a_docs_repo_given_by_name(tmp_path, monkeypatch):
    monkeypatch.setenv("OXFLOW_ROOT", str(write(tmp_path / "mine", {})))
    assert settings_of(tmp_path / "app", 'root = "../docs"').docs_root == tmp_path / "mine"
    assert settings_of(tmp_path / "other", "").docs_root == tmp_path / "other"


def test_a_worktree_counts_the_root_from_the_main_checkout(tmp_path):
    write(tmp_path / "docs", {})
    git(commit(tmp_path / "app", {"oxflow.toml": 'root = "../docs"'}), "worktree", "add", tmp_path / "far/away")
    assert load_settings(near=tmp_path / "far/away").docs_root == tmp_path / "docs"
