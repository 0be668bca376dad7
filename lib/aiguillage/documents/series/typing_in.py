"""A cell as the owner types it."""

from collections.abc import Mapping
from dataclasses import replace

from aiguillage.documents.series.cells import Cell, Items
from aiguillage.errors import TableError
from aiguillage.tables.dates import read_date
from aiguillage.tables.numbers import read_number
from aiguillage.tables.recipes import Field


def typed_in(field: Field, given: object) -> Cell | Items:
    """An empty text says that the document has no such value. A field that repeats takes a list."""
    if not field.parts:
        return _cell(field, given)
    if not isinstance(given := given or [], list | tuple):
        raise TableError("'{name}' repeats. Give the list of its items.", name=field.name)
    names = [part.name for part in field.parts]
    items = [item if isinstance(item, Mapping) else {names[0]: item} for item in given]
    for unknown in (name for item in items for name in item if name not in names):
        raise TableError(
            "'{name}' has no part '{part}'. Use {names}.", name=field.name, part=unknown, names=", ".join(names)
        )
    return Items(
        [{part.name: _cell(part, item.get(part.name)) for part in field.parts} for item in items], corrected=True
    )


def as_written(found: Cell | Items) -> object:
    """Gives it as tables.yaml keeps it."""
    if isinstance(found, Items):
        return [{name: as_written(cell) for name, cell in row.items()} for row in found.rows]
    if found.unit and isinstance(found.value, int | float):
        figure = f"{found.value:f}".rstrip("0")
        # One decimal reads badly in an amount, and three could be read as thousands.
        return f"{figure + '0' if len(figure.partition('.')[2]) in (1, 3) else figure.rstrip('.')} {found.unit}"
    return "" if found.value is None else found.value


def _cell(field: Field, given: object) -> Cell:
    text, cell = "" if given is None else " ".join(str(given).split()), Cell(corrected=True)
    if not text or field.kind == "text":
        return replace(cell, value=text or None)
    if field.kind == "date" and (date := read_date(text)):
        return replace(cell, value=date.value("day"))
    figure = given if isinstance(given, int | float) and not isinstance(given, bool) else text
    if field.kind == "number" and (number := read_number(figure)) and not number.ambiguous:
        return replace(cell, value=number.value("."), unit=number.unit.removesuffix("TTC").removesuffix("HT").strip())
    example = "2026-03-31" if field.kind == "date" else "1250.50"
    raise TableError(
        "'{text}' does not fit '{name}'. Write it like {example}.", text=text, name=field.name, example=example
    )
