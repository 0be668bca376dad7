"""One streamed call to a model: its words, its counts, and a clear error when it fails."""

import asyncio
import json
import math
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
from llama_index.core.base.llms.types import ThinkingBlock, ToolCallBlock

from aiguillage.errors import ModelError, ModelUnavailable, PromptTooLongError
from aiguillage.language.text import estimate_tokens, shorten
from aiguillage.messages import msg
from aiguillage.models import adapters
from aiguillage.models.busy import BUSY_STATUSES, pauses
from aiguillage.models.exchange import Completion, Request
from aiguillage.models.habits import after_refusal, habits_of
from aiguillage.models.own_llm import open_own_stream
from aiguillage.models.provision import Endpoint
from aiguillage.models.sampling import sample
from aiguillage.runs.events import RequestedCall, Sample
from aiguillage.system.redaction import redact
from aiguillage.system.threads import run_to_end

_BROKEN_OFF = ("abort", "error", "content_filter")
_CONNECTION_LOST = ("RemoteProtocolError", "ReadError", "ConnectionResetError")


def load(endpoint: Endpoint, request: Request, watch: Callable[[], None], on_load: Callable[[], None]) -> None:
    """Load what the call needs, so that it can be timed apart. `on_load` is called if that includes the model."""
    _supervised(adapters.load(endpoint, request, on_load), watch)


def complete(endpoint: Endpoint, request: Request, reply: Completion, watch: Callable[[], None]) -> None:
    """Stream into `reply`. `watch` is called ten times a second, and stops the call by raising."""
    ask = partial(_ask, endpoint)
    _supervised(sample(endpoint, request, reply, ask) if request.samples > 1 else ask(request, reply), watch)


def _supervised(work: Coroutine[Any, Any, None], watch: Callable[[], None]) -> None:
    async def supervise() -> None:
        task = asyncio.create_task(work)
        try:
            while not (await asyncio.wait([task], timeout=0.1))[0]:
                watch()
            task.result()
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError, ModelError):
                await task

    run_to_end(supervise())


async def _ask(endpoint: Endpoint, request: Request, reply: Completion) -> None:
    began = time.perf_counter()
    try:
        request = await _read_once_taken(endpoint, request, reply)
        habits_of(endpoint.url, endpoint.model).refused |= request.without
    except ModelUnavailable:
        raise
    except Exception as error:  # any client library, each with its own family of errors
        raise _explain(endpoint, error) from error
    finally:
        reply.prompt_seconds = reply.prompt_seconds or max(0.0, time.perf_counter() - began - reply.waited)
    if reply.finish_reason is None:
        raise ModelError(
            "The reply from {url} was cut short. Check that the server is up, then ask again.", url=endpoint.url
        )
    if reply.finish_reason in _BROKEN_OFF:
        reason, reply.finish_reason = reply.finish_reason, None
        raise ModelError(
            "The reply from {url} was cut short ({detail}). Check the server, then ask again.",
            url=endpoint.url,
            detail=reason,
        )
    if endpoint.llm is not None or request.thinking_tokens or endpoint.server == "builtin":
        reply.end_at(request.stop)
    if request.opening and "opening" not in request.without:
        reply.text = request.opening + reply.text
        reply.samples = [each.model_copy(update={"text": request.opening + each.text}) for each in reply.samples]
    if request.samples == 1:
        reply.samples = []
    if reply.thought:  # the odds are those of its thinking
        reply.first_token = {}
    reply.prompt_tokens = reply.prompt_tokens or sum(estimate_tokens(message.content) for message in request.messages)


async def _read_once_taken(endpoint: Endpoint, request: Request, reply: Completion) -> Request:
    """Waits for a busy server, and leaves out what it refuses and can do without. Gives the request that it took."""
    waits = pauses()
    while True:
        try:
            await _read(endpoint, request, reply, time.perf_counter())
            return request
        except Exception as error:
            status = getattr(error, "status_code", None)
            if status in BUSY_STATUSES and not reply.output_tokens and (pause := next(waits, None)):
                await asyncio.sleep(pause)
                reply.waited += pause
            elif endpoint.server == "openai" and (plainer := after_refusal(request, status, str(error))):
                request = plainer
            else:
                raise


async def _read(endpoint: Endpoint, request: Request, reply: Completion, began: float) -> None:
    is_own = endpoint.llm is not None
    note = {"builtin": _note_builtin, "ollama": _note_ollama, "openai": _note_openai, "other": _note_other}[
        endpoint.server
    ]
    async with (open_own_stream if is_own else adapters.open_stream)(endpoint, request) as stream:
        async for chunk in stream:
            blocks = chunk.message.blocks
            thinking = "".join(block.content or "" for block in blocks if isinstance(block, ThinkingBlock))
            is_token = bool(chunk.delta) or len(thinking) > len(reply.thinking)
            # The user's LLM was not told our limit.
            if (
                is_own
                and is_token
                and reply.output_tokens >= request.samples * (request.max_tokens + request.thinking_tokens)
            ):
                reply.finish_reason = "length"
                return
            # Our own clock and count stand until the server gives its figures, which come last if at all.
            reply.prompt_seconds = reply.prompt_seconds or time.perf_counter() - began
            reply.output_seconds = max(0.0, time.perf_counter() - began - reply.prompt_seconds)
            reply.output_tokens += is_token
            reply.text, reply.thinking = reply.text + (chunk.delta or ""), thinking or reply.thinking
            reply.calls = [_requested(block) for block in blocks if isinstance(block, ToolCallBlock)]
            note(chunk, reply)
    if endpoint.server == "other":
        reply.finish_reason = reply.finish_reason or "stop"
        reply.output_tokens = reply.output_tokens if reply.output_tokens > 1 else estimate_tokens(reply.text)


