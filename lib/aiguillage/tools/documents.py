"""rag_search: the tool through which plans and agents read a theme's documents."""

from collections.abc import Callable
from typing import Any

from aiguillage.runs.context import RunContext
from aiguillage.theme import Theme
from aiguillage.tools.tool import Loaded, Tool

NAME = "rag_search"
DESCRIPTION = "Find the passages of the documents that answer a question."
_PARAMETERS = {
    "type": "object",
    "properties": {"query": {"type": "string", "description": "The question, or its key words."}},
    "required": ["query"],
    "additionalProperties": False,
}


def document_tools(theme: Theme, own_retriever: Callable[[], Any] = lambda: None) -> Loaded:
    def rag_search(context: RunContext, query: str) -> dict[str, Any]:
        if context.evidence and (context.evidence.query == query or context.attached):
            return {"passages": [passage.model_dump() for passage in context.evidence.passages]}
        if (retriever := own_retriever()) is not None:
            from aiguillage.documents.own_retriever import OwnRetriever

            evidence = OwnRetriever(retriever, theme, context.raise_if_cancelled).evidence(query, context.within)
            return {"passages": [passage.model_dump() for passage in evidence.passages]}
        if not theme.has_files("documents"):
            return {"passages": []}
        from aiguillage.documents.base import knowledge_base
        from aiguillage.documents.query_engine import query_engine_tool

        response = query_engine_tool(knowledge_base(theme), NAME, DESCRIPTION, context.within).call(query).raw_output
        return {"passages": [node.metadata for node in response.source_nodes]}

    # No time limit: the first search of a large theme builds its keyword index.
    return Loaded([Tool(NAME, DESCRIPTION, _PARAMETERS, rag_search, "documents", timeout=None, needs_context=True)])
