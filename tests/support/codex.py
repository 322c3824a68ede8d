"""The real Codex client, talking to a scripted stand-in for the API on loopback."""

import json
import os
import subprocess
import uuid
from collections import deque
from contextlib import contextmanager
from pathlib import Path

import tomlkit

from support import program, tool
from support.stand_in import Handler, Model

USAGE = {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 40}, "output_tokens": 20, "total_tokens": 120}


def say(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def call(name, /, **arguments):
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


def shell(command):
    return call("exec_command", cmd=command, login=False, yield_time_ms=30_000)


def patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return {"type": "custom_tool_call", "name": "apply_patch", "input": text}


def script(code):
    """Current models call every tool from JavaScript."""
    return {"type": "custom_tool_call", "name": "exec", "input": code}


class StandIn(Model):
    """It sets Codex up in the test's home folder."""

    def __init__(self, folder, structured=None):
        super().__init__(_Handler)
        self.structured, self.status = structured, 200
        self.before_answering = []
        """The tools that the model tries when it is asked for a summary."""
        # A folder of its own, since Claude Code lies beside Codex.
        (programs := folder / "codex-bin").mkdir()
        (programs / "codex").symlink_to(tool("node_modules/.bin/codex").resolve())
        (programs / "node").symlink_to(program("node"))
        self.env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "STAND_IN_KEY": "dummy"}
        self.config = Path.home() / ".codex/config.toml"
        provider = {"name": "Stand-in", "env_key": "STAND_IN_KEY", "wire_api": "responses", "stream_max_retries": 0}
        self.configure(
            model_provider="stand-in",
            model_providers={"stand-in": provider | {"base_url": f"{self.address}/v1"}},
            check_for_update_on_startup=False,
            analytics={"enabled": False},
            feedback={"enabled": False},
            features=dict.fromkeys(("plugins", "apps", "daemon_auto_start", "shell_snapshot"), False),
        )

    @property
    def structured_requests(self):
        return [request for request in self.requests if _is_structured(request)]

    def configure(self, **tables):
        self.config.parent.mkdir(exist_ok=True)
        before = tomlkit.parse(self.config.read_text()).unwrap() if self.config.exists() else {}
        self.config.write_text(tomlkit.dumps(before | tables))

    def trust(self, repo):
        """What a person does on Codex's own screens."""
        self.configure(projects={str(repo): {"trust_level": "trusted"}})
        with self.app_server(repo) as server:
            hooks = server.ask("hooks/list", cwds=[str(repo)])["data"][0]["hooks"]
        self.configure(hooks={"state": {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}})

    def chat(self, folder, prompt, *turns, args=("--sandbox", "danger-full-access"), env=None):
        """Run one chat, and return its id."""
        self.turns = deque(turns)
        done = subprocess.run(
            ["codex", "exec", "--json", *args, prompt],
            cwd=folder,
            env=os.environ | self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, f"{done.stdout}\n{done.stderr}"
        return json.loads(done.stdout.partition("\n")[0])["thread_id"]

    @contextmanager
    def app_server(self, folder):
        """What Codex's screens talk to. Only there can a person answer a question, or rewind."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(["codex", "app-server"], cwd=folder, env=os.environ | self.env, **streams) as process:
            server = _AppServer(process, self)
            server.ask(
                "initialize", clientInfo={"name": "test", "version": "1"}, capabilities={"experimentalApi": True}
            )
            yield server
            process.communicate()

    def answer(self, request):
        self.requests.append(request)
        if not _is_structured(request):
            return self.turns.popleft() if self.turns else say("Done.")
        return self.before_answering.pop(0) if self.before_answering else say(json.dumps(self.structured))


class _AppServer:
    def __init__(self, process, model):
        self._process, self._model = process, model

    def ask(self, method, **parameters):
        self._send(id=method, method=method, params=parameters)
        return next(m for m in map(json.loads, self._process.stdout) if m.get("id") == method)["result"]

    def start(self, folder, **options):
        return self.ask("thread/start", cwd=str(folder), sandbox="danger-full-access", **options)["thread"]["id"]

    def turn(self, thread, prompt, *turns, answers=None, mode="default"):
        """Returns the turn's id."""
        self._model.turns = deque(turns)
        kind = {"mode": mode, "settings": {"model": "gpt-5.5"}}
        self.ask("turn/start", threadId=thread, input=[{"type": "text", "text": prompt}], collaborationMode=kind)
        for message in map(json.loads, self._process.stdout):
            if message.get("method") == "item/tool/requestUserInput":
                self._send(id=message["id"], result={"answers": {id_: {"answers": [a]} for id_, a in answers.items()}})
            if message.get("method") == "turn/completed" and message["params"]["threadId"] == thread:
                return message["params"]["turn"]["id"]
        raise AssertionError("the app server stopped")

    def _send(self, **message):
        print(json.dumps(message), file=self._process.stdin, flush=True)


class _Handler(Handler):
    def respond(self, model, request):
        if model.status != 200 and _is_structured(request):
            self.send_error(model.status)
            return
        item, response = model.answer(request), {"id": f"resp_{uuid.uuid4().hex}"}
        events = {
            "response.created": {"response": response},
            "response.output_item.done": {"item": item | {"call_id": f"call_{uuid.uuid4().hex[:12]}"}},
            "response.completed": {"response": response | {"usage": USAGE}},
        }
        self.send_events(events.items())


def _is_structured(request):
    return "format" in (request.get("text") or {})
