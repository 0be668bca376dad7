"""What one run carries down through the router, plans, agents and the tool gate."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from aiguillage.language.text import Language
from aiguillage.runs.events import (
    ApprovalDecided,
    ApprovalRequested,
    Display,
    Event,
    ModelCalled,
    Passage,
    Stop,
    ToolFinished,
)
from aiguillage.runs.run import Run, events_of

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


@dataclass(frozen=True)
class Answer:
    """What a track hands back."""

    text: str
    stop: Stop = "answered"
    value: float | int | None = None
    data: dict[str, Any] | None = None
    displays: Sequence[Display] = ()
    sources: Sequence[Passage] = ()
    """For text quoted from passages. A model's answer gets its sources from the answer check."""
    by_model: bool = False
    """A model wrote the text, so it goes through the answer check."""
    note: str = ""
    """The product's own words, such as why the run stopped. They follow the text and are not checked."""
    grounds: str = ""
    """What the model wrote before its answer, with the words that it quoted."""
    second_look: Callable[[str, Sequence[Passage]], float] | None = None
    """Asks the model whether these passages give this answer, and returns the log of its odds of "yes"."""
    second_working: Callable[[], bool] | None = None
    """Has the model set out its calculation afresh, and tells whether that gives the same result."""
    second_reading: Callable[[Passage], "Answer"] | None = None
    """Has the model answer from that passage's nearest sentence, and nothing else."""
    unsourced: Sequence[str] = ()
    """The figures of its calculation that come from neither the question nor a passage."""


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
    at_end: ExitStack = field(default_factory=ExitStack, repr=False)
    """Gives back what the run holds."""
    _lock: threading.RLock = field(default_factory=threading.RLock, repr=False)

    @property
    def attached(self) -> list[Passage]:
        results = [call.result for call in self.recorded if call.tool == _ATTACHED and call.result]
        return [Passage(**passage) for result in results for passage in result["passages"]]

    def emit(self, event: Event) -> None:
        if self.journal.catching_up and event.type in ("thought", "notice"):
            return
        with self._lock:
            self.sink(event)
            self.events.append(event)

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled():
            raise RunStopped("cancelled", self.say(fr="Arrêté à votre demande.", en="Stopped at your request."))

    def at_limit(self, reason: str) -> RunStopped:
        return RunStopped("limit", self.say(fr=f"Arrêt : {reason}.", en=f"Stopped: {reason}."))

    def say(self, *, fr: str, en: str) -> str:
        """The sentence in the question's language."""
        return fr if self.language == "fr" else en
