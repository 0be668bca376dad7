"""Phoenix gets a copy of every run, and may be down."""

from aiguillage.records.store import RunStore


def notify(store: RunStore) -> None:
    """A finished run is already in the store's outbox, from which it is sent later."""
