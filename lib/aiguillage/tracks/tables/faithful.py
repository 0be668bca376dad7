"""Finds the reasons to doubt that a query is true to its question."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from sqlglot import exp

from aiguillage.language.numerals import is_number
from aiguillage.language.text import fold
from aiguillage.runs.context import Doubt
from aiguillage.tables.joins import ORDER_FIELD
from aiguillage.tables.linking import Link
from aiguillage.tables.mentions import NAMED
from aiguillage.tables.statement import Statement
from aiguillage.tables.table import Row
from aiguillage.tables.wording import HOW_MUCH, MEANS, SUMS, WHO
from aiguillage.tracks.tables.draft import Draft

# What converts a unit or takes a share, and so needs no source.
_CONSTANTS = frozenset(map(Decimal, [2, 7, 12, 24, 60, 100, 365, 1000]))
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def lacks_its_measure(draft: Draft) -> bool:
    """Whether the model says that no column holds the answer, or asks for one that is not there."""
    asked = [column for value in draft.tree.selects for column in value.find_all(exp.Column) if not column.is_star]
    is_empty = all(isinstance(it.unalias(), exp.Null | exp.Literal) for it in draft.tree.selects)
    return is_empty or any(map(draft.is_made_up, asked))


def doubts_on(draft: Draft, statement: Statement, result: dict[str, Any]) -> Iterator[Doubt]:
    link = draft.link
    yield from (Doubt("left_out", one.words) for one in link.named_cells if not one.at & draft.used)
    unread = (link.asking.words[at] for at in link.unread if at not in draft.used)
    yield from (Doubt("unread_word", word.typed) for word in unread if word.is_name and len(word.plain) > 2)
    summed = filter(None, (statement.field(total.this) for total in statement.tree.find_all(exp.Sum)))
    # A joined figure comes again with each row that refers to it.
    if any(field.join or field.is_timed for field in summed) or _repeats_joined_rows(statement, link):
        yield Doubt("wrong_kind")
    yield from (Doubt("unasked", f"{number:f}") for number in _made_up_figures(statement, link))
    if result["found"] and _is_of_the_wrong_kind(result["rows"], statement, link):
        yield Doubt("wrong_kind")
    if units := _units_added_up(statement, result["query"].rows):
        yield Doubt("wrong_kind", ", ".join(units))
    # A figure may only say how many rows there are: "over the 3 years".
    unused = (it for it in _unused_figures(statement, link) if it not in (result["query"].matched, len(result["rows"])))
    yield from (Doubt("unused_quantity", f"{figure:f}") for figure in unused)


def _repeats_joined_rows(statement: Statement, link: Link) -> bool:
    """Teachers are neither counted nor averaged in the table of their lessons."""
    tree, own = statement.tree, link.view.table
    if statement.period or tree.args.get("group"):
        return False
    counted = [it for it in link.view.tables if link.mentions[it].table.get(link.counted_word, 0) >= NAMED]
    averaged = filter(None, (statement.field(mean.this) for mean in tree.find_all(exp.Avg)))
    return any(field.join for field in averaged) or bool(statement.counts_rows and counted and own not in counted)


def _is_of_the_wrong_kind(rows: list[Row], statement: Statement, link: Link) -> bool:
    """Names, dates or a list of codes are no answer to "how many?", nor is a figure to "who?"."""
    cells = [cell for row in rows for cell in row.values()]
    figure = r"\d" if len(rows) == 1 else r"^\W*\d"
    if link.says(HOW_MUCH):
        is_a_bare_list = len(cells) == len(rows) > 1
        return is_a_bare_list or not any(re.search(figure, _DAY.sub("", str(cell))) for cell in cells)
    columns = [column for value in statement.tree.selects for column in value.find_all(exp.Column)]
    if {column.name for column in columns} == {ORDER_FIELD}:
        return True
    are_amounts = all(it and it.column.role == "measure" for it in map(statement.field, columns))
    # In "the total of those who left", "who" asks nothing.
    asks_who = link.says(WHO) and (link.ranks or not link.says(SUMS | MEANS))
    return are_amounts and all(map(is_number, cells)) and (asks_who or _asks_for_a_name(link))


def _asks_for_a_name(link: Link) -> bool:
    """Whether the word after "which" or "quel" names a column of text, and no word names one of figures."""
    asked = [at + 1 for at, word in enumerate(link.asking.words) if word.plain.startswith(("quel", "which"))]
    named = [it.column for it in link.fields for at in asked if link.fields[it].get(at, 0) >= NAMED]
    return bool(named) and all(it.kind == "text" and not it.doubt and not it.unit for it in named) and not link.measures


def _units_added_up(statement: Statement, rows: list[Row]) -> list[str]:
    """A quantity whose unit is in the next column has no sum over hours and litres. `rows` are those added up."""
    summed = [] if statement.tree.args.get("group") else statement.tree.find_all(exp.Sum, exp.Avg)
    for field in filter(None, (statement.field(each.this) for each in summed)):
        column = field.table.unit_columns.get(field.column)
        for unit in (it for it in statement.view.fields.values() if it.column == column and it.join == field.join):
            units = sorted({fold(str(row[unit.label])) for row in rows if row.get(unit.label)})
            if len(units) > 1:
                return units
    return []


def _made_up_figures(statement: Statement, link: Link) -> list[Decimal]:
    days = [day for period in link.periods for day in (period.first, period.last) if day]
    given = {Decimal(0), Decimal(1), *link.figures, *(Decimal(part) for day in days for part in (day.year, day.month))}
    given |= {Decimal(word.plain) for word in link.asking.words if word.plain.isdecimal()}
    tested = (it for it in _numbers(statement) if not _is_a_date(it, statement))
    bare = (it for it in tested if isinstance(it.parent, exp.Predicate) or Decimal(it.name) not in _CONSTANTS)
    return [number for it in bare if given.isdisjoint(_forms(number := Decimal(it.name)))]


def _is_a_date(number: exp.Literal, statement: Statement) -> bool:
    test = number.find_ancestor(exp.Predicate)
    return test is not None and any(it.is_timed for it in filter(None, map(statement.field, test.find_all(exp.Column))))


def _unused_figures(statement: Statement, link: Link) -> list[Decimal]:
    literals = list(statement.tree.find_all(exp.Literal))
    forms = {form for it in literals if not it.is_string for form in _forms(Decimal(it.name))}
    texts = " ".join(each.name for each in literals if each.is_string)
    return [figure for figure in link.figures if abs(figure) not in forms and f"{figure:f}" not in texts]


def _forms(number: Decimal) -> set[Decimal]:
    """As a question may give it: a percentage, an increase, thousands."""
    return {number, number * 100, abs(number - 1) * 100, number / 1000}


def _numbers(statement: Statement) -> list[exp.Literal]:
    numbers = (each for each in statement.tree.find_all(exp.Literal) if not each.is_string)
    return [it for it in numbers if not isinstance(it.parent, exp.Round | exp.Substring | exp.Group | exp.Ordered)]
