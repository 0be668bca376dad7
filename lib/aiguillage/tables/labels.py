"""Any part of a statement in plain words, and its unit. What has no wording of its own gets a general one."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import sqlglot
from babel.dates import get_day_names, get_month_names
from sqlglot import exp

from aiguillage.language.periods import written
from aiguillage.language.text import Language, fold
from aiguillage.messages import msg
from aiguillage.system.catalogues import catalogue
from aiguillage.tables.expressions import (
    bare,
    calendar_of,
    is_literal,
    keys_of,
    meant,
    narrowed,
    percentage,
    sources_of,
)
from aiguillage.tables.joins import ORDER_FIELD, Field
from aiguillage.tables.statement import DIALECT, Statement, conjuncts
from aiguillage.tables.table import Table

WORDINGS: dict[object, str] = {
    exp.Sum: msg("sum of {a}"),
    exp.Avg: msg("mean of {a}"),
    exp.Median: msg("median of {a}"),
    exp.Min: msg("minimum of {a}"),
    exp.Max: msg("maximum of {a}"),
    exp.Count: msg("number of {a}"),
    exp.Distinct: msg("distinct {a}"),
    exp.Stddev: msg("standard deviation of {a}"),
    exp.Mode: msg("most frequent {a}"),
    exp.GroupConcat: msg("list of {a}"),
    exp.ArgMax: msg("{a} with the highest {b}"),
    exp.ArgMin: msg("{a} with the lowest {b}"),
    exp.Abs: msg("{a}, without its sign"),
    exp.Length: msg("length of {a}"),
    exp.Lag: msg("previous {a}"),
    exp.Lead: msg("next {a}"),
    exp.Star: msg("rows"),
    exp.Null: msg("nothing"),
    exp.Not: msg("except {a}"),
    exp.Exists: msg("there are {a}"),
    exp.Contains: msg("{a} contains “{b}”"),
    exp.StartsWith: msg("{a} starts with “{b}”"),
    exp.EndsWith: msg("{a} ends with “{b}”"),
    exp.Except: msg("{a}, less {b}"),
    exp.Intersect: msg("{a}, also among {b}"),
    **dict.fromkeys([exp.And, exp.Union], msg("{a} and {b}")),
    exp.Or: msg("{a} or {b}"),
    **dict.fromkeys([exp.CurrentDate, exp.CurrentTimestamp], msg("today")),
    **dict.fromkeys([exp.Rank, exp.DenseRank, exp.RowNumber], msg("rank")),
    **dict.fromkeys([exp.NEQ, exp.NullSafeNEQ], "{a} ≠ {b}"),
    **dict.fromkeys([exp.Div, exp.IntDiv], "{a} / {b}"),
    **{exp.GT: "{a} > {b}", exp.GTE: "{a} ≥ {b}", exp.LT: "{a} < {b}", exp.LTE: "{a} ≤ {b}", exp.Neg: "−{a}"},
    **{exp.Mul: "{a} × {b}", exp.Add: "{a} + {b}", exp.Sub: "{a} − {b}", exp.DPipe: "{a} {b}"},
    "year": msg("year"),
    "quarter": msg("quarter"),
    "month": msg("month"),
    "week": msg("week"),
    "day": msg("day"),
    "weekday": msg("day of the week"),
    "hour": msg("hour"),
}
_LENGTHS = {"year": msg("years"), "month": msg("months"), "week": msg("weeks"), "day": msg("days")}
_LENGTHS |= {"quarter": msg("quarters"), "hour": msg("hours"), "minute": msg("minutes"), "second": msg("seconds")}
_KEEP_THE_UNIT = (exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Median, exp.Stddev, exp.ArgMax, exp.ArgMin, exp.Abs, exp.Neg)
_UNIT_IN_A_NAME = re.compile(r".*\((?:en |in )?([^()]{1,8})\)|.*([€£$%])")
_WORD_BREAK = re.compile(r"_+|(?<=[A-Za-zà-ÿ][a-zà-ÿ])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_DAY = re.compile(r"([12]\d{3}-(?:0[1-9]|1[0-2])-\d\d)(?: 00:00:00)?")
_MOST_VALUES = 4
_LONGEST_NAME = 48


def header_words(header: str) -> str:
    """OnStreetIncome gives "On street income". A header that has spaces is in words already."""
    first, *rest = [header] if " " in header else [word for word in _WORD_BREAK.split(header) if word] or [header]
    return " ".join([first, *(word.lower() if word.istitle() else word for word in rest)])


def name_of(field: Field) -> str:
    """The owner's name for a column, when their note opens with one."""
    noted = re.split(r"[,;:.](?: |$)| \(", field.column.meaning)[0].strip()
    name = noted if 0 < len(noted) <= _LONGEST_NAME else header_words(field.column.name)
    return name + field.label.removeprefix(field.column.name)


