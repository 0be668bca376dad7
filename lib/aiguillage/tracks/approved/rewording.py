"""Whether the words by which two questions differ leave their meaning as it was. A fitted score, with no model call."""

from aiguillage.models.embedder import Embedder
from aiguillage.tracks.approved.word_pairs import Words, without

# A logistic regression on other wordings against near misses; `benchmarks/teaching.py WORK fit` fits it.
WEIGHTS = {
    "bias": 2.2,
    "brought": -2.8,
    "brought_by_second": -14.4,
    "lost": -3.3,
    "nearer_without_added": -13.5,
    "nearer_without_dropped": -16.7,
}


def signals(old: str, new: str, dropped: Words, added: Words, first: Embedder, second: Embedder) -> dict[str, float]:
    """Measures how two questions differ, each signal by the one word that matters most."""
    return {
        "bias": 1.0,
        "brought": _own_meaning(added, new, old, first),
        "brought_by_second": _own_meaning(added, new, old, second),
        "lost": _own_meaning(dropped, old, new, first),
        "nearer_without_added": _nearer_without(added, new, old, second),
        "nearer_without_dropped": _nearer_without(dropped, old, new, second),
    }


def odds_of_a_rewording(found: dict[str, float]) -> float:
    """Gives the logarithm of the odds that the two questions ask the same."""
    return sum(weight * found[name] for name, weight in WEIGHTS.items())


def _own_meaning(words: Words, own: str, other: str, embedder: Embedder) -> float:
    """Measures how much nearer a word is to its own question than to the other. A synonym's meaning is in both."""
    ours, theirs, *alone = embedder.embed([own, other, *(word.typed for word in words)])
    return max((float(vector @ (ours - theirs)) for vector in alone), default=0.0)


def _nearer_without(words: Words, own: str, other: str, embedder: Embedder) -> float:
    ours, theirs, *less = embedder.embed([own, other, *map(without, words)])
    return max((float((vector - ours) @ theirs) for vector in less), default=0.0)
