"""One search of a theme's documents, from the question to the Evidence."""

from dataclasses import dataclass, replace

from aiguillage.documents.evidence import HOPELESS, weigh_evidence
from aiguillage.documents.indexer import Indexer
from aiguillage.documents.procedures import asks_how
from aiguillage.documents.retrieval import RERANKED, Retriever, as_found, in_force, reranked, to_read
from aiguillage.documents.versions import Shelf
from aiguillage.runs.context import Evidence
from aiguillage.runs.events import Passage
from aiguillage.runs.scope import Scope
from aiguillage.theme import Theme
from aiguillage.theme.glossary import glossary_of


@dataclass(frozen=True)
class Finder:
    theme: Theme
    indexer: Indexer
    retriever: Retriever

    def search(self, question: str, most: int, within: Scope) -> list[Passage]:
        query, hits = self.retriever.search(glossary_of(self.theme).explained(question), max(most, RERANKED), within)
        with self.indexer.open() as index:
            shelf = Shelf(index, self.theme.config.documents)
            hits = in_force(index, shelf, query.text, hits, within)
            ranked = reranked(shelf, query.text, hits, self.indexer.reranker())
            return [as_found(shelf, one.hit, query.text, one.score) for one in ranked[: max(most, 0)]]

    def evidence(self, question: str, budget_tokens: int, within: Scope, worded: str = "") -> Evidence:
        """`worded` is searched for in the question's place, among the documents and versions that this one means."""
        asked = glossary_of(self.theme).explained(question)
        query, hits = self.retriever.search(worded or asked, RERANKED, within, asked if worded else "")
        meant = asked if worded else query.text
        with self.indexer.open() as index:
            shelf = Shelf(index, self.theme.config.documents)
            hits = in_force(index, shelf, meant, hits, within)
            evidence = replace(weigh_evidence(query, hits), query=worded or question)
            if not hits or (evidence.score < HOPELESS and not within):
                return evidence
            ranked = reranked(shelf, query.text, hits, self.indexer.reranker())
            passages = to_read(index, shelf, meant, ranked, budget_tokens, within)
        steps = ranked[0].hit.passage.chunk.procedure
        if steps and evidence.relevant and asks_how(question) and passages[0].source == ranked[0].source:
            passages[0] = passages[0].model_copy(update={"text": steps, "excerpt": steps, "procedure": True})
        return replace(evidence, source=passages[0].source, passages=passages)
