"""The built-in engine behind Ollama's API on loopback, so that a stock client runs on the same engine as we do."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from aiguillage.models.builtin import store
from aiguillage.models.builtin.client import exchange
from aiguillage.models.builtin.prompts import split_calls
from aiguillage.models.builtin.protocol import Call


def _chat(request: dict[str, Any]) -> dict[str, Any]:
    options, tools = request["options"], request.get("tools") or []
    turns = [{key: item for key, item in turn.items() if item} for turn in request["messages"]]
    limits = {"max_tokens": options["num_predict"], "context_tokens": options["num_ctx"]}
    *_, done = filter(
        None, exchange(Call(folder=str(store.folder_of(request["model"])), messages=turns, tools=tools, **limits))
    )
    text, calls = split_calls(done.outputs[0].text) if tools else (done.outputs[0].text, [])
    requested = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    return {
        "model": request["model"],
        "message": {"role": "assistant", "content": text, "tool_calls": requested},
        "done": True,
        "done_reason": done.outputs[0].finish_reason,
        "prompt_eval_count": done.prompt_tokens,
        "eval_count": done.outputs[0].tokens,
        "prompt_eval_duration": int(done.reading_seconds * 1e9),
        "eval_duration": int(done.writing_seconds * 1e9),
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        reply = _chat(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments: Any) -> None:
        pass


def open_door() -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
