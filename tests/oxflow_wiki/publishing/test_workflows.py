"""The workflows are linted, and the docs repo's own commands are run as its YAML spells them."""

import json
import os
import re
import subprocess

import pytest
import yaml

from support import PROJECT, actions, run, tool, write

WORKFLOW = ".github/workflows/wiki.yml"
RECAP = "status/sessions/2026-12-01-wombat-ada.md"


@pytest.fixture
def remote(tmp_path):
    remote = actions.Remote(tmp_path)
    run("oxflow-wiki", "init", remote.developer, "--from", "https://git.example.com/oxflow-wiki@v1")
    return remote


def run_job(remote, name, scratch, env):
    """Run a job's `oxflow-wiki` steps in a fresh checkout, as for a push. Returns what they printed."""
    runner, log = remote.checkout(), ""
    write(scratch, {"outputs": "", "event": json.dumps({"ref": "refs/heads/main"})})
    env = os.environ | env | actions.with_gitleaks(scratch / "bin")
    env |= {"RUNNER_TEMP": scratch, "GITHUB_OUTPUT": scratch / "outputs", "GITHUB_EVENT_PATH": scratch / "event"}
    env |= {"GITHUB_REF": "refs/heads/main", "GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": runner}
    for step in yaml.safe_load((runner / WORKFLOW).read_text())["jobs"][name]["steps"]:
        if step.get("run", "").startswith("oxflow-wiki"):
            outputs = re.findall(r"(\w+)=(.*)", (scratch / "outputs").read_text())
            context = {"github.token": actions.TOKEN} | {f"steps.audience.outputs.{k}": v for k, v in outputs}
            own = {key: context[value.strip("${} ")] for key, value in step.get("env", {}).items()}
            done = subprocess.run(["bash", "-ec", step["run"]], cwd=runner, env=env | own, capture_output=True)
            log += (done.stdout + done.stderr).decode()
            if done.returncode and "continue-on-error" not in step:
                break
    return log


def test_every_workflow_passes_actionlint(remote):
    files = [remote.developer / WORKFLOW, *PROJECT.glob(".github/workflows/*.yml")]
    command = [tool("conda/bin/actionlint"), "-shellcheck", tool("conda/bin/shellcheck"), *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_only_the_jobs_of_the_default_branch_may_write(remote):
    workflow = yaml.safe_load((remote.developer / WORKFLOW).read_text())
    assert workflow["permissions"] == {}
    for job in workflow["jobs"].values():
        assert "write" not in job["permissions"].values() or "default_branch" in job["if"]
        assert not any("${{" in step.get("run", "") for step in job["steps"])


def test_a_bad_file_is_annotated_and_the_wiki_is_still_built(remote, tmp_path):
    remote.push({RECAP: "# TL;DR\n\nWombats.\n", "decisions/0001-broken.md": "---\nstatus: [\n---\n# Broken\n"})
    log = run_job(remote, "build", tmp_path / "temp", {})
    assert re.search(r"^::(error|warning) file=decisions/0001-broken.md,", log, re.M)
    assert (tmp_path / "temp/team/session/2026-12-01-wombat-ada/index.html").is_file()
    assert "Pushed" in run_job(remote, "index", tmp_path / "temp", {})


def test_a_private_repo_goes_public_only_with_the_profile_that_it_names(remote, tmp_path):
    site = tmp_path / "temp/pages"
    with actions.api({"private": True}, {"public": True, "html_url": actions.SITE_URL}) as env:
        remote.push({RECAP: "# TL;DR\n\nWombats.\n", "decisions/0001-dig.md": "# Dig\n\nStatus: accepted\n"})
        assert "Nothing was published" in run_job(remote, "pages", site.parent, env)
        assert not site.exists()

        settings = (remote.developer / "oxflow.toml").read_text()
        remote.push({"oxflow.toml": f'{settings}[publish]\npublic_profile = "stakeholder"\n'})
        run_job(remote, "pages", site.parent, env)
    assert f"{actions.SITE_URL}decision/001/" in (site / "sitemap.xml").read_text()
    assert not [path for path in site.rglob("*") if path.is_file() and b"wombat" in path.read_bytes().lower()]
