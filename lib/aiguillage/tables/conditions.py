"""The `where` of table_tool, from the forms that people and small models write to SQL."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.tables.database import literal, quoted
from aiguillage.tables.dates import first_moment, read_date
from aiguillage.tables.durations import read_duration
from aiguillage.tables.numbers import Number, is_blank, read_number
from aiguillage.tables.table import Cell, Column, Table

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
_PRECISIONS = {4: "year", 7: "month", 10: "day", 16: "minute", 19: "second"}
_SIGN = r"[<>!=]=|<>|[<>=≥≤≠~]"
_AND = re.compile(r" (?:and|et|&&?) ", re.IGNORECASE)
_RANGE = re.compile(r"(?:between|entre) (.+) (?:and|et) (.+)|(.+?) ?\.\. ?(.+)", re.IGNORECASE)


def tests_sql(table: Table, column: Column, name: str, wanted: Any, notes: list[str]) -> list[str]:
    """`name` is the column's in a view. What was assumed on the way is added to `notes`."""
    return [_test_sql(table, column, name, sign, value, notes) for sign, value in _tests(table, column, wanted)]


def columns_in(table: Table, where: Any) -> list[tuple[Column, Any]]:
    """Each column of a filter, with what is wanted of it."""
    found = []
    for name, wanted in _conditions(where):
        if name not in table.schema and (signed := re.fullmatch(rf"(.+?)(?: ?({_SIGN})|__([a-z]+))", name)):
            name, wanted = signed[1], {signed[2] or signed[3]: wanted}
        found.append((table.column(name), wanted))
    return found


def comparable(cell: Cell) -> str:
    """The form in which texts are equal: "Livré." is "livre"."""
    return fold(str(cell)).removesuffix(".")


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
    return TableError(
        'Cannot read the filter {where}. Write it as {"column": "value", "other": ">10"}.', where=repr(where)
    )


