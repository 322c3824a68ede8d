"""Markdown to safe HTML, as GitHub shows it."""

from __future__ import annotations

import re
from html import escape, unescape

import nh3

from oxflow_brain.markdown.parser import alert_for, blank_code, has_raw_html, parse_html
from oxflow_brain.reading.rules import MAX_NESTING

_TAGS = frozenset(
    {"a", "abbr", "b", "blockquote", "br", "caption", "center", "cite", "code", "dd", "del", "details", "div", "dl"}
    | {"dt", "em", "figcaption", "figure", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "i", "img", "input", "ins", "kbd"}
    | {"li", "mark", "ol", "p", "picture", "pre", "q", "s", "samp", "small", "span", "strike", "strong", "sub"}
    | {"summary", "sup", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "tt", "u", "ul", "var"}
    | {"bdo", "dfn", "rp", "rt", "ruby", "wbr"}
)
# These are tags only where the text closes them: `<time>` is as often a placeholder.
_IF_CLOSED = frozenset({"time", "video"})
_CELL = {"align", "colspan", "rowspan", "style"}
_ATTRIBUTES = {
    "*": {"align", "class", "dir", "id", "lang", "title"},
    "a": {"href", "name"},
    "details": {"open"},
    "img": {"alt", "height", "src", "width"},
    "input": {"checked"},
    "ol": {"start"},
    "source": {"media", "src", "srcset"},
    "time": {"datetime"},
    "video": {"height", "src", "width"},
    "td": _CELL,
    "th": _CELL,
}
# Without raw HTML, only an address with an unusual scheme, an id or a callout's title could be unsafe.
_MAY_BE_UNSAFE = re.compile(r'<(?:(?:a href|img src)="(?!https?://|[^:"]*+")|a id=|div|details)')
_PARSER_CLASS = re.compile(r"(?:language|markdown-alert|footnote|math math)-\S+")

_NAME = rf"(?!(?:{'|'.join(sorted(_TAGS))}|source|font)[\s/>]|input disabled)([a-z][\w:-]*+)"
_UNKNOWN_AT_LINE_START = re.compile(rf"\n[ \t>*+-]*+(?=</?{_NAME})", re.I)
_LINE_START = "\ufdd0"  # No text holds this noncharacter.
# Nine tags in ten are among the first few, which spares a slow walk through the whole list.
_UNKNOWN = re.compile(rf"<(/?+)(?!(?-i:li|p|td|strong|code|ul|tr)>){_NAME}([^<>]*+>)?", re.I)
_CLOSING = re.compile(r"</([\w:-]++)>")
_ALWAYS_SHOWN = frozenset({"script", "style", "iframe", "textarea"})

_MAY_STAY_OPEN = {"a", "br", "hr", "img", "input", "p", "li", "caption", "tbody", "tfoot", "thead", "tr", "td", "th"}
_MAY_STAY_OPEN |= {"rp", "rt", "wbr"}
_NESTS = {*_TAGS, *_IF_CLOSED, "font"} - _MAY_STAY_OPEN
_NESTING = re.compile(rf"<(/?+)(?!(?:p|li|td|tr)>)({'|'.join(sorted(_NESTS))})(?=[\s/>])", re.I)
_DEEPEST = 3 * MAX_NESTING
_ADMONITION = re.compile(r'^(?:(?:!!!|\?\?\?\+?) +([\w-]+)[\w -]*+|=== +(?="))(?:"(.*)")?[ \t]*+$', re.M)
_DEEPEST_ADMONITION = 4
_FOOTNOTE_MARK = re.compile(r'<sup class="footnote-reference"><a href="#([^"]*)">\d+</a></sup>')
_FOOTNOTE = re.compile(
    r'<div class="footnote-definition" id="([^"]*+)"><sup class="footnote-definition-label">\d+</sup>'
    r"(.*?)(?:(?:^|(?<=</sup>))</div>\n|\Z)",
    re.S | re.M,
)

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


def _allowed_value(_tag: str, attribute: str, value: str) -> str | None:
    if attribute == "class":
        return value if _PARSER_CLASS.fullmatch(value) else None
    # The theme's scripts and ours find their elements by such ids.
    return None if attribute in ("id", "name") and value.startswith(("__", "ox-")) else value


_CLEANER = nh3.Cleaner(
    tags={*_TAGS, *_IF_CLOSED, "source"},
    attributes=_ATTRIBUTES,
    attribute_filter=_allowed_value,
    filter_style_properties={"text-align"},
    link_rel=None,
    url_schemes={"http", "https", "mailto", "tel"},
)


def to_html(text: str) -> str:
    """A placeholder such as `<project>` stays visible, and a tag that only wraps Markdown is dropped."""
    html = _sanitised(text)
    return _FORMULA.sub(_formula, html) if 'math"' in html or '"math ' in html else html


