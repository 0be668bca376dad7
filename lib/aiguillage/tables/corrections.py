"""What the owner says of a sheet's lines. They are known by their words, so that it holds for the next export."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from typing import Literal

from aiguillage.language.calendar_words import FULL_MONTHS
from aiguillage.language.text import fold
from aiguillage.tables.cells import as_text, filled, is_figure, is_part_of_a_year, is_value
from aiguillage.tables.grids import Line
from aiguillage.theme.strict_yaml import Strict

Role = Literal["header", "data", "total", "group", "balance", "left_out", "unreadable"]
NO_LABEL = "(no label)"
_CHANGING = re.compile(rf"(?i)\d+|\b(?:{'|'.join(FULL_MONTHS)})\b")


class Correction(Strict):
    header: str = ""
    """The words of the line that names the columns. The correction holds for any sheet that has this line."""
    files: str = "*"
    data: tuple[str, ...] = ()
    totals: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    repeat_labels: bool | None = None
    """Whether an empty cell of the first columns stands for the label above it."""


def header_words(line: Line) -> str:
    """Without its periods, which change from one export to the next."""
    return " | ".join(as_text(cell) for cell in filled(line) if not is_value(cell) and not is_part_of_a_year(cell))


def row_words(line: Line) -> str:
    return " | ".join(_CHANGING.sub("#", as_text(cell)) for cell in filled(line) if not is_figure(cell)) or NO_LABEL


def whole_row(line: Line) -> str:
    return " | ".join(map(as_text, filled(line)))


def for_file(corrections: Sequence[Correction], file: str) -> tuple[Correction, ...]:
    return tuple(one for one in corrections if fnmatch(fold(file), fold(one.files)))


@dataclass(frozen=True)
class Said:
    """The corrections that hold for one grid."""

    roles: dict[int, Role]
    """By line."""
    repeat_labels: bool | None = None
    names_rows: bool = False


def said_of(lines: Sequence[Line], corrections: Sequence[Correction]) -> Said:
    roles: dict[int, Role] = {}
    named: dict[str, Role] = {}
    repeat = None
    for one in corrections:
        first = one.header.partition(" | ")[0]
        headers = [line.number for line in lines if first and first in line.cells and header_words(line) == one.header]
        if headers or not one.header:
            roles |= dict.fromkeys(headers, "header")
            listed: dict[Role, tuple[str, ...]] = {"total": one.totals, "left_out": one.left_out, "data": one.data}
            named |= {fold(words): role for role, rows in listed.items() for words in rows}
            repeat = repeat if one.repeat_labels is None else one.repeat_labels
    for line in lines if named else ():
        if role := named.get(fold(whole_row(line))) or named.get(fold(row_words(line))):
            roles[line.number] = role
    return Said(roles, repeat, bool(named))
