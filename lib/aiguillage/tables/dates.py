"""What one cell says as a day, a month or a quarter, in ISO 8601."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from aiguillage.language.calendar_words import MONTHS, WEEKDAYS, valid_date
from aiguillage.language.text import fold

_WEEKDAY = re.compile(rf"^(?:{'|'.join(WEEKDAYS)}),? ")
_TIME = re.compile(
    r"(?:t|,? (?:a |at )?)(\d\d?)[:h](\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)?(?:z|utc|[-+]\d\d(?::?\d\d)?)?$"
)
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)"
_ANY_YEAR = r"(?P<year>(?:1[5-9]|2[01])?\d\d)"
_DAY = r"(?P<day>\d\d?)(?:er|st|nd|rd|th)?"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_SHAPES = [
    re.compile(shape)
    for shape in (
        rf"{_YEAR}([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"{_YEAR}(?:[-/]|-?m)(?P<month>\d\d)",
        rf"(?P<month>\d\d?)[-/]{_YEAR}",
        rf"(?P<day>\d\d?)([-/])(?P<either>\d\d?)\2{_ANY_YEAR}",
        # With points, "1.2.10" is a version or a paragraph, so a short year needs the full "01.02.10".
        rf"(?P<day>\d\d?)\.(?P<either>\d\d?)\.{_YEAR}",
        r"(?P<day>\d\d)\.(?P<either>\d\d)\.(?P<year>\d\d)",
        rf"{_DAY}[-/ ]{_NAME},?[-/ ]{_ANY_YEAR}",
        rf"{_NAME} {_DAY},? {_YEAR}",
        rf"{_NAME}[-/ ]{_YEAR}",
        rf"{_NAME}-(?P<year>\d\d)",
        rf"{_YEAR}[- ]?[tq](?P<quarter>[1-4])",
        rf"[tq](?P<quarter>[1-4])[-/ ]{_YEAR}",
    )
]
_ISO = re.compile(r"\d{4}-(?:Q[1-4]|(?:0[1-9]|1[0-2])(?:-\d\d(?: \d\d:\d\d(?::\d\d)?)?)?)")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class DateReadings(NamedTuple):
    day_first: str | None
    month_first: str | None

    @property
    def order(self) -> str:
        """The order that this cell proves, if it proves one."""
        return "month" if self.day_first is None else "day" if self.month_first is None else ""

    @property
    def ambiguous(self) -> bool:
        return not self.order and self.day_first != self.month_first

    def value(self, order: str) -> str | None:
        return self.month_first if (self.order or order) == "month" else self.day_first


def read_date(cell: str | float) -> DateReadings | None:
    if not isinstance(cell, str) or not 6 <= len(cell) <= 45:
        return None
    text, time = _WEEKDAY.sub("", fold(cell)), ""
    if clock := _TIME.search(text):
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
        text, time = text[: clock.start()], _clock(hour, int(clock[2]), int(clock[3] or 0))
    parts = next((found.groupdict() for shape in _SHAPES if (found := shape.fullmatch(text))), None)
    if parts is None:
        return None
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 50 else 1900
    if "quarter" in parts:
        return DateReadings(*[f"{year}-Q{parts['quarter']}"] * 2)
    month = MONTHS.get(parts["name"], 0) if "name" in parts else int(parts.get("month") or parts["either"])
    day = int(parts["day"]) if "day" in parts else None
    first = _iso(year, month, day, time)
    second = _iso(year, day or 0, month, time) if "either" in parts else first
    return DateReadings(first, second) if first or second else None


def from_number(value: float) -> str | None:
    """The date behind a spreadsheet's serial number (45306) or packed digits (20240115)."""
    if 20_000 <= value < 80_000:
        return from_moment(_SPREADSHEET_EPOCH + timedelta(seconds=round(value * 86_400)))
    if isinstance(value, int) and 19_000_000 < value < 22_000_000:
        return _iso(value // 10_000, value // 100 % 100, value % 100, "")
    return None


def from_moment(moment: datetime) -> str:
    return moment.date().isoformat() + _clock(moment.hour, moment.minute, moment.second)


def is_iso(text: str) -> bool:
    return bool(_ISO.fullmatch(text))


def first_moment(period: str) -> str:
    """Where a year, a quarter or a month begins. A day or a time stays as it is."""
    if "Q" in period:
        return f"{period[:5]}{int(period[6]) * 3 - 2:02}-01"
    return period + "0000-01-01"[len(period) :]


def _clock(hour: int, minute: int, second: int) -> str:
    if second:
        return f" {hour:02}:{minute:02}:{second:02}"
    return f" {hour:02}:{minute:02}" if hour or minute else ""


def _iso(year: int, month: int, day: int | None, time: str) -> str | None:
    if (found := valid_date(year, month, 1 if day is None else day)) is None:
        return None
    return found.isoformat()[:7] if day is None else found.isoformat() + time
