"""Which plan's examples a question resembles: kernel ridge regression over its nearest examples.

A softmax must share out a probability of 1, so with two plans it is sure of one of them whatever is asked. These
scores have no such constraint: near 1 on an example, they fall to 0 away from all examples, for 2 plans as for 150.
Solving for the nearest examples at each question leaves no long training to do when a plan changes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aiguillage.models.embedder import Embedder
from aiguillage.routing.example_index import ExampleIndex

# Chosen on held-out training data: see docs/benchmarks/routing.md.
_NEIGHBOURS = 100
_RIDGE = 0.1
_THRESHOLD_FOR_ONE_EXAMPLE = 0.09
_THRESHOLD_GROWTH = 0.24
_SPELLING_ONLY_FACTOR = 1.4
_TIE = 0.98

_SHOWN = 5
_MOST_CHARACTERS = 1000


@dataclass(frozen=True)
class Guess:
    scores: dict[str, float]
    """The nearest plans, best first."""
    threshold: float
    """What the best plan must reach."""

    @property
    def plan(self) -> str | None:
        """None when the classifier abstains."""
        best, second, *_ = [*self.scores.values(), 0.0, 0.0]
        return next(iter(self.scores)) if best >= self.threshold and second < _TIE * best else None


class Classifier:
    def __init__(
        self,
        examples: Mapping[str, Sequence[str]],
        counter_examples: Sequence[str],
        embedder: Embedder | None,
        cache_dir: Path,
    ) -> None:
        """Without an embedder, spelling alone decides. A counter-example lowers every score around it."""
        self.embedder = embedder
        self._plans = list(examples)
        self._sizes = [len(texts) for texts in examples.values()]
        self._labels = np.repeat(np.arange(len(examples) + 1), [*self._sizes, len(counter_examples)])
        texts = [text for group in (*examples.values(), counter_examples) for text in group]
        path = cache_dir / ("examples.npz" if embedder else "examples-spelling.npz")
        self._index = ExampleIndex.cached(path, texts, embedder)

    def guess(self, question: str) -> Guess:
        text, index = question[:_MOST_CHARACTERS], self._index
        meaning = self.embedder.embed([text])[0] if self.embedder else np.zeros(0, np.float32)
        likeness = self._kernel(index.meanings @ meaning, index.spelling_similarity(text))
        near = np.argpartition(-likeness, min(_NEIGHBOURS, len(likeness)) - 1)[:_NEIGHBOURS]
        among = self._kernel(index.meanings[near] @ index.meanings[near].T, index.spelling_similarities(near))
        weights = np.linalg.solve(among + _RIDGE * np.eye(len(near)), likeness[near])
        scores = np.bincount(self._labels[near], weights, len(self._plans) + 1)[:-1]
        best = np.argsort(-scores)[:_SHOWN]
        shown = {self._plans[label]: round(min(float(scores[label]), 1.0), 3) for label in best if scores[label] > 0}
        return Guess(shown, self._threshold(self._sizes[best[0]]))

    def _kernel(self, meaning: np.ndarray, spelling: np.ndarray) -> np.ndarray:
        return ((np.maximum(meaning, 0) + spelling) / 2) ** 2 if self.embedder else spelling

    def _threshold(self, examples: int) -> float:
        """More examples raise a plan's score for foreign questions too, so it must clear a higher bar."""
        threshold = _THRESHOLD_FOR_ONE_EXAMPLE * min(max(examples, 3), _NEIGHBOURS) ** _THRESHOLD_GROWTH
        return round(threshold if self.embedder else threshold * _SPELLING_ONLY_FACTOR, 3)
