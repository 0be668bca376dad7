"""What a cell or a line looks like, before any column is typed."""

import re
from collections.abc import Sequence

from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.text import fold
from aiguillage.tables.dates import read_date
from aiguillage.tables.durations import read_duration
from aiguillage.tables.grids import Line, RawCell
from aiguillage.tables.numbers import is_blank, is_withheld, read_number, tidy

YEAR = re.compile(r"(?:19|20)\d\d")
QUARTER = re.compile(r"[tq]([1-4])")


def as_text(cell: RawCell) -> str:
    return cell if isinstance(cell, str) else str(tidy(cell))


def filled(line: Line) -> list[RawCell]:
    return [cell for cell in line.cells if cell != ""]


def squared(lines: Sequence[Line]) -> list[Line]:
    """Those that hold something, all of one width."""
    kept = [line for line in lines if not all(map(is_blank, line.cells))]
    width = max((len(line.cells) for line in kept), default=0)
    return [
        line if len(line.cells) == width else Line(line.number, line.cells + [""] * (width - len(line.cells)))
        for line in kept
    ]


def is_figure(cell: RawCell) -> bool:
    return bool(read_number(cell)) or read_duration(cell) is not None


def is_value(cell: RawCell) -> bool:
    return is_figure(cell) or bool(read_date(cell))


def is_word(cell: RawCell) -> bool:
    return not (is_value(cell) or is_withheld(cell))


def is_period(cell: RawCell) -> bool:
    return bool(read_date(cell) or YEAR.fullmatch(as_text(cell)))


def is_part_of_a_year(cell: RawCell) -> bool:
    """A month or a quarter that does not say which year's."""
    text = fold(cell).rstrip(".") if isinstance(cell, str) and len(cell) < 11 else ""
    return text in MONTHS or bool(QUARTER.fullmatch(text))


def is_heading(line: Line) -> bool:
    return len(filled(line)) > 1 and all(map(is_word, filled(line)))


def typed_columns(lines: Sequence[Line]) -> set[int]:
    """The columns that mostly hold numbers or dates."""
    columns = zip(*(line.cells for line in lines[:200]), strict=True)
    present = ([cell for cell in column if not is_withheld(cell)] for column in columns)
    return {index for index, cells in enumerate(present) if cells and 2 * sum(map(is_value, cells)) >= len(cells)}
