"""Joins a site's ordinary MkDocs pages to the wiki: links both ways, auto-links and "Linked from"."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote, urlsplit, urlunsplit
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from oxflow_brain.linking.resolver import TargetKind
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind, Record
from oxflow_wiki.adapter.docs_dir import DocsDir, route_of
from oxflow_wiki.adapter.navigation import SCHEME
from oxflow_wiki.building.renderer import Renderer
from oxflow_wiki.pages.related import linked_from
from oxflow_wiki.rendering.links import Links
from oxflow_wiki.rendering.prose import link_references
from oxflow_wiki.site import routes


class OrdinaryPages(Extension):
    """A Markdown extension that resolves links to generated pages, and applies the privacy rules to snippets."""

    def __init__(self, renderer: Renderer, docs_dir: DocsDir, files: Files) -> None:
        super().__init__()
        self._renderer, self._site, self._docs_dir, self._files = renderer, renderer.site, docs_dir, files

    def extendMarkdown(self, md: Markdown) -> None:  # noqa: N802
        # MkDocs checks links at priority 0, and Material's blog at 1.
        md.treeprocessors.register(_EachLink(md, self._marked), "oxflow-mark", priority=2)
        md.treeprocessors.register(_EachLink(md, self._unmarked), "oxflow-unmark", priority=-1)
        if "snippet" in md.preprocessors:
            snippets: Any = md.preprocessors["snippet"]
            find = snippets.get_snippet_path
            snippets.get_snippet_path = lambda name: (path := find(name)) and self._docs_dir.snippet(path)

    def address(self, file: File | None, href: str, *, as_image: bool = False) -> str | None:
        """What a link in `file`, or in the `nav`, becomes. None for a link to something that is not published."""
        url, src_uri = urlsplit(href), file.src_uri if file else "index.md"
        target = posixpath.normpath(posixpath.join(posixpath.dirname(src_uri), unquote(url.path)))
        if url.scheme or url.netloc or not url.path:
            return href
        if self._files.get_file_from_path(target):
            return href if self._site.for_team else None
        origin = self._record(src_uri)
        kind = self._site.brain.resolver.link(href, origin).kind
        from_page = posixpath.join(routes.to_file(route_of(file) if file else "").rpartition("/")[0], unquote(url.path))
        names_a_file = kind is TargetKind.RECORD and target in self._docs_dir.removed  # Its old address only redirects.
        for path in () if names_a_file else (target, posixpath.normpath(from_page)):
            if (route := self._generated(path.lstrip("/"))) is not None:
                return routes.ROOT + urlunsplit(("", "", route, url.query, url.fragment))
        if kind is TargetKind.MISSING:
            return href if self._site.for_team and target not in self._docs_dir.removed else None  # MkDocs reports it.
        return Links(self._site, origin).address(href, as_image=as_image)

    def content(self, html: str, page: Page) -> str:
        record = self._record(page.file.src_uri)
        html = link_references(self._site, html, record)
        if self._site.mount:  # A host's page gains links, and nothing else.
            return html.replace(routes.ROOT, routes.base(page.url) + self._site.mount)
        if generated := self._renderer.pages.get(route_of(page.file)):
            page.meta.setdefault("hide", ["toc"])
            html += self._renderer.templates.content(generated, follows_text=True)
        elif record.key in self._site.brain.records:
            backlinks = linked_from(self._site.brain, record)
            html += self._renderer.templates.render("ordinary.html", record=record, backlinks=backlinks)
        return html.replace(routes.ROOT, routes.base(page.url))

    def _marked(self, file: File, href: str, as_image: bool) -> str | None:
        address = self.address(file, href, as_image=as_image)
        return address and address.replace(routes.ROOT, SCHEME)

    def _unmarked(self, file: File, href: str, _as_image: bool) -> str:
        root = routes.base(route_of(file)) + self._site.mount
        return root + href.removeprefix(SCHEME) if href.startswith(SCHEME) else href

    def _generated(self, path: str) -> str | None:
        if not f"{path}/".startswith(self._site.mount):
            return None
        path = path[len(self._site.mount) :]
        folder = path.removesuffix("index.md").removesuffix("index.html").removesuffix(".md").strip("/")
        if f"{folder}/index.html" in self._renderer.by_path or folder in ("", "."):
            return f"{routes.from_path(folder)}/" if folder.strip(".") else routes.HOME
        return routes.from_path(path) if path in self._renderer.by_path else None

    def _record(self, src_uri: str) -> Record:
        path = self._docs_dir.source(src_uri)
        return self._site.brain.resolver.by_path.get(path) or Record(Kind.DOC, "", "", path, Document(""))


class _EachLink(Treeprocessor):
    """Changes the address of each link and image. One that gets None becomes plain text."""

    def __init__(self, md: Markdown, change: Callable[[File, str, bool], str | None]) -> None:
        super().__init__(md)
        self._change = change

    def run(self, root: Element) -> None:
        if "relpath" not in self.md.treeprocessors:
            return
        host: Any = self.md.treeprocessors["relpath"]  # It knows the page, for a blog's excerpt too.
        for element in root.iter():
            name = {"a": "href", "img": "src"}.get(element.tag, "")
            if not (href := element.get(name)):
                continue
            if (address := self._change(host.file, href, name == "src")) is None:
                element.tag, element.attrib = "span", {}
            else:
                element.set(name, address)
