"""Facts written with digits that are no quantity: dates, times of day, phone numbers, codes. Each is checked whole."""

import re
from dataclasses import dataclass

from aiguillage.language.dates import take_dates

Parts = frozenset[tuple[str, int | str]]
_PHONE = re.compile(
    r"(?<![\w.,])(?:(?:\+\d{1,3}|0\d|\(\d{2,5}\))(?:[ \u00a0.-]?\(?\d\)?){6,12}|\d{3}[ .-]\d{3}[ .-]\d{4})(?!\d)"
)
_TIME = re.compile(
    r"(?<![\w.,:])(?P<hour>[01]?\d|2[0-4])(?:(?:[:.](?P<past>[0-5]\d))?\s?(?P<half>[ap])\.?m\b"
    r"|\s?(?:h|heures?(?=\s[0-5]\d\b))(?:\s?(?P<minute>[0-5]\d))?|:(?P<clock>[0-5]\d))(?![\w:])",
    re.IGNORECASE,
)
# "9 heures" is a length of time unless it follows "à" or is one end of a range.
_IN_HOURS = re.compile(
    r"(?:(?<=\bà )|(?<=\bdès )|(?<=\bde )(?=\d\d? (?:heures? )?à \d\d?\s?h))(?P<hour>[01]?\d|2[0-4])"
    r"(?: heures?\b(?! [0-5]\d\b)|(?= à \d\d?\s?h))",
    re.IGNORECASE,
)
# Letters then digits, digits then a capital, groups with a hyphen between, or a leading zero; not 12kg, 3rd or 1er.
_CODE = re.compile(
    r"(?<![\w.,-])(?<!\d[ \u00a0\u202f])"
    r"(?:(?:[A-Z]+[-/])*[A-Za-z]*(?<=[A-Za-z/-])\d[A-Za-z\d]*|\d+[A-Z][A-Z\d]*|0\d+|\d+(?=[-/]\d+[-/]\d|-[A-Z]))"
    r"(?:[-/][A-Z\d]+)*(?!\w|[.,]\d)"
)


@dataclass(frozen=True)
class Fact:
    text: str
    parts: Parts
    """The same however it is written: 14 juillet 2026 and 2026-07-14, 9 h and 09:00."""
    start: int


def take_facts(text: str) -> tuple[list[Fact], str]:
    """The facts in their order, and the text with them blanked out."""
    facts: list[Fact] = []

    dates, rest = take_dates(text)
    for found in dates:
        # Not the middle of a code or a phone number: CMD-2026-07, 01.02.2026.55.
        if re.search(r"\w[-/.]$", text[: found.start]) or re.match(r"[-/.]\d", text[found.start + len(found.text) :]):
            rest = rest[: found.start] + found.text + rest[found.start + len(found.text) :]
        else:
            facts.append(Fact(found.text, found.parts, found.start))
    for form, parts in ((_PHONE, _phone), (_IN_HOURS, _time), (_TIME, _time), (_CODE, _code)):
        facts += [Fact(match[0].strip(), parts(match), match.start()) for match in form.finditer(rest)]
        rest = form.sub(lambda match: "~" * len(match[0]), rest)
    return sorted(facts, key=lambda fact: fact.start), rest


def states(text: str, wanted: str) -> bool | None:
    """Whether `text` gives that fact, in any of its spellings. None when only the words themselves can tell."""
    facts, rest = take_facts(wanted)
    if len(facts) != 1 or rest.strip("~ "):
        return None
    given = take_facts(text)[0]
    if any(facts[0].parts <= one.parts for one in given):
        return True
    # The words "9 h" are in "9 h 30", which is another time.
    is_time = "hour" in dict(facts[0].parts)
    return False if is_time and any("hour" in dict(one.parts) for one in given) else None


def _code(match: re.Match[str]) -> Parts:
    return frozenset({("code", re.sub(r"\W", "", match[0]).upper())})


def _phone(match: re.Match[str]) -> Parts:
    # The last nine digits, which the national and the international form share.
    return frozenset({("phone", re.sub(r"\D", "", match[0])[-9:])})


def _time(match: re.Match[str]) -> Parts:
    found = match.groupdict()
    hour, half = int(found["hour"]), (found.get("half") or "").lower()
    minute = found.get("past") or found.get("minute") or found.get("clock") or 0
    return frozenset({("hour", hour % 12 + 12 * (half == "p") if half else hour), ("minute", int(minute))})
