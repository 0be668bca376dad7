"""What an SQL expression amounts to, whichever of several ways it is written."""

from itertools import takewhile
from typing import Any

from sqlglot import exp

# They change how a value is typed, rounded or compared, and not what it is.
_WRAPPERS = (
    *(exp.Alias, exp.Paren, exp.Subquery, exp.Cast, exp.TsOrDsToDate, exp.Date, exp.Round, exp.Coalesce, exp.Nullif),
    *(exp.Lower, exp.Upper, exp.Trim, exp.Collate, exp.Escape, exp.Ordered, exp.Order, exp.IgnoreNulls),
    *(exp.AnyValue, exp.First, exp.Any),
)
_WRAPPING_FUNCTIONS = ("plain", "natural_order", "strip_accents")
_CALENDAR: dict[object, str] = {
    **dict.fromkeys([exp.Week, exp.WeekOfYear, "week", "%W", "%V"], "week"),
    **dict.fromkeys([exp.DayOfWeek, exp.DayOfWeekIso, exp.Dayname, "weekday", "dayofweek", "dow", "isodow"], "weekday"),
    **dict.fromkeys(["%w", "%u", "%A", "%a"], "weekday"),
    **dict.fromkeys([exp.Day, exp.DayOfMonth, "day", "%d", "%Y-%m-%d", 10], "day"),
    **dict.fromkeys([exp.Month, exp.Monthname, "month", "%m", "%B", "%Y-%m", 7], "month"),
    **dict.fromkeys([exp.Year, "year", "%Y", 4], "year"),
    **dict.fromkeys([exp.Hour, "hour", "%H"], "hour"),
    **dict.fromkeys([exp.Quarter, "quarter"], "quarter"),
}


def bare(node: Any) -> Any:
    if isinstance(node, exp.Anonymous) and node.name.lower() in _WRAPPING_FUNCTIONS and node.expressions:
        return bare(node.expressions[0])
    if isinstance(node, exp.Mul):
        factors = [side for side in (node.this, node.expression) if not _is_number(side, 1)]
        return bare(factors[0]) if len(factors) == 1 else node
    return bare(node.this) if isinstance(node, _WRAPPERS) and node.this else node


def is_literal(node: Any) -> bool:
    return isinstance(node, exp.Literal | exp.Boolean)


def calendar_of(node: Any) -> tuple[str, exp.Expr] | None:
    """Of a part of a date: "year", "month", "weekday"…, and that date."""
    key: object = type(node)
    of = node and node.args.get("this")
    if isinstance(node, exp.Extract):
        key, of = node.name.lower(), node.expression
    elif isinstance(node, exp.TimestampTrunc | exp.DateTrunc | exp.TimeToStr):
        key = node.text("format") or node.text("unit").lower()
    elif isinstance(node, exp.Left) and node.expression.is_int and isinstance(of, exp.Cast):
        key = int(node.expression.name)
    elif isinstance(node, exp.Anonymous) and node.expressions:
        is_a_part = node.name.lower() in ("date_part", "datepart")
        key, of = (node.expressions[0] if is_a_part else node).name.lower(), node.expressions[-1]
    return (_CALENDAR[key], of) if key in _CALENDAR and of else None


def percentage(node: Any) -> tuple[exp.Expr, exp.Expr] | None:
    """The part and the whole of 100 * a / b, wherever the 100 stands."""
    if (ratio := _hundredfold(node)) and isinstance(ratio, exp.Div):
        return ratio.this, ratio.expression
    if isinstance(ratio, exp.Avg) and isinstance(bare(ratio.this), exp.Case | exp.If):
        counted = narrowed(hits := exp.Sum(this=ratio.this.copy()))
        return (hits, counted[0]) if counted and isinstance(counted[0], exp.Count) else None
    part = _hundredfold(bare(node.this)) if isinstance(node, exp.Div) else None
    return (part, node.expression) if part else None


def narrowed(node: Any) -> tuple[exp.Expr, exp.Expr] | None:
    """Of an aggregate over some of the rows: that aggregate, and the condition on them."""
    every_row = exp.Count(this=exp.Star())
    if isinstance(node, exp.Filter):
        return node.this, node.expression.this
    if isinstance(node, exp.CountIf):
        return every_row, node.this
    choice = bare(node.this) if isinstance(node, exp.Sum | exp.Count | exp.Avg | exp.Min | exp.Max) else None
    ways = choice.args["ifs"] if isinstance(choice, exp.Case) and not choice.this else [choice]
    if not (choice and len(ways) == 1 and isinstance(ways[0], exp.If)):
        return None
    value, otherwise = ways[0].args["true"], choice.args.get("default") or choice.args.get("false")
    if otherwise and not (isinstance(otherwise, exp.Null) or (isinstance(node, exp.Sum) and _is_number(otherwise, 0))):
        return None
    is_a_count = isinstance(node, exp.Sum | exp.Count) and _is_number(value, 1)
    return every_row if is_a_count else type(node)(this=value.copy()), ways[0].this


def meant(key: exp.Expr, select: exp.Expr) -> exp.Expr:
    """A key of GROUP BY or ORDER BY may name a selected value by its place or its alias."""
    values = select.selects if isinstance(select, exp.Query) else []
    if key.is_int and 0 < int(key.name) <= len(values):
        return values[int(key.name) - 1].unalias()
    return next((it.this for it in values if isinstance(key, exp.Column) and it.alias == key.name), key)


def is_aggregate(value: exp.Expr) -> bool:
    """Of its own query's rows, which those of a subquery or a window are not."""
    within = value.walk(prune=lambda node: isinstance(node, exp.Subquery))
    return any(isinstance(it, exp.AggFunc) and not isinstance(it.parent, exp.Window) for it in within)


def keys_of(select: exp.Expr) -> list[exp.Expr]:
    if not (isinstance(select, exp.Select) and (group := select.args.get("group"))):
        return []
    return [meant(key, select) for key in group.expressions] or [
        value.unalias() for value in select.selects if value.find(exp.Column) and not value.find(exp.AggFunc)
    ]


def sources_of(select: exp.Expr) -> list[exp.Expr]:
    """The queries that it reads its rows from."""
    parts = takewhile(lambda part: all(it is not select for it in part.walk()), select.root().find_all(exp.CTE))
    named = {part.alias: part.this for part in parts}
    read = [source.this for source in [select.args.get("from_"), *(select.args.get("joins") or ())] if source]
    found = (it.unnest() if isinstance(it, exp.Subquery) else named.get(it.name) for it in read)
    return [query for query in found if isinstance(query, exp.Select | exp.SetOperation)]


def _hundredfold(node: Any) -> Any:
    sides = [node.this, node.expression] if isinstance(node, exp.Mul) else []
    others = [side for side in sides if not _is_number(side, 100)]
    return bare(others[0]) if len(others) == 1 else None


def _is_number(node: exp.Expr, value: int) -> bool:
    return isinstance(node, exp.Literal) and node.is_number and node.to_py() == value
