"""A recap's text. Its sentences are a model's, or plain quotes from the transcript."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from oxflow_brain.markdown import Document, shorten
from oxflow_brain.model import Record
from oxflow_brain.queries.commits.messages import without_addresses
from oxflow_brain.queries.commits.rewrites import final_blobs, log_line
from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.settings import Settings
from oxflow_brain.support.encoding import decode
from oxflow_brain.support.errors import ModelError, UsageError
from oxflow_brain.writing import frontmatter
from oxflow_hooks.agents.headless import Question
from oxflow_hooks.capture.outcomes import Outcome
from oxflow_hooks.capture.recap.facts import Facts
from oxflow_hooks.capture.recap.touched_files import Touched
from oxflow_hooks.capture.scrubbing import ScrubbedChat

_TEXT = {"type": "string"}
_LIST = {"type": "array", "items": _TEXT}
_FIELDS = {"title": _TEXT, "tldr": _TEXT, "decisions": _LIST, "key_steps": _LIST, "follow_ups": _LIST}
_STORY = "The id of the one of the OPEN STORIES that this chat clearly worked on. If in doubt, leave it empty."
_CLOSED = "The numbers of the OPEN FOLLOW-UPS that the digest shows this chat to have done. If in doubt, leave one out."
_MOST_ITEMS = 12
_MOST_OFFERED, _LONGEST_OFFERED = 30, 500
_PLACEHOLDER = re.compile(r"\[(?:\w++ removed|Image #\d++|Pasted text #[^\]]{1,30}+)\]")
_COURTESY = re.compile(r"^(?>(?:(?:hi|hey|ok|okay|so|now|please|(?:can|could|would) you)[,!]? )+)", re.I)

# Group 1 is inline code, which is kept. Group 2 would start a tag, an image or a Markdown block, and is escaped.
_MARKUP = re.compile(r"(`[^`]++`)|((?<!\\)(?:<(?=[A-Za-z/!?])|!(?=\[))|^(?:[#>|=+~]|[-*_](?=[-*_ ]* )|`(?=``)))")

_BOX = re.compile(r"^\[[ xX]\] ")
_NEEDS_BACKTICKS = re.compile(r"(?:^|[/ ])_|[*,;<\[\\&#]|^[-+>=~]")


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


def built_in_template() -> str:
    return files(__package__).joinpath("summary.md").read_text("utf-8")


def template(settings: Settings) -> str:
    path = settings.docs_root / settings.capture.template
    if not path.resolve().is_relative_to(settings.docs_root):
        raise UsageError(f"`capture.template` must be a file inside {settings.docs_root}, since it is sent to a model.")
    return (decode(path.read_bytes()).strip() if path.is_file() else "") or built_in_template()


def from_model(
    settings: Settings, chat: ScrubbedChat, instructions: str, stories: list[Record], follow_ups: list[str]
) -> Prose:
    """Ask the model to summarise the chat's digest. Raises ModelError.

    It also says which of `stories` the chat worked on, and which of the open `follow_ups` it did.
    """
    facts, digest, properties = chat.facts, chat.facts.digest.text(), dict[str, Any](_FIELDS)
    if stories:
        choices = "".join(f"\n  {story.id}: {shorten(story.title, 100)}" for story in stories)
        digest += f"\nOPEN STORIES:{chat.clean(choices)}"
        properties["story"] = _TEXT | {"description": _STORY}
    offered = [text for text in follow_ups if len(text) <= _LONGEST_OFFERED][:_MOST_OFFERED]
    if offered:
        digest += "\nOPEN FOLLOW-UPS:" + chat.clean("".join(f"\n  {n}: {text}" for n, text in enumerate(offered, 1)))
        properties["closed_follow_ups"] = {"type": "array", "items": {"type": "integer"}, "description": _CLOSED}
    schema = {"type": "object", "properties": properties, "required": list(_FIELDS)}
    limits = settings.capture.budget_usd, settings.capture.timeout
    question = Question(instructions, digest, schema, facts.model(settings), *limits, settings.repo, facts.main)
    answer = facts.agent.client.ask(question)
    done = chosen if isinstance(chosen := answer.get("closed_follow_ups"), list) else []
    prose = tidy(answer | {"closed": [text for n, text in enumerate(offered, 1) if n in done]}, chat.clean)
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
    task = _COURTESY.sub("", asked[0]) or asked[0] if asked else ""
    title = facts.title or shorten(task[:1].upper() + task[1:], 60)
    return tidy({"title": title, "tldr": " ".join(tldr), "key_steps": steps, "follow_ups": facts.open_todos}, scrub)


def _opening(markdown: str) -> str:
    text = _PLACEHOLDER.sub("", markdown[:2000]).strip() or markdown[:2000]
    return shorten(" ".join((Document(text).plain or text).split()), 200)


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


def render(
    settings: Settings,
    chat: Outcome,
    facts: Facts,
    touched: Touched,
    prose: Prose,
    summarised_by: str,
    scrub: Callable[[str], str],
) -> str:
    cost, commits = facts.meter.cost(), touched.git.commits
    fields = {
        "title": prose.title or None,
        "author": chat.author,
        "agent": facts.agent.name,
        "session_id": chat.session_id,
        "started": facts.started,
        "repo": this_repo(settings),
        "branch": "",
        "branches": list(facts.branches) if len(facts.branches) > 1 else None,
        "story": touched.story or (prose.story if prose.story in touched.stories else None),
        "pr_number": touched.pr_number,
        "commits": [entry.hash for entry in commits] or None,
        # The log shows the commits where the code is not at hand. With the blobs, it finds them once rewritten.
        "commit_log": [log_line(entry, without_addresses(scrub(entry.subject))) for entry in commits] or None,
        "blobs": (final_blobs(touched.git.changes) if commits else []) or None,
        "memory_entries": chat.entries or None,
        "duration_min": round(facts.minutes, 1),
        "cost_usd": None if cost is None else round(cost, 4),
        **facts.meter.tokens(),
        "summarised_by": summarised_by,
    }
    tasks = {"x": prose.closed, " ": prose.follow_ups}
    sections = {
        "TL;DR": prose.tldr,
        "Decisions": _bullets(prose.decisions),
        "Key steps": _bullets(prose.key_steps),
        "Files touched": ", ".join(_path(path) for path in map(scrub, touched.files) if "REDACTED:quoted" not in path),
        "Follow-ups": _bullets(f"[{mark}] {_BOX.sub('', task)}" for mark in tasks for task in tasks[mark]),
        "Knowledge delta": _bullets(map(_path, touched.knowledge)),
    }
    body = "\n\n".join(f"# {title}\n\n{scrub(text) or 'none'}" for title, text in sections.items())
    # `compose` leaves out what is unknown, but every recap has a branch, if only a null one.
    return frontmatter.set_field(frontmatter.compose(fields, body), "branch", facts.branch(settings.code.trunks))


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _path(path: str) -> str:
    path = " ".join(path.replace("`", "'").split())
    return f"`{path}`" if _NEEDS_BACKTICKS.search(path) else path
