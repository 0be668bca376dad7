"""The names of months and days, in French and English, and which days exist."""

from datetime import date

from aiguillage.language.text import fold


def _numbered(listing: str) -> dict[str, int]:
    """By each name, with its accents and without."""
    groups = enumerate(listing.split(","), 1)
    return {form: number for number, names in groups for name in names.split() for form in (name, fold(name))}


FULL_MONTHS = _numbered(
    """janvier january, février february, mars march, avril april, mai may, juin june, juillet july, août august,
    septembre september, octobre october, novembre november, décembre december"""
)
# "jui" could be June or July.
MONTHS = {name[:end]: month for name, month in FULL_MONTHS.items() for end in (3, 4, None) if name[:end] != "jui"}
"""With their abbreviations."""
WEEKDAYS = _numbered(
    "lundi monday, mardi tuesday, mercredi wednesday, jeudi thursday, vendredi friday, samedi saturday, dimanche sunday"
)


def valid_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
