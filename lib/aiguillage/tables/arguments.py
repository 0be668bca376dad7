"""The aggregates, groups and orders of table_tool, in the forms that people and small models write them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.text import fold
from aiguillage.tables.table import Column, Table, matching_names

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


class Aggregate(NamedTuple):
    function: str
    column: Column | None

    @property
    def name(self) -> str:
        return f"{self.function}_{self.column.name}" if self.column else self.function


class Group(NamedTuple):
    name: str
    column: Column
    length: int | None = None
    """How much of an ISO date to keep, to group by year or month."""


def names_in(table: Table, given: Any) -> list[str]:
    if isinstance(given, list):
        return [name for item in given for name in names_in(table, item)]
    if given is None:
        return []
    parts = [str(given)] if matching_names(str(given), table.schema) else str(given).split(",")
    return [part.strip() for part in parts if part.strip()]


def group_of(table: Table, name: str) -> Group:
    """A column, or a period of a column of dates: "month(date)", or just "month"."""
    period, _, inside = name.rstrip(")").partition("(")
    if (length := _PERIOD_LENGTHS.get(fold(period))) and not matching_names(name, table.schema):
        candidates = [table.column(inside)] if inside else list(table.schema.values())
        if len(dated := [column for column in candidates if column.kind == "date"]) == 1:
            return Group(period.strip(), dated[0], length)
    column = table.column(name)
    return Group(column.name, column)


def aggregates_in(table: Table, given: Any, shown: list[Column], groups: list[Group]) -> Iterator[Aggregate]:
    for function, name in _requests(table, given):
        if name not in ("", "*"):
            yield Aggregate(function, table.column(name))
        elif function == "count":
            yield Aggregate(function, None)
        else:
            free = [column for column in shown if column not in (group.column for group in groups)]
            targets = [column for column in free if column.kind == "number"] or free or table.measures
            if not targets:
                raise TableError(
                    "Table '{name}' has no column of numbers. Name one, as in {function}(column).",
                    name=table.name,
                    function=function,
                )
            yield from (Aggregate(function, column) for column in targets)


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
        raise TableError(
            "'{spelling}' is not an aggregate. {hint}", spelling=spelling, hint=did_you_mean(str(spelling), FUNCTIONS)
        )
    return function


def orders_in(table: Table, given: Any) -> Iterator[tuple[str, bool]]:
    """Each name to order by, and whether downwards."""
    if isinstance(given, Mapping):
        pairs = (
            [(given["column"], given.get("direction") or given.get("order"))] if "column" in given else given.items()
        )
        given = [f"{name} {direction or 'asc'}" for name, direction in pairs]
    if isinstance(given, list):
        for item in given:
            yield from orders_in(table, item)
        return
    for name in names_in(table, given):
        directed = re.fullmatch(rf"(.+?)[ :]+({_DIRECTION})", name.replace("décr", "decr"), re.IGNORECASE)
        if name in table.schema or not directed:
            yield name.lstrip("+-") if name not in table.schema else name, name.startswith("-")
        else:
            yield directed[1].lstrip("+-"), directed[2].lower().startswith("de")


def result_key(table: Table, name: str, groups: list[Group], aggregates: list[Aggregate]) -> str:
    keys = [it.name for it in groups] + [it.name for it in aggregates]
    found = matching_names(name, keys) or [it.name for it in aggregates if it.function == _FUNCTIONS.get(fold(name))]
    if not found:
        column = table.column(name.partition("(")[2].removesuffix(")") or name)
        found = [it.name for it in groups if it.column == column] or [
            it.name for it in aggregates if it.column == column
        ]
    if len(found) != 1:
        raise TableError("Cannot order this result by '{name}'. {hint}", name=name, hint=did_you_mean(name, keys))
    return found[0]
