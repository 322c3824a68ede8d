"""Which kind of record a path holds, and the id that its name gives."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from oxflow_brain.kinds import Kind, Trait
from oxflow_brain.settings.tables import Folders, folder_prefix

LOG_FOLDER = re.compile(
    r"(?:\d{1,3}[-_. ]{1,2})?(?:m?adrs?|(?:(?:architect(?:ure|ural)|design|tech(?:nical)?)[-_ ]?)?"
    r"decision(?:s|s?[-_ ]?(?:records?|logs?))|adr[-_](?:log|records))"
)
_PROPOSAL = r"(?:rf[cd]|[a-z]{1,3}[ei]p)"
PROPOSALS = re.compile(rf"(?:(?!steps?$|[dt][ei]ps?$|[a-z]*[hr]ips?$){_PROPOSAL}s?|(?:\w+[-_])?proposals|enhancements)")
"""The folders of numbered proposals, such as `keps` and `rfcs`."""
_PROPOSAL_PREFIX = re.compile(rf"(?!step|tip)(?:{_PROPOSAL}|proposal)", re.I)
_PLAIN_WORDS = frozenset({"adr", "madr", "dr", "dec", "decision"})
_WITH_PREFIX = re.compile(r"((?:[A-Za-z]{1,10}+[-_ ]?){1,4}?)([0-9]{1,6})(?:[-_ ]|\.(?!\d)|$)")
_YEAR_AND_NUMBER = re.compile(r"\D{1,40}+(?:19|20)\d\d(?:[-_.]\d\d|[01]\d[0-3]\d)")
_COPY = re.compile(
    r"(?: ?\(\d\d?\)|[ -] ?copy(?<= copy)(?: \(?\d\d?\)?)?|\.(?:bak|orig|old)|conflicted copy.{0,40})$", re.I
)
_FIXTURES = re.compile(
    r"(?:^|/)(?:__(?:fixtures|snapshots|mocks)__|test[-_]?(?:data|fixtures?|resources|cases/data)"
    r"|(?:[\w-]{1,30}[-_])?(?:__)?(?:tests?|e2e|spec(?=/fix))(?:__)?/(?:[^/]+/){0,4}"
    r"(?:fixtures?|data|resources|golden|snapshots|expected|inputs?|samples?|mocks?|(?<=[^s]/)docs))/",
    re.I,
)
_ADR = re.compile(r"(?:[A-Z]+[-_]){0,3}ADR|(?i:adr)")
_DATED = re.compile(r"(?:19|20)\d\d([-_.]?)[01]\d\1[0-3]\d(?!\d)")
_PREFIX = r"(?:(?:(?:[a-z]{2,10}-)?m?adr|dr|dec|decision)[-_ ]?)?"
_NUMBERED = re.compile(r"(?:(?:m?adr|dr|dec|decision)[-_ ]?)?([0-9]{1,6})(?:[-_ ]|\.(?!\d)|$)", re.I)
_KINDS = "m?adr|decision|story|epic|session|recap|review|dev|profile|daily|research|pull.request|issue|page|spec"
_TEMPLATE = re.compile(
    rf"[-_]*{_PREFIX}(?:(?:0+|x+|n+|y+-?mm-?dd)[-_])?(?:(?:{_KINDS})[-_. ])?template"
    rf"(?:[-_. ](?:bare|minimal|short|long|full|v\d|{_KINDS})){{0,2}}|{_PREFIX}\d+[-_]template"
)
_ABOUT_A_FOLDER = re.compile(r"_?(?:(?:adr[-_])?0+[-_])?(?:readme(?:[._-]\w\w(?:[-_]\w\w)?)?|index|toc|contributing)")
_UNNUMBERED_FORM = re.compile(rf"{_PREFIX}(?:nnnn?|xxxx?)(?:[-_].*)?")
_ABOUT_A_LOG = re.compile(r"(?:(?:adr|decision)s?[-_ ]?)?(?:log|register|overview|summary|process|guide(?:lines)?)?")
_NOTES = re.compile(
    r"(?:adr[-_ ]?)?(?!(?:19|20)\d\d$)\d{3,}.*"
    r"|(?:.*[-_])?(?:notes|assets|attachments|images|examples|reviews|critiques|comments|feedback)"
)


class Numbered(NamedTuple):
    prefix: str
    """As written, such as `GEP` or `ACME-ADR-BL`. Empty for none, and for a plain `ADR` or `DR`."""
    number: int


class Classification(NamedTuple):
    kind: Kind
    id: str
    certain: bool = True
    """False where the path only suggests a decision, and the content must confirm it."""
    knowledge_id: str = ""
    """Where such a file is among the knowledge pages: the id that it has if it is no decision."""


def doc_id(path: str) -> str:
    return path.rpartition(".")[0].replace("../", "")


def is_proposal_prefix(prefix: str) -> bool:
    return _PROPOSAL_PREFIX.fullmatch(prefix) is not None


def numbered(stem: str) -> Numbered | None:
    """The number in `0003-slug`, `ADR-003-slug` or `ACME-ADR-BL-0003`. A name with a date or a year first has none."""
    if _DATED.match(stem) or _YEAR_AND_NUMBER.match(stem):
        return None
    if plain := _NUMBERED.match(stem):
        return Numbered("", int(plain[1]))
    if not (match := _WITH_PREFIX.match(stem)):
        return None
    prefix, digits = re.sub(r"[-_ ]+", "-", match[1]).rstrip("-"), match[2]
    # `use-python-3` and `ISO-8601` have no number of their own.
    is_padded, says_adr = len(digits) > 1 and digits[0] == "0", not _PLAIN_WORDS.isdisjoint(prefix.lower().split("-"))
    is_id = (says_adr and (prefix.isupper() or len(digits) > 2)) or (prefix.isupper() and is_padded)
    return Numbered(prefix, int(digits)) if is_id or is_proposal_prefix(prefix) else None


def decision_number(stem: str) -> int | None:
    return found.number if (found := numbered(stem)) else None


def with_number(text: str, number: int) -> str:
    """`text` with its first number replaced, at the same width."""
    return re.sub(r"\d+", lambda digits: f"{number:0{len(digits[0])}}", text, count=1)


def decision_name(path: str) -> tuple[str, str]:
    """The name that holds a decision's number, and the folder around it. `0003-slug/README.md` goes by its folder."""
    folder, _, name = path.rpartition("/")
    above, _, own_folder = folder.rpartition("/")
    return (own_folder, above) if is_index(path) and numbered(own_folder) else (name.rpartition(".")[0], folder)


