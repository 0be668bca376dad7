"""Whether the documents speak of what a question asks, judged from its best passage with no model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from aiguillage.knowledge.query import Query
from aiguillage.knowledge.ranking import Hit, weighted

WEIGHTS = {"bias": -5.0, "words_in_passage": 5.0, "meaning_of_sentence": 6.0}
KEYWORD_WEIGHTS = {"bias": -3.0, "words_in_passage": 7.0}
RELEVANT = 0.5
# Between the two, the passages are worth showing to the model, but are no reason to choose the documents' track.
HOPELESS = 0.08


@dataclass(frozen=True)
class Evidence:
    relevant: bool
    score: float
    """From 0 to 1."""
    reason: str
    source: str = ""


def weigh_evidence(query: Query, hits: Sequence[Hit]) -> Evidence:
    if not hits:
        return Evidence(False, 0.0, "no passage matches the question")
    best = hits[0]
    weights = KEYWORD_WEIGHTS if best.likeness is None else WEIGHTS
    score = 1 / (1 + math.exp(-weighted({"bias": 1.0, **best.signals}, weights)))
    found = f"{best.passage.file.source} has {best.signals['words_in_passage']:.0%} of the question's words"
    if best.likeness is not None:
        found += f" and a sentence {best.signals['meaning_of_sentence']:.2f} alike in meaning"
    relevant = score >= RELEVANT
    return Evidence(relevant, round(score, 3), found if relevant else f"at best, {found}", best.passage.file.source)
