"""Imports a model's safetensors from Hugging Face into Ollama."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
import ollama
from huggingface_hub.utils import build_hf_headers

from aiguillage.errors import AiguillageError, ModelUnavailable
from aiguillage.language.text import shorten
from aiguillage.models import ollama_store
from aiguillage.models.chat_template import jinja_template, ollama_template
from aiguillage.settings import cache_dir
from aiguillage.system.files import ensure_dir, storing

PREFIX = "hf:"
_WANTED = re.compile(r"[^/]+\.(safetensors|json|jinja)|tokenizer\.model")
_SETTINGS = ("config.json", "tokenizer_config.json", "chat_template.jinja", "chat_template.json")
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
    folder, name = ensure_dir(cache_dir() / "downloads" / repository.replace("/", "--")), ollama_name(model)
    with _from_the_hub(repository):
        files = _listing(repository, folder)
        _download(repository, {path: size for path, size in files.items() if path.name in _SETTINGS}, report)
    from aiguillage.models.gguf_conversion import needs_conversion, write_gguf

    _check(client, repository, folder, by_ollama=not needs_conversion(folder))
    with _from_the_hub(repository):
        _download(repository, files, report)
    converting = f"Converting {repository} for Ollama"
    report(f"{converting} (up to a few minutes)", None)
    paths = [path for path in files if path.suffix != ".jinja"]
    quantize: str | None = "q8_0" if sum(files.values()) < _SMALL_MODEL_BYTES else "q4_K_M"
    if needs_conversion(folder):
        with storing(folder):
            paths, quantize = [write_gguf(folder, lambda fraction: report(converting, fraction))], None
    for step in ollama_store.create(client, name, paths, ollama_template(folder), quantize):
        report(converting, (step.completed or 0) / step.total if step.total else None)
    shutil.rmtree(folder, ignore_errors=True)


def _check(client: ollama.Client, repository: str, folder: Path, *, by_ollama: bool) -> None:
    """On its settings alone, before gigabytes of weights."""
    name = ollama_name(PREFIX + repository)
    if by_ollama and (why := ollama_store.why_not_convertible(client, name, folder / "config.json")):
        raise ModelUnavailable(
            f"This Ollama cannot convert {repository} ({why}), so its weights were not downloaded. "
            "Name the model as Ollama's library does, or a GGUF copy of it as hf.co/OWNER/NAME."
        )
    if not jinja_template(folder):
        raise ModelUnavailable(
            f"{repository} has no chat template, so its weights were not downloaded. Name its instruct or chat version."
        )


@contextmanager
def _from_the_hub(repository: str) -> Iterator[None]:
    try:
        yield
    except AiguillageError:
        raise
    except Exception as error:  # the hub's client raises from several unrelated families
        raise ModelUnavailable(
            f"{repository} could not be fetched from Hugging Face ({shorten(str(error).splitlines()[0], 200)}). "
            "Check the name and the connection, then try again: the download resumes."
        ) from error


def _listing(repository: str, folder: Path) -> dict[Path, int]:
    """Where each file that is needed goes, and its size."""
    listed = (sibling.rfilename for sibling in hub.HfApi().model_info(repository).siblings or ())
    names = [name for name in listed if _WANTED.fullmatch(name)]
    if "config.json" not in names or not any(name.endswith(".safetensors") for name in names):
        raise ModelUnavailable(f"{repository} has no safetensors weights. Name a repository that has.")
    return {folder / name: hub.get_hf_file_metadata(hub.hf_hub_url(repository, name)).size or 0 for name in names}


def _download(repository: str, sizes: dict[Path, int], report: Report) -> None:
    total = sum(sizes.values())

    def progress() -> None:
        done = sum(path.stat().st_size for path in sizes if path.exists())
        report(f"Downloading {repository} ({total / 1e9:.1f} GB)", done / total if total else None)

    for path, size in sizes.items():
        _resume(hub.hf_hub_url(repository, path.name), path, size, progress)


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
