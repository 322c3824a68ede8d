"""Who a story or a follow-up belongs to, and who has left the team."""

from __future__ import annotations

import datetime as dt
import re
import unicodedata
from collections import Counter
from functools import lru_cache

from oxflow_brain.brain import Brain, time_order
from oxflow_brain.model import Kind, Record, Relation, Status
from oxflow_brain.queries.related_work import behind
from oxflow_brain.records.people import other_names
from oxflow_brain.records.values import parse_date

_STARTED = (Status.BLOCKED, Status.IN_PROGRESS, Status.REVIEW)
# Where a name assigns the task. Anywhere else, as in "Ask Ada" or "Mark the rows", it does not.
_ASSIGNING = (
    r"(?<![\w.])(?=@){0}",
    r"^\W{{0,4}}(?:for )?{0}(?::| [-–—→]| (?:to|will|can|should|must|owns|needs to|has to|is to)\b)",
    r"[(\[](?:for )?{0}(?:[)\]]|[,;]? (?:by|before|due) )",
    r"\b(?:owners?:?|assignees?:?|assigned to) {0}",
    r" [-–—→] {0}\W{{0,2}}$",
)


def has_left(dev: Record) -> bool:
    return str(dev.meta.get("left") or "no").lower() not in ("no", "false")


def left_on(dev: Record) -> dt.date | None:
    return parse_date(str(dev.meta.get("left") or ""))


def _plain(name: str) -> str:
    """Without case or accents, so that `Tomas` is `Tomás`."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name.casefold()))


@lru_cache(maxsize=1)  # Each person's page asks.
class Owners:
    """Every answer is a tuple of handles."""

    def __init__(self, brain: Brain) -> None:
        self._brain, devs = brain, brain.of_kind(Kind.DEV)
        self.gone = {dev.id for dev in devs if has_left(dev)}
        first_names = {dev.id: dev.title.partition(" ")[0] for dev in devs}
        uses = Counter(first_names.values())
        pairs = [(name, handle) for handle, name in first_names.items() if uses[name] == 1]
        pairs += [(name, dev.id) for dev in devs for name in (dev.title, *other_names(dev))]
        pairs += [(name, handle.lower()) for handle, names in brain.settings.aliases.items() for name in names]
        self._handles = {_plain(name): handle for name, handle in (*pairs, *((dev.id, dev.id) for dev in devs))}
        name = "|".join(map(re.escape, sorted(self._handles, key=len, reverse=True))) or "(?!)"
        self._name = re.compile(rf"(?:{name})(?![\w'’-])")
        several = rf"(@?{self._name.pattern}(?:(?:, | and | & |/)@?{self._name.pattern}){{0,5}})"
        self._assigning = re.compile("|".join(place.format(several) for place in _ASSIGNING))

    def of_story(self, story: Record) -> tuple[str, ...]:
        """Its `assignee`, else whoever last worked on it."""
        stated = story.meta.get("assignee") or []
        written = stated if isinstance(stated, list) else str(stated).split(",")
        names = [_plain(str(name)).strip(" @") for name in written]
        latest = max(behind(self._brain, story, Kind.SESSION), key=time_order, default=story)
        return tuple(self._handles.get(name, name) for name in names) or latest.authors or story.authors

    def of_follow_up(self, text: str, record: Record) -> tuple[str, ...]:
        names = self._name.findall(" ".join(map("".join, self._assigning.findall(_plain(text)))))
        return tuple(dict.fromkeys(map(self._handles.__getitem__, names))) or self.of_work(record)

    def of_work(self, record: Record) -> tuple[str, ...]:
        """A recap's authors. What a review leaves open is for the author of the work, where that is known."""
        reviewed = self._brain.targets(record, Relation.REVIEWS)
        return max(reviewed, key=time_order, default=record).authors or record.authors

    def started_by(self, handle: str) -> list[Record]:
        """A person's unfinished stories, the blocked ones first."""
        stories = self._brain.of_kind(Kind.STORY)
        return [s for status in _STARTED for s in stories if s.status is status and handle in self.of_story(s)]
