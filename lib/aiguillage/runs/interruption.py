"""Telling that a run's process has died, and the ending that such a run is given."""

import os
import time
from collections.abc import Sequence

from aiguillage.runs.events import Asked, Event, Finished, ToolFinished, ToolStarted
from aiguillage.runs.run import events_of
from aiguillage.system.catalogues import catalogue

_LOADED = time.time()
_CLOCK_TOLERANCE_SECONDS = 5


def is_alive(process: int, last_seen: float) -> bool:
    """Whether the process that wrote at `last_seen` still runs. One born later has only inherited its number."""
    if process == os.getpid() and last_seen >= _LOADED:
        return True
    import psutil

    try:
        found = psutil.Process(process)
        return found.status() != psutil.STATUS_ZOMBIE and found.create_time() <= last_seen + _CLOCK_TOLERANCE_SECONDS
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True


def ending_of(events: Sequence[Event]) -> list[Event]:
    """The events that close an interrupted run, dated from its last sign of life."""
    say, at = catalogue(events_of(events, Asked)[0].language).say, events[-1].at
    done = {call.call_id for call in events_of(events, ToolFinished)}
    warnings = [
        ToolFinished(
            at=at,
            call_id=call.call_id,
            tool=call.tool,
            arguments=call.arguments,
            error=say("{tool} had started: outcome unknown. First check whether it took effect.", tool=call.tool),
        )
        for call in events_of(events, ToolStarted)
        if call.acts and call.call_id not in done
    ]
    interrupted = say("This answer was interrupted: the program ended before it was done. Ask again.")
    answer = " ".join([interrupted, *(warning.error or "" for warning in warnings)])
    return [*warnings, Finished(at=at, stop="error", answer=answer)]
