"""The dates that services send, and how they are shown."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from aiguillage.text import Language

_DAY_FORMS = ("%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%Y/%m/%d", "%Y%m%d")
_TIME_FORMS = ("%H:%M:%S", "%H:%M", "%Hh%M")
# Seconds since 1970 are told from milliseconds, and from 20260131, by their size.
_EPOCH_SECONDS = (1e8, 1e11)


@dataclass(frozen=True)
class Moment:
    at: datetime
    """With its time zone. A day, a month or a year is placed at its start."""
    period: str = ""
    """The day, month or year in ISO form, when the service gave no time."""

    def iso(self) -> str:
        return self.period or self.at.isoformat(timespec="seconds")

    def shown(self, language: Language) -> str:
        if self.period:
            return "/".join(reversed(self.period.split("-"))) if language == "fr" else self.period
        local = self.at.astimezone()
        return local.strftime("%d/%m/%Y à %H:%M %Z" if language == "fr" else "%Y-%m-%d %H:%M %Z")


def read_moment(value: Any) -> Moment | None:
    """A time with no zone is local, and 03/04/2026 is the third of April."""
    text = str(value).strip()
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,13}(\.\d+)?", text) and float(text) >= _EPOCH_SECONDS[0]:
            return Moment(datetime.fromtimestamp(float(text) / (1 if float(text) < _EPOCH_SECONDS[1] else 1000), UTC))
        if re.fullmatch(r"[12]\d{3}(-\d\d)?", text):
            return Moment(datetime(int(text[:4]), int(text[5:] or 1), 1).astimezone(), text)
    for form in _DAY_FORMS:
        with suppress(ValueError, OverflowError, OSError):
            day = datetime.strptime(text, form)
            if len(text) >= 8:
                return Moment(day.astimezone(), day.date().isoformat())
    forms = [f"{day} {time}" for day in _DAY_FORMS for time in _TIME_FORMS]
    readers = [datetime.fromisoformat, *(lambda text, form=form: datetime.strptime(text, form) for form in forms)]
    for read in (*readers, parsedate_to_datetime):
        with suppress(ValueError, OverflowError, OSError):
            moment = read(text)
            return Moment(moment if moment.tzinfo else moment.astimezone())
    return None


def duration_text(seconds: float, language: Language) -> str:
    for length, unit in ((86400, "j" if language == "fr" else "d"), (3600, "h"), (60, "min")):
        if seconds >= length and seconds % length == 0:
            return f"{seconds // length:.0f} {unit}"
    return f"{seconds:g} s"
