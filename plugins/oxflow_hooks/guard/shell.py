"""Runs one of the agent's shell commands and scrubs its output as it comes.

No hook may change what a failing command printed, so `filter.sh` sends every command through here.
"""

from __future__ import annotations

import os
import select
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from oxflow_brain.secrets import Scrubber, Unescaped
from oxflow_brain.secrets.sure import is_token
from oxflow_hooks.runtime import state
from oxflow_hooks.runtime.project import project_at

_PAUSE_SECONDS = 0.05
_PATIENCE_SECONDS = 0.5
_FORWARDED = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_MOST_HELD = 1 << 20
_LONGEST_KEY = 1 << 14


class Filter:
    """Scrubs a stream. It holds back only what may be the start of a secret: an unfinished line or private key."""

    def __init__(self, scrubber: Scrubber) -> None:
        self._scrubber = scrubber
        self.held = b""
        self._shown = ""
        """The end of what was released, before scrubbing. It gives away the rest of a secret that began there."""

    def feed(self, data: bytes) -> bytes:
        """What can be shown now. Empty `data` means a pause, which lets a prompt or a progress line through."""
        held = self.held = self.held + data
        full = len(held) > _MOST_HELD
        end = self._after_last(b'\n\r ",' if full else b"\n" if data else b"\n\r ")
        key = held.rfind(b"-----BEGIN ", max(end - _LONGEST_KEY, 0), end)
        if key >= 0 and _may_be_open_key(held[key:end]):
            end = held.rfind(b"\n", 0, key) + 1
        return self._release(end or (len(held) if full else 0))

    def flush(self) -> bytes:
        """Stop waiting, since the command may hang and be killed. Only a last word that looks random stays held."""
        end = self._after_last(b"\n\r ")
        return self._release(end if is_token(self.held[end:][-200:].decode("latin-1")) else len(self.held))

    def close(self) -> bytes:
        return self._release(len(self.held))

    def _after_last(self, separators: bytes) -> int:
        return 1 + max(map(self.held.rfind, separators))

    def _release(self, end: int) -> bytes:
        if not end:
            return b""
        ready, self.held = self.held[:end].decode(errors="surrogateescape"), self.held[end:]
        clean = self._scrubber.redact(ready, after=self._shown)
        shown = Unescaped(self._shown + ready[-_LONGEST_KEY:]).text
        key = shown.rfind("-----BEGIN ", -_LONGEST_KEY)
        self._shown = shown[key if key >= 0 else shown.rfind("\n") + 1 :][-_LONGEST_KEY:]
        return clean.encode(errors="surrogateescape")


def _may_be_open_key(block: bytes) -> bool:
    title, line_end, _ = block.partition(b"\n")
    return (b"PRIVATE" in title or not line_end) and b"\n" not in block.partition(b"-----END ")[2]


class _Relay:
    """Passes what the command writes to a pipe through a filter, to our own output."""

    def __init__(self, source: int, output: Filter) -> None:
        self._source, self._output = source, output
        self._last_shown = time.monotonic()

    def step(self, timeout: float) -> bool:
        """Pass on what has arrived. False once every writer has gone."""
        waiting = select.select([self._source], [], [], timeout)[0]
        data = os.read(self._source, _MOST_HELD) if waiting else b""
        if waiting and not data:
            return False
        ready = self._output.feed(data)
        if not ready and time.monotonic() - self._last_shown > _PATIENCE_SECONDS:
            ready = self._output.flush()
        if ready or not self._output.held:
            self._last_shown = time.monotonic()
        _show(ready)
        return True

    def go_on_in_background(self) -> None:
        """The shell has ended, but `server &` may still write: neither wait for it, nor close its pipe."""
        if not (self.step(0) and self.step(0)):
            return
        _show(self._output.close())
        if os.fork() == 0:
            for number in _FORWARDED:
                signal.signal(number, signal.SIG_DFL)
            while self.step(_PATIENCE_SECONDS / 2):
                pass
            _show(self._output.close())
            os._exit(0)


def run(project: Path, shell: str, line: str) -> NoReturn:
    """Run `line` in the agent's shell, and exit as it does."""
    _pass_for_the_shell()
    try:
        scrubber = project_at(project).scrubber()
    except Exception as error:  # No fault of ours may keep the command from running.
        state.log(f"the shell filter runs without the team's patterns: {error!r}")
        scrubber = Scrubber()
    source, sink = os.pipe()
    child = _start(shell, line, sink)
    output = Filter(scrubber)
    relay, status = _Relay(source, output), None
    while status is None and relay.step(_PAUSE_SECONDS):
        finished, code = os.waitpid(child, os.WNOHANG)
        status = code if finished else None
    if status is None:
        status = os.waitpid(child, 0)[1]
    else:
        relay.go_on_in_background()
    _show(output.close())
    if scrubber.counts:
        state.log(f"redacted from a command's output: {dict(scrubber.counts)}")
    code = os.waitstatus_to_exitcode(status)
    os._exit(code if code >= 0 else 128 - code)


def _start(shell: str, line: str, sink: int) -> int:
    streams = [(os.POSIX_SPAWN_DUP2, sink, 1), (os.POSIX_SPAWN_DUP2, sink, 2)]
    # Python ignores these two. A child that inherited that would make `yes | head` complain.
    defaults = (signal.SIGPIPE, signal.SIGXFSZ)
    child = os.posix_spawnp(shell, [shell, "-c", line], os.environ, file_actions=streams, setsigdef=defaults)
    os.close(sink)

    def forward(number: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, number)

    for number in _FORWARDED:
        signal.signal(number, forward)
    return child


def _pass_for_the_shell() -> None:
    """Remove what would tell the command that a Python process stands between it and the client."""
    with suppress(OSError):  # Or `pkill python`, meant for a dev server, would end the command that ran it.
        Path("/proc/self/comm").write_text("oxflow-filter")
    # In the C locale, Python sets LC_CTYPE as it starts. `filter.sh` hands over what it was.
    if original := os.environ.pop("OXFLOW_LC_CTYPE", None):
        os.environ["LC_CTYPE"] = original
    elif original is not None:
        os.environ.pop("LC_CTYPE", None)


def _show(data: bytes) -> None:
    with suppress(OSError):  # With nobody reading any more, the command still runs to its end.
        while data:
            data = data[os.write(1, data) :]


if __name__ == "__main__" and sys.argv[2:]:  # With no command, `filter.sh` is only asking whether we load.
    run(Path(sys.argv[1]), *sys.argv[2:])
