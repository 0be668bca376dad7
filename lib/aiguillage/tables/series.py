"""A column as a series in date order, so that the model never retypes one."""

from dataclasses import dataclass

from aiguillage.errors import TableError
from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.text import fold
from aiguillage.tables.dates import read_date
from aiguillage.tables.durations import read_duration
from aiguillage.tables.names import DATE_NAMES
from aiguillage.tables.second_readings import hidden_rows
from aiguillage.tables.table import Cell, Column, Table, name_words


@dataclass(frozen=True)
class Series:
    values: list[float]
    labels: list[str]
    """Each value's date; in a table with no dates, its row's name or number."""
    notes: list[str]
    """What was assumed or left out."""


def series_of(table: Table, column: Column) -> Series:
    if column.kind != "number":
        choices = ", ".join(measure.name for measure in table.measures) or "none"
        raise TableError(
            "Column '{name}' of '{name1}' holds no numbers. Columns that do: {choices}.",
            name=column.name,
            name1=table.name,
            choices=choices,
        )
    positions = table.computable(column, range(len(table.rows)))
    if (labels := _periods(table, positions)) is not None:
        # In a file that runs newest first, so do the rows of one day.
        if positions and labels[positions[0]] > labels[positions[-1]]:
            positions.reverse()
        positions.sort(key=labels.__getitem__)
    else:
        name = next((other.name for other in table.schema.values() if other.kind != "number"), "")
        labels = {position: str(table.rows[position].get(name) or position + 1) for position in positions}
    cells = (table.rows[position][column.name] for position in positions)
    values = [float((read_duration(cell) if column.is_duration else cell) or 0) for cell in cells]
    notes = [*table.remarks, *(doubt for doubt, _ in table.other_readings)]
    notes += [other.note for other in table.schema.values() if other.note]
    if visible := table.without_hidden_rows:
        notes.append(hidden_rows(table, int(visible.fetch(f"{len(table.rows)} - count(*)").rows[0][0] or 0)))
    if missing := len(table.rows) - len(positions):
        notes.append(column.left_out(missing, len(table.rows)))
    return Series(values, [labels[position] for position in positions], notes)


def month_number(cell: Cell) -> int | None:
    text = fold(str(cell)).rstrip(".")
    return int(text) if text.isdecimal() and 1 <= int(text) <= 12 else MONTHS.get(text)


def _periods(table: Table, positions: list[int]) -> dict[int, str] | None:
    """Each row's date, from a column of dates, else from one of years with any column of months."""
    dated = [column for column in table.schema.values() if column.kind == "date"]
    years = [column for column in table.schema.values() if column.role == "year"]
    if not dated and not years:
        return None
    column = next((column for column in dated if DATE_NAMES.intersection(name_words(column.name))), (dated + years)[0])
    labels = {position: str(table.rows[position][column.name]) for position in positions}
    if column.doubt and _in_order_either_way(list(labels.values())):
        return None
    for position in sorted(set(positions) - set(table.computable(column, positions))):
        raise TableError(
            "{source}, line {lines} has no date in column '{name}', so it has no place in a series. Date it, or remove "
            "it.",
            source=table.source,
            lines=table.lines[position],
            name=column.name,
        )
    month = next((name for name in table.schema if fold(name) in ("mois", "month")), None)
    if month and not dated:
        numbers = {position: month_number(table.rows[position][month]) for position in positions}
        if all(numbers.values()):
            return {position: f"{year}-{numbers[position]:02}" for position, year in labels.items()}
    return labels


def _in_order_either_way(cells: list[str]) -> bool:
    dates = [date for cell in cells if (date := read_date(cell))]
    readings = ([date.value(order) or "" for date in dates] for order in ("day", "month"))
    return len(dates) == len(cells) and all(days == sorted(days) for days in readings)
