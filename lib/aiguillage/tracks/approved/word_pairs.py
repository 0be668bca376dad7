"""Which word of one question stands for which of another: by its spelling, or else by its meaning."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from rapidfuzz.distance import OSA

from aiguillage.language.calendar_words import WEEKDAYS
from aiguillage.language.terms import stem
from aiguillage.language.text import Language, fold
from aiguillage.language.words import singular
from aiguillage.models.embedder import LocalEmbedder
from aiguillage.tables.meanings import meanings_of
from aiguillage.tables.wording import meaning

# Least likeness of two words where they stand. Within a language, things of one kind ("ventes", "achats") come as
# close as synonyms do, so far more is asked. Both were chosen on benchmarks/teaching/pairs.yaml.
SYNONYM, TRANSLATION = 0.8, 0.53
# Taken alone, too, two synonyms have something in common.
_RELATED = 0.1
# Each word's state holds much of its sentence's, which would make all the words of two near questions alike.
_SENTENCE_SHARE = 0.7
_SAME_ROLE = 0.4
_CLEARLY_NEARER = 0.03
_SHORTEST_WITH_A_SLIP = 8


@dataclass(frozen=True, eq=False)
class Word:
    typed: str
    language: Language
    is_name: bool
    sentence: str

    @cached_property
    def plain(self) -> str:
        return fold(self.typed)

    @cached_property
    def weekday(self) -> int | None:
        return WEEKDAYS.get(singular(self.plain))

    @cached_property
    def forms(self) -> set[object]:
        bare = singular(self.plain)
        return {self.weekday or bare, meaning(bare), *([] if self.is_name else [stem(self.plain, self.language)])}


Words = list[Word]


def are_spelt_alike(one: Word, other: Word) -> bool:
    if one.forms & other.forms:
        return True
    short, long = sorted((one.plain, other.plain), key=len)
    if len(short) > 3 and short.endswith("o") and long.startswith(short) and one.language == "fr":  # "conso"
        return True
    may_slip = min(len(one.plain), len(other.plain)) >= _SHORTEST_WITH_A_SLIP and not (one.is_name or other.is_name)
    return may_slip and one.plain[:2] == other.plain[:2] and OSA.distance(one.plain, other.plain) == 1


def counterpart(word: Word, among: Words, others: Words, embedder: LocalEmbedder) -> Word | None:
    """Finds the word that means the same, unless one of `others` is clearly nearer. A name or a day must be spelt."""
    among = [one for one in among if not (one.is_name or one.weekday)]
    if word.is_name or word.weekday or not among:
        return None
    likeness = {one: _in_place(word, embedder) @ _in_place(one, embedder) for one in among}
    nearest = max(among, key=likeness.__getitem__)

    def alone(other: Word) -> float:
        return _alone(word.typed, word.language, embedder) @ _alone(other.typed, other.language, embedder)

    if word.language == nearest.language and (likeness[nearest] < SYNONYM or alone(nearest) < _RELATED):
        return None
    rivals = (one for one in others if not any(are_spelt_alike(one, other) for other in among))
    is_outdone = likeness[nearest] < TRANSLATION or any(
        alone(one) > max(alone(nearest) + _CLEARLY_NEARER, TRANSLATION)
        for one in rivals
        if one.language == nearest.language
    )
    return None if is_outdone else nearest


def replaces(word: Word, lost: Words, embedder: LocalEmbedder) -> bool:
    """Tells whether a word has the role of one of these, whether or not it means the same."""
    return any(_in_place(word, embedder) @ _in_place(one, embedder) >= _SAME_ROLE for one in lost)


def weight(word: Word, embedder: LocalEmbedder) -> float:
    """Measures, from 0 to 1, how far a word's sentence moves without it."""
    found = _place(word)
    if not found or re.search(r"(?i)\bp[ae]r $", word.sentence[: found.start()]):  # "per month" moves it little
        return 1.0
    whole, less = embedder.embed([word.sentence, without(word)])
    return 1 - float(whole @ less)


def without(word: Word) -> str:
    found = _place(word)
    return word.sentence[: found.start()] + word.sentence[found.end() :].lstrip() if found else word.sentence


def _place(word: Word) -> re.Match[str] | None:
    return re.search(rf"(?<![^\W\d_]){re.escape(word.typed)}(?![^\W\d_])", word.sentence, re.IGNORECASE)


def _in_place(word: Word, embedder: LocalEmbedder) -> np.ndarray:
    (spans, states), found = _states(word.sentence, embedder), _place(word)
    own = [at for at, (start, end) in enumerate(spans) if found and start < found.end() and end > found.start()]
    if not own:  # past what the encoder reads
        return np.zeros(states.shape[1])
    vector = states[own].mean(axis=0) - _SENTENCE_SHARE * states.mean(axis=0)
    return vector / np.linalg.norm(vector)


@lru_cache(maxsize=256)
def _states(sentence: str, embedder: LocalEmbedder) -> tuple[list[tuple[int, int]], np.ndarray]:
    return embedder.token_states(sentence)


@lru_cache(maxsize=8192)
def _alone(word: str, language: Language, embedder: LocalEmbedder) -> np.ndarray:
    return meanings_of([word], language, embedder)[0]
