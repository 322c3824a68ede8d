"""What a code repo's files were called later, so that a file keeps the history of its earlier names."""

from __future__ import annotations

import os.path
from collections import defaultdict
from collections.abc import Iterator

from oxflow_brain.queries.commits.ties import RepoLog
from oxflow_brain.reading import code_log


class Renames:
    """Those of the commits whose files are known. A private commit's are left out: a name may give its work away."""

    def __init__(self, repo: RepoLog) -> None:
        self._moves: dict[str, list[tuple[int, str]]] = defaultdict(list)
        """For each old path, when it was renamed and to what, oldest first."""
        self._gone: set[str] = set()
        if not repo.checkout:
            return
        # Comparing contents is slow, and only a commit that deleted a path can have renamed one.
        deleting = [hash_ for hash_, files in repo.changes().items() if not all(files.values())]
        for hash_, old, new in reversed(code_log.read_renames(repo.checkout.path, deleting)):
            if (entry := repo.finder.by_hash(hash_)) and repo.ties(entry) is not None:
                self._moves[old].append((entry.committed, new))
        self._gone = {old for old in self._moves if not os.path.lexists(repo.checkout.path / old)}

    def __contains__(self, path: str) -> bool:
        return path in self._moves

    def later_names(self, path: str, seconds: float) -> Iterator[str]:
        """Of the file that had this path at a moment. A name that no file has taken since still means the old one."""
        seen = {path}
        while moves := self._moves.get(path):
            later = [move for move in moves if move[0] >= seconds] or (moves[-1:] if path in self._gone else [])
            if not later or later[0][1] in seen:
                return
            seconds, path = later[0]
            seen.add(path)
            yield path
