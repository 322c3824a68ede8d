"""Reads `mkdocs.yml` without MkDocs, so that what a site excludes is hidden from every reader of the repo."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from oxflow_brain.support.errors import UsageError

CONFIG_FILES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml")


class MkDocsFile(NamedTuple):
    path: Path
    values: dict[str, Any]
    """Empty for a file that is broken and excludes nothing."""

    @classmethod
    def read(cls, path: Path) -> MkDocsFile:
        import yaml

        try:
            file = cls(path, _load(path))
            file.exclusions(path.parent)
        except (yaml.YAMLError, OSError, TypeError, ValueError, RecursionError) as error:
            if re.search(rb"exclude_docs|draft_docs|INHERIT", path.read_bytes().replace(b"\0", b"")):
                cause = " ".join(str(error).split())
                raise UsageError(f"Cannot tell which pages {path} excludes: {cause}. Correct that file.") from None
            return cls(path, {})
        return file

    @property
    def docs_dir(self) -> Path:
        return Path(self.path.parent, self.values.get("docs_dir") or "docs")

    @property
    def plugins(self) -> dict[str, dict[str, Any]]:
        return by_name(self.values.get("plugins"))

    @property
    def mount(self) -> str:
        """The plugin's `mount` option, with a final slash."""
        folder = str(self.plugins.get("oxflow", {}).get("mount") or "").strip("/")
        if folder and not re.fullmatch(r"[\w-]+(?:/[\w-]+)*", folder, re.ASCII):
            raise UsageError(f"{self.path}: `mount: {folder}` is not a plain folder name. Write, say, `mount: wiki`.")
        return folder and f"{folder}/"

    def post_folders(self, *, hiding_drafts: bool = False) -> tuple[str, ...]:
        """Where in `docs_dir` Material's blogs keep their posts. `hiding_drafts` omits a blog that publishes those."""
        blogs = (options for name, options in self.plugins.items() if name in ("blog", "material/blog"))
        wanted = (it for it in blogs if it.get("enabled", True) and not (hiding_drafts and it.get("draft")))
        places = ((str(it.get("blog_dir", "blog")), str(it.get("post_dir", "{blog}/posts"))) for it in wanted)
        return tuple(f"{posixpath.normpath(posts.replace('{blog}', blog))}/" for blog, posts in places)

    def exclusions(self, root: Path) -> list[tuple[str, ...]]:
        """`exclude_docs` and `draft_docs`, each as `.gitignore` patterns from `root`."""
        prefix, found = docs_prefix(self.docs_dir, root), []
        for key in ("exclude_docs", "draft_docs"):
            if not isinstance(text := self.values.get(key) or "", str):
                raise TypeError(f"`{key}` must be text, with one pattern on each line")
            found.append(patterns_from_root(text.splitlines(), prefix))
        return found


def by_name(listed: Any) -> dict[str, dict[str, Any]]:
    """The options of each entry of `plugins` or `markdown_extensions`, which may be a list or a table."""
    items = listed if isinstance(listed, list) else [listed or {}]
    tables = (item if isinstance(item, dict) else {item: None} for item in items)
    return {str(name): it if isinstance(it, dict) else {} for table in tables for name, it in table.items()}


def docs_prefix(docs_dir: str | Path, root: Path) -> str:
    """How the paths in `docs_dir` start when they are given from `root`."""
    return f"{Path(os.path.relpath(os.path.realpath(docs_dir), root)).as_posix()}/".removeprefix("./")


def patterns_from_root(lines: Iterable[str], prefix: str) -> tuple[str, ...]:
    """Rewrite patterns that start at `docs_dir`, whose `docs_prefix` is given."""
    folder, found = re.sub(r"[][*?]", r"\\\g<0>", prefix.replace("../", "")), []
    for line in map(str.strip, lines):
        if line and not line.startswith("#"):
            sign, text = ("!", line[1:]) if line.startswith("!") else ("", line)
            found.append(f"{sign}/{folder}{text.lstrip('/') if '/' in text[:-1] else f'**/{text}'}")
    return tuple(found)


def _load(path: Path) -> dict[str, Any]:
    import yaml
    from mergedeep import merge  # type: ignore[import-untyped]
    from yaml_env_tag import construct_env_tag  # type: ignore[import-untyped]

    class Loader(yaml.SafeLoader):
        """Runs no code: a tag such as `!!python/name:` gives only its own name, as bytes so that it is never text."""

    Loader.add_constructor("!ENV", construct_env_tag)
    Loader.add_multi_constructor(None, lambda loader, tag, node: tag.encode())
    with path.open("rb") as stream:
        values = dict(yaml.load(stream, Loader) or {})
    return dict(merge(_load(path.parent / values.pop("INHERIT")), values)) if "INHERIT" in values else values
