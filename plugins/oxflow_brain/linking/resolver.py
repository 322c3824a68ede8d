"""Says which record a reference, a path, a link or a branch means. The pages and the link graph share it."""

from __future__ import annotations

import datetime as dt
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Set
from functools import cached_property
from urllib.parse import unquote

from oxflow_brain.linking.references import Form, cited_id, find_references, keys_in_branch
from oxflow_brain.linking.targets import Files, Target, TargetKind, fold
from oxflow_brain.markdown.links import WikiLink
from oxflow_brain.markdown.parser import slug
from oxflow_brain.model import WORK, Kind, Record
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.records.classify import decision_name, numbered
from oxflow_brain.records.draft import names_of
from oxflow_brain.records.logs import scope
from oxflow_brain.records.past import Past
from oxflow_brain.records.plan.names import stem, words
from oxflow_brain.records.readers import review_id
from oxflow_brain.records.values import shared_folders
from oxflow_brain.support.groups import grouped

__all__ = ["Resolver", "Target", "TargetKind"]

_EXTERNAL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]{0,30}:|//|[#?]|$")
_LISTS = "|".join(kind.spec.route.rstrip("/") for kind in Kind)
_PAGES = re.compile(
    rf"(?:{_LISTS}|sprint)(?:/[0-9-]+)?"
    r"|files|graph|health|search|registry\.json|backlinks\.json|llms\.txt|sitemap\.xml"
)
_ANCHOR = re.compile(r"(?:epic|story)-[0-9]+[a-z]?(?=-|$)")
_OWN_ID = re.compile(r"([A-Za-z][A-Za-z_-]{0,50}?)[-_ ]?#?([0-9]{1,6})")
_LONGEST_PATH = 1000


