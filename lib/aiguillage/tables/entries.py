"""The rows under a header, each seen as its labels and its figures."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

from aiguillage.language.text import fold
from aiguillage.tables.cells import YEAR, as_text, is_figure, is_part_of_a_year
from aiguillage.tables.dates import read_date
from aiguillage.tables.durations import read_duration
from aiguillage.tables.grids import Grid, Line, RawCell
from aiguillage.tables.names import DATE_NAMES, names_a_code, names_a_year, names_an_identifier
from aiguillage.tables.numbers import is_blank, read_number

HINT = re.compile(r"tota|\b(?:somme|sum|ensemble|cumul|tous|all|moyenne|average|mean)\b", re.IGNORECASE)
TOTAL_WORD = re.compile(r"(?i)\b(?:sous[- ]?|s/|sub[- ]?|grand )?tota(?:l|ux)\b")
_TOTAL = re.compile(rf"{TOTAL_WORD.pattern}.*|.+ (?:sub-?)?total")
_PLAIN_TOTAL = re.compile(rf"{TOTAL_WORD.pattern}(?: general| ht| ttc)? ?:?")
_OTHER_SUMMARY = re.compile(r"(?:somme|sum|ensemble|cumul|tous|all|moyenne|average|mean) ?:?")


@dataclass(eq=False, slots=True)
class Entry:
    at: int
    line: Line
    labels: dict[int, str]
    """By column."""
    figures: tuple[float, ...]
    """One for each column of measures, with 0 for an empty cell."""
    has_figures: bool
    section: int
    """Changes after an empty line, or one with no figure."""
    follows_a_gap: bool
    indent: int
    is_hidden: bool
    has_sum_formula: bool
    hint: int
    """The column of the cell that calls it a total, or -1. Total is also a company, and Somme a département."""

    @property
    def name(self) -> str:
        if self.hint >= 0:
            return as_text(self.line.cells[self.hint])
        words = [label for label in self.labels.values() if not read_date(label)]
        return " ".join(words[:2]) or next((as_text(cell) for cell in self.line.cells if cell != ""), "")

    @property
    def is_plainly_total(self) -> bool:
        return self.hint >= 0 and bool(_PLAIN_TOTAL.fullmatch(fold(self.name)))

    @property
    def dating(self) -> str:
        """How its labels place it in time, if they do."""
        return next(filter(None, map(_span_of, self.labels.values())), "")


@lru_cache(maxsize=4096)
def _span_of(label: str) -> str:
    if date := read_date(label):
        period = date.day_first or date.month_first or ""
        return "day" if len(period) > 7 else "quarter" if "Q" in period else "month"
    if is_part_of_a_year(label):
        return "quarter" if label[-1].isdigit() else "month"
    return "year" if YEAR.fullmatch(label) else ""


def entries_of(grid: Grid, names: list[str], body: list[Line], typed: set[int]) -> tuple[list[Entry], list[int]]:
    """And the columns of measures."""
    measures = [at for at in sorted(typed) if _holds_measures(names[at], at, [line.cells[at] for line in body[:200]])]
    readers = [(at, _reader({line.cells[at] for line in body[:2000]})) for at in measures]
    described = [at for at in range(len(names)) if at not in measures]
    hints, blank = cache(_calls_it_a_total), cache(is_blank)
    entries: list[Entry] = []
    for at, line in enumerate(body):
        number, cells = line
        figures = [read(cells[column]) for column, read in readers]
        labels = {column: as_text(cells[column]) for column in described if not blank(cells[column])}
        before = entries[-1] if entries else None
        follows_a_gap = before is not None and grid.is_gap(before.line, line)
        entries.append(
            Entry(
                at,
                line,
                labels,
                tuple(figure or 0.0 for figure in figures),
                figures.count(None) < len(figures),
                before.section + (follows_a_gap or not before.has_figures) if before else 0,
                follows_a_gap,
                grid.indents.get((number, next(iter(labels), 0)), 0),
                number in grid.hidden,
                bool(grid.sums) and any((number, column) in grid.sums for column in measures),
                next((column for column, cell in enumerate(cells) if hints(cell)), -1),
            )
        )
    return entries, measures


def _holds_measures(name: str, position: int, cells: Sequence[RawCell]) -> bool:
    figures = [as_text(cell) for cell in cells if is_figure(cell)]
    if 2 * len(figures) < sum(not is_blank(cell) for cell in cells) and any(map(read_date, cells)):
        return False
    if not all(map(str.isdecimal, figures)):
        return True
    is_dated = fold(name) in DATE_NAMES or (names_a_year(name) and all(map(YEAR.fullmatch, figures)))
    steps = {int(later) - int(earlier) for earlier, later in pairwise(["0", *figures])}
    numbers_rows = position == 0 and len(figures) > 2 and steps <= {0, 1} and figures[-1] != "1"
    is_code = names_a_code(name) or (name and names_an_identifier(name)) or any(it[0] == "0" != it for it in figures)
    return not (is_dated or numbers_rows or is_code)


def _reader(cells: set[RawCell]) -> Callable[[RawCell], float | None]:
    """With nothing to tell, "1,250" is read as thousands: a total then agrees with its rows either way."""
    numbers = [number for cell in cells if (number := read_number(cell))]
    mark = next((number.mark for number in numbers if number.mark), "")

    @cache
    def read(cell: RawCell) -> float | None:
        if (hours := read_duration(cell)) is not None or not (number := read_number(cell)):
            return hours
        return number.value(mark or ("." if "," in str(cell) else ","))

    return read


def _calls_it_a_total(cell: RawCell) -> bool:
    if not (isinstance(cell, str) and len(cell) < 60 and HINT.search(cell)):
        return False
    return bool(_TOTAL.fullmatch(fold(cell)) or _OTHER_SUMMARY.fullmatch(fold(cell)))
