"""The index's vectors, by each embedder: one for each sentence, and one by which a passage is found among many."""

import json
import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Literal

import numpy as np

from aiguillage.documents.chunking import HEADING_SEPARATOR
from aiguillage.documents.index import Index, StoredPassage
from aiguillage.models.embedder import Embedder, unit_rows
from aiguillage.runs.events import Passage

Layer = Literal["", "second_"]
"""Which embedder's vectors, by the prefix of their tables."""
FIRST: Layer = ""
SECOND: Layer = "second_"
_BATCH_PASSAGES = 16
# Texts with nothing in common. How alike an embedder finds them is its zero: 0.03 for one model, 0.7 for another.
_UNRELATED = (
    "The invoice is due at the end of the month.",
    "Les hirondelles reviennent au printemps.",
    "Who won the final last night?",
    "Faites revenir les oignons à feu doux.",
    "The compiler rejects this declaration.",
    "Quelle est la hauteur de cette montagne ?",
    "She has played the cello since childhood.",
    "Le tribunal a rejeté la demande.",
)


@dataclass(frozen=True)
class Space:
    """What the stored vectors were made by. Vectors of two spaces are never mixed."""

    embedder: str
    dimensions: int
    zero: float
    key: str
    layer: Layer = FIRST


def stored_space(index: Index, layer: Layer = FIRST) -> Space | None:
    saved = index.get(f"{layer}space")
    return Space(**json.loads(saved)) if saved else None


def forget_vectors(index: Index, layer: Layer = FIRST) -> None:
    with index.writing():
        _reset(index, layer, None)


def _reset(index: Index, layer: Layer, space: Space | None) -> None:
    index.sql.execute(f"DELETE FROM {layer}passage_vectors")
    index.sql.execute(f"DELETE FROM {layer}sentence_vectors")
    index.set(f"{layer}space", json.dumps(asdict(space)) if space else "")


@cache
def zero_of(embedder: Embedder) -> float:
    return _zero(embedder.embed(_UNRELATED))


def _zero(probes: np.ndarray) -> float:
    return min(float(np.median((probes @ probes.T)[np.triu_indices(len(probes), 1)])), 0.95)


def _open_space(index: Index, embedder: Embedder, layer: Layer) -> Space:
    probes = embedder.embed(_UNRELATED)
    with index.writing():
        space = stored_space(index, layer)
        if space is None or (space.embedder, space.dimensions) != (embedder.name, probes.shape[1]):
            space = Space(embedder.name, probes.shape[1], _zero(probes), uuid.uuid4().hex, layer)
            _reset(index, layer, space)
    return space


def unembedded(index: Index, most: int = -1, layer: Layer = FIRST) -> list[int]:
    """Passages are embedded in the order of their ids, which only grow: all that is left comes after the last."""
    last = f"SELECT ifnull(max(passage), 0) FROM {layer}passage_vectors"
    query = f"SELECT id FROM passages WHERE id > ({last}) ORDER BY id LIMIT ?"
    return [row[0] for row in index.sql.execute(query, (most,))]


def embed_passages(index: Index, embedder: Embedder, layer: Layer = FIRST) -> Iterator[int]:
    """Embed what is left, saving each small batch and then yielding its size. Stop iterating to stop it."""
    space = _open_space(index, embedder, layer)
    while passages := index.passages(unembedded(index, _BATCH_PASSAGES, layer)):
        texts = [[_opening(index, passage, layer), *_sentences(passage)] for passage in passages]
        distinct = list(dict.fromkeys(text for own in texts for text in own if text))
        vectors = dict(zip(distinct, embedder.embed(distinct), strict=True))
        vectors[""] = np.zeros(space.dimensions, dtype=np.float32)
        with index.writing():
            if stored_space(index, layer) != space:
                return
            for passage, own in zip(passages, texts, strict=True):
                rows = np.stack([vectors[text] for text in own])
                whole = rows.mean(axis=0, keepdims=True) if layer == FIRST else rows[:1]
                for table, kept in (("passage_vectors", whole), ("sentence_vectors", rows)):
                    # The passage may have been deleted while it was being embedded.
                    query = f"REPLACE INTO {layer}{table} SELECT id, ? FROM passages WHERE id = ?"
                    index.sql.execute(query, (_packed(kept), passage.id))
        yield len(passages)


