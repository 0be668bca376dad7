"""Runs a statement, and gives its rows with what is needed to check them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import sqlglot
from sqlglot import exp

from aiguillage.language.text import Language
from aiguillage.tables.apart import Mixed, mixed_in
from aiguillage.tables.coverage import check_complete
from aiguillage.tables.database import ROW, Cell, Result, fetch, quoted
from aiguillage.tables.expressions import bare, keys_of
from aiguillage.tables.joins import ORDER_FIELD, Field
from aiguillage.tables.labels import Labels
from aiguillage.tables.statement import DIALECT, Statement
from aiguillage.tables.table import FILE, Column, Row

MOST_ROWS = 1000
MOST_SAMPLED = 100
_TOTALS = (exp.Sum, exp.Avg, exp.Median, exp.Min, exp.Max)
_COMPUTATIONS = (*_TOTALS, exp.Order, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Sub, exp.Mul, exp.Div)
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
    values: list[exp.Expr]
    """What each column computes."""
    units: dict[str, str]
    asked: list[str]
    """The columns that were asked for, without the one added to show what the rows are ranked by."""
    matched: int | None
    """How many rows of the table the result rests on. None for a query with no single set of rows."""
    is_cut: bool
    durations: set[str]
    """The columns whose figures are hours."""


def check_computable(statement: Statement) -> None:
    """A cell that only resembles a figure stops a computation on its own row, and any comparison."""
    computed = [column for column in statement.tree.find_all(exp.Column) if column.find_ancestor(*_COMPUTATIONS)]
    compared = {statement.dated_by, *(statement.field(it) for it in computed if it.find_ancestor(exp.Where))}
    for field in dict.fromkeys([*map(statement.field, computed), statement.dated_by]):
        if field and field.column.kind != "text":
            is_narrowed = field.column.has_typed_cells and field not in compared and _is_simple(statement)
            is_narrowed = is_narrowed and statement.tables == [field.table]
            kept = f"{quoted(ROW)} IN ({_rows_of(statement, [ORDER_FIELD]).sql()})" if is_narrowed else "true"
            field.table.check_computable(field.column, kept)
    check_complete(statement)


def run_statement(statement: Statement, language: Language) -> Outcome:
    check_computable(statement)
    shown = _with_its_document(_with_rank_shown(statement))
    label, values = Labels(shown, language, as_filed=True), [value.unalias() for value in shown.tree.selects]
    sql, (names, found) = cells_of(shown, MOST_ROWS + 1)
    labels = _distinct(list(map(label, values)) if len(names) == len(values) else names)  # a star may be several
    rows = [dict(zip(labels, row, strict=True)) for row in found[:MOST_ROWS]]
    if not statement.tree.find(exp.AggFunc) and statement.is_plain and all(_is_name(it, statement) for it in values):
        rows = list({tuple(row.values()): row for row in rows}.values())
    units = {name: unit for name, value in zip(labels, values, strict=False) if (unit := label.unit(value))}
    durations = {name for name, value in zip(labels, values, strict=False) if shown.is_duration(value)}
    asked = labels[: len(statement.tree.selects)]
    return Outcome(sql, rows, values, units, asked, count_of(statement), len(found) > MOST_ROWS, durations)


def cells_of(statement: Statement, most: int) -> tuple[str, Result]:
    """The SQL that was run, and its first rows, with each cell as the file shows it."""
    sql = runnable_sql(statement)
    names, found = fetch(statement.tables, sql, most)
    typed = [at for at, value in enumerate(statement.tree.selects) if _typed_sql(value.unalias(), statement)]
    width = len(names) - len(typed)
    for row in found if typed else ():
        for at, cell in zip(typed, row[width:], strict=True):
            row[at] = cell or row[at]
        del row[width:]
    return sql, Result(names[:width], found)


def count_of(statement: Statement) -> int | None:
    return _counted(statement, ["*"])[0] if statement.is_plain else None


def left_out(statement: Statement) -> list[str]:
    """A remark for each column that is computed on and has empty cells."""
    summed = (statement.field(bare(each.this)) for each in statement.tree.find_all(*_TOTALS))
    fields = [field for field in dict.fromkeys(summed) if field and field.name in statement.view.fields]
    if not (fields and statement.is_plain):
        return []
    rows, *filled = _counted(statement, ["*", *(field.name for field in fields)])
    return [it.column.left_out(rows - count, rows) for it, count in zip(fields, filled, strict=True) if count < rows]


def sample_of(statement: Statement) -> list[Row]:
    """The first of the rows that a plain statement rests on."""
    fields = [field for field in statement.view.fields.values() if not field.join or field in statement.fields]
    sampling = _rows_of(statement, [field.name for field in fields])
    _, (_, found) = cells_of(sampling.on(sampling.tree.limit(MOST_SAMPLED, copy=False)), MOST_SAMPLED)
    labels = _distinct([field.label for field in fields])
    return [dict(zip(labels, row, strict=True)) for row in found]


def kept_apart(statement: Statement) -> tuple[Statement, list[Mixed]]:
    """Euros are not added to dollars, nor debits to credits: each gets a row."""
    tree, found = statement.tree.copy(), dict[Field, Mixed]()
    for total in statement.tree.find_all(exp.Sum, exp.Avg, exp.Median):
        summed = [field for column in total.find_all(exp.Column) if (field := statement.field(column))]
        query = total.find_ancestor(exp.Select)
        keys = keys_of(query) if query else []
        heeded = [*summed, *(statement.field(column) for key in keys for column in key.find_all(exp.Column))]
        heeded += (
            map(statement.field, total.parent.find_all(exp.Column)) if isinstance(total.parent, exp.Filter) else ()
        )
        for figures in summed:
            found |= {by: mixed for by, mixed in _mixed(statement, figures, query) if by not in heeded}
    for by, mixed in found.items():
        if not _is_simple(statement):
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


def _is_simple(statement: Statement) -> bool:
    return statement.is_plain and len(list(statement.tree.find_all(exp.Select, exp.Window))) == 1


def _typed_sql(value: exp.Expr, statement: Statement) -> str:
    """What gives a selected value as it was typed, if some cells of its column show otherwise than their value."""
    is_extreme = isinstance(value, exp.Min | exp.Max)
    field = statement.field(value.this if is_extreme else value) if statement.is_plain else None
    if not (field and field.column.has_typed_cells) or field.column.doubt or (is_extreme and not field.is_date):
        return ""
    typed = quoted(f"#{field.name}#")
    if is_extreme:
        return f"arg_{value.key}_null({typed}, {field.name})"
    return f"first({typed} ORDER BY {ORDER_FIELD})" if statement.tree.args.get("group") else typed


def _with_rank_shown(statement: Statement) -> Statement:
    tree, order = statement.tree, statement.tree.args.get("order")
    if not (isinstance(tree, exp.Select) and order and tree.args.get("limit")) or tree.args.get("distinct"):
        return statement
    key = order.expressions[0].this
    is_shown = any(key in (value, value.unalias()) or (key.name or None) == value.alias for value in tree.selects)
    return statement if is_shown or key.name == ORDER_FIELD or key.is_number else statement.on(tree.select(key.copy()))


def _with_its_document(statement: Statement) -> Statement:
    """Dates and figures alone do not say which contract is meant."""
    tree, fields = statement.tree, [statement.field(value.unalias()) for value in statement.tree.selects]
    is_of_documents = statement.view.table.gaps is not None and _is_simple(statement) and not tree.find(exp.AggFunc)
    is_nameless = all(field and field.column.kind != "text" for field in fields) and not tree.args.get("distinct")
    is_of_several = is_of_documents and is_nameless and not tree.args.get("group") and count_of(statement) != 1
    return statement.on(tree.select(FILE)) if is_of_several else statement


def runnable_sql(statement: Statement) -> str:
    tree = statement.tree.copy()
    for node in list(tree.find_all(*_CALENDAR)):
        if not isinstance(node.parent, exp.Predicate | exp.Binary) and statement.field(node.find(exp.Column)):
            node.replace(sqlglot.parse_one(_CALENDAR[type(node)].format(node.this.sql(DIALECT)), read=DIALECT))
    if not isinstance(tree, exp.Select):
        return statement.on(tree).sql()
    for typed in filter(None, [_typed_sql(value.unalias(), statement) for value in statement.tree.selects]):
        tree.select(typed, copy=False, dialect=DIALECT)
    order, limit = tree.args.get("order"), tree.args.get("limit")
    is_first = limit is not None and limit.text("expression") == "1" and not tree.args.get("offset")
    can_tie = order and not any(key.this.is_number or ORDER_FIELD in key.sql() for key in order.expressions)
    if order and is_first and can_tie:  # all those that tie for first
        tree.set("limit", None)
        tree.qualify(f"rank() OVER ({order.sql(DIALECT).strip()}) = 1", copy=False, dialect=DIALECT)
    elif not order and (group := tree.args.get("group")) and group.expressions:
        tree.order_by(*(key.copy() for key in group.expressions), copy=False)
    elif not order and statement.is_plain and not (tree.find(exp.AggFunc) or tree.args.get("distinct")):
        tree.order_by(ORDER_FIELD, copy=False)
    return statement.on(tree).sql()


def _rows_of(statement: Statement, selected: list[str]) -> Statement:
    kept = {clause: statement.tree.args.get(clause) for clause in ("with_", "from_", "where")}
    tree = exp.Select(**{clause: node.copy() for clause, node in kept.items() if node})
    return statement.on(tree.select(*selected, dialect=DIALECT, copy=False))


def _counted(statement: Statement, names: list[str]) -> list[int]:
    counting = _rows_of(statement, [f"count({name})" for name in names])
    return [int(count or 0) for count in fetch(statement.tables, counting.sql()).rows[0]]


def _distinct(labels: list[str]) -> list[str]:
    return [
        f"{label} ({labels[:at].count(label) + 1})" if label in labels[:at] else label
        for at, label in enumerate(labels)
    ]
