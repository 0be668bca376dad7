"""Puts the notes on a table. What they say of a column or a cell that is gone is left aside, and named."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from aiguillage.errors import did_you_mean
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.tables.database import Cell
from aiguillage.tables.notes.format import Notes
from aiguillage.tables.table import Column, Table, matching_names, undated


def key_for(names: Iterable[str], keys: Collection[str]) -> str | None:
    """Which notes are those of the table that has these names. Next month's file differs only by its date."""
    names = list(names)
    same = (key for name in names for key in matching_names(name, keys))
    later = (key for name in names for key in reversed(list(keys)) if fold(undated(key)) == fold(undated(name)) != "")
    return next(same, None) or next(later, None)


def with_notes(table: Table, notes: Notes) -> tuple[Table, list[str]]:
    """And what no longer applies."""
    stale: list[str] = []

    def column(name: str) -> Column | None:
        if found := matching_names(name, table.schema):
            return table.schema[found[0]]
        stale.append(
            msg(
                "Table '{name}' has no column '{name1}'. {hint}",
                name=table.name,
                name1=name,
                hint=did_you_mean(name, table.schema, 40),
            )
        )
        return None

    def cells(column: Column, value: str) -> list[Cell]:
        known = table.values(column)
        found = [cell for cell in known if fold(str(cell)) == fold(value)]
        if not found:
            stale.append(
                msg(
                    "No row has '{value}' in column '{name}'. {did_you_mean}",
                    value=value,
                    name=column.name,
                    did_you_mean=did_you_mean(value, map(str, known)),
                )
            )
        return found

    schema, shown, usually, warnings = dict(table.schema), {}, {}, list(table.warnings)
    for name, note in notes.columns.items():
        if one := column(name):
            # Where "a" and "A" are both explained, each keeps its own meaning.
            codes = {str(cell): means for code, means in note.codes.items() for cell in cells(one, code)}
            codes = {cell: note.codes.get(cell, means) for cell, means in codes.items()}
            schema[one.name] = replace(one, meaning=note.means, unit=note.unit or one.unit, codes=(*codes.items(),))
            shown[one.name] = True
    shown |= {one.name: False for one in map(column, notes.hidden) if one}
    for name, values in notes.usually.items():
        if (one := column(name)) and (kept := tuple(cell for value in values for cell in cells(one, value))):
            usually[one.name] = kept
        elif not table.turned:
            warnings.append(
                msg(
                    "The usual filter on '{name}' fits no row of '{table}', and is not applied.",
                    name=name,
                    table=table.name,
                )
            )
    noted = replace(
        table,
        schema=schema,
        warnings=warnings,
        about=notes.about,
        usually=usually,
        named_measures=dict(notes.measures),
        year_starts=notes.year_starts,
        shown=shown,
    )
    return noted, stale
