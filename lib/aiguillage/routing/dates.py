"""Reading one date, as people write it in French or English."""

import re
from datetime import date, timedelta

from aiguillage.language.calendar_words import MONTHS, valid_date
from aiguillage.language.sentence import plain
from aiguillage.language.text import Language

YEARS = range(1000, 2100)
_DAYS_FROM_TODAY = {
    "avant hier": -2,
    "hier": -1,
    "yesterday": -1,
    "aujourd hui": 0,
    "today": 0,
    "demain": 1,
    "tomorrow": 1,
    "apres demain": 2,
}
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_DAY = r"(?P<day>\d\d?)(?: (?:er|st|nd|rd|th))?"
_YEAR = r"(?: (?P<year>\d{4}))?"
_IN_WORDS = (
    re.compile(rf"(?:le |the )?{_DAY} (?:of )?(?P<month>[a-z]+){_YEAR}"),
    re.compile(rf"(?P<month>[a-z]+) (?:the )?{_DAY}{_YEAR}"),
)


def parse_date(text: str, language: Language) -> date | None:
    """None when the text is not one date, or could be two: 03/04/2026 in English. No year means this year."""
    words, today = plain(text), date.today()
    if words in _DAYS_FROM_TODAY:
        return today + timedelta(days=_DAYS_FROM_TODAY[words])
    if found := _YEAR_FIRST.fullmatch(text):
        return valid_date(int(found[1]), int(found[3]), int(found[4]))
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        day_first, month_first = valid_date(year, second, first), valid_date(year, first, second)
        if language == "fr" or month_first in (None, day_first):
            return day_first
        return None if day_first else month_first
    for form in _IN_WORDS:
        if (found := form.fullmatch(words)) and found["month"] in MONTHS:
            return valid_date(int(found["year"] or today.year), MONTHS[found["month"]], int(found["day"]))
    return None
