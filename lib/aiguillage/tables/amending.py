"""A follow-up such as "et en octobre ?" or "by building?" amends the last query, with no model."""

from typing import cast

import sqlglot
from sqlglot import exp

from aiguillage.language.text import word_set
from aiguillage.tables.filters import Filter
from aiguillage.tables.joins import Field
from aiguillage.tables.linking import Link
from aiguillage.tables.rows import row_name
from aiguillage.tables.statement import DIALECT, Statement
from aiguillage.tables.wording import ASKING_WORDS, GROUPING, MEANS, SUMS

_OPENINGS = word_set(
    """et and about how now then mais but ok pareil same idem juste just seulement only uniquement alors meme chose
    thing one celui celle that ca thanks maintenant instead plutot with avec"""
)
_ASKS_ANEW = word_set("quel quelle quels quelles quoi combien what whats how")
_CALENDAR = {"mois": "month", "an": "year", "annee": "year", "trimestre": "quarter", "semaine": "week"}


def amended(earlier: Statement, link: Link, *, leans: bool) -> Statement | None:
    """None unless every word of the follow-up is a period, a value, a grouping, a measure or an aggregate.

    `leans` is for a message that opens like a follow-up. Any other may be a new question: "total for May?".
    """
    if not earlier.is_plain or link.figures or len(link.periods) > 1 or (link.periods and not link.dated_by):
        return None
    words, tree = link.asking.words, cast(exp.Select, earlier.tree.copy())
    filters = _filters(earlier, link)
    read = link.asking.taken.union(*(one.at for one in filters))
    rest = [at for at, word in enumerate(words) if at not in read and word.plain not in ASKING_WORDS | _OPENINGS]
    # "le fournisseur Halbrook": the noun of a value's own column adds nothing.
    rest = [at for at in rest if not any(at in link.fields[it] for one in filters for it in _kin(one.field))]
    if rest and not (_group(tree, rest, link) or (leans and _measure(tree, earlier, rest, link))):
        return None
    if not (rest or filters or link.periods) or (not leans and _ASKS_ANEW & {word.plain for word in words}):
        return None
    kept = [test for test in earlier.conditions if not any(_is_replaced(test, earlier, one) for one in filters)]
    by_field: dict[Field, list[str]] = {}
    for one in filters:
        by_field.setdefault(one.field, []).append(one.sql)
    added = [sqlglot.parse_one(" OR ".join(tests), read=DIALECT) for tests in by_field.values()]
    tree.set("where", exp.Where(this=exp.and_(*kept, *added)) if kept or added else None)
    statement = earlier.on(tree)
    return statement.with_period(link.periods[0], earlier.dated_by or link.dated_by) if link.periods else statement


def _filters(earlier: Statement, link: Link) -> list[Filter]:
    """One for each run of words: on a field that the earlier query used, if there is a choice."""
    sure = [one for one in link.filters if (one.required or one.strength >= 0.6) and not one.may_deny]
    chosen: list[Filter] = []
    for one in sorted(sure, key=lambda one: (one.field not in earlier.fields, not one.required, -one.strength)):
        if not any(one.at & other.at for other in chosen):
            chosen.append(one)
    return chosen


def _kin(field: Field) -> list[Field]:
    """A field, and the key by which its table is joined."""
    return [field, *([field.join.by] if field.join else [])]


def _is_replaced(test: exp.Expr, earlier: Statement, one: Filter) -> bool:
    """A supplier's name takes the place of another's, and of another's code."""
    fields = [field for column in test.find_all(exp.Column) if (field := earlier.field(column))]
    return any(not set(_kin(field)).isdisjoint(_kin(one.field)) for field in fields)


def _best(link: Link, positions: list[int], fields: list[Field]) -> Field | None:
    scores = {field: [link.fields[field].get(at, 0) for at in positions] for field in fields}
    best = max(fields, key=lambda field: sum(scores[field]), default=None)
    return best if best and positions and min(scores[best]) >= 0.4 else None


def _group(tree: exp.Select, rest: list[int], link: Link) -> bool:
    opening, *named = rest
    said = [link.asking.words[at].plain for at in named]
    aggregates = [value for value in tree.selects if value.find(exp.AggFunc)]
    if link.asking.words[opening].plain not in GROUPING or not aggregates:
        return False
    unit = _CALENDAR.get(said[0], said[0]) if len(said) == 1 else ""
    if unit in _CALENDAR.values() and link.dated_by and link.dated_by.is_date:
        key = f"{unit}({link.dated_by.name})"
    elif field := _best(link, named, [it for it in link.fields if it.column.role != "measure"]):
        # People know a supplier by its name, not by its code.
        names = (it for it in link.fields if it.join and it.join.by == field and it.column == row_name(it.table))
        key = next(names, field).name
    else:
        return False
    tree.select(key, *aggregates, append=False, copy=False).group_by(key, append=False, copy=False)
    for clause in ("order", "limit", "having"):
        tree.set(clause, None)
    return True


def _measure(tree: exp.Select, earlier: Statement, rest: list[int], link: Link) -> bool:
    said = {link.asking.words[at].plain for at in rest}
    if function := exp.Sum if said <= SUMS else exp.Avg if said <= MEANS else None:
        aggregates = list(tree.find_all(exp.Sum, exp.Avg, exp.Min, exp.Max))
        for aggregate in aggregates:
            aggregate.replace(function(this=aggregate.this))
        return bool(aggregates)
    asked = {
        field for value in tree.selects for column in value.find_all(exp.Column) if (field := earlier.field(column))
    }
    measures = [field for field in asked if field.column.role == "measure"]
    other = _best(link, rest, [it for it in link.fields if it.column.role == "measure" and it.join is None])
    if len(measures) != 1 or other is None or other in measures:
        return False
    for column in list(tree.find_all(exp.Column)):
        if column.name == measures[0].name and not column.find_ancestor(exp.Where):
            column.replace(exp.column(other.name))
    return True
