"""Takes the names of unpublished files out of `[[wiki links]]`, frontmatter and the paths that prose gives.

A note's name is usually its title. A wiki link stays in the plain text that summaries, feeds and search are made of,
and fields are published whole. So the name is cut from the file's bytes, before anything is made of them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from oxflow_brain.loading.parsing import File, ParsedFile
from oxflow_brain.loading.private_names import PrivateNames
from oxflow_brain.markdown.parser import blank_code
from oxflow_brain.markdown.wiki_links import NOT_PUBLISHED, WIKI_LINK, WikiLink
from oxflow_brain.reading.frontmatter import field_key, split_frontmatter
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import Tree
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


def files_without_private_names(
    read: Callable[[str], File], parsed: Mapping[str, ParsedFile], tree: Tree
) -> dict[str, File]:
    """The files that name an unpublished file, with only the label of each such link."""
    names, changed = PrivateNames(parsed, tree), {}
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


def _in_wiki_links(source: Source, names: PrivateNames) -> Iterator[tuple[str, str]]:
    """What stands between the brackets of each link to a private file, and the text to show in its place."""
    for text in (source.head, source.body.text):
        for _, inside in WIKI_LINK.findall(text) if "[[" in text else ():
            link = WikiLink.parse(inside)
            if link.name and names.has_name(link.name, source):
                yield inside, _label(link.label, source, names)


def _in_prose(source: Source, names: PrivateNames) -> Iterator[str]:
    """A bare `CHANGELOG.md` may be any project's, so it is cut only for a file that is marked private."""
    words = {word.rstrip(".") for word in _PATH_IN_PROSE.findall(source.body.text)} if ".md" in source.body.text else ()
    paths = (word for word in words if is_markdown(word) and ("/" in word or names.is_marked(word)))
    return (path for path in paths if names.has_path(path, source))


def _without_paths(text: str, paths: set[str]) -> str:
    def shown(found: re.Match[str]) -> str:
        path = (found[1] or "").rstrip(".")
        return found[0].replace(path, NOT_PUBLISHED) if path in paths else found[0]

    return _PATH_IN_PROSE.sub(shown, text) if paths else text


def _in_fields(source: Source, names: PrivateNames) -> Iterator[tuple[str, str]]:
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


def _label(label: str, origin: Source, names: PrivateNames) -> str:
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
