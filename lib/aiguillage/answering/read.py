"""The chosen track gives a candidate answer: a plan's steps, one reading, or the agent's loop."""

from aiguillage.agents.assistant import Steering
from aiguillage.agents.unfinished import stopped_if_cut
from aiguillage.answering import approved, whole_requests
from aiguillage.answering.assembly import Parts
from aiguillage.plans.model import FALLBACK, QUERY, WORD_PROBLEM
from aiguillage.runs.context import Answer, RunContext
from aiguillage.runs.events import Route, Routed, Strategy


def read(parts: Parts, context: RunContext, strategy: Strategy, route: Route) -> Answer:
    return stopped_if_cut(context, _candidate(parts, context, strategy, route))


def _candidate(parts: Parts, context: RunContext, strategy: Strategy, route: Route) -> Answer:
    assistant = parts.assistant
    if strategy == "rag":
        passages = assistant.retrieve(context, route.query)
        return assistant.answer_from_passages(context, passages, question=route.query)
    if strategy != "routed":
        return assistant.run_loop(context, strategy, Steering.of(route))
    if route.stage == approved.STAGE:
        return approved.approved_answer(context, route)
    if route.stage == QUERY:
        from aiguillage.answering.query import query

        return query(assistant, context, route)
    if route.stage == whole_requests.STAGE:
        from aiguillage.answering.whole_documents import answer_whole

        return answer_whole(assistant, context, route.slots)
    if route.stage == WORD_PROBLEM:
        answer = assistant.reader(context).answer(context.question, [])
        if answer.value is not None or not answer.text:
            return answer
        route = Route(kind="react", plan=FALLBACK, stage="on_error", reason="The model saw nothing to calculate.")
        context.emit(Routed(route=route))
    return parts.runner.run(context, route)
