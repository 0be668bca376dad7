"""The reading that no question waits for: OCR, and files that were indexed by earlier readers."""

import atexit
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from aiguillage.documents.file_reading import Read, read_file
from aiguillage.documents.index import FileRecord, Index, open_index
from aiguillage.documents.ingestion import OnProgress, Progress, save
from aiguillage.documents.linked import Listing, OnDisk
from aiguillage.documents.readers.pages.tesseract import OcrUnavailable
from aiguillage.errors import AiguillageError
from aiguillage.system.files import storing

_RETRY_SECONDS = 300


class _Stopped(AiguillageError):
    """Passes through the readers, which take any other error for damage."""


class Backlog:
    """It holds no lock on the index while it reads, so questions go on, and go on noticing new files."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread: threading.Thread | None = None
        self._stop = threading.Event()
        self._start_after = 0.0
        self.progress: Progress | None = None
        """Of the work in the background, while there is some."""

    def start(self, index: Index, found: Listing, patience: float) -> None:
        """In the background. A little is done within `patience` seconds, and so in time for this question."""
        if self.is_running or time.monotonic() < self._start_after:
            return
        if any(record.source in found.files for record in index.pending()):
            self._thread = threading.Thread(target=self._work, args=(found,), daemon=True, name="backlog")
            # A thread that is inside PDFium when Python exits takes the process down with it.
            atexit.register(self.stop)
            self._thread.start()
            self._thread.join(patience)

    @property
    def is_running(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    def stop(self) -> None:
        if self._thread:
            self._stop.set()
            self._thread.join(timeout=30)
            self._stop = threading.Event()

    def clear(self, index: Index, found: Listing, progress: OnProgress | None, wait: float = -1) -> list[str]:
        """Gives the documents whose passages changed."""
        changed: list[str] = []
        stop = self._stop
        with storing(self._path):
            turn = FileLock(self._path.with_name("index.backlog.lock")).acquire(timeout=wait)
        with turn:
            waiting = [record for record in index.pending() if record.source in found.files]
            unavailable = ""
            for done, record in enumerate(waiting):

                def report(step: Progress) -> bool:
                    if stop.is_set():
                        raise _Stopped
                    if progress:
                        progress(step)
                    return True

                def before_page(page: int, pages: int, source: str = record.source, cause: str = unavailable) -> bool:
                    if cause:
                        raise OcrUnavailable(cause)
                    return report(Progress("recognising", page, pages, source))

                report(Progress("reading", done, len(waiting), record.source))
                try:
                    read = read_file(record.source, found.files[record.source], record, before_page)
                except OcrUnavailable as error:
                    unavailable, self._start_after = str(error), time.monotonic() + _RETRY_SECONDS
                    read = _without_ocr(record, found.files[record.source], unavailable)
                changed += _replace(index, record, read)
        return changed

    def _work(self, found: Listing) -> None:
        # A storage fault is met again, and reported, by the next question or ingest.
        try:
            with suppress(AiguillageError, Timeout), open_index(self._path) as index:
                self.clear(index, found, lambda step: setattr(self, "progress", step), wait=0)
        finally:
            self.progress = None
            atexit.unregister(self.stop)


def _without_ocr(record: FileRecord, file: OnDisk, cause: str) -> list[Read]:
    (own, chunks), *attached = read_file(record.source, file, None)
    return [(replace(own, problem=cause), chunks), *attached]


def _replace(index: Index, before: FileRecord, read: list[Read]) -> list[str]:
    """Unless the file changed meanwhile. Passages that come out the same keep their embeddings."""
    with index.writing():
        if index.file(before.source) != before:
            return []
        same = [
            chunks in (None, index.chunks(record.source)) and bool(index.file(record.source)) for record, chunks in read
        ]
        save(index, [(record, None) for record, _ in read] if all(same) else read)
    return [record.source for (record, chunks), kept in zip(read, same, strict=True) if chunks and not kept]
