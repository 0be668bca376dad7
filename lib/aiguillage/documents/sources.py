"""Adding files and folders to a theme's documents/, from where the next ingest reads them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from aiguillage.documents.ingestion import OnProgress, Progress
from aiguillage.documents.readers import check_readable, read_document
from aiguillage.errors import DocumentError
from aiguillage.messages import msg
from aiguillage.system.files import walk_files
from aiguillage.theme import Theme


@dataclass
class Added:
    sources: list[str] = field(default_factory=list)
    """Their paths under documents/."""
    problems: dict[str, str] = field(default_factory=dict)
    """What was left out, by the name or address given, and why."""
    removed: list[str] = field(default_factory=list)
    """Pages that their site has dropped or moved. They are in the theme's bin."""


def add_document(theme: Theme, source: str, content: bytes) -> Path:
    """Store one file, replacing any of that name. The same content again changes nothing, not even its date."""
    check_readable(source, len(content))
    current = theme.find(f"documents/{source}")
    if current and current.stat().st_size == len(content) and current.read_bytes() == content:
        return current
    if current:
        read_document(source, content)  # one that cannot be read must not replace one that can
    return theme.add_file(f"documents/{source}", content)


def add_paths(theme: Theme, paths: Iterable[str | Path], progress: OnProgress | None = None) -> Added:
    """Copy files, and folders with their names and all that they hold. A file keeps its date."""
    added = Added()
    wanted: dict[str, Path] = {}
    for given in paths:
        path = Path(os.path.realpath(Path(given).expanduser()))
        if path.is_dir():
            found = {f"{path.name}/{name}": Path(entry.path) for name, entry in walk_files(str(path))}
        else:
            found = {Path(given).name: path} if path.is_file() else {}
        if not found:
            added.problems[str(given)] = (
                msg("The folder is empty.") if path.is_dir() else msg("There is no such file or folder.")
            )
        for source, file in found.items():
            if wanted.setdefault(source, file) != file:
                added.problems[str(file)] = msg(
                    "{wanted} has the same name. Rename one, or add their folders.", wanted=wanted[source]
                )
    own = [(layer / "documents").resolve() for layer in theme.layers("documents")]
    for done, (source, file) in enumerate(wanted.items(), 1):
        try:
            inside = next((folder for folder in own if file.is_relative_to(folder)), None)
            added.sources.append(file.relative_to(inside).as_posix() if inside else _copy(theme, source, file))
        except DocumentError as error:
            added.problems[source] = str(error)
        if progress:
            progress(Progress("copying", done, len(wanted), source))
    return added


def _copy(theme: Theme, source: str, file: Path) -> str:
    try:
        status = file.stat()
        check_readable(source, status.st_size)
        content = file.read_bytes()
    except OSError as error:
        raise DocumentError(
            "It cannot be opened: {strerror}. Check its permissions.", strerror=error.strerror
        ) from error
    copy = add_document(theme, source, content)
    if copy.is_relative_to(theme.writable_dir) and copy.stat().st_mtime_ns != status.st_mtime_ns:
        with suppress(OSError):
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
    return source
