"""One change to a reading, made on its statement. What the user typed only ever becomes a value."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import sqlglot
from sqlglot import exp

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.periods import Period, find_periods
from aiguillage.language.text import shorten, well_formed
from aiguillage.learning.reading_parts import (
    FUNCTIONS,
    Form,
    Reading,
    RevisionError,
    Setting,
    computed_columns,
    literals_of,
    undenied,
)
from aiguillage.messages import msg
from aiguillage.plans.model import QUERY
from aiguillage.runs.events import PART_TITLES, RequestedCall, Route
from aiguillage.runs.run import Run
from aiguillage.system.catalogues import catalogue
from aiguillage.tables.conditions import spellings, tests_sql
from aiguillage.tables.dates import read_date
from aiguillage.tables.expressions import bare, is_aggregate, keys_of, sources_of
from aiguillage.tables.joins import Field, views_of
from aiguillage.tables.labels import name_of
from aiguillage.tables.numbers import read_number
from aiguillage.tables.reading import Piece, pieces_of
from aiguillage.tables.results import cells_of, check_computable
from aiguillage.tables.statement import DIALECT, Statement, parse_statement, statement_of
from aiguillage.tables.table import matching_names
from aiguillage.tools.table_tool import TABLE_QUERY
from aiguillage.tools.toolbox import Toolbox

Values = str | float | Sequence[str | float]
_LONGEST_VALUE = 500
_MOST_RANKED = 1000
_PERIODS = {"year": "year({})", "quarter": "quarter({})", "month": "month({})", "week": "week({})", "day": "{}::DATE"}


def revised_route(
    run: Run,
    toolbox: Toolbox,
    part: str,
    *,
    column: str | None = None,
    how: str | None = None,
    value: Values | None = None,
    remove: bool = False,
) -> Route:
    """What is left as None stays as it is."""
    reading = Reading(run, toolbox)
    piece, form, before = reading.piece(part), reading.form(part), reading.statement.arguments()
    if remove and not form.removable:
        raise RevisionError("This part cannot be removed. Change it instead.")
    statement = _changed(reading, piece, form.now, None if remove else _setting(reading, form, column, how, value))
    if statement.arguments() == before:
        raise RevisionError("Nothing is changed. Choose another column or value.")
    statement = _runnable(statement, reading)
    known = {(it.kind, it.text) for it in reading.pieces.values()}
    new = [it for it in pieces_of(statement, run.language) if (it.kind, it.text) not in known]
    shown = piece if remove else next((it for it in new if it.kind == piece.kind), new[0] if new else piece)
    said = msg("{part} removed: {text}") if remove else msg("{part} set to {text}")
    said = msg(said, part=PART_TITLES[shown.kind], text=shown.text)
    return Route(
        kind="direct",
        stage=QUERY,
        reason=msg("The reading of an earlier answer was changed."),
        slots={"revises": run.id, "revision": catalogue(run.language).translate(said)},
        query=run.route.query,
        first_calls=[RequestedCall(tool=TABLE_QUERY, arguments=statement.arguments())],
        tables=[statement.view.table.name],
    )


def _setting(reading: Reading, form: Form, column: str | None, how: str | None, value: Values | None) -> Setting:
    headers = {it.label: name for name, it in reading.fields.items() if name in form.columns}
    column = _chosen(column, {it: name for name, it in form.columns.items()} | headers, form.columns) or form.now.column
    how = form.now.how if how is None else how
    if "=" in form.hows and column and not how:  # a test on another column cannot keep its shape
        how = "="
    if how != form.now.how and how not in form.hows:
        raise RevisionError("'{name}' is not offered here. {hint}", name=how[:100], hint=did_you_mean(how, form.hows))
    given = form.now.values if value is None else value if isinstance(value, list | tuple) else [value]
    values = tuple(text for it in given if (text := well_formed(str(it)).strip()))
    if len(values) > form.most_values or any(len(it) > _LONGEST_VALUE for it in values):
        raise RevisionError("This part cannot take so many values, or one so long. Give less.")
    return Setting(column, how, values)


def _chosen(name: str | None, by_label: Mapping[str, str], offered: Mapping[str, str]) -> str:
    if not name or name in offered:
        return name or ""
    if found := matching_names(name, [*by_label, *offered]):
        return by_label.get(found[0], found[0])
    raise RevisionError(
        "'{name}' is not offered here. {hint}", name=name[:100], hint=did_you_mean(name, offered.values())
    )


def _changed(reading: Reading, piece: Piece, now: Setting, wanted: Setting | None) -> Statement:
    """With no `wanted`, the piece is removed. The reading's tree is edited in place."""
    statement = reading.statement
    if wanted == now:
        return statement
    if piece.kind == "table" and wanted:
        return _on_table(reading, wanted.column)
    if piece.kind == "period":
        if wanted is None:
            return statement.with_period(None, None)
        period = statement.period if wanted.values == now.values else None
        return statement.with_period(period or _period(wanted.values, statement.period), _field(reading, wanted))
    if piece.kind == "ranking":
        _rank(cast(exp.Select, piece.nodes[0]), wanted)
    elif piece.kind in ("filter", "condition"):
        _filter(reading, piece.nodes, wanted)
    elif wanted and not wanted.how:
        scope = piece.nodes[0] if statement.is_plain else statement.tree
        twins = [it for it in statement.tree.walk() if it == scope] if statement.is_plain else [scope]
        for column in [it for twin in twins for it in computed_columns(twin) if it.name == now.column]:
            column.set("this", exp.to_identifier(_field(reading, wanted).name))
    else:
        value = wanted and (_group_key if piece.kind == "grouping" else _measure)(reading, wanted)
        _select(cast(exp.Select, statement.tree), next(iter(piece.nodes), None), value)
    return statement


