"""Fetching an embedder or a reranker from Hugging Face and converting it for OpenVINO, once, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from aiguillage.errors import ModelError, ModelUnavailable
from aiguillage.messages import msg
from aiguillage.models.encoder import GRAPH
from aiguillage.runs.events import Notice
from aiguillage.runs.waits import tell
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
    folder = cache_dir() / "encoders" / kind / repository.replace("/", "--").replace("\\", "--")
    if folder.is_dir():
        return folder
    with storing(folder), FileLock(ensure_dir(folder.parent) / f"{folder.name}.lock"):
        if not folder.is_dir():
            tell(Notice(topic="waiting", text=msg("Fetching {repository}, once.", repository=repository)), at_once=True)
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
                "Cannot download {name} of '{repository}' ({cause}). Check its name and the network: it is fetched "
                "only once.",
                name=name,
                repository=repository,
                cause=cause,
            ) from error
    return files


def _convert(repository: str, files: dict[str, Path], kind: str, folder: Path) -> None:
    import ml_dtypes  # noqa: F401 - teaches numpy the bfloat16 that some weights are stored in
    from safetensors import safe_open

    from aiguillage.models.encoder_graph import EncoderGraph
    from aiguillage.models.runtime import ov

    def read_json(name: str) -> dict[str, Any]:
        return json.loads(files[name].read_bytes()) if name in files else {}

    config, reading, pooling = map(read_json, ("config.json", *_OPTIONAL))
    if config.get("model_type") not in _FAMILIES[kind] or config.get("hidden_act") != "gelu":
        family = " or ".join(_FAMILIES[kind])
        cure = msg("Use it through Ollama instead.") if kind == "embedders" else msg("Name one that is.")
        raise ModelError(
            "'{repository}' is not a {upper} model, the only kind that runs in process. {cure}",
            repository=repository,
            upper=family.upper(),
            cure=cure,
        )
    prefix, first_position = _LAYOUTS[config["model_type"]]
    with safe_open(files["model.safetensors"], framework="numpy") as weights:
        prefix = prefix if f"{prefix}embeddings.word_embeddings.weight" in set(weights.keys()) else ""
        graph = EncoderGraph(config, lambda name: weights.get_tensor(prefix + name), first_position)
        ov.save_model(graph.model(), folder / GRAPH, compress_to_fp16=False)
        if kind == "rerankers":
            np.savez(folder / "head.npz", **{name: weights.get_tensor(f"classifier.{name}") for name in _HEAD})
    shutil.copyfile(files["tokenizer.json"], folder / "tokenizer.json")
    settings = {
        "dimensions": config["hidden_size"],
        "max_tokens": reading.get("max_seq_length") or config["max_position_embeddings"] - first_position,
        "first_token_only": bool(pooling.get("pooling_mode_cls_token")),
    }
    (folder / "pooling.json").write_text(json.dumps(settings), encoding="utf-8")
