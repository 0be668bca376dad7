"""What the model has read, by a document's text and a field: no file is read twice, even under another name."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, astuple
from typing import Any

from aiguillage.documents.series.cells import Cell, Items
from aiguillage.errors import StorageError, refuse_newer
from aiguillage.system.files import ensure_dir
from aiguillage.system.private_home import keep_private
from aiguillage.tables.recipes import Field
from aiguillage.theme import Theme

FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS readings (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT, field TEXT, found TEXT, pace REAL, UNIQUE (digest, field)
);
PRAGMA user_version = {FORMAT};
"""
_RECENT = 50


class Readings:
    def __init__(self, theme: Theme) -> None:
        self.path = theme.state_dir / "series.sqlite"

    def of(self, digests: Iterable[str], fields: Sequence[Field]) -> dict[str, dict[Field, Cell | Items]]:
        keys, found = {_key(field): field for field in fields}, dict[str, dict[Field, Cell | Items]]()
        query = "SELECT digest, field, found FROM readings WHERE digest IN (SELECT value FROM json_each(?))"
        with self._open() as sql:
            for digest, key, saved in sql.execute(query, (json.dumps(list(digests)),)):
                if key in keys:
                    found.setdefault(digest, {})[keys[key]] = _restored(json.loads(saved))
        return found

    def keep(self, digest: str, copied: dict[Field, Cell | Items], pace: float | None = None) -> None:
        """`pace` is the seconds that it took for each token."""
        rows = [(digest, _key(field), json.dumps(asdict(found)), pace) for field, found in copied.items()]
        with self._open() as sql:
            sql.executemany("REPLACE INTO readings VALUES (NULL, ?, ?, ?, ?)", rows)

    def forget(self, digests: Iterable[str], fields: Sequence[Field]) -> None:
        pairs = [(digest, _key(field)) for digest in digests for field in fields]
        with self._open() as sql:
            sql.executemany("DELETE FROM readings WHERE digest = ? AND field = ?", pairs)

    @property
    def pace(self) -> float | None:
        with self._open() as sql:
            query = f"SELECT avg(pace) FROM (SELECT pace FROM readings ORDER BY id DESC LIMIT {_RECENT})"
            return sql.execute(query).fetchone()[0]

    @property
    def revision(self) -> tuple[int, int]:
        with self._open() as sql:
            return sql.execute("SELECT count(*), max(id) FROM readings").fetchone()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(ensure_dir(self.path.parent) / self.path.name, timeout=60)) as sql, sql:
                found = sql.execute("PRAGMA user_version").fetchone()[0]
                refuse_newer(self.path, found, FORMAT)
                if not found:
                    sql.executescript(_SCHEMA)
                    keep_private(self.path)
                yield sql
        except sqlite3.DatabaseError as error:
            raise StorageError(
                "Cannot use {path}: {error}. Check the disk's free space. If the file is damaged, delete it: the "
                "documents will be read again, and your corrections are not in it.",
                path=self.path,
                error=error,
            ) from error


def _key(field: Field) -> str:
    return json.dumps(astuple(field))


def _restored(saved: dict[str, Any]) -> Cell | Items:
    if "rows" not in saved:
        return Cell(**saved)
    rows = [{name: Cell(**cell) for name, cell in row.items()} for row in saved.pop("rows")]
    return Items(rows, **saved)
