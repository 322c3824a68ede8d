"""What the commands that publish chats share."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import click

from oxflow_brain.settings import Settings, load_settings
from oxflow_brain.settings.console import open_settings
from oxflow_brain.support.console import echo
from oxflow_brain.support.errors import OxflowError
from oxflow_hooks import archive
from oxflow_hooks.agents.transcript import starting_folder
from oxflow_hooks.runtime import consent
from oxflow_hooks.sharing.clone import Clone
from oxflow_hooks.sharing.sending import policy

author_option = click.option("--author", metavar="HANDLE", help="Whose chat it is. Default: your handle.")
no_model_option = click.option(
    "--no-model", is_flag=True, help="Ask no model: the recap only quotes the transcript, and can be upgraded later."
)


def settings_for(root: Path | None, transcript: Path | None) -> Settings:
    """Given a docs repo, prefer the settings of a code repo that points at it: scrubbing needs its patterns."""
    settings = open_settings(root)
    if settings.repo == settings.docs_root:
        ran_in = starting_folder(transcript) if transcript else ""
        for place in filter(Path.is_dir, (Path(ran_in), Path.cwd())):
            with suppress(OxflowError):
                code = load_settings(near=place)
                if code.docs_root == settings.docs_root != code.repo:
                    return code
    return settings


def take_as_consent(settings: Settings) -> None:
    """Publishing a chat by hand counts as `install`, unless this person has left with `uninstall`."""
    if not (consent.is_given(settings) or consent.is_withdrawn(settings)):
        consent.give(settings)
        echo("From now on, this repo's hooks capture your chats too. `oxflow-hooks uninstall` stops that.", err=True)


def disclosure(settings: Settings, handle: str, *, use_model: bool = True) -> str:
    """The notice of what a capture will publish, and where."""
    commit, push = policy(settings)
    if push and (remote := Clone(settings.docs_root).remote):
        fate = f"committed and pushed for you, to the default branch of {remote}"
    else:
        fate = "committed for you, and go out with your own next push" if commit else "left for your next commit"
    lines = [
        "What will be published of each chat, with secrets and <private> parts removed:",
        f"  A recap and a page with the full chat, in {settings.docs_root} and its wiki.",
        f"  They are {fate}.",
        f"  The transcript, archived as {archive.address(settings, handle, 'YYYY-MM', 'ID')}",
    ]
    if use_model and settings.capture.model:
        lines.append(f"Each summary is one call on your own Claude plan ({settings.capture.model}) or Codex login.")
    if consent.looks_first():
        lines.append("Look first is on, so all of it waits on this machine for `oxflow-hooks release`.")
    else:
        lines.append("To see each chat before it is published, run `oxflow-hooks look-first on`.")
    return "\n".join(lines)
