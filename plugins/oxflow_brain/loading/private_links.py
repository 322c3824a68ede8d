"""Takes the names of unpublished files out of `[[wiki links]]`, frontmatter and the paths that prose gives.

A note's name is usually its title. A wiki link stays in the plain text that summaries, feeds and search are made of,
and fields are published whole. So the name is cut from the file's bytes, before anything is made of them.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from urllib.parse import unquote

from oxflow_brain.linking.targets import fold
from oxflow_brain.loading.parsing import File, ParsedFile
from oxflow_brain.markdown.links import NOT_PUBLISHED, WIKI_LINK, WikiLink
from oxflow_brain.markdown.parser import blank_code
from oxflow_brain.model import Kind
from oxflow_brain.reading.frontmatter import field_key, split_frontmatter
from oxflow_brain.reading.rules import holds_generated_files, is_markdown, skips_folder
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree
from oxflow_brain.records.classify import Classification
from oxflow_brain.records.draft import names_of
from oxflow_brain.records.readers import read_draft
from oxflow_brain.settings.mkdocs import docs_prefix
from oxflow_brain.support.encoding import decode

_INLINE_LINK = re.compile(r"\[([^\[\]\n]{0,300}+)\]\(<?([^()<>\n]{1,300}+)>?\)")
_WORD = re.compile(r"""[^\s,;()\[\]<>"'`]++""")
_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,9}+(?:#|$)")
# In any other field, a lone word such as `draft` is no file, even if a private `draft.md` exists.
_NAMES_FILES = re.compile(
    r"relate|see|links?$|ref|source|input|super[sc]e|replace|amend|obsolete|depend|parent|up$|stor(?:y|ies)|epic"
)
_FIELD_ROWS = re.compile(r"^(?:(\w[\w .-]{0,60}+)[:=])?.*+(?>(?:\n(?!\w[\w .-]{0,60}+[:=]).*+)*)", re.M)
# A link's address, an attribute and a snippet are no prose: they are resolved, and lose their target then.
_PATH_IN_PROSE = re.compile(r"""(?:\]\([^)\n]{0,300}+|\]:.*+|=["'][^\s>]*+|8<--.*+)|([\w./-]++)""")
# In code, `[[servers]]` is TOML and `df[[name]]` is R. A name that could be no identifier is cut there too.
_IDENTIFIER = re.compile(r" ?[A-Za-z_][\w.]*+(?<!\.md) ?")


class _Paths:
    def __init__(self, paths: Iterable[str]) -> None:
        self.whole = set(map(_bare, paths))
        self.endings = set(_endings_of(self.whole))

    def has(self, path: str, beside: str) -> bool:
        written, *shorter = _endings_of([path])
        is_below = any("/" in ending and ending in self.whole for ending in shorter)
        return beside in self.whole or written in self.endings or is_below


class _PrivateNames:
    """A name that a published file also has is no secret. Each table is made when it is first needed."""

    def __init__(self, parsed: Mapping[str, ParsedFile], tree: Tree) -> None:
        self._parsed, self._tree = parsed, tree
        self._private = _Paths(path for path, file in parsed.items() if not file.reading.source)

    def __bool__(self) -> bool:
        return bool(self._private.whole or self._tree.excluded)

    def has_path(self, written: str, origin: Source, *, is_a_note: bool = False) -> bool:
        """From the folder of `origin`, as the end of a file's path, or from outside the repo, as in a web address."""
        path = unquote(written.partition("#")[0]).replace("\\", "/")
        may_be_excluded = self._tree.excluded and (is_a_note or is_markdown(path))
        if not may_be_excluded and _bare(path).rpartition("/")[2] not in self._private.endings:
            return False
        beside = posixpath.normpath(posixpath.join(_bare(origin.folder), path := _bare(path)))
        if beside in self._private.whole:
            return True
        if not self._public_endings.isdisjoint((beside, path.lstrip("./"))):
            return False
        return self._private.has(path, beside) or bool(may_be_excluded and self._excluded.has(path, beside))

    def is_marked(self, name: str) -> bool:
        return _bare(name) in self._private.endings

    def has_name(self, written: str, origin: Source) -> bool:
        """A wiki link may also give a title or an alias, and spaces for the dashes in a file's name."""
        name = _bare(written)
        if self.has_path(written, origin, is_a_note=True):
            return True
        if name not in self._titles and not self.has_path(name.replace(" ", "-"), origin, is_a_note=True):
            return False
        return name not in self._public_titles and self._public_endings.isdisjoint((name, name.replace(" ", "-")))

    @cached_property
    def _excluded(self) -> _Paths:
        return _Paths(_excluded_notes(self._tree))

    @cached_property
    def _public_endings(self) -> set[str]:
        return set(_endings_of(_bare(path) for path, file in self._parsed.items() if file.reading.source))

    @cached_property
    def _titles(self) -> set[str]:
        names: set[str] = set()
        for file in self._parsed.values():
            if not file.reading.source and (source := file.reading.unfiltered):
                record = read_draft(Classification(file.unfiltered_kind or Kind.DOC, source.stem), source).record
                heading = source.body.opening.title if source.body.opening else ""
                names.update(names_of(record), (heading, *_without_number(heading)))
        return {_bare(name) for name in names if name}

    @cached_property
    def _public_titles(self) -> set[str]:
        records = (file.draft.record for file in self._parsed.values() if file.draft)
        return {_bare(name) for r in records for name in (*names_of(r), *_without_number(r.title))}


def _excluded_notes(tree: Tree) -> Iterator[str]:
    """Only their names: an excluded file is never opened."""
    for path in tree.excluded:
        if is_markdown(path):
            yield path
        elif path.endswith("/") and not skips_folder(posixpath.basename(path[:-1])):
            home = tree.settings.home_of(path)
            for folder, below, names in os.walk(home / path):
                is_generated = holds_generated_files(Path(folder).name, below + names)
                below[:] = [] if is_generated else filterfalse(skips_folder, below)
                yield from (f"{docs_prefix(Path(folder), home)}{name}" for name in filter(is_markdown, names))


def _bare(path: str) -> str:
    return " ".join(fold(path).split()).removesuffix(".md")  # Some editors type a no-break space.


def _endings_of(paths: Iterable[str]) -> Iterator[str]:
    """A link may give any number of the folders above a note."""
    for parts in (path.split("/") for path in paths):
        yield from ("/".join(parts[start:]).lstrip("./") for start in range(len(parts)))


def _without_number(title: str) -> list[str]:
    """The title that "Story 1.2: Export" has in the plan."""
    label, _, rest = title.partition(": ")
    return [rest] if rest and any(char.isdigit() for char in label) else []


def files_without_private_names(
    read: Callable[[str], File], parsed: Mapping[str, ParsedFile], tree: Tree
) -> dict[str, File]:
    """The files that name an unpublished file, with only the label of each such link."""
    names, changed = _PrivateNames(parsed, tree), {}
    for path, result in parsed.items() if names else ():
        if (source := result.reading.source) and is_markdown(path):
            in_fields, in_links = dict(_in_fields(source, names)), dict(_in_wiki_links(source, names))
            in_prose = set(_in_prose(source, names))
            if in_fields or in_links or in_prose:
                file = changed[path] = read(path)
                if isinstance(file.content, bytes):
                    text = _rewritten(decode(file.content), in_fields, in_links)
                    text = _without_paths(text, in_prose)
                    changed[path] = replace(file, content=text.encode())
    return changed


def _in_wiki_links(source: Source, names: _PrivateNames) -> Iterator[tuple[str, str]]:
    """What stands between the brackets of each link to a private file, and the text to show in its place."""
    for text in (source.head, source.body.text):
        for _, inside in WIKI_LINK.findall(text) if "[[" in text else ():
            link = WikiLink.parse(inside)
            if link.name and names.has_name(link.name, source):
                yield inside, _label(link.label, source, names)


def _in_prose(source: Source, names: _PrivateNames) -> Iterator[str]:
    """A bare `CHANGELOG.md` may be any project's, so it is cut only for a file that is marked private."""
    words = {word.rstrip(".") for word in _PATH_IN_PROSE.findall(source.body.text)} if ".md" in source.body.text else ()
    paths = (word for word in words if is_markdown(word) and ("/" in word or names.is_marked(word)))
    return (path for path in paths if names.has_path(path, source))


def _without_paths(text: str, paths: set[str]) -> str:
    def shown(found: re.Match[str]) -> str:
        path = (found[1] or "").rstrip(".")
        return found[0].replace(path, NOT_PUBLISHED) if path in paths else found[0]

    return _PATH_IN_PROSE.sub(shown, text) if paths else text


def _in_fields(source: Source, names: _PrivateNames) -> Iterator[tuple[str, str]]:
    """Each path of a private file in the frontmatter, or link to one, and the text to show in its place."""
    for key, value in source.fields.items():
        may_be_bare = _NAMES_FILES.match(key) is not None
        for text in _texts(value) if key != "branch" else ():
            if not (may_be_bare or "." in text or "/" in text):
                continue
            for link in _INLINE_LINK.finditer(text):
                if names.has_path(link[2], source):
                    yield link[0], _label(link[1], source, names)
            pieces = {text, *map(str.strip, text.split(","))}
            for piece in pieces | {word.rstrip(".:") for word in _WORD.findall(text)}:
                is_a_path = _is_a_path(piece) or (may_be_bare and piece in pieces)
                if piece and is_a_path and "[" not in piece and names.has_path(piece, source, is_a_note=may_be_bare):
                    yield piece, NOT_PUBLISHED


def _is_a_path(text: str) -> bool:
    return "/" in text or _EXTENSION.search(text) is not None


def _label(label: str, origin: Source, names: _PrivateNames) -> str:
    """Obsidian writes a link by alias as `[[file|alias]]`, so a label may be the name itself."""
    return label if label and not names.has_name(label, origin) else NOT_PUBLISHED


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _texts(item)


def _rewritten(text: str, in_fields: Mapping[str, str], in_links: Mapping[str, str]) -> str:
    parts = split_frontmatter(_with_labels(text, in_links))
    # Frontmatter that is never closed runs on into the text.
    head, rest = (parts.block, parts.closing + parts.body) if parts.closing else (parts.body, "")
    paths = {written: label for written, label in in_fields.items() if _is_a_path(written) or "](" in written}

    def field(rows: re.Match[str]) -> str:
        """`related: billing` names a note, and `tags: billing` beside it does not."""
        may_be_bare = not rows[1] or _NAMES_FILES.match(field_key(rows[1]))
        return _replaced(rows[0], in_fields if may_be_bare else paths)

    return parts.opening + _FIELD_ROWS.sub(field, head) + rest


def _with_labels(text: str, labels: Mapping[str, str]) -> str:
    prose = blank_code(text) if any(map(_IDENTIFIER.fullmatch, labels)) else text

    def shown(link: re.Match[str]) -> str:
        is_code = prose[link.start()] == " " and _IDENTIFIER.fullmatch(link[2])
        return link[0] if is_code else labels.get(link[2], link[0])

    return WIKI_LINK.sub(shown, text)


def _replaced(rows: str, labels: Mapping[str, str]) -> str:
    # Between quotes, YAML doubles a backslash or an apostrophe.
    shown = {
        spelling: label
        for written, label in labels.items()
        for spelling in (written, written.replace("\\", "\\\\"), written.replace("'", "''"))
    }
    if not shown:
        return rows
    any_of = "|".join(map(re.escape, sorted(shown, key=len, reverse=True)))
    return re.sub(rf"(?<![\w/.-])(?:{any_of})(?![\w/-]|\.\w)", lambda found: shown[found[0]], rows)
