"""What a result would be if the sheet were read another way, or without its hidden rows."""

from collections.abc import Callable, Iterator, Sequence

from aiguillage.errors import TableError
from aiguillage.messages import msg
from aiguillage.tables.table import Table

_MOST_SAID = 6


def second_readings(table: Table, result: Callable[[Table], list[str]], count: Callable[[Table], int]) -> Iterator[str]:
    """`result` words each row of a query on some reading of the table, and `count` says how many rows it rests on."""
    if not table.other_readings and not table.without_hidden_rows:
        return
    given = result(table)
    for doubt, other in table.other_readings:
        if differing := _differing(given, other, result):
            yield msg("{doubt} Read the other way, the result is: {differing}.", doubt=doubt, differing=differing)
    if (visible := table.without_hidden_rows) and (hidden := count(table) - count(visible)):
        yield hidden_rows(table, hidden)
        if differing := _differing(given, visible, result):
            yield msg("With only the rows on show, the result is: {result}.", result=differing)


def hidden_rows(table: Table, count: int) -> str:
    if count == 1:
        return msg("1 row that is hidden in {source} was counted.", source=table.source)
    return msg("{count} rows that are hidden in {source} were counted.", count=count, source=table.source)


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
        return (
            msg("{count} rows, with other figures", count=len(rows))
            if shown
            else msg("{count} rows in all", count=len(rows))
        )
    return "; ".join([*shown, *["…"] * (len(shown) < len(rows))])
