"""Cuts a sheet into its tables: one under another, side by side, among notes."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from aiguillage.language.text import fold
from aiguillage.tables.cells import (
    as_text,
    filled,
    is_figure,
    is_period,
    is_value,
    squared,
    typed_columns,
)
from aiguillage.tables.corrections import Correction, Said, said_of, whole_row
from aiguillage.tables.entries import HINT
from aiguillage.tables.grids import Grid, Line
from aiguillage.tables.header import EXPORT_DETAIL, count_titles, title_of
from aiguillage.tables.numbers import replaces_a_number

_SAMPLE = 30
_DEEPEST = 6


def tables_in(grid: Grid, corrections: Sequence[Correction] = (), depth: int = 0) -> list[Grid]:
    """Each with the titles above it and the notes below. Notes at the side are dropped."""
    lines = squared(grid.lines)
    if not lines or depth > _DEEPEST:
        return [grid]
    cuts, columns = _one_under_another(grid, lines, said_of(lines, corrections)), _side_by_side(lines)
    is_one_wide = columns == [range(len(lines[0].cells))]
    if is_one_wide and not cuts:
        return [grid]
    # Where one of two tables side by side ends, the other may go on.
    across = [cut.number for cut in cuts if is_one_wide or cut.is_clear]
    parts = _bands(grid, across) if across else [grid.cut(grid.lines, some) for some in columns]
    return [table for part in parts for table in tables_in(part, corrections, depth + 1)]


class _Cut(NamedTuple):
    number: int
    """Of a table's first line."""
    is_clear: bool
    """An empty line runs across the sheet above it."""


def _bands(grid: Grid, cuts: Sequence[int]) -> list[Grid]:
    bands: list[list[Line]] = [[]]
    for line in grid.lines:
        if len(bands) <= len(cuts) and line.number >= cuts[len(bands) - 1]:
            bands.append([])
        bands[-1].append(line)
    return [grid.cut(band) for band in bands]


class _Upper(NamedTuple):
    """The beginning of the table that a line may put an end to."""

    title: str
    lines: list[Line]
    """From its header on."""
    typed: set[int]


def _one_under_another(grid: Grid, lines: list[Line], said: Said) -> list[_Cut]:
    @cache
    def upper_table(top: int, stop: int) -> _Upper | None:
        block = [line for line in lines[top:stop] if said.roles.get(line.number) != "left_out"]
        if (start := _header_of(block)) is None:
            return None
        return _Upper(title_of(block[:start]), block[start:], typed_columns(block[start + 1 :]))

    cuts, top, lone, is_apart = [], 0, 0, False
    for at, (above, line) in enumerate(pairwise(lines), 1):
        lone = lone + 1 if len(filled(above)) == 1 else 0
        is_apart = (is_apart and lone > 0) or grid.is_gap(above, line)
        end, role = at - lone, said.roles.get(line.number)
        if end <= top or role not in (None, "header") or not (role or _names_columns(line)):
            continue
        if (upper := upper_table(top, min(end, top + _SAMPLE))) is None:
            continue
        first = _title_start(lines, end, at)
        if fold(whole_row(line)) == fold(whole_row(upper.lines[0])):
            opens = _differ(upper.title, title_of(lines[first:at]))
        else:
            may_open = is_apart or _breaks_in(upper, lines[end - 1], line)
            opens = bool(role) or (may_open and _opens_a_table(upper, lines[at : at + 4], first < at))
        if opens:
            cuts.append(_Cut(lines[first].number, is_apart))
            top = first
    return cuts


def _breaks_in(upper: _Upper, last: Line, line: Line) -> bool:
    """With no empty line above it, a word among figures is more often a row's "pending" than a column's name."""
    names = {line.cells[index] for index in upper.typed} - {""}
    is_familiar = not set(filled(line)).isdisjoint(set(filled(upper.lines[0])) - set(last.cells))
    follows_a_total = any(HINT.search(str(cell)) for cell in last.cells)
    return bool(names) and (is_familiar or follows_a_total)


def _title_start(lines: list[Line], end: int, header: int) -> int:
    """Of the lone lines between two tables, the last that stand together are a title, or else a footnote."""
    first = max(header - 1, end)
    while first > end and lines[first - 1].number + 1 == lines[first].number:
        first -= 1
    hangs = first == end and lines[end - 1].number + 1 == lines[end].number
    return header if hangs and lines[header - 1].number + 1 < lines[header].number else first


def _differ(title: str, other: str) -> bool:
    """A header that comes again under the same title, or none, is a new page of one table."""
    one, two = (re.sub(r"\bpage\b.*|\W*\b(?:suite|cont\w*)\W*$", "", fold(text)).strip() for text in (title, other))
    return bool(two) and one != two