class Resolver:
    """`hidden` holds the keys of private records: a reference to one gets no link, and is not reported as dead."""

    def __init__(
        self, records: Iterable[Record], files: Files, hidden: Set[str] = frozenset(), past: Past | None = None
    ) -> None:
        self.records = {record.key: record for record in records}
        self.files, self.hidden, self.past = files, hidden, past

    @cached_property
    def by_path(self) -> dict[str, Record]:
        """The record that stands for each file. Where several share one, that is the doc, else the first epic."""
        ranked = sorted(self.records.values(), key=lambda r: (r.kind is not Kind.DOC, r.kind is not Kind.EPIC))
        chats = {record.chat: record for record in ranked if record.chat}
        return chats | {r.source: r for r in reversed(ranked) if r.source and is_markdown(r.source)}

    def references(self, text: str, origin: Record | None) -> Iterator[tuple[int, int, Record]]:
        """The other records that a run of prose names."""
        for start, end, form, name in find_references(text):
            if (record := self.find(form, name, origin)) and not (origin and record.key == origin.key):
                yield start, end, record

    def code(self, text: str, origin: Record | None) -> Record | None:
        """The record that a piece of inline code names, if the code is exactly a record's path."""
        return self.find(Form.PATH, text.strip(), origin) if "." in text else None

    def find(self, form: Form, name: str, origin: Record | None) -> Record | None:
        if form is Form.DECISION:
            return _in_nearest_log(self._decisions.get(name, ()), origin)
        if form is Form.REVIEW:
            return self.review(name, origin.repo if origin else None)
        if form in (Form.EPIC, Form.STORY):
            keys = f"{form}/{self._plan_of(origin)}{name}", f"{form}/{name}"
            return self._as_numbered(keys, self.past.day_of(origin) if self.past else None)
        if form is Form.NAME:
            record = self._names.get(fold(name).rstrip("-_"))
            if not record and (id_ := _OWN_ID.fullmatch(name)):
                return _in_nearest_log(self._decisions.get(_id_key(*id_.groups()), ()), origin)
            return record
        if form is Form.PATH:
            return self._at_path(name, origin)
        return (self.wiki(WikiLink.parse(name), origin) if form is Form.WIKI else self.link(name, origin)).record

    def review(self, number: object, repo: str | None) -> Record | None:
        """The review of a pull request. Each code repo numbers its own."""
        first = self.records.get(f"{Kind.REVIEW}/{number}")
        further = self.records.get(f"{Kind.REVIEW}/{review_id(repo, number)}") if repo else None
        return further or (first if first and first.belongs_to(repo) else None)

    def link(self, href: str, origin: Record | None) -> Target:
        """What the address of a link or an image leads to."""
        if _EXTERNAL.match(href := href.strip()):
            # A table of contents in `epics.md` points at epics that now have pages of their own.
            section = self._plan_section(origin.source or "", href[1:]) if origin and href[:1] == "#" else None
            if section and section is not origin:
                return self._target(section, "")
            return Target(TargetKind.EXTERNAL, href)
        address, _, fragment = href.partition("#")
        written = unquote(address.partition("?")[0][:_LONGEST_PATH]).replace("\\", "/").replace("\0", "")
        source = origin.source if origin else None
        path = self.files.join(source, written)
        found = self._in_bundle(written, origin) or self.files.find(path) or self.files.follow(path)
        if not found and (path.startswith("..") or self.files.kind(path) is TargetKind.MISSING):
            # Agents often write a link from the root, whatever folder its file is in.
            found = self.files.find(written.removeprefix("./")) if "/" in written else None
            if not found and (generated := self._site_address(written, fragment)):
                return generated
        if found and (record := self.by_path.get(found)):
            return self._target(record, fragment)
        return Target(self.files.kind(found or path), found or path, None, fragment)

    def wiki(self, link: WikiLink, origin: Record | None) -> Target:
        """What a `[[wiki link]]` leads to: a record or a part of one, or a file such as an image."""
        fragment = link.heading if link.heading.startswith("^") else slug(link.heading)
        if record := self._named(link.name, origin) if link.name else origin:
            return self._target(record, fragment)
        source = origin.source if origin else None
        beside, from_root = self.files.join(source, link.name), self.files.join(None, link.name)
        if listed := self.files.find(beside) or self.files.named(link.name, source):
            return Target(self.files.kind(listed), listed)
        # A file such as AGENTS.md is in the repo, although it is not read.
        for path in (path + ending for path in (beside, from_root) for ending in ("", ".md")):
            if link.name and not path.startswith("..") and (kind := self.files.kind(path)) is not TargetKind.MISSING:
                return Target(kind, path)
        return Target(TargetKind.MISSING)

    def branch(self, name: str, day: dt.date | None = None) -> Record | None:
        """The story that a branch such as `feat/8-2-export` is for, or the epic of `epic-8`."""
        return self._as_numbered(keys_in_branch(name), day)

    def _as_numbered(self, keys: Iterable[str], day: dt.date | None) -> Record | None:
        """The first of some epics or stories, by the numbers that they had on a day."""
        for key in keys:
            if record := self.records.get(self.past.key_today(key, day) if self.past and day else key):
                return record
        return None

    def _plan_of(self, origin: Record | None) -> str:
        """Where a repo has several plans: the start of the ids of the one that `origin` is part of, or is named for."""
        if not (self._plans and origin):
            return ""
        if origin.kind in (Kind.EPIC, Kind.STORY):
            return next((f"{name}-" for name in self._plans if origin.id.startswith(f"{name}-")), "")
        said = set() if origin.kind in WORK else set(words(origin.source or ""))
        is_its = (name for name, paths in self._plans.items() if origin.source in paths or said >= set(words(name)))
        return next((f"{name}-" for name in is_its), "")

    def _target(self, record: Record, fragment: str) -> Target:
        if section := self._plan_section(record.source or "", fragment):
            record, fragment = section, ""
        return Target(TargetKind.RECORD, record.source or "", record, fragment)

    def _in_bundle(self, written: str, origin: Record | None) -> str | None:
        """In a knowledge page (Open Knowledge Format), `/tables/orders.md` starts at the knowledge folder."""
        if not (written.startswith("/") and origin and origin.source):
            return None
        if origin.kind is Kind.KNOWLEDGE:
            bundle = origin.source.rpartition(".")[0].removesuffix(origin.id.removeprefix("memory/"))
        elif not (bundle := "".join(origin.source.partition("knowledge/")[:2])).endswith("/"):
            return None
        return self.files.find(posixpath.normpath(bundle + written))

    def _site_address(self, written: str, fragment: str) -> Target | None:
        """A link to a page by its address in the site."""
        route = re.sub(r"/(?:index\.(?:md|html))?$", "", written.lstrip("./"))
        if _PAGES.fullmatch(route):
            return Target(TargetKind.PAGE, route if "." in route else f"{route}/", None, fragment)
        kind, _, id_ = route.partition("/")
        key = f"{kind}/{cited_id(id_) if id_.isdecimal() and kind == Kind.DECISION else id_}"
        if key in self.hidden:
            return Target(TargetKind.PRIVATE)
        return self._target(self.records[key], fragment) if key in self.records else None

    def _plan_section(self, path: str, fragment: str) -> Record | None:
        """`epics.md#story-82-export` leads to a story, which has a page of its own."""
        anchor = _ANCHOR.match(fragment)
        return self._anchors.get((path, anchor[0])) if anchor else None

    def _at_path(self, path: str, origin: Record | None) -> Record | None:
        path = path[:_LONGEST_PATH].replace("\\", "/")
        from_origin = self.files.join(origin.source if origin else None, path)
        candidates = [path.removeprefix("./"), from_origin] if "/" in path else [from_origin, path]
        # A path from the code repo, such as `../oxflow-docs/decisions/0003-x.md`.
        if path.startswith(("../", "/", "~")) or path.partition("/")[0] == self.files.root_name:
            candidates += [path[index + 1 :] for index, char in enumerate(path[: path.rfind("/")]) if char == "/"]
        for candidate in candidates:
            if (found := self.files.find(candidate)) and found in self.by_path:
                return self.by_path[found]
        same_name = self._stems.get(fold(path.rpartition(".")[0]), ()) if re.search(r"\d", path) else ()
        return same_name[0] if len(same_name) == 1 else None

    def _named(self, name: str, origin: Record | None) -> Record | None:
        whole = (ref for ref in find_references(name) if ref.form is not Form.WIKI and ref.end - ref.start == len(name))
        bare = fold(name).removesuffix(".md")
        return (
            next((self.find(ref.form, ref.name, origin) for ref in whole), None)
            or self.records.get(name)
            or self._at_path(name, origin)
            or _nearest(self._stems.get(bare) or self._stems.get(bare.replace(" ", "-"), ()), origin)
            or self.by_path.get(self.files.named(f"{bare}.md", origin.source if origin else None) or "")
            or _nearest(self._titles.get(bare, ()), origin)
        )

    @cached_property
    def _decisions(self) -> dict[str, list[Record]]:
        """Decisions by their number, and by a prefix with it, as `kep-12`. Each log may have that number."""
        return grouped((key, r) for r in self.records.values() if r.kind is Kind.DECISION for key in _ids_of(r))

    @cached_property
    def _plans(self) -> dict[str, set[str | None]]:
        """The name of each plan but the main one, and the files that it does not share with that."""
        labels = ((r.own_label or "", r.source) for r in self.records.values() if r.kind in (Kind.EPIC, Kind.STORY))
        plans = grouped((label.rpartition("(")[2][:-1] if label.endswith(")") else "", path) for label, path in labels)
        main = set(plans.pop("", ()))
        return {name: set(paths) - main for name, paths in plans.items()}

    @cached_property
    def _names(self) -> dict[str, Record]:
        records = list(reversed(self.records.values()))
        named = (r for r in records if r.kind in (Kind.SESSION, Kind.RESEARCH, Kind.DECISION) and not r.section_line)
        names = {fold(stem(record.source or "")): record for record in named}
        chats = {r.meta.get("session_id"): r for r in records if r.kind is Kind.SESSION}
        return {fold(name): record for name, record in chats.items() if name} | names

    @cached_property
    def _stems(self) -> dict[str, list[Record]]:
        return grouped((fold(stem(path)), record) for path, record in self.by_path.items() if path == record.source)

    @cached_property
    def _titles(self) -> dict[str, list[Record]]:
        """Records by title, by alias, by id, and by id without its first folder."""
        names = (
            (name, record)
            for record in self.records.values()
            for name in {*names_of(record), record.id, record.id.partition("/")[2]}
        )
        return grouped((fold(name), record) for name, record in names if name)

    @cached_property
    def _anchors(self) -> dict[tuple[str | None, str], Record]:
        plan = [record for record in self.records.values() if record.kind in (Kind.EPIC, Kind.STORY)]
        homes = [(r, home) for r in plan for home in (r, self.records.get(f"epic/{r.id.rpartition('.')[0]}")) if home]
        return {(home.source, f"{r.kind}-{r.id.replace('.', '')}"): r for r, home in homes}


