"""One streamed call to a model: its words, its counts, and a clear error when it fails."""

import asyncio
import json
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
from llama_index.core.base.llms.types import ToolCallBlock

from aiguillage.errors import ModelError, ModelUnavailable
from aiguillage.language.text import shorten
from aiguillage.models.adapters import Request, open_stream
from aiguillage.models.provision import Endpoint
from aiguillage.runs.events import RequestedCall
from aiguillage.system.redaction import redact
from aiguillage.system.threads import run_to_end


@dataclass
class Completion:
    """Filled as the reply arrives, so that a call that fails midway still leaves its record."""

    text: str = ""
    calls: list[RequestedCall] = field(default_factory=list)
    finish_reason: str | None = None
    first_token: dict[str, float] = field(default_factory=dict)
    prompt_tokens: int = 0
    output_tokens: int = 0
    prompt_seconds: float = 0.0
    output_seconds: float = 0.0


def complete(endpoint: Endpoint, request: Request, reply: Completion, watch: Callable[[], None]) -> None:
    """Stream into `reply`. `watch` is called ten times a second, and stops the call by raising."""

    async def supervise() -> None:
        reading = asyncio.create_task(_read(endpoint, request, reply))
        try:
            while not (await asyncio.wait([reading], timeout=0.1))[0]:
                watch()
            reading.result()
        finally:
            reading.cancel()
            with suppress(asyncio.CancelledError, ModelError):
                await reading

    run_to_end(supervise())


async def _read(endpoint: Endpoint, request: Request, reply: Completion) -> None:
    began = time.perf_counter()
    try:
        async with open_stream(endpoint, request) as stream:
            async for chunk in stream:
                # Our own clock and count stand until the server gives its figures, which come last if at all.
                reply.prompt_seconds = reply.prompt_seconds or time.perf_counter() - began
                reply.output_seconds = max(0.0, time.perf_counter() - began - reply.prompt_seconds)
                reply.output_tokens += bool(chunk.delta)
                reply.text += chunk.delta or ""
                reply.calls = [_requested(block) for block in chunk.message.blocks if isinstance(block, ToolCallBlock)]
                (_note_ollama if endpoint.server == "ollama" else _note_openai)(chunk.raw, reply)
    except Exception as error:  # three client libraries, each with its own family of errors
        raise _explain(endpoint, error) from error
    finally:
        reply.prompt_seconds = reply.prompt_seconds or time.perf_counter() - began
    if reply.finish_reason is None:
        raise ModelError(f"The reply from {endpoint.url} was cut short. Check that the server is up, then ask again.")


def _note_ollama(raw: dict[str, Any], reply: Completion) -> None:
    _note_first_token(raw.get("logprobs"), reply)
    if raw.get("done"):
        reply.finish_reason = raw.get("done_reason") or "stop"
        reply.prompt_tokens, reply.output_tokens = raw.get("prompt_eval_count") or 0, raw.get("eval_count") or 0
        reply.prompt_seconds = (raw.get("prompt_eval_duration") or 0) / 1e9
        reply.output_seconds = (raw.get("eval_duration") or 0) / 1e9


def _note_openai(raw: Any, reply: Completion) -> None:
    if raw.choices and raw.choices[0].finish_reason:
        reply.finish_reason = raw.choices[0].finish_reason
    if raw.choices and raw.choices[0].logprobs:
        _note_first_token(raw.choices[0].logprobs.content, reply)
    if raw.usage:
        reply.prompt_tokens, reply.output_tokens = raw.usage.prompt_tokens, raw.usage.completion_tokens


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
    if "connect" in type(error).__name__.lower():
        return ModelUnavailable(f"The model server at {endpoint.url} does not answer. Start it, then ask again.")
    if getattr(error, "status_code", None) == 404:
        return ModelUnavailable(f"The server has no model '{model}' ({detail}). Run `aiguillage model setup`.")
    if "memory" in words or "signal: killed" in words:
        cure = "Close other programs, choose a smaller model, or lower limits.context_tokens in theme.yaml."
        return ModelError(f"There is not enough memory for {model} ({detail}). {cure}")
    if "context" in words and any(word in words for word in ("length", "size", "window")):
        cure = "Shorten the question, or raise limits.context_tokens in theme.yaml."
        return ModelError(f"The prompt does not fit the context of {model} ({detail}). {cure}")
    if "protocolerror" in words or "readerror" in words:
        return ModelError(f"The reply from {endpoint.url} was cut short ({detail}). Check the server, then ask again.")
    return ModelError(f"The call to {model} failed: {detail}. Run `aiguillage doctor`, then ask again.")
