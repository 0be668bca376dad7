"""The dates of a French or English text."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from aiguillage.language.calendar_words import FULL_MONTHS, MONTHS, WEEKDAYS

_DAY, _YEAR = r"(?P<day>\d\d?)(?:er|st|nd|rd|th)?", r"(?:,?\s(?P<year>\d{4}))?"
_MONTH, _SHORT_MONTH = (rf"(?P<month>{'|'.join(names)})\b" for names in (FULL_MONTHS, MONTHS))
_FORMS = [
    re.compile(rf"\b{form}(?!\d)", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        r"(?P<day>\d\d?)[/.-](?P<month>\d\d?)[/.-](?P<year>\d{4})",
        rf"{_DAY}\s(?:of\s)?{_SHORT_MONTH}(?:\.(?=\s\d))?{_YEAR}",
        rf"{_MONTH}\s{_DAY}\b{_YEAR}",
        # Alone, "may" and "march" are verbs and "Mars" a planet.
        rf"(?!(?:may|march|mars)\b(?!,?\s\d{{4}})){_MONTH}{_YEAR}",
        rf"(?P<weekday>{'|'.join(WEEKDAYS)})s?\b",
    )
]
# Not a part of a code, a price or a measure.
YEAR = re.compile(r"(?<![\w€$£.,])(?:19|20)\d\d(?![\w%]|[.,]\d|\s?(?:[€$£]|eur|k[gm]\b))", re.IGNORECASE)


@dataclass(frozen=True)
class DateMention:
    text: str
    parts: frozenset[tuple[str, int]]
    """Those given among day, month, year and weekday."""
    start: int = 0

    @property
    def iso(self) -> str:
        """As precise as it was written: 2026-03-16 or 2026-03. Empty with no year."""
        parts = dict(self.parts)
        written = "-".join(f"{parts[name]:02}" for name in ("year", "month", "day") if name in parts)
        with suppress(ValueError):
            return written if "year" in parts and first_day(written) else ""
        return ""


def take_dates(text: str) -> tuple[list[DateMention], str]:
    """The dates in their order, and the text with them blanked out."""
    dates = []

    def take(match: re.Match[str]) -> str:
        named = MONTHS | WEEKDAYS
        given = {part: value.lower() for part, value in match.groupdict().items() if value}
        parts = {part: int(value) if value.isdigit() else named.get(value, 0) for part, value in given.items()}
        if not 1 <= parts.get("month", 1) <= 12:
            return match[0]
        dates.append(DateMention(match[0], frozenset(parts.items()), match.start()))
        return "~" * len(match[0])

    for form in _FORMS:
        text = form.sub(take, text)
    return sorted(dates, key=lambda found: found.start), text


def periods_in(text: str) -> list[str]:
    """The days, months and years that a text names, in ISO form."""
    dates, rest = take_dates(text)
    return [*(found.iso for found in dates if found.iso), *YEAR.findall(rest)]


def first_day(period: str) -> date:
    year, month, day = [*map(int, period.split("-")), 1, 1][:3]
    return date(year, month, day)


def last_day(period: str) -> date:
    start, precision = first_day(period), period.count("-")
    month = start.month if precision else 12
    return start if precision == 2 else date(start.year, month, calendar.monthrange(start.year, month)[1])
