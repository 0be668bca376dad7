"""Several exports as one table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from aiguillage.language.dates import periods_in
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.tables.database import ROW, quoted
from aiguillage.tables.table import Column, Table


def added_up(name: str, tables: Sequence[Table]) -> Table:
    """The newest is last."""
    schema: dict[str, Column] = {}
    for column in (column for table in reversed(tables) for column in table.schema.values()):
        if fold(column.name) not in map(fold, schema):
            schema[column.name] = _merged(name, column, tables)
    whole = Table(
        name,
        ", ".join(table.source for table in tables),
        schema,
        tuple(part for table in tables for part in table.parts),
        [warning for table in tables for warning in table.warnings],
    )
    shared = [name for name in schema if all(_own(table, name) for table in tables)]
    if twice := sum(_distinct_rows(table, shared) for table in tables) - _distinct_rows(whole, shared):
        whole.warnings.append(
            msg(
                "{twice} rows of '{name}' are in several of its files, and count each time. If each export holds the "
                "earlier ones, write 'use: newest' in {rules_file}.",
                twice=twice,
                name=name,
                rules_file="tables.yaml",
            )
        )
    return whole


def as_ledger(name: str, tables: Sequence[Table]) -> Table | None:
    """One table, if its files are plainly successive periods of one ledger, and not states of one list."""
    dated = (column for column in tables[-1].schema.values() if column.kind == "date")
    if not (spans := next(filter(None, (_successive(tables, column.name) for column in dated)), None)):
        return None
    whole = added_up(name, tables)
    for column in whole.schema.values():
        own = [one for table in tables if (one := _own(table, column.name))]
        if column.doubt not in (one.doubt for one in own):  # the files disagree on its type
            return None
        if len(own) == len(tables) and _is_shared_key(column, whole, dict(zip(tables, own, strict=True))):
            return None
    periods = ", ".join(f"{first} – {last}" for first, last in spans)
    said = msg(
        "The files of '{name}' are added up, as their dates follow one another: {periods}.", name=name, periods=periods
    )
    return replace(whole, combined_unasked=said)


def age(table: Table) -> tuple[str, str, float]:
    """By the last date in its rows, then in its name, then by when it was saved."""
    dated = next((column for column in table.schema.values() if column.kind == "date"), None)
    last = table.recall(f"min({dated.sql}), max({dated.sql})").rows[0][1] if dated else None
    return str(last or ""), max(periods_in(table.name.replace("_", " ")), default=""), table.parts[0].saved


def _own(table: Table, name: str) -> Column | None:
    return next((column for column in table.schema.values() if fold(column.name) == fold(name)), None)


def _merged(name: str, column: Column, tables: Sequence[Table]) -> Column:
    own = {table: _own(table, column.name) for table in reversed(tables)}
    alike = [one for table, one in own.items() if one and one.name not in table.parts[0].empty_columns] or [column]
    doubt, note = next((other.doubt for other in alike if other.doubt), ""), alike[0].note
    if (
        len({(other.kind, other.is_duration, other.name.lower()) for other in alike}) > 1
        or len({it.unit for it in alike} - {""}) > 1
    ):
        doubt = msg(
            "Column '{name}' differs in type, unit or spelling between the files of '{name1}'. Align them.",
            name=column.name,
            name1=name,
        )
    if files := ", ".join(table.parts[0].file for table, one in own.items() if not one):
        note = msg(
            "Column '{name}' is missing from {files}: those rows have no value in it.", name=column.name, files=files
        )
    typed = any(other.has_typed_cells for other in alike)
    return replace(alike[0], name=column.name, doubt=doubt, note=note, has_typed_cells=typed)


def _successive(tables: Sequence[Table], name: str) -> list[tuple[str, str]] | None:
    """The first and last day of each table, if each has several and no two overlap."""
    spans = []
    for table in tables:
        if not (own := _own(table, name)) or own.kind != "date" or own.doubt:
            return None
        first, last = table.recall(f"min({own.sql}), max({own.sql})").rows[0]
        spans.append((str(first)[:10], str(last)[:10]))
    days = [day for span in sorted(spans) for day in span]
    return sorted(spans) if all(day < following for day, following in pairwise(days)) else None


def _is_shared_key(column: Column, whole: Table, own: dict[Table, Column]) -> bool:
    """Whether it tells the rows of each file apart, and names the same thing in two of them."""
    if column.kind != "text" and column.role != "identifier":
        return False
    if any(table.variety[one.name] < table.size * 0.7 for table, one in own.items()):  # a rough count
        return False
    *within, across = (
        table.recall(f"count({one.sql}) - count(DISTINCT {one.sql})").rows[0][0]
        for table, one in (*own.items(), (whole, column))
    )
    return bool(across) and not any(within)


def _distinct_rows(table: Table, names: list[str]) -> int:
    cells = ", ".join(column.sql for name in names if (column := _own(table, name))) or quoted(ROW)
    return int(table.recall(f"count(DISTINCT hash({cells}))").rows[0][0] or 0)
