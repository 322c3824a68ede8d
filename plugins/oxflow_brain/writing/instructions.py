"""Our marked blocks in a repo's instruction files, and the link between CLAUDE.md and AGENTS.md."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

from oxflow_brain.support.errors import OxflowError
from oxflow_brain.support.git import ask_git
from oxflow_brain.writing.patching import patch, read_raw

CLAUDE, AGENTS = "CLAUDE.md", "AGENTS.md"
_IMPORT_BLOCK = "import"


def instruction_file(repo: Path) -> Path:
    """The file that holds the team's own instructions: AGENTS.md where CLAUDE.md is absent or only leads there.

    One that git ignores is a person's own, so the other is taken.
    """
    claude, agents = repo / CLAUDE, repo / AGENTS
    if len(ignored := (ask_git(repo, "check-ignore", CLAUDE, AGENTS) or "").split()) == 1:
        return agents if ignored == [CLAUDE] else claude
    if agents.is_file() and not _leads_to(agents, claude):
        return agents if not claude.exists() or _leads_to(claude, agents) else claude
    return claude


def put_block(path: Path, name: str, text: str) -> bool:
    """Add a block at the end of a file, or update it where it stands. Says whether the file changed."""
    block = f"<!-- oxflow:{name}:begin -->\n{text.strip()}\n<!-- oxflow:{name}:end -->"

    def change(old: str) -> str:
        if span := _find(old, name, path):
            return old[: span[0]] + block + old[span[1] :]
        # The file's last line end, or the lack of one, moves behind the block, so removal can restore it.
        return f"{old}\n{block}\n" if old.endswith("\n") else f"{old}\n\n{block}" if old else f"{block}\n"

    return patch(path, change)


def remove_block(path: Path, name: str) -> None:
    """Undo `put_block`. A file that held nothing else goes too."""

    def change(old: str) -> str:
        if not (span := _find(old, name, path)):
            return old
        before, after = old[: span[0]], old[span[1] :]
        return before.removesuffix("\n").removesuffix("\n") + after if before else after.lstrip("\n")

    if patch(path, change) and not path.is_symlink() and not read_raw(path):
        path.unlink()


def link_agents(repo: Path) -> Path | None:
    """Make both names give the same instructions, by a symlink or else an import. Returns the file that changed."""
    home = instruction_file(repo)
    other = repo / (AGENTS if home.name == CLAUDE else CLAUDE)
    if not home.exists() or other.is_symlink() or _leads_to(other, home) or _leads_to(home, other):
        return None
    if not other.exists():
        with suppress(OSError):  # Windows, without the right to make links.
            other.symlink_to(home.name)
            return other
    put_block(other, _IMPORT_BLOCK, f"@{home.name}\n\nRead {home.name} too: its instructions apply to every agent.")
    return other


def unlink_agents(repo: Path) -> None:
    """Remove our import, and a link whose target is gone. A link that still works may be the team's own."""
    paths = [repo / CLAUDE, repo / AGENTS]
    for path in paths:
        remove_block(path, _IMPORT_BLOCK)
    for path in paths:
        if path.is_symlink() and not path.exists() and os.readlink(path) in (CLAUDE, AGENTS):
            path.unlink()


def _leads_to(path: Path, target: Path) -> bool:
    if path.is_symlink():
        return os.path.realpath(path) == os.path.realpath(target)
    text = read_raw(path)
    # Where links do not work, git checks one out as a file that holds the target's name.
    return text.strip() == target.name or re.search(rf"(?<!\S)@(\./)?{re.escape(target.name)}\b", text) is not None


def _find(text: str, name: str, path: Path) -> tuple[int, int] | None:
    # Version 0.2 wrote a remark in brackets into a marker.
    marker = r"^<!-- oxflow:{}:{}(?: \([^()\n]*+\))? -->(?=[ \t\r]*$)"
    begins, ends = (list(re.finditer(marker.format(name, side), text, re.M)) for side in ("begin", "end"))
    if not begins and not ends:
        return None
    if len(begins) != 1 or len(ends) != 1 or begins[0].start() > ends[0].start():
        line = text.count("\n", 0, (begins or ends)[-1].start()) + 1
        raise OxflowError(f"{path}:{line}: the `oxflow:{name}` markers do not form one pair. Repair or delete them.")
    return begins[0].start(), ends[0].end()
