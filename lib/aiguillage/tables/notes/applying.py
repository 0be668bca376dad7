"""Puts the notes on a table. What they say of a column or a cell that is gone is left aside, and named."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from aiguillage.errors import did_you_mean
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.tables.database import Cell
from aiguillage.tables.exports import RULES_FILE, Family, layout
from aiguillage.tables.notes.format import Notes
from aiguillage.tables.table import BY_PERIOD, Column, Table, matching_names, undated


def keys_of(
    tables: Mapping[str, Table], aliases: Mapping[str, list[str]], families: list[Family], notes: Mapping[str, Notes]
) -> dict[str, str]:
    """By table: the name that its notes are under. Its own, one of its files', or that of an earlier export."""
    keys: dict[str, str] = {}

    def take(name: str, found: Iterable[str | None]) -> None:
        if name not in keys and (key := next(filter(None, found), None)):
            keys[name] = key

    for name in tables:
        take(name, (key for one in [name, *reversed(aliases.get(name, []))] for key in matching_names(one, notes)))
    left = [key for key in reversed(list(notes)) if key not in keys.values()]
    apart = {table.name for family in families if family.use == "separate" for table in family.tables}
    for name, table in tables.items():
        take(name, (key for key in left if fold(undated(key)) == fold(undated(name)) != ""))
        if name not in apart:
            take(name, (key for key in left if notes[key].header and layout(notes[key].header) == layout(table.schema)))
    for family in (family for family in families if not family.use):
        for table in family.tables:
            take(table.name, (keys.get(other.name) for other in reversed(family.tables)))
    for name in (name for name, table in tables.items() if table.turned):
        take(name, [keys.get(name.removesuffix(BY_PERIOD))])
    return keys


def put_notes(tables: dict[str, Table], keys: Mapping[str, str], notes: Mapping[str, Notes]) -> list[str]:
    """In place. Gives what no longer applies; of notes that several tables share, to the one that they fit best."""
    unnoted = tuple(tables.values())
    faults: dict[str, list[str]] = {}
    for name, key in keys.items():
        tables[name], stale = with_notes(tables[name], notes[key], unnoted)
        faults[key] = min(faults.get(key, stale), stale, key=len)
    gone = {
        key: [msg("No table is named '{name}'. {hint}", name=key, hint=did_you_mean(key, tables))]
        for key in notes
        if key not in faults
    }
    return [
        msg("{file}, notes on '{name}': {fault}", file=RULES_FILE, name=key, fault=fault)
        for key, stale in (faults | gone).items()
        for fault in stale
    ]


def with_notes(table: Table, notes: Notes, tables: tuple[Table, ...]) -> tuple[Table, list[str]]:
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
    measures = dict(notes.measures)
    if measures:
        from aiguillage.tables.notes.measures import measure_faults

        for name, fault in measure_faults(table, measures, tables).items():
            stale.append(msg("The measure '{name}' does not run. {fault}", name=name, fault=fault))
            del measures[name]
    noted = replace(
        table,
        schema=schema,
        warnings=warnings,
        about=notes.about,
        usually=usually,
        named_measures=measures,
        year_starts=notes.year_starts,
        shown=shown,
    )
    return noted, stale
