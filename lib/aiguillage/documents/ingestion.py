"""Bringing the keyword index in line with the files of documents/ and of linked folders."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from aiguillage.documents.file_reading import Read, read_file
from aiguillage.documents.index import Index
from aiguillage.documents.linked import Listing, OnDisk, linked_folders, list_linked
from aiguillage.messages import msg
from aiguillage.system.files import signature_of
from aiguillage.theme import Theme

# A killed ingest has at most this much to do again. A transaction for each small file would be several times slower.
_SAVE_EVERY_SECONDS = 0.25


@dataclass(frozen=True)
class Progress:
    stage: Literal["copying", "fetching", "reading", "recognising", "embedding", "tabulating"]
    done: int
    total: int
    """Files; pages of one when recognising; passages when embedding. While fetching, it grows as links are found."""
    name: str = ""


OnProgress = Callable[[Progress], object]


@dataclass
class IngestReport:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    problems: dict[str, str] = field(default_factory=dict)
    """Each file or linked folder that could not be read, and why, whether it was found out now or earlier."""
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
            lines.append(
                msg("Search is by keywords only for now. {embedder_problem}", embedder_problem=self.embedder_problem)
            )
        return "\n".join(lines)


def scan(theme: Theme, patience: float | None = None) -> Listing:
    """`patience` is how many seconds a linked folder may take."""
    linked = [list_linked(name, folder, patience) for name, folder in linked_folders(theme).items()]
    files = {name: file for listing in linked for name, file in listing.files.items()}
    files |= {name: OnDisk(entry.path, signature_of(entry.path)) for name, entry in theme.entries("documents").items()}
    # A name in another encoding than the system's cannot be stored as it is.
    return Listing(
        {name.encode(errors="backslashreplace").decode(): file for name, file in files.items()},
        {folder: cause for listing in linked for folder, cause in listing.unreachable.items()},
    )


def is_current(index: Index, found: Listing) -> bool:
    known = {source: signature for source, signature in index.signatures().items() if not found.hides(source)}
    return known == {source: file.signature for source, file in found.files.items()}


def synchronise(index: Index, found: Listing, progress: OnProgress | None = None) -> IngestReport:
    """Each file is replaced in one transaction, so the index always holds all of one version of it."""
    known = index.signatures()
    report = IngestReport(removed=sorted(name for name in known.keys() - found.files.keys() if not found.hides(name)))
    if report.removed:
        with index.writing():
            for source in report.removed:
                index.delete(source)
    changed = sorted(source for source, file in found.files.items() if known.get(source) != file.signature)
    waiting: list[Read] = []
    saved_at = time.monotonic()
    for done, source in enumerate(changed, 1):
        waiting += (read := read_file(source, found.files[source], index.file(source)))
        (report.updated if source in known else report.added).extend(one.source for one, chunks in read if chunks)
        next_is_slow = done < len(changed) and not changed[done].endswith((".txt", ".md"))
        if done == len(changed) or next_is_slow or time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
            with index.writing():
                save(index, waiting)
            waiting, saved_at = [], time.monotonic()
        if progress:
            progress(Progress("reading", done, len(changed), source))
    return report


def save(index: Index, read: list[Read]) -> None:
    for record, chunks in read:
        if chunks is None:
            index.touch(record)
        else:
            index.store(record, chunks)
