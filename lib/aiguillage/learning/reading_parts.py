"""The parts of a run's reading, and what each may be changed to. Both chats draw the same form."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sqlglot import exp

from aiguillage.errors import AiguillageError, did_you_mean
from aiguillage.messages import msg
from aiguillage.runs.run import Run
from aiguillage.tables import Tables
from aiguillage.tables.expressions import bare, calendar_of, is_literal, keys_of, meant
from aiguillage.tables.joins import ORDER_FIELD, Field
from aiguillage.tables.labels import WORDINGS, header_words, name_of, named_measures
from aiguillage.tables.reading import Piece, pieces_of
from aiguillage.tables.statement import Statement, statement_of
from aiguillage.tools.table_tool import TABLE_QUERY
from aiguillage.tools.toolbox import Toolbox

AS_IT_IS = ""
FUNCTIONS: dict[str, type[exp.Func]] = {
    "sum": exp.Sum,
    "mean": exp.Avg,
    "median": exp.Median,
    "min": exp.Min,
    "max": exp.Max,
}
_MEASURES = {"sum": msg("Sum"), "mean": msg("Mean"), "median": msg("Median"), "min": msg("Minimum")}
_MEASURES |= {"max": msg("Maximum"), "count": msg("Number of rows"), "distinct": msg("Number of distinct values")}
_MEASURES |= {"each": msg("Each value")}
_TESTS = {"=": msg("is"), "!=": msg("is not"), "contains": msg("contains"), ">": ">", ">=": "≥", "<": "<", "<=": "≤"}
_TESTS |= {"between": msg("between"), "empty": msg("is empty"), "filled": msg("is filled in")}
_GROUPS = {"each": msg("Each value"), **{unit: WORDINGS[unit] for unit in ("year", "quarter", "month", "week", "day")}}
_ENDS = {"highest": msg("The highest"), "lowest": msg("The lowest")}
_SIGNS: dict[type, str] = {exp.EQ: "=", exp.In: "=", exp.NEQ: "!=", exp.GT: ">", exp.GTE: ">=", exp.LT: "<"}
_SIGNS |= {exp.LTE: "<=", exp.Between: "between", exp.Contains: "contains"}
_MOST_SUGGESTED = 300


class RevisionError(AiguillageError):
    """A change to a reading cannot be made."""


class Setting(NamedTuple):
    column: str = ""
    """A field of the view; for the part "table", a table."""
    how: str = AS_IT_IS
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Form:
    now: Setting
    columns: dict[str, str] = field(default_factory=dict)
    hows: dict[str, str] = field(default_factory=dict)
    """Their wordings are messages."""
    most_values: int = 0
    removable: bool = False


class Reading:
    """That of a run's last query, on today's tables."""

    def __init__(self, run: Run, toolbox: Toolbox) -> None:
        if not is_revisable(run, toolbox):
            raise RevisionError("This answer has no reading of a table to change. Ask a question on the tables.")
        self.tables, self.language = Tables(toolbox.theme), run.language
        written = statement_of(self.tables, **run.queries[-1].arguments)
        self.statement = written.on(_explicit(written.tree.copy()))

    @cached_property
    def pieces(self) -> dict[str, Piece]:
        return {piece.name: piece for piece in pieces_of(self.statement, self.language)}

    def piece(self, part: str) -> Piece:
        if part not in self.pieces:
            hint = did_you_mean(part[:100], self.pieces)
            raise RevisionError("This reading has no part '{part}'. {hint}", part=part[:100], hint=hint)
        return self.pieces[part]

    @cached_property
    def fields(self) -> dict[str, Field]:
        shown = (it for it in self.statement.view.fields.values() if it.column.name not in it.table.hidden)
        return {it.name: it for it in [*shown, *self.statement.fields, self.statement.dated_by] if it}

    def form(self, part: str) -> Form:
        piece, statement = self.piece(part), self.statement
        node, columns = next(iter(piece.nodes), None), {name: name_of(it) for name, it in self.fields.items()}
        if piece.kind == "table":
            tables = {table.name: header_words(table.name) for table in self.tables.all()}
            return Form(Setting(statement.view.table.name), tables)
        if piece.kind == "period":
            dated = {name: columns[name] for name, it in self.fields.items() if it.is_timed}
            by = statement.dated_by.name if statement.dated_by else next(iter(dated), "")
            span = (statement.period.label(self.language),) if statement.period else ()
            return Form(Setting(by, values=span), dated or columns, most_values=1, removable=bool(span))
        if piece.kind == "ranking" and node:
            down = (order := node.args.get("order")) and order.expressions[0].args.get("desc")
            now = Setting(how="highest" if down else "lowest", values=(node.args["limit"].expression.name,))
            return Form(now, hows=_ENDS if order else {}, most_values=1, removable=True)
        if piece.kind in ("filter", "condition"):
            now = as_test(node, statement) if node else Setting(how="=")
            return Form(now, columns, _with_own(now, _TESTS), most_values=100, removable=bool(node))
        if not statement.is_plain:
            return Form(Setting(self.column_in(node)), columns)
        if piece.kind == "grouping":
            unit = (calendar_of(bare(node)) or ["each" if not node or statement.field(bare(node)) else AS_IT_IS])[0]
            now = Setting(self.column_in(node) if node else "", unit if unit in _GROUPS else AS_IT_IS)
            return Form(now, columns, _with_own(now, _GROUPS), removable=bool(node))
        named = named_measures(statement.view.table)
        now = Setting(self.column_in(node), named.get(bare(node)) or _function_of(bare(node), statement))
        hows = _MEASURES | {name: name for name in named.values()}
        return Form(now, columns, _with_own(now, hows), removable=len(statement.tree.selects) > 1)

    def suggestions(self, column: str) -> list[str]:
        """The commonest cells of a column of text."""
        one = self.fields.get(column)
        if not (one and one.column.kind == "text" and one.table.has_few_values(one.column)):
            return []
        counts = one.table.values(one.column)
        return sorted(map(str, sorted(counts, key=lambda cell: -counts[cell])[:_MOST_SUGGESTED]), key=str.casefold)

    def column_in(self, node: Any) -> str:
        """The one that a value is computed from, rather than those that it tests."""
        found = [*computed_columns(node), *computed_columns(self.statement.tree) * (not self.statement.is_plain)]
        return next((field.name for column in found if (field := self.statement.field(column))), "")


def is_revisable(run: Run, toolbox: Toolbox) -> bool:
    has_a_query = bool(run.queries and run.queries[-1].arguments) and not run.choices
    return has_a_query and run.theme == toolbox.theme.key and toolbox.find_local(TABLE_QUERY) is not None


def computed_columns(node: exp.Expr) -> list[exp.Column]:
    within = node.dfs(prune=lambda it: isinstance(it, exp.Where | exp.Predicate))
    return [it for it in within if isinstance(it, exp.Column)]


def as_test(node: exp.Expr, statement: Statement) -> Setting:
    """A test that the form cannot say keeps its shape, and only its values may change."""
    test, is_denied = undenied(node)
    left, values = bare(test.this), tuple(it.name for it in literals_of(test))
    sign, one = _SIGNS.get(type(test), ""), statement.field(left)
    if isinstance(test, exp.Is) and one:
        return Setting(one.name, "filled" if is_denied else "empty")
    if isinstance(left, exp.TimestampTrunc) and (length := {"YEAR": 4, "MONTH": 7, "DAY": 10}.get(left.text("unit"))):
        one, values = statement.field(left.this), tuple(value[:length] for value in values)
    if isinstance(test, exp.Like | exp.ILike) and values and values[0] == f"%{values[0].replace('%', '')}%":
        sign, values = "contains", (values[0].strip("%"),)
    if one and sign and len(values) > (sign == "between") and (sign == "=" or not is_denied):
        return Setting(one.name, "!=" if is_denied else sign, values)
    return Setting(values=tuple(it.name for it in literals_of(test)))


def undenied(node: exp.Expr) -> tuple[exp.Expr, bool]:
    node = bare(node)
    if isinstance(node, exp.Not) or (isinstance(node, exp.Is) and is_literal(node.expression)):
        test, is_denied = undenied(node.this)
        return test, is_denied != (isinstance(node, exp.Not) or bool(node.args.get("negate")) == node.expression.this)
    return node, bool(node.args.get("negate"))


def literals_of(test: exp.Expr) -> list[exp.Literal]:
    return [it for it in map(bare, test.iter_expressions()) if isinstance(it, exp.Literal)]


def _with_own(now: Setting, hows: dict[str, str]) -> dict[str, str]:
    return hows if now.how else {AS_IT_IS: msg("As it is"), **hows}


def _function_of(value: exp.Expr, statement: Statement) -> str:
    inner = bare(value.args.get("this"))
    if isinstance(value, exp.Count):
        is_distinct = isinstance(inner, exp.Distinct) and statement.field(inner.expressions[0])
        return "distinct" if is_distinct else AS_IT_IS if value.find(exp.Column) else "count"
    named = (name for name, kind in FUNCTIONS.items() if isinstance(value, kind) and statement.field(inner))
    return "each" if statement.field(value) else next(named, AS_IT_IS)


def _explicit(tree: exp.Query) -> exp.Query:
    """Each key of a group or an order is spelt out, so that it can follow a change to the value that it names."""
    for select in list(tree.find_all(exp.Select)):
        for value in [it for it in select.selects if isinstance(it, exp.First) and it.sql().count(ORDER_FIELD)]:
            value.replace(bare(value))
        if keys := keys_of(select):
            spelt = [(bare(key) if isinstance(key, exp.Anonymous) else key).copy() for key in keys]
            select.set("group", exp.Group(expressions=spelt))
        if order := select.args.get("order"):
            for key in order.expressions:
                key.set("this", meant(key.this, select).copy())
            # The file's order settles ties for table_tool, and would hold a group together here.
            if isinstance((last := order.expressions[-1]).this, exp.Min) and last.this.this.name == ORDER_FIELD:
                (last if len(order.expressions) > 1 else order).pop()
    return tree
