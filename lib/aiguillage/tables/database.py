"""Runs SQL on stored tables, with no access to files or the network, under limits of time, memory and rows."""

import threading
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from aiguillage.errors import TableError
from aiguillage.language.text import shorten, well_formed
from aiguillage.messages import msg
from aiguillage.tables.dates import from_moment
from aiguillage.tables.numbers import tidy

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from aiguillage.tables.table import Table

Cell = str | int | float | None
"""A date is ISO 8601 text, so that it sorts and survives JSON. A missing value is None."""

ROW, LINE, FLAGS = "#row", "#line", "#flags"
"""Beside a table's own columns: the order of its rows, their lines in the file, and which readings count them."""
MOST_SECONDS = 20
MOST_MEMORY = "1GB"
OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}

# plain() is the form in which texts are equal; natural_order() sorts A2 before A10.
_MACROS = r"""
CREATE MACRO plain(text) AS strip_accents(lower(text));
CREATE MACRO natural_order(text) AS list_transform(
    regexp_extract_all(plain(text), '\d{1,30}|\D+'),
    lambda part: if(regexp_full_match(part, '\d+'), lpad(part, 30, '0'), part)
);
"""


class Result(NamedTuple):
    names: list[str]
    rows: list[list[Cell]]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return str(value)
    return "'" + well_formed(str(value)).replace("\0", "").replace("'", "''") + "'"


def fetch(tables: Sequence["Table"], sql: str, most: int | None = None) -> Result:
    """The first `most` rows of a query on these tables, each known by its name."""
    import duckdb

    try:
        with _sandbox(tuple(tables)).cursor() as cursor:
            alarm = threading.Timer(MOST_SECONDS, cursor.interrupt)
            alarm.start()
            try:
                cursor.execute(sql)
                rows = cursor.fetchall() if most is None else cursor.fetchmany(most)
            finally:
                alarm.cancel()
            return Result([column[0] for column in cursor.description], [list(map(_cell, row)) for row in rows])
    except duckdb.InterruptException:
        raise TableError(
            "The query took more than {most_seconds} s and was stopped. Narrow it.", most_seconds=MOST_SECONDS
        ) from None
    except duckdb.OutOfMemoryException:
        raise TableError(
            "The query needs more than {most_memory} of memory. Narrow it.", most_memory=MOST_MEMORY
        ) from None
    except duckdb.Error as error:
        raise TableError("The query failed: {text}", text=shorten(str(error).splitlines()[0], 300)) from error


@lru_cache(maxsize=32)
def _sandbox(tables: tuple["Table", ...]) -> "DuckDBPyConnection":
    import duckdb

    connection = duckdb.connect(config={**OFFLINE, "memory_limit": MOST_MEMORY, "temp_directory": ""})
    files = list(dict.fromkeys(part.database for table in tables for part in table.parts))
    for number, file in enumerate(files):
        try:
            connection.execute(f'ATTACH {literal(file)} AS "#{number}" (READ_ONLY)')
        except duckdb.Error as error:
            if not file.exists():
                raise TableError("A table's file changed while it was being read. Ask again.") from error
            cure = msg("Delete that folder: the tables will be loaded again.")
            raise TableError(
                "The stored copy of a table in {parent} cannot be opened. {cure}", parent=file.parent, cure=cure
            ) from error
    for table in tables:
        parts, before = [], 0
        for part in table.parts:
            order = f"{quoted(ROW)} + {before} AS {quoted(ROW)}"
            stored = f'"#{files.index(part.database)}".{part.stored_as}'
            parts.append(f"SELECT * REPLACE ({order}) FROM {stored} WHERE {part.counted}")
            before += part.size
        connection.execute(f"CREATE VIEW {quoted(table.name)} AS {table.combined(parts)}")
    connection.execute(f"{_MACROS} SET enable_external_access = false; SET lock_configuration = true")
    return connection


def _cell(value: Any) -> Cell:
    if value is None or type(value) in (str, int):
        return value
    if isinstance(value, float | Decimal):
        return tidy(float(value)) if abs(float(value)) < float("inf") else None
    if isinstance(value, date):
        return from_moment(value) if isinstance(value, datetime) else value.isoformat()
    return str(value)
