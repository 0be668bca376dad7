"""What a result would be if the sheet were read another way, or without its hidden rows."""

from collections.abc import Callable, Iterator, Sequence

from aiguillage.errors import TableError
from aiguillage.tables.table import Table

_MOST_SAID = 6


def second_readings(table: Table, result: Callable[[Table], list[str]], count: Callable[[Table], int]) -> Iterator[str]:
    """`result` words each row of a query on some reading of the table, and `count` says how many rows it rests on."""
    if not table.other_readings and not table.without_hidden_rows:
        return
    given = result(table)
    for doubt, other in table.other_readings:
        if differing := _differing(given, other, result):
            yield f"{doubt} Read the other way, the result is: {differing}."
    if (visible := table.without_hidden_rows) and (hidden := count(table) - count(visible)):
        yield hidden_rows(table, hidden)
        if differing := _differing(given, visible, result):
            yield f"With only the rows on show, the result is: {differing}."


def hidden_rows(table: Table, count: int) -> str:
    if count == 1:
        return f"1 row that is hidden in {table.source} was counted."
    return f"{count} rows that are hidden in {table.source} were counted."


def _differing(given: Sequence[str], other: Table, result: Callable[[Table], list[str]]) -> str:
    try:
        rows = result(other)
    except TableError:  # such as a total that is a formula with no saved value
        return ""
    if sorted(rows) == sorted(given):
        return ""
    known = set(given)
    shown = rows if len(rows) <= _MOST_SAID else [row for row in rows if row not in known]
    if not shown or len(shown) > _MOST_SAID:
        return f"{len(rows)} rows, with other figures" if shown else f"{len(rows)} rows in all"
    return "; ".join([*shown, *["…"] * (len(shown) < len(rows))])
