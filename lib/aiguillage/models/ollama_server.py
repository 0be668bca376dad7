"""Finds an Ollama to talk to, or starts one that the app, the CLI and notebooks share."""

import os
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
from filelock import FileLock

from aiguillage.errors import ModelUnavailable
from aiguillage.messages import msg
from aiguillage.models.busy import PATIENT, once_free
from aiguillage.models.detached import Detached
from aiguillage.models.names import ollama_name
from aiguillage.models.ollama_install import install_ollama, installed_ollama
from aiguillage.models.queue import calls_at_once
from aiguillage.settings import cache_dir
from aiguillage.system.addresses import is_loopback
from aiguillage.system.files import ensure_dir, storing
from aiguillage.system.processes import free_port

DEFAULT_PORT = 11434
_PROMPT_CACHE_MEBIBYTES = 1024


def server_dir() -> Path:
    return cache_dir() / "ollama"


def configured_url() -> str | None:
    """OLLAMA_HOST, in any of the forms that Ollama accepts: a host, host:port, :port or a URL."""
    host = os.environ.get("OLLAMA_HOST", "").strip()
    if not host:
        return None
    try:
        parts = urlsplit(host if "://" in host else f"//{host}")
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme, DEFAULT_PORT)
    except ValueError:
        raise ModelUnavailable(
            "OLLAMA_HOST is '{host}', which is no address. Write it as 127.0.0.1:11434.", host=host
        ) from None
    name = parts.hostname if parts.hostname not in (None, "0.0.0.0", "::") else "127.0.0.1"
    name = f"[{name}]" if ":" in str(name) else name
    return f"{parts.scheme or 'http'}://{name}:{port}{parts.path.rstrip('/')}"


def client_options(url: str) -> dict[str, Any]:
    """A proxy set for the internet must not receive what is meant for this machine."""
    return {"trust_env": not is_loopback(url), "verify": url.startswith("https")}


def answers(url: str) -> bool:
    try:
        return once_free(lambda: _probe(url).get(f"{url}/api/version")).is_success
    except httpx.HTTPError:
        return False


def running_url() -> str | None:
    """The Ollama that answers now. It starts none."""
    configured = configured_url()
    ours = managed().running()
    candidates = [configured] if configured else [f"http://127.0.0.1:{DEFAULT_PORT}", ours and ours[1]]
    return next((url for url in candidates if url and answers(url)), None)


def server_url(report: Callable[[str], None] = lambda text: None) -> str:
    """An Ollama that answers, installed and started if need be."""
    if url := running_url():
        managed().mark_used()
        return url
    if configured := configured_url():
        raise ModelUnavailable(
            "No Ollama answers at {configured} (OLLAMA_HOST). Start it there, or unset OLLAMA_HOST to let Aiguillage "
            "run its own.",
            configured=configured,
        )
    with storing(server_dir()), FileLock(ensure_dir(server_dir()) / "start.lock"):
        return running_url() or _start(report)


def managed() -> Detached:
    """The keeper of the Ollama that Aiguillage starts."""
    return Detached(server_dir())


def is_managed(url: str) -> bool:
    return (running := managed().running()) is not None and running[1] == url


def is_installed() -> bool:
    return bool(shutil.which("ollama") or installed_ollama(server_dir()))


def is_the_users_own() -> bool:
    """Whether the user has an Ollama that Aiguillage did not install."""
    return bool(configured_url() or shutil.which("ollama") or answers(f"http://127.0.0.1:{DEFAULT_PORT}"))


def store_has(model: str | None) -> bool:
    """Whether the Ollama that Aiguillage installed holds this model, or any chat model. It starts nothing."""
    manifests = Path(os.environ.get("OLLAMA_MODELS") or server_dir() / "models") / "manifests"
    held = [path for path in manifests.rglob("*") if path.is_file()] if installed_ollama(server_dir()) else []
    if model is None:  # an embedding model has no template
        return any(b"ollama.image.template" in path.read_bytes() for path in held)
    return any(f"{path.parent.name}:{path.name}" == ollama_name(model) for path in held)


@cache
def _probe(url: str) -> httpx.Client:
    return httpx.Client(timeout=PATIENT, **client_options(url))


def _start(report: Callable[[str], None]) -> str:
    managed().stop()  # one that lives but no longer answers
    address = f"127.0.0.1:{free_port()}"
    # Two places in the cache: one for the head of table queries, one for the others.
    defaults = {"OLLAMA_KEEP_ALIVE": "30m", "OLLAMA_NUM_PARALLEL": str(max(2, calls_at_once()))}
    # From Ollama 0.30 on, earlier prompts are also kept in memory: up to 8 GiB of them, unless told.
    defaults["LLAMA_ARG_CACHE_RAM"] = str(_PROMPT_CACHE_MEBIBYTES)
    environment = {**defaults, **os.environ, "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    # The user's own Ollama keeps its usual models folder; ours lives wholly in the cache.
    if not (program := shutil.which("ollama")):
        if not (program := installed_ollama(server_dir())):
            report(msg("Installing Ollama from conda-forge (about 80 MB)"))
            program = install_ollama(server_dir())
        environment.setdefault("OLLAMA_MODELS", str(server_dir() / "models"))
        # This build runs on the CPU, where flash attention reads a short prompt more slowly.
        environment.setdefault("OLLAMA_FLASH_ATTENTION", "0")
        environment["HOME"] = str(server_dir())
    report(msg("Starting Ollama"))
    keeper = ["aiguillage.models.ollama_keeper", program, str(server_dir())]
    if not managed().start(keeper, environment, url := f"http://{address}", answers):
        log = managed().log
        raise ModelUnavailable(
            "Ollama ({program}) did not start. Read {log}, or start one yourself and set OLLAMA_HOST.",
            program=program,
            log=log,
        )
    return url
