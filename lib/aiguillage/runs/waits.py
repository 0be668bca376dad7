"""Lets slow work, however deep it runs, tell the question that waits for it how far it is."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from aiguillage.runs.events import Notice

_FIRST_SECONDS, _EVERY_SECONDS = 1.0, 3.0
_listener: ContextVar[Callable[[Notice, bool], None] | None] = ContextVar("listener", default=None)


@contextmanager
def hearing_waits(emit: Callable[[Notice], None]) -> Iterator[None]:
    """In this thread alone, so that work in the background stays silent. Short work is never mentioned."""
    due = time.monotonic() + _FIRST_SECONDS

    def now_and_then(notice: Notice, at_once: bool) -> None:
        nonlocal due
        if at_once or time.monotonic() >= due:
            due = time.monotonic() + _EVERY_SECONDS
            emit(notice)

    token = _listener.set(now_and_then)
    try:
        yield
    finally:
        _listener.reset(token)


def tell(notice: Notice, *, at_once: bool = False) -> None:
    if listener := _listener.get():
        listener(notice, at_once)
