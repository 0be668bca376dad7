"""A statement in the user's words, whole and part by part, so that they see how their question was read."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from aiguillage.language.text import Language, shorten
from aiguillage.tables.expressions import bare, keys_of, narrowed, sources_of
from aiguillage.tables.labels import Labels, header_words
from aiguillage.tables.statement import Statement, conjuncts

_LONGEST = 400


class Piece(NamedTuple):
    name: str
    """As a Part's."""
    text: str
    nodes: list[exp.Expr]
    """Where the statement says it. A test may stand in several subqueries."""

    @property
    def kind(self) -> str:
        return self.name.partition(" ")[0]


def reading_of(statement: Statement, language: Language) -> str:
    """As in "Somme de Montant HT, Fournisseur Halbrook Lifts, mars 2026"."""
    tree, label = statement.tree, Labels(statement, language)
    asked = label.measures(tree) if isinstance(tree, exp.Select) else label(tree)
    clauses = label.clauses(tree)
    if (ranking := label.ranking(tree)).startswith(f"{asked} ("):
        asked, clauses = ranking, clauses[:-1]
    text = ", ".join([asked, *clauses, *([statement.period.label(language)] if statement.period else [])])
    return text[:1].upper() + text[1:]


def pieces_of(statement: Statement, language: Language) -> list[Piece]:
    counts, pieces = Counter[str](), []
    for kind, text, nodes in _pieces(statement, Labels(statement, language)):
        counts[kind] += 1
        pieces.append(Piece(f"{kind} {counts[kind]}" if counts[kind] > 1 else kind, shorten(text, _LONGEST), nodes))
    return pieces


def _pieces(statement: Statement, label: Labels) -> Iterator[tuple[str, str, list[exp.Expr]]]:
    tree, keys = statement.tree, keys_of(statement.tree)
    yield "table", ", ".join(header_words(view.table.name) for view in statement.views.values()), []
    for value in [value.unalias() for value in tree.selects] if isinstance(tree, exp.Select) else [tree]:
        if bare(value) not in map(bare, keys):
            text, unit = label(value), label.unit(value)
            is_said = not unit or (unit in text if not unit.isalnum() else f"({unit})" in text) or unit == "%"
            is_a_label = (field := statement.field(bare(value))) and field.column.role != "measure"
            yield "column" if is_a_label else "measure", text if is_said else f"{text} ({unit})", [value]
    outer = [it.args.get(clause) for it in _with_sources(tree) for clause in ("where", "having", "qualify")]
    # Those of a subquery or of one aggregate narrow only a part of the result.
    inner = [it.this for it in tree.find_all(exp.Where, exp.Having) if all(it is not other for other in outer)]
    inner += [it[1] for each in tree.find_all(exp.AggFunc) if (it := narrowed(each))]
    found: dict[exp.Expr, tuple[str, list[exp.Expr]]] = {}
    for kind, clauses in (("filter", outer), ("condition", inner)):
        for test in (test for clause in clauses for test in conjuncts(clause)):
            found.setdefault(test, (kind, []))[1].append(test)
    yield from ((kind, label(test), nodes) for test, (kind, nodes) in found.items())
    if statement.period and statement.dated_by:
        dates = sum(field.is_date for field in statement.view.fields.values())
        by = f" ({label(exp.column(statement.dated_by.name))})" if dates > 1 else ""
        yield "period", statement.period.label(label.language) + by, []
    yield from (("grouping", label(key), [key]) for select in _with_sources(tree) for key in keys_of(select))
    yield from (("ranking", text, [it]) for it in _with_sources(tree) if (text := label.ranking(it)))
    yield "filter", "", []
    if not statement.period and any(it.is_timed for it in statement.view.fields.values()):
        yield "period", "", []
    if statement.is_plain:
        yield "grouping", "", []


def _with_sources(select: exp.Expr) -> list[exp.Expr]:
    return [select, *(inner for source in sources_of(select) for inner in _with_sources(source))]
