"""Runs a converted encoder on OpenVINO: texts' tokens in, the state of each token out."""

import json
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from aiguillage.errors import ModelError

GRAPH = "encoder.xml"
# Larger batches are no faster, and hold more memory.
_BATCH_TOKENS = 256


class Encoder:
    def __init__(self, folder: Path, most_tokens: int | None = None) -> None:
        from tokenizers import Tokenizer

        from aiguillage.models.runtime import eight_bit_arithmetic, ov

        try:
            self.settings = json.loads((folder / "pooling.json").read_bytes())
            self.head = dict(np.load(folder / "head.npz")) if (folder / "head.npz").exists() else {}
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            # The groups must divide the narrowest encoder's 384 dimensions.
            options = eight_bit_arithmetic(128) | {"ENABLE_CPU_PINNING": False}
            self._request = ov.Core().compile_model(folder / GRAPH, "CPU", options).create_infer_request()
        except Exception as error:  # tokenizers raises bare Exceptions
            raise ModelError(
                "The model in {folder} is damaged ({error}). Delete that folder.", folder=folder, error=error
            ) from error
        self._lock = threading.Lock()
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(self.settings["max_tokens"], most_tokens or self.settings["max_tokens"]))

    def states(self, texts: Sequence[Sequence[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """Yields each text's position and its tokens' states, in no set order."""
        # A batch costs as much as if each text were its longest, so like lengths go together.
        by_length, start = sorted(range(len(texts)), key=lambda row: -len(texts[row])), 0
        while start < len(texts):
            longest = max(1, len(texts[by_length[start]]))
            rows = by_length[start : (start := start + max(1, _BATCH_TOKENS // longest))]
            tokens, mask = np.zeros((len(rows), longest), np.int32), np.zeros((len(rows), longest), np.float32)
            for place, row in enumerate(rows):
                tokens[place, : len(texts[row])], mask[place, : len(texts[row])] = texts[row], 1
            with self._lock:
                states = self._request.infer([tokens, mask])[0]
            yield from ((row, state[: len(texts[row])]) for row, state in zip(rows, states, strict=True))
