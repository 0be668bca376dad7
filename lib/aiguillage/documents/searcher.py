"""One search, on an index that is brought up to date first."""

from collections.abc import Sequence

from aiguillage.documents.index import Index
from aiguillage.documents.indexer import Indexer
from aiguillage.documents.meant import meant_by
from aiguillage.documents.query import Query, parse_query, with_words
from aiguillage.documents.ranking import VECTOR_CANDIDATES, Hit, Meaning, candidates, nearest, note_closeness, rank
from aiguillage.documents.translation import Translator
from aiguillage.documents.vectors import FIRST, SECOND, Layer, PassageMatrix, Space, forget_vectors, stored_space
from aiguillage.documents.versions import Shelf
from aiguillage.errors import ModelError
from aiguillage.language.text import both_ends
from aiguillage.models.embedder import load_embedder
from aiguillage.runs.scope import EVERYTHING, Scope
from aiguillage.theme import Theme

_OF_THOSE_MEANT = 8


class Searcher:
    def __init__(self, theme: Theme) -> None:
        self.indexer = Indexer(theme)
        self._matrix, self._second_matrix = PassageMatrix(), PassageMatrix()
        self._translator: Translator | None = None

    def search(
        self, text: str, most: int = 0, within: Scope = EVERYTHING, question: str = ""
    ) -> tuple[Query, list[Hit]]:
        """If the text rewords a `question`, it is that one's names and dates that say which documents are meant."""
        text, most = both_ends(text.strip()), max(most, VECTOR_CANDIDATES)
        self.indexer.refresh()
        query, hits = self._search(text, most, within, question)
        # In a large theme an edit in place can escape the refresh. It must not be quoted as it was.
        if self.indexer.watch.any_changed({hit.passage.file.source for hit in hits}):
            self.indexer.refresh(scan=True)
            query, hits = self._search(text, most, within, question)
        return query, hits

    def best_in(self, index: Index, text: str, ids: Sequence[int]) -> list[Hit]:
        """Ranks these passages alone, with no look at the folders."""
        hits = rank(index, parse_query(index, text), self._meaning(index, text, FIRST), ids)
        if second := self._meaning(index, text, SECOND):
            note_closeness(index, second, hits)
        return hits

    def _search(self, text: str, most: int, within: Scope, question: str) -> tuple[Query, list[Hit]]:
        with self.indexer.open() as index:
            meanings = [self._meaning(index, text, layer) for layer in (FIRST, SECOND)]
            with index.reading():
                query = parse_query(index, text)
                meaning, second = (
                    it if it and it.space == stored_space(index, it.space.layer) else None for it in meanings
                )
                among = [source for source in index.titles() if within.has_document(source)] if within else None
                typed = parse_query(index, both_ends(question)) if question else query
                query, hits = self._ranked(index, query, typed, meaning, second, most, among)
                if second:
                    note_closeness(index, second, hits)
        return query, hits

    def _ranked(
        self,
        index: Index,
        query: Query,
        typed: Query,
        meaning: Meaning | None,
        second: Meaning | None,
        most: int,
        among: Sequence[str] | None,
    ) -> tuple[Query, list[Hit]]:
        def found(query: Query, most: int, among: Sequence[str] | None) -> list[int]:
            first = candidates(index, self._matrix, query, meaning, most, among)
            return first + nearest(index, self._second_matrix, second, most, among)

        plain, hits = query, rank(index, query, meaning, ids := found(query, most, among))
        if meaning and (query := self._translated(index, meaning.space, query, hits)) != plain:
            hits = rank(index, query, meaning, ids := found(query, most, among))
        meant = meant_by(index, Shelf(index, self.indexer.theme.config.documents), typed, hits, among)
        if best := meant.best():
            query = with_words(query, [it for it in typed.words if any(it.text in clue.words for clue in meant.clues)])
            groups = [best[:1], best[1:2], best] if len(best) > 1 else [best]
            ids += [number for sources in groups for number in found(query, _OF_THOSE_MEANT, sources)]
            meant.note(hits := rank(index, query, meaning, ids, meant.words))
        return query, hits

    def _translated(self, index: Index, space: Space, query: Query, hits: list[Hit]) -> Query:
        if self._translator is None or self._translator.space != space:
            self._translator = Translator(space)
        try:
            return self._translator.translate(index, query, hits)
        except ModelError as error:
            self.indexer.problems[FIRST] = str(error)
            return query

    def _meaning(self, index: Index, text: str, layer: Layer) -> Meaning | None:
        space = stored_space(index, layer)
        if space is None or not any(map(str.isalnum, text)):
            return None
        try:
            vector = load_embedder(space.embedder).embed([text])[0]
        except ModelError as error:
            self.indexer.problems[layer] = str(error)
            return None
        if len(vector) != space.dimensions:
            # Another model now goes by the same name.
            forget_vectors(index, layer)
            return None
        return Meaning(space, vector)
