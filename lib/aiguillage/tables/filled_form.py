"""From a filled form to SQL. Code fills it alone when the question leaves nothing to decide."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from aiguillage.language.text import fold, word_set
from aiguillage.tables.database import fetch
from aiguillage.tables.form import NOTHING, Form, opposite
from aiguillage.tables.joins import Field
from aiguillage.tables.linking import NAMED, Link
from aiguillage.tables.rows import row_name
from aiguillage.tables.statement import parse_statement
from aiguillage.tables.wording import ASKING_WORDS, GROUPING, HOW_MUCH, MEANS, MOST_OF, SUMS

_ANY_FIGURE = word_set("montant amount valeur value")
_AGGREGATE = re.compile(r"(count|sum|avg|min|max)\((.*)\)")


def sql_of(form: Form, filled: Mapping[str, Any]) -> str | None:
    """None if the model finds that the table does not tell."""
    link, selected = form.link, list(dict.fromkeys(filled["select"]))
    if NOTHING in selected or len(selected) < len(filled["select"]):  # it sought a column that is not there
        return None
    selected = list(dict.fromkeys(_as_named(link, value) for value in selected))
    if link.view.table.turned and selected == ["count(*)"] and (counted := _counted_once(form)):
        selected = [f"count(distinct {counted})"]
    tests = _conditions(form, filled.get("where", ()))
    # Asked for Halbrook's discount, a model gives Halbrook's name too.
    given = {one.field.name for one in link.filters if one.sql in tests and len(one.values) == 1}
    selected = [value for value in selected if value not in given] or selected
    key, _, way = filled.get("order_by", "").rpartition(" ")
    limit = filled.get("limit")
    if limit == 1 and not link.ranks:  # the first, which nobody asked for
        limit = None
    if selected == [key] and limit and _AGGREGATE.fullmatch(key):  # the largest sum, but of what?
        labels = [it for it in form.fields if it.column.role != "measure" and it.name not in given]
        label = max(labels, key=lambda it: sum(link.fields[it].values()), default=None)
        selected = [label.name, key] if label and sum(link.fields[label].values()) >= NAMED else selected
    elif selected == [key] and limit and (name := row_name(link.view.table)):
        labels = [it for it in form.fields if it.column == name and it.table is link.view.table]
        selected = list(dict.fromkeys([*(it.name for it in labels), key]))
    if len(selected) == 1 and not (key and limit) and (function := _implied(link, selected[0], tests)):
        selected = [f"{function}({selected[0]})"]
    if limit and _ranks_totals(link, selected, key):
        selected, key = [value for value in selected if value != key], f"sum({key})"
    plain = [value for value in selected if not _AGGREGATE.fullmatch(value)]
    computed = [found for value in selected if (found := _AGGREGATE.fullmatch(value))]
    if plain and len(computed) == 1 and computed[0][1] in ("min", "max") and not link.says(GROUPING):
        # The row that holds it.
        key, way, limit = computed[0][2], "desc" if computed[0][1] == "max" else "asc", 1
        selected, computed = list(dict.fromkeys([*plain, key])), []
    if plain and computed and not (link.ranks or link.says(GROUPING) or any(_is_named(link, it) for it in plain)):
        selected, plain = [found[0] for found in computed], []  # groups that nobody asked for
    by_calendar = any("(" in value for value in plain)
    if key and key not in plain and not _AGGREGATE.fullmatch(key) and (computed or by_calendar):
        # Groups cannot be ordered by a row's value.
        field = link.view.fields.get(key)
        own = (found[0] for found in computed if found[2] == key)
        key = next(own, f"sum({key})" if field and field.column.role == "measure" else "")
    clauses = {
        "SELECT": ", ".join(selected),
        "FROM": link.view.name,
        "WHERE": " AND ".join(tests),
        "GROUP BY": ", ".join(plain) if computed or _AGGREGATE.fullmatch(key) else "",
        "ORDER BY": f"{key} {way}" if plain and key else "",
        "LIMIT": str(limit) if plain and key and limit else "",
    }
    return " ".join(f"{keyword} {clause}" for keyword, clause in clauses.items() if clause)


def without_the_model(link: Link) -> str | None:
    """The query, when the question is a total or a mean of one column, and not a word of it is left to read."""
    required = [one for one in link.filters if one.required and one.spelled]
    spelled = {at for at, strength in link.names.items() if strength >= NAMED} - link.asking.taken
    spelled -= {at for at in spelled if link.asking.words[at].plain in SUMS | MEANS}
    read = spelled.union(link.asking.taken, *(one.at for one in required))
    rest = {word.plain for at, word in enumerate(link.asking.words) if at not in read} - ASKING_WORDS
    function = "sum" if rest and rest <= SUMS else "avg" if rest and rest <= MEANS else None
    named = {it: {at for at in spelled if link.fields[it].get(at, 0) >= NAMED} for it in link.fields}
    measures = [it for it in named if named[it] and it.is_number and it.column.role == "measure" and not it.join]
    if cell := _of_a_period(link):
        return cell
    if not measures and link.view.table.turned:
        measures = _figures(link)
    if (
        not function
        or len(measures) != 1
        or link.figures
        or len(link.periods) > 1
        or (link.periods and not link.dated_by)
    ):
        return None
    # Any other column named must be one that a value is given for: else it may be what to group by.
    table_words = link.mentions[link.view.table].table
    accounted = named[measures[0]].union(table_words, *(named[one.field] | one.at for one in required))
    form = Form(link)
    if spelled - accounted or not form.applied == required == link.filters:
        return None
    return sql_of(form, {"select": [f"{function}({measures[0].name})"]})


def _figures(link: Link) -> list[Field]:
    return [it for it in link.fields if it.is_number and it.column.role == "measure" and not it.join]


def _of_a_period(link: Link) -> str | None:
    """Where the columns are periods, a row's name and a period are a cell: "how much was the rent in March?"."""
    form, figures = Form(link), _figures(link)
    if not link.view.table.turned or link.figures or len(figures) != 1 or len(link.periods) > 1:
        return None
    if not link.filters or form.applied != link.filters or not all(one.spelled for one in link.filters):
        return None
    read = link.asking.taken.union(*(one.at for one in link.filters))
    if any(word.plain not in ASKING_WORDS | _ANY_FIGURE for at, word in enumerate(link.asking.words) if at not in read):
        return None
    tests = _conditions(form, ())
    return sql_of(form, {"select": [figures[0].name]}) if _is_one_row(link, tests) else None


