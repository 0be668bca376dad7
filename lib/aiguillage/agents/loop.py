"""What the three loops share: running a call through the gate, noticing repeats and guesses, and the step limit."""

import json
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from aiguillage.agents.steering import Steering
from aiguillage.errors import AiguillageError, did_you_mean
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.models.calls import Caller
from aiguillage.models.reply_text import ANSWER_STOP, without_echo, without_thinking
from aiguillage.models.transcript import Transcript, earlier_turns
from aiguillage.models.wording import Wording
from aiguillage.runs.context import Candidate, RunStopped
from aiguillage.runs.events import Message, Notice, RequestedCall, Sample
from aiguillage.tools.arguments import MissingArgument
from aiguillage.tools.gate import OUTCOME_UNKNOWN, call_with_edit
from aiguillage.tools.known import Known
from aiguillage.tools.observations import observation
from aiguillage.tools.tool import Tool
from aiguillage.tools.toolbox import Toolbox

_DATE_WORDS = ("date", "day", "jour")
_REPEATS = "repeats"


@dataclass(frozen=True)
class Observed:
    call: RequestedCall
    text: str
    failed: bool = False
    result: dict[str, Any] | None = None


@dataclass(frozen=True)
class Turn:
    """One call to make to the model."""

    purpose: str
    messages: list[Message]
    options: dict[str, Any]
    samples: int = 1


NO_CALL = Turn("", [], {})
"""The step at hand goes on, now that its calls have run."""


