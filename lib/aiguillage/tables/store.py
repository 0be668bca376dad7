"""Each file of tables/ is loaded once, into a DuckDB file that is never changed and that any process may read."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from aiguillage.errors import TableError
from aiguillage.system.files import ensure_dir, storing, write_atomically
from aiguillage.tables.staging import Stage, Stored
from aiguillage.tables.table import Column

# Raised when the reader changes its mind on some file, so that stored copies are made again.
_READER_VERSION = 1


@dataclass(frozen=True)
class Copy:
    database: Path
    sheets: dict[str, Stored]
    problems: list[str]


def stored_copy(folder: Path, path: Path, relative: str, version: object, *, french: bool) -> Copy:
    """`version` changes with the file. Earlier copies are removed."""
    file, this = _digest(relative), _digest((version, french, _READER_VERSION))
    database = folder / f"{file}-{this}.duckdb"
    if copy := _read(database):
        return copy
    from filelock import FileLock

    with storing(folder), FileLock(ensure_dir(folder) / f"{file}.lock"):
        if copy := _read(database):
            return copy
        for earlier in folder.glob(f"{file}-*"):
            with suppress(OSError):  # on Windows, another process may still be reading it
                earlier.unlink()
        copy = _load(database, path, f"tables/{relative}", french)
        sheets = {name: asdict(sheet) for name, sheet in copy.sheets.items()}
        described = {"bytes": database.stat().st_size, "sheets": sheets, "problems": copy.problems}
        write_atomically(database.with_suffix(".json"), json.dumps(described))
        return copy


def forget_others(folder: Path, kept: list[str]) -> None:
    """Remove the copies of files that have left the theme."""
    wanted = tuple(map(_digest, kept))
    for path in folder.glob("*-*.*"):
        if not path.name.startswith(wanted):
            with suppress(OSError):
                path.unlink()


def _digest(value: object) -> str:
    return hashlib.sha256(os.fsencode(ascii(value))).hexdigest()[:16]


def _read(database: Path) -> Copy | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        described = json.loads(database.with_suffix(".json").read_bytes())
        sheets = {
            name: Stored(**sheet | {"columns": [Column(**column) for column in sheet["columns"]]})
            for name, sheet in described["sheets"].items()
        }
        if database.stat().st_size == described["bytes"]:
            return Copy(database, sheets, described["problems"])
    return None


def _load(database: Path, path: Path, source: str, french: bool) -> Copy:
    import duckdb

    from aiguillage.tables.database import OFFLINE, literal
    from aiguillage.tables.table_files import read_bytes

    data = read_bytes(path, source)
    with tempfile.TemporaryDirectory(dir=database.parent, prefix=".") as scratch:
        draft = Path(scratch) / "draft.duckdb"
        try:
            with duckdb.connect(config={**OFFLINE, "temp_directory": scratch}) as connection:
                connection.execute(f"ATTACH {literal(draft)} AS stored (BLOCK_SIZE 16384)")
                sheets, problems = _sheets(Stage(connection, Path(scratch)), data, source, french)
                connection.execute("DETACH stored")
        except duckdb.Error as error:
            raise TableError(f"{source} could not be loaded ({error}). Check the disk's free space.") from error
        draft.replace(database)
    return Copy(database, sheets, problems)


def _sheets(stage: Stage, data: bytes, source: str, french: bool) -> tuple[dict[str, Stored], list[str]]:
    from aiguillage.system.files import decode_text
    from aiguillage.tables.bulk import LARGE_BYTES, load_large
    from aiguillage.tables.columns import build_table
    from aiguillage.tables.layout import find_layout
    from aiguillage.tables.table_files import WORKBOOK_SIGNATURES, parse_grids

    is_large = len(data) > LARGE_BYTES and not data.startswith(WORKBOOK_SIGNATURES)
    if is_large and (large := load_large(stage, decode_text(data), source, french=french)):
        return {"": large}, []
    sheets, problems = {}, []
    try:
        grids = parse_grids(data, source)
    except TableError as error:
        return {}, [str(error)]
    for grid in grids:
        try:
            if layout := find_layout(grid):
                sheets[grid.sheet] = stage.write(build_table(grid, layout, french=french))
        except TableError as error:
            problems.append(str(error))
    return sheets, problems or ([] if sheets else [f"{source} is empty. Export it again."])
