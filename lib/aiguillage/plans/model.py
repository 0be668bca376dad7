"""The keys that a plan file may hold. What ties one key to another is checked in `consistency`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PrivateAttr

from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.runs.events import Track
from aiguillage.theme.strict_yaml import Strict

SlotType = Literal["number", "numbers", "choice", "date", "period", "text", "boolean", "mapping"]
AnswerFormat = Literal["sentence", "table", "chart", "object", "stats_descriptives"]
# The general plans that the router names itself.
RAG, FALLBACK, TABLE_LOOKUP = "rag", "fallback", "table_lookup"
WORD_PROBLEM = "figures"
"""No plan, but the stage of a question that brings all the figures that it needs."""
TOOLS = "tools"
"""The stage of the route to the agent that works with the theme's own tools."""
QUERY = "query"
"""No plan, but the stage of a question that a query on the tables answers."""
LANGUAGES: tuple[Language, ...] = ("fr", "en")


def _as_list(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list) else [value]


def _flattened(value: Any) -> Any:
    """Sentences may be grouped by language, as patterns are."""
    if isinstance(value, dict) and set(value) <= set(LANGUAGES):
        return [sentence for group in value.values() for sentence in _as_list(group)]
    return _as_list(value)


def _by_language(value: Any) -> Any:
    return value if isinstance(value, dict) else dict.fromkeys(LANGUAGES, value) if value else {}


def _as_wordings(value: Any) -> Any:
    return [item if isinstance(item, dict) else _by_language(item) for item in _as_list(value)]


def _not_a_format_name(value: Any) -> Any:
    if isinstance(value, str) and not value.isdigit():
        raise ValueError(msg("this is the file's version, 1. For the answer's format, use 'answer_format'"))
    return value


Sentences = Annotated[list[str], BeforeValidator(_flattened)]


class Slot(Strict):
    """A value read from the question."""

    type: SlotType = "text"
    description: str = ""
    source: str | None = Field(None, alias="from")
    """For a choice: "table.column"."""
    values: list[str] | dict[str, Any] = []
    """For a choice: the words to accept, or each one with the value that it stands for."""
    default: Any = None
    optional: bool = False

    @property
    def required(self) -> bool:
        return not self.optional and self.default is None


class Conditional(Strict):
    when: str | None = None
    """A reference that must be true, or equal to `equals` if that is given."""
    equals: Any = None
    unless: str | None = None

    @property
    def is_conditional(self) -> bool:
        return self.when is not None or self.unless is not None


class Step(Conditional):
    """Calls a tool, another plan or the model."""

    id: str
    tool: str | None = None
    plan: str | None = None
    prompt: str | None = None
    arguments: dict[str, Any] = Field({}, alias="with")
    reply_schema: dict[str, Any] | None = Field(None, alias="schema")
    model: str | None = None
    numbers_from: str | None = None
    """A reference to the text in which every number of the model's JSON must stand."""
    passages: str | None = None
    """A reference to retrieved passages: the model answers from them, with `prompt` as added instructions."""
    for_each: str | None = None
    """A reference to a list. The step runs once for each {item}, and its result is the list of results."""
    may_fail: bool = False
    """With `for_each`: the items that fail are left out, unless all do."""

    @property
    def uses_model(self) -> bool:
        return self.prompt is not None or self.passages is not None


class Wording(Conditional):
    """One way to word the answer. The first whose condition holds is used."""

    fr: str | None = None
    en: str | None = None
    value: str | None = None
    stop: Literal["answered", "not_found", "needs_input"] = "answered"

    def template(self, language: Language) -> str:
        return (self.fr or self.en if language == "fr" else self.en or self.fr) or ""


class PlanTests(Strict):
    match: Sentences = []
    reject: Sentences = []


class Plan(Strict):
    format: Annotated[int, BeforeValidator(_not_a_format_name)] = Field(1, ge=1)
    description: str = Field(min_length=1)
    kind: Track
    enabled: bool = True

    slots: dict[str, Annotated[Slot, BeforeValidator(lambda v: {"type": v} if isinstance(v, str) else v)]] = {}
    patterns: Annotated[
        dict[Language, Annotated[list[str], BeforeValidator(_as_list)]], BeforeValidator(_by_language)
    ] = {}
    examples: Sentences = []
    keywords: Sentences = []

    steps: list[Step] = []
    answer: Annotated[list[Wording], BeforeValidator(_as_wordings)] = []
    notes: Annotated[list[Wording], BeforeValidator(_as_wordings)] = []
    """Sentences that follow the answer, each if its condition holds."""
    value: str | None = None
    answer_format: AnswerFormat = "sentence"
    data: Any = None
    """What a table, a chart or an object is made from. By default, the last step's result."""
    answer_schema: dict[str, Any] | None = None

    tools: list[str] | None = None
    prompt: str = ""
    thought: str = ""
    retrieve_first: bool = False

    on_error: Literal["stop", "react", "rag"] = "stop"
    as_tool: bool = False
    tests: PlanTests = PlanTests()

    _name: str = PrivateAttr("")
    _text: str = PrivateAttr("")

    @property
    def name(self) -> str:
        return self._name

    @property
    def text(self) -> str:
        """The file as it was read."""
        return self._text

    @property
    def step_tools(self) -> list[str]:
        return list(dict.fromkeys(step.tool for step in self.steps if step.tool))
