"""The one interface to the model, for the engine, plans and the router. LlamaIndex loads at the first call."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from aiguillage.agents.observations import material_text, passages_in
from aiguillage.agents.transcript import Transcript
from aiguillage.agents.wording import Wording
from aiguillage.errors import ToolError
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Passage, RequestedCall, Route, Thought
from aiguillage.theme import Theme
from aiguillage.theme.prompts import Prompts
from aiguillage.tools.tool import Tool
from aiguillage.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from aiguillage.agents.calls import Caller
    from aiguillage.agents.reader import Reader
    from aiguillage.agents.single_call import SingleCall

LoopName = Literal["guided", "classic", "native"]
# Enough of a head to tell it from the others.
_TELLING_CHARACTERS = 40


@dataclass(frozen=True)
class Steering:
    """How a plan or the router narrows the loop. The last five are the Route's."""

    tools: list[str] | None = None
    prompt: str = ""
    thought: str = ""
    """An opening thought."""
    format: str = ""
    """How the answer should look, in addition to the header's general format."""
    query: str | None = None
    retrieve_first: bool = False
    first_calls: Sequence[RequestedCall] = ()
    leads: Sequence[str] | None = None
    tables: Sequence[str] | None = None

    @classmethod
    def of(cls, route: Route) -> Self:
        return cls(None, "", "", "", route.query, route.retrieve_first, route.first_calls, route.leads, route.tables)


UNSTEERED = Steering()


@dataclass(frozen=True)
class Assistant:
    theme: Theme
    toolbox: Toolbox
    model: str | None = None
    prompts: Prompts | None = None
    wait_for_model: bool = True
    """False: while the model is being fetched, say so rather than wait."""
    uses_own_llm: bool = True
    """False: `model` was asked for by argument, and wins over the LLM of a theme's tools.py."""
    document_track: Callable[["Assistant", RunContext, Sequence[Passage], str, str], list[Candidate]] | None = None

    @property
    def llm(self) -> Any:
        return self.toolbox.llm if self.uses_own_llm else None

    @property
    def wording(self) -> Wording:
        return Wording(self.prompts or Prompts(self.theme), self.toolbox)

    def run_loop(self, context: RunContext, loop: LoopName = "guided", steering: Steering = UNSTEERED) -> Candidate:
        from aiguillage.agents.classic import ClassicLoop
        from aiguillage.agents.guided import GuidedLoop
        from aiguillage.agents.loop import Loop
        from aiguillage.agents.native import NativeLoop
        from aiguillage.agents.workflow import drive

        search = RequestedCall(tool="rag_search", arguments={"query": steering.query or context.question})
        fetched = []
        for call in [*steering.first_calls, *([search] if steering.retrieve_first else [])]:
            with suppress(ToolError):  # the agent may still find it by itself
                fetched.append(self.toolbox.call(context, call.tool, call.arguments))
        if steering.thought:
            context.emit(Thought(text=steering.thought))
        tools = [tool for tool in self.toolbox.offered() if steering.tools is None or tool.name in steering.tools]
        kinds: dict[str, type[Loop]] = {"guided": GuidedLoop, "classic": ClassicLoop, "native": NativeLoop}
        return drive(kinds[loop](self.caller(context), self.wording, tools, steering, material_text(fetched)))

    def retrieve(self, context: RunContext, query: str | None = None) -> list[Passage]:
        return passages_in(self.toolbox.call(context, "rag_search", {"query": query or context.question}))

    def answer_from_passages(
        self, context: RunContext, passages: Sequence[Passage], *, instructions: str = "", question: str | None = None
    ) -> Candidate:
        """Gives a plan the likeliest reading, with the others as its rivals."""
        assert self.document_track, "The assembly gives the document track."
        best, *rivals = self.document_track(self, context, passages, question or context.question, instructions)
        return replace(best, rivals=rivals)

    def write(self, context: RunContext, prompt: str, *, purpose: str, model: str | None = None) -> str:
        return self._single(context, model).write(prompt, purpose)

    def fill(
        self, context: RunContext, prompt: str, schema: dict[str, Any], *, purpose: str, model: str | None = None
    ) -> Any:
        return self._single(context, model).fill(prompt, schema, purpose)

    def with_summary(self, search: Tool) -> Tool:
        """rag_search, made to summarise its passages if the theme gives it a prompt of its own."""
        if not self.wording.prompts.get("rag_summary").strip():
            return search

        def search_and_summarise(context: RunContext, **arguments: Any) -> dict[str, Any]:
            result = search.function(*([context] if search.needs_context else []), **arguments)
            if not (passages := passages_in(result)):
                return result
            return {**result, "summary": self.reader(context).summary(arguments["query"], passages)}

        return replace(search, function=search_and_summarise, needs_context=True, timeout=None)

    def warm(self, still_wanted: Callable[[], bool] = lambda: True) -> None:
        """Load the model and have the server cache the likely heads. It stops for any question."""
        from aiguillage.agents.query_writer import table_opening
        from aiguillage.models.warming import warm

        context = RunContext("", live=False)
        caller = self.caller(context)
        if self.llm is not None or not caller.endpoint.is_local:  # it may charge for the calls
            return
        heads = [] if self.toolbox.has_nothing_to_read("rag_search") else [self.reader(context).opening("?")]
        heads += [table_opening(context, self.wording, "?")] if self.theme.has_files("tables") else []
        heads = heads or [Transcript(context, self.wording.header(), "?", self.wording.examples())]
        requests = [caller.request(head.messages(caller.prompt_budget), max_tokens=1) for head in heads]
        warm(caller.endpoint, requests if requests[0].reserved else requests[:1], still_wanted)

    def load_ahead(self) -> None:
        """Returns at once. Loading the model takes about as long as a first search, so the two go together."""
        from aiguillage.models.loading import load_ahead

        if self.llm is None:
            load_ahead(self.model, self.toolbox.config.limits.context_tokens, self._reserved)

    def caller(self, context: RunContext, model: str | None = None) -> "Caller":
        from aiguillage.agents.calls import Caller

        limits, llm = self.toolbox.config.limits, None if model else self.llm
        return Caller(context, limits, model or self.model, self.wait_for_model, llm, self._reserved)

    def reader(self, context: RunContext) -> "Reader":
        from aiguillage.agents.reader import Reader

        return Reader(self.caller(context), self.wording)

    @property
    def _reserved(self) -> str:
        return self.wording.prompts.render("table_header")[:_TELLING_CHARACTERS]

    def _single(self, context: RunContext, model: str | None = None) -> "SingleCall":
        from aiguillage.agents.single_call import SingleCall

        return SingleCall(self.caller(context, model), self.wording)
