"""The spans of time that a question names: "mars 2026", "T3", "le mois dernier", "since 1 July"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from aiguillage.language.calendar_words import FULL_MONTHS, MONTHS, valid_date
from aiguillage.language.dates import YEAR, first_day, last_day
from aiguillage.language.numerals import parse_number
from aiguillage.language.text import Language, fold, fold_in_place

OPENINGS = ("en", "au", "du", "de", "d", "le", "la", "l", "les", "ces", "sur", "pour", "in", "on", "the", "from", "for")
"""The small words that may bring a period in."""
BEFORE_A_PERIOD = re.compile(rf"(?:\b(?:{'|'.join(OPENINGS)}|of|during)[ '’])+$", re.IGNORECASE)
APRIL = 4
_UNITS = {
    "day": "jours?|days?",
    "week": "semaines?|weeks?",
    "month": "mois|months?",
    "quarter": "trimestres?|quarters?",
    "half": "semestres?",
    "year": "annees?|ans?|years?|yrs?",
}
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_RANKS = ("premier|first", "deuxieme|second", "troisieme|third", "quatrieme|fourth")
_UNIT = rf"(?P<unit>{'|'.join(_UNITS.values())})"
_YEAR = r"(?:,?[ -](?:de |of )?(?P<year>(?:19|20)\d\d))?"
_DAY = r"(?P<day>\d\d?)(?:er|st|nd|rd|th)?"
_NAME, _FULL_NAME = (rf"(?P<month>{'|'.join(names)})\b" for names in (MONTHS, FULL_MONTHS))
_RANK = rf"(?P<rank>[1-4](?:ere?|e|eme|st|nd|rd|th)|{'|'.join(_RANKS)})"
_LAST = "dernier|derniere|passee?|precedente?|last|previous"
_SHAPES = [
    re.compile(rf"(?<![\w/.-]){shape}(?![\w/]|[-.,]\d)")
    for shape in (
        r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        r"(?P<day>\d\d?)[/.-](?P<month>\d\d?)[/.-](?P<year>\d{4}|\d\d)",
        r"(?P<month>\d\d?)/(?P<year>\d{4})",
        r"(?P<day>\d\d)/(?P<month>\d\d)",
        rf"(?P<from_day>\d\d?)(?:er|st|nd|rd|th)? (?:au|et le|to|and) {_DAY} {_NAME}{_YEAR}",
        rf"(?P<from_month>{'|'.join(MONTHS)})\.?-{_NAME}{_YEAR}",
        rf"{_DAY} (?:of )?{_NAME}\.?{_YEAR}",
        rf"{_FULL_NAME} {_DAY}{_YEAR}",
        rf"{_NAME}\.? (?P<year>\d{{4}})",
        rf"(?:last )?(?!may (?:i|we|you)\b){_FULL_NAME}(?: dernier)?{_YEAR}",
        rf"(?:(?<=\b(?:in|en|to|de) )|(?<=from )|(?<=since ))(?!sept \w){_NAME}",
        rf"{_NAME}(?=\.? (?:to|a) ~)",
        rf"(?:(?P<quarter>[tq][1-4])|(?P<half>[sh][12])){_YEAR}",
        rf"{_RANK} (?:(?P<quarter>trim\w*\.?|quarter)|(?P<half>semestre|half)(?: of the year)?){_YEAR}",
        r"(?P<quarter>dernier trimestre|last quarter) (?:de |of )?(?P<year>\d{4})",
        rf"(?P<count>\w+) derniere?s {_UNIT}",
        rf"(?:last|past) (?P<count>\w+) {_UNIT}",
        rf"{_UNIT} (?P<back>{_LAST})",
        rf"(?<!was the )(?<!is the )(?<!est la )(?P<back>{_LAST}) {_UNIT}",
        rf"{_UNIT} (?P<ahead>prochaine?)",
        rf"(?P<ahead>next) {_UNIT}",
        rf"(?:ce|cet|cette|this|current|(?:depuis le )?debut d(?:e la|e l|u|e)|(?:start|beginning) of the)[ ']{_UNIT}"
        r"(?:-ci)?",
        rf"{_UNIT} (?:en cours|to date)",
        r"(?:de l'|of the )(?P<unit>annee|year)(?! (?:\d|de |d'|ou |qui |que |of |in |when |that |with ))",
        r"(?P<named>aujourd'hui|today|hier|yesterday)",
        r"(?P<financial>(?:\d{4}|\d\d)[/-]\d\d|\d{4}/\d{4})",
    )
]
_FINANCIAL = re.compile(r"(?<!\d)(?P<century>19|20)?(?P<first>\d\d)[/_-](?:19|20)?(?P<second>\d\d)(?!\d|-\d)")
_TO = re.compile(r" ?(?:a|au|to|until|till|through|jusqu'(?:a|au|en)|-|\.\.)(?: (?:fin|the|la|le))? ?")
_BETWEEN, _AND = re.compile(r"\b(?:entre|between)(?: le| the)? $"), re.compile(r" (?:et|and)(?: le| the)? ")
_BOUND = re.compile(
    r"\b(?:(?P<since>depuis|since|a partir d[eu']?)|(?P<after>apres|after)|(?P<before>avant|before)"
    r"|(?P<until>jusqu'(?:a|au|en)|until|up to)) ?(?:l'annee |the year |le |la |l'|the |debut |fin )?$"
)


@dataclass(frozen=True)
class Period:
    """From its first day to its last. Either may be open."""

    first: date | None
    last: date | None

    @classmethod
    def from_iso(cls, text: str) -> "Period":
        start, dots, end = text.removeprefix(">=").removeprefix("<=").partition("..")
        first, last = first_day(start), last_day(end if dots else start)
        return cls(None if text.startswith("<=") else first, None if text.startswith(">=") else last)

    @property
    def iso(self) -> str:
        """As table_tool takes it: 2026, 2026-03, 2026-03-02..2026-03-08, >=2026-07-01."""
        if self.first is None or self.last is None:
            return f">={self.first}" if self.first else f"<={self.last}"
        whole = (str(self.first)[:length] for length in (4, 7, 10))
        fitting = (text for text in whole if (first_day(text), last_day(text)) == (self.first, self.last))
        return next(fitting, f"{self.first}..{self.last}")

    def overlaps(self, first: date, last: date) -> bool:
        return (self.first or first) <= last and first <= (self.last or last)

    @property
    def is_a_day(self) -> bool:
        return self.first == self.last

    def holds(self, other: "Period") -> bool:
        days = (other.first or date.min, other.last or date.max)
        return all(self.overlaps(day, day) for day in days)

    def label(self, language: Language) -> str:
        french, iso = language == "fr", self.iso
        if self.first is None or self.last is None:
            bound = ("depuis le", "since") if self.first else ("jusqu'au", "until")
            return f"{bound[not french]} {written(iso[2:], language)}"
        first, dots, last = iso.partition("..")
        if not dots:
            return written(iso, language)
        return ("du {} au {}" if french else "{} to {}").format(written(first, language), written(last, language))


@dataclass(frozen=True)
class PeriodMention:
    start: int
    end: int
    period: Period
    has_year: bool = True


def written(iso: str, language: Language) -> str:
    """A year, a month or a day in words."""
    from babel.dates import format_date

    pattern = {4: "y", 7: "MMMM y", 10: "d MMMM y"}[len(iso)]
    return format_date(first_day(iso), pattern, locale=language)


def financial_year(text: str, starts: int = APRIL) -> Period | None:
    """Finds a year that is named by two, such as 24/25, in a cell or a file's name."""
    for found in _FINANCIAL.finditer(fold(text)):
        if (int(found["first"]) + 1) % 100 == int(found["second"]):
            return _months(int(f"{found['century'] or 20}{found['first']}") * 12 + starts - 1, 12)
    return None


