"""A table once read: named, typed columns and rows of plain values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.text import fold, shorten
from aiguillage.tables.dates import is_iso

Cell = str | int | float | None
"""A date is ISO 8601 text, so that it sorts and survives JSON. A missing value is None."""
Row = dict[str, Cell]

LONG_NAME = 40
_ANY_VALUE = {"valeur", "valeurs", "value", "values"}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["text", "number", "date"]
    role: Literal["", "measure", "identifier", "year"] = ""
    """What a column of numbers is for. Only a measure is worth adding up."""
    unit: str = ""
    month_first: bool = False
    doubt: str = ""
    """Why its cells were left as typed: they can be shown, but not computed with."""
    note: str = ""
    """An assumption made while reading it, to be repeated to whoever relies on it."""

    def left_out(self, missing: int, rows: int) -> str:
        return f"{missing} of {rows} rows have no {self.kind} in '{shorten(self.name, LONG_NAME)}': left out."


@dataclass(frozen=True, eq=False)
class Table:
    """Shared between threads by the cache: never change its rows."""

    name: str
    source: str
    """Its file, and its sheet, for messages."""
    schema: dict[str, Column]
    rows: list[Row]
    lines: list[int]
    """Where each row is in the file."""
    warnings: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        return list(self.schema)

    @property
    def measures(self) -> list[Column]:
        return [column for column in self.schema.values() if column.role == "measure"]

    def column(self, name: str) -> Column:
        """The column that `name` means: case, accents and separators aside, or by words that only it has."""
        found = matching_names(name, self.schema)
        if not found and (words := set(name_words(name))):
            found = [known for known in self.schema if words <= set(name_words(known))]
        if not found and fold(name) in _ANY_VALUE:
            found = [column.name for column in self.measures]
        if len(found) > 1:
            raise TableError(f"In table '{self.name}', '{name}' could mean {' or '.join(found)}. Name one of them.")
        if not found:
            raise TableError(f"Table '{self.name}' has no column '{name}'. {did_you_mean(name, self.schema, 40)}")
        return self.schema[found[0]]

    def short_name(self, name: str) -> str:
        """The first words of a very long name, as many as `column` needs to find it."""
        if len(name) <= LONG_NAME:
            return name
        others = [set(name_words(other)) for other in self.schema if other != name]
        words = name.split()
        beginnings = (" ".join(words[:count]) for count in range(1, len(words)))
        return next((start for start in beginnings if not any(set(name_words(start)) <= it for it in others)), name)

    def computable(self, column: Column, positions: Iterable[int]) -> list[int]:
        """Those rows that hold a value in `column`. One that may hide a number or a date stops the computation."""
        if column.doubt:
            raise TableError(column.doubt)
        usable = []
        for position in positions:
            cell = self.rows[position][column.name]
            if isinstance(cell, str) and column.kind != "text" and not (column.kind == "date" and is_iso(cell)):
                if any(character.isdigit() for character in cell):
                    raise TableError(
                        f"{self.source}, line {self.lines[position]}: '{cell}' in column '{column.name}' is not a "
                        f"{column.kind}. Correct that cell, or leave it empty."
                    )
            elif cell is not None:
                usable.append(position)
        return usable


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a name: "Prix HT (€)", "prix_ht" and "prixHT" all give prix, ht."""
    return tuple(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-zé]{2})(?=[A-Z])", " ", name))))


def matching_names(name: str, known: Iterable[str]) -> list[str]:
    """The known names that are `name`: exactly, else but for case and accents, else but for separators too."""
    names = list(known)
    for form in (str, fold, lambda text: "".join(name_words(text)) or text):
        if same := [other for other in names if form(other) == form(name)]:
            return same
    return []
