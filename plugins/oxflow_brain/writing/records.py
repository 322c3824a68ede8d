"""New records, from their templates, and the handle that signs them. Nothing here overwrites a file."""

from __future__ import annotations

import datetime as dt
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from oxflow_brain.reading.code_repos import this_repo
from oxflow_brain.settings import Settings
from oxflow_brain.settings.tables import SPRINT_NOTES
from oxflow_brain.support.errors import UsageError
from oxflow_brain.support.files import write_atomically, write_lock
from oxflow_brain.support.git import ask_git
from oxflow_brain.writing import decisions, frontmatter, journal
from oxflow_brain.writing.names import free_path, slugify
from oxflow_brain.writing.patching import read_raw

_TITLE = re.compile(r"\A\s*# .*\n?")


def template(name: str) -> str:
    """`decision`, `dev`, `research`, `daily`, `review` or `sprint`: Markdown that a person could copy by hand."""
    return (Path(__file__).parent / "templates" / f"{name}.md").read_text(encoding="utf-8")


def new_decision(
    settings: Settings,
    title: str,
    *,
    author: str | None,
    day: dt.date,
    state: str = "proposed",
    body: str | None = None,
    supersedes: Iterable[str] = (),
    fields: Mapping[str, object] | None = None,
) -> Path:
    """A MADR record with the next free number. `body` is the text below the title, in place of the template's."""
    header = {"status": state, "date": day, "decision-makers": [author] if author else None, **(fields or {})}
    with write_lock(settings.docs_root):
        retired = [decisions.find_decision(settings, reference) for reference in supersedes]
        path = decisions.next_path(settings, title, day)
        if body is None:
            own = sorted(file for file in path.parent.glob("*.md") if file.stem.lower().endswith("template"))
            text = decisions.set_status(_record(header, title, _body("decision", *own[:1])), state)
        else:
            text = _record(header, title, body)
        with journal.noted(settings.docs_root, path, *retired, draft=title):
            write_atomically(path, text)
            for old in dict.fromkeys(retired):  # One that is in a code repo is left as it is.
                decisions.supersede(old, path, is_decided=state != "proposed" and old.exists())
    return path


def new_research(settings: Settings, title: str, *, author: str | None, day: dt.date) -> Path:
    path = free_path(_folder(settings, "research") / f"{day}-{slugify(title)}.md")
    with journal.noted(settings.docs_root, path, draft=title):
        return _create(path, _record({"author": author, "date": day}, title, _body("research")))


def new_daily(settings: Settings, day: dt.date, title: str | None = None) -> Path:
    path = _folder(settings, "daily") / f"{day}.md"
    with journal.noted(settings.docs_root, path, draft=title or "daily"):
        return _create(path, _record({"date": day}, title or f"Daily status {day}", _body("daily")))


def new_sprint_note(settings: Settings, first_day: dt.date) -> Path:
    text = template("sprint").replace("its first day", f"{first_day.day} {first_day:%B %Y}")
    return _create(settings.docs_root / SPRINT_NOTES / f"{first_day}.md", text)


def dev_path(settings: Settings, handle: str) -> Path:
    """A developer's profile, whether or not it exists yet."""
    folder = _folder(settings, "devs")
    name = handle.lower() if re.fullmatch(r"\w[\w.-]{0,59}", handle) else slugify(handle)
    return next((path for path in folder.glob("*.md") if path.stem.lower() == name), folder / f"{name}.md")


def new_dev(settings: Settings, handle: str, name: str | None = None) -> Path:
    """A profile from the team's `TEMPLATE.md`, else from ours."""
    path = dev_path(settings, handle)
    return _create(path, _record({"handle": path.stem}, name or handle, _body("dev", path.with_name("TEMPLATE.md"))))


def review_path(settings: Settings, id_: str, title: str) -> Path:
    """The review that a pull request already has, else the place for one."""
    folder = _folder(settings, "reviews")
    existing = (path for path in sorted(folder.glob("*.md")) if re.match(rf"0*{re.escape(id_)}(?:-|\.md$)", path.name))
    return next(existing, folder / f"{id_}-{slugify(title, 'review')}.md")


def new_review(
    settings: Settings, pr: int | None, title: str, *, author: str | None, branch: str | None, day: dt.date
) -> Path:
    """Create a review. Without a pull request number, the file is named after the title."""
    from oxflow_brain.loader import load  # The hooks import this module, and must start quickly.
    from oxflow_brain.writing.reviews import id_of_review

    repo = this_repo(settings)
    header = {"author": author, "pr_number": pr, "reviewer_agent": "none", "repo": repo, "branch": branch, "date": day}
    id_ = pr and id_of_review(load(settings=settings), pr, branch)
    path = review_path(settings, id_, title) if id_ else _folder(settings, "reviews") / f"{slugify(title, 'review')}.md"
    return _create(path, frontmatter.compose(header | {"title": title or None}, template("review")))


def _folder(settings: Settings, kind: str) -> Path:
    folders: tuple[str, ...] = getattr(settings.folders, kind)
    if not folders:
        raise UsageError(f"`folders.{kind}` is empty in oxflow.toml. Name a folder there.")
    return settings.docs_root / folders[0]


def _body(name: str, own: Path | None = None) -> str:
    """A template below its title."""
    return _TITLE.sub("", frontmatter.split((own and read_raw(own)) or template(name))[1])


def _record(fields: Mapping[str, object], title: str, body: str) -> str:
    line = " ".join(title.encode(errors="replace").decode().split())
    return frontmatter.compose(fields, f"# {line}\n\n{body.strip()}")


def _create(path: Path, text: str) -> Path:
    if path.exists():
        raise UsageError(f"{path} already exists. Edit that file.")
    write_atomically(path, text)
    return path


def handle_for(settings: Settings, name: str) -> str:
    """The handle of a person given by any of their names. It is safe in a file name."""
    if not any(map(str.isalnum, name)):
        raise UsageError(f"{name!r} cannot be a handle. Pass --author with a short name, such as ada.")
    return dev_path(settings, _aliased(settings, name) or name.strip().removeprefix("@")).stem.lower()


def suggest_handle(settings: Settings) -> str:
    name, email, login = (git_setting(settings, key) for key in ("user.name", "user.email", "github.user"))
    name, email = name or os.environ.get("GIT_AUTHOR_NAME", ""), email or os.environ.get("GIT_AUTHOR_EMAIL", "")
    # GitHub's private addresses read `1234+ada@users.noreply.github.com`.
    mailbox = re.sub(r"^\d+\+", "", email).partition("@")[0].partition("+")[0]
    guesses = [guess for guess in (login, "" if " " in name else name, mailbox, name) if any(map(str.isalnum, guess))]
    if not guesses:
        raise UsageError("git does not know who you are. Set `git config user.name`, or pass --author HANDLE.")
    known = [guess for guess in (email, *guesses) if _aliased(settings, guess)]
    profiled = [guess for guess in guesses if dev_path(settings, guess).exists()]
    return handle_for(settings, (known or profiled or guesses)[0])


def git_setting(settings: Settings, key: str) -> str:
    return (ask_git(settings.repo, "config", key) or ask_git(settings.docs_root, "config", key) or "").strip()


def _aliased(settings: Settings, name: str) -> str | None:
    wanted = name.strip().removeprefix("@").casefold()
    people = settings.aliases.items()
    return next((handle for handle, names in people if wanted in map(str.casefold, (handle, *names))), None)
