"""The order in which a page is read: down each column of prose, but across the rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from aiguillage.documents.readers.blocks import LIST_MARKER

# Table cells are shorter than this; the lines of a column of prose are longer.
_PROSE_CHARACTERS = 22


@dataclass(frozen=True)
class Piece:
    """Characters that follow one another on a line. Heights count from the foot of the page."""

    text: str
    left: float
    right: float
    bottom: float
    top: float
    size: int
    bold: bool
    cells: tuple[str, ...] = ()
    """When it is a whole row of a ruled table."""


@dataclass(frozen=True)
class Line:
    cells: tuple[str, ...]
    left: float
    bottom: float
    size: int
    bold: bool

    @property
    def text(self) -> str:
        return " ".join(self.cells)


def reading_order(pieces: Sequence[Piece]) -> list[Line]:
    gutter = _gutter(pieces)
    if gutter is None:
        return [_line(row) for row in _rows(pieces)]
    lines: list[Line] = []
    band: list[Piece] = []
    # A line across the gutter, such as a title, ends the columns above it.
    for row in [*_rows(pieces), []]:
        if row and not any(piece.left < gutter < piece.right for piece in row):
            band += row
            continue
        left, right = _sides(band, gutter)
        if _is_prose(left) and _is_prose(right):
            lines += reading_order(left) + reading_order(right)
        else:
            lines += map(_line, _rows(band))
        lines += [_line(row)] if row else []
        band = []
    return lines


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
    return len(pieces) > 1 and 2 * sum(length for length in lengths if length >= _PROSE_CHARACTERS) > sum(lengths)


def _rows(pieces: Sequence[Piece]) -> list[list[Piece]]:
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.top):
        if rows and (piece.top + piece.bottom) / 2 > rows[-1][0].bottom:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _line(row: Sequence[Piece]) -> Line:
    cells = list(row[0].cells or [row[0].text])
    for before, piece in pairwise(row):
        after_marker = before is row[0] and LIST_MARKER.fullmatch(before.text + " ")
        if piece.left - before.right > piece.size and not after_marker:
            cells.append(piece.text)
        else:
            cells[-1] += f" {piece.text}"
    main = max(row, key=lambda piece: len(piece.text))
    return Line(tuple(cells), row[0].left, main.bottom, main.size, all(piece.bold for piece in row))
