"""table_tool's arguments, compiled to a statement."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, cast

import sqlglot
from sqlglot import exp

from aiguillage.errors import TableError
from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.numerals import format_number
from aiguillage.tables.arguments import Aggregate, Group, aggregates_in, group_of, names_in, orders_in, result_key
from aiguillage.tables.conditions import columns_in, comparable, shown_sql, tests_sql
from aiguillage.tables.database import literal
from aiguillage.tables.joins import ORDER_FIELD, View
from aiguillage.tables.remarks import remarks_on
from aiguillage.tables.results import cells_of, check_computable, kept_apart
from aiguillage.tables.statement import DIALECT, Statement
from aiguillage.tables.table import Column, Row, Table

MOST_ROWS = 100_000
_SQL_FUNCTIONS = {"mean": "avg({})", "median": "median({}::DOUBLE)"}


class Compiled(NamedTuple):
    statement: Statement
    sources: dict[str, Column | None]
    """By its name in the result, the column that each selected value takes its unit from."""
    notes: list[str]


def run_query(table: Table, **arguments: Any) -> dict[str, Any]:
    """`rows`, with `units` when the columns have some, and `notes` when anything was assumed or left out."""
    asked, sources, notes = compile_query(table, "data", **arguments)
    check_computable(asked)
    apart, mixed = kept_apart(asked)
    added = {one.divider.column.name: one.divider.column for one in mixed if one.is_split}
    names = [*sources, *added]
    are_figures = [isinstance(it, exp.AggFunc) and not isinstance(it, exp.First) for it in apart.tree.selects]
    order = sorted(range(len(names)), key=are_figures.__getitem__)
    lengths = {name: column for name, column in sources.items() if column and column.is_duration}

    def rows(statement: Statement) -> list[Row]:
        _, (_, found) = cells_of(statement, MOST_ROWS + 1)
        if len(found) > MOST_ROWS:
            raise TableError(
                "The result has more than {most_rows} rows. Filter it, or give a limit.", most_rows=f"{MOST_ROWS:,}"
            )
        named = [{names[at]: row[at] for at in order} for row in found]
        return (
            [row | {name: it.shown(row[name]) for name, it in lengths.items()} for row in named] if lengths else named
        )

    def worded(statement: Statement) -> list[str]:
        return [", ".join(str(cell) for cell in row.values() if cell is not None) or "–" for row in rows(statement)]

    notes += remarks_on(asked, apart, mixed, worded, lambda net, unit: format_number(net, "en"))
    extras = {"units": {name: it.unit for name, it in sources.items() if it and it.unit}, "notes": notes}
    return {"rows": rows(apart), **{key: extra for key, extra in extras.items() if extra}}


def compile_query(
    table: Table,
    view_name: str,
    where: Any = None,
    columns: Any = None,
    aggregate: Any = None,
    group_by: Any = None,
    order_by: Any = None,
    limit: int | None = None,
) -> Compiled:
    if limit is not None and limit < 0:
        raise TableError("'limit' cannot be negative. For the last rows, order by '-column'.")
    view, notes = _unjoined(table, view_name), list[str]()
    sql = {field.column: field.name for field in view.fields.values()}
    tests = [it for one, wanted in columns_in(table, where) for it in tests_sql(table, one, sql[one], wanted, notes)]
    shown = list(dict.fromkeys(table.column(name) for name in names_in(table, columns) if name != "*"))
    groups = [group_of(table, name) for name in names_in(table, group_by)]
    aggregates = list(dict.fromkeys(aggregates_in(table, aggregate or ("count" if groups else None), shown, groups)))
    orders = list(orders_in(table, order_by))
    if aggregates:
        values, rest, first = _summary(table, sql.__getitem__, groups, aggregates, shown)
        keys = [(*values[result_key(table, name, groups, aggregates)], down) for name, down in orders]
    else:
        values, rest, first = {it.name: (sql[it], it) for it in shown or table.schema.values()}, "", ORDER_FIELD
        keys = [(sql[column := table.column(name)], column, down) for name, down in orders]
    clauses = [
        f"SELECT {', '.join(value for value, _ in values.values())} FROM {view.name}",
        f"WHERE {' AND '.join(tests)}" if tests else "",
        f"{rest} ORDER BY {', '.join([*(_order(table, *key) for key in keys), first])}",
        f"LIMIT {int(limit)}" if limit else "",
    ]
    tree = cast(exp.Select, sqlglot.parse_one(" ".join(clauses), read=DIALECT))
    return Compiled(Statement(tree, {view.name: view}), {name: it for name, (_, it) in values.items()}, notes)


@lru_cache(maxsize=64)
def _unjoined(table: Table, name: str) -> View:
    """Its own columns have the names that they have in the joined view, which takes longer to work out."""
    return View(name, table, ())


def _summary(
    table: Table, sql: Callable[[Column], str], groups: list[Group], aggregates: list[Aggregate], shown: list[Column]
) -> tuple[dict[str, tuple[str, Column | None]], str, str]:
    """The values with their columns, the clause that follows WHERE, and what orders the rows as the file does."""
    for group in (group for group in groups if group.length):
        table.check_computable(group.column)
    labels = {
        it: f"left({shown_sql(it.column, name)}::VARCHAR, {it.length})" if it.length else name
        for it in groups
        for name in [sql(it.column)]
    }
    by = ", ".join(f"plain({label})" if it.column.kind == "text" else label for it, label in labels.items())
    computed = {it.name: _computed(table, sql, it) for it in aggregates}
    function, column = aggregates[0]
    others = {it.name: (sql(it), it) for it in shown if it != column and it.name not in (one.name for one in groups)}
    if len(aggregates) == 1 and function in ("min", "max") and column and others:
        # Asked for a minimum or a maximum and for other columns, give those of the rows that hold it.
        values = others | {it.name: (label, it.column) for it, label in labels.items()}
        rest = f"QUALIFY {sql(column)} = {function}({sql(column)}) OVER ({by and f'PARTITION BY {by}'})"
        return {**values, aggregates[0].name: (sql(column), column)}, rest, ORDER_FIELD
    # Of a group's spellings, the first.
    labels |= {it: f"first({label} ORDER BY {ORDER_FIELD})" for it, label in labels.items() if it.column.kind == "text"}
    values = {it.name: (label, it.column) for it, label in labels.items()}
    return {**values, **computed}, by and f"GROUP BY {by}", f"min({ORDER_FIELD})"


def _computed(table: Table, sql: Callable[[Column], str], aggregate: Aggregate) -> tuple[str, Column | None]:
    function, column = aggregate
    if function == "count" or column is None:
        return f"count({shown_sql(column, sql(column)) if column else '*'})", None
    if column.kind == "text" or (column.kind == "date" and function not in ("min", "max")):
        raise TableError(
            "Column '{name}' holds no numbers, so it has no {function}. Those that do: {choices}.",
            name=column.name,
            function=function,
            choices=", ".join(measure.name for measure in table.measures) or "–",
        )
    return _SQL_FUNCTIONS.get(function, f"{function}({{}})").format(sql(column)), column


def _order(table: Table, value: str, column: Column | None, descending: bool) -> str:
    """Names of months sort as the calendar does, and A2 comes before A10."""
    if column and column.kind == "text":
        cells = table.values(column) if table.has_few_values(column) else ()
        if cells and all(comparable(cell) in MONTHS for cell in cells):
            months = " ".join(f"WHEN {literal(cell)} THEN {MONTHS[comparable(cell)]}" for cell in cells)
            value = f"CASE {value} {months} END"
        else:
            value = f"natural_order({value})"
    return f"{value} DESC" if descending else value
