"""Files with the same columns: next month's export replaces this month's, or adds to it. The user says which, once."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import lru_cache
from itertools import combinations, takewhile
from typing import Literal

from pydantic import Field

from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.tables.combining import added_up, age, as_ledger
from aiguillage.tables.corrections import Correction
from aiguillage.tables.notes.format import Notes
from aiguillage.tables.recipes import Recipe
from aiguillage.tables.table import GROUP_NAMES, Table, undated
from aiguillage.theme.strict_yaml import Strict, load_strict

RULES_FILE = "tables.yaml"
Use = Literal["newest", "all", "separate"]
USES: tuple[Use, ...] = ("newest", "all", "separate")
_ADDED = re.compile(rf"(?i)(?:{'|'.join(GROUP_NAMES.values())})(?:_\d)?")


def layout(columns: Iterable[str]) -> frozenset[str]:
    """What two files must share to be alike. A dBase header's type and a column added by the reader do not count."""
    names = (fold(re.sub(r",[CNDLFM](?:,\d+){0,2}$", "", name)) for name in columns)
    return frozenset(name for name in names if not _ADDED.fullmatch(name))


class Rule(Strict):
    columns: list[str] = Field(min_length=1)
    use: Use
    files: str = "*"
    """Narrows the rule, where unrelated files have these columns too."""
    also: list[list[str]] = []
    """The columns of its exports that have a few more or less."""

    def covers(self, table: Table) -> bool:
        return layout(table.schema) in map(layout, [self.columns, *self.also]) and self._takes(table)

    def nearly_covers(self, table: Table, names: Iterable[str]) -> bool:
        """`names` are those that its table and its files go by."""
        named = any(_same_name(table.name, name) for name in names)
        near = (_is_near(layout(table.schema), layout(one), named) for one in [self.columns, *self.also])
        return self.use != "separate" and self._takes(table) and any(near)

    def _takes(self, table: Table) -> bool:
        return fnmatch(fold(table.parts[0].file), fold(self.files))


class Rules(Strict):
    format: int = 1
    exports: dict[str, Rule] = {}
    layouts: tuple[Correction, ...] = ()
    tables: dict[str, Notes] = {}
    series: dict[str, Recipe] = {}


@dataclass(frozen=True)
class Family:
    """Tables with the same columns, or nearly. The newest is last."""

    tables: list[Table]
    use: Use | None = None
    """None while it waits for the user's word."""
    rule: str = ""
    """The rule that it follows. If it waits, the one that its tables nearly fit."""

    @property
    def name(self) -> str:
        """What their names share, less any date."""
        if self.rule or self._has_one_name:
            return self.rule or undated(self.tables[-1].name) or "export"
        letters = takewhile(lambda same: len(set(same)) == 1, zip(*(it.name for it in self.tables), strict=False))
        return undated("".join(same[0] for same in letters)).strip(" -.") or self.tables[-1].name

    @property
    def warning(self) -> str:
        names = ", ".join(f"'{table.name}'" for table in self.tables)
        if self.rule:
            return msg(
                "{names}: not counted in '{rule}', whose columns are nearly the same. Say whether they go together: "
                "on the Documents page, or with `aiguillage theme exports`.",
                names=names,
                rule=self.rule,
            )
        if len({layout(table.schema) for table in self.tables}) > 1:
            return msg(
                "{names} have nearly the same columns, and are read apart. Say whether the newest replaces the others "
                "or they add up: on the Documents page, or with `aiguillage theme exports`.",
                names=names,
            )
        return msg(
            "{names} have the same columns, and are read apart. Say whether the newest replaces the others or they add "
            "up: on the Documents page, or with `aiguillage theme exports`.",
            names=names,
        )

    @property
    def replaced(self) -> list[Table]:
        """Those that count for nothing, as there is a newer one."""
        return self.tables[:-1] if self.use == "newest" else []

    def as_one(self) -> Table | None:
        """None if they stay apart. With no rule, only the periods of one ledger go together."""
        if self.use == "newest" or (self.use == "all" and len(self.tables) == 1):
            return replace(self.tables[-1], name=self.name)
        if self.use or self.rule:
            return added_up(self.name, self.tables) if self.use == "all" else None
        layouts = {layout(table.schema) for table in self.tables}
        none_renamed = all(one <= other or other <= one for one, other in combinations(layouts, 2))
        a_file_each = len({table.parts[0].file for table in self.tables}) == len(self.tables)
        return as_ledger(self.name, self.tables) if self._has_one_name and none_renamed and a_file_each else None

    @property
    def _has_one_name(self) -> bool:
        return all(_same_name(table.name, self.tables[0].name) for table in self.tables)


@lru_cache(maxsize=16)
def parse_rules(text: str) -> Rules:
    return load_strict(Rules, text, RULES_FILE)


def families(tables: Sequence[Table], rules: Rules) -> list[Family]:
    """Each table is in one at most. Those that follow a rule come first."""
    found, free = [], list(tables)
    for name, rule in sorted(rules.exports.items(), key=lambda named: named[1].use == "separate"):
        if covered := list(filter(rule.covers, free)):
            found.append(Family(_oldest_first(covered), rule.use, name))
            free = [table for table in free if table not in covered]
    for name, rule in rules.exports.items():
        names = [name, *(table.name for table in tables if rule.covers(table))]
        near = [table for table in free if rule.nearly_covers(table, names)]
        # A file that has the rule's name, and is all there is, leaves nothing out.
        if near and [*names, *(table.name for table in near)] != [name, name]:
            found.append(Family(_oldest_first(near), rule=name))
            free = [table for table in free if table not in near]
    groups: list[list[Table]] = []
    for table in (table for table in free if len(table.schema) > 1):
        linked = [group for group in groups if any(_are_alike(table, other) for other in group)]
        groups = [*(it for it in groups if it not in linked), [*(other for it in linked for other in it), table]]
    return found + [Family(_oldest_first(group)) for group in groups if len(group) > 1]


def _oldest_first(tables: list[Table]) -> list[Table]:
    return sorted(tables, key=age) if len(tables) > 1 else tables


@lru_cache(maxsize=1024)
def _layout_of(table: Table) -> frozenset[str]:
    return layout(table.schema)


def _are_alike(table: Table, other: Table) -> bool:
    one, two = _layout_of(table), _layout_of(other)
    return one == two or (_same_name(table.name, other.name) and _is_near(one, two, named=True))


def _is_near(one: frozenset[str], other: frozenset[str], named: bool) -> bool:
    """Files of one name need only share most of their columns; others, nearly all."""
    shared = len(one & other)
    return shared > max(len(one), len(other), 2) / 2 if named else shared >= 3 * len(one ^ other)


def _same_name(one: str, other: str) -> bool:
    return fold(undated(one)) == fold(undated(other))
