"""The order in which a page is read: down each column of prose, but across the rows of a table."""

from collections.abc import Sequence
from itertools import pairwise

from aiguillage.documents.readers.pages.drawn import Piece, Row, Rule, rows_of

# Most table cells are shorter than this; the lines of a column of prose are longer.
_PROSE_CHARACTERS = 22
_MOST_LINES_IN_A_CELL = 8


def flows(pieces: Sequence[Piece], rules: Sequence[Rule]) -> list[list[Row]]:
    """The parts of a page in their order, each to be read from the top down."""
    rows, gutter = rows_of(pieces), _gutter(pieces)
    if gutter is None:
        return [rows]
    floors = [rule.at for rule in rules if rule.start < gutter - 20 and gutter + 20 < rule.end]
    found: list[list[Row]] = [[]]
    band: list[Row] = []
    # A line across the gutter, such as a title, ends the columns above it.
    for row in [*rows, []]:
        if row and not any(piece.left < gutter < piece.right for piece in row):
            band.append(row)
            continue
        left, right = _sides([piece for one in band for piece in one], gutter)
        if _is_prose(left) and _is_prose(right) and not _is_table(band, gutter, floors):
            found += [*flows(left, rules), *flows(right, rules), []]
        else:
            found[-1] += band
        found[-1] += [row] if row else []
        band = []
    return found


def _gutter(pieces: Sequence[Piece]) -> float | None:
    """The upright line that has prose on both sides and cuts through the fewest pieces."""
    long = [piece for piece in pieces if len(piece.text) >= _PROSE_CHARACTERS]
    best, most = None, 0.0
    for edge in sorted({int(piece.left) - 1 for piece in long}):
        left, right = _sides(long, edge)
        cut = sum(piece.left < edge < piece.right for piece in pieces)
        merit = min(len(left), len(right)) / (1 + cut)
        if merit > most:
            best, most = edge, merit
    return best


def _sides(pieces: Sequence[Piece], gutter: float) -> tuple[list[Piece], list[Piece]]:
    left = [piece for piece in pieces if piece.right <= gutter]
    return left, [piece for piece in pieces if piece.right > gutter and piece.left >= gutter]


def _is_prose(pieces: Sequence[Piece]) -> bool:
    lengths = [len(piece.text) for piece in pieces]
    long = [length for length in lengths if length >= _PROSE_CHARACTERS]
    rows = rows_of(pieces)
    # Beside a column of short cells, long ones are cells too.
    with_short = sum(len(row) > 1 and min(len(piece.text) for piece in row) < 12 for row in rows)
    return len(pieces) > 1 and 2 * sum(long) > sum(lengths) and 3 * with_short < len(rows)


def _is_table(band: Sequence[Row], gutter: float, floors: Sequence[float]) -> bool:
    """Long cells look like columns of prose, but are ruled off together, or start together on both sides."""
    inside = [at for at in floors if band[0][0].baseline - 30 < at < band[-1][0].baseline + 30]
    heights = [sum(top < row[0].baseline < bottom for row in band) for top, bottom in pairwise(inside)]
    if len(heights) > 1 and max(heights) <= _MOST_LINES_IN_A_CELL and 2 * sum(heights) > len(band):
        return True
    left, right = (_paragraphs(side) for side in _sides([piece for row in band for piece in row], gutter))
    if len(left) == len(right) > 2 and all(a[0] < b[1] and b[0] < a[1] for a, b in zip(left, right, strict=True)):
        return True
    opening = [[side and not side[0].text[:1].islower() for side in _sides(row, gutter)] for row in band]
    together, alone = sum(map(all, opening)), min(sum(bool(row[side]) for row in opening) for side in (0, 1))
    return together > 1 and together >= 0.75 * alone and together > 0.5 * sum(map(any, opening))


def _paragraphs(pieces: Sequence[Piece]) -> list[tuple[float, float]]:
    """The top and foot of each."""
    found: list[tuple[float, float]] = []
    for piece in sorted(pieces, key=lambda piece: piece.baseline):
        goes_on = found and piece.baseline - found[-1][1] < 1.55 * piece.size
        found.append((found.pop()[0] if goes_on else piece.baseline - piece.size, piece.baseline))
    return found
