"""Workbooks and CSV files as documents: each sheet is a section, and each row keeps its header."""

from collections.abc import Iterator

from aiguillage.documents.readers.blocks import Block, table_blocks, text_block
from aiguillage.errors import DocumentError, TableError
from aiguillage.tables.grids import Grid, Line
from aiguillage.tables.layout import as_text, count_titles
from aiguillage.tables.table_files import parse_grids


def read_sheets(data: bytes) -> Iterator[Block]:
    try:
        grids = parse_grids(data, "The file")
    except TableError as error:
        raise DocumentError(str(error)) from error
    for grid in grids:
        if not (lines := _filled_part(grid)):
            continue
        rows, titles = [list(map(as_text, line.cells)) for line in lines], count_titles(lines)
        yield Block("heading", grid.sheet)
        yield from (text_block(" ".join(filter(None, row))) for row in rows[:titles])
        yield from table_blocks(rows[titles:])


def _filled_part(grid: Grid) -> list[Line]:
    """Without empty rows and columns, so that a row starts with its label."""
    used = sorted({index for line in grid.lines for index, cell in enumerate(line.cells) if cell != ""})
    return [
        Line(number, [cells[index] if index < len(cells) else "" for index in used])
        for number, cells in grid.lines
        if any(cell != "" for cell in cells)
    ]
