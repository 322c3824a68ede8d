"""What `install` writes down for the team: where the docs and the records are, and which oxflow-wiki to install.

That goes in `oxflow.toml`, and in the pins of the files for CI.
"""

from __future__ import annotations

import os
import posixpath
import re
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from oxflow_brain.loader import Loader
from oxflow_brain.model import Kind
from oxflow_brain.reading.code_repos import is_one_repo, origin_of, this_checkout
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.records.classify import decision_name
from oxflow_brain.settings import FILE_NAME, Settings, load_settings
from oxflow_brain.support.errors import OxflowError, UsageError
from oxflow_brain.support.git import GitError, ask_git, git
from oxflow_brain.support.origin import UNKNOWN, Origin, installed_from, parse, without_credentials
from oxflow_brain.support.remotes import repo_name, web_address
from oxflow_brain.support.worktrees import main_checkout
from oxflow_brain.writing.patching import patch, read_raw
from oxflow_hooks.install.journal import Journal
from oxflow_hooks.runtime import configs

_CLONE_SECONDS = 1800
_BMAD = "_bmad-output"
_OTHER_PEOPLES = frozenset({"vendor", "third_party", "third-party", "external", "examples", "samples"})

_PIN = re.compile(r"(oxflow-wiki(?:\[[\w,]*+\])? @ )(git\+[^\s\"']++)")


def point_at_docs(repo: Path, docs: Path | None) -> None:
    declared = load_settings(repo).root
    variable = os.environ.get("OXFLOW_ROOT")
    own_place = (repo / Path(variable).expanduser()).resolve() if variable else None
    if docs and own_place and docs != own_place:
        raise UsageError(f"OXFLOW_ROOT names {own_place}, and would override --root. Unset it, or leave --root out.")
    # The variable is one developer's business, so it never replaces the path that the team has written down.
    if (target := docs or own_place) and not (declared and own_place):
        # The path is relative, so that it holds on every machine with the same layout. A linked worktree comes and
        # goes, so a path that leaves it is counted from the main checkout.
        base = repo if target.is_relative_to(repo) else main_checkout(repo)
        _set_root(repo, None if target == repo else Path(os.path.relpath(target, base)).as_posix())


def clone_docs(settings: Settings) -> bool:
    """Clone the docs repo if it is missing, and say whether it was."""
    docs = settings.docs_root
    url, _, inside = (settings.install.docs or "").partition("#")
    if docs.is_dir() and (not url or any(docs.iterdir())):
        return False
    if not url or (inside and not docs.as_posix().endswith(f"/{inside}")):
        raise UsageError(f"there is no docs repo at {docs}. Clone it there, or set OXFLOW_ROOT to yours.")
    target = [docs, *docs.parents][len(PurePosixPath(inside).parts)]
    try:
        git(settings.repo, "clone", "--quiet", "--", url, str(target), timeout=_CLONE_SECONDS)
    except GitError as error:
        raise OxflowError(f"{error}\nClone {url} to {target} yourself, and run this again.") from None
    return True


def record(settings: Settings, package: Origin | None, *, docs_were_named: bool) -> None:
    """Store both addresses. A teammate's `install` keeps them, or their fork and their copy would replace them."""
    repo, known = settings.repo, settings.install
    values = {"version": our_version()}
    leads = team_is_behind(settings) or bool(Journal(repo).before)
    if docs := (docs_were_named or (leads and not known.docs)) and _docs_address(settings):
        values["docs"] = docs
    source = package or (installed_from() if team_is_behind(settings) or not known.package else UNKNOWN)
    if source != UNKNOWN:
        values["package"] = source.address
        _repin(repo, source, any_address=package is not None)
    _put(repo, "install", values)


def link_code(settings: Settings) -> bool:
    """Fill in `code.url` from the origin. Says whether the docs repo, which builds the wiki, has learnt it too."""
    repo, docs = settings.repo, settings.docs_root
    checkout = this_checkout(settings)
    if not checkout or not (url := checkout.url) or "url" in _document(repo).get("code", {}):
        return False
    known = [address for address in (settings.code.url, *(other.url for other in settings.code.repos)) if address]
    same = next((address for address in known if repo_name(address) == repo_name(url)), None)
    _put(repo, "code", {"url": same or url})
    if same or docs == repo:
        return False
    further = [*_document(docs).unwrap().get("code", {}).get("repos", ()), {"name": repo_name(url), "url": url}]
    return _put(docs, "code", {"repos": further} if settings.code.url else {"url": url})


def link_records(settings: Settings) -> list[str]:
    """Set `code.records` in the docs repo, which builds the wiki, unless the team has set it. Returns what it set."""
    repo, docs = settings.repo, settings.docs_root
    if docs == repo or "records" in _document(repo).get("code", {}):
        return []
    code, url = _document(docs).unwrap().get("code", {}), web_address(origin_of(repo))
    base = repo if docs.is_relative_to(repo) else main_checkout(repo)
    path, further = Path(os.path.relpath(base, docs)).as_posix(), code.get("repos", [])

    def is_this(table: dict[str, Any]) -> bool:
        return repo_name(table["url"]) == repo_name(url) if url and "url" in table else table.get("path") == path

    entry = next(filter(is_this, (*further, code)), None if code.keys() & {"url", "path"} else code)
    if "records" in (entry or {}) or not (found := _find_records(settings)):
        return []
    if entry is None:
        further.append(entry := {"name": "-".join(repo_name(url or base.name).strip(".").split())})
    entry |= {"path": entry.get("path", path), "records": found}
    _put(docs, "code", code if entry is code else {"repos": further})
    return found


