"""The documents that say what a project is: its README, its requirements, its brief and its architecture."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

from oxflow_brain.brain import Brain
from oxflow_brain.markdown import name_key
from oxflow_brain.markdown.sentences import summarise
from oxflow_brain.model import Kind, Record
from oxflow_brain.profiles import Censor
from oxflow_brain.records.classify import is_index

_READMES = ("README", "Readme", "readme", "index", "docs/README", "docs/index")
_NAMES = [
    re.compile(rf"(?:{words})(?:[-_ .].*)?|.*[-_ ](?:{words})")
    for words in ("prd|product[-_ ]requirements", "(?:product[-_ ]|project[-_ ])?brief", "architecture")
]
_ASIDE = re.compile(r"(?<![a-z])(?:validation|report|review|checklist|archive|change|readiness|qa)s?(?![a-z])")
_TITLE_WORDS = frozenset({"the", "for", "product", "project", "requirements", "document", "prd", "brief"})
_PURPOSE = ("Executive summary", "Vision", "Product vision", "Overview", "Background context", "Summary", "Background")

_SHORTEST_PURPOSE = 20
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-Z])|(?<=。)")
_POINTS_BACK = re.compile(r"\b(?:this|these|that|those) (?:gap|problem|need|challenge|issue|pain)", re.I)
_ABOUT_THE_REPO = re.compile(r"\b(?:this|docs|documentation) repo(?:sitory)?\b|oxflow-(?:wiki|hooks)", re.I)


class Overview(NamedTuple):
    readme: Record | None
    prd: Record | None
    brief: Record | None
    architecture: Record | None
    purpose: str
    """A sentence or two on what the product is."""


def find_readme(brain: Brain) -> Record | None:
    return next((brain.records[key] for name in _READMES if (key := f"doc/{name}") in brain.records), None)


def project_name(brain: Brain) -> str:
    """The README's title, unless that is only its file's name; else the tracker's project, or the folder's name."""
    readme = find_readme(brain)
    if readme and name_key(readme.title.rpartition(":")[2]) not in ("readme", "index", "docs"):
        return readme.title
    return (brain.plan and brain.plan.project) or brain.root.name


def overview(brain: Brain) -> Overview:
    readme = find_readme(brain)
    docs = brain.of_kind(Kind.DOC)
    prd, brief, architecture = (_find(docs, name) for name in _NAMES)
    stated = (_purpose(docs, doc) for doc in (prd, brief) if doc)
    purpose = (readme and readme.summary) or next(filter(None, stated), "")
    return Overview(readme, prd, brief, architecture, purpose if readme or prd or brief else _in_knowledge(brain))


def _in_knowledge(brain: Brain) -> str:
    """The knowledge map may open with what the project is, and then starts with its name."""
    index = brain.records.get("knowledge/index")
    return index.summary if index and name_key(brain.root.name) in name_key(index.summary[:40]) else ""


def for_stakeholders(brain: Brain) -> str:
    """What the project is. The documents are not published, so no more is taken from them than one sentence."""
    if (stated := brain.settings.site.description) is not None:
        return stated
    about = overview(brain)
    origin = about.readme or about.prd or about.brief
    sentence = _SENTENCE_END.split(about.purpose)[0]
    # A README often opens with a label, or with words on the repo and its tools, which is no description.
    if about.readme and (len(sentence) < _SHORTEST_PURPOSE or _ABOUT_THE_REPO.search(sentence)):
        docs = brain.of_kind(Kind.DOC)
        stated_elsewhere = filter(None, (_purpose(docs, doc) for doc in (about.prd, about.brief) if doc))
        sentence = _SENTENCE_END.split(next(stated_elsewhere, ""))[0]
    return Censor(brain).clean(sentence, origin) if origin else ""


def _find(docs: Sequence[Record], name: re.Pattern[str]) -> Record | None:
    """The plainest name wins, and then the file nearest the root. A folder's index goes by the folder's name."""
    named = [(own, doc) for doc in docs if name.fullmatch(own := _name(doc)) and not _ASIDE.search(doc.id.lower())]
    return min(named, key=lambda pair: (len(pair[0]), pair[1].id.count("/")), default=("", None))[1]


def _name(doc: Record) -> str:
    folder, _, stem = doc.id.lower().rpartition("/")
    return folder.rpartition("/")[2] if is_index(doc.source or "") else stem


def _purpose(docs: Sequence[Record], doc: Record) -> str:
    """From the section that states it, which in a sharded document is a file of its own.

    Such a section often sets out the problem first, so a paragraph that starts with the product's name is preferred.
    But "X addresses this gap" says nothing by itself.
    """
    folder = f"{doc.id.rpartition('/')[0] if is_index(doc.source or '') else doc.id}/"
    shards = {name_key(shard.title): shard.body for shard in docs if shard.id.startswith(folder)}
    product = [word for word in re.findall(r"\w{3,}", doc.title.lower()) if word not in _TITLE_WORDS]
    for name in _PURPOSE:
        if (section := doc.body.section(name) or shards.get(name_key(name))) and section.summary:
            from_name = dropwhile(lambda text: product[0] not in text[:40].lower(), section.paragraphs)
            text = (summarise(from_name) if product else "") or section.summary
            if not _POINTS_BACK.search(text[:80]):
                return text
    goals = doc.body.section("Goals") or shards.get("goals")
    return goals.summary if goals else "" if is_index(doc.source or "") and shards else doc.summary
