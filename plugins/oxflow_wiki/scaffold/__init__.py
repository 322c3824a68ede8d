"""Adds what a docs repo lacks, fitted to the folders that it uses. An existing file is kept, or at most appended to."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

import yaml

from oxflow_brain.settings import FILE_NAME, Settings
from oxflow_brain.settings.mkdocs import MkDocsFile
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.files import write_atomically
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.origin import Origin
from oxflow_brain.writing import decisions, instructions, records
from oxflow_brain.writing.patching import patch, read_raw
from oxflow_brain.writing.session_index import SessionIndex, index_path
from oxflow_wiki.building.output_folder import was_built

_BLOCK = "docs"
GUARD = "oxflow_wiki.only_with_its_plugin"

WORKFLOW = ".github/workflows/wiki.yml"
PRE_COMMIT = ".pre-commit-config.yaml"
MKDOCS = "mkdocs.yml"

# Not `docs/`: MkDocs would take over a grown repo's files there, and they would move and render differently.
_PAGES_DIR = "wiki-pages"
_TEMPLATES = Path(__file__).parent / "templates"
_GITLEAKS_VERSION = "8.30.1"
_GITLEAKS_SHA256 = "551f6fc83ea457d62a0d98237cbad105af8d557003051f41f3e7ca7b3f2470eb"  # of its linux_x64 archive


class Action(StrEnum):
    CREATED = "created"
    APPENDED = "appended"
    KEPT = "kept"
    REPLACED = "replaced"


class FileOutcome(NamedTuple):
    action: Action
    path: str


def set_up(settings: Settings, origin: Origin) -> Iterator[FileOutcome]:
    """Write each missing piece, and say so as it is done."""
    root = settings.docs_root
    root.mkdir(parents=True, exist_ok=True)
    files = _files(settings, origin)
    folders = _folders_of(settings).values()
    for name in (*files, *(f"{folder}/*.md" for folder in folders)):
        _require_place(root, name)
    for folder in folders:
        (root / folder).mkdir(parents=True, exist_ok=True)
    # A site that only hosts the wiki would publish our blank forms as pages of its own.
    hosts = [site.docs_dir for site in settings.mkdocs if site.mount or "oxflow" not in site.plugins]
    for name, text in files.items():
        if existing := _existing(root / name):
            is_mounted = any(mount_in(site) for site in settings.mkdocs if site.path == existing)
            yield FileOutcome(Action.APPENDED if is_mounted else Action.KEPT, existing.relative_to(root).as_posix())
        elif not (name.endswith(".md") and any(map((root / name).is_relative_to, hosts))):
            write_atomically(root / name, text)
            yield FileOutcome(Action.CREATED, name)

    before = {path.name for path in root.iterdir()}

    def step(path: Path, changed: bool) -> FileOutcome:
        action = Action.APPENDED if path.name in before else Action.CREATED
        return FileOutcome(action if changed else Action.KEPT, path.name)

    for name, rules in _git_rules(settings).items():
        yield step(root / name, patch(root / name, partial(_with_rules, rules=rules)))
    home = instructions.instruction_file(root)
    # The team may have reworded the block since the first run.
    has_block = f"oxflow:{_BLOCK}:" in read_raw(home)
    block = _fill("instructions.md", **_folders_of(settings), index=index_path(settings))
    yield step(home, not has_block and instructions.put_block(home, _BLOCK, block))
    if linked := instructions.link_agents(root):
        yield step(linked, True)


def refresh_workflow(settings: Settings, origin: Origin) -> Iterator[FileOutcome]:
    """Write today's workflow over the repo's. Edits that git does not have yet are kept in a copy."""
    root, text = settings.docs_root, _files(settings, origin)[WORKFLOW]
    _require_place(root, WORKFLOW)
    path = _existing(root / WORKFLOW) or root / WORKFLOW
    name, old = path.relative_to(root).as_posix(), read_raw(path)
    if old == text:
        yield FileOutcome(Action.KEPT, name)
        return
    if old and "oxflow" not in old:
        raise UsageError(f"{name} is not the wiki's workflow. Rename it, and run this again.")
    if old and ask_git(root, "status", "--porcelain", "--ignored", "--", name) != "":
        write_atomically(root / f"{name}.old", path.read_bytes())
        yield FileOutcome(Action.CREATED, f"{name}.old")
    write_atomically(path, text)
    yield FileOutcome(Action.REPLACED if old else Action.CREATED, name)


def _require_place(root: Path, name: str) -> None:
    folder = (root / name).parent
    if not folder.resolve().is_relative_to(root):
        raise UsageError(f"{folder} leads out of the repo, where the wiki never reads. Nothing was written.")
    for part in (folder, *folder.parents):
        if os.path.lexists(part) and not part.is_dir():
            raise UsageError(f"{part} is a file, but {name} needs a folder there. Rename it. Nothing was written.")


def _existing(path: Path) -> Path | None:
    """The file that already plays this part, perhaps in another case or as `.yaml`."""
    names = {path.name.lower(), path.name.lower().replace(".yml", ".yaml")}
    return next((other for other in sorted(path.parent.glob("*")) if other.name.lower() in names), None)


def _with_rules(text: str, rules: list[str]) -> str:
    present = {line.strip().strip("/") for line in text.splitlines()}
    missing = [rule for rule in rules if rule.strip("/") not in present]
    if not missing:
        return text
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    return text + gap + "\n".join(["# Added by oxflow-wiki init", *missing, ""])


def mount_in(site: MkDocsFile) -> bool:
    """Adds the wiki to a Material site as a guest, unless the file is laid out unusually. Says whether it did."""
    theme = site.values.get("theme")
    if "oxflow" in site.plugins or (theme.get("name") if isinstance(theme, dict) else theme) != "material":
        return False
    folder = "team-wiki" if any(site.docs_dir.glob("wiki*")) else "wiki"
    if not patch(site.path, partial(_with_entry, key="plugins", entry=f"oxflow: {{mount: {folder}}}", site=site)):
        return False
    patch(site.path, partial(_with_entry, key="markdown_extensions", entry=f"{GUARD}: {{}}", site=site))
    return True


def _with_entry(text: str, key: str, entry: str, site: MkDocsFile) -> str:
    top = yaml.compose(text, yaml.SafeLoader)
    settings = {name.value: value for name, value in (top.value if top else ())}
    if key not in settings:  # Ours would replace a list that is inherited, and MkDocs' default plugin.
        usual = "  - search\n" * (key == "plugins")
        return text if key in site.values else f"{text.rstrip()}\n\n{key}:\n{usual}  - {entry}\n"
    listed = settings[key]
    if not isinstance(listed, yaml.CollectionNode) or text[listed.start_mark.index] in "&!":
        return text
    start = listed.start_mark.index
    if listed.flow_style:
        return f"{text[: start + 1]}{entry}{', ' * bool(listed.value)}{text[start + 1 :]}"
    dash = "- " * isinstance(listed, yaml.SequenceNode)
    return f"{text[:start]}{dash}{entry}\n{' ' * listed.start_mark.column}{text[start:]}"


def _files(settings: Settings, origin: Origin) -> dict[str, str]:
    """The text of each file, by its path from the root."""
    root, folders, index = settings.docs_root, _folders_of(settings), SessionIndex(settings)
    found = {index.name: index.text}
    found[f"{folders['devs']}/TEMPLATE.md"] = records.template("dev")
    if not any((root / folders["decisions"]).glob("*template.md")):
        found[f"{folders['decisions']}/0000-template.md"] = records.template("decision")
    if all(_PAGES_DIR in read_raw(path) for path in settings.mkdocs_files):  # Else the repo has a site of its own.
        found[f"{_PAGES_DIR}/.gitkeep"] = ""
    name = _quoted(settings.site.name or root.name)
    tools = {"requirement": origin.requirement(), "gitleaks_version": _GITLEAKS_VERSION}
    site_config = _fill("mkdocs.yml", site_name=name, site_dir=_site_dir(root), pages_dir=_PAGES_DIR)
    return found | {
        FILE_NAME: _fill("oxflow.toml"),
        next(iter(settings.mkdocs_files), Path(MKDOCS)).name: site_config,
        PRE_COMMIT: _fill("pre-commit.yaml", **tools),
        WORKFLOW: _fill("workflow.yml", **tools, gitleaks_sha256=_GITLEAKS_SHA256),
    }


def _git_rules(settings: Settings) -> dict[str, list[str]]:
    """The lines that git's own files should hold, by file name."""
    knowledge = _folders_of(settings)["knowledge"].replace(" ", "[[:space:]]")
    root = settings.docs_root
    ignored = [f"/{_site_dir(root)}/", ".env*", "*.env", "secrets/", "*.pem", ".claude/settings.local.json"]
    return {
        ".gitignore": [rule for rule in ignored if not (rule.endswith("/") and _covers_tracked_files(root, rule))],
        # Everyone adds lines to these two, so a merge keeps both sides.
        ".gitattributes": [f"{knowledge}/index.md merge=union", f"{knowledge}/log.md merge=union"],
    }


