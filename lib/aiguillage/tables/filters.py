"""Finds the cells of a view that a question names or means, and which of them a query must test."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from aiguillage.language.text import fold
from aiguillage.tables.conditions import one_of
from aiguillage.tables.joins import Field, View
from aiguillage.tables.mentions import NAMED, Asking, Mentions, ValueMention, words_in
from aiguillage.tables.table import Cell, Table
from aiguillage.tables.wording import EITHER_WAY, LISTING, OPERATIONS

_MOST_FILTERS = 8
_MOST_MEANT = 3
# From these strengths, a cell is surely meant.
_SPELLED, _MEANT, _MEANT_NAME = 0.66, 0.55, 0.8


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


@dataclass(frozen=True)
class FilterFinder:
    asking: Asking
    view: View
    mentions: Mapping[Table, Mentions]
    names: Mapping[int, float]
    """By word, how surely it names a field or a table."""

    def among(self, fields: Iterable[Field]) -> list[Filter]:
        found = [
            self._filter(field, mention)
            for field in fields
            for mention in self.mentions[field.table].values
            if mention.column == field.column and not (field.periods or self._is_spoken_for(mention))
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
            return mention.whole or mention.is_name or mention.strength >= (0.5 if len(mention.at) > 1 else _SPELLED)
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
