"""The files of the code repo that a record lists or cites."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from oxflow_brain.markdown import Block, BlockKind, Document, SpanKind, name_key
from oxflow_brain.markdown.links import NOT_PUBLISHED
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.records.values import clean_path

_PLAIN_LIST = re.compile(r"(?>(?:(?>(?:\w[\w-]*+/)*)\w[\w-]*+(?>(?:\.[A-Za-z]\w*+)+)(?:, |$))+)")
_REMARK = re.compile(r" (?:\(|[-–—→] |-> )|: ")
_PART = re.compile(r"(?>(?:`[^`]{0,300}`|\([^()]{0,200}\)|[^,;，、\t])+)")
_DUNDER = re.compile(r"(?<!\w)(__|\*\*)(\w{1,40}?)\1(?=\.\w|/)")
_UNDERSCORES = "\ufdd0"  # No text holds this noncharacter.
_NOTHING = ("na", "none")
_VERB = re.compile(r"^(?:[-*+AMD]|added|changed|created|deleted|edited|modified|new|removed|updated|and):? ", re.I)
_EXTENSION = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,9}$")
_BARE_NAME = re.compile(r"\.\w[\w.-]*|[A-Z][a-z]+file|[A-Z]{6,}")
_SOURCE_FILE = re.compile(
    r"\w\.(?:py|pyi|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|[ch](?:pp)?|php|exs?|sql|sh|tf|ya?ml|toml|json|s?css|vue)$"
)
_WELL_KNOWN = (
    r"(?:Docker|Container|Make|Gem|Rake|Proc|Jenkins|Vagrant|Pip|Caddy|Brew|Pod|[Jj]ust)file|go\.(?:mod|sum|work)"
    r"|CODEOWNERS|CMakeLists\.txt|requirements\.txt|pom\.xml|build\.gradle|setup\.cfg|(?:Cargo|poetry|uv|yarn)\.lock"
    r"|\.(?:gitignore|gitattributes|dockerignore|editorconfig|npmrc|nvmrc)"
)
_WELL_KNOWN_FILE = re.compile(rf"(?:{_WELL_KNOWN})(?:\.\w+)?")
# One word is a file in prose only if it can be nothing else, which `Node.js` can.
_PROSE_NAMES = ("Dockerfile", "Makefile", "Gemfile", "Jenkinsfile", "go.mod")
_PROSE_NAME = re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, _PROSE_NAMES))})(?![\w/-]|\.\w)")
_AND = re.compile(r"(?<=[`\w]) (?:and|&|\+) (?=`|[\w./-]+(?:$|[ .]))")
_ON_A_HOST = re.compile(r"https?://[^/]+/(?:[^/]+/){2,5}?(?:blob|blame)/[^/]+/(.+)")
_LEADING_DOTS = re.compile(r"^[./]*/")
_PATH_WORD = re.compile(r"(?<![\w./:@~-])[\w.@-]++(?>(?:/[\w.@-]++)+)")


def listed_files(listing: Document) -> tuple[str, ...]:
    """The paths in a list of files, whether it has commas, bullets or lines, and remarks or none."""
    if _PLAIN_LIST.fullmatch(listing.text):
        return tuple(dict.fromkeys(listing.text.split(", ")))
    if _DUNDER.search(listing.text):  # The parser takes the underscores of `__init__.py` for emphasis.
        listing = Document(_DUNDER.sub(rf"{_UNDERSCORES}\2{_UNDERSCORES}", listing.text))
    text = "\n".join(block.text if block.kind is BlockKind.CODE else block.with_backticks() for block in listing.blocks)
    paths = (path for line in text.replace(_UNDERSCORES, "__").split("\n") for path in _paths_in(line))
    return tuple(dict.fromkeys(path for path in paths if name_key(path) not in _NOTHING))


def _paths_in(line: str) -> Iterator[str]:
    only_code = not "".join(line.split("`")[::2]).strip(" ,")
    for part in (name for run in _PART.findall(line) for name in _joined_by_and(run)):
        quoted = part.split("`")[1::2]
        text = quoted[0] if quoted else _REMARK.split(_VERB.sub("", part.strip()), maxsplit=1)[0].rstrip(". ")
        if (path := clean_path(text)) and (only_code or _names_a_file(path)):
            yield path


def _joined_by_and(part: str) -> list[str]:
    """Split "`a.ts` and `b.ts`", but not at an "and" in the remark after a file's name."""
    remark = _REMARK.search(part)
    names = _AND.split(part[: remark.start()] if remark else part)
    are_files = all(name.count("`") % 2 == 0 and _names_a_file(name.strip("`. ")) for name in names)
    return names if len(names) > 1 and are_files else [part]


def cited_files(blocks: Iterable[Block], stated: Iterable[str] = (), listed: Iterable[str] = ()) -> tuple[str, ...]:
    """The paths in `stated`, and those that prose, inline code or a link names, apart from those already `listed`."""
    blocks = [block for block in blocks if block.kind is not BlockKind.CODE]
    spans = [(span, block.text[span.start : span.end]) for block in blocks for span in block.spans]
    code = dict.fromkeys(text for span, text in spans if span.kind is SpanKind.CODE and len(text) <= 300)
    # A path may stand in quotes, or before the colon that a compiler puts after it.
    in_code = [path for text in code if " " not in text and _is_cited_path(path := text.strip("\"'").removesuffix(":"))]
    in_prose = [
        word
        for block in blocks
        if "/" in block.text
        for text in " ".join(block.with_backticks().split("`")[::2]).split()
        if "/" in text
        for match in _PATH_WORD.findall(text)
        if _is_source(word := match.rstrip(".")) and not _SOURCE_FILE.search(word.partition("/")[0])
    ]
    whole = "\n".join([block.text for block in blocks])
    by_name = _PROSE_NAME.findall(whole) if any(name in whole for name in _PROSE_NAMES) else []
    linked = filter(_is_source, (_linked_path(span.address) for span, _ in spans if span.kind is SpanKind.LINK))
    paths = map(clean_path, (*stated, *in_code, *in_prose, *by_name, *linked))
    left_out = {NOT_PUBLISHED, *listed}
    return tuple(dict.fromkeys(path for path in paths if path and path not in left_out and not is_markdown(path)))


def _linked_path(href: str) -> str:
    """The path that a link to a git host, or one that climbs out of the docs, has in the code repo."""
    address = unquote(href[:500].partition("#")[0].partition("?")[0])
    if hosted := _ON_A_HOST.fullmatch(address):
        return hosted[1]
    return "" if ":" in address or address.startswith("//") else _LEADING_DOTS.sub("", address)


def _is_source(path: str) -> bool:
    return bool(_SOURCE_FILE.search(path[-7:]) or _WELL_KNOWN_FILE.fullmatch(path.rpartition("/")[2]))


def _names_a_file(path: str) -> bool:
    return bool(_EXTENSION.search(path) or ("/" in path and " " not in path) or _BARE_NAME.fullmatch(path))


def _is_cited_path(text: str) -> bool:
    name = clean_path(text) or ""
    if "/" not in text:
        return _is_source(name)
    is_host = re.match(r"[\w.-]+\.(?:com|org|io|dev|net|uk)/", name)
    return not is_host and bool(_EXTENSION.search(name) or _is_source(name) or (text.endswith("/") and "/" in name))
