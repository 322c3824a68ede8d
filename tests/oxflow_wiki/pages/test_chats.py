"""A full chat in a browser."""

import pytest

from oxflow_hooks.agents.turns import ToolCall, Turn
from oxflow_hooks.capture import mirror
from support import build, write
from support.browser import hosted

LONG = "x" * 300
TURNS = [Turn(prompt=LONG), Turn(reply=f"```\n{LONG}\n```\n\n|a|\n|-|\n|{LONG}|", calls=(ToolCall(command=LONG),))]
MIRRORS = {
    "ours": mirror.render("", mirror.blocks_of(TURNS, (), with_output=False), 10**6),
    "older": f'<div class="message user" style="min-width: 900px"><pre>{LONG}</pre></div>',
}


@pytest.mark.parametrize("kind", MIRRORS)
def test_a_chat_follows_the_dark_scheme_and_fits_a_phone(tmp_path, page, kind):
    files = {"2026-04-20-a-ada.md": "---\nsession_id: s1\n---\n# TL;DR\n\nA.", "html/s1.html": MIRRORS[kind]}
    write(tmp_path / "repo/status/sessions", files)
    page.set_viewport_size({"width": 360, "height": 640})
    page.emulate_media(color_scheme="dark")
    with hosted(build(tmp_path / "repo", tmp_path / "site")) as url:
        page.goto(f"{url}session/2026-04-20-a-ada/chat.html")
        root = page.frame_locator("iframe").locator("html")
        root.get_by_text(LONG).first.wait_for()
        assert root.evaluate("root => root.scrollWidth") <= 360
        color, turned = root.evaluate("root => [getComputedStyle(root).color, getComputedStyle(root).filter]")
        assert (color == "rgb(255, 255, 255)", "invert" in turned) == (kind == "ours", kind == "older")
