"""A question as the index sees it: each word, the terms that stand for it, and how telling it is."""

import math
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from aiguillage.knowledge.index import Index
from aiguillage.knowledge.words import language_of, stem, subject_words
from aiguillage.text import Language

MOST_WORDS = 32
_MOST_CHARACTERS = 2000
# In a theme of three passages every word looks common. Counting as if there were this many more keeps weights sane.
_IMAGINED_PASSAGES = 30
# A shorter word that is one letter away from another is as often a different word.
_SHORTEST_MISSPELLING = 6


@dataclass(frozen=True)
class Word:
    terms: tuple[str, ...]
    """Its French and English stems, and the nearest known term when neither is in the index."""
    frequency: int
    weight: float


@dataclass(frozen=True)
class Query:
    text: str
    language: Language | None
    words: list[Word]
    passages: int
    """How many the index holds."""

    @property
    def search_terms(self) -> list[str]:
        """Words found in a large share of the passages cost most of a search's time, and choose nothing."""
        known = sorted((word for word in self.words if word.frequency), key=lambda word: word.frequency)
        telling = [word for word in known if word.frequency <= max(2000, self.passages // 10)]
        return [term for word in telling or known[:2] for term in word.terms]


def shortened(question: str) -> str:
    """A very long message has its question at the start or the end."""
    half = _MOST_CHARACTERS // 2
    return question if len(question) <= _MOST_CHARACTERS else f"{question[:half]} {question[-half:]}"


def parse_query(index: Index, text: str) -> Query:
    passages = index.passage_count()
    stems = list(dict.fromkeys(tuple(sorted({stem(word, "fr"), stem(word, "en")})) for word in subject_words(text)))
    if len(stems) > MOST_WORDS:
        stems = stems[: MOST_WORDS // 2] + stems[-MOST_WORDS // 2 :]
    return Query(text, language_of(text), [_word(index, terms, passages) for terms in stems], passages)


def _word(index: Index, terms: tuple[str, ...], passages: int) -> Word:
    frequency = min(passages, sum(map(index.frequency, terms)))
    shortest = min(terms, key=len)
    if not frequency and len(shortest) >= _SHORTEST_MISSPELLING and not shortest.isdigit():
        known = index.terms_starting(shortest[:3])
        if nearest := process.extractOne(shortest, list(known), scorer=OSA.normalized_similarity, score_cutoff=0.8):
            terms, frequency = (*terms, nearest[0]), known[nearest[0]]
    return Word(terms, frequency, math.log((passages + _IMAGINED_PASSAGES) / (max(frequency, 1) + 0.5)))
