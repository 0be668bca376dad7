"""Matching a question's words to documents in the other language, by the embedder alone."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from aiguillage.documents.index import Index, StoredPassage
from aiguillage.documents.query import Query, Word, weighed_word
from aiguillage.documents.ranking import Hit, Meaning
from aiguillage.documents.vectors import Space
from aiguillage.language.terms import terms_of
from aiguillage.language.text import fold
from aiguillage.models.embedder import load_embedder

_WORD = re.compile(r"[^\W\d_]{3,40}")
# Alone, "ville" is hardly nearer to "city" than any other word is. After an article, it is by far the nearest.
_ARTICLES = {"fr": "le", "en": "the"}
_TELLING_HITS = 3
# Embedding a word takes about a millisecond, the first time.
_MOST_WORDS = 600
_MOST_KEPT = 20_000
# Below this, neighbours are words of the same field ("Sunday", "samedi") more often than translations.
_LEAST_LIKENESS = 0.8
_BEHIND_THE_BEST = 0.07


class Translator:
    """Keeps the words' vectors of one space."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self._vectors: dict[str, np.ndarray] = {}

    def translate(self, index: Index, query: Query, hits: Sequence[Hit]) -> Query:
        """The query, each word also standing for the words of these passages that mean the same."""
        if query.language is None or all(hit.passage.language == query.language for hit in hits[:_TELLING_HITS]):
            return query
        terms = _terms_by_word(hit.passage for hit in hits if hit.passage.language != query.language)
        typed = {fold(word): f"{_ARTICLES[query.language]} {word}" for word in _WORD.findall(query.text.lower())}
        asked = [word for word in query.words if word.text in typed]
        if not terms or not asked:
            return query
        rows, stems = self._embed(list(terms)), np.array(list(terms.values()))
        translated: dict[Word, Word] = {}
        for word, vector in zip(asked, self._embed([typed[word.text] for word in asked]), strict=True):
            likeness = Meaning(self.space, vector).likeness(rows)
            same = stems[likeness >= max(_LEAST_LIKENESS, likeness.max() - _BEHIND_THE_BEST)].tolist()
            translated[word] = weighed_word(index, word.text, (*word.terms, *same), query.passages)
        return replace(query, words=[translated.get(word, word) for word in query.words])

    def _embed(self, words: Sequence[str]) -> np.ndarray:
        # Replaced rather than emptied, since another thread may be reading it.
        kept = self._vectors = self._vectors if len(self._vectors) < _MOST_KEPT else {}
        if new := [word for word in words if word not in kept]:
            kept.update(zip(new, load_embedder(self.space.embedder).embed(new), strict=True))
        return np.stack([kept[word] for word in words])


def _terms_by_word(passages: Iterable[StoredPassage]) -> dict[str, str]:
    found: dict[str, str] = {}
    for passage in passages:
        for word in _WORD.findall(f"{passage.chunk.heading} {passage.chunk.text}".lower()):
            if len(found) == _MOST_WORDS:
                return found
            if terms := terms_of(word, passage.language):
                found[f"{_ARTICLES[passage.language]} {word}"] = terms[0]
    return found
