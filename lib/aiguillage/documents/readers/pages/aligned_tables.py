"""Tables that only alignment shows. A cell's place comes from where it is drawn, so an empty one moves no other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from statistics import median

from aiguillage.documents.readers.grid import Cell, is_figure
from aiguillage.documents.readers.pages.drawn import Piece, Row, Rule, Table, text_of
from aiguillage.language.text import CELL_BREAK

Span = tuple[float, float]
Line = dict[int, Piece]
"""By column."""
# In the text's size: how far apart two rows may be, and two lines of one cell.
_WIDEST_PITCH, _LINE_PITCH = 3.6, 1.55
_SHORTEST_WRAPPED = 10


def with_aligned_tables(rows: Sequence[Row], rules: Sequence[Rule]) -> Iterator[Piece]:
    """One piece for each line of text, and one for each table. A lone row may go on from the page before."""
    done = start = 0
    while start < len(rows):
        if len(rows[start]) < 2 or any(piece.table for piece in rows[start]):
            start += 1
            continue
        first, end = _extent(rows, done, start)
        yield from (piece for row in rows[done:first] for piece in row)
        run = rows[first:end]
        yield from map(_as_line, run) if _is_prose(run) else [replace(_as_line(rows[start]), table=_table(run, rules))]
        done = start = end
    yield from (piece for row in rows[done:] for piece in row)


def _as_line(row: Row) -> Piece:
    text = re.sub(r"(?<=\d)\t(?=\d)", CELL_BREAK, "\t".join(piece.text for piece in row)).replace("\t", " ")
    return replace(row[0], text=text, right=row[-1].right, bold=all(piece.bold for piece in row))


def _is_prose(run: Sequence[Row]) -> bool:
    """Justified lines have wide gaps too, but no gap runs down through them."""
    gaps = [(one.right, other.left, one.size) for row in run for one, other in pairwise(row)]
    shared = sum(start < far and near < end for (start, end, _), (near, far, _) in combinations(gaps[:40], 2))
    return 2 * shared < len(gaps[:40]) + 2 * all(end - start < size for start, end, size in gaps) and all(
        end - start < 2.5 * size for start, end, size in gaps
    )


def _extent(rows: Sequence[Row], earliest: int, start: int) -> tuple[int, int]:
    end, columns = start + 1, _columns([rows[start]])
    while end < len(rows) and _pitch(rows[end - 1], rows[end]) < _WIDEST_PITCH and not rows[end][0].table:
        row, pitches = rows[end], [_pitch(*pair) for pair in pairwise(rows[max(start, end - 20) : end])]
        bridges = sum(len(_under(piece, columns)) > 1 for piece in row)
        far = len(pitches) > 1 and _pitch(rows[end - 1], row) > max(pitches) + 0.9
        if (bridges and 2 * bridges >= len(row)) or (far and not any(is_figure(piece.text) for piece in row)):
            break
        end += 1
        if end - start < 20:
            body = [one for one in rows[start + 1 : end] if one[0].bold <= rows[end - 1][0].bold]
            columns = _columns(body if any(len(one) > 1 for one in body) else rows[start:end])
    # Lone lines at the end are the text that follows, unless they finish a cell.
    last = max(at for at in range(start, end) if len(rows[at]) > 1) + 1
    while last < end and _finishes_a_cell(rows[last - 1], rows[last], columns):
        last += 1
    while start > earliest and _pitch(rows[start - 1], rows[start]) < _LINE_PITCH and not rows[start - 1][0].table:
        under = _under(rows[start - 1][0], columns)
        if len(under) != 1 or (under == [0] and _pitch(rows[start - 1], rows[start]) > 0.9):
            break
        start -= 1
    return start, last


def _finishes_a_cell(above: Row, row: Row, columns: list[Span]) -> bool:
    pitch = _pitch(above, row)
    return pitch < 0.9 or (pitch < _LINE_PITCH and (_under(row[0], columns) != [0] or not _opens(row[0])))


def _pitch(above: Row, row: Row) -> float:
    return (row[0].baseline - above[0].baseline) / row[0].size


def _opens(piece: Piece) -> bool:
    return not (piece.text[:1].islower() or piece.text.startswith("("))


def _under(piece: Piece, columns: Sequence[Span]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if piece.left < right and left < piece.right]


def _columns(rows: Sequence[Row]) -> list[Span]:
    """The fullest rows decide. A piece across two of their columns is a merged cell."""
    columns: list[Span] = []
    # Names come last: centred over their cells, they would make columns of their own.
    ordered = sorted(rows, key=lambda row: (row is rows[0] or row[0].bold > rows[-1][0].bold, -len(row)))
    for piece in (piece for row in ordered for piece in row):
        under = _under(piece, columns)
        if not under:
            columns = sorted([*columns, (piece.left, piece.right)])
        elif len(under) == 1:
            columns[under[0]] = min(columns[under[0]][0], piece.left), max(columns[under[0]][1], piece.right)
    return columns


def _table(run: Sequence[Row], rules: Sequence[Rule]) -> Table:
    # The first name of a header of two rows may be centred between them.
    if len(run) > 3 and len(run[1]) == 1 and run[1][0].right < min(run[0][0].left, run[2][0].left):
        level = [run[0], [replace(run[1][0], baseline=run[2][0].baseline), *run[2]], *run[3:]]
        run = level if _groups(level) else run
    groups = _groups(run)
    run = run[1:] if groups else run
    columns = _columns(run)
    lines: list[Line] = [{} for _ in run]
    for line, row in zip(lines, run, strict=True):
        for piece in row:
            at = _under(piece, columns)[0]
            line[at] = replace(line[at], text=f"{line[at].text} ; {piece.text}") if at in line else piece
    width = columns[-1][1] - columns[0][0]
    floors = [x.at for x in rules if min(x.end, columns[-1][1]) - max(x.start, columns[0][0]) > 0.8 * width]
    rows = [_cells(part, columns) for part in _logical_rows(lines, floors)]
    if groups and not groups[0].text:
        groups[0] = rows[0][0]
    return _tidied(Table([groups, *rows] if groups else rows, columns), 1 + bool(groups))


def _cells(lines: list[Line], columns: list[Span]) -> list[Cell]:
    cells = [Cell(text_of(line[at] for line in lines if at in line)) for at in range(len(columns))]
    for at, piece in lines[0].items():
        for covered in _under(piece, columns)[1:] if at else ():
            cells[covered] = cells[covered] if cells[covered].text else cells[at]
    return cells


def _tidied(table: Table, depth: int) -> Table:
    """Without the columns that are only a name set off from its figures, or a cell centred across two others."""
    rows, columns = table.rows, table.columns

    def holds(at: int) -> tuple[bool, bool]:
        return bool(rows[depth - 1][at].text), any(row[at].text for row in rows[depth:])

    at = 0
    while at < len(columns) - 1 and len(rows) > depth and len(columns) > 2:
        if {holds(at), holds(at + 1)} == {(True, False), (False, True)}:
            for row in rows:
                row[at : at + 2] = [row[at] if row[at].text else row[at + 1]]
            columns[at : at + 2] = [(columns[at][0], columns[at + 1][1])]
        elif (
            at and not holds(at)[0] and all(not (r[at - 1].text or r[at + 1].text) for r in rows[depth:] if r[at].text)
        ):
            for row in rows:
                cell = row.pop(at)
                row[at - 1 : at + 1] = [cell, cell] if cell.text else row[at - 1 : at + 1]
            del columns[at]
        else:
            at += 1
    return table


def _groups(run: Sequence[Row]) -> list[Cell]:
    """The first row's cells, if it names groups of the columns that the second row names."""
    if len(run) < 3 or len(run[0]) > len(run[1]) or sum(is_figure(piece.text) for piece in run[1]) > 1:
        return []
    columns = _columns(run[1:])
    names = [piece for piece in run[0] if _under(piece, columns) != [0]]
    repeats = len({piece.text for piece in run[1]}) < len(run[1]) and 2 * len(names) <= len(run[1])
    if not names or not (repeats or all(len(_under(name, columns)) != 1 for name in names)):
        return []
    if not any(is_figure(piece.text) for row in run[2:5] for piece in row) or 2 * len(names) >= len(columns):
        return []
    cells = [Cell(text_of(piece for piece in run[0] if piece not in names)), *(Cell() for _ in columns[1:])]
    flush_left = all(any(abs(name.left - left) < 2 for left, _ in columns) for name in names)
    for name, following in zip(names, [*names[1:], None], strict=True):
        free = [at for at in range(1, len(columns)) if not cells[at].text]
        free = [at for at in free if following is None or columns[at][1] <= following.left]
        ranges = [(first, last) for first in free for last in free if first <= last]
        if flush_left:
            ranges = [(first, last) for first, last in ranges if columns[first][0] > name.left - 2 and last == free[-1]]
        centre = 0 if flush_left else name.left + name.right

        def distance(span: tuple[int, int], centre: float = centre) -> tuple[float, int]:
            return round(abs(columns[span[0]][0] + columns[span[1]][1] - centre) / 60), span[0] - span[1]

        first, last = min(ranges, key=distance, default=(1, 0))
        cells[first : last + 1] = [Cell(name.text)] * (last + 1 - first)
    return cells


