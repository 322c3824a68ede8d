"""`install` and `uninstall`: every step in order, and all of them or none."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from oxflow_brain.settings import FILE_NAME, Settings, load_settings
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.origin import Origin, installed_from
from oxflow_brain.support.text import listed
from oxflow_brain.support.worktrees import main_checkout
from oxflow_brain.writing import identity
from oxflow_brain.writing.records import dev_path, new_dev
from oxflow_hooks.agents.hook_files import join_command
from oxflow_hooks.agents.protocol import PROGRAM
from oxflow_hooks.agents.registry import AGENTS, CAPTURED, DEFAULT
from oxflow_hooks.install import addresses, ignored, versions
from oxflow_hooks.install.journal import Content, Journal, content_of, restore, snapshot
from oxflow_hooks.memory import setup as memory
from oxflow_hooks.review import setup as review
from oxflow_hooks.runtime import consent, git_exclude, queue, state


@dataclass(frozen=True)
class Options:
    docs: Path | None = None
    author: str | None = None
    agents: tuple[str, ...] = ()
    """Besides those that the repo has wired."""
    auto_memory: bool = True
    package: Origin | None = None
    """Where the team is to install oxflow-wiki from."""


@dataclass(frozen=True)
class Installed:
    settings: Settings
    handle: str
    changed: list[Path]
    """Only what there is to commit."""
    notes: list[str]
    """What the user has to know or do."""


def install(repo: Path, options: Options) -> Installed:
    joining = _is_wired(repo)
    journal = Journal.of(repo) if joining else Journal(repo)
    agents = _agents(repo, options.agents)
    with _all_or_nothing([repo / FILE_NAME]) as first:
        addresses.point_at_docs(repo, options.docs)
        cloned = addresses.clone_docs(load_settings(repo))
        settings, author = load_settings(repo), options.author
        notes = [f"Cloned the docs repo to {settings.docs_root}."] if cloned else []
        handle = identity.handle_for(settings, author) if author else state.handle(settings)
        profile = dev_path(settings, handle)
        with _all_or_nothing([profile, settings.docs_root / FILE_NAME, *_files(settings, agents)]) as rest:
            outdated = versions.team_is_ahead(settings)
            notes += [_upgrade_note(settings)] if outdated else _wire(settings, options, agents)
            memory.add_prompts(repo, agents, update=not outdated)
            notes += [note for name in agents for note in AGENTS[name].wiring.join(settings)]
            notes += _unwired_notes(agents)
            if not profile.exists():
                new_dev(settings, handle, None if author else identity.git_setting(settings, "user.name"))
                notes.append(f"Fill in your profile and commit it: {profile}")
            consent.give(settings)
            state.keep_handle(settings, handle)
    start = rest | first
    notes += ignored.offer(repo, [path for path, content in start.items() if content is None])
    # In a repo that a teammate wired, the files that we found were ours already, so `uninstall` must not restore them.
    if journal.before or not joining:
        journal.record(start)
    return Installed(load_settings(repo), handle, _to_commit(repo, _changed(start)), notes)


def leave(repo: Path) -> list[Path]:
    """Stop the hooks for this developer, and remove what is theirs alone. No file that git tracks is changed."""
    settings = load_settings(repo)
    with _all_or_nothing(_files(settings, AGENTS)) as start:
        memory.remove_prompts(repo, committed_too=False)
        for agent in AGENTS.values():
            agent.wiring.leave(settings, Journal.of(repo).json_before)
        _stop_capture(settings)
    return _changed(start)


def unwire(repo: Path) -> list[Path]:
    """Restore the files that are as `install` left them, and take our parts out of the others."""
    settings = load_settings(repo)
    journal = Journal.of(repo)
    _stop_capture(settings)  # The plugin's hooks need no wiring.
    if not (journal.before or _is_wired(repo)):
        return []  # We never installed here, so any deny rule that matches ours is the team's own.
    untouched = {path: was for path, was in journal.untouched().items() if not _is_the_teams(path, settings)}
    with _all_or_nothing([repo / FILE_NAME, *_files(settings, AGENTS), *journal.before]) as start:
        _unwire(settings, journal)
        restore(untouched)
        for agent in AGENTS.values():
            agent.wiring.leave(settings, journal.json_before)
    journal.discard()
    ignored.withdraw(repo)
    return _changed(start)


def wiring_is_committed(repo: Path) -> bool:
    names = (agent.hooks_file for agent in AGENTS.values())
    return any(f"{PROGRAM} run " in (ask_git(repo, "show", f"HEAD:./{name}") or "") for name in names)


def _agents(repo: Path, named: tuple[str, ...]) -> list[str]:
    chosen = {*named, *(name for name, agent in AGENTS.items() if agent.is_wired(repo))}
    return [name for name in AGENTS if name in chosen or (name == DEFAULT.name and not (named or chosen & {*CAPTURED}))]


def _unwired_notes(agents: list[str]) -> list[str]:
    others = (agent for name, agent in CAPTURED.items() if name not in agents and agent.client.find())
    return [f"Your {agent.title} chats are not captured here. To add them: --agents {agent.name}" for agent in others]


def _is_wired(repo: Path) -> bool:
    return any(agent.is_wired(repo) for agent in AGENTS.values())


def _upgrade_note(settings: Settings) -> str:
    return (
        f"The team is on oxflow-wiki {settings.install.version} and you have {versions.ours()}, so the shared files "
        f"were left alone. To upgrade: {join_command(settings) or 'install the same version as the team.'}"
    )


def _wire(settings: Settings, options: Options, agents: list[str]) -> list[str]:
    """Write the files that the team commits."""
    notes = []
    if addresses.link_code(settings):
        notes.append(f"The wiki will link to this repo once you commit {settings.docs_root / FILE_NAME}.")
    if found := addresses.link_records(settings):
        notes.append(
            f"This repo keeps a plan or decisions in {listed(found)}. They will be published with the wiki once you "
            f"commit {settings.docs_root / FILE_NAME}, and its workflow needs the secret CODE_TOKEN to read this repo. "
            "To keep them out, set `code.records = []` there."
        )
    addresses.record(settings, options.package, docs_were_named=options.docs is not None)
    settings = load_settings(settings.repo)
    for name in agents:
        AGENTS[name].wiring.add(settings, options.auto_memory)
    memory.add_protocol(settings)
    notes += review.install(settings)
    if CAPTURED.keys() & agents and not find_spec("mcp"):
        notes.append(f"The MCP server needs an extra. Install again with it: {installed_from().install_command('mcp')}")
    if (settings.install.package or "git+file:").startswith("git+file:"):
        notes.append("Teammates cannot install oxflow-wiki from where you did. Give its git address as --from.")
    if settings.portable_root and not settings.docs_root.is_relative_to(settings.repo) and not settings.install.docs:
        notes.append("The docs repo has no `origin` for teammates to clone. Once it has one, run this again.")
    if (settings.root or "").startswith("../../"):
        notes.append(f"{FILE_NAME} points at {settings.root}. Teammates with another layout set OXFLOW_ROOT.")
    return notes


def _unwire(settings: Settings, journal: Journal) -> None:
    repo = settings.repo
    for agent in AGENTS.values():
        # Without a record of the install, nothing says that it was we who turned auto memory off.
        agent.wiring.remove(settings, auto_memory=not journal.before, original=journal.json_before)
    memory.remove_prompts(repo, committed_too=True)
    memory.remove_protocol(settings)
    review.uninstall(settings)
    addresses.forget(repo, journal.text_before(FILE_NAME))


def _stop_capture(settings: Settings) -> None:
    """A chat that is open now is dropped too, or it would be taken for a crashed one if they ever came back."""
    consent.withdraw(settings)
    for job in queue.jobs(queue.RUNNING):
        if job.main == str(main_checkout(settings.repo)):
            queue.remove(queue.RUNNING, job.session_id)


def _files(settings: Settings, agents: Collection[str]) -> list[Path]:
    repo = settings.repo
    ours = [repo / name for agent in AGENTS.values() for name in agent.wiring.FILES]
    ours += [*git_exclude.files(repo), *versions.pinning_files(repo)]
    return [*ours, *memory.files(settings, agents), *review.files(settings)]


def _is_the_teams(path: Path, settings: Settings) -> bool:
    """Whether `path`, such as a profile, has been committed to a separate docs repo."""
    docs = settings.docs_root
    return docs != settings.repo and path.is_relative_to(docs) and bool(ask_git(docs, "ls-files", "--", str(path)))


@contextmanager
def _all_or_nothing(paths: list[Path]) -> Iterator[dict[Path, Content]]:
    start = snapshot(paths)
    try:
        yield start
    except BaseException:
        restore(start)
        raise


def _changed(start: dict[Path, Content]) -> list[Path]:
    now = {path: content_of(path) for path in start}
    return sorted(path for path in start if now[path] != start[path] and "folder" not in (now[path], start[path]))


def _to_commit(repo: Path, changed: list[Path]) -> list[Path]:
    folders = (str(Path(agent.hooks_file).parent) for agent in AGENTS.values())
    listed = ask_git(repo, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", *folders) or ""
    personal = {*git_exclude.files(repo), *(repo / name for name in listed.split("\0"))}
    return [path for path in changed if path not in personal]
