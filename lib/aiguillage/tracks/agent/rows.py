"""The rows that a question is about: those that it names, or else the one that its nearest sentences name."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from aiguillage.runs.events import RequestedCall
from aiguillage.theme import Theme
from aiguillage.tracks.agent.facts import MOST_ROWS, TABLE

if TYPE_CHECKING:
    from aiguillage.tables.filters import Filter
    from aiguillage.tables.linking import Link

_MOST_LOOKUPS = 4
# "Boat" names the table of boats, and not the boat hook in another.
_NAMES_A_KIND = 0.4


class Lookup(NamedTuple):
    call: RequestedCall
    text_columns: Sequence[str]
    """Of its one row, if it has no more. A tool may take one of them."""


def rows_meant(links: Sequence["Link"], of_the_sentences: Callable[[], Sequence["Link"]]) -> list[Lookup]:
    """ "The dive club's boat" is no row, but the sentence on the club names one. Any common word is in some cell."""
    if named := _lookups(links, _is_a_name):
        return named + _lookups(links, _is_a_whole_meaning)
    if links and len(tied := _lookups(of_the_sentences(), _is_a_proper_name)) == 1:
        return tied + _lookups(links, _is_a_whole_meaning)
    kinds = {at for link in links for at, strength in link.names.items() if strength >= _NAMES_A_KIND}
    return _lookups(links, lambda one: _is_in_a_rows_name(one) and not one.at <= kinds)


def about_these_rows(theme: Theme, calls: Sequence[RequestedCall]) -> Callable[[str], bool]:
    """Gives a test that a sentence fails if it names only other rows: a model would take their figures."""
    from aiguillage.tables import Tables

    own, others = set[str](), set[str]()
    for call in (call for call in calls if call.tool == TABLE):
        table = Tables(theme).get(call.arguments["table"])
        for column, wanted in call.arguments["where"].items():
            own.update(map(str, wanted if isinstance(wanted, list) else [wanted]))
            others.update(it for it in map(str, table.values(table.column(column))) if it[:1].isupper())

    def names_one(sentence: str, names: set[str]) -> bool:
        return any(name in sentence and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sentence) for name in names)

    return lambda sentence: names_one(sentence, own) or not names_one(sentence, others)


def _is_a_proper_name(one: "Filter") -> bool:
    return one.spelled and one.strength == 1 and not one.words.islower() and _is_in_a_rows_name(one)


def _is_a_name(one: "Filter") -> bool:
    return one.spelled and (one.strength == 1 or len(one.at) > 1 or not one.words.islower())


def _is_a_whole_meaning(one: "Filter") -> bool:
    return not one.spelled and len(one.at) >= len(str(one.values[0]).split()) and _is_in_a_rows_name(one)


def _is_in_a_rows_name(one: "Filter") -> bool:
    from aiguillage.tables.rows import row_name

    return one.field.column == row_name(one.field.table)


def _lookups(links: Sequence["Link"], is_wanted: Callable[["Filter"], bool]) -> list[Lookup]:
    """Each name is looked up in the tables where it picks out the fewest rows, and best tells them apart."""
    best: dict[frozenset[int], tuple[tuple[int, float, float], Lookup]] = {}
    for link in links:
        table = link.view.table
        texts = [name for name, column in table.schema.items() if column.kind == "text"]
        for named in (
            it for it in link.filters if it.required and not (it.field.join or it.may_deny) and is_wanted(it)
        ):
            column = named.field.column
            count = sum(table.values(column).get(value, 0) for value in named.values)
            said = sum(strength for field in link.fields if not field.join for strength in link.fields[field].values())
            rank = count, -table.variety[column.name] / table.size, -said
            where = {column.name: named.values[0] if len(named.values) == 1 else list(named.values)}
            if count <= MOST_ROWS and (named.at not in best or rank < best[named.at][0]):
                call = RequestedCall(tool=TABLE, arguments={"table": table.name, "where": where})
                best[named.at] = rank, Lookup(call, texts * (count == 1))
    return [lookup for _, lookup in sorted(best.values(), key=lambda pair: pair[0][:2])][:_MOST_LOOKUPS]
