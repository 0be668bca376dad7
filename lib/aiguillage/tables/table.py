"""A stored table: its named, typed columns, and where its rows are."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import compress, pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.text import fold, shorten
from aiguillage.messages import msg
from aiguillage.tables.database import FLAGS, LINE, ROW, Cell, Result, fetch, quoted
from aiguillage.tables.dates import is_iso, read_date
from aiguillage.tables.durations import as_duration, read_duration
from aiguillage.tables.remembered import remembered

Row = dict[str, Cell]
Gaps = Mapping[str, Sequence[str]]
"""Of a table made from documents, for each of them: the columns in which it has no sure value."""
FILE = "file"
UNREAD, SOME_ROWS = "#unread", "#rows"
"""Among those columns: nothing of the file is read; some of its rows may be missing."""

LONG_NAME = 40
FEW_VALUES = 5000
"""Up to so many distinct values of a column are kept in memory."""
BY_PERIOD = "_periods"
GROUP_NAMES = {True: "Groupe", False: "Group"}
"""In French or not: the column that is added for labels that stand above their rows."""
HIDDEN, UNCOUNTED, FIRST_DOUBT = 1, 2, 4
"""A stored row's flags. Each doubt has a bit, on the rows that it counts or leaves out otherwise than the table."""
COUNTED = f"{quoted(FLAGS)} & {UNCOUNTED} = 0"
_UNIT = re.compile(r"uom|unite?s?(?:_(?:of|de)_\w+)?")
_MONTH = rf"(?<![^\W\d_])(?:{'|'.join(MONTHS)}|[qt](?=[1-4]))(?![^\W\d_])"
_DATE_IN_NAME = re.compile(rf"(?i)(?:[\W_]*(?:(?<=[\W_])(?:au|du|at|to)[\W_]+)?(?:\d+|{_MONTH}))+[\W_]*")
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
    has_typed_cells: bool = False
    """Some cells show otherwise than their value: "sur devis" among numbers, a month among dates."""
    is_duration: bool = False
    """Its numbers are hours."""
    meaning: str = ""
    """In the owner's words."""
    codes: tuple[tuple[str, str], ...] = ()
    """Cells, each with what the owner says it stands for."""

    @property
    def sql(self) -> str:
        return quoted(self.name)

    @property
    def typed_sql(self) -> str:
        """The stored column that holds those cells as they show."""
        return quoted(f"#{self.name}#") if self.has_typed_cells else "NULL::VARCHAR"

    def shown(self, figure: Cell) -> Cell:
        return as_duration(figure) if self.is_duration and isinstance(figure, int | float) else figure

    def left_out(self, missing: int, rows: int) -> str:
        return msg(
            "{missing} of {rows} rows have no {kind} in '{text}': left out.",
            missing=missing,
            rows=rows,
            kind=self.kind,
            text=shorten(self.name, LONG_NAME),
        )


class Part(NamedTuple):
    """One file's share of a table."""

    file: str
    """Its path under tables/."""
    saved: float
    database: Path
    stored_as: str
    size: int
    empty_columns: tuple[str, ...] = ()
    title: str = ""
    """What the sheet calls the table, and the sheet's own name."""
    balances: str = ""
    doubts: tuple[str, ...] = ()
    has_hidden_rows: bool = False
    counted: str = COUNTED
    """Which of the stored rows are the table's."""


