"""From a file's bytes to its tables in a new DuckDB file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import duckdb

from aiguillage.errors import TableError
from aiguillage.messages import msg
from aiguillage.system.files import decode_text
from aiguillage.tables import bulk
from aiguillage.tables.columns import build_table
from aiguillage.tables.corrections import Correction
from aiguillage.tables.database import OFFLINE, literal
from aiguillage.tables.layout import find_layout
from aiguillage.tables.made import load_made
from aiguillage.tables.outline import Shown, outline_of
from aiguillage.tables.regions import tables_in
from aiguillage.tables.staging import Stage, Stored
from aiguillage.tables.table_files import WORKBOOK_SIGNATURES, parse_grids


class Loaded(NamedTuple):
    tables: list[Stored]
    outlines: dict[str, list[Shown]]
    """By the name under which each table is stored."""
    problems: list[str]


def load(
    draft: Path, data: bytes, source: str, corrections: Sequence[Correction], *, french: bool, is_made: bool = False
) -> Loaded:
    """`draft` is in a folder that may be filled with other files."""
    try:
        with duckdb.connect(config={**OFFLINE, "temp_directory": str(draft.parent)}) as connection:
            connection.execute(f"SET enable_progress_bar = false; ATTACH {literal(draft)} AS stored (BLOCK_SIZE 16384)")
            stage = Stage(connection, draft.parent)
            if is_made:
                loaded = Loaded([load_made(stage, data, source)], {}, [])
            else:
                loaded = _tables(stage, data, source, corrections, french)
            connection.execute("DETACH stored")
    except duckdb.Error as error:
        raise TableError(
            "{source} could not be loaded ({error}). Check the disk's free space.", source=source, error=error
        ) from error
    return loaded


def _tables(stage: Stage, data: bytes, source: str, corrections: Sequence[Correction], french: bool) -> Loaded:
    is_large = len(data) > bulk.LARGE_BYTES and not data.startswith(WORKBOOK_SIGNATURES)
    if is_large and (large := bulk.load_large(stage, decode_text(data), source, corrections, french=french)):
        return Loaded([large[0]], {large[0].stored_as: large[1]}, [])
    try:
        grids = parse_grids(data, source)
    except TableError as error:
        return Loaded([], {}, [str(error)])
    loaded = Loaded([], {}, [])
    for grid in (table for sheet in grids for table in tables_in(sheet, corrections)):
        try:
            if layout := find_layout(grid, corrections, french=french):
                stored = stage.write(build_table(grid, layout, french=french))
                loaded.tables.append(replace(stored, sheet=grid.sheet, title=layout.title, balances=layout.balances))
                loaded.outlines[stored.stored_as] = outline_of(grid, layout)
        except TableError as error:
            loaded.problems.append(str(error))
    return (
        loaded
        if loaded.tables or loaded.problems
        else Loaded([], {}, [msg("{source} is empty. Export it again.", source=source)])
    )
