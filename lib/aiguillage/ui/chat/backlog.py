"""Questions typed while the last answer is still coming. Each waits its turn, so that a follow-up sees that answer."""

import threading
import time

from aiguillage.engine import ChatEngine
from aiguillage.system.threads import in_thread

_lock = threading.Lock()
_waiting: dict[str, list[tuple[ChatEngine, str]]] = {}


def ask_in_turn(engine: ChatEngine, question: str, conversation: str) -> str | None:
    """The run's id if it could start at once."""
    with _lock:
        if conversation not in _waiting:
            if not _is_busy(engine, conversation):
                return engine.start(question, conversation)
            _waiting[conversation] = []
            in_thread(lambda: _drain(conversation), "backlog")
        _waiting[conversation].append((engine, question))
    return None


def waiting(conversation: str) -> list[str]:
    with _lock:
        return [question for _, question in _waiting.get(conversation, [])]


def drop(conversation: str) -> None:
    with _lock:
        _waiting.get(conversation, []).clear()


def _is_busy(engine: ChatEngine, conversation: str) -> bool:
    return conversation in engine.store.under_way().values()


def _drain(conversation: str) -> None:
    queue = _waiting[conversation]
    while True:
        time.sleep(0.1)
        with _lock:
            try:
                if queue and not _is_busy(queue[0][0], conversation):
                    engine, question = queue.pop(0)
                    engine.start(question, conversation)
            except Exception:
                del _waiting[conversation]
                raise
            if not queue:
                del _waiting[conversation]
                return
