"""What the first release wrote on people's machines calls us by name, and those names must go on answering."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from oxflow_hooks.agents.hook_files import hook_commands
from oxflow_hooks.commands.review import command as review
from oxflow_hooks.runtime import state
from support import commit
from support.fakes import KEY

SETTINGS = json.loads((Path(__file__).parent / "v1/install/settings.json").read_text())
ANTIGRAVITY = [f"oxflow-hooks run {event} --agent antigravity" for event in ("PreInvocation", "Stop")]

# As it stands in the environment file of a chat that is open during an upgrade, or is resumed after one.
SHELL_FILTER = """
if [ -n "${OXFLOW_FILTERED-}" ]; then
    typeset +x OXFLOW_FILTERED
elif [ -n "${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}" ] && @filter@ </dev/null >/dev/null 2>&1; then
    export OXFLOW_FILTERED=1
    exec @filter@ "${BASH:-${SHELL:-zsh}}" "${BASH_EXECUTION_STRING-}${ZSH_EXECUTION_STRING-}"
fi
"""


@pytest.fixture
def code(tmp_path):
    return commit(tmp_path / "code", {"oxflow.toml": ""})


@pytest.mark.parametrize("line", [*hook_commands(SETTINGS).values(), *ANTIGRAVITY])
def test_each_installed_hook_is_served(code, line):
    payload = json.dumps({"cwd": str(code), "source": "compact", "fullyIdle": True})
    # The installed line hides a failure behind `|| true`.
    subprocess.run(line.partition(" || ")[0], shell=True, input=payload, cwd=code, text=True, check=True)
    assert not state.log_path().exists()


def test_the_shell_filter_of_an_open_chat_still_scrubs(code):
    program = shlex.join([sys.executable, "-P", "-m", "oxflow_hooks.guard.shell", str(code)])
    line = f"{SHELL_FILTER.replace('@filter@', program)}echo {KEY}; exit 3"
    done = subprocess.run(["bash", "-c", line], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "[REDACTED:anthropic-key]\n")


@pytest.mark.parametrize(
    ("module", "logged"), [("capture.worker", "could not catch up"), ("memory.sync", "oxflow.toml is not valid TOML")]
)
def test_a_hook_that_is_running_during_an_upgrade_finds_its_worker(code, module, logged):
    (code / "oxflow.toml").write_text("root =")
    state.log("start")
    done = subprocess.run([sys.executable, "-P", "-m", f"oxflow_hooks.{module}", code, "chat"], capture_output=True)
    assert logged in state.log_path().read_text() + done.stderr.decode()


@pytest.mark.parametrize(
    "arguments",
    [
        "--pr=7 --branch=export --base=main --author=ada --push --comment=comment.md",
        "--pr 7 --reviewer bmad-code-review --from oxflow.toml --branch export",
    ],
    ids=["workflow", "bmad"],
)
def test_the_installed_reviewers_flags_are_accepted(code, monkeypatch, arguments):
    monkeypatch.chdir(code)
    assert review.make_context("review", arguments.split()).params["branch"] == "export"
