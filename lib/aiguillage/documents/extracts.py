"""Passages as a model is shown them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from aiguillage.language.dates import YEAR
from aiguillage.language.sentences import sentences_of
from aiguillage.language.text import CELL_BREAK
from aiguillage.runs.events import Passage

# A cell that is one amount, perhaps with its unit.
_AMOUNT = re.compile(r"\W{0,2}\d[\d\s.,]*\D{0,8}")


def passages_text(passages: Sequence[Passage]) -> str:
    """Writes passages out, the best last: a small model answers from what it has just read. Amendments follow."""
    blocks: list[str] = []
    for passage, following in zip_longest(passages, passages[1:]):
        outdated = following is not None and following.amends and following.amends == passage.source
        standing = "amends the above" if passage.amends else "OUTDATED, see the next extract" if outdated else ""
        version = "not the version in force" if passage.replaced_by else ""
        label = ", ".join(filter(None, [passage.place, passage.in_force.replace("/", " to "), version, standing]))
        text = "\n".join(with_columns_named(passage.excerpt or passage.text))
        blocks.insert(1 if passage.amends else 0, f"[{label}]\n{text}" if label else text)
    return "\n\n".join(blocks)


def sentences_as_read(passage: Passage) -> list[str]:
    return sentences_of("\n".join(with_columns_named(passage.excerpt or passage.text)))


def with_columns_named(text: str) -> Iterator[str]:
    """Names each cell's column where a row has several amounts. A model cannot count cells, and takes the first."""
    for _, lines in groupby(text.split("\n"), lambda line: line.count(CELL_BREAK)):
        header, *rows = table = [line.split(CELL_BREAK) for line in lines]
        has_header = not any(_AMOUNT.fullmatch(cell) and not YEAR.fullmatch(cell) for cell in header)
        if has_header and any(sum(map(bool, map(_AMOUNT.fullmatch, row[1:]))) > 1 for row in rows):
            table = [
                [f"{name}: {cell}" if name else cell for name, cell in zip(header, row, strict=True)] for row in rows
            ]
        yield from map(CELL_BREAK.join, table)
