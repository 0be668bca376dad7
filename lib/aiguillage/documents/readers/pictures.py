"""Scans and photos of pages. A TIFF may hold several."""

import io
from typing import Any

from PIL import Image, ImageOps

from aiguillage.documents.readers.blocks import Block, MayRecognise
from aiguillage.documents.readers.pages.layout import page_blocks
from aiguillage.errors import DocumentError

# A picture's own resolution is seldom true, so its longer side is taken for that of A4.
_PAGE_POINTS = 842
_FEWEST_PIXELS, _MOST_PIXELS = 2400, 4200


def read_picture(data: bytes, may_recognise: MayRecognise) -> list[Block]:
    try:
        file = Image.open(io.BytesIO(data))
    except Image.DecompressionBombError as error:
        raise DocumentError("It has too many pixels. Save it again at 300 dpi.") from error
    count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
    pages = []
    for done in (done for done in range(count) if may_recognise(done, count)):
        from aiguillage.documents.readers.pages.ocr import recognise

        file.seek(done)
        pages.append(recognise(*_as_page(file), done + 1 if count > 1 else None)[0])
    return page_blocks(pages)


def _as_page(file: Any) -> tuple[Any, float]:
    picture = ImageOps.exif_transpose(file)
    if picture.mode.startswith("I"):
        picture = picture.convert("I").point(lambda value: value / 256)
    picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("L")
    longest = max(picture.size)
    zoom = min(max(longest, _FEWEST_PIXELS), _MOST_PIXELS, 3 * longest) / longest
    picture = ImageOps.scale(picture, zoom) if zoom != 1 else picture
    return picture, max(*picture.size, _FEWEST_PIXELS * 1.25) / _PAGE_POINTS
