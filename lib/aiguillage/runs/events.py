"""A run is a sequence of these tagged, immutable events. Each survives JSON."""

import time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WrapValidator

from aiguillage.language.text import Language, fold
from aiguillage.messages import Translatable, msg

Track = Literal["direct", "tool", "react"]
Strategy = Literal["routed", "guided", "classic", "native", "rag"]
Stop = Literal["answered", "not_found", "needs_input", "needs_approval", "limit", "cancelled", "error"]
EnergySource = Literal["measured", "estimated"]
Door = Literal["chat", "api", "mcp"]
Said = Annotated[str, WrapValidator(lambda text, check: text if isinstance(text, Translatable) else check(text))]
"""A text that keeps its message id, which pydantic would drop."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class RequestedCall(Frozen):
    """A call that a model, or the router, asks for."""

    tool: str
    arguments: dict[str, Any]


class Route(Frozen):
    kind: Track
    plan: str | None = None
    reason: Said
    stage: str = "strategy"
    score: float | None = None
    runner_up: str | None = None
    scores: dict[str, float] = {}
    """The best few plans with their scores, when a stage compared several."""
    slots: dict[str, Any] = {}
    query: str | None = None
    """For a follow-up: the question with what it refers to filled in."""
    retrieve_first: bool = False
    """On the react track: search the documents before the first step."""
    first_calls: list[RequestedCall] = []
    """Read-only calls that the router has worked out in full."""
    leads: list[str] | None = None
    """On the react track: the tools that the question needs after those calls; None if the router cannot tell."""
    shape: str | None = None
    """Only in the runs of earlier releases."""
    tables: list[str] | None = None
    """The tables of which the question names anything; None if the router did not look."""
    otherwise: "Route | None" = None
    """What to try if this one finds nothing: the tables after the documents, or the reverse."""

    @property
    def revision(self) -> str:
        """If it only changes the reading of an earlier answer: that change, in words."""
        return self.slots.get("revision", "") if self.first_calls and not self.plan else ""


class Passage(Frozen):
    source: str
    """The path under documents/."""
    text: str
    score: float = 0.0
    heading: str = ""
    page: int | None = None
    date: str = ""
    """The document's own date, or else its file's."""
    url: str = ""
    """Where a fetched page came from."""
    excerpt: str = ""
    """What the model is given: all of `text`, unless that alone is over the budget."""
    procedure: bool = False
    """A list of steps that answers a "how do I" question: `text` is the whole section, to be given word for word."""
    unknown: list[str] = []
    """Only in the runs of earlier releases."""
    support: str = ""
    """On a cited passage, the sentence of `text` that best supports the answer."""
    title: str = ""
    in_force: str = ""
    """When the document says that it holds, as the model is told: one ISO date, or two with a slash between."""
    amends: str = ""
    """The source of an earlier document that this passage cites."""
    replaced_by: str = ""
    """The source of the version of its document that is in force instead."""
    other_versions: dict[str, str] = {}
    """By its source, the same passage in each other version of the document."""
    ocr: bool = False
    """It was recognised in a picture."""
    digest: str = ""
    """Of its file when it was read, so that a later change shows."""
    external: bool = False
    """It came from the user's own retriever or tool, so `source` is no file of the theme."""

    @property
    def differing(self) -> dict[str, str]:
        """The other versions in which the supporting sentence does not stand."""
        return {source: text for source, text in self.other_versions.items() if fold(self.support) not in fold(text)}

    @property
    def place(self) -> str:
        """The document's title and the nearest heading."""
        section = self.heading.rpartition(" > ")[2]
        return " > ".join(filter(None, [self.title, "" if section in self.title else section]))


class Table(Frozen):
    type: Literal["table"] = "table"
    rows: list[dict[str, Any]]


class Chart(Frozen):
    type: Literal["chart"] = "chart"
    title: str = ""
    x: list[Any]
    y: list[float]
    trend: list[float] = []
    flagged: list[int] = []
    bars: bool = False