@lru_cache(maxsize=256)
def named_measures(table: Table) -> dict[exp.Expr, str]:
    """The owner's name for each expression of their notes."""
    parsed = {name: sqlglot.parse_one(sql, read=DIALECT) for name, sql in table.named_measures.items()}
    return {bare(expression): name for name, expression in parsed.items()}


@dataclass(frozen=True)
class Labels:
    """Call it on a node of the statement."""

    statement: Statement
    language: Language
    as_filed: bool = False
    """Keep the file's own headers, for the keys of a result: a note must not break a plan."""
    followed: tuple[str, ...] = ()

    def say(self, template: str, **values: object) -> str:
        return catalogue(self.language).translate(msg(template, **values))

    def __call__(self, node: Any) -> str:
        node = bare(node)
        if isinstance(node, exp.Column):
            return self._column(node)
        if is_literal(node):
            return self._literal(node)
        if not self.as_filed and (named := named_measures(self.statement.view.table).get(node)):
            return named
        if calendar := calendar_of(node):
            return self._calendar(*calendar)
        if share := percentage(node):
            return self.say(msg("{a} as a percentage of {b}"), a=self._term(share[0]), b=self._term(share[1]))
        if narrow := narrowed(node):
            return self.say(msg("{a} (for {b})"), a=self(narrow[0]), b=self.tests(narrow[1]))
        return self._test(node) or self._compound(node) or self._listed(node) or self._general(node)

    def tests(self, node: Any) -> str:
        return ", ".join(map(self, conjuncts(node)))

    def groups(self, select: exp.Expr) -> list[str]:
        return list(map(self, keys_of(select)))

    def measures(self, select: exp.Query) -> str:
        """As in "sum of Cost by Site"."""
        groups = self.groups(select)
        values = (exp.Star() if is_literal(value) else value for value in select.selects)
        asked = ", ".join(label for label in map(self, values) if label not in groups)
        return (
            self.say(msg("{a} by {b}"), a=asked, b=", ".join(groups))
            if asked and groups
            else asked or ", ".join(groups)
        )

    def ranking(self, select: exp.Expr) -> str:
        order, limit, offset = (select.args.get(clause) for clause in ("order", "limit", "offset"))
        if not limit:
            return ""
        count, first = (
            self(limit.expression or limit.args.get("count") or exp.Literal.number(1)),
            order.expressions[0] if order else None,
        )
        key = meant(first.this, select) if first else None
        if isinstance(key, exp.Case) and key.this:  # it only gives an order to names, such as those of months
            key = key.this
        if not (first and key) or {it.name for it in key.find_all(exp.Column)} == {ORDER_FIELD}:
            last = bool(first and first.args.get("desc"))
            ends = (msg("the first {n}"), msg("the last {n}")) if count != "1" else (msg("the first"), msg("the last"))
            said = self.say(ends[last], n=count)
        else:
            ends = (msg("{a} (the {n} lowest)"), msg("{a} (the {n} highest)"))
            ends = ends if count != "1" else (msg("{a} (lowest)"), msg("{a} (highest)"))
            said = self.say(ends[bool(first.args.get("desc"))], a=self(key), n=count)
        return self.say(msg("{a}, after the first {n}"), a=said, n=self(offset.expression)) if offset else said

    def clauses(self, select: exp.Expr) -> list[str]:
        """All that narrows its rows, down to those of the query that it reads."""
        inner = [said for source in sources_of(select) for said in self._of_a_source(source)]
        own = (select.args.get(clause) for clause in ("where", "having", "qualify"))
        return list(filter(None, [*inner, *map(self.tests, own), self.ranking(select)]))

    def unit(self, node: Any) -> str:
        node = bare(node)
        if isinstance(node, exp.Column):
            if (field := self.statement.field(node)) and field.is_number:
                in_name = _UNIT_IN_A_NAME.fullmatch(field.column.name)
                return field.column.unit or ((in_name[1] or in_name[2]) if in_name else "")
            return self._past(node).unit(value) if not field and (value := self._aliased(node)) else ""
        if percentage(node):
            return "%"
        if narrow := narrowed(node):
            return self.unit(narrow[0])
        if isinstance(node, exp.Add | exp.Sub):
            units = {self.unit(side) for side in (node.this, node.expression) if not is_literal(bare(side))}
            return units.pop() if len(units) == 1 else ""
        if isinstance(node, exp.Div) and (node.expression.find(exp.Count) and not self.unit(node.expression)):
            return self.unit(node.this)
        if isinstance(node, exp.Select):
            return self.unit(node.selects[0])
        return self.unit(node.this) if isinstance(node, (*_KEEP_THE_UNIT, exp.Window, exp.Lag, exp.Lead)) else ""

    def _of_a_source(self, source: exp.Expr) -> list[str]:
        groups = ", ".join(self.groups(source))
        return [self.say(msg("for each {a}"), a=groups) if groups else "", *self.clauses(source)]

    def _aliased(self, column: exp.Column) -> exp.Expr | None:
        aliases = self.statement.tree.find_all(exp.Alias) if column.name not in self.followed else ()
        return next((alias.this for alias in aliases if alias.alias == column.name), None)

    def _past(self, column: exp.Column) -> "Labels":
        return replace(self, followed=(*self.followed, column.name))

    def _column(self, column: exp.Column) -> str:
        if field := self.statement.field(column):
            return field.label if self.as_filed else name_of(field)
        if column.is_star or column.name == ORDER_FIELD:
            return self.say(WORDINGS[exp.Star] if column.is_star else msg("place in the file"))
        return self._past(column)(value) if (value := self._aliased(column)) else header_words(column.name)

    def _literal(self, node: exp.Expr, of: Any = None) -> str:
        """`of` is what it is compared with."""
        if isinstance(node, exp.Boolean):
            return self.say(msg("yes") if node.this else msg("no"))
        text, field, unit = node.name, self.statement.field(bare(of)), (calendar_of(bare(of)) or [""])[0]
        if unit == "weekday" and text.isdecimal():
            return get_day_names("wide", locale=self.language)[(int(text) - 1) % 7]
        if unit == "month" and text.isdecimal() and 1 <= int(text) <= 12:
            return get_month_names("wide", locale=self.language)[int(text)]
        if (day := _DAY.fullmatch(text)) and not (field and field.column.kind == "text"):
            return _in_words(day[1][: {"year": 4, "quarter": 7, "month": 7}.get(unit, 10)], self.language)
        meanings = (meaning for code, meaning in field.column.codes if fold(code) == fold(text)) if field else ()
        return next((f"{text} ({meaning})" for meaning in meanings), text)

    def _against(self, node: Any, other: Any) -> str:
        return self._literal(bare(node), other) if is_literal(bare(node)) else self(node)

    def _any_of(self, said: list[str], count: int) -> str:
        return self.say(WORDINGS[exp.Or], a="", b="").join([*said, *["…"] * (count > len(said))])

    def _term(self, node: Any) -> str:
        return f"({self(node)})" if isinstance(bare(node), exp.Add | exp.Sub | exp.Connector) else self(node)

    def _calendar(self, unit: str, of: exp.Expr) -> str:
        dates = [field for field in self.statement.view.fields.values() if field.is_date]
        if self.as_filed or dates == [self.statement.field(bare(of))]:
            return self.say(WORDINGS[unit])
        return self.say(msg("{a} of {b}"), a=self.say(WORDINGS[unit]), b=self(of))

    def _test(self, node: exp.Expr) -> str:
        denied = bare(node.this) if isinstance(node, exp.Not) else None
        if node.args.get("negate"):
            denied = node.copy()
            denied.set("negate", None)
        if isinstance(denied, exp.Is) and isinstance(denied.expression, exp.Null):
            return self.say(msg("{a} is filled in"), a=self(denied.this))
        if isinstance(denied, exp.In) and denied.args.get("query"):
            return self.say(msg("{a} not among {b}"), a=self(denied.this), b=self(denied.args["query"]))
        if denied:
            return self.say(WORDINGS[exp.Not], a=self._term(denied))
        if isinstance(node, exp.Is):
            wording = "{a}" if node.expression.this else WORDINGS[exp.Not]
            return self.say(
                msg("{a} is empty") if isinstance(node.expression, exp.Null) else wording, a=self(node.this)
            )
        if isinstance(node, exp.EQ | exp.NullSafeEQ):
            is_named = self.statement.field(bare(node.this)) or calendar_of(bare(node.this))
            sign = " " if is_named and is_literal(bare(node.expression)) else " = "
            return f"{self(node.this)}{sign}{self._against(node.expression, node.this)}"
        if isinstance(node, exp.In) and node.expressions:
            values = [self._against(it, node.this) for it in node.expressions[:_MOST_VALUES]]
            return f"{self(node.this)} {self._any_of(values, len(node.expressions))}"
        if isinstance(node, exp.Or):
            ways = list(node.flatten())
            return self._any_of(list(map(self._term, ways[:_MOST_VALUES])), len(ways))
        if isinstance(node, exp.In) and node.args.get("query"):
            return self.say(msg("{a} among {b}"), a=self(node.this), b=self(node.args["query"]))
        if isinstance(node, exp.Between):
            low, high = (self._against(node.args[end], node.this) for end in ("low", "high"))
            return self.say(msg("{a} between {low} and {high}"), a=self(node.this), low=low, high=high)
        if isinstance(node, exp.Like | exp.ILike):
            text = self(node.expression).strip()
            ends = {(True, False): exp.EndsWith, (False, True): exp.StartsWith, (True, True): exp.Contains}
            wording = WORDINGS.get(ends.get((text.startswith("%"), text.endswith("%"))), "{a} {b}")
            return self.say(wording, a=self(node.this), b=text.strip("% ").replace("%", "…"))
        return ""

    def _compound(self, node: exp.Expr) -> str:
        if isinstance(node, exp.Select):
            clauses = ", ".join(self.clauses(node))
            return self.say(msg("{a} (for {b})") if clauses else "{a}", a=self.measures(node), b=clauses)
        if isinstance(node, exp.Window):
            order, within = node.args.get("order"), ", ".join(map(self, node.args.get("partition_by") or ()))
            is_regrouped = isinstance(node.this, exp.Sum) and isinstance(node.this.this, exp.Sum | exp.Count)
            said, by = (
                self(node.this.this if is_regrouped else node.this),
                ", ".join(map(self, order.expressions if order else ())),
            )
            said = self.say(msg("{a} in order of {b}"), a=said, b=by) if by else said
            alone = "{a}" if by else msg("{a} overall")
            return self.say(msg("{a} within each {b}") if within else alone, a=said, b=within)
        if isinstance(node, exp.Case | exp.If):
            tested, otherwise = node.this if isinstance(node, exp.Case) else None, node.args.get("default")
            ways = [
                self.say(
                    msg("{a} if {b}"),
                    a=self(it.args["true"]),
                    b=self(exp.EQ(this=tested.copy(), expression=it.this.copy()) if tested else it.this),
                )
                for it in node.args.get("ifs") or [node]
            ]
            otherwise = otherwise or node.args.get("false")
            return ", ".join([*ways, *([self.say(msg("otherwise {a}"), a=self(otherwise))] if otherwise else [])])
        one = node.text("unit").lower().rstrip("s")
        if isinstance(node, exp.DateDiff | exp.Interval) and (unit := _LENGTHS.get(one)):
            if isinstance(node, exp.Interval):
                return f"{self(node.this)} {self.say(WORDINGS.get(one, unit) if node.name == '1' else unit)}"
            return self.say(msg("{unit} from {a} to {b}"), unit=unit, a=self(node.expression), b=self(node.this))
        return ""

    def _listed(self, node: exp.Expr) -> str:
        is_mean = isinstance(node, exp.Anonymous) and node.name.lower() == "mean"
        if not (wording := WORDINGS.get(exp.Avg if is_mean else type(node))):
            return ""
        if isinstance(node, exp.Count) and (not node.this or is_literal(node.this)):
            return self.say(wording, a=WORDINGS[exp.Star])
        if is_mean or isinstance(node, exp.Distinct):
            return self.say(wording, a=", ".join(map(self, node.expressions)))
        first, second = node.args.get("this"), node.args.get("expression")
        if isinstance(node, exp.Predicate) and first and second:
            return self.say(wording, a=self._against(first, second), b=self._against(second, first))
        is_a_chain = isinstance(node, exp.Add | exp.Sub) or type(bare(first)) is type(node)
        a = "" if not first else self(first) if is_a_chain else self._term(first)
        return self.say(wording, a=a, b=self._term(second) if second else "")

    def _general(self, node: exp.Expr) -> str:
        names = ", ".join(dict.fromkeys(map(self, node.find_all(exp.Column))))
        is_test = isinstance(node, exp.Predicate) or isinstance(node.parent, exp.Where | exp.Connector | exp.Not)
        wording = msg("a condition on {a}") if is_test else msg("a calculation on {a}")
        return self.say(wording, a=names) if names else self.say(msg("a fixed value"))


def _in_words(iso: str, language: Language) -> str:
    try:
        return written(iso, language)
    except ValueError:  # 30 February
        return iso
