"""From drawn pages to blocks: headings by their size, paragraphs, lists, footnotes, and tables across pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from aiguillage.documents.readers.blocks import LIST_MARKER, Block, running_notes, text_block, unwrap
from aiguillage.documents.readers.grid import Cell, header_depth, is_figure, paged_table_blocks
from aiguillage.documents.readers.marks import note_mark, settled
from aiguillage.documents.readers.pages.aligned_tables import with_aligned_tables
from aiguillage.documents.readers.pages.columns import flows
from aiguillage.documents.readers.pages.drawn import CLAUSE_NUMBER, Page, Piece, Table, hyphenation, mended
from aiguillage.documents.readers.pages.footnotes import take_footnotes
from aiguillage.documents.readers.pages.ruled_tables import with_ruled_tables
from aiguillage.documents.readers.pages.running import take_running_lines

_CLAUSE = re.compile(rf"{CLAUSE_NUMBER} [A-ZÀ-Þ]|\(?(?:[a-z]|[ivx]{{1,4}})\) ")


@dataclass
class _Part:
    """A paragraph's lines, or a table with the page of each of its rows."""

    page: Page
    lines: list[Piece]
    pages: list[int | None]
    notes: list[Block] = field(default_factory=list)
    """Those of the page that it ends."""


def page_blocks(pages: Sequence[Page]) -> list[Block]:
    running = take_running_lines(pages)
    sizes: Counter[int] = Counter()
    for piece in (piece for page in pages for piece in page.pieces):
        sizes[round(piece.size)] += len(piece.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    parts: list[_Part] = []
    marks: dict[int | None, set[str]] = {}
    for page in pages:
        pieces, turned = with_ruled_tables(page)
        lines = [
            line for flow in flows(pieces, page.level_rules) for line in with_aligned_tables(flow, page.level_rules)
        ]
        notes = take_footnotes(lines, body)
        marks.setdefault(page.number, set()).update(notes)
        if parts and lines and _continue_table(parts[-1], lines[0], page):
            del lines[0]
        parts += [
            _Part(page, one, [page.number] * len(one[0].table.rows if one[0].table else ()))
            for one in _paragraphs(lines)
        ]
        texts = [*(f"{note_mark(mark)} {text}" for mark, text in notes.items()), *(piece.text for piece in turned)]
        parts = parts or [_Part(page, [], [])]
        parts[-1].notes += [Block("note", text, page=page.number, ocr=page.ocr) for text in texts]
    blocks = [block for part in parts for block in [*(_blocks(part, body) if part.lines else ()), *part.notes]]
    for page in running:
        notes_of_page = list(running_notes([" ".join(piece.text for piece in page.pieces)]))
        blocks += [replace(note, page=page.number, ocr=page.ocr) for note in notes_of_page]
    whole = hyphenation(text for block in blocks for text in (block.text, block.header))

    def finished(text: str, block: Block) -> str:
        return settled(whole(text), marks[block.page])

    return [replace(block, text=finished(block.text, block), header=finished(block.header, block)) for block in blocks]


def _continue_table(before: _Part, line: Piece, page: Page) -> bool:
    """Adds to the table that ended the last page the one that opens this page, if it has no header of its own."""
    table, more = before.lines[0].table if before.lines else None, line.table
    if not table or not more or before.pages[-1] == page.number or not (rows := _in_columns(more, table)):
        return False
    header = [[cell.text for cell in row] for row in table.rows[: header_depth(table.rows)]]
    fresh = [row for row in rows if [cell.text for cell in row] not in header]
    if len(fresh) == len(rows):
        last, first = table.rows[-1], rows[0]
        over_figures = [new.text for old, new in zip(last, first, strict=True) if is_figure(old.text) and new.text]
        if (over_figures and not any(char.isdigit() for text in over_figures for char in text) and len(rows) > 1) or (
            line.bold and not over_figures
        ):
            return False
    if fresh and len(table.rows) > len(header) and _is_rest_of_row(fresh[0], table.rows[-1]):
        for old, new in dict.fromkeys(zip(table.rows[-1], fresh.pop(0), strict=True)):
            old.text = f"{old.text} {new.text}".strip()
    table.rows += fresh
    before.pages += [page.number] * len(fresh)
    return True


def _is_rest_of_row(row: list[Cell], above: list[Cell]) -> bool:
    texts = [cell.text for cell in row if cell.text]
    return not any(map(is_figure, texts)) and all(text[0].islower() for text in texts) and above[0].text[:1].isupper()


def _in_columns(more: Table, table: Table) -> list[list[Cell]]:
    """Its rows in the other table's columns, of which it may leave some empty; nothing if they do not fit."""
    places = [
        max(
            range(len(table.columns)), key=lambda at: min(right, table.columns[at][1]) - max(left, table.columns[at][0])
        )
        for left, right in more.columns
    ]
    if len(set(places)) < len(places) or 2 * len(places) <= len(table.columns):
        return []
    return [
        [row[places.index(at)] if at in places else Cell() for at in range(len(table.columns))] for row in more.rows
    ]


def _blocks(part: _Part, body: int) -> Iterator[Block]:
    first, page = part.lines[0], part.page
    if first.table and _is_table(first.table):
        yield from (replace(block, ocr=page.ocr) for block in paged_table_blocks(first.table.rows, part.pages))
        return
    if first.table:
        for row, number in zip(first.table.rows, part.pages, strict=True):
            texts = [cell.text for cell in dict.fromkeys(row) if cell.text]
            text = re.sub(r"(?<=\d)\t(?=\d)", " | ", "\t".join(texts)).replace("\t", " ")
            yield replace(text_block(text, number), ocr=page.ocr)
        return
    text = mended("\n".join(line.text for line in part.lines))
    block = text_block(unwrap(text.split("\n"), width=30 if len(part.lines) > 3 else 55), page.number)
    stands_out = first.size >= body * 1.15 or (first.bold and round(first.size) >= body and len(part.lines) == 1)
    if stands_out and len(text) < 120 and not text.endswith((".", ",", ";", ":")):
        # The larger the letters, the higher the heading.
        block = replace(block, kind="heading", text=" ".join(text.split()), level=1000 - round(first.size))
    elif _CLAUSE.match(text):
        block = replace(block, kind="item")
    yield replace(block, ocr=page.ocr)


def _is_table(table: Table) -> bool:
    """A form's labels and answers have no header, and justified text has wide gaps in a line or two."""
    return len(table.rows) > 1 and not all(row[0].text.endswith(":") for row in table.rows)


def _paragraphs(lines: list[Piece]) -> Iterator[list[Piece]]:
    paragraph: list[Piece] = []
    for line in lines:
        if paragraph and _starts_paragraph(paragraph[-1], line):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _starts_paragraph(before: Piece, line: Piece) -> bool:
    if before.table or line.table or abs(before.size - line.size) > 0.6 or before.bold != line.bold:
        return True
    if LIST_MARKER.match(line.text) or _CLAUSE.match(line.text):
        return True
    if line.text[:1].islower():
        return False
    drop = line.baseline - before.baseline
    ended = before.text.endswith((".", "!", "?", ":"))
    return drop > 1.7 * line.size or (ended and (drop < 0 or abs(line.left - before.left) > line.size / 2))
