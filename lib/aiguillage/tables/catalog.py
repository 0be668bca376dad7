"""The tables of a theme, by name. A file is loaded when first needed, and again when it changes."""

import os
import time
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from aiguillage.errors import AiguillageError, TableError, did_you_mean
from aiguillage.language.text import fold
from aiguillage.messages import msg, msg_join
from aiguillage.runs.scope import EVERYTHING, Scope
from aiguillage.tables.by_period import by_period
from aiguillage.tables.corrections import Correction, for_file
from aiguillage.tables.database import literal, quoted
from aiguillage.tables.exports import RULES_FILE, Family, Rules, families, parse_rules
from aiguillage.tables.notes.applying import keys_of, put_notes
from aiguillage.tables.series import Series, series_of
from aiguillage.tables.staging import Stored
from aiguillage.tables.store import stored_copy, tidy_up
from aiguillage.tables.table import FILE, Column, Part, Table, distinct_names, matching_names
from aiguillage.theme import Theme


@dataclass(frozen=True, eq=False)
class _File:
    tables: list[Table] = field(default_factory=list)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """Other names of a table: its sheet's, its file's."""
    problems: list[str] = field(default_factory=list)
    database: Path | None = None


@dataclass
class _Catalog:
    tables: dict[str, Table]
    aliases: dict[str, list[str]]
    problems: dict[str, list[str]]
    """By file."""
    families: list[Family] = field(default_factory=list)
    note_keys: dict[str, str] = field(default_factory=dict)
    stale: list[str] = field(default_factory=list)


class Tables:
    """Cheap to build, and always up to date with the theme's tables/ folder."""

    def __init__(self, theme: Theme, within: Scope = EVERYTHING) -> None:
        self.theme, self.within = theme, within

    def all(self) -> list[Table]:
        return list(self._catalog().tables.values())

    def names(self) -> list[str]:
        return list(self._catalog().tables)

    def get(self, name: str) -> Table:
        """A table by its name, its file's or its sheet's; case and accents do not matter."""
        catalog = self._catalog()
        found = matching_names(name, catalog.tables) or [
            table for table, also in catalog.aliases.items() if matching_names(name, also)
        ]
        if len(found) > 1:
            raise TableError(
                "'{name}' could mean the table {names}. Name one of them.", name=name, names=" or ".join(found)
            )
        if found:
            return catalog.tables[found[0]]
        for relative, problems in catalog.problems.items():
            if problems and fold(name).startswith(fold(_stem(relative))):
                raise TableError(msg_join(" ", problems))
        if self.within:
            raise TableError("No table is named '{name}' among the files that the question is limited to.", name=name)
        if not catalog.tables:
            raise TableError(
                "No table is named '{name}'. Put CSV files or workbooks in the theme's tables/ folder.", name=name
            )
        raise TableError("No table is named '{name}'. {hint}", name=name, hint=did_you_mean(name, catalog.tables))

    def families(self) -> list[Family]:
        """The files with the same columns that the user has yet to settle."""
        return [family for family in self._catalog().families if not family.use]

    def exports(self) -> list[Family]:
        """The files that follow a rule: the user's, or the one for the periods of a ledger."""
        return [family for family in self._catalog().families if family.use]

    def as_named(self, name: str) -> Table:
        """Like `get`, but a file's name means that file alone until the user has said that it is part of more."""
        table = self.get(name)
        unasked = (it for family in self.exports() if not family.rule for it in family.tables)
        own = (it for it in unasked if it.parts[0] in table.parts and matching_names(name, [it.name, it.parts[0].file]))
        return table if matching_names(name, [table.name]) else next(own, table)

    def notes_key(self, table: str) -> str | None:
        """The name under which tables.yaml has this table's notes."""
        return self._catalog().note_keys.get(table)

    def stale_notes(self) -> list[str]:
        """What the notes say of tables, columns and cells that are gone, and the measures that do not run."""
        return self._catalog().stale

    def unread_files(self) -> list[str]:
        """Those under tables/ of which a part or all could not be read."""
        return [file for file, problems in self._catalog().problems.items() if problems and file != RULES_FILE]

    def unreadable(self) -> list[str]:
        return [problem for problems in self._catalog().problems.values() for problem in problems]

    def problems(self) -> list[str]:
        """Files that cannot be read, and what is ambiguous in those that can."""
        problems = self.unreadable()
        for table in self.all():
            problems += table.warnings * (table.gaps is None) + [
                column.doubt for column in table.schema.values() if column.doubt
            ]
            problems += [doubt for part in table.parts for doubt in part.doubts]
        return list(dict.fromkeys(problems))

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
            if not column.doubt and not table.turned
        ]

    def _resolve(self, reference: str) -> tuple[Table, Column]:
        # The name of a table, like that of a column, may hold points of its own.
        faults = []
        for cut in [*(index for index, character in enumerate(reference) if character == "."), len(reference)][:8]:
            try:
                table = self.as_named(reference[:cut].strip())
                return table, table.column(reference[cut + 1 :].strip() or "value")
            except TableError as fault:
                faults.append(fault)
        raise faults[0]

    def _catalog(self) -> _Catalog:
        entries = sorted(self.theme.entries("tables").items())
        french = bool(entries) and self.theme.config.language == "fr"
        folder, files, taken = self.theme.state_dir / "tables", [], set()
        rules_text = self.theme.read(RULES_FILE) or ""
        corrections = _rules(rules_text)[0].layouts
        for relative, entry in entries:
            name = _stem(relative)
            if fold(name) in taken:
                name = relative.replace(".", "_")
            taken.add(fold(name))
            files.append((relative, _file(folder, entry, relative, name, for_file(corrections, relative), french)))
        _tidied(folder, tuple(file.database for _, file in files if file.database), int(time.time() / 60))
        files = [(at, it if self.within.has(f"tables/{at}") else _narrowed(it, self.within)) for at, it in files]
        return _assembled(tuple((at, it) for at, it in files if it is not _OUTSIDE), rules_text, french)


