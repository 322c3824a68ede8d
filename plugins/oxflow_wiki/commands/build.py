"""The commands that make a site: `build`, `serve`, and `key` for its lock."""

from __future__ import annotations

import signal
from pathlib import Path

import click

from oxflow_brain.profiles import PROFILES
from oxflow_brain.settings import load_settings
from oxflow_brain.support.console import echo, root_argument

_KEY_ADVICE = """
Keep this key in the team's password manager: GitHub never shows a secret again. Then:
  gh secret set OXFLOW_WIKI_KEY    (paste the key)
  git commit --allow-empty -m "Lock the wiki" && git push
Readers open the site and paste the key. Share it through the password manager, which can then fill it in."""


@click.command("build")
@root_argument
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Where the site goes. Default: ROOT/site.")
@click.option("--site-url", metavar="URL", help="Where the site will be published, for its sitemap.")
@click.option("--profile", type=click.Choice(PROFILES), help="Who the site is for. Default: team.")
@click.option("--strict", is_flag=True, help="Fail on any error or warning in the files.")
@click.option("--no-cache", is_flag=True, help="Reuse nothing from earlier builds.")
@click.option(
    "--lock/--no-lock",
    default=None,
    help="Encrypt the site with the key in OXFLOW_WIKI_KEY. Only --no-lock unlocks a folder that is locked.",
)
def build_command(
    root: Path | None,
    out: Path | None,
    site_url: str | None,
    profile: str | None,
    strict: bool,
    no_cache: bool,
    lock: bool | None,
) -> None:
    """Build the wiki of a repo, with or without an mkdocs.yml.

    A build that fails leaves the previous site in place.
    """
    if site_url and not site_url.startswith(("https://", "http://")):
        raise click.BadParameter("must start with https://", param_hint="--site-url")

    from oxflow_wiki.adapter import runner

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As with Ctrl-C, the draft is then deleted.
    options = {"site_url": site_url or None, "strict": strict or None}
    echo(runner.build(load_settings(root), out, profile, cache=not no_cache, lock=lock, **options))


@click.command("serve")
@root_argument
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True, metavar="N", help="The port.")
@click.option("--profile", type=click.Choice(PROFILES), help="Who the site is for. Default: team.")
def serve_command(root: Path | None, port: int, profile: str | None) -> None:
    """Serve the wiki of a repo on 127.0.0.1, and reload it when a file changes."""
    from oxflow_wiki.adapter import runner

    runner.serve(load_settings(root), port, profile=profile)


@click.command("key")
def key_command() -> None:
    """Print a new key for a locked site.

    Only the key goes to standard output, and it is stored nowhere.
    """
    from oxflow_wiki.locking import new_key

    echo(new_key())
    echo(_KEY_ADVICE, err=True)
