"""Serves an office's services.json, a reply for each URL, on the loopback port that its theme.yaml names."""

import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

PORT = 8742
_replies: dict[str, Any] = {}


def _key(url: str) -> str:
    parts = urlsplit(url)
    return f"{unquote(parts.path)} {sorted(parse_qsl(parts.query))}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200 if _key(self.path) in _replies else 404)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(_replies.get(_key(self.path), {"error": "not found"})).encode())

    def log_message(self, *arguments: Any) -> None:
        pass


@cache
def _start() -> None:
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), _Handler).serve_forever, daemon=True).start()


def serve_fixed_replies(theme: Path) -> None:
    if (file := theme / "services.json").exists():
        _replies.update({_key(url): reply for url, reply in json.loads(file.read_text("utf-8")).items()})
        _start()
