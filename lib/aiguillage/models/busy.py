"""A server that takes the connection but is slow, or says that it is busy, is waited for: it is not absent."""

import time
from collections.abc import Callable, Iterator

import httpx

BUSY_SECONDS = 120
BUSY_STATUSES = (429, 503)
PATIENT = httpx.Timeout(BUSY_SECONDS, connect=5)


def pauses() -> Iterator[float]:
    """Yields the seconds to wait before each new try, for as long as a busy server is waited for."""
    pause, deadline = 0.25, time.monotonic() + BUSY_SECONDS
    while time.monotonic() < deadline:
        yield (pause := min(2 * pause, 5))


def once_free(send: Callable[[], httpx.Response]) -> httpx.Response:
    waits = pauses()
    while (reply := send()).status_code in BUSY_STATUSES and (pause := next(waits, None)):
        time.sleep(pause)
    return reply
