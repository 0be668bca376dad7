"""Hybrid search: keywords and vectors each propose passages, which are then scored sentence by sentence."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from aiguillage.documents.index import Index, StoredPassage
from aiguillage.documents.query import Query
from aiguillage.documents.vectors import PassageMatrix, Space, sentence_vectors
from aiguillage.models.embedder import unit_rows

KEYWORD_CANDIDATES = 30
VECTOR_CANDIDATES = 20
_MOST_COPIES = 6
# A score is the log of the odds that a passage is the right one, up to a constant.
# benchmarks/retrieval_fit.py fits these weights.
PASSAGE_WEIGHTS = {
    "bm25": 1.9,
    "words_in_passage": 5.4,
    "words_in_sentence": 3.0,
    "word_pairs": 2.2,
    "meaning_of_sentence": 6.0,
    "meaning_of_passage": 5.8,
}
_SATURATION, _LENGTH_EFFECT, _USUAL_TERMS = 1.2, 0.6, 70
_LEAST_LIKENESS = 0.75


@dataclass(frozen=True)
class Meaning:
    """A question's vector, in the space of the index's."""

    space: Space
    vector: np.ndarray

    def likeness(self, rows: np.ndarray) -> np.ndarray:
        """0 for unrelated texts and 1 for the same, whatever the embedder."""
        return np.maximum((unit_rows(rows) @ self.vector - self.space.zero) / (1 - self.space.zero), -0.2)


@dataclass
class Hit:
    passage: StoredPassage
    signals: dict[str, float]
    matches: np.ndarray
    """For each sentence and each word of the question, from 0 to 1: is the word there, or in its lead?"""
    likeness: np.ndarray | None
    """How near each sentence's meaning is to the question's. None until the passage is embedded."""
    score: float = 0.0
    closeness: float | None = None
    """How near the second embedder finds it to the question, if it has read it."""
    names: list[str] = field(default_factory=list)
    """The question's names and numbers that are its document's."""
    is_passed_over: bool = False
    """The question means another document of its series, or the version in force has this passage too."""
    replaced_by: str = ""
    """The version of its document that is in force instead."""


def candidates(
    index: Index, matrix: PassageMatrix, query: Query, meaning: Meaning | None, most: int, among: Sequence[str] | None
) -> list[int]:
    """Gives about `most` passages by their words, and as many by their meaning. Copies do not use up the number."""
    wanted = max(most, KEYWORD_CANDIDATES if most >= VECTOR_CANDIDATES else 0)
    by_words = index.until_distinct(index.match(query.search_terms, _MOST_COPIES * wanted, among), wanted)
    return by_words + nearest(index, matrix, meaning, most, among)


def nearest(
    index: Index, matrix: PassageMatrix, meaning: Meaning | None, most: int, among: Sequence[str] | None
) -> list[int]:
    found = matrix.nearest(index, meaning.space, meaning.vector, _MOST_COPIES * most, among) if meaning else []
    return index.until_distinct(found, most)


def rank(
    index: Index,
    query: Query,
    meaning: Meaning | None,
    ids: Sequence[int],
    words_of_document: Callable[[str], Collection[str]] = lambda source: (),
) -> list[Hit]:
    """Scores these passages, best first. `words_of_document` gives the question's words that hold for all of one."""
    ids = list(dict.fromkeys(ids))
    vectors = sentence_vectors(index, meaning.space, ids) if meaning else {}
    passages = index.passages(ids)
    similar = _similar_terms(query, passages)
    hits = [
        _hit(query, one, similar, meaning, vectors.get(one.id), words_of_document(one.file.source)) for one in passages
    ]
    # A passage that is not embedded yet is taken to be as near as the others, so that it is not left behind them.
    usual = {name: fmean([hit.signals[name] for hit in hits if name in hit.signals] or [0]) for name in PASSAGE_WEIGHTS}
    for hit in hits:
        hit.score = weighted(usual | hit.signals, PASSAGE_WEIGHTS)
    return sorted(hits, key=lambda hit: -hit.score)