@dataclass(frozen=True, eq=False)
class Table:
    """Shared between threads by the cache: never change its rows."""

    name: str
    source: str
    """Its file, and its sheet, for messages."""
    schema: dict[str, Column]
    parts: tuple[Part, ...]
    warnings: list[str] = field(default_factory=list)
    turned: str = ""
    """Of a table by period: the query that gives its rows from those of `laid_out`, which has a column a period."""
    combined_unasked: str = ""
    """Why its files are read as one, when nobody said so."""
    about: str = ""
    """In the owner's words: what it lists, and what one row is."""
    usually: dict[str, tuple[Cell, ...]] = field(default_factory=dict)
    """By column: the cells that count, unless the question says otherwise."""
    named_measures: dict[str, str] = field(default_factory=dict)
    """By name: an SQL expression on its view."""
    year_starts: int = 4
    """The month in which a financial year begins."""
    shown: dict[str, bool] = field(default_factory=dict)
    """By column: true if the owner described it, false if they hid it."""
    gaps: Gaps | None = None
    _values: dict[str, dict[Cell, int]] = field(default_factory=dict, init=False, repr=False)

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    @property
    def remarks(self) -> list[str]:
        """What every result must say: the faults of its files, and the balances that are not among its rows."""
        others = [self.combined_unasked, *(part.balances for part in self.parts)]
        return [*self._coverage, *self.warnings, *filter(None, others)]

    @property
    def _coverage(self) -> list[str]:
        if self.gaps is None:
            return []
        unread = [source for source, gaps in self.gaps.items() if UNREAD in gaps]
        flagged = [source for source, gaps in self.gaps.items() if gaps and UNREAD not in gaps]
        return [
            msg("Files read: {count} of {total}.", count=len(self.gaps) - len(unread), total=len(self.gaps)),
            *([msg("Not read: {files}.", files=some_of(unread))] if unread else []),
            *([msg("With cells to check: {files}.", files=some_of(flagged, 4))] if flagged else []),
        ]

    @cached_property
    def hidden(self) -> frozenset[str]:
        """The columns that the model is not shown. Queries still reach them."""
        return frozenset(name for name in self.schema if not self.shown.get(name, name not in self.needless))

    @cached_property
    def needless(self) -> frozenset[str]:
        """The columns that are empty, constant, or the same as an earlier one. A constant amount still adds up."""
        tests = []
        for column in self.schema.values():
            cell = f"hash({column.sql}, {column.typed_sql})"
            idle = f"count({column.sql}) + count({column.typed_sql}) = 0"
            amount = f"max(abs({column.sql})) > 0" if column.role == "measure" and not column.doubt else "false"
            idle += f" OR (count(*) > 1 AND min({cell}) = max({cell}) AND NOT coalesce({amount}, false))"
            tests.append(f"if({idle}, NULL, sum(hash(hash({cell}, {quoted(ROW)}))))")
        prints = self.recall(", ".join(tests)).rows[0] if self.size else []
        repeated = (it is None or (self.size > 1 and it in prints[:at]) for at, it in enumerate(prints))
        needless = frozenset(compress(self.schema, repeated))
        return needless if len(needless) < len(self.schema) else frozenset()

    @cached_property
    def other_readings(self) -> list[tuple[str, "Table"]]:
        """Each doubt on its layout, with the table as it would be if the doubt were settled the other way."""
        readings = []
        for part in self.parts:
            for at, doubt in enumerate(part.doubts):
                other = part._replace(counted=f"({COUNTED}) = ({quoted(FLAGS)} & {FIRST_DOUBT << at} = 0)")
                readings.append((doubt, replace(self, parts=tuple(other if it is part else it for it in self.parts))))
        return readings

    @cached_property
    def without_hidden_rows(self) -> "Table | None":
        parts = tuple(part._replace(counted=f"{quoted(FLAGS)} & {HIDDEN | UNCOUNTED} = 0") for part in self.parts)
        return replace(self, parts=parts) if any(part.has_hidden_rows for part in parts) else None

    @cached_property
    def rows(self) -> list[Row]:
        """All of them, in memory. A query on a large table is better put to `select`."""
        return self.select(self.schema.values())

    @cached_property
    def lines(self) -> list[int]:
        """Where each row is in the file."""
        return [int(line or 0) for (line,) in self.fetch(quoted(LINE), f"ORDER BY {quoted(ROW)}").rows]

    def fetch(self, what: str, rest: str = "", most: int | None = None) -> Result:
        return fetch([self], f"SELECT {what} FROM {quoted(self.name)} {rest}", most)

    def recall(self, what: str, rest: str = "") -> Result:
        """Like `fetch`, for what does not depend on the question."""
        key = (what, rest, self.parts, self.turned)
        return remembered(self.parts[-1].database, self.parts[-1].file, key, lambda: self.fetch(what, rest))

    def select(
        self, columns: Iterable[Column], where: str = "true", order: Iterable[str] = (), most: int | None = None
    ) -> list[Row]:
        """Rows as they show in the file, and in its order when `order` does not tell."""
        shown = list(columns)
        what = ", ".join(f"{column.sql}, {column.typed_sql}" for column in shown)
        limit = f"LIMIT {most}" if most else ""
        run = self.recall if where == "true" and not order else self.fetch
        found = run(what, f"WHERE {where} ORDER BY {', '.join([*order, quoted(ROW)])} {limit}").rows
        return [{it.name: row[2 * at + 1] or row[2 * at] for at, it in enumerate(shown)} for row in found]

    @cached_property
    def variety(self) -> dict[str, int]:
        """How many distinct values each column has; on a large table, roughly."""
        count = "count(DISTINCT {})" if self.size <= 20 * FEW_VALUES else "approx_count_distinct({})"
        counts = self.recall(", ".join(count.format(column.sql) for column in self.schema.values())).rows[0]
        return {name: int(count or 0) for name, count in zip(self.schema, counts, strict=True)}

    @cached_property
    def unit_columns(self) -> dict[Column, Column]:
        """By column: the next one, if it gives the unit of each of its figures."""
        return {
            column: following
            for column, following in pairwise(self.schema.values())
            if following.kind == "text" and _UNIT.fullmatch("_".join(name_words(following.name)))
        }

    def values(self, column: Column) -> dict[Cell, int]:
        """The distinct cells of a column in the order of the file, each with its number of rows."""
        if column.name not in self._values:
            order = f"GROUP BY ALL ORDER BY min({quoted(ROW)})"
            found = self.recall(f"{column.sql}, {column.typed_sql}, count(*)", order).rows
            cells = ((typed or value, int(rows or 0)) for value, typed, rows in found)
            self._values[column.name] = {cell: rows for cell, rows in cells if cell is not None}
        return self._values[column.name]

    def samples(self, column: Column, most: int = 6) -> str:
        """Its commonest cells, to show a person what it holds."""
        if self.has_few_values(column):
            cells = [cell for cell, _ in Counter(self.values(column)).most_common(most + 1)]
        else:
            cells = [row[column.name] for row in self.select([column], f"{column.sql} IS NOT NULL", most=most + 1)]
        return " · ".join([shorten(str(cell), LONG_NAME) for cell in cells[:most]] + ["…"] * (len(cells) > most))

    def is_turned(self, other: "Table") -> bool:
        """Whether it is the other one by period."""
        return bool(self.turned) and self.name == other.name + BY_PERIOD

    def has_few_values(self, column: Column) -> bool:
        return self.size <= FEW_VALUES or self.variety[column.name] <= FEW_VALUES

    def combined(self, selects: list[str]) -> str:
        """One query for all its parts. A column that one of them leaves empty takes the others' type."""
        blanked = (
            select.replace("REPLACE (", f"REPLACE ({''.join(f'NULL AS {quoted(it)}, ' for it in part.empty_columns)}")
            for select, part in zip(selects, self.parts, strict=True)
        )
        rows = " UNION ALL BY NAME ".join(blanked) if len(selects) > 1 else selects[0]
        return f"WITH laid_out AS ({rows}) {self.turned}" if self.turned else rows

    @property
    def columns(self) -> list[str]:
        return list(self.schema)

    @property
    def measures(self) -> list[Column]:
        return [column for column in self.schema.values() if column.role == "measure"]

    def column(self, name: str) -> Column:
        """The column that `name` means: case, accents and separators aside, or by words that only it has."""
        found = matching_names(name, self.schema)
        if not found and (date := read_date(name)) and date.day_first:  # "February 2026" heads 2026-02-01
            found = [known for known in self.schema if str((read_date(known) or [""])[0]).startswith(date.day_first)]
        if not found and (words := set(name_words(name))):
            found = [known for known in self.schema if words <= set(name_words(known))]
        if not found and fold(name) in _ANY_VALUE:
            found = [column.name for column in self.measures]
        if len(found) > 1:
            raise TableError(
                "In table '{name}', '{name1}' could mean {names}. Name one of them.",
                name=self.name,
                name1=name,
                names=" or ".join(found),
            )
        if not found:
            raise TableError(
                "Table '{name}' has no column '{name1}'. {hint}",
                name=self.name,
                name1=name,
                hint=did_you_mean(name, self.schema, 40),
            )
        return self.schema[found[0]]

    def short_name(self, name: str) -> str:
        """The first words of a very long name, as many as `column` needs to find it."""
        if len(name) <= LONG_NAME:
            return name
        others = [set(name_words(other)) for other in self.schema if other != name]
        words = name.split()
        beginnings = (" ".join(words[:count]) for count in range(1, len(words)))
        return next((start for start in beginnings if not any(set(name_words(start)) <= it for it in others)), name)

    def check_computable(self, column: Column, where: str = "true") -> None:
        """A cell that may hide a number or a date, such as "environ 12", stops a computation on its rows."""
        if column.doubt:
            raise TableError(column.doubt)
        if column.has_typed_cells:
            hiding = f"WHERE ({where}) AND {column.sql} IS NULL AND {column.typed_sql} ~ '.*[0-9].*' ORDER BY 1"
            for line, cell in self.fetch(f"{quoted(LINE)}, {column.typed_sql}", hiding, 1).rows:
                raise TableError(
                    "{source}, line {lines}: '{cell}' in column '{name}' is not a {kind}. Correct that cell, or leave "
                    "it empty.",
                    source=self.source,
                    lines=line,
                    cell=cell,
                    name=column.name,
                    kind=column.kind,
                )

    def computable(self, column: Column, positions: Iterable[int]) -> list[int]:
        """Those rows that hold a value in `column`."""
        cells = {position: self.rows[position][column.name] for position in positions}
        usable = [at for at, cell in cells.items() if cell is not None and is_value(column, cell)]
        others = [str(at + 1) for at, cell in cells.items() if cell is not None and not is_value(column, cell)]
        self.check_computable(column, f"{quoted(ROW)} IN ({', '.join(others or ['0'])})")
        return usable


