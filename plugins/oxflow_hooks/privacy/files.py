"""The private files of a developer's two repos, and the text that those repos have made public.

A chat or a log has `<private>` spans too. Unlike in a document, code gives no shelter: people paste secrets as code.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.reading.privacy import Cut, cut_private
from oxflow_brain.reading.rules import MAX_FILE_BYTES, holds_generated_files, is_credential, is_markdown, skips_folder
from oxflow_brain.reading.tree import Tree
from oxflow_brain.secrets import without_colours
from oxflow_brain.secrets.sure import is_example_password
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.git import ask_git, read_blobs
from oxflow_brain.writing.patching import read_raw
from oxflow_hooks.privacy.excerpts import pieces
from oxflow_hooks.privacy.words import uncommon, words
from oxflow_hooks.sharing.changes import is_private

_DOCUMENTS = (".txt", ".csv", ".tsv", ".rst", ".adoc")
_MOST_DATA_BYTES, _MOST_PUBLIC_BYTES, _LARGEST_PUBLIC = 20_000_000, 30_000_000, 300_000
# Programs fill these. Any other dot-folder may hold a person's notes.
_TOOL_FOLDER = re.compile(
    r"\.(?:git|claude|codex|agents|cursor|gemini|bmad.*|oxflow|obsidian|idea|vscode|.*cache|terraform|yarn|tox|next)"
)
# Beyond what the wiki takes for a credential: a developer's own instructions and notes, and copies of login files.
_PERSONAL = re.compile(
    r"(?:^|/)(?:\.env|[._]netrc|\.pgpass|pgpass\.conf|CLAUDE\.local\.md|AGENTS\.override\.md)[^/]*$"
    r"|/\.(?:claude|codex)/(?:CLAUDE\.md|AGENTS\.md|memories/|projects/[^/]+/memory/)"
)
_MARK = re.compile("private|publish|%%", re.I)
_SAMPLE = re.compile(r"\.(?:example|sample|template|dist)\b")
_SETTING = re.compile(r"^[ \t+-]*+(?:export )?[\"']?([\w.-]{1,80}+)[\"']? *+[:=] *+[\"']?([^\n\"']{4,200}+)", re.M)
_LOGIN = re.compile(r"\bpassword[ \t]++\"?([^\s\"]++)|^[^\s:]++:[\d*]++:[^\s:]++:[^\s:]++:(\S++)", re.M)
_NAMES_PASSWORD = re.compile(r"(?:^|_|[A-Z]{2}(?=PASSW))(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key)$", re.I)

OPENING = "<private>"
_MENTION = re.compile(r"(?<![^\s(\"'*])`<(?=private>`(?![\w`]))", re.I)
_MASK = "`\ufdd0"  # Unicode reserves this character for a program's own use.


class Split(NamedTuple):
    private: tuple[str, ...]
    public: str


def split(path: str, text: str, settings: Settings) -> Split:
    """As the wiki divides a file."""
    if not _MARK.search(text):
        return Split((), text)
    markdown = is_markdown(path)
    if markdown and is_private(text):
        return Split((f"{Path(path).stem}\n{text}",), "")
    cut = cut_private(text, markdown=markdown, comments=markdown and settings.is_vault)
    return Split(cut.removed, cut.text)


def is_personal(path: str) -> bool:
    """Whether a file holds keys or one person's notes, by its name. `process.env` is code."""
    return not re.search(r"\b(?:process|meta)\.env", path) and bool(is_credential(path) or _PERSONAL.search(path))


def values_in(path: str, text: str) -> Iterator[str]:
    """The passwords and keys in such a file. Its other values, such as `development`, are all over any chat."""
    if _SAMPLE.search(path):
        return
    logins = [("password", "".join(groups)) for groups in _LOGIN.findall(text)]
    for name, value in (*_SETTING.findall(text), *logins, *(("", word) for word in text.split() if len(word) > 15)):
        is_place = value.startswith(("/", ".", "~", "$")) or "://" in value or (not name and not value.isalnum())
        is_mixed = any(len(word) > 5 and not (word.isalpha() or word[0].isdigit()) for word in words(value))
        is_mixed |= len(value) > 7 and all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
        is_named = _NAMES_PASSWORD.search(name) and uncommon(value) and not is_example_password(value)
        if is_named or (is_mixed and not is_place):
            yield value