def forget(repo: Path, original: str | None) -> None:
    """Take out what `install` wrote. `original` is the file's earlier text, if this machine knows it."""
    configs.edit_toml(repo / FILE_NAME, lambda document: document.pop("install", None))
    if original is not None:
        _set_root(repo, tomlkit.parse(original).unwrap().get("root"))


def _docs_address(settings: Settings) -> str:
    docs = settings.docs_root
    if docs == settings.repo or is_one_repo(settings) or not (remote := origin_of(docs)):
        return ""
    inside = (ask_git(docs, "rev-parse", "--show-prefix") or "").rstrip("/")
    return without_credentials(remote) + (f"#{inside}" if inside else "")


def _document(repo: Path) -> tomlkit.TOMLDocument:
    """One repo's own settings, without those that it takes over from its docs repo."""
    return tomlkit.parse(read_raw(repo / FILE_NAME))


def _put(repo: Path, table: str, values: dict[str, Any]) -> bool:
    """Set values in a repo's own settings, and say whether that changed them."""

    def change(document: Any) -> None:
        for key, value in values.items():
            if document.setdefault(table, tomlkit.table()).get(key) != value:
                document[table][key] = value

    return configs.edit_toml(repo / FILE_NAME, change)


def _set_root(repo: Path, root: str | None) -> None:
    if root is None:
        configs.edit_toml(repo / FILE_NAME, lambda document: document.pop("root", None))
    elif (known := _document(repo).get("root")) is None:
        patch(repo / FILE_NAME, lambda text: tomlkit.dumps({"root": root}) + text)
    elif known != root:
        configs.edit_toml(repo / FILE_NAME, lambda document: document.update(root=root))


def _find_records(settings: Settings) -> list[str]:
    """The folders that hold little else, and the files that stand among other documents."""
    as_docs = replace(settings, docs_root=settings.repo, mkdocs_files=(), code_folders=())
    brain = Loader(as_docs, skip=[settings.docs_root]).load_without_history()
    # Git leaves out what belongs to a submodule.
    listed = (ask_git(settings.repo, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or "").split("\0")
    own = {path for path in listed if _OTHER_PEOPLES.isdisjoint(path.lower().split("/"))}
    plan = brain.plan.paths if brain.plan and brain.plan.records else ()
    folders = {path: posixpath.dirname(path) for path in plan}
    folders |= {d.source: decision_name(d.source)[1] for d in brain.of_kind(Kind.DECISION) if d.source}
    documents = [doc.source for doc in brain.of_kind(Kind.DOC) if doc.source and doc.source not in folders]

    def place(path: str) -> str:
        above, bmad, _ = f"/{path}".partition(f"/{_BMAD}/")
        if bmad:
            return f"{above}/{_BMAD}"[1:]
        inside = f"{folders[path]}/"
        records = sum(folder == folders[path] and is_markdown(other) for other, folder in folders.items())
        return folders[path] if folders[path] and records > sum(doc.startswith(inside) for doc in documents) else path

    places = set(map(place, own & folders.keys()))
    return sorted(path for path in places if not any(path.startswith(f"{other}/") for other in places))


def our_version() -> str:
    return version("oxflow-wiki")


def numbers(text: str | None) -> tuple[int, ...]:
    """The first version in a text, in a form that sorts. Without one, it sorts before all."""
    found = re.search(r"\d{1,9}+(?>(?:\.\d{1,9}+){1,2})", text or "")
    return tuple(map(int, found[0].split("."))) if found else ()


def team_is_ahead(settings: Settings) -> bool:
    return numbers(settings.install.version) > numbers(our_version())


def team_is_behind(settings: Settings) -> bool:
    """The first release recorded no version, so a repo that it wired counts too."""
    return numbers(settings.install.version) < numbers(our_version())


def pinning_files(repo: Path) -> list[Path]:
    """The workflows and the pre-commit configuration that install oxflow-wiki."""
    candidates = (*sorted(repo.glob(".github/workflows/*.y*ml")), *repo.glob(".pre-commit-config.y*ml"))
    return [path for path in candidates if _PIN.search(read_raw(path))]


def _repin(repo: Path, package: Origin, *, any_address: bool) -> None:
    """Make CI install `package`. A pin to another address, such as a mirror, stays unless `any_address`."""

    def replace(found: re.Match[str]) -> str:
        try:
            pin = parse(found[2])
        except UsageError:
            return found[0]
        return found[1] + package.address if any_address or pin.url == package.url else found[0]

    for path in pinning_files(repo):
        patch(path, lambda text: _PIN.sub(replace, text))
