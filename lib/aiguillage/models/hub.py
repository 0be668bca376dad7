"""Downloads a chat model's files from Hugging Face, resuming where an earlier attempt stopped."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import huggingface_hub as hub
from huggingface_hub.utils import build_hf_headers

from aiguillage.errors import AiguillageError, ModelUnavailable
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.models.chat_template import jinja_template
from aiguillage.models.names import HUB_PREFIX, Report
from aiguillage.settings import cache_dir
from aiguillage.system.files import ensure_dir, storing

_WANTED = re.compile(r"[^/]+\.(safetensors|json|jinja)|tokenizer\.model|openvino_\w+\.(xml|bin)")
_SETTINGS = ("config.json", "tokenizer_config.json", "chat_template.jinja", "chat_template.json")


@dataclass(frozen=True)
class Download:
    repository: str
    folder: Path
    sizes: dict[Path, int]
    """Where each file goes, and its size."""

    @classmethod
    def of_settings(cls, model: str, report: Report) -> Self:
        """Lists the files and fetches the settings alone, so that a model can be refused before its gigabytes."""
        repository = model.removeprefix(HUB_PREFIX)
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", repository):
            raise ModelUnavailable("'{model}' is not a Hugging Face name. Write it as hf:OWNER/NAME.", model=model)
        with _from_the_hub(repository):
            listed = (sibling.rfilename for sibling in hub.HfApi().model_info(repository).siblings or ())
            names = [name for name in listed if _WANTED.fullmatch(name)]
            sizes = {name: hub.get_hf_file_metadata(hub.hf_hub_url(repository, name)).size or 0 for name in names}
        folder = ensure_dir(cache_dir() / "downloads" / repository.replace("/", "--"))
        download = cls(repository, folder, {folder / name: size for name, size in sizes.items()})
        if "config.json" not in names or not (download.bytes_of(".safetensors") or download.bytes_of(".bin")):
            raise ModelUnavailable(
                "{repository} has no safetensors weights. Name a repository that has.", repository=repository
            )
        download.fetch(report, lambda path: path.name in _SETTINGS)
        return download

    def bytes_of(self, suffix: str) -> int:
        return sum(size for path, size in self.sizes.items() if path.suffix == suffix)

    def need_chat_template(self) -> None:
        if not jinja_template(self.folder):
            raise ModelUnavailable(
                "{repository} has no chat template, so its weights were not downloaded. Name its instruct or chat "
                "version.",
                repository=self.repository,
            )

    def fetch(self, report: Report, is_wanted: Callable[[Path], bool] = lambda path: True) -> None:
        sizes = {path: size for path, size in self.sizes.items() if is_wanted(path)}
        total = sum(sizes.values())

        def progress() -> None:
            done = sum(path.stat().st_size for path in sizes if path.exists())
            report(
                msg(
                    "Downloading {repository} ({total} GB)",
                    repository=self.repository,
                    total=f"{total / 1000000000.0:.1f}",
                ),
                done / total if total else None,
            )

        with _from_the_hub(self.repository):
            for path, size in sizes.items():
                _resume(hub.hf_hub_url(self.repository, path.name), path, size, progress)


@contextmanager
def _from_the_hub(repository: str) -> Iterator[None]:
    try:
        yield
    except AiguillageError:
        raise
    except Exception as error:  # the hub's client raises from several unrelated families
        raise ModelUnavailable(
            "{repository} could not be fetched from Hugging Face ({text}). Check the name and the connection, then try "
            "again: the download resumes.",
            repository=repository,
            text=shorten(str(error).splitlines()[0], 200),
        ) from error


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
        raise ModelUnavailable("The download of {name} was cut short. Try again: it resumes.", name=path.name)
