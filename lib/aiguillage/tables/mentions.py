"""What the words of a question name in one table: the table, its columns, its cells. By spelling or by meaning."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from aiguillage.language.terms import is_stop_word, stem
from aiguillage.language.text import Language, fold
from aiguillage.language.words import singular
from aiguillage.models.embedder import Embedder
from aiguillage.tables.conditions import one_of
from aiguillage.tables.meanings import meanings_of, names_of, table_meanings, worded_cells
from aiguillage.tables.rows import cells_in
from aiguillage.tables.table import Cell, Column, Table, name_words
from aiguillage.tables.wording import GROUPING, NEGATIONS, OPERATIONS, meaning

NAMED = 0.64
"""From this strength, a word names a column by its spelling."""
_WORD = re.compile(r"[^\W_]+")
# A percent sign with no figure before it asks for a percentage.
_WORD_OR_SIGN = re.compile(r"[^\W_]+|(?<!\d)(?<!\d\s)%")
_UNITS = {
    "l": "volume-liter",
    "kg": "mass-kilogram",
    "t": "mass-tonne",
    "km": "length-kilometer",
    "m": "length-meter",
    "h": "duration-hour",
    "min": "duration-minute",
    "%": "concentr-percent",
}
_TICKS = (("oui", "non"), ("yes", "no"), ("o", "n"), ("y", "n"), ("vrai", "faux"), ("true", "false"))
_LONG_VALUE, _SHORT_NAME = 8, 4
# Any word may occur somewhere in a column of prose.
_IN_PROSE = 0.3
_MOST_MEANT = 5
_DENYING = re.compile(r"(?:un|non|i[mn])\w{4}(?:.*(?:ed|ee?s?|ble))?$")
_TYPO_SCORE = 84
# Likeness of meaning: at the first, two texts are of one field at best; at the second, they say the same.
_REMOTE, _SAME = 0.2, 0.6
_LEAST_FOR_A_VALUE, _LEAST_LEAD = 0.28, 0.15


class Word(NamedTuple):
    plain: str
    typed: str
    start: int
    opens_sentence: bool
    is_acronym: bool = False
    """In capitals, in a text that is not."""

    @property
    def is_name(self) -> bool:
        """Written like a proper name or a code."""
        is_code = not self.plain.isalpha() and not self.plain[0].isdigit()
        return is_code or self.is_acronym or (self.typed.istitle() and len(self.typed) > 2 and not self.opens_sentence)


class ValueMention(NamedTuple):
    column: Column
    values: tuple[Cell, ...]
    at: frozenset[int]
    """The positions of the words that name it."""
    strength: float
    spelled: bool
    whole: bool = False
    is_name: bool = False
    may_deny: bool = False


@dataclass(frozen=True)
class Asking:
    """A question's words. `taken` are those already read as a period."""

    text: str
    language: Language
    taken: frozenset[int] = frozenset()
    embedder: Embedder | None = None

    @cached_property
    def words(self) -> list[Word]:
        return words_in(self.text)

    @cached_property
    def content(self) -> dict[int, Word]:
        return {at: word for at, word in enumerate(self.words) if at not in self.taken and not self.is_small(word)}

    def is_small(self, word: Word) -> bool:
        return is_stop_word(word.plain, self.language) and not (word.typed.isupper() and len(word.typed) > 1)

    @cached_property
    def spans(self) -> list[frozenset[int]]:
        """One to three content words that stand together."""
        telling = {at: word.plain for at, word in self.content.items() if word.plain not in OPERATIONS}
        found = [at for at, word in telling.items() if word.isalpha() and len(word) > 2]
        runs = (found[start : start + size] for size in (1, 2, 3) for start in range(len(found) - size + 1))
        close = (run for run in runs if run[-1] - run[0] <= len(run) + 1)
        return [frozenset(run) for run in close if len(run) == 1 or not any(self.words[at].is_name for at in run)]

    @cached_property
    def vectors(self) -> np.ndarray | None:
        if not (self.embedder and self.spans):
            return None
        return meanings_of([self.typed(span) for span in self.spans], self.language, self.embedder)

    def typed(self, positions: frozenset[int]) -> str:
        last = self.words[max(positions)]
        return self.text[self.words[min(positions)].start : last.start + len(last.typed)]


@dataclass
class Mentions:
    table: dict[int, float] = field(default_factory=dict)
    """By the position of a word, how surely it names the table, from 0 to 1."""
    columns: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    values: list[ValueMention] = field(default_factory=list)


def words_in(text: str) -> list[Word]:
    return [
        Word(
            fold(found[0]).replace("%", "percent"),
            found[0],
            found.start(),
            not re.search(r"[^\W_][^.?!:]*$", text[: found.start()]),
            len(found[0]) > 2 and found[0].isupper() and not text.isupper(),
        )
        for found in _WORD_OR_SIGN.finditer(text)
    ]