_OUTSIDE = _File()


@lru_cache(maxsize=64)
def _narrowed(file: _File, within: Scope) -> _File:
    """Of a table made from documents, keeps the rows of those that are within the scope."""
    table = next(iter(file.tables), None)
    gaps = {source: it for source, it in ((table and table.gaps) or {}).items() if within.has_document(source)}
    if not (table and gaps):
        return _OUTSIDE
    size = sum(rows for source, rows in table.values(table.schema[FILE]).items() if source in gaps)
    part = table.parts[0]._replace(counted=f"{quoted(FILE)} IN ({', '.join(map(literal, gaps))})", size=size)
    # Its warnings name other files.
    return replace(file, tables=[replace(table, parts=(part,), gaps=gaps, warnings=[])])


@lru_cache(maxsize=16)
def _tidied(folder: Path, in_use: tuple[Path, ...], minute: int) -> None:
    tidy_up(folder, in_use)


def _rules(text: str) -> tuple[Rules, list[str]]:
    try:
        return parse_rules(text), []
    except AiguillageError as error:
        return parse_rules(""), [str(error)]


def _stem(relative: str) -> str:
    return relative.removesuffix(PurePosixPath(relative).suffix)


@lru_cache(maxsize=32)
def _distinct_values(table: Table, column: Column) -> tuple[str, ...]:
    spellings: dict[str, str] = {}
    for cell in map(str, table.values(column)):
        spellings.setdefault(fold(cell), cell)
    return tuple(spellings.values())


def _file(
    folder: Path, entry: os.DirEntry[str], relative: str, name: str, said: tuple[Correction, ...], french: bool
) -> _File:
    try:
        status = entry.stat()
        version = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
        given = (folder, Path(entry.path), relative, name, version, said, french)
        if (database := _named(*given).database) and not database.exists():  # another process found it unused
            _named.cache_clear()
        return _named(*given)
    except OSError as error:
        return _faulty(
            msg(
                "Cannot read tables/{relative}: {strerror}. Restore or remove it.",
                relative=relative,
                strerror=error.strerror,
            )
        )
    except TableError as error:
        return _faulty(str(error))


@lru_cache(maxsize=64)
def _faulty(problem: str) -> _File:
    return _File(problems=[problem])


