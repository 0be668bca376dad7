"""Files with the same columns: next month's export replaces this month's, or adds to it. The user says which, once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Literal

from pydantic import Field

from aiguillage.errors import AiguillageError, did_you_mean
from aiguillage.language.dates import periods_in
from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.tables.corrections import Correction
from aiguillage.tables.notes.format import Notes
from aiguillage.tables.table import GROUP_NAMES, Column, Table, undated
from aiguillage.theme import Theme
from aiguillage.theme.strict_yaml import Strict, load_strict

RULES_FILE = "tables.yaml"
Use = Literal["newest", "all", "separate"]
USES: tuple[Use, ...] = ("newest", "all", "separate")
_ADDED = re.compile(rf"(?i)(?:{'|'.join(GROUP_NAMES.values())})(?:_\d)?")


def _plain_name(name: str) -> str:
    """A dBase header's type is no part of it."""
    return fold(re.sub(r",[CNDLFM](?:,\d+){0,2}$", "", name))


class Rule(Strict):
    columns: list[str] = Field(min_length=1)
    use: Use
    files: str = "*"
    """Narrows the rule, where unrelated files have these columns too."""

    def covers(self, table: Table) -> bool:
        same = all(map(_ADDED.fullmatch, set(map(_plain_name, self.columns)) ^ set(map(_plain_name, table.schema))))
        return same and fnmatch(fold(table.parts[0].file), fold(self.files))


class Rules(Strict):
    format: int = 1
    exports: dict[str, Rule] = {}
    layouts: tuple[Correction, ...] = ()
    tables: dict[str, Notes] = {}


@dataclass(frozen=True)
class Family:
    """Tables with the same columns, of which the user has said nothing yet. The newest is last."""

    tables: list[Table]

    @property
    def name(self) -> str:
        """What their names share, less any date."""
        if self._is_one_name:
            return undated(self.tables[-1].name) or "export"
        letters = takewhile(lambda same: len(set(same)) == 1, zip(*(it.name for it in self.tables), strict=False))
        shared = "".join(same[0] for same in letters)
        return re.sub(r"[\W\d_]+(?:(?:au|du|at|to)[\W\d_]*)?$", "", shared) or self.tables[-1].name

    @property
    def _is_one_name(self) -> bool:
        return len({fold(undated(table.name)) for table in self.tables}) == 1

    def as_ledger(self) -> Table | None:
        """One table, if its files are plainly successive periods of one ledger, and not states of one list."""
        if not self._is_one_name or len({table.parts[0].file for table in self.tables}) < len(self.tables):
            return None
        dated = (column for column in self.tables[-1].schema.values() if column.kind == "date")
        if not (spans := next(filter(None, (_successive(self.tables, column) for column in dated)), None)):
            return None
        whole = as_one(self.name, self.tables, "all")
        if any(it.doubt != self.tables[-1].schema[it.name].doubt for it in whole.schema.values()):
            return None
        if any(_is_shared_key(column, whole, self.tables) for column in whole.schema.values()):
            return None
        periods = ", ".join(f"{first} – {last}" for first, last in spans)
        said = msg(
            "The files of '{name}' are added up, as their dates follow one another: {periods}.",
            name=self.name,
            periods=periods,
        )
        return replace(whole, combined_unasked=said)

    @property
    def warning(self) -> str:
        names = ", ".join(f"'{table.name}'" for table in self.tables)
        return msg(
            "{names} have the same columns, and are read apart. Say whether the newest replaces the others or they add "
            "up: on the Documents page, or with `aiguillage theme exports`.",
            names=names,
        )


@lru_cache(maxsize=16)
def parse_rules(text: str) -> Rules:
    return load_strict(Rules, text, RULES_FILE)


def settle(theme: Theme, family: Family, use: Use, name: str | None = None) -> None:
    """Record the user's word on a family, for these files and for those to come."""
    from aiguillage.theme.yaml_editing import as_yaml, editable

    if use not in USES:
        raise AiguillageError("'{use}' is no way to use exports. {hint}", use=use, hint=did_you_mean(use, USES))
    text, name = theme.read(RULES_FILE), (name or "").strip() or family.name
    if name in parse_rules(text or "").exports:
        raise AiguillageError(
            "{rules_file} already has a table named '{name}'. Choose another name.", rules_file=RULES_FILE, name=name
        )
    data = editable(text or "") or {}
    data.setdefault("exports", {})[name] = {"use": use, "columns": family.tables[-1].columns}
    theme.save(RULES_FILE, as_yaml(data), note=f"exports of {name}", expected=text)


