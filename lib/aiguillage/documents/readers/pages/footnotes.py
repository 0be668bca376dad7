"""The notes at the foot of a page."""

import re

from aiguillage.documents.readers.marks import raised, raised_parts
from aiguillage.documents.readers.pages.drawn import Piece

_MOST_LINES = 30
_OPENING = re.compile(rf"{raised(r'[(]?([0-9a-z]{1,3})[)]?')} ?|\(?(\d{{1,2}})[.)]? ?(?=[^\W\d])")


def take_footnotes(lines: list[Piece], body_size: float) -> dict[str, str]:
    """Removes the last lines, from the first that opens with a mark which the page calls. Gives them by mark."""
    cells = (cell.text for line in lines if line.table for row in line.table.rows for cell in row)
    called = {mark for text in [*(line.text[1:] for line in lines), *cells] for mark in raised_parts(text)}
    texts = [_texts(line) for line in lines[-_MOST_LINES:]] if called else []
    first = len(texts)
    for at in reversed(range(len(texts))):
        line = lines[at - len(texts)]
        is_small, opening = line.size < 0.95 * body_size, _OPENING.match(texts[at][0])
        if opening and (opening[1] or (opening[2] if is_small or not line.table else "")) in called:
            first = at if is_small or opening[1] or at == len(texts) - 1 else first
        elif not is_small and not line.text[:1].islower():
            break
    notes: dict[str, str] = {}
    mark = ""
    for text in (text for own in texts[first:] for text in own):
        if (opening := _OPENING.match(text)) and (opening[1] or opening[2]) in called:
            mark, text = opening[1] or opening[2], text[opening.end() :]
        notes[mark] = f"{notes.get(mark, '')} {text}".strip()
    del lines[len(lines) - len(texts) + first :]
    return notes


def _texts(line: Piece) -> list[str]:
    """Marks that stand off from their notes look like a table's first column."""
    return [" ".join(cell.text for cell in row) for row in line.table.rows] if line.table else [line.text]
