"""Types each column. One cell rarely says what "1,250" or "01/02/2024" means; its column or its file often does."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from aiguillage.messages import msg
from aiguillage.tables.cells import as_text, is_value
from aiguillage.tables.dates import DateReadings, from_number, read_date
from aiguillage.tables.durations import read_duration
from aiguillage.tables.grids import Grid, Line, RawCell
from aiguillage.tables.layout import Layout
from aiguillage.tables.names import DATE_NAMES, names_a_code, names_a_time_of_day, names_a_year, names_an_identifier
from aiguillage.tables.numbers import Readings, is_blank, is_withheld, read_number, replaces_a_number
from aiguillage.tables.table import FIRST_DOUBT, HIDDEN, UNCOUNTED, Cell, Column, Row, name_words

# Leading zeros, a dialling prefix, or more digits than a float keeps.
_CODE = re.compile(r"0\d+|\+\d{9,}|\d{16,}")
_HABITUAL_MARKS = {";": {","}, ",": {"."}, "\t": {"."}, "|": {"."}, "": {"."}}

Typed = tuple[Column, Mapping[RawCell, Cell]]
"""A column, and what each of its cells means."""


class Tally(NamedTuple):
    """How often each cell of a column occurs, and the line where it first does."""

    counts: Mapping[RawCell, int]
    lines: Mapping[RawCell, int]


class Sheet(NamedTuple):
    source: str
    schema: dict[str, Column]
    rows: list[Row]
    lines: list[int]
    warnings: list[str]
    doubts: list[str]
    flags: list[int]
    uncounted: list[tuple[int, int, Row]]
    """The rows that only another reading counts, each after its line and its flags."""


@dataclass
class _Draft:
    """A column's distinct cells, each with the line where it first appears, and what they may mean."""

    name: str
    unit: str
    lines: dict[RawCell, int]
    numbers: dict[RawCell, Readings]
    dates: dict[RawCell, DateReadings]
    durations: Collection[RawCell] = ()

    @property
    def marks(self) -> set[str]:
        return {number.mark for number in self.numbers.values()} - {""}

    @property
    def orders(self) -> set[str]:
        return {date.order for date in self.dates.values()} - {""}


def build_table(grid: Grid, layout: Layout, *, french: bool) -> Sheet:
    others = [(line, FIRST_DOUBT << at) for at, doubt in enumerate(layout.doubts) for line in doubt.instead]
    every = [*layout.body, *(line for line, _ in others)]
    tallies = []
    for index in range(len(layout.names)):
        lines = {line.cells[index]: line.number for line in reversed(every)}
        counts = Counter(line.cells[index] for line in layout.body)
        tallies.append(Tally({**counts, **dict.fromkeys(lines.keys() - counts.keys(), 0)}, lines))
    typed = type_columns(grid, layout, tallies, french=french)

    def row_of(line: Line) -> Row:
        return {column.name: values.get(cell) for (column, values), cell in zip(typed, line.cells, strict=True)}

    flags = {line.number: HIDDEN * (line.number in grid.hidden) for line in layout.body}
    for at, doubt in enumerate(layout.doubts):
        flags |= {number: flags[number] | FIRST_DOUBT << at for number in doubt.without}
    return Sheet(
        grid.source,
        {column.name: column for column, _ in typed},
        list(map(row_of, layout.body)),
        list(flags),
        [*layout.warnings, *_merged(grid)],
        [doubt.message for doubt in layout.doubts],
        list(flags.values()),
        [(line.number, UNCOUNTED | bit, row_of(line)) for line, bit in others],
    )


def _merged(grid: Grid) -> list[str]:
    """A price merged down two rows is that of each, but an amount was perhaps paid once for both."""
    cells = {line.number: line.cells for line in grid.lines} if grid.merged else {}
    figures = (
        rows[0]
        for rows, at in grid.merged
        if len(rows) > 1 and any(map(read_number, cells.get(rows[0], [])[at[0] : at[0] + 1]))
    )
    return [
        msg(
            "{source}, line {line}: a figure is merged over several rows. A sum counts it in each.",
            source=grid.source,
            line=line,
        )
        for line in figures
    ][:1]


