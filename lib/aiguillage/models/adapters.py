"""LlamaIndex's two adapters, set up so that each honours our options and cuts nothing silently."""

import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from typing import Any

import httpx
import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
import ollama
from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock
from llama_index.core.llms import LLM

from aiguillage.models.exchange import Request
from aiguillage.models.ollama_server import client_options
from aiguillage.models.provision import Endpoint, loaded_model, openai_key
from aiguillage.runs.events import Message
from aiguillage.settings import number_setting
from aiguillage.system.addresses import is_loopback

# The run's own time limit ends a slow call.
_TIMEOUT = httpx.Timeout(None, connect=5)
_LIKELIEST = 5
_KEEP_ALIVE = "30m"
# By default Ollama drops the oldest messages of a long prompt, the question first. This makes it refuse.
_WHOLE_PROMPT = {"truncate": False, "shift": False}
# Servers differ in which of the two they heed.
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}


class _OllamaClient(ollama.AsyncClient):
    extra: dict[str, Any] = {}
    """Fields that the server takes, and that the client would drop or strip."""

    async def _request(self, *args: Any, **options: Any) -> Any:
        options["json"] |= self.extra
        return await super()._request(*args, **options)


def build_llm(endpoint: Endpoint, request: Request, client: Any = None) -> LLM:
    most = request.max_tokens + request.thinking_tokens
    if endpoint.server == "openai":
        from llama_index.llms.openai_like import OpenAILike

        return OpenAILike(
            model=endpoint.model,
            api_base=endpoint.url,
            api_key=openai_key() or "none",
            is_chat_model=True,
            is_function_calling_model=True,
            context_window=request.context_tokens,
            max_tokens=most,
            temperature=0,
            max_retries=0,
            async_openai_client=client,
        )
    from llama_index.llms.ollama import Ollama

    # Ollama's default penalty on repeats makes a model miscopy the digits that it has just read.
    options = {**_runner_options(request), "num_predict": most, "repeat_penalty": 1.0}
    return Ollama(
        model=endpoint.model,
        base_url=endpoint.url,
        temperature=0,
        context_window=request.context_tokens,
        additional_kwargs=options | ({"stop": request.server_stop} if request.server_stop else {}),
        keep_alive=_KEEP_ALIVE,
        async_client=client,
    )


async def load(endpoint: Endpoint, request: Request, on_load: Callable[[], None]) -> None:
    """Whatever a call would first have to load: its adapter, and the model. The call reports any failure."""
    if endpoint.llm is not None:
        return
    if endpoint.server == "openai":
        import_module("llama_index.llms.openai_like")
        import_module("openai.resources.chat")
        return
    import_module("llama_index.llms.ollama")
    with suppress(httpx.HTTPError, ValueError):
        running = loaded_model(endpoint)
        if endpoint.remote_host or (running and running.get("context_length") in (None, request.context_tokens)):
            return
        on_load()
        body = {"model": endpoint.model, "options": _runner_options(request), "keep_alive": _KEEP_ALIVE}
        async with httpx.AsyncClient(timeout=_TIMEOUT, **client_options(endpoint.url)) as client:
            await client.post(f"{endpoint.url}/api/generate", json=body | _WHOLE_PROMPT)
            if request.reserved:
                await _reserve(client, f"{endpoint.url}/api/chat", body, request.reserved)


async def _reserve(client: httpx.AsyncClient, url: str, body: dict[str, Any], opening: str) -> None:
    """Ollama gives a prompt the free place that begins most like it, the first on a tie, and so never the second.

    So the opening is sent while the first place is busy. OLLAMA_MULTIUSER_CACHE, meant for this, crashes Ollama 0.24.
    """

    def asking(system: str, most: int) -> dict[str, Any]:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": "Count to 50."}]
        return body | _WHOLE_PROMPT | {"messages": messages, "options": body["options"] | {"num_predict": most}}

    async with client.stream("POST", url, json=asking("-", 30)) as busy:
        pieces = busy.aiter_raw()
        await anext(pieces, None)
        await client.post(url, json=asking(opening, 1))


@asynccontextmanager
async def open_stream(endpoint: Endpoint, request: Request) -> AsyncIterator[AsyncIterator[Any]]:
    """A client for each call: one kept across event loops fails, and closing it is what stops the generation."""
    extra: dict[str, Any] = {"tools": list(request.tools)} if request.tools else {}
    if request.probabilities and "logprobs" not in request.without:
        extra |= {"logprobs": True, "top_logprobs": _LIKELIEST}
    client: Any
    if endpoint.server == "openai":
        client = _openai_client(endpoint.url)
        options = extra | openai_options(request) | ({"stop": request.server_stop} if request.server_stop else {})
        options["extra_body"] = {name: off for name, off in _NO_THINKING.items() if name not in request.without}
    else:
        client = _OllamaClient(endpoint.url, timeout=_TIMEOUT, **client_options(endpoint.url))
        think = {} if endpoint.think is None else {"think": endpoint.think or request.think}
        client.extra, options = extra | _WHOLE_PROMPT | think, {"format": request.schema}
    try:
        messages = chat_messages(request.sent_messages(), endpoint)
        yield await build_llm(endpoint, request, client).astream_chat(messages, **options)
    finally:
        await client.close()


def openai_options(request: Request) -> dict[str, Any]:
    options: dict[str, Any] = {"stream_options": {"include_usage": True}}
    if request.schema:
        options["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}}
    return {name: option for name, option in options.items() if name not in request.without}


def chat_messages(messages: Sequence[Message], endpoint: Endpoint) -> list[ChatMessage]:
    converted = []
    unanswered: list[str] = []
    for position, message in enumerate(messages):
        blocks: list[Any] = [TextBlock(text=message.content)]
        for number, call in enumerate(message.calls):
            unanswered.append(f"call{position:03}{number:02}")  # Mistral's template takes nine characters
            arguments = json.dumps(call.arguments) if endpoint.server == "openai" else call.arguments
            blocks.append(ToolCallBlock(tool_call_id=unanswered[-1], tool_name=call.tool, tool_kwargs=arguments))
        extra = {"tool_call_id": unanswered.pop(0)} if message.role == "tool" and unanswered else {}
        converted.append(ChatMessage(role=message.role, blocks=blocks, additional_kwargs=extra))
    return converted


def _runner_options(request: Request) -> dict[str, Any]:
    """Those whose change makes Ollama load the model again."""
    threads = int(number_setting("AIGUILLAGE_THREADS", 0))
    return {"num_ctx": request.context_tokens} | ({"num_thread": threads} if threads else {})


def _openai_client(url: str) -> Any:
    from openai import AsyncOpenAI, DefaultAsyncHttpxClient

    http = DefaultAsyncHttpxClient(trust_env=not is_loopback(url))
    client = AsyncOpenAI(base_url=url, api_key=openai_key() or "none", max_retries=0, timeout=3600, http_client=http)
    create = client.chat.completions.create

    async def with_choices(stream: AsyncIterator[Any]) -> AsyncIterator[Any]:
        # Some servers send null where the protocol has an empty list, and the adapter takes its length.
        async for chunk in stream:
            chunk.choices = chunk.choices or []
            yield chunk

    async def tolerant_create(**options: Any) -> AsyncIterator[Any]:
        return with_choices(await create(**options))

    client.chat.completions.create = tolerant_create
    return client