def _opening(index: Index, passage: StoredPassage, layer: Layer) -> str:
    """The nearest heading. The second embedder reads far enough to be given the title and the whole passage too."""
    heading = passage.chunk.heading.rpartition(HEADING_SEPARATOR)[2]
    if layer == FIRST:
        return heading
    place = Passage(source="", text="", heading=heading, title=index.facts(passage.file.source).title).place
    return f"{place}\n{passage.chunk.text}"


def _sentences(passage: StoredPassage) -> list[str]:
    """A table's row is read as "column: cell"."""
    chunk, sentences, texts = passage.chunk, passage.chunk.sentences, []
    for sentence, span in zip(sentences, chunk.spans, strict=True):
        columns = sentences[span.lead].split("|") if span.lead is not None else []
        cells = sentence.split("|")
        if len(columns) >= len(cells) > 1:
            sentence = ", ".join(f"{name.strip()}: {cell.strip()}" for name, cell in zip(columns, cells, strict=False))
        texts.append(sentence)
    return texts


def sentence_vectors(index: Index, space: Space, ids: Sequence[int]) -> dict[int, np.ndarray]:
    """For each passage that is embedded: a row for its opening (zeros without one), then one for each sentence."""
    query = f"SELECT * FROM {space.layer}sentence_vectors WHERE passage IN (SELECT value FROM json_each(?))"
    return {number: _unpacked(blob, space) for number, blob in index.sql.execute(query, (json.dumps(ids),))}


def _packed(rows: np.ndarray) -> bytes:
    """A byte a dimension. Only directions matter, so the scale is not kept."""
    largest = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-9)
    return np.rint(rows / largest * 127).astype(np.int8).tobytes()


def _unpacked(blob: bytes, space: Space) -> np.ndarray:
    return unit_rows(np.frombuffer(blob, dtype=np.int8).reshape(-1, space.dimensions).astype(np.float32))


class PassageMatrix:
    """Every passage's vector, in memory, for an exact search. It reads only what was added since the last one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._key = self._revision = ""
        self._ids = np.zeros(0, dtype=np.int64)
        self._rows = np.zeros((0, 0), dtype=np.float32)

    def nearest(
        self, index: Index, space: Space, vector: np.ndarray, most: int, among: Sequence[str] | None = None
    ) -> list[int]:
        """Gives the nearest passages, nearest first. `among` are the only documents to search."""
        with self._lock:
            if self._revision != (revision := index.get("revision")):
                self._catch_up(index, space)
                self._revision = revision
            ids, rows = self._ids, self._rows[: len(self._ids)]
        if among is not None:
            kept = np.isin(ids, index.passages_of(among))
            ids, rows = ids[kept], rows[kept]
        if not len(ids):
            return []
        distance = -(rows @ vector)
        best = np.argpartition(distance, min(most, len(ids)) - 1)[:most]
        return ids[best[np.argsort(distance[best])]].tolist()

    def _catch_up(self, index: Index, space: Space) -> None:
        last, table = int(self._ids[-1]) if len(self._ids) else 0, f"{space.layer}passage_vectors"
        (kept,) = index.sql.execute(f"SELECT count(*) FROM {table} WHERE passage <= ?", (last,)).fetchone()
        if self._key != space.key or kept != len(self._ids):
            self._key, last, kept = space.key, 0, 0
            self._ids, self._rows = self._ids[:0], np.zeros((0, space.dimensions), dtype=np.float32)
        added = index.sql.execute(f"SELECT * FROM {table} WHERE passage > ? ORDER BY passage", (last,)).fetchall()
        total = kept + len(added)
        if total > len(self._rows):
            # Room to spare, so that searching during a long ingest does not copy the matrix each time.
            grown = np.zeros((total + total // 4, space.dimensions), dtype=np.float32)
            grown[:kept] = self._rows[:kept]
            self._rows = grown
        self._rows[kept:total] = _unpacked(b"".join(blob for _, blob in added), space)
        self._ids = np.concatenate([self._ids, np.array([number for number, _ in added], dtype=np.int64)])
