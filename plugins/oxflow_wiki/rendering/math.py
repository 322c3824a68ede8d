"""Formulas as MathML, which browsers draw with no script and no font of ours."""

from __future__ import annotations

import re
from html import escape, unescape

import nh3

_FORMULA = re.compile(
    r'<span class="math math-(?P<style>inline|display)">(?P<tex>[^<]*+)</span>'
    r'|<pre><code class="language-math">(?P<fenced>[^<]*+)</code></pre>'
)
_LONGEST_TEX = 5000
# A macro that uses another twice doubles at each step.
_DEFINES_A_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|[egx]?def|let|DeclareMathOperator)(?![a-z])")
_MATH_TEXT = re.compile(r"(<mtext[^<>]*+>)(.*?)(?=</mtext>)", re.S)
_MATH_TAGS = {"math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mphantom"}
_MATH_TAGS |= {"mprescripts", "mroot", "mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable"}
_MATH_TAGS |= {"mtd", "mtext", "mtr", "munder", "munderover"}
_MATH_ATTRIBUTES = {"accent", "columnalign", "display", "displaystyle", "fence", "form", "largeop", "linethickness"}
_MATH_ATTRIBUTES |= {"lspace", "mathcolor", "mathvariant", "maxsize", "minsize", "movablelimits", "notation"}
_MATH_ATTRIBUTES |= {"rspace", "scriptlevel", "stretchy", "width"}
_MATHML = nh3.Cleaner(tags=_MATH_TAGS, attributes={"*": _MATH_ATTRIBUTES})


def with_mathml(html: str) -> str:
    return _FORMULA.sub(_formula, html) if 'math"' in html or '"math ' in html else html


def _formula(found: re.Match[str]) -> str:
    """One that cannot be converted is shown as code."""
    tex = unescape(found["tex"] or found["fenced"] or "").strip().strip("`")
    return _to_mathml(tex, is_block=found["style"] != "inline") or f"<code>{escape(tex)}</code>"


def _to_mathml(tex: str, *, is_block: bool) -> str | None:
    if not tex or len(tex) > _LONGEST_TEX or _DEFINES_A_MACRO.search(tex):
        return None
    from latex2mathml.converter import convert  # Slow to import, and few repos have math.

    try:
        # The library lays out `align*`, and not its twin `aligned`.
        mathml = convert(tex.replace("{aligned}", "{align*}"), display="block" if is_block else "inline")
    except Exception:  # Its errors share no base class.
        return None
    # The library escapes nothing, and passes `\href` and `\style` on.
    return _MATHML.clean(_MATH_TEXT.sub(lambda text: text[1] + text[2].replace("<", "&lt;"), mathml))
