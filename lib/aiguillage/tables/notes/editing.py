"""Writes notes in tables.yaml, beside those that it has."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from aiguillage.errors import TableError
from aiguillage.tables.catalog import Tables
from aiguillage.tables.exports import RULES_FILE, parse_rules
from aiguillage.tables.notes.applying import with_notes
from aiguillage.tables.notes.format import Notes
from aiguillage.tables.table import Table, matching_names
from aiguillage.theme import Theme
from aiguillage.theme.strict_yaml import explain
from aiguillage.theme.yaml_editing import as_yaml, editable


def notes_of(theme: Theme, table: Table) -> Notes:
    """As they are written, with what no longer applies."""
    key = Tables(theme).notes_key(table.name)
    return parse_rules(theme.read(RULES_FILE) or "").tables[key] if key else Notes()


def describe(theme: Theme, name: str, **given: Any) -> None:
    """`given` has the keys of `Notes`. An empty text removes a note; `hidden` may be {column: False} to show one."""
    text, tables = theme.read(RULES_FILE), Tables(theme)
    parse_rules(text or "")  # a faulty file is refused untouched
    table, given = tables.get(name), {key: value for key, value in given.items() if value is not None}
    hidden = given.pop("hidden", ())
    if not isinstance(hidden, Mapping):
        hidden = dict.fromkeys(_checked({"hidden": hidden}).hidden, True)
    shown = [column for column, hide in hidden.items() if not hide]
    new = _checked(_without_blanks({**given, "hidden": [column for column in hidden if column not in shown]}))
    for fault in with_notes(table, new, tuple(tables.all()))[1]:
        raise TableError(fault)

    data = editable(text or "", text_keys=True) or {}
    written, key = data.setdefault("tables", {}), tables.notes_key(table.name)
    if not key or (key != table.name and key in tables.names()):  # it only borrows another table's notes
        written[table.name], key = deepcopy(written[key]) if key else {}, table.name
    written[key] = entry = written[key] or {}
    for part in [part for part, said in entry.items() if said is None]:
        del entry[part]
    before = notes_of(theme, table)
    for part in ("columns", "usually"):
        if part in given:
            given[part] = {_spelling(it, entry.get(part, ()), table): said for it, said in dict(given[part]).items()}
    if hidden:
        said = {_spelling(column, before.hidden, table): hide for column, hide in hidden.items()}
        given["hidden"] = [column for column, hide in (dict.fromkeys(before.hidden, True) | said).items() if hide]
    notes = entry.setdefault("columns", {})
    for column, note in given.pop("columns", {}).items():
        _merge_column(notes, column, note)
    for column in (_spelling(column, notes, table) for column in shown):
        if column in table.needless:  # to describe a column shows it, even with no word
            notes.setdefault(column, "")
        elif not matching_names(column, table.schema) and not matching_names(column, before.hidden):
            table.column(column)
    _merge(entry, {**given, "columns": {}})
    entry.pop("header", None)
    if entry:
        entry["header"] = editable("[]")
        entry["header"].extend(table.columns)
    else:
        del written[key]
    parse_rules(changed := as_yaml(data))
    theme.save(RULES_FILE, changed, note=f"notes on {table.name}", expected=text)


def _checked(given: Mapping[str, Any]) -> Notes:
    try:
        return Notes.model_validate(given)
    except ValidationError as faults:
        raise TableError(explain(Notes, faults.errors()[0])) from None


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str | list | tuple | Mapping) and not value)


def _without_blanks(given: Any) -> Any:
    if not isinstance(given, Mapping):
        return given
    return {key: kept for key, value in given.items() if not _is_blank(kept := _without_blanks(value))}


def _spelling(name: object, written: Any, table: Table) -> str:
    """As the notes already have it, else as the file does."""
    return [*matching_names(str(name), written), *matching_names(str(name), table.schema), str(name)][0]


def _merge_column(notes: Any, column: str, note: Any) -> None:
    """A column that has only a meaning takes one line. None removes all its notes."""
    if not isinstance(own := notes.get(column), Mapping):
        own = {"means": own} if own else {}
    _merge(own, note if isinstance(note, Mapping) else {"means": note})
    if own and note is not None:
        notes[column] = own["means"] if list(own) == ["means"] else own
    else:
        notes.pop(column, None)


def _merge(written: Any, given: Mapping[Any, Any]) -> None:
    for key, value in ((str(key), value) for key, value in given.items()):
        if isinstance(value, Mapping):
            written[key] = written.get(key) or {}
            _merge(written[key], value)
        else:
            written[key] = list(value) if isinstance(value, tuple) else value
        if _is_blank(written[key]):
            del written[key]
