"""The native loop: the model's own tool calling, on an append-only history."""

import json
from collections.abc import Sequence

from aiguillage.agents.loop import Loop, Observed
from aiguillage.agents.reply_text import without_thinking
from aiguillage.agents.wording import ANSWER_IN
from aiguillage.errors import ModelError
from aiguillage.language.text import estimate_tokens
from aiguillage.runs.context import Answer
from aiguillage.runs.events import Message, RequestedCall, Thought


class NativeLoop(Loop):
    header_name = "native_header"

    def opening(self) -> str:
        return f"{self.context.question}\n({ANSWER_IN[self.context.language]})"

    def step(self) -> list[RequestedCall] | Answer:
        if "tools" not in self.caller.endpoint.capabilities:
            raise ModelError(
                f"{self.caller.endpoint.model} does not support native tool calling. "
                "Use the guided or classic strategy, or a model that supports tools."
            )
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            for tool in self.tools.values()
        ]
        # The server writes the tools into the prompt. JSON's punctuation merges into fewer tokens than prose's.
        budget = self.caller.prompt_budget - estimate_tokens(json.dumps(functions)) * 2 // 3
        reply = self.caller.call(
            "step",
            self.transcript.messages(budget),
            versions=self.wording.versions(self.header_name),
            tools=[{"type": "function", "function": function} for function in functions],
        )
        text = without_thinking(reply.reply)
        if not reply.calls:
            return Answer(text, by_model=True)
        if text:
            self.context.emit(Thought(text=text))
        self.transcript.steps.append(Message(role="assistant", content=text, calls=reply.calls))
        return reply.calls

    def observe(self, outcomes: Sequence[Observed]) -> None:
        self.transcript.steps += [Message(role="tool", content=outcome.text) for outcome in outcomes]