def mentions_in(asking: Asking, table: Table) -> Mentions:
    found = Mentions(_named(asking, " ".join([table.about, *table.named_measures])) | _named(asking, table.name))
    for position, column in enumerate(table.schema.values()):
        named = _named(asking, column.meaning) | _named(asking, f"{column.name} {column.unit}")
        found.columns[column.name] = _by_unit(asking, table, column) | named
        found.values += _coded(asking, table, column)
        if column.kind == "text" or column.doubt:
            found.values += _spelled(asking, table, column)
            found.values += _ticked(table, column, found.columns[column.name])
        elif column.role in ("identifier", "measure"):
            names_rows = column.role == "identifier" or position == 0
            found.values += _numbered(asking, table, column, found.columns[column.name], names_rows)
    if asking.vectors is not None:
        _add_meanings(asking, table, found)
    return found


def _named(asking: Asking, name: str) -> dict[int, float]:
    parts = [part for part in name_words(name) if not any(is_stop_word(part, it) for it in ("fr", "en"))]
    parts = parts or list(name_words(name))
    strengths: dict[int, float] = {}
    said = set()
    for at, word in enumerate(asking.words):
        joined = word.plain + asking.words[at + 1].plain if at + 1 < len(asking.words) else ""
        for part in parts:
            if joined and singular(joined) == singular(part):  # "high schoolers"
                strengths |= {at: 1.0, at + 1: 1.0}
            elif (at in asking.content or word.plain.isdigit()) and (
                alike := _same_word(word.plain, part, asking.language)
            ):
                strengths[at] = max(strengths.get(at, 0), alike)
            else:
                continue
            said.add(part)
    return {at: strength * (0.8 + 0.2 * len(said) / len(parts)) for at, strength in strengths.items()}


def _by_unit(asking: Asking, table: Table, column: Column) -> dict[int, float]:
    """ "Litres" names "Quantité (L)", or a quantity with "L" beside it, unless it follows a figure or "per"."""
    symbols = {fold(column.unit), *re.findall(r"\((.*?)\)", fold(column.name))}
    if (beside := table.unit_columns.get(column)) and table.has_few_values(beside):
        symbols |= {fold(str(cell)) for cell in table.values(beside)}
    names = {name for symbol in symbols.intersection(_UNITS) for name in _unit_names(_UNITS[symbol])}
    names |= {symbol for symbol in symbols.intersection(_UNITS) if len(symbol) > 1}
    names |= {"kilo"} if "kg" in symbols else set()
    led = {at + 1 for at, word in enumerate(asking.words) if word.plain[0].isdigit() or word.plain in GROUPING}
    return {at: 0.8 for at, word in asking.content.items() if singular(word.plain) in names and at not in led}


def ticks_of(table: Table, column: Column) -> tuple[Cell, ...]:
    """Gives the yes and the no of a column that has nothing else."""
    if column.kind != "text" or table.variety[column.name] != 2:
        return ()
    cells = {fold(str(cell)): cell for cell in table.values(column)}
    return next(((cells[yes], cells[no]) for yes, no in _TICKS if cells.keys() == {yes, no}), ())


def _ticked(table: Table, column: Column, named: dict[int, float]) -> Iterator[ValueMention]:
    """To name a column of yes and no may be to ask for its yes: "organic suppliers"."""
    if named and (ticks := ticks_of(table, column)):
        yield ValueMention(column, ticks[:1], frozenset(named), max(named.values()), True, whole=True)


def _coded(asking: Asking, table: Table, column: Column) -> Iterator[ValueMention]:
    """A code is named by what its owner says that it stands for."""
    for code, meaning_of_code in column.codes:
        named = {at: strength for at, strength in _named(asking, meaning_of_code).items() if strength == 1}
        cells = tuple(cell for cell in table.values(column) if str(cell) == code) if named else ()
        if cells:
            yield ValueMention(column, cells, frozenset(named), 0.95, True)


@lru_cache(maxsize=32)
def _unit_names(unit: str) -> set[str]:
    from babel.units import get_unit_name

    names = (get_unit_name(unit, "long", locale) or "" for locale in ("fr", "en_GB", "en_US"))
    return {singular(fold(name).replace(" ", "")) for name in names} | {unit.partition("-")[2]}


