"""Numbers as people write them in French and English: digits, separators, words and lists."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import pairwise
from typing import Any, TypeGuard

from aiguillage.language.number_words import WORD, read_words

_MOST_CHARACTERS = 400
_SPACES = " \u00a0\u202f\u2009"
_TIGHT_GROUPING = "\u00a0\u202f\u2009'’"
_EXPONENT = r"[eE][-+]?[0-9]{1,3}(?![0-9])"
# Every run of digits and separators, whether or not it makes one number.
DIGITS = re.compile(
    rf"(?:[1-9][0-9]{{0,2}}(?:[{_SPACES}'’][0-9]{{3}}(?![0-9])){{1,12}}|[0-9]+|(?<![\w.,)])\.[0-9]+)"
    rf"(?:[.,][0-9]+)*(?:{_EXPONENT})?"
)
_PLAIN = re.compile(r"[0-9]*[.,]?[0-9]+")
_GROUPED = re.compile(rf"([1-9][0-9]{{0,2}}([{_SPACES}'’.,])[0-9]{{3}}(?:\2[0-9]{{3}})*)(?:(?!\2)[.,]([0-9]+))?")
_START = re.compile(rf"{DIGITS.pattern}|{WORD.pattern}")
_POWER = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_MINUS = "-−–"
_WIDE = Context(prec=2 * _MOST_CHARACTERS + 1000)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    text: str
    readings: tuple[Decimal, ...]
    """Likeliest first: "1,250" is 1250 or 1.25."""
    certain: bool = True
    """False when the language does not settle which reading is meant."""

    @property
    def value(self) -> Decimal:
        return self.readings[0]


def parse_number(text: str, language: str | None = None) -> Decimal | None:
    """The number that the whole text is; None if it is anything else, or ambiguous."""
    text = text.strip()
    if not text or len(text) > _MOST_CHARACTERS:
        return None
    negative = text[0] in _MINUS
    body = text[1:].lstrip() if negative or text[0] == "+" else text
    found = next(_mentions(body, language, words=True), None)
    if found is None or found.text != body or not found.certain:
        return None
    return found.value.copy_negate() if negative else found.value


def find_numbers(text: str, language: str | None = None, *, words: bool = True, signs: bool = True) -> list[Mention]:
    """Every number of a text, in order. "un" and "une" alone are taken for articles."""
    found = []
    for mention in _mentions(text, language, words):
        start = mention.start
        if mention.text.lower() in ("un", "une"):
            continue
        # In "2020-2021" and "A-3" the dash is no sign.
        if signs and start and text[start - 1] in _MINUS and (start == 1 or text[start - 2] in f"{_SPACES}\n\t([=:;,"):
            negated = tuple(reading.copy_negate() for reading in mention.readings)
            mention = Mention(start - 1, mention.end, text[start - 1 : mention.end], negated, mention.certain)
        found.append(mention)
    return found


def parse_number_list(text: str, language: str | None = None) -> list[Decimal] | None:
    """The numbers of "1,5 ; 2,5", "1, 2 and 3" or a pasted column; None if one is unreadable or ambiguous."""
    text = text.strip()
    if text[:1] + text[-1:] in ("[]", "()", "{}"):
        text = text[1:-1]
    cells = [cell for part in re.split(r"[;|\n\r\t]|,\s", text) if (cell := part.strip())]
    if not cells:
        return None
    if parse_number(cells[-1], language) is None:
        cells[-1:] = [cell.strip() for cell in re.split(r"(?i)\b(?:and|et)\b|&", cells[-1], maxsplit=1) if cell.strip()]
    if len(cells) == 1 or (len(cells) == 2 and parse_number(cells[0], language) is None):
        first = _split_run(cells[0], language)
        if first is None:
            return None
        cells[:1] = first
    # One plain decimal shows the convention of the whole column: beside "1,5", "1,250" is 1.25.
    if any(re.search(r",(?:[0-9]{1,2}|[0-9]{4,})$|\b0,[0-9]", cell) for cell in cells):
        if language == "en" and re.search(r",\s", text) and not re.search(r"[;|\n\t]", text):
            return None  # "1,2, 3" is more likely a forgotten space
        language = "fr"
    elif any(re.search(r"\.(?:[0-9]{1,2}|[0-9]{4,})$|\b0\.[0-9]", cell) for cell in cells):
        language = "en"
    numbers = [parse_number(cell, language) for cell in cells]
    return [number for number in numbers if number is not None] if numbers and None not in numbers else None


def format_number(value: Decimal | float | int, language: str, *, decimals: int | None = None) -> str:
    """1 250,5 or 1,250.5. With no `decimals`, a fraction is rounded to 12 significant digits."""
    number = Decimal(str(value))
    if not number.is_finite():
        return str(value)
    if decimals is not None:
        text = f"{number.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP, _WIDE):,f}"
    else:
        digits = max(12, number.adjusted() + 3)
        number = number.normalize(Context(prec=digits, rounding=ROUND_HALF_UP))
        text = f"{number:e}" if number and number.adjusted() < -12 else f"{number:,f}"
    if not text.strip("-0.,"):
        text = text.lstrip("-")
    return text.replace(",", "\u202f").replace(".", ",") if language == "fr" else text


def with_plain_powers(text: str, form: str) -> str:
    """With the form "^{}", 5² becomes 5^2."""
    return _POWER.sub(lambda power: form.format(power[0].translate(_SUPERSCRIPTS)), text)


def json_number(value: Decimal) -> int | float:
    return int(value) if value == value.to_integral_value() else float(value)


def read_digits(run: str, language: str | None) -> tuple[tuple[Decimal, ...], bool]:
    """The readings of one match of DIGITS, likeliest first, and whether the first is certain. None for "1,2,3"."""
    if len(run) > _MOST_CHARACTERS:
        return (), False
    body, _, power = run.lower().partition("e")
    exponent = f"e{power}" if power else ""
    as_decimal = Decimal(body.replace(",", ".") + exponent) if _PLAIN.fullmatch(body) else None
    grouped = _GROUPED.fullmatch(re.sub(f"[{_TIGHT_GROUPING}]", " ", body))
    if grouped is None:
        return ((), False) if as_decimal is None else ((as_decimal,), True)
    fraction = f".{grouped[3]}" if grouped[3] else ""
    as_thousands = Decimal(grouped[1].replace(grouped[2], "") + fraction + exponent)
    if as_decimal is None:
        return (as_thousands,), True
    if grouped[2] == ".":
        return (as_decimal, as_thousands), language != "fr"
    return (as_decimal, as_thousands) if language == "fr" else (as_thousands, as_decimal), language is not None


def _mentions(text: str, language: str | None, words: bool) -> Iterator[Mention]:
    position = 0
    while found := (_START if words else DIGITS).search(text, position):
        start, position = found.span()
        if found[0][0].isalpha():
            if spelt := read_words(text, start, language):
                position = spelt[1]
                yield Mention(start, position, text[start:position], (spelt[0],))
            continue
        readings, certain = read_digits(found[0], language)
        if not readings:
            yield from _pieces(found, language)
            continue
        if words and (scaled := read_words(text, position, language, readings[0])):
            others = [read_words(text, position, language, reading) for reading in readings[1:]]
            readings, position = (scaled[0], *(other[0] for other in others if other)), scaled[1]
        yield Mention(start, position, text[start:position], readings, certain)


def _pieces(run: re.Match[str], language: str | None) -> Iterator[Mention]:
    """The parts of a run that is no single number: "1.5,2.5", "12.03.2024"."""
    piece = r"[0-9]+(?:\.[0-9]+)?" if "," in run[0] else r"[0-9]+"
    for found in re.finditer(piece, run[0]):
        if readings := read_digits(found[0], language)[0]:
            yield Mention(run.start() + found.start(), run.start() + found.end(), found[0], readings, certain=False)


def _split_run(run: str, language: str | None) -> list[str] | None:
    """Split on bare spaces or commas, which also occur inside numbers. None when that leaves a doubt."""
    if " " in run:
        cells = [cell for cell in run.split(" ") if cell]
        if any(cell.isalpha() for cell in cells):
            return [run]
        may_group = language != "en"
    else:
        cells = run.split(",")
        if len(cells) == 2 and language != "en" and run.count(".") < 2:
            return [run]
        if len(cells) > 2 and language == "fr" and "." not in run:
            return None
        may_group = True
    for before, cell in pairwise(cells):
        looks_like_group = re.fullmatch(r"-?[0-9]{1,3}", before) and re.fullmatch(r"[0-9]{3}(?:[.,][0-9]+)?", cell)
        if looks_like_group and (cell[0] == "0" or (may_group and len(before.lstrip("-")) < 3)):
            return None
    return cells


def is_number(value: Any) -> TypeGuard[int | float]:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and not isinstance(value, bool)
