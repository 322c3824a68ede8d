import subprocess
import tomllib

import pytest
import yaml

from oxflow_brain.settings import load_settings
from oxflow_brain.support import origin
from oxflow_brain.support.errors import UsageError
from oxflow_hooks.review import bmad, setup
from support import commit, git, tool, write

LENSES = ["quick_lenses", "thorough_lenses"]
TEAM_FILES = [
    "",
    "# Ours.\n[workflow]\n",
    '[workflow]\n# Why we ping.\non_complete = "Ping \\"the\\" channel." # loudly\npersistent_facts = ["a"] # one\n',
    "[workflow]\non_complete = 'C:\\tools\\ping'\n\n[other]\nx = 1\n",
    '[workflow]\non_complete = """\nPing.\nThen rest.\n"""\n\n[[workflow.review_layers]]\nid = "ours" # keep\n',
    '[[workflow.review_layers]]\nid = "ours"\ninstruction = """\nLook.\n"""\n',
    '[workflow]\nreview_layers = [{id = "ours", instruction = "Look."}]\n',
    'workflow.on_complete = "Ping."\n',
    'workflow.on_complete = "Ping."\nother = 1\n\n[table]\nx = 1\n',
    '[[workflow.review_layers]]\nid = "ours"\n\n[other]\nx = 1\n\n[workflow]\non_complete = "Ping."\n',
    'workflow = {on_complete = "Ping."}\n',
    '[workflow]\non_complete = ""\npersistent_facts = [\n  "a", # first\n  "b",\n]',
]


@pytest.fixture
def code(tmp_path):
    for name, files in {"docs": {}, "code": {"oxflow.toml": 'root = "../docs"\n'}}.items():
        git(commit(tmp_path / name, files), "remote", "add", "origin", f"git@github.com:acme/{name}.git")
    return tmp_path / "code"


def install(repo):
    return setup.install(load_settings(repo))


def snapshot(repo):
    return {path: path.read_bytes() for path in setup.files(load_settings(repo)) if path.exists()}


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(char in rest for char in part)


@pytest.mark.parametrize("lists", [[], ["review_layers"], LENSES], ids=["6.10", "6.12", "7"])
@pytest.mark.parametrize("theirs", TEAM_FILES)
def test_bmad_gains_our_parts_and_keeps_every_character_of_the_teams(theirs, lists):
    text = bmad.with_ours(theirs, lists)
    old, new = tomllib.loads(theirs), tomllib.loads(text)
    before, after = old.pop("workflow", {}), new.pop("workflow")
    assert old == new
    assert after["on_complete"].startswith(before.get("on_complete", ""))
    assert "oxflow-hooks review --pr" in after["on_complete"]
    homes = lists or ["persistent_facts"]
    assert after.keys() == {"on_complete", *before, *homes}
    for key in homes:
        assert after[key][:-1] == before.get(key, [])
        assert "oxflow-wiki context" in str(after[key][-1])
    assert is_subsequence(theirs, text)
    assert bmad.with_ours(text, lists) == text
    assert tomllib.loads(bmad.without_ours(text)).get("workflow", {}) == {
        key: value for key, value in before.items() if value
    }


def test_after_an_upgrade_of_bmad_our_layer_moves_to_the_keys_that_it_declares(code):
    def upgrade_bmad(*lists):
        declared = "".join(f'[[workflow.{key}]]\nid = "theirs"\n' for key in lists)
        write(code, {"_bmad/config.toml": "", ".claude/skills/bmad-code-review/customize.toml": declared})

    upgrade_bmad("review_layers")
    install(code)
    write(code, {bmad.FILE: (code / bmad.FILE).read_text().replace("Intent Auditor", "Reworded")})
    upgrade_bmad(*LENSES)
    install(code)
    ours = tomllib.loads((code / bmad.FILE).read_text())["workflow"]
    assert ours.keys() == {"on_complete", *LENSES}
    assert [ours[key][0]["name"] for key in LENSES] == ["Reworded"] * 2


