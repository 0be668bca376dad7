"""Choosing the sentences that the model is given: the likeliest to hold the answer, and no more than needed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aiguillage.documents.query import Query
from aiguillage.documents.ranking import Hit, weighted, word_shares
from aiguillage.language.prices import is_price_word, states_an_amount
from aiguillage.language.questions import compares
from aiguillage.language.sentences import points_back
from aiguillage.language.terms import terms_of
from aiguillage.language.text import CELL_BREAK, estimate_tokens, fold

MOST_PASSAGES = 5
# As for passages, a score is a log of odds, and benchmarks/retrieval_fit.py fits the weights.
SENTENCE_WEIGHTS = {
    "passage": 1.1,
    "words": 1.9,
    "own_words": 2.9,
    "words_before": 2.4,
    "meaning": 4.2,
    "has_asked_figure": 1.8,
    "length": 0.3,
}
# A sentence less likely than this is a distraction, even when there is room for it.
LEAST_CHANCE = 0.02
# Pointed to a sentence, a small model looks no further: it must be likelier than all the others together.
KEY_CHANCE = 0.6
_MATCHED = 0.5
_ASKS_FIGURE = re.compile(
    r"\b(?:combien|quand|date|annee|age|prix|montant|taux|pourcentage|nombre|duree|delai|heures?|horaires?|tarif"
    r"|when|how (?:many|much|long|old|far|often)|year|percent(?:age)?|price|cost|rate|number|hours|time)\b"
)
_HAS_FIGURE = re.compile(
    r"\d|\b(?:deux|trois|quatre|cinq|six|sept|huit|dix|douze|quinze|vingt|trente|cent|mille|siècle"
    r"|two|three|four|five|seven|eight|nine|ten|twelve|twenty|thirty|hundred|thousand|century)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Sentence:
    rank: int
    """Of its passage."""
    position: int
    text: str
    signals: dict[str, float]


def candidate_sentences(query: Query, hits: Sequence[Hit]) -> list[Sentence]:
    shares = word_shares(query)
    asks_figure = bool(_ASKS_FIGURE.search(fold(query.text)))
    all_embedded = all(hit.likeness is not None for hit in hits[:MOST_PASSAGES])
    found = []
    for rank, hit in enumerate(hits[:MOST_PASSAGES]):
        # A word that is in every sentence of a passage finds the passage, but not the sentence.
        own = hit.matches / np.maximum(hit.matches.sum(axis=0), 1)
        words, own_words = hit.matches @ shares, own @ shares
        for position, text in enumerate(hit.passage.chunk.sentences):
            signals = {
                "passage": hit.score - hits[0].score,
                "words": words[position] - words.max(),
                "own_words": own_words[position] - own_words.max(),
                "words_before": np.maximum(hit.matches[position - 1] - hit.matches[position], 0)
                @ shares
                * (position > 0),
                "has_asked_figure": float(asks_figure and bool(_HAS_FIGURE.search(text))),
                "length": np.log(min(max(len(text), 60), 300) / 150),
            }
            if all_embedded and hit.likeness is not None:
                signals["meaning"] = hit.likeness[position] - hit.likeness.max()
            found.append(Sentence(rank, position, text, signals))
    return found


def choose_excerpts(query: Query, hits: Sequence[Hit], budget_tokens: int) -> list[tuple[Hit, str, str]]:
    """The passages worth sending, best first: each with its chosen sentences, and the likeliest if it has it."""
    sentences = _with_amounts(query, _without_other_rows(query, hits, candidate_sentences(query, hits)))
    scores = np.array([weighted(sentence.signals, SENTENCE_WEIGHTS) for sentence in sentences])
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    chosen: dict[int, dict[int, str]] = {}
    seen: set[str] = set()
    left = budget_tokens

    def take(rank: int, position: int) -> bool:
        """Add a sentence, with its lead and its passage's heading, if they fit."""
        nonlocal left
        chunk, taken = hits[rank].passage.chunk, chosen.get(rank, {})
        texts = chunk.sentences
        new = {at: texts[at] for at in (chunk.spans[position].lead, position) if at is not None and at not in taken}
        cost = sum(estimate_tokens(text) + 1 for text in new.values()) + (
            0 if taken else estimate_tokens(chunk.heading)
        )
        if cost > left:
            return False
        chosen[rank], left = taken | new, left - cost
        return True

    order = [number for number in np.argsort(-chances, kind="stable") if chances[number] >= LEAST_CHANCE]
    for number in order or [int(chances.argmax())]:
        sentence = sentences[number]
        # Two copies of a document would otherwise fill the budget with the same words.
        in_context = f"{hits[sentence.rank].passage.chunk.heading}\n{sentence.text}"
        if in_context in seen:
            continue
        seen.add(in_context)
        if not take(sentence.rank, sentence.position) and not chosen:
            hit = hits[sentence.rank]
            room = max(budget_tokens - estimate_tokens(hit.passage.chunk.heading), budget_tokens // 2)
            return [(hit, _clipped(sentence.text, room), "")]
        if len(seen) == 1 and sentence.position and points_back(sentence.text):
            take(sentence.rank, sentence.position - 1)
    best = sentences[int(chances.argmax())]
    key = best.text if chances.max() >= KEY_CHANCE else ""
    return [
        (hits[rank], "\n".join(text for _, text in sorted(taken.items())), key if rank == best.rank else "")
        for rank, taken in chosen.items()
    ]


def _without_other_rows(query: Query, hits: Sequence[Hit], sentences: list[Sentence]) -> list[Sentence]:
    """When the question names a row of a table, the figures of its neighbours are there only to be taken by mistake."""
    if compares(query.text):
        return sentences
    asked = {term for word in query.words for term in word.terms}
    labels = {each: each.text.partition(CELL_BREAK)[0] for each in sentences if CELL_BREAK in each.text}
    rows = {row: set(terms_of(label, hits[row.rank].passage.language)) for row, label in labels.items()}
    named = {row for row, label in rows.items() if label and label <= asked and row.position}
    narrowed = {row.rank for row in named}
    kept = [each for each in sentences if each in named or each not in rows or each.rank not in narrowed]
    return _with_more_to_say(query, hits, kept, named) if named and query.asks_price else kept


def _with_more_to_say(
    query: Query, hits: Sequence[Hit], sentences: list[Sentence], rows: set[Sentence]
) -> list[Sentence]:
    """The rows, and each other sentence that has a word of the question which they and their heading lack."""
    headings = {term for row in rows for term in hits[row.rank].passage.heading_terms}
    in_rows = np.max([hits[row.rank].matches[row.position] for row in rows], axis=0)
    lacking = (in_rows < _MATCHED) & [
        not (is_price_word(word.text) or word.text.isdigit()) and headings.isdisjoint(word.terms)
        for word in query.words
    ]
    return [
        each
        for each in sentences
        if each in rows or (hits[each.rank].matches[each.position][lacking] >= _MATCHED).any()
    ]


def _with_amounts(query: Query, sentences: list[Sentence]) -> list[Sentence]:
    """A price is in a sentence that states one, provided that the two best passages have any."""
    priced = [each for each in sentences if states_an_amount(each.text)]
    return priced if query.asks_price and any(each.rank < 2 for each in priced) else sentences


def _clipped(text: str, budget_tokens: int) -> str:
    while estimate_tokens(text) > budget_tokens:
        text = text.rpartition(" ")[0] or text[:-1]
    return text
