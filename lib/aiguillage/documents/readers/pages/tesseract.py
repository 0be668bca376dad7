"""Tesseract: the machine's own if it knows French and English, or else conda-forge's, installed into the cache."""

import asyncio
import os
import shutil
import subprocess
import sys
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from aiguillage.errors import AiguillageError
from aiguillage.language.text import shorten
from aiguillage.settings import cache_dir
from aiguillage.system.files import ensure_dir

_LANGUAGES = ("eng", "fra", "osd")


class OcrUnavailable(AiguillageError):
    """No fault of the document's, which is tried again later."""


def tesseract() -> list[str]:
    """How its command starts."""
    folder = cache_dir() / "tesseract"
    if command := _installed(folder) or _on_path(shutil.which("tesseract")):
        return command
    with FileLock(ensure_dir(folder) / "install.lock"):
        if command := _installed(folder):
            return command
        # In a child process, judged by its result: the installer may crash at exit after doing its work.
        done = subprocess.run(
            [sys.executable, "-m", __name__, str(folder)], capture_output=True, text=True, check=False
        )
    if command := _installed(folder):
        return command
    cause = shorten((done.stderr.strip().splitlines() or ["no message"])[-1], 200)
    raise OcrUnavailable(
        "It needs OCR, which could not be installed from conda-forge ({cause}). Check the connection and ingest again, "
        "or install Tesseract with its French data.",
        cause=cause,
    )


def _installed(folder: Path) -> list[str]:
    prefix = folder / "program"
    program = shutil.which("tesseract", path=os.pathsep.join(str(prefix / part) for part in ("bin", "Library/bin")))
    return [program, "--tessdata-dir", str(folder / "languages")] if program and (folder / "complete").exists() else []


@lru_cache(maxsize=4)
def _on_path(program: str | None) -> list[str]:
    if program is None:
        return []
    listed = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False).stdout.split()
    return [program] if set(_LANGUAGES) <= set(listed) else []


async def _install(folder: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    downloads = folder / "downloads"
    gateway = Gateway(cache_dir=downloads / "index")
    records = await solve(["conda-forge"], ["tesseract >=5"], gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, folder / "program", cache_dir=downloads / "packages", show_progress=False)
    # The hundred other languages are most of its weight.
    for path in list((folder / "program").rglob("*.traineddata")):
        if path.stem in _LANGUAGES:
            shutil.copy(path, ensure_dir(folder / "languages"))
        path.unlink()
    (folder / "complete").touch()
    shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1])))
    os._exit(0)
