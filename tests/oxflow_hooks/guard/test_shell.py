import os
import signal
import subprocess

import pytest

from oxflow_brain.secrets import Scrubber
from oxflow_hooks.guard.shell import Filter
from support import PROJECT, tool, write
from support.claude import wait_for
from support.fakes import KEY, pem

SCRIPT = PROJECT / "plugins/oxflow_hooks/guard/shell-prefix.sh"
MARKER = b"[REDACTED:anthropic-key]"


def start(folder, line, **env):
    """As the client does: a line around `eval`, and both streams into one file."""
    with (folder / "output").open("ab") as output:
        command = ["sh", SCRIPT, f"eval '{line}' && pwd -P >| cwd"]
        return subprocess.Popen(command, cwd=folder, env=os.environ | env, stdout=output, stderr=output)


def shell(folder, line, **env):
    return start(folder, line, **env).wait(60), (folder / "output").read_bytes()


@pytest.mark.parametrize(
    ("line", "code", "output"),
    [
        (f"echo a; echo {KEY} >&2; printf {KEY}; exit 3", 3, b"a\n" + MARKER + b"\n" + MARKER),
        (f"printf {KEY[:20]}; sleep 0.3; echo {KEY[20:]}", 0, MARKER + b"\n"),
        (r'printf "\377\0\r\né"', 0, b"\xff\0\r\n\xc3\xa9"),
        ("yes | head -1", 0, b"y\n"),
        ("kill -9 $$", 137, b""),
        ("seq 300000", 0, b"".join(b"%d\n" % number for number in range(1, 300001))),
    ],
    ids=["failing", "split", "bytes", "closed-pipe", "killed", "long"],
)
def test_a_command_keeps_its_exit_code_and_all_but_its_secrets(tmp_path, line, code, output):
    assert shell(tmp_path, line) == (code, output)


def test_a_background_job_is_not_waited_for_and_stays_scrubbed(tmp_path):
    job = f"(until [ -e go ]; do sleep 0.1; done; echo {KEY}) & printf started"
    assert shell(tmp_path, job) == (0, b"started")
    (tmp_path / "go").touch()
    wait_for(lambda: (tmp_path / "output").read_bytes() == b"started" + MARKER + b"\n")


def test_output_shows_while_the_command_runs_and_a_signal_reaches_it(tmp_path):
    process = start(tmp_path, 'printf "Continue? "; exec sleep 600')
    wait_for(lambda: (tmp_path / "output").read_bytes() == b"Continue? ")
    process.terminate()
    assert process.wait(60) == 128 + signal.SIGTERM


@pytest.mark.parametrize("stand_in", [None, "#!/missing/python\n"], ids=["missing", "broken"])
def test_commands_still_run_without_the_package(tmp_path, stand_in):
    if stand_in:
        (write(tmp_path, {"oxflow-hooks": stand_in}) / "oxflow-hooks").chmod(0o755)
    assert shell(tmp_path, "[[ a ]] && echo hi; exit 4", PATH=f"{tmp_path}:{os.defpath}") == (4, b"hi\n")


def test_hooks_and_servers_pass_through_unchanged():
    assert subprocess.run(["sh", SCRIPT, "cat"], input=KEY, text=True, capture_output=True).stdout == KEY


@pytest.mark.parametrize("size", [1, 7, 64, 1000])
def test_the_size_of_the_pieces_changes_nothing(size):
    text = f"one é {KEY}\n{pem()}\ntwo\n{pem('EC PRIVATE KEY')}"
    data, output = text.encode(), Filter(Scrubber())
    shown = b"".join(output.feed(data[at : at + size]) + output.feed(b"") for at in range(0, len(data), size))
    assert (shown + output.close()).decode() == Scrubber().redact(text).text


def test_shellcheck_passes():
    done = subprocess.run([tool("conda/bin/shellcheck"), SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