def type_columns(grid: Grid, layout: Layout, tallies: list[Tally], *, french: bool) -> list[Typed]:
    drafts = list(map(_draft, layout.names, layout.units, tallies))
    marks = {mark for draft in drafts for mark in draft.marks}
    orders = {order for draft in drafts for order in draft.orders}
    day_first = french or grid.separator == ";" or marks == {","}
    typed = [
        _as_dates(grid.source, draft, orders, day_first)
        if draft.dates
        else _as_numbers(grid, draft, marks)
        if draft.numbers
        else _as_durations(grid, draft)
        if draft.durations
        else (Column(draft.name, "text"), _as_typed(draft))
        for draft in drafts
    ]
    for index in layout.running:
        column, meanings = typed[index]
        note = msg(
            "{source}: '{name}' is a running total, so its figures do not add up.", source=grid.source, name=column.name
        )
        typed[index] = replace(column, note=note), meanings
    return typed


def _draft(name: str, unit: str, tally: Tally) -> _Draft:
    counts, lines = tally
    draft = _Draft(name, unit, {cell: lines[cell] for cell in counts if not is_blank(cell)}, {}, {})
    with_digits = [cell for cell in draft.lines if not isinstance(cell, str) or re.search(r"\d", cell)]
    # A spread sample spares a long column of names from being tried, cell by cell, as numbers and as dates.
    if not any(map(is_value, sample := with_digits[:: len(with_digits) // 200 + 1])):
        return draft
    present = sum(counts[cell] for cell in draft.lines if not (is_withheld(cell) or replaces_a_number(cell)))
    # "7 h" and "45 min" are plain numbers with a unit, until a cell such as "7h30" comes among them.
    if any(read_duration(cell) is not None and not read_number(cell) for cell in sample):
        hours = {cell: length for cell in with_digits if (length := read_duration(cell)) is not None}
        if 2 * sum(counts[cell] for cell in hours) >= present > 0:
            are_clock_times = names_a_time_of_day(name) and all(0 <= length <= 24 for length in hours.values())
            draft.durations = () if are_clock_times else hours
            return draft
    numbers = {cell: number for cell in with_digits if (number := read_number(cell))}
    dates = {cell: date for cell in with_digits if cell not in numbers and (date := read_date(cell))}
    words = name_words(name)
    if (words and words[0] in DATE_NAMES - {"mois", "month"}) or words[-1:] == ("date",):
        serials = {cell: from_number(number.value(".") or 0) for cell, number in numbers.items()}
        if all(serials.values()):
            dates |= {cell: DateReadings(day, day) for cell, day in serials.items()}
    if 2 * sum(counts[cell] for cell in dates) >= present > 0:
        draft.dates = dates
    elif 2 * sum(counts[cell] for cell in numbers) >= present > 0 and not _holds_codes(name, numbers):
        draft.numbers = numbers
    return draft


def _holds_codes(name: str, numbers: dict[RawCell, Readings]) -> bool:
    texts = list(map(as_text, numbers))
    if any(isinstance(cell, str) and _CODE.fullmatch(cell) for cell in numbers):
        return True
    # Codes are digits of one length, less the zero that a spreadsheet dropped. Prices have cents, or many lengths.
    lengths = {len(text.replace(" ", "")) for text in texts}
    are_alike = all(re.fullmatch(r"\d[\d ]*", text) for text in texts) and max(lengths) - min(lengths) < 2
    # Words after "CP" may make it any column, so its figures must look more like postcodes than like prices.
    is_vague = len(name_words(name)) > 1 and not names_an_identifier(name)
    are_prices = is_vague and (max(lengths) < 5 or all(text.endswith("0") for text in texts))
    return names_a_code(name) and are_alike and min(lengths) > 3 and not are_prices


def _as_durations(grid: Grid, draft: _Draft) -> Typed:
    parts = {str(cell).count(":") for cell in draft.durations}
    note = msg(
        "{source}: in column '{name}', a time with no seconds was read as hours and minutes.",
        source=grid.source,
        name=draft.name,
    )
    column = Column(draft.name, "number", "measure", is_duration=True, note=note * (parts >= {1, 2} and not grid.sheet))
    return column, {cell: "0:00" if as_text(cell) == "0" else text for cell, text in _leftovers(draft).items()}


def _as_typed(draft: _Draft) -> dict[RawCell, Cell]:
    return {cell: as_text(cell) for cell in draft.lines}


def _leftovers(draft: _Draft) -> dict[RawCell, Cell]:
    """Cells such as "sur devis" stay as typed in a column of numbers or dates."""
    others = (cell for cell in draft.lines if cell not in draft.numbers and cell not in draft.dates)
    return {cell: as_text(cell) for cell in others if not is_withheld(cell)}


def _as_numbers(grid: Grid, draft: _Draft, file_marks: set[str]) -> Typed:
    units = {number.unit.lower(): number.unit for number in draft.numbers.values() if number.unit}
    column = Column(draft.name, "number", "measure", next(iter(units.values()), draft.unit))
    # "5 %" beside "0.05" is two scales, whereas "5 €" beside "7" is only a sign left out.
    bare = any(not number.unit and number.with_point != 0 for number in draft.numbers.values())
    if len(units) > 1 or ("%" in units and bare):
        mixed = " and ".join([*units.values(), *["plain numbers"] * (len(units) == 1)])
        doubt = msg(
            "{source}: column '{name}' mixes {mixed}. Write all its values in one unit.",
            source=grid.source,
            name=draft.name,
            mixed=mixed,
        )
        return replace(column, unit="", doubt=doubt), _as_typed(draft)
    marks = draft.marks or file_marks
    for cell, number in draft.numbers.items():
        # With no other sign, "1.250" is plain CSV, and "1,250" is what a file with semicolons has them for.
        habit = {mark for mark in _HABITUAL_MARKS.get(grid.separator, ()) if mark in str(cell)}
        if number.ambiguous and len(marks := marks or habit) != 1:
            low, high = sorted((number.with_point or 0, number.with_comma or 0), key=abs)
            doubt = msg(
                "{source}, line {lines}: '{cell}' in column '{name}' could be {low} or {high}. Save the column without "
                "thousands separators, or with two decimals.",
                source=grid.source,
                lines=draft.lines[cell],
                cell=cell,
                name=draft.name,
                low=low,
                high=high,
            )
            return replace(column, unit="", doubt=doubt), _as_typed(draft)
    mark = next(iter(marks), ".")
    values = {cell: number.value(mark) for cell, number in draft.numbers.items()}
    if not column.unit and all(isinstance(value, int) for value in values.values()):
        if names_a_year(draft.name) and all(1000 <= (value or 0) <= 2200 for value in values.values()):
            column = replace(column, role="year")
        elif names_an_identifier(draft.name):
            column = replace(column, role="identifier")
    return column, {**_leftovers(draft), **values}


def _as_dates(source: str, draft: _Draft, file_orders: set[str], day_first: bool) -> Typed:
    orders = draft.orders or file_orders
    column = Column(draft.name, "date", month_first=orders == {"month"})
    unclear = next((cell for cell, date in draft.dates.items() if date.ambiguous), None)
    if unclear is not None and len(orders) != 1:
        place = msg(
            "{source}, line {lines}: '{unclear}' in column '{name}'",
            source=source,
            lines=draft.lines[unclear],
            unclear=unclear,
            name=draft.name,
        )
        one, other = draft.dates[unclear]
        if orders or not day_first:
            cure = "" if orders else msg(", or set 'language: fr' in theme.yaml to read the day first")
            doubt = msg(
                "{place} could be {one} or {other}. Write the dates as YYYY-MM-DD{cure}.",
                place=place,
                one=one,
                other=other,
                cure=cure,
            )
            return replace(column, doubt=doubt), _as_typed(draft)
        column = replace(column, note=msg("{place} was read day first, as {one}.", place=place, one=one))
    order = "month" if column.month_first else "day"
    return column, {**_leftovers(draft), **{cell: date.value(order) for cell, date in draft.dates.items()}}
