"""What one run carries down through the router, plans, agents and the tool gate."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, NamedTuple, Self

from aiguillage.language.text import Language
from aiguillage.runs.events import (
    ApprovalDecided,
    ApprovalRequested,
    Display,
    Event,
    Input,
    ModelCalled,
    Passage,
    Query,
    Routed,
    Stop,
    ToolFinished,
)
from aiguillage.runs.run import Run, events_of
from aiguillage.runs.scope import EVERYTHING, Scope
from aiguillage.system.catalogues import catalogue

_ATTACHED = "attached files"


def attachments(passages: Sequence[Passage]) -> ToolFinished:
    """What the caller retrieved by itself, to give among a run's `recorded` results."""
    result = {"passages": [passage.model_dump() for passage in passages]}
    return ToolFinished(call_id="", tool=_ATTACHED, arguments={}, result=result)


@dataclass(frozen=True)
class Evidence:
    """What the documents hold on a question. It is gathered once, for the router, the plan and the agent."""

    relevant: bool
    score: float
    """From 0 to 1: whether the documents speak of the subject, which is not whether they answer."""
    reason: str
    source: str = ""
    query: str = ""
    passages: Sequence[Passage] = ()
    """What the model will read, best first."""


DoubtKind = Literal[
    "absent",
    "unusable",
    "made_up",
    "untraced_figure",
    "outdated",
    "unused_quantity",
    "uncertain",
    "unmatched",
    "loose_match",
    "unasked",
    "left_out",
    "wrong_kind",
    "unread_word",
    "partial",
]


MILD: frozenset[DoubtKind] = frozenset({"loose_match", "unread_word"})
"""An answer may be given in spite of these, if it says so."""


class Doubt(NamedTuple):
    """A reason not to give a candidate as the answer. `absent` says that the track found none."""

    kind: DoubtKind
    detail: str = ""
    """For `absent`, the whole sentence for the user, if the track has one."""


@dataclass(frozen=True)
class Candidate:
    """What a track proposes: a result, how it was reached, and the doubts about it."""

    text: str
    stop: Stop = "answered"
    """Never `not_found`, which only `decide` gives."""
    value: float | int | None = None
    data: dict[str, Any] | None = None
    displays: Sequence[Display] = ()
    sources: Sequence[Passage] = ()
    by_model: bool = False
    """A model wrote the text, so it is examined against what the model was given."""
    note: str = ""
    """The product's own words, such as why the run stopped. They follow the text and are not examined."""
    reasoning: str = ""
    """What the model wrote before its answer, with the words that it quoted."""
    calculation: Sequence[tuple[str, Decimal]] = ()
    """Each expression that the calculator worked out, with its result."""
    inputs: Sequence[Input] = ()
    queries: Sequence[Query] = ()
    unverified: Sequence[str] = ()
    from_model_knowledge: bool = False
    is_examined: bool = False
    is_live: bool = False
    """Its lines called on the theme's tools. Its note then dates each value that it rests on."""
    doubts: Sequence[Doubt] = ()
    agreement: float | None = None
    """From 0 to 1: the share of the model's samples that state it, or its odds of confirming it."""
    rivals: Sequence["Candidate"] = ()
    """The other candidates of its reading, when a plan hands it on."""

    @classmethod
    def nothing(cls, why: str = "", **more: Any) -> Self:
        return cls(why, doubts=[Doubt("absent", why)], **more)

    @property
    def confidence(self) -> float:
        return 1.0 if self.agreement is None else self.agreement

    def has_doubt(self, kind: DoubtKind) -> bool:
        return any(doubt.kind == kind for doubt in self.doubts)


class RunStopped(Exception):
    """Ends the run from any depth. It is no AiguillageError, so that `on_error` and retries let it through."""

    def __init__(self, stop: Stop, message: str) -> None:
        super().__init__(message)
        self.stop: Stop = stop


class Journal:
    """What a paused run had already done. Resuming runs it again from the top, with these results handed back."""

    def __init__(self, events: Sequence[Event] = ()) -> None:
        self._lock = threading.Lock()
        self._replies = events_of(events, ModelCalled)
        self._results = events_of(events, ToolFinished)
        requests = {request.call_id: request for request in events_of(events, ApprovalRequested)}
        self._decisions = [(requests[choice.call_id], choice) for choice in events_of(events, ApprovalDecided)]

    @property
    def catching_up(self) -> bool:
        return bool(self._decisions)

    def take_reply(self, purpose: str) -> ModelCalled | None:
        return self._take(self._replies, lambda call: call.purpose == purpose)

    def take_result(self, tool: str, arguments: dict[str, Any]) -> ToolFinished | None:
        return self._take(self._results, lambda call: (call.tool, call.arguments) == (tool, arguments))

    def take_decision(self, tool: str, arguments: dict[str, Any]) -> ApprovalDecided | None:
        pair = self._take(self._decisions, lambda pair: (pair[0].tool, pair[0].arguments) == (tool, arguments))
        return pair[1] if pair else None

    def _take(self, entries: list[Any], matches: Callable[[Any], bool]) -> Any:
        with self._lock:
            index = next((index for index, entry in enumerate(entries) if matches(entry)), None)
            return None if index is None else entries.pop(index)


@dataclass
class RunContext:
    question: str
    language: Language = "en"
    history: Sequence[Run] = ()
    """The conversation's last few runs, oldest first."""
    live: bool = True
    recorded: Sequence[ToolFinished] = ()
    """Results known beforehand: the caller's attachments and, when not live, those of tools that act."""
    journal: Journal = field(default_factory=Journal)
    events: list[Event] = field(default_factory=list)
    sink: Callable[[Event], None] = lambda event: None
    is_cancelled: Callable[[], bool] = lambda: False
    evidence: Evidence | None = None
    within: Scope = EVERYTHING
    at_end: ExitStack = field(default_factory=ExitStack, repr=False)
    """Gives back what the run holds."""
    _lock: threading.RLock = field(default_factory=threading.RLock, repr=False)

    @property
    def attached(self) -> list[Passage]:
        results = [call.result for call in self.recorded if call.tool == _ATTACHED and call.result]
        return [Passage(**passage) for result in results for passage in result["passages"]]

    @property
    def standalone_question(self) -> str:
        """The question, with what a follow-up refers to filled in."""
        return next((each.route.query for each in events_of(self.events, Routed) if each.route.query), self.question)

    @property
    def on_this_track(self) -> list[Event]:
        """The events since the run last changed route. What an earlier track fetched supports nothing."""
        changes = (at for at, event in enumerate(self.events) if isinstance(event, Routed))
        return self.events[max(changes, default=0) :]

    def emit(self, event: Event) -> None:
        if self.journal.catching_up and event.type in ("thought", "notice"):
            return
        with self._lock:
            self.sink(event)
            self.events.append(event)

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled():
            raise RunStopped("cancelled", self.say("Stopped at your request."))

    def at_limit(self, reason: str) -> RunStopped:
        return RunStopped("limit", self.say("Stopped: {reason}.", reason=reason))

    def say(self, english: str, /, **values: object) -> str:
        """A sentence of the catalogue, in the question's language."""
        return catalogue(self.language).say(english, **values)
