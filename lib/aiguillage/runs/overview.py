"""Figures over many runs. Only live runs count: a trial says nothing about use."""

import time
from dataclasses import dataclass
from typing import get_args

from aiguillage.runs.encoding import decode
from aiguillage.runs.events import EnergySource, ToolFinished, Track
from aiguillage.runs.run import events_of
from aiguillage.runs.store import RunStore

_HOUR, _DAY = 3600, 86400
_LISTED = 10


@dataclass(frozen=True)
class Energy:
    """Joules read from a meter and joules estimated from model time, kept apart so that a total says which it is."""

    measured: float = 0.0
    estimated: float = 0.0

    @property
    def joules(self) -> float:
        return self.measured + self.estimated

    @property
    def source(self) -> EnergySource:
        """A sum with any estimate in it is an estimate."""
        return "measured" if self.measured and not self.estimated else "estimated"


@dataclass(frozen=True)
class Period:
    start: float
    track: Track
    runs: int
    mean_wall_seconds: float
    model_seconds: float


@dataclass(frozen=True)
class RecurringQuestion:
    """Questions that differ only in their numbers are one. `question` and `run_id` are those of the latest."""

    question: str
    run_id: str
    count: int
    model_seconds: float


@dataclass(frozen=True)
class Overview:
    runs: int
    tracks: dict[str, int]
    model_calls: int
    model_seconds: float
    energy: Energy
    period_seconds: int
    periods: list[Period]
    """One for each track in each hour, or in each day once the runs span more than three."""
    expensive: list[RecurringQuestion]
    unanswered: list[RecurringQuestion]


@dataclass(frozen=True)
class ToolUsage:
    calls: int
    failures: int
    mean_seconds: float
    last_used: float
    last_error: str | None
    """None when the latest call went well."""


def overview(store: RunStore, theme_key: str | None = None, *, since: float = 0.0) -> Overview:
    store.close_interrupted()
    # The unary plus keeps SQLite off the theme's index: reading most of a table in order is faster.
    scope = "live AND stop NOT NULL AND started >= :since" + (" AND +theme = :theme" if theme_key else "")
    values = {"since": since, "theme": theme_key}
    (span,) = store.database.rows(f"SELECT max(started) - min(started) FROM runs WHERE {scope}", values)[0]
    width = _DAY if (span or 0) > 3 * _DAY else _HOUR
    groups = store.database.rows(
        f"""SELECT CAST((started + :zone) / :width AS INTEGER) * :width - :zone AS start, track, count(*) AS runs,
            avg(wall_seconds) AS wall, sum(model_seconds) AS model, sum(model_calls) AS calls,
            sum(measured_joules) AS measured, sum(estimated_joules) AS estimated
        FROM runs WHERE {scope} GROUP BY start, track ORDER BY start""",
        values | {"width": width, "zone": time.localtime().tm_gmtoff},
    )
    periods = [Period(*group[:5]) for group in groups if group["track"]]

    tracks = {track: sum(period.runs for period in periods if period.track == track) for track in get_args(Track)}

    def recurring(condition: str, having: str, order: str) -> list[RecurringQuestion]:
        query = f"""SELECT question, id, count, seconds FROM (
            SELECT max(number) AS latest, count(*) AS count, sum(model_seconds) AS seconds FROM runs
            WHERE {scope} AND {condition} GROUP BY shape HAVING {having} ORDER BY {order} LIMIT {_LISTED}
        ) JOIN runs ON number = latest JOIN texts ON run = latest ORDER BY {order}"""
        return [RecurringQuestion(*row) for row in store.database.rows(query, values)]

    return Overview(
        runs=sum(group["runs"] for group in groups),
        tracks=tracks,
        model_calls=sum(group["calls"] for group in groups),
        model_seconds=sum(group["model"] for group in groups),
        energy=Energy(sum(group["measured"] for group in groups), sum(group["estimated"] for group in groups)),
        period_seconds=width,
        periods=periods,
        expensive=recurring("model_calls > 0", "count > 1", "seconds DESC"),
        unanswered=recurring("stop IN ('not_found', 'limit', 'error')", "count > 0", "count DESC, latest DESC"),
    )


def tool_usage(store: RunStore, theme_key: str) -> dict[str, ToolUsage]:
    """By tool name; a tool never called is absent."""
    # Beside max(), SQLite takes a bare column from the row that holds the maximum.
    query = """SELECT tool, count(*), count(error), avg(seconds), max(at), error, run
        FROM tool_calls WHERE theme = ? GROUP BY tool"""
    return {
        tool: ToolUsage(calls, failures, seconds, last, error and _with_its_id(store, run, error))
        for tool, calls, failures, seconds, last, error, run in store.database.rows(query, (theme_key,))
    }


def _with_its_id(store: RunStore, run: int, error: str) -> str:
    """The column holds only the text; the run's event has the message."""
    bodies = store.database.rows("SELECT body FROM events WHERE run = ? AND body LIKE '%tool_finished%'", (run,))
    calls = events_of([decode(body) for (body,) in bodies], ToolFinished)
    return next((call.error for call in calls if call.error and call.error == error), error)
