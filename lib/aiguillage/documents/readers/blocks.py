"""What every reader gives: a document as a flat list of blocks."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

LIST_MARKER = re.compile(
    r"\s*(?:(?:\**(?:[ée]tape|step)\s+(?P<named>\d{1,2})\b)"
    r"|(?P<number>\d{1,2})(?:\s?[.)/°]|\s[-–])(?:\s|(?=[^\W\d]{2}))|[-*+•◦▪●–]\s)",
    re.IGNORECASE,
)
_PAGE_NUMBER = re.compile(r"(?i)\bpage ?\d*(?: ?(?:/|sur|of) ?\d*)?(?=\W*$| [-–|·] )|^\W*\d{1,3}(?: ?/ ?\d+)?\W*$")
_ROMAN = list(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)  # noqa: SIM905
)

MayRecognise = Callable[[int, int], bool]
"""Asked before each pictured page, with how many are done and how many there are: whether to run OCR on it now."""


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "note", "row"]
    text: str
    """An item keeps its marker: "1. ", "3.2 ", "- ". An empty heading ends the section before it."""
    level: int = 1
    """Of a heading: 1 is the highest."""
    page: int | None = None
    header: str = ""
    """Of a row: its table's header, on one line however many it takes on the page."""
    verbatim: str = ""
    """The block as its author typed it, with the blank lines after it, when the file is text."""
    ocr: bool = False
    """It was recognised in a picture."""
    dated: str = ""
    """Of the first block: the date that the file's front matter gives it."""

    @property
    def step_number(self) -> int | None:
        marker = LIST_MARKER.match(self.text) if self.kind == "item" else None
        digits = marker and (marker["number"] or marker["named"])
        return int(digits) if digits else None


def text_block(text: str, page: int | None = None) -> Block:
    """A paragraph, or an item when its author typed the marker by hand."""
    return Block("item" if LIST_MARKER.match(text) else "paragraph", text.strip(), page=page)


def list_item(marker: str, text: str, page: int | None = None) -> Block:
    return Block("item", f"{marker} {text}", page=page)


def counter(number: int, style: str) -> str:
    """A list item's number as it is drawn, in one of the styles 1, a, A, i and I."""
    if style == "1" or not 0 < number < 4000:
        return str(number)
    text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26) if style in "aA" else ""
    for value, letters in _ROMAN if style in "iI" else ():
        text, number = text + letters * (number // value), number % value
    return text.upper() if style.isupper() else text


def running_notes(lines: Iterable[str]) -> Iterator[Block]:
    """Page headers and footers, each once and without its page number, outside the last section."""
    texts = (_PAGE_NUMBER.sub("", " ".join(line.split())).strip(" -–|·") for line in lines)
    if notes := [Block("note", text) for text in dict.fromkeys(texts) if any(map(str.isalnum, text))]:
        yield from (Block("heading", "", level=0), *notes)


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
