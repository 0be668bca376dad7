"""Whether the documents speak of what a question asks, judged from its best passage with no model."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from aiguillage.knowledge.query import Query
from aiguillage.knowledge.ranking import Hit, weighted
from aiguillage.knowledge.words import stem, terms_of
from aiguillage.text import fold

# Logistic regressions on a theme's own questions against off-topic ones; benchmarks/retrieval_fit.py fits them.
EVIDENCE_WEIGHTS = {
    "bias": -5.1,
    "words_in_passage": 4.3,
    "word_pairs": 4.6,
    "meaning_of_sentence": 9.7,
    "meaning_of_passage": 4.2,
    "other_language": -0.2,
    "theme_size": -1.3,
}
KEYWORD_EVIDENCE_WEIGHTS = {"bias": -1.9, "words_in_passage": 6.4, "theme_size": -0.3}
RELEVANT = 0.5
# Between the two, the passages are worth showing to the model, but are no reason to choose the documents' track.
HOPELESS = 0.1
# From here on, a noun that no document holds is more likely a synonym than a missing subject.
SURE = 0.9
_NOUN = re.compile(
    r"\b(?:(?:le|la|les|une?|des?|du|vos|votre|the|an?|your) +|[ld]['’])([^\W\d_]{4,})(?= *(\w*))", re.IGNORECASE
)
_PRICE_NOUN = re.compile(r"(?:prix|cout|tarif|frais|montant|total|price|cost|fee|rate|charge|amount)s?")


@dataclass(frozen=True)
class Evidence:
    relevant: bool
    score: float
    """From 0 to 1."""
    reason: str
    source: str = ""


def evidence_signals(query: Query, best: Hit) -> dict[str, float]:
    return best.signals | {
        "bias": 1.0,
        "other_language": float(query.language not in (None, best.passage.language)),
        # The best of n chance matches grows like this.
        "theme_size": math.sqrt(math.log(query.passages)),
    }


def weigh_evidence(query: Query, hits: Sequence[Hit]) -> Evidence:
    if not hits:
        return Evidence(False, 0.0, "no passage matches the question")
    best = hits[0]
    weights = KEYWORD_EVIDENCE_WEIGHTS if best.likeness is None else EVIDENCE_WEIGHTS
    score = 1 / (1 + math.exp(-weighted(evidence_signals(query, best), weights)))
    found = f"{best.passage.file.source} has {best.signals['words_in_passage']:.0%} of the question's words"
    if best.likeness is not None:
        found += f" and a sentence {best.signals['meaning_of_sentence']:.2f} alike in meaning"
    relevant = score >= RELEVANT
    return Evidence(relevant, round(score, 3), found if relevant else f"at best, {found}", best.passage.file.source)


def unknown_nouns(query: Query, best: Hit, evidence: Evidence) -> list[str]:
    """The things asked about that no document names. Across languages, every word would be one."""
    language, sure = best.passage.language, evidence.score >= SURE
    # Any list of prices looks like sure evidence for the price of anything.
    if (sure and not query.asks_price) or query.language != language:
        return []
    absent = {term for word in query.words if not word.frequency for term in word.terms}
    # Right before another telling word, it may be an adjective: "a big service".
    nouns = (noun for noun, following in _NOUN.findall(query.text) if not (sure and terms_of(following, language)))
    return [noun for noun in nouns if stem(fold(noun), language) in absent and not _PRICE_NOUN.fullmatch(fold(noun))]
