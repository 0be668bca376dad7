"""The tables of a theme, by name. A file is parsed once a process, and again when it changes."""

import os
import threading
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.text import fold
from aiguillage.tables.columns import build_table
from aiguillage.tables.layout import find_layout
from aiguillage.tables.series import Series, series_of
from aiguillage.tables.table import Column, Table, matching_names
from aiguillage.tables.table_files import read_grids
from aiguillage.theme import Theme


@dataclass(frozen=True)
class _File:
    tables: list[Table] = field(default_factory=list)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """Other names of a table: its sheet's, its file's."""
    problems: list[str] = field(default_factory=list)


_parsed: dict[tuple[str, str], tuple[object, _File]] = {}
_parsing = threading.Lock()


class Tables:
    """Cheap to build, and always up to date with the theme's tables/ folder."""

    def __init__(self, theme: Theme) -> None:
        self.theme = theme

    def all(self) -> list[Table]:
        return [table for file in self._files().values() for table in file.tables]

    def names(self) -> list[str]:
        return [table.name for table in self.all()]

    def get(self, name: str) -> Table:
        """A table by its name, its file's or its sheet's; case and accents do not matter."""
        files = self._files()
        tables = {table.name: table for file in files.values() for table in file.tables}
        found = matching_names(name, tables) or [
            table for file in files.values() for table, also in file.aliases.items() if matching_names(name, also)
        ]
        if len(found) > 1:
            raise TableError(f"'{name}' could mean the table {' or '.join(found)}. Name one of them.")
        if found:
            return tables[found[0]]
        for relative, file in files.items():
            if file.problems and fold(name).startswith(fold(_stem(relative))):
                raise TableError(" ".join(file.problems))
        if not tables:
            raise TableError(f"No table is named '{name}'. Put CSV files or workbooks in the theme's tables/ folder.")
        raise TableError(f"No table is named '{name}'. {did_you_mean(name, tables)}")

    def problems(self) -> list[str]:
        """Files that cannot be read, and what is ambiguous in those that can."""
        problems = []
        for file in self._files().values():
            problems += file.problems
            for table in file.tables:
                problems += table.warnings + [column.doubt for column in table.schema.values() if column.doubt]
        return problems

    def values(self, reference: str) -> list[str]:
        """The distinct values of "table.column", as text, each in its first spelling."""
        return list(_distinct_values(*self._resolve(reference)))

    def series(self, reference: str) -> Series:
        """The numbers of "table.column", oldest first. "table" is enough when it has one column of measures."""
        return series_of(*self._resolve(reference))

    def series_references(self) -> list[str]:
        return [
            f"{table.name}.{table.short_name(column.name)}"
            for table in self.all()
            for column in table.measures
            if not column.doubt
        ]

    def _resolve(self, reference: str) -> tuple[Table, Column]:
        # The name of a table, like that of a column, may hold points of its own.
        faults = []
        for cut in [*(index for index, character in enumerate(reference) if character == "."), len(reference)][:8]:
            try:
                table = self.get(reference[:cut].strip())
                return table, table.column(reference[cut + 1 :].strip() or "value")
            except TableError as fault:
                faults.append(fault)
        raise faults[0]

    def _files(self) -> dict[str, _File]:
        entries = sorted(self.theme.entries("tables").items())
        french = bool(entries) and self.theme.config.language == "fr"
        files, taken = {}, set()
        for relative, entry in entries:
            name = _stem(relative)
            if fold(name) in taken:
                name = relative.replace(".", "_")
            taken.add(fold(name))
            files[relative] = _load(entry, relative, name, french)
        return files


def _stem(relative: str) -> str:
    return relative.removesuffix(PurePosixPath(relative).suffix)


@lru_cache(maxsize=32)
def _distinct_values(table: Table, column: Column) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for row in table.rows:
        if row[column.name] is not None:
            spellings.setdefault(fold(str(row[column.name])), str(row[column.name]))
    return tuple(spellings.values())


def _load(entry: os.DirEntry[str], relative: str, name: str, french: bool) -> _File:
    try:
        status = entry.stat()
    except OSError as error:
        return _File(problems=[f"Cannot read tables/{relative}: {error.strerror}. Restore or remove it."])
    version = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, french)
    key = (entry.path, name)
    if key not in _parsed or _parsed[key][0] != version:
        with _parsing:
            if key not in _parsed or _parsed[key][0] != version:
                _parsed[key] = version, _parse(Path(entry.path), relative, name, french)
    return _parsed[key][1]


def _parse(path: Path, relative: str, name: str, french: bool) -> _File:
    file, sheets = _File(), {}
    try:
        grids = read_grids(path, f"tables/{relative}")
    except TableError as error:
        return _File(problems=[str(error)])
    for grid in grids:
        try:
            if layout := find_layout(grid):
                sheets[grid.sheet] = build_table(grid, layout, french=french)
        except TableError as error:
            file.problems.append(str(error))
    if not sheets and not file.problems:
        file.problems.append(f"tables/{relative} is empty. Export it again.")
    # Beside sheets of notes, the one real table still takes the file's name.
    main = [sheet for sheet, table in sheets.items() if len(table.schema) > 1 and table.rows] or list(sheets)
    for sheet, table in sheets.items():
        full_name = f"{name}_{sheet}"
        own_name = name if main == [sheet] and not file.problems else full_name
        file.tables.append(replace(table, name=own_name))
        by_file = [name, relative, PurePosixPath(name).name] if sheet in main and not file.problems else []
        file.aliases[own_name] = [*by_file, *([sheet, full_name] if sheet else [])]
    return file