def find_periods(
    text: str, today: date | None = None, year: int | None = None, year_starts: int = APRIL
) -> list[PeriodMention]:
    """With no year written, a period is in one that the text names, else in `year`, else it is the latest begun."""
    today = today or date.today()
    plain = fold_in_place(text)
    found = list(_mentions(plain, today, year, year_starts))
    years = [each for each in found if len(each.period.iso) == 4]
    if len(years) == 1 and not all(each.has_year for each in found) and (named := years[0].period.first):
        found = [each for each in _mentions(plain, today, named.year, year_starts) if each != years[0]]
        found = [*_joined(plain, found), replace(years[0], period=Period(None, None))]
        return _without_the_year(found)
    return _joined(plain, found)


def parse_period(text: str) -> Period | None:
    """The period that the whole text is, but for its small opening words."""
    found = find_periods(text)
    if len(found) != 1 or text[found[0].end :].strip(" ?.!"):
        return None
    opening = re.findall(r"\w+", fold(text[: found[0].start]))
    return found[0].period if set(opening) <= set(OPENINGS) else None


def _without_the_year(found: list[PeriodMention]) -> list[PeriodMention]:
    """The year that dated the others stays as a mention of the nearest one, so that its words count as read."""
    *others, year = found
    nearest = min(others, key=lambda each: abs(each.start - year.start))
    return [*others, replace(year, period=nearest.period)]


