"""The run store: each event is saved as it happens, from any thread or process."""

import hashlib
import math
import os
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from aiguillage.errors import AiguillageError
from aiguillage.language.text import fold, shorten
from aiguillage.messages import msg
from aiguillage.runs import outbox
from aiguillage.runs.database import Database
from aiguillage.runs.encoding import clean, decode, encode
from aiguillage.runs.events import (
    ApprovalDecided,
    Asked,
    Asker,
    Event,
    Finished,
    ModelCalled,
    Picked,
    Routed,
    ToolFinished,
    ToolStarted,
)
from aiguillage.runs.interruption import ending_of, is_alive
from aiguillage.runs.run import Run

FILE_NAME = "runs.sqlite"
TITLE_CHARACTERS = 80
PREVIEW_CHARACTERS = 300
SEARCHED_CHARACTERS = 4000
_BATCH = 50
_WORTH_A_WAIT_SECONDS = 1
_EVENTS = "SELECT body FROM events WHERE run = ? ORDER BY number"
_UNDER_WAY = "SELECT * FROM runs INDEXED BY runs_under_way WHERE stop IS NULL"
OWNED_CONVERSATIONS = """(SELECT conversations.*, coalesce(person, '') AS person, coalesce(door, '') AS door
    FROM conversations LEFT JOIN visitors ON visitors.theme = conversations.theme AND conversation = id)"""


class UnknownRun(AiguillageError):
    def __init__(self, run_id: str) -> None:
        super().__init__(
            msg(
                "No saved run has the id '{run_id}'. It may have been deleted; the Traces page lists them.",
                run_id=run_id,
            )
        )


@dataclass(frozen=True)
class Rating:
    good: bool
    correction: str = ""


