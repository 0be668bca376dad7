"""The one fake: a model whose words a test chooses. It speaks Ollama's and OpenAI's protocols on loopback."""

import json
import math
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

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
    thinking: str = ""  # sent before the text, in a field of its own
    dropped: bool = False  # the connection is lost in mid-stream


class ScriptedModel:
    def __init__(self):
        self.script = []
        self.requests = []
        self.heads = []
        self.overruns = []
        self.models = [MODEL]
        self.capabilities = ["completion", "tools"]
        self.shown = {}  # more fields of /api/show
        self.remote_hosts = {}  # Ollama's cloud models
        self.refused = ()  # fields that an OpenAI-compatible server does not take
        self.null_choices = False  # on the last chunk, with the usage
        self.loading = 0.0  # seconds that it takes to load the model, if it is not loaded yet
        self.running = {}  # more fields of /api/ps
        # Unless it is literal, a check with no odds in the script gets a Yes, and a call's later samples need no
        # reply of their own. Neither is in `requests`.
        self.is_literal = False
        self._batch = ()
        self.busy = 0  # how many requests are turned away before one is taken
        self.slow_listing = 0.0  # seconds
        self.takes_n = True  # as an OpenAI-compatible server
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

    def samples(self, *replies):
        """Queue the samples of one call. Any other reply stands for all of them."""
        self.says(replies)

    def confirms_with(self, yes):
        """Queue the chance of a Yes at a check."""
        self.says(Reply("Yes", odds={"Yes": yes, "No": 1 - yes}))

    def keeps_answering(self, text):
        """For a test that cannot know how many calls there will be, such as a notebook's."""
        self.says(*[lambda request: _ANSWER_STEP if _asks_for_a_step(request) else text] * 500)

    def prompt(self, index=-1):
        return "\n".join(message.get("content") or "" for message in self.requests[index]["messages"])

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def next_reply(self, request, index=0):
        sample = index + request.get("options", request).get("seed", 0)
        is_check = request.get("logprobs") or '"Yes", "No"' in json.dumps(
            request.get("format", request.get("response_format"))
        )
        if is_check and not self.is_literal and not (self.script and getattr(self.script[0], "odds", None)):
            asked = request["messages"][-1]["content"]
            if "Which table" in asked:  # no opinion
                return Reply("A", odds=dict.fromkeys(re.findall(r"(?m)^([A-Z])\. ", asked), 0.3))
            if "Which tool" in asked:  # the first, if the script goes on with a step
                following = next(iter(self.script), "")
                following = following[0] if isinstance(following, tuple) else following
                is_a_step = "arguments" in str(following) or "answer =" in str(following)
                picked = re.search(r"Tools:\n(\w+)", asked)[1] if is_a_step else "none"
                return Reply(picked, odds={picked: 1})
            return (
                Reply("A", odds={"A": 1}) if "its letter" in asked else Reply("Yes", odds={"Yes": 0.999, "No": 0.001})
            )
        if sample and not self.is_literal:
            return self._as_reply(self._batch[sample % len(self._batch)], request)
        self.requests += [request] * (not index)
        if self.script and self.script[0] is _ANSWER_STEP and not _asks_for_a_step(request):
            self.script.pop(0)  # with no tool of any use, the loop goes straight to the answer
        if not self.script:
            self.overruns.append(request)
            return Reply(error="the script ran out")
        reply = self.script.pop(0)
        self._batch = reply if isinstance(reply, tuple) else (reply,)
        return self._as_reply(self._batch[0], request)

    def _as_reply(self, reply, request):
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, dict | list):
            reply = json.dumps(reply, ensure_ascii=False)
        return Reply(reply) if isinstance(reply, str) else reply


