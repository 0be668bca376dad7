"""The plans' examples as vectors, of meaning and of spelling, kept on disk between processes."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from aiguillage.errors import StorageError
from aiguillage.language.sentence import Sentence
from aiguillage.language.words import FUNCTION_WORDS
from aiguillage.models.embedder import Embedder
from aiguillage.system.files import write_atomically

# Part of the cache's key: raise it when the features change.
FORMAT = 1
# A handful of examples cannot show by their frequencies that "what is the" says little.
_FUNCTION_WORD_WEIGHT = 0.5


@dataclass(frozen=True)
class ExampleIndex:
    """Spelling is a sparse TF-IDF matrix, held by row and by column so that numpy alone can use it."""

    key: np.ndarray
    embedder: np.ndarray
    digests: np.ndarray
    meanings: np.ndarray
    """One embedding an example; no column when there is no embedder."""
    grams: np.ndarray
    """The sorted hashes of the n-grams seen: the matrix's columns."""
    row_starts: np.ndarray
    row_columns: np.ndarray
    row_values: np.ndarray
    column_starts: np.ndarray
    column_rows: np.ndarray
    column_values: np.ndarray

    @classmethod
    def cached(cls, path: Path, texts: Sequence[str], embedder: Embedder | None) -> Self:
        name = embedder.name if embedder else ""
        key = hashlib.sha256(json.dumps([FORMAT, name, *texts]).encode()).hexdigest()
        previous = cls._load(path)
        if previous and previous.key == key:
            return previous
        digests = np.array([_digest(text) for text in texts], dtype=np.uint64)
        reusable = previous if previous and previous.embedder == name else None
        meanings = _embed(texts, digests, embedder, reusable) if embedder else np.zeros((len(texts), 0), np.float32)
        index = cls(np.array(key), np.array(name), digests, meanings, *_spelling_matrix(texts))
        buffer = io.BytesIO()
        np.savez(buffer, **{field.name: getattr(index, field.name) for field in fields(index)})
        with suppress(StorageError):  # it is only a cache
            write_atomically(path, buffer.getvalue())
        return index

    @classmethod
    def _load(cls, path: Path) -> Self | None:
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                return cls(**arrays)
        except (OSError, EOFError, ValueError, TypeError, zipfile.BadZipFile):
            return None

    def spelling_similarity(self, text: str) -> np.ndarray:
        """The cosine of a text with each example."""
        features = _features(text)
        hashes = np.fromiter(features, np.uint32, len(features))
        columns = np.searchsorted(self.grams, hashes).clip(max=len(self.grams) - 1)
        known = self.grams[columns] == hashes
        # Unknown n-grams match nothing but count in the norm: they are what makes a question foreign.
        counts = np.where(known, self.column_starts[columns + 1] - self.column_starts[columns], 0)
        values = np.fromiter(features.values(), float, len(features)) * _rarity(counts, len(self.digests))
        values /= np.linalg.norm(values)
        entries = _ranges(self.column_starts[columns], counts)
        products = self.column_values[entries] * np.repeat(values, counts)
        return np.bincount(self.column_rows[entries], products, len(self.digests))

    def spelling_similarities(self, rows: np.ndarray) -> np.ndarray:
        """The cosines of a few examples with one another."""
        counts = self.row_starts[rows + 1] - self.row_starts[rows]
        entries = _ranges(self.row_starts[rows], counts)
        used, columns = np.unique(self.row_columns[entries], return_inverse=True)
        dense = np.zeros((len(rows), len(used)), np.float32)
        dense[np.repeat(np.arange(len(rows)), counts), columns] = self.row_values[entries]
        return dense @ dense.T


def _embed(texts: Sequence[str], digests: np.ndarray, embedder: Embedder, previous: ExampleIndex | None) -> np.ndarray:
    """Only the examples that are new: adding one to a plan costs one embedding."""
    known = dict(zip(previous.digests.tolist(), previous.meanings, strict=True)) if previous else {}
    new = {digest: text for digest, text in zip(digests.tolist(), texts, strict=True) if digest not in known}
    if new:
        known.update(zip(new, embedder.embed(list(new.values())), strict=True))
    return np.stack([known[digest] for digest in digests.tolist()])


def _spelling_matrix(texts: Sequence[str]) -> tuple[np.ndarray, ...]:
    features = [_features(text) for text in texts]
    sizes = [len(row) for row in features]
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)
    hashes = np.fromiter((gram for row in features for gram in row), np.uint32, len(rows))
    grams, columns, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    values = np.fromiter((value for row in features for value in row.values()), float, len(rows))
    values *= _rarity(counts, len(texts))[columns]
    values = (values / np.sqrt(np.bincount(rows, values**2))[rows]).astype(np.float32)
    by_column = np.argsort(columns, kind="stable")
    by_row = np.cumsum([0, *sizes]), columns.astype(np.int32), values
    return grams, *by_row, np.cumsum(np.append(0, counts)), rows[by_column], values[by_column]


def _features(text: str) -> dict[int, float]:
    """Words, pairs of words, and runs of 3 or 4 letters, by their hash. All numbers are alike."""
    words = ["0" if word[-1].isdigit() else word for word in Sentence(text).core] or [""]
    features = {}
    for word in words:
        features.update(_word_features(word))
    for pair in pairwise(words):
        features[_hash(" ".join(pair))] = _FUNCTION_WORD_WEIGHT if FUNCTION_WORDS.issuperset(pair) else 1.0
    return features


@lru_cache(maxsize=8192)
def _word_features(word: str) -> dict[int, float]:
    padded = f"<{word}>"
    grams = [padded, *(padded[start : start + size] for size in (3, 4) for start in range(len(padded) - size + 1))]
    return dict.fromkeys(map(_hash, grams), _FUNCTION_WORD_WEIGHT if word in FUNCTION_WORDS else 1.0)


def _hash(gram: str) -> int:
    return zlib.crc32(gram.encode(errors="replace"))


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())


def _rarity(counts: np.ndarray, examples: int) -> np.ndarray:
    return 1 + np.log((1 + examples) / (1 + counts))


def _ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """start, start + 1, …, start + count - 1 for each pair, end to end."""
    return np.arange(counts.sum()) + np.repeat(starts - (np.cumsum(counts) - counts), counts)
