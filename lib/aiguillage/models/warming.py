"""Has a server read the heads of prompts before they are needed, a little at a time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from aiguillage.models.chat import complete, load
from aiguillage.models.exchange import Completion, Request
from aiguillage.models.pace import Pace
from aiguillage.models.prefixes import Prefixes
from aiguillage.models.provision import Endpoint
from aiguillage.models.queue import Taken, turn_if_free


def warm(endpoint: Endpoint, heads: Sequence[Request], still_wanted: Callable[[], bool]) -> None:
    """Ollama finishes reading a prompt even if its caller leaves, so each call adds only one example."""
    prefixes, left = Prefixes(endpoint), None
    with suppress(Taken):  # going on would push their prompt out of the cache
        for head in heads:
            while still_wanted():
                with turn_if_free(endpoint.url):
                    if left not in (None, prefixes.held()):
                        return
                    load(endpoint, head, lambda: None, lambda: None)
                    if (known := prefixes.known_messages(head)) >= len(head.messages) - 1:
                        break
                    step, reply = replace(head, messages=head.messages[: known // 2 * 2 + 2]), Completion()
                    complete(endpoint, step, reply, lambda: None)
                    Pace.of(endpoint).record(endpoint, "warm", prefixes.new_tokens(step), reply)
                    prefixes.record(step)
                    left = prefixes.held()
                if len(step.messages) == len(head.messages):
                    break
                if prefixes.known_messages(step) < len(step.messages):  # nothing can be saved here
                    return
