"""A statement in the user's words, so that they see how their question was read."""

import re

from sqlglot import exp

from aiguillage.language.text import Language, shorten
from aiguillage.tables.joins import ORDER_FIELD
from aiguillage.tables.statement import DIALECT, Statement

_FUNCTIONS: dict[type, tuple[str, str]] = {
    exp.Sum: ("somme de {}", "sum of {}"),
    exp.Avg: ("moyenne de {}", "mean of {}"),
    exp.Median: ("médiane de {}", "median of {}"),
    exp.Min: ("minimum de {}", "minimum of {}"),
    exp.Max: ("maximum de {}", "maximum of {}"),
    exp.Count: ("nombre de {}", "number of {}"),
    exp.Distinct: ("{} distincts", "distinct {}"),
    exp.Month: ("mois", "month"),
    exp.Quarter: ("trimestre", "quarter"),
    exp.Year: ("année", "year"),
    exp.Week: ("semaine", "week"),
    exp.Not: ("sauf {}", "except {}"),
}
_SIGNS: dict[type, str] = {
    exp.GT: ">",
    exp.GTE: "≥",
    exp.LT: "<",
    exp.LTE: "≤",
    exp.NEQ: "≠",
    exp.Mul: "×",
    exp.Div: "/",
    exp.Add: "+",
    exp.Sub: "−",
}
_UNIT_IN_A_NAME = re.compile(r".*\((?:en |in )?([^()]{1,8})\)|.*([€£$%])")
_MOST_VALUES = 4


def reading_of(statement: Statement, language: Language) -> str:
    """As in "Somme de Montant HT, Fournisseur Halbrook Lifts, mars 2026"."""
    tree, french = statement.tree, language == "fr"
    period = [statement.period.label(language)] if statement.period else []
    if not statement.is_plain:
        return ", ".join([shorten(statement.text, 300), *period])
    group, having, order, limit = (tree.args.get(clause) for clause in ("group", "having", "order", "limit"))
    groups = [label_of(key, statement, language) for key in group.expressions] if group else []
    asked = [label for value in tree.selects if (label := label_of(value, statement, language)) not in groups]
    asked, groups = (asked, groups) if asked else (groups, [])
    parts = [", ".join(asked) + (f" {'par' if french else 'by'} {', '.join(groups)}" if groups else "")]
    parts += [
        label_of(test, statement, language) for test in [*statement.conditions, *([having.this] if having else [])]
    ]
    if order and limit:
        key, largest = order.expressions[0].this, order.expressions[0].args.get("desc")
        ends = (("plus petit", "lowest"), ("plus grand", "highest"))[bool(largest)]
        ranked = label_of(key, statement, language)
        parts = (
            [f"{parts[0]} ({ends[not french]})", *parts[1:]]
            if [ranked] == asked
            else [*parts, f"{ranked} ({ends[not french]})"]
        )
    text = ", ".join([*parts, *period]).strip()
    return text[:1].upper() + text[1:]


def label_of(node: exp.Expr, statement: Statement, language: Language) -> str:
    def label(other: exp.Expr) -> str:
        return label_of(other, statement, language)

    french = language == "fr"
    if field := statement.field(node):
        return field.label
    if isinstance(node, exp.Column) and node.name == ORDER_FIELD:
        return "rang dans le fichier" if french else "place in the file"
    if isinstance(node, exp.Star):
        return "lignes" if french else "rows"
    if isinstance(node, exp.Literal):
        return node.name
    if isinstance(node, exp.Not) and isinstance(node.this, exp.Is) and isinstance(node.this.expression, exp.Boolean):
        return _FUNCTIONS[exp.Not][not french].format(label(node.this.this))
    if isinstance(node, exp.Is) and isinstance(node.expression, exp.Boolean) and node.args.get("negate"):
        return _FUNCTIONS[exp.Not][not french].format(label(node.this))
    if isinstance(node, exp.Paren) and isinstance(node.this, exp.Add | exp.Sub):
        return f"({label(node.this)})"
    if isinstance(node, exp.Alias | exp.Paren | exp.Cast | exp.TsOrDsToDate | exp.Round):
        return label(node.this)
    if wording := _FUNCTIONS.get(type(node)):
        return wording[not french].format(", ".join(map(label, [node.this] if node.this else node.expressions)))
    if isinstance(node, exp.EQ):
        return f"{label(node.this)} {label(node.expression)}"
    if isinstance(node, exp.In) and node.expressions:
        values = [*map(label, node.expressions[:_MOST_VALUES]), *["…"] * (len(node.expressions) > _MOST_VALUES)]
        return f"{label(node.this)} {(' ou ' if french else ' or ').join(values)}"
    if isinstance(node, exp.Between):
        return f"{label(node.this)} {label(node.args['low'])} – {label(node.args['high'])}"
    if sign := _SIGNS.get(type(node)) or (isinstance(node, exp.Or) and ("ou" if french else "or")):
        return f"{label(node.this)} {sign} {label(node.expression)}"
    return shorten(node.sql(DIALECT), 160)


def unit_of(node: exp.Expr, statement: Statement) -> str:
    field = statement.field(node.this if isinstance(node, exp.Sum | exp.Avg | exp.Min | exp.Max | exp.Median) else node)
    if field is None or not field.is_number:
        return ""
    in_name = _UNIT_IN_A_NAME.fullmatch(field.column.name)
    return field.column.unit or ((in_name[1] or in_name[2]) if in_name else "")
