"""Keeps a repo's decision log: where it is, which number and name come next, and the status in each file."""

from __future__ import annotations

import datetime as dt
import os
import re
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import quote

from oxflow_brain.markdown.parser import blank_code
from oxflow_brain.model import Kind
from oxflow_brain.reading.rules import is_markdown
from oxflow_brain.reading.tree import list_files
from oxflow_brain.records.classify import Classifier, decision_number, numbered, with_number
from oxflow_brain.records.logs import Log, LogFile, sort_into_logs
from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import Folders, folder_prefix
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.git import log
from oxflow_brain.writing import frontmatter
from oxflow_brain.writing.names import free_path, slugify
from oxflow_brain.writing.patching import patch

_DATED = re.compile(r"\d{4}([-_.]?)\d\d\1\d\d")

# `Status: x` in any emphasis, or x below a Status heading. Only a lone word or a template's placeholder is taken, since
# anything longer is the author's own account.
_STATUS = re.compile(
    r"^(?:[>*_# \t-]{0,12}status[*_]{0,2} ?:[*_]{0,2}|#{1,6} status\r?$)\s*+"
    r"(accepted|approved|proposed|draft|[{\[]\w++ \| .*|\{[\w ]*+\})(?= *+\r?$| [|·] )",
    re.I | re.M,
)
_TITLE = re.compile(r"^# .*\n?", re.M)


def among(settings: Settings, paths: Iterable[str]) -> list[Path]:
    """The decisions among paths from the root, by name alone, so that private and broken ones keep their numbers."""
    places = Classifier(settings.folders)
    found = ((path, places.of(path)) for path in paths if is_markdown(path))
    return [
        settings.docs_root / path
        for path, place in found
        if place and place.kind is Kind.DECISION and (place.certain or place.id.isdecimal())
    ]


def _logs(settings: Settings, paths: Iterable[Path]) -> dict[Path, Log]:
    """Each file's log, with the main log's files first."""
    entries = (LogFile.of(path.relative_to(settings.docs_root).as_posix()) for path in sorted(set(paths)))
    return {settings.docs_root / entry.path: log for entry, log in sort_into_logs(entries, settings.folders).items()}


def _present_logs(settings: Settings) -> dict[Path, Log]:
    return _logs(settings, among(settings, list_files(settings)))


def decision_folder(settings: Settings) -> Path:
    """Where new decisions go: the folder in the settings, else that of the main log."""
    configured = settings.folders.decisions or Folders().decisions
    default = settings.docs_root / folder_prefix(configured[0])
    first = next(iter(_present_logs(settings)), None)
    return default if configured != Folders().decisions or first is None else first.parent


def rivals(settings: Settings, path: Path, others: Iterable[Path]) -> list[Path]:
    """Those of `others` that have the number of `path`, in its log."""
    logs, number = _logs(settings, [path, *others]), decision_number(path.stem)
    same_log = (other for other, log in logs.items() if log is logs[path] and other != path)
    return [other for other in same_log if number is not None and decision_number(other.stem) == number]


def next_number(settings: Settings, beside: Path | None = None, taken: Iterable[Path] = ()) -> int:
    """One more than any file has in the log of `beside`, or the main one: here, on an unmerged branch or in `taken`."""
    if among(settings, (f"{folder.prefix}0001-any.md" for folder in settings.code_folders if not folder.checkout)):
        settings.require_code_records()  # The log that cannot be read may have the number.
    repos = {settings.docs_root: ["*.md"], **settings.record_checkouts}
    unmerged = (log(at, "--branches", "--remotes", "--not", "HEAD", "--", *repos[at], files=True) for at in repos)
    elsewhere = [file.path for commits in unmerged for commit in commits for file in commit.files]
    # The readers pass over excluded and ignored files, but their numbers are taken too.
    folder = beside.parent if beside else decision_folder(settings)
    unread = (path.relative_to(settings.docs_root).as_posix() for path in folder.glob("*"))
    logs = _logs(settings, [*among(settings, [*list_files(settings), *elsewhere, *unread]), *taken])
    own = logs.get(beside or folder) or next((each for path, each in logs.items() if folder in path.parents), None)
    return max(own.numbers if own else (), default=0) + 1


