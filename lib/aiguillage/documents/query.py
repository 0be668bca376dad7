"""A question as the index sees it: each word, the terms that stand for it, and how telling it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from aiguillage.documents.index import Index
from aiguillage.language.terms import stem, subject_words
from aiguillage.language.text import Language, language_of

MOST_WORDS = 32
# In a theme of three passages every word looks common. Counting as if there were this many more keeps weights sane.
_IMAGINED_PASSAGES = 30
# A shorter word that is one letter away from another is as often a different word.
_SHORTEST_MISSPELLING = 6


@dataclass(frozen=True)
class Word:
    text: str
    terms: tuple[str, ...]
    """Its French and English stems, the nearest known term when neither is in the index, and its translations."""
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


def parse_query(index: Index, text: str) -> Query:
    passages = index.passage_count()
    stems = list({tuple(sorted({stem(word, "fr"), stem(word, "en")})): word for word in subject_words(text)}.items())
    if len(stems) > MOST_WORDS:
        stems = stems[: MOST_WORDS // 2] + stems[-MOST_WORDS // 2 :]
    return Query(text, language_of(text), [_word(index, word, terms, passages) for terms, word in stems], passages)


def with_words(query: Query, words: Sequence[Word]) -> Query:
    """Adds those that it lacks."""
    lacking = [word for word in words if all(word.text != own.text for own in query.words)]
    return replace(query, text=" ".join([query.text, *(it.text for it in lacking)]), words=[*query.words, *lacking])


def weighed_word(index: Index, text: str, terms: tuple[str, ...], passages: int) -> Word:
    terms = tuple(dict.fromkeys(terms))
    frequency = min(passages, sum(map(index.frequency, terms)))
    return Word(text, terms, frequency, math.log((passages + _IMAGINED_PASSAGES) / (max(frequency, 1) + 0.5)))


def _word(index: Index, text: str, terms: tuple[str, ...], passages: int) -> Word:
    word, shortest = weighed_word(index, text, terms, passages), min(terms, key=len)
    if not word.frequency and len(shortest) >= _SHORTEST_MISSPELLING and not shortest.isdigit():
        known = index.terms_starting(shortest[:3])
        if nearest := process.extractOne(shortest, list(known), scorer=OSA.normalized_similarity, score_cutoff=0.8):
            return weighed_word(index, text, (*terms, nearest[0]), passages)
    return word
