"""Obsidian's and Google Docs' Markdown, math, and the rest of what GitHub shows."""

import pytest

from oxflow_brain import load
from oxflow_brain.markdown import Document
from oxflow_brain.queries.search.indexing import entries_of
from oxflow_wiki.rendering.markdown import to_html
from support import write
from support.site import Html, Wiki

VAULT = {
    ".obsidian/app.json": "{}",
    "files/bed plan.png": b"\x89PNG\r\n\x1a\n\0\0",
    "files/clip.mp4": b"\0\0\0 ftyp",
    "AGENTS.md": "# Rules\n",
    "notes/queue.md": "---\naliases: [Job line]\n---\n# Queue\n\nIntro.\n\n## Limits\n\nTen jobs. ^a1b2c3\n\n"
    "<private>Hush.</private>\n\n## in/out {#io}\n\nBoth ways, ![[use]].\n",
    "notes/hidden.md": "---\nprivate: true\n---\n# Hidden\n\nHush.\n",
}


@pytest.fixture
def body(tmp_path):
    def render(text):
        html = Wiki(tmp_path, VAULT | {"notes/use.md": f"# Use\n\n{text}\n"})["doc/notes/use/"]
        return html[html.index('class="ox-text"') : html.index("<nav", html.index('class="ox-text"'))].replace(
            "../../../", "/"
        )

    return render


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("[[queue#Limits]]", {"queue › Limits": "/doc/notes/queue/#limits"}),
        ("[[queue#in/out|rules]]", {"rules": "/doc/notes/queue/#inout"}),
        ("[[queue#^a1b2c3]]", {"queue": "/doc/notes/queue/#%5Ea1b2c3"}),
        ("[[job line]]", {"job line": "/doc/notes/queue/"}),
        ("[[#Top]]", {"Top": "/doc/notes/use/#top"}),
        ("| a |\n|---|\n| [[queue\\|it]] |", {"it": "/doc/notes/queue/"}),
        ("[[bed plan.png]]", {"bed plan.png": "/assets/files/files/bed%20plan.png"}),
        ("[[hidden]] [[../AGENTS.md]] `[[queue]]`", {}),
        ("Ask ada@example.com, not git@example.com:a/b.", {"ada@example.com": "mailto:ada@example.com"}),
        ('<video src="https://example.com/a.mp4"></video>', {"Video": "https://example.com/a.mp4"}),
    ],
)
def test_links(body, text, links):
    assert Html(body(text)).links == links


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("![[bed plan.png]]", 'src="/assets/files/files/bed%20plan.png"'),
        ("![[Bed Plan.png|300]]", '<img width="300"'),
        ("![Plan|300](../files/bed%20plan.png)", '<img width="300"'),
        ("![[clip.mp4]]", '<video src="/assets/files/files/clip.mp4"'),
        ('<video controls>\n<source src="../files/clip.mp4">\n</video>', '<video src="/assets/files/files/clip.mp4"'),
        ("## Build {#epic-1:-build}", '<h2 id="epic-1:-build"><a id="build"></a>Build<'),
        ("## GET /users/{id}", "GET /users/{id}"),
        ("## :rocket: Launch", '<h2 id="rocket-launch">'),
        (
            "> [!faq]- Why *so*?\n> Because.",
            '<details><summary class="markdown-alert-title">Why <em>so</em>?</summary>',
        ),
        ("> [!info]\n> a", '<div class="markdown-alert-title">Info</div>\n<p>a</p>'),
    ],
)
def test_blocks(body, text, html):
    assert html in body(text)


@pytest.mark.parametrize(
    ("embed", "shown", "left_out"),
    [
        ("queue#Limits", "queue", "Ten jobs."),
        ("hidden", "(not published)", "Hush"),
    ],
)
def test_an_embedded_note_is_only_named(body, embed, shown, left_out):
    text = Html(body(f"![[{embed}]]")).text
    assert shown in text
    assert left_out not in text


def test_stakeholders_get_no_text_through_an_embed(tmp_path):
    files = {"decisions/0001-a.md": "# A\n\nStatus: accepted\n\n![[plans]] ![[plans#B]]", "plans.md": "## B\n\nHush."}
    assert "Hush" not in Wiki(tmp_path, files, profile="stakeholder")["decision/001/"]


def test_escaped_brackets_are_brackets_as_on_github():
    assert Html(to_html(r"Point \(a\), \[x^2\] and \(in C:\Users\).")).text == r"Point (a), [x^2] and (in C:\Users)."


def test_a_block_id_is_an_anchor_in_a_vault_and_text_elsewhere(tmp_path):
    text = "Set it to ^start\n\n- One. ^a1\n- Two ^x\n  go on\n\n```\ngrep ^b2\n```"
    files = {"a.md": text, "README.md": "[[a#^a1]] [[a#^start]] [[a#^b2]]"}
    assert "Set it to ^start One. ^a1 Two ^x go on grep ^b2" in Html(Wiki(tmp_path, files)["doc/a/"]).text
    html = Wiki(tmp_path, {".obsidian/app.json": "{}"})["doc/a/"]
    assert "Set it to One. Two ^x go on grep ^b2" in Html(html).text
    assert all(f'id="{id_}"' in html for id_ in ("^a1", "^start"))
    assert [finding.cause for finding in load(tmp_path).findings] == ["a.md has no `#^b2`."]


