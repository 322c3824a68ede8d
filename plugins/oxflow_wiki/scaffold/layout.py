"""The files that a docs repo starts with, fitted to the folders that it already uses."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from oxflow_brain.settings import FILE_NAME, Settings
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.origin import Origin
from oxflow_brain.writing import decisions, records
from oxflow_brain.writing.patching import read_raw
from oxflow_brain.writing.session_index import SessionIndex, index_path
from oxflow_wiki.building.output_folder import was_built

WORKFLOW = ".github/workflows/wiki.yml"
PRE_COMMIT = ".pre-commit-config.yaml"
MKDOCS = "mkdocs.yml"

# Not `docs/`: MkDocs would take over a grown repo's files there, and they would move and render differently.
_PAGES_DIR = "wiki-pages"
_TEMPLATES = Path(__file__).parent / "templates"
_GITLEAKS_VERSION = "8.30.1"
_GITLEAKS_SHA256 = "551f6fc83ea457d62a0d98237cbad105af8d557003051f41f3e7ca7b3f2470eb"  # of its linux_x64 archive


def files(settings: Settings, origin: Origin) -> dict[str, str]:
    """The text of each file, by its path from the root."""
    root, folders, index = settings.docs_root, folders_of(settings), SessionIndex(settings)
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


def instructions(settings: Settings) -> str:
    return _fill("instructions.md", **folders_of(settings), index=index_path(settings))


def git_rules(settings: Settings) -> dict[str, list[str]]:
    """The lines that git's own files should hold, by file name."""
    knowledge = folders_of(settings)["knowledge"].replace(" ", "[[:space:]]")
    root = settings.docs_root
    ignored = [f"/{_site_dir(root)}/", ".env*", "*.env", "secrets/", "*.pem", ".claude/settings.local.json"]
    return {
        ".gitignore": [rule for rule in ignored if not (rule.endswith("/") and _covers_tracked_files(root, rule))],
        # Everyone adds lines to these two, so a merge keeps both sides.
        ".gitattributes": [f"{knowledge}/index.md merge=union", f"{knowledge}/log.md merge=union"],
    }


def folders_of(settings: Settings) -> dict[str, str]:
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
