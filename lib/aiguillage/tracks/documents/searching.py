"""Slang or the other language misleads a search. The model then rewords the question, and the best search is read."""

from aiguillage.assistant import Assistant
from aiguillage.runs.context import Evidence, RunContext
from aiguillage.runs.events import Passage
from aiguillage.tracks.documents.reader import Reader

# From this score of the best passage up, the first search is seldom bettered.
_GOOD_MATCH = 8


def best_passages(assistant: Assistant, context: RunContext, question: str) -> list[Passage]:
    from aiguillage.documents.base import knowledge_base

    first, knowledge = context.evidence, knowledge_base(assistant.theme)
    if not (first and first.query == question and _match(first) < _GOOD_MATCH and can_search_again(assistant, context)):
        return assistant.retrieve(context, question)
    wordings = Reader.of(assistant, context).search_words(question)
    others = (knowledge.evidence(question, within=context.within, worded=each) for each in wordings)
    context.evidence = max([first, *others], key=_match)
    return assistant.retrieve(context, context.evidence.query)


def can_search_again(assistant: Assistant, context: RunContext) -> bool:
    """Only our own index can be, and only if it has more than one search gives."""
    from aiguillage.documents.base import knowledge_base
    from aiguillage.documents.retrieval import MOST_PASSAGES

    is_of_the_index = assistant.toolbox.retriever is None and not context.attached
    return is_of_the_index and knowledge_base(assistant.theme).passage_count() > MOST_PASSAGES


def _match(evidence: Evidence) -> float:
    return evidence.passages[0].score if evidence.passages else float("-inf")
