"""Imports a model's safetensors from Hugging Face into Ollama."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

import huggingface_hub as hub
import ollama
from huggingface_hub.utils import build_hf_headers

from aiguillage.errors import AiguillageError, ModelUnavailable
from aiguillage.language.text import shorten
from aiguillage.settings import cache_dir
from aiguillage.system.files import ensure_dir, storing

PREFIX = "hf:"
_WANTED = re.compile(r"[^/]+\.(safetensors|json|jinja)|tokenizer\.model")
_TEMPLATE_FILES = ("tokenizer_config.json", "chat_template.jinja")
# Up to about two billion weights, 8 bits fit any laptop, keep more quality, and read prompts faster than 4 on a CPU.
_SMALL_MODEL_BYTES = 4_500_000_000
Report = Callable[[str, float | None], None]


def ollama_name(model: str) -> str:
    """The name under which Ollama holds a model."""
    if model.startswith(PREFIX):
        return "hf-" + re.sub(r"[^a-z0-9.]+", "-", model.removeprefix(PREFIX).lower()) + ":latest"
    return model if ":" in model.rpartition("/")[2] else f"{model}:latest"


def import_model(client: ollama.Client, model: str, report: Report) -> None:
    repository = model.removeprefix(PREFIX)
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository):
        raise ModelUnavailable(f"'{model}' is not a Hugging Face name. Write it as hf:OWNER/NAME.")
    folder = ensure_dir(cache_dir() / "downloads" / repository.replace("/", "--"))
    try:
        files = _download(repository, folder, report)
    except AiguillageError:
        raise
    except Exception as error:  # the hub's client raises from several unrelated families
        raise ModelUnavailable(
            f"{repository} could not be fetched from Hugging Face ({shorten(str(error).splitlines()[0], 200)}). "
            "Check the name and the connection, then try again: the download resumes."
        ) from error
    converting = f"Converting {repository} for Ollama"
    report(f"{converting} (up to a few minutes)", None)
    from aiguillage.models.gguf_conversion import needs_conversion, write_gguf

    template = _template(folder)
    quantize: str | None = "q8_0" if sum(path.stat().st_size for path in files) < _SMALL_MODEL_BYTES else "q4_K_M"
    if needs_conversion(folder):
        with storing(folder):
            files, quantize = [write_gguf(folder, lambda fraction: report(converting, fraction))], None
    steps = client.create(
        ollama_name(model),
        files={path.name: client.create_blob(path) for path in files if path.suffix != ".jinja"},
        quantize=quantize,
        template=template,
        parameters={"stop": ["<|im_start|>", "<|im_end|>"]} if template else None,
        stream=True,
    )
    for step in steps:
        report(converting, (step.completed or 0) / step.total if step.total else None)
    shutil.rmtree(folder, ignore_errors=True)


def _template(folder: Path) -> str | None:
    """Ours for the ChatML family, with thinking off where the model has that switch. Ollama picks the others'."""
    own = b"".join(path.read_bytes() for name in _TEMPLATE_FILES if (path := folder / name).exists())
    if b"<|im_start|>" not in own:
        return None
    name = "chatml_no_think.gotmpl" if b"Reasoning Mode" in own else "chatml.gotmpl"
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _download(repository: str, folder: Path, report: Report) -> list[Path]:
    names = [name for name in hub.HfApi().model_info(repository).siblings or () if _WANTED.fullmatch(name.rfilename)]
    urls = {folder / name.rfilename: hub.hf_hub_url(repository, name.rfilename) for name in names}
    if not any(path.suffix == ".safetensors" for path in urls):
        raise ModelUnavailable(f"{repository} has no safetensors weights. Name a repository that has.")
    sizes = {path: hub.get_hf_file_metadata(url).size or 0 for path, url in urls.items()}
    total = sum(sizes.values())

    def progress() -> None:
        done = sum(path.stat().st_size for path in urls if path.exists())
        report(f"Downloading {repository} ({total / 1e9:.1f} GB)", done / total)

    for path, url in urls.items():
        _resume(url, path, sizes[path], progress)
    return list(urls)


def _resume(url: str, path: Path, size: int, progress: Callable[[], None]) -> None:
    """The hub's own download starts again from zero in a new process; gigabytes deserve better."""
    have = path.stat().st_size if path.exists() else 0
    if have == size:
        return
    headers = {**build_hf_headers(), "Accept-Encoding": "identity"}
    if 0 < have < size:
        headers["Range"] = f"bytes={have}-"
    with hub.get_session().stream("GET", url, headers=headers, follow_redirects=True, timeout=300) as reply:
        reply.raise_for_status()
        with storing(path), path.open("ab" if reply.status_code == 206 else "wb") as file:
            for block in reply.iter_bytes(1 << 22):
                file.write(block)
                progress()
    if size and path.stat().st_size != size:
        raise ModelUnavailable(f"The download of {path.name} was cut short. Try again: it resumes.")
