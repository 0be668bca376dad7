"""Links a question to the one view that best accounts for its words: its fields, values, period and figures."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, NamedTuple

from aiguillage.language.numerals import find_numbers
from aiguillage.language.periods import BEFORE_A_PERIOD, Period, find_periods
from aiguillage.language.text import Language, both_ends, fold
from aiguillage.tables.conditions import one_of
from aiguillage.tables.database import literal
from aiguillage.tables.durations import DURATION_IN_TEXT, read_duration
from aiguillage.tables.joins import Field, View
from aiguillage.tables.mentions import Asking, Mentions, ValueMention, mentions_in, words_in
from aiguillage.tables.table import Cell, Column, Table, name_words
from aiguillage.tables.wording import (
    EITHER_WAY,
    HOW_MUCH,
    LISTING,
    MEANS,
    NEGATIONS,
    OPERATIONS,
    OTHERS,
    SUMS,
    brings_a_yardstick,
    ranks,
)

if TYPE_CHECKING:
    from aiguillage.models.embedder import Embedder

_JOINED = 0.9
_MOST_FILTERS = 8
_MOST_MEANT = 3
_LONG_CONDITION = 120
_NEGATION_REACH = 3
# From these strengths, a cell is surely meant.
_SPELLED, _MEANT, _MEANT_NAME = 0.66, 0.55, 0.8
NAMED = 0.64
"""From this strength, a word names a column by its spelling."""


class Filter(NamedTuple):
    field: Field
    values: tuple[Cell, ...]
    at: frozenset[int]
    strength: float
    required: bool
    """The question surely names it, so a query must use it, or another filter for the same words."""
    words: str = ""
    spelled: bool = True
    may_deny: bool = False
    """Its words may mean its opposite, so only the model may choose it."""

    @property
    def sql(self) -> str:
        return one_of(self.field.name, self.values)

    @property
    def short(self) -> str:
        """As the model reads and writes it."""
        if len(self.values) <= 2 and len(self.sql) < _LONG_CONDITION:
            return self.sql
        return f"{self.field.name} LIKE {literal(f'%{self.words}%')}"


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
        found = {field: self.mentions[field.table].columns[field.column.name] for field in fields}
        return {field: _scaled(words, _JOINED ** len(field.joins)) for field, words in found.items()}

    @cached_property
    def names(self) -> dict[int, float]:
        """By word, how surely it names a field or a table."""
        tables = [_scaled(self.mentions[it].table, 1 if it is self.view.table else _JOINED) for it in self.view.tables]
        return _strongest([*tables, *self.fields.values()])

    @cached_property
    def filters(self) -> list[Filter]:
        found = [
            self._filter(field, mention)
            for field in self.fields
            for mention in self.mentions[field.table].values
            if mention.column == field.column and not self._is_spoken_for(mention)
        ]
        found = [one for one in found if not any(_gives_way(one, other) for other in found)]
        found = [one for one in found if not any(self._is_by_chance(one, other) for other in found)]
        if any(map(_is_one_row, found)):  # nothing is left to narrow
            found = [one for one in found if one.spelled]
        best: dict[tuple[Field, tuple[Cell, ...]], Filter] = {}
        for one in sorted(found, key=lambda one: (not one.required, -one.strength)):
            if not any(one.field == it.field and set(one.values) & set(it.values) for it in best.values()):
                best[one.field, one.values] = one
        optional = [one for one in best.values() if not one.required][:_MOST_MEANT]
        return [*(one for one in best.values() if one.required), *optional][:_MOST_FILTERS]

    @cached_property
    def dated_by(self) -> Field | None:
        """The field that a period applies to: the one that the question names, else the table's first of dates."""
        timed = [field for field in self.view.fields.values() if field.is_date or field.column.role == "year"]
        named = {field: self._named_apart(field) for field in timed}
        own = [field for field in timed if named[field] or not field.join or field.is_date]
        return min(own, key=lambda it: (-named[it], it.join is not None, not it.is_date), default=None)

    @cached_property
    def periods(self) -> list[Period]:
        """Those that limit the rows. One that is part of a name, as in "Budget 2026", does not."""
        mentions = find_periods(self.asking.text, year=self.year or self._usual_year)
        by_year = self.dated_by is None
        named = (it for it in self.fields if by_year or self._named_apart(it) >= NAMED)
        in_names = {word for it in named for word in name_words(it.column.name)}
        in_names |= set(name_words(self.view.table.name)) if by_year else set()
        in_cells = [self.asking.typed(one.at) for one in self.filters if one.required]
        typed = {each: self.asking.text[each.start : each.end] for each in mentions}
        free = (each for each in mentions if not any(typed[each] in cell for cell in in_cells))
        return list(dict.fromkeys(each.period for each in free if not self._is_in(each.period, in_names)))

    @property
    def undated_text(self) -> str:
        """The question less its one period, which code applies. Shown it, a model wants to filter on it again."""
        text = self.asking.text
        for each in reversed(find_periods(text)) if len(self.periods) == 1 else ():
            text = BEFORE_A_PERIOD.sub("", text[: each.start]) + text[each.end :]
        return " ".join(text.split())

    @property
    def has_rows_in_period(self) -> bool:
        span = _span(self.dated_by.table, self.dated_by.column) if self.dated_by else None
        return bool(span and self.periods) and all(span and period.overlaps(*span) for period in self.periods)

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

    def affinity(self, one: Filter) -> float:
        """How closely the words around a value name its field: "destination city Ashley"."""
        named = [self.fields[field] for field in (one.field, *(join.by for join in one.field.joins))]
        return round(sum(alike / (1 + abs(min(one.at) - at)) for words in named for at, alike in words.items()), 2)

    def says(self, any_of: frozenset[str]) -> bool:
        """Whether the question has one of these words, other than as part of a name, a cell or a period."""
        return not any_of.isdisjoint(self._own_words)

    @property
    def ranks(self) -> bool:
        """Whether it asks for the most, the least, the first or the last of something."""
        return ranks(" ".join(self._own_words))

    @property
    def compares(self) -> bool:
        """Whether a row that it names is a yardstick for others, and no filter: "more than Halbrook"."""
        starts = (min(one.at) for one in self.filters if one.required and one.spelled)
        return any(brings_a_yardstick(" ".join(self._own_words[:start])) for start in starts)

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
        words = [word.plain for word in self.asking.words]
        asked = next((at for at, word in enumerate(words) if word in HOW_MUCH), len(words))
        after = next((at for at in range(asked + 1, len(words)) if words[at] not in ("de", "d")), -1)
        named = [it for it in self.measures if not it.join and self.fields[it].get(after, 0) >= NAMED]
        return named[0] if len(named) == 1 else None

    def follows_a_negation(self, one: Filter) -> bool:
        before = self._own_words[max(min(one.at) - _NEGATION_REACH, 0) : min(one.at)]
        return not (NEGATIONS - OTHERS).isdisjoint(takewhile(lambda word: word != "_", reversed(before)))

    @property
    def coverage(self) -> float:
        return sum(self.strengths.values()) / max(len(self.strengths), 1)

    @cached_property
    def fit(self) -> float:
        timed = 0.0 if not self.periods else 1.0 if self.has_rows_in_period else 0.5 if self.dated_by else -0.5
        return sum(self.strengths.values()) + timed

    def _filter(self, field: Field, mention: ValueMention) -> Filter:
        required = self._is_sure(mention) and not self._names_something_else(mention)
        words = self.asking.typed(mention.at)
        return Filter(
            field, mention.values, mention.at, mention.strength, required, words, mention.spelled, mention.may_deny
        )

    def _is_by_chance(self, one: Filter, other: Filter) -> bool:
        """Two values of a column are both meant when the question lists them. Else a mere word has met a cell."""
        if one.field != other.field or one.at & other.at or len(one.at) > 1 or not (other.required and other.spelled):
            return False
        first, last = sorted(self.asking.words[min(each.at)].start for each in (one, other))
        is_listed = LISTING.search(fold(self.asking.text[first:last]))
        is_a_mere_word = _is_verbatim(other) and not _is_verbatim(one) and one.words.islower()
        return not is_listed and (is_a_mere_word or not one.spelled)

    def _is_sure(self, mention: ValueMention) -> bool:
        if mention.spelled:
            return mention.whole or mention.is_name or len(mention.at) > 1 or mention.strength >= _SPELLED
        # "Ford Transit" is near to "fuel", and is not what it means.
        is_a_name = any(word.is_name for word in words_in(str(mention.values[0])))
        rival = max(self.names.get(at, 0) for at in mention.at)
        return mention.strength >= max(_MEANT_NAME if is_a_name else _MEANT, rival + 0.15)

    def _names_something_else(self, mention: ValueMention) -> bool:
        telling = [at for at in mention.at if at in self.asking.content]
        others = (self.names.get(at, 0) >= NAMED or self.asking.words[at].plain in OPERATIONS for at in telling)
        return bool(telling) and all(others)

    def _is_spoken_for(self, mention: ValueMention) -> bool:
        """Whether its words plainly mean something else: a column, an operation, a cell as it is spelt, no matter."""
        if EITHER_WAY.match(" ".join(word.plain for word in self.asking.words[max(mention.at) + 1 :])):
            return True
        if mention.whole:  # "at Rouen", of a table of Rouen's purchases, is no supplier's town
            own = self.mentions[self.view.table].table
            is_joined = mention.column not in self.view.table.schema.values()
            return is_joined and all(own.get(at, 0) >= NAMED for at in mention.at)
        cells = (one for table in self.view.tables for one in self.mentions[table].values if one.whole or one.is_name)
        overlaps = not mention.spelled and any(one.at & mention.at for one in cells)
        return overlaps or self._names_something_else(mention)

    def _named_apart(self, field: Field) -> float:
        """How surely words outside the period name it: "cette année" does not name "Année de construction"."""
        named = (strength for at, strength in self.fields[field].items() if at not in self.asking.taken)
        return sum(strength for strength in named if strength >= 0.5)

    @property
    def _usual_year(self) -> int | None:
        """In a table that ends before this year, "March" is in its last."""
        span = _span(self.dated_by.table, self.dated_by.column) if self.dated_by else None
        return span[1].year if span and span[1].year < date.today().year else None

    @staticmethod
    def _is_in(period: Period, name_parts: set[str]) -> bool:
        return len(period.iso) == 4 and period.iso in name_parts