class Loop(ABC):
    """One way of prompting a model for its next step and of reading it. A LlamaIndex agent runs the two in turn."""

    header_name: str
    turn: Turn
    heard: Sequence[Sample] = ()
    """The replies to the last turn, if it drew several."""
    calls_natively = False
    answers_apart = False
    """A step only chooses to answer, and the answer takes a call of its own."""
    patience = 1
    """How often a model is told that it repeats itself, or lacks a value, before the run ends."""

    def __init__(
        self,
        caller: Caller,
        wording: Wording,
        toolbox: Toolbox,
        tools: Sequence[Tool],
        steering: Steering,
        material: str = "",
    ) -> None:
        """Opens the transcript. `material` is what was fetched before the first step."""
        self.caller, self.context, self.wording, self.steering = caller, caller.context, wording, steering
        self.toolbox = toolbox
        self.tools = {tool.name: tool for tool in tools}
        self.question = wording.explained(steering.query or self.context.question)
        self.steps_taken = 0
        self.repeated: Observed | None = None
        self._outcomes: dict[str, Observed] = {}
        self._strikes: Counter[str] = Counter()
        self._answering = False
        self._shortfall: RunStopped | None = None
        self._ending: Candidate | Exception | None = None
        self._unclaimed: dict[int, RequestedCall] = {}
        self._calls: list[RequestedCall] = []
        self._done: list[Observed] = []
        self._one_at_a_time = threading.Lock()
        self.transcript = Transcript(
            self.context,
            header=wording.header(self.header_name),
            question="\n".join(filter(None, [self.today(), steering.prompt, self.opening()])),
            examples=wording.examples(self.header_name),
            history=earlier_turns(self.context),
            material=material,
        )

    @abstractmethod
    def opening(self) -> str:
        """Gives the question, as this loop puts it."""

    @abstractmethod
    def step(self) -> Turn | None:
        """Says how to ask the model what to do next. None if there is nothing left but to answer."""

    @abstractmethod
    def read_step(self, reply: str, calls: list[RequestedCall]) -> list[RequestedCall] | Candidate:
        """Reads a reply as calls, or as the answer. With no call, the model is asked again."""

    @abstractmethod
    def observe(self, outcomes: Sequence[Observed]) -> None:
        """Adds the results of a step's calls to the transcript."""

    def next_turn(self) -> Turn:
        if self._calls and not self._answering:
            self._run_up_to(len(self._calls))  # the agent does not hand over a call to a tool that it lacks
            self.observe(self._done)
        self._calls, self._done = [], []
        if self.repeated and self._strikes[_REPEATS] > self.patience:
            # Asking again for a result that it has is how a small model says that it is done.
            self.turn_to_answer()
            self._shortfall = self.repeat_limit(self.repeated.call.tool) if self.repeated.failed else None
        elif not (self._answering or self.count_step()):
            if not self.answers_apart:
                raise self.step_limit()
            self._answering, self._shortfall = True, self.step_limit()
        self.turn = (None if self._answering else self.step()) or self._answer_turn()
        return self.turn

    def read(self, reply: str, calls: Sequence[RequestedCall] = ()) -> list[RequestedCall] | Candidate:
        step = self._final_answer(reply) if self._answering else self.read_step(reply, list(calls))
        if isinstance(step, Candidate):
            self._ending = step
        else:
            self._calls, self._unclaimed = step, dict(enumerate(step))
        return step

    def run_call(self, tool: str) -> Observed:
        """Runs the step's next call to this tool. An agent starts them all at once; they run in the model's order."""
        with self._one_at_a_time:
            position = next(position for position, call in self._unclaimed.items() if call.tool == tool)
            del self._unclaimed[position]
            self._run_up_to(position + 1)
            return self._done[position]

    def turn_to_answer(self) -> None:
        """Makes the next turn the answer."""
        self._answering = True

    def ending(self) -> Candidate:
        """Gives the result once the agent has stopped: an answer, or what a tool returns directly."""
        if isinstance(self._ending, Exception):
            raise self._ending
        if self._ending:
            return self._ending
        last = next(done for done in self._done if not done.failed and self.tools[done.call.tool].return_direct)
        result = last.result or {}
        return Candidate(str(result["value"]) if list(result) == ["value"] else last.text, by_model="summary" in result)

    def _run_up_to(self, count: int) -> None:
        # An agent turns whatever a tool raises into an observation: a pause, a limit or a bug is kept for the run.
        if isinstance(self._ending, Exception):
            raise self._ending
        try:
            while len(self._done) < count:
                self._done.append(self.execute(self._calls[len(self._done)]))
        except Exception as error:
            self._ending = error
            raise

    def answer_request(self) -> str:
        return f"{self.steering.format}\n{self.wording.answer_request(self.question, self.context.language)}".strip()

    def request_answer(self) -> None:
        self.transcript.steps.append(Message(role="user", content=self.answer_request()))

    def _answer_turn(self) -> Turn:
        self.turn_to_answer()
        self.request_answer()
        options = {"versions": self.wording.versions(self.header_name, "final_answer"), "stop": ANSWER_STOP}
        return Turn("answer", self.transcript.messages(self.caller.prompt_budget), options)

    def _final_answer(self, reply: str) -> Candidate:
        answer = Candidate(without_echo(without_thinking(reply), self.question), by_model=True)
        return replace(answer, stop="limit", note=str(self._shortfall)) if self._shortfall else answer

    def led_tools(self) -> list[Tool]:
        """Gives the tools that the router pointed to. A server's name stands for all of its tools."""
        leads, tools = self.steering.leads or (), self.tools.values()
        prefixes = tuple(f"{name}_" for name in leads)
        return [
            tool for tool in tools if tool.name in leads or (tool.origin == "mcp" and tool.name.startswith(prefixes))
        ]

    def count_step(self) -> bool:
        self.steps_taken += 1
        return self.steps_taken <= self.caller.limits.steps

    def step_limit(self) -> RunStopped:
        most = self.caller.limits.steps
        reason = self.context.say("the limit of {most} steps was hit", most=most)
        return self.context.at_limit(f"{reason} (limits.steps)")

    def repeat_limit(self, tool: str) -> RunStopped:
        return self.context.at_limit(self.context.say("the model kept repeating the same call to {tool}", tool=tool))

    def execute(self, call: RequestedCall) -> Observed:
        if call.tool not in self.tools:
            text = msg(
                "There is no tool '{tool}'. {hint}", tool=call.tool, hint=did_you_mean(call.tool, self.tools, most=30)
            )
            self.context.emit(Notice(topic="problem", text=text))
            return Observed(call, f"Error: {text}", failed=True)
        tool = self.tools[call.tool]
        if missing := self._missing_value(tool, call):
            if self.strike(f"{tool.name} {missing}") > self.patience:
                raise self.ask_for(tool, missing)
            text = (
                f"Error: '{missing}' is missing or made up. Take it from the question or a result: {tool.signature()}"
            )
            return Observed(call, text, failed=True)
        key = fold(json.dumps([call.tool, call.arguments], sort_keys=True, ensure_ascii=False))
        if earlier := self._outcomes.get(key):
            self.repeated = earlier
            self.strike(_REPEATS)
            text = self.context.say("Repeated call, not run again:")
            self.context.emit(Notice(topic="problem", text=f"{text} {call.tool}"))
            return Observed(call, "You already made this call. Answer with what you have.", failed=earlier.failed)
        try:
            result, edit = call_with_edit(self.context, tool, call.arguments)
            text = (f"{edit.for_the_model} " if edit else "") + observation(result)
            self._outcomes[key] = Observed(call, text, result=result)
        except MissingArgument as error:
            raise self.ask_for(error.tool, error.argument) from None
        except AiguillageError as error:
            if tool.acts and OUTCOME_UNKNOWN in str(error):
                raise  # the model would try again
            self._outcomes[key] = Observed(call, f"Error: {error}", failed=True)
        return self._outcomes[key]

    def known(self) -> Known:
        return Known.of(self.context, self.steering.prompt, self.steering.thought)

    def _missing_value(self, tool: Tool, call: RequestedCall) -> str | None:
        if call.arguments.keys() - tool.parameters.get("properties", {}).keys():
            return None  # a misnamed argument: the gate gives the valid names
        absent = (name for name in tool.parameters.get("required", ()) if call.arguments.get(name) is None)
        return next(absent, None) or self.known().guessed_argument(tool, call.arguments)

    def strike(self, key: str) -> int:
        self._strikes[key] += 1
        return self._strikes[key]

    def ask_for(self, tool: Tool, argument: str) -> RunStopped:
        meaning = tool.parameters["properties"].get(argument, {}).get("description", "").rstrip(".")
        label = argument.replace("_", " ") + (f" ({meaning})" if meaning else "")
        ask = self.context.say("I need one more detail for {name}: {label}. What is it?", name=tool.name, label=label)
        return RunStopped("needs_input", ask)

    def today(self) -> str:
        """Tells the date, only where a tool takes one and the question may give it in words."""
        tools = self.tools.values() if self.steering.leads is None else self.led_tools()
        names = " ".join(name for tool in tools for name in tool.parameters.get("properties", {}))
        dated = any(word in names for word in _DATE_WORDS) and self.wording.mentions_a_day(self.context.question)
        return f"Today is {date.today():%A %Y-%m-%d}." if dated else ""
