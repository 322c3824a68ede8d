"""The workflows are linted, and the docs repo's own commands are run as its YAML spells them."""

import json
import os
import re
import subprocess

import pytest
import yaml

from oxflow_wiki.locking import Key, lock, new_key
from support import PROJECT, actions, commit, git, run, tool, write
from support.browser import hosted
from support.site import files_of

WORKFLOW = ".github/workflows/wiki.yml"
RECAP = "status/sessions/2026-12-01-wombat-ada.md"
RECORDS = {RECAP: "# TL;DR\n\nWombats.\n", "decisions/0001-dig.md": "# Dig\n\nStatus: accepted\n"}
PUBLIC_READOUTS = '[publish]\npublic_profile = "stakeholder"\n'
ORIGIN = "https://git.example.com/oxflow-wiki@v1"
EXPRESSION = re.compile(r"\$\{\{ (\S+) \}\}")


@pytest.fixture
def remote(tmp_path):
    remote = actions.Remote(tmp_path)
    run("oxflow-wiki", "init", remote.developer, "--from", ORIGIN)
    return remote


def run_job(remote, name, scratch, env, secrets=None):
    """Run a job's `oxflow-wiki` steps as for a push. Returns their log, and whether all passed."""
    runner, log = remote.checkout(), ""
    write(scratch, {"variables": "", "event": json.dumps({"ref": "refs/heads/main"})})
    env = os.environ | env | actions.with_gitleaks(scratch / "bin")
    env |= {"RUNNER_TEMP": scratch, "GITHUB_EVENT_PATH": scratch / "event"}
    env |= {"GITHUB_SERVER_URL": "https://github.example", "GITHUB_ENV": scratch / "variables"}
    env |= {"GITHUB_REF": "refs/heads/main", "GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": runner}
    context = {"github.token": actions.TOKEN, "runner.temp": str(scratch)}
    context |= {f"secrets.{name}": value for name, value in (secrets or {}).items()}
    for step in yaml.safe_load((runner / WORKFLOW).read_text())["jobs"][name]["steps"]:
        if step.get("run", "").startswith("oxflow-wiki"):
            env |= dict(line.split("=", 1) for line in (scratch / "variables").read_text().splitlines())
            own = {k: EXPRESSION.sub(lambda it: context.get(it[1], ""), v) for k, v in step.get("env", {}).items()}
            done = subprocess.run(["bash", "-ec", step["run"]], cwd=runner, env=env | own, capture_output=True)
            log += (done.stdout + done.stderr).decode()
            if done.returncode and "continue-on-error" not in step:
                return log, False
    return log, True


def holding(site, word):
    return [name for name, data in files_of(site).items() if word in f"{name}{data}".lower()]


