"""`oxflow.toml`: which repos and folders a command works on, and with what settings."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from oxflow_brain.settings import tables
from oxflow_brain.settings.mkdocs import CONFIG_FILES, MkDocsFile, docs_prefix
from oxflow_brain.settings.schema import PLUGIN_OPTION, BadValueError, TableReader, meant_by, setting
from oxflow_brain.settings.tables import Code, CodeRepo, Privacy, folder_prefix
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.groups import grouped
from oxflow_brain.support.remotes import repo_name
from oxflow_brain.support.worktrees import main_checkout, shared_git_folder

FILE_NAME = "oxflow.toml"
REACH_CODE = "Check it out at `code.path`, or correct `code.records`. For the workflow, set the secret CODE_TOKEN."


class _CodeFolder(NamedTuple):
    prefix: str
    """Its path in the code repo, with a final slash. It may also be one file."""
    checkout: Path | None
    """None where no checkout of that repo has it."""
    url: str | None


@dataclass(frozen=True)
class Settings:
    root: str | None = setting(None, "In a code repo: the path to the docs repo. `OXFLOW_ROOT` overrides it.")
    exclude: tuple[str, ...] = setting((), "Files that are never read, as `.gitignore` patterns.")
    folders: tables.Folders = setting(
        tables.Folders(), "Where records live: one folder or a list. New records go to the first."
    )
    code: tables.Code = setting(tables.Code(), "The code repo.")
    aliases: Mapping[str, tuple[str, ...]] = setting({}, 'Other names of one person: `ada = ["Ada L", "ada@x.dev"]`.')
    privacy: tables.Privacy = setting(tables.Privacy(), "What counts as a secret.")
    check: tables.Check = setting(tables.Check(), "Findings.")
    site: tables.Site = setting(tables.Site(), "The wiki.")
    sprint: tables.Sprint = setting(tables.Sprint(), "The sprint calendar.")
    publish: tables.Publish = setting(tables.Publish(), "GitHub Pages.")
    install: tables.Install = setting(
        tables.Install(), "What a teammate needs in order to join. `oxflow-hooks install` writes it."
    )
    capture: tables.Capture = setting(tables.Capture(), "Turning chats into recaps.")
    archive: tables.Archive = setting(tables.Archive(), "Where scrubbed transcripts are kept.")
    context: tables.Context = setting(tables.Context(), "What a chat is told at its start.")
    keeper: tables.Keeper = setting(tables.Keeper(), "When a turn is held until its knowledge is recorded.")
    review: tables.Review = setting(tables.Review(), "Reviews of pull requests.")

    repo: Path = Path()
    """The repo that the command ran in: a code repo, or the docs repo itself."""
    docs_root: Path = Path()
    warnings: tuple[str, ...] = ()
    slips: tuple[str, ...] = ()
    """The warnings about keys that are misspelt or misplaced. The others may be about a newer version's."""
    mkdocs_files: tuple[Path, ...] = ()
    code_folders: tuple[_CodeFolder, ...] = ()
    is_vault: bool = False
    """Whether the docs are edited in Obsidian, where text between `%%` marks is a comment."""

    def require_no_slips(self) -> None:
        """For whatever publishes: the key that has no effect may be the one that was to keep something private."""
        if self.slips:
            raise UsageError("\n".join(self.slips))

    def home_of(self, path: str) -> Path:
        """The repo that a file is read from. Where a folder of `code.records` has it, the docs repo's is not."""
        for prefix, checkout, _ in self.code_folders:
            if checkout and f"{path}/".startswith(prefix) and os.path.lexists(f"{checkout}/{path}"):
                return checkout
        return self.docs_root

    def file(self, path: str) -> Path:
        return self.home_of(path) / path

    @cached_property
    def record_checkouts(self) -> dict[Path, list[str]]:
        """The folders of `code.records` that each checkout has."""
        return dict(grouped((checkout, prefix) for prefix, checkout, _ in self.code_folders if checkout))

    def is_code_record(self, path: str) -> bool:
        """Whether a path from `repo` lies in a folder of `code.records`."""
        return f"{path}/".startswith(tuple(self.record_checkouts.get(self.repo, ())))

    @property
    def homes(self) -> str:
        """Tells an agent where the records' paths start."""
        return ", or else ".join(map(str, (self.docs_root, *self.record_checkouts)))

    @property
    def unreached(self) -> str:
        """Says which folders of `code.records` are not at hand, if any."""
        missing = ", ".join(dict.fromkeys(f.prefix[:-1] for f in self.code_folders if not f.checkout))
        return missing and f"The code repo's {missing} could not be read, so the records in there are missing."

    def require_code_records(self) -> None:
        if self.unreached:
            raise OxflowError(f"{self.unreached} {REACH_CODE}")

    @cached_property
    def mkdocs(self) -> list[MkDocsFile]:
        """Read on first use, so that a broken `mkdocs.yml` stops only what reads records."""
        return [MkDocsFile.read(path) for path in self.mkdocs_files]

    @cached_property
    def exclusions(self) -> list[tuple[str, ...]]:
        """Lists of `.gitignore` patterns. They are kept apart so that a `!` in one cannot undo another."""
        sites = [(file, self.docs_root) for file in self.mkdocs]
        sites += [(MkDocsFile.read(path), code) for code in self.record_checkouts for path in _mkdocs_files(code)]
        return [self.exclude, *(patterns for file, root in sites for patterns in file.exclusions(root))]

    @cached_property
    def blog_folders(self) -> tuple[str, ...]:
        """From the root: the folders of posts whose drafts a site leaves out."""
        return tuple(
            docs_prefix(file.docs_dir, self.docs_root) + folder
            for file in self.mkdocs
            for folder in file.post_folders(hiding_drafts=True)
        )

    @cached_property
    def host(self) -> MkDocsFile | None:
        """The site that the wiki is mounted in."""
        return next((file for file in self.mkdocs if file.mount), None)

    @property
    def mount(self) -> str:
        return self.host.mount if self.host else ""

    @cached_property
    def without_paths(self) -> Settings:
        """For a cached function, which must give the same wherever the repo is checked out."""
        blank: dict[str, Any] = dict.fromkeys(("warnings", "slips", "mkdocs_files", "code_folders"), ())
        return replace(self, root=None, repo=Path(), docs_root=Path(), **blank)

    @property
    def content_key(self) -> object:
        """What the cache knows settings by. It leaves out where the repo and its `mkdocs.yml` happen to be."""
        return [getattr(self.without_paths, field.name) for field in fields(self)], [*filter(None, self.exclusions)]

    @property
    def portable_root(self) -> str | None:
        """`root`, if it is a relative path to another folder, and so holds on every teammate's machine."""
        root = (self.root or ".").replace("\\", "/").rstrip("/")
        return None if root in ("", ".") or os.path.isabs(root) or root.startswith("~") else root


