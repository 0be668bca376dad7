"""Shows a table to the model: in one line to choose it by, and as a schema to write a query on."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from rapidfuzz.distance import Levenshtein

from aiguillage.language.text import fold, shorten
from aiguillage.tables.database import literal
from aiguillage.tables.joins import ORDER_FIELD, Field, View, sql_name
from aiguillage.tables.linking import Link
from aiguillage.tables.mentions import NAMED, ticks_of
from aiguillage.tables.spellings import key_words
from aiguillage.tables.table import Table, name_words
from aiguillage.tables.wording import NEGATIONS, OTHERS, SUMS

OWN_TABLE = "t"
_MOST_COLUMNS, _MOST_LISTED, _MOST_CODES = 40, 16, 12
_NAME_WORDS, _SHORT_NAME = 8, 5
_EXAMPLE_CHARACTERS = 30
# A model filters on any status or category that it is shown.
_FEW_CATEGORIES = 8
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]{2})")


@dataclass(frozen=True)
class Card:
    link: Link

    @cached_property
    def names(self) -> dict[str, Field]:
        """Every field of the view, by the name that the model knows it by."""
        fields = self.link.view.fields
        spelt = {field: field.name if field.join else _as_words(field.column.name) for field in fields.values()}
        taken = [*spelt.values(), *fields]
        return {name if taken.count(name) == 1 else field.name: field for field, name in spelt.items()}

    @cached_property
    def shown(self) -> dict[str, Field]:
        """However wide the view, the columns that the question names are among them."""
        link = self.link
        filtered = {one.field for one in link.filters}
        useful = [it for it in link.visible if it in filtered or not _has_its_label(it)]

        def use(field: Field) -> float:
            return max(link.fields[field].values(), default=0) + (field in filtered) + 0.3 * (not field.join)

        kept = sorted(useful, key=use, reverse=True)[:_MOST_COLUMNS]
        return {name: field for name, field in self.names.items() if field in kept}

    def field_like(self, name: str) -> Field | None:
        """Finds the field that a query means, though it drops a word of its name or a letter."""
        if name in (*self.link.view.fields, ORDER_FIELD):
            return None
        words = {it: key_words(it.replace("_", " ")) for it in [name, *self.shown]}
        longer = [it for it in self.shown if words[name] and words[name] <= words[it]]
        misspelt = [it for it in self.shown if _is_a_slip(name, it)]
        for found in ([it for it in longer if words[it] - words[name] <= SUMS], longer, misspelt):
            if len(found) == 1:
                return self.shown[found[0]]
        return None

    @property
    def schema(self) -> str:
        table = self.link.view.table
        lines = [_column(name, field) for name, field in self.shown.items()]
        lines += [f"{sql_name(name)} NUMERIC, -- {name}: {sql}" for name, sql in table.named_measures.items()]
        lines += [] if self.link.dated_by and self.link.dated_by.is_date else [f"{ORDER_FIELD} INT"]
        return "\n".join([f"-- {_title(table)}", f"CREATE TABLE {OWN_TABLE} (", *lines, ");"])

    @property
    def hints(self) -> str:
        """Says where the question's names really occur, and shows the other tables that it names."""
        known = {field: name for name, field in self.names.items()}
        # A town may be where a trip begins or ends, and only the model can tell which is meant.
        twice = {
            one.at
            for one, it in permutations(self.link.filters, 2)
            if (one.at, one.field.column) == (it.at, it.field.column)
        }
        cells = [
            *self.link.named_cells,
            *(it for it in self.link.likely_cells if it.spelled and not it.field.column.codes),
        ]
        lines = [f"-- {literal(one.words)} is in {known[one.field]}" for one in cells if one.at not in twice]
        if (dated_by := self.link.dated_by) and len(periods := self.link.typed_periods) > 1:
            lines += [f"-- for {typed}, write {known[dated_by]} = {literal(typed)}" for typed in periods]
        return "\n".join([*(f"-- other table: {_outline(view)}" for view in self.related), *lines])

    @property
    def related(self) -> list[View]:
        """The view has what its rows refer to. It lacks the rows that refer to them, and those that none refers to."""
        link, own = self.link, self.link.view
        parents = own.tables[1:] if link.says(NEGATIONS - OTHERS) and not link.filters and not link.ranks else []
        related = (it for it in link.views.values() if it.table in parents or own.table in it.tables[1:])
        named = (it for it in related if it.table in link.mentions and link.mentions[it.table].table)
        return [it for it in named if max(link.mentions[it.table].table.values()) >= NAMED and not link.named_cells][:2]


