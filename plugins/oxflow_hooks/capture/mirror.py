"""The mirror: a whole chat as one HTML page, rendered by claude-code-log. Give it scrubbed copies only."""

from __future__ import annotations

import io
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from oxflow_hooks.agents.lines import Line, table_at, write_lines
from oxflow_hooks.agents.transcript import Transcript

_LONGEST_TEXT = 2000
# Even when it is opened as a local file, the page must run no script and fetch no remote image.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def render(main: Path, subagents: list[Path], limit: int) -> str:
    """A chat of more than `limit` bytes keeps its start and its end, with long texts cut and no subagents."""
    from claude_code_log.converter import convert_jsonl_to_html

    folder, session_id = main.parent / "mirror", main.stem
    if sum(path.stat().st_size for path in (main, *subagents)) <= limit:
        for path in (main, *subagents):
            copy = write_lines(folder / path.relative_to(main.parent), _completed(Transcript(path).lines(), session_id))
            if path.with_suffix(".meta.json").is_file():
                shutil.copy(path.with_suffix(".meta.json"), copy.parent)
    else:
        write_lines(folder / main.name, _completed(_cut_down(Transcript(main).lines(), limit), session_id))
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):  # It prints each line that it skips.
        convert_jsonl_to_html(folder / main.name, folder / "page.html", use_cache=False, silent=True)
    return _without_scripts((folder / "page.html").read_text("utf-8"))


def _without_scripts(html: str) -> str:
    """The scripts would add 150 KB to every mirror. Splitting is safe, since tags in the chat are escaped."""
    start, *scripts = html.split("<script")
    html = start + "".join(script.partition("</script>")[2] for script in scripts)
    html = html.replace("<head>", f'<head>\n<meta http-equiv="Content-Security-Policy" content="{_POLICY}">', 1)
    sheet = files(__package__).joinpath("mirror.css").read_text("utf-8")
    return html.replace("</head>", f"<style>\n{sheet}</style>\n</head>", 1)


def _completed(lines: Iterable[Line], session_id: str) -> Iterator[Line]:
    """The renderer skips a message that lacks any of these fields, and other versions of the client omit some."""
    previous = None
    for number, line in enumerate(lines):
        if (role := line.get("type")) in ("user", "assistant"):
            usual = {"uuid": f"line-{number}", "parentUuid": previous, "isSidechain": False, "userType": "external"}
            line = usual | {"cwd": "", "sessionId": session_id, "version": "", "timestamp": ""} | line
            named = {"id": line["uuid"], "type": "message", "model": ""} if role == "assistant" else {}
            line["message"] = named | {"role": role} | table_at(line, "message")
            previous = line["uuid"]
        yield line


def _cut_down(lines: Iterable[Line], limit: int) -> list[Line]:
    opening: list[Line] = []
    end: deque[tuple[Line, int]] = deque()
    opening_size = end_size = left_out = 0
    for line in lines:
        if line.get("type") not in ("user", "assistant") or line.get("isSidechain"):
            continue
        short = {key: _shortened(value) for key, value in line.items() if key not in ("toolUseResult", "parentUuid")}
        size = len(msgspec.json.encode(short))
        if opening_size < limit // 3:
            opening.append(short)
            opening_size += size
            continue
        end.append((short, size))
        end_size += size
        while end and opening_size + end_size > limit:
            end_size -= end.popleft()[1]
            left_out += 1
    gap = f"{left_out} messages are left out here, as are" if left_out else "It leaves out"
    text = f"[This page is cut down. {gap} subagents and the ends of long texts. The archive has the whole chat.]"
    time = opening[-1].get("timestamp", "") if opening else ""
    note = {"type": "user", "timestamp": time, "message": {"content": text}}
    return [*opening, note, *(line for line, _ in end)]


def _shortened(value: Any) -> Any:
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"{value[:_LONGEST_TEXT]}\n[{len(value) - _LONGEST_TEXT} more characters]"
    if isinstance(value, list):
        return [_shortened(item) for item in value]
    return {key: _shortened(item) for key, item in value.items()} if isinstance(value, dict) else value
