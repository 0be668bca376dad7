"""The documents are searched once for a question. The router, the plan and the agent all get that Evidence."""

from aiguillage.answering.understand import Question
from aiguillage.runs.context import Evidence, RunContext
from aiguillage.runs.events import Notice
from aiguillage.tools.toolbox import Toolbox


def gather(context: RunContext, question: Question, toolbox: Toolbox) -> Evidence | None:
    """None if there is nothing to search. An index that cannot be read is an error: an answer without it would lie."""
    from aiguillage.documents.base import knowledge_base

    search, knowledge = toolbox.find_local("rag_search"), knowledge_base(toolbox.theme)
    if search is None or not search.is_on or not knowledge.has_documents:
        return None
    context.raise_if_cancelled()
    context.evidence = knowledge.evidence(question.text)
    if problem := knowledge.searcher.indexer.reranker_problem:
        context.emit(Notice(topic="problem", text=problem))
    return context.evidence
