"""`install` and `uninstall`: every step in order, and all of them or none."""

from __future__ import annotations

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

from oxflow_brain.settings import FILE_NAME, Settings, load_settings
from oxflow_brain.support.git import ask_git
from oxflow_brain.support.origin import Origin, installed_from
from oxflow_brain.support.text import listed
from oxflow_brain.support.worktrees import main_checkout
from oxflow_brain.writing.instructions import instruction_file
from oxflow_brain.writing.records import dev_path, git_setting, handle_for, new_dev
from oxflow_hooks.agents.hook_files import join_command
from oxflow_hooks.agents.protocol import PROGRAM
from oxflow_hooks.agents.registry import AGENTS, CAPTURED, DEFAULT, wired
from oxflow_hooks.install import team_settings
from oxflow_hooks.install.journal import Content, Journal, all_or_nothing, content_of, restore
from oxflow_hooks.memory import setup as memory
from oxflow_hooks.review import setup as review
from oxflow_hooks.runtime import configs, consent, queue, state


def install(
    repo: Path, named: Collection[str], docs: Path | None, author: str | None, source: Origin | None, auto_memory: bool
) -> tuple[list[Path], list[str]]:
    """Returns the changes that there are to commit, and what the user has to know or do.

    `named` are agents besides those that the repo has wired. `source` is where the team is to install oxflow-wiki from.
    """
    joining = [agent.name for agent in wired(repo)]
    chosen = {*named, *joining}
    if not (named or chosen & CAPTURED.keys()):
        chosen.add(DEFAULT.name)
    agents = [name for name in AGENTS if name in chosen]
    with all_or_nothing([repo / FILE_NAME]) as first:
        team_settings.point_at_docs(repo, docs)
        cloned = team_settings.clone_docs(load_settings(repo))
        settings = load_settings(repo)
        notes = [f"Cloned the docs repo to {settings.docs_root}."] if cloned else []
        handle = handle_for(settings, author) if author else state.handle(settings)
        profile = dev_path(settings, handle)
        with all_or_nothing([profile, settings.docs_root / FILE_NAME, *_files(settings, agents)]) as rest:
            notes += _wire(settings, agents, docs, source, auto_memory)
            memory.add_prompts(repo, agents, update=not team_settings.team_is_ahead(settings))
            notes += [note for name in agents for note in AGENTS[name].wiring.join(settings)]
            for other in (agent for name, agent in CAPTURED.items() if name not in agents and agent.client.find()):
                notes.append(f"Your {other.title} chats are not captured here. To add them: --agents {other.name}")
            if not profile.exists():
                new_dev(settings, handle, None if author else git_setting(settings, "user.name"))
                notes.append(f"Fill in your profile and commit it: {profile}")
            consent.give(settings)
            state.keep_handle(settings, handle)
    start = rest | first
    notes += _add_ignored(repo, [path for path, content in start.items() if content is None])
    if not joining:  # An earlier journal tells of wiring that has since been removed by hand.
        Journal(repo).discard()
    # In a repo that a teammate wired, the files that we found were ours already, so `uninstall` must not restore them.
    if (journal := Journal(repo)).before or not joining:
        journal.record(start)
    return _to_commit(repo, _changed(start)), notes


def leave(repo: Path) -> None:
    """Stop the hooks for this developer, and remove what is theirs alone. No file that git tracks is changed."""
    settings = load_settings(repo)
    with all_or_nothing(_files(settings, AGENTS)):
        memory.remove_prompts(repo, committed_too=False)
        for agent in AGENTS.values():
            agent.wiring.leave(settings, Journal(repo).json_before)
        _stop_capture(settings)


def unwire(repo: Path) -> list[Path]:
    """Restore the files that are as `install` left them, and take our parts out of the others."""
    settings = load_settings(repo)
    journal = Journal(repo)
    _stop_capture(settings)  # The plugin's hooks need no wiring.
    if not (journal.before or wired(repo)):
        return []  # We never installed here, so any deny rule that matches ours is the team's own.
    untouched = {path: was for path, was in journal.untouched().items() if not _is_the_teams(path, settings)}
    with all_or_nothing([repo / FILE_NAME, *_files(settings, AGENTS), *journal.before]) as start:
        for agent in AGENTS.values():
            # Without a record of the install, nothing says that it was we who turned auto memory off.
            agent.wiring.remove(settings, auto_memory=not journal.before, original=journal.json_before)
        memory.remove_prompts(repo, committed_too=True)
        memory.remove_protocol(settings)
        review.uninstall(settings)
        team_settings.forget(repo, journal.text_before(FILE_NAME))
        restore(untouched)
        for agent in AGENTS.values():
            agent.wiring.leave(settings, journal.json_before)
    journal.discard()
    _unadd_ignored(repo)
    return _changed(start)


def wiring_is_committed(repo: Path) -> bool:
    names = (agent.hooks_file for agent in AGENTS.values())
    return any(f"{PROGRAM} run " in (ask_git(repo, "show", f"HEAD:./{name}") or "") for name in names)


