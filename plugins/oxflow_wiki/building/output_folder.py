"""Replaces a site only once the new one is complete, and deletes only what a build wrote."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from oxflow_brain.settings import FILE_NAME
from oxflow_brain.settings.mkdocs import CONFIG_FILES
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.files import write_lock

_LIST = ".built-by-oxflow"
"""The paths that the last build wrote, one on each line. A locked site needs no list: its files are always the same."""
_WORKER = "oxflow-worker.js"
_LOCKED = re.compile(rf"(?:index\.html|404\.html|{re.escape(_WORKER)}|sealed/[0-9a-f]{{32}})\Z")
_USUAL_NAMES = {"assets", "search", "registry.json", "backlinks.json", "build.json", "llms.txt", "feed.xml"}
_USUAL_NAMES |= {"index.html", "404.html", "sitemap.xml", "sitemap.xml.gz"}
_GENERATOR = re.compile(rb'name="?generator"? content="(?:mkdocs|properdocs)|MkDocs version :')
_ADVICE = "Choose a new or empty folder, with --out or `site_dir`."


@dataclass
class Draft:
    folder: Path
    kept: set[str] = field(default_factory=set)
    """Paths of the old site's files that belong to the new one too."""
    sealed: set[str] = field(default_factory=set)
    """For a locked site: the names that its top would have had in the clear."""
    others: list[str] = field(default_factory=list)
    """Once the site is in place: the files beside it that no build wrote."""


def is_locked(folder: Path) -> bool:
    return (folder / _WORKER).is_file()


def was_built(folder: Path, *, by_mkdocs: bool = True) -> bool:
    """Whether a build of ours wrote this folder, or with `by_mkdocs` any build of MkDocs."""
    has_wiki = any(path.with_name("backlinks.json").is_file() for path in folder.rglob("registry.json"))
    is_ours = (folder / _LIST).is_file() or is_locked(folder) or (has_wiki and _is_generated(folder / "404.html"))
    return is_ours or (by_mkdocs and any(_is_generated(folder / name) for name in ("index.html", "404.html")))


@contextmanager
def replacing(folder: Path, sources: Iterable[Path], *, takes_over: bool = False) -> Iterator[Draft]:
    """Yield an empty draft, whose files take the place of the last build's if the block ends well.

    With `takes_over`, the last build may be that of MkDocs alone.
    """
    # The draft is outside the folder, so that a build which is killed leaves nothing there to deploy.
    with write_lock(folder), tempfile.TemporaryDirectory(prefix="oxflow-") as scratch:
        _check(folder, sources, takes_over)
        yield (draft := Draft(Path(scratch)))
        for leftover in folder.glob(".oxflow-*"):  # Version 0.2 kept its drafts here.
            shutil.rmtree(leftover, ignore_errors=True)
        _put_in_place(draft, folder)


def _check(folder: Path, sources: Iterable[Path], takes_over: bool) -> None:
    present = _visible(_files(folder))
    added = present - (_listed(folder) or set())
    # A build puts Markdown only beside a page.
    notes = (path for path in added if path.lower().endswith(".md") and not path.endswith("/index.md"))
    if folder.is_file():
        problem = "is a file"
    elif any(source.resolve().is_relative_to(folder) for source in sources):
        problem = "holds the repo's sources"
    elif ".git" in folder.parts:
        problem = "belongs to git"
    elif present and not was_built(folder, by_mkdocs=takes_over):
        problem = "has files, and is not a built site of ours"
    elif added & {FILE_NAME, *CONFIG_FILES} or any(f"{path[:-3]}.html" not in present for path in notes):
        problem = "holds sources, which would be published with the site"
    else:
        return
    raise UsageError(f"{folder} {problem}. {_ADVICE}")


def _put_in_place(draft: Draft, folder: Path) -> None:
    present = _files(folder)
    # Where names ignore case, as on macOS, a kept file may be there under a spelling that is about to go.
    for path in draft.kept - present:
        (draft.folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / path, draft.folder / path)
    written = _files(draft.folder)
    new, listed = written | draft.kept, _listed(folder)
    old = present & (_built_unlisted(folder, present, new, draft.sealed) if listed is None else listed)
    for path in sorted(written & present - old):
        if (folder / path).read_bytes() != (draft.folder / path).read_bytes():
            raise UsageError(f"No build wrote {folder / path}, and this one would replace it. Move or delete it.")
    folder.mkdir(parents=True, exist_ok=True)
    _write_list(folder, old | new)  # Both, in case this build is stopped halfway.
    for path in old - new:
        _remove(folder, path)
    _move(str(draft.folder), str(folder))
    if is_locked(folder):
        (folder / _LIST).unlink()
    else:
        _write_list(folder, new)
    draft.others = sorted(_visible(present - old - new))


def _listed(folder: Path) -> set[str] | None:
    return set(os.fsdecode((folder / _LIST).read_bytes()).splitlines()) if (folder / _LIST).is_file() else None


def _write_list(folder: Path, paths: set[str]) -> None:
    (folder / _LIST).write_bytes(os.fsencode("".join(f"{path}\n" for path in sorted(paths))))


def _built_unlisted(folder: Path, present: set[str], new: set[str], sealed: set[str]) -> set[str]:
    """The files of a site with no list. In the clear, those are all that lie where builds put theirs."""
    if is_locked(folder):
        return set(filter(_LOCKED.match, present)) | (new & {"CNAME"})
    tops = _USUAL_NAMES | sealed | {path.partition("/")[0] for path in new}
    for path in _visible(present):
        if (top := path.partition("/")[0]) not in tops and path.endswith(".html") and _is_generated(folder / path):
            tops |= {top, f"{top[:-5]}.md"}
    return {path for path in present if path.partition("/")[0] in tops}


def _is_generated(page: Path) -> bool:
    return page.is_file() and _GENERATOR.search(page.read_bytes()) is not None


def _visible(paths: set[str]) -> set[str]:
    """Like MkDocs, we do not mind what is hidden at the top, such as `.nojekyll`."""
    return {path for path in paths if not path.startswith(".")}


def _files(folder: Path) -> set[str]:
    """Every file and link, by path, but for those of a checkout's `.git`."""
    found, pending = set(), [""] if folder.is_dir() else []
    while pending:
        prefix = pending.pop()
        with os.scandir(f"{folder}/{prefix}") as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    found.add(prefix + entry.name)
                elif prefix or entry.name != ".git":
                    pending.append(f"{prefix}{entry.name}/")
    return found


def _remove(folder: Path, path: str) -> None:
    """Remove a file, and the folders that this leaves empty."""
    os.remove(f"{folder}/{path}")
    with suppress(OSError):  # The first folder that is not empty ends it.
        while path := path.rpartition("/")[0]:
            os.rmdir(f"{folder}/{path}")


def _move(source: str, target: str) -> None:
    for name in os.listdir(source):
        if os.path.isdir(f"{target}/{name}") and not os.path.islink(f"{target}/{name}"):
            _move(f"{source}/{name}", f"{target}/{name}")
        else:
            with suppress(FileNotFoundError):  # Renaming over a file makes ext4 write the new one out at once.
                os.remove(f"{target}/{name}")
            shutil.move(f"{source}/{name}", f"{target}/{name}")
