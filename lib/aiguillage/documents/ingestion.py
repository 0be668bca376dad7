"""Bringing the keyword index in line with the files of documents/."""

import hashlib
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Literal

from aiguillage.documents.chunking import Chunk, chunk_document
from aiguillage.documents.index import FileRecord, Index
from aiguillage.documents.readers import check_readable, read_document
from aiguillage.errors import DocumentError
from aiguillage.system.files import read_text
from aiguillage.theme import Theme

# A killed ingest has at most this much to do again. A transaction for each small file would be several times slower.
_SAVE_EVERY_SECONDS = 0.25


@dataclass(frozen=True)
class Progress:
    stage: Literal["copying", "fetching", "reading", "embedding"]
    done: int
    total: int
    """Files, or passages when embedding. While fetching, it grows as links are found."""
    name: str = ""


OnProgress = Callable[[Progress], object]


@dataclass
class IngestReport:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    problems: dict[str, str] = field(default_factory=dict)
    """Each file that is not indexed, and why, whether it was found out now or earlier."""
    passages: int = 0
    embedded: int = 0
    """How many passages this ingest embedded."""
    embedder_problem: str = ""
    """Why search is by keywords alone for now."""
    reranker_problem: str = ""
    versions: list[str] = field(default_factory=list)
    """A sentence for each document of which the theme has several versions."""

    def __str__(self) -> str:
        counts = f"{len(self.added)} added, {len(self.updated)} updated, {len(self.removed)} removed"
        lines = [f"{counts}, {self.unchanged} unchanged, {len(self.problems)} not indexed; {self.passages} passages."]
        lines += [f"{source}: {problem}" for source, problem in self.problems.items()]
        lines += filter(None, [*self.versions, self.reranker_problem])
        if self.embedder_problem:
            lines.append(f"Search is by keywords only for now. {self.embedder_problem}")
        return "\n".join(lines)


@dataclass(frozen=True)
class OnDisk:
    path: str
    signature: str


def scan(theme: Theme) -> dict[str, OnDisk]:
    # A name in another encoding than the system's cannot be stored as it is.
    return {
        name.encode(errors="backslashreplace").decode(): OnDisk(entry.path, signature_of(entry.path))
        for name, entry in theme.entries("documents").items()
    }


def signature_of(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 - building a Path for each of many files costs more than the call
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def origin_file(path: Path) -> Path:
    """The hidden file, beside a fetched page, that holds its address."""
    return path.with_name(f".{path.name[:200]}.url")


def is_current(index: Index, found: Mapping[str, OnDisk]) -> bool:
    return index.signatures() == {source: file.signature for source, file in found.items()}


def synchronise(index: Index, found: Mapping[str, OnDisk], progress: OnProgress | None = None) -> IngestReport:
    """Each file is replaced in one transaction, so the index always holds all of one version of it."""
    known = index.signatures()
    report = IngestReport(removed=sorted(known.keys() - found.keys()))
    if report.removed:
        with index.writing():
            for source in report.removed:
                index.delete(source)
    changed = sorted(source for source, file in found.items() if known.get(source) != file.signature)
    waiting: list[tuple[FileRecord, list[Chunk] | None]] = []
    saved_at = time.monotonic()
    for done, source in enumerate(changed, 1):
        record, chunks = _read(source, found[source], index.file(source))
        waiting.append((record, chunks))
        if chunks:
            (report.updated if source in known else report.added).append(source)
        next_is_slow = done < len(changed) and not changed[done].endswith((".txt", ".md"))
        if done == len(changed) or next_is_slow or time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
            _save(index, waiting)
            waiting, saved_at = [], time.monotonic()
        if progress:
            progress(Progress("reading", done, len(changed), source))
    report.problems, report.passages = index.problems(), index.passage_count()
    report.unchanged = len(found) - len(report.added) - len(report.updated) - len(report.problems)
    return report


def _save(index: Index, read: list[tuple[FileRecord, list[Chunk] | None]]) -> None:
    with index.writing():
        for record, chunks in read:
            if chunks is None:
                index.touch(record)
            else:
                index.store(record, chunks)


def _read(source: str, file: OnDisk, before: FileRecord | None) -> tuple[FileRecord, list[Chunk] | None]:
    """The file's record and passages. None in place of the passages: its content has not changed."""
    record, path = FileRecord(source, file.signature), Path(file.path)
    try:
        status = path.stat()
        check_readable(source, status.st_size)
        data = path.read_bytes()
        record = replace(
            record,
            digest=hashlib.sha256(data).hexdigest(),
            date=date.fromtimestamp(max(0, status.st_mtime)).isoformat(),
            url=read_text(origin_file(path)).strip() if origin_file(path).is_file() else "",
        )
        if before and before.digest == record.digest:
            return record, None
        return record, chunk_document(read_document(source, data))
    except OSError as error:
        return replace(record, problem=f"It cannot be opened: {error.strerror}. Check its permissions."), []
    except DocumentError as error:
        return replace(record, problem=str(error)), []
