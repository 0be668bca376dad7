"""The track, for a question that no pattern or grammar could read whole. It weighs scores, and runs nothing."""

from typing import Any

from aiguillage.answering.understand import Question
from aiguillage.plans.model import FALLBACK, RAG, TABLE_LOOKUP, WORD_PROBLEM
from aiguillage.routing.direct import is_general
from aiguillage.routing.resemblance import Resemblance
from aiguillage.routing.weighing import Weigher, route_to
from aiguillage.runs.context import Evidence
from aiguillage.runs.events import RequestedCall, Route
from aiguillage.tables.leads import TableLead
from aiguillage.tools.tool import CALCULATOR

# Informal questions on the documents score from here up; questions on something else seldom do.
_PERHAPS = 0.12
_NO_DOCUMENTS = Evidence(False, 0.0, "")


def choose(question: Question, evidence: Evidence | None, near: Resemblance, weigher: Weigher) -> Route:
    """`near` is the plan that the question resembles, if any."""
    earlier = question.follows
    # The variant of a question that the documents did not answer is not for them either.
    if earlier and question.continues and earlier.route.plan != RAG and not earlier.route.retrieve_first:
        evidence = None
    route = _choose(question, evidence or _NO_DOCUMENTS, _plan_under_way(question, weigher) or near, weigher)
    if earlier is None:
        return route
    changes = {"stage": "follow-up", "reason": f"A follow-up. {route.reason}", "query": question.text}
    return route.model_copy(update=changes)


def _choose(question: Question, evidence: Evidence, near: Resemblance, weigher: Weigher) -> Route:
    sentence, resources, figures = question.sentence, weigher.resources, question.figures
    to_plan = weigher.to_plan(sentence, question.language, near)
    own_plan = near.plan is not None and not is_general(weigher.library, near.plan.name)
    if to_plan and near.plan and near.sure and (near.plan.kind != "direct" or near.stage in ("example", "follow-up")):
        return to_plan
    tools, tables = resources.tools_meant(sentence), resources.table_leads(sentence)
    queries = [query for lead in tables if (query := lead.query())]
    if to_plan and own_plan and not queries and (near.sure or not evidence.relevant):
        return to_plan.model_copy(update={"retrieve_first": evidence.relevant})

    def to_agent(reason: str, **more: Any) -> Route:
        route = to_plan if to_plan and not evidence.relevant else route_to("react", FALLBACK, "fallback", reason, near)
        return route.model_copy(update=more)

    if tools:
        return to_agent(
            f"It may need the tool {tools[0]}.", leads=tools, retrieve_first=evidence.relevant and not figures
        )
    if tables and (not evidence.passages or any(map(_outweighs_documents, tables))):
        general = near.plan.step_tools if near.plan and not own_plan else []
        combines = figures or any(len(lead.rows) > 1 for lead in tables)
        leads = [*([CALCULATOR] if combines else []), *general] if queries else general or ["table_tool"]
        return to_agent(
            f"It is about the table {tables[0].table.name}.",
            first_calls=[RequestedCall(tool="table_tool", arguments=query) for query in queries],
            leads=list(dict.fromkeys(leads)),
            tables=[lead.table.name for lead in tables],
            retrieve_first=evidence.relevant and not any(lead.is_named or lead.is_enough for lead in tables),
        )
    to_documents = route_to("tool", RAG, "documents", f"The documents may answer: {evidence.reason}.", near)
    to_documents = to_documents.model_copy(update={"score": evidence.score})
    # A general plan knows nothing of the theme's subject, but a long list of figures is a series.
    is_series = near.sure and len(figures) > 4 and near.plan is not None and "values" in near.plan.slots
    perhaps = evidence.score >= _PERHAPS and not is_series
    if perhaps and (evidence.relevant or not resources.has_own_tools):
        return to_documents
    needs_only_arithmetic = to_plan is None or (near.plan is not None and near.plan.step_tools == [CALCULATOR])
    if len(figures) > 1 and needs_only_arithmetic and not (resources.has_own_tools or question.follows):
        return route_to("tool", None, WORD_PROBLEM, "It brings figures of its own to work on.", near)
    if evidence.passages and not (to_plan or resources.has_own_tools or resources.tables_touched(sentence)):
        return to_documents
    reason = f"No plan fits the question.{f' Nor do the documents: {evidence.reason}.' if evidence.reason else ''}"
    return to_agent(reason, retrieve_first=perhaps, tables=resources.tables_touched(sentence))


def _outweighs_documents(lead: TableLead) -> bool:
    """A site's or a supplier's name is a cell of some table, and yet most questions on it are for the documents."""
    return lead.is_named or lead.is_enough or any(column.role == "measure" for column in lead.columns)


def _plan_under_way(question: Question, weigher: Weigher) -> Resemblance | None:
    """A message that only completes or varies the earlier question stays with that one's plan."""
    earlier = question.follows
    if earlier is None or not question.continues or earlier.route.plan in (RAG, FALLBACK, TABLE_LOOKUP):
        return None
    plan = weigher.library.plans.get(earlier.route.plan or "")
    if plan is None or (plan.kind == "direct" and earlier.stop != "needs_input"):
        return None
    return Resemblance(plan, "follow-up", f"It goes on with the plan {plan.name}.", sure=True)
