"""The rows of a series, from what has been read and what the owner corrected."""

import hashlib
import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.freshness import SHARE_SECONDS
from aiguillage.documents.ingestion import scan
from aiguillage.documents.retrieval import as_passage
from aiguillage.documents.series.cells import Cell, Items
from aiguillage.documents.series.copying import ROOM
from aiguillage.documents.series.readings import Readings
from aiguillage.documents.series.typing_in import typed_in
from aiguillage.documents.versions import Shelf
from aiguillage.errors import TableError
from aiguillage.language.text import estimate_tokens
from aiguillage.messages import msg
from aiguillage.runs.events import Passage
from aiguillage.tables.recipes import Field, Recipe
from aiguillage.theme import Theme

if TYPE_CHECKING:
    from aiguillage.documents.index import FileRecord

WAITING = msg("It is not indexed yet, or waits for OCR.")
# Writing a value takes about as long as reading so many tokens.
_TOKENS_A_FIELD = 60
# Seconds a token on two cores, until this machine has shown its own.
_USUAL_PACE = 0.025


class _Text(NamedTuple):
    digest: str = ""
    words: str = ""
    """A digest of its words in any order, which a Word file shares with its PDF."""
    tokens: int = 0
    problem: str = ""


@dataclass(frozen=True)
class Row:
    source: str
    digest: str
    """Of its text. Empty if it has none, and then `problem` says why."""
    tokens: int
    problem: str
    cells: dict[Field, Cell | Items]
    """Those that are read or corrected."""
    to_read: tuple[Field, ...]
    copy_of: str = ""
    is_left_out: bool = False
    has_changed: bool = False
    """Since the owner corrected it."""

    @property
    def counts(self) -> bool:
        return not (self.copy_of or self.is_left_out)

    @property
    def work(self) -> int:
        """In tokens. A list needs the whole text; the other fields, at most a call for every three."""
        lists, others = (sum(bool(field.parts) == repeats for field in self.to_read) for repeats in (True, False))
        read = min(self.tokens, ROOM * math.ceil(others / 3)) + 2 * lists * self.tokens
        return read + _TOKENS_A_FIELD * len(self.to_read)


@dataclass(frozen=True)
class Tabulation:
    """A series as it stands. Once files are read or change, take another."""

    theme: Theme
    name: str
    recipe: Recipe

    @cached_property
    def rows(self) -> list[Row]:
        texts = self._texts()
        read = Readings(self.theme).of((text.digest for text in texts.values()), self.recipe.wanted)
        renamed = {digest: was for was, digest in self.recipe.corrected_for.items() if was not in texts and digest}
        rows, first = [], dict[str, str]()
        # Of two copies, the one that counts is the corrected one, or else the one with no "(2)" in its name.
        for source in sorted(texts, key=lambda one: (one not in self.recipe.corrections, len(one), one)):
            digest, words, tokens, problem = texts[source]
            corrected_as = source if source in self.recipe.corrections else renamed.get(digest, "")
            cells = self._corrected(corrected_as, read.get(digest, {}))
            is_left_out = source in self.recipe.left_out
            original = first.setdefault(words, source) if digest and not is_left_out else source
            to_read = tuple(field for field in self.recipe.wanted if field not in cells)
            row = Row(source, digest, tokens, problem, cells, to_read, original * (original != source), is_left_out)
            rows.append(replace(row, has_changed=self.recipe.corrected_for.get(corrected_as, digest) != digest))
        return sorted(rows, key=lambda row: row.source)

    @property
    def unread(self) -> list[Row]:
        """Those that the model could read now."""
        return [row for row in self.rows if row.counts and row.to_read and not row.problem]

    @property
    def minutes_left(self) -> int:
        return math.ceil(sum(row.work for row in self.unread) * (Readings(self.theme).pace or _USUAL_PACE) / 60)

    def place_of(self, row: Row, cell: Cell) -> Passage | None:
        """Gives the passage that a cell was found in, or else the document's first."""
        with knowledge_base(self.theme).searcher.indexer.open() as index:
            for stored in index.passages(index.passage_ids(row.source)[max(cell.passage, 0) :][:1]):
                passage = as_passage(Shelf(index, self.theme.config.documents), stored)
                return passage.model_copy(update={"support": cell.quote})
        return None

    def _corrected(self, source: str, read: dict[Field, Cell | Items]) -> dict[Field, Cell | Items]:
        cells, said = dict(read), self.recipe.corrections.get(source, {})
        for field in (field for field in self.recipe.wanted if field.name in said):
            try:
                own, before = typed_in(field, said[field.name]), read.get(field)
            except TableError:  # the field is now of another kind, or the file was edited by hand
                own, before = (Items if field.parts else Cell)(flag="unclear", offered=str(said[field.name])), None
            if isinstance(own, Cell) and isinstance(before, Cell):
                own = replace(own, unit=own.unit or before.unit, passage=before.passage, quote=before.quote)
            cells[field] = own
        return cells

    def _texts(self) -> dict[str, _Text]:
        indexer, config = knowledge_base(self.theme).searcher.indexer, self.theme.config.documents
        indexer.refresh(scan=True)
        on_disk, texts = scan(self.theme, SHARE_SECONDS), {}
        with indexer.open() as index, index.reading():
            known: dict[str, FileRecord] = {record.source: record for record, _, _ in index.files()}
            for source in filter(self.recipe.takes, {*on_disk.files, *known}):
                if source in config and config[source].archived:
                    continue
                record, file = known.get(source), on_disk.files.get(source)
                if not record or record.pending == "ocr" or (file and file.signature != record.signature):
                    texts[source] = _Text(problem=(record and record.problem) or WAITING)
                elif text := index.text(source):
                    words = " ".join(sorted(set(re.findall(r"[^\s|>]+", text))))
                    texts[source] = _Text(_digest(text), _digest(words), estimate_tokens(text))
                else:
                    texts[source] = _Text(problem=record.problem or msg("It has no text."))
        return texts


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]
