"""Finds the cells of a column that a name stands for, however each of them spells it."""

import re
from collections import defaultdict
from functools import lru_cache

from aiguillage.language.terms import is_stop_word
from aiguillage.language.text import fold
from aiguillage.language.words import singular
from aiguillage.tables.database import Cell, literal
from aiguillage.tables.joins import View
from aiguillage.tables.table import Column, Table

_WORD = re.compile(r"[^\W_]+")
# "1.5" is not "15", nor "A+" "A".
_PART_OF_A_NAME = re.compile(r"\d+(?:[.,/-]\d+)*|[^\W\d_]+|[+#%<>]|-(?!\s*\w)")
_MOST_FETCHED = 2000
_LONG_CELL = 80


def cells_named(table: Table, column: Column, text: str) -> list[Cell]:
    """Gives the cells that are this name but for case, accents, punctuation and a company's legal form."""
    coded = [cell for cell, meaning in column.codes if key_words(meaning) == key_words(text)]
    same = [cell for cell in _candidates(table, column, text) if plain_name(str(cell)) == plain_name(text)]
    return same or [cell for cell in (table.values(column) if coded else ()) if str(cell) in coded]


def cells_holding(table: Table, column: Column, text: str) -> list[Cell]:
    """Gives the cells that have all of its words."""
    wanted = key_words(text)
    return [cell for cell in _candidates(table, column, text) if wanted <= key_words(str(cell))] if wanted else []


def cells_abbreviated(table: Table, column: Column, text: str) -> list[Cell]:
    """Gives the cells of which it is the initials."""
    cells = table.values(column) if text.isalpha() and len(text) > 2 and table.has_few_values(column) else ()
    return [cell for cell in cells if "".join(word[0] for word in _telling(str(cell))) == fold(text)]


def closest_cells(view: View, name: str) -> list[str]:
    """Gives the few cells that have a word most like the name."""
    from rapidfuzz.distance import JaroWinkler

    def likeness(cell: str) -> float:
        return max(JaroWinkler.similarity(fold(name), part) for part in (fold(cell), *fold(cell).split()))

    texts = [it for it in view.fields.values() if it.column.kind == "text" and it.table.has_few_values(it.column)]
    cells = {str(cell) for it in texts for cell in it.table.values(it.column) if len(str(cell)) < _LONG_CELL}
    return [cell for score, cell in sorted((-likeness(cell), cell) for cell in cells)[:3] if -score >= 0.6]


@lru_cache(maxsize=50_000)
def key_words(text: str) -> frozenset[str]:
    return frozenset(map(singular, _telling(text)))


def _telling(text: str) -> list[str]:
    return [it for it in _WORD.findall(fold(text)) if not (is_stop_word(it, "fr") or is_stop_word(it, "en"))]


@lru_cache(maxsize=50_000)
def plain_name(text: str) -> str:
    from cleanco import basename

    whole, short = ("".join(map(singular, _PART_OF_A_NAME.findall(fold(it)))) for it in (text, basename(text)))
    form = whole.removeprefix(short)
    # Two letters more often tell things apart, as in "Zone SE", than they name a foreign company.
    return (short if len(form) > 2 or form == "sa" else whole) or text.strip()


def _candidates(table: Table, column: Column, text: str) -> list[Cell]:
    words = [singular(word) for word in _WORD.findall(fold(text))] or [text.strip()]
    if not table.has_few_values(column):
        holds = f"WHERE contains(plain({column.sql}::VARCHAR), {literal(max(words, key=len))}) ORDER BY 1"
        return [cell for (cell,) in table.fetch(f"DISTINCT {column.sql}", holds, _MOST_FETCHED).rows]
    holders = _holders(table, column)
    return list(dict.fromkeys(cell for word in [*words, "".join(words)] for cell in holders.get(word, ())))


@lru_cache(maxsize=1024)
def _holders(table: Table, column: Column) -> dict[str, list[Cell]]:
    holders = defaultdict(list)
    for cell in table.values(column):
        words = [singular(word) for word in _WORD.findall(fold(str(cell)))] or [str(cell).strip()]
        for word in {*words, "".join(words)}:
            holders[word].append(cell)
    return holders
