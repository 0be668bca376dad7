"""Questions on a theme's tables, each with the query that answers it. No model call."""

import random
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest

from aiguillage.lab.case_queries import computed
from aiguillage.lab.cases import Case, LabError
from aiguillage.language.periods import written
from aiguillage.language.text import Language, detect_language
from aiguillage.tables import Tables
from aiguillage.tables.database import literal
from aiguillage.tables.joins import Field, View, views_of
from aiguillage.tools.toolbox import Toolbox

_MOST_VALUES = 60
_CASES_A_TABLE = 40
# By the query's head: the question. {rows} says which rows.
_QUESTIONS: dict[str, dict[Language, str]] = {
    "sum({measure})": {
        "fr": "Ça fait combien en tout, en {measure}, {rows} ?",
        "en": "How much in all, in {measure}, {rows}?",
    },
    "count(*)": {"fr": "Combien de lignes y a-t-il {rows} ?", "en": "How many rows are there {rows}?"},
    "max({measure})": {
        "fr": "Quel est le maximum de {measure} {rows} ?",
        "en": "What is the highest {measure} {rows}?",
    },
    "avg({measure})": {
        "fr": "Quelle est la moyenne de {measure} {rows} ?",
        "en": "What is the average {measure} {rows}?",
    },
}
_ROWS: dict[Language, tuple[str, str]] = {"fr": ("pour {}", "en {}"), "en": ("for {}", "in {}")}


def table_cases(toolbox: Toolbox, chance: random.Random) -> Iterator[Case]:
    """From each table in turn."""
    tables = Tables(toolbox.theme)
    older = {table.name for family in tables.families() for table in family.tables[:-1]}
    views = [view for name, view in views_of(tuple(tables.all())).items() if name not in older and view.table.size > 1]
    views.sort(key=lambda view: -view.table.size)
    for turn in zip_longest(*(_cases_on(view, toolbox, chance) for view in views)):
        yield from filter(None, turn)


def _cases_on(view: View, toolbox: Toolbox, chance: random.Random) -> Iterator[Case]:
    fields = list(view.fields.values())
    measures = [it for it in fields if it.is_number and it.column.role == "measure" and not it.join]
    groups = [it for it in fields if _tells_rows_apart(it)]
    dated = next((it for it in fields if it.is_date and not it.join), None)
    language = detect_language(" ".join(view.table.columns).lower(), toolbox.config.language)
    for turn in range(_CASES_A_TABLE if groups or dated else 0):
        measure = chance.choice(measures) if measures else None
        head = list(_QUESTIONS)[turn % len(_QUESTIONS)] if measure else "count(*)"
        rows, where = [], ""
        if groups:
            group = chance.choice(groups)
            value = chance.choice(list(group.table.values(group.column)))
            rows, where = [_ROWS[language][0].format(value)], f" WHERE {group.name} = {literal(value)}"
        if dated and (not groups or chance.random() < 0.5):
            day = dated.table.fetch(f"list({dated.column.sql})[{chance.randrange(view.table.size) + 1}]").rows[0][0]
            rows += [_ROWS[language][1].format(written(str(day)[:7], language))] if day else []
        question = _QUESTIONS[head][language].format(measure=measure and measure.label, rows=" ".join(rows))
        select = f"SELECT {head.format(measure=measure and measure.name)} FROM {view.name}{where}"
        case = Case(category="table", question=question, query=select)
        with suppress(LabError):
            if rows and (result := computed(case, toolbox)) and result.number:
                yield case


def _tells_rows_apart(field: Field) -> bool:
    variety = field.table.variety[field.column.name]
    repeats = field.join or variety < field.table.size
    return (
        field.column.kind == "text"
        and field.column.role != "identifier"
        and bool(repeats)
        and 1 < variety <= _MOST_VALUES
    )
