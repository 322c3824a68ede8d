"""What a reader sees first, in a real browser."""

import pytest
from playwright.sync_api import expect

from support import build, write
from support.browser import hosted
from support.site import recap

PHONE = {"width": 360, "height": 640}
LONG = "research/2026-03-01-a-very-long-name-that-goes-on-and-on-and-on-well-past-the-edge-of-a-phone.md"
FORMULA = " + ".join(f"x_{n}^2" for n in range(40))
FILES = {
    LONG: "---\nstatus: draft\n---\n# Long\n",
    "notes.md": f"# Notes\n\nSee {LONG} and `{LONG}`.\n\nSo ${FORMULA}$ holds.\n\n$${FORMULA}$$\n\n- ${FORMULA}$\n",
    "status/sessions/2026-03-10-a-ada.md": recap(files=f"- src/{'deeply/' * 20}a.py", delta=f"- {LONG}"),
    "README.md": "# Shop\n",
    **{f"guides/page-{n:02}.md": f"# Page {n}\n" for n in range(40)},
}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with hosted(build(write(tmp_path_factory.mktemp("repo"), FILES), tmp_path_factory.mktemp("site"))) as address:
        yield address


@pytest.mark.parametrize("route", ["doc/notes/", "session/2026-03-10-a-ada/"])
def test_linked_paths_and_formulas_do_not_slide_a_phones_page_sideways(url, page, route):
    page.set_viewport_size(PHONE)
    page.goto(url + route)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize(("route", "entry"), [("health/", "Health"), ("doc/guides/page-35/", "Documents")])
def test_a_phones_drawer_opens_at_the_current_page(url, page, route, entry):
    page.set_viewport_size({"width": 360, "height": 480})
    page.goto(url + route)
    current = page.locator(".ox-sidebar [aria-current]", has_text=entry)
    expect(current).to_be_attached()
    page.locator(".md-header [for=__drawer]").click()
    expect(current).to_be_in_viewport(ratio=1)


def test_the_graph_around_an_epic_has_it_in_the_middle_of_the_first_screen(example_url, page):
    page.goto(f"{example_url}graph/?focus=epic/1")
    expect(page.locator(".ox-node[aria-current]")).to_be_in_viewport(ratio=1)
    left, _, right = page.locator(".ox-column").evaluate_all("all => all.map(column => column.children.length)")
    assert min(left, right) > max(left, right) / 2
