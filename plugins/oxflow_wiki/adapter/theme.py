"""Sets Material up for the wiki, and puts its page around our content. What a site's `mkdocs.yml` chooses is kept."""

from __future__ import annotations

import glob
import re
from collections.abc import Callable
from html import escape
from pathlib import Path

import jinja2
import material  # type: ignore[import-untyped]
import mkdocs
from mkdocs.commands.build import get_context
from mkdocs.config.config_options import ExtraScriptValue
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.structure.toc import AnchorLink, TableOfContents
from mkdocs.theme import Theme

from oxflow_brain.support.console import echo
from oxflow_brain.support.errors import OxflowError
from oxflow_wiki.pages.assets import SCRIPT, STYLESHEET, version, versioned
from oxflow_wiki.site import outputs, routes

_LUNR = Path(mkdocs.__file__).parent / "contrib/search/templates/search/lunr.js"
LUNR = outputs.File(f"{routes.ASSETS}lunr.js", _LUNR.read_bytes)

_PARTIALS = str(Path(__file__).parent / "material")
_STOCK_FONTS = {"text": "Roboto", "code": "Roboto Mono"}
_FEATURES = ["content.code.copy"]
_PALETTE = [
    {"media": f"(prefers-color-scheme: {light})", "scheme": scheme, "primary": "custom", "accent": "custom"}
    | {"toggle": {"icon": "material/circle-half-full", "name": name}}
    for light, scheme, name in (
        ("light", "default", "Switch to dark"),
        ("dark", "slate", "Switch to light"),
    )
]
_STOCK_EXTENSIONS = {"toc", "tables", "fenced_code"}
_GITHUB_LIKE = [
    "admonition",
    "footnotes",
    "sane_lists",
    "pymdownx.superfences",
    "pymdownx.magiclink",
    "pymdownx.tasklist",
]
_UNUSED = re.compile(r"assets/(?:javascripts/lunr/|(?:javascripts|stylesheets)/.*\.min\.\w+\.map$)")
_LOOKS = re.compile(r"\.(?:css|m?js|woff2?|[ot]tf|svg|png|jpe?g|gif|webp|avif|ico)$", re.I)
_HEADER_END = re.compile(r'(<nav class="md-header__inner.*?)(<form class="md-header__option"|</nav>)', re.S)
_FIRST_ENTRY = re.compile(r'(<nav class="md-nav md-nav--primary.*?<ul class="md-nav__list"[^<>]*>)(.*?</li>)', re.S)
_NAV_STATE = re.compile(r'(<nav class="md-nav"[^<>]*) aria-expanded="\w+"')  # ARIA allows none on a <nav>.
_FROM_TOP = re.compile(r"""( (?:href|src|action)="|"base": ?")/(?!/)""")
_PLACES = {"the search box": _HEADER_END, "the sidebar": _FIRST_ENTRY, "the content": re.compile("OXFLOW_CONTENT")}

SLOT = re.compile(r"OXFLOW_(TITLE|DESCRIPTION|CANONICAL|CONTENT)(?:<h1>)?")
_INDENT = re.compile(r"(<(pre|textarea)\b.*?</\2>)|\s*\n\s*", re.S)


def is_material(theme: Theme) -> bool:
    return any("material" in Path(folder).parts[-2:] for folder in theme.dirs)


def add_assets(config: MkDocsConfig, mount: str = "") -> None:
    script = ExtraScriptValue(f"{mount}{SCRIPT}?v={version()}")
    script.type = "module"
    config.extra_css = [f"{mount}{STYLESHEET}?v={version()}", *config.extra_css]
    config.extra_javascript = [*config.extra_javascript, script]


def prepare(config: MkDocsConfig) -> None:
    if not is_material(config.theme):
        config.theme = Theme("material", custom_dir=config.theme.custom_dir)
    theme = config.theme
    theme.dirs.insert(1 if theme.custom_dir else 0, _PARTIALS)
    theme.static_templates.discard("sitemap.xml")
    if theme["font"] == _STOCK_FONTS:  # They come from another host.
        theme["font"] = False
    theme["palette"] = theme.get("palette") or _PALETTE
    theme["features"] = theme["features"] or _FEATURES
    theme["icon"] = {"logo": "material/layers-outline", **(theme["icon"] or {})}
    add_assets(config)
    if set(config.markdown_extensions) <= _STOCK_EXTENSIONS:
        config.markdown_extensions += _GITHUB_LIKE
        config.mdx_configs.setdefault("toc", {}).setdefault("permalink", True)
    if search := config.plugins.get("material/search"):  # Ours takes its place.
        search.config["enabled"] = False


def leave_out_own_text(config: MkDocsConfig) -> None:
    """For stakeholders: what a site says around its pages was written for the team. Its looks stay."""
    config.repo_url = config.edit_uri = config.copyright = config.site_description = config.site_author = None
    config.nav, config.extra_templates = None, []
    config.theme.static_templates &= {"404.html", "sitemap.xml"}
    for name in ("social", "alternate", "homepage"):
        config.extra.pop(name, None)


