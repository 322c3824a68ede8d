"""Settings for the wiki and for publishing it."""

from dataclasses import dataclass
from typing import Literal

from oxflow_brain.settings.repo import require_web_address
from oxflow_brain.settings.schema import setting


@dataclass(frozen=True)
class Site:
    name: str | None = setting(None, "The wiki's name. Default: the README's title, else the folder's name.")
    url: str | None = setting(None, "Where the wiki is published, for the sitemap and for links in text.")
    source_url: str | None = setting(None, "The docs repo's web address, for source links. Default: its `origin`.")
    mermaid_url: str = setting(
        "https://unpkg.com/mermaid@11.17.2/dist/mermaid.min.js",
        "Where a page with a diagram gets Mermaid: a web address, or a path in the site. Empty shows diagrams as text.",
    )
    max_mb: float = setting(900, "The site's size budget. The oldest chat mirrors beyond it are left out.", minimum=0)

    def __post_init__(self) -> None:
        require_web_address("url", self.url)
        require_web_address("source_url", self.source_url)


@dataclass(frozen=True)
class Publish:
    public_profile: Literal["team", "stakeholder"] | None = setting(
        None, "The profile that may go on a public Pages site although the repo is private."
    )