PART_TITLES = {
    "table": msg("Table"),
    "measure": msg("Measure"),
    "column": msg("Column"),
    "filter": msg("Filter"),
    "condition": msg("Condition"),
    "period": msg("Period"),
    "grouping": msg("Grouping"),
    "ranking": msg("Ranking"),
}


class Part(Frozen):
    """One part of a query's reading, which the user may change."""

    name: str
    """Its kind, then a number from the second of that kind on: "period", "filter", "filter 2"."""
    text: str
    """Empty for one that may be added."""

    @property
    def title(self) -> str:
        return PART_TITLES[self.name.partition(" ")[0]]


class Query(Frozen):
    """What an answer read in the tables."""

    reading: str = ""
    parts: list[Part] = []
    sql: str
    files: dict[str, str]
    """By its path under tables/, the day when each file was saved."""
    saved: dict[str, float] = {}
    """The same to the instant, to tell whether a file is still the one that was read."""
    rows: list[dict[str, Any]] = []
    """The first of the rows that the result rests on."""
    matched: int | None = None
    arguments: dict[str, Any] = {}
    """Those of table_query that run it again."""


class Input(Frozen):
    """A figure of a calculation, and the sentence or the cell that it came from."""

    figure: str
    text: str
    source: str = ""
    """Empty if it came from the question."""
    page: int | None = None

    def origin(self, of_the_question: str = "from the question") -> str:
        """Where it came from, in one line."""
        quoted = f"« {' '.join(self.text.split())} »" if self.text else ""
        parts = [quoted, self.source, f"p. {self.page}" if self.page else ""]
        return " · ".join(filter(None, parts)) if self.source else of_the_question


class Choice(Frozen):
    """One of the readings that the user may pick."""

    label: str
    """What sets it apart: its heading, document and sentence, or its calculation."""
    answer: str
    value: float | int | None = None
    sources: list[Passage] = []
    inputs: list[Input] = []
    queries: list[Query] = []

    @property
    def summary(self) -> str:
        """Without its full stop, so that "6." after the choice's number is not read as a second one."""
        return self.answer.partition("\n")[0].removesuffix(".")


Display = Annotated[Table | Chart, Field(discriminator="type")]


class Message(Frozen):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: list[RequestedCall] = []


class Sample(Frozen):
    text: str
    cut_short: bool = False


class Asker(Frozen):
    """Who asks through `aiguillage serve`."""

    door: Door
    person: str = ""
    """The name of an account or a key. Empty for the owner."""
    on_behalf_of: str = ""
    """Whom a program says that it asks for. It gives a place in the queue, and no right."""

    @property
    def name(self) -> str:
        return " · ".join(filter(None, [self.person, self.on_behalf_of]))


class Turn(Frozen):
    question: str
    answer: str


class Timed(Frozen):
    at: float = Field(default_factory=time.time)
    """When it was emitted. An event that has `seconds` began that long before."""


class Asked(Timed):
    type: Literal["asked"] = "asked"
    run_id: str
    question: str
    theme: str
    """The theme's key."""
    conversation: str
    language: Language
    strategy: Strategy = "routed"
    model: str | None = None
    live: bool = True
    """False for a replay, a dry run or the lab, where no tool acts."""
    asker: Asker | None = None
    """None for the owner, in the workbench, a command or Python."""
    history: list[Turn] | None = None
    """The earlier turns, when the caller gave them in place of those of the conversation."""
    publication: str = ""
    """The snapshot of the theme that answers. Empty for the draft."""
    within: list[str] = []
    """The files and folders that the asker limited it to, each under documents/ or tables/."""


class Routed(Timed):
    type: Literal["routed"] = "routed"
    route: Route
    seconds: float = 0.0


class Thought(Timed):
    type: Literal["thought"] = "thought"
    text: str


class Notice(Timed):
    type: Literal["notice"] = "notice"
    topic: Literal["waiting", "trimmed", "fallback", "problem", "remote"]
    text: Said
    place: int | None = None
    """In the queue for the model, from 1."""


