"""A PDF page as PDFium draws it: its text, its filled-in fields and its ruled lines."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import pypdfium2
import pypdfium2.raw as raw

from aiguillage.documents.readers.archives import ENCRYPTED
from aiguillage.documents.readers.marks import STRUCK
from aiguillage.documents.readers.pages.drawn import Page, Piece, Rule, joined, unbroken
from aiguillage.errors import DocumentError

Box = tuple[float, float, float, float]
"""Left, top, right, bottom."""
# PDFium is not safe between threads, even on different documents.
_TURN = threading.RLock()
_THICKEST_RULE = 3.0
_MOST_PATHS = 6000
_MOST_PIXELS = 40e6
_BOLD = re.compile(rb"(?i)bold|black|cmbx|demi")
_UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


@dataclass(frozen=True)
class Frame:
    """From the page's own coordinates to those in which most of its text is upright."""

    crop: Box
    angle: int

    def point(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self.crop
        if self.angle % 180:
            return (y - bottom, x - left) if self.angle == 90 else (top - y, right - x)
        return (right - x, y - bottom) if self.angle else (x - left, top - y)

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        (left, top), (right, bottom) = self.point(x0, y0), self.point(x1, y1)
        return min(left, right), min(top, bottom), max(left, right), max(top, bottom)


@dataclass(frozen=True)
class Drawn:
    page: Page
    frame: Frame
    has_unread_picture: bool
    """A picture, or letters with no known meaning, that may hold text."""


@contextmanager
def open_pdf(data: bytes) -> Iterator["Pdf"]:
    with _TURN:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise DocumentError(ENCRYPTED) from error
            raise
        document.init_forms()
        pdf = Pdf(document, len(document))
    try:
        yield pdf
    finally:
        with _TURN:
            document.close()


@dataclass(frozen=True)
class Pdf:
    document: Any
    page_count: int

    def drawn(self, number: int) -> Drawn:
        with _TURN, closing(self.document[number - 1]) as page, closing(page.get_textpage()) as text:
            return _PageReader(page, text).read(number)

    def picture(self, number: int, frame: Frame, dots_per_inch: float) -> tuple[Any, float]:
        """The page upright, as a Pillow image, and its pixels to a point."""
        with _TURN, closing(self.document[number - 1]) as page:
            scale = min(dots_per_inch / 72, math.sqrt(_MOST_PIXELS / math.prod(page.get_size())))
            with closing(page.render(scale, rotation=(frame.angle - page.get_rotation()) % 360)) as bitmap:
                return bitmap.to_pil().convert("RGB"), scale


class _PageReader:
    def __init__(self, page: Any, text: Any) -> None:
        self.page, self.text, self.count = page, text.raw, text.count_chars()
        self._matrix, self._name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self.letters = text.get_text_range()
        if len(self.letters) != self.count:
            self.letters = "".join(
                chr(min(raw.FPDFText_GetUnicode(self.text, at), 0x10FFFF)) for at in range(self.count)
            )
        # The dots or dashes on which an answer is written would run between it and its label.
        self.letters = re.sub(r"_{3,}|[.…]{4,}", lambda blank: " " * len(blank[0]), self.letters)
        sample = [at for at in range(0, self.count, self.count // 40 + 1) if not self.letters[at].isspace()]
        angles = Counter(angle for angle in map(self._angle, sample) if not angle % 90)
        self.frame = Frame(page.get_bbox(), max(angles, key=angles.__getitem__, default=page.get_rotation()))
        self.levels: list[Rule] = []
        self.uprights: list[Rule] = []
        self.pictures: list[Box] = []
        self.paths = 0

    def read(self, number: int) -> Drawn:
        self._read_objects(self.page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, [])
        answers = list(self._annotations())
        levels, uprights = unbroken(self.levels), unbroken(self.uprights)
        upright, turned = self._fragments(levels, uprights)
        _, _, width, height = self.frame.box(*self.frame.crop)
        upright = [one for one in upright if one.right > 0 and one.left < width and 0 < one.middle < height]
        written = "".join(one.text for one in upright)
        garbled = len(_UNMAPPED.findall(written)) > max(10, 0.3 * len(written))
        for fragment in [*upright, *turned]:
            fragment.text = "" if garbled else _cleaned(fragment.text)
        pieces = joined([one for one in [*upright, *answers] if one.text.strip()], uprights)
        page = Page(number, height, pieces, levels, uprights, [one for one in turned if one.text.strip()])
        pictured = sum((right - left) * (bottom - top) for left, top, right, bottom in self.pictures) / (width * height)
        on_pictures = sum(len(piece.text) for piece in pieces if any(_holds(box, piece) for box in self.pictures))
        # A scan often carries a stamp or a page number as text. Other programs' OCR lies on it unseen.
        page.ocr = pictured > 0.25 and bool(pieces) and self._is_unseen(self.count // 2)
        unread = (pictured > 0.25 and on_pictures < 200 and not page.ocr) or (
            not pieces and (pictured or self.paths > 50)
        )
        return Drawn(page, self.frame, bool(garbled or unread))

    def _is_unseen(self, near: int) -> bool:
        drawn = (raw.FPDFText_GetTextObject(self.text, at) for at in range(near, min(near + 5, self.count)))
        return any(one and raw.FPDFTextObj_GetTextRenderMode(one) == raw.FPDF_TEXTRENDERMODE_INVISIBLE for one in drawn)

    def _angle(self, at: int) -> int:
        raw.FPDFText_GetMatrix(self.text, at, self._matrix)
        angle = math.degrees(math.atan2(self._matrix.b, self._matrix.a))
        square = round(angle / 90) * 90
        return round(square if abs(angle - square) < 6 else angle) % 360

    def _is_bold(self, at: int) -> bool:
        raw.FPDFText_GetFontInfo(self.text, at, self._name, len(self._name), None)
        return bool(_BOLD.search(self._name.value))

    def _fragments(self, levels: list[Rule], uprights: list[Rule]) -> tuple[list[Piece], list[Piece]]:
        """Runs of letters that are drawn alike, one after the other: those that are upright, and the others."""
        upright: list[Piece] = []
        turned: list[Piece] = []
        last_turned, runs = -9, list(self._runs())
        levels = [rule for rule in levels if _ends_on_text(rule, runs)]
        for first, last, (left, top, right, bottom) in runs:
            angle = self._angle(first)
            size = abs(raw.FPDFText_GetFontSize(self.text, first)) * math.hypot(self._matrix.c, self._matrix.d) or 1.0
            text = self.letters[first : last + 1] + " " * self._is_followed_by_space(last)
            if angle != self.frame.angle:
                if turned and first - last_turned < 3:
                    turned[-1].text = turned[-1].text.rstrip() + self.letters[last_turned + 1 : last + 1]
                else:
                    turned.append(Piece(text, left, right, bottom, size))
                last_turned = last
                continue
            raw.FPDFText_GetCharOrigin(self.text, first, self._x, self._y)
            baseline = self.frame.point(self._x.value, self._y.value)[1]
            piece = Piece(text, left, right, baseline, size, self._is_bold(first) and self._is_bold(last))
            strikes = [x for x in levels if 0.15 < (baseline - x.at) / size < 0.5 and x.start < right and left < x.end]
            walls = [x.at for x in uprights if left + 2 < x.at < right - 2 and x.start < top and bottom < x.end]
            upright += self._by_letter(piece, first, last, strikes) if strikes or walls else [piece]
        return upright, turned

    def _is_followed_by_space(self, at: int) -> bool:
        """One that was typed, or the gap that TeX leaves in its place within one piece of drawing."""
        if self.letters[at + 1 : at + 2] not in (" ", "\xa0", "\u202f"):
            return False
        if raw.FPDFText_IsGenerated(self.text, at + 1) != 1:
            return True
        before, after = (raw.FPDFText_GetTextObject(self.text, near) for near in (at, at + 2))
        return bool(before and after) and ctypes.addressof(before.contents) == ctypes.addressof(after.contents)

    def _runs(self) -> Iterator[tuple[int, int, Box]]:
        """The first and last letter of each, and its box. This loop is most of the time that a PDF takes."""
        rect, measure, text = raw.FS_RECTF(), raw.FPDFText_GetLooseCharBox, self.text
        turn = self.frame.box if self.frame.angle else None
        x, _, _, y = self.frame.crop
        first = last = -1
        start = top = end = bottom = 0.0
        for at, letter in enumerate(self.letters):
            if letter.isspace():
                continue
            measure(text, at, rect)
            if turn:
                left, upper, right, lower = turn(rect.left, rect.bottom, rect.right, rect.top)
            else:
                left, upper, right, lower = rect.left - x, y - rect.top, rect.right - x, y - rect.bottom
            # PDFium makes up blanks where it sees a gap, and sometimes where there is none.
            gap, least = (left - end) / (lower - upper + 0.1), 0.1 if at > last + 1 else -0.6
            if first >= 0 and abs(upper - top) + abs(lower - bottom) < 0.05 and least < gap < 0.38:
                last, end = at, max(end, right)
                continue
            if first >= 0:
                yield first, last, (start, top, end, bottom)
            first, last, start, top, end, bottom = at, at, left, upper, right, lower
        if first >= 0:
            yield first, last, (start, top, end, bottom)

    def _by_letter(self, piece: Piece, first: int, last: int, strikes: list[Rule]) -> Iterator[Piece]:
        """For the few runs that a line crosses."""
        rect = raw.FS_RECTF()
        for at in range(first, last + 1):
            raw.FPDFText_GetLooseCharBox(self.text, at, rect)
            left, _, right, _ = self.frame.box(rect.left, rect.bottom, rect.right, rect.top)
            if not self.letters[at].isspace():
                is_struck = any(rule.start < (left + right) / 2 < rule.end for rule in strikes)
                yield replace(piece, text=STRUCK if is_struck else self.letters[at], left=left, right=right)

    def _read_objects(self, parent: Any, count: Any, get: Any, matrices: list[Any]) -> None:
        for at in range(count(parent)):
            kind = raw.FPDFPageObj_GetType(drawn := get(parent, at))
            self.paths += kind == raw.FPDF_PAGEOBJ_PATH
            if kind == raw.FPDF_PAGEOBJ_TEXT or (kind == raw.FPDF_PAGEOBJ_PATH and self.paths > _MOST_PATHS):
                continue
            raw.FPDFPageObj_GetMatrix(drawn, self._matrix)
            matrix = pypdfium2.PdfMatrix.from_raw(self._matrix)
            matrix = matrix.multiply(matrices[-1]) if matrices else matrix
            if kind == raw.FPDF_PAGEOBJ_FORM and len(matrices) < 15:
                self._read_objects(drawn, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, [*matrices, matrix])
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(self.frame.box(*matrix.on_rect(0, 0, 1, 1)))
            elif kind == raw.FPDF_PAGEOBJ_PATH:
                self._read_path(drawn, matrix)

    def _read_path(self, path: Any, matrix: Any) -> None:
        """A rule is a straight stroke, or a thin filled shape."""
        filled, stroked, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        shapes: list[list[tuple[float, float]]] = [[]]
        for at in range(min(raw.FPDFPath_CountSegments(path), _MOST_PATHS)):
            segment = raw.FPDFPath_GetPathSegment(path, at)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
                shapes.append([])
            shapes[-1].append(self.frame.point(*matrix.on_point(x.value, y.value)))
        for points in (shape for shape in shapes if len(shape) > 1):
            for part in pairwise(points) if stroked.value else [points]:
                xs, ys = zip(*part, strict=True)
                width, height = max(xs) - min(xs), max(ys) - min(ys)
                if height <= _THICKEST_RULE < width:
                    self.levels.append(Rule(min(ys) + height / 2, min(xs), max(xs)))
                elif width <= _THICKEST_RULE < height:
                    self.uprights.append(Rule(min(xs) + width / 2, min(ys), max(ys)))

    def _annotations(self) -> Iterator[Piece]:
        """What was typed into a form or onto the page. A comment in a bubble is not on the page."""
        for at in range(raw.FPDFPage_GetAnnotCount(self.page)):
            annotation, rect = raw.FPDFPage_GetAnnot(self.page, at), raw.FS_RECTF()
            raw.FPDFAnnot_GetRect(annotation, rect)
            left, top, right, bottom = self.frame.box(rect.left, rect.bottom, rect.right, rect.top)
            hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
            kind, text = None if hidden else raw.FPDFAnnot_GetSubtype(annotation), ""
            if kind == raw.FPDF_ANNOT_WIDGET and self.page.formenv:
                text = _answer(self.page.formenv, annotation)
            elif kind == raw.FPDF_ANNOT_WIDGET:  # merging files often loses their list of fields
                text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
            elif kind == raw.FPDF_ANNOT_FREETEXT:
                text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
            elif kind == raw.FPDF_ANNOT_STRIKEOUT:
                self.levels += self._struck_lines(annotation) or [Rule((top + bottom) / 2, left, right)]
            raw.FPDFPage_CloseAnnot(annotation)
            if text := " ".join(text.split()):
                baseline = top + min(bottom - top, 20) / 2 + 3.5
                yield Piece(f" {text} ", left, min(right, left + 5 * len(text) + 5), baseline, 10)

    def _struck_lines(self, annotation: Any) -> list[Rule]:
        lines, corners = [], raw.FS_QUADPOINTSF()
        for at in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, at, corners)
            xs, ys = (corners.x1, corners.x2, corners.x3), (corners.y1, corners.y2, corners.y3)
            left, top, right, bottom = self.frame.box(min(xs), min(ys), max(xs), max(ys))
            lines.append(Rule((top + bottom) / 2, left, right))
        return lines


def _answer(form: Any, field: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    if (
        kind == raw.FPDF_FORMFIELD_TEXTFIELD
        and raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    chosen = (
        at for at in range(raw.FPDFAnnot_GetOptionCount(form, field)) if raw.FPDFAnnot_IsOptionSelected(form, field, at)
    )
    labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, field, at) for at in chosen)
    return labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _string(function: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(max(2, function(*arguments, None, 0)))
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", errors="ignore")


def _ends_on_text(rule: Rule, runs: list[tuple[int, int, Box]]) -> bool:
    """A line that strikes text out starts and ends with it. A chart's or a table's runs on."""
    crossed = [(left, right) for _, _, (left, top, right, bottom) in runs if top < rule.at < bottom]
    return all(any(left - 5 < end < right + 5 for left, right in crossed) for end in (rule.start, rule.end))


def _holds(box: Box, piece: Piece) -> bool:
    return box[0] <= piece.left <= box[2] and box[1] <= piece.middle <= box[3]


def _cleaned(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    # PDFium gives a hyphen that ends a line a code of its own; symbol fonts give bullets private ones.
    text = re.sub(r"^[\ue000-\uf8ff](?=\s|$)", "•", re.sub("[\x02\ufffe]", "-", text))
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return re.sub(
        r"[\r\n\t]+", " ", _UNMAPPED.sub("", text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))
    )
