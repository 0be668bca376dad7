"""What Phoenix has yet to hear. An entry is written with the change itself, and leaves once Phoenix shows it."""

import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from aiguillage.runs.database import Database

Kind = Literal["run", "rating", "deletion"]


@dataclass(frozen=True)
class Entry:
    number: int
    kind: Kind
    run_id: str
    sent: float | None
    """When Phoenix took it. It stores spans a moment later, so a sent entry is still to be checked."""


def add(connection: sqlite3.Connection, kind: Kind, run_id: str) -> None:
    """Replacing gives a new number, so that a delivery of the former entry, if one is under way, cannot remove it."""
    if kind == "deletion":
        connection.execute("DELETE FROM outbox WHERE run_id = ?", (run_id,))
    connection.execute("INSERT OR REPLACE INTO outbox (kind, run_id) VALUES (?, ?)", (kind, run_id))


def unsent(database: Database, kind: Kind, limit: int) -> list[Entry]:
    """Newest first: the run that someone is looking at does not wait behind a backlog."""
    query = "SELECT * FROM outbox WHERE kind = ? AND sent IS NULL ORDER BY number DESC LIMIT ?"
    return [Entry(*row) for row in database.rows(query, (kind, limit))]


def sent_before(database: Database, kind: Kind, moment: float, limit: int) -> list[Entry]:
    query = "SELECT * FROM outbox WHERE kind = ? AND sent <= ? LIMIT ?"
    return [Entry(*row) for row in database.rows(query, (kind, moment, limit))]


def ratings_due(database: Database, limit: int) -> list[Entry]:
    """The ratings whose run Phoenix is known to hold."""
    query = """SELECT * FROM outbox AS rating WHERE kind = 'rating'
        AND NOT EXISTS (SELECT 1 FROM outbox WHERE run_id = rating.run_id AND kind = 'run')
        AND (SELECT stop FROM runs WHERE id = rating.run_id) NOT NULL LIMIT ?"""
    return [Entry(*row) for row in database.rows(query, (limit,))]


def waiting(database: Database) -> int:
    return database.rows("SELECT count(*) FROM outbox WHERE sent IS NULL")[0][0]


def mark_sent(database: Database, entries: Iterable[Entry]) -> None:
    _apply(database, "UPDATE outbox SET sent = ? WHERE number = ?", [(time.time(), entry.number) for entry in entries])


def mark_unsent(database: Database, entries: Iterable[Entry]) -> None:
    _apply(database, "UPDATE outbox SET sent = NULL WHERE number = ?", [(entry.number,) for entry in entries])


def remove(database: Database, entries: Iterable[Entry]) -> None:
    _apply(database, "DELETE FROM outbox WHERE number = ?", [(entry.number,) for entry in entries])


def _apply(database: Database, statement: str, rows: list[tuple[float, ...]]) -> None:
    if rows:
        with database.writing(durable=False) as connection:
            connection.executemany(statement, rows)