def _folders_of(settings: Settings) -> dict[str, str]:
    """Each kind's folder: the first that exists, else the first that the settings name."""
    root, defaults = settings.docs_root, Settings().folders
    choices: dict[str, tuple[str, ...]] = {
        kind: getattr(settings.folders, kind) or getattr(defaults, kind)
        for kind in ("sessions", "reviews", "daily", "research", "devs", "knowledge", "memory")
    }
    choices |= {
        "decisions": (Path(os.path.relpath(decisions.decision_folder(settings), root)).as_posix(),),
        "planning": ("planning-artifacts", "_bmad-output/planning-artifacts"),
        "specs": ("specs", "docs/specs"),
    }
    return {kind: next((f for f in names if (root / f).is_dir()), names[0]) for kind, names in choices.items()}


def _site_dir(root: Path) -> str:
    """Not a folder that holds the team's own files."""
    is_taken = any((root / "site").glob("*")) and not was_built(root / "site")
    return "_site" if is_taken or _covers_tracked_files(root, "/site/") else "site"


def _covers_tracked_files(root: Path, rule: str) -> bool:
    return bool(ask_git(root, "ls-files", "--cached", "--ignored", f"--exclude={rule}"))


def _quoted(text: str) -> str:
    """A JSON string is also a YAML string and a TOML string."""
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)


def _fill(template: str, /, **values: str) -> str:
    # Not Jinja or `string.Template`: a workflow is full of their braces and dollars.
    return re.sub(r"%(\w+)%", lambda match: values[match[1]], (_TEMPLATES / template).read_text("utf-8"))
