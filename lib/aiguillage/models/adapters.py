"""LlamaIndex's two adapters, set up so that each honours our options and cuts nothing silently."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx
import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
import ollama
from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock
from llama_index.core.llms import LLM

from aiguillage.models.ollama_server import client_options
from aiguillage.models.provision import Endpoint, openai_key
from aiguillage.runs.events import Message
from aiguillage.settings import number_setting
from aiguillage.system.addresses import is_loopback

# The run's own time limit ends a slow call.
_TIMEOUT = httpx.Timeout(None, connect=5)
_LIKELIEST = 5


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    max_tokens: int
    context_tokens: int
    schema: dict[str, Any] | None = None
    stop: Sequence[str] = ()
    tools: Sequence[dict[str, Any]] = ()
    probabilities: bool = False
    """Ask for the likeliest tokens at each place. A server may ignore it."""


class _WholePromptClient(ollama.AsyncClient):
    """By default Ollama drops the oldest messages of a long prompt, the question first. This makes it refuse."""

    extra: dict[str, Any] = {}

    async def _request(self, *args: Any, **options: Any) -> Any:
        options["json"] |= {"truncate": False, "shift": False, **self.extra}
        return await super()._request(*args, **options)


def build_llm(endpoint: Endpoint, request: Request, client: Any = None) -> LLM:
    if endpoint.server == "openai":
        from llama_index.llms.openai_like import OpenAILike

        return OpenAILike(
            model=endpoint.model,
            api_base=endpoint.url,
            api_key=openai_key() or "none",
            is_chat_model=True,
            is_function_calling_model=True,
            context_window=request.context_tokens,
            max_tokens=request.max_tokens,
            temperature=0,
            max_retries=0,
            timeout=3600,
            async_http_client=client,
        )
    from llama_index.llms.ollama import Ollama

    # Ollama's default penalty on repeats makes a model miscopy the digits that it has just read.
    options: dict[str, Any] = {"num_predict": request.max_tokens, "repeat_penalty": 1.0}
    if request.stop:
        options["stop"] = list(request.stop)
    if threads := int(number_setting("AIGUILLAGE_THREADS", 0)):
        options["num_thread"] = threads
    return Ollama(
        model=endpoint.model,
        base_url=endpoint.url,
        temperature=0,
        context_window=request.context_tokens,
        additional_kwargs=options,
        thinking=False if "thinking" in endpoint.capabilities else None,
        keep_alive="30m",
        async_client=client,
    )


@asynccontextmanager
async def open_stream(endpoint: Endpoint, request: Request) -> AsyncIterator[AsyncIterator[Any]]:
    """A client for each call: one kept across event loops fails, and closing it is what stops the generation."""
    options: dict[str, Any] = {"tools": list(request.tools)} if request.tools else {}
    odds = {"logprobs": True, "top_logprobs": _LIKELIEST} if request.probabilities else {}
    client: Any
    if endpoint.server == "openai":
        from openai import DefaultAsyncHttpxClient

        client = DefaultAsyncHttpxClient(trust_env=not is_loopback(endpoint.url))
        close = client.aclose
        options |= {"stream_options": {"include_usage": True}} | ({"stop": list(request.stop)} if request.stop else {})
        options |= odds
        if request.schema:
            shape = {"name": "reply", "schema": request.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": shape}
    else:
        client = _WholePromptClient(endpoint.url, timeout=_TIMEOUT, **client_options(endpoint.url))
        close, client.extra = client.close, odds
        options["format"] = request.schema
    try:
        messages = _chat_messages(request.messages, endpoint)
        yield await build_llm(endpoint, request, client).astream_chat(messages, **options)
    finally:
        await close()


def _chat_messages(messages: Sequence[Message], endpoint: Endpoint) -> list[ChatMessage]:
    converted = []
    unanswered: list[str] = []
    for position, message in enumerate(messages):
        blocks: list[Any] = [TextBlock(text=message.content)]
        for number, call in enumerate(message.calls):
            unanswered.append(f"call{position:03}{number:02}")
            arguments = json.dumps(call.arguments) if endpoint.server == "openai" else call.arguments
            blocks.append(ToolCallBlock(tool_call_id=unanswered[-1], tool_name=call.tool, tool_kwargs=arguments))
        extra = {"tool_call_id": unanswered.pop(0)} if message.role == "tool" and unanswered else {}
        converted.append(ChatMessage(role=message.role, blocks=blocks, additional_kwargs=extra))
    return converted
