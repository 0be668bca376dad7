"""Tells a question over a whole series from one that a few passages answer, and routes it."""

from typing import TYPE_CHECKING

from aiguillage.routing.direct import is_general
from aiguillage.routing.router import Router
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Route
from aiguillage.runs.run import Run
from aiguillage.theme import Theme
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.question import Question
from aiguillage.tracks.series.stage import STAGE, series_route
from aiguillage.tracks.whole_documents.requests import yes_or_no

if TYPE_CHECKING:
    from aiguillage.tables.linking import Link
    from aiguillage.tracks.series.wording import Wording

_LONGEST_QUESTION = 500


def count_or_reply(toolbox: Toolbox, context: RunContext, previous: Run | None) -> Route | None:
    """Routes what needs no search: "how many invoices are there?", and the reply to "shall I read them?"."""
    is_waiting = previous and (previous.route.stage, previous.stop) == (STAGE, "needs_input") and not previous.choices
    if previous and is_waiting and "?" not in context.question and (agreed := yes_or_no(context.question)) is not None:
        slots = previous.route.slots | {"agreed": agreed}
        return previous.route.model_copy(update={"slots": slots, "query": previous.route.query or previous.question})
    if not (_reads_documents(toolbox, context) and _wording(context.question).counted):
        return None
    from aiguillage.tracks.series.concerned import counted

    found = counted(toolbox.theme, context)
    return series_route("count", None, **found.slots) if found else None


def over_a_series(router: Router, context: RunContext, question: Question, link: "Link | None", route: Route) -> Route:
    """Gives the route that reads all the documents concerned, in place of one that would read a few."""
    is_taken = route.leads or (route.plan and not is_general(router.reader.library, route.plan))
    if is_taken or not (context.evidence and _reads_documents(router.toolbox, context)):
        return route
    wording = _wording(question.text)
    if not (wording.compares or wording.is_over_many or any(wording.kinds())):
        return route
    from aiguillage.tracks.series.routes import rerouted

    return rerouted(router.theme, context, wording, link, route)


def for_a_partial_sum(theme: Theme, context: RunContext, question: str, best: Candidate) -> Route | None:
    """Whatever its wording, a question that had figures added up from some documents of a series needs them all."""
    added = sorted({each.source for each in best.inputs if each.source})
    if (
        len(added) < 2
        or not any("+" in sum_ for sum_, _ in best.calculation)
        or any(it.external for it in best.sources)
    ):
        return None
    from aiguillage.tracks.series.concerned import beyond

    found = beyond(theme, context, question, added)
    return series_route("read", question, **found.slots) if found else None


def _wording(question: str) -> "Wording":
    from aiguillage.tracks.series.wording import Wording  # a direct answer does not wait for its grammar

    return Wording(question)


def _reads_documents(toolbox: Toolbox, context: RunContext) -> bool:
    search = toolbox.find_local("rag_search")
    is_ours = toolbox.retriever is None and not context.attached and len(context.question) < _LONGEST_QUESTION
    return bool(is_ours and search and search.is_on and toolbox.theme.has_files("documents"))
