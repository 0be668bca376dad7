"""A grid of cells, before anything is known about headers or types."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

RawCell = str | float
"""A workbook's numbers stay numbers: they have no decimal mark to guess."""

_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(0\d+)""")


class Line(NamedTuple):
    number: int
    cells: list[RawCell]


@dataclass(frozen=True)
class Grid:
    source: str
    lines: list[Line]
    sheet: str = ""
    separator: str = ""
    merged: tuple[tuple[range, range], ...] = ()
    """Each merged area of a sheet: its line numbers, and its columns from 0."""
    hidden: frozenset[int] = frozenset()
    indents: Mapping[tuple[int, int], int] = field(default_factory=dict)
    """By line and column."""
    sums: frozenset[tuple[int, int]] = frozenset()
    """The cells whose formula adds up others of their column."""
    unclosed: frozenset[int] = frozenset()
    """The lines on which a quote opens a cell and is not closed."""
    run_on: frozenset[int] = frozenset()
    """The lines of a text file that carry on a cell of the line above."""

    def is_gap(self, above: Line, line: Line) -> bool:
        """Whether an empty line parts two lines that follow each other."""
        return line.number > above.number + 1 and line.number - 1 not in self.run_on

    def cut(self, lines: list[Line], columns: range | None = None) -> "Grid":
        numbers = {line.number for line in lines}
        merged = tuple(area for area in self.merged if area[0][0] in numbers)
        if columns is None:
            return replace(self, lines=lines, merged=merged)
        left = columns.start
        return replace(
            self,
            lines=[Line(number, cells[left : columns.stop]) for number, cells in lines],
            merged=tuple((rows, range(at.start - left, at.stop - left)) for rows, at in merged if at[0] in columns),
            indents={(number, at - left): indent for (number, at), indent in self.indents.items()},
            sums=frozenset((number, at - left) for number, at in self.sums),
        )


def clean_cell(cell: RawCell) -> RawCell:
    if not isinstance(cell, str):
        return cell
    text = cell.strip() if cell.isascii() else unicodedata.normalize("NFC", re.sub("[\xa0\u202f]", " ", cell)).strip()
    if text.startswith(("=", "'")) and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        return kept[1] or kept[2] or ""
    return text
