"""What every reader gives: a document as a flat list of blocks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from aiguillage.language.text import CELL_BREAK

LIST_MARKER = re.compile(
    r"\s*(?:(?:\**(?:[ée]tape|step)\s+(?P<named>\d{1,2})\b)"
    r"|(?P<number>\d{1,2})(?:\s?[.)/°]|\s[-–])(?:\s|(?=[^\W\d]{2}))|[-*+•◦▪●–]\s)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "row"]
    text: str
    """An item keeps its marker: "1. ", "- ". An empty heading ends the section before it."""
    level: int = 1
    """Of a heading: 1 is the highest."""
    page: int | None = None
    header: str = ""
    """Of a row: its table's first row."""
    verbatim: str = ""
    """The block as its author typed it, with the blank lines after it, when the file is text."""

    @property
    def step_number(self) -> int | None:
        marker = LIST_MARKER.match(self.text) if self.kind == "item" else None
        digits = marker and (marker["number"] or marker["named"])
        return int(digits) if digits else None


def text_block(text: str, page: int | None = None) -> Block:
    """A paragraph, or an item when its author typed the marker by hand."""
    return Block("item" if LIST_MARKER.match(text) else "paragraph", text.strip(), page=page)


def table_blocks(rows: Iterable[Iterable[str]], page: int | None = None) -> Iterator[Block]:
    """Rows under their header. Title rows above it, and a table of one row, are paragraphs."""
    header, has_rows = "", False
    for row in rows:
        cells = [" ".join(cell.replace("|", "/").split()) for cell in row]
        filled = [cell for cell in cells if cell]
        line = CELL_BREAK.join(cells).rstrip(" |")
        if header and filled:
            has_rows = True
            yield Block("row", line, page=page, header=header)
        elif len(filled) > 1:
            header = line
        elif filled:
            yield text_block(filled[0], page)
    if header and not has_rows:
        yield Block("paragraph", header, page=page)


def unwrap(lines: Iterable[str], width: int = 55) -> str:
    """Join the lines that an editor wrapped (past `width`), and keep the breaks that the author meant."""
    parts: list[str] = []
    previous = ""
    for line in filter(None, (line.strip() for line in lines)):
        runs_on = line[0].islower() or (len(previous) >= width and not re.match(r"[^:.]{1,30}:\s", line))
        if previous:
            parts.append(" " if runs_on and not LIST_MARKER.match(line) else "\n")
        parts.append(line)
        previous = line
    return "".join(parts)


def list_item(text: str, number: int | None, page: int | None = None) -> Block:
    return Block("item", f"{number}. {text}" if number else f"- {text}", page=page)
