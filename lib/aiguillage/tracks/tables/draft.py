"""A query as the model wrote it, while code grounds it and notes what is doubtful."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from aiguillage.language.periods import Period
from aiguillage.runs.context import Doubt
from aiguillage.tables.database import Cell
from aiguillage.tables.joins import ORDER_FIELD, Field, sql_name
from aiguillage.tables.linking import Link
from aiguillage.tables.statement import DIALECT, Statement, conjuncts, one_select, parse_statement
from aiguillage.tables.wording import MEANS
from aiguillage.tracks.tables.card import OWN_TABLE, Card

_BARE_FILTER = re.compile(r"(?i)\b([a-z_]\w*)(?= FILTER \()")


class Match(NamedTuple):
    """The real cells that a text stands for."""

    field: Field
    cells: tuple[Cell, ...]
    is_loose: bool = False


@dataclass
class Draft:
    tree: exp.Query
    link: Link
    doubts: list[Doubt] = field(default_factory=list)
    period: Period | None = None
    dated_by: Field | None = None
    used: set[int] = field(default_factory=set)
    """The positions of the question's words that its conditions stand for."""
    matches: list[Match] = field(default_factory=list)
    has_two_readings: bool = False

    @classmethod
    def of(cls, text: str, card: Card) -> "Draft":
        """Reads the model's text, and gives tables, columns and named measures their real names."""
        tree, view = one_select(_BARE_FILTER.sub(r"sum(\1)", text.replace("\\'", "''"))), card.link.view
        measures = {sql_name(name): sql for name, sql in view.table.named_measures.items()}
        if isinstance(tree, exp.Select) and tree.find(exp.Column) and not tree.find(exp.Table):
            tree.from_(OWN_TABLE, copy=False)
        for table in (it for it in tree.find_all(exp.Table) if it.name.lower() == OWN_TABLE):
            table.set("this", exp.to_identifier(view.name))
            if not table.alias and any(it.table.lower() == OWN_TABLE for it in tree.find_all(exp.Column)):
                table.set("alias", exp.TableAlias(this=exp.to_identifier(OWN_TABLE)))
        aliases = {alias.alias.lower() for alias in tree.find_all(exp.Alias)}
        is_alone = all(table.name == view.name for table in tree.find_all(exp.Table))
        for column in list(tree.find_all(exp.Column)):
            if (name := column.name.lower()) in card.names:
                column.set("this", exp.to_identifier(card.names[name].name))
            elif name in aliases:
                continue
            elif name in measures:
                measure, around = exp.paren(sql(measures[name])), column.parent
                (around if measure.find(exp.AggFunc) and isinstance(around, exp.Sum) else column).replace(measure)
            elif is_alone and (meant := card.field_like(name)):
                column.set("this", exp.to_identifier(meant.name))
        tree.transform(_as_meant, copy=False)
        return cls(tree, card.link)

    def field_of(self, node: object) -> Field | None:
        if not isinstance(node, exp.Column):
            return None
        read = {table.name.lower() for table in self.tree.find_all(exp.Table)}
        views = [self.link.view, *(view for view in self.link.views.values() if view.name in read)]
        return next((view.fields[node.name] for view in views if node.name in view.fields), None)

    def fields_in(self, node: exp.Expr) -> list[Field]:
        return list(dict.fromkeys(filter(None, map(self.field_of, node.find_all(exp.Column)))))

    def is_made_up(self, column: exp.Column) -> bool:
        known = {ORDER_FIELD, *(alias.alias.lower() for alias in self.tree.find_all(exp.Alias))}
        return self.field_of(column) is None and column.name.lower() not in known

    @property
    def conditions(self) -> list[exp.Expr]:
        return list(conjuncts(self.tree.args.get("where")))

    def drop(self, tests: list[exp.Expr]) -> None:
        kept = [test for test in self.conditions if not any(test is other for other in tests)]
        self.tree.set("where", exp.Where(this=exp.and_(*kept, copy=False)) if kept else None)

    def require(self, condition: str) -> None:
        """Adds a condition wherever the table is read."""
        for table in [it for it in self.tree.find_all(exp.Table) if it.name == self.link.view.name]:
            if query := table.find_ancestor(exp.Select):
                query.where(sql(condition), copy=False)

    def statement(self) -> Statement:
        views = list(self.link.views.values())
        return parse_statement(self.tree.sql(DIALECT), self.link.view, views).with_period(self.period, self.dated_by)


def _as_meant(node: exp.Expr) -> exp.Expr:
    """DuckDB has no `average`, and its count of a test takes in the rows that fail it."""
    if isinstance(node, exp.Anonymous) and node.name.lower() in MEANS and len(node.expressions) == 1:
        return exp.Avg(this=node.expressions[0])
    if isinstance(node, exp.Count) and isinstance(node.this, exp.Predicate | exp.Connector):
        return exp.Filter(this=exp.Count(this=exp.Star()), expression=exp.Where(this=node.this))
    return node


def sql(text: str) -> exp.Expr:
    return sqlglot.parse_one(text, read=DIALECT)
