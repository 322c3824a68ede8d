"""A developer's code repo and docs clone, and the hooks of one chat in them."""

import datetime as dt
import json
import uuid
from dataclasses import dataclass
from pathlib import Path

from oxflow_brain.settings import load_settings
from oxflow_hooks.memory import context, keeper
from oxflow_hooks.runtime import consent
from oxflow_hooks.runtime.events import Event
from support import commit, git, run, write


@dataclass
class Desk:
    code: Path
    docs: Path

    @property
    def settings(self):
        return load_settings(self.code)

    def hooks(self, *args, **options):
        return run("oxflow-hooks", *args, cwd=self.code, **options)

    def configure(self, text):
        commit(self.code, {"oxflow.toml": f'root = "../team docs"\n{text}\n'})


def desk(folder, docs=None, remote=None):
    """Side by side, with a space in the docs repo's name. With `remote`, that repo is a clone."""
    made = Desk(commit(folder / "code", {"app.py": "print()\n"}), folder / "team docs")
    made.configure("")
    if remote:
        git(folder, "clone", "-q", remote, made.docs)
        git(made.docs, "config", "user.name", folder.name)
        git(made.code, "config", "user.name", folder.name)
    else:
        commit(made.docs, {"README.md": "# Docs\n", **(docs or {})})
    consent.give(made.settings)
    return made


def bare_remote(folder, files=None):
    seed = commit(folder / "seed", {"README.md": "# Docs\n", **(files or {})})
    git(folder, "clone", "-q", "--bare", seed, folder / "remote.git")
    return folder / "remote.git"


class Talk:
    """Calls memory's hooks as the dispatcher would, with a transcript that grows."""

    def __init__(self, repo, session_id="chat-1", agent="claude"):
        self.repo, self.session_id, self.agent = repo, session_id, agent
        self.transcript = write(repo.parent, {f"{session_id}.jsonl": ""}) / f"{session_id}.jsonl"

    def start(self, source="startup"):
        reply = context.on_session_start(self._event("SessionStart", source=source))
        return reply.context if reply else ""

    def add(self, content, role="user", **fields):
        stamp = {"uuid": str(uuid.uuid4()), "timestamp": dt.datetime.now(dt.UTC).isoformat()}
        self.append({"type": role, **stamp, "message": {"role": role, "content": content}, **fields})

    def append(self, record):
        with self.transcript.open("a") as file:
            file.write(json.dumps(record) + "\n")

    def stop(self, reply="Done."):
        return keeper.on_stop(self._event("Stop", last_assistant_message=reply)).hold

    def turn(self, prompt, files=None, reply="Done."):
        self.add(prompt)
        write(self.repo, files or {})
        return self.stop(reply)

    def _event(self, name, **payload):
        return Event(name, self.agent, self.session_id, self.repo, self.transcript, payload)
