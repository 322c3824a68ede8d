"""`oxflow-wiki key`."""

import click

from oxflow_brain.support.console import echo

_ADVICE = """
Keep this key in the team's password manager: GitHub never shows a secret again. Then:
  gh secret set OXFLOW_WIKI_KEY    (paste the key)
  git commit --allow-empty -m "Lock the wiki" && git push
Readers open the site and paste the key. Share it through the password manager, which can then fill it in."""


@click.command("key")
def command() -> None:
    """Print a new key for a locked site.

    Only the key goes to standard output, and it is stored nowhere.
    """
    from oxflow_wiki.locking.keys import new_key

    echo(new_key())
    echo(_ADVICE, err=True)
