"""Whether the documents speak of what a question asks, judged from its best passage with no model."""

import math
from collections.abc import Sequence

from aiguillage.documents.query import Query
from aiguillage.documents.ranking import Hit, weighted
from aiguillage.messages import msg
from aiguillage.runs.context import Evidence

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
HOPELESS = 0.03


def evidence_signals(query: Query, best: Hit) -> dict[str, float]:
    return best.signals | {
        "bias": 1.0,
        "other_language": float(query.language not in (None, best.passage.language)),
        # The best of n chance matches grows like this.
        "theme_size": math.sqrt(math.log(query.passages)),
    }


def weigh_evidence(query: Query, hits: Sequence[Hit]) -> Evidence:
    if not hits:
        return Evidence(False, 0.0, msg("no passage matches the question"))
    best = hits[0]
    weights = KEYWORD_EVIDENCE_WEIGHTS if best.likeness is None else EVIDENCE_WEIGHTS
    score = 1 / (1 + math.exp(-weighted(evidence_signals(query, best), weights)))
    found = msg(
        "{source} has {signals} of the question's words",
        source=best.passage.file.source,
        signals=f"{best.signals['words_in_passage']:.0%}",
    )
    if best.likeness is not None:
        found += msg(" and a sentence {signals} alike in meaning", signals=f"{best.signals['meaning_of_sentence']:.2f}")
    relevant = score >= RELEVANT
    return Evidence(
        relevant, round(score, 3), found if relevant else msg("at best, {found}", found=found), best.passage.file.source
    )
