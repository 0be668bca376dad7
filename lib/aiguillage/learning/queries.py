"""From an approved query on the tables to a direct plan, with the question's values and period as its slots."""

from typing import Any

from sqlglot import exp

from aiguillage.language.periods import find_periods
from aiguillage.language.sentence import Sentence
from aiguillage.learning.calls import CannotLearn
from aiguillage.learning.question import Question
from aiguillage.messages import msg
from aiguillage.runs.events import ToolFinished
from aiguillage.runs.run import Run
from aiguillage.tables import Tables
from aiguillage.tables.linking import Link
from aiguillage.tables.statement import Statement, statement_of
from aiguillage.tools.table_tool import TABLE_QUERY
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.tables.linked import best_link

_STEP = "result"


def own_query(run: Run) -> dict[str, Any]:
    """The arguments of the query whose result is the run's answer. Empty if there is none, or it was worked on."""
    last = [call.tool for call in run.of_type(ToolFinished) if call.result is not None][-1:]
    is_worked_on = run.sources or run.inputs or (last != [TABLE_QUERY] and not run.picked)
    return run.queries[-1].arguments if run.queries and not is_worked_on else {}


def query_plan(run: Run, toolbox: Toolbox) -> dict[str, Any]:
    """The keys of the plan that make it a query: slots, patterns, steps, answer."""
    if not (ran := own_query(run)):
        raise CannotLearn(msg("the model worked on the query's result, and would have to again."))
    statement = statement_of(Tables(toolbox.theme), **ran)
    question = Question(run.question, run.language, {_STEP})
    slots: dict[str, Any] = {}
    mentions = find_periods(question.text)
    if statement.period and len(mentions) == 1:
        name = question.slot_at((mentions[0].start, mentions[0].end), "period", type="period")
        slots["period"] = f"{{{name}}}"
    elif mentions and not all(any(map(str.isdigit, question.text[it.start : it.end])) for it in mentions):
        raise CannotLearn(
            msg("its periods move with the calendar, and a plan can follow only one. Ask about one period.")
        )
    link = best_link(toolbox, question.text, run.language)
    values = (_value_slots(statement, link, question) if link else {}) | _figure_slots(statement, question)
    given = statement.arguments()
    arguments = {**given, **slots, **({"values": values} if values else {})}
    if any("{" in text for text in given.values()):
        raise CannotLearn(msg("a brace in its query would be read as a reference. Write the plan by hand."))
    text = f"{{{_STEP}.text}}\n\n{{{_STEP}.note}}"
    return {
        "slots": {slot: question.slots[slot] for _, slot in sorted(question.places.items())},
        "patterns": {run.language: [question.pattern()]},
        "steps": [{"id": _STEP, "tool": TABLE_QUERY, "with": arguments}],
        "answer": [
            {"when": f"{{{_STEP}.found}}", "fr": text, "en": text},
            {"fr": text, "en": text, "stop": "not_found"},
        ],
        "value": f"{{{_STEP}.value}}",
    }


def _value_slots(statement: Statement, link: Link, question: Question) -> dict[str, str]:
    """A value that the question spells becomes a choice among its column's. One that it only means stays as it is."""
    values = {}
    for test in list(statement.tree.find_all(exp.EQ)):
        field, value = statement.field(test.this), test.expression
        named = (one for one in link.filters if one.field == field and one.values == (value.name,))
        one = next(named, None) if isinstance(value, exp.Literal) else None
        places = question.find(one.words) if one else []  # none if the glossary brought it
        if one and field and places and set(Sentence(one.words).words) <= set(Sentence(value.name).words):
            source = {"from": f"{field.table.name}.{field.column.name}"}
            name = question.slot_at(places[0], field.name, type="choice", **source)
            value.replace(exp.Placeholder(this=name))
            values[name] = f"{{{name}}}"
    return values


def _figure_slots(statement: Statement, question: Question) -> dict[str, str]:
    values = {}
    for mention in question.numbers:
        numbers = (each for each in statement.tree.find_all(exp.Literal) if not each.is_string)
        same = [each for each in numbers if float(each.name) == float(mention.value)]
        if len(same) == 1 and not question.in_a_slot((mention.start, mention.end)):
            name = question.slot_at((mention.start, mention.end), "figure", type="number")
            same[0].replace(exp.Placeholder(this=name))
            values[name] = f"{{{name}}}"
    return values
