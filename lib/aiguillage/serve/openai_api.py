"""The OpenAI-compatible door: each theme is a model."""

import asyncio
import hashlib
import json
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any
from urllib.parse import unquote

from sse_starlette import EventSourceResponse
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from aiguillage.messages import msg
from aiguillage.runs.conversations import Conversations
from aiguillage.runs.events import ToolStarted
from aiguillage.runs.run import Run
from aiguillage.serve.background_prompts import background_reply
from aiguillage.serve.completions import Answer, ChatRequest, Completion, error_body
from aiguillage.serve.desk import Desk, Job
from aiguillage.serve.guard import desk_of, key_holder
from aiguillage.serve.limits import Refused
from aiguillage.serve.refusals import as_refusal
from aiguillage.theme import Theme
from aiguillage.theme.publications import Publications

# The official clients wait at most a minute before they retry.
_RETRY_SECONDS = 120
_A_DAY = 86_400
# A failure that comes sooner still gets an HTTP status; a later one, an event in the stream.
_BEFORE_STREAMING_SECONDS = 0.5


def list_models(request: Request) -> Response:
    themes = key_holder(request).themes.values()
    return JSONResponse({"object": "list", "data": [_model(desk_of(request), theme) for theme in themes]})


def one_model(request: Request) -> Response:
    return JSONResponse(_model(desk_of(request), key_holder(request).theme(request.path_params["name"])))


async def complete(request: Request) -> Response:
    desk, visitor = desk_of(request), key_holder(request)
    body = await request.body()
    asked = ChatRequest.read(body)
    theme, base_url = visitor.theme(asked.model), str(request.base_url)
    if reply := background_reply(asked.question):
        published = (await run_in_threadpool(desk.engine, theme)).theme
        return _ready(asked, uuid.uuid4().hex, Answer({"content": reply(published.title)}))
    asked.check_options()

    # Identical requests share a conversation, which is how a retry finds its first attempt, even after a restart.
    key = request.headers.get("idempotency-key", "")
    conversation = "api-" + hashlib.sha256(json.dumps([visitor.name, key]).encode() + body).hexdigest()[:32]
    is_repeat = key or request.headers.get("x-stainless-retry-count", "0") != "0"
    within = _A_DAY if key else _RETRY_SECONDS
    if is_repeat and (run := await _while_connected(request, _first_attempt(desk, theme, conversation, within))):
        return _ready(asked, run.id, _answer(desk, run, base_url))

    asker = visitor.asker("api", asked.user or unquote(request.headers.get("x-openwebui-user-name", "")))
    job = desk.ask(theme, asker, asked.question, conversation, asked.history, asked.attached, asked.within or ())
    if asked.stream:
        await job.began.wait()
        await asyncio.wait([job.outcome], timeout=_BEFORE_STREAMING_SECONDS)
        if not job.outcome.done():
            return _Stream(_as_it_comes(desk, job, Completion(asked, job.run_id), base_url), job.cancel)
    run = await _while_connected(request, job.run())
    return _ready(asked, run.id, _answer(desk, run, base_url))


def no_responses_api(request: Request) -> Response:
    raise Refused(
        msg(
            "The Responses API is not served. Use Chat Completions, at /v1/chat/completions: call "
            "client.chat.completions.create, or switch the Responses API off in your client."
        ),
        status=404,
        code="use_chat_completions",
    )


ROUTES = [
    Route("/v1/models", list_models),
    Route("/v1/models/{name}", one_model),
    Route("/v1/chat/completions", complete, methods=["POST"]),
    Route("/v1/responses{rest:path}", no_responses_api, methods=["GET", "POST", "DELETE"]),
]


class _Stream(EventSourceResponse):
    def __init__(self, events: AsyncIterator[str], at_end: Callable[[], None]) -> None:
        super().__init__(events, ping=10, sep="\n")
        self._at_end = at_end

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._at_end()


def _model(desk: Desk, theme: Theme) -> dict[str, Any]:
    title, current = desk.engine(theme).theme.title, Publications(theme).current()
    created = int(current.at) if current else 0
    return {"id": theme.name, "object": "model", "created": created, "owned_by": "aiguillage", "name": title}


def _answer(desk: Desk, run: Run, base_url: str) -> Answer:
    """A failure that still has passages to show is a message, since chat clients draw nothing else."""
    run = desk.as_told(run)
    if run.stop in ("error", "cancelled") and not run.closest:
        raise Refused(f"{run.answer} (run {run.id})", status=500, code=f"run_{run.stop}")
    return Answer.of(run, base_url)


def _ready(asked: ChatRequest, identifier: str, answer: Answer) -> Response:
    completion = Completion(asked, identifier)
    if not asked.stream:
        return JSONResponse(completion.whole(answer))
    chunks = [completion.chunk({"role": "assistant", "content": ""}), *completion.last_chunks(answer)]
    return Response("".join(f"data: {chunk}\n\n" for chunk in chunks), media_type="text/event-stream")


async def _as_it_comes(desk: Desk, job: Job, completion: Completion, base_url: str) -> AsyncIterator[str]:
    yield completion.chunk({"role": "assistant", "content": ""})
    while notice := await job.notices.get():
        # Chat clients show this field apart from the answer.
        yield completion.chunk({"reasoning_content": f"{notice}\n"})
    try:
        answer = _answer(desk, await job.run(), base_url)
    except Exception as error:
        yield json.dumps(error_body(as_refusal(error)))
        return
    for chunk in completion.last_chunks(answer):
        yield chunk


async def _first_attempt(desk: Desk, theme: Theme, conversation: str, within: float) -> Run | None:
    """The run that a repeated request already had. None if it may be asked afresh, no tool having started."""
    while True:
        found = await run_in_threadpool(Conversations(desk.store, theme.key).runs, conversation, 1)
        if not any(job.conversation == conversation for job in desk.jobs) and (not found or found[0].stop):
            break
        await asyncio.sleep(0.1)
    if not found:
        return None
    age = time.time() - found[0].events[-1].at
    if found[0].stop not in ("cancelled", "error"):
        return found[0] if age < within else None
    # A killed run is dated from its last event, which may be the start of a long tool.
    tools = ", ".join(dict.fromkeys(call.tool for call in found[0].of_type(ToolStarted)))
    if tools and age < _A_DAY:
        raise Refused(
            msg(
                "The first attempt was cut off after it had started {tools}, so it is not repeated. Check what it did, "
                "then ask again with a longer timeout.",
                tools=tools,
            ),
            status=409,
            code="not_repeated",
        )
    return None


async def _while_connected(request: Request, work: Awaitable[Any]) -> Any:
    """The body has been read, so the next message can only say that the client has left."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            return working.result()
        raise ClientDisconnect
    finally:
        working.cancel()
        leaving.cancel()
