"""Which key a theme's folder has. A folder that was moved or renamed keeps its own, and so its runs and its index.

Nothing is written in the folder, which may be read-only or in git: the home remembers where it was and what it held.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple, Self

from aiguillage.errors import StorageError
from aiguillage.runs.events import Frozen
from aiguillage.system.files import walk_files, write_atomically

_MOST_FILES = 200


class _Mark(NamedTuple):
    size: int
    modified: int
    changed: int
    """Unlike the other two, this survives a rename of the folder and nothing else."""


class _Place(Frozen):
    folder: str
    inode: tuple[int, int]
    files: dict[str, _Mark]

    @classmethod
    def of(cls, folder: Path) -> Self:
        names = [name for name, _ in islice(walk_files(str(folder)), _MOST_FILES) if "__pycache__" not in name]
        files = {name: mark for name in names if name.isprintable() and (mark := _mark(folder / name))}
        return cls(folder=_spelt(folder), inode=_inode(folder), files=files)

    def has_moved_to(self, folder: Path) -> bool:
        """A copy is another theme. So is a new folder that was only given the inode of a deleted one."""
        if not self.files or self.path.exists():
            return False
        pairs = [(mark, _mark(folder / name)) for name, mark in self.files.items()]
        was_renamed = self.inode == _inode(folder) and any(then == now for then, now in pairs)
        return was_renamed or all(now and (then.size, then.modified) == (now.size, now.modified) for then, now in pairs)

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(bytes.fromhex(self.folder)))


def usual_key(folder: Path, home: Path) -> str:
    return folder.name if folder.parent == (home / "themes").resolve() else _with_digest(folder)


def key_of(folder: Path, home: Path) -> str:
    here, key = _Place.of(folder), usual_key(folder, home)
    known = _read(home, key)
    if known is None or known.folder != here.folder:
        places = dict(_places(home))
        key = _choose(folder, home, places)
        known = places.get(key)
    if known != here:
        with suppress(StorageError):  # whatever is saved next says so
            write_atomically(_file(home, key), here.model_dump_json())
    return key


def folder_of(key: str, home: Path) -> Path | None:
    """Where that theme was last opened."""
    place = _read(home, key)
    return place.path if place else None


def _choose(folder: Path, home: Path, places: dict[str, _Place]) -> str:
    usual = usual_key(folder, home)
    for key, place in places.items():
        if place.path == folder:
            return key
    if usual not in places and (home / "state" / usual).exists():  # it was used before places were noted
        return usual
    moved = [key for key, place in places.items() if place.has_moved_to(folder)]
    if len(moved) > 1:  # copies of one theme
        moved = [key for key in moved if places[key].inode == _inode(folder)]
    if len(moved) == 1:
        return moved[0]
    # The usual key may have left with a theme that was here before.
    others = (_with_digest(folder, str(number)) for number in count())
    return usual if usual not in places else next(key for key in others if key not in places)


def _places(home: Path) -> Iterator[tuple[str, _Place]]:
    for file in sorted((home / "places").glob("*.json")):
        if place := _read(home, file.stem):
            yield file.stem, place


def _file(home: Path, key: str) -> Path:
    return home / "places" / f"{key}.json"


def _read(home: Path, key: str) -> _Place | None:
    try:
        return _Place.model_validate_json(_file(home, key).read_bytes())
    except (OSError, ValueError):
        return None


def _with_digest(folder: Path, salt: str = "") -> str:
    return f"{folder.name}-{hashlib.sha256(os.fsencode(folder) + salt.encode()).hexdigest()[:8]}"


def _spelt(folder: Path) -> str:
    """A path need not be valid text."""
    return os.fsencode(folder).hex()


def _inode(folder: Path) -> tuple[int, int]:
    status = folder.stat()
    return status.st_dev, status.st_ino


def _mark(file: Path) -> _Mark | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return _Mark(status.st_size, status.st_mtime_ns, status.st_ctime_ns)
