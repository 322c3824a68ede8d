"""Joins a site's ordinary MkDocs pages to the wiki: links both ways, auto-links and "Linked from"."""

from __future__ import annotations

import posixpath
from urllib.parse import unquote, urlsplit, urlunsplit
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.treeprocessors import Treeprocessor
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page

from oxflow_brain.linking.resolver import TargetKind
from oxflow_brain.markdown import Document
from oxflow_brain.model import Kind, Record
from oxflow_wiki import routes
from oxflow_wiki.adapter.docs_dir import DocsDir
from oxflow_wiki.adapter.navigation import SCHEME
from oxflow_wiki.building.maker import Maker
from oxflow_wiki.pages.backlinks import linked_from
from oxflow_wiki.rendering.links import Links
from oxflow_wiki.rendering.prose import link_references


class OrdinaryPages(Extension, Treeprocessor):
    """As a Markdown extension, it takes over the links that MkDocs cannot know, just before MkDocs checks them."""

    def __init__(self, maker: Maker, docs_dir: DocsDir, files: Files) -> None:
        super().__init__()
        self._maker, self._site, self._docs_dir, self._files = maker, maker.site, docs_dir, files
        self.current: Page | None = None

    def extendMarkdown(self, md: Markdown) -> None:  # noqa: N802
        md.treeprocessors.register(self, "oxflow", priority=1)

    def run(self, root: Element) -> None:
        for element in root.iter() if self.current else ():
            name = {"a": "href", "img": "src"}.get(element.tag, "")
            if href := element.get(name):
                address = self.address(self.current, href, as_image=name == "src")
                if address is None:
                    element.tag, element.attrib = "span", {}
                else:
                    element.set(name, address.replace(routes.ROOT, SCHEME))

    def address(self, page: Page | None, href: str, *, as_image: bool = False) -> str | None:
        """What a link on `page`, or in the `nav`, becomes. None for a link to something that is not published."""
        url, src_uri = urlsplit(href), page.file.src_uri if page else "index.md"
        target = posixpath.normpath(posixpath.join(posixpath.dirname(src_uri), unquote(url.path)))
        if url.scheme or url.netloc or not url.path or self._files.get_file_from_path(target):
            return href
        origin = self._record(src_uri)
        kind = self._site.brain.resolver.link(href, origin).kind
        from_page = posixpath.join(routes.to_file(page.url if page else "").rpartition("/")[0], unquote(url.path))
        for path in (target, posixpath.normpath(from_page)):
            if (route := self._generated(path.lstrip("/"))) is not None:
                return routes.ROOT + urlunsplit(("", "", route, url.query, url.fragment))
        if kind is TargetKind.MISSING:
            return href if self._site.for_team else None  # MkDocs reports it.
        return Links(self._site, origin).address(href, as_image=as_image)

    def content(self, html: str, page: Page) -> str:
        record = self._record(page.file.src_uri)
        html = link_references(self._site, html.replace(f'="{SCHEME}', f'="{routes.ROOT}'), record)
        if generated := self._maker.pages.get(page.url):
            html += self._maker.templates.content(generated, follows_text=True)
        elif record.key in self._site.brain.records:
            backlinks = linked_from(self._site.brain, record)
            html += self._maker.templates.render("ordinary.html", record=record, backlinks=backlinks)
        return html.replace(routes.ROOT, routes.base(page.url))

    def _generated(self, path: str) -> str | None:
        folder = path.removesuffix("index.md").removesuffix("index.html").removesuffix(".md").strip("/")
        if self._maker.has(f"{folder}/index.html") or folder in ("", "."):
            return f"{routes.from_path(folder)}/" if folder.strip(".") else routes.HOME
        return routes.from_path(path) if self._maker.has(path) else None

    def _record(self, src_uri: str) -> Record:
        path = self._docs_dir.source(src_uri)
        return self._site.brain.resolver.by_path.get(path) or Record(Kind.DOC, "", "", path, Document(""))
