"""The route to this track."""

from typing import Any

from aiguillage.messages import msg
from aiguillage.runs.events import Route, Track

STAGE = "series"


def series_route(task: str, question: str | None, **slots: Any) -> Route:
    reason = {
        "count": msg("It asks how many documents there are."),
        "read": msg("It is about every document of a series."),
        "compare": msg("It compares documents with the rows of a table."),
    }[task]
    kind: Track = "direct" if task == "count" else "tool"
    return Route(kind=kind, stage=STAGE, reason=reason, slots={"task": task, **slots}, query=question)
