"""What a run read in the tables, on whichever track, so that the user can check it."""

from contextlib import suppress
from typing import Any

from aiguillage.errors import TableError
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Query, ToolFinished
from aiguillage.runs.run import events_of
from aiguillage.theme import Theme
from aiguillage.tools.table_tool import TABLE_QUERY


def queries_of(context: RunContext, theme: Theme) -> list[Query]:
    found = []
    for call in events_of(context.events, ToolFinished):
        if call.result and call.tool == TABLE_QUERY:
            found.append(Query(**call.result["query"]))
        elif call.result and call.tool == "table_tool":
            with suppress(TableError):  # the file may have changed meanwhile
                found.append(_of_table_tool(theme, context, **call.arguments))
    return list({query.sql: query for query in found}.values())


def _of_table_tool(theme: Theme, context: RunContext, table: str, **arguments: Any) -> Query:
    from aiguillage.tables import Tables
    from aiguillage.tables.joins import views_of
    from aiguillage.tables.query import compile_query
    from aiguillage.tables.report import query_of

    tables = Tables(theme, context.within)
    named, whole = tables.as_named(table), tables.get(table)
    query = query_of(
        compile_query(named, views_of(tuple(tables.all()))[whole.name].name, **arguments).statement, context.language
    )
    # table_query knows no single export of a family, so it could not run that again.
    return query if named is whole else query.model_copy(update={"arguments": {}})