def test_every_workflow_passes_actionlint(remote):
    files = [remote.developer / WORKFLOW, *PROJECT.glob(".github/workflows/*.yml")]
    command = [tool("conda/bin/actionlint"), "-shellcheck", tool("conda/bin/shellcheck"), *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_run_has_one_job_and_only_that_of_the_default_branch_may_write(remote):
    workflow = yaml.safe_load((remote.developer / WORKFLOW).read_text())
    check, publish = workflow["jobs"].values()
    assert (workflow["permissions"], check["permissions"]) == ({}, {"contents": "read"})
    assert "github.ref == format('refs/heads/{0}', github.event.repository.default_branch)" in publish["if"]
    assert check["if"] == publish["if"].replace("==", "!=").replace("&& !", "|| ")
    for step in (*check["steps"], *publish["steps"]):
        assert "${{" not in step.get("run", "")
        assert "cache" not in step.get("uses", "")


def test_a_bad_file_is_annotated_and_the_wiki_is_still_built(remote, tmp_path):
    remote.push({RECAP: "# TL;DR\n\nWombats.\n", "decisions/0001-broken.md": "---\nstatus: [\n---\n# Broken\n"})
    log, _ = run_job(remote, "check", tmp_path / "temp", {})
    assert re.search(r"^::(error|warning) file=decisions/0001-broken.md,", log, re.M)
    assert (tmp_path / "temp/team/session/2026-12-01-wombat-ada/index.html").is_file()


def test_a_private_repo_is_refused_until_it_has_a_key_and_then_carries_both_audiences(remote, tmp_path):
    site = tmp_path / "temp/pages"
    with hosted(site) as url, actions.api({"private": True}, {"public": True, "html_url": url}) as env:
        remote.push(RECORDS)
        log, passed = run_job(remote, "publish", site.parent, env)
        assert not passed
        assert "gh secret set OXFLOW_WIKI_KEY" in log
        assert not site.exists()

        key = run("oxflow-wiki", "key").stdout
        remote.push({"oxflow.toml": PUBLIC_READOUTS})
        log, passed = run_job(remote, "publish", site.parent, env, {"OXFLOW_WIKI_KEY": key})
    assert passed, log
    assert key.strip()[-20:] not in log
    assert log.count("Built ") == 2
    assert "The live site is this build" in log
    assert "Pushed the new index" in log
    assert sorted(os.listdir(site)) == ["404.html", "index.html", "oxflow-worker.js", "sealed", "stakeholders"]
    assert (site / "sealed" / Key(bytes.fromhex(key[7:])).name("session/2026-12-01-wombat-ada/index.html")).exists()
    assert f"{url}stakeholders/decision/001/" in (site / "stakeholders/sitemap.xml").read_text()
    assert not holding(site, "wombat")


def test_a_refreshed_workflow_keeps_a_copy_of_uncommitted_edits(remote):
    file = remote.developer / WORKFLOW
    today = file.read_text()
    file.write_text(edited := f"{today}# Not committed yet.\n")
    run("oxflow-wiki", "init", remote.developer, "--from", ORIGIN, "--refresh-workflow")
    assert (file.read_text(), file.with_suffix(".yml.old").read_text()) == (today, edited)


def test_an_attempt_deploys_its_own_upload_and_a_push_keeps_no_other(remote):
    jobs = yaml.safe_load((remote.developer / WORKFLOW).read_text())["jobs"]
    steps = {step.get("uses", "").partition("@")[0]: step for job in jobs.values() for step in job["steps"]}
    upload = steps["actions/upload-pages-artifact"]["with"]["name"]
    assert "run_attempt" in upload
    assert steps["actions/deploy-pages"]["with"]["artifact_name"] == upload
    assert "inputs.attach" in steps["actions/upload-artifact"]["if"]


def test_only_the_sites_own_requirements_are_installed(remote, tmp_path):
    steps = yaml.safe_load((remote.developer / WORKFLOW).read_text())["jobs"]["publish"]["steps"]
    command = ["bash", "-ec", next(step["run"] for step in steps if "requirements" in step.get("name", ""))]
    for program in write(tmp_path / "bin", {"pip": "#!/bin/sh", "uv": '#!/bin/sh\necho "$4$5"'}).iterdir():
        program.chmod(0o755)
    options = {
        "cwd": remote.developer,
        "env": {"PATH": f"{tmp_path}/bin:{os.defpath}", "OXFLOW_WIKI": "us"},
        "text": True,
    }
    remote.push({"requirements.txt": "django"})
    assert subprocess.check_output(command, **options) == "us\n"
    remote.push({"docs/requirements.txt": "mkdocs-glightbox"})
    assert subprocess.check_output(command, **options) == "-rdocs/requirements.txt\nus\n"


@pytest.mark.parametrize("path", ['path = "../app"', ""])
def test_with_its_token_the_code_repo_is_fetched_and_so_are_submodules(remote, tmp_path, path):
    code = commit(tmp_path / "hosted/app", {"src/dig.py": "", "NOTES.md": "# Quokka"}, message="Dig as ADR-001 says")
    commit(tmp_path / "hosted/handbook", {"numbat.md": "# Numbats"})
    git(code, "config", "--global", f"url.{code.parent.as_uri()}/.insteadOf", "https://github.example/acme/")
    git(code, "config", "--global", "protocol.file.allow", "always")
    git(remote.developer, "submodule", "add", "https://github.example/acme/handbook")
    remote.push(RECORDS | {"oxflow.toml": f'[code]\nurl = "https://github.example/acme/app"\n{path}\n'})
    with actions.api({"private": False}, {"public": False, "html_url": actions.SITE_URL}) as env:
        log, passed = run_job(remote, "publish", tmp_path / "temp", env, {"CODE_TOKEN": "t0ken"})
    assert passed, log
    site, hash_ = tmp_path / "temp/pages", git(code, "rev-parse", "HEAD")
    assert f"https://github.example/acme/app/commit/{hash_}" in (site / "decision/001/index.html").read_text()
    assert holding(site, "numbats")
    assert holding(site, "t0ken") == holding(site, "quokka") == []


@pytest.mark.parametrize(
    ("event", "actor", "starts_a_run"),
    [("workflow_dispatch", "ada", True), ("workflow_dispatch", "github-actions[bot]", False), ("push", "ada", False)],
)
def test_where_pages_keeps_the_old_key_a_new_commit_is_deployed(remote, tmp_path, event, actor, starts_a_run):
    tip, started, old, new = remote.push(RECORDS), [], new_key(), new_key()
    for folder, key in (("live", old), ("out", new)):
        lock(write(tmp_path / "plain", {"index.html": "A"}), tmp_path / folder, Key(bytes.fromhex(key[7:])))
    with hosted(tmp_path / "live") as url, actions.api({}, {"public": True, "html_url": url}, posts=started) as env:
        env |= {"GITHUB_TOKEN": actions.TOKEN, "GITHUB_REF": "refs/heads/main", "GITHUB_RUN_ATTEMPT": "1"}
        env |= {"GITHUB_EVENT_NAME": event, "GITHUB_TRIGGERING_ACTOR": actor, "OXFLOW_WIKI_KEY": new}
        command = ["oxflow-wiki", "ci", "verify", "--out", tmp_path / "out", "--wait", "0"]
        assert "old site is still up" in run(*command, cwd=remote.checkout(), env=env, expect=1).stderr
    assert started == [(f"{actions.REPO}/actions/workflows/wiki.yml/dispatches", {"ref": "main"})] * starts_a_run
    assert (git(remote.bare, "rev-parse", "main") != tip) == starts_a_run


@pytest.mark.parametrize("keys", [["OXFLOW_WIKI_KEY"], ["OXFLOW_STAKEHOLDER_KEY"]])
def test_a_page_where_the_stakeholder_site_goes_gets_a_message(remote, tmp_path, keys):
    remote.push({"oxflow.toml": PUBLIC_READOUTS, "wiki-pages/stakeholders.md": "# Our stakeholders"})
    with actions.api({"private": True}, {"public": False, "html_url": actions.SITE_URL}) as env:
        log, passed = run_job(remote, "publish", tmp_path / "temp", env, dict.fromkeys(keys, new_key()))
    assert not passed
    assert "has a page at stakeholders/" in log
