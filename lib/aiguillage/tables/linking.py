"""Links a question to the one view that best accounts for its words: its fields, values, period and figures."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING

from aiguillage.language.courtesies import PLEASES
from aiguillage.language.numerals import find_numbers
from aiguillage.language.periods import BEFORE_A_PERIOD, Period, PeriodMention, financial_year, find_periods
from aiguillage.language.terms import stem
from aiguillage.language.text import Language, both_ends, fold
from aiguillage.tables.durations import DURATION_IN_TEXT, read_duration
from aiguillage.tables.filters import Filter, FilterFinder
from aiguillage.tables.joins import Field, View
from aiguillage.tables.mentions import NAMED, Asking, Mentions, mentions_in, ticks_of, words_in
from aiguillage.tables.spellings import key_words
from aiguillage.tables.table import Cell, Column, Part, Table, name_words
from aiguillage.tables.wording import (
    EITHER_WAY,
    HOW_MUCH,
    MEANS,
    OPERATIONS,
    SUMS,
    ranks,
)

if TYPE_CHECKING:
    from aiguillage.models.embedder import Embedder

# A model takes "stp" for a name.
_PLEASE = re.compile(rf" (?:{'|'.join(PLEASES)})\b")
_JOINED = 0.9
_LIKELY, _NAMES_NOTHING = 0.85, 0.5
_BETWEEN = re.compile(r"(?i) (?:et|and) ")
SHORTLIST = 8
"""So many tables are put to the model."""


@dataclass(frozen=True, eq=False)
class Link:
    """A question, seen against one view."""

    asking: Asking
    view: View
    mentions: dict[Table, Mentions]
    views: Mapping[str, View]
    """All the theme's, by the name of their table."""
    year: int | None = None
    """The year of a period that names none."""

    @cached_property
    def fields(self) -> dict[Field, dict[int, float]]:
        """By field, the words that name it."""
        own = self.view.table
        # A table by period refers to the one that it was made from, whose columns are its periods over again.
        fields = (it for it in self.view.fields.values() if not any(own.is_turned(by.table) for by in it.joins))
        fields = (it for it in fields if not _repeats_a_figure(it, own) or self._names_its_table(it))
        found = {field: self.mentions[field.table].columns[field.column.name] for field in fields}
        return {field: _scaled(words, _JOINED ** len(field.joins)) for field, words in found.items()}

    @cached_property
    def names(self) -> dict[int, float]:
        """By word, how surely it names a field or a table."""
        tables = [_scaled(self.mentions[it].table, 1 if it is self.view.table else _JOINED) for it in self.view.tables]
        return _strongest([*tables, *self.fields.values()])

    @cached_property
    def filters(self) -> list[Filter]:
        return FilterFinder(self.asking, self.view, self.mentions, self.names).among(self.fields)

    @cached_property
    def visible(self) -> list[Field]:
        """The fields for the model. One that is hidden only as a constant is among them if the question names it."""
        spelt = {one.field for one in self.filters if one.required and one.spelled}

        def is_called_for(field: Field) -> bool:
            table, name = field.table, field.column.name
            is_named = field in spelt or max(self.fields[field].values(), default=0) >= NAMED
            return is_named and name not in table.shown and table.variety[name] == 1

        return [field for field in self.fields if not field.is_hidden or is_called_for(field)]

    @cached_property
    def dated_by(self) -> Field | None:
        """The field that a period applies to: the one that the question names, else the table's first of dates."""
        timed = [field for field in self.view.fields.values() if field.is_timed]
        named = {field: self._named_apart(field) for field in timed}
        own = [field for field in timed if named[field] or not field.join or field.is_date]
        own = [field for field in own if named[field] or not field.is_hidden] or own
        return min(own, key=lambda it: (-named[it], it.join is not None, not it.is_date), default=None)

    @cached_property
    def periods(self) -> list[Period]:
        """Those that limit the rows."""
        return list(dict.fromkeys(period for period in self._periods.values() if period))

    @property
    def typed_periods(self) -> list[str]:
        return [typed for typed, period in self._periods.items() if period]

    @property
    def is_of_its_period(self) -> bool:
        """Whether the question's one period is the whole table's, as a year in the file's name is."""
        return bool(self._periods) and not self.periods

    @cached_property
    def _periods(self) -> dict[str, Period | None]:
        """By its words, each period of the question, or None for the table's own. "Budget 2026" is a name."""
        text, table, by_year = self.asking.text, self.view.table, self.dated_by is None
        named = (it for it in self.fields if by_year or self._named_apart(it) >= NAMED)
        in_names = {word for it in named for word in name_words(it.column.name)}
        in_cells = [self.asking.typed(one.at) for one in self.filters if one.required]
        found = {text[each.start : each.end]: each.period for each in self._find_periods(text)}
        free = {typed: it for typed, it in found.items() if it.iso not in in_names}
        free = {typed: it for typed, it in free.items() if not any(typed in cell for cell in in_cells)}
        own = set(name_words(_titles(table, table.parts))) if by_year else set()
        return {typed: None if it.iso in own else self._as_filed(typed, it) for typed, it in free.items()}

    def period_in(self, text: str) -> Period | None:
        """Reads a period as a query gives it, with the year that the question gives it."""
        said = [period for typed, period in self._periods.items() if fold(text.strip("%")) == fold(typed)]
        found = said or [self._as_filed(text, each.period) for each in self._find_periods(f"in {text.strip('%')}")]
        return found[0] if found else None

    def _find_periods(self, text: str) -> list[PeriodMention]:
        find, today = partial(find_periods, text, year_starts=self.view.table.year_starts), date.today()
        if self.year or not (span := self._span) or span[1] - today <= today - span[0]:
            return find(year=self.year or self._usual_year)
        # Among dates that are mostly to come, such as the ends of contracts, "June" is the next one.
        months = (each.period for each in find(year=today.year) if not each.has_year)
        is_past = any((it.first or it.last or today) < today.replace(day=1) for it in months)
        return find(year=today.year + is_past)

    def _as_filed(self, typed: str, period: Period) -> Period | None:
        """A financial year is the file that bears its name, whatever the days on which its rows begin and end."""
        table, field = self.view.table, self.dated_by
        if not (re.fullmatch(r"[\d/-]+", typed) and (year := financial_year(typed, table.year_starts))):
            return period
        parts = tuple(it for it in table.parts if financial_year(_titles(table, [it]), table.year_starts) == year)
        if field and field.periods:
            return year
        if parts == table.parts:
            return None
        span = _span(replace(table, parts=parts), field.column) if parts and field and not field.join else None
        return Period(*span) if span else period

    @property
    def question(self) -> str:
        """The question less a period that code applies alone. A model spends many tokens on one, and misreads it.

        It keeps a bare year, which may be a figure; a day, which may fall between two columns; and "between" two
        periods, which may compare them.
        """
        dates = [it for it in self.fields if it.is_date and not (it.join or it.is_hidden)]
        only = self.periods[0] if len(self.periods) == 1 and self.dated_by else None
        is_a_bare_year = all(map(str.isdigit, self.typed_periods)) and not (self.dated_by and self.dated_by.is_hidden)
        is_open = only is None or is_a_bare_year or (len(dates) > 1 and only.is_a_day)
        is_open = is_open or any(map(_BETWEEN.search, self.typed_periods))
        return _PLEASE.sub("", self.asking.text if is_open and not self.is_of_its_period else self.undated_text)

    @property
    def undated_text(self) -> str:
        text = self.asking.text
        for each in reversed(find_periods(text)):
            text = BEFORE_A_PERIOD.sub("", text[: each.start]) + text[each.end :]
        return " ".join(text.split())

    @cached_property
    def named_cells(self) -> list[Filter]:
        """The cells that the question surely names by their spelling, each in the column that it fills best."""
        shown = (it for it in self.filters if not (it.field.is_hidden or ticks_of(it.field.table, it.field.column)))
        sure = [one for one in shown if one.required and one.spelled and not one.field.column.codes]
        # A model filters on whatever it is told, and any common word is in some cell.
        sure = [one for one in sure if len(one.at) > 1 or not one.words.islower() or _is_the_cell(one)]
        best: list[Filter] = []
        for one in sorted(sure, key=lambda it: (-len(it.at), min(len(str(cell)) for cell in it.values))):
            best += [] if any(one.at & other.at for other in best) else [one]
        return best

    @cached_property
    def likely_cells(self) -> list[Filter]:
        """The categories that other words probably stand for: "library" for "Free Library", "pompiers" for "Fire"."""
        found: list[Filter] = []
        for one in (it for it in self.filters if it.required and it.strength >= _LIKELY):
            table, column = one.field.table, one.field.column
            is_a_category = 2 * table.variety[column.name] < table.size and not ticks_of(table, column)
            is_free = any(self.names.get(at, 0) < _NAMES_NOTHING for at in one.at if at in self.asking.content)
            is_new = not any(one.at & other.at for other in [*self.named_cells, *found])
            found += [one] * (is_a_category and is_free and is_new and not (one.field.is_hidden or one.may_deny))
        return found

    def positions_of(self, text: str) -> set[int]:
        """Gives the words of the question that a query's text repeats, if it is mostly made of them."""
        language, words = self.asking.language, self.asking.words
        own = words_in(text.replace("%", " "))
        wanted = {stem(it.plain, language) for it in [it for it in own if not self.asking.is_small(it)] or own}
        found = {at: term for at, word in enumerate(words) if (term := stem(word.plain, language)) in wanted}
        return set(found) if 2 * len(set(found.values())) >= len(wanted) else set()

    def positions_for(self, field: Field, cells: Collection[Cell]) -> set[int]:
        """Gives the words of the question that name or mean one of these cells."""
        mentions = self.mentions[field.table].values if field.table in self.mentions else []
        fitting = (it for it in mentions if it.column == field.column and not set(it.values).isdisjoint(cells))
        return {at for mention in fitting for at in mention.at}

    @property
    def has_rows_in_period(self) -> bool:
        span = self._span
        within = bool(span and self.periods) and all(span and period.overlaps(*span) for period in self.periods)
        return within or self.is_of_its_period

    @property
    def _span(self) -> tuple[date, date] | None:
        if self.dated_by and (years := self.dated_by.periods.values()):
            return min(it.first or date.max for it in years), max(it.last or date.min for it in years)
        return _span(self.dated_by.table, self.dated_by.column) if self.dated_by else None

    @cached_property
    def figures(self) -> list[Decimal]:
        """The numbers of the question that are no part of a period, a name or a cell."""
        words, text = self.asking.words, self.asking.text
        read = self.asking.taken.union(*(one.at for one in self.filters if one.required or one.strength >= 0.9))
        read |= {at for at, strength in self.names.items() if strength >= NAMED}
        read |= {at for at, word in enumerate(words) if not word.plain.isalpha() and not word.plain[0].isdigit()}
        for at in read:
            text = text[: words[at].start] + " " * len(words[at].typed) + text[words[at].start + len(words[at].typed) :]
        lengths = DURATION_IN_TEXT.findall(text) if any(it.column.is_duration for it in self.fields) else []
        found = find_numbers(DURATION_IN_TEXT.sub("", text) if lengths else text, self.asking.language)
        figures = [each.value for each in found if each.value != 1 or each.text.isdigit()]
        return list(dict.fromkeys([*figures, *(Decimal(repr(read_duration(it))) for it in lengths)]))

    @cached_property
    def strengths(self) -> dict[int, float]:
        """By word of the question's subject, how well the view accounts for it."""
        of_values = [dict.fromkeys(one.at, one.strength * _JOINED ** len(one.field.joins)) for one in self.filters]
        best = _strongest([self.names, *of_values])
        idle = {at for at, word in self.asking.content.items() if word.plain[0].isdigit() or word.plain in OPERATIONS}
        return {at: best.get(at, 0.0) for at in self.asking.content if at not in idle or best.get(at, 0) >= NAMED}

    def says(self, any_of: frozenset[str]) -> bool:
        """Whether the question has one of these words, other than as part of a name, a cell or a period."""
        return not any_of.isdisjoint(self._own_words)

    @property
    def ranks(self) -> bool:
        """Whether it asks for the most, the least, the first or the last of something."""
        return ranks(" ".join(self._own_words))

    @cached_property
    def _own_words(self) -> list[str]:
        read = {at for at, strength in self.names.items() if strength >= NAMED}
        read = {at for at in read if self.asking.words[at].plain not in OPERATIONS - SUMS - MEANS}
        read = read.union(self.asking.taken, *(one.at for one in self.filters if one.spelled))
        pairs = enumerate(pairwise(word.plain for word in self.asking.words), 1)
        read |= {at for at, pair in pairs if EITHER_WAY.match(" ".join(pair))}
        return ["_" if at in read else word.plain for at, word in enumerate(self.asking.words)]

    @property
    def unread(self) -> list[int]:
        return [at for at, strength in self.strengths.items() if strength < 0.2]

    @property
    def unknown_names(self) -> list[str]:
        """The proper names and codes that the view does not have."""
        return [self.asking.words[at].typed for at in self.unread if self.asking.words[at].is_name]

    @property
    def measures(self) -> list[Field]:
        """The fields of figures that the question names or means."""
        measures = (it for it in self.fields if it.column.role == "measure")
        return [it for it in measures if max(self.fields[it].values(), default=0) >= 0.4]

    @cached_property
    def counted(self) -> Field | None:
        """The one measure that the word after "how many" names: "how many kilos of butter"."""
        named = [it for it in self.measures if not it.join and self.fields[it].get(self.counted_word, 0) >= NAMED]
        return named[0] if len(named) == 1 else None

    @cached_property
    def counted_word(self) -> int:
        """The position of the word after "how many", or -1."""
        words = [word.plain for word in self.asking.words]
        asked = next((at for at, word in enumerate(words) if word in HOW_MUCH), len(words))
        return next((at for at in range(asked + 1, len(words)) if words[at] not in ("de", "d")), -1)

    @property
    def coverage(self) -> float:
        return sum(self.strengths.values()) / max(len(self.strengths), 1)

    @cached_property
    def fit(self) -> float:
        timed = 1.0 if self.has_rows_in_period else -0.5 if self.periods else 0.0
        return sum(self.strengths.values()) + timed

    def _names_its_table(self, field: Field) -> bool:
        return max(self.mentions[field.table].table.values(), default=0) >= _NAMES_NOTHING

    def _named_apart(self, field: Field) -> float:
        """How surely words outside the period name it: "cette année" does not name "Année de construction"."""
        named = (strength for at, strength in self.fields[field].items() if at not in self.asking.taken)
        return sum(strength for strength in named if strength >= 0.5)

    @property
    def _usual_year(self) -> int | None:
        """In a table that ends before this year, "March" is in its last."""
        span = self._span
        return span[1].year if span and span[1].year < date.today().year else None


