"""`<private>` spans in chats and logs. Unlike in a document, code gives no shelter: people paste secrets as code."""

from __future__ import annotations

import re

from oxflow_brain.reading.privacy import Cut, cut_private
from oxflow_brain.secrets.escapes import without_colours

OPENING = "<private>"
_MENTION = re.compile(r"(?<![^\s(\"'*])`<(?=private>`(?![\w`]))", re.I)
_MASK = "`\ufdd0"  # Unicode reserves this character for a program's own use.


def cut_spans(text: str) -> Cut:
    """An unclosed span hides the rest, unless its tag is only being named, alone between two backticks."""
    cut = _cut(text)
    # `grep --color` splits a tag that it finds. Only then does the text lose its colours.
    if (plain := without_colours(text)) != text and (seen := _cut(plain)).text != without_colours(cut.text):
        return seen
    return cut


def _cut(text: str) -> Cut:
    cut = cut_private(text, markdown=False)
    if cut.unclosed:
        cut = cut_private(_MENTION.sub(_MASK, text), markdown=False)
        return cut._replace(text=cut.text.replace(_MASK, "`<"))
    return cut
