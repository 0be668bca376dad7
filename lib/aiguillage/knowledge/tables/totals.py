"""Tells a row of totals from an ordinary one: Total is also a company, and Somme a département."""

import math
import re

from aiguillage.knowledge.tables.grids import Line
from aiguillage.knowledge.tables.numbers import is_blank, read_number
from aiguillage.text import fold

_TOTAL = re.compile(r"(?:sous[- ]?|sub[- ]?|grand )?tota(?:l|ux)\b.*|.+ total")
_PLAIN_TOTAL = re.compile(r"(?:sous[- ]?|sub[- ]?|grand )?tota(?:l|ux)(?: general| ht| ttc)? ?:?")
_OTHER_SUMMARY = re.compile(r"(?:somme|sum|ensemble|cumul|tous|all|moyenne|average|mean) ?:?")
_MAY_BE_SUMMARY = re.compile(r"tota|somme|sum|ensemble|cumul|tous|all|moyenne|average|mean", re.IGNORECASE)


def without_totals(source: str, body: list[Line], typed: set[int]) -> tuple[list[Line], list[str]]:
    """The ordinary rows, and a warning for each row whose nature the figures do not settle."""
    text_columns = {index for line in body[:3] for index, cell in enumerate(line.cells) if cell != ""} - typed
    kept: list[Line] = []
    warnings, section = [], 0
    for line in body:
        last = line is body[-1]
        place, label = next((index, cell) for index, cell in enumerate(line.cells) if not is_blank(cell))
        if not kept or not (last or (isinstance(label, str) and _MAY_BE_SUMMARY.search(label))):
            kept.append(line)
            continue
        name = fold(str(label))
        described = any(not is_blank(line.cells[index]) for index in text_columns - {place})
        # An ordinary row would have its other descriptions, and no word in a column of dates or numbers.
        bare = not described and (place in typed or len(text_columns) > 1)
        unlabelled = place in typed and not described and any(kept[-1].cells[:place])
        if not (unlabelled or _TOTAL.fullmatch(name) or _OTHER_SUMMARY.fullmatch(name)):
            kept.append(line)
            continue
        adds_up = _adds_up(line, kept[section:], typed) or (section > 0 and _adds_up(line, kept, typed))
        if _TOTAL.fullmatch(name):
            plain = bool(_PLAIN_TOTAL.fullmatch(name))
            summary = not described and (adds_up or bare or (plain and last))
            if plain and not described and not (adds_up or bare):
                fate = "left out as a total" if summary else "kept as an ordinary row"
                warnings.append(
                    f"{source}, line {line.number}: '{label}' is not the sum of the rows above it, and was {fate}. "
                    "If that is wrong, rename or remove it."
                )
        elif _OTHER_SUMMARY.fullmatch(name):
            summary = not described and (place in typed or (adds_up and len(kept) > 1) or _averages(line, kept, typed))
        else:
            summary = adds_up and len(kept) > 1
        if summary:
            section = len(kept)
        else:
            kept.append(line)
    return kept, warnings


def _adds_up(line: Line, rows: list[Line], typed: set[int], divisor: int = 1) -> bool:
    for index in typed:
        if not (stated := read_number(line.cells[index])):
            continue
        cells = [number for row in rows if (number := read_number(row.cells[index]))]
        for mark in ".,":
            total = math.fsum(cell.value(mark) or 0 for cell in cells) / divisor
            if total and math.isclose(total, stated.value(mark) or 0, rel_tol=1e-9, abs_tol=0.011):
                return True
    return False


def _averages(line: Line, rows: list[Line], typed: set[int]) -> bool:
    return len(rows) > 1 and _adds_up(line, rows, typed, len(rows))
