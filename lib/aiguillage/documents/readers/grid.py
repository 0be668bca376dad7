"""A table of any format, as a grid of cells, and the blocks that it gives: each row whole, under one header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from aiguillage.documents.readers.blocks import Block, text_block
from aiguillage.language.text import CELL_BREAK

_MOST_HEADER_ROWS = 3
_FIGURE = re.compile(r"\W{0,3}(?:[A-Z]{3} )?\d[\d\s.,/:-]*(?:\S{0,5}(?: \S{1,4})?)")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d{2,4})?")


@dataclass(eq=False, slots=True)
class Cell:
    """One that spans rows or columns stands in the grid at each place that it covers."""

    text: str = ""


Rows = Sequence[Sequence[Cell]]


def cells_of(rows: Iterable[Iterable[str]]) -> list[list[Cell]]:
    return [[Cell(text) for text in row] for row in rows]


def is_figure(text: str) -> bool:
    """An amount, a date or a code in digits, with its unit."""
    return bool(_FIGURE.fullmatch(text))


def table_blocks(rows: Rows, page: int | None = None) -> Iterator[Block]:
    return paged_table_blocks(rows, [page] * len(rows))


def paged_table_blocks(rows: Rows, pages: Sequence[int | None]) -> Iterator[Block]:
    """Title rows above the header, and a table of one row, are paragraphs."""
    kept = [(row, page) for row, page in zip(rows, pages, strict=True) if _filled(row)]
    start = next((at for at in range(len(kept)) if not _is_title([row for row, _ in kept[at : at + 2]])), len(kept))
    yield from (text_block(_filled(row)[0].text, page) for row, page in kept[:start])
    rows = [row for row, _ in kept[start:]]
    if len(rows) > 1 and all(len(row) == 2 and _is_amount(row[1].text) for row in rows[:2]):  # a list of prices
        yield from (Block("paragraph", _line(_texts(row)), page=page) for row, page in kept[start:])
        return
    depth = header_depth(rows)
    header, repeats = _line(_names(rows[:depth])), {_line(_texts(row)) for row in rows[:depth]}
    if len(rows) == 1:
        yield Block("paragraph", _line([cell.text for cell in dict.fromkeys(rows[0])]), page=kept[start][1])
    for row, page in kept[start + depth :]:
        if (line := _line(_texts(row))) not in repeats or row is rows[depth]:
            yield Block("row", line, page=page, header=header)


def header_depth(rows: Rows) -> int:
    """A row belongs to the header when it names the parts of a group in the row above."""
    depth = 1
    while depth < min(_MOST_HEADER_ROWS, len(rows) - 1) and _divides(rows[depth - 1], rows[depth], rows[depth + 1 :]):
        depth += 1
    return depth


def _divides(upper: Sequence[Cell], lower: Sequence[Cell], body: Rows) -> bool:
    pairs = list(zip(upper, lower, strict=False))
    own = [below for above, below in pairs if below is not above and below.text.strip()]
    grouped = any(
        pairs[at][0] is pairs[at + 1][0] and pairs[at][1] is not pairs[at + 1][1] for at in range(len(pairs) - 1)
    )
    reaches_down = lower[0] is upper[0] or not lower[0].text.strip()
    if len(set(own)) < 2:
        return False
    if grouped and reaches_down:
        return True
    # With no merged cell to tell, words or years above figures do.
    over_figures = [at for at, cell in enumerate(lower) if any(_has_figure(row, at) for row in body[:5])]
    labels = not any(_is_amount(cell.text) for cell in own)
    gaps = any(not above.text.strip() and below in own for above, below in pairs[1:])
    return (
        labels and bool(over_figures) and (grouped or gaps or (reaches_down and not any(map(is_figure, _texts(own)))))
    )


def _is_amount(text: str) -> bool:
    return is_figure(text) and not _YEAR.fullmatch(text)


def _has_figure(row: Sequence[Cell], column: int) -> bool:
    return column < len(row) and is_figure(row[column].text)


def _names(rows: Rows) -> list[str]:
    names: list[list[str]] = [[] for _ in range(max(map(len, rows), default=0))]
    for level, row in enumerate(rows, 1):
        group, below = "", _texts(rows[level]) if level < len(rows) else []
        merges = len(set(row)) < len(row)
        for column, cell in enumerate(row):
            # A group's name that was typed once, without merging, holds until the next.
            runs_on = not merges and column > 1 and "".join(below[column - 1 : column]) and below[column : column + 1]
            group = cell.text.strip() or (group if runs_on else "")
            names[column].append(group)
    return [" ".join(filter(None, dict.fromkeys(parts))) for parts in names]


def _is_title(rows: Rows) -> bool:
    """A lone name over the second of two columns is a header whose first name was left blank."""
    corner = len(rows) > 1 and len(rows[0]) == len(_filled(rows[1])) == 2 and not rows[0][0].text.strip()
    return len(_filled(rows[0])) == 1 and not corner


def _filled(row: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.text.strip()]


def _texts(row: Sequence[Cell]) -> list[str]:
    """A cell across the whole row is the title of the rows under it, and is said once."""
    return [cell.text for cell in (row[:1] if len(set(row)) == 1 else row)]


def _line(texts: Iterable[str]) -> str:
    # Figures on two lines of a cell must not read as thousands.
    apart = (re.sub(r"(?<=\d) *\n\s*(?=\d{3}\b)", " ; ", text) for text in texts)
    return CELL_BREAK.join(" ".join(text.replace("|", "/").split()) for text in apart).rstrip(" |")