def link(
    question: str,
    language: Language,
    views: Mapping[str, View],
    embedder: "Embedder | None",
    among: list[View] | None = None,
    year: int | None = None,
) -> Link | None:
    """Of views that fit equally, the last."""
    text = both_ends(question)
    spans = [range(each.start, each.end) for each in find_periods(text)]
    taken = frozenset(at for at, word in enumerate(words_in(text)) if any(word.start in span for span in spans))
    asking = Asking(text, language, taken, embedder)
    among = list(views.values()) if among is None else among
    tables = dict.fromkeys(table for view in among for table in view.tables)
    mentions = {table: mentions_in(asking, table) for table in tables}
    links = [Link(asking, view, mentions, views, year) for view in among if view.table.size]
    best = max(reversed(links), key=lambda one: round(one.fit, 2), default=None)
    if best and best.unread and not best.measures:
        # A word that no list accounts for is likely what the rows of a table that refers to it are: "invoices".
        wider = (one for one in links if one is not best and best.view.table in one.view.tables)
        best = next((one for one in wider if one.fit >= 0.8 * best.fit), best)
    if best and best.periods and best.dated_by is None:  # months may be written as words in a column of text
        untimed = replace(asking, taken=frozenset())
        other = replace(best, asking=untimed, mentions={it: mentions_in(untimed, it) for it in best.view.tables})
        return other if len(other.periods) < len(best.periods) else best
    return best


