"""A grid of cells, before anything is known about headers or types."""

import re
import unicodedata
from dataclasses import dataclass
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


def clean_cell(cell: RawCell) -> RawCell:
    if not isinstance(cell, str):
        return cell
    text = cell.strip() if cell.isascii() else unicodedata.normalize("NFC", re.sub("[\xa0\u202f]", " ", cell)).strip()
    if text.startswith(("=", "'")) and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        return kept[1] or kept[2] or ""
    return text