@lru_cache(maxsize=50_000)
def _same_word(word: str, part: str, language: Language) -> float:
    is_two_plurals = word[:-1] == part[:-1] and word != part  # "pris" is not "prix"
    if (meaning(singular(word)) == meaning(singular(part)) and not is_two_plurals) or stem(word, language) == stem(
        part, language
    ):
        return 1.0
    if min(len(word), len(part)) < 3 or not (word.isalpha() and part.isalpha()):
        return 0.0
    if word.startswith(part) or (len(word) > 3 and part.startswith(word)):  # "fourn."
        return 0.8 if min(len(word), len(part)) > 3 else 0.6
    if min(len(word), len(part)) > 5 and _skeleton(word) == _skeleton(part):  # "palettes", "pallets"
        return 0.8
    letters = iter(word)
    is_skeleton = len(part) <= 4 < len(word) and word[0] == part[0] and not re.search("[aiou]", part[1:])
    return 0.6 if is_skeleton and all(letter in letters for letter in part) else 0.0  # "mnt", "qte"


def _skeleton(word: str) -> str:
    """Without what most often parts a French word from its English twin: doubled letters, and a last e."""
    return re.sub(r"(.)\1", r"\1", singular(word).removesuffix("e"))


class _Cells(NamedTuple):
    words: dict[Cell, tuple[str, ...]]
    holders: dict[str, list[Cell]]


def _indexed(cells: list[Cell]) -> _Cells:
    index = _Cells({}, defaultdict(list))
    for cell in cells:
        index.words[cell] = tuple(singular(word) for word in _WORD.findall(fold(str(cell))))
        for word in set(index.words[cell]):
            index.holders[word].append(cell)
    return index


@lru_cache(maxsize=1024)
def _cells_of(table: Table, column: Column) -> _Cells:
    return _indexed(list(table.values(column)))


def _spelled(asking: Asking, table: Table, column: Column) -> Iterator[ValueMention]:
    if table.has_few_values(column):
        cells = _cells_of(table, column)
    else:
        among = f"WHERE {one_of(column.sql, cells_in(asking.text, column))}"
        cells = _indexed([cell for (cell,) in table.fetch(f"DISTINCT {column.sql}", among).rows])
    said: dict[str, set[int]] = defaultdict(set)
    for at, word in enumerate(asking.words):
        for known in _alike(word, cells, asking.language) if at in asking.content else [singular(word.plain)]:
            said[known].add(at)
    groups: dict[frozenset[int], dict[Cell, float]] = defaultdict(dict)
    for cell in dict.fromkeys(cell for known in list(said) for cell in cells.holders.get(known, ())):
        if read := _reading(asking, cells.words[cell], said, column, cells):
            groups[read[0]][cell] = read[1]
    for at_words, shares in groups.items():
        if not any(at_words < other for other in groups):
            whole = [cell for cell, share in shares.items() if share == 1]
            named = any(asking.words[at].is_name for at in at_words)
            is_prose = all(len(cells.words[cell]) > _LONG_VALUE for cell in shares)
            said_words = [asking.words[at] for at in at_words]
            named = named or (len(shares) == 1 and not is_prose and _has_a_name(str(*shares), said_words))
            strength = 1.0 if whole else 0.95 if named else _IN_PROSE if is_prose else 0.5 + 0.4 * max(shares.values())
            yield ValueMention(column, tuple(whole or shares), at_words, strength, True, bool(whole), named)


def _has_a_name(cell: str, said: list[Word]) -> bool:
    """Whether the cell writes one of these words as a proper name, whatever the question does."""
    return any(word.is_name and word.plain in (other.plain for other in said) for word in words_in(cell))


def _alike(word: Word, cells: _Cells, language: Language) -> list[str]:
    """The words of these cells that are this one: itself, else another form of it, else a slip of the keyboard."""
    plain = singular(word.plain)
    if plain in cells.holders or len(plain) < 5 or not plain.isalpha():
        return [plain]
    from rapidfuzz import fuzz, process

    near = process.extract(plain, list(cells.holders), scorer=fuzz.ratio, score_cutoff=70, limit=5)
    forms = [known for known, _, _ in near if stem(known, language) == stem(plain, language)]
    return forms or [known for known, score, _ in near[:1] if score >= _TYPO_SCORE and known[0] == plain[0]]


