"""The one interface to the model, for the engine, plans and the router. LlamaIndex loads at the first call."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from aiguillage.agents.document_answer import from_documents, never_mentioned, not_found
from aiguillage.agents.observations import material_text, passages_in
from aiguillage.agents.offer import called_for
from aiguillage.agents.steering import CALCULATOR, Steering
from aiguillage.agents.transcript import Transcript
from aiguillage.agents.wording import Wording
from aiguillage.errors import ModelUnavailable, ToolError
from aiguillage.language.prices import asks_price
from aiguillage.runs.context import Answer, RunContext
from aiguillage.runs.events import Notice, Passage, RequestedCall, Thought
from aiguillage.theme import Theme
from aiguillage.theme.prompts import Prompts
from aiguillage.tools.tool import Tool
from aiguillage.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from aiguillage.agents.calls import Caller
    from aiguillage.agents.single_call import SingleCall

__all__ = ["Assistant", "Steering"]

LoopName = Literal["guided", "classic", "native"]
UNSTEERED = Steering()


@dataclass(frozen=True)
class Assistant:
    theme: Theme
    toolbox: Toolbox
    model: str | None = None
    prompts: Prompts | None = None
    wait_for_model: bool = True
    """False: while the model is being fetched, say so rather than wait."""

    @property
    def wording(self) -> Wording:
        return Wording(self.prompts or Prompts(self.theme), self.toolbox)

    def run_loop(self, context: RunContext, loop: LoopName = "guided", steering: Steering = UNSTEERED) -> Answer:
        from aiguillage.agents.classic import ClassicLoop
        from aiguillage.agents.guided import GuidedLoop
        from aiguillage.agents.loop import Loop
        from aiguillage.agents.native import NativeLoop
        from aiguillage.agents.workflow import drive

        search = RequestedCall(tool="rag_search", arguments={"query": steering.search_for(context.question)})
        fetched = []
        for call in [*steering.first_calls, *([search] if steering.retrieve_first else [])]:
            with suppress(ToolError):  # the agent may still find it by itself
                fetched.append(self.toolbox.call(context, call.tool, call.arguments))
        passages = [passage for result in fetched for passage in passages_in(result)]
        if passages and _prices_an_unknown_thing(context.question, steering, passages[0]):
            return never_mentioned(context, passages[0])
        if steering.thought:
            context.emit(Thought(text=steering.thought))
        tools = [tool for tool in self.toolbox.offered() if steering.tools is None or tool.name in steering.tools]
        kinds: dict[str, type[Loop]] = {"guided": GuidedLoop, "classic": ClassicLoop, "native": NativeLoop}
        try:
            return drive(
                kinds[loop](
                    self.caller(context), self.wording, tools, steering, material_text(fetched, context.question)
                )
            )
        except ModelUnavailable as error:
            if not passages:
                raise
            return _passages_alone(context, passages, error)

    def retrieve(self, context: RunContext, query: str | None = None) -> list[Passage]:
        return passages_in(self.toolbox.call(context, "rag_search", {"query": query or context.question}))

    def answer_from_passages(
        self, context: RunContext, passages: Sequence[Passage], *, instructions: str = "", question: str | None = None
    ) -> Answer:
        """`question` is what was searched for, when that is not the question as asked."""
        if not passages:
            return not_found(context)
        if passages[0].unknown:
            return never_mentioned(context, passages[0])
        if passages[0].procedure:
            title = f"{passages[0].heading}\n\n" if passages[0].heading else ""
            return Answer(title + passages[0].text, sources=passages[:1])
        follow_up = question not in (None, context.question)
        try:
            text = self._single(context).from_passages("document_answer", passages, instructions, follow_up=follow_up)
        except ModelUnavailable as error:
            return _passages_alone(context, passages, error)
        return from_documents(context, text, passages)

    def write(
        self, context: RunContext, prompt: str, *, purpose: str, model: str | None = None, stream: bool = False
    ) -> str:
        return self._single(context, model).write(prompt, purpose, stream=stream)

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
            asked = replace(context, question=arguments["query"])
            return {**result, "summary": self._single(asked).from_passages("rag_summary", passages, follow_up=False)}

        return replace(search, function=search_and_summarise, needs_context=True, timeout=None)

    def warm(self) -> None:
        """Load the model and have the server cache the head, so that the first question does not pay for them."""
        caller = self.caller(RunContext("", live=False))
        head = Transcript(caller.context, self.wording.header(), "?", self.wording.examples())
        caller.call("warm", head.messages(caller.prompt_budget), versions={}, max_tokens=1)

    def caller(self, context: RunContext, model: str | None = None) -> "Caller":
        from aiguillage.agents.calls import Caller

        return Caller(context, self.toolbox.config.limits, model or self.model, self.wait_for_model)

    def _single(self, context: RunContext, model: str | None = None) -> "SingleCall":
        from aiguillage.agents.single_call import SingleCall

        return SingleCall(self.caller(context, model), self.wording)


def _prices_an_unknown_thing(question: str, steering: Steering, best: Passage) -> bool:
    """The agent would calculate on some other thing's price. "The difference" or "la TVA" is no thing."""
    only_documents = steering.leads == [CALCULATOR] and not steering.first_calls
    return only_documents and asks_price(question) and bool(best.unknown) and not called_for(" ".join(best.unknown))


def _passages_alone(context: RunContext, passages: Sequence[Passage], why: ModelUnavailable) -> Answer:
    context.emit(Notice(topic="fallback", text=str(why)))
    opening = context.say(
        fr="Aucun modèle n'est disponible pour rédiger la réponse. Voici les passages les plus proches :",
        en="No model is available to word an answer. These are the closest passages:",
    )
    quoted = "\n\n".join(passage.excerpt or passage.text for passage in passages)
    return Answer(f"{opening}\n\n{quoted}", sources=passages, note=str(why))
