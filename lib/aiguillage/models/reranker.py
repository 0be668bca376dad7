"""A cross-encoder: it reads a question and a passage together, and scores how well one answers the other."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from aiguillage.errors import ModelError
from aiguillage.language.text import well_formed
from aiguillage.models.embedder import HUB_PREFIX, load_once

DEFAULT_RERANKER = f"{HUB_PREFIX}cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_MOST_TOKENS = 384
_BATCH = 4


class Reranker(Protocol):
    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """For each text, the log of the odds that it answers the question."""


def load_reranker(name: str | None = None) -> Reranker:
    return load_once(name or DEFAULT_RERANKER, "rerankers", CrossEncoder)


class CrossEncoder:
    """On CTranslate2, in 8-bit integers."""

    def __init__(self, name: str, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        try:
            self._head = dict(np.load(folder / "head.npz"))
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._encoder = ctranslate2.Encoder(str(folder), device="cpu", compute_type="auto")
        except Exception as error:  # tokenizers raises bare Exceptions
            raise ModelError(f"The reranker {name} in {folder} is damaged ({error}). Delete that folder.") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        tokens = [self._tokenizer.encode(well_formed(question), well_formed(text)).ids for text in texts]
        scores, head = np.zeros(len(texts)), self._head
        # A batch costs as much as if each text were its longest, so like lengths go together.
        by_length = sorted(range(len(texts)), key=lambda row: len(tokens[row]))
        for start in range(0, len(texts), _BATCH):
            rows = by_length[start : start + _BATCH]
            first = np.asarray(self._encoder.forward_batch([tokens[row] for row in rows]).last_hidden_state)[:, 0]
            hidden = np.tanh(first @ head["dense.weight"].T + head["dense.bias"])
            scores[rows] = (hidden @ head["out_proj.weight"].T + head["out_proj.bias"])[:, 0]
        return scores.tolist()
