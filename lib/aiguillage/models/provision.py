"""Chooses the model, and fetches it in the background when it is not there yet."""

import json
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Literal

import httpx
import ollama
from filelock import FileLock, Timeout

from aiguillage.errors import AiguillageError, ModelUnavailable
from aiguillage.files import ensure_dir, storing, write_atomically
from aiguillage.models import hf_import, ollama_server
from aiguillage.models.hf_import import Report, ollama_name
from aiguillage.redaction import register_secret

PREFERRED_MODEL = "qwen3:4b-instruct"
FALLBACK_MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"
_OLLAMA_FAILURES = (ollama.ResponseError, httpx.HTTPError, ConnectionError)


@dataclass(frozen=True)
class Endpoint:
    """A model that is ready, and where."""

    server: Literal["ollama", "openai"]
    url: str
    model: str
    capabilities: tuple[str, ...] = ("completion", "tools")
    context_tokens: int | None = None


def openai_url() -> str:
    return os.environ.get("AIGUILLAGE_OPENAI_URL", "").strip().rstrip("/")


def openai_key() -> str:
    return register_secret(os.environ.get("AIGUILLAGE_OPENAI_KEY", "").strip())


def installed_models() -> list[str]:
    """The chat models of the server that answers now. It starts and fetches nothing."""
    with suppress(AiguillageError, *_OLLAMA_FAILURES):
        if openai_url():
            return _openai_models(openai_url())
        if url := ollama_server.running_url():
            return [name for name in _names(url) if "completion" in _describe(url, name).capabilities]
    return []


def find_model(wanted: str | None) -> Endpoint | None:
    """The model to use if it is ready now, else None."""
    if url := openai_url():
        served = _openai_models(url)
        if not wanted and not served:
            raise ModelUnavailable(f"The server at {url} lists no model. Load one there.")
        return Endpoint("openai", url, wanted or served[0])
    running = ollama_server.server_url() if ollama_server.configured_url() else ollama_server.running_url()
    if running is None:
        return None
    ollama_server.mark_used()
    try:
        names = _names(running)
        if wanted:
            found = next((name for name in names if name.lower() == ollama_name(wanted).lower()), None)
            return _describe(running, found) if found else None
        chat = [model for name in names if "completion" in (model := _describe(running, name)).capabilities]
    except _OLLAMA_FAILURES as error:
        raise ModelUnavailable(f"The server at {running} does not answer as Ollama does ({error}).") from error
    return min(
        chat, key=lambda model: (model.model != PREFERRED_MODEL, "tools" not in model.capabilities), default=None
    )


class Setup:
    """One attempt to make a model ready, in a thread of its own so that whoever waits can give up."""

    def __init__(self, wanted: str | None) -> None:
        self.wanted = wanted
        self.activity = "Looking for Ollama"
        self.fraction: float | None = None
        self.error: str | None = None
        self.done = threading.Event()
        self._shared_at = 0.0
        threading.Thread(target=self._run, daemon=True, name="model set-up").start()

    def describe(self) -> str:
        return self.activity if self.fraction is None else f"{self.activity}: {self.fraction:.0%}"

    def _run(self) -> None:
        try:
            self._prepare()
        except AiguillageError as error:
            self.error = str(error)
        except _OLLAMA_FAILURES as error:
            self.error = f"Ollama could not take {self.wanted or 'a model'}: {error}. Run `aiguillage doctor`."
        finally:
            self.done.set()

    def _prepare(self) -> None:
        url = ollama_server.server_url(lambda text: self._report(text, None))
        if find_model(self.wanted):
            return
        folder = ensure_dir(ollama_server.server_dir())
        lock = FileLock(folder / "fetch.lock")
        while not lock.is_locked:
            try:
                with storing(folder), suppress(Timeout):
                    lock.acquire(timeout=0.5)
                self.activity, self.fraction = json.loads((folder / "progress.json").read_text())
            except (OSError, ValueError):
                continue
        try:
            if not find_model(self.wanted):
                _fetch(url, self.wanted, self._report)
        finally:
            (folder / "progress.json").unlink(missing_ok=True)
            lock.release()

    def _report(self, activity: str, fraction: float | None) -> None:
        self.activity, self.fraction = activity, fraction
        if time.monotonic() - self._shared_at > 1:  # for other processes that wait for the same fetch
            self._shared_at = time.monotonic()
            ollama_server.mark_used()
            write_atomically(ollama_server.server_dir() / "progress.json", json.dumps([activity, fraction]))


_setups: dict[tuple[str | None, str | None], Setup] = {}
_setups_lock = threading.Lock()


def last_setup(wanted: str | None) -> Setup | None:
    return _setups.get((wanted, ollama_server.configured_url()))


def start_setup(wanted: str | None) -> Setup:
    """The set-up that is under way for this model, or a new one."""
    with _setups_lock:
        setup = last_setup(wanted)
        if setup is None or setup.done.is_set():
            setup = _setups[wanted, ollama_server.configured_url()] = Setup(wanted)
        return setup


def _fetch(url: str, wanted: str | None, report: Report) -> None:
    model = wanted or PREFERRED_MODEL
    if model.startswith(hf_import.PREFIX):
        return hf_import.import_model(_client(url), model, report)
    try:
        for step in _client(url).pull(model, stream=True):
            size = f" ({step.total / 1e9:.1f} GB)" if step.total else ""
            report(f"Downloading {model}{size}", (step.completed or 0) / step.total if step.total else None)
    except _OLLAMA_FAILURES as error:
        if wanted:
            raise ModelUnavailable(
                f"Ollama does not have the model '{wanted}' and could not pull it ({error}). "
                f"Check the name and the connection, or choose one that it has: {', '.join(_names(url)) or 'none yet'}."
            ) from error
        hf_import.import_model(_client(url), FALLBACK_MODEL, report)
    return None


@cache
def _client(url: str) -> ollama.Client:
    return ollama.Client(url, timeout=httpx.Timeout(1800, connect=5), **ollama_server.client_options(url))


def _names(url: str) -> list[str]:
    return [model.model for model in _client(url).list().models if model.model]


def _describe(url: str, name: str) -> Endpoint:
    shown = _client(url).show(name)
    lengths = [value for key, value in (shown.modelinfo or {}).items() if key.endswith(".context_length")]
    capabilities = tuple(shown.capabilities or ("completion",))
    return Endpoint("ollama", url, name, capabilities, min(lengths, default=None))


def _openai_models(url: str) -> list[str]:
    headers = {"Authorization": f"Bearer {openai_key()}"} if openai_key() else {}
    try:
        reply = httpx.get(f"{url}/models", headers=headers, timeout=5, trust_env=not ollama_server.is_local(url))
        return [model["id"] for model in reply.raise_for_status().json()["data"]]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError) as error:
        raise ModelUnavailable(
            f"No OpenAI-compatible server answers at {url} ({str(error).splitlines()[0]}). Start it, and check "
            "AIGUILLAGE_OPENAI_URL (it usually ends in /v1) and AIGUILLAGE_OPENAI_KEY."
        ) from error