def _note_builtin(chunk: Any, reply: Completion) -> None:
    progress = chunk.raw
    reply.prompt_tokens, reply.output_tokens = progress.prompt_tokens, sum(each.tokens for each in progress.outputs)
    reply.prompt_seconds, reply.output_seconds = progress.reading_seconds, progress.writing_seconds
    reply.first_token, reply.waited = progress.first_token, progress.waited
    if progress.is_done:
        reply.text, reply.finish_reason = chunk.message.content or "", progress.outputs[0].finish_reason or "stop"
    if len(progress.outputs) > 1:
        reply.samples = [Sample(text=each.text, cut_short=each.finish_reason == "length") for each in progress.outputs]


def _note_ollama(chunk: Any, reply: Completion) -> None:
    raw = chunk.raw
    _note_first_token(raw.get("logprobs"), reply)
    # Ollama also says "done", with no reason and no count, when it has lost its runner.
    if raw.get("done") and (raw.get("done_reason") or raw.get("eval_count")):
        reply.finish_reason = raw.get("done_reason") or "stop"
        reply.prompt_tokens, reply.output_tokens = raw.get("prompt_eval_count") or 0, raw.get("eval_count") or 0
        if raw.get("prompt_eval_duration") or raw.get("eval_duration"):  # a cloud model gives neither
            reply.prompt_seconds = (raw.get("prompt_eval_duration") or 0) / 1e9
            reply.output_seconds = (raw.get("eval_duration") or 0) / 1e9


def _note_openai(chunk: Any, reply: Completion) -> None:
    raw = chunk.raw
    # The adapter runs the choices of a batch together.
    for choice in raw.choices or ():
        index, said = choice.index or 0, choice.delta.content if choice.delta else ""
        reply.samples += [Sample(text="")] * (index + 1 - len(reply.samples))
        so_far = reply.samples[index]
        is_cut = so_far.cut_short or choice.finish_reason not in (None, "", "stop", "tool_calls")
        reply.samples[index] = Sample(text=so_far.text + (said or ""), cut_short=is_cut)
        if index == 0:
            reply.finish_reason = choice.finish_reason or reply.finish_reason
            _note_first_token(choice.logprobs and choice.logprobs.content, reply)
    reply.text = reply.samples[0].text if reply.samples else reply.text
    if raw.usage:
        reply.prompt_tokens, reply.output_tokens = raw.usage.prompt_tokens or 0, raw.usage.completion_tokens or 0


def _note_other(chunk: Any, reply: Completion) -> None:
    """LlamaIndex has no field for these, only names that several adapters share."""
    said = {**(chunk.raw if isinstance(chunk.raw, dict) else {}), **chunk.additional_kwargs}
    if str(said.get("finish_reason") or said.get("stop_reason")).lower().endswith(("length", "max_tokens")):
        reply.finish_reason = "length"
    reply.prompt_tokens = said.get("prompt_tokens") or reply.prompt_tokens


def _note_first_token(tokens: Any, reply: Completion) -> None:
    if tokens and not reply.first_token:
        likeliest = map(dict, dict(tokens[0]).get("top_logprobs") or ())
        reply.first_token = {one["token"]: round(math.exp(one["logprob"]), 5) for one in likeliest}


def _requested(block: Any) -> RequestedCall:
    arguments = block.tool_kwargs
    if isinstance(arguments, str):
        with suppress(ValueError):
            arguments = json.loads(arguments)
    # Unreadable arguments are kept under a name that no tool has, so the gate sends them back to the model.
    readable = dict(arguments) if isinstance(arguments, dict) else {"unreadable": arguments}
    return RequestedCall(tool=block.tool_name, arguments=readable)


def _explain(endpoint: Endpoint, error: Exception) -> ModelError:
    detail = redact(shorten(str(error) or type(error).__name__, 300))
    words, model = f"{type(error).__name__} {error}".lower(), endpoint.model
    # OpenAI's client gives one name to a server that is absent and to one that hangs up.
    if {type(error).__name__, type(error.__cause__).__name__}.intersection(_CONNECTION_LOST):
        return ModelError(
            "The reply from {url} was cut short ({detail}). Check the server, then ask again.",
            url=endpoint.url,
            detail=detail,
        )
    if "connect" in type(error).__name__.lower():
        return ModelUnavailable(
            "The model server at {url} does not answer. Start it, then ask again.", url=endpoint.url
        )
    if getattr(error, "status_code", None) == 404 and endpoint.llm is None:
        return ModelUnavailable(
            "The server has no model '{model}' ({detail}). Run `aiguillage model setup`.", model=model, detail=detail
        )
    if "memory" in words or "signal: killed" in words:
        cure = msg("Close other programs, choose a smaller model, or lower limits.context_tokens in theme.yaml.")
        return ModelError(
            "There is not enough memory for {model} ({detail}). {cure}", model=model, detail=detail, cure=cure
        )
    if "context" in words and any(word in words for word in ("length", "size", "window")):
        cure = msg("Shorten the question, or raise limits.context_tokens in theme.yaml.")
        return PromptTooLongError(
            "The prompt does not fit the context of {model} ({detail}). {cure}", model=model, detail=detail, cure=cure
        )
    if endpoint.llm is not None:
        return ModelError(
            "The call to {model} failed: {detail}. Check the settings of that LLM, then ask again.",
            model=model,
            detail=detail,
        )
    return ModelError(
        "The call to {model} failed: {detail}. Run `aiguillage doctor`, then ask again.", model=model, detail=detail
    )
