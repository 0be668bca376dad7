"""The guided loop: each step is JSON under a schema built from the tools on offer; the answer is free text."""

import json
from collections.abc import Sequence
from typing import Any

from aiguillage.agents.loop import Loop, Observed, Turn
from aiguillage.agents.step_schema import ANSWER, step_schema
from aiguillage.errors import ModelError
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.models.reply_text import without_thinking
from aiguillage.runs.context import Candidate
from aiguillage.runs.events import Message, Notice, RequestedCall, Thought, ToolFinished
from aiguillage.runs.run import events_of
from aiguillage.tables import Tables
from aiguillage.tools.known import numbers_in
from aiguillage.tools.tool import CALCULATOR, Tool

STEP_TOKENS = 300


class GuidedLoop(Loop):
    header_name = "react_header"
    # The schema already kept numbers to those that are known: asking again would not bring the missing one.
    patience = 0
    answers_apart = True
    _correction: Sequence[Message] = ()

    def opening(self) -> str:
        named = [tool.name for tool in self.led_tools()]
        named = named or (list(self.tools) if self.steering.tools else [])
        narrowed = f"Use {' or '.join(named)}." if named else ""
        thought = self.steering.thought and f"Hint: {self.steering.thought}"
        cue = self.wording.prompts.render("next_step")
        return "\n".join(filter(None, [f"Question: {self.question}", narrowed, thought, cue]))

    def step(self) -> Turn | None:
        if not (offered := self._offered()):
            return None
        versions = self.wording.versions(self.header_name, "next_step")
        options = {"versions": versions, "schema": self._schema(offered), "max_tokens": STEP_TOKENS}
        return Turn("step", self.transcript.messages(self.caller.prompt_budget, *self._correction), options)

    def read_step(self, reply: str, calls: list[RequestedCall]) -> list[RequestedCall] | Candidate:
        reply = without_thinking(reply)
        try:  # not every server holds its model to the schema
            step = json.loads(reply[reply.index("{") : reply.rindex("}") + 1], strict=False)
            call = RequestedCall(tool=step["tool"], arguments=step.get("arguments") or {})
        except (ValueError, KeyError):
            self._correct(reply)
            return []
        self._correction = ()
        if thought := str(step.get("thought", "")).strip():
            self.context.emit(Thought(text=thought))
        if call.tool == ANSWER:
            return [RequestedCall(tool=ANSWER, arguments={})]
        self.transcript.steps.append(Message(role="assistant", content=reply))
        return [call]

    def _correct(self, reply: str) -> None:
        self.context.emit(Notice(topic="problem", text=msg("Unreadable step: {text}", text=shorten(reply, 200))))
        if self._correction:
            raise ModelError(
                "{model} did not keep to the JSON schema of a step, twice. Update the model server, or choose another "
                "model or the classic strategy.",
                model=self.caller.endpoint.model,
            )
        self._correction = [
            Message(role="assistant", content=shorten(reply, 200)),
            Message(role="user", content='Reply with one JSON object that has "thought" and "tool".'),
        ]

    def observe(self, outcomes: Sequence[Observed]) -> None:
        if self.repeated:
            self.transcript.steps.pop()
        else:
            cue = self.wording.prompts.render("next_step")
            self.transcript.steps.append(Message(role="user", content=f"Result: {outcomes[0].text}\n{cue}"))

    def count_step(self) -> bool:
        return bool(self._correction) or super().count_step()

    def _offered(self) -> list[Tool]:
        """Picks the tools that may serve this step. A small model uses whatever it is offered, apt or not."""
        calls, steering = events_of(self.context.events, ToolFinished), self.steering
        tools = list(self.tools.values())
        # A call that failed or found nothing shows that the router's view was too narrow.
        if steering.leads is not None and all(call.result and call.result.get("rows") != [] for call in calls):
            led, figures = self.led_tools(), set(numbers_in(self.question))
            used = set(numbers_in([call.arguments for call in calls if call.tool != "rag_search"]))
            if figures and figures <= used and {tool.name for tool in led} <= {call.tool for call in calls}:
                return []  # asking whether it is done would cost a call
            return [tool for tool in tools if tool in led or (tool.name == CALCULATOR and self.transcript.steps)]
        if steering.tools is not None:
            return tools
        toolbox, has_figures = self.toolbox, bool(self.known().numbers())
        reads_tables = toolbox.theme.has_files("tables") and (steering.tables != [] or bool(self.context.history))

        def has_work(tool: Tool) -> bool:
            if tool.origin == "general":
                return has_figures or (reads_tables and "values" in tool.parameters["properties"])
            return reads_tables if tool.name == "table_tool" else not toolbox.has_nothing_to_read(tool.name)

        return list(filter(has_work, tools))

    def _schema(self, offered: Sequence[Tool]) -> dict[str, Any]:
        series = Tables(self.toolbox.theme).series_references()
        series = [name for name in series if name.startswith(tuple(self.steering.tables or ()))] or series
        # With nothing in hand, an answer could only be made up.
        must_call = bool(self.steering.leads) and not (self.transcript.steps or self.transcript.material)
        known = self.known()
        return step_schema(
            offered,
            known.numbers(),
            constants=known.constants(),
            series=series,
            may_answer=not must_call,
        )

    def request_answer(self) -> None:
        # The request takes the place of the last cue, so the cache holds all that comes before it.
        cue, ending = self.wording.prompts.render("next_step"), self.answer_request()
        if self.transcript.steps:
            last = self.transcript.steps.pop()
            self.transcript.steps.append(Message(role="user", content=last.content.removesuffix(cue) + ending))
        else:
            self.transcript.question = f"{self.steering.prompt}\n{ending}".strip()
