"""Whether a query is true to its question: each value, figure and period is used, and none is made up."""

import re
from decimal import Decimal

import sqlglot
from sqlglot import exp

from aiguillage.errors import TableError
from aiguillage.language.text import fold
from aiguillage.tables.conditions import comparable, one_of
from aiguillage.tables.joins import Field
from aiguillage.tables.linking import Filter, Link
from aiguillage.tables.statement import DIALECT, Statement, conjuncts
from aiguillage.tables.table import Row
from aiguillage.tables.wording import HOW_MUCH

# What converts a unit or takes a share, and so needs no source.
_CONSTANTS = frozenset(map(Decimal, [0, 1, 2, 7, 12, 24, 60, 100, 365, 1000]))
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_CALENDAR = (exp.Year, exp.Month, exp.Quarter, exp.Extract, exp.TimeToStr)


class Unmatched(TableError):
    """The question names something that no cell holds."""

    def __init__(self, name: str, closest: list[str]) -> None:
        super().__init__(f"No cell is '{name}'.")
        self.name, self.closest = name, closest


def faithful(statement: Statement, link: Link) -> Statement:
    """With the question's period, and its values spelt as the cells do. A TableError says what it made up or left."""
    statement = statement.on(statement.tree.copy())
    if len(link.periods) == 1:
        _drop_own_period(statement)
        statement = statement.with_period(link.periods[0], link.dated_by)
    used = [one for test in list(statement.tree.find_all(exp.Predicate)) for one in _respell(test, statement, link)]
    for one in link.filters:
        if one.required and not any(one.at & other.at for other in used):
            raise TableError("The query leaves out {short}.", short=repr(one.words) if one.may_deny else one.short)
    days = [day for period in link.periods for day in (period.first, period.last) if day]
    given = {*link.figures, *_CONSTANTS, *(Decimal(part) for day in days for part in (day.year, day.month))}
    given |= {Decimal(str(value)) for one in link.filters for value in one.values if not isinstance(value, str)}
    for number in _numbers(statement):
        if given.isdisjoint({number, number * 100, abs(number - 1) * 100}):
            raise TableError("The question does not say {number}.", number=number)
    years = {str(period.first.year) for period in link.periods if period.first}
    if len(link.periods) > 1 and not all(year in statement.text for year in years):
        raise TableError("The query leaves out a period of the question.")
    return statement


def check_the_kind(rows: list[Row], link: Link) -> None:
    """Names, dates or a list of codes are no answer to "how many?"."""
    cells = [str(cell) for row in rows for cell in row.values()]
    figure = r"\d" if len(rows) == 1 else r"^\W*\d"
    if cells and link.says(HOW_MUCH) and not any(re.search(figure, _DAY.sub("", cell)) for cell in cells):
        raise TableError("The question asks for a number.")


def check_the_units(statement: Statement, rows: list[Row]) -> None:
    """A quantity whose unit is in the next column has no sum over hours and litres. `rows` are those added up."""
    summed = [] if statement.tree.args.get("group") else statement.tree.find_all(exp.Sum, exp.Avg)
    for field in filter(None, (statement.field(each.this) for each in summed)):
        column = field.table.unit_columns.get(field.column)
        for unit in (it for it in statement.view.fields.values() if it.column == column and it.join == field.join):
            units = sorted({fold(str(row[unit.label])) for row in rows if row.get(unit.label)})
            if len(units) > 1:
                raise TableError(
                    "The query adds up several units: {units}. A condition is missing.", units=", ".join(units)
                )


def unused_figures(statement: Statement, link: Link) -> list[Decimal]:
    forms = {form for number in _numbers(statement) for form in (number, number * 100, abs(number - 1) * 100)}
    texts = " ".join(each.name for each in statement.tree.find_all(exp.Literal) if each.is_string)
    return [figure for figure in link.figures if abs(figure) not in forms and f"{figure:f}" not in texts]


