"""Carries one run from its question to its last event: route, run, check, record."""

import time
from collections.abc import Callable
from dataclasses import replace

from aiguillage.agents.answer_check import checked
from aiguillage.agents.document_answer import is_about_the_theme, not_found
from aiguillage.agents.observations import findings
from aiguillage.agents.steering import Steering
from aiguillage.answering.assembly import Parts
from aiguillage.errors import AiguillageError, ModelError
from aiguillage.runs.context import Answer, RunContext, RunStopped
from aiguillage.runs.events import Finished, Route, Routed, Strategy
from aiguillage.runs.run import events_of
from aiguillage.system.redaction import redact
from aiguillage.tools.services import with_dates


def choose_route(parts: Parts, context: RunContext, strategy: Strategy) -> Route:
    if strategy == "routed":
        return parts.router.route(context)
    return Route(kind="tool" if strategy == "rag" else "react", reason=f"The {strategy} strategy uses no router.")


def execute(current_parts: Callable[[], Parts], context: RunContext, strategy: Strategy) -> None:
    """Whatever happens, the run ends with a Finished that says why."""
    try:
        parts = current_parts()
        answer = _follow(parts, context, strategy, _route(parts, context, strategy))
        if not answer.text.strip() and answer.stop == "answered":
            raise ModelError("The model's answer was empty. Ask again in other words, or choose another model.")
        ending = _checked(parts, context, answer)
    except RunStopped as stopped:
        found = findings(context) if stopped.stop == "limit" else ""
        ending = Finished(stop=stopped.stop, answer=f"{stopped}\n\n{found}".strip())
    except AiguillageError as error:
        ending = Finished(stop="error", answer=str(error))
    except KeyboardInterrupt:
        context.emit(Finished(stop="cancelled", answer=context.say(fr="Interrompu.", en="Interrupted.")))
        raise
    except Exception as bug:
        context.emit(Finished(stop="error", answer=redact(f"Aiguillage hit a bug: {bug!r}")))
        raise
    context.emit(ending.model_copy(update={"answer": redact(ending.answer)}))


def _checked(parts: Parts, context: RunContext, answer: Answer) -> Finished:
    theme = parts.toolbox.theme
    names = [parts.toolbox.config.persona, theme.title]
    plan = parts.plans.parsed.get(events_of(context.events, Routed)[-1].route.plan or "")
    # What a plan's template adds around the model's words is its author's.
    ending = checked(context, answer, [*names, *([str(plan.answer)] if plan else [])])
    if ending.from_model_knowledge and theme.has_files("documents") and is_about_the_theme(context.question, names):
        return checked(context, replace(not_found(context), note=answer.note))
    if ending.stop != "answered":
        return ending
    return ending.model_copy(update={"answer": with_dates(ending.answer, context.events)})


def _route(parts: Parts, context: RunContext, strategy: Strategy) -> Route:
    if earlier := events_of(context.events, Routed):  # a resumed run keeps its route
        return earlier[0].route
    began = time.perf_counter()
    route = choose_route(parts, context, strategy)
    context.emit(Routed(route=route, seconds=time.perf_counter() - began))
    return route


def _follow(parts: Parts, context: RunContext, strategy: Strategy, route: Route) -> Answer:
    if strategy == "routed":
        return parts.runner.run(context, route)
    if strategy == "rag":
        return parts.assistant.answer_from_passages(context, parts.assistant.retrieve(context))
    # Left to choose, a small model skips the search and invents.
    retrieve_first = strategy == "guided" and parts.router.weigher.documents_speak_of(context)
    return parts.assistant.run_loop(context, strategy, Steering(retrieve_first=retrieve_first))