def _leads_into(line: Line, following: Line) -> bool:
    """Whether these cells start above the rest of their row, as they do when centred or set at the foot."""
    return 0 in following and _opens(following[0]) and all(at in following and not _opens(following[at]) for at in line)


def _logical_rows(lines: list[Line], floors: list[float]) -> Iterator[list[Line]]:
    """The lines of each row, told by the rules between rows, or else by spacing and by how each line starts."""
    firsts = [next(iter(line.values())) for line in lines]
    pitches = [_pitch([above], [below]) for above, below in pairwise(firsts)]
    ruled = [any(above.baseline < floor < below.middle for floor in floors) for above, below in pairwise(firsts)]
    opening = [0 in line and len(line) > 1 and all(map(_opens, line.values())) for line in lines[1:]]
    between_rows = median(
        [pitch for pitch, opens in zip(pitches, opening, strict=True) if opens and pitch > 0.9] or [9]
    )
    row = [lines[0]]
    ahead = zip([*lines[2:], {}], [*pitches[1:], 9], strict=True)
    for line, pitch, is_ruled, opens, (next_line, next_pitch) in zip(
        lines[1:], pitches, ruled, opening, ahead, strict=False
    ):
        above = {at: piece for earlier in row for at, piece in earlier.items()}
        figures = [at for at, piece in line.items() if is_figure(piece.text)]
        starts_above_its_row = all(map(_opens, line.values())) and (next_pitch < 0.9 or _leads_into(line, next_line))
        if is_ruled or any(at in above and is_figure(above[at].text) for at in figures):
            goes_on = False
        elif pitch < 0.9 or sum(ruled) > max(2, len(lines) / 6):
            goes_on = True
        elif pitch > _LINE_PITCH or opens or any(at in above for at in figures) or starts_above_its_row:
            goes_on = False
        elif pitch < between_rows - 0.15 < 8:
            goes_on = True
        else:
            wraps = any(len(above[at].text) >= _SHORTEST_WRAPPED for at in line if at in above)
            goes_on = not figures if 0 not in line else wraps and (0 not in above or not _opens(line[0]))
        if not goes_on:
            yield row
            row = []
        row.append(line)
    yield row
