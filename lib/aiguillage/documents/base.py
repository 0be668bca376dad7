"""A theme's knowledge base. It loads the index's libraries: import it late, so that a sum does not wait."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from aiguillage.documents.file_reading import origin_file
from aiguillage.documents.finder import Finder
from aiguillage.documents.freshness import SHARE_SECONDS
from aiguillage.documents.ingestion import IngestReport, OnProgress, scan
from aiguillage.documents.limits import MAX_CRAWLED_PAGES
from aiguillage.documents.linked import link_folder, unlink_folder
from aiguillage.documents.originals import find_original
from aiguillage.documents.retrieval import as_passage
from aiguillage.documents.searcher import Searcher
from aiguillage.documents.sources import Added, add_document, add_paths
from aiguillage.documents.versions import Shelf, Standing
from aiguillage.errors import DocumentError, did_you_mean
from aiguillage.runs.context import Evidence
from aiguillage.runs.events import Passage
from aiguillage.runs.scope import EVERYTHING, Scope
from aiguillage.theme import Theme


@dataclass(frozen=True)
class FileState:
    source: str
    state: Literal["ready", "keywords_only", "waiting", "failed"]
    """`keywords_only`: not embedded yet. `waiting`: new or changed since the last look, or due for OCR."""
    passages: int = 0
    date: str = ""
    url: str = ""
    problem: str = ""
    title: str = ""
    dated: bool = False
    """`date` is the document's own or the user's, and not its file's."""
    until: str = ""
    standing: Standing = "current"
    replaced_by: str = ""


class KnowledgeBase:
    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        self.searcher = Searcher(theme)
        self._finder = Finder(theme, self.searcher.indexer, self.searcher)

    @property
    def has_documents(self) -> bool:
        return self.theme.has_files("documents") or bool(self.theme.config.linked_folders)

    def add_file(self, source: str, content: bytes) -> Path:
        """Store an uploaded file under documents/. Like the two methods below, it leaves indexing to `ingest`."""
        return add_document(self.theme, source, content)

    def add_paths(self, paths: Iterable[str | Path], progress: OnProgress | None = None) -> Added:
        return add_paths(self.theme, paths, progress)

    def add_site(
        self, url: str, depth: int = 0, max_pages: int = MAX_CRAWLED_PAGES, progress: OnProgress | None = None
    ) -> Added:
        from aiguillage.documents.crawler import add_site

        return add_site(self.theme, url, depth, max_pages, progress)

    def link(self, folder: str | Path) -> str:
        """Read a folder where it lies, from the next ingest or question. Its sources start with the name given back."""
        return link_folder(self.theme, folder)

    def unlink(self, name: str) -> None:
        unlink_folder(self.theme, name)

    def ingest(self, progress: OnProgress | None = None) -> IngestReport:
        """Bring the index up to date with documents/ and the linked folders, OCR and embeddings included."""
        return self.searcher.indexer.ingest(progress)

    def rebuild(self, progress: OnProgress | None = None) -> IngestReport:
        return self.searcher.indexer.ingest(progress, from_scratch=True)

    def search(self, query: str, k: int = 5, within: Scope = EVERYTHING) -> list[Passage]:
        """The `k` best passages however poor, those of the documents in force first."""
        return self._finder.search(query, k, within)

    def evidence(
        self, query: str, budget_tokens: int | None = None, within: Scope = EVERYTHING, worded: str = ""
    ) -> Evidence:
        return self._finder.evidence(query, budget_tokens or self.theme.config.retrieval.budget_tokens, within, worded)

    def passage_count(self) -> int:
        with self.searcher.indexer.open() as index:
            return index.passage_count()

    def retrieve(self, query: str, budget_tokens: int | None = None, within: Scope = EVERYTHING) -> list[Passage]:
        """What to answer from: whole passages within the budget, or nothing if the documents are silent."""
        return list(self.evidence(query, budget_tokens, within).passages)

    def correct(self, source: str, *, date: str = "", until: str = "", archived: bool = False) -> None:
        """Say in theme.yaml when a document holds, or archive it. What is left empty is read from its text."""
        self._check_known(source)
        said = {name: value for name, value in {"date": date, "until": until, "archived": archived}.items() if value}

        def change(config: dict[str, Any]) -> None:
            documents = config.setdefault("documents", {})
            documents[source] = said
            if not said:
                del documents[source]
            if not documents:
                del config["documents"]

        self.theme.edit_config(change, note=f"dates of {source}")

    def files(self) -> list[FileState]:
        """The state of each file and attachment, without reading any."""
        states = []
        with self.searcher.indexer.open() as index:
            known = {record.source: (record, passages, embedded) for record, passages, embedded in index.files()}
            shelf = Shelf(index, self.theme.config.documents)
            found = scan(self.theme, SHARE_SECONDS)
            kept = [name for name, (one, _, _) in known.items() if one.parent in found.files or found.hides(name)]
            for source in sorted({*found.files, *kept}):
                record, passages, embedded = known.get(source, (None, 0, 0))
                on_disk, facts = found.files.get(source), shelf.facts(source)
                is_new = on_disk and record and record.signature != on_disk.signature
                if not record or is_new or (record.pending == "ocr" and not record.problem):
                    states.append(FileState(source, "waiting"))
                    continue
                states.append(
                    FileState(
                        source,
                        "failed" if record.problem else "ready" if embedded == passages else "keywords_only",
                        passages,
                        facts.start or record.date,
                        record.url,
                        record.problem,
                        facts.title,
                        bool(facts.start),
                        facts.valid_until,
                        shelf.standing(source),
                        shelf.replacement(source) or "",
                    )
                )
        return states

    def passages(self, source: str) -> list[Passage]:
        self.searcher.indexer.refresh()
        self._check_known(source)
        with self.searcher.indexer.open() as index:
            shelf = Shelf(index, self.theme.config.documents)
            return [as_passage(shelf, passage) for passage in index.passages(index.passage_ids(source))]

    def path(self, source: str) -> Path:
        """The original of a passage's `source`; of an attachment, its e-mail."""
        found = find_original(self.theme, source)
        if found is None:
            hint = did_you_mean(source, self.theme.entries("documents"))
            raise DocumentError(
                "'{name}' has no document named '{source}'. {hint}", name=self.theme.name, source=source, hint=hint
            )
        return found[0]

    def _check_known(self, source: str) -> None:
        with self.searcher.indexer.open() as index:
            if index.file(source) is None:
                self.path(source)

    def remove(self, source: str) -> None:
        """Delete a document from the theme and from the index."""
        entry = self.theme.entries("documents").get(source)
        if entry is None:
            self._check_known(source)
            raise DocumentError(
                "'{source}' is in a linked folder or attached to an e-mail. Archive it instead.", source=source
            )
        origin = origin_file(Path(entry.path))
        with self.searcher.indexer.open() as index:
            self.theme.remove(f"documents/{source}")
            origin.unlink(missing_ok=True)
            with index.writing():
                index.delete(source)


_open = lru_cache(maxsize=16)(KnowledgeBase)
_open_lock = threading.Lock()


def knowledge_base(theme: Theme) -> KnowledgeBase:
    """The same object for every caller in the process, so that vectors are loaded once."""
    with _open_lock:
        return _open(theme)
