"""Our parts of BMAD's code-review customisation, in a file that the team may edit too."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT

from oxflow_brain.support.errors import UsageError
from oxflow_brain.writing.patching import patch, read_raw

FOLDER = "_bmad"
FILE = "_bmad/custom/bmad-code-review.toml"

_OURS = Path(__file__).parent / "templates/bmad.toml"
_SKILL = "skills/bmad-code-review/customize.toml"
_LAYER_LISTS = ("review_layers", "quick_lenses", "thorough_lenses")
"""BMAD 6.11 reads the first. BMAD 7 reads the others, and halts on any key that its skill does not declare."""
_MARK = "[oxflow]"
_OUR_STEP = re.compile(r" ?\[oxflow\][^\[]*\[/oxflow\]")
# After `workflow.key = ...`, a `[[workflow.review_layers]]` header would capture the keys that follow.
_WITHOUT_HEADER = re.compile(r"^[ \t]*workflow[ \t]*[.=]", re.M)
_SHAPES = {"on_complete": str, "persistent_facts": list} | dict.fromkeys(_LAYER_LISTS, list)


def set_ours(repo: Path, *, present: bool) -> None:
    """Put our parts in BMAD's file, or take them out. A file that is left empty goes."""
    path = repo / FILE
    try:
        changed = patch(path, lambda text: with_ours(text, _declared_lists(repo)) if present else without_ours(text))
    except ValueError as error:
        raise UsageError(f"{path}: {error}. Repair it and try again.") from None
    if changed and not read_raw(path):
        path.unlink()


def _declared_lists(repo: Path) -> list[str]:
    """The lists of layers that every copy of the installed skill declares. Each agent's folder has a copy."""
    skills = [tomllib.loads(read_raw(path)).get("workflow", {}) for path in repo.glob(f".*/{_SKILL}")]
    return [key for key in _LAYER_LISTS if skills and all(key in skill for skill in skills)]


def with_ours(text: str, lists: Collection[str]) -> str:
    """BMAD's file with our layer and completion step, once. The team's text stays, also where it rewords our layer.

    The layer goes into each of `lists`. With none, it becomes a standing instruction, which every version reads.
    """
    ours = tomllib.loads(_OURS.read_text("utf-8"))
    present = _parse(text).unwrap().get("workflow", {})
    layers = (layer for key in _LAYER_LISTS for layer in present.get(key, ()) if _is_our_layer(layer))
    layer = next(layers, ours["layer"])
    fact = "" if lists else f"{ours['fact']}\n{ours['layer']['instruction']}"
    unwanted = dict.fromkeys(set(_LAYER_LISTS) - set(lists), _is_our_layer)
    document = _parse(text)
    _drop(document, unwanted | {"persistent_facts": lambda item: _is_our_fact(item) and item != fact})
    document = _parse(tomlkit.dumps(document))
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


def without_ours(text: str) -> str:
    """The file without our parts; empty if it held nothing else."""
    if "oxflow" not in text:
        return text
    document = _parse(text)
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


def _parse(text: str) -> Any:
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
