"""A PDF page as a picture, with a passage highlighted."""

import io
import re
from collections import Counter
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageDraw

from aiguillage.documents.readers.marks import settled
from aiguillage.documents.readers.pages.drawn import Piece
from aiguillage.documents.readers.pages.pdfium import open_pdf
from aiguillage.documents.readers.pdf import recognised
from aiguillage.language.text import fold

_DOTS_PER_INCH = 130
_PASSAGE, _SUPPORT = (255, 244, 190), (255, 214, 80)
# A line of which this many letters at either end are in the passage is where the passage starts or ends.
_OVERLAP = 18


def page_picture(content: bytes, number: int, passage: str, support: str = "", *, ocr: bool = False) -> bytes:
    """A PNG. On a scanned page, finding the words takes OCR again: a few seconds."""
    with open_pdf(content) as pdf:
        drawn = pdf.drawn(number)
        page, (picture, scale) = drawn.page, pdf.picture(number, drawn.frame, _DOTS_PER_INCH)
        if ocr and drawn.has_unread_picture:
            page, straightened = recognised(pdf, drawn)
            picture = straightened(picture)
    pen = ImageDraw.Draw(marker := Image.new("RGB", picture.size, "white"))
    lines = _lines_of(passage, page.pieces)
    for colour, pieces in ((_PASSAGE, lines), (_SUPPORT, _lines_of(support, lines))):
        for one in pieces:
            box = one.left - 1, one.baseline - 0.95 * one.size, one.right + 1, one.baseline + 0.3 * one.size
            pen.rectangle([scale * edge for edge in box], fill=colour)
    ImageChops.multiply(picture, marker).save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


def _lines_of(text: str, pieces: Sequence[Piece]) -> list[Piece]:
    """A short or repeated piece, such as a cell, counts only beside one that is surely the text's."""
    wanted, keys = _key(text), [_key(settled(piece.text)) for piece in pieces]
    counts = Counter(keys)
    found = [
        (piece, key)
        for piece, key in zip(pieces, keys, strict=True)
        if key and wanted and (wanted in key or key[:_OVERLAP] in wanted or key[-_OVERLAP:] in wanted)
    ]
    sure = [piece for piece, key in found if counts[key] == 1 and len(key) > 3] or [piece for piece, _ in found[:1]]
    return [piece for piece, _ in found if any(abs(piece.baseline - one.baseline) < 1.1 * one.size for one in sure)]


def _key(text: str) -> str:
    return re.sub(r"\[note |\W", "", fold(text))
