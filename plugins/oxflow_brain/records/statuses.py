"""The status of a decision, an epic or a story, out of the words that its author chose."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from oxflow_brain.model import Status
from oxflow_brain.records.plan import names

PARTLY = re.compile(
    r"\b(?:part(?:s|ly|ial|ially)?|portions?|aspects?|sections?|clauses?|mostly|largely|except|parcialmente)\b"
    r"|(?:§ ?|\b(?:points?|items?|rules?) )\d[\w.,& ]{0,20} super",
    re.I,
)
"""Words that limit a replacement to some of a record."""

ONLY_FOR = re.compile(
    r"\bonly (?:for (?!histor|refer|context|the record)|where\b)"
    r"|\bfor (?!histor|refer|context|the record)[^.;]{1,60} only\b"
    r"| only\)|\bin part\b"
    r"|\b(?:other|rest|remain(?:der|ing)|otherwise)\b[^.;]{0,40}"
    r"\b(?:stands?|remains?|unchanged|in force|appl(?:y|ies)|holds?)\b",
    re.I,
)
"""Words after a replacement that limit it."""

_WORDS = {
    Status.REJECTED: r"rejected|declined|not accepted|not approved|withdrawn|abandoned|cancell?ed"
    r"|won['’]?t (?:do|fix|implement)|dropped|discarded|not adopted"
    r"|rechazad[ao]|rejeitad[ao]|rejetée?|abgelehnt|已拒绝|却下",
    Status.PROPOSED: r"propos(?:ed|al)|pending|draft|(?:(?:in|under)[ -])?(?:review|discussion)|in[ -]progress|open|wip"
    r"|rfc(?![- ]?\d)|prediscussion|ideation|submitted|last[ -]call|(?:under )?consideration|in evaluation"
    r"|deferred|postponed|on hold|provisional|not implemented|not yet \w+|to be \w+"
    r"|prop(?:ue|o)st[ao]|proposée?|vorgeschlagen|提议|提案中?",
    Status.ACCEPTED: r"accepted|approved|adopted|agreed|decided|implemented|active|final|done|completed?|confirmed"
    r"|implementable|implementing|in force|in effect|committed|published|merged|shipped|released|stable|locked"
    r"|amended|refined|extended|ratified|aceptad[ao]|aceit[ao]|apro[bv]ad[ao]|acceptée?|akzeptiert|angenommen"
    r"|已接受|已采纳|(?:承認|採用)(?:済み?)?",
    Status.SUPERSEDED: r"super[sc]ee?ded|replaced|reemplazad[ao]|sub?s?titu[ií]d[ao]|remplacée?|ersetzt",
    Status.DEPRECATED: r"deprecated|obsolet[aeo]|obsoleted|retired|archived|revoked|reverted|veraltet|已废弃|廃止",
    Status.UNKNOWN: r"unknown",
}
_STATUS = re.compile("|".join(rf"\b(?P<{status}>{words})\b" for status, words in _WORDS.items()), re.I)
_DENIED = re.compile(r"\b(?:not|never|(no longer)|almost|nearly|non)(?: (?:been|be|\w+ly))?[ -]$", re.I)
_TURNS_INTO = re.compile(r"(?:→|->|=>|then|now) ?$")
_STARTS_A_CLAUSE = re.compile(r"(?:[^\w\s]|\d|\band|\bbut|later) ?$")
_ENDS_A_CLAUSE = re.compile(r" ?(?:$|[^a-z ]|(?:by|in|on|as|at|since|see|with|because|after|due)\b)")

_SPELLINGS = {
    Status.BACKLOG: "backlog, draft, not started, not yet started, todo, to do, planned, planning, pending, new, open, "
    "proposed, deferred, postponed, future, optional, rascunho, borrador, brouillon, à faire, черновик, 草稿",
    Status.READY: "ready, approved, drafted, aprovado, aprobado, approuvé",
    Status.IN_PROGRESS: "in progress, inprogress, contexted, wip, doing, started, active, in development, in dev, "
    "ongoing, reopened, partial, partially, changes requested, changes required, needs changes, needs fixes, "
    "needs rework, rework, em andamento, em progresso, en progreso, en cours, в работе, 进行中",
    Status.REVIEW: "review, in review, inreview, under review, code review, in code review, needs review, "
    "pending review, awaiting review, ready for review, ready for code review, ready for qa, ready for test, "
    "ready for testing, ready for done, ready for merge, ready to merge, in qa, qa, testing, built, implemented, "
    "dev complete, dev done, development complete, implementation complete, code complete, ready for deploy, "
    "ready for deployment, ready for production, ready for release, approved for production, production ready",
    Status.DONE: "done, complete, completed, finished, closed, shipped, released, merged, delivered, deployed, "
    "concluído, concluída, completado, completada, terminé, terminée, выполнено, 已完成, 完成",
    Status.BLOCKED: "blocked, on hold, paused, waiting",
    Status.DROPPED: "dropped, superseded, superceded, removed, deleted, cancelled, canceled, abandoned, obsolete, "
    "deprecated, descoped, wontfix, won t fix, wont do, won t do, rejected, skipped, archived, absorbed, duplicate, "
    "merged into, moved to, replaced by",
}
_BY_PHRASE = {tuple(phrase.split()): status for status, phrases in _SPELLINGS.items() for phrase in phrases.split(",")}
_LONGEST_PHRASE = max(map(len, _BY_PHRASE))
_MARKS = {"✅": Status.DONE, "✔": Status.DONE, "✓": Status.DONE, "🚧": Status.IN_PROGRESS, "⛔": Status.BLOCKED}
_FILLER = re.compile(r"^\W{0,9}(?:fully|story|epic|100 ?%) ", re.I)
_STRUCK = re.compile(r"~~[^~]*~~(?=.*\w)")
_ARROW = re.compile(r"->|→")
_AWAITS_REVIEW = re.compile(r"\b(?:ready for|pending|awaiting|needs) (?:code )?(?:review|qa)\b")

UNDER_WAY = frozenset({Status.IN_PROGRESS, Status.REVIEW})
BEGUN = frozenset({*UNDER_WAY, Status.BLOCKED, Status.DONE})
CLOSED = frozenset({Status.DONE, Status.DROPPED})
RETIRED = frozenset({Status.SUPERSEDED, Status.DEPRECATED})


def starts_with_a_status(text: str) -> bool:
    return _STATUS.match(text) is not None


def is_a_choice(text: str) -> bool:
    """True for "Accepted" and "Superseded by 4", and false for a sentence such as "Deprecated flags are gone"."""
    word = _STATUS.match(text)
    return word is not None and _ENDS_A_CLAUSE.match(text, word.end()) is not None


def read_status(text: str) -> Status | None:
    """The status that a value with dates and prose in it gives. A record that is replaced in part stays in force."""
    words = [(word, _DENIED.search(_before(word, 24))) for word in _STATUS.finditer(text)]
    if words and words[0][0].lastgroup == Status.ACCEPTED and (denial := words[0][1]) and denial[1]:
        return Status.SUPERSEDED if any(word.lastgroup == Status.SUPERSEDED for word, _ in words) else Status.DEPRECATED
    found = [word for word, denial in words if not denial]
    if not found or (len({word.lastgroup for word in found}) > 2 and re.search(r"\||\w, \w+, \w+, | / ", text)):
        return None  # Nothing, or a template's list of choices.
    retiring = [word for word in found if word.lastgroup in RETIRED and _is_a_clause(word)]
    later = [word for word in found[1:] if _TURNS_INTO.search(_before(word, 6))]
    word = (retiring or later or found[:1])[-1]
    status = Status(word.lastgroup or "")
    around = _before(word, 24) + text[word.start() : word.end() + 12].partition(" by ")[0]
    is_partial = PARTLY.search(around) or ONLY_FOR.search(text, word.end())
    return Status.ACCEPTED if status in RETIRED and is_partial else status


def _is_a_clause(word: re.Match[str]) -> bool:
    """True for "Accepted; superseded by 4", and false for "Accepted; deprecated flags are gone"."""
    return bool(_STARTS_A_CLAUSE.search(_before(word, 6)) and _ENDS_A_CLAUSE.match(word.string, word.end()))


def _before(word: re.Match[str], size: int) -> str:
    return word.string[max(0, word.start() - size) : word.start()]


@lru_cache(maxsize=1024)
def parse_status(text: str) -> Status | None:
    """The status that a value starts with, as in "✅ Done (2026-04-20)". None where it would be a guess."""
    text = _FILLER.sub("", _STRUCK.sub("", text[:200]))
    if len(choices := re.split(r"[|/]", text)) > 2 and all(map(is_bare_status, choices)):
        return None  # A template's "Draft | Approved | Done".
    steps = _ARROW.split(text)
    if len(steps) > 1 and is_bare_status(steps[-1]):
        text = steps[-1]
    found = tuple(names.words(text))
    if not found:
        return next((status for mark, status in _MARKS.items() if mark in text), None)
    status = next((_BY_PHRASE[found[:n]] for n in range(_LONGEST_PHRASE, 0, -1) if found[:n] in _BY_PHRASE), None)
    return Status.REVIEW if status is Status.DONE and _AWAITS_REVIEW.search(" ".join(found)) else status


def is_bare_status(text: str) -> bool:
    """Whether a text is a status and nothing more."""
    return tuple(names.words(text)) in _BY_PHRASE


def status_of_epic(stories: Iterable[Status]) -> Status:
    found = set(stories)
    if found == {Status.DROPPED}:
        return Status.DROPPED
    still_open = found - CLOSED
    if not still_open:
        return Status.DONE if found else Status.BACKLOG
    if still_open == {Status.BLOCKED}:
        return Status.BLOCKED
    if found & BEGUN:
        return Status.IN_PROGRESS
    return Status.READY if Status.READY in found else Status.BACKLOG
