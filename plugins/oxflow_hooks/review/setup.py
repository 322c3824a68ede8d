"""What `install` and `uninstall` do for reviews: they set up the pull-request workflow, or BMAD's own reviewer."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT

from oxflow_brain.reading.code_repos import is_one_repo, origin_of
from oxflow_brain.settings import Settings
from oxflow_brain.support import origin
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.files import write_atomically
from oxflow_brain.support.git import ask_git
from oxflow_brain.writing.patching import patch, read_raw

WORKFLOW = ".github/workflows/oxflow-review.yml"
_UNKNOWN_REPO = "OWNER/DOCS-REPO"

_TEMPLATES = Path(__file__).parent / "templates"
_ON_GITHUB = re.compile(r"github[\w.-]*(?::\d+)?[:/]+([\w.-]+/[\w.-]+?)(?:\.git)?/*$", re.ASCII)
_FILLED_IN = re.compile(r'^(  (?:OXFLOW_PACKAGE|DOCS_REPO|OXFLOW_ROOT):) ".*"|^(      contents:) \w+', re.M)

_BMAD_FOLDER = "_bmad"
BMAD_FILE = "_bmad/custom/bmad-code-review.toml"

_SKILL = "skills/bmad-code-review/customize.toml"
_LAYER_LISTS = ("review_layers", "quick_lenses", "thorough_lenses")
"""BMAD 6.11 reads the first. BMAD 7 reads the others, and halts on any key that its skill does not declare."""
_MARK = "[oxflow]"
_OUR_STEP = re.compile(r" ?\[oxflow\][^\[]*\[/oxflow\]")
# After `workflow.key = ...`, a `[[workflow.review_layers]]` header would capture the keys that follow.
_WITHOUT_HEADER = re.compile(r"^[ \t]*workflow[ \t]*[.=]", re.M)
_SHAPES = {"on_complete": str, "persistent_facts": list} | dict.fromkeys(_LAYER_LISTS, list)


def files(settings: Settings) -> list[Path]:
    """Everything that `install` may change."""
    return [settings.repo / name for name in (BMAD_FILE, WORKFLOW)]


def install(settings: Settings) -> list[str]:
    """Set up one reviewer in place of the other. Returns lines for the user."""
    reviewer = reviewer_of(settings)
    if reviewer == "bmad":
        _edit_bmad(settings.repo / BMAD_FILE, lambda text: add_to_bmad(text, _declared_lists(settings.repo)))
    else:
        _edit_bmad(settings.repo / BMAD_FILE, remove_from_bmad)
    if reviewer == "workflow":
        return _add_workflow(settings)
    notes = []
    if not _remove_workflow(settings.repo / WORKFLOW):
        notes.append(f"{WORKFLOW} was edited, so it stays. Delete it, or it will go on reviewing.")
    if reviewer == "bmad":
        notes.append("BMAD's code review now reads each branch's recaps and saves its findings in the wiki.")
    return notes


def uninstall(settings: Settings) -> None:
    _edit_bmad(settings.repo / BMAD_FILE, remove_from_bmad)
    _remove_workflow(settings.repo / WORKFLOW)


def reviewer_of(settings: Settings) -> str:
    if settings.review.reviewer != "auto":
        return settings.review.reviewer
    if (settings.repo / _BMAD_FOLDER).is_dir():
        return "bmad"
    return "workflow" if _github_name(settings.repo) else "none"


def _edit_bmad(path: Path, change: Callable[[str], str]) -> None:
    try:
        changed = patch(path, change)
    except ValueError as error:
        raise UsageError(f"{path}: {error}. Repair it and try again.") from None
    if changed and not read_raw(path):
        path.unlink()


def _add_workflow(settings: Settings) -> list[str]:
    path = settings.repo / WORKFLOW
    if path.exists():
        return []
    text = render_workflow(settings)
    write_atomically(path, text)
    notes = [f"{WORKFLOW} reviews each pull request once you commit it. Its first lines name the secrets it needs."]
    if _UNKNOWN_REPO in text:
        notes.append("The docs repo has no `origin` on GitHub. Set DOCS_REPO in that workflow.")
    source = origin.parse(settings.install.package) if settings.install.package else origin.installed_from()
    if source == origin.UNKNOWN or not source.url.startswith("https://"):
        notes.append(f"GitHub's runners cannot install from {source.url}. Set OXFLOW_PACKAGE in that workflow.")
    return notes


def _github_name(repo: Path) -> str | None:
    """`owner/name`, where the repo's `origin` is on GitHub."""
    found = _ON_GITHUB.search(origin_of(repo))
    return found[1] if found else None


def render_workflow(settings: Settings) -> str:
    one_repo, package = is_one_repo(settings), settings.install.package
    inside = (ask_git(settings.docs_root, "rev-parse", "--show-prefix") or "").rstrip("/")
    values = {
        "OXFLOW_PACKAGE": (origin.parse(package) if package else origin.installed_from()).requirement(),
        "DOCS_REPO": "" if one_repo else _github_name(settings.docs_root) or _UNKNOWN_REPO,
        "OXFLOW_ROOT": (inside or ".") if one_repo else f"../docs/{inside}".rstrip("/"),
    }
    text = _template(one_repo)
    for name, value in values.items():
        text = text.replace(f'  {name}: ""', f"  {name}: {json.dumps(value)}")
    return text


