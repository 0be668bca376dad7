"""The run's model as a LlamaIndex LLM. Each call is queued, limited and recorded like any other."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    CompletionResponse,
    LLMMetadata,
    TextBlock,
    ToolCallBlock,
)
from llama_index.core.llms import CustomLLM
from llama_index.core.llms.callbacks import llm_chat_callback
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.tools import ToolSelection
from pydantic import Field

from aiguillage.runs.context import Candidate
from aiguillage.runs.events import Message, RequestedCall


class RecordedLLM(CustomLLM, FunctionCallingLLM):
    loop: Any = Field(exclude=True)

    @property
    def metadata(self) -> LLMMetadata:
        caller = self.loop.caller
        return LLMMetadata(
            model_name=caller.endpoint.model,
            context_window=caller.context_tokens,
            num_output=caller.answer_tokens,
            is_chat_model=True,
            is_function_calling_model=self.loop.calls_natively,
        )

    @llm_chat_callback()
    def chat(self, messages: Sequence[ChatMessage], **options: Any) -> ChatResponse:
        return self._reply(messages)

    @llm_chat_callback()
    async def achat(self, messages: Sequence[ChatMessage], **options: Any) -> ChatResponse:
        return await asyncio.to_thread(self._reply, messages)

    def complete(self, prompt: str, formatted: bool = False, **options: Any) -> CompletionResponse:
        return CompletionResponse(text=self.chat([ChatMessage(prompt)]).message.content)

    def stream_complete(self, prompt: str, formatted: bool = False, **options: Any) -> Iterator[CompletionResponse]:
        yield self.complete(prompt)

    def get_tool_calls_from_response(self, response: ChatResponse, **options: Any) -> list[ToolSelection]:
        step = self.loop.read(response.message.content or "", _as_message(response.message).calls)
        return [
            ToolSelection(tool_id=str(number), tool_name=agent_name(call.tool), tool_kwargs=call.arguments)
            for number, call in enumerate([] if isinstance(step, Candidate) else step)
        ]

    def _prepare_chat_with_tools(self, tools: Sequence[Any], **options: Any) -> dict[str, Any]:
        """Gives FunctionAgent its messages, as the formatter does for ReActAgent."""
        return {"messages": as_chat(self.loop.next_turn().messages)}

    def _reply(self, messages: Sequence[ChatMessage]) -> ChatResponse:
        turn, caller, sent = self.loop.turn, self.loop.caller, list(map(_as_message, messages))
        if not sent:
            return ChatResponse(message=ChatMessage("…", role="assistant"))
        if turn.samples > 1:
            self.loop.heard = caller.sample(turn.purpose, sent, turn.samples, **turn.options)
            return ChatResponse(message=ChatMessage(self.loop.heard[0].text or " ", role="assistant"))
        call = caller.call(turn.purpose, sent, **turn.options)
        # ReActAgent would not show an empty reply to its parser.
        (message,) = as_chat([Message(role="assistant", content=call.reply or " ", calls=call.calls)])
        counts = {"prompt_tokens": call.prompt_tokens, "completion_tokens": call.output_tokens}
        return ChatResponse(message=message, additional_kwargs=counts)


def agent_name(tool: str) -> str:
    """Renames the one tool whose name LlamaIndex keeps for itself."""
    return "handoff " if tool == "handoff" else tool


def as_chat(messages: Sequence[Message]) -> list[ChatMessage]:
    def blocks(message: Message) -> list[Any]:
        calls = (ToolCallBlock(tool_name=call.tool, tool_kwargs=call.arguments) for call in message.calls)
        return [TextBlock(text=message.content), *calls]

    return [ChatMessage(role=message.role, blocks=blocks(message)) for message in messages]


def _as_message(message: ChatMessage) -> Message:
    blocks = (block for block in message.blocks if isinstance(block, ToolCallBlock))
    calls = [RequestedCall(tool=block.tool_name, arguments=block.tool_kwargs) for block in blocks]
    return Message(role=message.role.value, content=message.content or "", calls=calls)