def _wire(
    settings: Settings, agents: list[str], docs: Path | None, source: Origin | None, auto_memory: bool
) -> list[str]:
    """Write the files that the team commits."""
    if team_settings.team_is_ahead(settings):
        versions = f"oxflow-wiki {settings.install.version} and you have {team_settings.our_version()}"
        how = join_command(settings) or "install the same version as the team."
        return [f"The team is on {versions}, so the shared files were left alone. To upgrade: {how}"]
    notes = []
    if team_settings.link_code(settings):
        notes.append(f"The wiki will link to this repo once you commit {settings.docs_root / FILE_NAME}.")
    if found := team_settings.link_records(settings):
        notes.append(
            f"This repo keeps a plan or decisions in {listed(found)}. They will be published with the wiki once you "
            f"commit {settings.docs_root / FILE_NAME}, and its workflow needs the secret CODE_TOKEN to read this repo. "
            "To keep them out, set `code.records = []` there."
        )
    team_settings.record(settings, source, docs_were_named=docs is not None)
    settings = load_settings(settings.repo)
    for name in agents:
        AGENTS[name].wiring.add(settings, auto_memory)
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


def _stop_capture(settings: Settings) -> None:
    """A chat that is open now is dropped too, or it would be taken for a crashed one if they ever came back."""
    consent.withdraw(settings)
    for job in queue.jobs(queue.RUNNING, main_checkout(settings.repo)):
        queue.remove(queue.RUNNING, job.session_id)


def _files(settings: Settings, agents: Collection[str]) -> list[Path]:
    repo = settings.repo
    ours = [repo / name for agent in AGENTS.values() for name in agent.wiring.FILES]
    ours += [*configs.exclude_files(repo), *team_settings.pinning_files(repo)]
    return [*ours, *memory.files(settings, agents), *review.files(settings)]


def _is_the_teams(path: Path, settings: Settings) -> bool:
    """Whether `path`, such as a profile, has been committed to a separate docs repo."""
    docs = settings.docs_root
    return docs != settings.repo and path.is_relative_to(docs) and bool(ask_git(docs, "ls-files", "--", str(path)))


def _changed(start: dict[Path, Content]) -> list[Path]:
    now = {path: content_of(path) for path in start}
    return sorted(path for path in start if now[path] != start[path] and "folder" not in (now[path], start[path]))


def _to_commit(repo: Path, changed: list[Path]) -> list[Path]:
    folders = (str(Path(agent.hooks_file).parent) for agent in AGENTS.values())
    listed = ask_git(repo, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", *folders) or ""
    personal = {*configs.exclude_files(repo), *(repo / name for name in listed.split("\0"))}
    return [path for path in changed if path not in personal]


def ignored_wiring(repo: Path) -> dict[str, str]:
    """Each such file that no commit holds, with the file and the line of the rule."""
    wiring = (name for agent in wired(repo) for name in agent.wiring.FILES)
    names = [name for name in (*wiring, FILE_NAME, instruction_file(repo).name) if ".local." not in name]
    committed = (ask_git(repo, "ls-tree", "-r", "--name-only", "HEAD", "--", *names) or "").splitlines()
    new = [name for name in names if name not in committed and (repo / name).exists()]
    rules = ask_git(repo, "check-ignore", "-v", "--no-index", *new) or ""
    matches = (line.rpartition("\t") for line in rules.splitlines())
    return {name: rule.rpartition(":")[0] for rule, _, name in matches if ":!" not in rule}


def advice_on_ignored(ignored: dict[str, str]) -> tuple[str, str]:
    """The cause and the fix."""
    files = ", ".join(f"{name} ({rule})" for name, rule in ignored.items())
    fix = f"Take out anything personal, run `git add --force {' '.join(ignored)}`, and commit."
    return f"Git ignores {files}, so teammates would get no hooks.", fix


def _add_ignored(repo: Path, created: Collection[Path]) -> list[str]:
    """Has git take those that hold nothing but our wiring with the next commit. Returns what the user must know."""
    ignored = ignored_wiring(repo)
    ours = {name: ignored.pop(name) for name in list(ignored) if repo / name in created}
    ask_git(repo, "add", "--force", "--intent-to-add", "--", *ours)
    notes = [
        f"Git ignores {name} ({rule}), but teammates need it, so it is marked to be added."
        for name, rule in ours.items()
    ]
    return [*notes, " ".join(advice_on_ignored(ignored))] if ignored else notes


def _unadd_ignored(repo: Path) -> None:
    """Undo `_add_ignored`, for the files that are gone again."""
    for name in (FILE_NAME, *(name for agent in AGENTS.values() for name in agent.wiring.FILES)):
        if not (repo / name).exists() and not ask_git(repo, "ls-tree", "HEAD", name):
            ask_git(repo, "update-index", "--remove", name)
