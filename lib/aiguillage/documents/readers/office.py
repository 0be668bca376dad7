"""From anydoc's model of a word processor's file to blocks.

anydoc draws list numbers and lays out tables, notes and equations. It knows nothing of raised or hidden text, nor of
page headers: each format's reader sees to those first.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import anydoc

from aiguillage.documents.readers.archives import ENCRYPTED
from aiguillage.documents.readers.blocks import Block, counter, list_item, text_block
from aiguillage.documents.readers.grid import Cell, table_blocks
from aiguillage.documents.readers.marks import STRUCK, note_mark, raised
from aiguillage.errors import DocumentError

_STYLES = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def office_blocks(data: bytes, kind: Any, *, italic_is_raised: bool = False) -> list[Block]:
    try:
        document = anydoc.to_document(data, kind)
    except anydoc.EncryptedError as error:
        raise DocumentError(ENCRYPTED) from error
    except anydoc.ResourceLimitError as error:
        raise DocumentError(
            "It is too large or too deeply nested to be read ({error}). Split it.", error=error
        ) from error
    return list(_Converter(document, italic_is_raised).document())


def _equation(latex: str) -> str:
    """Without the braces that only LaTeX needs."""
    return re.sub(r"\{([\w.]+)\}(?=[\^_])|(?<=[\^_])\{(-?\w+)\}(?!\w)|\{(,)\}", r"\1\2\3", latex).strip()


class _Converter:
    def __init__(self, document: Any, italic_is_raised: bool) -> None:
        self._body, self._italic_is_raised = document.blocks, italic_is_raised
        self._notes = {note.id: note for note in document.notes}
        self._numbers: dict[str, int] = {}
        self._called: list[str] = []

    def document(self) -> Iterator[Block]:
        """A footnote follows the paragraph, list or table that calls it, so that both are found together."""
        for part in self._body:
            yield from self._blocks([part])
            while self._called:
                name = self._called.pop(0)
                yield Block("note", f"{note_mark(self._numbers[name])} {self._flat(self._notes[name].blocks)}")

    def _blocks(self, parts: Iterable[Any]) -> Iterator[Block]:
        for part in parts:
            if part.kind == "heading":
                yield Block("heading", self._text(part.content).strip(), level=part.level)
            elif part.kind == "paragraph":
                yield from self._paragraph(part.content)
            elif part.kind == "list":
                yield from self._list(part.list)
            elif part.kind == "table":
                yield from self._table(part.table)
            elif part.kind == "block_quote":
                yield from self._blocks(part.blocks)
            elif part.text:
                yield Block("paragraph", _equation(part.text) if part.kind == "math" else part.text.strip())

    def _paragraph(self, content: list[Any]) -> Iterator[Block]:
        block = text_block(self._text(content))
        bold = {inline.style.bold for inline in content if inline.kind == "text" and inline.text.strip()} == {True}
        if bold and block.kind == "paragraph" and len(block.text) < 80 and block.text[-1] not in ".:;!":
            yield replace(block, kind="heading", level=9)
        elif block.text:
            yield block

    def _list(self, listing: Any) -> Iterator[Block]:
        for number, item in enumerate(listing.items, listing.start):
            style = _STYLES.get(listing.marker)
            marker = (item.marker_label or f"{counter(number, style)}.") if style else "-"
            blocks = list(self._blocks(item.blocks))
            if blocks and item.blocks[0].kind in ("paragraph", "heading"):
                blocks[0] = list_item(marker, blocks[0].text)
            yield from blocks

    def _table(self, table: Any) -> Iterator[Block]:
        slots = table.grid
        contents = [slot.cell.blocks for row in slots for slot in row if slot.cell]
        # A frame, a strip around other tables, or a table with headings in its body only arranges the page.
        nests = any(part.kind == "table" for parts in contents for part in parts)
        arranges = len(contents) == 1 or (nests and min(len(slots), len(slots[0])) == 1)
        if arranges or any(part.kind == "heading" for parts in contents[len(slots[0]) :] for part in parts):
            yield from self._blocks(part for parts in contents for part in parts)
            return
        rows: list[list[Cell]] = []
        for row in slots:
            rows.append([])
            for slot in row:
                rows[-1].append(
                    Cell(self._flat(slot.cell.blocks)) if slot.cell else rows[slot.origin_row][slot.origin_col]
                )
        yield from table_blocks(rows)

    def _flat(self, parts: list[Any]) -> str:
        tables = groupby(self._blocks(parts), key=lambda block: block.header)
        return "\n".join(
            filter(None, (line for header, own in tables for line in (header, *(one.text for one in own))))
        )

    def _text(self, content: Iterable[Any]) -> str:
        return "".join(map(self._inline, content))

    def _inline(self, inline: Any) -> str:
        match inline.kind:
            case "text" if inline.style.strike:
                return STRUCK
            case "text":
                return raised(inline.text) if self._italic_is_raised and inline.style.italic else inline.text
            case "link":
                return self._text(inline.content)
            case "math":
                return f"{STRUCK}{_equation(inline.text)}{STRUCK}"  # sets it apart from a figure beside it
            case "note_ref" if inline.note_id in self._notes:
                if inline.note_id not in self._numbers:
                    self._numbers[inline.note_id] = len(self._numbers) + 1
                    self._called.append(inline.note_id)
                return f" {note_mark(self._numbers[inline.note_id])}"
            case "checkbox":
                return "☒" if inline.checked else "☐"
        return "\n" if inline.kind == "line_break" else ""
