"""Whether the documents speak of what a question asks, judged from its best passage with no model."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from aiguillage.documents.query import Query
from aiguillage.documents.ranking import Hit, weighted
from aiguillage.language.prices import is_price_word
from aiguillage.language.questions import asks_who, asks_who_is
from aiguillage.language.terms import stem, terms_of
from aiguillage.language.text import fold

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
# Across languages, a sentence this alike may well give the price asked, in words that were not matched.
_SAME_THING = 0.6
# A longer question has enough other words to find its sentence, and one that is missing is often a synonym.
_WORDS_IN_A_POST = 3
_NOUN = re.compile(
    r"\b(?:(?:le|la|les|une?|des?|du|vos|votre|en|the|an?|your) +|[ld]['’])([^\W\d_]{4,})(?= *(\w*))", re.IGNORECASE
)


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
    """The things asked about that no document names."""
    language, sure = best.passage.language, evidence.score >= SURE
    # Any list of prices looks like sure evidence for the price of anything, and a list of staff for any post.
    of_a_list = query.asks_price or (asks_who(query.text) and len(query.words) <= _WORDS_IN_A_POST)
    if query.language != language:
        names_a_post = asks_who_is(query.text) and not sure
        return _unknown_subject(query, best, in_part=names_a_post) if query.language and of_a_list else []
    if sure and not of_a_list:
        return []
    absent = {term for word in query.words if not word.frequency for term in word.terms}

    def may_be_an_adjective(following: str) -> bool:
        return sure and bool(terms_of(following, language)) and not is_price_word(following)  # "a big service"

    nouns = (noun for noun, following in _NOUN.findall(query.text) if not may_be_an_adjective(following))
    return [noun for noun in nouns if stem(fold(noun), language) in absent and not is_price_word(noun)]


def _unknown_subject(query: Query, best: Hit, *, in_part: bool) -> list[str]:
    """Across languages many words go unmatched, so no sentence may be close in meaning either.

    Nor may any word be matched, unless `in_part`: of "the club's treasurer", the club says nothing.
    """
    subject = [word for word in query.words if word.text.isalpha() and not is_price_word(word.text)]
    unmatched = {word.text for word in subject if not word.frequency}
    if best.likeness is None or best.likeness.max() >= _SAME_THING or not (in_part or len(unmatched) == len(subject)):
        return []
    typed = [word for word in re.findall(r"\w+", query.text) if fold(word) in unmatched]
    return [" ".join(typed)] if typed else []
