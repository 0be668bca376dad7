"""The background thread that empties a home's outbox into Phoenix, and keeps the app's Phoenix running."""

import atexit
import logging
import threading
import time
from pathlib import Path
from typing import Literal

from aiguillage.errors import AiguillageError
from aiguillage.runs.store import RunStore

State = Literal["starting", "up", "down"]

_ROUND_SECONDS = 1.0
_START_SECONDS = 300
# At exit: how long a Phoenix may take to answer at all, then to take what is left.
_ANSWER_SECONDS = 0.4
_FLUSH_SECONDS = 2.0

_couriers: dict[Path, "Courier"] = {}
_registering = threading.Lock()


class Courier:
    def __init__(self, store: RunStore, *, serve: bool) -> None:
        self.state: State = "starting"
        self.detail = ""
        self._store, self._serve = store, serve
        self._stopping, self._heard = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True, name="phoenix courier")
        self._thread.start()
        atexit.register(self.stop)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        """Deliver what can be delivered promptly. The rest stays in the outbox."""
        atexit.unregister(self.stop)
        self._stopping.set()
        if self._serve:
            self._thread.join(timeout=10)
        elif self._heard.wait(_ANSWER_SECONDS):
            self._thread.join(_FLUSH_SECONDS)

    def _work(self) -> None:
        if not self._serve:
            # Resting first leaves the processor to the answer that woke us, and gathers a script's runs.
            while not self._stopping.wait(_ROUND_SECONDS):
                self._round(patient=False)
            self._round(patient=False)
            return
        from aiguillage.runs.phoenix.server import Server

        server, began = Server(self._store.home), time.monotonic()
        try:
            while not self._stopping.is_set():
                try:
                    server.keep_running()
                except AiguillageError as error:
                    self._report_down(error)
                else:
                    self._round(patient=self.state == "starting" and time.monotonic() - began < _START_SECONDS)
                self._stopping.wait(_ROUND_SECONDS)
        finally:
            server.stop()

    def _round(self, *, patient: bool) -> None:
        from aiguillage.runs.phoenix.client import connect

        try:
            client = connect(self._store.home)
            self._heard.set()
            from aiguillage.runs.phoenix.delivery import deliver

            while deliver(self._store, client) and not self._stopping.is_set():
                self.state, self.detail = "up", ""
            self.state, self.detail = "up", ""
        except AiguillageError as error:
            if not patient:
                self._report_down(error)
            self._heard.set()

    def _report_down(self, error: AiguillageError) -> None:
        if self.state != "down":  # one notice for each outage
            logging.getLogger("aiguillage").warning("%s Runs are kept, and will be sent later.", error)
        self.state, self.detail = "down", str(error)


def running_courier(store: RunStore) -> Courier | None:
    courier = _couriers.get(store.home)
    return courier if courier and courier.running else None


def courier_for(store: RunStore, *, serve: bool) -> Courier:
    with _registering:
        _couriers[store.home] = running_courier(store) or Courier(store, serve=serve)
        return _couriers[store.home]
