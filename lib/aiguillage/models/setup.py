"""Fetches a model that is not there yet, in the background, once for all processes."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from aiguillage.errors import AiguillageError, ModelError, ModelUnavailable
from aiguillage.messages import msg
from aiguillage.models import ollama_server
from aiguillage.models.builtin import store
from aiguillage.models.builtin.smoke_test import failed_question
from aiguillage.models.engines import engine_for, forced_engine, need_builtin
from aiguillage.models.names import FALLBACK_MODEL, HUB_PREFIX, Report, folder_named
from aiguillage.models.provision import (
    OLLAMA_FAILURES,
    PREFERRED_MODEL,
    Endpoint,
    builtin_endpoint,
    find_model,
    model_names,
    ollama_client,
)
from aiguillage.settings import cache_dir
from aiguillage.system.files import ensure_dir, storing, write_atomically


class Setup:
    """One attempt to make a model ready, in a thread of its own so that whoever waits can give up."""

    def __init__(self, wanted: str | None, builtin: bool) -> None:
        self.wanted, self.builtin = wanted, builtin
        self.activity = msg("Looking for the model")
        self.fraction: float | None = None
        self.error: str | None = None
        self.done = threading.Event()
        self._shared_at = 0.0
        threading.Thread(target=self._run, daemon=True, name="model set-up").start()

    def describe(self) -> str:
        return self.activity if self.fraction is None else self.activity + f": {self.fraction:.0%}"

    def _run(self) -> None:
        try:
            self._prepare()
        except AiguillageError as error:
            self.error = str(error)
        except OLLAMA_FAILURES as error:
            self.error = msg(
                "Ollama could not take {model}: {error}. Run `aiguillage doctor`.",
                model=self.wanted or "a model",
                error=error,
            )
        finally:
            self.done.set()

    def _prepare(self) -> None:
        if self.builtin or engine_for(self.wanted) == "builtin":
            need_builtin()
            try:
                return self._fetch_once(builtin_endpoint, _fetch_builtin)
            except store.NotConvertible:
                if self.builtin or forced_engine() or folder_named(self.wanted):
                    raise
        url = ollama_server.server_url(lambda text: self._report(text, None))
        return self._fetch_once(find_model, partial(_fetch_into_ollama, url))

    def _fetch_once(
        self, find: Callable[[str | None], Endpoint | None], fetch: Callable[[str | None, Report], None]
    ) -> None:
        if find(self.wanted):
            return
        folder = ensure_dir(_progress_file().parent)
        lock = FileLock(folder / "fetch.lock")
        while not lock.is_locked:
            try:
                with storing(folder), suppress(Timeout):
                    lock.acquire(timeout=0.5)
                self.activity, self.fraction = json.loads(_progress_file().read_text())
            except (OSError, ValueError):
                continue
        try:
            if not find(self.wanted):
                fetch(self.wanted, self._report)
        finally:
            _progress_file().unlink(missing_ok=True)
            lock.release()

    def _report(self, activity: str, fraction: float | None) -> None:
        self.activity, self.fraction = activity, fraction
        if time.monotonic() - self._shared_at > 1:  # for other processes that wait for the same fetch
            self._shared_at = time.monotonic()
            ollama_server.managed().mark_used()
            write_atomically(_progress_file(), json.dumps([activity, fraction]))


_setups: dict[tuple[str | None, str | None, bool], Setup] = {}
_setups_lock = threading.Lock()


def last_setup(wanted: str | None, *, builtin: bool = False) -> Setup | None:
    return _setups.get((wanted, ollama_server.configured_url(), builtin))


def start_setup(wanted: str | None, *, builtin: bool = False) -> Setup:
    """The set-up that is under way for this model, or a new one. `builtin` forces that engine."""
    with _setups_lock:
        setup = last_setup(wanted, builtin=builtin)
        if setup is None or setup.done.is_set():
            setup = _setups[wanted, ollama_server.configured_url(), builtin] = Setup(wanted, builtin)
        return setup


def builtin_model_once_ready(wanted: str | None) -> str:
    """Gives the name of a model of the built-in engine, having waited for its set-up if it needed one."""
    if not (endpoint := builtin_endpoint(wanted)):
        (setup := start_setup(wanted, builtin=True)).done.wait()
        if not (endpoint := builtin_endpoint(wanted)):
            raise ModelUnavailable(setup.error or msg("The model could not be set up. Run `aiguillage doctor`."))
    return endpoint.model


def _progress_file() -> Path:
    return cache_dir() / "downloads" / "progress.json"


def _fetch_builtin(wanted: str | None, report: Report) -> None:
    preferred, fallback = store.DEFAULT_MODELS
    if not wanted:
        with suppress(ModelError):
            store.fetch(preferred, report)
            report(msg("Trying the model on three questions"), None)
            with suppress(ModelError):
                if not failed_question(store.folder_of(preferred)):
                    return store.mark_ready(preferred)
            store.remove(preferred)
    store.fetch(wanted or fallback, report)
    return store.mark_ready(wanted or fallback)


def _fetch_into_ollama(url: str, wanted: str | None, report: Report) -> None:
    from aiguillage.models import hf_import

    model = wanted or PREFERRED_MODEL
    if model.startswith(HUB_PREFIX):
        return hf_import.import_model(ollama_client(url), model, report)
    try:
        for step in ollama_client(url).pull(model, stream=True):
            size = f" ({step.total / 1e9:.1f} GB)" if step.total else ""
            report(
                msg("Downloading {model}{size}", model=model, size=size),
                (step.completed or 0) / step.total if step.total else None,
            )
    except OLLAMA_FAILURES as error:
        if wanted:
            raise ModelUnavailable(
                "Ollama does not have the model '{wanted}' and could not pull it ({error}). Check the name and the "
                "connection, or choose one that it has: {names}.",
                wanted=wanted,
                error=error,
                names=", ".join(model_names(url)) or "none yet",
            ) from error
        hf_import.import_model(ollama_client(url), FALLBACK_MODEL, report)
    return None
