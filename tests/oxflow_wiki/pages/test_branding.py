import re

import pytest
from coloraide import Color

from oxflow_brain import load
from oxflow_wiki.pages.branding import brand_css
from support import write
from support.docs_repo import found

BOTH, LIGHT, DARK = (
    ":root, body[data-md-color-scheme]",
    'body:not([data-md-color-scheme="slate"])',
    'body[data-md-color-scheme="slate"]',
)
TABLE = "| Name | Value |\n|-|-|\n"


def branded(root, text):
    return load(write(root, {"BRANDING.md": f"# Brand\n\n{text}\n"}))


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("```css\n:root { --ox-accent: #b00; }\n```", [f"{BOTH} {{ --ox-accent: #b00; }}"]),
        (
            "```css\n--color-primary: rgb(1, 2, 3);\n```",
            [f"{BOTH} {{ --color-primary: rgb(1, 2, 3); --ox-accent: rgb(1, 2, 3); }}"],
        ),
        (
            "```css\n:root { --ox-bg: #fffdf8 }\n@media (prefers-color-scheme: dark) { :root { --ox-bg: #111 } }\n```",
            [f"{LIGHT} {{ --ox-bg: #fffdf8; }}", f"{DARK} {{ --ox-bg: #111; }}"],
        ),
        ('| Name | Value |\n|-|-|\n| Font | `"Inter", serif` |', [f'{BOTH} {{ --ox-font: "Inter", serif; }}']),
        (
            "| Name | Light | Dark |\n|-|-|-|\n| **Primary colour** | #b00 | #f88 |",
            [f"{BOTH} {{ --ox-accent: #b00; }}", f"{DARK} {{ --ox-accent: #f88; }}"],
        ),
        (
            f"## Light\n\n{TABLE}| Accent | #b00 |\n\n## Dark theme\n### Colours\n\n{TABLE}| Accent | #f88 |",
            [f"{BOTH} {{ --ox-accent: #b00; }}", f"{DARK} {{ --ox-accent: #f88; }}"],
        ),
        (
            "## Dark\n```css\n--ox-bg: #111;\n```\n## Shapes\n```css\n--ox-radius: 0;\n```",
            [f"{BOTH} {{ --ox-radius: 0; }}", f"{DARK} {{ --ox-bg: #111; }}"],
        ),
        ("```css\n--ox-accent: #b00 !important;\n```", [f"{BOTH} {{ --ox-accent: #b00; }}"]),
        ("| Role | Name | Hex |\n|-|-|-|\n| Primary | Brick | #b00 |", [f"{BOTH} {{ --ox-accent: #b00; }}"]),
        ("| Name | Value |\n|-|-|\n| Background | url(https://example.com/a.png) |\n| Text | red } * { top: 0 |", []),
    ],
)
def test_branding(tmp_path, text, rules):
    derived = re.compile(rf"{re.escape(DARK)} {{ --ox-accent: #\w{{6}}; }}")
    assert [rule for rule in brand_css(branded(tmp_path, text)).splitlines() if not derived.match(rule)] == rules


@pytest.mark.parametrize("colour", ["#002b5c", "black", "gold", "hsl(340 100% 30%)", "oklch(0.9 0.1 150)"])
def test_one_colour_gives_readable_links_in_both_schemes(tmp_path, colour):
    css = brand_css(branded(tmp_path, f"{TABLE}| Accent | {colour} |"))
    accents = dict(re.findall(r"(.*) { --ox-accent: (.*); }", css))
    for scheme, ground in [(LIGHT, "#f6f7f9"), (DARK, "#1c2027")]:
        assert Color(accents.get(scheme, colour)).contrast(ground) >= 4.5


@pytest.mark.parametrize(
    "row",
    ["Accent | b0003a", "Accent | #b003a", "Text | Deep blue", "Radius | 6", "Font | Inter (bold)", "Link | url(a)"],
)
def test_a_value_that_is_not_css_is_reported_and_ignored(tmp_path, row):
    brain = branded(tmp_path, f"{TABLE}| Logo | An ox |\n| {row} |")
    assert (found(brain), brand_css(brain)) == ([("bad-branding", "BRANDING.md", 6)], "")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("| Name | Value |\n| Accent | #b00 |\n| Font | Georgia |", [3]),
        ("| Name | Light | Dark |\n|-|-|\n| Accent | #b00 | #f88 |", [3]),
        (f"{TABLE}| Accent | #b00 |\n\n| Font | Georgia |", [7]),
        ("| Colour | Value |\n|-|-|\n| Accent | #b00 |\n| Logo | An ox | on grass |", []),
        ("| Font | Use |\n|-|-|\n| Georgia | Letters |\n\nSay this | or that.", []),
        ("```text\n| Accent | #b00 |\n```", []),
    ],
)
def test_a_table_that_markdown_reads_otherwise_is_reported(tmp_path, text, lines):
    assert found(branded(tmp_path, text)) == [("bad-branding", "BRANDING.md", line) for line in lines]


@pytest.mark.parametrize(
    ("rows", "scheme"),
    [
        ("| Background | #101820 | |", LIGHT),
        ("| Background | #101820 | |\n| Text | #f2f2f2 | |", LIGHT),
        ("| Background | navy | |\n| Accent | blue | |", LIGHT),
        ("| Background | | ivory |", DARK),
    ],
)
def test_a_background_against_its_schemes_grain_leaves_every_colour_readable(tmp_path, rows, scheme):
    css = brand_css(branded(tmp_path, f"| Name | Light | Dark |\n|-|-|-|\n{rows}"))
    (rule,) = (line for line in css.splitlines() if line.startswith(scheme))
    colours = dict(re.findall(r"--ox-(\w+): ([^;]+);", rule))
    for ink in ("text", "muted", "accent", "green", "blue", "purple", "amber", "red"):
        assert min(Color(colours[ink]).contrast(colours[ground]) for ground in ("bg", "surface")) >= 4.5, ink
