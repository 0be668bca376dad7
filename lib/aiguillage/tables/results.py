"""Runs a statement, and gives its rows with what is needed to check them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import sqlglot
from sqlglot import exp

from aiguillage.language.text import Language
from aiguillage.tables.apart import Mixed, mixed_in
from aiguillage.tables.database import Cell, fetch, quoted
from aiguillage.tables.joins import ORDER_FIELD, Field
from aiguillage.tables.reading import label_of, unit_of
from aiguillage.tables.statement import DIALECT, Statement
from aiguillage.tables.table import Column, Row

MOST_ROWS = 1000
MOST_SAMPLED = 100
_COMPUTATIONS = (
    exp.Sum,
    exp.Avg,
    exp.Min,
    exp.Max,
    exp.Order,
    exp.GT,
    exp.GTE,
    exp.LT,
    exp.LTE,
    exp.Sub,
    exp.Mul,
    exp.Div,
)
# A month alone would add up those of several years.
_CALENDAR = {
    exp.Month: "strftime({}, '%Y-%m')",
    exp.Quarter: "strftime({0}, '%Y-Q') || quarter({0})",
    exp.Week: "strftime({}, '%G-W%V')",
    exp.Year: "strftime({}, '%Y')",
}


@dataclass(frozen=True)
class Outcome:
    sql: str
    rows: list[Row]
    """By the label of each column."""
    units: dict[str, str]
    asked: list[str]
    """The columns that were asked for, without the one added to show what the rows are ranked by."""
    matched: int | None
    """How many rows of the table the result rests on. None for a query with no single set of rows."""
    sample: list[Row]
    is_cut: bool
    left_out: dict[str, int]
    """By column, the rows that have no value in it."""
    durations: set[str]
    """The columns whose figures are hours."""


def check_computable(statement: Statement) -> None:
    computed = (column for column in statement.tree.find_all(exp.Column) if column.find_ancestor(*_COMPUTATIONS))
    for field in [*map(statement.field, computed), statement.dated_by]:
        if field and field.column.kind != "text":
            field.table.check_computable(field.column)


def run_statement(statement: Statement, language: Language) -> Outcome:
    check_computable(statement)
    asked = len(statement.tree.selects)
    shown = _with_rank_shown(statement)
    values = [value.unalias() for value in shown.tree.selects]
    labels = _distinct([label_of(value, shown, language) for value in shown.tree.selects])
    sql = _runnable(shown).sql()
    found = fetch(statement.tables, sql, MOST_ROWS + 1).rows
    typed = [at for at, value in enumerate(values) if _has_typed_cells(value, shown)]
    if found and len(found[0]) != len(labels) + len(typed):  # a star in a query of several parts
        labels, typed = _distinct(fetch(statement.tables, sql, 0).names), []
    rows = [dict(zip(labels, _as_shown(row, typed, len(labels)), strict=True)) for row in found[:MOST_ROWS]]
    if not statement.tree.find(exp.AggFunc) and statement.is_plain and all(_is_name(it, statement) for it in values):
        rows = list({tuple(row.values()): row for row in rows}.values())
    units = {label: unit for label, value in zip(labels, values, strict=False) if (unit := unit_of(value, shown))}
    matched, left_out = _counts(statement) if statement.is_plain else (None, {})
    sample = _sample(statement) if matched else []
    durations = {label for label, value in zip(labels, values, strict=False) if shown.is_duration(value)}
    return Outcome(sql, rows, units, labels[:asked], matched, sample, len(found) > MOST_ROWS, left_out, durations)


def kept_apart(statement: Statement) -> tuple[Statement, list[Mixed]]:
    """Euros are not added to dollars, nor debits to credits: each gets a row."""
    tree, found = statement.tree.copy(), dict[Field, Mixed]()
    for total in statement.tree.find_all(exp.Sum, exp.Avg, exp.Median):
        summed = [field for column in total.find_all(exp.Column) if (field := statement.field(column))]
        query = total.find_ancestor(exp.Select)
        group = query.args.get("group") if query else None
        keys = group.expressions if group and query else []
        keys = [it for it in query.selects if not it.find(exp.AggFunc)] if query and group and not keys else keys
        keys = [query.selects[int(key.name) - 1] if query and key.is_int else key for key in keys]
        heeded = [*summed, *(statement.field(column) for key in keys for column in key.find_all(exp.Column))]
        heeded += (
            map(statement.field, total.parent.find_all(exp.Column)) if isinstance(total.parent, exp.Filter) else ()
        )
        for figures in summed:
            found |= {by: mixed for by, mixed in _mixed(statement, figures, query) if by not in heeded}
    is_simple = statement.is_plain and len(list(tree.find_all(exp.Select, exp.Window))) == 1
    for by, mixed in found.items():
        if not is_simple:
            found[by] = mixed._replace(is_split=False)
        elif mixed.is_split and isinstance(tree, exp.Select):
            group, label = tree.args.get("group"), exp.column(by.name)
            tree.set(
                "expressions", [*tree.selects, label] if group or tree.args.get("order") else [label, *tree.selects]
            )
            if not (group and group.args.get("all")):
                tree.group_by(by.name, copy=False)
    return statement.on(tree), list(found.values())


def _mixed(statement: Statement, figures: Field, query: exp.Select | None) -> Iterator[tuple[Field, Mixed]]:
    """Among the rows that `query` adds up."""
    own = statement.on(query.copy()) if query else statement
    view = next(view for view in statement.views.values() if figures in view.fields.values())
    fields = {it.column: it for it in view.fields.values() if it.join == figures.join}
    if not own.is_plain or (own.tree != statement.tree and own.tree.find(exp.Subquery)):
        own = statement.on(exp.select("1").from_(view.name))

    def summary(column: Column) -> list[list[Cell]]:
        name, it = fields[column].name, figures.name
        rows = _rows_of(own, [name, f"sum({it})", f"min({it})", f"max({it})"])
        rows = rows.on(cast(exp.Select, rows.tree).group_by(name))
        return fetch(rows.tables, rows.sql()).rows

    return ((fields[one.divider.column], one) for one in mixed_in(figures.table, figures.column, summary))


def _is_name(value: exp.Expr, statement: Statement) -> bool:
    """Two equal amounts are two rows; a name that comes twice is one answer."""
    return (field := statement.field(value)) is not None and (bool(field.join) or not field.is_number)


def _has_typed_cells(value: exp.Expr, statement: Statement) -> bool:
    field = statement.field(value) if statement.is_plain and not statement.tree.args.get("group") else None
    return field is not None and field.column.has_typed_cells and not field.column.doubt


def _as_shown(row: list[Cell], typed: list[int], width: int) -> list[Cell]:
    as_typed = dict(zip(typed, row[width:], strict=True))
    return [as_typed.get(at) or cell for at, cell in enumerate(row[:width])]


def _with_rank_shown(statement: Statement) -> Statement:
    tree, order = statement.tree, statement.tree.args.get("order")
    if not (isinstance(tree, exp.Select) and order and tree.args.get("limit")) or tree.args.get("distinct"):
        return statement
    key = order.expressions[0].this
    is_shown = any(key in (value, value.unalias()) or (key.name or None) == value.alias for value in tree.selects)
    return statement if is_shown or key.name == ORDER_FIELD or key.is_number else statement.on(tree.select(key.copy()))


def _runnable(statement: Statement) -> Statement:
    tree = statement.tree.copy()
    for node in list(tree.find_all(*_CALENDAR)):
        if not isinstance(node.parent, exp.Predicate | exp.Binary) and statement.field(node.find(exp.Column)):
            node.replace(sqlglot.parse_one(_CALENDAR[type(node)].format(node.this.sql(DIALECT)), read=DIALECT))
    if not isinstance(tree, exp.Select):
        return statement.on(tree)
    for value in [value.unalias() for value in tree.selects]:
        if _has_typed_cells(value, statement):
            tree.select(quoted(f"#{value.name}#"), copy=False, dialect=DIALECT)
    order, limit = tree.args.get("order"), tree.args.get("limit")
    is_first = limit is not None and limit.expression.name == "1" and not tree.args.get("offset")
    if order and is_first and not any(key.this.is_number for key in order.expressions):  # all those that tie for first
        tree.set("limit", None)
        tree.qualify(f"rank() OVER ({order.sql(DIALECT).strip()}) = 1", copy=False, dialect=DIALECT)
    elif not order and (group := tree.args.get("group")) and group.expressions:
        tree.order_by(*(key.copy() for key in group.expressions), copy=False)
    elif not order and statement.is_plain and not (tree.find(exp.AggFunc) or tree.args.get("distinct")):
        tree.order_by(ORDER_FIELD, copy=False)
    return statement.on(tree)


def _rows_of(statement: Statement, selected: list[str]) -> Statement:
    tree = cast(exp.Select, statement.tree).select(*selected, append=False, dialect=DIALECT)
    for clause in ("group", "having", "qualify", "order", "limit", "offset", "distinct"):
        tree.set(clause, None)
    return statement.on(tree)


def _counts(statement: Statement) -> tuple[int, dict[str, int]]:
    summed = (statement.field(each.this) for each in statement.tree.find_all(exp.Sum, exp.Avg))
    fields = list(dict.fromkeys(field for field in summed if field and field.name in statement.view.fields))
    counting = _rows_of(statement, ["count(*)", *(f"count({field.name})" for field in fields)])
    rows, *filled = (int(count or 0) for count in fetch(statement.tables, counting.sql()).rows[0])
    return rows, {field.label: rows - count for field, count in zip(fields, filled, strict=True) if count < rows}


def _sample(statement: Statement) -> list[Row]:
    fields = [field for field in statement.view.fields.values() if not field.join or field in statement.fields]
    sampling = _rows_of(statement, [field.name for field in fields])
    sampling = sampling.on(sampling.tree.limit(MOST_SAMPLED))
    typed = [at for at, value in enumerate(sampling.tree.selects) if _has_typed_cells(value, sampling)]
    found = fetch(statement.tables, _runnable(sampling).sql()).rows
    labels = _distinct([field.label for field in fields])
    return [dict(zip(labels, _as_shown(row, typed, len(labels)), strict=True)) for row in found]


def _distinct(labels: list[str]) -> list[str]:
    return [
        f"{label} ({labels[:at].count(label) + 1})" if label in labels[:at] else label
        for at, label in enumerate(labels)
    ]
