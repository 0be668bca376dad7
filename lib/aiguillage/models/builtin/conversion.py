"""Converts a folder of safetensors for the engine. It runs in a process of its own, and prints its progress."""

import shutil
import sys
from functools import cache
from pathlib import Path

import ml_dtypes  # noqa: F401 - teaches numpy the bfloat16 that the weights are stored in
import numpy as np
from safetensors import safe_open

from aiguillage.models.builtin.graph import Decoder
from aiguillage.models.chat_template import read_settings
from aiguillage.models.runtime import Node, Quantised, floats, ov, quantised, widened

_SETTINGS = (
    "config.json",
    "generation_config.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "chat_template.json",
)


def convert(source: Path, target: Path) -> None:
    """Each matrix is kept in `target`/pieces once it is in 8 bits, so that another attempt resumes."""
    (target / "pieces").mkdir(parents=True, exist_ok=True)
    _convert_tokenizer(source, target)
    files: dict[str, Path] = {}
    for path in source.glob("*.safetensors"):
        with safe_open(path, "numpy") as stored:
            files |= dict.fromkeys(stored.keys(), path)
    mapped: list[Quantised] = []  # the graph only points to them

    @cache
    def weights(name: str) -> Node:
        if name not in files:
            return None
        with safe_open(files[name], "numpy") as stored:
            if len(stored.get_slice(name).get_shape()) == 1:
                return floats(stored.get_tensor(name)[None, None])
            if not (piece := target / "pieces" / name).exists():
                _save(quantised(stored.get_tensor(name)), piece)
        mapped.append({path.stem: np.load(path, mmap_mode="c") for path in piece.iterdir()})
        print(
            len(mapped) / sum(name.endswith(("proj.weight", "tokens.weight", "head.weight")) for name in files),
            flush=True,
        )
        return widened(mapped[-1])

    model = Decoder(read_settings(source / "config.json"), weights).model()
    ov.save_model(model, target / "openvino_model.xml", compress_to_fp16=False)
    for name in _SETTINGS:
        if (source / name).exists():
            shutil.copyfile(source / name, target / name)


def _save(matrix: Quantised, piece: Path) -> None:
    (draft := piece.with_name("draft")).mkdir(exist_ok=True)
    for part, values in matrix.items():
        np.save(draft / part, values)
    draft.rename(piece)


def _convert_tokenizer(source: Path, target: Path) -> None:
    from openvino_tokenizers import convert_tokenizer
    from transformers import PreTrainedTokenizerFast

    # As tokenizer.json has it: the class of a family may rebuild it otherwise.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(source)
    # Cleaning up would take the space from "600 € ?".
    graphs = convert_tokenizer(tokenizer, with_detokenizer=True, clean_up_tokenization_spaces=False)
    for name, graph in zip(("tokenizer", "detokenizer"), graphs, strict=True):
        ov.save_model(graph, target / f"openvino_{name}.xml")


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