def links(
    question: str,
    language: Language,
    views: Mapping[str, View],
    embedder: "Embedder | None",
    among: list[View] | None = None,
    year: int | None = None,
) -> list[Link]:
    """Links the question to each view. The one that fits best comes first; of those that fit equally, the last."""
    text = both_ends(question)
    spans = [range(each.start, each.end) for each in find_periods(text)]
    taken = frozenset(at for at, word in enumerate(words_in(text)) if any(word.start in span for span in spans))
    asking = Asking(text, language, taken, embedder)
    among = list(views.values()) if among is None else among
    tables = dict.fromkeys(table for view in among for table in view.tables)
    mentions = {table: mentions_in(asking, table) for table in tables}
    found = [Link(asking, view, mentions, views, year) for view in reversed(among) if view.table.size]
    found.sort(key=lambda one: -round(one.fit, 2))
    return [_with_months_as_words(one) if at < SHORTLIST else one for at, one in enumerate(found)]


def _with_months_as_words(link: Link) -> Link:
    """A table with no dates may have the question's period in a column of text."""
    if not link.periods or link.dated_by:
        return link
    untimed = replace(link.asking, taken=frozenset())
    other = replace(link, asking=untimed, mentions={it: mentions_in(untimed, it) for it in link.view.tables})
    return other if len(other.periods) < len(link.periods) else link


