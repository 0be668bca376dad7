"""Shows the owner a sheet as it was understood, and writes their corrections in tables.yaml."""

import glob
from collections.abc import Mapping
from typing import Any

from aiguillage.errors import TableError
from aiguillage.tables.corrections import Correction, Role, for_file, header_words, row_words, said_of, whole_row
from aiguillage.tables.exports import RULES_FILE, parse_rules
from aiguillage.tables.outline import Shown
from aiguillage.tables.store import outline_stored
from aiguillage.tables.table import Table
from aiguillage.theme import Theme
from aiguillage.theme.yaml_editing import as_yaml, editable

_LISTS: dict[Role, str] = {"data": "data", "total": "totals", "left_out": "left_out"}


def outline(table: Table) -> list[Shown]:
    """Of a table of several exports, the newest's."""
    return outline_stored(table.parts[-1])


def corrected(theme: Theme, table: Table) -> list[Correction]:
    """What the owner has said of it."""
    lines = [shown.line for shown in outline(table)]
    given = for_file(parse_rules(theme.read(RULES_FILE) or "").layouts, table.parts[-1].file)
    return [one for one in given if not one.header or said_of(lines, [one]).roles]


def forget(theme: Theme, table: Table) -> None:
    """Go back to reading it unaided."""
    text, own = theme.read(RULES_FILE), corrected(theme, table)
    data, given = editable(text or "") or {}, parse_rules(text or "").layouts
    data["layouts"] = [raw for raw, one in zip(data.get("layouts", ()), given, strict=True) if one not in own]
    theme.save(RULES_FILE, as_yaml(data), note=f"layout of {table.name}", expected=text)


def amend(theme: Theme, table: Table, roles: Mapping[int, Role], repeat_labels: bool | None = None) -> None:
    """`roles` are by line."""
    lines, text = {shown.number: shown for shown in outline(table)}, theme.read(RULES_FILE)
    parse_rules(text or "")
    for number, role in roles.items():
        if number not in lines:
            raise TableError(
                "{source} has changed, and has no line {number}. Look at it again.", source=table.source, number=number
            )
        if lines[number].role == "unreadable" and role != "left_out":
            raise TableError(
                "{source}, line {number} cannot be read. Mend it in the file.", source=table.source, number=number
            )
        if role not in (*_LISTS, "header"):
            raise TableError(
                "Line {number} can be made the header, a row of data or a total, or be left out.", number=number
            )
    data = editable(text or "") or {}
    layouts = data.setdefault("layouts", [])
    chosen = [lines[number] for number, role in roles.items() if role == "header"]
    found = [shown for shown in lines.values() if shown.role == "header"]
    header = header_words((chosen or found)[0].line) if chosen or found else ""
    if chosen and not header:
        raise TableError(
            "Line {number} has no word by which to know it. Name one of its columns.", number=chosen[0].number
        )
    if (
        chosen
        and found
        and not any(shown.role == "data" and shown.number < chosen[0].number for shown in lines.values())
    ):
        layouts[:] = [one for one in layouts if one.get("header") != header_words(found[0].line)]
    key = {"header": header} if header else {"files": glob.escape(table.parts[-1].file)}
    if not any(key.items() <= one.items() for one in layouts):
        layouts.append(dict(key))
    correction = next(one for one in layouts if key.items() <= one.items())
    for number, role in roles.items():
        _record(correction, lines[number], role, [it for it in lines.values() if roles.get(it.number, it.role) != role])
    if repeat_labels is not None:
        correction["repeat_labels"] = repeat_labels
    theme.save(RULES_FILE, as_yaml(data), note=f"layout of {table.name}", expected=text)


def _record(correction: Any, shown: Shown, role: Role, others: list[Shown]) -> None:
    """By its words, unless they are those of a line of another kind: then by its figures too."""
    words, whole = row_words(shown.line), whole_row(shown.line)
    is_shared = any(row_words(other.line) == words for other in others)
    for name in [name for name in _LISTS.values() if name in correction]:
        correction[name] = [it for it in correction[name] if it != whole and (is_shared or it != words)]
        if not correction[name]:
            del correction[name]
    if role in _LISTS:
        correction.setdefault(_LISTS[role], []).append(whole if is_shared else words)
