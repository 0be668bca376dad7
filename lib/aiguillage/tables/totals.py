"""Tells a row of totals from an ordinary one: Total is also a company, and Somme a département."""

import math
import re

from aiguillage.language.text import fold
from aiguillage.tables.grids import Line
from aiguillage.tables.numbers import is_blank, read_number

_TOTAL = re.compile(r"(?:sous[- ]?|sub[- ]?|grand )?tota(?:l|ux)\b.*|.+ total")
_PLAIN_TOTAL = re.compile(r"(?:sous[- ]?|sub[- ]?|grand )?tota(?:l|ux)(?: general| ht| ttc)? ?:?")
_OTHER_SUMMARY = re.compile(r"(?:somme|sum|ensemble|cumul|tous|all|moyenne|average|mean) ?:?")
HINT = re.compile(r"tota|\b(?:somme|sum|ensemble|cumul|tous|all|moyenne|average|mean)\b", re.IGNORECASE)
# A supplier named Total on many rows of a long file must not have each of them checked against all those above.
_LONGEST_SECTION = 300


def without_totals(source: str, body: list[Line], typed: set[int]) -> tuple[list[Line], list[str]]:
    """The ordinary rows, and a warning for each row whose nature the figures do not settle."""
    texts = {index for line in body[:20] for index, cell in enumerate(line.cells) if cell != ""} - typed
    kept: list[Line] = []
    warnings: list[str] = []
    section = 0
    for line in body:
        last = line is body[-1]
        place = _label_place(line)
        described = any(not is_blank(line.cells[index]) for index in texts - {place}) if last or place >= 0 else True
        label = fold(str(line.cells[place])) if place >= 0 else ""
        # An ordinary row would have its other descriptions, and no word in a column of dates or numbers.
        bare = not described and (place in typed or len(texts) > 1)
        if place < 0:
            unlabelled = last and not described and line.cells[0] == "" != body[0].cells[0]
            summary = unlabelled and len(kept) > 1 and _adds_up(line, kept, typed)
        elif not kept:
            summary = not described and len(body) > 2 and _adds_up(line, body[1:], typed)
        elif described:
            figures = {max((index for index in typed if read_number(line.cells[index])), default=0)}
            checkable = (section > 0 or len(kept) > 1) and (last or len(kept) - section < _LONGEST_SECTION)
            summary = checkable and _closes(line, kept, section, figures)
        elif _OTHER_SUMMARY.fullmatch(label):
            sums_up = _closes(line, kept, section, typed) or _adds_up(line, kept, typed, divisor=len(kept))
            summary = place in typed or (len(kept) > 1 and sums_up)
        else:
            summary = bare or ((last or len(kept) - section < _LONGEST_SECTION) and _closes(line, kept, section, typed))
            if not summary and typed and _PLAIN_TOTAL.fullmatch(label) and len(warnings) < 3:
                summary = last
                warnings.append(
                    f"{source}, line {line.number}: '{line.cells[place]}' is not the sum of the rows above it, and was "
                    f"{'left out as a total' if last else 'kept as a row'}. If that is wrong, rename or remove it."
                )
        if summary:
            section = len(kept)
        else:
            kept.append(line)
    return kept, warnings


def _label_place(line: Line) -> int:
    """The cell that calls this row a total, or -1."""
    for index, cell in enumerate(line.cells):
        hinted = isinstance(cell, str) and len(cell) < 60 and HINT.search(cell)
        if hinted and (_TOTAL.fullmatch(fold(str(cell))) or _OTHER_SUMMARY.fullmatch(fold(str(cell)))):
            return index
    return -1


def _closes(line: Line, kept: list[Line], section: int, columns: set[int]) -> bool:
    """Whether the line adds up the rows since the last subtotal, or all of them."""
    return _adds_up(line, kept[section:], columns) or (0 < section == len(kept) and _adds_up(line, kept, columns))


def _adds_up(line: Line, rows: list[Line], columns: set[int], divisor: int = 1) -> bool:
    for index in columns:
        if not (stated := read_number(line.cells[index])):
            continue
        cells = [number for row in rows if (number := read_number(row.cells[index]))]
        for mark in ".,":
            total = math.fsum(cell.value(mark) or 0 for cell in cells) / divisor
            if total and math.isclose(total, stated.value(mark) or 0, rel_tol=1e-9, abs_tol=0.011):
                return True
    return False
