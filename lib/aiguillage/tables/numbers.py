"""What one cell says as a number. Which decimal mark applies is decided for a whole column, in columns.py."""

import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from aiguillage.language.text import fold

Number = int | float

_CURRENCIES = {"eur": "€", "euro": "€", "euros": "€", "usd": "$", "gbp": "£"}
_CURRENCY = r"[kM]?[€$£¥]|(?i:euros?|eur|usd|gbp|chf|cad)"
_UNIT = (
    rf"(?:{_CURRENCY})(?: ?(?:HT|TTC))?|%|°C?"
    r"|(?<= )(?:(?i:[kmc]?[gml]|t|m[23]|km2|km/h|k?wh?|bars?|h|min|jours?|days?|mois|months?|ans?|years?))"
    r"|(?i:kg|km|cm|mm|ml|cl)"
)
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{_CURRENCY})? ?(?P<inner>-)?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]{0,40}\d)?)(?P<exponent>(?:e[-+]?|E[-+]|(?<=[.,]\d)E)\d{1,3})?"
    rf"(?P<trailing>-)? ?(?P<after>{_UNIT})?(?(open)\))"
)
_SIGN_OUTSIDE = re.compile(rf"(?P<before>{_CURRENCY})? *\( ?(?P<figure>[^()]+?) ?\) *(?P<after>{_UNIT})?")
_WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}([, '])\d{3}(?:\1\d{3})*)(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}([. '])\d{3}(?:\1\d{3})*)(?:,\d+)?")
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", "‑": "-", "’": "'"})
_NO_VALUE = re.compile(r"[-—_]*|#?n/a|#(?:div/0|value|valeur|ref|num|nombre|null?)!|#(?:name|nom)\?")
# Codes that statistics offices and exports put in place of a number. In a column of text, "NA" or "S" is a value.
_NO_NUMBER = re.compile(
    r"n[./]? ?[adcrs]\.?|\(?(?:s|nd|ns|nc|so)\)?|\(o\)|null|none|nan|nat|[.?/:x]{1,3}|- ?[€$£]|[€$£] ?-"
)
_INSTEAD_OF_A_NUMBER = re.compile(r"devis|demande|gratuit|offert|epuise|rupture|inconnu|free|request|unknown|tb[ad]")


class Readings(NamedTuple):
    with_point: Number | None
    """The value if the decimal mark is a point; None if the cell cannot be read that way."""
    with_comma: Number | None
    unit: str = ""

    @property
    def mark(self) -> str:
        """The decimal mark that this cell proves, if it proves one."""
        return "," if self.with_point is None else "." if self.with_comma is None else ""

    @property
    def ambiguous(self) -> bool:
        return not self.mark and self.with_point != self.with_comma

    def value(self, mark: str) -> Number | None:
        return self.with_comma if (self.mark or mark) == "," else self.with_point


@lru_cache(maxsize=2**16)
def read_number(cell: str | float) -> Readings | None:
    if not isinstance(cell, str):
        return Readings(tidy(cell), tidy(cell))
    text = cell if cell.isascii() else _plain(cell)
    if "(" in text and (outside := _SIGN_OUTSIDE.fullmatch(text)):
        text = f"({outside['before'] or ''}{outside['figure']} {outside['after'] or ''}".rstrip() + ")"
    if not (found := _AMOUNT.fullmatch(text)):
        return None
    sign = "-" if found["open"] or found["inner"] or found["trailing"] or found["sign"] == "-" else ""

    def read(shape: re.Pattern[str], mark: str) -> Number | None:
        if not shape.fullmatch(found["digits"]):
            return None
        digits = re.sub(rf"[^\d{mark}]", "", found["digits"]).replace(",", ".")
        value = float(sign + digits + (found["exponent"] or ""))
        return tidy(value) if math.isfinite(value) else None

    with_point, with_comma = read(_WITH_POINT, "."), read(_WITH_COMMA, ",")
    if with_point is None and with_comma is None:
        return None
    unit = found["before"] or found["after"] or ""
    return Readings(with_point, with_comma, _CURRENCIES.get(unit.lower(), unit))


def tidy(value: float) -> Number:
    """12 for 12.0, so that a value does not depend on how it was saved."""
    return int(value) if abs(value) < 1e15 and value == int(value) else value


def is_blank(cell: str | float) -> bool:
    """Whether the cell stands for no value, whatever its column holds."""
    return isinstance(cell, str) and len(cell) < 12 and not cell[:1].isdigit() and bool(_NO_VALUE.fullmatch(fold(cell)))


def is_withheld(cell: str | float) -> bool:
    """Whether the cell stands for no value in a column of numbers or dates."""
    return is_blank(cell) or (isinstance(cell, str) and len(cell) < 6 and bool(_NO_NUMBER.fullmatch(fold(cell))))


def replaces_a_number(cell: str | float) -> bool:
    """Whether the cell is one of the phrases, such as "sur devis", that price lists put among their numbers."""
    return isinstance(cell, str) and len(cell) < 25 and bool(_INSTEAD_OF_A_NUMBER.search(fold(cell)))


def _plain(text: str) -> str:
    # NFKC turns full-width digits and special spaces into plain ones, but would also read 10² as 102.
    if re.search(r"\d[²³¹⁰-⁹]", text):
        return text
    return unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