def ask_no_other_host(config: MkDocsConfig) -> None:
    """Material asks Google for its fonts, and GitHub about the repo by name."""
    if _PARTIALS not in config.theme.dirs:
        config.theme.dirs.insert(1 if config.theme.custom_dir else 0, _PARTIALS)
    if "material/privacy" not in config.plugins:  # That one copies the fonts into the site.
        config.theme["font"] = False


def speed_up(theme: Theme, compiled: jinja2.BytecodeCache | None, *, for_team: bool) -> None:
    """Cache compiled templates and list fewer files. MkDocs uses the environment before any plugin event sees it."""
    make_env = theme.get_env

    def get_env() -> jinja2.Environment:
        env = make_env()
        env.loader, env.bytecode_cache = (_VisibleFiles if for_team else _StockTemplates)(theme.dirs), compiled
        env.optimized = False  # As for our own templates.
        return env

    theme.get_env = get_env  # type: ignore[method-assign]


class _VisibleFiles(jinja2.FileSystemLoader):
    def list_templates(self) -> list[str]:
        """MkDocs throws hidden files away, but only after matching each of Material's 14,000 icons against patterns."""
        return sorted({name for top in self.searchpath for name in glob.glob("**", root_dir=top, recursive=True)})


class _StockTemplates(_VisibleFiles):
    """Takes only styles, scripts, fonts and pictures from a site's own theme folder."""

    def __init__(self, dirs: list[str]) -> None:
        super().__init__(dirs)
        stock = (material.__path__[0], mkdocs.__path__[0], _PARTIALS)
        self._stock = _VisibleFiles([folder for folder in dirs if any(map(Path(folder).is_relative_to, stock))])

    def list_templates(self) -> list[str]:
        return sorted({*self._stock.list_templates(), *filter(_LOOKS.search, super().list_templates())})

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        read = super().get_source if _LOOKS.search(template) else self._stock.get_source
        return read(environment, template)


def drop_unused_files(files: Files) -> None:
    """Material's source maps, and the stemmers of its own search."""
    for file in list(files):
        if _UNUSED.match(file.src_uri):
            files.remove(file)


def check(html: str, *, has_own_templates: bool) -> None:
    """Stop if a themed page has no place for one of our parts. A site's own template may leave one out on purpose."""
    for part in (part for part, place in _PLACES.items() if not place.search(html)):
        if not has_own_templates:
            raise OxflowError(f"This Material has no place for {part}. Upgrade oxflow-wiki, or pin mkdocs-material.")
        echo(f"note: The site's own templates have no place for {part}, which is left out.", err=True)


def finish(html: str, search_box: str, sidebar: str, *, keeps_first: bool) -> str:
    """Add our parts to a themed page. Theme templates would not do, since a site's own overrides replace them."""
    html = _HEADER_END.sub(lambda header: header[1] + versioned(search_box) + header[2], html, count=1)
    html = _FIRST_ENTRY.sub(lambda nav: nav[1] + sidebar + nav[2] * keeps_first, html, count=1)
    return _NAV_STATE.sub(r"\1", html)


def relocatable(html: str) -> str:
    """A 404 page that works wherever the site is hosted. Its addresses become relative to a `<base>` that it finds."""
    html = _FROM_TOP.sub(r"\1./", html).replace('new URL("/",location)', 'new URL(".",document.baseURI)')
    script = (Path(__file__).parent / "find-root.js").read_text("utf-8")
    return html.replace("<head>", f'<head><meta charset="utf-8"><script>{script}</script>', 1)


def frame(env: jinja2.Environment, config: MkDocsConfig, nav: Navigation, folder: str) -> str:
    """Material's page as it is in a folder, with a `SLOT` for each thing that differs from page to page."""
    page = Page("OXFLOW_TITLE", File(f"{folder}index.md", None, "", True), config)
    page.markdown, page.content = "", "OXFLOW_CONTENT<h1>"  # Material adds a title to content without an <h1>.
    page.meta = {"title": "OXFLOW_TITLE", "description": "OXFLOW_DESCRIPTION", "hide": ["toc", "path"]}
    page.canonical_url = "OXFLOW_CANONICAL" if config.site_url else None
    page.edit_url = None
    page.toc = TableOfContents([AnchorLink("", "ox-main", 1)])  # Where "Skip to content" leads.
    html = env.get_template("main.html").render(get_context(nav, [], config, page))
    return _INDENT.sub(lambda match: match[1] or "\n", html).lstrip()


def fill(pieces: list[str], page: outputs.Page, content: str, top: str) -> str:
    """Takes a frame that was split at its slots, and the address of the wiki's top."""
    values = {
        "TITLE": escape(page.title.replace("`", "")),
        "DESCRIPTION": escape(page.description or page.title),
        "CANONICAL": escape(top + page.route),
        "CONTENT": content,
    }
    return "".join(values[piece] if number % 2 else piece for number, piece in enumerate(pieces))
