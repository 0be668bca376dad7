"""Phoenix gets a copy of every run, and may be down. Nothing here imports Phoenix itself, which takes 13 seconds."""

from dataclasses import dataclass
from typing import Literal

from aiguillage.runs import outbox
from aiguillage.runs.phoenix import address
from aiguillage.runs.phoenix.courier import State, courier_for, running_courier
from aiguillage.runs.store import RunStore

__all__ = ["Status", "notify", "start", "status", "stop", "trace_url"]


@dataclass(frozen=True)
class Status:
    state: State | Literal["off"]
    url: str | None
    waiting: int
    """Runs, ratings and deletions not sent yet."""
    detail: str = ""
    """Why it is down, and the cure."""


def start(store: RunStore) -> None:
    """For the app: keep this home's Phoenix running and fed until this process ends. Returns at once; idempotent."""
    if not address.switched_off():
        courier_for(store, serve=address.external_url() is None)


def stop(store: RunStore) -> None:
    """End what `start` or `notify` began. The end of the process does it too."""
    if courier := running_courier(store):
        courier.stop()


def notify(store: RunStore) -> None:
    """Say that the outbox has news. Returns at once.

    Only PHOENIX_COLLECTOR_ENDPOINT needs anything done: an app that runs its own Phoenix watches the outbox.
    """
    if not address.switched_off() and address.external_url():
        courier_for(store, serve=False)


def status(store: RunStore) -> Status:
    if address.switched_off():
        return Status("off", None, 0)
    state, url, detail = _state(store)
    return Status(state, url, outbox.waiting(store.database), detail)


def trace_url(store: RunStore, run_id: str) -> str | None:
    """Where Phoenix shows this run; None unless Phoenix is up."""
    if address.switched_off():
        return None
    state, url, _ = _state(store)
    return f"{url}/redirects/traces/{address.trace_id(run_id)}" if state == "up" else None


def _state(store: RunStore) -> tuple[State, str | None, str]:
    url = address.find_url(store.home)
    if courier := running_courier(store):  # it asks every second, so a page need not wait for an answer
        return courier.state, url, courier.detail
    from aiguillage.runs.phoenix.client import PhoenixError, connect

    try:
        connect(store.home)
    except PhoenixError as error:
        return "down", url, str(error)
    return "up", url, ""