def _names_columns(line: Line) -> bool:
    if any(is_figure(cell) and not is_period(cell) for cell in reversed(line.cells) if cell != ""):
        return False
    periods = [cell for cell in filled(line) if is_value(cell)]
    if not periods:
        return len(filled(line)) > 1
    in_order = len(set(periods)) == len(periods) > 1 and all(map(is_period, periods))
    years = [int(as_text(cell)) for cell in periods if in_order and as_text(cell).isdecimal()]
    return in_order and all(abs(later - earlier) == 1 for earlier, later in pairwise(years))


def _header_of(lines: list[Line]) -> int | None:
    """None for titles and export details, which are no table."""
    start = count_titles(lines) if lines else 0
    header, body = lines[start : start + 1], [line for line in lines[start + 1 :] if len(filled(line)) > 1]
    if not body:
        return None
    if len(filled(header[0])) > 2:
        return start
    labels = [fold(as_text(filled(line)[0])) for line in [*header, *body]]
    figures = sum(is_figure(filled(line)[-1]) for line in body)
    if _names_columns(header[0]):
        are_words = not any(is_value(filled(line)[-1]) for line in body)
        is_listing = 3 * figures >= 2 * len(body) or len(body) > (2 if are_words else 7)
    else:
        is_listing = figures == len(body) > 1 or len(body) > 7
    return start if is_listing and not any(map(EXPORT_DETAIL.fullmatch, labels[:2])) else None


def _opens_a_table(table: _Upper, lower: list[Line], is_titled: bool) -> bool:
    upper, header, rows = table.lines, lower[0], [line for line in lower[1:] if len(filled(line)) > 1]
    if not rows:
        return False
    if len(upper) > 2 and all(line.number > above.number + 1 for above, line in pairwise(upper[1:])) and not is_titled:
        return False  # every row is followed by an empty one
    above, below = table.typed, typed_columns(rows)
    names = {index: header.cells[index] for index in above | below if header.cells[index] != ""}
    seen = any(line.cells[index] == name for line in upper[1:] for index, name in names.items())
    dated = any(is_period(name) and is_period(upper[-1].cells[index]) for index, name in names.items())
    if seen or dated or any(map(replaces_a_number, names.values())):
        return False
    if names:
        return True
    # Between tables of words, only the columns that they fill tell.
    extents = [{at for line in block for at, cell in enumerate(line.cells) if cell != ""} for block in (upper, rows)]
    return extents[0] != extents[1] and len(filled(header)) == len(extents[1]) and len(rows) > 1


def _side_by_side(lines: list[Line]) -> list[range]:
    """The columns of each table. An empty column inside a table is only a gutter."""
    width = len(lines[0].cells)
    used = [any(line.cells[at] != "" and len(filled(line)) > 1 for line in lines) for at in range(width)]
    starts = [next(run) for is_used, run in groupby(range(width), used.__getitem__) if is_used]
    if len(starts) < 2:
        return [range(width)]
    blocks = [range(left, right) for left, right in pairwise([0, *starts[1:], width])]
    return list(_joined(lines, blocks))


def _joined(lines: list[Line], blocks: list[range]) -> Iterator[range]:
    def within(columns: range) -> list[Line]:
        return squared([Line(number, cells[columns.start : columns.stop]) for number, cells in lines])

    current = blocks[0]
    for block in blocks[1:]:
        left, right = within(current), within(block)
        if _is_a_note(right, left):
            continue
        if _is_a_note(left, right):
            current = block
        elif _stand_apart(left, right):
            yield current
            current = block
        else:
            current = range(current.start, block.stop)
    yield current


def _is_a_note(block: list[Line], table: list[Line]) -> bool:
    """A few remarks that are neither a column of the table beside them nor a table themselves."""
    if not block or (start := _header_of(table[:_SAMPLE])) is None or _header_of(block[:_SAMPLE]) is not None:
        return not block
    rows = {line.number for line in table[start:]}
    named = any(line.number == table[start].number and _is_a_name(line) for line in block)
    beside = sum(line.number in rows for line in block)
    return not named and (2 * beside < len(rows) or beside < len(block))


def _is_a_name(line: Line) -> bool:
    return all((not is_value(cell) and len(str(cell).split()) < 6) or is_period(cell) for cell in filled(line))


def _stand_apart(left: list[Line], right: list[Line]) -> bool:
    starts = [_header_of(block[:_SAMPLE]) for block in (left, right)]
    if starts[0] is None or starts[1] is None:
        return False
    (one, *upper), (other, *lower) = left[starts[0] :], right[starts[1] :]
    if one.number != other.number:
        return True
    figures = [
        [at for at in typed_columns(rows) if any(is_figure(it.cells[at]) for it in rows)] for rows in (upper, lower)
    ]
    first = next(at for at in range(len(other.cells)) if any(line.cells[at] != "" for line in lower))
    has_its_own_labels = first not in figures[1] or filled(other)[0] == filled(one)[0]
    is_level = [line.number for line in upper] == [line.number for line in lower]
    repeats_a_name = not set(filled(one)).isdisjoint(filled(other))
    return has_its_own_labels and (all(figures) or not is_level or repeats_a_name)
