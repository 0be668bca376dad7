"""Finding runs: filters, words and pages. It reads summaries, never events."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from aiguillage.language.text import fold
from aiguillage.runs.events import Stop, Strategy, Track
from aiguillage.runs.store import RunStore

SHORT_ID = 8
_MOST_WORDS = 20
_RATINGS = {"good": "rating = 1", "bad": "rating = 0", "unrated": "rating IS NULL"}


@dataclass(frozen=True)
class RunFilter:
    """What is left as None is not filtered on."""

    theme: str | None = None
    track: Track | None = None
    stop: Stop | None = None
    rating: Literal["good", "bad", "unrated"] | None = None
    text: str = ""
    """Words that must all be in the question or the answer, whatever their case and accents.

    The first 8 characters or more of a run's id find that run, whatever the other filters."""
    live: bool | None = True
    """False for trials: the lab, replays and dry runs."""


@dataclass(frozen=True)
class RunSummary:
    id: str
    theme: str
    conversation: str
    started: float
    question: str
    answer: str
    """Like `question`, only its beginning when it is long."""
    strategy: Strategy
    track: Track | None
    plan: str | None
    stop: Stop | None
    model_calls: int
    tokens: int
    model_seconds: float
    wall_seconds: float
    joules: float
    good: bool | None
    live: bool


@dataclass(frozen=True)
class RunPage:
    runs: list[RunSummary]
    total: int
    page: int
    """From 1."""
    pages: int


def search_runs(store: RunStore, wanted: RunFilter | None = None, *, page: int = 1, size: int = 25) -> RunPage:
    """Newest first. A page past the end gives the last one."""
    store.close_interrupted()
    wanted = wanted or RunFilter()
    where, values = _conditions(wanted)
    tables = "runs JOIN texts ON run = number" if wanted.text.strip() else "runs"
    total = store.database.rows(f"SELECT count(*) FROM {tables} WHERE {where}", values)[0][0]
    pages = max(1, math.ceil(total / size))
    page = min(max(page, 1), pages)
    rows = store.database.rows(
        f"""SELECT id, theme, conversation, started, question, answer, strategy, track, plan, stop, model_calls, tokens,
            model_seconds, wall_seconds, measured_joules + estimated_joules AS joules, rating AS good, live
        FROM runs JOIN texts ON run = number
        WHERE number IN (SELECT number FROM {tables} WHERE {where} ORDER BY number DESC LIMIT ? OFFSET ?)
        ORDER BY number DESC""",
        [*values, min(size, total), (page - 1) * size],
    )
    return RunPage([_summary(dict(row)) for row in rows], total, page, pages)


def themes_with_runs(store: RunStore) -> list[str]:
    return [theme for (theme,) in store.database.rows("SELECT DISTINCT theme FROM runs ORDER BY theme")]


def _summary(columns: dict[str, Any]) -> RunSummary:
    for flag in ("good", "live"):
        columns[flag] = None if columns[flag] is None else bool(columns[flag])
    return RunSummary(**columns)


def _conditions(wanted: RunFilter) -> tuple[str, list[object]]:
    columns = {"theme": wanted.theme, "track": wanted.track, "stop": wanted.stop, "live": wanted.live}
    given = {column: value for column, value in columns.items() if value is not None}
    clauses = [f"{column} = ?" for column in given]
    values: list[object] = list(given.values())
    if wanted.rating:
        clauses.append(_RATINGS[wanted.rating])
    if words := fold(wanted.text).split()[:_MOST_WORDS]:
        clauses += ["instr(searchable, ?)"] * len(words)
        values += words
    where = " AND ".join(clauses) or "1"
    if len(words) == 1 and len(words[0]) >= SHORT_ID:
        return f"({where} OR instr(id, ?) = 1)", [*values, words[0]]
    return where, values
