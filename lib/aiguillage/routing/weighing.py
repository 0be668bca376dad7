"""Stages 3 to 5, for a question that no stage could read whole: weigh the plans it resembles against the documents."""

from functools import cache
from typing import TYPE_CHECKING, Any

from aiguillage.agents.steering import CALCULATOR
from aiguillage.errors import AiguillageError
from aiguillage.language.numerals import find_numbers
from aiguillage.language.prices import asks_a_listed_price
from aiguillage.language.sentence import Sentence, Span
from aiguillage.language.text import both_ends
from aiguillage.plans.format import Plan
from aiguillage.plans.model import FALLBACK, RAG, TABLE_LOOKUP
from aiguillage.routing.calculation import quantities, why_calculation
from aiguillage.routing.direct import Reader, is_general
from aiguillage.routing.free_text import holds_second_request
from aiguillage.routing.leads import with_leads
from aiguillage.routing.resemblance import Resemblance, Resemblances
from aiguillage.routing.resources import Resources
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Notice, Route, Track
from aiguillage.runs.run import Run

if TYPE_CHECKING:
    from aiguillage.agents.assistant import Assistant
    from aiguillage.documents.base import KnowledgeBase
    from aiguillage.documents.evidence import Evidence

_PASSAGES_READ = 2
_PERHAPS = 0.25
_MOST_PLANS_FOR_THE_MODEL = 8


