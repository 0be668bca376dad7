"""A LlamaIndex LLM that the user brings, as an endpoint. Its own settings stand, but for the temperature of samples."""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
from llama_index.core.base.llms.types import ChatResponse, ToolCallBlock
from llama_index.core.llms import LLM
from llama_index.core.tools import FunctionTool, ToolMetadata
from pydantic import BaseModel

from aiguillage.errors import ModelUnavailable
from aiguillage.language.text import shorten
from aiguillage.models.adapters import chat_messages, openai_options
from aiguillage.models.builtin.llm import BuiltinLLM
from aiguillage.models.exchange import Request
from aiguillage.models.provision import Endpoint, builtin_endpoint, remote_host_of
from aiguillage.models.setup import builtin_model_once_ready
from aiguillage.system.addresses import is_loopback
from aiguillage.system.redaction import redact, register_secret
from aiguillage.system.threads import in_thread


def own_endpoint(llm: LLM) -> Endpoint:
    kind = type(llm).__name__
    if isinstance(llm, BuiltinLLM) and (builtin := builtin_endpoint(builtin_model_once_ready(llm.model))):
        return replace(builtin, context_tokens=builtin.context_within(llm.context_window))
    try:
        facts = llm.metadata
    except Exception as error:  # some adapters ask their server
        why = redact(shorten(str(error), 200))
        raise ModelUnavailable(
            "The LLM {kind} cannot describe itself ({why}). Check its settings.", kind=kind, why=why
        ) from error
    # Only a key of some length: a local server's "none" or "fake" would be masked in every answer.
    if isinstance(key := getattr(llm, "api_key", None), str) and len(key) >= 16:
        register_secret(key)
    name, server = kind if facts.model_name == "unknown" else facts.model_name, _protocol(llm)
    url = str(getattr(llm, "base_url", None) or getattr(llm, "api_base", None) or f"llm:{kind}").rstrip("/")
    calls_tools = facts.is_function_calling_model and hasattr(llm, "chat_with_tools")
    capabilities = ("completion", "tools") if calls_tools else ("completion",)
    may_be_ollama = server == "ollama" or (server == "openai" and is_loopback(url))
    remote_host = remote_host_of(url.removesuffix("/v1"), name) if may_be_ollama else ""
    context_tokens = facts.context_window if facts.context_window > 0 else None
    return Endpoint(server, url, name, capabilities, context_tokens, remote_host, llm=llm)


def tool_metadata(name: str, description: str, parameters: dict[str, Any]) -> ToolMetadata:
    """LlamaIndex describes a tool's arguments by a class, of which it reads the JSON schema."""

    class Arguments(BaseModel):
        @classmethod
        def model_json_schema(cls, *args: Any, **options: Any) -> dict[str, Any]:
            return parameters

    return ToolMetadata(description, name, Arguments)


@asynccontextmanager
async def open_own_stream(endpoint: Endpoint, request: Request) -> AsyncIterator[AsyncIterator[ChatResponse]]:
    """Through its blocking methods, in a thread: an adapter's asynchronous client does not outlive an event loop."""
    loop, left = asyncio.get_running_loop(), threading.Event()
    arrived: asyncio.Queue[ChatResponse | BaseException | None] = asyncio.Queue()

    def hand_over(item: ChatResponse | BaseException | None) -> None:
        with suppress(RuntimeError):  # the run was stopped, and its loop closed
            loop.call_soon_threadsafe(arrived.put_nowait, item)

    def read() -> None:
        for chunk in _chunks(endpoint, request):
            if left.is_set():
                return
            hand_over(chunk)

    async def stream() -> AsyncIterator[ChatResponse]:
        while (item := await arrived.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item

    in_thread(read, "llm").add_done_callback(lambda outcome: hand_over(outcome.exception()))
    try:
        yield stream()
    finally:
        left.set()


def _chunks(endpoint: Endpoint, request: Request) -> Iterator[ChatResponse]:
    llm, options = _for_sampling(endpoint, request) if request.temperature else endpoint.llm, {}
    if endpoint.server == "openai":
        options = openai_options(request)
    elif endpoint.server == "ollama":
        options = {"format": request.schema} if request.schema else {}
    else:
        request = replace(request, without=request.without | {"response_format"})
    messages = chat_messages(request.sent_messages(), endpoint)
    if request.tools:
        # The calls are read from a whole reply: not every adapter assembles them from a stream.
        yield _with_calls(llm, messages, request)
        return
    try:
        chunks = iter(llm.stream_chat(messages, **options))
        first = next(chunks, None)
    except NotImplementedError:
        yield _as_one_chunk(llm.chat(messages, **options))
        return
    if first is not None:
        every = chain([first], chunks)
        yield from _to_its_finish(every) if endpoint.server == "openai" else every


def _for_sampling(endpoint: Endpoint, request: Request) -> Any:
    """Gives a copy at our temperature: at its own, which is often zero, samples would agree whatever the doubt."""
    llm = endpoint.llm
    changes: dict[str, Any] = {"temperature": request.temperature} if hasattr(llm, "temperature") else {}
    if endpoint.server == "ollama":
        changes["additional_kwargs"] = llm.additional_kwargs | changes | {"seed": request.seed}
    return llm.model_copy(update=changes) if changes else llm


def _to_its_finish(chunks: Iterator[Any]) -> Iterator[ChatResponse]:
    for chunk in chunks:
        yield chunk
        if chunk.raw.choices and chunk.raw.choices[0].finish_reason:
            # Only the usage is left. Some servers send it beside null choices, of which the adapter takes the length.
            with suppress(TypeError):
                yield from chunks


def _with_calls(llm: Any, messages: list[Any], request: Request) -> ChatResponse:
    tools = [FunctionTool(lambda: None, tool_metadata(**tool["function"])) for tool in request.tools]
    reply = _as_one_chunk(llm.chat_with_tools(tools, chat_history=messages, allow_parallel_tool_calls=True))
    calls = llm.get_tool_calls_from_response(reply, error_on_no_tool_call=False)
    reply.message.blocks = [ToolCallBlock(tool_name=call.tool_name, tool_kwargs=call.tool_kwargs) for call in calls]
    return reply


def _as_one_chunk(reply: ChatResponse) -> ChatResponse:
    return reply.model_copy(update={"delta": reply.message.content or ""})


def _protocol(llm: LLM) -> Literal["ollama", "openai", "other"]:
    """Told without importing either adapter."""
    ancestors = {f"{kind.__module__}.{kind.__name__}" for kind in type(llm).__mro__}
    if "llama_index.llms.ollama.base.Ollama" in ancestors:
        return "ollama"
    return "openai" if "llama_index.llms.openai.base.OpenAI" in ancestors and llm.metadata.is_chat_model else "other"
