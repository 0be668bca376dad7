"""A theme's model with its prompts and tools: it starts a loop, or makes one call. LlamaIndex loads at the first."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from aiguillage.agents.steering import Steering
from aiguillage.errors import ToolError
from aiguillage.models.wording import Wording
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Passage, RequestedCall, Thought
from aiguillage.theme import Theme
from aiguillage.theme.prompts import Prompts
from aiguillage.tools.observations import material_text, passages_in
from aiguillage.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from aiguillage.models.calls import Caller
    from aiguillage.models.single_call import SingleCall

LoopName = Literal["guided", "classic", "native"]
# Enough of a head to tell it from the others.
_TELLING_CHARACTERS = 40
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
        config, prompts = self.toolbox.config, self.prompts or Prompts(self.theme)
        return Wording(prompts, config.persona, self.toolbox.prompt_lines, config.instructions.strip())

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
        material = material_text(fetched)
        return drive(kinds[loop](self.caller(context), self.wording, self.toolbox, tools, steering, material))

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

    def load_ahead(self) -> None:
        """Returns at once. Loading the model takes about as long as a first search, so the two go together."""
        from aiguillage.models.loading import load_ahead

        if self.llm is None:
            load_ahead(self.model, self.toolbox.config.limits.context_tokens, self._reserved)

    def caller(self, context: RunContext, model: str | None = None) -> "Caller":
        from aiguillage.models.calls import Caller

        limits, llm = self.toolbox.config.limits, None if model else self.llm
        return Caller(context, limits, model or self.model, self.wait_for_model, llm, self._reserved)

    @property
    def _reserved(self) -> str:
        return self.wording.prompts.render("query_header")[:_TELLING_CHARACTERS]

    def _single(self, context: RunContext, model: str | None = None) -> "SingleCall":
        from aiguillage.models.single_call import SingleCall

        return SingleCall(self.caller(context, model), self.wording)
