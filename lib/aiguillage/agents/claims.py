"""The checkable parts of a text: its dates, numbers and proper names."""

import re
from dataclasses import dataclass
from decimal import Decimal

from aiguillage.language.calendar_words import FULL_MONTHS, WEEKDAYS
from aiguillage.language.numerals import find_numbers
from aiguillage.language.text import Language, fold

_MONTH, _DAY = rf"(?P<month>{'|'.join(FULL_MONTHS)})", r"(?P<day>\d\d?)(?:er|st|nd|rd|th)?"
_YEAR = r"(?:,?\s(?P<year>\d{4}))?"
_DATE_FORMS = [
    re.compile(rf"\b{form}(?!\d)", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        r"(?P<day>\d\d?)[/.](?P<month>\d\d?)[/.](?P<year>\d{4})",
        rf"{_DAY}\s(?:of\s)?{_MONTH}\b{_YEAR}",
        rf"{_MONTH}\s{_DAY}\b{_YEAR}",
        # Alone, "may" and "march" are verbs and "Mars" a planet.
        rf"(?!(?:may|march|mars)\b(?!,?\s\d{{4}})){_MONTH}\b{_YEAR}",
        rf"(?P<weekday>{'|'.join(WEEKDAYS)})s?\b",
    )
]
_CAPITALISED = r"[A-ZÀ-ÖØ-ÞŒ][\w-]*"
_NAME = re.compile(rf"(?<![\w-]){_CAPITALISED}(?:[ \u00a0]{_CAPITALISED})*")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n|])[\s\"«“*_#>(\d.-]*$")
_NOT_NAMES = frozenset(["i", "tva", "vat", "ht", "ttc", "eur", "euro", "euros", "ok", "am", "pm", "ai", "ia", "json"])
_SHORT_REPLIES = frozenset(["yes", "no", "oui", "non", "hello", "hi", "bonjour", "bonsoir", "salut", "merci", "thanks"])
# A list's numbering, a link's address and the minutes of "9:00" claim nothing.
_NO_CLAIM = re.compile(r"(?m)^\s*\d{1,2}[.)](?=\s+\S)|\]\(\S+\)|(?<=\d)[:h]00\b")


@dataclass(frozen=True)
class DateClaim:
    text: str
    parts: frozenset[tuple[str, int]]
    """Those given among day, month, year and weekday."""


@dataclass(frozen=True)
class NumberClaim:
    text: str
    readings: tuple[Decimal, ...]


@dataclass(frozen=True)
class NameClaim:
    text: str
    words: frozenset[str]


Claim = DateClaim | NumberClaim | NameClaim


def words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", fold(text)))


def take_dates(text: str) -> tuple[list[DateClaim], str]:
    """The dates, and the text with them blanked out."""
    dates = []

    def take(match: re.Match[str]) -> str:
        named = FULL_MONTHS | WEEKDAYS
        given = {part: value.lower() for part, value in match.groupdict().items() if value}
        parts = {part: int(value) if value.isdigit() else named.get(value, 0) for part, value in given.items()}
        if not 1 <= parts.get("month", 1) <= 12:
            return match[0]
        dates.append(DateClaim(match[0], frozenset(parts.items())))
        return "~" * len(match[0])

    for form in _DATE_FORMS:
        text = form.sub(take, text)
    return dates, text


def claims_in(answer: str, language: Language) -> list[Claim]:
    dates, rest = take_dates(_NO_CLAIM.sub(" ", answer))
    claims: list[Claim] = list(dates)
    for mention in find_numbers(rest, language):
        if any(map(str.isdigit, mention.text)) or mention.value > 1:  # "une" and "one" are mostly articles
            afternoon = re.match(r"(:\d\d)?\s?p\.?m\b", rest[mention.end : mention.end + 9], re.IGNORECASE)
            claims.append(NumberClaim(mention.text, (*mention.readings, *([mention.value + 12] if afternoon else []))))
    for match in _NAME.finditer(rest):
        words = match[0].split()
        whole_answer = match[0] == answer.strip(" .!\n*") and fold(match[0]) not in _SHORT_REPLIES
        # A sentence's first word has its capital whatever it is.
        if _SENTENCE_START.search(rest[max(0, match.start() - 12) : match.start()]) and not whole_answer:
            words = words[1:]
        if named := words_of(" ".join(words)) - _NOT_NAMES:
            claims.append(NameClaim(match[0], named))
    return claims
