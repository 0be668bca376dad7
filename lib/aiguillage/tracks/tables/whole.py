"""Writes the query with no model, when not a word of the question is left to read."""

from aiguillage.language.text import word_set
from aiguillage.tables.database import fetch
from aiguillage.tables.joins import Field
from aiguillage.tables.linking import Link
from aiguillage.tables.mentions import NAMED
from aiguillage.tables.statement import Statement, one_select
from aiguillage.tables.wording import ASKING_WORDS, MEANS, SUMS
from aiguillage.tracks.tables.completing import complete
from aiguillage.tracks.tables.dating import ground_periods
from aiguillage.tracks.tables.draft import Draft

_ANY_FIGURE = word_set("montant amount valeur value")


def without_the_model(link: Link) -> Statement | None:
    """Gives the query for a total or a mean of one column, or for a cell of a table whose columns are periods."""
    filters = link.filters
    if link.figures or len(link.periods) > 1 or (link.periods and not link.dated_by):
        return None
    has_a_rival = any(one.at & it.at or one.field == it.field for one in filters for it in filters if it is not one)
    if has_a_rival or not all(one.required and one.spelled for one in filters):
        return None
    return _cell_of_a_period(link) or _total_or_mean(link)


def _total_or_mean(link: Link) -> Statement | None:
    words = link.asking.words
    spelled = {at for at, strength in link.names.items() if strength >= NAMED} - link.asking.taken
    spelled -= {at for at in spelled if words[at].plain in SUMS | MEANS}
    rest = _unread(link, spelled)
    function = "sum" if rest and rest <= SUMS else "avg" if rest and rest <= MEANS else None
    named = {it: {at for at in spelled if link.fields[it].get(at, 0) >= NAMED} for it in link.fields}
    measures = [it for it in _measures(link) if named[it]] or (_measures(link) if link.view.table.turned else [])
    if not function or len(measures) != 1:
        return None
    # Any other column named must be one that a value is given for: else it may be what to group by.
    table_words = link.mentions[link.view.table].table
    accounted = named[measures[0]].union(table_words, *(named[one.field] | one.at for one in link.filters))
    return None if spelled - accounted else _statement(link, f"{function}({measures[0].name})")


def _cell_of_a_period(link: Link) -> Statement | None:
    """A row's name and a period are a cell: "how much was the rent in March?"."""
    measures = _measures(link)
    if not (link.view.table.turned and len(measures) == 1 and link.filters) or _unread(link, set()) - _ANY_FIGURE:
        return None
    counting = _statement(link, "count(*)")
    return _statement(link, measures[0].name) if fetch(counting.tables, counting.sql()).rows == [[1]] else None


def _unread(link: Link, read: set[int]) -> set[str]:
    read = read.union(link.asking.taken, *(one.at for one in link.filters))
    return {word.plain for at, word in enumerate(link.asking.words) if at not in read} - ASKING_WORDS


def _measures(link: Link) -> list[Field]:
    return [it for it in link.fields if it.is_number and it.column.role == "measure" and not it.join]


def _statement(link: Link, value: str) -> Statement:
    draft = Draft(one_select(f"SELECT {value} FROM {link.view.name}"), link)
    ground_periods(draft)
    for one in link.filters:
        draft.require(one.sql)
    complete(draft)
    return draft.statement()
