"""A query kept beside its question, in approved.yaml or in a case. The question brings the period."""

from contextlib import suppress

import sqlglot
from sqlglot import exp

from aiguillage.errors import TableError
from aiguillage.language.periods import Period
from aiguillage.language.terms import terms_of
from aiguillage.language.text import detect_language
from aiguillage.tables import Tables
from aiguillage.tables.joins import views_of
from aiguillage.tables.linking import Link
from aiguillage.tables.statement import DIALECT, Statement, parse_statement
from aiguillage.theme.approved import ApprovedQuery, approved_in
from aiguillage.theme.glossary import glossary_of
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.approved.read_as import slots_of
from aiguillage.tracks.tables.linked import best_link

_SHARED_TERMS = 0.25


def saved_statement(toolbox: Toolbox, select: str, question: str, table: str = "", reading: str = "") -> Statement:
    """On today's export of its table, within the question's period unless the query tests dates itself.

    A follow-up is joined to the question before it, so it may name two periods. Its `reading` tells which it means.
    """
    tables = Tables(toolbox.theme)
    views = views_of(tuple(tables.all()))
    written = parse_statement(select, views[_table_of(tables, select, table)], list(views.values()))
    language = detect_language(question, toolbox.config.language)
    link = best_link(toolbox, question, language, written.view.table.name)
    if link is None:
        return written
    for name in written.tree.find_all(exp.Table):
        if name.name == written.view.name:
            name.set("this", exp.to_identifier(link.view.name))
    statement = parse_statement(written.text, link.view, list(views.values()))
    tested = (statement.field(it) for where in statement.tree.find_all(exp.Where) for it in where.find_all(exp.Column))
    has_its_own = any(field and (field.is_timed) for field in tested)
    meant = slots_of(reading).get("period") if len(link.periods) > 1 else None
    periods = [Period.from_iso(str(meant))] if meant else link.periods
    return statement if has_its_own or len(periods) != 1 else statement.with_period(periods[0], link.dated_by)


def _table_of(tables: Tables, select: str, table: str) -> str:
    """The one that it names; if its file has been replaced, the one that has its columns."""
    views, named = views_of(tuple(tables.all())), {table}
    with suppress(sqlglot.errors.SqlglotError):  # parsing it for real gives the message
        named |= {one.name.lower() for one in sqlglot.parse_one(select, read=DIALECT).find_all(exp.Table)}
    if own := [name for name, view in views.items() if named & {name, view.name}]:
        return own[0]
    fitting, faults = {}, []
    for name, view in views.items():
        try:
            statement = parse_statement(select, view, list(views.values()))
        except TableError as fault:
            faults.append(fault)
        else:
            fitting[tuple(view.table.columns)] = name if not all(it.join for it in statement.fields) else None
    if len(found := [name for name in fitting.values() if name]) == 1:
        return found[0]
    if faults and not fitting:
        raise faults[0]
    raise TableError(
        "The query names no table of the theme. Select from one of: {names}.",
        names=", ".join(it.name for it in views.values()),
    )


def nearest_approved_query(toolbox: Toolbox, link: Link) -> ApprovedQuery | None:
    """One that runs on the linked table, and whose question shares the most words with this one."""
    glossary = glossary_of(toolbox.theme)

    def terms(text: str) -> set[str]:
        return {term for term in terms_of(glossary.replaced(text), detect_language(text)) if term.isalpha()}

    asked, best, least = terms(link.undated_text), None, _SHARED_TERMS
    for entry in approved_in(toolbox.theme).queries:
        own = terms(entry.question)
        if entry.select and (shared := len(own & asked) / max(len(own | asked), 1)) >= least:
            with suppress(TableError):
                statement = saved_statement(toolbox, entry.select, entry.question, entry.table)
                if statement.view.table.columns == link.view.table.columns:
                    best, least = entry.model_copy(update={"select": statement.text}), shared
    return best
