"""A question on a table that is made from documents: its new files are read first, if they are few."""

from dataclasses import replace

from aiguillage.assistant import Assistant
from aiguillage.errors import Incomplete
from aiguillage.runs.context import MILD, Candidate, RunContext
from aiguillage.runs.events import Route, Routed
from aiguillage.tables import Tables
from aiguillage.tables.coverage import check_complete
from aiguillage.tables.exports import RULES_FILE, parse_rules
from aiguillage.tables.statement import statement_of
from aiguillage.tables.table import UNREAD, some_of
from aiguillage.tracks.series.stage import series_route
from aiguillage.tracks.tables.track import query_tables
from aiguillage.tracks.tables.voting import refusal


def query_up_to_date(assistant: Assistant, context: RunContext, route: Route) -> list[Candidate]:
    """Any other table is queried as it is."""
    tables = Tables(assistant.theme, context.within)
    made = [table for table in tables.all() if table.gaps is not None and table.name in (route.tables or ())]
    if not made:
        return query_tables(assistant, context, route)
    covered = made[0].gaps or {}
    if unread := [source for source, gaps in covered.items() if UNREAD in gaps]:
        _catch_up(assistant, context, unread)
    try:
        for call in route.first_calls:
            check_complete(statement_of(tables, **call.arguments))
    except Incomplete as fault:
        return [refusal(fault, context.language)]
    candidates, series = query_tables(assistant, context, route), route.slots.get("series")
    if series and _lacks_a_field(candidates):
        from aiguillage.tracks.series.track import answer_series

        context.emit(Routed(route=(route := series_route(question=route.query, **series))))
        return answer_series(assistant, context, route)
    recipes = parse_rules(assistant.theme.read(RULES_FILE) or "").series.values()
    own = [recipe for recipe in recipes if any(map(recipe.takes, covered))]
    others = [it for it in (series or {}).get("sources", ()) if not any(recipe.takes(it) for recipe in own)]
    said = context.say("Documents that may be of the same kind are not in this table: {files}.", files=some_of(others))
    return [replace(it, note=f"{it.note} {said}") if others and it.note else it for it in candidates]


def _catch_up(assistant: Assistant, context: RunContext, unread: list[str]) -> None:
    from aiguillage.documents.series.in_step import keep_in_step, recipes_of
    from aiguillage.documents.series.tabulation import Tabulation
    from aiguillage.tracks.series.reading_each import is_quick, read_now

    for name, recipe in recipes_of(assistant.theme).items():
        if any(map(recipe.takes, unread)) and is_quick(series := Tabulation(assistant.theme, name, recipe)):
            read_now(assistant, context, series)
    keep_in_step(assistant.theme)


def _lacks_a_field(candidates: list[Candidate]) -> bool:
    """Tells whether no query could be true to the question. One that no row matches has answered it."""
    best = candidates[0]
    is_true = best.queries and all(doubt.kind in (*MILD, "absent", "unmatched") for doubt in best.doubts)
    return not (is_true or any(each.has_doubt("partial") for each in candidates))