def _counted_once(form: Form) -> str | None:
    """A table by period repeats each row for every period, which only a question on the periods should count."""
    link, name = form.link, row_name(form.link.view.table)
    own = [field for field in link.fields if not field.join]
    period = own[-len(_figures(link)) - 1]
    return None if _is_named(link, period.name) else next((it.name for it in own if it.column == name), None)


def _ranks_totals(link: Link, selected: list[str], key: str) -> bool:
    """Of dated rows in which a label comes again and again, "where did we spend the most?" means in all."""
    measure, labels = link.view.fields.get(key), [link.view.fields.get(value) for value in selected if value != key]
    if not (measure and measure.column.role == "measure" and not measure.join and link.dated_by and labels):
        return False
    repeat = all(
        it and it.column.kind == "text" and 3 * it.table.variety[it.column.name] < link.view.table.size for it in labels
    )
    return repeat and bool(MOST_OF.search(fold(link.asking.text)))


def _is_named(link: Link, name: str) -> bool:
    field = link.view.fields.get(name)
    return field is None or max(link.fields[field].values(), default=0) >= NAMED


def _conditions(form: Form, chosen: Sequence[str]) -> list[str]:
    """What the question surely names is added if the model left it out. Values of one column are alternatives."""
    picked = list(dict.fromkeys(chosen))
    tests = {form.conditions[condition] for condition in picked}
    used = [one for one in form.link.filters if tests & {one.sql, opposite(one)}]
    link = form.link
    for one in used[:]:  # of two readings of the same words, the better
        if any(one.at & other.at and link.affinity(other) > link.affinity(one) for other in used):
            used.remove(one)
            picked = [condition for condition in picked if form.conditions[condition] != one.sql]
    for one in sorted(link.filters, key=lambda one: (-round(one.strength, 1), -link.affinity(one))):
        if one.required and not one.may_deny and not any(one.at & other.at for other in used):
            used.append(one)
            picked.append(form.as_asked(one))
    picked += form.spans if tests.isdisjoint(form.spans) else []
    alternatives: dict[str, list[str]] = {}
    for condition in picked:
        either = re.match(r"([\w:]+) (?:=|IN|LIKE|BETWEEN) ", condition)
        alternatives.setdefault(either[1] if either else condition, []).append(form.conditions[condition])
    return [f"({' OR '.join(tests)})" if len(tests) > 1 else tests[0] for tests in alternatives.values()]


def _as_named(link: Link, value: str) -> str:
    """With the measure that the question names, where the model took the one beside it."""
    computed = _AGGREGATE.fullmatch(value)
    field = link.view.fields.get(computed[2] if computed else value)
    if not (field and field.column.role == "measure") or (computed and computed[1] == "count"):
        return value
    words = {at for at, strength in link.fields[field].items() if strength >= 0.4}
    # "Covers" names the column Covers whole, and Veg covers in part.
    whole = (it for it in link.measures if words and all(link.fields[it].get(at) == 1 for at in words))
    meant = next(whole, None) if 1 not in link.fields[field].values() else None
    meant = link.counted if link.counted and not _is_named(link, field.name) else meant
    return (f"{computed[1]}({meant.name})" if computed else meant.name) if meant else value


def _implied(link: Link, name: str, tests: list[str]) -> str | None:
    """Asked for a mean, a total, or "how much?" on dated rows, a model may list the figures."""
    field = link.view.fields.get(name)
    if not (field and field.is_number and field.column.role == "measure" and not field.join):
        return None
    adds_up = link.says(SUMS) or (link.dated_by and link.says(HOW_MUCH))
    if not (function := "avg" if link.says(MEANS) else "sum" if adds_up else None):
        return None
    return None if _is_one_row(link, tests) else function


def _is_one_row(link: Link, tests: list[str]) -> bool:
    counting = f"SELECT count(*) FROM {link.view.name} WHERE {' AND '.join(tests) or 'true'}"
    statement = parse_statement(counting, link.view, [])
    statement = statement.with_period(link.periods[0], link.dated_by) if len(link.periods) == 1 else statement
    return fetch(statement.tables, statement.sql()).rows == [[1]]
