"""Lengths of time, such as 37:30 or 7h30. They are computed with in hours, and shown as a timesheet shows them."""

import re

DURATION_IN_TEXT = re.compile(r"\b\d{1,6}(?::| ?h ?)[0-5]\d\b")
_WITH_COLONS = re.compile(r"(-)?(\d{1,6}):([0-5]\d)(?::([0-5]\d))?")
_WITH_LETTERS = re.compile(r"(?i)(-)?(?=\d)(?:(\d{1,6}) ?h ?)?(?:(\d{1,3}) ?(?:min|mn|(?<=\d)m)|(?<=[h ])([0-5]\d))?")


def read_duration(cell: object) -> float | None:
    """In hours."""
    if not isinstance(cell, str) or len(cell) > 16:
        return None
    if found := _WITH_COLONS.fullmatch(cell):
        sign, hours, minutes, seconds = found.groups()
    elif (found := _WITH_LETTERS.fullmatch(cell)) and (found[2] or cell.lower().endswith("n")):
        sign, hours, minutes, seconds = found[1], found[2], found[3] or found[4], None
    else:
        return None
    return (-1 if sign else 1) * (int(hours or 0) * 3600 + int(minutes or 0) * 60 + int(seconds or 0)) / 3600


def as_duration(hours: float) -> str:
    minutes, seconds = divmod(round(abs(hours) * 3600), 60)
    return f"{'-' * (hours < 0)}{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
