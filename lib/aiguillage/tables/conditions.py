"""The `where` of a query, in the forms that people and small models write it."""

import json
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.text import fold
from aiguillage.tables.dates import read_date
from aiguillage.tables.numbers import Number, is_blank, read_number
from aiguillage.tables.table import Cell, Column, Table

_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_SPELLINGS = {
    "=": "= == eq equals is in",
    "!=": "!= <> ≠ ne neq not",
    ">": "> gt after",
    ">=": ">= ≥ gte ge min from",
    "<": "< lt before",
    "<=": "<= ≤ lte le max to",
    "contains": "contains ~ like contient",
    "between": "between",
}
_OPERATORS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_SIGN = r"[<>!=]=|<>|[<>=≥≤≠~]"
_AND = re.compile(r" (?:and|et|&&?) ", re.IGNORECASE)
_RANGE = re.compile(r"(?:between|entre) (.+) (?:and|et) (.+)|(.+?) ?\.\. ?(.+)", re.IGNORECASE)


def select(table: Table, where: Any, notes: list[str]) -> list[int]:
    """The positions of the rows that meet every condition. What was assumed on the way is added to `notes`."""
    kept = set(range(len(table.rows)))
    for name, wanted in _conditions(where):
        if name not in table.schema and (signed := re.fullmatch(rf"(.+?)(?: ?({_SIGN})|__([a-z]+))", name)):
            name, wanted = signed[1], {signed[2] or signed[3]: wanted}
        column = table.column(name)
        notes += [column.note] if column.note else []
        for sign, value in _tests(table, column, wanted):
            kept &= _matching(table, column, sign, value, notes)
    return sorted(kept)


def comparable(cell: Cell) -> str:
    """The form in which texts are equal: "Livré." is "livre"."""
    return fold(str(cell)).removesuffix(".")


