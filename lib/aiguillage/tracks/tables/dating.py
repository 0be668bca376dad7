"""Gives a query's tests on dates the periods that code reads in the question. A model takes "T3" for March."""

import re

from sqlglot import exp

from aiguillage.language.periods import Period, find_periods
from aiguillage.language.text import fold
from aiguillage.runs.context import Doubt
from aiguillage.tables.joins import Field
from aiguillage.tables.spellings import cells_holding
from aiguillage.tables.statement import period_sql
from aiguillage.tracks.tables.draft import Draft, sql

_FROM_BELOW, _FROM_ABOVE = (exp.GT, exp.GTE), (exp.LT, exp.LTE)
_WITHIN_THE_WEEK = re.compile(r"(?i)dayofweek|day_of_week|dow\b|weekday|dayname|hour|%[wuah]")


def ground_periods(draft: Draft) -> None:
    link = draft.link
    tests: list[exp.Expr] = [test for test in draft.tree.find_all(exp.Predicate) if _is_on_the_calendar(test, draft)]
    fields = list(dict.fromkeys(field for test in tests for field in draft.fields_in(test) if field.is_timed))
    dated_by = fields[0] if fields else link.dated_by
    outer = [test for test in draft.conditions if _holds_only(test, tests)]
    if not link.periods or dated_by is None:
        _with_no_period(draft, tests, outer)
    elif len(link.periods) > 1 or len(fields) > 1 or _is_open(tests, link.periods[0]) or _compares(tests):
        for test in tests:
            _resolve(test, draft)
        if len(tests) < len(link.periods) and not _states(draft, link.periods):
            draft.doubts.append(Doubt("left_out", link.typed_periods[-1]))
    elif outer or not (tests or _states(draft, link.periods)):
        draft.period, draft.dated_by = link.periods[0], dated_by
        # Shown "which contracts end?" without the period, a model tests whether there is a date at all.
        blank = [it for it in draft.conditions if it.find(exp.Null) and list(draft.fields_in(it)) == [dated_by]]
        draft.drop([*outer, *(it for it in blank if not it.find(exp.Or))])
        for test in (it for it in tests if it.root() is draft.tree):
            test.replace(exp.true())
    else:
        for test in tests:
            test.replace(exp.paren(sql(period_sql(dated_by.name, dated_by, link.periods[0]))))


def _with_no_period(draft: Draft, tests: list[exp.Expr], outer: list[exp.Expr]) -> None:
    """The period is the whole table's, or the table has no dates, or code read none."""
    link = draft.link
    if link.is_of_its_period:
        draft.drop(outer)
    elif link.periods and not _states(draft, link.periods):
        draft.doubts.append(Doubt("left_out", link.typed_periods[0]))
    for test in (it for it in tests if it.root() is draft.tree):
        given = [fold(each.name) for each in test.find_all(exp.Literal)]
        if not all(text in fold(link.asking.text) for text in given):
            draft.doubts.append(Doubt("unasked", ", ".join(given)))
        _resolve(test, draft)


def _is_on_the_calendar(test: exp.Expr, draft: Draft) -> bool:
    """Tells a range of dates from a test of the weekday, or of one date against another."""
    columns = list(test.find_all(exp.Column))
    if len(columns) != 1 or test.find(exp.Select, exp.AggFunc, exp.Null) or _WITHIN_THE_WEEK.search(test.sql()):
        return False
    field, given = draft.field_of(columns[0]), [each.name for each in test.find_all(exp.Literal)]
    if field and field.column.kind == "text" and draft.link.dated_by and not field.is_timed:
        # Unsure where the year is kept, a model tests any column for it.
        is_the_period = bool(given) and set(given) <= set(draft.link.typed_periods)
        return is_the_period and not cells_holding(field.table, field.column, given[0])
    if field:
        return field.is_timed
    # The model names a column of dates even where there is none.
    return draft.is_made_up(columns[0]) and any(map(find_periods, given))


def _compares(tests: list[exp.Expr]) -> bool:
    """Whether the model takes two parts of the period apart, as for what was gained between two years."""
    apart = [it for it in tests if isinstance(it, exp.EQ) and it.find_ancestor(exp.Filter, exp.Case, exp.Subquery)]
    return len({it.expression for it in apart}) > 1


def _holds_only(condition: exp.Expr, tests: list[exp.Expr]) -> bool:
    own = list(condition.find_all(exp.Predicate))
    is_denied = condition.find(exp.Not, exp.NEQ)
    return bool(own) and not is_denied and all(any(one is test for test in tests) for one in own)


def _is_open(tests: list[exp.Expr], period: Period) -> bool:
    """Whether the model reads a bound or an exception where code read a plain period: "2010 or later"."""
    sides = {isinstance(it, _FROM_BELOW) if isinstance(it, _FROM_BELOW + _FROM_ABOVE) else None for it in tests}
    is_denied = any(isinstance(it, exp.NEQ) or it.find_ancestor(exp.Not) for it in tests)
    return is_denied or (sides in ({True}, {False}) and bool(period.first and period.last))


def _states(draft: Draft, periods: list[Period]) -> bool:
    """Whether the query has these years as figures or names: "more than 2000 points"."""
    given = " ".join(each.name for each in draft.tree.find_all(exp.Literal))
    return all(len(period.iso) == 4 and period.iso in given for period in periods)


def _resolve(test: exp.Expr, draft: Draft) -> None:
    """Writes out the periods that a test gives in words. One on a part of the date stays as it is."""
    column = test.this.find(exp.Column) if isinstance(test.this, exp.Year) else test.this
    own = draft.field_of(column)
    field = own if own and own.is_timed else draft.link.dated_by if isinstance(column, exp.Column) else None
    given = [each for each in test.iter_expressions() if each is not test.this]
    periods = [draft.link.period_in(each.name) if isinstance(each, exp.Literal) else None for each in given]
    if field and periods and all(periods):
        test.replace(exp.paren(sql(_comparison(test, field, list(filter(None, periods))))))


def _comparison(test: exp.Expr, field: Field, periods: list[Period]) -> str:
    def within(period: Period) -> str:
        return period_sql(field.name, field, period)

    first, last = periods[0].first, periods[-1].last
    if isinstance(test, exp.Between):
        return within(Period(first, last))
    if first and last and isinstance(test, exp.GTE | exp.LT):
        return f"{'NOT ' * isinstance(test, exp.LT)}{within(Period(first, None))}"
    if first and last and isinstance(test, exp.LTE | exp.GT):
        return f"{'NOT ' * isinstance(test, exp.GT)}{within(Period(None, last))}"
    either = " OR ".join(map(within, periods))
    return f"NOT ({either})" if isinstance(test, exp.NEQ) else either
