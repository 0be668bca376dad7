"""Questions typed while the last answer is still coming. Each waits its turn, so that a follow-up sees that answer."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aiguillage.engine import ChatEngine
from aiguillage.runs.backlog import Backlog
from aiguillage.system.threads import in_thread

_lock = threading.Lock()
Line = dict[int, tuple[ChatEngine, Sequence[str]]]
"""By its number: the engine that is to answer a question, and the files that it is limited to."""
_in_line: dict[tuple[Path, str], Line] = {}


class Waiting(NamedTuple):
    number: int
    question: str
    in_line: bool
    """False for one that the app left when it quit. It may be stale by now, so it is not asked unbidden."""


def ask_in_turn(engine: ChatEngine, question: str, conversation: str, within: Sequence[str] = ()) -> str | None:
    """The run's id if it could start at once."""
    with _lock:
        must_wait = _line_of(engine, conversation) in _in_line or _is_busy(engine, conversation)
        if must_wait and (number := _backlog(engine, conversation).add(question)):
            _join(engine, conversation, number, within)
            return None
        return engine.start(question, conversation, within=within)


def put_back_in_line(engine: ChatEngine, conversation: str, number: int, within: Sequence[str] = ()) -> None:
    with _lock:
        _join(engine, conversation, number, within)


def discard(engine: ChatEngine, conversation: str, number: int) -> None:
    with _lock:
        _backlog(engine, conversation).remove(number)


def waiting(engine: ChatEngine, conversation: str) -> list[Waiting]:
    with _lock:
        line, saved = _in_line.get(_line_of(engine, conversation), {}), _backlog(engine, conversation).questions()
        return [Waiting(number, question, number in line) for number, question in saved.items()]


def _backlog(engine: ChatEngine, conversation: str) -> Backlog:
    return Backlog(engine.store, engine.theme.key, conversation)


def _line_of(engine: ChatEngine, conversation: str) -> tuple[Path, str]:
    return engine.theme.state_dir, conversation


def _is_busy(engine: ChatEngine, conversation: str) -> bool:
    return conversation in engine.store.under_way().values()


def _join(engine: ChatEngine, conversation: str, number: int, within: Sequence[str]) -> None:
    if (line := _line_of(engine, conversation)) not in _in_line:
        in_thread(lambda: _drain(line), "backlog")
    _in_line.setdefault(line, {})[number] = engine, within


def _drain(line: tuple[Path, str]) -> None:
    while True:
        time.sleep(0.1)
        with _lock:
            queue = _in_line.pop(line)  # after a failure, its questions are left for the user to ask again
            _ask_the_first(queue, line[1])
            if not queue:
                return
            _in_line[line] = queue


def _ask_the_first(queue: Line, conversation: str) -> None:
    number, (engine, within) = next(iter(queue.items()))
    if not _is_busy(engine, conversation):
        backlog = _backlog(engine, conversation)
        if question := backlog.questions().get(number):
            engine.start(question, conversation, within=within)
            backlog.remove(number)
        del queue[number]
