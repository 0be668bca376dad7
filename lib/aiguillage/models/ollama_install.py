"""Installs conda-forge's build of Ollama into the cache, with no conda on the machine."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

from aiguillage.errors import ModelUnavailable
from aiguillage.language.text import shorten

_COMPLETE = "complete"


def installed_ollama(folder: Path) -> str | None:
    prefix = folder / "program"
    places = os.pathsep.join(str(prefix / part) for part in ("bin", "Library/bin", "Scripts"))
    return shutil.which("ollama", path=places) if (prefix / _COMPLETE).exists() else None


def install_ollama(folder: Path) -> str:
    # In a child process, judged by its result: the installer may crash at exit after doing its work.
    done = subprocess.run([sys.executable, "-m", __name__, str(folder)], capture_output=True, text=True, check=False)
    if program := installed_ollama(folder):
        return program
    cause = shorten((done.stderr.strip().splitlines() or ["no message"])[-1], 300)
    raise ModelUnavailable(
        "Ollama could not be installed from conda-forge ({cause}). Check the connection and try again, or install it "
        "from ollama.com.",
        cause=cause,
    )


async def _install(folder: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    # The CUDA builds weigh gigabytes; someone with such a card is better served by Ollama's own installer.
    wanted = "ollama >=0.24" if sys.platform == "darwin" else "ollama >=0.24 cpu*"
    downloads = folder / "downloads"
    gateway = Gateway(cache_dir=downloads / "index")
    records = await solve(["conda-forge"], [wanted], gateway=gateway, virtual_packages=VirtualPackage.detect())
    await install(records, folder / "program", cache_dir=downloads / "packages", show_progress=False)
    (folder / "program" / _COMPLETE).touch()
    shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1])))
    os._exit(0)