class ModelCalled(Timed):
    type: Literal["model_called"] = "model_called"
    purpose: str
    model: str
    messages: list[Message]
    reply: str
    calls: list[RequestedCall] = []
    samples: list[Sample] = []
    """Every reply, when several were drawn. `reply` is the first; the counts and the seconds are those of all."""
    reply_schema: dict[str, Any] | None = None
    prompt_versions: dict[str, str] = {}
    cut_short: bool = False
    """The reply hit its token limit, or the call was stopped."""
    first_token: dict[str, float] = {}
    """When they were asked for and given: the likeliest first tokens of the reply, with their probabilities."""
    prompt_tokens: int = 0
    output_tokens: int = 0
    prompt_seconds: float = 0.0
    output_seconds: float = 0.0
    seconds: float = 0.0
    waited: float = 0.0
    """Seconds spent before the call, in the queue or setting the model up. No limit or cost counts them."""
    joules: float = 0.0
    energy_source: EnergySource = "estimated"


class ModelWorking(Timed):
    """Said of a call that takes a while."""

    type: Literal["model_working"] = "model_working"
    stage: Literal["loading", "reading", "writing"]
    seconds_left: float | None = None
    """Until the call ends, going by the earlier ones. None if there is nothing to go by."""

    @property
    def left_now(self) -> int:
        """In seconds, to the nearest five. It is 0 if unknown or overrun."""
        return max(0, 5 * round(((self.seconds_left or 0) - (time.time() - self.at)) / 5))


class ToolStarted(Timed):
    type: Literal["tool_started"] = "tool_started"
    call_id: str
    tool: str
    arguments: dict[str, Any]
    acts: bool = False


class ToolFinished(Timed):
    type: Literal["tool_finished"] = "tool_finished"
    call_id: str
    tool: str
    arguments: dict[str, Any]
    result: dict[str, Any] | None = None
    error: Said | None = None
    seconds: float = 0.0
    counted: bool = True
    """Whether its seconds count against the run's limit. Those of the product's own tools go to loading."""


class ApprovalRequested(Timed):
    type: Literal["approval_requested"] = "approval_requested"
    call_id: str
    tool: str
    arguments: dict[str, Any]


class ApprovalDecided(Timed):
    type: Literal["approval_decided"] = "approval_decided"
    call_id: str
    approved: bool
    arguments: dict[str, Any]
    reason: str = ""
    by: str = ""
    """The account that decided. Empty for the owner."""


class Picked(Timed):
    """A person took one of a run's choices. The Finished that gives it follows at once."""

    type: Literal["picked"] = "picked"
    run_id: str
    """The run that offered it: this one, or the one before when the pick came as a message."""
    choice: int
    """Its place among the choices, from 0."""
    label: str
    by: str = ""
    """The account that picked. Empty for the owner."""


class AnswerDelta(Timed):
    type: Literal["answer_delta"] = "answer_delta"
    text: str


class Finished(Timed):
    """Ends a run. After `needs_approval`, an ApprovalDecided reopens it; after choices, a Picked."""

    type: Literal["finished"] = "finished"
    stop: Stop
    answer: Said
    value: float | int | None = None
    data: dict[str, Any] | None = None
    """The validated object, when the answer's format is one."""
    displays: list[Display] = []
    sources: list[Passage] = []
    unverified: list[str] = []
    from_model_knowledge: bool = False
    queries: list[Query] = []
    inputs: list[Input] = []
    choices: list[Choice] = []
    """With `needs_input`: the readings to pick from."""
    closest: list[Passage] = []
    """With `not_found`, or when the model failed: the passages that came nearest."""
    confidence: float | None = None
    """From 0 to 1, for an answer read from passages: the share of the model's samples that state it."""


Event = Annotated[
    Asked
    | Routed
    | Thought
    | Notice
    | ModelWorking
    | ModelCalled
    | ToolStarted
    | ToolFinished
    | ApprovalRequested
    | ApprovalDecided
    | Picked
    | AnswerDelta
    | Finished,
    Field(discriminator="type"),
]
