import pytest

from oxflow_brain import load
from oxflow_wiki.pages.branding import brand_css
from support import write

BOTH, LIGHT, DARK = (
    ":root, body[data-md-color-scheme]",
    'body:not([data-md-color-scheme="slate"])',
    'body[data-md-color-scheme="slate"]',
)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("```css\n:root { --ox-accent: #b00; }\n```", [f"{BOTH} {{ --ox-accent: #b00; }}"]),
        (
            "```css\n--color-primary: rgb(1, 2, 3);\n```",
            [f"{BOTH} {{ --color-primary: rgb(1, 2, 3); --ox-accent: rgb(1, 2, 3); }}"],
        ),
        (
            "```css\n:root { --ox-bg: #fed }\n@media (prefers-color-scheme: dark) { :root { --ox-bg: #111 } }\n```",
            [f"{LIGHT} {{ --ox-bg: #fed; }}", f"{DARK} {{ --ox-bg: #111; }}"],
        ),
        ('| Name | Value |\n|-|-|\n| Font | `"Inter", serif` |', [f'{BOTH} {{ --ox-font: "Inter", serif; }}']),
        (
            "| Name | Light | Dark |\n|-|-|-|\n| **Primary colour** | #b00 | #f88 |",
            [f"{BOTH} {{ --ox-accent: #b00; }}", f"{DARK} {{ --ox-accent: #f88; }}"],
        ),
        ("```css\n--ox-accent: #b00 !important;\n```", [f"{BOTH} {{ --ox-accent: #b00; }}"]),
        ("| Use | Variable | Value |\n|-|-|-|\n| Links | `--ox-accent` | #b00 |", [f"{BOTH} {{ --ox-accent: #b00; }}"]),
        ("| Role | Name | Hex |\n|-|-|-|\n| Primary | Brick | #b00 |", [f"{BOTH} {{ --ox-accent: #b00; }}"]),
        ("| Name | Value |\n|-|-|\n| Background | url(https://example.com/a.png) |\n| Text | red } * { top: 0 |", []),
    ],
)
def test_branding(tmp_path, text, rules):
    assert brand_css(load(write(tmp_path, {"BRANDING.md": f"# Brand\n\n{text}\n"}))).splitlines() == rules
