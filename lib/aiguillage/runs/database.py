"""The SQLite file behind the run store: its format, its connections, and its failures in plain words."""

import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aiguillage.errors import StorageError, refuse_newer
from aiguillage.messages import msg
from aiguillage.system.files import ensure_dir
from aiguillage.system.private_home import keep_private

FORMAT = 1
BUSY_SECONDS = 20

# `events` is the record. The other tables are kept up to date from it, so that no page has to parse events to list.
_SCHEMA = """
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    theme TEXT NOT NULL,
    conversation TEXT NOT NULL,
    live INTEGER NOT NULL,
    strategy TEXT NOT NULL,
    started REAL NOT NULL,
    updated REAL NOT NULL,
    process INTEGER NOT NULL,
    cancel INTEGER NOT NULL DEFAULT 0,
    track TEXT,
    plan TEXT,
    stop TEXT,
    rating INTEGER,
    model_calls INTEGER NOT NULL DEFAULT 0,
    tokens INTEGER NOT NULL DEFAULT 0,
    model_seconds REAL NOT NULL DEFAULT 0,
    wall_seconds REAL NOT NULL DEFAULT 0,
    measured_joules REAL NOT NULL DEFAULT 0,
    estimated_joules REAL NOT NULL DEFAULT 0,
    shape INTEGER NOT NULL
);
CREATE INDEX runs_by_theme ON runs (theme);
CREATE INDEX runs_by_conversation ON runs (theme, conversation);
CREATE INDEX runs_under_way ON runs (process) WHERE stop IS NULL;
CREATE TABLE texts (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    searchable TEXT NOT NULL,
    question TEXT NOT NULL,
    answer TEXT NOT NULL DEFAULT '',
    correction TEXT NOT NULL DEFAULT ''
);
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    body TEXT NOT NULL
);
CREATE INDEX events_by_run ON events (run);
CREATE TABLE tool_calls (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    theme TEXT NOT NULL,
    tool TEXT NOT NULL,
    at REAL NOT NULL,
    seconds REAL NOT NULL,
    error TEXT
);
CREATE INDEX tool_calls_by_run ON tool_calls (run);
CREATE TABLE conversations (
    theme TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    updated REAL NOT NULL,
    runs INTEGER NOT NULL,
    PRIMARY KEY (theme, id)
) WITHOUT ROWID;
CREATE INDEX conversations_by_date ON conversations (theme, updated);
CREATE TABLE outbox (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    run_id TEXT NOT NULL,
    sent REAL,
    UNIQUE (run_id, kind)
)
"""
# Made on opening where they are missing. Earlier releases ignore them, so the format is the same.
# A conversation with no row in `visitors` is the owner's.
_ADDITIONS = """
CREATE TABLE IF NOT EXISTS visitors (
    theme TEXT NOT NULL,
    conversation TEXT NOT NULL,
    person TEXT NOT NULL,
    door TEXT NOT NULL,
    PRIMARY KEY (theme, conversation),
    FOREIGN KEY (theme, conversation) REFERENCES conversations ON DELETE CASCADE
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS backlog (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    theme TEXT NOT NULL,
    conversation TEXT NOT NULL,
    question TEXT NOT NULL,
    FOREIGN KEY (theme, conversation) REFERENCES conversations ON DELETE CASCADE
);
CREATE TABLE IF NOT EXISTS dismissed (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE);
CREATE TABLE IF NOT EXISTS picks (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, label TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS texts_by_question ON texts (question)
"""


class Database:
    """Opened on first use. Connections are pooled rather than tied to threads, which the app starts at each click."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        self._process = os.getpid()
        # Threads queue here rather than in SQLite, which waits by sleeping.
        self._writer = threading.Lock()
        weakref.finalize(self, _close_all, self._idle)

    def rows(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[sqlite3.Row]:
        with self._connection() as connection:
            return connection.execute(query, parameters).fetchall()

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """One transaction: all of it is saved, or none.

        A durable one waits for the disk, so that it and all before it survive a power cut, as well as a kill.
        """
        with self._connection() as connection, self._writer, connection:
            connection.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._take()
            try:
                yield connection
            finally:
                self._idle.append(connection)
        except sqlite3.DatabaseError as error:
            if cure := _cure(error):
                raise StorageError(
                    "Cannot use the run store {path}: {error}. {cure}", path=self.path, error=error, cure=cure
                ) from error
            raise

    def _take(self) -> sqlite3.Connection:
        if self._process != os.getpid():  # a connection must not cross a fork
            self._process, self._idle, self._writer = os.getpid(), [], threading.Lock()
        try:
            return self._idle.pop()
        except IndexError:
            return self._open()

    def _open(self) -> sqlite3.Connection:
        ensure_dir(self.path.parent)
        connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        keep_private(self.path)  # its log takes the same rights
        try:
            if self._format(connection) == 0:
                self._create(connection)
            connection.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")
            connection.executescript(_ADDITIONS)
        except BaseException:
            connection.close()
            raise
        connection.row_factory = sqlite3.Row
        return connection

    def _format(self, connection: sqlite3.Connection) -> int:
        (found,) = connection.execute("PRAGMA user_version").fetchone()
        refuse_newer(f"The run store {self.path}", found, FORMAT)
        return found

    def _create(self, connection: sqlite3.Connection) -> None:
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                connection.execute("PRAGMA journal_mode=WAL")
                break
            except sqlite3.OperationalError as error:  # this one statement ignores SQLite's own time limit
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if self._format(connection) == 0:  # another process may have been first
                for statement in _SCHEMA.split(";"):
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version={FORMAT}")


def _code(error: sqlite3.DatabaseError) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _cure(error: sqlite3.DatabaseError) -> str | None:
    """None for a fault of ours, which keeps its traceback."""
    match _code(error):
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            return msg("The disk may be full: free some space, then try again.")
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return msg("Make the folder and its files writable, or point AIGUILLAGE_HOME at a folder that is.")
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return msg("The file is damaged and was left as it is. Restore it, or move it away to start a new one.")
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return msg("Another program holds it. Close that program, then try again.")
    return None


def _close_all(connections: list[sqlite3.Connection]) -> None:
    while connections:
        connections.pop().close()