def closest_cells(link: Link, name: str, fields: list[Field] | None = None) -> list[str]:
    """By their word that is most like the name."""
    from rapidfuzz.distance import JaroWinkler

    def likeness(cell: str) -> float:
        return max(JaroWinkler.similarity(fold(name), part) for part in (fold(cell), *fold(cell).split()))

    texts = [it for it in fields or link.view.fields.values() if it.column.kind == "text"]
    cells = {str(cell) for it in texts if it.table.has_few_values(it.column) for cell in it.table.values(it.column)}
    ranked = sorted((-likeness(cell), cell) for cell in cells)[:3]
    return [cell for score, cell in ranked if fields or -score >= 0.6]


def _numbers(statement: Statement) -> list[Decimal]:
    numbers = (each for each in statement.tree.find_all(exp.Literal) if not each.is_string)
    return [Decimal(each.name) for each in numbers if not isinstance(each.parent, exp.Round | exp.Substring)]


def _drop_own_period(statement: Statement) -> None:
    """A model reads "T3" as March. Code has read the period already."""
    for where in list(statement.tree.find_all(exp.Where)):
        kept = [test for test in conjuncts(where) if not _is_on_dates(test, statement)]
        where.replace(exp.Where(this=exp.and_(*kept)) if kept else None)


def _is_on_dates(test: exp.Expr, statement: Statement) -> bool:
    fields = [statement.field(column) for column in test.find_all(exp.Column)]
    timed = all(field and (field.is_date or field.column.role == "year") for field in fields)
    return bool(fields) and timed and not test.find(exp.Select)


def _respell(test: exp.Expr, statement: Statement, link: Link) -> list[Filter]:
    """The filters that a comparison with a text stands for. It is rewritten to them."""
    column = next(iter(test.this.find_all(exp.Column)), None) if isinstance(test.this, exp.Expr) else None
    given = test.expressions if isinstance(test, exp.In) else [test.args.get("expression")]
    literals = [each for each in given if isinstance(each, exp.Literal)]
    field = statement.field(column)
    if not (field and literals and isinstance(test, exp.EQ | exp.NEQ | exp.In | exp.Like | exp.ILike)):
        return []
    if field.is_number or field.is_date or test.this.find(exp.AggFunc, *_CALENDAR):
        said = {each.name for each in literals}
        if field.is_date and not link.periods and literals[0].is_string:
            raise TableError("The question names no date.")
        return [one for one in link.filters if one.field.column == field.column and said & set(map(str, one.values))]
    used = list(dict.fromkeys(one for each in literals for one in _filters_for(each.name, field, link)))
    # The model may have put a value under another column than its own.
    target = column.sql(DIALECT) if column and used[0].field.column == field.column else used[0].field.name
    values = list(dict.fromkeys(value for one in used for value in one.values))
    rewritten = sqlglot.parse_one(one_of(target, values), read=DIALECT)
    test.replace(exp.not_(rewritten) if isinstance(test, exp.NEQ) or test.args.get("negate") else rewritten)
    return used


def _filters_for(text: str, field: Field, link: Link) -> list[Filter]:
    wanted = comparable(text.replace("%", " "))

    def fits(one: Filter, exactly: bool) -> bool:
        cells = [comparable(value) for value in one.values]
        return wanted in cells or (
            not exactly and (wanted in comparable(one.words) or all(wanted in it for it in cells))
        )

    for exactly in (True, False):
        fitting = [one for one in link.filters if wanted and fits(one, exactly)]
        same = [one for one in fitting if one.field == field] or [
            it for it in fitting if it.field.column == field.column
        ]
        if fitting:
            return (same or fitting)[:1]
    if f" {wanted} " not in f" {' '.join(word.plain for word in link.asking.words)} " and wanted not in fold(
        link.asking.text
    ):
        raise TableError("The question does not say '{text}'.", text=text)
    cells = field.table.values(field.column) if field.table.has_few_values(field.column) else ()
    holding = [cell for cell in cells if comparable(cell) == wanted]
    if holding := holding or [cell for cell in cells if "%" in text and wanted in comparable(cell)]:
        return [Filter(field, tuple(holding), frozenset(), 1.0, False, text)]
    raise Unmatched(text.strip("%"), closest_cells(link, text, [field]))
