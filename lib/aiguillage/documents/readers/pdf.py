"""PDF, through pdfminer: headings by their size, paragraphs, lists and tables, each with its page."""

import io
import logging
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import pdfplumber
from pdfminer.high_level import extract_pages
from pdfminer.layout import LAParams, LTChar, LTContainer, LTCurve, LTImage, LTTextLine
from pdfminer.pdfdocument import PDFEncryptionError

from aiguillage.documents.limits import MEGABYTE, check_unpacked_size
from aiguillage.documents.readers.blocks import LIST_MARKER, Block, table_blocks, text_block, unwrap
from aiguillage.documents.readers.pdf_layout import Line, Piece, reading_order
from aiguillage.documents.readers.pdf_tables import with_whole_rows
from aiguillage.errors import DocumentError

# It warns of every harmless oddity in a file.
logging.getLogger("pdfminer").setLevel(logging.ERROR)

_LAYOUT = LAParams(char_margin=1.2, boxes_flow=None, all_texts=True)
# An image-only page often carries a scanner's stamp or a page number.
_LEAST_CHARACTERS_ON_A_PAGE = 30
# A page with more lines than this is a drawing.
_RULES_OF_A_TABLE = range(4, 3000)
_STREAM = re.compile(rb"stream\r?\n(?=[\x48\x58\x68\x78])")


def read_pdf(data: bytes) -> list[Block]:
    _check_streams(data)
    pages: list[list[Line]] = []
    pictured = 0
    try:
        for number, page in enumerate(extract_pages(io.BytesIO(data), laparams=_LAYOUT), 1):
            parts = list(_leaves(page))
            pieces = [piece for part in parts if isinstance(part, LTTextLine) and (piece := _piece(part))]
            wordless = sum(len(piece.text) for piece in pieces) < _LEAST_CHARACTERS_ON_A_PAGE
            pictured += wordless and any(isinstance(part, LTImage if pieces else LTImage | LTCurve) for part in parts)
            if pieces and sum(isinstance(part, LTCurve) for part in parts) in _RULES_OF_A_TABLE:
                with pdfplumber.open(io.BytesIO(data), pages=[number]) as ruled:
                    pieces = with_whole_rows(ruled.pages[0], pieces)
            pages.append(reading_order(pieces))
    except PDFEncryptionError as error:
        raise DocumentError("It is encrypted: it needs a password. Save a copy without one.") from error
    if pages and pictured == len(pages):
        raise DocumentError("It is a scan with no text layer. Run OCR on it (OCRmyPDF does), then add it again.")
    pages = _without_running_lines(pages)
    sizes: Counter[int] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=0)
    return [block for number, lines in enumerate(pages, 1) for block in _blocks(lines, number, body)]


def _check_streams(data: bytes) -> None:
    """pdfminer unpacks a stream whole, however large. It never unpacks pictures, so they do not count."""
    total, view = 0, memoryview(data)
    for stream in _STREAM.finditer(data):
        if b"/Image" in data[max(0, stream.start() - 1000) : stream.start()].rpartition(b" obj")[2]:
            continue
        unpacker = zlib.decompressobj()
        for start in range(stream.end(), len(data), 16_000):
            try:
                total += len(unpacker.decompress(view[start : start + 16_000], 20 * MEGABYTE))
            except zlib.error:
                break
            check_unpacked_size(total)
            if unpacker.eof:
                break


def _leaves(container: Any) -> Iterator[Any]:
    for part in container:
        if isinstance(part, LTContainer) and not isinstance(part, LTTextLine):
            yield from _leaves(part)
        else:
            yield part


def _piece(line: LTTextLine) -> Piece | None:
    # Symbol fonts give their bullets as private or unmapped characters.
    text = re.sub(r"^(?:[\ue000-\uf8ff]|\(cid:\d+\)(?=\s|$))", "• ", line.get_text().strip())
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = re.sub(r"[ \t]+", " ", re.sub(r"\(cid:\d+\)|[\0\ud800-\udfff]", "", text)).strip()
    letters = [part for part in line if isinstance(part, LTChar) and part.get_text().strip()]
    if not text or not letters:
        return None
    size = sorted(letter.size for letter in letters)[len(letters) // 2]
    bold = all(re.search("bold|black|cmbx", str(letter.fontname), re.IGNORECASE) for letter in letters)
    return Piece(text, line.x0, line.x1, line.y0, line.y1, max(1, round(size)), bold)


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Page numbers go, and a header or footer that most pages repeat is kept only on the first."""

    def edges(lines: list[Line]) -> list[Line]:
        return [min(lines, key=lambda line: line.bottom), max(lines, key=lambda line: line.bottom)] if lines else []

    def shape(line: Line, number: int) -> str:
        return re.sub(rf"(?i)(?:^|(?<=page )){number}\b|\b{number}(?= ?/ ?\d+$|$)", "#", line.text)

    seen = Counter(text for number, lines in enumerate(pages, 1) for text in {shape(x, number) for x in edges(lines)})
    kept, met = [], set()
    for number, lines in enumerate(pages, 1):
        dropped = []
        for line in edges(lines):
            text = shape(line, number)
            repeated = text in met and seen[text] >= max(3, len(pages) / 2) and len(line.cells) < 3
            if len(lines) > 1 and (repeated or re.fullmatch(r"(?i)\W*(?:page )?#(?: ?(?:/|sur|of) ?\d+)?\W*", text)):
                dropped.append(line)
        met |= {shape(line, number) for line in edges(lines)}
        kept.append([line for line in lines if line not in dropped])
    return kept


def _blocks(lines: list[Line], page: int, body: int) -> Iterator[Block]:
    runs = [list(run) for _, run in groupby(lines, key=lambda line: len(line.cells) > 1)]
    for is_table, group in groupby(runs, key=_is_table):
        run = [line for part in group for line in part]
        if is_table:
            yield from table_blocks((line.cells for line in run), page)
            continue
        for paragraph in _paragraphs(run):
            first = paragraph[0]
            text = re.sub(r"(?<=[^\W\d_]{2})[-\xad]\n(?=[a-zà-ÿ]{2})", "", "\n".join(line.text for line in paragraph))
            block = text_block(unwrap(text.split("\n"), width=30 if len(paragraph) > 3 else 55), page)
            stands_out = first.size >= body * 1.15 or (first.bold and first.size >= body and len(paragraph) == 1)
            if stands_out and len(text) < 120 and not text.endswith((".", ",", ";", ":")):
                # The larger the letters, the higher the heading.
                block = replace(block, kind="heading", text=" ".join(text.split()), level=1000 - first.size)
            yield block


def _is_table(run: list[Line]) -> bool:
    """Justified text has wide gaps too, but in a line or two, and not the same number in each."""
    alike = len(run) == 2 and len(run[0].cells) == len(run[1].cells) and not run[1].text[0].islower()
    return len(run[0].cells) > 1 and (alike or len(run) > 2)


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    paragraph: list[Line] = []
    for line in lines:
        if paragraph and _starts_paragraph(paragraph[-1], line):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _starts_paragraph(before: Line, line: Line) -> bool:
    if before.size != line.size or before.bold != line.bold or LIST_MARKER.match(line.text):
        return True
    if line.text[0].islower():
        return False
    drop = before.bottom - line.bottom
    ended = before.text.endswith((".", "!", "?", ":"))
    return drop > 1.7 * line.size or (ended and (drop < 0 or abs(line.left - before.left) > line.size / 2))
