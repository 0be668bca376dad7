"""rag_search: the tool through which plans and agents read a theme's documents."""

from collections.abc import Callable
from typing import Any

from aiguillage.errors import ToolError
from aiguillage.language.numerals import find_numbers, json_number
from aiguillage.language.text import detect_language
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Passage
from aiguillage.theme import Theme
from aiguillage.tools.tool import Loaded, Tool, tool_from_function

NAME, FIGURE, BLANK = "rag_search", "rag_figure", "___"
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

    def rag_figure(context: RunContext, query: str, sentence: str) -> dict[str, Any]:
        """Read a number in a sentence of the documents, as it stands today.

        Args:
            query: A search that finds the sentence.
            sentence: The sentence, with ___ in place of the number.
        """
        from aiguillage.documents.extracts import sentences_as_read

        before, _, after = sentence.partition(BLANK)
        passages = [Passage(**each) for each in rag_search(context, query)["passages"]]
        amended = {passage.amends for passage in passages}
        current = (each for each in passages if each.source not in amended and not each.replaced_by)
        found = {
            number.value
            for text in (text for passage in current for text in sentences_as_read(passage))
            for number in find_numbers(text, detect_language(text))
            if (text[: number.start], text[number.end :]) == (before, after)
        }
        if len(found) != 1:
            raise ToolError("The documents no longer say: {sentence}", sentence=sentence)
        return {"value": json_number(found.pop())}

    # No time limit: the first search of a large theme builds its keyword index.
    search = Tool(NAME, DESCRIPTION, _PARAMETERS, rag_search, "documents", timeout=None, needs_context=True)
    return Loaded(
        [search, tool_from_function(rag_figure, "documents", timeout=None, needs_context=True, plans_only=True)]
    )