def _is_one_row(one: Filter) -> bool:
    table, column = one.field.table, one.field.column
    is_key = not one.field.join and table.variety[column.name] > 0.9 * table.size
    return is_key and one.required and one.spelled and len(one.values) == 1


def _is_verbatim(one: Filter) -> bool:
    return any(fold(str(value)) == fold(one.words) for value in one.values)


def _gives_way(one: Filter, other: Filter) -> bool:
    """ "Eau" to "Eau froide", and a guess to a sure reading of the same words."""
    if one.at < other.at and other.strength >= one.strength:
        return other.spelled or not (one.spelled and one.required)  # or each would give way to the other
    is_surer = other.spelled or other.strength > one.strength + 0.1
    return bool(one.at & other.at) and other.required and is_surer and not one.spelled


def _scaled(strengths: dict[int, float], factor: float) -> dict[int, float]:
    return {at: strength * factor for at, strength in strengths.items()}


def _strongest(several: list[dict[int, float]]) -> dict[int, float]:
    return {at: max(other.get(at, 0.0) for other in several) for strengths in several for at in strengths}


@lru_cache(maxsize=512)
def _span(table: Table, column: Column) -> tuple[date, date] | None:
    first, last = table.recall(f"min({column.sql}), max({column.sql})").rows[0]
    start, end = (Period.from_iso(str(moment)[:10]) if moment else None for moment in (first, last))
    return (start.first, end.last) if start and end and start.first and end.last else None
