"""The native loop: the model's own tool calling, on an append-only history."""

import json
from collections.abc import Sequence
from typing import Any

from aiguillage.agents.loop import Loop, Observed, Turn
from aiguillage.errors import ModelError
from aiguillage.language.text import estimate_tokens
from aiguillage.models.reply_text import without_thinking
from aiguillage.runs.context import Candidate
from aiguillage.runs.events import Message, RequestedCall, Thought
from aiguillage.tools.tool import alternatives


class NativeLoop(Loop):
    header_name = "native_header"
    calls_natively = True

    def opening(self) -> str:
        return f"{self.wording.explained(self.context.question)}\n({self.wording.closing(self.context.language)})"

    def step(self) -> Turn:
        if "tools" not in self.caller.endpoint.capabilities:
            raise ModelError(
                "{model} does not support native tool calling. Use the guided or classic strategy, or a model that "
                "supports tools.",
                model=self.caller.endpoint.model,
            )
        shaped = _plainly_typed if self.caller.endpoint.server == "ollama" else dict
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": shaped(tool.parameters)}
            for tool in self.tools.values()
        ]
        # The server writes the tools into the prompt. JSON's punctuation merges into fewer tokens than prose's.
        budget = self.caller.prompt_budget - estimate_tokens(json.dumps(functions)) * 2 // 3
        tools = [{"type": "function", "function": function} for function in functions]
        options = {"versions": self.wording.versions(self.header_name), "tools": tools}
        return Turn("step", self.transcript.messages(budget), options)

    def read_step(self, reply: str, calls: list[RequestedCall]) -> list[RequestedCall] | Candidate:
        text = without_thinking(reply)
        if not calls:
            return Candidate(text, by_model=True)
        if text:
            self.context.emit(Thought(text=text))
        self.transcript.steps.append(Message(role="assistant", content=text, calls=calls))
        return calls

    def observe(self, outcomes: Sequence[Observed]) -> None:
        self.transcript.steps += [Message(role="tool", content=outcome.text) for outcome in outcomes]


def _plainly_typed(schema: dict[str, Any]) -> dict[str, Any]:
    """Ollama's Python client drops `anyOf`, and many templates print only `type`: each argument states its own."""
    options = alternatives(schema)
    rest = {key: item for key, item in schema.items() if key not in ("anyOf", "oneOf")}
    if len(options) == 1:
        schema = {**rest, **options[0]}
    elif options:
        kinds = list(dict.fromkeys(option["type"] for option in options if isinstance(option.get("type"), str)))
        items = next(({"items": option["items"]} for option in options if "items" in option), {})
        schema = {**items, **rest, "anyOf": options} | ({"type": kinds} if kinds else {})
    fields = schema.get("properties") or {}
    typed = {name: _plainly_typed(field if isinstance(field, dict) else {}) for name, field in fields.items()}
    return schema | ({"properties": typed} if typed else {})
