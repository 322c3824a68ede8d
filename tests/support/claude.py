"""The real Claude Code client, talking to a scripted stand-in for the API on loopback."""

import json
import os
import subprocess
import time
import uuid
from collections import deque

from support import tool
from support.stand_in import Handler, Model


def say(text):
    """A turn in which the model only speaks."""
    return {"type": "text", "text": text}


def call(name, /, **arguments):
    """A turn in which the model uses a tool."""
    return {"type": "tool_use", "name": name, "input": arguments}


def wait_for(condition, seconds=90):
    """The first true value of `condition()`, for what a detached worker does."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.1)
    return value


class StandIn(Model):
    def __init__(self, structured=None):
        self.client = tool("node_modules/.bin/claude")
        super().__init__(_Handler)
        self.structured = structured
        """The answer to a `--json-schema` call: a dict, a function of the request, or None to answer in prose."""
        self.credentials = set()

    @property
    def env(self):
        """Points the client, and any that a hook starts, at this stand-in."""
        return {
            "PATH": f"{self.client.parent}{os.pathsep}{os.environ['PATH']}",
            "ANTHROPIC_BASE_URL": self.address,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    @property
    def structured_requests(self):
        return [request for request in self.requests if "StructuredOutput" in _tool_names(request)]

    @property
    def tool_results(self):
        """What each tool call gave the model, in order."""
        blocks = (block for request in self.requests for block in _blocks(request) if block["type"] == "tool_result")
        return list({block["tool_use_id"]: block for block in blocks}.values())

    def chat(self, folder, prompt, *turns, args=(), env=None):
        """Run one chat and return the client's result. A turn is `say`, `call`, or a function of the request."""
        self.turns = deque(turns)
        command = [self.client, "-p", prompt, "--output-format", "json", "--permission-mode", "acceptEdits"]
        done = subprocess.run(
            [*map(str, [*command, "--allowedTools", "Bash", *args])],
            cwd=folder,
            env=os.environ | self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, f"{done.stdout}\n{done.stderr}"
        return json.loads(done.stdout)

    def interview(self, folder, prompt, *turns, answers):
        """Run one chat as an editor does. The person allows every tool, and gives these answers to questions."""
        self.turns = deque(turns)
        command = [self.client, "-p", "--verbose", "--permission-prompt-tool", "stdio"]
        command += ["--input-format", "stream-json", "--output-format", "stream-json"]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=folder, env=os.environ | self.env, **streams) as client:

            def send(**message):
                print(json.dumps(message), file=client.stdin, flush=True)

            send(type="user", message={"role": "user", "content": prompt})
            for message in map(json.loads, client.stdout):
                if message["type"] == "control_request":
                    given = message["request"]["input"]
                    allow = {
                        "behavior": "allow",
                        "updatedInput": given | ({"answers": answers} if "questions" in given else {}),
                    }
                    send(
                        type="control_response",
                        response={"subtype": "success", "request_id": message["request_id"], "response": allow},
                    )
                elif message["type"] == "result":
                    client.stdin.close()

    def answer(self, request):
        self.requests.append(request)
        tools = _tool_names(request)
        if "StructuredOutput" in tools:
            answered = any(block["type"] == "tool_result" for block in _blocks(request))
            if answered or self.structured is None:
                return say("Done.")
            return call("StructuredOutput", **_resolve(self.structured, request))
        # The client's side requests offer no tools, and must not use up the script.
        return _resolve(self.turns.popleft(), request) if tools and self.turns else say("Done.")


class _Handler(Handler):
    def respond(self, model, request):
        if self.path.split("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        model.credentials |= {self.headers[name] for name in ("X-Api-Key", "Authorization")} - {None}
        self.send_events(_events(model.answer(request), request["model"]))


def _events(block, model):
    if block["type"] == "text":
        opening, delta, reason = say(""), {"type": "text_delta", "text": block["text"]}, "end_turn"
    else:
        opening = block | {"id": f"toolu_{uuid.uuid4().hex[:24]}", "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}, "tool_use"
    message = {"id": f"msg_{uuid.uuid4().hex[:24]}", "type": "message", "role": "assistant", "model": model}
    return [
        ("message_start", {"message": message | {"content": [], "usage": {"input_tokens": 100, "output_tokens": 1}}}),
        ("content_block_start", {"index": 0, "content_block": opening}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": reason}, "usage": {"output_tokens": 20}}),
        ("message_stop", {}),
    ]


def _resolve(value, request):
    return value(request) if callable(value) else value


def _tool_names(request):
    return [offered["name"] for offered in request.get("tools", ())]


def _blocks(request):
    contents = (message["content"] for message in request["messages"])
    return [block for content in contents if isinstance(content, list) for block in content]