class Weigher:
    def __init__(self, reader: Reader, assistant: "Assistant") -> None:
        self.library = reader.library
        self.matcher = reader.matcher
        self.assistant = assistant
        self.resemblances = Resemblances(self.library)
        self.resources = Resources(self.library.theme, self.library.toolbox)

    def weigh(self, context: RunContext, sentence: Sentence, *, may_ask_model: bool = True) -> Route:
        sentence = _ends_of(sentence)
        return self._with_leads(self._choose(context, sentence, may_ask_model), sentence)

    def _with_leads(self, route: Route, sentence: Sentence) -> Route:
        """A plan of the theme steers the agent by itself, unless it is only resembled and the rows are known."""
        plan = self.library.plans.get(route.plan or FALLBACK)
        own = plan is not None and not is_general(self.library, plan.name)
        if route.kind != "react" or (plan and own and plan.kind == "react"):
            return route
        led = with_leads(route, sentence, self.resources)
        return route if own and not led.first_calls else led

    def _choose(self, context: RunContext, sentence: Sentence, may_ask_model: bool) -> Route:
        near = self.resemblances.nearest(sentence)
        to_plan = self._to_plan(context, sentence, near)
        if to_plan and near.sure and near.plan and (near.plan.kind != "direct" or near.stage == "example"):
            return to_plan
        evidence = self._evidence(context, sentence.text)
        if evidence and evidence.relevant:
            if to_plan and near.sure and self._outweighs_documents(context, sentence, near):
                return to_plan.model_copy(update={"retrieve_first": True})
            return self._to_documents(context, sentence, evidence, near)
        if to_plan:
            return to_plan
        # Left with tools that know no price, the agent would give any figure of theirs as one.
        if evidence and asks_a_listed_price(sentence.text) and not self.resources.may_give_a_price(sentence):
            return self._to_documents(context, sentence, evidence, near)
        reasons = ["No plan fits the question.", f"Nor do the documents: {evidence.reason}." if evidence else ""]
        may_ask_model = may_ask_model and self.library.toolbox.config.router.model_choice
        if may_ask_model and (chosen := self._ask_model(context, sentence, near)):
            if route := self._to_plan(context, sentence, chosen):
                return route
            reasons.append(chosen.reason)
        # Too little to choose the documents' track, but left without passages the agent would invent.
        perhaps = bool(evidence and evidence.score >= _PERHAPS and not _is_word_problem(sentence, context))
        reasons.append("The agent is given the closest passages all the same." if perhaps else "")
        leads: list[str] | None = None
        if perhaps and why_calculation(sentence.text, context.language, lambda: ""):
            leads = [CALCULATOR]
        elif perhaps and not self.resources.has_own_tools:
            leads = []
        more = {"retrieve_first": perhaps, "leads": leads}
        return _route("react", FALLBACK, "fallback", " ".join(filter(None, reasons)), near, **more)

    def weigh_follow_up(self, context: RunContext, query: str, previous: Run, *, continues: bool) -> Route:
        """`continues`: the message only completes or varies the previous question, so it stays on that one's track."""
        whole, earlier = Sentence(query), previous.route
        plan = self.library.plans.get(earlier.plan or "") if earlier.plan not in (RAG, FALLBACK, TABLE_LOOKUP) else None
        if continues and plan and (plan.kind != "direct" or previous.stop == "needs_input"):
            near = Resemblance(plan, "follow-up", f"It goes on with the plan {plan.name}.")
            route = self._to_plan(context, whole, near)
        elif earlier.plan == RAG or (earlier.retrieve_first and continues):
            # The conversation is about the documents, so weak evidence is no reason to leave them.
            evidence = self._evidence(context, query)
            route = self._to_documents(context, whole, evidence) if evidence else None
        elif continues or (plan and plan.kind == "direct" and is_general(self.library, plan.name)):
            route = None  # the earlier answer did not come from the documents, so its variant does not either
        else:
            route = self.weigh(context, whole)
        route = route or Route(kind="react", plan=FALLBACK, reason="The agent reads it with the conversation.")
        retrieve_first = route.retrieve_first or (route.kind == "react" and continues and earlier.retrieve_first)
        changes = {"stage": "follow-up", "reason": f"A follow-up. {route.reason}", "retrieve_first": retrieve_first}
        return self._with_leads(route.model_copy(update={**changes, "query": query}), _ends_of(whole))

    def documents_speak_of(self, context: RunContext) -> bool:
        evidence = self._evidence(context, context.question)
        return bool(evidence and evidence.relevant)

    def _to_plan(self, context: RunContext, sentence: Sentence, near: Resemblance) -> Route | None:
        """The route to a plan that was only resembled, or None if following it would do harm."""
        plan = near.plan
        if plan is None or (plan.name == RAG and self._knowledge() is None):
            return None
        if plan.kind == "react":
            return _route("react", plan.name, near.stage, near.reason, near)
        two_requests = holds_second_request(Span(sentence, 0, len(sentence.words))) if sentence.words else False
        lacking = self._lacking(context, plan, sentence)
        if plan.kind == "tool":
            if not lacking:
                return _route("tool", plan.name, near.stage, near.reason, near)
            return _route("react", plan.name, near.stage, f"{near.reason} It gives no clear {lacking}.", near)
        # Narrowing to a direct plan's tools must not take away one that the question needs.
        tools = plan.tools or plan.step_tools
        if is_general(self.library, plan.name) and near.stage not in ("example", "model"):
            needs_table = self.resources.why_table(sentence)
            has_figures = bool(find_numbers(sentence.text, context.language))
            if self.resources.why_tool(sentence) or (needs_table and "table_tool" not in tools):
                return None
            if plan.slots and not (has_figures or (needs_table and near.sure)):
                return None
            if near.stage == "classifier" and not near.clear:
                return None
        if two_requests and "calcul_tool" not in tools and near.stage != "example":
            return None
        reason = f"{near.reason} No pattern covers it, so the agent answers with that plan's tools."
        return _route("react", plan.name, near.stage, reason, near)

    def _lacking(self, context: RunContext, plan: Plan, sentence: Sentence) -> str | None:
        """A required slot for which the question holds nothing, or too much for one call to sort out."""
        for name, slot in plan.slots.items():
            if not slot.required:
                continue
            if slot.type in ("number", "numbers") and not find_numbers(sentence.text, context.language):
                return name
            alike = sum(other.source == slot.source and other.values == slot.values for other in plan.slots.values())
            if slot.type == "choice" and self.matcher.reader(plan).mentioned(name, sentence) > alike:
                return name
        return None

    def _outweighs_documents(self, context: RunContext, sentence: Sentence, near: Resemblance) -> bool:
        """A general plan knows nothing of the theme's subject: it wins only with figures to work on."""
        assert near.plan is not None
        if not is_general(self.library, near.plan.name):
            return True
        figures = [word for word in sentence.words if word[-1].isdigit()]
        return len(figures) > 3 or len(quantities(sentence.text, context.language)) > 1

    def _to_documents(
        self, context: RunContext, sentence: Sentence, evidence: "Evidence", near: Resemblance | None = None
    ) -> Route:
        @cache
        def passages() -> str:
            knowledge = self._knowledge()
            found = knowledge.search(sentence.text, k=_PASSAGES_READ) if knowledge else []
            return "\n".join(passage.text for passage in found)

        calculation = why_calculation(sentence.text, context.language, passages)
        need = self.resources.why_tool(sentence) or self.resources.why_table(sentence) or calculation
        near = near or Resemblance()
        reason = f"The documents {'speak' if evidence.relevant else 'may speak'} of it: {evidence.reason}."
        if need:
            reason = f"{reason} It goes to the agent, as {need}."
            more = {"retrieve_first": True, "leads": [CALCULATOR] if calculation else None}
            return _route("react", FALLBACK, "documents", reason, near, score=evidence.score, **more)
        return _route("tool", RAG, "documents", reason, near, score=evidence.score)

    def _knowledge(self) -> "KnowledgeBase | None":
        from aiguillage.documents.base import knowledge_base

        search = self.library.toolbox.find_local("rag_search")
        if search is None or not search.is_on:
            return None
        knowledge = knowledge_base(self.library.theme)
        return knowledge if knowledge.has_documents else None

    def _evidence(self, context: RunContext, query: str) -> "Evidence | None":
        context.raise_if_cancelled()
        try:
            knowledge = self._knowledge()
            return knowledge.evidence(query) if knowledge else None
        except AiguillageError as error:
            context.emit(Notice(topic="problem", text=f"The documents were not searched. {error}"))
            return None

    def _ask_model(self, context: RunContext, sentence: Sentence, near: Resemblance) -> Resemblance | None:
        from aiguillage.routing.model_choice import ask_model

        # A theme's plans that have no example have no score either, yet their description may fit.
        own = [name for name in self.library.plans if not is_general(self.library, name)]
        nearest = [name for name in dict.fromkeys([*near.scores, *own]) if name not in (RAG, FALLBACK)]
        plans = [self.library.plans[name] for name in nearest[:_MOST_PLANS_FOR_THE_MODEL]]
        return ask_model(context, self.assistant, sentence.text, plans) if plans else None


def _route(kind: Track, plan: str, stage: str, reason: str, near: Resemblance, **more: Any) -> Route:
    runner_up = next((name for name in near.scores if name != plan), None)
    score = near.score if near.plan and near.plan.name == plan else None
    fields = {"score": score, "runner_up": runner_up, "scores": near.scores, **more}
    return Route(kind=kind, plan=plan, stage=stage, reason=reason, **fields)


def _is_word_problem(sentence: Sentence, context: RunContext) -> bool:
    """With several figures of its own, it needs none from the documents."""
    return len(quantities(sentence.text, context.language)) > 1


def _ends_of(sentence: Sentence) -> Sentence:
    return sentence if (ends := both_ends(sentence.text)) == sentence.text else Sentence(ends)
