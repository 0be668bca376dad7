"""How alike in meaning a few words are to a table's names and cells, in either language."""

import hashlib
import io
import random
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from aiguillage.language.text import Language, detect_language
from aiguillage.models.embedder import Embedder
from aiguillage.tables.store import keep_beside
from aiguillage.tables.table import Cell, Column, Table

_MOST_EMBEDDED, _MOST_SEARCHED = 300, 1500
_TELLING_CHARACTERS = 80
_ARTICLES = {"fr": "le", "en": "the"}
_NONSENSE_WORDS = 60
_NONSENSE_DIRECTIONS = 4


def meanings_of(texts: Sequence[str], language: Language, embedder: Embedder) -> np.ndarray:
    """Vectors whose product is 0.25 for two texts of one field, and 0.6 or more for two that say the same.

    Words that the embedder hardly knows all fall near one another. What they share is taken out of every vector.
    """
    vectors = embedder.embed([f"{_ARTICLES[language]} {text.lower()}" for text in texts])
    nonsense = _nonsense(embedder)
    return vectors - vectors @ nonsense.T @ nonsense


@lru_cache(maxsize=512)
def worded_cells(table: Table) -> dict[Column, list[Cell]]:
    """The cells that have a meaning to compare: words, and not too many."""
    cells: dict[Column, list[Cell]] = {}
    for column in table.schema.values():
        if column.kind == "text" and table.variety[column.name] <= _MOST_EMBEDDED:
            wordy = [cell for cell in table.values(column) if re.fullmatch(r"(?=.*[^\W\d]{4})\D{4,60}", str(cell))]
            cells |= {column: wordy} if wordy else {}
    return cells


def names_of(table: Table) -> list[tuple[str, str]]:
    """In plain words: each word of the table's name, then the name of each column, with that column."""

    def words(name: str) -> list[str]:
        return re.sub(r"\(.*?\)|[\d_]+|(?<=[a-z])(?=[A-Z])", " ", name).split()

    own = [(word, "") for word in [*words(table.name), *words(table.about)] if len(word) > 2]
    return [*own, *((it.meaning or " ".join(words(name)), name) for name, it in table.schema.items())]


@lru_cache(maxsize=128)
def table_meanings(table: Table, embedder: Embedder) -> np.ndarray:
    """Of its names, then its worded cells. They are kept beside its stored copy."""
    texts = [name for name, _ in names_of(table)]
    texts += [str(cell) for values in worded_cells(table).values() for cell in values]
    return _kept_meanings(table, tuple(texts), embedder)


def nearest_cells(table: Table, column: Column, text: str, language: Language, embedder: Embedder) -> list[Cell]:
    """Gives a column's commonest cells, those nearest in meaning to the text first."""
    counts = table.values(column) if table.has_few_values(column) else {}
    cells = sorted(counts, key=counts.__getitem__, reverse=True)[:_MOST_SEARCHED]
    if not cells:
        return []
    texts = tuple(dict(column.codes).get(str(cell), str(cell))[:_TELLING_CHARACTERS] for cell in cells)
    likeness = _kept_meanings(table, texts, embedder) @ meanings_of([text], language, embedder)[0]
    return [cells[at] for at in np.argsort(-likeness)]


def _kept_meanings(table: Table, texts: tuple[str, ...], embedder: Embedder) -> np.ndarray:
    digest = hashlib.sha256(ascii((embedder.name, texts)).encode()).hexdigest()[:16]
    path = table.parts[-1].database.with_suffix(f".{digest}.npy")
    with suppress(OSError, ValueError, EOFError):
        return np.load(path)
    vectors, saved = meanings_of(texts, detect_language(" ".join(texts).lower()), embedder), io.BytesIO()
    np.save(saved, vectors)
    keep_beside(path, saved.getvalue())
    return vectors


@lru_cache(maxsize=4)
def _nonsense(embedder: Embedder) -> np.ndarray:
    chance, vowels = random.Random(0), ["a", "e", "i", "o", "ou", "é", "an", "ie"]

    def word() -> str:
        return "".join(chance.choice("bcdfglmnprstv") + chance.choice(vowels) for _ in range(chance.choice([2, 3])))

    vectors = embedder.embed([f"{article} {word()}" for article in _ARTICLES.values() for _ in range(_NONSENSE_WORDS)])
    return np.linalg.svd(vectors, full_matrices=False)[2][:_NONSENSE_DIRECTIONS]
