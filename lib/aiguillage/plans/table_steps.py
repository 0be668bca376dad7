"""Whether a plan's step names a table or a column that the theme does not have."""

from typing import Any

from aiguillage.errors import TableError
from aiguillage.plans.model import Step
from aiguillage.plans.references import references_in
from aiguillage.tables import Table, Tables
from aiguillage.tables.arguments import aggregates_in, group_of, names_in, orders_in, result_key
from aiguillage.tables.conditions import columns_in
from aiguillage.theme import Theme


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


def _check_columns(table: Table, given: dict[str, Any], *, is_whole: bool) -> None:
    shown = [table.column(name) for name in names_in(table, given.get("columns")) if name != "*"]
    groups = [group_of(table, name) for name in names_in(table, given.get("group_by"))]
    if not is_whole:
        return
    aggregates = list(aggregates_in(table, given.get("aggregate") or ("count" if groups else None), shown, groups))
    for name, _ in orders_in(table, given.get("order_by")):
        result_key(table, name, groups, aggregates) if aggregates else table.column(name)
