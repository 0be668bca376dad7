"""A Run: what a sequence of events amounts to."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Self, TypeVar

from aiguillage.errors import AiguillageError
from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.runs.events import (
    AnswerDelta,
    ApprovalDecided,
    ApprovalRequested,
    Asked,
    Asker,
    Choice,
    Display,
    EnergySource,
    Event,
    Finished,
    Frozen,
    Input,
    ModelCalled,
    Passage,
    Picked,
    Query,
    Route,
    Routed,
    Said,
    Stop,
    Strategy,
)

EventType = TypeVar("EventType")


class Cost(Frozen):
    model_calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    model_seconds: float = 0.0
    wall_seconds: float = 0.0
    joules: float = 0.0
    energy_source: EnergySource = "estimated"

    @classmethod
    def of(cls, events: Sequence[Event]) -> Self:
        calls = events_of(events, ModelCalled)
        # Time spent waiting for a person's approval is not the run's.
        working = [b.at - a.at for a, b in pairwise(events) if not isinstance(a, Finished)]
        measured = bool(calls) and all(call.energy_source == "measured" for call in calls)
        return cls(
            model_calls=len(calls),
            prompt_tokens=sum(call.prompt_tokens for call in calls),
            output_tokens=sum(call.output_tokens for call in calls),
            model_seconds=sum(call.prompt_seconds + call.output_seconds for call in calls),
            wall_seconds=max(0.0, sum(working) - sum(call.waited for call in calls)),
            joules=sum(call.joules for call in calls),
            energy_source="measured" if measured else "estimated",
        )


class Run(Frozen):
    id: str
    theme: str
    conversation: str
    question: str
    language: Language
    strategy: Strategy
    live: bool
    asker: Asker | None = None
    started: float
    route: Route
    answer: Said
    stop: Stop | None = None
    """None while the run is under way."""
    value: float | int | None = None
    data: dict[str, Any] | None = None
    displays: list[Display] = []
    sources: list[Passage] = []
    unverified: list[str] = []
    from_model_knowledge: bool = False
    queries: list[Query] = []
    inputs: list[Input] = []
    choices: list[Choice] = []
    closest: list[Passage] = []
    confidence: float | None = None
    pending: ApprovalRequested | None = None
    """The call that waits for approval."""
    cost: Cost
    events: list[Event]

    @classmethod
    def from_events(cls, events: Sequence[Event]) -> Self:
        asked = events_of(events, Asked)[0]
        routes = events_of(events, Routed)
        turning_points = [event for event in events if isinstance(event, Finished | ApprovalDecided)]
        ending: dict[str, Any] = {"answer": "".join(delta.text for delta in events_of(events, AnswerDelta))}
        if turning_points and isinstance(last := turning_points[-1], Finished):
            ending = {name: value for name, value in last if name not in ("type", "at")}
            if last.stop == "needs_approval":
                ending["pending"] = events_of(events, ApprovalRequested)[-1]
        return cls(
            id=asked.run_id,
            theme=asked.theme,
            conversation=asked.conversation,
            question=asked.question,
            language=asked.language,
            strategy=asked.strategy,
            live=asked.live,
            asker=asked.asker,
            started=asked.at,
            route=routes[-1].route if routes else Route(kind="react", stage="none", reason=msg("Not routed.")),
            cost=Cost.of(events),
            events=list(events),
            **ending,
        )

    @property
    def asked(self) -> Asked:
        return events_of(self.events[:1], Asked)[0]

    @property
    def picked(self) -> Picked | None:
        """The pick that gave its answer, if one did."""
        return next(iter(self.of_type(Picked)), None)

    @property
    def revises(self) -> str:
        """The run whose reading it changes, if it does. It has that run's question."""
        return self.route.slots.get("revises", "") if self.route.revision else ""

    @property
    def lead_in(self) -> str:
        """With choices: the answer without their numbered list, for a page that draws them as buttons."""
        return self.answer.partition("\n\n")[0]

    def picking(self, choice: int, by: str = "") -> tuple[Picked, Finished]:
        """The two events that take one of its choices."""
        if self.picked:
            raise AiguillageError("A choice has already been taken for this question. Ask it again to take another.")
        if not self.choices:
            raise AiguillageError("Run {id} offers no choice ({stop}).", id=self.id, stop=self.stop or "under way")
        if type(choice) is not int or not 0 <= choice < len(self.choices):
            last = len(self.choices) - 1
            raise AiguillageError(
                "Run {id} has no choice {choice}. Give a whole number from 0 to {last}.",
                id=self.id,
                choice=repr(choice),
                last=last,
            )
        one = self.choices[choice]
        return (
            Picked(run_id=self.id, choice=choice, label=one.label, by=by),
            Finished(
                stop="answered",
                answer=one.answer,
                value=one.value,
                sources=one.sources,
                inputs=one.inputs,
                queries=one.queries,
            ),
        )

    def of_type(self, kind: type[EventType]) -> list[EventType]:
        return events_of(self.events, kind)

    def _repr_html_(self) -> str:
        from aiguillage.runs.run_html import run_as_html

        return run_as_html(self)


def events_of(events: Sequence[Event], kind: type[EventType]) -> list[EventType]:
    return [event for event in events if isinstance(event, kind)]