def some_of(files: Sequence[str], most: int = 8) -> str:
    return ", ".join(files[:most]) + (f", … (+{len(files) - most})" if len(files) > most else "")


def is_value(column: Column, cell: Cell) -> bool:
    """Whether the cell is of its column's kind, and not left as typed."""
    if column.is_duration:
        return read_duration(cell) is not None
    return column.kind == "text" or not isinstance(cell, str) or (column.kind == "date" and is_iso(cell))


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """The words of a name: "Prix HT (€)", "prix_ht" and "prixHT" all give prix, ht."""
    return tuple(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-zé]{2})(?=[A-Z])", " ", name))))


@lru_cache(maxsize=4096)
def undated(name: str) -> str:
    """A file's name less what changes from one export to the next: "ventes_mars_2026 (2)" gives "ventes"."""
    return _DATE_IN_NAME.sub("_", name).strip("_")


def distinct_names(names: Iterable[str]) -> list[str]:
    chosen: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        base = candidate = " ".join(name.split()) or f"column_{position}"
        copies = 1
        while candidate.casefold() in chosen:
            copies += 1
            candidate = f"{base}_{copies}"
        chosen[candidate.casefold()] = candidate
    return list(chosen.values())


def matching_names(name: str, known: Iterable[str]) -> list[str]:
    """The known names that are `name`: exactly, else but for case and accents, else but for separators too."""
    names = list(known)
    for form in (str, fold, lambda text: "".join(name_words(text)) or text):
        if same := [other for other in names if form(other) == form(name)]:
            return same
    return []
