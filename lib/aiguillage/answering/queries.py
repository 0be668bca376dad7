"""What a run read in the tables, on whichever track, so that the user can check it."""

from contextlib import suppress
from datetime import date

from aiguillage.errors import TableError
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Query, ToolFinished
from aiguillage.runs.run import events_of
from aiguillage.theme import Theme
from aiguillage.tools.table_tool import TABLE_QUERY

_MOST_ROWS = 100


def queries_of(context: RunContext, theme: Theme) -> list[Query]:
    found = []
    for call in events_of(context.events, ToolFinished):
        if call.result and call.tool == TABLE_QUERY:
            found.append(Query(**call.result["query"]))
        elif call.result and call.tool == "table_tool":
            with suppress(TableError):  # the file may have changed meanwhile
                found.append(_of_table_tool(theme, **call.arguments))
    return list({query.sql: query for query in found}.values())


def _of_table_tool(theme: Theme, table: str, **arguments: object) -> Query:
    from aiguillage.tables import Tables
    from aiguillage.tables.query import compile_query

    read = Tables(theme).as_named(table)
    compiled = compile_query(read, **arguments)  # type: ignore[arg-type]
    rows = read.select(read.schema.values(), compiled.where, most=_MOST_ROWS)
    files = {part.file: date.fromtimestamp(part.saved).isoformat() for part in read.parts}
    saved, matched = {part.file: part.saved for part in read.parts}, len(rows) if len(rows) < _MOST_ROWS else None
    return Query(sql=compiled.sql, files=files, saved=saved, rows=rows, matched=matched)
