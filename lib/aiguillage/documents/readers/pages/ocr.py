"""The words of a pictured page, through Tesseract, in French and English."""

import io
import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np
from lxml import etree

from aiguillage.documents.readers.marks import raised
from aiguillage.documents.readers.pages.cleaning import evened, slant, without_rules
from aiguillage.documents.readers.pages.drawn import Page, Piece, joined
from aiguillage.documents.readers.pages.tesseract import tesseract
from aiguillage.errors import DocumentError

DOTS_PER_INCH = 300
DOUBT = "[?]"
# Tesseract's confidence, out of 100: under the first a word is a speck, under the second a figure is marked.
_NOISE, _SURE = 25, 60
_SECONDS_A_PAGE = 300


def recognise(picture: Any, scale: float, number: int | None) -> tuple[Page, Callable[[Any], Any]]:
    """The page, and what turns a picture of it the way it was read. `scale` is the picture's pixels to a point."""
    picture = evened(picture)
    said = re.search(r"Rotate: (\d+)\s+Orientation confidence: ([\d.]+)", _run(picture, "--psm", "0", check=False))
    quarter = int(said[1]) if said and float(said[2]) > 1 else 0
    angle = slant(picture.rotate(-quarter, expand=True))

    def straightened(image: Any) -> Any:
        return image.rotate(-quarter, expand=True).rotate(angle, resample=3, expand=True, fillcolor="white")

    picture, levels, uprights = without_rules(straightened(picture), scale)
    # As scattered text: left to find columns and lines itself, it garbles cells that are not level with one another.
    words, boxes = _words(picture, scale, "11", _NOISE)
    # That way it passes over lone digits, which it finds once they are all that is left.
    for left, top, right, bottom in boxes:
        picture.paste(255, (left - 3, top - 3, right + 3, bottom + 3))
    usual = median(word.size for word in words) if words else 0
    if words and np.asarray(picture.reduce(3)).min() < 128:
        lone = _words(picture, scale, "6", _SURE)[0]
        words += [replace(word, size=usual) for word in lone if word.text.strip().isdigit() and word.size < 2 * usual]
    for word in words:
        # Its measure of a line's size varies with the letters that the line has.
        word.size = 1.1 * (usual if word.size < 1.3 * usual else word.size)
    return Page(number, picture.height / scale, joined(words, uprights), levels, uprights, ocr=True), straightened


def _run(picture: Any, *options: str, check: bool = True) -> str:
    picture.save(saved := io.BytesIO(), "PPM")
    command = [*tesseract(), "-", "-", "--dpi", str(DOTS_PER_INCH), *options]
    # Its threads slow it down on a few cores, and would starve the model.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            command, input=saved.getvalue(), capture_output=True, env=environment, timeout=_SECONDS_A_PAGE, check=check
        )
    except (subprocess.SubprocessError, OSError) as error:
        raise DocumentError(
            "OCR failed on it ({kind}). Scan it again at 300 dpi.", kind=type(error).__name__
        ) from error
    return done.stdout.decode(errors="replace")


def _words(picture: Any, scale: float, mode: str, least: int) -> tuple[list[Piece], list[list[int]]]:
    """Those of which it is at least that sure, and their boxes in pixels."""
    hocr = _run(picture, "-l", "fra+eng", "--psm", mode, "-c", "tessedit_create_hocr=1")
    words, boxes = [], []
    for line in etree.fromstring(hocr.encode()).xpath("//*[*[@class='ocrx_word']]"):
        said = _properties(line)
        (start, _, end, foot), (slope, offset) = said["bbox"], said.get("baseline", (0, 0))
        baseline, size = (foot + offset + slope * (end - start) / 2) / scale, said["x_size"][0] / scale
        for word in line:
            own, text = _properties(word), "".join(word.itertext()).strip()
            box, confidence, has_digit = list(map(int, own["bbox"])), own["x_wconf"][0], any(map(str.isdigit, text))
            is_substantial = (sum(map(str.isalnum, text)) > 2 and len(line) > 2) or (has_digit and len(text) > 1)
            if text in ("", "|") or (confidence < least and not is_substantial):
                continue
            if has_digit:
                ink = np.asarray(picture.crop(box)) < 128
                text = _with_raised_end(text, ink) + DOUBT * (confidence < _SURE or _is_struck(ink))
            words.append(Piece(f"{text} ", box[0] / scale, box[2] / scale, baseline, size))
            boxes.append(box)
    return words, boxes


def _is_struck(ink: Any) -> bool:
    """No digit has a stroke through its middle that is longer than the digit is tall."""
    height = len(ink)
    return any(b"\1" * int(1.2 * height) in row.tobytes() for row in ink[height // 3 : 3 * height // 4])


def _properties(element: Any) -> dict[str, list[float]]:
    found = (part.split() for part in element.get("title").split(";"))
    return {name: [float(value) for value in values] for name, *values in found}


def _with_raised_end(text: str, ink: Any) -> str:
    """Tesseract reads an exponent or a note's mark as one more digit. Its ink stops well above the line."""
    edges = np.flatnonzero(np.diff(np.r_[0, ink.any(axis=0), 0]))
    shapes = [np.flatnonzero(ink[:, left:right].any(axis=1)) for left, right in edges.reshape(-1, 2)]
    if not (found := re.fullmatch(r"(.*\d)([.,;:)]?)", text)) or len(shapes) < 2:
        return text
    line = shapes[0][-1]
    ending = shapes[::-1][len(found[2]) :]
    count = next((at for at, rows in enumerate(ending) if rows[-1] > line - 0.25 * (line - shapes[0][0])), 0)
    return found[1][:-count] + raised(found[1][-count:]) + found[2] if 0 < count < len(found[1]) else text
