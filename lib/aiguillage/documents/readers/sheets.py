"""Workbooks and CSV files as documents: each sheet is a section, and each row keeps its header."""

from collections.abc import Iterator
from itertools import pairwise

from aiguillage.documents.readers.blocks import Block, text_block
from aiguillage.documents.readers.grid import Cell, header_depth, is_figure, table_blocks
from aiguillage.errors import DocumentError, TableError
from aiguillage.tables.cells import as_text
from aiguillage.tables.grids import Grid, Line
from aiguillage.tables.header import count_titles
from aiguillage.tables.table_files import parse_grids


def read_sheets(data: bytes) -> Iterator[Block]:
    try:
        grids = parse_grids(data, "The file")
    except TableError as error:
        raise DocumentError(str(error)) from error
    for grid in grids:
        # Without empty rows and columns, so that a row starts with its label.
        used = sorted({index for line in grid.lines for index, cell in enumerate(line.cells) if cell != ""})
        lines = [
            Line(number, [cells[index] if index < len(cells) else "" for index in used])
            for number, cells in grid.lines
            if any(cell != "" for cell in cells)
        ]
        if not lines:
            continue
        rows, titles = _cells(grid, lines, used), count_titles(lines)
        # The row of group names above a header is short, like a title.
        if titles and lines[titles - 1].number + 1 == lines[titles].number and _names_groups(rows[titles - 1 :]):
            titles -= 1
        yield Block("heading", grid.sheet)
        yield from (text_block(" ".join(filter(None, map(as_text, line.cells)))) for line in lines[:titles])
        for start, end in pairwise([titles, *_further_tables(lines, rows, titles), len(rows)]):
            yield from table_blocks(rows[start:end])


def _cells(grid: Grid, lines: list[Line], used: list[int]) -> list[list[Cell]]:
    rows = {number: dict(zip(used, (Cell(as_text(cell)) for cell in cells), strict=True)) for number, cells in lines}
    for numbers, columns in grid.merged:
        if first := rows.get(numbers[0], {}).get(columns[0]):
            for number in filter(rows.__contains__, numbers):
                rows[number].update(dict.fromkeys(filter(columns.__contains__, used), first))
    return [list(row.values()) for row in rows.values()]


def _names_groups(rows: list[list[Cell]]) -> bool:
    names = [cell for cell in dict.fromkeys(rows[0][1:]) if cell.text and cell is not rows[0][0]]
    return header_depth(rows[:8]) > 1 and (len(names) > 1 or any(rows[0].count(name) > 1 for name in names))


def _further_tables(lines: list[Line], rows: list[list[Cell]], first: int) -> Iterator[int]:
    """After an empty row, words over figures are the header of another table."""
    for at in range(first + 2, len(rows) - 1):
        if lines[at].number > lines[at - 1].number + 1:
            head = at + (len({cell for cell in rows[at] if cell.text}) == 1 and at + 2 < len(rows))
            over_figures = [above for above, below in zip(*rows[head : head + 2], strict=True) if is_figure(below.text)]
            if over_figures and all(cell.text and not is_figure(cell.text) for cell in over_figures):
                yield at
