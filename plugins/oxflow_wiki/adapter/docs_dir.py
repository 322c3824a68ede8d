"""Applies the privacy rules and the profile to what MkDocs found in `docs_dir`."""

from __future__ import annotations

import posixpath
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from urllib.parse import unquote, urlsplit

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import BasePlugin, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel

from oxflow_brain.linking.resolver import TargetKind
from oxflow_brain.linking.targets import Target
from oxflow_brain.loader import Loader
from oxflow_brain.model import Kind
from oxflow_brain.reading.files import read_bytes, scrubber_for
from oxflow_brain.reading.rules import is_credential, is_markdown
from oxflow_brain.reading.source import Source
from oxflow_brain.reading.tree import matcher
from oxflow_brain.settings.mkdocs import docs_prefix
from oxflow_brain.support.console import printable
from oxflow_brain.support.encoding import decode
from oxflow_wiki.site import Site, routes
from oxflow_wiki.site.attachments import filtered
from oxflow_wiki.site.opening import would_stall_mkdocs

log = get_plugin_logger("oxflow")

_FOR_THE_HOST = frozenset({"CNAME", "robots.txt", "_headers", "_redirects", "favicon.ico"})
_MAY_NAME_FILES = (".css", ".js", ".mjs", ".html", ".webmanifest")
_QUOTED = re.compile(r"""(?:[=(] ?["']|url\()([^"'<>?#\n]+)""")
_LINKED = re.compile(r"\]\(([^\s()#]+)")


def route_of(file: File) -> str:
    """An index page has its folder's route, whatever `use_directory_urls` says."""
    return re.sub(r"(^|/)index\.html$", r"\1", file.url.removeprefix("./"))


