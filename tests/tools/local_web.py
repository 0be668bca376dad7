"""A web server on loopback whose replies a test chooses."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl


@dataclass
class Reply:
    body: Any = ""  # bytes, text, or anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    stall: bool = False  # never answers
    drip: bool = False  # answers a byte at a time, for ever


@dataclass
class Request:
    path: str
    query: dict
    headers: Any
    at: float


class LocalWeb:
    def __init__(self):
        self.requests = []
        self.replies = [Reply(status=404)]
        self.closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.web = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def gives(self, *replies):
        """In order, the last for ever: a Reply, a body, or a function from the request to either."""
        self.replies = list(replies)

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        self.do_GET(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def do_GET(self, form=""):
        web = self.server.web
        path, _, query = self.path.partition("?")
        web.requests.append(request := Request(path, dict(parse_qsl(form or query)), self.headers, time.time()))
        reply = web.replies.pop(0) if len(web.replies) > 1 else web.replies[0]
        reply = reply(request) if callable(reply) else reply
        with suppress(OSError):
            self._send(reply if isinstance(reply, Reply) else Reply(reply), web.closed)

    def _send(self, reply, closed):
        if reply.stall:
            closed.wait()
            return
        body, headers = reply.body, reply.headers
        if not isinstance(body, str | bytes):
            body, headers = json.dumps(body), {"Content-Type": "application/json", **headers}
        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)
        while reply.drip and not closed.wait(0.05):
            self.wfile.write(b" ")
