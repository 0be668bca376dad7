"""A Llama, SmolLM3 or Qwen3 decoder as a stateful OpenVINO graph, in the shape that GenAI expects."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from aiguillage.models.builtin.architectures import heads_of, rope_settings
from aiguillage.models.runtime import Node, floats, integers, op, ov, parameter, scalar

_TO_THE_END = 2**63 - 1
_HIDDEN = -65504


class Decoder:
    """`weights` gives the node of a tensor by its name in the safetensors, or None if the model has no such tensor."""

    def __init__(self, config: dict[str, Any], weights: Callable[[str], Node]) -> None:
        self.config, self.weights = config, weights
        self.heads, self.shared_heads, self.width = heads_of(config)
        self.tokens, self.mask, self.positions = (
            parameter(name, 2) for name in ("input_ids", "attention_mask", "position_ids")
        )
        self.beams = parameter("beam_idx", 1, np.int32)
        self.states: list[Node] = []
        turns = floats(np.tile(rotary_frequencies(config, self.width), 2)[None, None])
        angles = op.multiply(op.unsqueeze(op.convert(self.positions, np.float32), integers(2)), turns)
        self.cosines, self.sines = (op.unsqueeze(wave(angles), integers(1)) for wave in (op.cos, op.sin))
        length = op.gather(op.shape_of(self.mask), scalar(1), scalar(0))
        places = op.range(scalar(0), length, scalar(1), "i64")
        is_earlier = op.less_equal(places, op.unsqueeze(self.positions, integers(1, 3)))
        self.causal = op.select(is_earlier, floats(0), floats(_HIDDEN))

    def model(self) -> Any:
        vocabulary = self.weights("model.embed_tokens.weight")
        stream = op.gather(vocabulary, op.convert(self.tokens, np.int32), op.constant(np.int32(0)))
        for layer in range(self.config["num_hidden_layers"]):
            at = f"model.layers.{layer}"
            stream = op.add(stream, self._attention(self._norm(stream, f"{at}.input_layernorm"), layer))
            stream = op.add(stream, self._perceptron(self._norm(stream, f"{at}.post_attention_layernorm"), f"{at}.mlp"))
        output = None if self.config.get("tie_word_embeddings") else self.weights("lm_head.weight")
        logits = op.matmul(self._norm(stream, "model.norm"), vocabulary if output is None else output, False, True)
        logits.output(0).set_names({"logits"})
        return ov.Model([op.result(logits)], self.states, [self.tokens, self.mask, self.positions, self.beams])

    def _attention(self, stream: Node, layer: int) -> Node:
        at = f"model.layers.{layer}.self_attn"

        def split(letter: str, heads: int) -> Node:
            part = op.reshape(self._linear(stream, f"{at}.{letter}_proj"), integers(0, 0, heads, self.width), True)
            if self.weights(f"{at}.{letter}_norm.weight") is not None:
                part = self._norm(part, f"{at}.{letter}_norm")
            return op.transpose(part, integers(0, 2, 1, 3))

        query, key, value = split("q", self.heads), split("k", self.shared_heads), split("v", self.shared_heads)
        # Despite its name, SmolLM3's list has 1 for the layers that do rotate.
        if (rotating := self.config.get("no_rope_layers")) is None or rotating[layer]:
            query, key = self._rotated(query), self._rotated(key)
        key, value = self._with_past(key, f"{layer}.key"), self._with_past(value, f"{layer}.value")
        mixed = op.scaled_dot_product_attention(query, key, value, self.causal, floats(self.width**-0.5))
        joined = op.reshape(op.transpose(mixed, integers(0, 2, 1, 3)), integers(0, 0, self.heads * self.width), True)
        return self._linear(joined, f"{at}.o_proj")

    def _perceptron(self, stream: Node, at: str) -> Node:
        gated = op.multiply(op.swish(self._linear(stream, f"{at}.gate_proj")), self._linear(stream, f"{at}.up_proj"))
        return self._linear(gated, f"{at}.down_proj")

    def _linear(self, stream: Node, name: str) -> Node:
        product, bias = op.matmul(stream, self.weights(f"{name}.weight"), False, True), self.weights(f"{name}.bias")
        return product if bias is None else op.add(product, bias)

    def _norm(self, stream: Node, name: str) -> Node:
        mean = op.reduce_mean(op.power(stream, floats([[[2]]])), integers(-1), True)
        inverse = op.divide(floats([[[1]]]), op.sqrt(op.add(mean, floats([[[self.config["rms_norm_eps"]]]]))))
        return op.multiply(self.weights(f"{name}.weight"), op.multiply(stream, inverse))

    def _rotated(self, heads: Node) -> Node:
        halves = ((0, self.width // 2), (self.width // 2, _TO_THE_END))
        first, second = (op.slice(heads, integers(a), integers(b), integers(1), integers(3)) for a, b in halves)
        turned = op.concat([op.multiply(second, floats([[[[-1]]]])), first], -1)
        return op.add(op.multiply(heads, self.cosines), op.multiply(turned, self.sines))

    def _with_past(self, new: Node, name: str) -> Node:
        """Gives the keys or values of every token so far, repeated for each head that shares them."""
        about = ov.op.util.VariableInfo()
        about.data_shape, about.data_type = ov.PartialShape([-1, self.shared_heads, -1, self.width]), ov.Type.f32
        about.variable_id = f"past_key_values.{name}present.{name}"
        state = ov.op.util.Variable(about)
        batch = op.gather(op.shape_of(self.tokens), integers(0), scalar(0))
        empty = op.broadcast(floats(0), op.concat([batch, integers(self.shared_heads, 0, self.width)], 0))
        every = op.concat([op.gather(op.read_value(empty, state), self.beams, scalar(0)), new], -2)
        self.states.append(op.assign(every, state))
        copies = integers(1, 1, self.heads // self.shared_heads, 1, 1)
        repeated = op.broadcast(op.unsqueeze(every, scalar(2)), copies, broadcast_spec="BIDIRECTIONAL")
        return op.reshape(repeated, integers(0, self.heads, -1, self.width), True)


def rotary_frequencies(config: dict[str, Any], width: int) -> np.ndarray:
    rope = {"rope_theta": config.get("rope_theta", 10_000), **rope_settings(config)}
    frequencies = 1 / rope["rope_theta"] ** (np.arange(0, width, 2) / width)
    if rope.get("rope_type") != "llama3":
        return frequencies
    # Llama 3 slows the waves that are long beside its training context, keeps the short ones, and blends between.
    turns = rope["original_max_position_embeddings"] * frequencies / (2 * math.pi)
    kept = np.clip((turns - rope["low_freq_factor"]) / (rope["high_freq_factor"] - rope["low_freq_factor"]), 0, 1)
    return frequencies * (kept + (1 - kept) / rope["factor"])
