"""One table's layout: its header, its rows, and what each of its other lines is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aiguillage.errors import TableError
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.tables.body import Doubt, plain_rows, some_of
from aiguillage.tables.cells import as_text, filled, is_word, squared
from aiguillage.tables.corrections import Correction, Role, Said, said_of
from aiguillage.tables.grids import Grid, Line, RawCell
from aiguillage.tables.header import FOOTNOTE, Header, find_header, title_of
from aiguillage.tables.numbers import replaces_a_number
from aiguillage.tables.separated_text import unclosed_quote
from aiguillage.tables.table import GROUP_NAMES, distinct_names


@dataclass(frozen=True)
class Layout:
    names: list[str]
    units: list[str]
    body: list[Line]
    warnings: list[str]
    title: str
    balances: str
    roles: dict[int, Role]
    """By line. Those that it does not name are left out."""
    doubts: list[Doubt]
    said: Said
    running: list[int]
    """The columns that hold a running total."""
    unreadable: list[str]
    """Why, for each line that was set aside."""


class _Fault(NamedTuple):
    number: int
    message: str


def find_layout(grid: Grid, corrections: Sequence[Correction] = (), *, french: bool = False) -> Layout | None:
    """None for a grid with nothing in it."""
    said = said_of(grid.lines, corrections)
    kept = [line for line in grid.lines if said.roles.get(line.number) != "left_out"]
    if not (lines := squared(kept)):
        return None
    header = find_header(grid.source, lines, said)
    rows = _without_notes(grid, header, lines, said)
    faults = _faults(grid, header, lines[header.start], rows)
    if faults and 2 * len(faults) >= len(rows):
        raise TableError(faults[0].message)
    unreadable = {fault.number for fault in faults}
    body = plain_rows(grid, header.names, [it for it in rows if it.number not in unreadable], header.typed, said)
    names, units = [GROUP_NAMES[french]] * body.group_columns + header.names, [""] * body.group_columns + header.units
    used = [index for index, name in enumerate(names) if name or any(line.cells[index] != "" for line in body.rows)]

    def narrowed(some: list[Line]) -> list[Line]:
        return some if len(used) == len(names) else [Line(at, [cells[index] for index in used]) for at, cells in some]

    roles: dict[int, Role] = {line.number: "header" for line in lines[header.start : len(lines) - len(header.body)]}
    roles |= {line.number: "data" for line in body.rows}
    roles |= body.roles
    roles |= dict.fromkeys(unreadable, "unreadable")
    return Layout(
        distinct_names([names[index] for index in used]),
        [units[index] for index in used],
        narrowed(body.rows),
        [*header.warnings, *_set_aside(faults)],
        title_of(lines[: header.start]),
        body.balances,
        roles,
        [doubt._replace(instead=narrowed(doubt.instead)) for doubt in body.doubts],
        said,
        [place for place, index in enumerate(used) if index - body.group_columns in body.running],
        [fault.message for fault in faults],
    )


def _without_notes(grid: Grid, header: Header, lines: list[Line], said: Said) -> list[Line]:
    """Less the footnotes, and the titles and the header where each page repeats them."""
    above = [line.cells for line in lines[: len(lines) - len(header.body)]] if any(header.names) else []
    body = [line for line in header.body if line.cells not in above]
    kept = {line.number for line in _without_footnotes(grid, body, header.typed)}
    return [line for line in header.body if line.number in kept or said.roles.get(line.number) in ("data", "total")]


def _without_footnotes(grid: Grid, body: list[Line], typed: set[int]) -> list[Line]:
    end = len(body)
    while end > 1 and _is_a_remark(body[end - 1], typed):
        end -= 1
    tabular = len(filled(body[end - 1])) > 1 if body else False
    for index in range(end, len(body)):
        line, text = body[index], as_text(filled(body[index])[0])
        is_apart = grid.is_gap(body[index - 1], line) and (len(text.split()) > 3 or len(filled(line)) > 1)
        if FOOTNOTE.match(fold(text)) or (tabular and (is_apart or line.cells.index(text) in typed)):
            return body[:index]
    return body


def _is_a_remark(line: Line, typed: set[int]) -> bool:
    """A lone phrase, or a label and its value: "Prepared by:", "Zoé"."""
    first, *others = filled(line)
    is_pair = len(others) == 1 and bool(typed) and as_text(first).endswith(":") and "tota" not in fold(str(first))
    return is_word(first) and (not others or is_pair)


def _faults(grid: Grid, header: Header, top: Line, rows: list[Line]) -> list[_Fault]:
    """The lines whose cells cannot be told apart."""
    widths = {line.number: len(line.cells) for line in grid.lines}
    # A column that lacks a name is no fault.
    used = [
        at
        for at in range(len(top.cells))
        if header.names[at] or (at < widths[top.number] and 2 * sum(it.cells[at] != "" for it in rows) > len(rows))
    ]
    named, faults = max(used, default=0) + 1, []
    for number, cells in rows:
        place = msg("{source}, line {lines}", source=grid.source, lines=number)
        if number in grid.unclosed:
            faults.append(_Fault(number, unclosed_quote(grid.source, number)))
        elif any(header.names) and _overflows(cells, header, named, widths[number] > widths[top.number]):
            faults.append(
                _Fault(
                    number,
                    msg(
                        "{place} has {cells} cells, but the header has {named}. Put quotes around any value "
                        "that holds the separator, such as a decimal comma, or name every column.",
                        place=place,
                        cells=widths[number],
                        named=named,
                    ),
                )
            )
    return faults


def _overflows(cells: list[RawCell], header: Header, named: int, is_longer: bool) -> bool:
    """A spreadsheet pads every line to one width, and then only a word pushed among the figures tells."""
    is_beyond = any(cell != "" for cell in cells[named:])
    if is_longer == is_beyond:
        return is_beyond
    return any(is_word(cells[at]) and not replaces_a_number(cells[at]) for at in header.typed if at < named) and all(
        cell != "" for cell in cells[: named + is_beyond]
    )


def _set_aside(faults: list[_Fault]) -> list[str]:
    if len(faults) < 2:
        return [msg("1 line could not be read, and was left out. {message}", message=fault.message) for fault in faults]
    numbers = some_of([str(fault.number) for fault in faults])
    return [
        msg(
            "{count} lines could not be read, and were left out ({numbers}). {faults}",
            count=len(faults),
            numbers=numbers,
            faults=faults[0].message,
        )
    ]