class DocsDir:
    def __init__(self, config: MkDocsConfig, site: Site) -> None:
        self._config, self._site = config, site
        self._prefix = docs_prefix(config.docs_dir, site.team_brain.root)
        self.removed: set[str] = set()
        """The files that were taken from MkDocs."""
        self._withheld: list[str] = []
        """The text of each page that is private in whole or in part."""
        self._doubtful: set[str] = set()
        """A host's files that the wiki would not publish, for their names or because git ignores them."""
        self._nav = repr(config.nav)

    def source(self, src_uri: str) -> str:
        return posixpath.normpath(self._prefix + src_uri)

    def holds(self, path: str) -> bool:
        return path.startswith(self._prefix)

    def keep_ordinary_pages(self, files: Files, loader: Loader) -> None:
        """Take out what may not be published, and the records of other kinds. Filter the pages that remain."""
        pages = list(files.documentation_pages())
        self._excluded = {file.src_uri for file in files if file.inclusion.is_excluded()}
        for file in list(files):
            if not (self._keeps_page(file, loader, pages) if is_markdown(file.src_uri) else self._keeps_asset(file)):
                files.remove(file)
                self.removed.add(file.src_uri)
        for plugin in self._config.plugins.values():
            # Material's blog fails when its front page is gone. A module under `hooks` has no `config`.
            blog = isinstance(plugin, BasePlugin) and plugin.config.get("blog_dir")
            if blog and posixpath.normpath(f"{blog}/index.md") in self.removed:
                plugin.config["enabled"] = False

    def routes(self, files: Files) -> dict[str, str]:
        """Where MkDocs puts each of its pages, by the page's path from the root."""
        way_out, pages = routes.out_of(self._site.mount), list(files.documentation_pages())
        if self._site.mount:  # Material's blog marks its posts as excluded until it has made the nav.
            blogs = (getattr(plugin, "blog", None) for plugin in self._config.plugins.values())
            pages += [post.file for blog in blogs for post in getattr(blog, "posts", ())]
        return {self.source(file.src_uri): way_out + route_of(file) for file in pages}

    def keep_used_assets(self, files: Files) -> None:
        """Take out the other files that nothing published names, and filter the rest."""
        unused = [file for file in files if self._is_ours(file) and not is_markdown(file.src_uri)]
        withheld = unquote("\n".join(self._withheld))
        pages = [file.page for file in files.documentation_pages() if file.page]
        linked = {path for page in pages for path in self._paths_in(page.content or "", page.url)}
        texts = [self._own_settings(), *(repr(page.meta) for page in pages)]
        written = "\n".join(page.markdown or "" for page in pages)
        for name in sorted(self.removed - self._excluded) if self._site.mount else ():
            if not is_markdown(name) and _is_named(name, written):
                self._report(name, "is excluded, private or part of the plan. A page names it, but it is left out")
        while texts:
            text, texts = unquote("\n".join(texts)), []
            for file in [file for file in unused if file.dest_uri in linked or self._is_wanted(file, text, withheld)]:
                unused.remove(file)
                clean = filtered(raw := file.content_bytes, self._site.team_brain.settings)
                if self._site.mount and self._holds_a_secret(file, raw, is_changed=clean is not raw):
                    is_a_key = is_credential(file.src_uri)
                    self._report(file.src_uri, f"holds a secret, which is {'left out' if is_a_key else 'redacted'}")
                    if is_a_key:
                        files.remove(file)
                        continue
                if clean is not raw:
                    file.content_bytes = clean
                if file.src_uri.endswith(_MAY_NAME_FILES):
                    texts.append(clean.decode(errors="replace"))
        for file in unused:
            files.remove(file)
            if file.src_uri in self._doubtful and file.inclusion.is_included():
                log.info(printable(f"{self.source(file.src_uri)} is left out, since no page names it."))

    def snippet(self, path: str) -> str:
        """The file to read in place of one that a page includes."""
        settings, raw = self._site.team_brain.settings, Path(path).read_bytes()
        if not is_markdown(path):
            return self._copy(path, filtered(raw, settings))
        source = read_bytes(path, raw, settings)
        return self._copy(path, source.text.encode() if source else b"")

    def _is_wanted(self, file: File, published: str, withheld: str) -> bool:
        """A host keeps the files that nothing names, but not one that only private text names."""
        stays = self._site.mount and file.src_uri not in self._doubtful and not _is_named(file.src_uri, withheld)
        return bool(stays) or _is_named(file.src_uri, published)

    def _holds_a_secret(self, file: File, raw: bytes, *, is_changed: bool) -> bool:
        """A binary file with a key's name, such as a keystore, cannot be looked into."""
        if is_changed:
            return bool(scrubber_for(self._site.team_brain.settings.privacy).find(decode(raw)))
        return b"\0" in raw and is_credential(posixpath.basename(file.src_uri))

    def _report(self, src_uri: str, what: str) -> None:
        """A host must not lose in silence what it publishes on purpose. `--strict` fails at a warning."""
        log.warning(printable(f"{self.source(src_uri)} {what}. If that is right, list it in `exclude_docs`."))

    def _is_barred(self, file: File) -> bool:
        """Whether a host's file is private, is excluded, or is a link, which may lead anywhere."""
        brain, path = self._site.team_brain, self.source(file.src_uri)
        is_link = docs_prefix(file.abs_src_path or "", brain.root) != f"{path}/"
        is_excluded = any(matcher(patterns)(path) for patterns in brain.settings.exclusions)
        return is_link or is_excluded or path in brain.resolver.files.withheld

    def _is_listed(self, file: File) -> bool:
        """Whether the host's nav has this page or its folder. Without a `nav` setting, it has every page."""
        folder, slash, _ = file.src_uri.partition("/")
        in_nav = self._config.nav is None or file.src_uri in self._nav or (slash and f"'{folder}/'" in self._nav)
        return bool(in_nav) and file.inclusion.is_included()

    def _unread_page(self, file: File, pages: list[File]) -> Source | None:
        """A host's page that the wiki did not read, such as a generated one that git ignores, if the host shows it."""
        brain, path = self._site.team_brain, self.source(file.src_uri)
        if brain.resolver.files.find(path) == path or self._is_barred(file) or path.endswith(".local.md"):
            return None
        is_shown = self._is_listed(file) or file.inclusion is InclusionLevel.NOT_IN_NAV
        if is_shown or any(_leads_to(page, file) for page in pages if page is not file):
            return read_bytes(path, file.content_bytes, brain.settings)
        if file.inclusion.is_included():
            log.info(printable(f"{path} is left out, since no page names it."))
        return None

    def _is_ours(self, file: File) -> bool:
        return file.src_dir == self._config.docs_dir

    def _keeps_page(self, file: File, loader: Loader, pages: list[File]) -> bool:
        if not self._site.for_team or not self._is_ours(file):
            return self._site.for_team
        record = self._site.brain.resolver.by_path.get(self.source(file.src_uri))
        source, path = loader.page_source(file.src_uri), file.abs_src_path
        if not path:
            return False
        if self._site.mount:
            source = source or self._unread_page(file, pages)
            is_post = self.source(file.src_uri).startswith(self._site.team_brain.settings.blog_folders)
            if not (source or is_post) and self._is_listed(file):
                self._report(file.src_uri, "is private, excluded or unreadable, so it is left out")
        elif source:
            is_ours_to_render = (record and record.kind is not Kind.DOC) or would_stall_mkdocs(source.text)
            source = None if is_ours_to_render else source
        is_kept = source is not None and file.is_documentation_page()
        if source and is_kept:
            file.abs_src_path = self._copy(path, source.text.encode())
        if self._site.mount and not (is_kept and file.abs_src_path == path):
            self._withheld.append(Path(path).read_text(errors="replace"))
        return is_kept

    def _keeps_asset(self, file: File) -> bool:
        # MkDocs never copies an excluded file, and plugins keep their settings in such files, as in `.nav.yml`.
        if not self._is_ours(file) or (file.inclusion.is_excluded() and file.name.startswith(".")):
            return True
        known, path = self._site.team_brain.resolver.files, self.source(file.src_uri)
        if (kind := known.kind(path)) is TargetKind.REPO:  # It may lie behind a linked folder.
            kind = known.kind(known.follow(path) or path)
        # The loader never lists a hidden folder, such as `.well-known`, which `exclude_docs` can let in.
        is_let_in = kind is TargetKind.REPO and file.src_uri.startswith(".") and file.inclusion.is_included()
        if kind is TargetKind.ASSET or is_let_in:
            return True
        is_plan_or_chat = kind is not TargetKind.MISSING and not is_credential(path)
        if not self._site.mount or is_plan_or_chat or self._is_barred(file):
            return False
        if not (is_credential(path) and Target(TargetKind.ASSET, path).is_picture and known.find(path)):
            self._doubtful.add(file.src_uri)
        return True

    def _copy(self, path: str, clean: bytes) -> str:
        """The path of a file with the filtered bytes. Some plugins open a page's file themselves, bypassing MkDocs."""
        if Path(path).read_bytes().replace(b"\r\n", b"\n") == clean:
            return path
        copy = Path(tempfile.mkdtemp(prefix="oxflow-"), Path(path).name)
        weakref.finalize(self, shutil.rmtree, copy.parent, ignore_errors=True)
        copy.write_bytes(clean)
        return str(copy)

    def _paths_in(self, html: str, url: str) -> Iterator[str]:
        """The files of the site that a page's attributes, styles and scripts may lead to."""
        top, folder = urlsplit(self._config.site_url or "/").path, posixpath.dirname(unquote(url))
        for quoted in _QUOTED.findall(html):
            for address in {quoted, *re.split(r"[\s,()]+", quoted)}:  # A `srcset` holds several.
                address = unquote(unescape(address)).removeprefix(self._config.site_url or "")
                path = posixpath.normpath(posixpath.join(folder, address)).removeprefix(top).lstrip("/")
                yield from (path, f"{path}/index.html")

    def _own_settings(self) -> str:
        config, folder = self._config, self._config.theme.custom_dir
        mermaid, scripts = self._site.team_brain.settings.site.mermaid_url, list(map(str, config.extra_javascript))
        named: list[object] = [config.extra_css, scripts, config.extra_templates, config.nav, mermaid]
        named += [dict(config.theme), dict(config.extra), sorted(_FOR_THE_HOST)]
        templates = [path.read_text(errors="replace") for path in Path(folder).rglob("*.html")] if folder else []
        return "\n".join([repr(named), *templates])


def _is_named(src_uri: str, text: str) -> bool:
    """Whether `text` has the file's base name. A script or a template may add the folder at run time."""
    name = posixpath.basename(src_uri)
    return name in text and re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", text) is not None


def _leads_to(page: File, file: File) -> bool:
    """Whether a page names another's file, or links to its address."""
    text, route = page.content_bytes.decode(errors="replace"), route_of(file).rstrip("/")
    links = _QUOTED.findall(text) + _LINKED.findall(text) if posixpath.basename(route) in text else ()
    folder = posixpath.dirname(page.url)
    return _is_named(file.src_uri, text) or any(posixpath.normpath(posixpath.join(folder, it)) == route for it in links)