def families(tables: Sequence[Table], rules: Rules) -> list[Family]:
    alike: dict[frozenset[str], list[Table]] = {}
    for table in tables:
        if len(table.schema) > 1 and not any(rule.covers(table) for rule in rules.exports.values()):
            alike.setdefault(frozenset(map(fold, table.schema)), []).append(table)
    return [Family(sorted(members, key=_age)) for members in alike.values() if len(members) > 1]


def as_one(name: str, members: Sequence[Table], use: Use) -> Table:
    *earlier, newest = sorted(members, key=_age) if len(members) > 1 else members
    if use == "newest" or not earlier:
        return replace(newest, name=name)
    schema = {}
    for column in newest.schema.values():
        alike = [
            other
            for table in (newest, *earlier)
            for other in table.schema.values()
            if fold(other.name) == fold(column.name) and other.name not in table.parts[0].empty_columns
        ] or [column]
        doubt = next((other.doubt for other in alike if other.doubt), "")
        if (
            len({(other.kind, other.is_duration, other.name.lower()) for other in alike}) > 1
            or len({it.unit for it in alike} - {""}) > 1
        ):
            doubt = msg(
                "Column '{name}' differs in type, unit or spelling between the files of '{name1}'. Align them.",
                name=column.name,
                name1=name,
            )
        typed = any(other.has_typed_cells for other in alike)
        schema[column.name] = replace(alike[0], name=column.name, doubt=doubt, has_typed_cells=typed)
    tables = [*earlier, newest]
    whole = Table(
        name,
        ", ".join(table.source for table in tables),
        schema,
        tuple(part for table in tables for part in table.parts),
        [warning for table in tables for warning in table.warnings],
    )
    if twice := sum(map(_distinct_rows, tables)) - _distinct_rows(whole):
        whole.warnings.append(
            msg(
                "{twice} rows of '{name}' are in several of its files, and count each time. If each export holds the "
                "earlier ones, write 'use: newest' in {rules_file}.",
                twice=twice,
                name=name,
                rules_file=RULES_FILE,
            )
        )
    return whole


def _successive(tables: Sequence[Table], column: Column) -> list[tuple[str, str]] | None:
    """The first and last day of each table, if each has several and no two overlap."""
    spans = []
    for table in tables:
        if (own := table.column(column.name)).kind != "date" or own.doubt:
            return None
        first, last = table.recall(f"min({own.sql}), max({own.sql})").rows[0]
        spans.append((str(first)[:10], str(last)[:10]))
    days = [day for span in sorted(spans) for day in span]
    return sorted(spans) if all(day < following for day, following in pairwise(days)) else None


def _is_shared_key(column: Column, whole: Table, tables: Sequence[Table]) -> bool:
    """Whether it tells the rows of each file apart, and names the same thing in two of them."""
    if column.kind != "text" and column.role != "identifier":
        return False
    if any(table.variety[table.column(column.name).name] < table.size * 0.7 for table in tables):  # a rough count
        return False
    counts = f"count({column.sql}) - count(DISTINCT {column.sql})"
    *within, across = (table.recall(counts).rows[0][0] for table in (*tables, whole))
    return bool(across) and not any(within)


def _distinct_rows(table: Table) -> int:
    cells = ", ".join(column.sql for column in table.schema.values())
    return int(table.recall(f"count(DISTINCT hash({cells}))").rows[0][0] or 0)


def _age(table: Table) -> tuple[str, str, float]:
    """By the last date in its rows, then in its name, then by when it was saved."""
    dated = next((column for column in table.schema.values() if column.kind == "date"), None)
    last = table.fetch(f"max({dated.sql})").rows[0][0] if dated else None
    return str(last or ""), max(periods_in(table.name.replace("_", " ")), default=""), table.parts[0].saved
