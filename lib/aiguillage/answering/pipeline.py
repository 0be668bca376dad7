"""From a question to an answer: read it whole, or understand, gather and choose; then propose, and decide."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from aiguillage.answering.assembly import Parts
from aiguillage.answering.decide import closest_passages, decide
from aiguillage.answering.gather import gather
from aiguillage.answering.limiting import keeps_within, kept_within, with_files_named
from aiguillage.answering.picking import route_of_pick, take_pick
from aiguillage.answering.propose import propose
from aiguillage.answering.queries import queries_of
from aiguillage.answering.table_follow_up import amendment
from aiguillage.answering.taught import approvals_of
from aiguillage.answering.understand import understand
from aiguillage.errors import AiguillageError
from aiguillage.language.text import as_json, shorten
from aiguillage.messages import msg
from aiguillage.plans.edited import owning_edits
from aiguillage.plans.model import TOOLS
from aiguillage.routing.router import Router
from aiguillage.runs.context import RunContext, RunStopped
from aiguillage.runs.events import AnswerDelta, Finished, Route, Routed, Strategy
from aiguillage.runs.run import events_of
from aiguillage.runs.waits import hearing_waits
from aiguillage.system.redaction import redact
from aiguillage.theme import Theme
from aiguillage.theme.glossary import glossary_of
from aiguillage.tools.gate import call_tool
from aiguillage.tools.observations import findings
from aiguillage.tools.tool import Tool
from aiguillage.tracks.approved.answer import is_approved, is_confirmed
from aiguillage.tracks.question import Question
from aiguillage.tracks.series.requests import count_or_reply, over_a_series
from aiguillage.tracks.tables.linked import all_links
from aiguillage.tracks.whole_documents.requests import whole_request

_SHOWN_CHARACTERS = 2000


def answer(parts: Parts, context: RunContext, strategy: Strategy) -> Finished:
    if earlier := events_of(context.events, Routed):  # a resumed run keeps its route
        route = earlier[-1].route if earlier[-1].route.stage == TOOLS else earlier[0].route
    else:
        began = time.perf_counter()
        route = choose_route(parts, context, strategy, to_answer=True)
        context.emit(Routed(route=route, seconds=time.perf_counter() - began))
    if is_approved(route) and route.otherwise and not is_confirmed(parts.assistant, context, route):
        context.emit(Routed(route=(route := route.otherwise)))
    ending, by_model, is_last = _follow(parts, context, strategy, route)
    while ending.stop == "not_found" and route.otherwise and not is_last:
        context.emit(Routed(route=(route := route.otherwise)))
        other, by_other, is_last = _follow(parts, context, strategy, route)
        ending, by_model = (other, by_other) if other.stop != "not_found" else (ending, by_model)
    if ending.inputs and not is_last and (agent := _agent_after(route)):
        # A calculation on the files alone may have taken a capacity for a level.
        context.emit(Routed(route=agent))
        other, by_other, _ = _follow(parts, context, strategy, agent)
        if other.stop == "not_found":
            context.emit(Routed(route=route))
        else:
            ending, by_model = other, by_other
    if ending.stop == "not_found":
        ending = _naming_unread_tables(context, parts.toolbox.theme, ending)
    if by_model:
        context.emit(AnswerDelta(text=redact(ending.answer)))
    return ending.model_copy(update={"queries": queries_of(context, parts.toolbox.theme)})


def _agent_after(route: Route) -> Route | None:
    following = route.otherwise
    return following if following is None or following.stage == TOOLS else _agent_after(following)


def _naming_unread_tables(context: RunContext, theme: Theme, ending: Finished) -> Finished:
    """Says which tables could not be read, since the answer may be in one."""
    from aiguillage.tables import Tables

    if not (theme.has_files("tables") and (files := Tables(theme, context.within).unread_files())):
        return ending
    said = context.say("It may be in a table that could not be read: {files}.", files=", ".join(files))
    return ending.model_copy(update={"answer": f"{ending.answer}\n\n{said}"})


def _follow(parts: Parts, context: RunContext, strategy: Strategy, route: Route) -> tuple[Finished, bool, bool]:
    """Gives the ending, whether a model worded it, and whether no other track should be tried."""
    candidates = propose(parts, context, strategy, route)
    ending, by_model = decide(context, candidates, parts.toolbox.config.caution), candidates[0].by_model
    # Where a live value is needed, the files would give a capacity for a level, and with confidence.
    is_last = route.stage == TOOLS and sum(each.confidence for each in candidates if each.is_live) >= 0.5
    return owning_edits(context, ending, by_model), by_model, is_last


def routed(router: Router, context: RunContext, *, to_answer: bool = False) -> Route:
    previous = router.last_exchange(context)
    approvals = approvals_of(router.toolbox, context)
    if approvals and (approved := approvals.word_for_word()):
        return approved
    whole = amendment(context, previous, router.toolbox) or router.read_whole(context)
    if whole and keeps_within(router, context.within, whole):
        return whole
    if request := whole_request(router.toolbox, context, previous) or count_or_reply(router.toolbox, context, previous):
        return request
    if to_answer:
        router.assistant.load_ahead()
    from aiguillage.answering.choose import choose  # a direct answer never waits for the classifier
    from aiguillage.tracks.agent.routes import with_tools

    question = understand(context, previous, router.assistant)
    if question.follows:
        context.within = with_files_named(router.theme, context.within, question.text)
    evidence = gather(context, question, router.toolbox)
    approved = approvals.in_other_words(question) if approvals and not context.within else None
    if approved and approved.kind == "direct":
        return approved
    links = all_links(router.toolbox, question.text, question.language, within=context.within)
    link = next(iter(links), None)
    explained = replace(question, text=glossary_of(router.theme).explained(question.text))
    route = choose(question, evidence, link, router.weigher.resemblances.nearest(explained.sentence), router.weigher)
    route = with_tools(router.weigher, context, explained, links, route, ask=to_answer)
    route = kept_within(router, context.within, router.weigher.second_opinion(context, question.sentence, route), link)
    route = over_a_series(router, context, question, link, route)
    return approved.model_copy(update={"otherwise": route}) if approved else route


def choose_route(parts: Parts, context: RunContext, strategy: Strategy, *, to_answer: bool = False) -> Route:
    if pick := route_of_pick(context):
        return pick
    if strategy == "routed":
        return routed(parts.router, context, to_answer=to_answer)
    # Left to choose, a small model skips the search and invents.
    evidence = strategy == "guided" and gather(context, Question(context.question, context.language), parts.toolbox)
    return Route(
        kind="tool" if strategy == "rag" else "react",
        reason=msg("The {strategy} strategy uses no router.", strategy=strategy),
        retrieve_first=bool(evidence and (evidence.relevant or context.within)),
    )


def execute(current_parts: Callable[[], Parts], context: RunContext, strategy: Strategy) -> None:
    _conclude(context, lambda: take_pick(context) or answer(current_parts(), context, strategy))


def execute_call(context: RunContext, tool: Tool, arguments: Mapping[str, Any]) -> None:
    """A run that is one call, which its caller chose."""

    def call() -> Finished:
        context.emit(Routed(route=Route(kind="direct", stage="call", reason=msg("The caller named the tool."))))
        result = call_tool(context, tool, arguments)
        return Finished(stop="answered", answer=shorten(as_json(result), _SHOWN_CHARACTERS), data=result)

    _conclude(context, call)


def _conclude(context: RunContext, work: Callable[[], Finished]) -> None:
    """Whatever happens, the run ends with a Finished that says why."""
    try:
        with context.at_end, hearing_waits(context.emit):
            ending = work()
    except RunStopped as stopped:
        found = findings(context) if stopped.stop == "limit" else ""
        ending = Finished(stop=stopped.stop, answer=f"{stopped}\n\n{found}".strip())
    except AiguillageError as error:
        ending = Finished(stop="error", answer=str(error), closest=closest_passages(context))
    except KeyboardInterrupt:
        context.emit(Finished(stop="cancelled", answer=context.say("Interrupted.")))
        raise
    except Exception as bug:
        context.emit(Finished(stop="error", answer=redact(msg("Aiguillage hit a bug: {bug}", bug=repr(bug)))))
        raise
    context.emit(ending.model_copy(update={"answer": redact(ending.answer)}))
