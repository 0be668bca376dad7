"""A direct answer from a table with no plan: one column, one row, and not a word of the question left unread."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.system.catalogues import catalogue
from aiguillage.tables import Column, Table, Tables
from aiguillage.tables.rows import MOST_OFFERED, Key, RowIndex, row_index
from aiguillage.tables.spellings import cells_named
from aiguillage.tables.wording import (
    LINKS,
    QUALIFIERS,
    Asked,
    Words,
    column_words,
    meaning,
    read_wording,
    words_of,
)
from aiguillage.theme import Theme

_MOST_WORDS_IN_A_COLUMN = 8


@dataclass(frozen=True)
class Lookup:
    slots: dict[str, Any]
    """table, column, where and label; or only clarification, a question to ask back."""
    reason: str


class _Split(NamedTuple):
    """One way to read the question: the columns that some of its words name, and the words left for the row."""

    rows: RowIndex
    columns: list[Column]
    subject: Words


class _Hit(NamedTuple):
    split: _Split
    keys: list[Key]
    rows: set[int]


def look_up(question: str, language: Language, theme: Theme) -> Lookup | None:
    asked = read_wording(question)
    if asked is None:
        return None
    tables = [table for table in Tables(theme).all() if not table.turned]
    splits = [split for table in tables for split in _splits(table, asked, question)]
    hits = [hit for split in splits if (hit := _hit(split, asked))]
    if hits:
        return _answer(hits, language)
    return None if asked.counts or asked.past else _near_miss(splits, question, language)


def _splits(table: Table, asked: Asked, question: str) -> Iterator[_Split]:
    """The column's name opens the question ("prix du vélo Aubrac") or closes it ("vélo Aubrac's price")."""
    words = asked.words
    cuts = [(asked.implied, words)]
    if not asked.implied:
        lengths = range(min(len(words) - 1, _MOST_WORDS_IN_A_COLUMN), 0, -1)
        cuts = [(words[:length], words[length:]) for length in lengths if words[length - 1] not in LINKS]
        if not asked.counts:
            cuts += [(words[-length:], words[:-length]) for length in lengths if words[-length] not in LINKS]
    for mention, subject in cuts:
        named = {word for word in mention if word not in LINKS}
        columns = _columns(table, named, set(asked.qualifiers)) if named else []
        if columns := [column for column in columns if column.kind == "number" or not asked.counts]:
            yield _Split(row_index(table, question), columns, subject)


def _columns(table: Table, named: set[str], qualifiers: set[str]) -> list[Column]:
    """The columns whose names hold these words, failing which their synonyms. "Prix" fits prix_ht and prix_ttc."""
    for form in (str, meaning):
        wanted = set(map(form, named))
        fitting = [
            column
            for column in table.schema.values()
            if wanted <= set(map(form, column_words(column.name)))
            and qualifiers <= {*column_words(column.name), *words_of(column.unit)}
        ]
        whole = [column for column in fitting if wanted == set(map(form, column_words(column.name)))]
        if whole or (fitting and named - QUALIFIERS):
            return whole or fitting
    return []


def _hit(split: _Split, asked: Asked) -> _Hit | None:
    found = split.rows.exact(split.subject, split.columns[0])
    if not found or not found[1]:
        return None
    keys, rows = found
    dated = any(key.column.kind == "date" or key.column.role == "year" for key in keys)
    return _Hit(split, keys, rows) if dated or not asked.past else None


def _answer(hits: list[_Hit], language: Language) -> Lookup | None:
    (index, columns, _), keys, rows = hits[0]
    table = index.table
    # Another table, or another row, fits the question just as well.
    if any(hit.split.rows is not index or hit.rows != rows for hit in hits):
        return None
    # The name of a row may itself be asked for, by any cell that only this row has.
    if not (any(map(index.identifies, keys)) or columns == [index.name_column]):
        return None
    if len(rows) > 1:
        by_name = any(key.column == index.name_column for key in keys)
        return _offer([(index, position) for position in sorted(rows)], language) if by_name else None
    texts = (key for key in keys if key.column.kind == "text")
    if any(len(cells_named(table, key.column, str(key.value))) > 1 for key in texts):  # it has other spellings
        return None
    label = ", ".join(str(key.value) for key in keys)
    if len(columns) > 1:
        choices = _either([column.name for column in columns], language)
        question = catalogue(language).say("{label}: do you want {choices}?", label=label, choices=choices)
        return Lookup(
            {"clarification": question}, msg("Several columns of table '{name}' fit the question.", name=table.name)
        )
    where = {key.column.name: key.value for key in keys}
    return Lookup(
        {"table": table.name, "column": columns[0].name, "where": where, "label": label},
        msg(
            "The question names one row ({label}) and one column ({columns}) of table '{name}', and asks nothing more.",
            label=label,
            columns=columns[0].name,
            name=table.name,
        ),
    )


def _near_miss(splits: list[_Split], question: str, language: Language) -> Lookup | None:
    capitalised = {word for name in re.findall(r"\w+", question) if name.istitle() for word in words_of(name)}
    rows = [
        (split.rows, position)
        for split in splits
        if split.columns != [split.rows.name_column]
        for position in split.rows.near(split.subject, capitalised)
    ]
    return _offer(list(dict.fromkeys(rows)), language)


def _offer(rows: list[tuple[RowIndex, int]], language: Language) -> Lookup | None:
    """Ask which row is meant, when a few rows have names to choose from."""
    if not 0 < len(rows) <= MOST_OFFERED:
        return None
    labels = [label for index, position in rows if (label := index.label(position))]
    if len(set(labels)) < len(rows):
        return None
    choices = _either(labels, language)
    question = catalogue(language).say("No row matches for certain. Did you mean {choices}?", choices=choices)
    reason = msg(
        "The question names a column of table '{rows}', but not exactly one of its rows.", rows=rows[0][0].table.name
    )
    return Lookup({"clarification": question}, reason)


def _either(choices: list[str], language: Language) -> str:
    *others, last = (f"« {choice} »" if language == "fr" else f'"{choice}"' for choice in choices)
    return f"{', '.join(others)} {'ou' if language == 'fr' else 'or'} {last}" if others else last
