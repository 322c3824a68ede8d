import pytest

from support.site import Html, Wiki, recap

pytestmark = pytest.mark.slow

PNG = b"\x89PNG\r\n\x1a\n\0\0"
REPO = {
    "oxflow.toml": '[site]\nsource_url = "https://git.example.com/docs"',
    "epics.md": "## Epic 8: Export\n\n### Story 8.2: As CSV\n\nStatus: done\n",
    "decisions/0003-use-ltree.md": "---\nstatus: accepted\n---\n# Use ltree\n",
    "status/sessions/2026-04-20-export-ada.md": recap(session_id="3f2a9c1e-77aa"),
    "specs/Q & A.md": "# Questions\n",
    "specs/hidden.md": "---\nprivate: true\n---\n# Hidden\n",
    "specs/chart.png": PNG,
    "specs/unused.png": PNG,
    "specs/page.html": "<script>alert(1)</script>",
    "specs/active.svg": '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>',
    "specs/notes.txt": "Open. <private>Closed.</private>",
}


@pytest.fixture
def wiki(tmp_path):
    return lambda text: Wiki(tmp_path, REPO | {"specs/page.md": f"# Page\n\n{text}\n"})


@pytest.fixture
def body(wiki):
    def render(text):
        html = wiki(text)["doc/specs/page/"].replace("../../../", "/")
        return html[html.index('class="ox-text">') : html.index("<nav", html.index('class="ox-text"'))]

    return render


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("Epic 8 and **Story 8.2**.", {"Epic 8": "/epic/8/", "Story 8.2": "/story/8.2/"}),
        ("See ADR-003, not ADR-004.", {"ADR-003": "/decision/003/"}),
        ("Chat 3f2a9c1e-77aa did it.", {"3f2a9c1e-77aa": "/session/2026-04-20-export-ada/"}),
        ("[[Q & A|the questions]]", {"the questions": "/doc/specs/Q%20%26%20A/"}),
        ("[it](../decisions/0003-use-ltree.md#context)", {"it": "/decision/003/#context"}),
        ("`Epic 8` and `decisions/0003-use-ltree.md`", {}),
        ("```\nEpic 8\n```", {}),
        ("[Epic 8](https://example.com)", {"Epic 8": "https://example.com"}),
        ("(https://example.com/ADR-003?a=1&b=(2)).", dict([["https://example.com/ADR-003?a=1&b=(2)"] * 2])),
        ("www.example.com, then", {"www.example.com": "https://www.example.com"}),
        ("[secret](hidden.md) [gone](gone.md)", {"secret": None, "gone": None}),
        ("[page](page.html)", {"page": "/assets/files/specs/page.html.txt"}),
        ("[folder](../decisions)", {"folder": "https://git.example.com/docs/blob/HEAD/decisions"}),
        ("![Badge](https://example.com/badge.svg)", {"Badge": "https://example.com/badge.svg"}),
    ],
)
def test_links(body, text, links):
    assert Html(body(text)).links == links


def test_a_path_in_knowledge_delta_is_a_link_even_as_code(body):
    html = Html(body("## Knowledge delta\n\n`decisions/0003-use-ltree.md`"))
    assert html.links["decisions/0003-use-ltree.md"] == "/decision/003/"


def test_a_reference_carries_its_status_and_title(body):
    assert 'data-status="accepted" title="Use ltree (accepted)">ADR-003' in body("ADR-003")


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("![A](chart.png)", ["/assets/files/specs/chart.png"]),
        ("[![A](chart.png)](https://example.com/)", ["https://example.com/"]),
        ("![A](active.svg)", []),
    ],
)
def test_an_image_leads_to_itself_unless_it_is_in_a_link_or_could_run_script(body, text, addresses):
    assert [attributes["href"] for tag, attributes in Html(body(text)).tags if tag == "a"] == addresses


def test_headings_get_githubs_ids_below_the_title(body):
    html = Html(body("# What's `new`?\n## Größe\n# What's `new`?"))
    headings = [(tag, attributes["id"]) for tag, attributes in html.tags if tag[0] == "h"]
    assert headings == [("h2", "whats-new"), ("h3", "größe"), ("h2", "whats-new-1")]


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("```python\ndef f(): ...\n```", '<span class="k">def</span>'),
        ("```nosuch\na < b\n```", "a &lt; b"),
        ("```mermaid\ngraph TD; A-->B\n```", 'data-ox="mermaid"'),
        ("- [x] a", '<input type="checkbox" disabled checked aria-label="Done">'),
        ("## `__config`", '<h2 id="__config-">'),
        ("a <input>", '<input type="checkbox" disabled'),
        ("> [!TIP]\n> a", '<p class="ox-alert-title">Tip</p>'),
        ("![A](active.svg)", 'src="data:image/svg+xml;base64,'),
    ],
)
def test_blocks(body, text, html):
    assert html in body(text)


def test_a_page_does_not_grow_by_a_drawings_size_at_every_use(tmp_path):
    drawing = f'<svg onload="go()">{" " * 1_000_000}</svg>'
    page = Wiki(tmp_path, {"a.svg": drawing, "a.md": "# A\n\n" + "![A](a.svg)" * 100})["doc/a/"]
    assert len(page) < 25_000_000


def test_only_the_files_that_a_page_uses_are_copied_and_text_is_filtered(wiki):
    site = wiki("![Chart](chart.png) [notes](notes.txt)")
    assert 'src="../../../assets/files/specs/chart.png"' in site["doc/specs/page/"]
    copied = {file.route.rpartition("/")[2]: file.content() for file in site.renderer.site.attachments.files()}
    assert copied == {"chart.png": PNG, "notes.txt": b"Open. "}
