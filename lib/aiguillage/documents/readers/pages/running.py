"""Page numbers, and the headers and footers that pages repeat."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from aiguillage.documents.readers.pages.drawn import Page, Row, rows_of

_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page |p\. ?)?#\W*")
_MARGIN = 0.13


def take_running_lines(pages: Sequence[Page]) -> list[Page]:
    """Removes them from the pages, but for the first page's header. Gives each other one once, on a page of its own."""
    edges = [list(_edges(page)) for page in pages]
    seen = Counter(
        shape for page, rows in zip(pages, edges, strict=True) for shape in {_shape(row, page) for row in rows}
    )
    met, taken = set(), []
    for page, rows in zip(pages, edges, strict=True):
        gone: set[int] = set()
        for row in rows:
            shape = _shape(row, page)
            if _PAGE_NUMBER.fullmatch(shape):
                gone.update(map(id, row))
            elif seen[shape] >= max(2, len(pages) / 3):
                is_letterhead = page is pages[0] and row[0].baseline < page.height / 2
                gone.update(() if is_letterhead else map(id, row))
                if shape not in met and not is_letterhead:
                    taken.append(Page(page.number, page.height, row, ocr=page.ocr))
                met.add(shape)
        if len(gone) < len(page.pieces):
            page.pieces = [piece for piece in page.pieces if id(piece) not in gone]
    return taken


def _edges(page: Page) -> Iterator[Row]:
    """The few lines in the top and bottom margins, or the outermost, that a gap sets apart from the body."""
    rows = rows_of(page.pieces)
    for inwards in (rows, rows[::-1]):
        depth = 0
        for at, row in enumerate(inwards[:4]):
            in_margin = not _MARGIN < row[0].baseline / page.height < 1 - _MARGIN
            gaps = [abs(inner[0].baseline - row[0].baseline) / row[0].size for inner in inwards[at + 1 : at + 2]]
            is_apart = min(gaps, default=9) > (1.6 if len(row) < 3 else 2.4)
            if (in_margin and is_apart) or (not at and len(row) == 1 and (in_margin or is_apart)):
                depth = at + 1
        # A table's header is repeated too, and is no page header.
        yield from (row for at, row in enumerate(inwards[:depth]) if not _is_in_a_table(row, inwards[at + 1 :], page))


def _is_in_a_table(row: Row, inner: Sequence[Row], page: Page) -> bool:
    aligned = bool(inner) and len(row) == len(inner[0]) > 1 and abs(row[0].baseline - inner[0][0].baseline) < 30
    return aligned or sum(rule.start < row[0].middle < rule.end for rule in page.upright_rules) > 2


def _shape(row: Row, page: Page) -> str:
    number = page.number
    of = r"(?: ?(?:/|sur|of) ?\d+)?"
    pattern = rf"(?i)(?<=page )\d+{of}|^\W*{number}{of}\b(?![.,]\d)|(?<![\d.,]){number}{of}\W*$"
    return re.sub(pattern, "#", " ".join(piece.text for piece in row))