def _runnable(statement: Statement, reading: Reading) -> Statement:
    try:
        check_computable(statement)
    except TableError as fault:
        raise RevisionError(str(fault)) from None
    try:
        cells_of(statement := statement_of(reading.tables, **statement.arguments()), 1)
    except TableError as fault:  # its words quote SQL
        raise RevisionError("This change does not fit the rest of the query. Try another, or ask again.") from fault
    return statement


def _field(reading: Reading, wanted: Setting) -> Field:
    if not wanted.column:
        raise RevisionError("No column is chosen. Choose one.")
    return reading.fields[wanted.column]


def _parsed(sql: str) -> exp.Expr:
    return sqlglot.parse_one(sql, read=DIALECT)


def _on_table(reading: Reading, name: str) -> Statement:
    """The same query if the table has its columns. Otherwise a count of its rows, with the filters that fit."""
    old, view = reading.statement, views_of(tuple(reading.tables.all()))[name]
    conditions = old.conditions
    for table in old.tree.find_all(exp.Table):
        table.set("this", exp.to_identifier(view.name if table.name == old.view.name else table.name))

    def fitting(select: str) -> Statement | None:
        with suppress(TableError):
            return parse_statement(select, view, [])
        return None

    count = f"SELECT count(*) FROM {view.name} WHERE "
    tests = [f"({sql})" for test in conditions if fitting(count + (sql := test.sql(DIALECT)))]
    count = count + " AND ".join(tests) if tests else count.removesuffix(" WHERE ")
    new = fitting(old.text) or parse_statement(count, view, [])
    dates = [it for it in view.fields.values() if it.is_timed]
    by = view.fields.get(old.dated_by.name) if old.dated_by else None
    return replace(new, period=old.period, dated_by=by if by in dates else dates[0]) if old.period and dates else new


def _period(values: Sequence[str], earlier: Period | None) -> Period:
    text, day = " ".join(values), earlier and (earlier.first or earlier.last)
    try:
        found = [Period.from_iso(text)]
    except ValueError:
        found = [mention.period for mention in find_periods(text, year=day.year if day else None)]
    if len(found) != 1 or (found[0].first and found[0].last and found[0].first > found[0].last):
        raise RevisionError("'{text}' is not one period. Write 2026, March 2026 or Q1 2026.", text=shorten(text, 100))
    return found[0]


def _rank(select: exp.Select, wanted: Setting | None) -> None:
    first = order.expressions[0] if (order := select.args.get("order")) else None
    if wanted is None:
        select.set("limit", None)
        select.set("offset", None)
        if first and is_aggregate(first) and bare(first) not in map(bare, select.selects):
            select.select(first.this.copy(), copy=False)
        return
    count = "".join(wanted.values)
    if not (count.isdecimal() and 0 < int(count) <= _MOST_RANKED):
        raise RevisionError("Say how many to keep: a whole number from 1 to {most}.", most=_MOST_RANKED)
    select.limit(int(count), copy=False)
    if first:
        first.set("desc", wanted.how == "highest")


def _filter(reading: Reading, nodes: list[exp.Expr], wanted: Setting | None) -> None:
    if wanted and not wanted.how:
        for node in nodes:
            _refill(undenied(node)[0], wanted)
        return
    test = wanted and _test(_field(reading, wanted), wanted)
    # A test on groups, or on a subquery's result, has no such column within reach.
    in_having = (isinstance(it.find_ancestor(exp.Having, exp.Where, exp.If), exp.Having) for it in nodes)
    on_rows = not all(in_having) and not sources_of(nodes[0].parent_select or nodes[0])
    for node in nodes:
        if test and on_rows:
            node.replace(exp.paren(test) if isinstance(test, exp.Or) else test.copy())
        else:
            _drop(node)
    if test and not on_rows:
        for table in list(reading.statement.tree.find_all(exp.Table)):
            if table.name == reading.statement.view.name and not table.find_ancestor(exp.Where):
                cast(exp.Select, table.find_ancestor(exp.Select)).where(test.copy(), copy=False)


