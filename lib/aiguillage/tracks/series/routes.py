"""Where a question over a series goes: to its table, to a comparison, or to a reading of each file."""

from collections.abc import Sequence

from aiguillage.documents.series.finding import Library, library_of
from aiguillage.messages import msg
from aiguillage.plans.model import QUERY, WORD_PROBLEM
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Route
from aiguillage.runs.scope import Scope
from aiguillage.tables import Table, Tables
from aiguillage.tables.linking import Link
from aiguillage.theme import Theme
from aiguillage.tracks.series.concerned import by_its_noun, by_its_passages, is_named, to_compare
from aiguillage.tracks.series.counterparts import counterpart_of
from aiguillage.tracks.series.stage import series_route
from aiguillage.tracks.series.wording import Wording


def rerouted(theme: Theme, context: RunContext, wording: Wording, link: Link | None, route: Route) -> Route:
    found = [passage.source for passage in context.evidence.passages] if context.evidence else []
    is_on_a_table = route.stage == QUERY
    with library_of(theme, context.within) as library:
        if wording.compares and (comparison := _comparison(theme, context, library, wording, found, route)):
            return comparison
        concerned = by_its_noun(library, wording, found)
        if not (concerned or is_on_a_table or route.stage == WORD_PROBLEM):
            concerned = by_its_passages(library, wording, found)
    queried = link.view.table if link and is_on_a_table else None
    is_on_its_table = queried is not None and queried.gaps is not None
    if not concerned:  # a few passages are no second way to a total that its table could not give
        is_final = is_on_its_table and wording.is_over_many and not wording.codes
        return route.model_copy(update={"otherwise": None}) if is_final else route
    reading = series_route("read", route.query, **concerned.slots)
    own = tables_of(theme, context.within, concerned.sources)
    to_a_table = route if is_on_a_table else route.otherwise
    if link and to_a_table and to_a_table.stage == QUERY and not own:
        ledger = link.view.table
        if concerned.lacks_a_name or is_named(concerned.noun, [ledger.name, *ledger.columns]):
            return to_a_table.model_copy(update={"otherwise": None if concerned.lacks_a_name else reading})
    if not own:
        return reading
    if queried not in own:
        reason = msg("The table '{table}' has a row for each of these documents.", table=own[0].name)
        is_linked = link is not None and link.view.table in own
        pinned = {} if is_linked else {"table": own[0].name}
        route = Route(kind="tool", stage=QUERY, reason=reason, query=route.query, tables=[own[0].name], slots=pinned)
    return route.model_copy(update={"otherwise": None, "slots": route.slots | {"series": reading.slots}})


def tables_of(theme: Theme, within: Scope, sources: Sequence[str]) -> list[Table]:
    """Gives the tables that are made from most of these documents: those that have the most first."""
    held = {table: len(table.gaps.keys() & sources) for table in Tables(theme, within).all() if table.gaps}
    return sorted((it for it in held if 2 * held[it] >= len(sources)), key=lambda it: (-held[it], len(it.name)))


def _comparison(
    theme: Theme, context: RunContext, library: Library, wording: Wording, found: Sequence[str], route: Route
) -> Route | None:
    concerned = to_compare(library, wording)
    if not concerned:
        return None
    if other := counterpart_of(theme, context, library, wording, concerned):
        return series_route("compare", route.query, table=other.table.name, key=other.key.name, **concerned.slots)
    # With nothing but the document itself to read, a model says yes all the same.
    others = [f"{one} {library.shelf.facts(one).title}" for one in found if one not in concerned.sources]
    has_both_sides = len(concerned.sources) == 1 and any(is_named(noun, others) for noun in wording.other_side)
    is_one_sided = wording.other_side and not has_both_sides and route.stage != QUERY
    return series_route("compare", route.query, **concerned.slots) if is_one_sided else None
