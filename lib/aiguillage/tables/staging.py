"""Writes typed rows into a DuckDB file."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from aiguillage.tables.database import FLAGS, LINE, ROW, Cell, literal, quoted
from aiguillage.tables.dates import first_moment
from aiguillage.tables.durations import read_duration
from aiguillage.tables.table import HIDDEN, UNCOUNTED, Column, Gaps, is_value

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from aiguillage.tables.columns import Sheet

STAGED_TYPES = {"text": "VARCHAR", "number": "DOUBLE", "date": "TIMESTAMP"}
# The narrowest type that holds a column, first that fits. Decimals make cents add up to cents.
_NARROWER = {
    "text": {},
    "number": {
        "BIGINT": "{0} = trunc({0}) AND abs({0}) < 1e15",
        "DECIMAL(18, 2)": "{0} = round({0}, 2) AND abs({0}) < 1e13",
        "DECIMAL(18, 6)": "{0} = round({0}, 6) AND abs({0}) < 1e9",
    },
    "date": {"DATE": "{0} = {0}::DATE"},
}


@dataclass(frozen=True)
class Stored:
    source: str
    stored_as: str
    columns: list[Column]
    size: int
    empty_columns: list[str]
    warnings: list[str]
    sheet: str = ""
    title: str = ""
    balances: str = ""
    doubts: Sequence[str] = ()
    has_hidden_rows: bool = False
    gaps: Gaps | None = None


def value_and_typed(column: Column, cell: Cell) -> tuple[Cell, Cell]:
    """What is computed with, and what is shown where that differs."""
    if cell is None or column.kind == "text":
        return cell, None
    if column.doubt or not is_value(column, cell):
        return None, cell
    if column.is_duration:
        return read_duration(cell), cell
    moment = first_moment(str(cell)) if column.kind == "date" else cell
    return moment, None if moment == cell else cell


@dataclass
class Stage:
    """A connection with the new file attached as `stored`. Rows first go to `staged`: row, line, flags, v0, t0…"""

    connection: "DuckDBPyConnection"
    scratch: Path
    _written: int = 0

    def write(self, sheet: "Sheet") -> Stored:
        columns = list(sheet.schema.values())
        types = {"row": "BIGINT", "line": "BIGINT", "flags": "INTEGER"}
        for index, column in enumerate(columns):
            types |= {f"v{index}": STAGED_TYPES[column.kind], f"t{index}": "VARCHAR"}
        every = [*zip(sheet.lines, sheet.flags, sheet.rows, strict=True), *sheet.uncounted]
        rows = (
            [number, line, flags, *(cell for column in columns for cell in value_and_typed(column, row[column.name]))]
            for number, (line, flags, row) in enumerate(every, 1)
        )
        self.take_in("staged", types, rows)
        stored, is_hidden = self.finish(sheet.source, columns, sheet.warnings), any(it & HIDDEN for it in sheet.flags)
        return replace(stored, doubts=sheet.doubts, has_hidden_rows=is_hidden)

    def take_in(self, name: str, types: dict[str, str], rows: Iterable[Sequence[object]]) -> None:
        """Through a file, since inserting rows one by one is a hundred times slower."""
        path = self.scratch / "rows.csv"
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file).writerows(rows)
        self.read_csv(name, path, types, "delim = ',', new_line = '\\r\\n'")

    def read_csv(self, name: str, path: Path, types: dict[str, str], options: str) -> None:
        columns = ", ".join(f"{literal(column)}: {literal(kind)}" for column, kind in types.items())
        self.connection.execute(
            f"CREATE OR REPLACE TABLE {name} AS FROM read_csv({literal(path)}, columns = {{{columns}}}, "
            f"""auto_detect = false, header = false, quote = '"', escape = '"', {options})"""
        )

    def finish(self, source: str, columns: list[Column], warnings: list[str]) -> Stored:
        tests = [
            f"[count(v{index}), count(t{index})"
            + "".join(f", count_if(NOT ({fits.format(f'v{index}')}))" for fits in _NARROWER[column.kind].values())
            + "]"
            for index, column in enumerate(columns)
        ]
        counted = f"count(*) FILTER (flags & {UNCOUNTED} = 0)"
        size, *findings = self.connection.execute(f"SELECT {counted}, {', '.join(tests)} FROM staged").fetchall()[0]
        kept, empty = [], []
        selected = [f"row AS {quoted(ROW)}", f"line AS {quoted(LINE)}", f"flags AS {quoted(FLAGS)}"]
        for index, (column, (values, typed, *misfits)) in enumerate(zip(columns, findings, strict=True)):
            fitting = (kind for kind, misfit in zip(_NARROWER[column.kind], misfits, strict=True) if not misfit)
            kept.append(replace(column, has_typed_cells=bool(typed)))
            empty += [] if values or typed else [column.name]
            selected.append(f"v{index}::{next(fitting, STAGED_TYPES[column.kind])} AS {column.sql}")
            selected += [f"t{index} AS {kept[-1].typed_sql}"] if typed else []
        self._written += 1
        stored_as = f"sheet{self._written}"
        self.connection.execute(f"CREATE TABLE stored.{stored_as} AS SELECT {', '.join(selected)} FROM staged")
        return Stored(source, stored_as, kept, size, empty, warnings)
