"""table_tool and table_query: read-only queries on the theme's tables."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from aiguillage.runs.context import RunContext
from aiguillage.theme import Theme
from aiguillage.tools.tool import Loaded, tool_from_function

if TYPE_CHECKING:
    from aiguillage.tables import Table

TABLE_QUERY = "table_query"
# Past these, the listing would crowd the question out of a small prompt. An error still names the valid columns.
MOST_LISTED_COLUMNS = 60
MOST_COLUMNS_A_TABLE = 20


def table_tools(theme: Theme) -> Loaded:
    from aiguillage.tables import Tables

    tables = Tables(theme)

    def table_tool(
        context: RunContext,
        table: str,
        where: Any = None,
        columns: Any = None,
        aggregate: Any = None,
        group_by: Any = None,
        order_by: Any = None,
        limit: int | None = None,
    ) -> dict[str, Any]:
        """Query a table."""
        from aiguillage.tables.query import run_query

        shape = {"columns": columns, "aggregate": aggregate, "group_by": group_by, "order_by": order_by}
        return run_query(Tables(theme, context.within).as_named(table), where=where, limit=limit, **shape)

    def table_query(
        context: RunContext,
        table: str,
        select: str,
        values: dict[str, Any] | None = None,
        period: str | None = None,
        dated_by: str | None = None,
    ) -> dict[str, Any]:
        """Run one SELECT on a table, joined with those that it refers to, and word its result.

        Args:
            values: For the $placeholders of the SELECT.
            period: 2026, 2026-03 or 2026-03-01..2026-03-15.
            dated_by: The column that the period applies to, if not the first of dates.
        """
        from aiguillage.tables.report import report
        from aiguillage.tables.statement import statement_of

        statement = statement_of(Tables(theme, context.within), table, select, values, period, dated_by)
        return report(statement, context.language)

    # The schema shows a model one simple way to write each argument; the function accepts the others too.
    known = tables.all()
    tool = tool_from_function(table_tool, "tables", timeout=None, needs_context=True)
    tool = replace(tool, description=_description(known), parameters=_schema(known))
    in_sql = tool_from_function(table_query, "tables", timeout=None, needs_context=True, plans_only=True)
    return Loaded([tool, in_sql], tables.problems())


def _description(tables: list["Table"]) -> str:
    if not tables:
        return "Query a table. There is none yet."
    listed, room = [], MOST_LISTED_COLUMNS
    for table in tables:
        names = [table.short_name(name) for name in table.columns[: min(room, MOST_COLUMNS_A_TABLE)]]
        room -= len(names)
        listed.append(f"{table.name}({', '.join(names + ['…'] * (len(names) < len(table.columns)))})")
    return f"Query a table: {'; '.join(listed)}."


def _schema(tables: list["Table"]) -> dict[str, Any]:
    from aiguillage.tables.arguments import FUNCTIONS

    names = list(dict.fromkeys(table.short_name(name) for table in tables for name in table.columns))
    if len(names) > MOST_LISTED_COLUMNS:
        names = []
    where: dict[str, Any] = {"additionalProperties": {"type": "string"}}
    if names:
        where = {"properties": {name: {"type": "string"} for name in names}, "additionalProperties": False}
    return {
        "type": "object",
        "properties": {
            "table": _one_of([table.name for table in tables]),
            "where": {
                "type": "object",
                **where,
                "description": 'By column: a value, ">10", or a date such as 2025-03.',
            },
            "columns": {"type": "array", "items": _one_of(names), "description": "To show, or to aggregate."},
            "aggregate": _one_of(list(FUNCTIONS)),
            "group_by": _one_of(names),
            "order_by": {
                **_one_of([*names, *(f"{name} desc" for name in names)]),
                "description": 'A column; add " desc" for the largest first.',
            },
            "limit": {"type": "integer", "minimum": 1},
        },
        "required": ["table"],
        "additionalProperties": False,
    }


def _one_of(choices: list[str]) -> dict[str, Any]:
    return {"type": "string", "enum": choices} if choices else {"type": "string"}
