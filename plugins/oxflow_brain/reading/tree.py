"""Finds the files of a docs repo, without those that git ignores or the settings exclude."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from oxflow_brain.findings import Code, Finding
from oxflow_brain.reading import rules
from oxflow_brain.reading.rules import MAX_NESTING
from oxflow_brain.settings import Settings
from oxflow_brain.settings.mkdocs import docs_prefix
from oxflow_brain.settings.tables import folder_prefix
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.git import ask_git

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"

Matcher = Callable[[str], bool | None]
"""Given a path, with a final slash for a folder: True to ignore it, False to keep it, None for no opinion."""


def pointer_finding(path: str) -> Finding:
    cause = "This is only a Git LFS pointer, so the file is not published."
    return Code.LFS_POINTER.at(path, 1, cause, "Run `git lfs pull`. In a workflow, check out with `lfs: true`.")


def may_read(path: str, settings: Settings) -> bool:
    """Whether a path's name allows reading it. Git's ignores and links are not considered."""
    *folders, name = path.split("/")
    if not name or not all(folders) or any(map(rules.skips_folder, folders)) or rules.skips_file(name, not folders):
        return False
    return not any(matcher(patterns)(path) for patterns in settings.exclusions)


def list_files(settings: Settings, *folders: str) -> list[str]:
    """The files that may be read, in order: all, or those in or among some folders or paths."""
    return sorted(Tree(settings, within=folders or None).files)


class Tree:
    """Every file that may be read, by its POSIX path from the root.

    `pages_dir` adds a folder that may lie outside the root, `skip` takes output folders away, and `within` keeps
    the walk to some folders or files. `checkout` is a code repo to walk in place of the docs repo.
    """

    def __init__(
        self,
        settings: Settings,
        pages_dir: Path | None = None,
        skip: Iterable[Path] = (),
        within: Iterable[str] | None = None,
        checkout: Path | None = None,
    ) -> None:
        self.settings, self.root = settings, checkout or settings.docs_root.resolve()
        self.files: set[str] = set()
        self.folders: set[str] = set()
        """Each with a final slash; the root is empty."""
        self.ignored: set[str] = set()
        self.excluded: set[str] = set()
        self.findings: list[Finding] = []
        self.pages = None if pages_dir is None else docs_prefix(pages_dir, self.root)
        """The path of `pages_dir` from the root, with a final slash."""
        self.chat_folders = tuple(f"{folder_prefix(folder).lower()}html/" for folder in settings.folders.sessions)
        self._exclusions = [matcher(patterns) for patterns in settings.exclusions if patterns]
        self._skip = {docs_prefix(folder, self.root) for folder in skip}
        self._within = {""} if within is None else {folder_prefix(path).lower() for path in within}
        self._on_the_way = {folder for path in self._within for folder in rules.folders_of(path)}
        self._links: list[str] = []
        self._walk("")
        if self.pages is not None and self.pages not in self.folders:
            self._walk(self.pages)
        self.files |= set(filter(self._may_follow, self._links))
        for code, folders in () if checkout else settings.record_checkouts.items():
            # Of a folder and one inside it, the inner one is what both ask for.
            pairs = (sorted((folder.lower(), asked), key=len) for folder in folders for asked in self._within)
            both = [inner for outer, inner in pairs if inner.startswith(outer)]
            self._add_code(Tree(settings, skip=[self.root, *skip], within=both, checkout=code))

    def _add_code(self, code: Tree) -> None:
        for path in sorted(path for path in self.files if self.settings.home_of(path) == code.root):
            self.files.remove(path)
            cause = "The code repo has this file too, in a folder of `code.records`, and only that one is read."
            self.findings.append(Code.DUPLICATE_ID.at(path, 1, cause, "Delete the docs repo's copy."))
        self.files |= {path for path in code.files if self.settings.home_of(path) == code.root}
        self.folders |= code.folders
        self.ignored |= code.ignored - self.folders
        self.excluded |= code.excluded
        self.findings += code.findings

    def real(self, path: str) -> str:
        """Where a path leads once its links are followed."""
        home = self.root if (found := self.settings.home_of(path)) == self.settings.docs_root else found
        return docs_prefix(home / path, home).rstrip("/")

    def is_pointer(self, path: str) -> bool:
        """Whether Git LFS has left a pointer in place of a file."""
        with suppress(OSError), open(self.settings.file(path), "rb", buffering=0) as file:
            return file.read(len(LFS_POINTER)) == LFS_POINTER
        return False

    def _may_follow(self, link: str) -> bool:
        """Follow a symlink only to a listed file, Markdown to Markdown, so that it cannot get around the rules."""
        real = self.real(link)
        return real in self.files and rules.is_markdown(real) == rules.is_markdown(link)

    def _walk(self, top: str) -> None:
        pending = [(top, _Ignores(), "" in self._within)]
        while pending:
            prefix, ignores, wanted = pending.pop()
            folder = self.root / prefix
            entries = self._entries(prefix)
            is_root_again = top.startswith("..") and folder.resolve() == self.root
            if prefix != top and (is_root_again or rules.holds_generated_files(folder.name, entries)):
                continue
            self.folders.add(prefix)
            ignores = ignores.entering(folder, prefix, entries, top=prefix == top)
            only_pictures = rules.PICTURE_FOLDER.search(prefix)
            for name, entry in entries.items():
                is_folder = entry.is_dir(follow_symlinks=False)
                path = f"{prefix}{name}/" if is_folder else prefix + name
                if not wanted and f"{prefix}{name}/".lower() not in self._on_the_way:
                    continue
                if only_pictures and not (is_folder or rules.is_picture(name)):
                    continue
                if not self._admits(path, path[len(top) :], ignores):
                    continue
                if is_folder:
                    if self._may_enter(path, name):
                        pending.append((path, ignores, wanted or path.lower() in self._within))
                elif not rules.skips_file(name, not prefix):
                    self._add(path, entry)

    def _may_enter(self, path: str, name: str) -> bool:
        if path in self._skip or (rules.skips_folder(name) and not rules.PICTURE_FOLDER.match(f"{name}/")):
            return False
        if is_too_deep := path.count("/") > MAX_NESTING:
            cause = f"Folders nest more than {MAX_NESTING} levels deep, so this one was skipped."
            self.findings.append(Code.OVER_LIMIT.at(path, 1, cause, "Move it up, or exclude it in oxflow.toml."))
        return not is_too_deep

    def _entries(self, prefix: str) -> dict[str, os.DirEntry[str]]:
        try:
            with os.scandir(self.root / prefix) as entries:
                return {entry.name: entry for entry in entries}
        except FileNotFoundError:
            return {}
        except OSError as error:
            cause = f"The folder cannot be opened: {error.strerror}."
            self.findings.append(Code.UNREADABLE.at(prefix or ".", 1, cause, "Check its permissions."))
            return {}

    def _admits(self, path: str, from_top: str, ignores: _Ignores) -> bool:
        if ignores.cover(path):
            self.ignored.add(path)
        elif any(match(from_top) or (path != from_top and match(path.lstrip("./"))) for match in self._exclusions):
            self.excluded.add(path)
        elif path.isascii() or (shown := path.encode(errors="replace").decode()) == path:
            return True
        elif rules.is_markdown(path) or path.endswith("/"):
            self.findings.append(Code.UNREADABLE.at(shown, 1, "The name is not valid UTF-8.", "Rename it."))
        return False

    def _add(self, path: str, entry: os.DirEntry[str]) -> None:
        if entry.is_symlink():
            self._links.append(path)
        elif entry.is_file():
            self.files.add(path)


class _Ignores(NamedTuple):
    """What git ignores in one folder. Git answers where it can; elsewhere the `.gitignore` files are read."""

    from_git: frozenset[str] | None = None
    from_files: tuple[tuple[str, Matcher], ...] = ()
    """Each `.gitignore` file's folder and patterns, the deepest first."""

    def entering(self, folder: Path, prefix: str, names: Collection[str], *, top: bool) -> _Ignores:
        """The rules for `folder`, whose paths start with `prefix`."""
        from_git = self.from_git
        if top or ".git" in names:
            listed = ask_git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
            # A folder that an enclosing repo ignores as a whole was still asked for by name.
            if listed is not None and (".git" in names or ask_git(folder, "check-ignore", ".") is None):
                return _Ignores(frozenset(prefix + path for path in listed.split("\0")))
            from_git = None
        if from_git is None and ".gitignore" in names:
            with suppress(OSError):
                patterns = decode((folder / ".gitignore").read_bytes()).split("\n")
                return _Ignores(None, ((prefix, matcher(tuple(patterns))), *self.from_files))
        return _Ignores(from_git, self.from_files)

    def cover(self, path: str) -> bool:
        if self.from_git is not None:
            return path in self.from_git
        verdicts = (match(path[len(prefix) :]) for prefix, match in self.from_files)
        return next((verdict for verdict in verdicts if verdict is not None), False)


@lru_cache(maxsize=256)
def matcher(patterns: tuple[str, ...]) -> Matcher:
    if not any(patterns):
        return lambda path: None
    from pathspec import GitIgnoreSpec

    valid = []
    for pattern in patterns:
        with suppress(ValueError):  # Git passes over a malformed pattern too.
            GitIgnoreSpec.from_lines([pattern])
            valid.append(pattern)
    spec = GitIgnoreSpec.from_lines(valid)
    return lru_cache(maxsize=None)(lambda path: spec.check_file(path).include)
