"""The documents are searched, and the tables linked, once for a question. Every later stage gets what was found."""

from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from aiguillage.errors import ModelError, TableError
from aiguillage.language.text import Language
from aiguillage.runs.context import Evidence, RunContext
from aiguillage.runs.events import Notice
from aiguillage.runs.scope import EVERYTHING, Scope
from aiguillage.theme.glossary import glossary_of
from aiguillage.tools.table_tool import TABLE_QUERY
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.question import Question

if TYPE_CHECKING:
    from aiguillage.models.embedder import Embedder
    from aiguillage.tables import Table
    from aiguillage.tables.linking import Link


def gather(context: RunContext, question: Question, toolbox: Toolbox) -> Evidence | None:
    """None if there is nothing to search. An index that cannot be read is an error: an answer without it would lie."""
    found = _in_the_theme(context, question, toolbox)
    if attached := context.attached:
        from aiguillage.documents.attached import with_attached

        found = context.evidence = with_attached(attached, question.text, toolbox.theme, found)
    return found


def _in_the_theme(context: RunContext, question: Question, toolbox: Toolbox) -> Evidence | None:
    from aiguillage.documents.base import knowledge_base

    search, knowledge = toolbox.find_local("rag_search"), knowledge_base(toolbox.theme)
    if failure := toolbox.toolkit_failure:
        context.emit(Notice(topic="problem", text=failure))
    if (
        search is None
        or not search.is_on
        or toolbox.has_nothing_to_read(search.name)
        or not context.within.has_any("documents")
    ):
        return None
    context.raise_if_cancelled()
    if toolbox.retriever is not None:
        from aiguillage.documents.own_retriever import OwnRetriever

        if search.approval == "ask":  # the question may not go to its server yet
            return Evidence(True, 0.5, "their search waits for approval")
        context.evidence = OwnRetriever(toolbox.retriever, toolbox.theme, context.raise_if_cancelled).evidence(
            question.text, context.within
        )
        return context.evidence
    context.evidence = knowledge.evidence(question.text, within=context.within)
    indexer = knowledge.searcher.indexer
    for problem in filter(None, [indexer.reranker_problem, *indexer.gaps()]):
        context.emit(Notice(topic="problem", text=problem))
    return context.evidence


def gather_tables(
    toolbox: Toolbox, question: str, language: Language, table: str = "", within: Scope = EVERYTHING
) -> "Link | None":
    """None if there is no table to query. With `table`, only that one and its other exports are looked at."""
    if not toolbox.theme.has_files("tables"):
        return None
    from aiguillage.tables import Tables

    tools = map(toolbox.find_local, ("table_tool", TABLE_QUERY))
    if not all(tool and tool.is_on for tool in tools):
        return None
    tables = Tables(toolbox.theme, within)
    if within and not tables.all():
        return None
    # Until the user says how exports combine, a question goes to the newest, unless it names another.
    newest = [family.tables[-1].name for family in tables.families()]
    ordered, glossary = sorted(tables.all(), key=lambda one: one.name in newest), glossary_of(toolbox.theme)
    if table:
        columns = tables.get(table).columns
        ordered = [one for one in ordered if one.columns == columns]
    needed = []
    for meaning in glossary.used_in(question):
        with suppress(TableError):  # `theme check` tells of a table that is gone
            needed += [tuple(tables.get(meaning.table).columns)] if meaning.table else []
    text = glossary.replaced(question)
    return _linked(tuple(tables.all()), tuple(ordered), tuple(needed), text, language, table_embedder(), date.today())


def table_embedder() -> "Embedder | None":
    from aiguillage.models.embedder import load_embedder

    try:
        return load_embedder()
    except ModelError:  # words are then linked by their spelling alone
        return None


@lru_cache(maxsize=8)
def _linked(
    tables: tuple["Table", ...],
    ordered: tuple["Table", ...],
    needed: tuple[tuple[str, ...], ...],
    question: str,
    language: Language,
    embedder: "Embedder | None",
    today: date,
) -> "Link | None":
    from aiguillage.tables.joins import views_of
    from aiguillage.tables.linking import link

    views = views_of(tables)
    among = [views[table.name] for table in ordered]
    # The glossary's tables are known by their columns, which next month's export keeps.
    holding = [view for view in among if {tuple(one.columns) for one in view.tables}.issuperset(needed)]
    return link(question, language, views, embedder, holding or among)