def _asks_for_a_step(request):
    return bool({"format", "response_format"} & request.keys()) or '"answer = "' in request["messages"][0]["content"]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        model = self.server.model
        time.sleep(model.slow_listing)
        listing = [{"name": name, "model": name, "id": name, "size": 1} for name in model.models]
        if self.path == "/api/tags":
            listing = [{**entry, "remote_host": model.remote_hosts.get(entry["name"], "")} for entry in listing]
        if self.path == "/api/ps":
            listing = [] if model.loading else [{**entry, **model.running} for entry in listing]
        self._send({"version": "0.24.0", "models": listing, "data": listing})

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not {request.get("model"), f"{request.get('model')}:latest"} & set(model.models):
            return self._send({"error": f"model '{request.get('model')}' not found"}, 404)
        if self.path == "/api/show":
            facts = {"capabilities": model.capabilities, "model_info": {"llama.context_length": 8192}}
            return self._send(facts | model.shown)
        time.sleep(model.loading)
        model.loading = 0.0
        if self.path == "/api/generate":
            return self._send({"done": True, "done_reason": "load"})
        if fault := _fault(request, model.refused):
            return self._send({"error": {"message": fault, "code": 400}}, 400)
        if request.get("options", {}).get("num_predict") == 1 and not request.get("logprobs"):  # warming the head
            model.heads.append(request["messages"][0]["content"])
            return self._stream(request, Reply())
        if model.busy:
            model.busy -= 1
            return self._send({"error": "server busy"}, 503)
        reply = model.next_reply(request)
        others = [model.next_reply(request, index) for index in range(1, request.get("n", 1)) if model.takes_n]
        return self._send({"error": reply.error}, 500) if reply.error else self._stream(request, reply, others)

    def _send(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def _stream(self, request, reply, others=()):
        openai = self.path.endswith("/chat/completions")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if openai else "application/x-ndjson")
        if reply.dropped:
            self.send_header("Content-Length", "1000000")
        self.end_headers()
        pieces = [reply.text[start : start + 3] for start in range(0, len(reply.text), 3)]
        counts = (len(json.dumps(request["messages"])) // 4, len(pieces))
        chunks = list((_openai_chunks if openai else _ollama_chunks)(pieces, reply, counts))
        for index, other in enumerate(others, 1):
            choice = {"index": index, "delta": {"role": "assistant", "content": other.text}, "finish_reason": "stop"}
            chunks.insert(1, {"choices": [choice]})
        if self.server.model.null_choices:
            chunks.append({"choices": None, "usage": chunks[-1].pop("usage")})
        if request.get("stream") is False:
            chunks = [{**chunks[-1], "message": chunks[-2 if reply.calls else -1]["message"] | {"content": reply.text}}]
        try:
            for chunk in chunks[:-1] if reply.cut or reply.dropped else chunks:
                time.sleep(reply.delay)
                line = json.dumps({"model": request["model"], **chunk})
                self.wfile.write((f"data: {line}\n\n" if openai else f"{line}\n").encode())
        except OSError:
            self.server.model.hung_up.set()


def _fault(request, refused):
    """The turns that Gemma's and Mistral's templates refuse, and the fields that this server does."""
    roles = [message["role"] for message in request["messages"]]
    if {("user", "user"), ("tool", "user"), ("assistant", "assistant")} & set(pairwise(roles)):
        return "Conversation roles must alternate user/assistant/user/assistant/..."
    if "system" in refused and "system" in roles:
        return "System role not supported"
    return next((f"Unrecognized request argument supplied: {name}" for name in refused if name in request), "")


def _logprobs(reply):
    likeliest = [{"token": token, "logprob": math.log(chance), "bytes": None} for token, chance in reply.odds.items()]
    return [{**likeliest[0], "top_logprobs": likeliest}] if likeliest else None


def _ollama_chunks(pieces, reply, counts):
    if reply.thinking:
        yield {"message": {"role": "assistant", "content": "", "thinking": reply.thinking}, "done": False}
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
    deltas = [{"content": "", "reasoning_content": reply.thinking}] if reply.thinking else []
    deltas += [{"content": piece} for piece in pieces]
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
