"""A theme's knowledge base. This module is light: the index and its libraries load at the first search."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from aiguillage.documents.limits import MAX_CRAWLED_PAGES
from aiguillage.errors import DocumentError, did_you_mean
from aiguillage.runs.events import Passage
from aiguillage.theme import Theme

if TYPE_CHECKING:
    from aiguillage.documents.evidence import Evidence
    from aiguillage.documents.index import StoredPassage
    from aiguillage.documents.ingestion import IngestReport, OnProgress
    from aiguillage.documents.searcher import Searcher
    from aiguillage.documents.sources import Added

_MOST_OPEN = 16
_open: OrderedDict[tuple[Path, Path], KnowledgeBase] = OrderedDict()
_open_lock = threading.Lock()


def knowledge_base(theme: Theme) -> KnowledgeBase:
    """The same object for every caller in the process, so that vectors are loaded once."""
    key = (theme.folder, theme.home)
    with _open_lock:
        _open.setdefault(key, KnowledgeBase(theme))
        _open.move_to_end(key)
        if len(_open) > _MOST_OPEN:
            _open.popitem(last=False)
        return _open[key]


@dataclass(frozen=True)
class FileState:
    source: str
    state: Literal["ready", "keywords_only", "waiting", "failed"]
    """`keywords_only`: not embedded yet. `waiting`: new or changed since the last ingest or question."""
    passages: int = 0
    date: str = ""
    url: str = ""
    problem: str = ""


class KnowledgeBase:
    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        self._lock = threading.Lock()

    @property
    def has_documents(self) -> bool:
        return self.theme.has_files("documents")

    def add_file(self, source: str, content: bytes) -> Path:
        """Store an uploaded file under documents/. Like the two methods below, it leaves indexing to `ingest`."""
        from aiguillage.documents.sources import add_document

        return add_document(self.theme, source, content)

    def add_paths(self, paths: Iterable[str | Path], progress: OnProgress | None = None) -> Added:
        from aiguillage.documents.sources import add_paths

        return add_paths(self.theme, paths, progress)

    def add_site(
        self, url: str, depth: int = 0, max_pages: int = MAX_CRAWLED_PAGES, progress: OnProgress | None = None
    ) -> Added:
        from aiguillage.documents.crawler import add_site

        return add_site(self.theme, url, depth, max_pages, progress)

    def ingest(self, progress: OnProgress | None = None) -> IngestReport:
        """Bring the index up to date with documents/, embeddings included."""
        return self.searcher.indexer.ingest(progress)

    def rebuild(self, progress: OnProgress | None = None) -> IngestReport:
        return self.searcher.indexer.ingest(progress, from_scratch=True)

    def search(self, query: str, k: int = 5) -> list[Passage]:
        """The `k` best passages, however poor."""
        _, hits = self.searcher.search(query, k)
        return [_passage(hit.passage, hit.score) for hit in hits[: max(k, 0)]]

    def evidence(self, query: str) -> Evidence:
        from aiguillage.documents.evidence import weigh_evidence

        return weigh_evidence(*self.searcher.search(query))

    def retrieve(self, query: str, budget_tokens: int | None = None) -> list[Passage]:
        """What to answer from: excerpts within the budget, or one procedure, or nothing if the documents are silent."""
        from aiguillage.documents.evidence import HOPELESS, unknown_nouns, weigh_evidence
        from aiguillage.documents.excerpts import choose_excerpts
        from aiguillage.documents.procedures import asks_how

        parsed, hits = self.searcher.search(query)
        evidence = weigh_evidence(parsed, hits)
        if evidence.score < HOPELESS:
            return []
        steps = hits[0].passage.chunk.procedure
        if steps and evidence.relevant and asks_how(query):
            whole = {"text": steps, "excerpt": steps, "procedure": True}
            return [_passage(hits[0].passage, hits[0].score).model_copy(update=whole)]
        chosen = choose_excerpts(parsed, hits, budget_tokens or self.theme.config.retrieval.budget_tokens)
        best, *others = (_passage(hit.passage, hit.score, excerpt, key) for hit, excerpt, key in chosen)
        return [best.model_copy(update={"unknown": unknown_nouns(parsed, hits[0], evidence)}), *others]

    def files(self) -> list[FileState]:
        """The state of each file of documents/, without reading any."""
        from aiguillage.documents.ingestion import scan

        with self.searcher.indexer.open() as index:
            known = {record.source: (record, passages, embedded) for record, passages, embedded in index.files()}
        states = []
        for source, on_disk in sorted(scan(self.theme).items()):
            if source not in known or known[source][0].signature != on_disk.signature:
                states.append(FileState(source, "waiting"))
                continue
            record, passages, embedded = known[source]
            states.append(
                FileState(
                    source,
                    "failed" if record.problem else "ready" if embedded == passages else "keywords_only",
                    passages,
                    record.date,
                    record.url,
                    record.problem,
                )
            )
        return states

    def passages(self, source: str) -> list[Passage]:
        self.path(source)
        self.searcher.indexer.refresh()
        with self.searcher.indexer.open() as index:
            return [_passage(passage) for passage in index.passages(index.passage_ids(source))]

    def path(self, source: str) -> Path:
        """The original of a passage's `source`."""
        path = self.theme.find(f"documents/{source}")
        if path is None:
            hint = did_you_mean(source, self.theme.entries("documents"))
            raise DocumentError(f"'{self.theme.name}' has no document named '{source}'. {hint}")
        return path

    def remove(self, source: str) -> None:
        """Delete a document from the theme and from the index."""
        from aiguillage.documents.ingestion import origin_file

        origin = origin_file(self.path(source))
        with self.searcher.indexer.open() as index:
            self.theme.remove(f"documents/{source}")
            origin.unlink(missing_ok=True)
            with index.writing():
                index.delete(source)

    @property
    def searcher(self) -> Searcher:
        with self._lock:
            return self._searcher

    @cached_property
    def _searcher(self) -> Searcher:
        from aiguillage.documents.searcher import Searcher

        return Searcher(self.theme)


def _passage(stored: StoredPassage, score: float = 0.0, excerpt: str = "", support: str = "") -> Passage:
    chunk, file = stored.chunk, stored.file
    return Passage(
        source=file.source,
        text=chunk.text,
        score=round(score, 3),
        heading=chunk.heading,
        page=chunk.page,
        date=file.date,
        url=file.url,
        excerpt=excerpt,
        support=support,
    )