def _reading(
    asking: Asking, words: tuple[str, ...], said: dict[str, set[int]], column: Column, cells: _Cells
) -> tuple[frozenset[int], float] | None:
    """Where the question names a cell, and what share of the cell's words it has."""
    starts = (start for start in said.get(words[0] if words else "", ()) if start not in asking.taken or len(words) > 1)
    for start in sorted(starts):
        run = range(start, start + len(words))
        if all(at in said.get(word, ()) for at, word in zip(run, words, strict=True)):
            # "B" or "12" alone is a cell only after its column's name, or for a letter, in capitals.
            first = asking.words[start]
            announced = start > 0 and singular(asking.words[start - 1].plain) in map(singular, name_words(column.name))
            stands_out = first.typed.isupper() and not first.opens_sentence and first.plain != "i"
            short = len("".join(words)) < 3 or (len(words) == 1 and first.plain.isdigit() and len(first.plain) < 4)
            if (announced or stands_out) if short else any(at in asking.content for at in run):
                return frozenset(run), 1.0
    small = {word for word in words if word.isdigit() or any(is_stop_word(word, it) for it in ("fr", "en"))}
    if not (small & NEGATIONS).issubset(said):  # "paid" does not name "Not paid"
        return None
    telling = [word for word in words if word not in small]
    found = {word: [at for at in said.get(word, ()) if at in asking.content] for word in telling if len(word) > 2}
    at, matched = _longest_run(asking, telling, found)
    numbered = any(word.isdigit() and word not in said for word in words)
    # "FA26" is no name for FA26-0217, nor "article" for article 12.
    is_a_label = len(telling) == 1 and 2 * len(cells.holders[telling[0]]) > len(cells.words)
    if not at or (numbered and (is_a_label or not all(word.isalpha() for word in telling if found.get(word)))):
        return None
    stands_out = any(asking.words[position].is_name or len(asking.words[position].plain) > 6 for position in at)
    if len(words) > _LONG_VALUE and matched < 2 and not stands_out:
        return None
    return at, matched / len(telling)


def _longest_run(asking: Asking, telling: list[str], found: dict[str, list[int]]) -> tuple[frozenset[int], int]:
    """Gives the most words of a cell that stand together in the question; and in the cell too, unless it is short."""
    places = {at: telling.index(word) for word, positions in found.items() for at in positions}
    runs: list[list[int]] = [[]]
    for at in asking.content:
        is_next = at in places and (len(telling) <= _SHORT_NAME or places[at] - 1 in map(places.get, runs[-1][-1:]))
        if not is_next:
            runs.append([])
        runs[-1] += [at] * (at in places)
    best = max(runs, key=lambda run: (len(run), sum(asking.words[at].is_name for at in run)))
    return frozenset(best), len({places[at] for at in best})


def _numbered(
    asking: Asking, table: Table, column: Column, named: dict[int, float], names_rows: bool
) -> Iterator[ValueMention]:
    """A long number that is a row's identifier. A short one after its column's name may be one too, or a figure."""
    for at, word in enumerate(asking.words):
        if word.plain.isdecimal() and len(word.plain) < 16 and at not in asking.taken:
            strength = 0.9 if names_rows and len(word.plain) > 3 else 0.6 if named.get(at - 1, 0) > 0.7 else 0
            if strength and table.fetch("1", f"WHERE {column.sql} = {int(word.plain)} LIMIT 1").rows:
                yield ValueMention(column, (int(word.plain),), frozenset({at}), strength, True)


def _add_meanings(asking: Asking, table: Table, found: Mentions) -> None:
    assert asking.embedder and asking.vectors is not None
    named = {at for words in (found.table, *found.columns.values()) for at, alike in words.items() if alike > 0.7}
    # The longer a span, the likelier that it only holds the word that counts.
    lengths = np.array([[len(span)] for span in asking.spans])
    likeness = asking.vectors @ table_meanings(table, asking.embedder).T - 0.03 * (lengths - 1)
    names = names_of(table)
    for number, (name, column) in enumerate(names):
        strengths = found.columns[column] if column else found.table
        for span, alike in zip(asking.spans, likeness[:, number].tolist(), strict=True):
            for at in span if alike > _REMOTE and len(span) <= min(2, len(name.split())) else ():
                strengths[at] = max(strengths.get(at, 0), 0.6 * _strength(alike))
    start = len(names)
    for of, values in worded_cells(table).items():
        block, start = likeness[:, start : start + len(values)], start + len(values)
        taken = named.union(*(other.at for other in found.values if other.column == of and other.whole))
        found.values += list(_meant(asking, of, values, block, taken))[:_MOST_MEANT]


def _meant(
    asking: Asking, column: Column, values: list[Cell], likeness: np.ndarray, taken: set[int]
) -> Iterator[ValueMention]:
    for row in likeness.max(axis=1).argsort()[::-1]:
        span, ranked = asking.spans[row], likeness[row].argsort()[::-1]
        alike = float(likeness[row, ranked[0]])
        if alike < _LEAST_FOR_A_VALUE or span & taken:
            continue
        # To the embedder, "unpaid" is nearest to "paid". Such a word may stand for any of a few states.
        may_deny = len(values) <= _MOST_MEANT and bool(_DENYING.match(asking.words[min(span)].plain))
        if not may_deny and len(values) > 2 and alike - np.median(likeness[row, ranked[1:]]) < _LEAST_LEAD:
            continue  # "food" is as near to every dish: it means the column
        taken = taken | span
        for at in ranked if may_deny else ranked[:1]:
            yield ValueMention(column, (values[at],), span, 0.9 * _strength(alike), False, may_deny=may_deny)


def _strength(likeness: float) -> float:
    return min(1.0, (likeness - _REMOTE) / (_SAME - _REMOTE))
