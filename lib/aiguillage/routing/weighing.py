"""Whether a question that only resembles a plan may follow it."""

from aiguillage.assistant import Assistant
from aiguillage.language.numerals import find_numbers
from aiguillage.language.sentence import Sentence, Span
from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.plans.format import Plan
from aiguillage.plans.model import FALLBACK, RAG
from aiguillage.routing.direct import Reader, is_general
from aiguillage.routing.free_text import holds_second_request
from aiguillage.routing.model_choice import ask_model
from aiguillage.routing.resemblance import Resemblance, Resemblances
from aiguillage.routing.resources import Resources
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Route, Track

_MOST_PLANS_FOR_THE_MODEL = 8


class Weigher:
    def __init__(self, reader: Reader, assistant: Assistant) -> None:
        self.library = reader.library
        self.matcher = reader.matcher
        self.assistant = assistant
        self.resemblances = Resemblances(self.library)
        self.resources = Resources(self.library.theme, self.library.toolbox)

    def second_opinion(self, context: RunContext, sentence: Sentence, route: Route) -> Route:
        """If the theme sets `router.model_choice`, the model picks a plan for a question that nothing else took."""
        taken = route.stage != "fallback" or route.leads is not None
        if taken or not self.library.toolbox.config.router.model_choice:
            return route
        # A theme's plans that have no example have no score either, yet their description may fit.
        own = [name for name in self.library.plans if not is_general(self.library, name)]
        nearest = [name for name in dict.fromkeys([*route.scores, *own]) if name not in (RAG, FALLBACK)]
        if not (plans := [self.library.plans[name] for name in nearest[:_MOST_PLANS_FOR_THE_MODEL]]):
            return route
        chosen = ask_model(context, self.assistant, sentence.text, plans)
        unchanged = route.model_copy(
            update={"reason": msg("{reason} {reason2}", reason=route.reason, reason2=chosen.reason)}
        )
        return self.to_plan(sentence, context.language, chosen) or unchanged

    def to_plan(
        self, sentence: Sentence, language: Language, near: Resemblance, needs_table: bool = False
    ) -> Route | None:
        """The route to a plan that was only resembled, or None if following it would do harm."""
        plan = near.plan
        if plan is None or (plan.name == RAG and self.resources.toolbox.has_nothing_to_read("rag_search")):
            return None
        if plan.kind == "react":
            return route_to("react", plan.name, near.stage, near.reason, near)
        two_requests = holds_second_request(Span(sentence, 0, len(sentence.words))) if sentence.words else False
        lacking = self._lacking(language, plan, sentence)
        if plan.kind == "tool":
            if not lacking:
                return route_to("tool", plan.name, near.stage, near.reason, near)
            return route_to(
                "react",
                plan.name,
                near.stage,
                msg("{reason} It gives no clear {lacking}.", reason=near.reason, lacking=lacking),
                near,
            )
        # Narrowing to a direct plan's tools must not take away one that the question needs.
        tools = plan.tools or plan.step_tools
        if is_general(self.library, plan.name) and near.stage not in ("example", "model"):
            has_figures = bool(find_numbers(sentence.text, language))
            if self.resources.tools_meant(sentence) or (needs_table and "table_tool" not in tools):
                return None
            if plan.slots and not (has_figures or (needs_table and near.sure)):
                return None
            if near.stage == "classifier" and not near.clear:
                return None
        if two_requests and "calcul_tool" not in tools and near.stage != "example":
            return None
        reason = msg("{reason} No pattern covers it, so the agent answers with that plan's tools.", reason=near.reason)
        return route_to("react", plan.name, near.stage, reason, near)

    def _lacking(self, language: Language, plan: Plan, sentence: Sentence) -> str | None:
        """A required slot for which the question holds nothing, or too much for one call to sort out."""
        for name, slot in plan.slots.items():
            if not slot.required:
                continue
            if slot.type in ("number", "numbers") and not find_numbers(sentence.text, language):
                return name
            alike = sum(other.source == slot.source and other.values == slot.values for other in plan.slots.values())
            if slot.type == "choice" and self.matcher.reader(plan).mentioned(name, sentence) > alike:
                return name
        return None


def route_to(kind: Track, plan: str | None, stage: str, reason: str, near: Resemblance) -> Route:
    runner_up = next((name for name in near.scores if name != plan), None)
    score = near.score if near.plan and near.plan.name == plan else None
    return Route(kind=kind, plan=plan, stage=stage, reason=reason, score=score, runner_up=runner_up, scores=near.scores)
