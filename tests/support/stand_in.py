"""What the stand-ins for the models' APIs share: a server on loopback that streams events."""

import json
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import serving


class Model:
    """Plays the model's turns from a script, and keeps every request: they are all that a model would see."""

    def __init__(self, handler):
        self.requests, self.turns = [], deque()
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        server.model = self
        self.address, self._serving = f"http://127.0.0.1:{server.server_port}", serving(server)

    def __enter__(self):
        self._serving.__enter__()
        return self

    def __exit__(self, *error):
        return self._serving.__exit__(*error)

    @property
    def sent(self):
        return json.dumps(self.requests, ensure_ascii=False)


class Handler(BaseHTTPRequestHandler):
    """A subclass has `respond(model, request)`."""

    def do_POST(self):
        self.respond(self.server.model, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def send_events(self, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, data in events:
            self.wfile.write(f"event: {name}\ndata: {json.dumps({'type': name, **data})}\n\n".encode())

    def log_message(self, *_):
        pass
