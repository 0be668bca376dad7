"""table_tool's arguments, compiled to SQL."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from aiguillage.errors import TableError
from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.numerals import format_number
from aiguillage.tables.apart import mixed_in
from aiguillage.tables.arguments import (
    FUNCTIONS,
    Aggregate,
    Group,
    aggregates_in,
    group_of,
    names_in,
    orders_in,
    result_key,
)
from aiguillage.tables.conditions import comparable, shown_sql, where_sql
from aiguillage.tables.database import ROW, Cell, fetch, literal, quoted
from aiguillage.tables.second_readings import second_readings
from aiguillage.tables.table import Column, Row, Table

__all__ = ["FUNCTIONS", "compile_query", "run_query"]

MOST_ROWS = 100_000
_SQL_FUNCTIONS = {"mean": "avg({})", "median": "median({}::DOUBLE)"}


@dataclass(frozen=True)
class Compiled:
    table: Table
    sql: str
    where: str
    sources: dict[str, Column]
    """By its name in the result, the column that a value comes from."""
    notes: list[str]

    def rows(self) -> list[Row]:
        """Where a cell shows otherwise than its value, the column after it, named "#…", has it as shown."""
        names, found = fetch([self.table], self.sql, MOST_ROWS + 1)
        if len(found) > MOST_ROWS:
            raise TableError(
                "The result has more than {most_rows} rows. Filter it, or give a limit.", most_rows=f"{MOST_ROWS:,}"
            )
        typed = {name: names.index(f"#{name}#") for name in names if f"#{name}#" in names}
        kept = [(at, name) for at, name in enumerate(names) if at not in typed.values()]
        rows = [{name: (name in typed and row[typed[name]]) or row[at] for at, name in kept} for row in found]
        lengths = {name: column for name, column in self.sources.items() if column.is_duration}
        return [row | {name: it.shown(row[name]) for name, it in lengths.items()} for row in rows] if lengths else rows

    def count(self) -> int:
        return int(self.table.fetch("count(*)", f"WHERE {self.where}").rows[0][0] or 0)


def run_query(
    table: Table,
    where: Any = None,
    columns: Any = None,
    aggregate: Any = None,
    group_by: Any = None,
    order_by: Any = None,
    limit: int | None = None,
) -> dict[str, Any]:
    """`rows`, with `units` when the columns have some, and `notes` when anything was assumed or left out."""

    @cache
    def on(reading: Table) -> Compiled:
        return compile_query(reading, where, columns, aggregate, group_by, order_by, limit)

    def worded(reading: Table) -> list[str]:
        return [", ".join(str(cell) for cell in row.values() if cell is not None) or "–" for row in on(reading).rows()]

    query = on(table)
    remarks = [remark for column in query.sources.values() for remark in (column.doubt, column.note) if remark]
    remarks += second_readings(table, worded, lambda reading: on(reading).count())
    units = {name: column.unit for name, column in query.sources.items() if column.unit}
    extras = {"units": units, "notes": list(dict.fromkeys([*query.notes, *remarks]))}
    return {"rows": query.rows(), **{key: extra for key, extra in extras.items() if extra}}


def compile_query(
    table: Table,
    where: Any = None,
    columns: Any = None,
    aggregate: Any = None,
    group_by: Any = None,
    order_by: Any = None,
    limit: int | None = None,
) -> Compiled:
    if limit is not None and limit < 0:
        raise TableError("'limit' cannot be negative. For the last rows, order by '-column'.")
    notes = table.remarks
    kept = where_sql(table, where, notes)
    shown = list(dict.fromkeys(table.column(name) for name in names_in(table, columns) if name != "*"))
    groups = [group_of(table, name) for name in names_in(table, group_by)]
    aggregates = list(dict.fromkeys(aggregates_in(table, aggregate or ("count" if groups else None), shown, groups)))
    orders = list(orders_in(table, order_by))
    rows = f"FROM {quoted(table.name)}" + (f" WHERE {kept}" if kept != "true" else "")
    if aggregates:
        _check(table, kept, groups, aggregates, notes)
        groups = [*groups, *_kept_apart(table, kept, groups, aggregates, notes)]
        sources = {group.name: group.column for group in groups}
        sources |= {it.name: it.column for it in aggregates if it.column and it.function != "count"}
        keys = [(result_key(table, name, groups, aggregates), descending) for name, descending in orders]
        sql = _summary(table, rows, groups, aggregates, shown, keys)
    else:
        sources = {column.name: column for column in shown} or table.schema
        order = []
        for name, descending in orders:
            table.check_computable(column := table.column(name), kept)
            order.append(_order(table, column, column.sql, descending))
        selected = ", ".join(_shown(column) for column in sources.values())
        sql = f"SELECT {selected} {rows} ORDER BY {', '.join([*order, quoted(ROW)])}"
    return Compiled(table, sql + (f" LIMIT {int(limit)}" if limit else ""), kept, sources, notes)


def _shown(column: Column) -> str:
    return f"{column.sql}, {column.typed_sql}" if column.has_typed_cells else column.sql


def _check(table: Table, kept: str, groups: list[Group], aggregates: list[Aggregate], notes: list[str]) -> None:
    for group in groups:
        if group.length:
            table.check_computable(group.column, kept)
    for function, column in aggregates:
        if column is None or function == "count":
            continue
        table.check_computable(column, kept)
        if column.kind == "text" or (column.kind == "date" and function not in ("min", "max")):
            choices = ", ".join(measure.name for measure in table.measures) or "none"
            cure = f"Those that do: {choices}."
            raise TableError(
                "Column '{name}' holds no numbers, so it has no {function}. {cure}",
                name=column.name,
                function=function,
                cure=cure,
            )
        missing, rows = table.fetch(f"count(*) - count({column.sql}), count(*)", f"WHERE {kept}").rows[0]
        notes += [column.left_out(int(missing), int(rows or 0))] if missing else []


def _kept_apart(
    table: Table, kept: str, groups: list[Group], aggregates: list[Aggregate], notes: list[str]
) -> list[Group]:
    """Euros are not added to dollars, nor debits to credits: each gets a row."""
    apart: list[Group] = []
    for function, figures in aggregates:
        if figures is None or function not in ("sum", "mean", "median"):
            continue

        def summary(column: Column, it: str = figures.sql) -> list[list[Cell]]:
            return table.fetch(f"{column.sql}, sum({it}), min({it}), max({it})", f"WHERE {kept} GROUP BY 1").rows

        every = list(mixed_in(table, figures, summary))
        for mixed in (one for one in every if all(group.column != one.divider.column for group in groups)):
            with_net = function == "sum" and not groups and len(every) == 1
            notes += mixed.remarks(lambda net: format_number(net, "en"), with_net=with_net)
            apart += [Group(mixed.divider.column.name, mixed.divider.column)] * mixed.is_split
    return list(dict.fromkeys(apart))


def _summary(
    table: Table,
    rows: str,
    groups: list[Group],
    aggregates: list[Aggregate],
    shown: list[Column],
    keys: list[tuple[str, bool]],
) -> str:
    labels = {group.name: _label(group) for group in groups}
    by = [f"plain({label})" if it.column.kind == "text" else label for it in groups for label in [labels[it.name]]]
    function, column = aggregates[0]
    others = [other for other in shown if other != column and other.name not in labels]
    if len(aggregates) == 1 and function in ("min", "max") and column and others:
        # Asked for a minimum or a maximum and for other columns, give those of the rows that hold it.
        values = labels | {aggregates[0].name: column.sql}
        window = f"PARTITION BY {', '.join(by)}" if by else ""
        rest, first = f"QUALIFY {column.sql} = {function}({column.sql}) OVER ({window})", quoted(ROW)
        selected = [*map(_shown, others), *_named(values, groups, aggregates, "{}")]
    else:
        first_of = f"first({{}} ORDER BY {quoted(ROW)})"
        values = {name: first_of.format(label) for name, label in labels.items()}
        values |= {it.name: _computed(it) for it in aggregates}
        rest, first = f"GROUP BY {', '.join(by)}" if by else "", f"min({quoted(ROW)})"
        selected = _named(values, groups, aggregates, first_of)
    sources = {group.name: group.column for group in groups if not group.length}
    order = [_order(table, sources.get(name), values[name], descending) for name, descending in keys]
    return f"SELECT {', '.join(selected)} {rows} {rest} ORDER BY {', '.join([*order, first])}"


def _named(values: dict[str, str], groups: list[Group], aggregates: list[Aggregate], of_a_group: str) -> list[str]:
    """Each value under its name, followed where needed by the way it shows."""
    typed = {it.name: of_a_group.format(it.column.typed_sql) for it in groups if it.column.has_typed_cells}
    typed = {it.name: typed[it.name] for it in groups if it.name in typed and not it.length}
    for it in aggregates:
        if it.column and it.column.kind == "date" and it.column.has_typed_cells and it.function != "count":
            grouped = f"arg_{it.function}_null({it.column.typed_sql}, {it.column.sql})"
            typed[it.name] = it.column.typed_sql if of_a_group == "{}" else grouped
    return [
        f"{value} AS {quoted(name)}" + (f", {typed[name]} AS {quoted(f'#{name}#')}" if name in typed else "")
        for name, value in values.items()
    ]


def _label(group: Group) -> str:
    return f"left({shown_sql(group.column)}::VARCHAR, {group.length})" if group.length else group.column.sql


def _computed(aggregate: Aggregate) -> str:
    function, column = aggregate
    if function == "count" or column is None:
        return f"count({shown_sql(column) if column else '*'})"
    return _SQL_FUNCTIONS.get(function, f"{function}({{}})").format(column.sql)


def _order(table: Table, column: Column | None, value: str, descending: bool) -> str:
    """Rows with no value come last, in either direction. Names of months sort as the calendar does."""
    if column and column.kind == "text":
        cells = table.values(column) if table.has_few_values(column) else ()
        if cells and all(comparable(cell) in MONTHS for cell in cells):
            months = " ".join(f"WHEN {literal(cell)} THEN {MONTHS[comparable(cell)]}" for cell in cells)
            value = f"CASE {value} {months} END"
        else:
            value = f"natural_order({value})"
    return f"{value} {'DESC' if descending else 'ASC'} NULLS LAST"