def _mentions(plain: str, today: date, year: int | None, year_starts: int) -> Iterator[PeriodMention]:
    found: list[PeriodMention] = []
    for shape in _SHAPES:
        for match in shape.finditer(plain):
            parts = {name: value for name, value in match.groupdict().items() if value}
            if period := financial_year(match[0], year_starts) if "financial" in parts else _period(parts, today, year):
                dated = not {"month", "quarter", "half"} & parts.keys() or "year" in parts
                found.append(PeriodMention(*match.span(), period, dated))
                plain = plain[: match.start()] + "~" * len(match[0]) + plain[match.end() :]
    years = (match for match in YEAR.finditer(plain) if not re.search(r"(?:[^\W\d]\d*-|/)$", plain[: match.start()]))
    found += [PeriodMention(*match.span(), Period.from_iso(match[0])) for match in years]
    return iter(sorted(found, key=lambda each: each.start))


def _period(parts: dict[str, str], today: date, usual_year: int | None) -> Period | None:
    if "named" in parts:
        day = today - timedelta(days=parts["named"] in ("hier", "yesterday"))
        return Period(day, day)
    if "unit" in parts:
        return _relative(parts, today)
    if "year" in parts:
        return _in_year(parts, int(parts["year"]) + 2000 * (len(parts["year"]) == 2))
    period = _in_year(parts, usual_year or today.year)
    to_come = not usual_year and period and period.first and period.first > today
    return _in_year(parts, today.year - 1) if to_come else period


def _in_year(parts: dict[str, str], year: int) -> Period | None:
    if not 1000 <= year <= 2999:
        return None
    if unit := next((unit for unit in ("quarter", "half") if unit in parts), None):
        said = parts.get("rank", parts[unit])
        ranks = (rank for rank, names in enumerate(_RANKS, 1) if said in names.split("|") or str(rank) in said)
        months = (next(ranks, 4) - 1) * _MONTHS_IN[unit]
        return _months(year * 12 + months, _MONTHS_IN[unit]) if months < 12 else None
    month = int(parts["month"]) if parts["month"].isdigit() else MONTHS[parts["month"]]
    if "from_month" in parts:
        length = (month - MONTHS[parts["from_month"]]) % 12 + 1
        return _months(year * 12 + month - length, length)
    if "day" not in parts:
        return _months(year * 12 + month - 1, 1) if 1 <= month <= 12 else None
    day = valid_date(year, month, int(parts["day"])) or valid_date(year, int(parts["day"]), month if month > 12 else 0)
    first = valid_date(year, month, int(parts["from_day"])) if "from_day" in parts else day
    return Period(first, day) if first and day else None


def _relative(parts: dict[str, str], today: date) -> Period | None:
    unit = next(unit for unit, names in _UNITS.items() if re.fullmatch(names, parts["unit"]))
    now, length = today.year * 12 + today.month - 1, _MONTHS_IN.get(unit, 0)
    if "count" in parts:
        count = int(parse_number(parts["count"]) or 0)
        if not 0 < count < 1000:
            return None
        start = _months(now - count * length, 1).last if length else None
        start = start and start.replace(day=min(start.day, today.day))
        return Period((start or today - timedelta(count * (7 if unit == "week" else 1))) + timedelta(1), today)
    step = ("ahead" in parts) - ("back" in parts)
    if unit == "day":  # "the last day" is of something
        return None
    if unit == "week":
        monday = today + timedelta(7 * step - today.weekday())
        return Period(monday, monday + timedelta(6))
    return _months((now // length + step) * length, length)


def _months(index: int, length: int) -> Period:
    first, last = (f"{max(month // 12, 1)}-{month % 12 + 1:02}" for month in (index, index + length - 1))
    return Period(first_day(first), last_day(last))


def _joined(plain: str, found: list[PeriodMention]) -> list[PeriodMention]:
    """Two that make a range become one, and "since" or "before" opens one."""
    joined: list[PeriodMention] = []
    while found:
        one, *found = found
        before, between = plain[: one.start], plain[one.end : found[0].start] if found else "~"
        first, last = one.period.first, one.period.last
        assert first and last
        opened = _BETWEEN.search(before) if _AND.fullmatch(between) else None
        if opened or _TO.fullmatch(between):
            other, *found = found
            end = other.period.last or last
            if not one.has_year:
                first = valid_date(end.year - (first.month > end.month), first.month, first.day) or first
            one = PeriodMention(opened.start() if opened else one.start, other.end, Period(first, end))
        elif bound := _BOUND.search(before):
            periods = {
                "since": Period(first, None),
                "after": Period(last + timedelta(1), None),
                "before": Period(None, first - timedelta(1)),
                "until": Period(None, last),
            }
            one = replace(one, start=bound.start(), period=periods[str(bound.lastgroup)])
        joined.append(one)
    return joined
