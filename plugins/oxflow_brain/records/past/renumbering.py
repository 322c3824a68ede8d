"""Follows each story through the versions of a plan, although stories are inserted and epics renumbered."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from oxflow_brain.model import Status
from oxflow_brain.records.plan.names import words

_ALIKE = 0.6
_MOST_COMPARISONS = 250_000


class Listed(NamedTuple):
    """A story as one version of the plan has it."""

    id: str
    name: str
    status: Status
    epic: str | None


class Story(NamedTuple):
    id: str
    status: Status
    epic_id: str | None
    epic: int | None
    """The epic's serial number. Like a story's, it stays the same when the id changes."""


@lru_cache(maxsize=16384)
def wording(text: str) -> frozenset[str]:
    return frozenset(words(text))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of all their words that two texts have in common."""
    return len(one & other) / len(one | other) if one and other else 0.0


class StoryMatcher:
    """Gives each story a serial number. It is shown the versions in order, and never revises an answer."""

    def __init__(self) -> None:
        self._serials = count(1)
        self._listed: dict[int, Listed] = {}
        self._stories: dict[int, Story] = {}
        self._gone: dict[int, Listed] = {}
        self._epics: dict[str, int] = {}
        self.numbers: dict[str, int] = {}
        """The serial number of each story's and epic's key. It stays the same object while only statuses change."""

    def follow(self, plan: Sequence[Listed]) -> dict[int, Story]:
        """The next version's stories, by serial number."""
        if len(plan) == len(self._listed):
            pairs = zip(self._listed.items(), plan, strict=True)
            changed = {serial: new for (serial, old), new in pairs if old != new}
            if all(self._listed[serial]._replace(status=new.status) == new for serial, new in changed.items()):
                self._listed |= changed
                self._stories = self._stories | {serial: self._story(new) for serial, new in changed.items()}
                return self._stories
        self._listed = dict(zip(self._match(plan), plan, strict=True))
        stories = self._stories = {serial: self._story(story) for serial, story in self._listed.items()}
        self.numbers = {f"epic/{s.epic_id}": s.epic for s in stories.values() if s.epic}
        self.numbers |= {f"story/{story.id}": serial for serial, story in stories.items()}
        return stories

    def _story(self, listed: Listed) -> Story:
        if listed.epic and listed.epic not in self._epics:
            self._epics[listed.epic] = next(self._serials)
        return Story(listed.id, listed.status, listed.epic, self._epics.get(listed.epic or ""))

    def _match(self, plan: Sequence[Listed]) -> list[int]:
        """The surest signs come first: the name, the name within its epic, a similar name, and only then the number."""
        pairs = _Pairs(self._listed, plan)
        pairs.by(lambda story, _: wording(story.name))
        moves = [(self._listed[serial].epic, new.epic) for new, serial in pairs.found.items()]
        pairs.former_epics = self._follow_epics(moves)
        pairs.by(lambda story, epic: (epic, wording(story.name)))
        pairs.by(lambda story, epic: (epic, wording(story.name), _position(story)))
        pairs.by_likeness()
        pairs.by(lambda story, epic: (epic, _position(story)), unless=_is_replaced)
        pairs.by(lambda story, _: story.id, unless=_is_replaced)
        # A story may come back, as it does when a mistake is reverted.
        pairs.old, left = self._gone, pairs.old
        pairs.by(lambda story, _: (story.id, wording(story.name)))
        pairs.by(lambda story, _: story.name and (wording(story.name), story.status))
        self._gone |= left
        return [pairs.found[new] if new in pairs.found else next(self._serials) for new in plan]

    def _follow_epics(self, moves: list[tuple[str | None, str | None]]) -> dict[str | None, str | None]:
        """An epic goes where most of its stories went. Returns the former id of each that has one."""
        votes = Counter((old, new) for old, new in moves if old and new)
        former: dict[str | None, str | None] = {}
        for old, new in sorted(votes, key=lambda move: (-votes[move], move[0] != move[1])):
            if new not in former and old not in former.values():
                former[new] = old
        taken = set(former.values())
        former = {id_: id_ for id_ in self._epics if id_ not in taken} | former
        self._epics = {new: self._epics[old] for new, old in former.items() if new and old}
        return former


class _Pairs:
    """Pairs the stories of two versions. `old` and `new` hold those that are left."""

    def __init__(self, old: Mapping[int, Listed], new: Sequence[Listed]) -> None:
        self.old, self.new = dict(old), list(new)
        self.found: dict[Listed, int] = {}
        self.former_epics: dict[str | None, str | None] = {}

    def by(
        self, key: Callable[[Listed, str | None], Hashable], unless: Callable[[Listed, Listed], bool] | None = None
    ) -> None:
        """Pair those whose key is unique on both sides. A key is made from a story and its epic's former id."""
        old_keys = {serial: key(story, story.epic) for serial, story in self.old.items()}
        new_keys = {story: key(story, story.epic and self.former_epics.get(story.epic, "")) for story in self.new}
        old_counts, new_counts = Counter(old_keys.values()), Counter(new_keys.values())
        serials = {value: serial for serial, value in old_keys.items()}
        for story, value in new_keys.items():
            is_unique = value and old_counts[value] == new_counts[value] == 1
            if is_unique and not (unless and unless(self.old[serials[value]], story)):
                self._add(story, serials[value])
        self.new = [story for story in self.new if story not in self.found]

    def by_likeness(self) -> None:
        if len(self.old) * len(self.new) > _MOST_COMPARISONS:
            return
        alike = [
            (-score, old.id != new.id, serial, index)
            for serial, old in self.old.items()
            for index, new in enumerate(self.new)
            if (score := likeness(wording(old.name), wording(new.name))) >= _ALIKE
        ]
        for _, _, serial, index in sorted(alike):
            if serial in self.old and self.new[index] not in self.found:
                self._add(self.new[index], serial)
        self.new = [story for story in self.new if story not in self.found]

    def _add(self, story: Listed, serial: int) -> None:
        self.found[story] = serial
        del self.old[serial]


def _position(story: Listed) -> str:
    return story.id.removeprefix(story.epic or "")


def _is_replaced(old: Listed, new: Listed) -> bool:
    """Whether other work has taken a finished story's number, which is not the same as reopening it."""
    is_other = bool(old.name and new.name) and wording(old.name).isdisjoint(wording(new.name))
    return is_other and old.status is Status.DONE and new.status is not Status.DONE
