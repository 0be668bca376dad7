"""Work in the background, and asynchronous libraries called from plain code."""

import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

Result = TypeVar("Result")


def in_thread(work: Callable[[], Result], name: str) -> Future[Result]:
    """A daemon thread, since a pool would keep the process alive for work that hangs."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True, name=name).start()
    return outcome


def run_to_end(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """asyncio.run, even where a loop is already running, as in a notebook."""
    import asyncio

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return in_thread(lambda: asyncio.run(coroutine), "event loop").result()
    return asyncio.run(coroutine)
