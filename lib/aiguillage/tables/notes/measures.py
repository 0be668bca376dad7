"""Tries an owner's measures on the table's view, without reading a row."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp

from aiguillage.errors import TableError, did_you_mean
from aiguillage.tables.database import fetch
from aiguillage.tables.joins import View, views_of
from aiguillage.tables.table import Table


def measure_faults(table: Table, measures: Mapping[str, str], tables: tuple[Table, ...]) -> dict[str, str]:
    faults = {}
    for name, expression in measures.items():
        try:
            _try(expression, views_of(tables)[table.name])
        except TableError as fault:
            faults[name] = str(fault)
    return faults


def _try(expression: str, view: View) -> None:
    try:
        tree, *more = sqlglot.parse(expression, read="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        tree, more = None, []
    if more or not isinstance(tree, exp.Condition | exp.Paren | exp.Filter) or tree.find(exp.Query):
        raise TableError("Write one SQL expression, such as sum(income) - sum(cost).")
    names = [column.name.lower() for column in tree.find_all(exp.Column)]
    for name in (name for name in names if name not in view.fields):
        raise TableError(
            "{name} has no column '{name1}'. {choices}",
            name=view.name,
            name1=name,
            choices=did_you_mean(name, view.fields, 30),
        )
    fetch(view.tables, f"SELECT {tree.sql('duckdb')} FROM ({view.sql(names)}) WHERE false")
