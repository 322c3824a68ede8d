"""What is never read, by its name or its size, and what is never copied to a site."""

from __future__ import annotations

import re
from collections.abc import Collection

_MARKDOWN = (".md", ".markdown", ".mdown", ".mkd", ".mkdn")
_INSTALLED = frozenset({"node_modules", "_bmad", "bmad-core", "bmad-agent", "web-bundles", "__pycache__"})
# In capitals only, since `agents.md` below the root is usually a page about agents.
_INSTRUCTIONS = re.compile(r"(?:CLAUDE|AGENTS?|GEMINI|QWEN|WARP|CRUSH|copilot-instructions)(?:\.local|\.override)?\.md")
_PICTURE = re.compile(r"\.(?:a?png|avif|bmp|gif|jpe?g|svg|webp)$", re.I)
PICTURE_FOLDER = re.compile(r"(?:^|/)\.(?:github|gitlab|gitbook|attachments)/")
"""The hidden folders in which hosts and editors keep a page's images."""
_CREDENTIAL = re.compile(
    r"(?:^|/)(?:\.?secrets?/|id_(?:rsa|dsa|ecdsa|ed25519)[^/]{0,30}$"
    r"|(?:credentials?|secrets?|service[-_]account)(?:\.(?:json|ya?ml|toml|txt|csv|ini|xml))?$)"
    r"|\.(?:env(?:\.\w{1,20})?|netrc|pgpass|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfstate|tfvars|ovpn)$",
    re.I,
)

# Far above real use. Past one limit, a file is skipped; below them all, reading takes linear time.
MAX_FILE_BYTES = 5 * 1024 * 1024
MAX_FRONTMATTER_BYTES = 64 * 1024
MAX_NESTING = 100
MAX_ALIAS_GROWTH = 100_000
"""The characters that YAML aliases may add to a file, with one for each value."""


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_MARKDOWN)


def folders_of(path: str) -> list[str]:
    """`a/` and `a/b/` for `a/b/c.md`."""
    return [path[: index + 1] for index, char in enumerate(path) if char == "/"]


def is_picture(path: str) -> bool:
    return _PICTURE.search(path) is not None


def skips_folder(name: str) -> bool:
    name = name.lower()
    return name in _INSTALLED or (name[0] == "." and name != ".knowledge")


def skips_file(name: str, at_root: bool) -> bool:
    if at_root:
        stem, dot, rest = name.partition(".")
        name = stem.upper() + dot + rest.lower()
    return name[0] == "." or _INSTRUCTIONS.fullmatch(name.replace(".MD", ".md")) is not None


def holds_generated_files(name: str, entries: Collection[str]) -> bool:
    """Whether a folder is a site that we or MkDocs built, a virtual environment or an early BMAD 6 install."""
    marks = (("registry.json", "backlinks.json"), ("404.html", "sitemap.xml"), ("404.html", "oxflow-worker.js"))
    is_site = any(all(mark in entries for mark in pair) for pair in marks)
    is_bmad = name.lower() == "bmad" and ("_cfg" in entries or "bmm" in entries)
    return is_site or is_bmad or "pyvenv.cfg" in entries


def is_credential(path: str) -> bool:
    return _CREDENTIAL.search(path) is not None


class LimitError(Exception):
    """A file is past a limit. The message is the cause, as a sentence."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.line = line
