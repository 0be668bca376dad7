"""A PDF's ruled tables. Read line by line, a cell that wraps would be mixed with its neighbours."""

from dataclasses import replace
from typing import Any

from aiguillage.documents.readers.pdf_layout import Piece


def with_whole_rows(page: Any, pieces: list[Piece]) -> list[Piece]:
    """The pieces of a pdfplumber page, with one for each row of a table in place of those that the row holds."""
    for table in page.find_tables():
        rows = [tuple(" ".join((cell or "").split()) for cell in row) for row in table.extract()]
        # A frame around a page or a note is ruled too.
        if sum(sum(map(bool, cells)) > 1 for cells in rows) < max(2, len(rows) / 2):
            continue
        for row, cells in zip(table.rows, rows, strict=True):
            left, top, right, bottom = row.bbox
            bottom, top = page.bbox[3] - bottom, page.bbox[3] - top
            inside = [one for one in pieces if left - 1 <= one.left < right and bottom < one.bottom + 2 < top]
            if inside:
                whole = replace(inside[0], text=" ".join(cells), cells=cells, left=left, right=right, bold=False)
                pieces = [*(one for one in pieces if one not in inside), whole]
    return pieces
