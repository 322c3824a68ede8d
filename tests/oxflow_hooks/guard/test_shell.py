import json
import re
import signal
import subprocess
import sys

import pytest

from oxflow_brain.secrets import Scrubber
from oxflow_hooks.guard.hooks import filter_script
from oxflow_hooks.guard.shell import Filter
from support import run, tool, write
from support.claude import wait_for
from support.fakes import KEY, pem

MARKER = b"[REDACTED:anthropic-key]"


def start(folder, line):
    """As the client does: our script, then a line around `eval`, and both streams into one file."""
    with (folder / "output").open("ab") as output:
        command = ["bash", "-c", f"true && {filter_script(folder)}: && eval '{line}' && pwd -P >| cwd"]
        return subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)


def shell(folder, line):
    return start(folder, line).wait(60), (folder / "output").read_bytes()


@pytest.mark.parametrize(
    ("line", "code", "output"),
    [
        (f"echo a; echo {KEY} >&2; printf {KEY}; exit 3", 3, b"a\n" + MARKER + b"\n" + MARKER),
        (f"printf {KEY[:20]}; sleep 0.3; echo {KEY[20:]}", 0, MARKER + b"\n"),
        (r'printf "\377\0\r\né"', 0, b"\xff\0\r\n\xc3\xa9"),
        ("yes | head -1", 0, b"y\n"),
        ("printenv OXFLOW_FILTERED", 1, b""),
        ("kill -9 $$", 137, b""),
        ("seq 300000", 0, b"".join(b"%d\n" % number for number in range(1, 300001))),
    ],
    ids=["failing", "split", "bytes", "closed-pipe", "no-trace", "killed", "long"],
)
def test_a_command_keeps_its_exit_code_and_all_but_its_secrets(tmp_path, line, code, output):
    assert shell(tmp_path, line) == (code, output)


def test_a_background_job_is_not_waited_for_and_stays_scrubbed(tmp_path):
    job = f"(until [ -e go ]; do sleep 0.1; done; echo {KEY}) & printf started"
    assert shell(tmp_path, job) == (0, b"started")
    (tmp_path / "go").touch()
    wait_for(lambda: (tmp_path / "output").read_bytes() == b"started" + MARKER + b"\n")


@pytest.mark.parametrize(
    "printed",
    [
        "Continue? ",
        "Running tests....",
        "-----BEGIN CERTIFICATE REQUEST-----\nstep1\nstep2\n",
        "no -----BEGIN RSA PRIVATE KEY----- found\nstep1\n",
    ],
)
def test_output_shows_while_the_command_runs_and_a_signal_reaches_it(tmp_path, printed):
    process = start(tmp_path, f'printf %s "{printed}"; exec sleep 600')
    wait_for(lambda: (tmp_path / "output").read_text() == printed)
    process.terminate()
    assert process.wait(60) == 128 + signal.SIGTERM


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process rename itself")
def test_killing_python_by_name_would_not_hit_the_filter(tmp_path):
    assert shell(tmp_path, "cat /proc/$PPID/comm") == (0, b"oxflow-filter\n")


@pytest.mark.parametrize("locale", [{"LANG": ""}, {"LC_CTYPE": "C"}, {"LC_CTYPE": "C.UTF-8"}], ids=json.dumps)
def test_the_command_gets_the_environment_that_it_would_have_had(tmp_path, monkeypatch, locale):
    for name, value in locale.items():
        monkeypatch.setenv(name, value)
    line = "env | grep -v -e ^_= -e ^SHLVL= | sort; printf é | wc -m"
    assert shell(tmp_path, line) == (0, subprocess.check_output(["bash", "-c", line], cwd=tmp_path))


@pytest.mark.parametrize("secret", [KEY, pem()], ids=["token", "key"])
def test_a_long_wait_in_the_middle_of_a_secret_shows_a_few_characters_at_most(secret):
    for cut in range(len(secret)):
        output = Filter(Scrubber())
        pieces = (f"key: {secret[:cut]}", f"{secret[cut:]}\n")
        shown = b"".join(output.feed(piece.encode()) + output.flush() for piece in pieces).decode()
        assert not [word for word in re.findall(r"[\w+/]{16,}", shown) if word in secret], cut


def test_a_key_whose_header_is_coloured_is_hidden_when_it_comes_line_by_line():
    lines, output = pem().replace("BEGIN", "\x1b[31mBEGIN\x1b[m").split("\n"), Filter(Scrubber())
    shown = b"".join(output.feed(f"{line}\n".encode()) for line in lines).decode()
    assert [line for line in lines[1:-2] if line in shown] == []


@pytest.mark.parametrize("python", ["/missing/python", "false"], ids=["missing", "broken"])
def test_commands_still_run_once_the_package_is_gone(tmp_path, monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    assert shell(tmp_path, "[[ a ]] && echo hi; exit 4") == (4, b"hi\n")


def test_the_teams_patterns_hold_wherever_the_command_runs(tmp_path):
    project = write(tmp_path / "it's $here", {"oxflow.toml": "privacy.patterns = ['acme_[0-9]+']"})
    line = f"{filter_script(project)}echo acme_$((6 * 7))"
    assert subprocess.check_output(["bash", "-c", line], cwd=tmp_path) == b"[REDACTED:team-pattern]\n"


@pytest.mark.parametrize(("switch", "times"), [("", 1), ("off", 0)])
def test_the_start_of_a_chat_adds_the_script_once_and_keeps_other_hooks_lines(tmp_path, switch, times):
    file = write(tmp_path, {"env.sh": "export A=1"}) / "env.sh"
    env = {"CLAUDE_ENV_FILE": str(file), "OXFLOW_SHELL_FILTER": switch}
    for _ in range(2):
        run(
            "oxflow-hooks",
            "run",
            "SessionStart",
            stdin=json.dumps({"cwd": str(tmp_path), "source": "compact"}),
            env=env,
        )
    assert file.read_text() == "export A=1" + f"\n{filter_script(tmp_path)}" * times


@pytest.mark.parametrize("size", [1, 7, 64, 1000])
def test_the_size_of_the_pieces_changes_nothing(size):
    text = f"one é {KEY}\n{pem()}\ntwo\n{pem('EC PRIVATE KEY')}"
    data, output = text.encode(), Filter(Scrubber())
    shown = b"".join(output.feed(data[at : at + size]) + output.feed(b"") for at in range(0, len(data), size))
    assert (shown + output.close()).decode() == Scrubber().redact(text)


def test_shellcheck_passes(tmp_path):
    command = [tool("conda/bin/shellcheck"), "--shell=bash", "-"]
    done = subprocess.run(command, input=filter_script(tmp_path), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