def _sanitised(text: str) -> str:
    if not _has_admonitions(text) and not has_raw_html(text):
        html = _with_footnotes_last(parse_html(text))
        return _CLEANER.clean(html) if _MAY_BE_UNSAFE.search(html) else html
    # At the start of a line, an unknown tag would open an HTML block and leave the Markdown below it unread.
    prepared = _as_alerts(_UNKNOWN_AT_LINE_START.sub(rf"\g<0>{_LINE_START}", f"\n{text}")[1:])
    html = _with_footnotes_last(parse_html(prepared))
    wrappers = set(_CLOSING.findall(text)) - _ALWAYS_SHOWN
    html = _UNKNOWN.sub(lambda tag: _unknown_tag(tag, wrappers), html).replace(_LINE_START, "")
    is_too_deep = (text.count("<") > MAX_NESTING or _has_admonitions(text)) and _is_too_deep(html)
    return f"<pre><code>{escape(text)}</code></pre>" if is_too_deep else _CLEANER.clean(html)


def _with_footnotes_last(html: str) -> str:
    """As on GitHub: at the end, in the order of their first use, linked back, and only those that are used."""
    if 'class="footnote-definition"' not in html:
        return html
    notes = {name.casefold(): note for name, note in reversed(_FOOTNOTE.findall(html))}
    numbers: dict[str, int] = {}
    used: list[str] = []

    def refer(reference: re.Match[str]) -> str:
        if (name := reference[1].casefold()) not in notes:
            return reference[0]
        way_back = ""
        if name not in numbers:
            used.append(name)
            numbers[name] = len(used)
            way_back = f' id="fnref-{len(used)}"'
        return f'<sup class="footnote-reference"{way_back}><a href="#fn-{numbers[name]}">{numbers[name]}</a></sup>'

    text, items = _FOOTNOTE_MARK.sub(refer, _FOOTNOTE.sub("", html)), []
    for number, name in enumerate(used, 1):  # A note may use another, which makes the list longer.
        note = _FOOTNOTE_MARK.sub(refer, notes[name]).strip()
        back = f' <a class="footnote-backref" href="#fnref-{number}" title="Back to the text">↩\ufe0e</a>'
        note = f"{note.removesuffix('</p>')}{back}</p>" if note.endswith("</p>") else note + back
        items.append(f'<li id="fn-{number}">{note}</li>\n')
    return f'{text}<ol class="footnote-list">\n{"".join(items)}</ol>\n' if items else text


def _has_admonitions(text: str) -> bool:
    return "!!! " in text or "???" in text or '=== "' in text


def _as_alerts(text: str, depth: int = 0) -> str:
    """Rewrites MkDocs' `!!! note` blocks and `=== "Tab"` blocks as GitHub's alerts and quotes."""
    if depth > _DEEPEST_ADMONITION or not _has_admonitions(text):
        return text
    lines, outside_code = text.split("\n"), blank_code(text).split("\n")
    result, index = [], 0
    while index < len(lines):
        opening = _ADMONITION.match(lines[index]) if outside_code[index][:1].strip() else None
        if not opening:
            result.append(lines[index])
            index += 1
            continue
        end = index + 1
        while end < len(lines) and (lines[end].startswith(("    ", "\t")) or not lines[end].strip()):
            end += 1
        body = "\n".join(line[1:] if line[:1] == "\t" else line[4:] for line in lines[index + 1 : end])
        result += ["", *(f"> {line}" for line in _heading(opening) + _as_alerts(body, depth + 1).split("\n")), ""]
        index = end
    return "\n".join(result)


def _heading(opening: re.Match[str]) -> list[str]:
    kind, title = opening.groups()
    alert = [f"[!{alert_for(kind).upper()}]"] if kind else []
    return alert + ([f"**{title.strip()}**", ""] if title else [])


def _is_too_deep(html: str) -> bool:
    """Whether tags nest too deeply for the sanitiser, whose time grows with the square of the depth."""
    open_tags: list[str] = []
    for closing, name in _NESTING.findall(html):
        if not closing:
            open_tags.append(name.lower())
        elif open_tags[-1:] == [name.lower()]:
            open_tags.pop()
        if len(open_tags) > _DEEPEST:
            return True
    return False


def _unknown_tag(tag: re.Match[str], wrappers: set[str]) -> str:
    closing, name, end = tag.groups()
    if name in _IF_CLOSED and name in wrappers:
        return tag[0]
    starts_a_line = tag.string.endswith(_LINE_START, 0, tag.start())
    return "" if name in wrappers and end and (starts_a_line or closing) else tag[0].replace("<", "&lt;")


def _formula(found: re.Match[str]) -> str:
    """One that cannot be converted is shown as code."""
    tex = unescape(found["tex"] or found["fenced"] or "").strip().strip("`")
    return _to_mathml(tex, is_block=found["style"] != "inline") or f"<code>{escape(tex)}</code>"


def _to_mathml(tex: str, *, is_block: bool) -> str | None:
    """Browsers draw MathML with no script and no font of ours."""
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
