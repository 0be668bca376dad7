"""Finds an Ollama to talk to, or starts one that the app, the CLI and notebooks share."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import psutil
from filelock import FileLock

from aiguillage.errors import ModelUnavailable
from aiguillage.models.ollama_install import install_ollama, installed_ollama
from aiguillage.settings import cache_dir, calls_at_once
from aiguillage.system.addresses import is_loopback
from aiguillage.system.files import ensure_dir, storing, write_atomically
from aiguillage.system.processes import free_port

DEFAULT_PORT = 11434
START_SECONDS = 90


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
        raise ModelUnavailable(f"OLLAMA_HOST is '{host}', which is no address. Write it as 127.0.0.1:11434.") from None
    name = parts.hostname if parts.hostname not in (None, "0.0.0.0", "::") else "127.0.0.1"
    name = f"[{name}]" if ":" in str(name) else name
    return f"{parts.scheme or 'http'}://{name}:{port}{parts.path.rstrip('/')}"


def client_options(url: str) -> dict[str, Any]:
    """A proxy set for the internet must not receive what is meant for this machine."""
    return {"trust_env": not is_loopback(url), "verify": url.startswith("https")}


def answers(url: str) -> bool:
    try:
        return _probe(url).get(f"{url}/api/version").is_success
    except httpx.HTTPError:
        return False


def running_url() -> str | None:
    """The Ollama that answers now. It starts none."""
    configured = configured_url()
    managed = managed_server()
    candidates = [configured] if configured else [f"http://127.0.0.1:{DEFAULT_PORT}", managed and managed[1]]
    return next((url for url in candidates if url and answers(url)), None)


def server_url(report: Callable[[str], None] = lambda text: None) -> str:
    """An Ollama that answers, installed and started if need be."""
    if url := running_url():
        mark_used()
        return url
    if configured := configured_url():
        raise ModelUnavailable(
            f"No Ollama answers at {configured} (OLLAMA_HOST). Start it there, "
            "or unset OLLAMA_HOST to let Aiguillage run its own."
        )
    with storing(server_dir()), FileLock(ensure_dir(server_dir()) / "start.lock"):
        return running_url() or _start(report)


def mark_used() -> None:
    with suppress(OSError):
        os.utime(server_dir() / "server.json")


def managed_server() -> tuple[psutil.Process, str] | None:
    """The keeper process that Aiguillage started and its Ollama's URL, if it is still alive."""
    with suppress(OSError, ValueError, KeyError, psutil.Error):
        state = json.loads((server_dir() / "server.json").read_text())
        keeper = psutil.Process(state["pid"])
        # The id may since have gone to another process.
        if abs(keeper.create_time() - state["created"]) < 2 and keeper.status() != psutil.STATUS_ZOMBIE:
            return keeper, state["url"]
    return None


def is_managed(url: str) -> bool:
    return (managed := managed_server()) is not None and managed[1] == url


def is_installed() -> bool:
    return bool(shutil.which("ollama") or installed_ollama(server_dir()))


def stop_server() -> bool:
    """Stop the Ollama that Aiguillage started, never another. False if there is none."""
    if not (managed := managed_server()):
        return False
    end_processes([*managed[0].children(recursive=True), managed[0]])
    (server_dir() / "server.json").unlink(missing_ok=True)
    return True


def end_processes(processes: list[psutil.Process]) -> None:
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.Error):
                end(process)
        _, processes = psutil.wait_procs(processes, timeout=3)


@cache
def _probe(url: str) -> httpx.Client:
    return httpx.Client(timeout=5, **client_options(url))


def _start(report: Callable[[str], None]) -> str:
    stop_server()  # one that lives but no longer answers
    address = f"127.0.0.1:{free_port()}"
    # Two places in the cache: one for the head of table queries, one for the others.
    defaults = {"OLLAMA_KEEP_ALIVE": "30m", "OLLAMA_NUM_PARALLEL": str(max(2, calls_at_once()))}
    environment = {**defaults, **os.environ, "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    # The user's own Ollama keeps its usual models folder; ours lives wholly in the cache.
    if not (program := shutil.which("ollama")):
        if not (program := installed_ollama(server_dir())):
            report("Installing Ollama from conda-forge (about 80 MB)")
            program = install_ollama(server_dir())
        environment.setdefault("OLLAMA_MODELS", str(server_dir() / "models"))
        # This build runs on the CPU, where flash attention reads a short prompt more slowly.
        environment.setdefault("OLLAMA_FLASH_ATTENTION", "0")
        environment["HOME"] = str(server_dir())
    report("Starting Ollama")
    log = server_dir() / "server.log"
    with log.open("wb") as output:
        keeper = subprocess.Popen(
            [sys.executable, "-m", "aiguillage.models.ollama_keeper", program, str(server_dir())],
            env=environment,
            cwd=server_dir(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # Detached, so that it outlives this command and its Ctrl-C. Each system ignores the other's option.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    url = f"http://{address}"
    state = {"pid": keeper.pid, "created": psutil.Process(keeper.pid).create_time(), "url": url}
    write_atomically(server_dir() / "server.json", json.dumps(state))
    deadline = time.monotonic() + START_SECONDS
    while keeper.poll() is None and time.monotonic() < deadline:
        if answers(url):
            return url
        time.sleep(0.1)
    stop_server()
    raise ModelUnavailable(f"Ollama ({program}) did not start. Read {log}, or start one yourself and set OLLAMA_HOST.")
