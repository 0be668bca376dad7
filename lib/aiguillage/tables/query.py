"""Filter, group, aggregate and order a table. Nothing is written, and no text is ever evaluated."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from statistics import median
from typing import Any, NamedTuple

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.text import fold
from aiguillage.tables.conditions import comparable, natural_order, select
from aiguillage.tables.numbers import tidy
from aiguillage.tables.table import Cell, Column, Row, Table, matching_names

_SPELLINGS = {
    "sum": "sum somme total",
    "mean": "mean avg average moyenne",
    "count": "count nombre compte",
    "min": "min minimum",
    "max": "max maximum",
    "median": "median mediane",
}
FUNCTIONS = tuple(_SPELLINGS)
_FUNCTIONS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_PERIOD_LENGTHS = {"year": 4, "annee": 4, "an": 4, "month": 7, "mois": 7, "day": 10, "jour": 10}
_DIRECTION = r"desc\w*|decroissant|asc\w*|croissant"


class _Aggregate(NamedTuple):
    function: str
    column: Column | None

    @property
    def name(self) -> str:
        return f"{self.function}_{self.column.name}" if self.column else self.function


class _Group(NamedTuple):
    name: str
    column: Column
    length: int | None = None
    """How much of an ISO date to keep, to group by year or month."""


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
    if limit is not None and limit < 0:
        raise TableError("'limit' cannot be negative. For the last rows, order by '-column'.")
    notes = list(table.warnings)
    positions = select(table, where, notes)
    shown = [table.column(name) for name in _names(table, columns) if name != "*"]
    groups = [_group(table, name) for name in _names(table, group_by)]
    aggregates = list(_aggregates(table, aggregate or ("count" if groups else None), shown, groups))
    orders = list(_orders(table, order_by))
    if aggregates:
        rows = _summarise(table, positions, groups, aggregates, shown, notes)
        for name, descending in reversed(orders):
            rows = _sorted(rows, _result_key(table, name, groups, aggregates), descending)
        sources = {group.name: group.column for group in groups}
        sources |= {it.name: it.column for it in aggregates if it.column and it.function != "count"}
    else:
        rows = [table.rows[position] for position in positions]
        for name, descending in reversed(orders):
            column = table.column(name)
            table.computable(column, positions)
            rows = _sorted(rows, column.name, descending, numbers=column.kind == "number")
        sources = {column.name: column for column in shown} or table.schema
        rows = [{name: row[name] for name in sources} for row in rows[: limit or None]]
    notes += [remark for column in sources.values() for remark in (column.doubt, column.note) if remark]
    units = {name: column.unit for name, column in sources.items() if column.unit}
    extras = {"units": units, "notes": list(dict.fromkeys(notes))}
    return {"rows": rows[: limit or None], **{key: extra for key, extra in extras.items() if extra}}


def _names(table: Table, given: Any) -> list[str]:
    if isinstance(given, list):
        return [name for item in given for name in _names(table, item)]
    if given is None:
        return []
    parts = [str(given)] if matching_names(str(given), table.schema) else str(given).split(",")
    return [part.strip() for part in parts if part.strip()]


def _group(table: Table, name: str) -> _Group:
    """A column, or a period of a column of dates: "month(date)", or just "month"."""
    period, _, inside = name.rstrip(")").partition("(")
    if (length := _PERIOD_LENGTHS.get(fold(period))) and not matching_names(name, table.schema):
        candidates = [table.column(inside)] if inside else list(table.schema.values())
        if len(dated := [column for column in candidates if column.kind == "date"]) == 1:
            return _Group(period.strip(), dated[0], length)
    column = table.column(name)
    return _Group(column.name, column)


def _aggregates(table: Table, given: Any, shown: list[Column], groups: list[_Group]) -> Iterator[_Aggregate]:
    for function, name in _requests(table, given):
        if name not in ("", "*"):
            yield _Aggregate(function, table.column(name))
        elif function == "count":
            yield _Aggregate(function, None)
        else:
            free = [column for column in shown if column not in (group.column for group in groups)]
            targets = [column for column in free if column.kind == "number"] or free or table.measures
            if not targets:
                raise TableError(f"Table '{table.name}' has no column of numbers. Name one, as in {function}(column).")
            yield from (_Aggregate(function, column) for column in targets)


def _requests(table: Table, given: Any) -> Iterator[tuple[str, str]]:
    """Each function asked for, with the name of its column or ""."""
    if isinstance(given, list):
        for item in given:
            yield from _requests(table, item)
    elif isinstance(given, Mapping):
        if named := next((given[key] for key in ("function", "func", "op") if key in given), None):
            yield _function(named), str(given.get("column") or "")
            return
        for key, items in given.items():
            for item in items if isinstance(items, list) else [items]:
                # "total" may be a column as well as a function, so {column: function} is tried first.
                by_column = fold(str(item)) in _FUNCTIONS and (
                    matching_names(key, table.schema) or fold(key) not in _FUNCTIONS
                )
                flipped = not by_column and fold(key) in _FUNCTIONS
                yield (_function(key), str(item)) if flipped else (_function(item), key)
    elif given:
        for part in re.split(r",(?![^(]*\))", str(given)):
            call = re.fullmatch(r"(\w+) ?\((.*)\)", part.strip())
            first, *rest = call.groups() if call else re.split(r"[:_ ]", part.strip(), maxsplit=1)
            name, _, last = part.rpartition(":")
            if fold(first) not in _FUNCTIONS and name:
                yield _function(last), name.strip()
            else:
                yield _function(first), "".join(rest).strip()


def _function(spelling: Any) -> str:
    if (function := _FUNCTIONS.get(fold(str(spelling)))) is None:
        raise TableError(f"'{spelling}' is not an aggregate. {did_you_mean(str(spelling), FUNCTIONS)}")
    return function


def _summarise(
    table: Table,
    positions: list[int],
    groups: list[_Group],
    aggregates: list[_Aggregate],
    shown: list[Column],
    notes: list[str],
) -> list[Row]:
    for group in groups:
        if group.length:
            table.computable(group.column, positions)
    members: dict[tuple[str, ...], tuple[Row, list[int]]] = {} if groups else {(): ({}, [])}
    for position in positions:
        row = table.rows[position]
        labels = {it.name: _label(row[it.column.name], it.length) for it in groups}
        members.setdefault(tuple(map(comparable, labels.values())), (labels, []))[1].append(position)
    for column in {it.column: None for it in aggregates if it.column and it.function != "count"}:
        if missing := len(positions) - len(table.computable(column, positions)):
            notes.append(column.left_out(missing, len(positions)))
    rows = []
    for labels, inside in members.values():
        summary = labels | {it.name: _compute(table, it, inside) for it in aggregates}
        rows += [holder | summary for holder in _holders(table, inside, aggregates, shown, summary)]
    return rows


def _label(cell: Cell, length: int | None) -> Cell:
    return cell[:length] if isinstance(cell, str) else cell


def _holders(
    table: Table, inside: list[int], aggregates: list[_Aggregate], shown: list[Column], summary: Row
) -> list[Row]:
    """Asked for a minimum or a maximum and for other columns, give those of the rows that hold it."""
    function, column = aggregates[0]
    others = [other.name for other in shown if other != column and other.name not in summary]
    extreme = summary[aggregates[0].name]
    if len(aggregates) > 1 or function not in ("min", "max") or not others or not column or extreme is None:
        return [{}]
    rows = (table.rows[position] for position in inside)
    return [{name: row[name] for name in others} for row in rows if row[column.name] == extreme]


def _compute(table: Table, aggregate: _Aggregate, positions: list[int]) -> Cell:
    function, column = aggregate
    if column is None or function == "count":
        return sum(column is None or table.rows[position][column.name] is not None for position in positions)
    if column.kind == "text" or (column.kind == "date" and function not in ("min", "max")):
        choices = ", ".join(measure.name for measure in table.measures) or "none"
        raise TableError(f"Column '{column.name}' holds no numbers, so it has no {function}. Those that do: {choices}.")
    cells: list[Any] = [table.rows[position][column.name] for position in table.computable(column, positions)]
    if not cells:
        return None
    if function in ("min", "max"):
        return min(cells) if function == "min" else max(cells)
    # In decimal, so that cents add up to cents.
    numbers = [Decimal(str(cell)) for cell in cells]
    if function == "median":
        return tidy(float(median(numbers)))
    return tidy(float(sum(numbers) / (len(numbers) if function == "mean" else 1)))


def _orders(table: Table, given: Any) -> Iterator[tuple[str, bool]]:
    """Each name to order by, and whether downwards."""
    if isinstance(given, Mapping):
        pairs = (
            [(given["column"], given.get("direction") or given.get("order"))] if "column" in given else given.items()
        )
        given = [f"{name} {direction or 'asc'}" for name, direction in pairs]
    if isinstance(given, list):
        for item in given:
            yield from _orders(table, item)
        return
    for name in _names(table, given):
        directed = re.fullmatch(rf"(.+?)[ :]+({_DIRECTION})", name.replace("décr", "decr"), re.IGNORECASE)
        if name in table.schema or not directed:
            yield name.lstrip("+-") if name not in table.schema else name, name.startswith("-")
        else:
            yield directed[1].lstrip("+-"), directed[2].lower().startswith("de")


def _result_key(table: Table, name: str, groups: list[_Group], aggregates: list[_Aggregate]) -> str:
    keys = [it.name for it in groups] + [it.name for it in aggregates]
    found = matching_names(name, keys) or [it.name for it in aggregates if it.function == _FUNCTIONS.get(fold(name))]
    if not found:
        column = table.column(name.partition("(")[2].removesuffix(")") or name)
        found = [it.name for it in groups if it.column == column] or [
            it.name for it in aggregates if it.column == column
        ]
    if len(found) != 1:
        raise TableError(f"Cannot order this result by '{name}'. {did_you_mean(name, keys)}")
    return found[0]


def _sorted(rows: list[Row], key: str, descending: bool, *, numbers: bool = False) -> list[Row]:
    """Rows with no value come last, in either direction. Names of months sort as the calendar does."""
    numbers = numbers or any(isinstance(row[key], int | float) for row in rows)
    present: list[Row] = []
    absent: list[Row] = []
    for row in rows:
        (absent if row[key] is None or (numbers and isinstance(row[key], str)) else present).append(row)
    months = not numbers and all(comparable(row[key]) in MONTHS for row in present)

    def rank(row: Row) -> Any:
        return row[key] if numbers else MONTHS[comparable(row[key])] if months else natural_order(row[key])

    return sorted(present, key=rank, reverse=descending) + absent
