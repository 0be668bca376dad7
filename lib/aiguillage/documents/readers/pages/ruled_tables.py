"""Tables whose cells are drawn. Where a line is missing, two cells are one."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from aiguillage.documents.readers.grid import Cell, is_figure
from aiguillage.documents.readers.pages.drawn import Page, Piece, Rule, Table, rows_of, text_of

_NEAR = 3.0
# More lines than this make a drawing.
_MOST_CROSSINGS = 20_000
Place = tuple[int, int]


def with_ruled_tables(page: Page) -> tuple[list[Piece], list[Piece]]:
    """The page's pieces, with one for each table in place of those that it holds; and the turned text that is left."""
    pieces, turned = page.pieces, page.turned
    if len(page.level_rules) * len(page.upright_rules) > _MOST_CROSSINGS:
        return pieces, turned
    for levels, uprights in _lattices(page.level_rules, page.upright_rules):
        tops, lefts = _edges(levels, uprights), _edges(uprights, levels)
        held: dict[Place, list[Piece]] = {}
        for piece in [*pieces, *turned]:
            place = bisect(tops, piece.middle) - 1, bisect(lefts, (piece.left + piece.right) / 2) - 1
            if 0 <= place[0] < len(tops) - 1 and 0 <= place[1] < len(lefts) - 1:
                held.setdefault(place, []).append(piece)
        if not _is_table(held):
            continue
        rows = _rows(held, list(_areas(tops, lefts, levels, uprights)), lefts)
        taken = {id(piece) for inside in held.values() for piece in inside}
        first = held[min(held)][0]
        table = Table(rows, list(pairwise(lefts)))
        whole = Piece("", lefts[0], lefts[-1], tops[0] + first.size, first.size, first.bold, table)
        pieces = [*(piece for piece in pieces if id(piece) not in taken), whole]
        turned = [piece for piece in turned if id(piece) not in taken]
    return pieces, turned


def _lattices(levels: Sequence[Rule], uprights: Sequence[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """The sets of lines that touch one another."""
    found: list[tuple[set[Rule], list[Rule]]] = []
    for upright in uprights:
        crossed = {level for level in levels if _reaches(level, upright.at) and _reaches(upright, level.at)}
        touched = [lattice for lattice in found if lattice[0] & crossed]
        found = [lattice for lattice in found if not lattice[0] & crossed]
        found.append((crossed.union(*(one for one, _ in touched)), [upright, *(x for _, own in touched for x in own)]))
    return [(sorted(crossed), own) for crossed, own in found if crossed]


def _reaches(rule: Rule, position: float) -> bool:
    return rule.start - _NEAR <= position <= rule.end + _NEAR


def _edges(rules: Sequence[Rule], across: Sequence[Rule]) -> list[float]:
    """A table with no frame ends where the lines across it do."""
    edges = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in across), max(rule.end for rule in across)
    return [start] * (start < edges[0] - 2 * _NEAR) + edges + [end] * (end > edges[-1] + 2 * _NEAR)


def _is_table(held: dict[Place, list[Piece]]) -> bool:
    """A frame around a page or a note is ruled too, and a table may have more columns than lines."""
    filled = [sum(top == row for top, _ in held) for row in {top for top, _ in held}]
    lines = [line for pieces in held.values() for line in rows_of(pieces)]
    undivided = sum(len(line) > 1 for line in lines) > len(lines) / 4
    return sum(count > 1 for count in filled) >= max(1, len(filled) / 3) and not undivided


def _areas(tops: list[float], lefts: list[float], levels: list[Rule], uprights: list[Rule]) -> Iterator[list[Place]]:
    def walls(rules: list[Rule], edges: list[float], along: list[float]) -> set[Place]:
        middles = [(start + end) / 2 for start, end in pairwise(along)]
        return {(edges.index(x.at), step) for x in rules for step, at in enumerate(middles) if x.start <= at <= x.end}

    floors, sides = walls(levels, tops, lefts), walls(uprights, lefts, tops)
    height, width, seen = len(tops) - 1, len(lefts) - 1, set[Place]()
    for top, left in product(range(height), range(width)):
        if (top, left) not in seen:
            right = next((at for at in range(left + 1, width) if (at, top) in sides or (top, at) in seen), width)
            closed = (at for at in range(top + 1, height) if any((at, one) in floors for one in range(left, right)))
            area = list(product(range(top, next(closed, height)), range(left, right)))
            seen.update(area)
            yield area


def _rows(held: dict[Place, list[Piece]], areas: list[list[Place]], lefts: list[float]) -> list[list[Cell]]:
    cells: dict[Place, Cell] = {}
    for area in areas:
        filled = [place for place in area if place in held]
        pieces = [piece for place in filled for piece in held[place]]
        # Lines are also left out for looks, between cells that have each their own text.
        side_by_side = len({left for _, left in filled}) > 1 and any(len(line) > 1 for line in rows_of(pieces))
        if side_by_side or (len(filled) > 1 and all(is_figure(piece.text) for piece in pieces)):
            cells |= {place: Cell(text_of(held.get(place, ()))) for place in area}
        else:
            cells |= dict.fromkeys(area, Cell(text_of(pieces)))
    width = range(len(lefts) - 1)
    return [
        row
        for top in sorted({top for top, _ in cells})
        for row in _unruled_rows([held.get((top, left), []) for left in width]) or [[cells[top, at] for at in width]]
    ]


def _unruled_rows(columns: list[list[Piece]]) -> list[list[Cell]]:
    """An invoice rules its columns only: each amount, level with the start of its label, then opens a row."""
    amounts = [[piece for piece in column if is_figure(piece.text)] for column in columns]
    starts = sorted(piece.middle - piece.size / 2 for piece in max(amounts, key=len))
    bands = [[max(0, bisect(starts, piece.middle) - 1) for piece in column] for column in columns]
    if len(starts) < 2 or sum(len(set(band)) == len(starts) for band in bands) < 2:
        return []
    return [
        [
            Cell(text_of(piece for piece, at in zip(column, band, strict=True) if at == row or len(column) == 1 > left))
            for left, (column, band) in enumerate(zip(columns, bands, strict=True))
        ]
        for row in range(len(starts))
    ]
