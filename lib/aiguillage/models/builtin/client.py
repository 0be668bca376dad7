"""Reaches the engine's process, and starts it if there is none."""

import asyncio
import os
import tempfile
import uuid
from collections.abc import AsyncGenerator, Generator
from contextlib import closing, suppress
from multiprocessing.connection import Client, Connection
from pathlib import Path

from filelock import FileLock

from aiguillage.errors import ModelError, ModelUnavailable
from aiguillage.models.builtin.protocol import Call, Progress
from aiguillage.models.detached import Detached
from aiguillage.settings import cache_dir, number_setting
from aiguillage.system.files import ensure_dir, storing

_LONGEST_SOCKET_PATH = 100
_POLL_SECONDS = 0.1


class EngineError(ModelError):
    """The engine refused or failed a call, and says why in its own words."""


def engine_dir() -> Path:
    return cache_dir() / "engine"


def process() -> Detached:
    return Detached(engine_dir() / "process")


def exchange(call: Call) -> Generator[Progress | None]:
    """Yields each progress of a call, and None while there is no news. Closing it cancels the call."""
    # A crash costs nothing but time, unless some of the reply has been handed on.
    for is_last_try in (False, True):
        progress = Progress()
        with closing(_connection()) as connection, suppress(EOFError, OSError):
            connection.send_bytes(call.model_dump_json().encode())
            while not progress.is_done:
                if not connection.poll(_POLL_SECONDS):
                    yield None
                    continue
                progress = Progress.model_validate_json(connection.recv_bytes())
                if progress.error:
                    raise EngineError(progress.error)
                yield progress
                if not progress.is_done:
                    connection.send_bytes(b"")
            return
        if is_last_try or progress.outputs:
            raise ModelUnavailable(
                "The built-in engine stopped in the middle of a call, as it does when memory runs out. Ask again: it "
                "restarts. If it stops again, close other programs, and read {log}.",
                log=process().log,
            )


async def news_of(call: Call) -> AsyncGenerator[Progress]:
    """The exchange, for a caller that must not block."""
    steps, ended = exchange(call), Progress()
    with closing(steps):
        while True:
            step = asyncio.ensure_future(asyncio.to_thread(next, steps, ended))
            try:
                progress = await asyncio.shield(step)
            finally:
                await asyncio.wait([step])  # a generator cannot be closed while it runs
            if progress is ended:
                return
            if progress:
                yield progress


def _connection() -> Connection:
    if connection := _connect():
        return connection
    folder = process().folder
    with storing(folder), FileLock(ensure_dir(folder) / "start.lock"):
        if connection := _connect() or (_connect() if _start() else None):
            return connection
    raise ModelUnavailable(
        "The built-in engine did not start. Read {log}, or set AIGUILLAGE_ENGINE=ollama.", log=process().log
    )


def _connect() -> Connection | None:
    with suppress(OSError):
        if running := process().running():
            return Client(running[1])
    return None


def _start() -> bool:
    def answers(address: str) -> bool:
        with suppress(OSError), Client(address):
            return True
        return False

    number_setting("AIGUILLAGE_THREADS", 0)  # a faulty setting is reported here, not in the log
    process().stop()  # one that lives but takes no call
    # Large pages make the weights quicker to lay out and to read.
    environment = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **os.environ}
    return process().start(
        ["aiguillage.models.builtin.server", address := _new_address()], environment, address, answers
    )


def _new_address() -> str:
    """A socket in a folder that only this user can enter; on Windows, a pipe that only this user can write to."""
    if os.name == "nt":
        return rf"\\.\pipe\aiguillage-{uuid.uuid4().hex}"
    process().folder.chmod(0o700)
    if len(os.fsencode(socket := process().folder / "socket")) > _LONGEST_SOCKET_PATH:
        socket = Path(tempfile.mkdtemp(prefix="aiguillage-"), "socket")
    socket.unlink(missing_ok=True)
    return str(socket)
