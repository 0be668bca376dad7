"""A BERT or XLM-RoBERTa encoder as an OpenVINO graph, with its matrices in 8 bits."""

from collections.abc import Callable
from typing import Any

import numpy as np

from aiguillage.models.runtime import Node, Quantised, floats, integers, op, ov, parameter, quantised, scalar, widened

_HIDDEN = -1e4


class EncoderGraph:
    """`tensor` gives a tensor by its name. `first_position` is that of a text's first token."""

    def __init__(self, config: dict[str, Any], tensor: Callable[[str], np.ndarray], first_position: int) -> None:
        self.config, self.tensor, self.first_position = config, tensor, first_position
        self._kept: list[Quantised] = []  # the graph only points to them

    def model(self) -> Any:
        """Gives the graph from `tokens` and their `mask`, 0 for padding, to the state of each token."""
        tokens, mask = parameter("tokens", 2, np.int32), parameter("mask", 2, np.float32)
        hidden = op.unsqueeze(op.multiply(op.subtract(floats(1), mask), floats(_HIDDEN)), integers(1, 2))
        # Every token is of type 0, so that type's vector is added to the positions once and for all.
        positions = self.tensor("embeddings.position_embeddings.weight")[self.first_position :].astype(np.float32)
        positions += self.tensor("embeddings.token_type_embeddings.weight")[0].astype(np.float32)
        length = op.gather(op.shape_of(tokens), integers(1), scalar(0))
        placed = op.slice(floats(positions), integers(0), length, integers(1), integers(0))
        words = op.gather(self._matrix(self.tensor("embeddings.word_embeddings.weight")), tokens, scalar(0))
        stream = self._norm(op.add(words, placed), "embeddings")
        for layer in range(self.config["num_hidden_layers"]):
            at = f"encoder.layer.{layer}"
            stream = self._output(
                stream, self._attention(stream, hidden, f"{at}.attention.self"), f"{at}.attention.output"
            )
            stream = self._output(
                stream, op.gelu(self._linear(stream, f"{at}.intermediate.dense"), "erf"), f"{at}.output"
            )
        return ov.Model([op.result(stream)], [tokens, mask])

    def _attention(self, stream: Node, hidden: Node, at: str) -> Node:
        by_head, order = integers(0, 0, self.config["num_attention_heads"], -1), integers(0, 2, 1, 3)
        query, key, value = (
            op.transpose(op.reshape(self._linear(stream, f"{at}.{part}"), by_head, True), order)
            for part in ("query", "key", "value")
        )
        mixed = op.scaled_dot_product_attention(query, key, value, hidden)
        return op.reshape(op.transpose(mixed, order), integers(0, 0, self.config["hidden_size"]), True)

    def _output(self, stream: Node, found: Node, at: str) -> Node:
        return self._norm(op.add(self._linear(found, f"{at}.dense"), stream), at)

    def _linear(self, stream: Node, name: str) -> Node:
        product = op.matmul(stream, self._matrix(self.tensor(f"{name}.weight")), False, True)
        return op.add(product, self._vector(f"{name}.bias"))

    def _norm(self, stream: Node, at: str) -> Node:
        centred = op.mvn(stream, integers(2), True, self.config["layer_norm_eps"], "inside_sqrt")
        return op.add(
            op.multiply(centred, self._vector(f"{at}.LayerNorm.weight")), self._vector(f"{at}.LayerNorm.bias")
        )

    def _vector(self, name: str) -> Node:
        return floats(self.tensor(name)[None, None])

    def _matrix(self, weights: np.ndarray) -> Node:
        self._kept.append(quantised(weights))
        return widened(self._kept[-1])