def _titles(table: Table, parts: Collection[Part]) -> str:
    return " ".join([*(f"{part.file} {part.title}" for part in parts), table.about * (len(table.parts) == 1)])


def _repeats_a_figure(field: Field, own: Table) -> bool:
    """An order's amount is mostly its invoice's total, and so would pass for it unseen."""
    if own.gaps is None or not (field.join and field.column.role == "measure"):
        return False
    theirs = field.table.values(field.column)
    figures = (own.values(column) for column in own.schema.values() if column.role == "measure")
    return any(2 * len(mine.keys() & theirs.keys()) > len(mine) for mine in figures)


def _is_the_cell(one: Filter) -> bool:
    return any(key_words(str(value)) == key_words(one.words) for value in one.values)


def _scaled(strengths: dict[int, float], factor: float) -> dict[int, float]:
    return {at: strength * factor for at, strength in strengths.items()}


def _strongest(several: list[dict[int, float]]) -> dict[int, float]:
    return {at: max(other.get(at, 0.0) for other in several) for strengths in several for at in strengths}


@lru_cache(maxsize=512)
def _span(table: Table, column: Column) -> tuple[date, date] | None:
    first, last = table.recall(f"min({column.sql}), max({column.sql})").rows[0]
    start, end = (Period.from_iso(str(moment)[:10]) if moment else None for moment in (first, last))
    return (start.first, end.last) if start and end and start.first and end.last else None
