"""Runs gitleaks over the commits that a push or a pull request adds."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.git import GitError, ask_git, git
from oxflow_wiki.publishing import github

_COMMIT = re.compile(r"(?!0+$)[0-9a-f]{40,64}")  # All zeros is GitHub's "no commit".
_FOUND_LEAKS = 3  # By default gitleaks exits 1 both for a leak and for a failure of its own.
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ERROR = re.compile(r"^\S* ?(?:ERR|FTL) |partial scan", re.M)
_ADDS_LINES = re.compile(r"^[1-9]", re.M)


def last_scanned() -> str | None:
    """The last commit pushed to this branch whose run was not skipped."""
    query = urlencode({"branch": github.variable("GITHUB_REF_NAME"), "event": "push", "per_page": 100})
    runs = github.api(f"{github.workflow()}/runs?{query}").get("workflow_runs", ())
    return next((str(run["head_sha"]) for run in runs if run["conclusion"] in ("success", "failure")), None)


def new_commits(repo: Path, event: Mapping[str, Any], scanned: str | None = None) -> str:
    """The commits that the event adds, and those after `scanned`, as a range for `git log`."""
    if git(repo, "rev-parse", "--is-shallow-repository") == "true":
        raise OxflowError("This clone is shallow, so new commits may be missing. Check out with `fetch-depth: 0`.")
    start = event["pull_request"]["base"]["sha"] if "pull_request" in event else event.get("before")
    if not (starts := [commit for commit in (start, scanned) if commit]):
        return "HEAD^!"  # A run started by hand adds nothing.
    if all(map(_COMMIT.fullmatch, starts)) and (base := ask_git(repo, "merge-base", starts[0], starts[-1])):
        return f"{base}..HEAD"
    # A new or rewritten branch: all that the default branch lacks is new.
    default = event.get("repository", {}).get("default_branch")
    trunk = ask_git(repo, "rev-parse", "--verify", f"refs/remotes/origin/{default}")
    return f"{trunk}..HEAD" if trunk and event.get("ref") != f"refs/heads/{default}" else "HEAD"


def scan(repo: Path, commits: str) -> None:
    """Let gitleaks print what it finds, without the values, and fail if it finds anything."""
    program = shutil.which("gitleaks")
    if program is None:
        raise OxflowError("gitleaks is not on PATH. Install it from https://github.com/gitleaks/gitleaks/releases.")
    try:  # This also fetches the blobs that the clone lacks, so gitleaks has nothing left to download.
        changes = git(repo, "log", "--numstat", "--format=", commits, "--", timeout=900)
    except GitError as error:
        raise OxflowError(f"The commits were not scanned. Run the job again. {error}") from None
    options = ["--no-banner", "--redact", "--verbose", f"--exit-code={_FOUND_LEAKS}", f"--log-opts={commits}"]
    done = subprocess.run([program, "git", *options], cwd=repo, stderr=subprocess.PIPE, errors="replace")
    code, log = done.returncode, _COLOUR.sub("", done.stderr)
    sys.stderr.write(log)
    if code == _FOUND_LEAKS:
        raise OxflowError(
            "A new commit holds a secret. Revoke it, since it stays in git history, and take it out of the file. "
            "For a false alarm, add the fingerprint above to .gitleaksignore."
        )
    if code:
        raise OxflowError(f"gitleaks failed with exit code {code}, so the commits were not scanned.")
    # When git fails under it, gitleaks logs that, says "no leaks found" and exits 0.
    if _ERROR.search(log) or (" 0 commits scanned" in log and _ADDS_LINES.search(changes)):
        raise OxflowError("gitleaks could not read the commits, so they were not scanned. Run the job again.")
