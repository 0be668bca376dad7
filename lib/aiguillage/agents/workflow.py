"""Runs a Loop as LlamaIndex's own ReActAgent or FunctionAgent, given a model, tools, a formatter and a parser."""

import asyncio
from collections.abc import Sequence
from typing import Any

import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
from llama_index.core.agent.react.formatter import ReActChatFormatter
from llama_index.core.agent.react.output_parser import ReActOutputParser
from llama_index.core.agent.react.types import ActionReasoningStep, BaseReasoningStep, ResponseReasoningStep
from llama_index.core.agent.workflow import FunctionAgent, ReActAgent
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.tools import AsyncBaseTool, FunctionTool, ToolMetadata, ToolOutput
from pydantic import Field

from aiguillage.agents.loop import Loop
from aiguillage.agents.recorded_llm import RecordedLLM, agent_name, as_chat
from aiguillage.agents.step_schema import ANSWER
from aiguillage.messages import msg
from aiguillage.models.own_llm import tool_metadata
from aiguillage.runs.context import Candidate
from aiguillage.system.threads import run_to_end
from aiguillage.tools.tool import Tool

_CALLS_A_STEP = 16


class GatedTool(AsyncBaseTool):
    """One of the theme's tools, as the agent holds it. Each call goes through the gate."""

    def __init__(self, loop: Loop, tool: Tool) -> None:
        self._loop, self._tool = loop, tool

    @property
    def metadata(self) -> ToolMetadata:
        metadata = tool_metadata(agent_name(self._tool.name), self._tool.description, self._tool.parameters)
        metadata.return_direct = self._tool.return_direct
        return metadata

    def call(self, /, **arguments: Any) -> ToolOutput:
        outcome = self._loop.run_call(self._tool.name)
        name, failed = self._tool.name, outcome.failed
        return ToolOutput(tool_name=name, content=outcome.text, raw_input=arguments, raw_output=None, is_error=failed)

    async def acall(self, /, **arguments: Any) -> ToolOutput:
        return await asyncio.to_thread(lambda: self.call(**arguments))


class TranscriptFormatter(ReActChatFormatter):
    """The stock one rewrites the head at each step, and lets the server cut what does not fit."""

    loop: Any = Field(exclude=True)

    def format(self, tools: Sequence[Any], chat_history: list[ChatMessage], **more: Any) -> list[ChatMessage]:
        return as_chat(self.loop.next_turn().messages)


class StepParser(ReActOutputParser):
    """A ValueError is how the agent learns that it must ask again."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop

    def parse(self, output: str, is_streaming: bool = False) -> BaseReasoningStep:
        step = self._loop.read(output)
        if isinstance(step, Candidate):
            return ResponseReasoningStep(thought="", response=step.text)
        if not step:
            raise ValueError(msg("The reply is neither a call nor an answer."))
        return ActionReasoningStep(thought="", action=agent_name(step[0].tool), action_input=step[0].arguments)


def build_agent(loop: Loop) -> ReActAgent | FunctionAgent:
    tools: list[Any] = [GatedTool(loop, tool) for tool in loop.tools.values()]
    # Nothing is shown before it is verified, so the agent has no use for a stream.
    common = {"llm": RecordedLLM(loop=loop), "streaming": False}
    if loop.calls_natively:
        return FunctionAgent(tools=tools, **common)
    if loop.answers_apart:
        tools.append(FunctionTool.from_defaults(loop.turn_to_answer, name=ANSWER))
    return ReActAgent(tools=tools, formatter=TranscriptFormatter(loop=loop), output_parser=StepParser(loop), **common)


def drive(loop: Loop) -> Candidate:
    async def run() -> None:
        # The loop fits the prompt and counts the steps. LlamaIndex's own limit would throw a last answer away.
        memory = ChatMemoryBuffer(token_limit=10**9, tokenizer_fn=str.split)
        most = _CALLS_A_STEP * loop.caller.limits.steps + 4
        await build_agent(loop).run(user_msg=loop.context.question, memory=memory, max_iterations=most)

    _ = loop.caller.endpoint  # a set-up that takes minutes must not hold an event loop, which puts off Ctrl-C
    run_to_end(run())
    return loop.ending()
