"""Reading text and folders as people save them, and writing so that a crash leaves the old file or the new one."""

import errno
import os
import stat
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import chardet

from aiguillage.errors import StorageError
from aiguillage.messages import msg
from aiguillage.settings import home_dir
from aiguillage.system.private_home import FILE_MODE, FOLDER_MODE, shut_home

# Left to choose among all encodings, a detector takes short French text for Central European.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 iso-8859-15 mac-roman cp850"
_ABANDONED_SECONDS = 3600


def decode_text(data: bytes) -> str:
    """Text from bytes in any encoding usual for French and English, with Unix line ends."""
    found = chardet.detect(data, include_encodings=_ENCODINGS.split(), max_bytes=len(data) + 1)
    return data.decode(found["encoding"] or "utf-8", errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode_text(path.read_bytes())


@contextmanager
def storing(path: Path) -> Iterator[None]:
    """Turn a failure to write `path` into an error that names the cure."""
    try:
        yield
    except OSError as error:
        cure = (
            msg("Free some disk space, then try again.")
            if error.errno in (errno.ENOSPC, errno.EDQUOT)
            else msg("Make the folder writable, or point AIGUILLAGE_HOME and AIGUILLAGE_CACHE at folders that are.")
        )
        raise StorageError(
            "Cannot write to {path}: {error}. {cure}", path=path, error=error.strerror or error, cure=cure
        ) from error


def ensure_dir(path: Path) -> Path:
    """In the home, it is the user's alone."""
    home = home_dir()
    with storing(path):
        if not path.is_relative_to(home):
            path.mkdir(parents=True, exist_ok=True)
            return path
        if not path.is_dir():
            for folder in [*reversed(path.relative_to(home).parents), path.relative_to(home)]:
                (home / folder).mkdir(FOLDER_MODE, parents=True, exist_ok=True)
        shut_home(home)
    return path


def write_atomically(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    _clear_drafts_in(ensure_dir(path.parent))
    with storing(path):
        try:
            with draft.open("wb") as file:
                with suppress(OSError):  # a new file outside the home has the usual rights
                    draft.chmod(FILE_MODE if path.is_relative_to(home_dir()) else stat.S_IMODE(path.stat().st_mode))
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


@lru_cache(maxsize=256)
def _clear_drafts_in(folder: Path) -> None:
    """Removes what a kill left half written, once in a process. A recent draft may be another process's."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}.tmp"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def signature_of(path: str) -> str:
    """Size and times: while they stay the same, so does the content. Empty if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116 - building a Path for each of many files costs more than the call
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def walk_files(
    folder: str, prefix: str = "", unlisted: Callable[[str, OSError], object] | None = None
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """A link that leads nowhere comes as a file, for its reader to name. `unlisted` hears of folders that are shut."""
    pending = [(folder, prefix, frozenset[str]())]
    while pending:
        folder, prefix, above = pending.pop()
        try:
            real = os.path.realpath(folder)
            # Links may lead back to a folder that the walk is already in.
            entries = [] if real in above else list(os.scandir(folder))
        except OSError as error:
            if unlisted:
                unlisted(prefix, error)
            continue
        for entry in entries:
            # Hidden files, and the lock files and litter of Office, Windows and macOS.
            if entry.name.startswith((".", "~$")) or entry.name in ("Thumbs.db", "desktop.ini", "__MACOSX"):
                continue
            if not (os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()):  # noqa: PTH112
                yield prefix + entry.name, entry
            elif not (entry.is_symlink() and Path(real).is_relative_to(os.path.realpath(entry.path))):
                pending.append((entry.path, f"{prefix}{entry.name}/", above | {real}))
