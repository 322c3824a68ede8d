"""A three-way merge of Markdown that never conflicts: by field, by section, and by line within a section.

What either side added is kept, and what either side removed goes. Merging the same change twice adds it once.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from oxflow_brain.markdown import Document
from oxflow_brain.reading.frontmatter import split_frontmatter
from oxflow_brain.writing import frontmatter

Parts = dict[str, str]
"""Fields or sections in order: the raw text of each under a name that is unique."""
Settle = Callable[[str, str, str], str]
"""Makes one text of a part that both sides changed, from the base's, the first's and the second's."""

_STAMP = re.compile(r"\W*(?:last[-_ ])?(?:updated|generated|modified|date)\W*", re.I)
_FIELD = re.compile(r"^(?=[^\s#-][^:=\n]*[:=])", re.M)


def merge(base: str, first: str, second: str, *, later_wins: bool = False) -> str:
    """Both sides' changes to `base`, those of `first` first. `later_wins` settles a field that both have set."""
    return _merge(base, first, second, lambda _, one, two: two if later_wins else one, _merge_lines)


def merge_keyed(base: str, first: str, second: str) -> str | None:
    """Both sides' changes to a tracker or a story, line by line. None if they gave one key two values.

    Git would report a conflict where two people change neighbouring stories, and `merge` would keep both values.
    """
    sides = [text.split("\n") for text in (base, first, second)]
    old, one, two = keyed = [_keyed(lines) for lines in sides]
    for key in old.keys() & one.keys() & two.keys():
        was, theirs, ours = (lines[keys[key]] for lines, keys in zip(sides, keyed, strict=True))
        if len({was, theirs, ours}) == 3 and not _STAMP.fullmatch(key):
            return None
        for lines, keys in zip(sides, keyed, strict=True):
            lines[keys[key]] = theirs if ours == was else ours
    return "\n".join(_weave(*sides))


def revise(previous: str, edited: str, generated: str) -> str:
    """A newly `generated` record, with the edits that someone made by hand to the `previous` one."""
    before, kept = (split_sections(frontmatter.split(text)[1]) for text in (previous, edited))
    if deleted := before.keys() - kept.keys():
        head, body = frontmatter.split(generated)
        sections = (text for name, text in split_sections(body).items() if name not in deleted)
        generated = head + "\n" + "\n\n".join(sections) + "\n"
    return _merge(previous, edited, generated, lambda _, by_hand, __: by_hand, _revise_section)


def split_fields(head: str) -> Parts:
    fields = _FIELD.split(split_frontmatter(head).block)
    return {re.split("[:=]", field)[0]: field.rstrip("\n") for field in fields if field.strip()}


def split_sections(body: str) -> Parts:
    """Split at H1 and H2. Deeper headings belong to their entry, and many entries repeat them."""
    lines = body.split("\n")
    starts = [0, *(section.line - 1 for section in Document(body).sections if section.level <= 2)]
    seen: Counter[str] = Counter()
    sections = {}
    for index, (start, end) in enumerate(zip(starts, [*starts[1:], len(lines)], strict=True)):
        if text := "\n".join(lines[start:end]).strip("\n"):
            heading = lines[start].strip() if index else ""
            seen[heading] += 1
            sections[f"{heading} {seen[heading]}"] = text
    return sections


def _keyed(lines: list[str]) -> dict[str, int]:
    """The position of each `key: value` line whose key occurs once. A value below `## Status` has that as its key."""
    keys, heading = [], ""
    for line in lines:
        keys.append(line.partition(":")[0] if ":" in line else heading if line.strip() else "")
        heading = line if line.lower().strip("# ") == "status" else "" if line.strip() else heading
    counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if key and counts[key] == 1}


def _merge(base: str, first: str, second: str, field: Settle, section: Settle) -> str:
    if second in (base, first):
        return first
    if first == base:
        return second
    heads, bodies = zip(*map(frontmatter.split, (base, first, second)), strict=True)
    fields = _merge_parts(field, *map(split_fields, heads))
    sections = _merge_parts(section, *map(split_sections, bodies))
    opening, _, closing, _ = split_frontmatter(heads[1] or heads[2])
    head = opening + "\n".join([*fields, closing.rstrip()])
    return "\n\n".join([head, *sections] if fields else sections) + "\n"


def _merge_parts(both: Settle, base: Parts, first: Parts, second: Parts) -> list[str]:
    # A part that one side removed keeps its place if the other side changed it.
    def names(side: Parts, other: Parts) -> list[str]:
        changed = [name for name in base if name not in side and other.get(name, base[name]) != base[name]]
        return _weave(list(base), list(side), list(base), keep=changed)

    merged = []
    for name in dict.fromkeys(_weave(list(base), names(first, second), names(second, first))):
        old, one, two = base.get(name), first.get(name), second.get(name)
        if one is None or two is None:
            text = None if old in (one, two) and old is not None else one or two
        else:
            text = one if two in (old, one) else two if one == old else both(old or "", one, two)
        if text is not None:
            merged.append(text)
    return merged


def _revise_section(previous: str, edited: str, generated: str) -> str:
    """Lists merge by line. A paragraph that someone rewrote is theirs, or it would stand there in two versions."""
    heading, _, was = previous.partition("\n\n")
    now = generated.partition("\n\n")[2]
    if "\n" in was or was.startswith("- ") or was in ("", "none") or was in edited.split("\n"):
        return _merge_lines(previous, edited, generated)
    if was in edited:
        return edited.replace(was, now, 1)
    added = [path for path in now.split(", ") if path not in was.split(", ") and path not in edited]
    return ", ".join([edited, *added]) if heading == "# Files touched" else edited


def _merge_lines(base: str, first: str, second: str) -> str:
    return "\n".join(_weave(base.splitlines(), first.splitlines(), second.splitlines())).strip("\n")


def _weave(base: list[str], first: list[str], second: list[str], keep: Sequence[str] = ()) -> list[str]:
    (kept_first, added_first), (kept_second, added_second) = _changes(base, first), _changes(base, second)
    known = {item for items in added_first.values() for item in items if _has_content(item)}
    woven = []
    for index in range(len(base) + 1):
        fresh = [item for item in added_second[index] if item not in known]
        repeated = len(fresh) < len(added_second[index]) and not any(map(_has_content, fresh))
        woven += added_first[index] + ([] if repeated or fresh == added_first[index] else fresh)
        if index < len(base) and ((index in kept_first and index in kept_second) or base[index] in keep):
            woven.append(base[index])
    return woven


def _changes(base: list[str], side: list[str]) -> tuple[set[int], dict[int, list[str]]]:
    """The positions in `base` that a side kept, and what it put before each."""
    kept: set[int] = set()
    added: dict[int, list[str]] = defaultdict(list)
    for kind, start, end, side_start, side_end in SequenceMatcher(None, base, side, autojunk=False).get_opcodes():
        if kind == "equal":
            kept.update(range(start, end))
        else:
            added[start] = side[side_start:side_end]
    return kept, added


def _has_content(line: str) -> bool:
    """Blank lines, rules and code fences repeat without being duplicates."""
    return any(map(str.isalnum, line)) and not line.lstrip().startswith(("```", "~~~"))
