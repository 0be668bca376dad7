"""Workbooks and CSV files as documents: each sheet is a section, and each row keeps its header."""

from collections.abc import Iterator

from aiguillage.errors import DocumentError, TableError
from aiguillage.knowledge.readers.blocks import Block, table_blocks
from aiguillage.knowledge.tables.table_files import parse_grids


def read_sheets(data: bytes) -> Iterator[Block]:
    try:
        grids = parse_grids(data, "The file")
    except TableError as error:
        raise DocumentError(str(error)) from error
    for grid in grids:
        rows = ([cell if isinstance(cell, str) else f"{cell:.15g}" for cell in line.cells] for line in grid.lines)
        if blocks := list(table_blocks(rows)):
            yield Block("heading", grid.sheet)
            yield from blocks
