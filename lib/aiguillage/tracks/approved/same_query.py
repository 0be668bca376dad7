"""Whether a question asks for an approved query: both are linked to the tables, and must name the same things there."""

import re
from dataclasses import replace

from sqlglot import exp

from aiguillage.errors import TableError
from aiguillage.language.sentence import Sentence
from aiguillage.language.words import singular
from aiguillage.tables.linking import Link
from aiguillage.tables.statement import Statement
from aiguillage.tables.wording import SUMS
from aiguillage.theme.approved import ApprovedQuery
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.approved.same_question import Asked, Leeway, likeness
from aiguillage.tracks.tables.linked import best_link, table_embedder
from aiguillage.tracks.tables.saved_queries import saved_statement


def asks_for(toolbox: Toolbox, entry: ApprovedQuery, old: Asked, new: Asked) -> bool:
    """But for their periods, which the caller compares."""
    if old.figures != new.figures or old.form.turns != new.form.turns:  # linking takes far longer
        return False
    before, now = (best_link(toolbox, one.text, one.language) for one in (old, new))
    if not (before and now and before.view == now.view and _name_the_same_cells(before, now)):
        return False
    totals = " ".join(SUMS) if re.search(r"(?i)\b(sum|count)\(", entry.select) else ""
    leeway = Leeway(said=totals, optional=totals, is_a_figure=True)
    if entry.select:
        try:
            statement = saved_statement(toolbox, entry.select, entry.question, entry.table)
        except TableError:  # the review queue tells of a query that no longer runs
            return False
        if _guessed_cells(statement, before) != _guessed_cells(statement, now):
            return False
        names = (node.name for node in statement.tree.find_all(exp.Column, exp.Literal))
        cells = (one.words for one in now.filters if one.required and one.field in statement.fields)
        leeway = replace(
            leeway,
            said=" ".join([totals, *names, *cells]),
            may_say_less=_spells_out(statement, now) and _measures(statement, before) <= _measures(statement, now),
            counts_a_measure=any(link.counted in statement.fields for link in (before, now)),
        )
    return likeness(old, new, leeway, table_embedder) == "same"


def _guessed_cells(statement: Statement, link: Link) -> set[tuple[str, ...]]:
    """The words that only resemble a cell of the query. They must stay as they are: "payées" is not "à payer"."""
    tested = {node.name for node in statement.tree.find_all(exp.Literal)}
    guesses = (one for one in link.filters if not one.required and not tested.isdisjoint(map(str, one.values)))
    return {tuple(map(singular, Sentence(one.words).words)) for one in guesses}


def _name_the_same_cells(before: Link, now: Link) -> bool:
    old, new = ({(one.field, one.values): one.required for one in link.filters} for link in (before, now))
    return all(cell in old and cell in new for cell, required in (*old.items(), *new.items()) if required)


def _spells_out(statement: Statement, link: Link) -> bool:
    """The query gives one figure, and each of its conditions is a cell or the period that the question names."""
    if not statement.is_plain or any(statement.tree.args.get(clause) for clause in ("group", "order", "having")):
        return False
    cells = {(one.field, str(value)) for one in link.filters for value in one.values}

    def is_named(test: exp.Expr) -> bool:
        fields = {statement.field(column) for column in test.find_all(exp.Column)}
        if fields == {link.dated_by}:
            return bool(link.periods)
        return isinstance(test, exp.EQ) and (statement.field(test.this), test.expression.name) in cells

    return all(map(is_named, statement.conditions))


def _measures(statement: Statement, link: Link) -> set[str]:
    return {field.name for field in link.measures if field in statement.fields}
