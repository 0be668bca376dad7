"""Whether a plan's step names a table or a column that the theme does not have."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aiguillage.errors import TableError
from aiguillage.plans.consistency import Fault
from aiguillage.plans.model import LANGUAGES, Plan, Step
from aiguillage.plans.references import MissingValue, references_in
from aiguillage.tables import Table, Tables
from aiguillage.tables.arguments import aggregates_in, group_of, names_in, orders_in, result_key
from aiguillage.tables.conditions import columns_in
from aiguillage.theme import Theme
from aiguillage.theme.strict_yaml import Location


def table_fault(theme: Theme, step: Step) -> str | None:
    """What a slot or an earlier step gives is not known yet, and is passed over."""
    given = step.arguments
    fixed = {name: value for name, value in given.items() if not any(True for _ in references_in(value))}
    if "table" not in fixed:
        return None
    try:
        table = Tables(theme).get(str(fixed["table"]))
        if "select" in fixed:
            from aiguillage.tables.statement import statement_of

            values = dict.fromkeys(given["values"], "") if isinstance(given.get("values"), dict) else {}
            period = "2000" if "period" in given else None
            statement_of(Tables(theme), table.name, str(fixed["select"]), values, period, fixed.get("dated_by"))
        else:
            where = given.get("where")
            keys = [key for key in where if "{" not in key] if isinstance(where, dict) else None
            columns_in(table, fixed.get("where") if keys is None else dict.fromkeys(keys))
            _check_columns(table, fixed, is_whole=fixed.keys() | {"where", "limit"} >= given.keys())
    except TableError as fault:
        return str(fault)
    return None


def column_faults(theme: Theme, plan: Plan) -> Iterator[Fault]:
    """The references to a column that a step's rows will not have, even in a sentence that is seldom said."""
    samples = {step.id: {"rows": [row]} for step in plan.steps if (row := _sample_row(theme, step))}
    for at, template in _templates(plan) if samples else ():
        for reference in references_in(template):
            key = reference.path[0] if reference.path else None
            if reference.root in samples and isinstance(key, str) and key not in ("rows", "units", "notes"):
                try:
                    replace(reference, path=(key,)).follow(samples)
                except MissingValue as fault:
                    yield at, str(fault)


def _sample_row(theme: Theme, step: Step) -> dict[str, Any] | None:
    shape = {name: value for name, value in step.arguments.items() if name not in ("where", "limit", "order_by")}
    if step.tool == "table_tool" and not step.for_each and not any(True for _ in references_in(shape)):
        from aiguillage.tables.query import run_query

        with suppress(TableError, KeyError, TypeError):  # faults of the step itself
            return next(iter(run_query(Tables(theme).get(str(shape.pop("table"))), limit=1, **shape)["rows"]), None)
    return None


def _templates(plan: Plan) -> Iterator[tuple[Location, Any]]:
    for index, step in enumerate(plan.steps):
        yield from ((("steps", index, "with", name), value) for name, value in step.arguments.items())
        yield from ((("steps", index, key), getattr(step, key)) for key in ("when", "unless", "prompt"))
    for part, wordings in (("answer", plan.answer), ("notes", plan.notes)):
        for index, wording in enumerate(wordings):
            yield from (((part, index, key), getattr(wording, key)) for key in (*LANGUAGES, "when", "unless", "value"))
    yield from (((key,), getattr(plan, key)) for key in ("value", "data", "prompt", "thought"))


def _check_columns(table: Table, given: dict[str, Any], *, is_whole: bool) -> None:
    shown = [table.column(name) for name in names_in(table, given.get("columns")) if name != "*"]
    groups = [group_of(table, name) for name in names_in(table, given.get("group_by"))]
    if not is_whole:
        return
    aggregates = list(aggregates_in(table, given.get("aggregate") or ("count" if groups else None), shown, groups))
    for name, _ in orders_in(table, given.get("order_by")):
        result_key(table, name, groups, aggregates) if aggregates else table.column(name)
