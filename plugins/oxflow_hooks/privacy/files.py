"""The private files of a developer's two repos, and the text that those repos have made public."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.reading.limits import MAX_FILE_BYTES
from oxflow_brain.reading.privacy import cut_private
from oxflow_brain.reading.rules import holds_generated_files, is_credential, is_markdown, skips_folder
from oxflow_brain.reading.tree import Tree
from oxflow_brain.secrets.values import is_example_password
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.git import ask_git, read_blobs
from oxflow_hooks.privacy.words import uncommon, words
from oxflow_hooks.sharing.changes import is_private

_DOCUMENTS = (".txt", ".csv", ".tsv", ".rst", ".adoc")
_MOST_IN_FOLDER, _MOST_PUBLIC_BYTES, _LARGEST_PUBLIC = 2000, 30_000_000, 300_000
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
        unread = tree.excluded | tree.ignored
        self._unread = tuple(str(self._file(path)) + "/" * path.endswith("/") for path in unread)
        self.parts: dict[str, Split] = {}
        self.values: set[str] = set()
        self.public_names: set[str] = set()
        # With its ignored files, and not those inside an ignored folder.
        lists = (("--cached", "--others", "--exclude-standard"), ("-oi", "--exclude-standard", "--directory"))
        listed = "\0".join(ask_git(settings.repo, "ls-files", "-z", *options) or "" for options in lists).split("\0")
        files = {*map(self._file, tree.files), *(self._roots[-1] / path for path in listed if path)}
        folders = (self._file(path) for path in unread if not skips_folder(Path(path).name))
        for file in {*files, *(file for folder in folders for file in islice(_walk(folder), _MOST_IN_FOLDER))}:
            with suppress(OSError):
                self._read(file)
        if not all(map(self.is_unread, self.parts)):
            self._read_plan()

    def is_personal(self, path: str) -> bool:
        """The repo itself may lie below a folder called `secrets`."""
        return is_personal(next((path[len(str(r)) :] for r in self._roots if path.startswith(f"{r}/")), path))

    def is_unread(self, path: str) -> bool:
        """Whether the wiki excludes a file, or git ignores it. In a repo with code, that hides only documents."""
        docs, code = self._roots[0], self._roots[-1]
        is_code = docs.is_relative_to(code) or not path.startswith(f"{docs}/")
        covered = any(path.startswith(place) if place.endswith("/") else path == place for place in self._unread)
        return covered and (_is_document(path) or not is_code)

    def public_texts(self, started: float) -> Iterator[tuple[str, str]]:
        """Each path and text, as committed before the chat began. What came later may have come from the chat."""
        room = _MOST_PUBLIC_BYTES
        for root in self._roots:
            commit = ask_git(root, "rev-list", "-1", f"--before=@{int(started)}", "HEAD") or "HEAD"
            blobs = {}
            for line in filter(None, (ask_git(root, "ls-tree", "-rlz", commit) or "").split("\0")):
                about, _, name = line.partition("\t")
                (_, _, blob, size), path = about.split(), str(root / name)
                is_hidden = path in self.parts or self.is_unread(path) or self.is_personal(path)
                if size.isdigit() and int(size) < min(room, _LARGEST_PUBLIC) and not is_hidden:
                    blobs[path], room = blob, room - int(size)
            for path, data in zip(blobs, read_blobs(root, [*blobs.values()]), strict=True):
                if data and b"\0" not in data:
                    yield path, split(path, data.decode(errors="replace"), self._settings).public

    def _file(self, path: str) -> Path:
        return self._homes[self._settings.home_of(path)] / path

    def _read(self, file: Path) -> None:
        path = str(file)
        is_key, is_unread = self.is_personal(path), self.is_unread(path)
        is_text = is_key or is_unread or _is_document(path) or file.suffix in (".yaml", ".yml")
        data = file.read_bytes() if is_text and file.is_file() and file.stat().st_size <= MAX_FILE_BYTES else b""
        text = "" if b"\0\0\0" in data else decode(data)
        if is_key and not is_markdown(path):
            self.values.update(values_in(file.name, text))
        elif is_unread and file.is_file():
            self.parts[path] = Split((f"{file.stem}\n{text}",), "")
        elif text and (parts := split(path, text, self._settings)).private:
            self.parts[path] = parts
        else:
            self.public_names.add(file.name)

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
        is_generated = holds_generated_files(os.path.basename(folder), names)
        folders[:] = [name for name in folders if not (is_generated or skips_folder(name))]
        yield from (Path(folder, name) for name in names if not is_generated)
