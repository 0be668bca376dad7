"""Fetches a model that is not there yet, in the background, once for all processes."""

import json
import threading
import time
from contextlib import suppress

from filelock import FileLock, Timeout

from aiguillage.errors import AiguillageError, ModelUnavailable
from aiguillage.models import hf_import, ollama_server
from aiguillage.models.hf_import import Report
from aiguillage.models.provision import OLLAMA_FAILURES, PREFERRED_MODEL, find_model, model_names, ollama_client
from aiguillage.system.files import ensure_dir, storing, write_atomically

FALLBACK_MODEL = "hf:HuggingFaceTB/SmolLM3-3B"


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
        except OLLAMA_FAILURES as error:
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
        return hf_import.import_model(ollama_client(url), model, report)
    try:
        for step in ollama_client(url).pull(model, stream=True):
            size = f" ({step.total / 1e9:.1f} GB)" if step.total else ""
            report(f"Downloading {model}{size}", (step.completed or 0) / step.total if step.total else None)
    except OLLAMA_FAILURES as error:
        if wanted:
            raise ModelUnavailable(
                f"Ollama does not have the model '{wanted}' and could not pull it ({error}). "
                "Check the name and the connection, or choose one that it has: "
                f"{', '.join(model_names(url)) or 'none yet'}."
            ) from error
        hf_import.import_model(ollama_client(url), FALLBACK_MODEL, report)
    return None
