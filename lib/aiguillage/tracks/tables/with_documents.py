"""Applies a figure of the question, or a rate that a passage gives, to the result of a query."""

from dataclasses import replace

from aiguillage.assistant import Assistant
from aiguillage.language.numerals import find_numbers
from aiguillage.language.terms import terms_of
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Passage
from aiguillage.tables.linking import Link
from aiguillage.tools.known import numbers_in
from aiguillage.tracks.documents.reading import readings
from aiguillage.tracks.tables.voting import Reading

_PASSAGES_BESIDE = 2


def applied_to_passages(
    assistant: Assistant, context: RunContext, question: str, reading: Reading, link: Link
) -> list[Candidate]:
    """Gives the candidates of the calculation, or none if the query's result is the whole answer."""
    queried, has_a_rule = reading.candidate, _has_a_rule(context, link)
    if queried.value is None or not (has_a_rule or queried.has_doubt("unused_quantity")):
        return []
    result = Passage(source="", text=f"{queried.queries[0].reading}\n{queried.text}", title=link.view.table.name)
    beside = assistant.retrieve(context, question)[:_PASSAGES_BESIDE] if has_a_rule else []
    worked = readings(assistant, context, [result, *beside], question)
    return [_with_its_query(each, queried) for each in worked] if worked[0].value is not None else []


def _with_its_query(worked: Candidate, queried: Candidate) -> Candidate:
    """Credits the table, unless the passages gave every figure."""
    if set(numbers_in(queried.value)).isdisjoint(numbers_in(worked.note)):
        return worked
    return replace(worked, note=f"{worked.note}\n\n{queried.note}", queries=queried.queries)


def _has_a_rule(context: RunContext, link: Link) -> bool:
    """Whether a passage has figures, and speaks of what the table left unread: a rate, a ceiling, a rule."""
    language, passages = context.language, context.evidence.passages if context.evidence else []
    unread = {term for at in link.unread for term in terms_of(link.asking.words[at].plain, language)}
    texts = (f"{passage.heading} {passage.text}" for passage in passages[:_PASSAGES_BESIDE])
    return any(len(unread.intersection(terms_of(text, language))) > 1 and find_numbers(text) for text in texts)