def _tests(table: Table, column: Column, wanted: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(wanted, Mapping):
        for spelling, value in wanted.items():
            sign = _OPERATORS.get(str(spelling).lower().lstrip("$"))
            if sign is None:
                raise TableError(
                    "'{spelling}' is not a comparison. {hint}",
                    spelling=spelling,
                    hint=did_you_mean(str(spelling), _SPELLINGS),
                )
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
    elif re.match(rf"\s*(?:{_SIGN})", wanted) and not spellings(table, column, wanted):
        for part in re.split(r"(?: and | et |[,;]? )(?=[<>≥≤])", wanted.strip()):
            found = re.fullmatch(rf"({_SIGN}) ?(.*)", part, re.DOTALL)
            if found is None:
                raise _unreadable(wanted)
            yield _OPERATORS[found[1]], found[2]
    else:
        yield "=", wanted


def _test_sql(table: Table, column: Column, name: str, sign: str, value: Any, notes: list[str]) -> str:
    if sign == "!=":
        return f"({_test_sql(table, column, name, '=', value, notes)}) IS NOT TRUE"
    values = value if isinstance(value, list) else [value]
    if sign == "=" and column.kind == "text" and not any(it is None or is_blank(str(it)) for it in values):
        return _is_one_of(table, column, name, values, notes)
    if isinstance(value, list):
        return f"({' OR '.join(_test_sql(table, column, name, sign, item, notes) for item in value) or 'false'})"
    if sign == "=" and (value is None or is_blank(str(value))):
        return f"{shown_sql(column, name)} IS NULL"
    if sign == "contains":
        return _contains(table, column, name, fold(str(value)).strip("%*"))
    # What was left as typed in a column of numbers or dates is found by its text.
    as_typed = sign == "=" and (column.doubt or not re.search(r"\d", str(value))) and column.has_typed_cells
    if as_typed and (same := spellings(table, column, value)):
        return one_of(name if column.doubt else quoted(f"#{name}#"), same)
    table.check_computable(column)
    if column.is_duration:  # to the second
        return f"round({name}, 4) {sign} {round(_number(column, value) or 0, 4)}"
    if column.kind == "number":
        return f"{name} {sign} {_number(column, value)}"
    if column.kind == "text":
        return f"natural_order({name}) {sign} natural_order({literal(str(value))})"
    if sign == "=" and (month := MONTHS.get(fold(str(value)))):
        return f"month({name}) = {month}"
    period = _period(column, value)
    unit = "quarter" if "Q" in period else _PRECISIONS[len(period)]
    return f"date_trunc('{unit}', {name}) {sign} {literal(first_moment(period))}"


def _is_one_of(table: Table, column: Column, name: str, values: list[Any], notes: list[str]) -> str:
    found = (spellings(table, column, it) or _nearly_same(table, column, it, notes) or [str(it)] for it in values)
    cells = list(dict.fromkeys(cell for each in found for cell in each))
    # The view takes "pâte" for "pâté".
    alike = _by_comparable(table, column) if has_spelling_variants(table, column) else {}
    is_strict = any(other not in cells for cell in cells for other in alike.get(comparable(cell), ()))
    return one_of(f"{name} COLLATE C" if is_strict else name, cells)


def shown_sql(column: Column, name: str) -> str:
    is_mixed = column.kind != "text" and column.has_typed_cells and not column.doubt
    return f"coalesce({quoted(f'#{name}#')}, {name}::VARCHAR)" if is_mixed else name


def one_of(name: str, values: Sequence[Cell]) -> str:
    if len(values) == 1:
        return f"{name} = {literal(values[0])}"
    return f"{name} IN ({', '.join(map(literal, values))})" if values else "false"


def spellings(table: Table, column: Column, value: Any) -> list[Cell]:
    """The cells that read as `value`. Accents count only where they tell two apart, as in "pâte" and "pâté"."""
    if table.has_few_values(column):
        same = _by_comparable(table, column).get(comparable(value), [])
    else:
        shown = f"coalesce({column.typed_sql}, {column.sql}::VARCHAR)"
        alike = f"WHERE plain({shown}) = plain({literal(str(value).strip())})"
        same = [cell for (cell,) in table.fetch(f"DISTINCT {shown}", alike).rows]
    if len({str(cell).casefold().removesuffix(".") for cell in same if not str(cell).isascii()}) > 1:
        return [cell for cell in same if str(cell).casefold() == str(value).casefold()] or same
    return same


def has_spelling_variants(table: Table, column: Column) -> bool:
    """Whether one value may be written in two ways, as "Nord" and "nord"."""
    if column.kind != "text" or not table.has_few_values(column):
        return False
    return len(_by_comparable(table, column)) < len(table.values(column))


def _closest(table: Table, column: Column, value: Any) -> list[str]:
    from rapidfuzz import fuzz, process

    cells = _by_comparable(table, column)
    ranked = process.extract(comparable(value), list(cells), scorer=fuzz.ratio, limit=3, score_cutoff=60)
    return [str(cells[plain][0]) for plain, _, _ in ranked]


@lru_cache(maxsize=256)
def _by_comparable(table: Table, column: Column) -> dict[str, list[Cell]]:
    found: dict[str, list[Cell]] = {}
    for cell in table.values(column):
        found.setdefault(comparable(cell), []).append(cell)
    return found


def _contains(table: Table, column: Column, name: str, part: str) -> str:
    known = table.values(column) if column.kind == "text" and table.has_few_values(column) else ()
    cells = [cell for cell in known if part in fold(str(cell))]
    # DuckDB's folding leaves ligatures and curly apostrophes.
    if not all(str(cell).isascii() for cell in cells):
        return one_of(name, cells)
    return f"contains(plain({shown_sql(column, name)}::VARCHAR), {literal(part)})"


def _nearly_same(table: Table, column: Column, value: Any, notes: list[str]) -> list[Cell]:
    """ "Aubrac" for "vélo Aubrac", or the number 7 for the code 007, when only one value can be meant."""
    cells = _by_comparable(table, column)
    if isinstance(value, int | float):
        meant = [plain for plain in cells if plain.isdecimal() and float(plain) == value]
    else:
        words = set(re.findall(r"\w+", comparable(value)))
        meant = [plain for plain in cells if words and words <= set(re.findall(r"\w+", plain))]
    if len(meant) == 1:
        notes.append(msg("'{value}' was taken to mean '{meant}'.", value=value, meant=cells[meant[0]][0]))
        return spellings(table, column, cells[meant[0]][0])
    closest = [str(cells[plain][0]) for plain in meant[:5]] or _closest(table, column, value)
    none = msg("No {column} is '{value}'.", column=column.name, value=value)
    notes.append(none + " " + msg("Closest: {cells}.", cells=", ".join(closest)) if closest else none)
    return []


def _number(column: Column, value: Any) -> Number | None:
    if column.is_duration and (hours := read_duration(str(value).strip())) is not None:
        return hours
    number = read_number(value if isinstance(value, int | float) else str(value).strip())
    if number is None:
        raise TableError(
            "Column '{name}' holds numbers, and {value} is not one. Write 10, '>10' or '5..10'.",
            name=column.name,
            value=repr(value),
        )
    if number.ambiguous and "," in str(value):
        raise TableError(
            "'{value}' could be {with_comma} or {with_point}. Write one of those.",
            value=value,
            with_comma=number.with_comma,
            with_point=number.with_point,
        )
    if number.unit and column.unit and number.unit.lower() not in column.unit.lower().split():
        raise TableError(
            "Column '{name}' is in {unit}, not {unit2}. Convert {value} first.",
            name=column.name,
            unit=column.unit,
            unit2=number.unit,
            value=repr(value),
        )
    return number.value(".")


def _period(column: Column, value: Any) -> str:
    text = str(value).strip().rstrip("*%-")
    if re.fullmatch(r"\d{4}", text):
        return text
    if (date := read_date(text)) and (period := date.value("month" if column.month_first else "day")):
        return period
    raise TableError(
        "Column '{name}' holds dates, and {value} is not one. Write 2024, 2024-03 or 2024-03-15.",
        name=column.name,
        value=repr(value),
    )
