"""Each file of tables/ is loaded once, into a DuckDB file that is never changed and that any process may read."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from aiguillage.messages import from_json, msg, with_ids
from aiguillage.runs.events import Notice
from aiguillage.runs.waits import tell
from aiguillage.system.files import ensure_dir, storing, write_atomically
from aiguillage.system.private_home import keep_private
from aiguillage.tables.corrections import Correction
from aiguillage.tables.made import typed_rows
from aiguillage.tables.staging import Stored
from aiguillage.tables.table import Column, Part

if TYPE_CHECKING:
    from aiguillage.tables.outline import Shown

# Raised when the reader changes its mind on some file, so that stored copies are made again.
_READER_VERSION = 3
KEPT_SECONDS = 900
"""How long the copy of a file that has changed outlives its last use: a question may still be reading it."""
_OUTLINES = ".outlines.json"


@dataclass(frozen=True)
class Copy:
    database: Path
    tables: list[Stored]
    problems: list[str]


def stored_copy(
    folder: Path, path: Path, relative: str, version: object, corrections: Sequence[Correction], *, french: bool
) -> Copy:
    """`version` changes with the file."""
    this = _digest((version, french, _READER_VERSION, [one.model_dump() for one in corrections]))
    database = folder / f"{_digest(relative)}-{this}.duckdb"
    if copy := _read(database):
        return copy
    tell(Notice(topic="waiting", text=msg("Loading the table in {file}.", file=relative)))
    with _writing(folder):
        return _read(database) or _load(database, path, f"tables/{relative}", corrections, french)


def keep_beside(path: Path, content: bytes) -> None:
    with _writing(path.parent):
        write_atomically(path, content)


def outline_stored(part: Part) -> list["Shown"]:
    from aiguillage.tables.outline import Shown

    with suppress(OSError, ValueError, KeyError):
        return [Shown(*line) for line in json.loads(part.database.with_suffix(_OUTLINES).read_bytes())[part.stored_as]]
    return []


def tidy_up(folder: Path, in_use: Collection[Path]) -> None:
    """Notes which copies are in use. Removes those that have not been for a while, and what a kill left behind."""
    for database in in_use:
        with suppress(OSError):
            os.utime(database.with_suffix(".json"))
    wanted = {database.stem for database in in_use}
    others = [path for path in folder.glob("*") if path.name.partition(".")[0] not in wanted and path.suffix != ".lock"]
    if not others:
        return
    from filelock import FileLock

    # Whoever writes here holds the lock, so with it in hand, nothing is half done but what a kill interrupted.
    with suppress(OSError), FileLock(folder / "loading.lock", timeout=0):
        for path in [path for path in others if _is_unused(path)]:
            with suppress(OSError):  # on Windows, another process may still be reading it
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _is_unused(path: Path) -> bool:
    stem = path.name.partition(".")[0]
    try:
        return not stem or time.time() - path.with_name(f"{stem}.json").stat().st_mtime > KEPT_SECONDS
    except OSError:
        return True


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    from filelock import FileLock

    with storing(folder), FileLock(ensure_dir(folder) / "loading.lock"):
        yield


def _digest(value: object) -> str:
    return hashlib.sha256(os.fsencode(ascii(value))).hexdigest()[:16]


def _read(database: Path) -> Copy | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        described = from_json(database.with_suffix(".json").read_bytes())
        tables = [
            Stored(**table | {"columns": [Column(**column | {"codes": ()}) for column in table["columns"]]})
            for table in described["tables"]
        ]
        if database.stat().st_size == described["bytes"]:
            return Copy(database, tables, described["problems"])
    return None


def _load(database: Path, path: Path, source: str, corrections: Sequence[Correction], french: bool) -> Copy:
    from aiguillage.tables.loading import load
    from aiguillage.tables.table_files import read_bytes

    is_made = typed_rows(path).exists()
    data = typed_rows(path).read_bytes() if is_made else read_bytes(path, source)
    with tempfile.TemporaryDirectory(dir=database.parent, prefix=".") as scratch:
        draft = Path(scratch) / "draft.duckdb"
        tables, outlines, problems = load(draft, data, source, corrections, french=french, is_made=is_made)
        keep_private(draft)
        draft.replace(database)
    write_atomically(database.with_suffix(_OUTLINES), json.dumps(outlines))
    described = {"bytes": database.stat().st_size, "tables": list(map(asdict, tables)), "problems": problems}
    write_atomically(database.with_suffix(".json"), json.dumps(with_ids(described)))
    return Copy(database, tables, problems)
