"""One queue for each model server, across threads and processes.

Live questions go before trials, and people take turns: in each round, each gets one question. The order is that of the
names of ticket files. The turns themselves are file locks, which the system frees when a process dies.
"""

import hashlib
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock, Timeout

from aiguillage.models.names import BUILTIN_URL
from aiguillage.runs.interruption import is_alive
from aiguillage.settings import PARALLEL, cache_dir, number_setting
from aiguillage.system.files import ensure_dir, storing

_POLL_SECONDS, _POLL_SECONDS_FAR_BACK = 0.03, 0.25
# A run's next call keeps its place if it comes this soon, so it waits once and finds its prompt still cached.
_KEPT_SECONDS = 1.0
# A caller that has not looked for this long, such as a suspended command, no longer holds up those behind it.
_SILENT_SECONDS = 15
_BATCHED_CALLS = 4
_TICKET, _WAITS = ".ticket", ".waits"


class _Ticket(NamedTuple):
    is_trial: int
    round: int
    nanoseconds: int
    process: int
    person: int

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(*map(int, name.partition(".")[0].split("_")))

    def file(self, folder: Path, ending: str) -> Path:
        return folder / ("_".join(map(str, self)) + ending)


_lock = threading.Lock()
_last_tickets: dict[Path, dict[int, _Ticket]] = {}
_kept: dict[tuple[str, str], tuple[Path, _Ticket, threading.Timer]] = {}


@contextmanager
def model_turn(
    url: str,
    *,
    urgent: bool,
    while_waiting: Callable[[], None],
    person: str = "",
    run: str = "",
    on_place: Callable[[int], None] = lambda place: None,
) -> Iterator[None]:
    """Hold the model for one call. `while_waiting` may raise to leave the queue; `on_place` hears each new place."""
    folder = _folder(url)
    with storing(folder):
        ticket = _take_back(url, run) or _join(folder, urgent, _digest(person))
    try:
        with ExitStack() as held:
            with storing(folder):
                held.callback(_wait(folder, ticket, calls_at_once(url), while_waiting, on_place).release)
            yield
            with storing(folder):
                ticket.file(folder, _TICKET).touch()
    except BaseException:
        _leave(folder, ticket)
        raise
    if run:
        _keep(url, run, folder, ticket)
    else:
        _leave(folder, ticket)


def calls_at_once(url: str = "") -> int:
    """How many calls a server is given at a time. The built-in engine writes several replies for the price of one."""
    return max(1, int(number_setting(PARALLEL, _BATCHED_CALLS if url == BUILTIN_URL else 1)))


def has_live_questions(url: str) -> bool:
    """For long work, which starts no call meanwhile: one that shares a batch with a question slows it."""
    return any(not ticket.is_trial and _is_attentive(_folder(url), ticket) for ticket in _line(_folder(url)))


class Taken(Exception):
    """Someone else uses the model."""


def turn_if_free(url: str) -> AbstractContextManager[None]:
    """For work that nobody waits for. It raises Taken rather than stay in the queue."""

    def leave() -> None:
        raise Taken

    return model_turn(url, urgent=False, while_waiting=leave)


def give_up_place(url: str, run: str) -> None:
    """For a run that will make no other call."""
    if kept := _kept.pop((url, run), None):
        folder, ticket, timer = kept
        timer.cancel()
        _leave(folder, ticket)


def _join(folder: Path, urgent: bool, person: int) -> _Ticket:
    with _lock:
        line = [ticket for ticket in _line(folder) if ticket.is_trial != urgent]
        # Once the line has emptied, nobody is owed a turn.
        last = _last_tickets[folder] = _last_tickets.get(folder, {}) if _line(folder) else {}
        now = line[0].round if line else 0
        had_this_round = person in last and last[person].round >= now
        its_round = max([now + had_this_round, *(ticket.round + 1 for ticket in line if ticket.person == person)])
        ticket = _Ticket(int(not urgent), its_round, time.time_ns(), os.getpid(), person)
        ticket.file(folder, _TICKET).touch()
        if urgent:
            last[person] = ticket
        return ticket


def _wait(
    folder: Path, ticket: _Ticket, at_once: int, while_waiting: Callable[[], None], on_place: Callable[[int], None]
) -> FileLock:
    turns = [FileLock(folder / f"{number}.turn") for number in range(at_once)]
    told = 0
    try:
        while True:
            ticket.file(folder, _TICKET).touch()
            ahead = (other for other in _line(folder) if other < ticket and _is_attentive(folder, other))
            for turn in turns if len(list(islice(ahead, len(turns)))) < len(turns) else ():
                with suppress(Timeout):
                    turn.acquire(blocking=False)
                    return turn
            while_waiting()
            if not told:
                ticket.file(folder, _WAITS).touch()
            place = 1 + sum(other < ticket for other in _line(folder, _WAITS))
            if place != told:
                on_place(told := place)
            time.sleep(_POLL_SECONDS if place <= len(turns) else _POLL_SECONDS_FAR_BACK)
    finally:
        ticket.file(folder, _WAITS).unlink(missing_ok=True)


def _line(folder: Path, ending: str = _TICKET) -> list[_Ticket]:
    """In order. The tickets of processes that have died are thrown away."""
    line = []
    for ticket in sorted(_Ticket.named(name) for name in os.listdir(folder) if name.endswith(ending)):  # noqa: PTH208
        if is_alive(ticket.process, ticket.nanoseconds / 1e9):
            line.append(ticket)
        else:
            _leave(folder, ticket)
    return line


def _is_attentive(folder: Path, ticket: _Ticket) -> bool:
    with suppress(OSError):
        return time.time() - ticket.file(folder, _TICKET).stat().st_mtime < _SILENT_SECONDS
    return False


def _keep(url: str, run: str, folder: Path, ticket: _Ticket) -> None:
    give_up_place(url, run)
    timer = threading.Timer(_KEPT_SECONDS, give_up_place, (url, run))
    timer.daemon = True
    _kept[url, run] = folder, ticket, timer
    timer.start()


def _take_back(url: str, run: str) -> _Ticket | None:
    if kept := _kept.pop((url, run), None):
        kept[2].cancel()
    return kept and kept[1]


def _leave(folder: Path, ticket: _Ticket) -> None:
    for ending in (_WAITS, _TICKET):
        with suppress(OSError):
            ticket.file(folder, ending).unlink()


def _folder(url: str) -> Path:
    return ensure_dir(cache_dir() / "queue" / f"{_digest(url):x}")


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:6])
