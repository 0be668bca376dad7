"""The dates that services send, and how they are shown."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from aiguillage.language.text import Language
from aiguillage.tables.dates import read_date

# Seconds since 1970 are told from milliseconds, and from 20260131, by their size.
_EPOCH_SECONDS = (1e8, 1e11)
_DAY = 86400


@dataclass(frozen=True)
class Moment:
    at: datetime
    """With its time zone. A period is placed at its start."""
    period: str = ""
    """The day, month, quarter or year in ISO form, when the service gave no time."""

    @property
    def usual_life(self) -> float:
        """In seconds. A period's value is the latest until the next period has ended."""
        days = 92 if "Q" in self.period else {0: 0, 4: 366, 7: 31}.get(len(self.period), 1)
        return 2 * days * _DAY or 3 * 3600

    def iso(self) -> str:
        return self.period or self.at.isoformat(timespec="seconds")

    def shown(self, language: Language) -> str:
        if self.period:
            return "/".join(reversed(self.period.split("-"))) if language == "fr" else self.period
        local = self.at.astimezone()
        return local.strftime("%d/%m/%Y à %H:%M %Z" if language == "fr" else "%Y-%m-%d %H:%M %Z")


def read_moments(values: list[Any]) -> list[Moment | None]:
    """03/04/2026 is the third of April, unless another date of the series shows that months come first."""
    month_first = any((readings := read_date(value)) and readings.order == "month" for value in values)
    return [read_moment(value, "month" if month_first else "day") for value in values]


def read_moment(value: Any, order: str = "day") -> Moment | None:
    """A time with no zone is local."""
    text = str(value).strip()
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,13}(\.\d+)?", text) and float(text) >= _EPOCH_SECONDS[0]:
            return Moment(datetime.fromtimestamp(float(text) / (1 if float(text) < _EPOCH_SECONDS[1] else 1000), UTC))
        if re.fullmatch(r"\w{3}, \d\d? \w{3} \d{4} [\d:]+ \S+", text):
            return _timed(parsedate_to_datetime(text))
        if not re.match(r"[12]\d{3}(-\d\d-\d\d.*|\d{4}(T.*)?)?$", text):
            text = (readings.value(order) if (readings := read_date(text)) else None) or ""
        if period := re.fullmatch(r"(\d{4})(?:-Q(\d)|-(\d\d))?", text):
            month = 3 * int(period[2]) - 2 if period[2] else int(period[3] or 1)
            return Moment(datetime(int(period[1]), month, 1).astimezone(), text)
        moment = datetime.fromisoformat(text)
        return _timed(moment) if len(text) > 10 else Moment(moment.astimezone(), moment.date().isoformat())
    return None


def _timed(moment: datetime) -> Moment:
    return Moment(moment if moment.tzinfo else moment.astimezone())


def age_text(seconds: float, language: Language) -> str:
    units = ((_DAY, "j" if language == "fr" else "d"), (3600, "h"), (60, "min"))
    return next(
        (f"{seconds // length:.0f} {unit}" for length, unit in units if seconds >= 2 * length), f"{seconds:.0f} s"
    )
