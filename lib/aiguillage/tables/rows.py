"""Which rows of a table some words name: exactly, or nearly."""

import re
from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from aiguillage.tables import Cell, Column, Row, Table
from aiguillage.tables.conditions import one_of
from aiguillage.tables.dates import read_date
from aiguillage.tables.wording import ARTICLES, LINKS, QUALIFIERS, Words, column_words, words_of

MOST_OFFERED = 5
_MOST_INDEXED = 20_000
_MOST_NAMED = 500
_MOST_WORDS_IN_A_NAME = 14
_TYPO_SCORE = 80
_CODE = re.compile(r"\S*\d\S*")
_NAMING_WORDS = frozenset(
    {"nom", "name", "libelle", "designation", "article", "produit", "product", "item", "titre", "title"}
)


class Key(NamedTuple):
    column: Column
    value: Cell


class RowIndex:
    def __init__(self, table: Table, rows: list[Row]) -> None:
        self.table, self.rows = table, rows
        self.keys: dict[Words, dict[Key, set[int]]] = defaultdict(dict)
        self.dates: dict[str, dict[Key, set[int]]] = defaultdict(dict)
        self.name_column = row_name(table)
        self.codes: set[Column] = set()
        for position, column in enumerate(table.schema.values()):
            # A first column of numbers may number the rows, as "facture" does.
            if (column.role != "measure" or position == 0) and not column.doubt:
                self._add(column)
        self.own_nouns = {*column_words(table.name), *column_words(self.name_column.name if self.name_column else "")}

    def _add(self, column: Column) -> None:
        rows: dict[Cell, set[int]] = defaultdict(set)
        for position, row in enumerate(self.rows):
            if row[column.name] is not None:
                rows[row[column.name]].add(position)
        if column.kind != "text" or all(_CODE.fullmatch(str(value)) for value in rows):
            self.codes.add(column)
        if column.kind == "date":
            for value, positions in rows.items():
                for period in {str(value), str(value)[:10], str(value)[:7]}:
                    self.dates[period].setdefault(Key(column, period), set()).update(positions)
            return
        names = {value: words_of(str(value)) for value in rows if len(str(value)) < 150}
        kinds = Counter(words[0] for words in names.values() if len(words) > 1)
        for value, words in names.items():
            forms = {words}
            # "Le Mans" in "du Mans"; "Aubrac" for "vélo Aubrac", a proper name after a noun that other rows share.
            if len(words) > 1 and (words[0] in ARTICLES or (kinds[words[0]] > 1 and _ends_in_a_name(str(value)))):
                forms.add(words[1:])
            for form in forms:
                self.keys[form].setdefault(Key(column, value), set()).update(rows[value])

    def exact(self, words: Words, asked: Column) -> tuple[list[Key], set[int]] | None:
        """The cells that the words name, leaving none unread, and the rows that have them all."""
        keys: list[Key] = []
        rows = set(range(len(self.rows)))
        start, nouns = 0, set[str]()
        while start < len(words):
            end, found = self._longest(words, start, asked)
            if not found:
                nouns |= {words[start]} - LINKS
                start += 1
                continue
            # The nouns before a value must be its column's or the table's: "le père de Marie" is not Marie.
            found = {key: at for key, at in found.items() if self._introduces(nouns, key)}
            if not found:
                return None
            rows &= set().union(*found.values())
            keys.append(next((key for key, positions in found.items() if positions & rows), next(iter(found))))
            start, nouns = end, set()
        ends_well = (
            keys and nouns <= self.own_nouns and (words[-1] not in LINKS - {"'s"} or self._ends(words, keys[-1]))
        )
        return (keys, rows) if ends_well else None

    def _introduces(self, nouns: set[str], key: Key) -> bool:
        # A bare 2 is more likely a quantity than an identifier, unless a noun brings it: "facture 2".
        needs_noun = key.column.role == "measure" or re.fullmatch(r"[1-9]\d{0,2}", str(key.value))
        return nouns <= {*self.own_nouns, *column_words(key.column.name)} and bool(nouns or not needs_noun)

    @staticmethod
    def _ends(words: Words, key: Key) -> bool:
        return words_of(str(key.value))[-1:] == words[-1:]

    def identifies(self, key: Key) -> bool:
        """Whether people call a row by this cell. In a table of countries, "Paris" does not stand for France."""
        return key.column == self.name_column or key.column in self.codes

    def _longest(self, words: Words, start: int, asked: Column | None) -> tuple[int, dict[Key, set[int]]]:
        for end in range(min(len(words), start + _MOST_WORDS_IN_A_NAME), start, -1):
            span = words[start:end]
            # "la" or "a" is a link, not the code LA or A, unless it ends the question.
            if len(span) == 1 and span[0] in LINKS and end < len(words):
                continue
            found = self.keys.get(span) or (self._dated(span) if self.dates and len(span) < 4 else {})
            if found := {key: rows for key, rows in found.items() if key.column != asked}:
                return end, found
        return start, {}

    def _dated(self, span: Words) -> dict[Key, set[int]]:
        date = read_date(" ".join(span))
        if date is None:
            return {}
        return {
            key: rows
            for period in set(filter(None, date))
            for key, rows in self.dates.get(period, {}).items()
            if period == date.value("month" if key.column.month_first else "day")
        }

    def label(self, position: int) -> str | None:
        name = self.rows[position][self.name_column.name] if self.name_column else None
        return None if name is None else str(name)

    @cached_property
    def _names(self) -> dict[str, set[int]]:
        names: dict[str, set[int]] = defaultdict(set)
        for words, found in self.keys.items():
            for key, rows in found.items():
                if key.column == self.name_column:
                    names[" ".join(words)] |= rows
        return names

    @cached_property
    def _rows_by_word(self) -> dict[str, set[int]]:
        rows_by_word: dict[str, set[int]] = defaultdict(set)
        for words, found in self.keys.items():
            described = [rows for key, rows in found.items() if key.column not in self.codes]
            for word in words if described else ():
                rows_by_word[word].update(*described)
        return rows_by_word

    def near(self, words: Words, capitalised: set[str]) -> list[int]:
        """Rows for a part of a name, a misspelt one or an unknown one of a known kind. Any other words give none."""
        while words and (words[0] in LINKS or (words[0] in self.own_nouns and words[0] not in self._rows_by_word)):
            words = words[1:]
        content = [word for word in words if word not in LINKS]
        if not content or words[-1] in LINKS - {"'s"}:
            return []
        words = words[:-1] if words[-1] == "'s" else words
        unknown = [word for word in content if word not in self._rows_by_word]
        if not unknown:
            rows = set.intersection(*(self._rows_by_word[word] for word in content))
            in_names = any(word in name.split() for name in self._names for word in content) if rows else False
            return sorted(rows) if in_names and len(rows) <= MOST_OFFERED else []

        from rapidfuzz import fuzz, process

        text = " ".join(words)
        alike = [name for name in self._names if name.count(" ") == len(words) - 1]
        ranked = process.extract(text, alike, scorer=fuzz.ratio, limit=3)
        misspelt = [
            name
            for name, score, _ in ranked
            if score >= _TYPO_SCORE and min(map(fuzz.ratio, name.split(), words)) >= 60 and len(text) > 4
        ]
        # "vélo Jura" is a bike that the table lacks, whereas "vélo volé" is some other question.
        other_of_a_kind = len(words) == 2 and unknown == [words[1]] and words[1] in capitalised - QUALIFIERS
        if not misspelt and other_of_a_kind:
            kind = [name for name in alike if name.startswith(f"{words[0]} ")]
            misspelt = [name for name, _, _ in process.extract(text, kind, scorer=fuzz.ratio, limit=3)]
        return [position for name in misspelt for position in sorted(self._names[name])][:MOST_OFFERED]


