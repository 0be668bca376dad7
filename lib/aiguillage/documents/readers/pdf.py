"""PDF: the text of each page, and OCR of the pages that are pictures."""

import re
import zlib
from collections.abc import Callable
from typing import Any

from aiguillage.documents.limits import MEGABYTE, check_unpacked_size
from aiguillage.documents.readers.blocks import Block, MayRecognise
from aiguillage.documents.readers.pages.drawn import Page
from aiguillage.documents.readers.pages.layout import page_blocks
from aiguillage.documents.readers.pages.pdfium import Drawn, Pdf, open_pdf

_STREAM = re.compile(rb"stream\r?\n(?=[\x48\x58\x68\x78])")


def read_pdf(data: bytes, may_recognise: MayRecognise) -> list[Block]:
    _check_streams(data)
    with open_pdf(data) as pdf:
        drawn = [pdf.drawn(number) for number in range(1, pdf.page_count + 1)]
        pages, pictured = [one.page for one in drawn], [one for one in drawn if one.has_unread_picture]
        pages += [recognised(pdf, one)[0] for done, one in enumerate(pictured) if may_recognise(done, len(pictured))]
    return page_blocks(
        sorted((page for page in pages if page.pieces or page.turned), key=lambda page: page.number or 0)
    )


def recognised(pdf: Pdf, drawn: Drawn) -> tuple[Page, Callable[[Any], Any]]:
    """What a page shows beside the text that it holds as text."""
    from PIL import ImageDraw

    from aiguillage.documents.readers.pages.ocr import DOTS_PER_INCH, recognise

    picture, scale = pdf.picture(drawn.page.number or 1, drawn.frame, DOTS_PER_INCH)
    for piece in drawn.page.pieces:
        box = piece.left - 1, piece.baseline - piece.size, piece.right + 1, piece.baseline + 0.3 * piece.size
        ImageDraw.Draw(picture).rectangle([scale * edge for edge in box], fill="white")
    return recognise(picture, scale, drawn.page.number)


def _check_streams(data: bytes) -> None:
    """PDFium unpacks a stream whole, however large. Pictures are not unpacked to read text, so they do not count."""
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
