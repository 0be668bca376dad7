"""The engine's models on disk, and how one gets there."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from aiguillage.errors import ModelUnavailable
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.models.builtin.architectures import memory_needed, unconvertible_part
from aiguillage.models.builtin.client import engine_dir
from aiguillage.models.chat_template import jinja_template, read_settings
from aiguillage.models.names import FALLBACK_MODEL, HUB_PREFIX, Report, digest, folder_named
from aiguillage.system.files import ensure_dir, signature_of, storing, write_atomically

DEFAULT_MODELS = (f"{HUB_PREFIX}Qwen/Qwen3-4B-Instruct-2507", FALLBACK_MODEL)
_GRAPH = "openvino_model.xml"
_CONVERTED = (_GRAPH, "openvino_model.bin", "openvino_tokenizer.xml", "openvino_detokenizer.xml")
# It holds the model's name, and is written last.
_READY = "ready"
# For the system, the workbench and its encoders.
_OTHER_BYTES = 2_000_000_000
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


class NotConvertible(ModelUnavailable):
    """The engine has no graph for this model, which Ollama may still run."""


def folder_of(model: str) -> Path:
    if source := folder_named(model):
        if (source / _GRAPH).exists():
            return source
        signatures = [signature_of(str(path)) for path in sorted(source.glob("*.safetensors"))]
        return engine_dir() / "models" / f"{source.name}-{digest(f'{source} {signatures}')}"
    return engine_dir() / "models" / model.removeprefix(HUB_PREFIX).lower().replace("/", "--").replace("\\", "--")


def is_ready(model: str) -> bool:
    folder = folder_of(model)
    if folder == folder_named(model):
        _need_files(model, {path.name for path in folder.iterdir()})
        return True
    return (folder / _READY).exists()


def ready_models() -> list[str]:
    named = {path.read_text(encoding="utf-8") for path in engine_dir().glob(f"models/*/{_READY}")}
    return sorted(filter(is_ready, named))


def default_model() -> str | None:
    return next(filter(is_ready, DEFAULT_MODELS), None)


def mark_ready(model: str) -> None:
    write_atomically(folder_of(model) / _READY, str(folder_named(model) or model))


def remove(model: str) -> None:
    shutil.rmtree(folder_of(model), ignore_errors=True)


def fetch(model: str, report: Report) -> None:
    """Downloads and converts a model, or converts a folder's, up to where `mark_ready` may be called."""
    target = folder_of(model)
    if source := folder_named(model):
        weights = sum(path.stat().st_size for path in source.glob("*.safetensors"))
        if not (weights and jinja_template(source)):
            raise ModelUnavailable(
                "{source} holds no chat model. Name a folder that has openvino_model.xml, or safetensors with their "
                "config.json and chat template.",
                source=source,
            )
        _need_convertible(model, source, weights)
        return _convert(model, source, target, report)
    if not model.startswith(HUB_PREFIX):
        raise ModelUnavailable(
            "'{model}' is one of Ollama's names, and the built-in engine was asked for. Name the model as "
            "hf:OWNER/NAME or by its folder, or use Ollama.",
            model=model,
        )
    from aiguillage.models.hub import Download

    download = Download.of_settings(model, report)
    if download.folder / _GRAPH in download.sizes:
        _need_files(model, {path.name for path in download.sizes})
        _need_room(model, download.folder, download.bytes_of(".bin"), download.bytes_of(".bin"))
        download.fetch(report, lambda path: path.suffix != ".safetensors")
        remove(model)
        with storing(target):
            shutil.move(download.folder, ensure_dir(target.parent) / target.name)
        return None
    _need_convertible(model, download.folder, download.bytes_of(".safetensors"), is_downloaded=True)
    download.need_chat_template()
    download.fetch(report)
    _convert(model, download.folder, target, report)
    return shutil.rmtree(download.folder, ignore_errors=True)


def _need_files(model: str, names: set[str]) -> None:
    if missing := ", ".join(name for name in _CONVERTED if name not in names):
        raise ModelUnavailable(
            "{model} lacks {missing}. Export it again for OpenVINO GenAI, with its tokenizer.",
            model=model,
            missing=missing,
        )


def _need_convertible(model: str, source: Path, weight_bytes: int, *, is_downloaded: bool = False) -> None:
    config = read_settings(source / "config.json")
    if part := unconvertible_part(config):
        raise NotConvertible(
            msg(
                "The built-in engine cannot convert {model} ({part}). It takes Llama, SmolLM3 and Qwen3 models, and "
                "any that is already in OpenVINO's format. For this one, use Ollama.",
                model=model,
                part=part,
            )
        )
    eight_bits = weight_bytes // (4 if "float32" in (config.get("dtype"), config.get("torch_dtype")) else 2)
    _need_room(model, source, eight_bits, 2 * eight_bits + weight_bytes * is_downloaded)


def _need_room(model: str, source: Path, weight_bytes: int, disk_bytes: int) -> None:
    needed, total = memory_needed(read_settings(source / "config.json"), weight_bytes) + _OTHER_BYTES, total_memory()
    if total < needed:
        raise ModelUnavailable(
            "{model} needs a machine with {needed} GB of memory, and this one has {total}, so its weights were not "
            "fetched. Name a smaller model, or a server on another machine with OLLAMA_HOST.",
            model=model,
            needed=f"{needed / 1000000000.0:.1f}",
            total=f"{total / 1000000000.0:.1f}",
        )
    begun = [folder for folder in (source, folder_of(model)) if folder != folder_named(model)]
    free = shutil.disk_usage(ensure_dir(engine_dir())).free
    if (lacking := disk_bytes - free - sum(path.stat().st_size for each in begun for path in each.rglob("*"))) > 0:
        raise ModelUnavailable(
            "Setting up {model} needs {lacking} GB more on the disk of {folder}. Free some space, or point "
            "AIGUILLAGE_CACHE at another disk.",
            model=model,
            lacking=f"{lacking / 1000000000.0:.1f}",
            folder=engine_dir(),
        )


def total_memory() -> int:
    with suppress(OSError, ValueError):
        return min(int(_CONTAINER_LIMIT.read_text()), psutil.virtual_memory().total)
    return psutil.virtual_memory().total


def _convert(model: str, source: Path, target: Path, report: Report) -> None:
    converting = msg("Converting {model} for the built-in engine", model=model.removeprefix(HUB_PREFIX))
    report(converting, None)
    pieces = ensure_dir(target / "pieces")
    # So that the libraries which read the tokenizer neither call the hub nor write elsewhere.
    confined = {"HF_HUB_OFFLINE": "1", **dict.fromkeys(("HF_HOME", "TMPDIR"), str(ensure_dir(pieces / "scratch")))}
    command = [sys.executable, "-P", "-m", "aiguillage.models.builtin.conversion", str(source), str(target)]
    said = ""
    with subprocess.Popen(
        command, env=os.environ | confined, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as child:
        for line in child.stdout or ():
            try:
                report(converting, float(line))
            except ValueError:
                said = line.strip() or said
    if child.returncode:
        why = shorten(said, 300) if child.returncode > 0 else f"signal {-child.returncode}"
        raise ModelUnavailable(
            "{model} could not be converted ({why}). Try again: it resumes. If it fails again, check the files in "
            "{source}, or use Ollama.",
            model=model,
            why=why,
            source=source,
        )
    shutil.rmtree(pieces, ignore_errors=True)
