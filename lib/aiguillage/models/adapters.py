"""LlamaIndex's adapters, set up so that each honours our options and cuts nothing silently."""

import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from importlib import import_module
from typing import Any

import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
import ollama
from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock
from llama_index.core.llms import LLM

from aiguillage.models.exchange import Request
from aiguillage.models.loading import load_model
from aiguillage.models.ollama_loading import KEEP_ALIVE, TIMEOUT, WHOLE_PROMPT, runner_options
from aiguillage.models.ollama_server import client_options
from aiguillage.models.provision import Endpoint, openai_key
from aiguillage.runs.events import Message
from aiguillage.system.addresses import is_loopback

_LIKELIEST = 5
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
    if endpoint.server == "builtin":
        from aiguillage.models.builtin.llm import BuiltinLLM

        sizes = {"context_window": request.context_tokens, "max_tokens": most}
        return BuiltinLLM(model=endpoint.model, temperature=request.temperature, **sizes)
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
            temperature=request.temperature,
            max_retries=0,
            async_openai_client=client,
        )
    from llama_index.llms.ollama import Ollama

    # Ollama's default penalty on repeats makes a model miscopy the digits that it has just read.
    options = {**runner_options(request), "num_predict": most, "repeat_penalty": 1.0, **_seeded(request)}
    return Ollama(
        model=endpoint.model,
        base_url=endpoint.url,
        temperature=request.temperature,
        context_window=request.context_tokens,
        additional_kwargs=options | ({"stop": request.server_stop} if request.server_stop else {}),
        keep_alive=KEEP_ALIVE,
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
    import_module("llama_index.llms.ollama" if endpoint.server == "ollama" else "aiguillage.models.builtin.llm")
    await load_model(endpoint, request, on_load)


@asynccontextmanager
async def open_stream(endpoint: Endpoint, request: Request) -> AsyncIterator[AsyncIterator[Any]]:
    """A client for each call: one kept across event loops fails, and closing it is what stops the generation."""
    messages = chat_messages(request.sent_messages(), endpoint)
    if endpoint.server == "builtin":
        async with aclosing(
            await build_llm(endpoint, request).astream_chat(messages, **_builtin_options(request))
        ) as it:
            yield it
        return
    extra: dict[str, Any] = {"tools": list(request.tools)} if request.tools else {}
    if request.probabilities and "logprobs" not in request.without:
        extra |= {"logprobs": True, "top_logprobs": _LIKELIEST}
    client: Any
    if endpoint.server == "openai":
        client = _openai_client(endpoint.url)
        options = extra | openai_options(request) | ({"stop": request.server_stop} if request.server_stop else {})
        options["extra_body"] = {name: off for name, off in _NO_THINKING.items() if name not in request.without}
    else:
        client = _OllamaClient(endpoint.url, timeout=TIMEOUT, **client_options(endpoint.url))
        think = {} if endpoint.think is None else {"think": endpoint.think or request.think}
        client.extra, options = extra | WHOLE_PROMPT | think, {"format": request.schema}
    try:
        yield await build_llm(endpoint, request, client).astream_chat(messages, **options)
    finally:
        await client.close()


def openai_options(request: Request) -> dict[str, Any]:
    options: dict[str, Any] = {"stream_options": {"include_usage": True}, **_seeded(request)}
    if request.samples > 1:
        options["n"] = request.samples
    if request.schema:
        options["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.schema}}
    return {name: option for name, option in options.items() if name not in request.without}


def _builtin_options(request: Request) -> dict[str, Any]:
    options = {name: getattr(request, name) for name in ("tools", "opening", "samples", "seed")}
    likeliest = _LIKELIEST if request.probabilities and request.max_tokens == 1 else 0
    return options | {"reply_schema": request.schema, "stop": request.server_stop, "likeliest": likeliest}


def _seeded(request: Request) -> dict[str, int]:
    return {"seed": request.seed} if request.temperature else {}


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