def natural_order(cell: Cell) -> list[Any]:
    """Sorts A2 before A10."""
    parts = re.split(r"([0-9]{1,30})", comparable(cell))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _conditions(where: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(where, Mapping):
        yield from ((str(name), wanted) for name, wanted in where.items())
    elif isinstance(where, list):
        for item in where:
            yield from _conditions(item)
    elif isinstance(where, str) and where.lstrip().startswith("{"):
        try:
            yield from _conditions(json.loads(where))
        except ValueError:
            raise _unreadable(where) from None
    elif where:
        for part in _AND.split(str(where)):
            found = re.fullmatch(rf"(.+?) ?({_SIGN}|:) ?(.+)", part.strip())
            if not found or re.search(rf" (?:or|ou) .*(?:{_SIGN})", found[3], re.IGNORECASE):
                raise _unreadable(where)
            yield found[1], {found[2].replace(":", "="): found[3].strip("'\"")}


def _unreadable(where: Any) -> TableError:
    return TableError(f"""Cannot read the filter {where!r}. Write it as {{"column": "value", "other": ">10"}}.""")


def _tests(table: Table, column: Column, wanted: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(wanted, Mapping):
        for spelling, value in wanted.items():
            sign = _OPERATORS.get(str(spelling).lower().lstrip("$"))
            if sign is None:
                raise TableError(f"'{spelling}' is not a comparison. {did_you_mean(str(spelling), _SPELLINGS)}")
            if sign != "between":
                yield sign, value
            elif isinstance(value, list) and len(value) == 2:
                yield from zip((">=", "<="), value, strict=True)
            else:
                raise TableError("'between' takes two values, as in [10, 20].")
    elif not isinstance(wanted, str):
        yield "=", wanted
    elif column.kind != "text" and (bounds := _RANGE.fullmatch(wanted.strip())):
        yield from zip((">=", "<="), filter(None, bounds.groups()), strict=True)
    # A cell may itself read "<18 ans".
    elif re.match(rf"\s*(?:{_SIGN})", wanted) and not _same_text(table, column, wanted):
        for part in re.split(r"(?: and | et |[,;]? )(?=[<>≥≤])", wanted.strip()):
            found = re.fullmatch(rf"({_SIGN}) ?(.*)", part, re.DOTALL)
            if found is None:
                raise _unreadable(wanted)
            yield _OPERATORS[found[1]], found[2]
    else:
        yield "=", wanted


def _matching(table: Table, column: Column, sign: str, value: Any, notes: list[str]) -> set[int]:
    everything = range(len(table.rows))
    cells = [row[column.name] for row in table.rows]
    if sign == "!=":
        return set(everything) - _matching(table, column, "=", value, notes)
    if isinstance(value, list):
        return set().union(*(_matching(table, column, sign, item, notes) for item in value))
    if sign == "=" and (value is None or is_blank(str(value))):
        return {position for position in everything if cells[position] is None}
    if sign == "contains":
        part = fold(str(value)).strip("%*")
        return {position for position, cell in enumerate(cells) if cell is not None and part in fold(str(cell))}
    if sign == "=" and column.kind == "text":
        return _same_text(table, column, value) or _nearly_same_text(table, column, value, notes)
    # What was left as typed in a column of numbers or dates is found by its text.
    as_typed = sign == "=" and (column.doubt or not re.search(r"\d", str(value)))
    if as_typed and (same := _same_text(table, column, value)):
        return same
    usable = table.computable(column, everything)
    compare = _COMPARE[sign]
    if column.kind == "number":
        number = _number(column, value)
        return {position for position in usable if compare(cells[position], number)}
    if column.kind == "text":
        return {position for position in usable if compare(natural_order(cells[position]), natural_order(value))}
    if sign == "=" and (month := MONTHS.get(fold(str(value)))):
        return {position for position in usable if str(cells[position])[5:7] == f"{month:02}"}
    period = _period(column, value)
    return {position for position in usable if compare(_at_precision(str(cells[position]), period), period)}


def _same_text(table: Table, column: Column, value: Any) -> set[int]:
    """Accents count only where they tell two values apart, as in "pâte" and "pâté"."""
    cells = {row[column.name] for row in table.rows} - {None}
    wanted = comparable(value)
    same = {cell for cell in cells if comparable(cell) == wanted}
    if len({str(cell).casefold().removesuffix(".") for cell in same if not str(cell).isascii()}) > 1:
        same = {cell for cell in same if str(cell).casefold() == str(value).casefold()} or same
    return {position for position, row in enumerate(table.rows) if row[column.name] in same}


def _nearly_same_text(table: Table, column: Column, value: Any, notes: list[str]) -> set[int]:
    """ "Aubrac" for "vélo Aubrac", or the number 7 for the code 007, when only one value can be meant."""
    cells = {comparable(cell): str(cell) for row in table.rows if (cell := row[column.name]) is not None}
    if isinstance(value, int | float):
        meant = [cell for cell in cells.values() if cell.isdecimal() and float(cell) == value]
    else:
        words = set(re.findall(r"\w+", comparable(value)))
        meant = [cell for plain, cell in cells.items() if words and words <= set(re.findall(r"\w+", plain))]
    if len(meant) == 1:
        notes.append(f"'{value}' was taken to mean '{meant[0]}'.")
        return _same_text(table, column, meant[0])
    closest = meant[:5] or [cells[plain] for plain in _closest(comparable(value), list(cells))]
    notes.append(f"No {column.name} is '{value}'." + (f" Closest: {', '.join(closest)}." if closest else ""))
    return set()


def _closest(text: str, choices: list[str]) -> list[str]:
    from rapidfuzz import fuzz, process

    return [choice for choice, _, _ in process.extract(text, choices, scorer=fuzz.ratio, limit=3, score_cutoff=60)]


def _number(column: Column, value: Any) -> Number | None:
    number = read_number(value if isinstance(value, int | float) else str(value).strip())
    if number is None:
        raise TableError(f"Column '{column.name}' holds numbers, and {value!r} is not one. Write 10, '>10' or '5..10'.")
    if number.ambiguous and "," in str(value):
        raise TableError(f"'{value}' could be {number.with_comma} or {number.with_point}. Write one of those.")
    if number.unit and column.unit and number.unit.lower() not in column.unit.lower().split():
        raise TableError(f"Column '{column.name}' is in {column.unit}, not {number.unit}. Convert {value!r} first.")
    return number.value(".")


def _period(column: Column, value: Any) -> str:
    text = str(value).strip().rstrip("*%-")
    if re.fullmatch(r"\d{4}", text):
        return text
    if (date := read_date(text)) and (period := date.value("month" if column.month_first else "day")):
        return period
    raise TableError(
        f"Column '{column.name}' holds dates, and {value!r} is not one. Write 2024, 2024-03 or 2024-03-15."
    )


def _at_precision(cell: str, period: str) -> str:
    """The cell's year, quarter, month or day, to match `period`. A month counts as its first day."""
    if "Q" in cell:
        cell = f"{cell[:5]}{int(cell[6]) * 3 - 2:02}"
    if "Q" in period:
        return f"{cell[:5]}Q{(int(cell[5:7]) + 2) // 3}"
    return (cell + "0000-01-01 00:00:00"[len(cell) :])[: len(period)]
