"""The files of a series show how its values are written, and so where one was missed."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from aiguillage.documents.series.cells import Cell
from aiguillage.documents.series.odd_cells import LEAST_ALIKE, shape_of, shapes_in

_USUAL_SHARE = 0.1


class Missed(NamedTuple):
    source: str
    reference: str
    """The one in its text that is written like the others'."""
    example: str
    """Another file's."""


def missed_references(
    cells: Mapping[str, Cell], other_fields: Sequence[Mapping[str, Cell]], text_of: Callable[[str], str]
) -> Iterator[Missed]:
    """Finds the files whose cell is in doubt or unusual, and whose text has one usual reference of its own."""
    texts = {source: str(cell.value) for source, cell in cells.items() if cell.value is not None}
    examples = {shape_of(text): text for text in texts.values()}
    shapes, elsewhere = shapes_in(cells), shapes_in(*other_fields)
    usual = [
        shape
        for shape, count in shapes.items()
        if count >= max(LEAST_ALIKE, _USUAL_SHARE * len(texts), elsewhere[shape])
        and "#" in shape
        and any(map(str.isalpha, shape))
    ]
    written = "|".join(r"\d+".join(map(re.escape, shape.split("#"))) for shape in usual)
    # A credit note quotes the number of an invoice, which that one's file bears.
    borne = {text.upper() for text in texts.values()}
    for source, cell in cells.items() if usual else ():
        if not cell.corrected and cell.flag not in ("absent", "unclear") and shape_of(str(cell.value)) not in usual:
            found = set(re.findall(rf"(?<!\w)(?:{written})(?!\w)", text_of(source).upper()))
            if len(found) == 1 and (reference := found.pop()) not in borne:
                yield Missed(source, reference, examples[shape_of(reference)])


def usual_wordings(cells: Mapping[str, Cell], text_of: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Finds the files whose figure is in doubt, and that have one line worded as where other files give theirs."""
    wordings = Counter(wording_of(cell.quote) for cell in cells.values() if cell.value is not None)
    usual = [wording for wording, count in wordings.items() if count >= LEAST_ALIKE and any(map(str.isalpha, wording))]
    for source, cell in cells.items():
        if cell.flag in ("disputed", "odd", "not_in_text"):
            lines = map(wording_of, text_of(source).splitlines())
            found = [it for line in lines for it in usual if line.endswith(it)]
            yield from [(source, found[0])] if len(found) == 1 else ()


def wording_of(line: str) -> str:
    return re.sub(r"\d(?:[\d\s.,]*\d)?", "___", line).strip()