def next_path(settings: Settings, title: str, day: dt.date) -> Path:
    """The file for a new decision, named like the latest one."""
    folder, slug = decision_folder(settings), slugify(title, "decision")
    logs = {path.stem: log for path, log in _present_logs(settings).items() if path.parent == folder}
    counted = [stem for stem in logs if decision_number(stem) is not None]
    counted = [stem for stem in counted if logs[stem] is logs[counted[0]]]
    if not counted and logs and (dated := _DATED.match(max(logs))):
        return free_path(folder / f"{day.isoformat().replace('-', dated[1])}-{slug}.md")
    latest = max(counted, key=lambda stem: decision_number(stem) or 0, default="0000")
    start = with_number(re.split(r"(?<=\d)\D", latest)[0], next_number(settings, folder / f"{latest}.md"))
    return folder / f"{start}-{'the-template' if slug == 'template' else slug}.md"


def find_decision(settings: Settings, reference: str) -> Path:
    """The file that `3`, `ADR-003`, a stem or a path names. A number means the main log."""
    logs = _present_logs(settings)
    found = [path for path in logs if f"/{path.as_posix()}".endswith((f"/{reference}", f"/{reference}.md"))]
    found = found or [path for path in logs if Path(reference).name in (path.name, path.stem)]
    if not found and reference[-1:].isdigit():
        found = [path for path, log in logs.items() if f"{log.name}-{decision_number(path.stem)}" == reference.lower()]
    if not found and reference[-1:].isdigit() and (wanted := numbered(reference)):
        same_number = [path for path in logs if decision_number(path.stem) == wanted.number]
        found = [path for path in same_number if wanted.prefix.lower() in ("", logs[path].prefix)]
        found = [path for path in found if not logs[path].name] or found
    if not found:
        raise UsageError(f"No decision is called {reference!r}. Give its number or its file's name.")
    if len(found) > 1:
        raise UsageError(f"{' and '.join(path.name for path in found)} share that number. Give the file's name.")
    return found[0]


def label(path: Path) -> str:
    """`ADR-003`, or the stem in a log that is named by date."""
    found = numbered(path.stem)
    return f"{found.prefix or 'ADR'}-{found.number:03}" if found else path.stem


def renumber(path: Path, number: int, rivals: Iterable[Path], citing: Mapping[Path, Collection[str]]) -> Path:
    """Give a decision another number: in its name, in its title, and in the files that are `citing` it.

    Each of those comes with the lines that the team has already. In any other line a bare "ADR-005" was written while
    this record had the number, so it follows, unless the line names one of the `rivals` that keep that number.
    """
    target, old = path.with_name(with_number(path.name, number)), decision_number(path.stem)
    stem, mention = re.compile(rf"{re.escape(path.stem)}(?![\w-])"), re.compile(rf"\bADR[- ]?0*{old}\b", re.I)
    others = [rival.stem for rival in rivals]

    def retarget(text: str, known: Collection[str]) -> str:
        lines = []
        for line in text.split("\n"):
            moved = stem.sub(target.stem, line)
            ours = line.strip() not in known and not any(other in moved for other in others)
            lines.append(mention.sub(lambda match: with_number(match[0], number), moved) if ours else moved)
        return "\n".join(lines)

    for file, known in citing.items():
        patch(file, partial(retarget, known=known))
    title = re.compile(rf"^# +(?:ADR[- ]?0*{old}\b|0*{old}[.:] )", re.M | re.I)
    patch(path, lambda text: title.sub(lambda match: with_number(match[0], number), text, count=1))
    return path.rename(target)


def supersede(old: Path, new: Path, *, is_decided: bool = True) -> None:
    """Say in `new` that it supersedes `old`. Until that is decided `old` stays in force, so it is not marked."""
    if is_decided:
        patch(old, lambda text: set_status(text, f"superseded by {label(new)}", f"Superseded by {_link(new, old)}"))
    patch(new, lambda text: _under_title(text, f"Supersedes {_link(old, new)}."))


def set_status(text: str, field: str, prose: str | None = None) -> str:
    """Write `prose` over the body's status. Where it has no plain one, `field` goes in the frontmatter instead."""
    head, body = frontmatter.split(text)
    if stated := _STATUS.search(blank_code(body)):
        text = head + body[: stated.start(1)] + (prose or field) + body[stated.end(1) :]
    elif prose:
        text = _under_title(text, f"{prose}.")
    return frontmatter.set_field(text, "status", field) if not stated or frontmatter.has_field(text, "status") else text


def _under_title(text: str, sentence: str) -> str:
    head, body = frontmatter.split(text)
    title = _TITLE.search(blank_code(body))
    end = title.end() if title else 0
    return f"{head}{body[:end]}\n{sentence}\n\n" + body[end:].lstrip("\n")


def _link(target: Path, origin: Path) -> str:
    return f"[{label(target)}]({quote(Path(os.path.relpath(target, origin.parent)).as_posix())})"
