"""Writes a GGUF file for the architectures that Ollama runs but cannot convert by itself."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 - teaches numpy the bfloat16 that the weights are stored in
import numpy as np
from safetensors import safe_open

# Hugging Face's model_type. Each is laid out like a Llama, with Llama 3's tokenizer.
ARCHITECTURES = {"smollm3": gguf.MODEL_ARCH.SMOLLM3}
# Prompts are most of the work, and a CPU reads them fastest at 8 bits.
_QUANTISED = gguf.GGMLQuantizationType.Q8_0


def needs_conversion(folder: Path) -> bool:
    return (folder / "config.json").exists() and _read(folder / "config.json").get("model_type") in ARCHITECTURES


def write_gguf(folder: Path, progress: Callable[[float], None]) -> Path:
    """Convert the safetensors in the folder to one file beside them."""
    config = _read(folder / "config.json")
    architecture = ARCHITECTURES[config["model_type"]]
    target = folder / "model.gguf"
    # The temporary file keeps one tensor in memory at a time.
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture], use_temp_file=True)
    _describe(writer, config)
    _add_vocabulary(writer, config, _read(folder / "tokenizer.json"))
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    for name, weights in _tensors(folder, progress):
        if name.endswith("q_proj.weight"):
            weights = _interleaved(weights, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            weights = _interleaved(weights, config["num_key_value_heads"])
        kind = _QUANTISED if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        known_as = names.get_name(name, try_suffixes=(".weight",)) or name
        writer.add_tensor(known_as, gguf.quants.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def _add_vocabulary(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    listed = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([kind for _, kind in listed])
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(folder: Path, progress: Callable[[float], None]) -> Iterator[tuple[str, np.ndarray]]:
    paths = sorted(folder.glob("*.safetensors"))
    total, done = sum(path.stat().st_size for path in paths), 0
    for path in paths:
        with safe_open(path, framework="numpy") as stored:
            for name in stored.keys():  # noqa: SIM118 - not a dict
                weights = stored.get_tensor(name)
                done += weights.nbytes
                yield name, weights.astype(np.float32)
                progress(done / total)


def _interleaved(weights: np.ndarray, heads: int) -> np.ndarray:
    """Hugging Face rotates a head's two halves against each other; GGUF rotates neighbouring rows."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, rows // heads // 2, columns).swapaxes(1, 2).reshape(rows, columns)
