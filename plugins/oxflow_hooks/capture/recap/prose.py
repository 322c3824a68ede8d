"""The parts of a recap that are sentences: a model's, or plain quotes from the transcript."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from oxflow_brain.markdown import Document, shorten
from oxflow_brain.model import Record
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.errors import ModelError, UsageError
from oxflow_hooks.agents.headless import Question
from oxflow_hooks.capture.recap.facts import Facts

NO_MODEL = "none"
OUTDATED = " (before the chat was resumed)"
QUOTED_LINE = re.compile(r"(?:- )?(?:Asked: “|Last reply: “|Tool calls: )")
"""How the lines begin that `from_transcript` writes."""

_TEXT = {"type": "string"}
_LIST = {"type": "array", "items": _TEXT}
_FIELDS = {"title": _TEXT, "tldr": _TEXT, "decisions": _LIST, "key_steps": _LIST, "follow_ups": _LIST}
_SCHEMA = {"type": "object", "properties": _FIELDS, "required": list(_FIELDS)}
_STORY = "The id of the one of the OPEN STORIES that this chat clearly worked on. If in doubt, leave it empty."
_CLOSED = "The numbers of the OPEN FOLLOW-UPS that the digest shows this chat to have done. If in doubt, leave one out."
_MOST_ITEMS = 12
_MOST_OFFERED, _LONGEST_OFFERED = 30, 500
_PLACEHOLDER = re.compile(r"\[(?:\w++ removed|Image #\d++|Pasted text #[^\]]{1,30}+)\]")
_COURTESY = re.compile(r"^(?>(?:(?:hi|hey|ok|okay|so|now|please|(?:can|could|would) you)[,!]? )+)", re.I)

# Group 1 is inline code, which is kept. Group 2 would start a tag, an image or a Markdown block, and is escaped.
_MARKUP = re.compile(r"(`[^`]++`)|((?<!\\)(?:<(?=[A-Za-z/!?])|!(?=\[))|^(?:[#>|=+~]|[-*_](?=[-*_ ]* )|`(?=``)))")


class Prose(NamedTuple):
    title: str
    tldr: str
    decisions: list[str]
    key_steps: list[str]
    follow_ups: list[str]
    story: str = ""
    """The id that the model chose among the open stories. Nothing says that there is such a story."""
    closed: Sequence[str] = ()
    """The follow-ups of earlier records that the chat did, in their own words."""


def wants_a_model(recap: str) -> bool:
    """Whether a recap has no model's summary, or one from before its chat was resumed."""
    return f"\nsummarised_by: {NO_MODEL}\n" in recap or f"{OUTDATED}\n" in recap


def built_in_template() -> str:
    return files(__package__).joinpath("summary.md").read_text("utf-8")


def template(settings: Settings) -> str:
    path = settings.docs_root / settings.capture.template
    if not path.resolve().is_relative_to(settings.docs_root):
        raise UsageError(f"`capture.template` must be a file inside {settings.docs_root}, since it is sent to a model.")
    return (decode(path.read_bytes()).strip() if path.is_file() else "") or built_in_template()


def from_model(
    facts: Facts,
    settings: Settings,
    instructions: str,
    digest: str,
    scrub: Callable[[str], str],
    stories: Sequence[Record] = (),
    follow_ups: Sequence[str] = (),
) -> Prose:
    """Ask the model to summarise the digest. Raises ModelError.

    It also says which of `stories` the chat worked on, and which of the open `follow_ups` it did.
    """
    schema: dict[str, Any] = dict(_SCHEMA)
    if stories:
        choices = "".join(f"\n  {story.id}: {shorten(story.title, 100)}" for story in stories)
        digest = f"{digest}\nOPEN STORIES:{scrub(choices)}"
        schema["properties"] = _FIELDS | {"story": _TEXT | {"description": _STORY}}
    offered = [text for text in follow_ups if len(text) <= _LONGEST_OFFERED][:_MOST_OFFERED]
    if offered:
        digest += "\nOPEN FOLLOW-UPS:" + scrub("".join(f"\n  {n}: {text}" for n, text in enumerate(offered, 1)))
        numbers = {"type": "array", "items": {"type": "integer"}, "description": _CLOSED}
        schema["properties"] = schema["properties"] | {"closed_follow_ups": numbers}
    limits = settings.capture.budget_usd, settings.capture.timeout
    question = Question(instructions, digest, schema, facts.model(settings), *limits, settings.repo, facts.main)
    answer = facts.agent.client.ask(question)
    done = chosen if isinstance(chosen := answer.get("closed_follow_ups"), list) else []
    prose = tidy(answer | {"closed": [text for n, text in enumerate(offered, 1) if n in done]}, scrub)
    if not prose.tldr:
        raise ModelError("The model's summary was empty. Try again.")
    return prose


def from_transcript(facts: Facts, scrub: Callable[[str], str]) -> Prose:
    """Prose without a model: quotes and tool counts. It lists no decisions, since finding them takes a model."""
    asked = [_opening(prompt) for prompt in facts.prompts or facts.commands[-1:]]
    tldr = [f"Asked: “{asked[0]}”"] if asked else []
    if facts.last_reply:
        tldr.append(f"Last reply: “{_opening(facts.last_reply)}”")
    tldr.append("(Quoted from the transcript; no model has summarised this chat.)")
    steps = [f"Asked: “{prompt}”" for prompt in asked[: _MOST_ITEMS - 1]]
    if facts.tools:
        steps.append("Tool calls: " + ", ".join(f"{name} ({count})" for name, count in facts.tools.most_common(8)))
    title = facts.title or (_title(asked[0]) if asked else "")
    return tidy({"title": title, "tldr": " ".join(tldr), "key_steps": steps, "follow_ups": facts.open_todos}, scrub)


def _opening(markdown: str) -> str:
    text = _PLACEHOLDER.sub("", markdown[:2000]).strip() or markdown[:2000]
    return shorten(" ".join((Document(text).plain or text).split()), 200)


def _title(request: str) -> str:
    task = _COURTESY.sub("", request) or request
    return shorten(task[:1].upper() + task[1:], 60)


def tidy(answer: dict[str, Any], scrub: Callable[[str], str]) -> Prose:
    """Each text scrubbed and on one line, so that none can start a section or a field of its own."""

    def line(value: object, limit: int) -> str:
        text = value.encode(errors="replace").decode() if isinstance(value, str) else ""
        words = "".join(char if char.isprintable() or char in "\u200c\u200d" else " " for char in scrub(text)).split()
        return shorten(" ".join(words), limit)

    def markdown(value: object, limit: int) -> str:
        text = line(value, limit).removeprefix("- ")
        return _MARKUP.sub(lambda match: match[1] or f"\\{match[2]}", text)

    def items(name: str) -> list[str]:
        value = answer.get(name)
        texts = (markdown(item, 600) for item in (value if isinstance(value, list) else [value]))
        return list(dict.fromkeys(filter(None, texts)))[:_MOST_ITEMS]

    title, tldr = line(answer.get("title"), 100), markdown(answer.get("tldr"), 1500)
    story = line(answer.get("story"), 200).removeprefix("Story ").partition(":")[0]
    return Prose(title, tldr, items("decisions"), items("key_steps"), items("follow_ups"), story, items("closed"))
