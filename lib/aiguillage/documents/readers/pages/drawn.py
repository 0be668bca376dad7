"""What is drawn on a page. Lengths are in points, from the top left corner once the text is upright."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aiguillage.documents.readers.grid import Cell
from aiguillage.documents.readers.marks import STRUCK, lowered, raised

_MARKER = re.compile(r"[-*•◦▪●–☐☒]|\d{1,2}[.)]|\(?(?:[a-z]|[ivx]{1,4})\)|[IVX]{1,4}\.")
_CUT = "\ufdd4"  # a non-character, where a line ended on a hyphen
_COMPOUND, _CUT_WORD = (re.compile(rf"(?<![^\W_])([^\W_]+){mark}(?=([^\W_]+))") for mark in ("-", _CUT))
CLAUSE_NUMBER = r"\d{1,2}(?:\.\d{1,2}){1,4}\.?"


class Rule(NamedTuple):
    """A level or an upright line: where it lies, and its two ends."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class Table:
    rows: list[list[Cell]]
    columns: list[tuple[float, float]]
    """The left and right of each."""


@dataclass(slots=True)
class Piece:
    """Text that runs on along one line, or a whole table."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    table: Table | None = None

    @property
    def middle(self) -> float:
        return self.baseline - 0.3 * self.size


Row = list[Piece]


@dataclass(slots=True)
class Page:
    number: int | None
    height: float
    pieces: list[Piece]
    level_rules: list[Rule] = field(default_factory=list)
    upright_rules: list[Rule] = field(default_factory=list)
    turned: list[Piece] = field(default_factory=list)
    """Text that runs another way than the rest, such as a stamp or a narrow column's name."""
    ocr: bool = False


def rows_of(pieces: Iterable[Piece]) -> list[Row]:
    """From the top down, and each from the left. A raised or lowered mark stays with its line."""
    rows: list[Row] = []
    main = None
    for piece in sorted(pieces, key=lambda piece: piece.baseline):
        small, large = sorted((piece.size, main.size if main else 0))
        reach = 0.3 * small if small > 0.87 * large else min(0.55 * large, small)
        if main and piece.baseline - main.baseline <= reach:
            rows[-1].append(piece)
            main = piece if piece.size > main.size else main
        else:
            rows.append([main := piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def joined(fragments: Iterable[Piece], upright_rules: Sequence[Rule]) -> list[Piece]:
    """Letters and words become pieces, which end at a wide gap or at a ruled line."""
    pieces: list[Piece] = []
    for row in rows_of(fragments):
        walls = [rule.at for rule in upright_rules if rule.start < row[0].middle < rule.end]
        groups = [[row[0]]]
        for fragment in row[1:]:
            before = groups[-1][-1]
            # Text that overflows its cell is not cut in the middle of a word.
            walled = fragment.left > before.right + 1 and any(
                before.right - 1.5 < x < fragment.left + 1.5 for x in walls
            )
            if walled or not _runs_on(groups[-1], fragment, opens_row=len(groups) == 1):
                groups.append([])
            groups[-1].append(fragment)
        pieces += map(_as_one, groups)
    return pieces


def _runs_on(group: Row, fragment: Piece, *, opens_row: bool) -> bool:
    before = group[-1]
    gap = (fragment.left - before.right) / max(before.size, fragment.size)
    # A space that was typed stretches in justified text; none is typed between two cells.
    if gap > (0.9 if before.text[-1] == " " or fragment.text[0].islower() else 0.47):
        marker = "".join(one.text for one in group[:8]).strip()
        is_marker = _MARKER.fullmatch(marker) or re.fullmatch(CLAUSE_NUMBER, marker)
        return (
            bool(is_marker)
            and gap < 4
            and fragment.text[:1].isalpha()
            and (opens_row or gap < 1.5 or marker in "•◦▪●☐☒")
        )
    # Two narrow columns of figures would otherwise read as thousands.
    return not (gap > 0.65 and before.text[-1].isdigit() and fragment.text[0].isdigit())


def _as_one(group: Row) -> Piece:
    largest = max(fragment.size for fragment in group)
    main = max(group, key=lambda one: (one.size > 0.87 * largest, len(one.text)))
    text, right = "", group[0].left
    for fragment in group:
        height = (main.baseline - fragment.baseline) / main.size
        shift = raised if height > 0.18 else lowered if height < -0.08 and fragment.size < 0.87 * main.size else str
        text += "" if -1 < (fragment.left - right) / main.size < 0.15 else " "
        text += fragment.text.replace(word := fragment.text.strip(), shift(word), 1)
        right = max(right, fragment.right)
    bold = all(fragment.bold for fragment in group if fragment.size > 0.87 * largest)
    return Piece(re.sub(f"({STRUCK}| )\\1+", r"\1", text).strip(), group[0].left, right, main.baseline, main.size, bold)


def unbroken(rules: Iterable[Rule]) -> list[Rule]:
    """Lines are often drawn cell by cell, or twice."""
    lines: list[list[Rule]] = []
    for rule in sorted(rules):
        if not lines or rule.at - lines[-1][-1].at > 2.5:
            lines.append([])
        lines[-1].append(rule)
    whole: list[Rule] = []
    for line in lines:
        for _, start, end in sorted(line, key=lambda rule: rule.start):
            if whole and whole[-1].at == line[0].at and start <= whole[-1].end + 3:
                whole[-1] = whole[-1]._replace(end=max(end, whole[-1].end))
            else:
                whole.append(Rule(line[0].at, start, end))
    return whole


def text_of(pieces: Iterable[Piece]) -> str:
    """Of a cell. Figures on two lines, or far apart on one, stay two figures."""
    text = "\n".join(piece.text for row in rows_of(pieces) for piece in row)
    return mended(re.sub(r"(?<=\d)\n(?=\d{3}\b)", " ; ", text)).replace("\n", " ")


def mended(text: str) -> str:
    """With the words whole that a line's end had cut."""
    text = re.sub(r"(?<=[^\W\d_]{2})([-\xad])\n(?=[a-zà-ÿ]{2})", lambda cut: _CUT * (cut[1] == "-"), text)
    return re.sub(r"(?<=\w-)\n(?=\w)", "", text)


def hyphenation(texts: Iterable[str]) -> Callable[[str], str]:
    """Finishes what `mended` began: a hyphen at a line's end stays when the word has it elsewhere in these texts."""
    # By the beginning of their second half, so that a plural counts.
    compounds = {(left, right[:5]) for text in texts for left, right in _COMPOUND.findall(text.lower())}

    def joined_up(cut: re.Match[str]) -> str:
        return cut[1] + "-" * ((cut[1].lower(), cut[2].lower()[:5]) in compounds)

    return lambda text: _CUT_WORD.sub(joined_up, text).replace(_CUT, "") if _CUT in text else text
