"""The tables' track: the model decides what code could not, and the answer is built from the query's result."""

from dataclasses import replace
from typing import Any

from aiguillage.agents.assistant import Assistant
from aiguillage.agents.query_writer import QueryWriter, Way
from aiguillage.answering.gather import gather_tables
from aiguillage.answering.saved_queries import nearest_approved_query
from aiguillage.errors import TableError, ToolError, ToolRefused
from aiguillage.language.numerals import find_numbers
from aiguillage.language.terms import terms_of
from aiguillage.runs.context import Candidate, Doubt, RunContext
from aiguillage.runs.events import Passage, Route
from aiguillage.system.catalogues import catalogue
from aiguillage.tables.faithful import (
    Unmatched,
    check_the_kind,
    check_the_units,
    closest_cells,
    faithful,
    unused_figures,
)
from aiguillage.tables.form import Form
from aiguillage.tables.linking import Link
from aiguillage.tables.report import displays_of
from aiguillage.tables.results import check_computable
from aiguillage.tables.statement import Statement, parse_statement
from aiguillage.tables.wording import asks_for_one
from aiguillage.tools.known import numbers_in
from aiguillage.tools.table_tool import TABLE_QUERY
from aiguillage.tracks.documents.reader import Reader
from aiguillage.tracks.documents.reading import readings

WAYS: tuple[Way, ...] = ("form", "sql")
"""What the model may reply with. benchmarks/answers.py measures each alone."""
_PASSAGES_BESIDE = 2
_FEW_ROWS = 3
_SURELY = 0.85
_LEAST_ODDS = 0.6


class _NoAnswer(Exception):
    """Its text is for the user."""


def query(assistant: Assistant, context: RunContext, route: Route) -> list[Candidate]:
    if route.first_calls:
        return [_answer(assistant.toolbox.call(context, TABLE_QUERY, route.first_calls[0].arguments))]
    question = route.query or context.question
    link = gather_tables(assistant.toolbox, question, context.language, route.slots.get("table", ""), context.within)
    try:
        statement, result = _queried(assistant, context, link) if link else (None, {})
    except _NoAnswer as why:
        return [Candidate.nothing(str(why), note=_left_out(context, link))]
    # A list is no answer, and the documents may have it.
    if not (link and statement) or (route.otherwise and len(result["rows"]) > _FEW_ROWS and asks_for_one(question)):
        return [Candidate.nothing(_not_in_the_tables(context), note=_left_out(context, link))]
    answer = _answer(result)
    if not result["found"]:
        return [answer]
    as_read = Passage(source="", text=f"{result['query']['reading']}\n{result['text']}", title=link.view.table.name)
    unused, passages = unused_figures(statement, link), _complement(context, link)
    if unused or (passages and answer.value is not None):
        beside = assistant.retrieve(context, question)[:_PASSAGES_BESIDE] if passages else []
        worked = readings(assistant, context, [as_read, *beside], question)
        if worked[0].value is not None:
            return [_with_its_query(each, answer) for each in worked]
    if unused:
        return [replace(answer, doubts=[Doubt("unused_quantity", f"{unused[0]:f}")])]
    # The form always yields some cell, even to a question that was for the documents.
    in_doubt = (route.score or 1) < _SURELY and context.evidence and context.evidence.passages
    if in_doubt and Reader.of(assistant, context).odds_of_yes(question, answer.text, [as_read]) < _LEAST_ODDS:
        return [replace(answer, doubts=[Doubt("uncertain")])]
    return [answer]


def _with_its_query(worked: Candidate, queried: Candidate) -> Candidate:
    """Unless the passages gave every figure."""
    if set(numbers_in(queried.value)).isdisjoint(numbers_in(worked.note)):
        return worked
    return replace(worked, note=f"{worked.note}\n\n{queried.note}")


def _answer(result: dict[str, Any]) -> Candidate:
    shown: dict[str, Any] = {"value": result["value"], "displays": displays_of(result["rows"]), "note": result["note"]}
    return Candidate(result["text"], **shown) if result["found"] else Candidate.nothing(result["text"], **shown)


def _queried(assistant: Assistant, context: RunContext, link: Link) -> tuple[Statement | None, dict[str, Any]]:
    """A query that is true to the question, and its result. The model may correct itself once."""
    known = assistant.toolbox.config.persona + assistant.theme.title
    for name in (name for name in link.unknown_names if name not in known):
        raise _NoAnswer(_unmatched(context, name, closest_cells(link, name)))
    if link.periods and link.dated_by is None:
        raise _NoAnswer(_not_in_the_tables(context))
    example = nearest_approved_query(assistant.toolbox, link)
    writer = QueryWriter(assistant.caller(context), assistant.wording, Form(link), WAYS, example)
    for _ in range(2):
        try:
            if (text := writer.query()) is None:
                break
            statement = faithful(parse_statement(text, link.view, list(link.views.values())), link)
            _check_the_cells(statement, context)
            result = assistant.toolbox.call(context, TABLE_QUERY, statement.arguments())
            check_the_kind(result["rows"], link)
            check_the_units(statement, result["query"]["rows"])
            if result["found"] and result["value"] is None and (unused := unused_figures(statement, link)):
                raise TableError(
                    "The query leaves out {short}.", short=f"{unused[0]:f}"
                )  # and no one figure to apply it to
            return statement, result
        except Unmatched as unmatched:
            raise _NoAnswer(_unmatched(context, unmatched.name, unmatched.closest)) from None
        except ToolRefused:
            raise
        except (TableError, ToolError) as fault:
            writer.tell(f"{fault} Try again.")
    return None, {}


def _check_the_cells(statement: Statement, context: RunContext) -> None:
    """A fault of the file is the user's to mend. Told of it, the model would take another column."""
    try:
        check_computable(statement)
    except TableError as fault:
        raise _NoAnswer(catalogue(context.language).translate(str(fault))) from None


def _complement(context: RunContext, link: Link) -> bool:
    """Whether a passage has figures, and speaks of what the table left unread: a rate, a ceiling, a rule."""
    language, passages = context.language, context.evidence.passages if context.evidence else []
    unread = {term for at in link.unread for term in terms_of(link.asking.words[at].plain, language)}
    texts = (f"{passage.heading} {passage.text}" for passage in passages[:_PASSAGES_BESIDE])
    return any(len(unread.intersection(terms_of(text, language))) > 1 and find_numbers(text) for text in texts)


def _left_out(context: RunContext, link: Link | None) -> str:
    """What was sought may be on a line that is not among the table's rows."""
    return " ".join(map(catalogue(context.language).translate, link.view.table.remarks if link else ()))


def _not_in_the_tables(context: RunContext) -> str:
    return context.say("I did not find the answer in the tables.")


def _unmatched(context: RunContext, name: str, closest: list[str]) -> str:
    near = context.say(" The closest: {closest}.", closest=", ".join(closest))
    missing = context.say('No row mentions "{name}".', name=name)
    return f"{_not_in_the_tables(context)} {missing}{near if closest else ''}"
