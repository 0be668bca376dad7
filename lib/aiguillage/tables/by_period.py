"""A table whose columns are months, quarters or years, turned so that each row has one period."""

import re
from calendar import monthrange
from collections import Counter
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from aiguillage.language.calendar_words import FULL_MONTHS, MONTHS
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.tables.cells import QUARTER, YEAR, is_part_of_a_year
from aiguillage.tables.database import LINE, ROW, literal, quoted
from aiguillage.tables.dates import first_moment, read_date
from aiguillage.tables.table import BY_PERIOD, Column, Table, distinct_names

_NAMES = {True: ("Période", "Montant", "Valeur"), False: ("Period", "Amount", "Value")}


class _Heading(NamedTuple):
    column: Column
    period: str
    """In ISO 8601, or the name of a month or a quarter."""
    measure: str
    """What else the name says: "Sales", of "Sales 2025"."""


def by_period(table: Table, *, french: bool) -> Table | None:
    """None unless at least two columns of figures differ only by their period."""
    if not (headings := _headings(table, french)):
        return None
    periods = list(dict.fromkeys(one.period for one in headings))
    measures = {one.measure: [it for it in headings if it.measure == one.measure] for one in headings}
    turned = {one.column for one in headings}
    labels = [column for column in table.schema.values() if column.role != "measure" and column not in turned]
    period_name, amount, value = _NAMES[french]
    unnamed = amount if any(one.column.unit in ("€", "$", "£") for one in headings) else value
    names = distinct_names([*(it.name for it in labels), period_name, *(it or unnamed for it in measures)])
    period = _period_column(names[len(labels)], periods)
    figures = [_merged(name, some) for name, some in zip(names[len(labels) + 1 :], measures.values(), strict=True)]
    selects = []
    for position, one in enumerate(periods):
        moment = f"DATE {literal(first_moment(one))}" if period.kind == "date" else one if period.role else literal(one)
        cells = [(column, column.sql, column.typed_sql) for column in labels] + [(period, moment, literal(one))]
        for column, some in zip(figures, measures.values(), strict=True):
            source = next((it.column for it in some if it.period == one), None)
            cells.append((column, source.sql, source.typed_sql) if source else (column, "NULL", "NULL"))
        selected = [f"{quoted(ROW)} AS {quoted('#above')}", f"{position} AS {quoted('#across')}", quoted(LINE)]
        selected += [f"{sql} AS {column.sql}" for column, sql, _ in cells]
        selected += [f"{typed} AS {column.typed_sql}" for column, _, typed in cells if column.has_typed_cells]
        selects.append(f"SELECT {', '.join(selected)} FROM laid_out")
    order = f"row_number() OVER (ORDER BY {quoted('#above')}, {quoted('#across')}) AS {quoted(ROW)}"
    return replace(
        table,
        name=table.name + BY_PERIOD,
        schema={column.name: column for column in (*labels, period, *figures)},
        parts=tuple(part._replace(size=part.size * len(periods)) for part in table.parts),
        turned=f"SELECT *, {order} FROM ({' UNION ALL '.join(selects)})",
    )


def period_named(name: str) -> tuple[str, str] | None:
    """The period that ends or opens a column's name, and the rest of the name."""
    words = re.split(r"[ _]+", name.strip())
    for count in (3, 2, 1):
        for own, rest in ((words[-count:], words[:-count]), (words[:count], words[count:])):
            if period := _period(" ".join(own)) or _period(" ".join(own[::-1])):
                return period, " ".join(rest).strip(" -–:")
    return None


def _period(text: str) -> str | None:
    if date := read_date(text) or read_date(text.replace(" ", "-")):
        # Of 01/02/2026 and its like, the months' reading has the first day.
        return min(filter(None, date), key=lambda day: (day[8:10] != "01", day != date.day_first))
    return text if YEAR.fullmatch(text) or is_part_of_a_year(text) else None


def _headings(table: Table, french: bool) -> list[_Heading]:
    empty = set.intersection(*(set(part.empty_columns) for part in table.parts))
    figures = [it for it in table.schema.values() if it.kind == "number" or it.name in empty]
    found = [_Heading(column, *named) for column in figures if (named := period_named(column.name))]
    # Quarters beside their months, or a year's total, would count twice.
    spans = Counter(_span(one.period) for one in found)
    found = [one for one in found if _span(one.period) == spans.most_common(1)[0][0]]
    repeats = Counter(one.measure for one in found)
    found = [one for one in found if repeats[one.measure] > 1]
    if len({(one.period, one.measure) for one in found}) < len(found) or empty >= {one.column.name for one in found}:
        return []
    periods = list(dict.fromkeys(one.period for one in found))
    plain = dict(zip(periods, _plainest(periods, table, french), strict=True))
    return [one._replace(period=plain[one.period]) for one in found]


def _span(period: str) -> tuple[int, bool]:
    is_quarter = "Q" in period or bool(QUARTER.fullmatch(fold(period)))
    return len(period) if period[0].isdigit() else 0, is_quarter


def _plainest(periods: list[str], table: Table, french: bool) -> list[str]:
    if _span(periods[0])[0] == 10:  # a spreadsheet keeps a month as its first or its last day
        days = [tuple(map(int, period.split("-"))) for period in periods]
        are_months = all(day == 1 for *_, day in days) or all(day == monthrange(*month)[1] for *month, day in days)
        return [period[:7] for period in periods] if are_months else periods
    if periods[0][0].isdigit():
        return periods
    is_quarter = _span(periods[0])[1]
    numbers = [int(period[1]) if is_quarter else MONTHS[fold(period).rstrip(".")] for period in periods]
    part = table.parts[-1]
    said = (
        set(re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", text)) for text in (part.title, PurePosixPath(part.file).stem)
    )
    years = next(filter(None, said), set())
    if len(years) == 1 and numbers == sorted(numbers) and len(table.parts) == 1:
        return [f"{min(years)}-{f'Q{number}' if is_quarter else f'{number:02}'}" for number in numbers]
    return periods if is_quarter else [_month_name(period, french) for period in periods]


def _month_name(short: str, french: bool) -> str:
    names = [name for name in FULL_MONTHS if fold(name).startswith(fold(short).rstrip("."))]
    return names[0 if french or fold(names[0]) == fold(names[-1]) or fold(names[0]) == fold(short) else -1].title()


def _period_column(name: str, periods: list[str]) -> Column:
    if periods[0].isdecimal():
        return Column(name, "number", "year")
    if periods[0][0].isdigit():
        return Column(name, "date", has_typed_cells=len(periods[0]) < 10)
    return Column(name, "text")


def _merged(name: str, headings: list[_Heading]) -> Column:
    columns = [one.column for one in headings if one.column.kind == "number"] or [Column(name, "number")]
    units = list(dict.fromkeys(column.unit for column in columns if column.unit))
    doubt = next((column.doubt for column in columns if column.doubt), "")
    if len(units) > 1 or len({column.is_duration for column in columns}) > 1:
        doubt = msg(
            "Column '{name}' is not in the same unit for every period. Write all its values in one unit.", name=name
        )
    typed = any(column.has_typed_cells for column in columns)
    return replace(columns[0], name=name, role="measure", unit="".join(units[:1]), doubt=doubt, has_typed_cells=typed)