class RunStore:
    def __init__(self, home: Path) -> None:
        self.home = Path(home)
        self.database = Database(self.home / FILE_NAME)

    def append(self, run_id: str, event: Event) -> None:
        """Save one event; a run's first is Asked. Those of a run deleted meanwhile are dropped."""
        with self.database.writing(durable=self._must_outlive_a_power_cut(run_id, event)) as connection:
            _record(connection, run_id, event)

    def _must_outlive_a_power_cut(self, run_id: str, event: Event) -> bool:
        """A call that acts, and an answer that took a while. A direct answer would mostly wait for the disk."""
        if isinstance(event, Finished):
            slow = "SELECT 1 FROM runs WHERE id = ? AND (model_calls OR started < ?)"
            return bool(self.database.rows(slow, (run_id, event.at - _WORTH_A_WAIT_SECONDS)))
        return isinstance(event, ToolStarted) and event.acts

    def get(self, run_id: str) -> Run:
        rows = self.database.rows("SELECT * FROM runs WHERE id = ?", (run_id,))
        if not rows or (run := self._load(rows[0])) is None:
            raise UnknownRun(run_id)
        return run

    def iter_runs(self, theme_key: str) -> Iterator[Run]:
        """Newest first, trials included, a few at a time."""
        query = "SELECT * FROM runs WHERE theme = ? AND number < ? ORDER BY number DESC LIMIT ?"
        before = 2**62
        while rows := self.database.rows(query, (theme_key, before, _BATCH)):
            yield from filter(None, map(self._load, rows))
            before = rows[-1]["number"]

    def recent(self, theme_key: str, conversation: str, limit: int, *, before: float = math.inf) -> list[Run]:
        """A conversation's last finished runs, oldest first. Trials count only where it has nothing else (the lab)."""
        query = """SELECT * FROM runs WHERE theme = :theme AND conversation = :id
            AND stop NOT NULL AND started < :before
            AND live = EXISTS (SELECT 1 FROM conversations WHERE theme = :theme AND id = :id)
            ORDER BY number DESC LIMIT :limit"""
        rows = self.database.rows(query, {"theme": theme_key, "id": conversation, "before": before, "limit": limit})
        return list(filter(None, map(self._load, reversed(rows))))

    def asked_before(self, theme_key: str, person: str, question: str, before: float, limit: int) -> Iterator[Run]:
        """One person's finished runs whose question begins like this one, newest first."""
        query = """SELECT runs.* FROM texts CROSS JOIN runs ON run = number
            LEFT JOIN visitors USING (theme, conversation)
            WHERE question = ? AND theme = ? AND coalesce(person, '') = ? AND live AND stop NOT NULL AND started < ?
            ORDER BY run DESC LIMIT ?"""
        preview = shorten(clean(question), PREVIEW_CHARACTERS)
        return filter(None, map(self._load, self.database.rows(query, (preview, theme_key, person, before, limit))))

    def request_cancel(self, run_id: str) -> None:
        with self.database.writing() as connection:
            if not connection.execute("UPDATE runs SET cancel = stop IS NULL WHERE id = ?", (run_id,)).rowcount:
                raise UnknownRun(run_id)

    def cancel_requested(self, run_id: str) -> bool:
        """Also true of a run whose conversation was deleted under it."""
        rows = self.database.rows("SELECT cancel FROM runs WHERE id = ?", (run_id,))
        return not rows or bool(rows[0]["cancel"])

    def reopen(self, run_id: str, decision: ApprovalDecided) -> None:
        """Take over a run that waits for this decision. Of several callers, exactly one succeeds."""
        with self.database.writing() as connection:
            pending = _run(connection, run_id).pending
            if pending is None or pending.call_id != decision.call_id:
                raise AiguillageError(
                    "Run {run_id} is not waiting for this approval: it may have been decided elsewhere. Reload it.",
                    run_id=run_id,
                )
            _record(connection, run_id, decision)

    def pick(self, run_id: str, choice: int, by: str = "") -> Run:
        """Answer a run with one of its choices. Of several callers, exactly one succeeds."""
        with self.database.writing() as connection:
            for event in _run(connection, run_id).picking(choice, by):
                _record(connection, run_id, event)
            return _run(connection, run_id)

    def in_full(self, run: Run) -> Run:
        """For a message that only picked a choice: the run that offered it, ended by that pick. Any other as it is."""
        if run.picked is None or run.picked.run_id == run.id:
            return run
        offered = takewhile(lambda event: not isinstance(event, Picked), self.get(run.picked.run_id).events)
        return Run.from_events([*offered, run.picked, run.events[-1]])

    def rate(self, run_id: str, good: bool | None, correction: str = "") -> None:
        """Thumbs up or down, with what the answer should have been. None withdraws the rating."""
        with self.database.writing() as connection:
            if not connection.execute("UPDATE runs SET rating = ? WHERE id = ?", (good, run_id)).rowcount:
                raise UnknownRun(run_id)
            connection.execute(
                "UPDATE texts SET correction = ? WHERE run = (SELECT number FROM runs WHERE id = ?)",
                ("" if good is None else clean(correction), run_id),
            )
            connection.execute("DELETE FROM dismissed WHERE run = (SELECT number FROM runs WHERE id = ?)", (run_id,))
            outbox.add(connection, "rating", run_id)

    def rating(self, run_id: str) -> Rating | None:
        query = "SELECT rating, correction FROM runs JOIN texts ON run = number WHERE id = ? AND rating NOT NULL"
        rows = self.database.rows(query, (run_id,))
        return Rating(bool(rows[0]["rating"]), rows[0]["correction"]) if rows else None

    def under_way(self) -> dict[str, str]:
        """The conversation of each run that has not ended, by run id."""
        self.close_interrupted()
        return {row["id"]: row["conversation"] for row in self.database.rows(_UNDER_WAY)}

    def close_interrupted(self) -> None:
        """End every run whose process died. Whatever lists runs calls this first."""
        for row in self.database.rows(_UNDER_WAY):
            self._close_if_interrupted(row)

    def _load(self, row: sqlite3.Row) -> Run | None:
        self._close_if_interrupted(row)
        events = [decode(body) for (body,) in self.database.rows(_EVENTS, (row["number"],))]
        return Run.from_events(events) if events else None

    def _close_if_interrupted(self, row: sqlite3.Row) -> None:
        if row["stop"] is not None or is_alive(row["process"], row["updated"]):
            return
        with self.database.writing() as connection:
            unchanged = "SELECT 1 FROM runs WHERE number = ? AND process = ? AND stop IS NULL"
            if connection.execute(unchanged, (row["number"], row["process"])).fetchone():
                for event in ending_of(_events(connection, row["number"])):
                    _record(connection, row["id"], event)


def _run(connection: sqlite3.Connection, run_id: str) -> Run:
    row = connection.execute("SELECT number FROM runs WHERE id = ?", (run_id,)).fetchone()
    if row is None:
        raise UnknownRun(run_id)
    return Run.from_events(_events(connection, row["number"]))


def _events(connection: sqlite3.Connection, number: int) -> list[Event]:
    return [decode(body) for (body,) in connection.execute(_EVENTS, (number,))]


