"""The built-in engine as a LlamaIndex LLM."""

from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import aclosing, closing
from typing import Any

import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
from llama_index.core.base.llms import generic_utils as as_completion
from llama_index.core.base.llms.types import ChatMessage, ChatResponse, LLMMetadata, TextBlock, ToolCallBlock
from llama_index.core.llms.callbacks import llm_chat_callback, llm_completion_callback
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.tools import ToolSelection

from aiguillage.messages import msg
from aiguillage.models.builtin import store
from aiguillage.models.builtin.client import exchange, news_of
from aiguillage.models.builtin.prompts import split_calls
from aiguillage.models.builtin.protocol import Call, Progress
from aiguillage.models.setup import builtin_model_once_ready


class BuiltinLLM(FunctionCallingLLM):
    """A model of the built-in engine: hf:OWNER/NAME or a folder, else the default. A call fetches it if need be.

    Keyword arguments of a call are the fields of protocol.Call, such as `reply_schema` and `stop`.
    """

    model: str | None = None
    context_window: int = 4096
    max_tokens: int = 512
    temperature: float = 0.0

    @property
    def metadata(self) -> LLMMetadata:
        return LLMMetadata(
            model_name=self.model or store.default_model() or "unknown",
            context_window=self.context_window,
            num_output=self.max_tokens,
            is_chat_model=True,
            is_function_calling_model=True,
        )

    @llm_chat_callback()
    def stream_chat(self, messages: Sequence[ChatMessage], **options: Any) -> Iterator[ChatResponse]:
        return self._stream(self._call(messages, options))

    @llm_chat_callback()
    async def astream_chat(self, messages: Sequence[ChatMessage], **options: Any) -> AsyncIterator[ChatResponse]:
        return self._astream(self._call(messages, options))

    @llm_chat_callback()
    def chat(self, messages: Sequence[ChatMessage], **options: Any) -> ChatResponse:
        return list(self._stream(self._call(messages, options)))[-1]

    @llm_chat_callback()
    async def achat(self, messages: Sequence[ChatMessage], **options: Any) -> ChatResponse:
        return [chunk async for chunk in self._astream(self._call(messages, options))][-1]

    @llm_completion_callback()
    def complete(self, prompt: str, formatted: bool = False, **options: Any) -> Any:
        return as_completion.chat_to_completion_decorator(self.chat)(prompt, **options)

    @llm_completion_callback()
    def stream_complete(self, prompt: str, formatted: bool = False, **options: Any) -> Any:
        return as_completion.stream_chat_to_completion_decorator(self.stream_chat)(prompt, **options)

    @llm_completion_callback()
    async def acomplete(self, prompt: str, formatted: bool = False, **options: Any) -> Any:
        return await as_completion.achat_to_completion_decorator(self.achat)(prompt, **options)

    @llm_completion_callback()
    async def astream_complete(self, prompt: str, formatted: bool = False, **options: Any) -> Any:
        return await as_completion.astream_chat_to_completion_decorator(self.astream_chat)(prompt, **options)

    def get_tool_calls_from_response(
        self, response: ChatResponse, error_on_no_tool_call: bool = True, **options: Any
    ) -> list[ToolSelection]:
        calls = [block for block in response.message.blocks if isinstance(block, ToolCallBlock)]
        if error_on_no_tool_call and not calls:
            raise ValueError(msg("Expected at least one tool call, but got 0 tool calls."))
        return [
            ToolSelection(tool_id=str(number), tool_name=call.tool_name, tool_kwargs=call.tool_kwargs)
            for number, call in enumerate(calls)
        ]

    def _prepare_chat_with_tools(
        self, tools: Sequence[Any], user_msg: Any = None, chat_history: Any = None, **options: Any
    ) -> dict[str, Any]:
        asked = [ChatMessage(user_msg)] if isinstance(user_msg, str) else [user_msg] if user_msg else []
        described = [tool.metadata.to_openai_tool(skip_length_check=True) for tool in tools]
        return {"messages": [*(chat_history or ()), *asked], "tools": described}

    def _call(self, messages: Sequence[ChatMessage], options: dict[str, Any]) -> Call:
        folder = store.folder_of(builtin_model_once_ready(self.model))
        own = {"max_tokens": self.max_tokens, "context_tokens": self.context_window, "temperature": self.temperature}
        return Call.model_validate({"folder": str(folder), "messages": list(map(_turn, messages)), **own, **options})

    def _stream(self, call: Call) -> Iterator[ChatResponse]:
        chunk = None
        with closing(exchange(call)) as news:
            for progress in filter(None, news):
                yield (chunk := _chunk(call, progress, chunk))

    async def _astream(self, call: Call) -> AsyncIterator[ChatResponse]:
        chunk = None
        async with aclosing(news_of(call)) as news:
            async for progress in news:
                yield (chunk := _chunk(call, progress, chunk))


def _turn(message: ChatMessage) -> dict[str, Any]:
    blocks = (block for block in message.blocks if isinstance(block, ToolCallBlock))
    calls = [{"type": "function", "function": {"name": one.tool_name, "arguments": one.tool_kwargs}} for one in blocks]
    return {"role": message.role.value, "content": message.content or ""} | ({"tool_calls": calls} if calls else {})


def _chunk(call: Call, progress: Progress, previous: ChatResponse | None) -> ChatResponse:
    """With tools, nothing is handed on until the reply can be told from a call."""
    text = progress.outputs[0].text if progress.outputs and (progress.is_done or not call.tools) else ""
    text, calls = split_calls(text) if call.tools else (text, [])
    blocks = [
        ToolCallBlock(tool_name=name, tool_kwargs=given if isinstance(given, dict) else str(given))
        for name, given in calls
    ]
    counts = {"prompt_tokens": progress.prompt_tokens, "completion_tokens": sum(one.tokens for one in progress.outputs)}
    return ChatResponse(
        message=ChatMessage(role="assistant", blocks=[TextBlock(text=text), *blocks]),
        delta=text[len(previous.message.content or "") :] if previous else text,
        raw=progress,
        additional_kwargs=counts,
    )
