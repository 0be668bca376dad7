"""The documents are searched, and the tables linked, once for a question. Every later stage gets what was found."""

from aiguillage.runs.context import Evidence, RunContext
from aiguillage.runs.events import Notice
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.question import Question


def gather(context: RunContext, question: Question, toolbox: Toolbox) -> Evidence | None:
    """None if there is nothing to search. An index that cannot be read is an error: an answer without it would lie."""
    found = _in_the_theme(context, question, toolbox)
    if attached := context.attached:
        from aiguillage.documents.attached import with_attached

        found = context.evidence = with_attached(attached, question.text, toolbox.theme, found)
    return found


def _in_the_theme(context: RunContext, question: Question, toolbox: Toolbox) -> Evidence | None:
    from aiguillage.documents.base import knowledge_base

    search, knowledge = toolbox.find_local("rag_search"), knowledge_base(toolbox.theme)
    if failure := toolbox.toolkit_failure:
        context.emit(Notice(topic="problem", text=failure))
    if (
        search is None
        or not search.is_on
        or toolbox.has_nothing_to_read(search.name)
        or not context.within.has_any("documents")
    ):
        return None
    context.raise_if_cancelled()
    if toolbox.retriever is not None:
        from aiguillage.documents.own_retriever import OwnRetriever

        if search.approval == "ask":  # the question may not go to its server yet
            return Evidence(True, 0.5, "their search waits for approval")
        context.evidence = OwnRetriever(toolbox.retriever, toolbox.theme, context.raise_if_cancelled).evidence(
            question.text, context.within
        )
        return context.evidence
    context.evidence = knowledge.evidence(question.text, within=context.within)
    indexer = knowledge.searcher.indexer
    for problem in filter(None, [indexer.reranker_problem, *indexer.gaps()]):
        context.emit(Notice(topic="problem", text=problem))
    return context.evidence
