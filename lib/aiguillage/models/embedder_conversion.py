"""Fetching an embedder or a reranker from Hugging Face and converting it for CTranslate2, once, without PyTorch."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from aiguillage.errors import ModelError, ModelUnavailable
from aiguillage.settings import cache_dir
from aiguillage.system.files import ensure_dir, storing

_NEEDED = ("config.json", "tokenizer.json", "model.safetensors")
_OPTIONAL = ("sentence_bert_config.json", "1_Pooling/config.json")
# By Hugging Face's model_type: the prefix of its tensors, and the position of a text's first token.
_LAYOUTS = {"bert": ("bert.", 0), "xlm-roberta": ("roberta.", 2)}
_FAMILIES = {"embedders": ("bert", "xlm-roberta"), "rerankers": ("xlm-roberta",)}
_HEAD = ("dense.weight", "dense.bias", "out_proj.weight", "out_proj.bias")


def converted_model(repository: str, kind: str = "embedders") -> Path:
    """The converted model's folder. It appears whole or not at all, and once it is there nothing is fetched."""
    folder = cache_dir() / kind / repository.replace("/", "--").replace("\\", "--")
    if folder.is_dir():
        return folder
    with storing(folder), FileLock(ensure_dir(folder.parent) / f"{folder.name}.lock"):
        if not folder.is_dir():
            draft = folder.with_name(f".{folder.name}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            _convert(repository, _download(repository, kind), kind, ensure_dir(draft))
            draft.replace(folder)
    return folder


def _download(repository: str, kind: str) -> dict[str, Path]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    files = {}
    for name in _NEEDED + (_OPTIONAL if kind == "embedders" else ()):
        try:
            files[name] = Path(hf_hub_download(repository, name))
        except Exception as error:  # the hub's errors share no base class
            if name in _OPTIONAL and isinstance(error, RemoteEntryNotFoundError):
                continue
            cause = str(error).strip().partition("\n")[0]
            raise ModelUnavailable(
                f"Cannot download {name} of '{repository}' ({cause}). "
                "Check its name and the network: it is fetched only once."
            ) from error
    return files


def _convert(repository: str, files: dict[str, Path], kind: str, folder: Path) -> None:
    import ml_dtypes  # noqa: F401 - teaches numpy the bfloat16 that some weights are stored in
    from safetensors import safe_open

    def read_json(name: str) -> dict[str, Any]:
        return json.loads(files[name].read_bytes()) if name in files else {}

    config, reading, pooling = map(read_json, ("config.json", *_OPTIONAL))
    if config.get("model_type") not in _FAMILIES[kind] or config.get("hidden_act") != "gelu":
        family = " or ".join(_FAMILIES[kind])
        cure = "Use it through Ollama instead." if kind == "embedders" else "Name one that is."
        raise ModelError(f"'{repository}' is not a {family.upper()} model, the only kind that runs in process. {cure}")
    prefix, first_position = _LAYOUTS[config["model_type"]]
    with safe_open(files["model.safetensors"], framework="numpy") as weights:
        prefix = prefix if f"{prefix}embeddings.word_embeddings.weight" in set(weights.keys()) else ""
        # astype copies, which matters: quantising rescales its arrays in place.
        spec = _encoder_spec(config, lambda name: weights.get_tensor(prefix + name).astype("float32"), first_position)
        if kind == "rerankers":
            np.savez(folder / "head.npz", **{name: weights.get_tensor(f"classifier.{name}") for name in _HEAD})
    # Token ids are passed as they are, so the vocabulary only has to be the right size.
    spec.register_vocabulary([str(number) for number in range(spec.get_vocabulary_size())])
    spec.config.unk_token = spec.config.bos_token = spec.config.eos_token = "0"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    shutil.copyfile(files["tokenizer.json"], folder / "tokenizer.json")
    settings = {
        "dimensions": config["hidden_size"],
        "max_tokens": reading.get("max_seq_length") or config["max_position_embeddings"] - first_position,
        "first_token_only": bool(pooling.get("pooling_mode_cls_token")),
    }
    (folder / "pooling.json").write_text(json.dumps(settings), encoding="utf-8")


def _encoder_spec(config: dict[str, Any], tensor: Callable[[str], Any], first_position: int) -> Any:
    from ctranslate2.specs import common_spec, transformer_spec

    def set_linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([tensor(f"{name}.weight") for name in names])
        spec.bias = np.concatenate([tensor(f"{name}.bias") for name in names])

    def set_norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias")

    encoder: Any = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = tensor("embeddings.word_embeddings.weight")
    # Every token is of type 0, so that type's vector is added to the positions once and for all.
    encoder.position_encodings.encodings = (
        tensor("embeddings.position_embeddings.weight")[first_position:]
        + tensor("embeddings.token_type_embeddings.weight")[0]
    )
    set_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        set_linear(layer.self_attention.linear[0], *(f"{at}.attention.self.{x}" for x in ("query", "key", "value")))
        set_linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        set_norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        set_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        set_linear(layer.ffn.linear_1, f"{at}.output.dense")
        set_norm(layer.ffn.layer_norm, f"{at}.output")
    return transformer_spec.TransformerEncoderModelSpec(encoder)
