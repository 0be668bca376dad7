"""The classic loop: Thought, Action and Observation as plain text."""

import json
from collections.abc import Sequence

from aiguillage.agents.classic_parser import parse_step
from aiguillage.agents.loop import Loop, Observed, Turn
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.models.reply_text import without_thinking
from aiguillage.runs.context import Candidate
from aiguillage.runs.events import Message, Notice, RequestedCall, Thought

STOP = ("\nObservation:", "\nObservation :", "\n**Observation")
_FORMAT = "Reply with Thought, Action and Action Input (a JSON object), or with Answer."


class ClassicLoop(Loop):
    header_name = "classic_header"

    def opening(self) -> str:
        closing = self.wording.closing(self.context.language)
        return f"Question: {self.wording.explained(self.context.question)}\n({closing})"

    def step(self) -> Turn:
        options = {"versions": self.wording.versions(self.header_name), "stop": STOP}
        return Turn("step", self.transcript.messages(self.caller.prompt_budget), options)

    def read_step(self, reply: str, calls: list[RequestedCall]) -> list[RequestedCall] | Candidate:
        step = parse_step(reply)
        if step.thought:
            self.context.emit(Thought(text=step.thought))
        if step.answer is not None:
            return Candidate(step.answer, by_model=True)
        if step.call:
            # Written again rather than echoed, which leaves out any observation that the model made up.
            arguments = json.dumps(step.call.arguments, ensure_ascii=False)
            said = f"Thought: {step.thought}\nAction: {step.call.tool}\nAction Input: {arguments}"
            self.transcript.steps.append(Message(role="assistant", content=said))
            return [step.call]
        self.context.emit(Notice(topic="problem", text=msg("Unreadable step: {text}", text=shorten(reply, 200))))
        self.transcript.steps += [
            Message(role="assistant", content=without_thinking(reply)),
            Message(role="user", content=f"Error: {step.problem} {_FORMAT}"),
        ]
        return []

    def observe(self, outcomes: Sequence[Observed]) -> None:
        self.transcript.steps.append(Message(role="user", content=f"Observation: {outcomes[0].text}"))