def find_repo(start: Path) -> Path:
    """The nearest folder at or above `start` with settings or a git repo, else `start`."""
    start = start.resolve()
    return next((d for d in (start, *start.parents) if (d / FILE_NAME).is_file() or (d / ".git").exists()), start)


def load_settings(repo: Path | None = None, *, near: Path | None = None) -> Settings:
    """The settings of `repo`, or of the repo around `near` (default: the current folder).

    A code repo's settings lie over its docs repo's, key by key. Privacy lists add up, so neither weakens the other.
    Each repo is wired by itself, so `install` is not taken over.
    """
    found = repo.resolve() if repo else find_repo(near or Path.cwd())
    values, settings = _read(found / FILE_NAME)
    # The variable says where this developer keeps the docs clone. It does not redirect a docs repo given by name.
    override = os.environ.get("OXFLOW_ROOT") if settings.root or repo is None else None
    pointer = override or settings.root
    docs_root = _follow(found, pointer) if pointer else found
    team = own = settings.code
    if docs_root != found:
        base_values, base = _read(docs_root / FILE_NAME)
        team = base.code
        merged = TableReader().table(Settings, _overlay(base_values, values))
        privacy = Privacy(base.privacy.patterns, base.privacy.allow + settings.privacy.allow)
        merged = replace(merged, exclude=base.exclude, privacy=privacy, install=settings.install, slips=base.slips)
        settings = _with_rules_of(settings, replace(merged, warnings=base.warnings + settings.warnings))
    if checkout := os.environ.get("OXFLOW_CODE"):
        team, settings = replace(team, path=checkout), replace(settings, code=replace(settings.code, path=checkout))
    folders = tuple(_code_folders(team, docs_root, None if docs_root == found else found, own))
    for other in sorted({folder.checkout for folder in folders if folder.checkout} - {found}):
        settings = _with_rules_of(_read(other / FILE_NAME)[1], settings)
    is_vault = any(map(_is_vault, {docs_root, *(folder.checkout for folder in folders if folder.checkout)}))
    settings = replace(settings, repo=found, docs_root=docs_root, code_folders=folders)
    return replace(settings, mkdocs_files=_mkdocs_files(docs_root), is_vault=is_vault)


