"""Who updates the index, and when: an ingest does everything; a question waits for as little as it can."""

import atexit
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import filterfalse

from filelock import FileLock, Timeout

from aiguillage.documents.backlog import Backlog
from aiguillage.documents.freshness import SHARE_SECONDS, FolderWatch
from aiguillage.documents.index import Index, IndexDamaged, open_index
from aiguillage.documents.ingestion import IngestReport, OnProgress, Progress, is_current, synchronise
from aiguillage.documents.linked import Listing
from aiguillage.documents.vectors import FIRST, SECOND, Layer, embed_passages, forget_vectors, stored_space, unembedded
from aiguillage.documents.versions import Shelf
from aiguillage.errors import AiguillageError, ModelError
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.models.embedder import DEFAULT_EMBEDDER, DEFAULT_SECOND_EMBEDDER, RETRY_SECONDS, load_embedder
from aiguillage.models.reranker import Reranker, load_reranker
from aiguillage.runs.events import Notice
from aiguillage.runs.waits import tell
from aiguillage.system.files import ensure_dir, storing
from aiguillage.theme import Theme

NO_EMBEDDER = "none"
# This many passages take less time than one reading by a local model, which would share its cores with them anyway. So
# the question that finds them waits. More go to the background.
EMBED_AT_ONCE = 300
# How long a question waits for another's ingest before it searches what is there.
PATIENCE_SECONDS = 3.0


