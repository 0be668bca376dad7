"""The guided loop: each step is JSON under a schema built from the tools on offer; the answer is free text."""

import json
from collections.abc import Sequence
from dataclasses import replace

from aiguillage.agents.loop import Loop, Observed
from aiguillage.agents.offer import among_leads, on_offer
from aiguillage.agents.reply_text import ANSWER_STOP, AnswerStream, without_echo, without_thinking
from aiguillage.agents.steering import CALCULATOR
from aiguillage.agents.step_schema import ANSWER, step_schema
from aiguillage.agents.wording import ANSWER_IN
from aiguillage.errors import ModelError
from aiguillage.language.text import shorten
from aiguillage.runs.context import Answer, RunStopped
from aiguillage.runs.events import Message, Notice, RequestedCall, Thought
from aiguillage.tables import Tables
from aiguillage.tools.tool import Tool

STEP_TOKENS = 300


class GuidedLoop(Loop):
    header_name = "react_header"
    # The schema already kept numbers to those that are known: asking again would not bring the missing one.
    patience = 0

    def opening(self) -> str:
        named = [tool.name for tool in among_leads(list(self.tools.values()), self.steering.leads or ())]
        named = named or (list(self.tools) if self.steering.tools else [])
        narrowed = f"Use {' or '.join(named)}." if named else ""
        thought = self.steering.thought and f"Hint: {self.steering.thought}"
        cue = self.wording.prompts.render("next_step")
        return "\n".join(filter(None, [f"Question: {self.context.question}", narrowed, thought, cue]))

    def step(self) -> list[RequestedCall] | Answer:
        if self.repeated:
            stuck = self.repeated.failed or self.repeated.call.tool == "rag_search"
            # Asking again for a result that it has is how a small model says that it is done.
            return self._answer_early(self.repeat_limit(self.repeated.call.tool)) if stuck else self._answer()
        if not (offered := self._offered()):
            return self._answer()
        reply, thought, call = self._choose(offered)
        if thought:
            self.context.emit(Thought(text=thought))
        if call.tool == ANSWER:
            return self._answer()
        self.transcript.steps.append(Message(role="assistant", content=reply))
        return [call]

    def observe(self, outcomes: Sequence[Observed]) -> None:
        if self.repeated:
            self.transcript.steps.pop()
        else:
            cue = self.wording.prompts.render("next_step")
            self.transcript.steps.append(Message(role="user", content=f"Result: {outcomes[0].text}\n{cue}"))

    def out_of_steps(self) -> Answer:
        return self._answer_early(self.step_limit())

    def _offered(self) -> list[Tool]:
        return on_offer(list(self.tools.values()), self.context, self.steering, self.wording.toolbox.theme)

    def _choose(self, offered: Sequence[Tool]) -> tuple[str, str, RequestedCall]:
        series = Tables(self.wording.toolbox.theme).series_references()
        series = [name for name in series if name.startswith(tuple(self.steering.tables or ()))] or series
        # Before a calculation that is needed, or with nothing in hand, an answer could only be made up.
        leads = self.steering.leads or ()
        must_call = bool(leads) and not self.transcript.steps and (CALCULATOR in leads or not self.transcript.material)
        known = self.known()
        schema = step_schema(
            offered,
            known.numbers(),
            constants=known.constants(),
            series=series,
            may_answer=not must_call,
            shape=None if self.transcript.steps else self.steering.shape,
        )
        versions = self.wording.versions(self.header_name, "next_step")
        correction: list[Message] = []
        # Some servers leave a thinking model unconstrained, so the reply is checked all the same.
        for _ in range(2):
            messages = self.transcript.messages(self.caller.prompt_budget, *correction)
            reply = self.caller.call("step", messages, versions=versions, schema=schema, max_tokens=STEP_TOKENS).reply
            reply = without_thinking(reply)
            try:
                step = json.loads(reply[reply.index("{") : reply.rindex("}") + 1], strict=False)
                call = RequestedCall(tool=step["tool"], arguments=step.get("arguments") or {})
                return reply, str(step.get("thought", "")).strip(), call
            except (ValueError, KeyError):
                self.context.emit(Notice(topic="problem", text=f"Unreadable step: {shorten(reply, 200)}"))
                correction = [Message(role="user", content='Reply with one JSON object that has "thought" and "tool".')]
        raise ModelError(
            f"{self.caller.endpoint.model} did not keep to the JSON schema of a step, twice. "
            "Update the model server, or choose another model or the classic strategy."
        )

    def request_answer(self) -> None:
        request = self.wording.prompts.render(
            "final_answer", question=self.context.question, language=ANSWER_IN[self.context.language]
        )
        # The request takes the place of the last cue, so the cache holds all that comes before it.
        cue, ending = self.wording.prompts.render("next_step"), f"{self.steering.format}\n{request}".strip()
        if self.transcript.steps:
            last = self.transcript.steps.pop()
            self.transcript.steps.append(Message(role="user", content=last.content.removesuffix(cue) + ending))
        else:
            self.transcript.question = f"{self.steering.prompt}\n{ending}".strip()

    def _answer(self) -> Answer:
        self.request_answer()
        reply = self.caller.call(
            "answer",
            self.transcript.messages(self.caller.prompt_budget),
            versions=self.wording.versions(self.header_name, "final_answer"),
            on_text=AnswerStream(self.context).update,
            stop=ANSWER_STOP,
        )
        return Answer(without_echo(without_thinking(reply.reply), self.context.question), by_model=True)

    def _answer_early(self, why: RunStopped) -> Answer:
        answer = self._answer()
        return replace(answer, stop="limit", note=str(why))
