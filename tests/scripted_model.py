"""The one fake: a model whose words a test chooses. It speaks Ollama's and OpenAI's protocols on loopback."""

import json
import math
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "scripted:latest"
_ANSWER_STEP = {"thought": "I can answer.", "tool": "answer"}


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # (tool, arguments) pairs, for native tool calling
    delay: float = 0.0  # seconds before each chunk of three characters
    error: str = ""  # sent with status 500 in place of a reply
    cut: bool = False  # the stream ends before its last chunk
    done_reason: str = "stop"
    odds: dict = field(default_factory=dict)  # the probability of each likely first token


class ScriptedModel:
    def __init__(self):
        self.script = []
        self.requests = []
        self.heads = []
        self.overruns = []
        self.models = [MODEL]
        self.capabilities = ["completion", "tools"]
        self.hung_up = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def says(self, *replies):
        """Queue replies: a text, a dict (sent as JSON), a Reply, or a function from the request to one of those."""
        self.script += replies

    def uses(self, tool, **arguments):
        """Queue one step of the guided loop that calls a tool."""
        self.says({"thought": f"I need {tool}.", "tool": tool, "arguments": arguments})

    def answers(self, text, **options):
        """Queue the end of the guided loop: the step that chooses to answer, then the answer."""
        self.says(_ANSWER_STEP, Reply(text, **options))

    def reads(self, text, yes):
        """Queue a reading by a server that gives probabilities, then the chance of a Yes at the second look."""
        self.says(Reply(text, odds={"Asked": 1.0}), Reply("Yes", odds={"Yes": yes, "No": 1 - yes}))

    def keeps_answering(self, text):
        """For a test that cannot know how many calls there will be, such as a notebook's."""
        self.says(*[lambda request: _ANSWER_STEP if "format" in request else text] * 500)

    def prompt(self, index=-1):
        return "\n".join(message.get("content") or "" for message in self.requests[index]["messages"])

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def next_reply(self, request):
        self.requests.append(request)
        if self.script and self.script[0] is _ANSWER_STEP and not {"format", "response_format"} & request.keys():
            self.script.pop(0)  # with no tool of any use, the loop goes straight to the answer
        if not self.script:
            self.overruns.append(request)
            return Reply(error="the script ran out")
        reply = self.script.pop(0)
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, dict | list):
            reply = json.dumps(reply, ensure_ascii=False)
        return Reply(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        names = self.server.model.models
        listing = [{"name": name, "model": name, "id": name, "size": 1} for name in names]
        self._send({"version": "0.24.0", "models": listing, "data": listing})

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not {request.get("model"), f"{request.get('model')}:latest"} & set(model.models):
            return self._send({"error": f"model '{request.get('model')}' not found"}, 404)
        if self.path == "/api/show":
            return self._send({"capabilities": model.capabilities, "model_info": {"llama.context_length": 8192}})
        if request.get("options", {}).get("num_predict") == 1 and not request.get("logprobs"):  # warming the head
            model.heads.append(request["messages"][0]["content"])
            return self._stream(request, Reply())
        reply = model.next_reply(request)
        return self._send({"error": reply.error}, 500) if reply.error else self._stream(request, reply)

    def _send(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _stream(self, request, reply):
        openai = self.path.endswith("/chat/completions")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if openai else "application/x-ndjson")
        self.end_headers()
        pieces = [reply.text[start : start + 3] for start in range(0, len(reply.text), 3)]
        counts = (len(json.dumps(request["messages"])) // 4, len(pieces))
        chunks = list((_openai_chunks if openai else _ollama_chunks)(pieces, reply, counts))
        try:
            for chunk in chunks[:-1] if reply.cut else chunks:
                time.sleep(reply.delay)
                line = json.dumps({"model": request["model"], **chunk})
                self.wfile.write((f"data: {line}\n\n" if openai else f"{line}\n").encode())
        except OSError:
            self.server.model.hung_up.set()


def _logprobs(reply):
    likeliest = [{"token": token, "logprob": math.log(chance), "bytes": None} for token, chance in reply.odds.items()]
    return [{**likeliest[0], "top_logprobs": likeliest}] if likeliest else None


def _ollama_chunks(pieces, reply, counts):
    for piece in pieces:
        yield {"message": {"role": "assistant", "content": piece}, "done": False, "logprobs": _logprobs(reply)}
    if reply.calls:
        calls = [{"function": {"name": tool, "arguments": arguments}} for tool, arguments in reply.calls]
        yield {"message": {"role": "assistant", "content": "", "tool_calls": calls}, "done": False}
    yield {
        "message": {"role": "assistant", "content": ""},
        "done": True,
        "done_reason": reply.done_reason,
        "prompt_eval_count": counts[0],
        "eval_count": counts[1],
        "prompt_eval_duration": counts[0] * 10**6,
        "eval_duration": counts[1] * 10**6,
    }


def _openai_chunks(pieces, reply, counts):
    deltas = [{"content": piece} for piece in pieces]
    for index, (tool, arguments) in enumerate(reply.calls):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        deltas.append({"tool_calls": [{"index": index, "id": f"c{index}", "type": "function", "function": function}]})
    for delta in deltas:
        odds = _logprobs(reply) and {"content": _logprobs(reply)}
        yield {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "logprobs": odds}]}
    yield {
        "choices": [{"index": 0, "delta": {}, "finish_reason": reply.done_reason}],
        "usage": {"prompt_tokens": counts[0], "completion_tokens": counts[1], "total_tokens": sum(counts)},
    }
