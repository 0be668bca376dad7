"""Imports a model's safetensors from Hugging Face into Ollama."""

import shutil

import ollama

from aiguillage.errors import ModelUnavailable
from aiguillage.messages import msg
from aiguillage.models import ollama_store
from aiguillage.models.chat_template import ollama_template
from aiguillage.models.gguf_conversion import needs_conversion, write_gguf
from aiguillage.models.hub import Download
from aiguillage.models.names import Report, ollama_name
from aiguillage.system.files import storing

# Up to about two billion weights, 8 bits fit any laptop, keep more quality, and read prompts faster than 4 on a CPU.
_SMALL_MODEL_BYTES = 4_500_000_000


def import_model(client: ollama.Client, model: str, report: Report) -> None:
    download, name = Download.of_settings(model, report), ollama_name(model)
    repository, folder = download.repository, download.folder
    if not download.bytes_of(".safetensors"):
        raise ModelUnavailable(
            "{repository} is in OpenVINO's format, which Ollama cannot run. Set AIGUILLAGE_ENGINE=builtin.",
            repository=repository,
        )
    if not needs_conversion(folder) and (why := ollama_store.why_not_convertible(client, name, folder / "config.json")):
        raise ModelUnavailable(
            "This Ollama cannot convert {repository} ({why}), so its weights were not downloaded. Name the model as "
            "Ollama's library does, or a GGUF copy of it as hf.co/OWNER/NAME.",
            repository=repository,
            why=why,
        )
    download.need_chat_template()
    paths = [path for path in download.sizes if not path.name.startswith("openvino_") and path.suffix != ".jinja"]
    download.fetch(report, paths.__contains__)
    converting = msg("Converting {repository} for Ollama", repository=repository)
    report(msg("{converting} (up to a few minutes)", converting=converting), None)
    quantize: str | None = "q8_0" if download.bytes_of(".safetensors") < _SMALL_MODEL_BYTES else "q4_K_M"
    if needs_conversion(folder):
        with storing(folder):
            paths, quantize = [write_gguf(folder, lambda fraction: report(converting, fraction))], None
    for step in ollama_store.create(client, name, paths, ollama_template(folder), quantize):
        report(converting, (step.completed or 0) / step.total if step.total else None)
    shutil.rmtree(folder, ignore_errors=True)
