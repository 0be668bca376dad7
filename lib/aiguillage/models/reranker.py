"""A cross-encoder: it reads a question and a passage together, and scores how well one answers the other."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from aiguillage.language.text import well_formed
from aiguillage.models.embedder import load_once
from aiguillage.models.encoder import Encoder
from aiguillage.models.names import HUB_PREFIX

DEFAULT_RERANKER = f"{HUB_PREFIX}cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_MOST_TOKENS = 384


class Reranker(Protocol):
    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """For each text, the log of the odds that it answers the question."""


def load_reranker(name: str | None = None) -> Reranker:
    return load_once(name or DEFAULT_RERANKER, "rerankers", CrossEncoder)


class CrossEncoder:
    def __init__(self, name: str, folder: Path) -> None:
        self._encoder = Encoder(folder, _MOST_TOKENS)

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        pairs = [self._encoder.tokenizer.encode(well_formed(question), well_formed(text)).ids for text in texts]
        scores, head = [0.0] * len(texts), self._encoder.head
        for row, states in self._encoder.states(pairs):
            hidden = np.tanh(states[0] @ head["dense.weight"].T + head["dense.bias"])
            scores[row] = float((hidden @ head["out_proj.weight"].T + head["out_proj.bias"])[0])
        return scores