@lru_cache(maxsize=512)
def row_name(table: Table) -> Column | None:
    """What people call a row by: the column named so, else the first of words that tells rows apart."""
    texts = [column for column in table.schema.values() if column.kind == "text"]
    head = table.select(texts, most=_MOST_NAMED) if texts else []
    cells = {column: {str(row[column.name]) for row in head if row[column.name] is not None} for column in texts}
    wordy = [column for column in texts if not all(_CODE.fullmatch(cell) for cell in cells[column])]
    named = [column for column in wordy if _NAMING_WORDS.issuperset(column_words(column.name))]
    distinctive = [column for column in named + wordy if len(cells[column]) >= 0.75 * len(head)]
    return next(iter(distinctive + named + wordy + texts), None)


def row_index(table: Table, question: str = "") -> RowIndex:
    """Of a large table, only the rows that have a name or a code as the question writes it."""
    return _index(table, "" if table.size <= _MOST_INDEXED else question)


@lru_cache(maxsize=256)
def _index(table: Table, question: str) -> RowIndex:
    if table.size <= _MOST_INDEXED:
        return RowIndex(table, table.rows)
    named = " OR ".join(
        one_of(column.sql, cells_in(question, column))
        for position, column in enumerate(table.schema.values())
        if (column.role != "measure" or position == 0) and column.kind != "date" and not table.has_few_values(column)
    )
    rows = table.select(table.schema.values(), named or "false", most=_MOST_NAMED)
    return RowIndex(table, rows if len(rows) < _MOST_NAMED else [])


def cells_in(question: str, column: Column) -> list[Cell]:
    """Whatever in a question could be a whole cell of this column, in the usual cases."""
    if column.kind == "number":
        return [int(digits) for digits in re.findall(r"\b\d{1,15}\b", question)]
    words = list(re.finditer(r"[^\s,;:!?'’\"«»()]*[^\W_]", question))[:60]
    spans = (question[first.start() : last.end()] for at, first in enumerate(words) for last in words[at : at + 5])
    cases = (str, str.lower, str.upper, str.title, str.capitalize)
    return list(dict.fromkeys(case(span) for span in spans for case in cases))


def _ends_in_a_name(value: str) -> bool:
    rest = value.partition(" ")[2]
    return len(rest) > 3 and rest[0].isupper() and not rest.isupper()
