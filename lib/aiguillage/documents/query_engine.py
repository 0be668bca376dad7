"""The knowledge base as LlamaIndex sees it: a retriever, a query engine over it, and that engine as a tool."""

# The package first: two threads that each start from one of its submodules can deadlock on its circular imports.
import llama_index.core  # noqa: F401
from llama_index.core.base.response.schema import Response
from llama_index.core.query_engine import CustomQueryEngine
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode
from llama_index.core.tools import QueryEngineTool

from aiguillage.documents.base import KnowledgeBase
from aiguillage.runs.events import Passage
from aiguillage.runs.scope import EVERYTHING, Scope


class HybridRetriever(BaseRetriever):
    """Each node's text is an excerpt, and its metadata the whole Passage."""

    def __init__(self, knowledge: KnowledgeBase, within: Scope = EVERYTHING) -> None:
        super().__init__()
        self._knowledge, self._within = knowledge, within

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return [_node(passage) for passage in self._knowledge.retrieve(query_bundle.query_str, within=self._within)]


class PassageQueryEngine(CustomQueryEngine):
    """Answers with the excerpts themselves. It calls no model: wording the answer is the plan's job."""

    retriever: BaseRetriever

    def custom_query(self, query_str: str) -> Response:
        nodes = self.retriever.retrieve(query_str)
        return Response("\n\n".join(node.text for node in nodes), source_nodes=nodes)


def query_engine_tool(
    knowledge: KnowledgeBase, name: str, description: str, within: Scope = EVERYTHING
) -> QueryEngineTool:
    engine = PassageQueryEngine(retriever=HybridRetriever(knowledge, within))
    return QueryEngineTool.from_defaults(engine, name=name, description=description)


def _node(passage: Passage) -> NodeWithScore:
    fields = passage.model_dump()
    unsaid = [name for name in fields if name not in ("source", "heading")]
    node = TextNode(
        text=passage.excerpt, metadata=fields, excluded_llm_metadata_keys=unsaid, excluded_embed_metadata_keys=unsaid
    )
    return NodeWithScore(node=node, score=passage.score)
