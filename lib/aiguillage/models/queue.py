"""One queue for each model server, across threads and processes. Live questions go before trials."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import BaseFileLock, FileLock, Timeout

from aiguillage.settings import cache_dir
from aiguillage.system.files import ensure_dir, storing

_POLL_SECONDS = 0.05


@contextmanager
def model_turn(url: str, *, urgent: bool, while_waiting: Callable[[], None]) -> Iterator[None]:
    """Hold the model for one call. `while_waiting` may raise to leave the queue."""
    stem = ensure_dir(cache_dir() / "queue") / hashlib.sha256(url.encode()).hexdigest()[:12]
    turn, next_in_line = FileLock(stem.with_suffix(".turn")), FileLock(stem.with_suffix(".next"))
    with ExitStack() as held:
        held.callback(turn.release)
        with storing(stem.parent):
            try:
                # Only who is next in line may take the turn. An urgent caller keeps that place; others give it up.
                while not (_take(next_in_line) and _take(turn)):
                    if not urgent:
                        next_in_line.release()
                    while_waiting()
                    time.sleep(_POLL_SECONDS)
            finally:
                next_in_line.release()
        yield


def _take(lock: BaseFileLock) -> bool:
    if not lock.is_locked:
        with suppress(Timeout):
            lock.acquire(blocking=False)
    return lock.is_locked