@lru_cache(maxsize=512)
def _named(
    folder: Path,
    path: Path,
    relative: str,
    name: str,
    version: tuple[int, ...],
    said: tuple[Correction, ...],
    french: bool,
) -> _File:
    copy = stored_copy(folder, path, relative, version, said, french=french)
    file = _File(problems=copy.problems, database=copy.database)
    # Beside sheets of notes, the one real table still takes the file's name.
    main = [it for it in copy.tables if len(it.columns) > 1 and it.size] or copy.tables
    sheets = Counter(it.sheet for it in copy.tables)
    sizes = Counter[str]()
    for it in copy.tables:
        sizes[it.sheet] += it.size
    # And so does a long table beside a small legend or summary, which its sheet's name finds too.
    main = [it for it in main if sheets[it.sheet] == 1 or it.size * 6 >= sizes[it.sheet]] or main
    titles = distinct_names(_title(it) if sheets[it.sheet] > 1 else it.sheet or name for it in copy.tables)
    for stored, title in zip(copy.tables, titles, strict=True):
        is_alone = [it for it in main if it.sheet == stored.sheet] == [stored] and len(main) > 1
        full_name = f"{name}_{stored.sheet if is_alone else title}"
        own_name = name if main == [stored] and not file.problems else full_name
        part = Part(
            relative,
            version[0] / 1e9,
            copy.database,
            stored.stored_as,
            stored.size,
            (*stored.empty_columns,),
            f"{stored.title} {stored.sheet}".strip(),
            stored.balances,
            (*stored.doubts,),
            stored.has_hidden_rows,
        )
        schema = {column.name: column for column in stored.columns}
        file.tables.append(Table(own_name, stored.source, schema, (part,), stored.warnings, gaps=stored.gaps))
        by_file = [name, relative, PurePosixPath(name).name] if stored in main and not file.problems else []
        is_its_sheet = stored.sheet and (stored in main or sheets[stored.sheet] == 1)
        by_sheet = [stored.sheet, f"{name}_{stored.sheet}"] if is_its_sheet else []
        file.aliases[own_name] = [*by_file, *by_sheet, *([title, f"{name}_{title}"] * (sheets[stored.sheet] > 1))]
    return file


def _title(table: Stored) -> str:
    return table.title or " ".join(column.name for column in table.columns[:2])


@lru_cache(maxsize=16)
def _assembled(files: tuple[tuple[str, _File], ...], rules_text: str, french: bool) -> _Catalog:
    tables = {table.name: table for _, file in files for table in file.tables}
    aliases = {name: also for _, file in files for name, also in file.aliases.items()}
    problems = {relative: file.problems for relative, file in files}
    rules, problems[RULES_FILE] = _rules(rules_text)
    catalog = _Catalog(tables, aliases, problems)
    for family in families([table for table in tables.values() if table.gaps is None], rules):
        _combine(catalog, family)
    turned = [one for table in tables.values() if (one := by_period(table, french=french))]
    tables |= {table.name: table for table in turned if not matching_names(table.name, tables)}
    catalog.note_keys |= keys_of(tables, aliases, catalog.families, rules.tables)
    catalog.stale += put_notes(tables, catalog.note_keys, rules.tables)
    for family in (family for family in catalog.families if not family.use):
        family.tables[:] = [tables[table.name] for table in family.tables]
    return catalog


def _combine(catalog: _Catalog, family: Family) -> None:
    tables, names = catalog.tables, [table.name for table in family.tables]
    whole = family.as_one()
    if whole and matching_names(whole.name, tables.keys() - names):
        if family.rule:
            clash = msg(
                "{rules_file}: another table is already named '{name}'. Choose another name.",
                rules_file=RULES_FILE,
                name=whole.name,
            )
            catalog.problems[RULES_FILE] = [clash]
    elif whole:
        # A plan that names one of the files follows the table.
        also = [other for name in names for other in (tables.pop(name).name, *catalog.aliases.pop(name))]
        tables[whole.name], catalog.aliases[whole.name] = whole, also
        family = replace(family, use=family.use or "all")
    if not family.use:
        for name in tables.keys() & {*names, family.rule}:
            tables[name] = replace(tables[name], warnings=[*tables[name].warnings, family.warning])
    catalog.families.append(family)