def _ids_of(decision: Record) -> set[str]:
    """`ACME-ADR-BL-0003` also answers to `ADR-BL-3` and `ADR-3`. `KEP-3` answers to `ADR-3` only in the main log."""
    label = _OWN_ID.match(decision.label or "")
    name = "" if decision.section_line else decision_name(decision.source or "")[0]
    in_name = numbered(name)
    if not label and not in_name:
        return set()
    number = str(int(label[2])) if label else str(in_name and in_name.number)
    prefixes = {match[1].lower() for match in (label, _OWN_ID.match(name)) if match}
    prefixes |= {prefix[prefix.index("adr") :] for prefix in prefixes if "adr" in prefix}
    is_adr = not label or decision.id.isdecimal() or "adr" in label[1].lower()
    return {_id_key(prefix, number) for prefix in prefixes} | ({number} if is_adr else set())


def _id_key(prefix: str, number: str) -> str:
    return f"{prefix.lower().replace('_', '-').strip('-')}-{int(number)}"


def _in_nearest_log(decisions: Collection[Record], origin: Record | None) -> Record | None:
    """The decision beside `origin`, else the one whose log speaks for its part of the repo, else the main log's."""
    if len(decisions) < 2:
        return next(iter(decisions), None)
    here = (origin and origin.source) or ""

    def nearness(decision: Record) -> tuple[bool, int, bool]:
        path = decision.source or ""
        folder = decision_name(path)[1]
        is_beside = path == here if decision.section_line else folder == decision_name(here)[1]
        part = scope(folder)
        return is_beside, len(part) if here.lower().startswith(part) else 0, decision.id.isdecimal()

    return max(decisions, key=nearness)


def _nearest(records: Collection[Record], origin: Record | None) -> Record | None:
    """Of several records with one name, the one that shares most of its folder with `origin`."""
    here = origin.source if origin else None
    return max(records, key=lambda record: shared_folders(record.source, here), default=None)
