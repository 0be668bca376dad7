"""Where an uploaded file goes: a spreadsheet to the tables, the rest to the documents."""

from dataclasses import dataclass, field
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from aiguillage.documents.base import KnowledgeBase
from aiguillage.errors import AiguillageError, TableError
from aiguillage.language.text import fold
from aiguillage.messages import msg, msg_join
from aiguillage.tables import Tables
from aiguillage.theme import Theme

_SPREADSHEETS = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@dataclass
class Intake:
    """Files are named by their path in the theme."""

    stored: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)


def take_in(knowledge: KnowledgeBase, uploads: list[tuple[str, bytes]]) -> Intake:
    """A file that cannot be read never replaces another."""
    intake, theme = Intake(), knowledge.theme
    before = set(theme.bin.entries())
    for given, content in uploads:
        name = PurePath(given).name
        file = f"{'tables' if _is_spreadsheet(name) else 'documents'}/{name}"
        try:
            if file in intake.stored:
                raise AiguillageError("Another of these files has the same name. Rename one, and add it again.")
            if _is_spreadsheet(name):
                _add_table(knowledge, name, content, spared=intake.stored)
            else:
                knowledge.add_file(name, content)
            intake.stored.append(file)
        except AiguillageError as error:
            intake.refused[name] = str(error)
    intake.replaced = [entry.file for entry in theme.bin.entries() if entry not in before]
    return intake


def _add_table(knowledge: KnowledgeBase, name: str, content: bytes, spared: list[str]) -> None:
    """Its twins, in another format or among the documents, would go on answering with the old figures."""
    theme = knowledge.theme
    _check_table(name, content)
    for part in ("tables", "documents"):
        for other in theme.entries(part):
            is_twin = _is_spreadsheet(other) and fold(other.rpartition(".")[0]) == fold(name.rpartition(".")[0])
            if is_twin and f"{part}/{other}" not in (f"tables/{name}", *spared):
                knowledge.remove(other) if part == "documents" else theme.remove(f"tables/{other}")
    theme.add_file(f"tables/{name}", content)


def _check_table(name: str, content: bytes) -> None:
    with TemporaryDirectory() as scratch:
        trial = Theme("trial", Path(scratch, "trial"), Path(scratch))
        trial.add_file(f"tables/{name}", content)
        tables = Tables(trial)
        if not any(table.size for table in tables.all()):
            raise TableError(
                msg_join(" ", tables.problems()) or msg("It has no row under its headings. Export it again.")
            )


def _is_spreadsheet(name: str) -> bool:
    return name.lower().endswith(_SPREADSHEETS)
