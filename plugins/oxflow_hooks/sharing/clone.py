"""The docs clone, through git's plumbing: commits are built apart from the user's index and branch."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path

from oxflow_brain.reading.branches import checked_out
from oxflow_brain.reading.incoming import remote_of
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.git import GitError, ask_git, git, read_blobs

Blobs = Mapping[str, str | None]
"""A blob id for each path, or None to delete it."""

_UNFINISHED = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG")
_LITERAL = {"GIT_LITERAL_PATHSPECS": "1"}
_NETWORK_TIMEOUT = 60


class Clone:
    """Paths are from the docs root, which may lie below the top of the repo."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def git(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return git(self.root, *args, stdin=stdin, env={**_LITERAL, **(env or {})})

    @cached_property
    def prefix(self) -> str:
        return self.git("rev-parse", "--show-prefix")

    @cached_property
    def remote(self) -> str | None:
        return remote_of(self.root)

    @property
    def tracking(self) -> str:
        """Our copy of the remote's default branch, as of the last fetch."""
        return f"refs/remotes/{self.remote}/HEAD"

    @property
    def follows_remote(self) -> bool:
        """Whether the default branch is checked out, with no commit of its own."""
        upstream = f"refs/remotes/{self.remote}/{self.branch}"
        default = ask_git(self.root, "symbolic-ref", "-q", self.tracking) or upstream
        return default == upstream and not self.busy and self.is_behind("HEAD", upstream)

    @property
    def branch(self) -> str | None:
        return checked_out(self.root)

    @property
    def busy(self) -> bool:
        """Whether the user is in the middle of a rebase, a merge or the like."""
        folder = Path(self.git("rev-parse", "--absolute-git-dir"))
        return any((folder / name).exists() for name in _UNFINISHED)

    def resolve(self, revision: str) -> str | None:
        return ask_git(self.root, "rev-parse", "-q", "--verify", revision)

    def is_behind(self, revision: str, commit: str) -> bool:
        """Whether `revision` can be fast-forwarded to `commit`. A branch with no commit yet can."""
        tip = self.resolve(revision)
        return tip is None or ask_git(self.root, "merge-base", "--is-ancestor", tip, commit) is not None

    def fork(self, commit: str | None) -> str | None:
        """The latest commit that HEAD and `commit` have in common."""
        return commit and ask_git(self.root, "merge-base", "HEAD", commit)

    def fetch(self, trunks: Collection[str]) -> tuple[str, str | None]:
        """The remote's default branch and its tip, which is None in an empty remote."""
        remote = str(self.remote)
        refs = ("HEAD", *(f"refs/heads/{name}" for name in trunks))
        listed = git(self.root, "ls-remote", "--symref", remote, *refs, timeout=_NETWORK_TIMEOUT).split()
        # The remote's HEAD is listed first. A bare repo's can name a branch that nobody ever pushed.
        branch = next((word.removeprefix("refs/heads/") for word in listed if word.startswith("refs/heads/")), None)
        if branch is None:
            return self.branch or "main", None
        tracking = f"refs/remotes/{remote}/{branch}"
        refspec = f"+refs/heads/{branch}:{tracking}"
        git(self.root, "fetch", "-q", "--no-tags", "--no-write-fetch-head", remote, refspec, timeout=_NETWORK_TIMEOUT)
        self.git("symbolic-ref", self.tracking, tracking)
        return branch, self.resolve(tracking)

    def push(self, commit: str, branch: str) -> None:
        only_this = ("--no-follow-tags", "--recurse-submodules=no")
        git(self.root, "push", "-q", *only_this, str(self.remote), f"{commit}:refs/heads/{branch}")

    def blobs(self, commit: str | None, paths: Collection[str]) -> dict[str, str]:
        """The blob ids of those of `paths` that a commit holds."""
        listing = self.git("ls-tree", "-z", commit, "--", *paths) if commit and paths else ""
        entries = (entry.split("\t", 1) for entry in listing.split("\0") if entry)
        return {path: about.split()[2] for about, path in entries}

    def in_head(self, paths: Collection[str]) -> dict[str, str]:
        return self.blobs(self.resolve("HEAD"), paths)

    def on_disk(self, paths: Collection[str]) -> dict[str, str]:
        """The same for the working tree, after git's line-end rules and filters. The blobs are stored."""
        present = [path for path in paths if (self.root / path).is_file()]
        ids = self.git("hash-object", "-w", "--", *present).split() if present else []
        return dict(zip(present, ids, strict=True))

    def in_index(self, paths: Collection[str]) -> dict[str, str]:
        """The same for the index. A file with a conflict has an id that no blob has."""
        listing = self.git("ls-files", "-z", "--stage", "--", *paths) if paths else ""
        entries = (entry.split("\t", 1) for entry in listing.split("\0") if entry)
        return {path: about.split()[1] if about.endswith(" 0") else "conflict" for about, path in entries}

    def unpushed_versions(self, path: str, pushed: str | None) -> set[str]:
        """The blobs that a file has in stashes, and on the local branches that changed it after `pushed`."""
        # A stash keeps untracked files in a third parent.
        stashes = [line.split() for line in self.git("stash", "list", "--format=%H %P").splitlines()]
        tips = [commit for stash in stashes for commit in (stash[0], *stash[3:])]
        tips += self.git("for-each-ref", "--format=%(objectname)", "refs/heads").split()
        last = (self.git("rev-list", "-1", tip, *[f"^{pushed}"] * bool(pushed), "--", path) for tip in tips)
        return {blob for commit in last for blob in self.blobs(commit, [path]).values()}

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those of `paths` that git does not track and is told to ignore, whether or not they exist."""
        names = os.fsencode("".join(f"./{path}\0" for path in paths))
        try:
            listed = git(self.root, "check-ignore", "-z", "--stdin", stdin=names)
        except GitError:  # As it says "none".
            return set()
        return {path.removeprefix("./") for path in listed.split("\0") if path}

    def grep(self, commit: str | None, word: str, folders: Iterable[str] = (".",)) -> list[str]:
        """The Markdown files of a commit that hold a word."""
        patterns = [f"{folder.rstrip('/')}/*.md" for folder in folders]
        listed = commit and patterns and ask_git(self.root, "grep", "-lzF", "-e", word, commit, "--", *patterns)
        return [name.partition(":")[2] for name in (listed or "").split("\0") if name]

    def read(self, blob: str | None) -> bytes:
        """Empty for no blob, and for one that no commit holds and git has since cleaned up."""
        return next(read_blobs(self.root, [blob])) or b"" if blob else b""

    def text(self, blob: str | None) -> str:
        return decode(self.read(blob))

    def store(self, content: bytes, path: str = "") -> str:
        """With a path, as `git add` would: `.gitattributes` may ask for other line ends, or for an LFS pointer."""
        return self.git("hash-object", "-w", "--stdin", *[f"--path={path}"] * bool(path), stdin=content)

    def stage(self, blobs: Blobs, env: Mapping[str, str] | None = None) -> None:
        nothing = "0" * len(self.store(b""))
        lines = (
            f"{'100644' if blob else '0'} {blob or nothing}\t{self.prefix}{path}\0" for path, blob in blobs.items()
        )
        self.git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)), env=env)

    def tree(self, parent: str | None, blobs: Blobs) -> str:
        """The tree of `parent`, with these paths changed."""
        with tempfile.TemporaryDirectory(prefix="oxflow-") as folder:
            index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            self.git("read-tree", parent or "--empty", env=index)
            self.stage(blobs, index)
            return self.git("write-tree", env=index)

    def commit(self, parent: str | None, blobs: Blobs, message: str) -> str:
        """A commit on `parent` that changes only these paths. No branch moves."""
        tree = self.tree(parent, blobs)
        options = ["-p", parent] if parent else []
        if ask_git(self.root, "config", "--type=bool", "commit.gpgSign") == "true":
            options.append("-S")
        return self.git("commit-tree", tree, *options, stdin=message.encode(errors="replace"), env=self._identity())

    def commit_here(self, blobs: Blobs, message: str) -> None:
        """Commit these paths on the branch that is checked out. Whatever else is staged stays staged."""
        head = self.resolve("HEAD")
        commit = self.commit(head, blobs, message)
        self.stage(blobs)
        self.git("update-ref", "-m", f"oxflow: {message.splitlines()[0]}", "HEAD", commit, head or "")

    def would_overwrite_ignored(self, commit: str) -> bool:
        """Whether a commit adds a file that is here already and ignored, which `switch_tree` would not notice."""
        top = self.root / self.git("rev-parse", "--show-cdup")
        head = self.resolve("HEAD") or self.tree(None, {})
        added = git(top, "diff", "--name-only", "--no-renames", "--diff-filter=A", "-z", head, commit).split("\0")
        return bool(Clone(top).ignored([path for path in added if path and (top / path).exists()]))

    def switch_tree(self, old: str, new: str) -> None:
        """Take the index and the files from one tree to another. Git refuses where that would lose a change."""
        ask_git(self.root, "update-index", "-q", "--refresh")
        self.git("read-tree", "-m", "-u", old, new)

    def fast_forward(self, commit: str) -> bool:
        """Git refuses where that would touch a file with changes."""
        options = ("-q", "--ff-only", "--no-autostash", "--no-overwrite-ignore")
        return ask_git(self.root, "merge", *options, commit) is not None

    def _identity(self) -> dict[str, str]:
        """A stand-in author, where git knows nobody, as in CI."""
        if ask_git(self.root, "var", "GIT_COMMITTER_IDENT"):
            return {}
        values = {"NAME": "oxflow", "EMAIL": "oxflow@localhost"}
        return {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in values.items()}