def test_the_bar_of_a_wiki_link_does_not_end_a_cell(body):
    html = body("| Page | Holds |\n|---|---|\n| [[queue|Line]] | ferns |\n\n`| [[a|b]] |`")
    assert Html(html).links == {"Line": "/doc/notes/queue/"}
    assert "Line ferns | [[a|b]] |" in Html(html.replace("</td>", " ")).text


def test_excerpts_show_a_wiki_link_as_its_page_does(tmp_path):
    text = "See [[queue#Limits]], [[queue|it]] and `[[ -f x ]]`."
    wiki = Wiki(tmp_path, VAULT | {"notes/use.md": f"# Use\n\n{text}"})
    for route in ("doc/notes/queue/", "docs/", "registry.json", "backlinks.json"):
        assert "See queue › Limits, it and [[ -f x ]]." in wiki[route]


def test_search_holds_a_wiki_link_as_its_page_shows_it(tmp_path):
    text = '---\nup: "[[queue|Home]]"\n---\n# Use\n\n## On [[queue]]\n\nSee [[queue|the line]] and `[[ -f x ]]`.'
    [(entry, *_)] = entries_of(load(write(tmp_path, VAULT | {"notes/use.md": text})).records["doc/notes/use"])
    assert entry.text.split("\n")[-4:] == ["On queue", "See the line and [[ -f x ]].", "", "notes · Home"]


@pytest.mark.parametrize(
    "text",
    [
        "$x*y*z$",
        "$`x`$",
        "$$\nx^2\n$$",
        "```math\nx^2\n```",
        "From $5-$10, as $x$.",
        "$2x + 1$",
        "$$2x$$, 3 times",
        "$2 log x$",
        "$3 \\cdot x$",
    ],
)
def test_math_becomes_mathml(text):
    html = to_html(text)
    assert html.count("<math") == 1
    assert "<mi>x</mi>" in html


@pytest.mark.parametrize(
    "text",
    [
        "$5-$10 or $5 and $10",
        "$$5 and $$6",
        "$HOME/$USER",
        "Plans cost $10/month or 100$/year.",
        "Pay $5 or 6$.",
        "$10/月 100$/年",
        "${A}/${B}",
        "US$5, 10$",
        "at <time>",
        "12:30:45 a:b:c",
        "node ^18",
        ":no_such:",
    ],
)
def test_text_that_only_looks_like_syntax_stays(text):
    assert Html(to_html(text)).text == text


@pytest.mark.parametrize(
    "tex", [r"\text{<img src=x onerror=a()>}", r"\href{javascript:a()}{b}", r"\style{position:fixed}{b}", r"\frac{1}{"]
)
def test_a_formula_cannot_run_or_break_the_page(tex):
    for tag, attributes in Html(to_html(f"$${tex}$$")).tags:
        assert tag.startswith("m") or tag in ("p", "code")
        assert set(attributes) <= {"display"}


def test_emoji_codes_and_rare_tags():
    html = to_html(
        ':tada::+1: `:tada:` <ruby>字<rt>ji</rt></ruby> a<wbr>b <time datetime="2026">now</time> <dfn>x</dfn>'
    )
    assert html.startswith("<p>🎉👍 <code>:tada:</code>")
    assert [tag for tag, _ in Html(html).tags][2:] == ["ruby", "rt", "wbr", "time", "dfn"]


def test_footnotes_come_last_in_order_of_use_and_link_back():
    html = to_html("[^a]: First written.\n\n[^c]: Unused.\n\n[^d]:\n\n[^b]: First used.\n\nOne[^B], two[^a].\n\nEnd.")
    assert Html(html).text.replace("↩\ufe0e ", "").startswith("One1, two2. End. First used. First written.")
    assert "Unused" not in html
    assert 'id="fnref-1"><a href="#fn-1">' in html
    assert 'href="#fnref-1"' in html


def test_titles_and_summaries_hold_no_syntax():
    document = Document("## **Build** {#build}\n\n> [!summary] Use it\n> We use $a*b*c$.\n")
    assert (document.opening.title, document.blocks[0].text, document.summary) == ("Build", "Build", "We use a*b*c.")


def test_a_page_that_is_stable_says_so_and_is_not_called_accepted(tmp_path):
    wiki = Wiki(tmp_path, {"knowledge/rates.md": "---\nstatus: stable\n---\n# Rates\n\nText."})
    assert "Status: stable" in Html(wiki["knowledge/rates/"]).text
    assert "Accepted" not in Html(wiki["knowledge/rates/"]).text + Html(wiki["knowledge/"]).text


@pytest.mark.parametrize("prices", ["From $5 to $10. US$5 or CA$7.", "$1, $2, $3, A$4, B$5 and C$6."])
def test_prices_stay_text_on_a_page_that_has_a_formula(prices):
    html = to_html(f"{prices} So $x^2$ grows.")
    assert (html.count("<math"), prices in html) == (1, True)