class Indexer:
    """Reading and embedding each have a lock between processes, which the system frees if its holder is killed."""

    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        self.path = theme.state_dir / "index.sqlite"
        self.watch = FolderWatch(theme)
        self.backlog = Backlog(self.path)
        self.problems: dict[Layer, str] = {}
        """Why each embedder cannot be had."""
        self._no_reranker = ""
        self._refreshing = threading.Lock()
        self._background: threading.Thread | None = None
        self._stop = threading.Event()
        self._gave_way: set[str] = set()
        self._embed_after = 0.0

    @property
    def embedder_name(self) -> str:
        return self.theme.config.retrieval.embedder or DEFAULT_EMBEDDER

    @property
    def embedders(self) -> dict[Layer, str]:
        """A theme that chose its embedder has no second one, unless it names that too."""
        config = self.theme.config.retrieval
        second = config.second_embedder or (NO_EMBEDDER if config.embedder else DEFAULT_SECOND_EMBEDDER)
        return {FIRST: self.embedder_name, SECOND: second}

    @property
    def embedder_problem(self) -> str:
        return self.problems.get(FIRST, "")

    @property
    def reranker_problem(self) -> str:
        second = self.problems.get(SECOND)
        return self._no_reranker or (
            msg("Passages in other words are found less well for now. {second}", second=second) if second else ""
        )

    def reranker(self) -> Reranker | None:
        """A theme that wants no embedder wants no download, so it has no reranker unless it names one."""
        name = self.theme.config.retrieval.reranker
        if name == NO_EMBEDDER or (name is None and self.embedder_name == NO_EMBEDDER):
            return None
        try:
            reranker, self._no_reranker = load_reranker(name), ""
        except ModelError as error:
            reranker, self._no_reranker = None, msg("Passages are not reranked for now. {error}", error=error)
        return reranker

    def open(self) -> AbstractContextManager[Index]:
        return open_index(self.path)

    def ingest(self, progress: OnProgress | None = None, *, from_scratch: bool = False) -> IngestReport:
        self.stop_background()
        with self._turn("reading", -1):
            try:
                found = self.watch.scan()
                if from_scratch:
                    self._clear(found)
                with self.open() as index:
                    had = {record.source for record, passages, _ in index.files() if passages}
                    report = synchronise(index, found, progress)
            except BaseException:
                self.watch.forget()
                raise
        with self.open() as index:
            for source in self.backlog.clear(index, found, progress):
                if source not in report.added + report.updated:
                    (report.updated if source in had else report.added).append(source)
            report.problems, report.passages = index.problems(), index.passage_count()
            report.unchanged = len(found.files.keys() - {*report.added, *report.updated, *report.problems})
            report.problems |= found.unreachable
            self._drop_foreign_vectors(index)
            self.problems.clear()
            if self._left_to_embed(index):
                with self._turn("embedding", -1):
                    report.embedded = max(self._embed_all(index, layer, progress) for layer in self.embedders)
            report.versions = Shelf(index, self.theme.config.documents).describe_versions()
        if report.passages:
            self.reranker()  # fetched now rather than at the first question
        report.embedder_problem, report.reranker_problem = self.embedder_problem, self.reranker_problem
        return report

    def refresh(self, *, scan: bool = False) -> None:
        """Before a question: index what changed, and see that it gets embedded."""
        with self._refreshing, self.open() as index:
            if scan or self.watch.needs_scan_now():
                self._catch_up(index, SHARE_SECONDS)
            self.backlog.start(index, self.watch.found, PATIENCE_SECONDS)
            self._drop_foreign_vectors(index)
            to_embed = time.monotonic() >= self._embed_after and self._left_to_embed(index)
            if self._background and self._background.is_alive():
                return
            if to_embed and to_embed <= EMBED_AT_ONCE:
                with self._turn("embedding", PATIENCE_SECONDS) as mine:
                    for layer in self.embedders if mine else ():
                        self._embed_all(index, layer, _tell_question)
            elif to_embed or self.watch.needs_scan_soon():
                self._background = threading.Thread(target=self._work_in_background, daemon=True, name="indexing")
                # A thread that is inside the encoder when Python exits takes the process down with it.
                atexit.register(self.stop_background)
                self._background.start()

    def gaps(self) -> list[str]:
        """What a search cannot see for now, and why."""
        with self.open() as index:
            unread = [record for record in index.pending() if record.pending == "ocr"]
        names = shorten(", ".join(record.source for record in unread), 200)
        cause = next((record.problem for record in unread if record.problem), "")
        waiting = msg("Scanned pages are not searched until OCR has read them: {names}.", names=names)
        waiting += " " + cause if cause else ""
        return [*self.watch.found.unreachable.values(), *([waiting] if unread else [])]

    def stop_background(self) -> None:
        self.backlog.stop()
        if self._background and self._background.is_alive():
            self._stop.set()
            self._background.join(timeout=30)
            self._stop.clear()

    def _work_in_background(self) -> None:
        # A storage fault is met again, and reported, by the next question or ingest.
        with suppress(AiguillageError), self.open() as index:
            if self.watch.needs_scan_soon():
                self._catch_up(index)
            with self._turn("embedding", 0) as mine:
                for _ in self._embed(index) if mine else ():
                    if self._stop.is_set():
                        break
        atexit.unregister(self.stop_background)

    def _catch_up(self, index: Index, patience: float | None = None) -> None:
        current = False
        try:
            current = is_current(index, found := self.watch.scan(patience))
            if not current:
                with self._turn("reading", PATIENCE_SECONDS) as mine:
                    if mine:
                        # Scanned again: whoever held the lock may have seen newer files.
                        again = self.watch.scan(patience)
                        synchronise(
                            index, found if again.unreachable.keys() - found.unreachable else again, _tell_question
                        )
                        current = True
        finally:
            if not current:
                self.watch.forget()

    def _left_to_embed(self, index: Index) -> int:
        """Counted no further than a question would wait for."""
        wanted = (layer for layer, name in self.embedders.items() if name != NO_EMBEDDER)
        return max((len(unembedded(index, EMBED_AT_ONCE + 1, layer)) for layer in wanted), default=0)

    def _embed_all(self, index: Index, layer: Layer, progress: OnProgress | None) -> int:
        done, total = 0, len(unembedded(index, layer=layer))
        for count in self._embed_with(index, layer):
            done += count
            if progress:
                progress(Progress("embedding", done, max(total, done)))
        return done

    def _embed(self, index: Index) -> Iterator[int]:
        for layer in self.embedders:
            yield from self._embed_with(index, layer)

    def _embed_with(self, index: Index, layer: Layer) -> Iterator[int]:
        if (name := self.embedders[layer]) == NO_EMBEDDER or not unembedded(index, 1, layer):
            return
        try:
            yield from embed_passages(index, load_embedder(name), layer)
            self.problems.pop(layer, None)
        except ModelError as error:
            self.problems[layer] = str(error)
        self._embed_after = time.monotonic() + RETRY_SECONDS if self.problems else 0.0

    def _drop_foreign_vectors(self, index: Index) -> None:
        for layer, name in self.embedders.items():
            if (space := stored_space(index, layer)) and space.embedder != name:
                forget_vectors(index, layer)
                self._embed_after = 0.0

    def _clear(self, found: Listing) -> None:
        try:
            with self.open() as index, index.writing():
                if not found.unreachable:
                    index.clear()
                for source in filterfalse(found.hides, index.signatures()):
                    index.delete(source)
        except IndexDamaged:
            with storing(self.path):
                for ending in ("", "-wal", "-shm"):
                    self.path.with_name(self.path.name + ending).unlink(missing_ok=True)

    @contextmanager
    def _turn(self, job: str, seconds: float) -> Iterator[bool]:
        """Whether the lock was had in time (-1: wait for it). Having given way once, a question does not wait again."""
        lock = FileLock(ensure_dir(self.path.parent) / f"index.{job}.lock")
        with storing(self.path), suppress(Timeout):
            lock.acquire(timeout=0 if job in self._gave_way and seconds > 0 else seconds)
        (self._gave_way.discard if lock.is_locked else self._gave_way.add)(job)
        try:
            yield lock.is_locked
        finally:
            lock.release()


def _tell_question(progress: Progress) -> None:
    done, total = progress.done, progress.total
    if progress.stage == "embedding":
        tell(Notice(topic="waiting", text=msg("Indexing new passages: {done} of {total}.", done=done, total=total)))
    else:
        tell(Notice(topic="waiting", text=msg("Reading new documents: {done} of {total}.", done=done, total=total)))