class PrivateFiles:
    """Paths are whole, with their links followed."""

    def __init__(self, settings: Settings) -> None:
        self._settings, tree = settings, Tree(settings)
        self._roots = list(dict.fromkeys((tree.root, settings.repo.resolve())))
        self._homes = {home: home.resolve() for home in (settings.docs_root, *settings.record_checkouts)}
        self._unread = set(map(self._place, tree.excluded | tree.ignored))
        self.parts: dict[str, Split] = {}
        self.opaque: set[str] = set()
        """Those of `parts` that are no text, as a PDF is, or too large. It has only their names."""
        self.large: list[Path] = []
        """The latter, to take `excerpts` from. One private mark hides the whole of such a file."""
        self.values: set[str] = set()
        self.public_names: set[str] = set()
        self._room = _MOST_DATA_BYTES
        tops = {*self._roots, *(Path(path) for path in self._unread if not self._is_inside(path))}
        files = {file for top in tops for file in _walk(top)}
        listed = ask_git(settings.repo, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
        for file in sorted({*files, *map(self._file, tree.files), *map(self._roots[-1].joinpath, listed.split("\0"))}):
            with suppress(OSError):
                self._read(file)
        if not all(map(self.is_unread, self.parts)):
            self._read_plan()
        self.hidden = {path for path, parts in self.parts.items() if not parts.public}
        """Those of `parts` that have no public text, so that their names are private too."""

    def is_personal(self, path: str) -> bool:
        """The repo itself may lie below a folder called `secrets`."""
        return is_personal(next((path[len(str(r)) :] for r in self._roots if path.startswith(f"{r}/")), path))

    def is_unread(self, path: str) -> bool:
        """Whether the wiki excludes a file, or git ignores it. In a repo with code, that hides only documents."""
        docs, code = self._roots[0], self._roots[-1]
        is_code = docs.is_relative_to(code) or not path.startswith(f"{docs}/")
        places = accumulate(path.split("/"), "{}/{}".format)
        return (_is_document(path) or not is_code) and not self._unread.isdisjoint(places)

    def public_texts(self, started: float) -> Iterator[tuple[str, str]]:
        """Each path and text, as committed before the chat began. What came later may have come from the chat."""
        room = _MOST_PUBLIC_BYTES
        for root in self._roots:
            commit = ask_git(root, "rev-list", "-1", f"--before=@{int(started)}", "HEAD") or "HEAD"
            blobs = {}
            for line in filter(None, (ask_git(root, "ls-tree", "-rlz", commit) or "").split("\0")):
                about, _, name = line.partition("\t")
                (_, _, blob, size), path = about.split(), str(root / name)
                is_hidden = path in self.hidden or self.is_unread(path) or self.is_personal(path)
                if size.isdigit() and int(size) < min(room, _LARGEST_PUBLIC) and not is_hidden:
                    blobs[path], room = blob, room - int(size)
            for path, data in zip(blobs, read_blobs(root, [*blobs.values()]), strict=True):
                if data and b"\0" not in data:
                    text = split(path, data.decode(errors="replace"), self._settings).public
                    if path in self.parts:  # A line may have been marked private since.
                        still_public = set(self.parts[path].public.splitlines())
                        text = "\n".join(line for line in text.splitlines() if line in still_public)
                    yield path, text

    def _file(self, path: str) -> Path:
        return self._homes[self._settings.home_of(path)] / path

    def _is_inside(self, path: str) -> bool:
        return any(Path(path).is_relative_to(root) for root in self._roots)

    def _place(self, path: str) -> str:
        """A link to notes that are kept elsewhere hides those. A link to a part of the repos hides nothing."""
        real = os.path.realpath(file := self._file(path))
        return str(file) if self._is_inside(real) or any(root.is_relative_to(real) for root in self._roots) else real

    def _read(self, file: Path) -> None:
        path = str(file)
        is_key, is_unread = self.is_personal(path), self.is_unread(path) and (file.name[0] != "." or _is_document(path))
        is_text = is_key or is_unread or _is_document(path) or file.suffix in (".yaml", ".yml")
        size = file.stat().st_size if is_text and file.is_file() else 0
        is_data = is_unread and not (is_key or is_markdown(path))  # Logs and exports can run to gigabytes.
        is_large = size > MAX_FILE_BYTES or (is_data and size > self._room)
        data = file.read_bytes() if size and not is_large else b""
        text = "" if b"\0\0\0" in data or data.startswith(b"%PDF") else decode(data)
        self._room -= len(text) * is_data
        if is_large and (is_key or is_unread or self._has_marks(file)):
            self.parts[path] = Split((file.stem,), "")
            self.large.append(file)
            self.opaque.add(path)
        elif is_key and not is_markdown(path):
            self.values.update(values_in(file.name, text))
        elif is_unread and file.is_file():
            self.parts[path] = Split((f"{file.stem}\n{text}",), "")
            self.opaque.update([path] if size and not text else [])
        elif text and (parts := split(path, text, self._settings)).private:
            self.parts[path] = parts
        else:
            self.public_names.add(file.name)

    def _has_marks(self, file: Path) -> bool:
        return any(split(str(file), text, self._settings).private for text in pieces(file, MAX_FILE_BYTES))

    def _read_plan(self) -> None:
        """A story that is private in one file is cut from the others that describe it."""
        from oxflow_brain.loader import Loader

        loader = Loader(self._settings)
        plan = loader.load_without_history().plan
        for path in filter(is_markdown, {*plan.paths, *plan.private}) if plan and plan.hidden else ():
            source, lines = loader.source(path), decode(self._file(path).read_bytes()).split("\n")
            public = source.text if source else ""
            if hidden := "\n".join(line for line in lines if line not in public):
                self.parts[str(self._file(path))] = Split((hidden,), public)


def _is_document(path: str) -> bool:
    return is_markdown(path) or path.lower().endswith(_DOCUMENTS)


def _walk(top: Path) -> Iterator[Path]:
    yield top
    for folder, folders, names in os.walk(top):
        is_generated = holds_generated_files(os.path.basename(folder), names) or "CACHEDIR.TAG" in names
        is_worktree = ".git" in names and "/worktrees/" in read_raw(Path(folder, ".git"))
        if folder != str(top) and (is_generated or is_worktree):
            folders.clear()
            continue
        folders[:] = [
            name for name in folders if not (_TOOL_FOLDER.fullmatch if name[0] == "." else skips_folder)(name)
        ]
        yield from (Path(folder, name) for name in names)


def cut_spans(text: str) -> Cut:
    """An unclosed span hides the rest, unless its tag is only being named, alone between two backticks."""
    cut = _cut(text)
    # `grep --color` splits a tag that it finds. Only then does the text lose its colours.
    if (plain := without_colours(text)) != text and (seen := _cut(plain)).text != without_colours(cut.text):
        return seen
    return cut


def _cut(text: str) -> Cut:
    cut = cut_private(text, markdown=False)
    if cut.unclosed:
        cut = cut_private(_MENTION.sub(_MASK, text), markdown=False)
        return cut._replace(text=cut.text.replace(_MASK, "`<"))
    return cut