def _test(field: Field, wanted: Setting) -> exp.Expr:
    how, values, notes = wanted.how, list(wanted.values), list[str]()
    if how in ("empty", "filled"):
        return _parsed(f"{field.name} IS {'NOT ' * (how == 'filled')}NULL")
    if not values or (how not in ("=", "!=", "contains") and len(values) != 1 + (how == "between")):
        raise RevisionError("Give one value to compare with, or two for “between”.")
    try:
        given = {how: values if len(values) > 1 else values[0]}
        test = _parsed(" AND ".join(tests_sql(field.table, field.column, field.name, given, notes)))
    except TableError as fault:
        raise RevisionError(str(fault)) from None
    if notes and not all(spellings(field.table, field.column, it.name) for it in test.find_all(exp.Literal)):
        raise RevisionError(notes[-1])
    return test


def _refill(test: exp.Expr, wanted: Setting) -> None:
    """Other values in the places of a test's own, and of their kind."""
    places, values = literals_of(test), wanted.values
    if not values or (len(values) != len(places) and not (places and isinstance(test, exp.In))):
        raise RevisionError("Keep as many values as this test has, or choose a column and a comparison.")
    given = [_literal_like(places[min(at, len(places) - 1)], value) for at, value in enumerate(values)]
    if isinstance(test, exp.In):
        test.set("expressions", given)
    else:
        for place, value in zip(places, given, strict=True):
            place.replace(value)


def _literal_like(old: exp.Literal, text: str) -> exp.Expr:
    value: Any = text
    if old.is_number:
        value = (number := read_number(text)) and number.value(".")
    elif len(old.name) >= len("2026-03-15") and read_date(old.name):
        value = (day := read_date(text)) and day.value("day")
    if value is None:
        raise RevisionError(
            "'{text}' cannot stand for {old}. Give a value of that kind.", text=text[:100], old=old.name
        )
    return exp.convert(value)


def _drop(test: exp.Expr) -> None:
    parent = test.parent
    if isinstance(parent, exp.And):
        parent.replace(parent.expression if parent.this is test else parent.this)
    elif isinstance(parent, exp.Paren | exp.Where | exp.Having | exp.Qualify):
        _drop(parent)
    elif isinstance(parent, exp.Filter):
        parent.replace(parent.this)
    elif isinstance(parent, exp.Select):
        test.pop()
    else:
        test.replace(exp.true())


def _measure(reading: Reading, wanted: Setting) -> exp.Expr:
    if named := reading.statement.view.table.named_measures.get(wanted.how):
        return _parsed(named)
    if wanted.how == "count":
        return _parsed("count(*)")
    field = _field(reading, wanted)
    if wanted.how in ("each", "distinct"):
        return _parsed(field.name if wanted.how == "each" else f"count(DISTINCT {field.name})")
    if field.column.kind != "number" and not (field.column.kind == "date" and wanted.how in ("min", "max")):
        raise RevisionError("'{name}' holds no numbers. Choose another column, or count it.", name=name_of(field))
    return FUNCTIONS[wanted.how](this=exp.column(field.name))


def _group_key(reading: Reading, wanted: Setting) -> exp.Expr:
    field = _field(reading, wanted)
    return _parsed(_PERIODS.get(wanted.how, "{}").format(field.name) if field.is_date else field.name)


def _select(select: exp.Select, old: exp.Expr | None, new: exp.Expr | None) -> None:
    """Replaces, adds or removes a selected value. The groups and the order follow."""
    clauses = [*select.selects, *filter(None, map(select.args.get, ("group", "having", "order")))]
    apart = (exp.AggFunc, exp.Window, exp.Subquery)
    within = (it for clause in clauses for it in clause.walk(prune=lambda it: it == old or isinstance(it, apart)))
    for twin in [it for it in within if it == old]:
        if new:
            twin.replace(new.copy())
        elif holder := next((it for it in (twin, twin.parent) if it and it.index is not None), None):
            holder.pop()
    if new and not old:
        select.set("expressions", [new, *select.selects])
    ranked = order.expressions if (order := select.args.get("order")) else []
    if not select.selects:
        select.select(*[it.this.copy() for it in ranked[:1]] or ["count(*)"], copy=False)
    is_summary = any(map(is_aggregate, [*select.selects, *ranked, *filter(None, [select.args.get("having")])]))
    labels = (it.unalias() for it in select.selects if it.find(exp.Column) and not it.find(exp.AggFunc, exp.Window))
    keys = [it.copy() for it in dict.fromkeys([*keys_of(select), *labels]) if is_summary and not is_aggregate(it)]
    select.set("group", exp.Group(expressions=keys) if keys else None)
    kept = [it for it in ranked if not is_summary or (keys and (is_aggregate(it) or bare(it) in map(bare, keys)))]
    select.set("order", exp.Order(expressions=kept) if kept else None)
    if order and not kept:
        select.set("limit", None)
