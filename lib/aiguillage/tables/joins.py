"""Finds the keys between tables, and gives each table as one view with those that it refers to already joined."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from aiguillage.language.periods import Period, financial_year
from aiguillage.language.text import fold
from aiguillage.tables.conditions import has_spelling_variants, one_of
from aiguillage.tables.database import ROW, Cell, quoted
from aiguillage.tables.table import Column, Table, name_words
from aiguillage.tables.wording import LINKS, column_words

ORDER_FIELD = "row_order"
_KEY_WORDS = frozenset({"id", "uid", "code", "no", "n", "num", "numero", "ref", "reference", "number", "key"})
_SAMPLE = 60
_LEAST_FOUND = 0.8
_MOST_JOINS = 8
_MOST_YEARS = 150
_NAME_WORDS = 5


@dataclass(frozen=True)
class Join:
    role: str
    """What the joined table is to a row: supplier, source_airport."""
    table: Table
    key: Column
    by: "Field"


@dataclass(frozen=True)
class Field:
    name: str
    """A plain SQL name."""
    table: Table
    column: Column
    join: Join | None = None
    label: str = ""

    @property
    def is_number(self) -> bool:
        return self.column.kind == "number" and not self.column.doubt

    @property
    def is_date(self) -> bool:
        return self.column.kind == "date" and not self.column.doubt

    @property
    def is_timed(self) -> bool:
        return self.is_date or self.column.role == "year" or bool(self.periods)

    @property
    def periods(self) -> dict[Cell, Period]:
        """In a column of financial years, the span of each cell."""
        return _financial_years(self.table, self.column)

    @property
    def is_hidden(self) -> bool:
        return self.column.name in self.table.hidden

    @property
    def owner(self) -> str:
        return quoted(f"#{self.join.role}") if self.join else "t"

    @property
    def joins(self) -> list[Join]:
        return [*self.join.by.joins, self.join] if self.join else []


@dataclass(frozen=True, eq=False)
class View:
    name: str
    table: Table
    others: tuple[Table, ...]

    @cached_property
    def fields(self) -> dict[str, Field]:
        fields: dict[str, Field] = {}

        def add(table: Table, join: Join | None) -> list[Field]:
            added = []
            for column in (column for column in table.schema.values() if not join or column != join.key):
                own = sql_name(column.name)
                name = _in_role(own, join.role) if join else own
                name = f"{name}_name" if join and name == join.by.name else name
                twice = join and sum(other.table is table for other in joins) > 1
                label = f"{column.name} ({join.by.column.name})" if join and twice else column.name
                added.append(Field(_free(name, [*fields, ORDER_FIELD]), table, column, join, label))
                fields[added[-1].name] = added[-1]
            return added

        joins: list[Join] = []
        reached = add(self.table, None)
        for _ in range(2):
            new: list[Join] = []
            for field in reached:
                passed = [self.table, *(join.table for join in field.joins)]
                if len(joins) < _MOST_JOINS and (target := _referred(field, self.others, passed)):
                    role = _free(_role(field, target[0]), [join.role for join in joins])
                    new.append(Join(role, *target, field))
                    joins.append(new[-1])
            reached = [field for join in new for field in add(join.table, join)]
        return fields

    @property
    def tables(self) -> list[Table]:
        return list(dict.fromkeys(field.table for field in self.fields.values()))

    def sql(self, names: Collection[str], where: str = "") -> str:
        """The view, with only these of its fields and the joins that they need."""
        fields = [field for name, field in self.fields.items() if name in names]
        selected = [f"t.{quoted(ROW)} AS {ORDER_FIELD}"]
        for field in fields:
            column, value = field.column, f"{field.owner}.{field.column.sql}"
            if column.doubt and column.has_typed_cells:
                value = f"{field.owner}.{column.typed_sql}"
            elif column.has_typed_cells:
                selected.append(f"{field.owner}.{column.typed_sql} AS {quoted(f'#{field.name}#')}")
            elif has_spelling_variants(field.table, column):
                value += " COLLATE nocase.noaccent"
            selected.append(f"{value} AS {field.name}")
        lines = [f"SELECT {', '.join(selected)}", f"FROM main.{quoted(self.table.name)} AS t"]
        for join in dict.fromkeys(join for field in fields for join in field.joins):
            alias = quoted(f"#{join.role}")
            sides = [f"{alias}.{join.key.sql}", f"{join.by.owner}.{join.by.column.sql}"]
            if join.key.kind != join.by.column.kind:
                sides = [f"TRY_CAST({side} AS DOUBLE)" for side in sides]
            elif has_spelling_variants(join.by.table, join.by.column) or join.key.kind == "text":
                sides = [f"lower({side})" for side in sides]
            lines.append(f"LEFT JOIN main.{quoted(join.table.name)} AS {alias} ON {' = '.join(sides)}")
        return "\n  ".join([*lines, *([f"WHERE {where}"] if where else [])])


@lru_cache(maxsize=16)
def views_of(tables: tuple[Table, ...]) -> dict[str, View]:
    """By the name of its table."""
    views: dict[str, View] = {}
    for table in tables:
        own = re.search(r"sheet '(.*)'$", table.source) if table.name.count("_") else None
        words = [word for word in name_words(own[1] if own and own[1] in table.name else table.name) if word.isalpha()]
        words = words[:-1] if len(words) > 1 and words[-1] in LINKS else words
        name = _free(sql_name(" ".join(words) or "data"), [view.name for view in views.values()])
        # Of two exports that the user has yet to settle, neither refers to the other.
        others = tuple(other for other in tables if other.columns != table.columns)
        views[table.name] = View(name, table, others)
    return views


def sql_name(name: str, most_words: int = _NAME_WORDS) -> str:
    words = [word for word in name_words(name.replace("%", " pct ")) if word.isascii()]
    plain = "_".join(words[:most_words]) or "value"
    return f"{plain}_" if plain in _keywords() else f"c_{plain}" if plain[0].isdigit() else plain


@lru_cache(maxsize=4096)
def _financial_years(table: Table, column: Column) -> dict[Cell, Period]:
    cells = table.values(column) if column.kind == "text" and table.variety[column.name] <= _MOST_YEARS else ()
    spans = {cell: financial_year(str(cell), table.year_starts) for cell in cells if len(str(cell)) < 12}
    found = {cell: span for cell, span in spans.items() if span}
    return found if len(found) == len(cells) else {}


@lru_cache(maxsize=1)
def _keywords() -> frozenset[str]:
    from aiguillage.tables.database import fetch

    reserved = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"
    return frozenset(str(word) for (word,) in fetch([], reserved).rows)


def _in_role(name: str, role: str) -> str:
    last = role.rpartition("_")[2]
    return name if name.startswith(role) else f"{role}_{name.removeprefix(f'{last}_')}"


def _free(name: str, taken: Collection[str]) -> str:
    return next(free for free in (name, *(f"{name}_{copy}" for copy in range(2, len(taken) + 3))) if free not in taken)


def _role(field: Field, target: Table) -> str:
    words = [word for word in name_words(field.column.name) if word not in _KEY_WORDS] or name_words(target.name)[-1:]
    return sql_name(" ".join(words[-3:]))


def _referred(field: Field, tables: tuple[Table, ...], passed: list[Table]) -> tuple[Table, Column] | None:
    """The table that has one row for nearly each value of this column. Of several, the one whose name says so."""
    column = field.column
    if column.kind == "date" or column.doubt or column.role == "year" or column.unit:
        return None
    sample = _sample(field.table, column)
    if not sample or not all(isinstance(cell, str | int) for cell in sample):
        return None
    fitting, cells = [], _comparables(sample)
    for table in (table for table in tables if table not in passed):
        for key in _keys(table):
            if table.has_few_values(key) and cells.isdisjoint(_known(table, key)):
                continue
            named = _names_agree(column, table, key)
            if _may_refer(field, sample, key, named) and (found := _share_found(sample, table, key)) >= _LEAST_FOUND:
                fitting.append(((named, found, table.parts[-1].saved), table, key))
    return max(fitting, key=lambda fit: fit[0])[1:] if fitting else None


@lru_cache(maxsize=4096)
def _sample(table: Table, column: Column) -> list[object]:
    if table.has_few_values(column):
        return list(islice(table.values(column), _SAMPLE))
    return [cell for (cell,) in table.recall(column.sql, f"WHERE {column.sql} IS NOT NULL LIMIT {_SAMPLE}").rows]


@lru_cache(maxsize=512)
def _keys(table: Table) -> list[Column]:
    """The columns that tell rows apart."""

    def candidates() -> Iterator[Column]:
        for position, column in enumerate(table.schema.values()):
            numbered = column.role == "identifier" or (column.role == "measure" and position == 0)
            if (column.kind == "text" or numbered) and not column.doubt and table.variety[column.name] > table.size / 2:
                yield column

    tests = {it: f"(count(DISTINCT lower({it.sql}::VARCHAR)) = count({it.sql}))::INT" for it in candidates()}
    unique = table.recall(", ".join(tests.values())).rows[0] if tests and len(table.schema) > 1 else ()
    return [column for column, is_unique in zip(tests, unique, strict=False) if is_unique]


def _names_agree(column: Column, table: Table, key: Column) -> bool:
    own, theirs = (set(column_words(name)) - _KEY_WORDS for name in (column.name, f"{table.name} {key.name}"))
    return any(min(len(a), len(b)) > 2 and (a.startswith(b) or b.startswith(a)) for a in own for b in theirs)


def _may_refer(field: Field, sample: list[object], key: Column, named: bool) -> bool:
    """Small whole numbers are found in any list of identifiers, so they need a name that agrees."""
    if field.column.kind == "text" and key.kind == "text":
        return named or len(sample) > 1
    is_sparse = len(sample) > 4 and all(str(cell).isdigit() and int(str(cell)) > 100 for cell in sample)
    return named or (is_sparse and field.column.role == "identifier")


def _share_found(sample: list[object], table: Table, key: Column) -> float:
    if table.has_few_values(key):
        return len(_comparables(sample) & _known(table, key)) / len(_comparables(sample))
    among = one_of(f"{key.sql}::VARCHAR", [str(cell) for cell in sample])
    return int(table.fetch("count(*)", f"WHERE {among}").rows[0][0] or 0) / len(set(sample))


@lru_cache(maxsize=4096)
def _known(table: Table, key: Column) -> set[str]:
    return _comparables(table.values(key))


def _comparables(cells: Collection[object]) -> set[str]:
    return {fold(str(cell)) for cell in cells}
