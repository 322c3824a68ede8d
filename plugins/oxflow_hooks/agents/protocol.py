"""What an agent's folder offers: one module for each of the protocols here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from oxflow_brain.settings import Settings
    from oxflow_hooks.agents.headless import Question
    from oxflow_hooks.agents.lines import Line
    from oxflow_hooks.agents.turns import Turn
    from oxflow_hooks.runtime.configs import Json
    from oxflow_hooks.runtime.events import Event, Reply

PROGRAM = "oxflow-hooks"
INSTALL = "Run `oxflow-hooks install`."


class Result(StrEnum):
    """What one of `doctor`'s checks finds."""

    OK = "ok"
    WARNING = "warning"
    """Chats still become recaps, but something is missing from them or around them."""
    BROKEN = "broken"


Verdict = tuple[Result, str, str]
"""With what was found, and the fix."""


def ok(detail: object) -> Verdict:
    return Result.OK, str(detail), ""


class Agent:
    """A part is imported when it is first used, since a hook runs on every tool call and needs only `events`."""

    events: Events
    turns: Turns
    wiring: Wiring
    storage: Storage
    client: Client

    def __init__(self, name: str, title: str, hooks_file: str, *, is_captured: bool) -> None:
        """`name` is also its folder's. Only an agent whose chats are captured has `storage` and `client`."""
        self.name, self.title, self.hooks_file, self.is_captured = name, title, hooks_file, is_captured

    def __getattr__(self, part: str) -> object:
        if part not in Agent.__annotations__:
            raise AttributeError(part)
        return import_module(f"{__package__}.{self.name}.{part}")

    def is_wired(self, repo: Path) -> bool:
        from oxflow_brain.writing.patching import read_raw

        return f"{PROGRAM} run " in read_raw(repo / self.hooks_file)


class Events(Protocol):
    """The JSON that the client sends to a hook, and the JSON that it expects back."""

    def read_event(self, name: str, payload: dict[str, Any]) -> Event: ...
    def should_ignore(self, event: Event) -> bool: ...
    def write_reply(self, event: Event, reply: Reply) -> dict[str, Any] | None: ...


class Turns(Protocol):
    def read(self, lines: Iterable[Line]) -> Iterator[Turn]:
        """One turn for each line of a transcript. No field of a line is sure to exist or to keep its type."""

    def rewound(self, lines: Iterable[Line]) -> set[int]:
        """The lines, counted from 0, that the person took back."""


class Wiring(Protocol):
    """Our entries in the client's settings. `original` gives one of `FILES` as it was before `install`."""

    FILES: list[str]

    def add(self, settings: Settings, auto_memory: bool) -> None:
        """Write what the team commits. It holds no machine's path."""

    def remove(self, settings: Settings, auto_memory: bool, original: Callable[[str], Json]) -> None: ...

    def join(self, settings: Settings) -> list[str]:
        """Write what is one developer's own, and return what is left for them to do."""

    def leave(self, settings: Settings, original: Callable[[str], Json]) -> None: ...

    def prompt(self, name: str, text: str) -> dict[str, str]:
        """One of our plugin's commands, such as `handoff`, as the files that this client reads."""

    def checks(self) -> dict[str, Callable[[Settings], Verdict]]:
        """What `doctor` checks, by name."""


class Storage(Protocol):
    """Where the client keeps its chats, and what of them may be archived."""

    def chats(self) -> list[Path]:
        """The main transcripts of every project on this machine."""

    def find(self, session_id: str) -> Path | None: ...

    def lines_before(self, transcript: Path) -> Iterator[Line]:
        """The lines of a chat that the client keeps in other files."""

    def inherited(self, lines: Iterable[Line], session_id: str) -> int:
        """How many of its first lines a fork has from its parent. 0 for any other chat."""

    def subagent_files(self, transcript: Path, session_id: str) -> list[Path]: ...

    def side_files(self, transcript: Path) -> list[Path]:
        """The files that hold tool output which was too long for the transcript."""

    def side_files_named_in(self, text: str) -> list[str]: ...

    def notes_folder(self, repo: Path) -> Path:
        """Where the client keeps its own memory of a repo."""

    def archived(self, line: Line) -> Line:
        """A raw line without what must not be kept, however well it is scrubbed. It reads as the same turn."""


class Client(Protocol):
    """The agent's own program, run with no screen."""

    OLDEST: str
    """The first version with which all our hooks work."""

    def find(self) -> str | None: ...

    def is_logged_in(self, repo: Path) -> bool:
        """Whether a summary, which a hook starts, could log in. It asks no model."""

    def model_for(self, setting: str, transcript: Path) -> str:
        """The model that summarises a chat, given `capture.model`."""

    def ask(self, question: Question) -> dict[str, Any]:
        """The model's answer. No hook fires and no tool acts. Callers check its shape and scrub it again.

        Raises ModelError, which is a LoginError if nothing was spent and logging in would mend it.
        """


# An agent's `__init__` assigns its modules to one of these, so that mypy holds them to the protocols.
Parts = tuple[Events, Turns, Wiring]
CapturedParts = tuple[Events, Turns, Wiring, Storage, Client]