def _remove_workflow(path: Path) -> bool:
    """Whether it is gone. It goes only if it is as some `install` wrote it, so that nothing is lost."""
    blank = _FILLED_IN.sub(r"\1\2", read_raw(path))
    if any(blank == _FILLED_IN.sub(r"\1\2", _template(one_repo)) for one_repo in (False, True)):
        path.unlink()
    return not path.exists()


def _template(one_repo: bool) -> str:
    text = (_TEMPLATES / "oxflow-review.yml").read_text("utf-8")
    if not one_repo:
        return text
    text = text.replace("      contents: read", "      contents: write").replace("for_review]", "for_review, closed]")
    return text + (_TEMPLATES / "keep-review.yml").read_text("utf-8")


def _declared_lists(repo: Path) -> list[str]:
    """The lists of layers that every copy of the installed skill declares. Each agent's folder has a copy."""
    skills = [tomllib.loads(read_raw(path)).get("workflow", {}) for path in repo.glob(f".*/{_SKILL}")]
    return [key for key in _LAYER_LISTS if skills and all(key in skill for skill in skills)]


def add_to_bmad(text: str, lists: Collection[str]) -> str:
    """BMAD's file with our layer and completion step, once. The team's text stays, also where it rewords our layer.

    The layer goes into each of `lists`. With none, it becomes a standing instruction, which every version reads.
    """
    ours = tomllib.loads((_TEMPLATES / "bmad.toml").read_text("utf-8"))
    present = _parse_bmad(text).unwrap().get("workflow", {})
    layers = (layer for key in _LAYER_LISTS for layer in present.get(key, ()) if _is_our_layer(layer))
    layer = next(layers, ours["layer"])
    fact = "" if lists else f"{ours['fact']}\n{ours['layer']['instruction']}"
    unwanted = dict.fromkeys(set(_LAYER_LISTS) - set(lists), _is_our_layer)
    document = _parse_bmad(text)
    _drop(document, unwanted | {"persistent_facts": lambda item: _is_our_fact(item) and item != fact})
    document = _parse_bmad(tomlkit.dumps(document))
    workflow = document.setdefault("workflow", tomlkit.table())
    theirs = workflow.get("on_complete")
    if theirs is None:
        workflow["on_complete"] = ours["on_complete"]
    elif _MARK not in theirs:
        # BMAD keeps one `on_complete`, so ours goes inside the team's quotes.
        raw = theirs.as_string()
        end = -3 if raw.startswith(('"""', "'''")) else -1
        workflow["on_complete"] = tomlkit.value(f"{raw[:end]} {ours['on_complete']}{raw[end:]}")
    if fact and fact not in workflow.get("persistent_facts", ()):
        workflow.setdefault("persistent_facts", tomlkit.array()).append(fact)
    for key in lists:
        if not any(map(_is_our_layer, workflow.get(key, ()))):
            _add_layer(workflow, key, layer, inline=bool(_WITHOUT_HEADER.search(text)))
    return tomlkit.dumps(document)


def remove_from_bmad(text: str) -> str:
    """The file without our parts; empty if it held nothing else."""
    if "oxflow" not in text:
        return text
    document = _parse_bmad(text)
    workflow = document.get("workflow", {})
    if _MARK in workflow.get("on_complete", ""):
        workflow["on_complete"] = tomlkit.value(_OUR_STEP.sub("", workflow["on_complete"].as_string()))
        if not workflow["on_complete"]:
            del workflow["on_complete"]
    _drop(document, {"persistent_facts": _is_our_fact} | dict.fromkeys(_LAYER_LISTS, _is_our_layer))
    rest = tomlkit.dumps(document).rstrip("\n")
    return "" if rest.strip() in ("", "[workflow]") else rest + "\n"


def _drop(document: Any, unwanted: Mapping[str, Callable[[object], bool]]) -> None:
    """Delete these items from these lists, and any list that this empties."""
    for key, is_unwanted in unwanted.items():
        workflow = document.get("workflow", {})  # Fetched again: a deletion invalidates tomlkit's split tables.
        for index in reversed([i for i, item in enumerate(workflow.get(key, ())) if is_unwanted(item)]):
            del workflow[key][index]
            if not workflow[key]:
                del workflow[key]


def _parse_bmad(text: str) -> Any:
    """Raises ValueError for a file that BMAD could not use either."""
    workflow = tomllib.loads(text).get("workflow", {})
    if not isinstance(workflow, dict):
        raise ValueError("`workflow` must be a table")
    for key, shape in _SHAPES.items():
        if not isinstance(workflow.get(key, shape()), shape):
            raise ValueError(f"`workflow.{key}` must be {'text' if shape is str else 'a list'}")
    return tomlkit.parse(text)


def _add_layer(workflow: Any, key: str, layer: dict[str, str], inline: bool) -> None:
    layers = workflow.get(key, None if inline else tomlkit.aot())
    if isinstance(layers, AoT):
        layers.append(layer | {"instruction": tomlkit.string(layer.get("instruction", ""), multiline=True)})
        workflow.setdefault(key, layers)
    else:
        table = tomlkit.inline_table()
        table.update(layer)
        workflow.setdefault(key, tomlkit.array()).append(table)


def _is_our_fact(fact: object) -> bool:
    return isinstance(fact, str) and fact.startswith(_MARK)


def _is_our_layer(layer: object) -> bool:
    return isinstance(layer, dict) and layer.get("id") == "oxflow-intent"
