"""Answers over a series that has no table: the fields that the question needs are read from each file, then queried."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from aiguillage.assistant import Assistant
from aiguillage.documents.series.as_tables import as_tables
from aiguillage.documents.series.in_step import recipes_of
from aiguillage.documents.series.proposing import fields_for
from aiguillage.documents.series.tabulation import Tabulation
from aiguillage.runs.context import Candidate, Doubt, RunContext
from aiguillage.runs.events import Route
from aiguillage.runs.events import Table as Shown
from aiguillage.system.files import ensure_dir
from aiguillage.tables import Tables
from aiguillage.tables.joins import views_of
from aiguillage.tables.linking import links
from aiguillage.tables.made import Made
from aiguillage.tables.recipes import ANY_FIELD, Recipe
from aiguillage.tables.table import some_of
from aiguillage.theme import Theme
from aiguillage.tracks.series.comparing import compare
from aiguillage.tracks.series.listing import listed
from aiguillage.tracks.series.reading_each import is_quick, offer, places, read_now, within_run
from aiguillage.tracks.series.wording import ANY_DOCUMENT
from aiguillage.tracks.tables.asking import QueryAsker
from aiguillage.tracks.tables.linked import table_embedder
from aiguillage.tracks.tables.track import readings_of


def answer_series(assistant: Assistant, context: RunContext, route: Route) -> list[Candidate]:
    slots, question = route.slots, route.query or context.question
    if slots.get("agreed") is False:
        return [Candidate(context.say("All right, I will not read them."))]
    if slots["task"] == "count":
        return [_count(assistant.theme, context, slots["noun"], slots["sources"])]
    candidates = (compare if slots["task"] == "compare" else _from_each)(assistant, context, question, slots)
    if not slots.get("among") or len(slots["sources"]) == 1:
        return candidates
    said = context.say(
        "They are those of the {count} that mention {names}.", count=slots["among"], names=slots["names"]
    )
    return [replace(it, note=f"{it.note} {said}".strip()) if it.note else it for it in candidates]


def _count(theme: Theme, context: RunContext, noun: str, sources: list[str]) -> Candidate:
    note = context.say("Files counted: {files}.", files=some_of(sources))
    if not ANY_DOCUMENT.fullmatch(noun):  # an invoice that was saved twice is one invoice
        rows = Tabulation(theme, noun, Recipe(files=tuple(sources), fields=ANY_FIELD)).rows
        left_out = {source for recipe in recipes_of(theme).values() for source in recipe.left_out}
        sources = [row.source for row in rows if row.counts and row.source not in left_out]
        note = context.say("Files counted: {files}.", files=some_of(sources))
        if others := [row.source for row in rows if row.source not in sources]:
            note += " " + context.say("Not counted, as copies or left out: {files}.", files=some_of(others))
    return Candidate(f"{len(sources)}.", value=len(sources), note=note)


def _from_each(assistant: Assistant, context: RunContext, question: str, slots: dict[str, Any]) -> list[Candidate]:
    def with_fields(fields: dict[str, str]) -> Tabulation:
        return Tabulation(assistant.theme, slots["noun"], Recipe(files=tuple(slots["sources"]), fields=fields))

    if not (
        fields := fields_for(
            within_run(assistant, context), slots["noun"], question, context.language, slots.get("names", "")
        )
    ):
        return [Candidate("", doubts=[Doubt("unusable")])]
    lists = {field.name: fields[field.name] for field in with_fields(fields).recipe.wanted if field.parts}
    series = with_fields(dict([*lists.items()][:1]) or fields)
    if not (slots.get("agreed") or is_quick(series)):
        return [offer(context, series)]
    series = read_now(assistant, context, series)
    if lists:
        return [listed(assistant, context, question, series)]
    made = as_tables(series)[0]
    best, *others = (
        replace(it, displays=[Shown(rows=made.rows)]) for it in _queried(assistant, context, question, made)
    )
    # A choice would be labelled by its first source, which is that of all the others too.
    return [replace(best, sources=places(series, series.recipe.wanted[-1]) if best.confidence >= 0.75 else ()), *others]


def _queried(assistant: Assistant, context: RunContext, question: str, made: Made) -> list[Candidate]:
    """The table lasts only as long as the run, so its queries cannot be run again."""
    folder = TemporaryDirectory(dir=ensure_dir(assistant.theme.state_dir), prefix=".", ignore_cleanup_errors=True)
    scratch = Theme("series", place := Path(context.at_end.enter_context(folder)), place)
    made.write(scratch.made_tables / "tables")
    table = Tables(scratch).all()[0]
    # A column that is the same in each row is what the question selected them by.
    views = views_of((replace(table, shown=dict.fromkeys(table.schema, True)),))
    link = links(question, context.language, views, table_embedder())[0]
    candidates = [reading.candidate for reading in readings_of(QueryAsker(assistant, context), link)]
    passing: dict[str, Any] = {"arguments": {}, "parts": [], "files": {}, "saved": {}}
    return [replace(it, queries=[query.model_copy(update=passing) for query in it.queries]) for it in candidates]