@lru_cache(maxsize=65536)  # Each reload under `serve` asks about every file.
def is_copy(path: str) -> bool:
    """Whether a name ends as those of second downloads and stray copies do: `epics (1).md`, `epics copy.md`."""
    return _COPY.search(path.rpartition(".")[0][-60:]) is not None


def is_fixture(path: str) -> bool:
    """Whether a file is input for a test. Among a product's docs, `fixtures/` is more often a subject."""
    above, fixtures, _ = f"/{path.lower()}".partition("/fixtures/")
    return _FIXTURES.search(path) is not None or bool(fixtures and "/doc" not in above)


def is_index(path: str) -> bool:
    """Whether a file is about its folder, as a README is."""
    return _ABOUT_A_FOLDER.fullmatch(path.rpartition("/")[2].rpartition(".")[0].lower()) is not None


class Classifier:
    def __init__(self, folders: Folders) -> None:
        found = [
            (folder_prefix(name).lower(), kind, folder.id_prefix)
            for kind in Kind
            for folder in kind.spec.folders
            for name in getattr(folders, folder.key)
        ]
        self._homes = sorted(found, key=lambda home: -len(home[0]))

    def as_stated(self, path: str, kind: Kind | None) -> Classification | None:
        """Given a file's `kind:`. A template or a test's fixture only shows what a record would say."""
        guess, (name, _) = self.of(path), decision_name(path)
        if not kind or path.startswith("../") or _TEMPLATE.fullmatch(name.lower()) or (not guess and is_fixture(path)):
            return guess
        if guess and guess.kind is kind:
            return guess._replace(certain=True)
        if kind is Kind.DECISION:
            return Classification(kind, str(found.number) if (found := numbered(name)) else name)
        if kind is Kind.KNOWLEDGE:
            return Classification(kind, (guess and guess.knowledge_id) or doc_id(path))
        # The plan takes its epics and stories from among the documents.
        return Classification(kind, name) if kind.spec.folders else Classification(Kind.DOC, doc_id(path))

    def of(self, path: str) -> Classification | None:
        """None for a template, a test's fixture or a generated index, which is no record."""
        lower, stem = path.lower(), path.rpartition("/")[2].rpartition(".")[0]
        doc = Classification(Kind.DOC, doc_id(path))
        if path.startswith("../"):
            return doc
        home, kind, ids = next((home for home in self._homes if lower.startswith(home[0])), ("", Kind.DOC, ""))
        if kind is not Kind.DOC and Trait.NESTED in kind.spec.traits:
            return _in_knowledge(Classification(kind, ids + doc_id(path[len(home) :])), path, is_memory=bool(ids))
        if "template" in lower and _is_template(lower, stem):
            return None
        if kind is Kind.DOC and is_fixture(path):
            return None
        if is_index(path):
            generated = Trait.DIARY in kind.spec.traits and stem.lower() == "index"
            folder = lower.rpartition("/")[0]
            is_log_home = kind is Kind.DECISION and f"{folder}/" == home
            of_a_log = is_log_home or LOG_FOLDER.fullmatch(folder.rpartition("/")[2])
            return None if generated or of_a_log else doc
        if kind in (Kind.DECISION, Kind.DOC):
            decision = _decision(lower[len(home) :].split("/")[:-1], stem, in_log=kind is Kind.DECISION)
            return None if decision and _UNNUMBERED_FORM.fullmatch(stem.lower()) else decision or doc
        return Classification(kind, stem)


