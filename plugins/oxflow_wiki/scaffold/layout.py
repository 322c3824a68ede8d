"""The files that a docs repo starts with, fitted to the folders that it already uses."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from oxflow_brain.origin import Origin
from oxflow_brain.session_index import SessionIndex
from oxflow_brain.settings import FILE_NAME, Settings
from oxflow_brain.writing import decisions, records
from oxflow_brain.writing.patching import read_raw

WORKFLOW = ".github/workflows/wiki.yml"
PRE_COMMIT = ".pre-commit-config.yaml"
MKDOCS = "mkdocs.yml"

# Not `docs/`: MkDocs would take over a grown repo's files there, and they would move and render differently.
_PAGES_DIR = "wiki-pages"
_TEMPLATES = Path(__file__).parent / "templates"
_GITLEAKS_VERSION = "8.30.1"
_GITLEAKS_SHA256 = "551f6fc83ea457d62a0d98237cbad105af8d557003051f41f3e7ca7b3f2470eb"  # of its linux_x64 archive


class Layout:
    def __init__(self, settings: Settings, origin: Origin) -> None:
        root = settings.docs_root
        self._folders = _folders(settings)
        # `mkdocs build` empties its folder, so it must not be one that holds the team's own files.
        taken = any((root / "site").glob("*")) and not (root / "site/sitemap.xml").exists()
        self._index = SessionIndex(settings)
        self._values = self._folders | {
            "index": self._index.name,
            "site_dir": "_site" if taken else "site",
            "pages_dir": _PAGES_DIR,
            "site_name": json.dumps(settings.site.name or root.name, ensure_ascii=False),
            "requirement": origin.requirement(),
            "gitleaks_version": _GITLEAKS_VERSION,
            "gitleaks_sha256": _GITLEAKS_SHA256,
        }
        self._has_template = any((root / self._folders["decisions"]).glob("*template.md"))
        self._has_own_site = any(_PAGES_DIR not in read_raw(path) for path in root.glob("mkdocs.y*ml"))

    def files(self) -> dict[str, str]:
        """The text of each file, by its path from the root."""
        files = {f"{folder}/README.md": self._fill(f"folders/{kind}.md") for kind, folder in self._folders.items()}
        files[f"{self._folders['devs']}/TEMPLATE.md"] = records.template("dev")
        if not self._has_template:
            files[f"{self._folders['decisions']}/0000-template.md"] = records.template("decision")
        if not self._has_own_site:
            files[f"{_PAGES_DIR}/.gitkeep"] = ""
        return files | {
            self._index.name: self._index.text,
            FILE_NAME: self._fill("oxflow.toml"),
            MKDOCS: self._fill("mkdocs.yml"),
            PRE_COMMIT: self._fill("pre-commit.yaml"),
            WORKFLOW: self._fill("workflow.yml"),
        }

    def instructions(self) -> str:
        return self._fill("instructions.md")

    def ignore_rules(self) -> list[str]:
        return [f"/{self._values['site_dir']}/", ".env*", "secrets/", "*.pem", ".claude/settings.local.json"]

    def _fill(self, name: str) -> str:
        # Not Jinja or `string.Template`: a workflow is full of their braces and dollars.
        return re.sub(r"%(\w+)%", lambda match: self._values[match[1]], (_TEMPLATES / name).read_text("utf-8"))


def _folders(settings: Settings) -> dict[str, str]:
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
