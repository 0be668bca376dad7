"""The one way to import OpenVINO, which would otherwise report to its makers, and the pieces of our graphs."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

# An import of a module set to None fails, and OpenVINO then does without it.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402, F401 - for those who import it from here
import openvino.opset13 as op  # noqa: E402

_ROWS_AT_ONCE = 2048
Node = Any
Quantised = dict[str, np.ndarray]


def eight_bit_arithmetic(group: int) -> dict[str, Any]:
    """Gives the options that round activations to 8 bits, in groups: faster than bfloat16, and on more processors."""
    return {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": group}


def genai() -> Any:
    """Gives OpenVINO GenAI, which only the engine's process needs."""
    import openvino_genai

    return openvino_genai


def integers(*values: int) -> Node:
    return op.constant(np.array(values, np.int64))


def scalar(value: int) -> Node:
    return op.constant(np.array(value, np.int64))


def floats(values: Any) -> Node:
    return op.constant(np.asarray(values, np.float32))


def parameter(name: str, rank: int, kind: Callable[..., Any] = np.int64) -> Node:
    node = op.parameter([-1] * rank, kind, name=name)
    node.output(0).set_names({name})
    return node


def quantised(matrix: np.ndarray) -> Quantised:
    """Gives a matrix in 8 bits, each row with its own scale and zero."""
    parts = []
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        rows = matrix[start : start + _ROWS_AT_ONCE].astype(np.float32)
        low, high = np.minimum(rows.min(1, keepdims=True), 0), np.maximum(rows.max(1, keepdims=True), 0)
        scale = np.maximum((high - low) / 255, 1e-7).astype(np.float16)
        zero = np.clip(np.rint(-low / scale), 0, 255)
        levels = np.clip(np.rint(rows / scale.astype(np.float32)) + zero, 0, 255)
        parts.append((levels.astype(np.uint8), zero.astype(np.uint8), scale))
    return dict(zip(("levels", "zero", "scale"), map(np.concatenate, zip(*parts, strict=True)), strict=True))


def widened(matrix: Quantised) -> Node:
    """Gives the matrix in floats, by the very steps that OpenVINO recognises and keeps in 8 bits."""
    levels, zero = (
        op.convert(op.constant(matrix[part], shared_memory=True), np.float16) for part in ("levels", "zero")
    )
    return op.convert(op.multiply(op.subtract(levels, zero), op.constant(matrix["scale"])), np.float32)