def test_bmad_is_the_only_reviewer_once_it_is_installed(code):
    install(code)
    assert (code / setup.WORKFLOW).exists()
    write(code, {"_bmad/bmm/config.yaml": ""})
    install(code)
    assert set(snapshot(code)) == {code / bmad.FILE}


def test_the_setting_picks_the_workflow_over_bmad(code):
    write(code, {"_bmad/bmm/config.yaml": ""})
    install(code)
    write(code, {"oxflow.toml": 'root = "../docs"\n[review]\nreviewer = "workflow"\n'})
    install(code)
    assert set(snapshot(code)) == {code / setup.WORKFLOW}


@pytest.mark.parametrize(("url", "warned"), [("https://git.example/wiki", False), ("file:///home/ada/wiki", True)])
def test_install_names_what_the_workflow_lacks(code, monkeypatch, url, warned):
    monkeypatch.setattr(origin, "installed_from", lambda: origin.Origin(url))
    git(code / "../docs", "remote", "remove", "origin")
    notes = " ".join(install(code))
    assert "Set DOCS_REPO" in notes
    assert ("Set OXFLOW_PACKAGE" in notes) is warned


def test_a_repo_that_is_not_on_github_gets_no_workflow(code):
    git(code, "remote", "set-url", "origin", "https://gitlab.example/acme/code.git")
    install(code)
    assert not snapshot(code)


@pytest.mark.parametrize("files", [{}, {bmad.FILE: TEAM_FILES[2].replace("\n", "\r\n").encode()}])
def test_uninstall_takes_out_what_install_put_in(code, files):
    write(code, files)
    before = snapshot(code)
    install(code)
    setup.uninstall(load_settings(code))
    assert snapshot(code) == before


def test_the_teams_changes_survive_another_install(code):
    install(code)
    edited = (code / setup.WORKFLOW).read_text().replace("ubuntu-latest", "self-hosted")
    write(code, {setup.WORKFLOW: edited})
    before = snapshot(code)
    install(code)
    assert snapshot(code) == before
    write(code, {"_bmad/bmm/config.yaml": ""})
    assert any("was edited" in note for note in install(code))


@pytest.mark.parametrize("text", ["[workflow", "workflow = 1", "[workflow]\non_complete = []"])
def test_a_broken_bmad_file_is_refused_and_left_alone(code, text):
    write(code, {bmad.FILE: text})
    with pytest.raises(UsageError, match=r"bmad-code-review\.toml: .* Repair it"):
        install(code)
    assert (code / bmad.FILE).read_text() == text


@pytest.mark.parametrize(
    ("root", "docs_repo", "docs_root", "contents"),
    [
        ("../docs", "acme/docs", "../docs", "read"),
        ("../docs/team wiki", "acme/docs", "../docs/team wiki", "read"),
        (".", "", ".", "write"),
        ("wiki", "", "wiki", "write"),
    ],
)
def test_the_workflow_fits_the_layout_and_passes_actionlint(code, root, docs_repo, docs_root, contents):
    write(code, {"oxflow.toml": f'root = "{root}"', f"{root}/README.md": ""})
    install(code)
    document = yaml.safe_load((code / setup.WORKFLOW).read_text())
    assert document["env"]["OXFLOW_PACKAGE"].startswith("oxflow-wiki @ git+")
    assert (document["env"]["DOCS_REPO"], document["env"]["OXFLOW_ROOT"]) == (docs_repo, docs_root)
    assert document["jobs"]["review"]["permissions"]["contents"] == contents
    command = [tool("conda/bin/actionlint"), "-shellcheck", tool("conda/bin/shellcheck"), setup.WORKFLOW]
    linted = subprocess.run(command, cwd=code, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")


def test_the_workflow_keeps_forks_out_and_expressions_out_of_its_scripts(code):
    document = yaml.safe_load(setup.render_workflow(load_settings(code)))
    job = document["jobs"]["review"]
    assert list(document[True]) == ["pull_request"]  # YAML reads the key `on` as true.
    assert "head.repo.full_name == github.repository" in job["if"]
    assert not any("${{" in step.get("run", "") for step in job["steps"])