def _record(connection: sqlite3.Connection, run_id: str, event: Event) -> None:
    if isinstance(event, Asked):
        _begin(connection, run_id, event)
    run = connection.execute("SELECT * FROM runs WHERE id = ?", (run_id,)).fetchone()
    if run is None:
        return
    connection.execute("INSERT INTO events (run, body) VALUES (?, ?)", (run["number"], encode(event)))
    # As in Cost.of, time spent waiting, for a person's approval or for the model, is not the run's.
    waited = event.waited if isinstance(event, ModelCalled) else 0.0
    worked = 0.0 if run["stop"] else event.at - run["updated"] - waited
    changes: dict[str, object] = {"updated": event.at, "wall_seconds": max(0.0, run["wall_seconds"] + worked)}
    match event:
        case Routed(route=route):
            changes |= {"track": route.kind, "plan": route.plan}
            if route.revision:  # it is reviewed as a pick is
                connection.execute("INSERT INTO picks VALUES (?, ?)", (run["number"], clean(route.revision)))
        case ModelCalled():
            spent = {
                "model_calls": 1,
                "tokens": event.prompt_tokens + event.output_tokens,
                "model_seconds": event.prompt_seconds + event.output_seconds,
                f"{event.energy_source}_joules": event.joules,
            }
            changes |= {column: run[column] + amount for column, amount in spent.items()}
        case ToolFinished() if run["live"]:
            error = None if event.error is None else shorten(clean(event.error), PREVIEW_CHARACTERS)
            call = (run["number"], run["theme"], clean(event.tool), event.at, event.seconds, error)
            connection.execute("INSERT INTO tool_calls VALUES (?, ?, ?, ?, ?, ?)", call)
        case ApprovalDecided():
            changes |= {"stop": None, "cancel": 0, "process": os.getpid()}
        case Picked():
            connection.execute("INSERT INTO picks VALUES (?, ?)", (run["number"], clean(event.label)))
        case Finished():
            changes["stop"] = event.stop
            answer = clean(event.answer)
            connection.execute(
                "UPDATE texts SET answer = ?, searchable = searchable || ' ' || ? WHERE run = ?",
                (shorten(answer, PREVIEW_CHARACTERS), fold(answer[:SEARCHED_CHARACTERS]), run["number"]),
            )
            outbox.add(connection, "run", run_id)
            if run["rating"] is not None:  # rated while it waited for a person, on a trace that is now replaced
                outbox.add(connection, "rating", run_id)
    assignments = ", ".join(f"{column} = ?" for column in changes)
    connection.execute(f"UPDATE runs SET {assignments} WHERE number = ?", (*changes.values(), run["number"]))


def _begin(connection: sqlite3.Connection, run_id: str, asked: Asked) -> None:
    question = clean(asked.question)
    folded = fold(question[:SEARCHED_CHARACTERS])
    number = connection.execute(
        """INSERT INTO runs (id, theme, conversation, live, strategy, started, updated, process, shape)
        VALUES (:run_id, :theme, :conversation, :live, :strategy, :at, :at, :process, :shape)""",
        vars(asked) | {"run_id": run_id, "process": os.getpid(), "shape": _shape(folded)},
    ).lastrowid
    connection.execute(
        "INSERT INTO texts (run, searchable, question) VALUES (?, ?, ?)",
        (number, folded, shorten(question, PREVIEW_CHARACTERS)),
    )
    if asked.live:
        _join_conversation(connection, asked, title_of(question))


def _join_conversation(connection: sqlite3.Connection, asked: Asked, title: str) -> None:
    key, owner = (asked.theme, asked.conversation), owner_of(asked.asker)
    found = connection.execute(f"SELECT person, door FROM {OWNED_CONVERSATIONS} WHERE theme = ? AND id = ?", key)
    if (known := found.fetchone()) and tuple(known) != owner:
        raise AiguillageError(
            "The conversation '{conversation}' is someone else's. Start a new one.", conversation=asked.conversation
        )
    connection.execute(
        """INSERT INTO conversations VALUES (?, ?, ?, ?, 1)
        ON CONFLICT (theme, id) DO UPDATE SET updated = excluded.updated, runs = runs + 1""",
        (*key, title, asked.at),
    )
    if asked.asker and not known:
        connection.execute("INSERT INTO visitors VALUES (?, ?, ?, ?)", (*key, *owner))


def owner_of(asker: Asker | None) -> tuple[str, str]:
    """The person and the door, as in OWNED_CONVERSATIONS."""
    return (asker.person, asker.door) if asker else ("", "")


def title_of(text: str) -> str:
    return shorten(" ".join(text.split()), TITLE_CHARACTERS)


def _shape(folded_question: str) -> int:
    """Equal for questions that differ only in their numbers and punctuation: they are one recurring question."""
    words = re.findall(r"\w+", re.sub(r"\d+(?:[ .,]\d+)*", "0", folded_question))
    return int.from_bytes(hashlib.blake2b(" ".join(words).encode(), digest_size=7).digest())
