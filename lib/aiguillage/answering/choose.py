"""The track, for a question that no pattern or grammar could read whole. It weighs scores, and runs nothing."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from aiguillage.messages import msg
from aiguillage.plans.model import FALLBACK, QUERY, RAG, TABLE_LOOKUP, WORD_PROBLEM
from aiguillage.routing.direct import is_general
from aiguillage.routing.resemblance import Resemblance
from aiguillage.routing.weighing import Weigher, route_to
from aiguillage.runs.context import Evidence
from aiguillage.runs.events import Route
from aiguillage.tools.tool import CALCULATOR
from aiguillage.tracks.approved.answer import STAGE as APPROVED
from aiguillage.tracks.question import Question
from aiguillage.tracks.tables.routes import LIKELY, POSSIBLE, table_score, to_tables

if TYPE_CHECKING:
    from aiguillage.tables.linking import Link

# Informal questions on the documents score from here up; questions on something else seldom do.
_PERHAPS = 0.12
_NO_DOCUMENTS = Evidence(False, 0.0, "")


def choose(
    question: Question, evidence: Evidence | None, link: "Link | None", near: Resemblance, weigher: Weigher
) -> Route:
    """`near` is the plan that the question resembles, if any."""
    earlier = question.follows
    # The variant of a question that the documents did not answer is not for them either.
    was_read = earlier and (
        earlier.route.plan == RAG or earlier.route.retrieve_first or earlier.route.stage == APPROVED
    )
    if earlier and question.continues and not was_read:
        evidence = None
    near = _plan_under_way(question, weigher) or near
    route = _Choice(question, evidence or _NO_DOCUMENTS, link, near, weigher).route()
    return _as_follow_up(route, question) if earlier else route


def _as_follow_up(route: Route, question: Question) -> Route:
    changes = {
        "stage": route.stage if route.stage == QUERY else "follow-up",
        "reason": msg("A follow-up. {reason}", reason=route.reason),
        "query": question.text,
        "otherwise": route.otherwise and _as_follow_up(route.otherwise, question),
    }
    return route.model_copy(update=changes)


@dataclass
class _Choice:
    question: Question
    evidence: Evidence
    link: "Link | None"
    near: Resemblance
    weigher: Weigher

    def route(self) -> Route:
        return self._own_plan() or self._tables_or_documents() or self._last_resort()

    @cached_property
    def _for_tables(self) -> float:
        return table_score(self.link, self.evidence) if self.link and self.link.fit > 0 else 0.0

    @cached_property
    def _to_plan(self) -> Route | None:
        question = self.question
        return self.weigher.to_plan(question.sentence, question.language, self.near, self._for_tables >= LIKELY)

    @property
    def _may_be_documents(self) -> bool:
        # A general plan knows nothing of the theme's subject, but a long list of figures is for its tools.
        takes_a_list = self.near.plan and any(slot.type == "numbers" for slot in self.near.plan.slots.values())
        return self.evidence.score >= _PERHAPS and not (self.near.sure and takes_a_list and self._figures > 4)

    @property
    def _figures(self) -> int:
        return len(self.question.figures)

    @property
    def _tables(self) -> list[str]:
        return [self.link.view.table.name] if self.link and self.link.fit >= 0.6 else []

    def _own_plan(self) -> Route | None:
        near, to_plan, relevant = self.near, self._to_plan, self.evidence.relevant
        if to_plan and near.plan:
            if near.sure and (near.plan.kind != "direct" or near.stage in ("example", "follow-up")):
                return to_plan
            is_own = not is_general(self.weigher.library, near.plan.name)
            if is_own and self._for_tables < LIKELY and (near.sure or not relevant):
                return to_plan.model_copy(update={"retrieve_first": relevant})
        return None

    def _tables_or_documents(self) -> Route | None:
        link, score, plan = self.link, self._for_tables, self.near.plan
        alone = not (self._may_be_documents or self._to_plan or self.weigher.resources.has_own_tools)
        if link and score >= LIKELY:
            if plan and self.near.sure and any(slot.type == "numbers" for slot in plan.slots.values()):
                reason = msg("It asks for statistics on the table '{name}'.", name=link.view.table.name)
                return self._to_agent(reason, leads=plan.step_tools, tables=self._tables)
            otherwise = self._to_documents() if self._may_be_documents else None
            return to_tables(link, score).model_copy(update={"otherwise": otherwise})
        has_the_web = self.weigher.resources.toolbox.config.web_search.enabled
        if self._may_be_documents and (self.evidence.relevant or not has_the_web):
            has_a_name = link and link.measures and any(not it.words.islower() for it in link.named_cells)
            otherwise = to_tables(link, score) if link and (score >= POSSIBLE or has_a_name) else None
            return self._to_documents().model_copy(update={"otherwise": otherwise})
        if not (link and alone and self._figures < 2):
            return None
        if self._tables:
            return to_tables(link, LIKELY)
        from aiguillage.tables.wording import asks_to_compute

        # Asked to rank or to count, the agent would answer from its own head before it looked.
        is_worth_a_look = link.fit > 0.2 and asks_to_compute(self.question.text) and not self.evidence.passages
        return to_tables(link, score).model_copy(update={"otherwise": self._last_resort()}) if is_worth_a_look else None

    def _last_resort(self) -> Route:
        near, evidence, has_tools = self.near, self.evidence, self.weigher.resources.has_own_tools
        only_arithmetic = self._to_plan is None or (near.plan is not None and near.plan.step_tools == [CALCULATOR])
        if self._figures > 1 and only_arithmetic and not (has_tools or self.question.follows):
            route = route_to("tool", None, WORD_PROBLEM, msg("It brings figures of its own to work on."), near)
            # The rate to apply to them may be in the documents.
            return route.model_copy(update={"otherwise": self._to_documents() if evidence.passages else None})
        if evidence.passages and not (self._to_plan or has_tools):
            return self._to_documents()
        reason = msg(
            "No plan fits the question.{more}",
            more=msg(" Nor do the documents: {reason}.", reason=evidence.reason) if evidence.reason else "",
        )
        return self._to_agent(reason, retrieve_first=self._may_be_documents, tables=self._tables)

    def _to_documents(self) -> Route:
        route = route_to(
            "tool", RAG, "documents", msg("The documents may answer: {reason}.", reason=self.evidence.reason), self.near
        )
        return route.model_copy(update={"score": self.evidence.score})

    def _to_agent(self, reason: str, **more: Any) -> Route:
        planned = self._to_plan if not self.evidence.relevant else None
        return (planned or route_to("react", FALLBACK, "fallback", reason, self.near)).model_copy(update=more)


def _plan_under_way(question: Question, weigher: Weigher) -> Resemblance | None:
    """A message that only completes or varies the earlier question stays with that one's plan."""
    earlier = question.follows
    if earlier is None or not question.continues or earlier.route.plan in (RAG, FALLBACK, TABLE_LOOKUP):
        return None
    plan = weigher.library.plans.get(earlier.route.plan or "")
    if plan is None or (plan.kind == "direct" and earlier.stop != "needs_input"):
        return None
    return Resemblance(plan, "follow-up", msg("It goes on with the plan {name}.", name=plan.name), sure=True)
