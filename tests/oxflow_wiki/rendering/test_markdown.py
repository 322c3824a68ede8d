import pytest

from oxflow_wiki.rendering.markdown import to_html
from support.site import Html


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("- a\n  - b", "<li>a\n<ul>\n<li>b</li>"),
        ("Steps:\n- one", "<p>Steps:</p>\n<ul>"),
        ("Text\n| a |\n|---|\n| 1 |", "<td>1</td>"),
        ("~~old~~", "<del>old</del>"),
        ("Put it in <project>/src.", "&lt;project&gt;/src"),
        ("<project>\n**bold**", "&lt;project&gt;\n<strong>bold</strong>"),
        ("List<Item> and `Map<K, V>`", "List&lt;Item&gt; and <code>Map&lt;K, V&gt;</code>"),
        ('<frozen reason="x">\n## Intent\n- a\n</frozen>', "<h2>Intent</h2>\n<ul>\n<li>a"),
        ("```\n<project>\n```", "<code>&lt;project&gt;\n</code>"),
        ("{{ name }} {% raw %}", "{{ name }} {% raw %}"),
        ("<details><summary>More</summary>\n\n*a*\n\n</details>", "<summary>More</summary>\n<p><em>a</em></p>"),
        ('!!! warning "Mind"\n    The *gap*.', '-warning">\n<p><strong>Mind</strong></p>\n<p>The <em>gap</em>.</p>'),
        ("!!! note\n\n    !!! tip\n        Inner", '-note">\n<blockquote class="markdown-alert-tip">\n<p>Inner'),
        ('=== "pip"\n\n    ```sh\n    pip\n    ```', '<strong>pip</strong></p>\n<pre><code class="language-sh">pip'),
        ("```\n!!! note\n    code\n```", "<code>!!! note\n    code"),
    ],
)
def test_reads_as_on_github(markdown, html):
    assert html in to_html(markdown)


@pytest.mark.parametrize(
    "markdown",
    ["<span><div></span></div>" * 400, "<pre><code>" * 400, "<li><dd>" * 400, "!!! note\n\n    " + "> " * 400 + "a"],
    ids=["crossed", "unclosed", "items", "admonition"],
)
def test_nesting_that_would_stall_the_sanitiser_is_shown_as_text(markdown):
    assert [tag for tag, _ in Html(to_html(markdown)).tags] == ["pre", "code"]


def test_many_tags_that_html_lets_stay_open_are_no_nesting():
    assert to_html('<a name="x"/><p>One<br><li>Two\n\n' * 400).count("<li>") == 400


def test_a_wrapper_tag_is_not_shown():
    assert Html(to_html("<frozen>\nKept.\n</frozen>")).text == "Kept."


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        "[a][b]\n\n[b]: data:text/html,x",
        "<javascript:alert(1)>",
        '<a href=" jav&#x09;ascript:alert(1)">a</a>',
        '<iframe src="https://example.com"></iframe>',
        "<svg onload=alert(1)>",
        "<style>body { display: none }</style>",
        '<div style="position:fixed" class="md-header" data-ox="search" id="__config">a</div>',
        '<form action="https://example.com"><input type="password"></form>',
        "[^__config]: a footnote",
    ],
)
def test_nothing_can_run_or_restyle_the_page(markdown):
    for tag, attributes in Html(to_html(markdown)).tags:
        assert tag in ("p", "a", "img", "div", "input", "sup")
        assert attributes in ({}, {"src": "x"}) or attributes["class"].startswith("footnote-")
        assert "id" not in attributes