def description(view: View) -> str:
    columns = [field for field in view.fields.values() if not field.join and not field.is_hidden]
    listed = [field.column.meaning or _as_words(field.column.name).replace("_", " ") for field in columns]
    more = ", …" * (len(listed) > _MOST_LISTED)
    return f"{_title(view.table)} ({', '.join(shorten(it, 40) for it in listed[:_MOST_LISTED])}{more})"


def example_of(field: Field) -> str:
    """Gives the cell that shows how a column of text is written, if it is worth showing."""
    table, column = field.table, field.column
    cells = table.values(column) if column.kind == "text" and table.has_few_values(column) else {}
    is_varied = len(cells) > _FEW_CATEGORIES or len(cells) == table.size or field.periods
    short = (cell for cell in cells if len(str(cell)) <= _EXAMPLE_CHARACTERS)
    return str(max(short, key=cells.__getitem__, default="")) if is_varied else ""


def _is_a_slip(written: str, name: str) -> bool:
    """Another figure makes another column."""
    same_figures = re.findall(r"\d+", written) == re.findall(r"\d+", name)
    return same_figures and len(name) > _SHORT_NAME and Levenshtein.distance(written, name) == 1


def _has_its_label(field: Field) -> bool:
    """Whether it is a code that another column spells out, as "Nature" beside "Libellé nature". Models add those up."""
    table, code = field.table, field.column
    own, variety = set(name_words(code.name)), table.variety[code.name]
    if code.kind == "date" or code.meaning or code.unit or not 2 < variety < table.size / 3:
        return False
    for label in (it for it in table.schema.values() if it.kind == "text" and it != code):
        words = set(name_words(label.name))
        if own < words or (own & words and code.role != "measure"):
            lengths = f"avg(length({code.sql}::VARCHAR)), avg(length({label.sql}))"
            found = table.recall(f"count(DISTINCT ({code.sql}, {label.sql})), {lengths}").rows[0]
            pairs, short, long = (float(cell or 0) for cell in found)
            if pairs < 1.25 * variety < 2.5 * table.variety[label.name] and 2 * short < long:
                return True
    return False


def _title(table: Table) -> str:
    name = " ".join(name_words(table.name))
    return f"{name}: {' '.join(table.about.split())}" if table.about else name


def _as_words(header: str) -> str:
    return sql_name(_WORD_BREAK.sub(" ", header), _NAME_WORDS)


def _outline(view: View) -> str:
    return f"{view.name}({', '.join([name for name, it in view.fields.items() if not it.join][:_MOST_LISTED])})"


def _column(name: str, field: Field) -> str:
    table, column = field.table, field.column
    kind = "NUMERIC" if field.is_number else "DATE" if field.is_date else "TEXT"
    unit = "hours" if column.is_duration else column.unit
    codes = ", ".join(f"{literal(cell)} = {meaning}" for cell, meaning in column.codes[:_MOST_CODES])
    kind = "BOOLEAN" if ticks_of(table, column) else kind
    example = f"like {literal(cell)}" if (cell := example_of(field)) and kind == "TEXT" and not codes else ""
    remarks = [column.meaning, unit if fold(unit) not in name.split("_") else "", codes, example]
    remark = " ".join("; ".join(filter(None, remarks)).split())
    return f"{name} {kind},{f' -- {remark}' if remark else ''}"
