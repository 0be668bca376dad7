"""Lets what an owner approved take the place of the router's reading."""

from aiguillage.plans.model import QUERY
from aiguillage.routing.router import Router
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Route
from aiguillage.runs.run import Run
from aiguillage.theme.approved import APPROVED_FILE, approved_in
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.approved.answer import STAGE
from aiguillage.tracks.approved.matching import Approvals
from aiguillage.tracks.approved.queries import ApprovedQueries
from aiguillage.tracks.approved.read_as import plan_of, reading_of, slots_of
from aiguillage.tracks.tables.linked import table_embedder


def approvals_of(toolbox: Toolbox, context: RunContext) -> Approvals | None:
    # An answer was approved for the theme's files, all of them.
    if context.attached or context.within.chosen or not toolbox.theme.find(APPROVED_FILE):
        return None
    return Approvals(toolbox, context, approved_in(toolbox.theme).entries, ApprovedQueries(toolbox), table_embedder)


def as_taught(toolbox: Toolbox, context: RunContext, route: Route | None) -> Route | None:
    """Replaces a reading of the whole question with what was approved for that reading."""
    approvals = approvals_of(toolbox, context) if route else None
    return (route and approvals and approvals.read_alike(route)) or route


class TaughtRouter(Router):
    def read_whole(self, context: RunContext) -> Route | None:
        return as_taught(self.toolbox, context, super().read_whole(context))

    def last_exchange(self, context: RunContext) -> Run | None:
        """Gives the last run. After an approved answer, a follow-up goes on from the plan that it stood in for."""
        run = super().last_exchange(context)
        reading = reading_of(run.route) if run and run.route.stage == STAGE else ""
        if not (run and reading) or plan_of(reading) == QUERY:
            return run
        read = {"plan": plan_of(reading), "slots": slots_of(reading), "stage": "pattern"}
        return run.model_copy(update={"route": run.route.model_copy(update=read)})