def note_closeness(index: Index, meaning: Meaning, hits: Sequence[Hit]) -> None:
    """Half from the whole passage, half from its nearest sentence: a page of notes speaks of many things."""
    vectors = sentence_vectors(index, meaning.space, [hit.passage.id for hit in hits])
    for hit in hits:
        if hit.passage.id in vectors:
            likeness = meaning.likeness(vectors[hit.passage.id])
            hit.closeness = float(likeness[0] + likeness[1:].max()) / 2


def weighted(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return float(sum(weight * signals.get(name, 0.0) for name, weight in weights.items()))


def _similar_terms(query: Query, passages: Sequence[StoredPassage]) -> dict[str, np.ndarray]:
    """For each term like a word of the question, how like each: this catches typing slips and cognates."""
    found = {
        term for passage in passages for terms in (passage.heading_terms, *passage.sentence_terms) for term in terms
    }
    long_words = [term for term in found if len(term) >= 4 and not term.isdigit()]
    similar: dict[str, np.ndarray] = {}
    for position, word in enumerate(query.words):
        for own in word.terms:
            alike = [(own, 1.0, 0)]
            if len(own) >= 4:
                alike += process.extract(
                    own, long_words, scorer=Indel.normalized_similarity, score_cutoff=_LEAST_LIKENESS, limit=None
                )
            for term, likeness, _ in alike:
                if term[0] == own[0]:
                    row = similar.setdefault(term, np.zeros(len(query.words)))
                    row[position] = max(row[position], likeness**3)
    return similar


def _hit(
    query: Query,
    passage: StoredPassage,
    similar: Mapping[str, np.ndarray],
    meaning: Meaning | None,
    vectors: np.ndarray | None,
    of_its_document: Collection[str],
) -> Hit:
    weights = np.array([word.weight for word in query.words])
    shares = weights / max(weights.sum(), 1e-9)
    lines = [passage.heading_terms, *passage.sentence_terms]
    present, counts = np.zeros((len(lines), len(shares))), np.zeros(len(shares))
    pairs = np.zeros(max(0, len(shares) - 1))
    for line, terms in enumerate(lines):
        found = [(at, similar[term]) for at, term in enumerate(terms) if term in similar]
        for _, row in found:
            np.maximum(present[line], row, out=present[line])
            counts += row
        for (at, row), (next_at, next_row) in pairwise(found):
            if next_at - at <= 2:
                pairs = np.maximum(pairs, np.maximum(row[:-1] * next_row[1:], row[1:] * next_row[:-1]))
    inherited = np.array([word.text in of_its_document for word in query.words], dtype=float)
    present[0], counts = np.maximum(present[0], inherited), np.maximum(counts, inherited)
    heading, matches = present[0], present[1:].copy()
    for sentence, span in enumerate(passage.chunk.spans):
        if span.lead is not None:
            matches[sentence] = np.maximum(matches[sentence], present[1 + span.lead])
    length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * sum(map(len, lines)) / _USUAL_TERMS
    anywhere = present.max(axis=0)
    signals = {
        "bm25": shares @ (anywhere * counts / (counts + _SATURATION * length)),
        "words_in_passage": shares @ anywhere,
        "words_in_sentence": (np.maximum(matches, heading) @ shares).max(),
        "word_pairs": (shares[:-1] + shares[1:]) @ pairs / 2,
    }
    likeness = None
    if meaning and vectors is not None:
        likeness = np.maximum(meaning.likeness(vectors[1:]), meaning.likeness(vectors[1:] + vectors[0]))
        signals["meaning_of_sentence"] = likeness.max()
        signals["meaning_of_passage"] = meaning.likeness(vectors.sum(axis=0, keepdims=True))[0]
    return Hit(passage, {name: float(value) for name, value in signals.items()}, matches, likeness)
