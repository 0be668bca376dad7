"""Keeps to a service's rate rules across every thread and process on one home."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from aiguillage.messages import msg
from aiguillage.system.addresses import FetchError
from aiguillage.system.files import ensure_dir, write_atomically

# Bounds the harm of a clock that was set back, or of an absurd Retry-After.
_LONGEST_WAIT = 3600


@contextmanager
def turn(home: Path, service: str, gap: float, timeout: float) -> Iterator[float]:
    """One request at a time, `gap` seconds after the last or when Retry-After said. Yields the seconds left."""
    deadline = time.monotonic() + timeout
    folder = ensure_dir(home / "pacing")
    try:
        held = FileLock(folder / f"{service}.lock").acquire(timeout=timeout)
    except Timeout:
        raise FetchError(
            msg("Other requests to {service} are waiting. Try again in a moment.", service=service)
        ) from None
    with held, pause_kept(home, service, deadline - time.monotonic(), gap) as left:
        yield left


@contextmanager
def pause_kept(home: Path, service: str, timeout: float, gap: float = 0) -> Iterator[float]:
    """The pauses of `turn`, for a service that takes several requests at once."""
    note = home / "pacing" / service
    wait = _seconds_to_wait(note)
    if wait >= timeout:
        raise FetchError(msg("{service} asked for a pause.", service=service), 429, wait)
    time.sleep(wait)
    try:
        yield timeout - wait
    except FetchError as error:
        gap = max(gap, error.retry_after or 0)
        raise
    finally:
        if gap:
            write_atomically(note, str(time.time() + min(gap, _LONGEST_WAIT)))


def _seconds_to_wait(path: Path) -> float:
    try:
        wait = float(path.read_text()) - time.time()
    except (OSError, ValueError):
        return 0
    return wait if 0 < wait <= _LONGEST_WAIT else 0
