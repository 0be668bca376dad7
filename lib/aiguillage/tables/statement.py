"""One SELECT on the theme's views: parsed, refused if it is anything else, and completed into SQL that can run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sqlglot
from sqlglot import exp

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.periods import Period
from aiguillage.language.text import shorten
from aiguillage.tables.catalog import Tables
from aiguillage.tables.conditions import one_of
from aiguillage.tables.database import literal
from aiguillage.tables.durations import read_duration
from aiguillage.tables.joins import ORDER_FIELD, Field, View, views_of
from aiguillage.tables.table import Table

DIALECT = "duckdb"
_MOST_CHARACTERS = 20_000


@dataclass(frozen=True)
class Statement:
    tree: exp.Query
    views: dict[str, View]
    """Those that it reads, by their SQL name. The first is the outermost."""
    period: Period | None = None
    dated_by: Field | None = None
    reread: tuple[Table, ...] = ()
    """Other readings of its tables, to run on in their place."""

    @property
    def view(self) -> View:
        return next(iter(self.views.values()))

    @property
    def text(self) -> str:
        return self.tree.sql(DIALECT)

    @property
    def is_plain(self) -> bool:
        """It reads the rows of one view, under one WHERE."""
        source = self.tree.args.get("from_")
        from_view = source is not None and isinstance(source.this, exp.Table) and source.this.name in self.views
        return isinstance(self.tree, exp.Select) and from_view and not self.tree.args.get("joins")

    @property
    def conditions(self) -> list[exp.Expr]:
        return list(conjuncts(self.tree.args.get("where"))) if self.is_plain else []

    @cached_property
    def fields(self) -> list[Field]:
        return list(dict.fromkeys(filter(None, map(self.field, self.tree.find_all(exp.Column)))))

    @property
    def counts_rows(self) -> bool:
        return any(it.this.is_star for it in self.tree.find_all(exp.Count) if it.this)

    @property
    def tables(self) -> list[Table]:
        joined = (join.table for field in [*self.fields, self.dated_by] if field for join in field.joins)
        others = {table.name: table for table in self.reread}
        own = dict.fromkeys([*(view.table for view in self.views.values()), *joined])
        return [others.get(table.name, table) for table in own]

    def field(self, node: object) -> Field | None:
        if not isinstance(node, exp.Column):
            return None
        name = node.name.strip("#")  # "#name#" has its cells as they were typed
        return next((view.fields[name] for view in self.views.values() if name in view.fields), None)

    def is_duration(self, value: exp.Expr) -> bool:
        """Hours times a rate are money."""
        fields = [self.field(column) for column in value.find_all(exp.Column)]
        are_hours = all(field and field.column.is_duration for field in fields)
        return bool(fields) and are_hours and not value.find(exp.Count, exp.Mul, exp.Div, exp.Case)

    def on(self, tree: exp.Query) -> "Statement":
        return replace(self, tree=tree)

    def sql(self) -> str:
        """With its views written out, so that it reads the stored tables."""
        names, tree = {column.name.strip("#") for column in self.tree.find_all(exp.Column)}, self.tree.copy()
        own = tree.args.get("with_")
        parts = [f"{name} AS (\n  {view.sql(names, self._period_sql(view))}\n)" for name, view in self.views.items()]
        parts += [part.sql(DIALECT) for part in own.pop().expressions] if own else []
        return f"WITH {', '.join(parts)}\n{tree.sql(DIALECT)}"

    def arguments(self) -> dict[str, Any]:
        """As table_query takes them."""
        dated = {"period": self.period.iso, "dated_by": self.dated_by.name} if self.period and self.dated_by else {}
        return {"table": self.view.table.name, "select": self.text, **dated}

    def _period_sql(self, view: View) -> str:
        field = self.dated_by if self.dated_by in view.fields.values() else None
        return period_sql(f"{field.owner}.{field.column.sql}", field, self.period) if field and self.period else ""

    def with_period(self, period: Period | None, dated_by: Field | None) -> "Statement":
        if period and not any(dated_by in view.fields.values() for view in self.views.values()):
            raise TableError(
                "The table '{name}' has no dates, so it cannot be limited to a period.", name=self.view.table.name
            )
        return replace(self, period=period, dated_by=dated_by if period else None)


def period_sql(name: str, field: Field, period: Period) -> str:
    if field.periods:
        return one_of(name, [cell for cell, span in field.periods.items() if period.holds(span)])
    first, last = (day and (literal(day) if field.is_date else day.year) for day in (period.first, period.last))
    day = f"{name}::DATE" if field.is_date else name
    if first and last:
        return f"{day} = {first}" if first == last else f"{day} BETWEEN {first} AND {last}"
    return f"{day} >= {first}" if first else f"{day} <= {last}"


def conjuncts(node: Any) -> Iterator[exp.Expr]:
    if isinstance(node, exp.Where | exp.Having | exp.Qualify | exp.Paren):
        yield from conjuncts(node.this)
    elif isinstance(node, exp.And):
        yield from (*conjuncts(node.this), *conjuncts(node.expression))
    elif node is not None:
        yield node


def statement_of(
    tables: Tables,
    table: str,
    select: str,
    values: Mapping[str, Any] | None = None,
    period: str | None = None,
    dated_by: str | None = None,
) -> Statement:
    """From the arguments of table_query."""
    views = views_of(tuple(tables.all()))
    view = views[tables.get(table).name]
    statement = parse_statement(select, view, list(views.values()), values)
    fields = (field for read in statement.views.values() for field in read.fields.values())
    timed = [field for field in fields if field.is_timed]
    field = next((field for field in timed if dated_by in (None, field.name)), None)
    try:
        return statement.with_period(Period.from_iso(period) if period else None, field)
    except ValueError:
        raise TableError(
            "'{period}' is not a period. Write 2026, 2026-03 or 2026-03-01..2026-03-15.", period=period
        ) from None


def parse_statement(text: str, view: View, views: Sequence[View], values: Mapping[str, Any] | None = None) -> Statement:
    """`values` fill its $placeholders, as values and never as SQL."""
    tree = one_select(text)
    for identifier in tree.find_all(exp.Identifier):
        identifier.set("this", identifier.name if identifier.quoted else identifier.name.lower())
    own, known = {part.alias for part in tree.find_all(exp.CTE)}, {other.name: other for other in (*views, view)}
    read: dict[str, View] = {}
    tables = sorted(tree.find_all(exp.Table), key=lambda table: table.depth)
    # A query that was saved keeps working when its table takes another name.
    if len({table.name for table in tables}) == 1 and tables[0].name not in known.keys() | own:
        for table in (table for table in tables if isinstance(table.this, exp.Identifier) and not table.db):
            table.set("this", exp.to_identifier(view.name))
    for table in tables:
        if not isinstance(table.this, exp.Identifier) or table.db or table.name not in known.keys() | own:
            name = shorten(table.sql(DIALECT), 60)
            raise TableError(
                "{name} is not one of the theme's tables. {hint}", name=name, hint=did_you_mean(table.name, known)
            )
        read |= {table.name: known[table.name]} if table.name not in own else {}
    if not read:
        raise TableError("The query reads no table. Select from {name}.", name=view.name)
    statement = Statement(tree, read)
    for placeholder in list(tree.find_all(exp.Placeholder)):
        if placeholder.name not in (values or {}):
            raise TableError("The query needs a value for ${name}. Give it under 'values'.", name=placeholder.name)
        value = (values or {})[placeholder.name]
        placeholder.replace(sqlglot.parse_one(literal(value), read=DIALECT))
    _resolve_columns(statement)
    for query in (it for it in tree.find_all(exp.Select) if it.args.get("group")):
        if any(key.is_int and not 0 < int(key.name) <= len(query.selects) for key in query.args["group"].expressions):
            raise TableError("GROUP BY gives the number of a column that the query does not select.")
    for given in [it for it in tree.find_all(exp.Literal) if it.is_string and isinstance(it.parent, exp.Predicate)]:
        if given.parent and statement.is_duration(given.parent) and (hours := read_duration(given.name)) is not None:
            given.replace(exp.Literal.number(hours))
    return statement


def one_select(text: str) -> exp.Query:
    try:
        trees = [tree for tree in sqlglot.parse(text[:_MOST_CHARACTERS], read=DIALECT) if tree]
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        raise TableError("The query is not valid SQL: {text}", text=shorten(str(error).splitlines()[0], 200)) from None
    is_select = len(trees) == 1 and isinstance(trees[0], exp.Select | exp.SetOperation)
    if len(text) > _MOST_CHARACTERS or not is_select or trees[0].find(exp.Into, exp.DML, exp.DDL, exp.Command):
        raise TableError("Only one SELECT can be run on the tables.")
    assert isinstance(trees[0], exp.Query)
    return trees[0]


def _resolve_columns(statement: Statement) -> None:
    tree = statement.tree
    if isinstance(tree, exp.Select) and statement.is_plain and any(it.is_star for it in tree.expressions):
        own = [name for name, field in statement.view.fields.items() if not field.join]
        tree.set("expressions", [*map(exp.column, own), *(it for it in tree.expressions if not it.is_star)])
    named = {ORDER_FIELD, *(alias.alias for alias in tree.find_all(exp.Alias))}
    named |= {column.name for alias in tree.find_all(exp.TableAlias) for column in alias.columns}
    for column in list(tree.find_all(exp.Column)):
        if column.is_star or column.name in named or statement.field(column):
            continue
        if column.this.args.get("quoted") and isinstance(column.parent, exp.Predicate):  # "text", as SQLite allows
            column.replace(exp.Literal.string(column.name))
        else:
            choices = did_you_mean(column.name, statement.view.fields, 30)
            raise TableError(
                "{name} has no column '{name1}'. {choices}",
                name=statement.view.name,
                name1=column.name,
                choices=choices,
            )