def _in_knowledge(page: Classification, path: str, *, is_memory: bool) -> Classification | None:
    """A knowledge folder may have a decision log in it."""
    *folders, stem = page.id.split("/")
    if _TEMPLATE.fullmatch(stem.lower()):
        return None
    folders = [name.lower() for name in folders]
    in_log = not is_memory and not is_index(path) and any(map(LOG_FOLDER.fullmatch, folders))
    found = _decision(folders, stem, in_log=False) if in_log else None
    return found._replace(certain=False, knowledge_id=page.id) if found else page


def _is_template(path: str, stem: str) -> bool:
    # Among a product's docs, `templates/` is more often a subject than a store of blank forms.
    folders = path.split("/")[:-1]
    stored = "templates" in folders and ("docs" not in folders or any(map(LOG_FOLDER.fullmatch, folders)))
    return stored or "_templates" in folders or _TEMPLATE.fullmatch(stem.lower()) is not None


def _decision(folders: list[str], stem: str, *, in_log: bool) -> Classification | None:
    number = decision_number(stem)
    id_ = stem if number is None else str(number)
    logs = [index for index, name in enumerate(folders) if LOG_FOLDER.fullmatch(name)]
    if not logs and not in_log:
        return Classification(Kind.DECISION, id_, certain=False) if number is not None and _ADR.match(stem) else None
    below = folders[logs[-1] + 1 :] if logs else folders
    if any(map(_NOTES.fullmatch, below)):
        return None
    named = number is not None or _DATED.search(stem[:24]) is not None
    is_certain = not below and (named or (in_log and not _ABOUT_A_LOG.fullmatch(stem.lower())))
    return Classification(Kind.DECISION, id_, is_certain)
