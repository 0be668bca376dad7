"""The chosen track gives its candidates: from a plan's steps, readings of passages, a query, or the agent's loop."""

from aiguillage.agents.steering import Steering
from aiguillage.answering.assembly import Parts
from aiguillage.answering.decide import decide
from aiguillage.assistant import Assistant
from aiguillage.messages import msg
from aiguillage.models.unfinished import stopped_if_cut
from aiguillage.plans.model import FALLBACK, QUERY, RAG, TOOLS, WORD_PROBLEM
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Route, Routed, Strategy
from aiguillage.settings import bundled_dir
from aiguillage.theme.catalog import GENERAL
from aiguillage.tracks.approved.answer import STAGE as APPROVED
from aiguillage.tracks.approved.answer import approved_answer
from aiguillage.tracks.documents.reading import read_passages, readings
from aiguillage.tracks.documents.searching import best_passages
from aiguillage.tracks.documents.second_passage import further_passages
from aiguillage.tracks.doubts import examined
from aiguillage.tracks.series.requests import for_a_partial_sum
from aiguillage.tracks.series.stage import STAGE as SERIES
from aiguillage.tracks.whole_documents.requests import STAGE as WHOLE_DOCUMENT


def propose(parts: Parts, context: RunContext, strategy: Strategy, route: Route) -> list[Candidate]:
    candidates = _of_the_track(parts, context, strategy, route)
    if not any(each.by_model and not each.is_examined for each in candidates):
        return candidates
    background = parts.background(context)
    return [
        each if each.is_examined else examined(context, stopped_if_cut(context, each), background)
        for each in candidates
    ]


def _of_the_track(parts: Parts, context: RunContext, strategy: Strategy, route: Route) -> list[Candidate]:
    assistant = parts.assistant
    if strategy == "rag" or _is_for_the_documents(parts, route):
        question = route.query or context.question
        if strategy == "rag":
            return read_passages(assistant, context, assistant.retrieve(context, question), question)
        read = _of_the_documents(assistant, context, question)
        if not (whole := for_a_partial_sum(assistant.theme, context, question, read[0])):
            return read
        context.emit(Routed(route=(route := whole)))
    if strategy != "routed":
        return [assistant.run_loop(context, strategy, Steering.of(route))]
    if route.stage == APPROVED:
        return [approved_answer(context, route)]
    if route.stage == QUERY:
        from aiguillage.tracks.series.tabled import query_up_to_date

        return query_up_to_date(assistant, context, route)
    if route.stage == SERIES:
        from aiguillage.tracks.series.track import answer_series

        return answer_series(assistant, context, route)
    if route.stage == TOOLS:
        from aiguillage.tracks.agent.track import chain

        spares_a_reading = bool(route.otherwise and _is_for_the_documents(parts, route.otherwise))
        return chain(assistant, context, route, may_quote=spares_a_reading)
    if route.stage == WHOLE_DOCUMENT:
        from aiguillage.tracks.whole_documents.writing import answer_whole

        return [answer_whole(assistant, context, route.slots)]
    if route.stage == WORD_PROBLEM:
        worked = readings(assistant, context, [], context.question)
        if any(each.value is not None for each in worked) or not (worked[0].text or worked[0].has_doubt("absent")):
            return worked
        route = Route(kind="react", plan=FALLBACK, stage="on_error", reason=msg("The model saw nothing to calculate."))
        context.emit(Routed(route=route))
    followed = parts.runner.run(context, route)
    return [followed, *followed.rivals]


def _of_the_documents(assistant: Assistant, context: RunContext, question: str) -> list[Candidate]:
    def ending(candidates: list[Candidate]) -> str:
        return decide(context, candidates, assistant.toolbox.config.caution).stop

    passages = best_passages(assistant, context, question)
    first = read_passages(assistant, context, passages, question)
    if ending(first) != "not_found" or not (further := further_passages(assistant, context, question, passages)):
        return first
    second = read_passages(assistant, context, further, question)
    # On the same passages, a second reading would only be a second chance to be wrong.
    is_new = not {each.text for each in second[0].sources[:1]} <= {each.text for each in passages}
    return second if is_new and ending(second) == "answered" else first


def _is_for_the_documents(parts: Parts, route: Route) -> bool:
    """A theme that has its own `rag` plan, or has the search summarise, is obeyed."""
    if route.kind != "tool" or route.plan != RAG or parts.assistant.wording.prompts.get("rag_summary").strip():
        return False
    file = parts.plans.file(RAG)
    return parts.plans.theme.find(file) == (bundled_dir() / "themes" / GENERAL).resolve() / file
