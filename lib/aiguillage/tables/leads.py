"""What a question says of a table, and the query that fetches it before the agent's first step."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from aiguillage.language.sentence import Sentence, phrases
from aiguillage.language.words import FUNCTION_WORDS
from aiguillage.tables import Column, Table
from aiguillage.tables.rows import Key, row_index
from aiguillage.tables.wording import QUALIFIERS, column_words, meaning, words_of

_LARGEST = phrases(
    "le plus, la plus, les plus, most, highest, largest, biggest, dearest, heaviest, longest, maximum, best, meilleur"
)
_SMALLEST = phrases(
    "le moins, la moins, les moins, least, fewest, lowest, smallest, cheapest, lightest, shortest, minimum"
)
_SEVERAL = phrases("les plus, les moins, quels, quelles, lesquels, lesquelles, are, were, liste, list")
# "Le plus léger" is the smallest weight.
_REVERSING = phrases("léger, légère, légers, petit, petite, bas, basse, faible, court, courte, cheap, affordable")
_FUNCTIONS = {
    "sum": phrases("total, totale, somme, sum, en tout, altogether"),
    "mean": phrases("moyen, moyenne, average, mean"),
}
_AGGREGATES = _LARGEST.union(_SMALLEST, *_FUNCTIONS.values()) | phrases(
    """médiane, tendance, évolution, meilleure, median, trend, worst, combien de, combien d, nombre de, nombre d,
    how many, number of, liste, list, quels, quelles, which, aberrant, aberrants, aberrante, aberrantes, inhabituel,
    outlier, outliers, unusual"""
)
# The verbs and adjectives by which a question asks for a column without naming it.
_IMPLIED_COLUMNS = {
    word: column
    for column, words in {
        "price": "coûte, coûtent, cher, chère, chers, expensive, cheap, cheaper, cheapest, dearer, dearest",
        "weight": "pèse, pèsent, weigh, lourd, lourde, léger, légère, heavy, heavier, heaviest, lighter, lightest",
        "sale": "vendu, vendus, vendue, vendues, sold",
    }.items()
    for word in phrases(words)
}
# Words that narrow no query.
_IDLE_WORDS = phrases(
    """article, item, produit, product, ligne, row, table, tableau, tous, toute, all, eu, été, nombre, number, month,
    mois, than, kilo, difference, écart, hors, taxe, tax, before, ensemble, together"""
)
_RANKED_ROWS = 3
_MOST_ROWS = 12


@dataclass(frozen=True)
class TableLead:
    sentence: Sentence
    table: Table

    @property
    def is_about(self) -> bool:
        """A row alone ("the Aubrac's warranty") or a column alone ("the price of a repair") is not enough."""
        if self.is_named:
            return bool(self.columns or self.keys) or self._says(_AGGREGATES)
        row = any(key.column not in self.columns for key in self.rows)
        measured = any(column.role == "measure" for column in self.columns)
        summed_up = self._says(_LARGEST | _SMALLEST) or (self._says(_AGGREGATES) and self.is_enough)
        return (bool(self.columns) and row) or (measured and (bool(self._years) or summed_up))

    @property
    def is_touched(self) -> bool:
        """Enough to let the agent query it: its name, one of its cells, a column in so many words, or an aggregate."""
        said = set(map(meaning, words_of(self.sentence.text)))
        named_column = any(_meanings(column.name) & said for column in self.columns)
        return self.is_named or bool(self.keys) or named_column or self._says(_AGGREGATES)

    @property
    def is_named(self) -> bool:
        name = _meanings(self.table.name)
        return bool(name) and name <= self._meant

    @property
    def is_enough(self) -> bool:
        """Whether the table accounts for every word of the question."""
        return not self._unread or bool(self._kind)

    @cached_property
    def columns(self) -> list[Column]:
        meant = self._meant - _meanings(self.table.name)
        return [column for column in self.table.schema.values() if _meanings(column.name) & meant]

    @cached_property
    def keys(self) -> list[Key]:
        return row_index(self.table).named_in(words_of(self.sentence.text))

    @cached_property
    def rows(self) -> list[Key]:
        """The cells named that each stand for a row."""
        return [key for key in self.keys if key.column in row_index(self.table).distinctive]

    def query(self) -> dict[str, Any] | None:
        """Arguments for table_tool: the rows named, or a ranking or a total if no word that might filter it is left."""
        index, measures = row_index(self.table), [column for column in self.columns if column.role == "measure"]
        dates = [column for column in self.table.schema.values() if column.kind == "date"]
        labels = [column.name for column in (index.name_column, *dates[:1]) if column]
        if self.rows:
            column = self.rows[0].column
            where = {column.name: [key.value for key in self.rows if key.column == column]}
            shown = list(dict.fromkeys([*labels, column.name, *(column.name for column in self.columns)]))
            return {"table": self.table.name, "where": where, "limit": _MOST_ROWS} | (
                {"columns": shown} if measures else {}
            )
        if len(measures) != 1 or not self.is_enough or re.search(r"\d", re.sub(r"\d{4}", "", self.sentence.text)):
            return None
        measure = measures[0].name
        filters: dict[str, Any] = {dates[0].name: self._years} if dates and self._years else {}
        if self._kind and index.name_column:
            filters[index.name_column.name] = {"contains": self._kind}
        for key in self.keys:
            filters.setdefault(key.column.name, []).append(key.value)
        query: dict[str, Any] = {"table": self.table.name, **({"where": filters} if filters else {})}
        if self._says(_LARGEST | _SMALLEST):
            largest = self._says(_SMALLEST) == self._says(_REVERSING)
            if not self._says(_SEVERAL):  # shown the runners-up too, a small model may name one of them
                return query | {"columns": [*labels, measure], "aggregate": {measure: "max" if largest else "min"}}
            order = f"{measure} desc" if largest else measure
            return query | {"columns": [*labels, measure], "order_by": order, "limit": _RANKED_ROWS}
        function = next((name for name, words in _FUNCTIONS.items() if self._says(words)), None)
        return query | {"columns": [measure], "aggregate": function} if function else None

    @cached_property
    def _meant(self) -> set[str]:
        implied = (_IMPLIED_COLUMNS[word] for word in self.sentence.words if word in _IMPLIED_COLUMNS)
        return {*map(meaning, words_of(self.sentence.text)), *implied}

    @cached_property
    def _years(self) -> list[str]:
        periods = {period[:4] for period in row_index(self.table).dates}
        return [year for year in re.findall(r"\b\d{4}\b", self.sentence.text) if year in periods]

    def _says(self, any_of: frozenset[str]) -> bool:
        return any(map(self.sentence.holds, any_of))

    @cached_property
    def _kind(self) -> str:
        """A word left unread that opens the names of several rows: "vélo"."""
        index = row_index(self.table)
        names = (index.label(position) or "" for position in range(len(self.table.rows)))
        firsts = Counter(name.partition(" ")[0] for name in names) if len(self._unread) == 1 else Counter()
        return next((word for word, rows in firsts.items() if rows > 1 and set(words_of(word)) == self._unread), "")

    @cached_property
    def _unread(self) -> set[str]:
        spoken = " ".join([*_AGGREGATES, *_REVERSING, *_IMPLIED_COLUMNS, *_IDLE_WORDS, *QUALIFIERS, *self._years])
        names = [self.table.name, *(column.name for column in self.columns), *(str(key.value) for key in self.keys)]
        read = {meaning(word) for text in (spoken, *names) for word in column_words(text)}
        subject = (word for word in self.sentence.core if word not in FUNCTION_WORDS)
        asked = words_of(" ".join(word for word in subject if not re.fullmatch(r"\d{1,3}", word)))
        held = set().union(*map(_meanings, [self.table.name, *self.table.schema]))
        lacking = {word for word in self.sentence.words if _IMPLIED_COLUMNS.get(word, "sale") not in {*held, "sale"}}
        return {word for word in asked if meaning(word) not in read} | lacking


def _meanings(name: str) -> set[str]:
    return {meaning(word) for word in column_words(name) if word not in QUALIFIERS}
