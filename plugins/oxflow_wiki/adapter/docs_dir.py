"""Applies the privacy rules and the profile to what MkDocs found in `docs_dir`."""

from __future__ import annotations

import os
import posixpath
from pathlib import Path
from urllib.parse import quote

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from oxflow_brain.loader import Loader
from oxflow_brain.model import Kind
from oxflow_brain.reading.rules import is_credential, is_markdown
from oxflow_wiki.attachments import filtered
from oxflow_wiki.site import Site

_FOR_THE_HOST = frozenset({"CNAME", "robots.txt", "_headers", "_redirects", "favicon.ico"})
_MAY_NAME_FILES = (".css", ".js", ".mjs", ".html", ".webmanifest")


def excludes(config: MkDocsConfig, root: Path) -> tuple[str, ...]:
    """MkDocs' `exclude_docs` and `draft_docs` as patterns from the root, so that such pages are no records either."""
    prefix = source_path(config, root, "").removeprefix("./").replace("../", "")
    found = []
    for spec in filter(None, (config.exclude_docs, config.draft_docs)):
        for text in (str(pattern.pattern).strip() for pattern in spec.patterns if pattern.include is not None):
            sign, text = ("!", text[1:]) if text.startswith("!") else ("", text)
            found.append(f"{sign}/{prefix}{text.lstrip('/') if '/' in text[:-1] else f'**/{text}'}")
    return tuple(found)


def source_path(config: MkDocsConfig, root: Path, src_uri: str) -> str:
    """A path in `docs_dir`, from the root."""
    return f"{Path(os.path.relpath(os.path.realpath(config.docs_dir), root)).as_posix()}/{src_uri}"


class DocsDir:
    def __init__(self, config: MkDocsConfig, site: Site, loader: Loader) -> None:
        self._config, self._site, self._loader = config, site, loader
        self._prefix = source_path(config, site.whole.root, "").removeprefix("./")
        self.texts: dict[str, str] = {}
        """The filtered text of each page that MkDocs keeps."""

    def source(self, src_uri: str) -> str:
        return posixpath.normpath(self._prefix + src_uri)

    def keep_ordinary_pages(self, files: Files) -> dict[str, str]:
        """Take out the pages that are private or are records of another kind. Returns the routes of the rest."""
        kept = {}
        for file in [file for file in files if is_markdown(file.src_uri)]:
            path = self.source(file.src_uri)
            if not self._site.for_team or (self._is_ours(file) and not self._read(file, path)):
                files.remove(file)
            elif file.inclusion.is_included():
                kept[path] = file.url.removeprefix("./")
        return kept

    def keep_used_assets(self, files: Files) -> None:
        """Take out the other files that nothing published names, and filter the rest."""
        unused = [file for file in files if self._is_ours(file) and not file.is_documentation_page()]
        texts = [self._own_settings(), *(file.page.content or "" for file in files.documentation_pages() if file.page)]
        while texts:
            text, texts = "\n".join(texts), []
            for file in [file for file in unused if self._is_named(file, text)]:
                unused.remove(file)
                if (clean := filtered(raw := file.content_bytes, self._site.whole.settings)) is not raw:
                    file.content_bytes = clean
                if file.src_uri.endswith(_MAY_NAME_FILES):
                    texts.append(clean.decode(errors="replace"))
        for file in unused:
            files.remove(file)

    def _is_ours(self, file: File) -> bool:
        return file.src_dir == self._config.docs_dir

    def _read(self, file: File, path: str) -> bool:
        record = self._site.brain.resolver.by_path.get(path)
        if not file.is_documentation_page() or (record and record.kind is not Kind.DOC):
            return False
        if source := self._loader.page_source(file.src_uri):
            self.texts[file.src_uri] = source.text
        return source is not None

    def _own_settings(self) -> str:
        config, folder = self._config, self._config.theme.custom_dir
        named: list[object] = [
            config.extra_css,
            list(map(str, config.extra_javascript)),
            dict(config.theme),
            dict(config.extra),
        ]
        named += [config.extra_templates, config.nav, self._site.whole.settings.site.mermaid_url, sorted(_FOR_THE_HOST)]
        templates = [path.read_text(errors="replace") for path in Path(folder).rglob("*.html")] if folder else []
        return "\n".join([repr(named), *templates])

    def _is_named(self, file: File, text: str) -> bool:
        name = posixpath.basename(file.src_uri)
        return (name in text or quote(name) in text) and not is_credential(file.src_uri)
