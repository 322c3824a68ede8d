"""Stand-ins for what a GitHub Actions run has: the REST API, a checkout, and the gitleaks program."""

import json
import os
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import commit, git, serving, write

REPO = "/repos/acme/docs"
SITE_URL = "https://acme.github.io/docs/"
TOKEN = "dummy-token"
LEAK = "planted-leak"

# Takes gitleaks 8's flags and reads the same `git log -p`, but has one rule.
_GITLEAKS = f"""\
#!{sys.executable}
import argparse, subprocess, sys
parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["git"])
parser.add_argument("--redact", action="store_true", required=True)
parser.add_argument("--no-banner", action="store_true")
parser.add_argument("--verbose", action="store_true")
parser.add_argument("--exit-code", type=int, default=1)
parser.add_argument("--log-opts", default="--all")
options = parser.parse_args()
patch = subprocess.check_output(["git", "log", "-p", "-U0", *options.log_opts.split(" ")])
sys.exit(options.exit_code if b"\\n+{LEAK}" in patch else 0)
"""


@contextmanager
def api(repo, pages, runs=(), posts=None):
    """Yield a run's variables. Each answer is a JSON value, raw bytes or an HTTP status."""
    answers = {REPO: repo, f"{REPO}/pages": pages}
    runs = [{"head_sha": commit, "conclusion": conclusion} for commit, conclusion in runs]
    answers[f"{REPO}/actions/workflows/wiki.yml/runs?branch=main&event=push&per_page=100"] = {"workflow_runs": runs}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = answers.get(self.path, 404) if self.headers["Authorization"] == f"Bearer {TOKEN}" else 404
            self.send_response(answer if isinstance(answer, int) else 200)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

        def do_POST(self):
            posts.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *args):
            pass

    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as server:
        yield {
            "GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}",
            "GITHUB_REPOSITORY": "acme/docs",
            "GITHUB_REF_NAME": "main",
            "GITHUB_WORKFLOW_REF": "acme/docs/.github/workflows/wiki.yml@refs/heads/main",
        }


def with_gitleaks(folder, script=_GITLEAKS):
    """A PATH on which `gitleaks` is our stand-in."""
    (write(folder, {"gitleaks": script}) / "gitleaks").chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


class Remote:
    """A bare repo that serves partial clones, and one developer's clone of it."""

    def __init__(self, folder):
        self.bare, self.developer, self._clones = folder / "remote.git", folder / "developer", 0
        git(folder, "init", "-q", "--bare", self.bare)
        git(self.bare, "config", "uploadpack.allowFilter", "true")
        git(folder, "clone", "-q", self.bare, self.developer)

    def push(self, files=None):
        """Commit and push the developer's branch, and return the commit."""
        git(commit(self.developer, files), "push", "-q", "--force", "origin", "HEAD")
        return git(self.developer, "rev-parse", "HEAD")

    def checkout(self, branch="main", option="--filter=blob:none"):
        """What the workflow's checkout step leaves on a runner."""
        self._clones += 1
        runner = self.bare.with_name(f"runner-{self._clones}")
        git(self.bare, "clone", "-q", option, "--branch", branch, self.bare.as_uri(), runner)
        return runner
