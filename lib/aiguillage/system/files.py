"""Reading text and folders as people save them, and writing so that a crash leaves the old file or the new one."""

import codecs
import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from aiguillage.errors import StorageError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_FRENCH_LETTERS = frozenset("àâçéèêëîïôùûüœÀÇÉÈ€«»’°")


def decode_text(data: bytes) -> str:
    """Text from bytes in any encoding usual for French and English, with Unix line ends."""
    return _decode(data).replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    head = data[:400]
    for zeros, encoding in ((head[1::2], "utf-16-le"), (head[::2], "utf-16-be")):
        if zeros and zeros.count(0) > 0.7 * len(zeros):
            return data.decode(encoding, errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        # General-purpose detectors take short French text for Central European; counting our letters does not.
        legacy = ("cp1252", "iso-8859-15", "mac-roman", "cp850")
        readings = [data.decode(encoding, errors="replace") for encoding in legacy]
        return max(readings, key=lambda text: sum(map(text.count, _FRENCH_LETTERS)))


def read_text(path: Path) -> str:
    return decode_text(path.read_bytes())


@contextmanager
def storing(path: Path) -> Iterator[None]:
    """Turn a failure to write `path` into an error that names the cure."""
    try:
        yield
    except OSError as error:
        cure = (
            "Free some disk space, then try again."
            if error.errno in (errno.ENOSPC, errno.EDQUOT)
            else "Make the folder writable, or point AIGUILLAGE_HOME and AIGUILLAGE_CACHE at folders that are."
        )
        raise StorageError(f"Cannot write to {path}: {error.strerror or error}. {cure}") from error


def ensure_dir(path: Path) -> Path:
    with storing(path):
        path.mkdir(parents=True, exist_ok=True)
    return path


def write_atomically(path: Path, content: str | bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    ensure_dir(path.parent)
    with storing(path):
        try:
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


def walk_files(folder: str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        # Hidden files, and the lock files and litter of Office, Windows and macOS.
        if entry.name.startswith((".", "~$")) or entry.name in ("Thumbs.db", "desktop.ini", "__MACOSX"):
            continue
        if not entry.is_dir():
            yield prefix + entry.name, entry
        elif not (entry.is_symlink() and Path(folder).resolve().is_relative_to(Path(entry.path).resolve())):
            yield from walk_files(entry.path, f"{prefix}{entry.name}/")
