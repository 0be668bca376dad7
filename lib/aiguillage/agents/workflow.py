"""Runs a Loop on LlamaIndex's ReAct agent: agent, tools, agent, until there is an answer."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any

import llama_index.core  # noqa: F401 - first, or two threads that load its parts at once get half of each
from llama_index.core.agent.workflow import AgentOutput, ReActAgent
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.tools import FunctionTool, ToolMetadata, ToolSelection
from pydantic import PrivateAttr

from aiguillage.agents.loop import Loop, Observed
from aiguillage.models.adapters import Request, build_llm
from aiguillage.runs.context import Answer
from aiguillage.runs.events import RequestedCall
from aiguillage.system.threads import run_to_end

# LlamaIndex sees one tool, the gate: an unknown name then gets our message, with the valid choices.
_GATE = "gate"


class _Progress:
    """One run's state, kept out of the workflow's context, which copies and serialises what it holds."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.ending: Answer | Exception | None = None
        self.waiting: list[RequestedCall] = []
        self.outcomes: list[Observed] = []
        self._one_at_a_time = asyncio.Lock()

    async def attempt(self, action: Callable[[], Any]) -> Any:
        """The workflow would turn a pause, a limit or a bug into an observation; keep it for the caller."""
        if self.ending is None:
            try:
                return await asyncio.to_thread(action)
            except Exception as error:
                self.ending = error
        return None

    async def run_next_call(self) -> str:
        # In the model's order, so that nothing runs after a call that waits for approval.
        async with self._one_at_a_time:
            call = self.waiting.pop(0)
            if outcome := await self.attempt(lambda: self.loop.execute(call)):
                self.outcomes.append(outcome)
        return outcome.text if outcome else ""


class LoopAgent(ReActAgent):
    _progress: _Progress = PrivateAttr()

    async def take_step(self, ctx: Any, llm_input: list[ChatMessage], tools: Sequence[Any], memory: Any) -> AgentOutput:
        progress = self._progress
        step = await progress.attempt(progress.loop.next_step)
        if isinstance(step, Answer):
            progress.ending = step
        progress.waiting, progress.outcomes = list(step) if isinstance(step, list) else [], []
        return AgentOutput(
            response=ChatMessage(role="assistant", content=step.text if isinstance(step, Answer) else ""),
            tool_calls=[ToolSelection(tool_id=call.tool, tool_name=_GATE, tool_kwargs={}) for call in progress.waiting],
            raw=None,
            current_agent_name=self.name,
        )

    async def handle_tool_call_results(self, ctx: Any, results: list[Any], memory: Any) -> None:
        if self._progress.ending is None:
            self._progress.loop.observe(self._progress.outcomes)

    async def finalize(self, ctx: Any, output: AgentOutput, memory: Any) -> AgentOutput:
        return output


def drive(loop: Loop) -> Answer:
    progress, caller = _Progress(loop), loop.caller
    llm = build_llm(caller.endpoint, Request([], caller.answer_tokens, caller.context_tokens))

    async def run() -> None:
        gate = FunctionTool(async_fn=progress.run_next_call, metadata=ToolMetadata("Runs the next call.", _GATE))
        agent = LoopAgent(tools=[gate], llm=llm)
        agent._progress = progress
        # The loop keeps its own transcript and step limit; LlamaIndex's would throw a last answer away.
        memory = ChatMemoryBuffer(token_limit=10**9, tokenizer_fn=str.split)
        await agent.run(user_msg=loop.context.question, memory=memory, max_iterations=caller.limits.steps + 3)

    run_to_end(run())
    if not isinstance(progress.ending, Answer):
        raise progress.ending or RuntimeError("The workflow ended with no answer.")
    return progress.ending