def _code_folders(team: Code, docs_root: Path, here: Path | None, own: Code) -> Iterator[_CodeFolder]:
    """`team` is the docs repo's table. `here` is the code repo that the command runs in, and `own` is its table."""
    repos: list[Code | CodeRepo] = [team, *team.repos]
    for repo in repos:
        stated = from_docs(docs_root, repo.path) if repo.path else None
        checkout = here if here and _is_here(repo, stated, here, own.url) else stated
        yield from _folders(repo, checkout, docs_root)
    yield from _folders(own, here, docs_root) if here else ()


def from_docs(docs_root: Path, path: str) -> Path:
    return (docs_root / Path(path.replace("\\", "/")).expanduser()).resolve()


def _is_here(repo: Code | CodeRepo, stated: Path | None, here: Path, url: str | None) -> bool:
    """A worktree or a clone in another place counts too, so a chat sees the plan of its own branch."""
    if stated == main_checkout(here):
        return True
    if url and repo.url:
        return repo_name(url) == repo_name(repo.url)
    return isinstance(repo, Code) and not (stated and stated.is_dir())


def _folders(repo: Code | CodeRepo, checkout: Path | None, docs_root: Path) -> Iterator[_CodeFolder]:
    for prefix in map(folder_prefix, repo.records):
        place = checkout and checkout / prefix
        if not (place and place.is_relative_to(docs_root) and checkout in (docs_root, *docs_root.parents)):
            # A link is not followed, since it could lead anywhere on the machine.
            is_there = place and place.exists() and os.path.realpath(place) == str(place)
            yield _CodeFolder(prefix, checkout if is_there else None, repo.url)


def _mkdocs_files(root: Path) -> tuple[Path, ...]:
    return tuple(root / name for name in CONFIG_FILES if (root / name).is_file())


def _with_rules_of(code: Settings, settings: Settings) -> Settings:
    """Adds what a code repo keeps private. It cannot take back what the docs repo does."""
    privacy = replace(settings.privacy, patterns=settings.privacy.patterns + code.privacy.patterns)
    exclude = (*settings.exclude, *(pattern for pattern in code.exclude if not pattern.startswith("!")))
    return replace(settings, privacy=privacy, exclude=exclude, slips=settings.slips + code.slips)


def _is_vault(root: Path) -> bool:
    """Teams often keep Obsidian's folder out of git, so on a fresh clone only its ignore rule tells."""
    ignores = root / ".gitignore"
    if any(os.path.isdir(folder / ".obsidian") for folder in (root, *root.parents, *root.glob("*/"))):
        return True
    return ignores.is_file() and b".obsidian" in ignores.read_bytes()


def _follow(repo: Path, pointer: str) -> Path:
    path = Path(pointer.replace("\\", "/")).expanduser()
    target = (repo / path).resolve()
    if not target.is_dir() and (shared := shared_git_folder(repo)):
        # In a linked worktree, a relative path means "from the main checkout", or from the folder of a bare repo.
        return (shared.parent / path).resolve()
    return target


def _overlay(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    tables = {name: base[name] | top[name] for name in top if type(top[name]) is type(base.get(name)) is dict}
    return base | top | tables


def _read(path: Path) -> tuple[dict[str, Any], Settings]:
    if not path.is_file():
        return {}, Settings()
    reader = TableReader()
    try:
        values = tomllib.loads(text := path.read_text("utf-8-sig"))
        settings = reader.table(Settings, values)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: TOML must be UTF-8, and this is not. Save the file as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}. Fix that line; text needs quotes.") from None
    except BadValueError as error:
        raise UsageError(f"{path}:{_line_of(error.key, text)}: {error}.") from None
    meant = {key: meant_by(key, Settings) for key in reader.unknown}
    said = {key: f"{path}:{_line_of(key, text)}: unknown setting `{key}`. {_advice(it)}" for key, it in meant.items()}
    slips = tuple(said[key] for key in said if meant[key])
    return values, replace(settings, warnings=tuple(said.values()), slips=slips)


def _advice(meant: str | None) -> str:
    if not meant:
        return "Remove it, or upgrade oxflow-wiki."
    table, _, name = meant.rpartition(".")
    place = f"under [{table}]" if table else "at the top of the file, above every [table]"
    place = "as an option of the plugin in mkdocs.yml" if table == PLUGIN_OPTION else place
    is_table = is_dataclass(getattr(Settings(), meant, None))
    return f"Did you mean `[{name}]`?" if is_table else f"Did you mean `{name}`, {place}?"


def _line_of(key: str, text: str) -> int:
    """The line that sets a dotted key. `tomllib` keeps no positions, so each part is sought after the one before."""
    position = 0
    for part in key.split("."):
        if match := re.compile(rf"^[^#\n]*?\b{re.escape(part)}\b[ \t\"']*[=.\]]", re.M).search(text, position):
            position = match.start()
    return text.count("\n", 0, position) + 1
