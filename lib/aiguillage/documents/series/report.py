"""How a series stands, for its owner."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from aiguillage.documents.series.as_tables import as_tables, flagged_in, optional_fields
from aiguillage.documents.series.cells import Cell, Flag, Items
from aiguillage.documents.series.tabulation import Tabulation
from aiguillage.errors import TableError
from aiguillage.messages import msg
from aiguillage.system.files import write_atomically
from aiguillage.system.spreadsheets import as_csv, as_xlsx
from aiguillage.tables.table import Row

_WHY: dict[Flag, str] = {
    "absent": msg("The model found none."),
    "not_in_text": msg("The model's value is not in the document: {offered}"),
    "disputed": msg("The model's readings differ: {offered}"),
    "unclear": msg("It can be read in more than one way: {offered}"),
    "odd": msg("It is unlike the value in the other files: {offered}"),
}


def why_flagged(found: Cell | Items) -> str:
    return msg(_WHY[found.flag], offered=found.offered or "…")


@dataclass(frozen=True)
class SeriesReport:
    name: str
    tables: dict[str, list[Row]]
    """The rows of its table, and of one for each field that repeats."""
    unread: dict[str, str]
    """By file: why."""
    flagged: dict[str, dict[str, str]]
    """By file, then by field: why the cell is empty."""
    notes: list[str]

    @classmethod
    def of(cls, series: Tabulation) -> Self:
        tables, optional, rows = as_tables(series), optional_fields(series), [it for it in series.rows if it.counts]
        unread = {row.source: row.problem or msg("It is not read yet.") for row in rows if row.to_read}
        flagged = {
            row.source: {it.name: why_flagged(row.cells[it]) for it in flagged_in(row, optional)} for row in rows
        }
        flagged = {source: cells for source, cells in flagged.items() if cells}
        return cls(series.name, {it.name: it.rows for it in tables}, unread, flagged, tables[0].warnings)

    @property
    def rows(self) -> list[Row]:
        return self.tables[self.name]

    def export(self, path: str | Path) -> None:
        """Writes a workbook, with a sheet for each field that repeats; or the rows a file, as CSV."""
        path = Path(path)
        if path.suffix.lower() not in (".csv", ".xlsx"):
            raise TableError("Cannot export to {path}. End its name with .csv or .xlsx.", path=path)
        is_csv = path.suffix.lower() == ".csv"
        write_atomically(path, as_csv(self.rows).encode("utf-8-sig") if is_csv else as_xlsx(self.tables))

    def __str__(self) -> str:
        cells = [f"{source}, {name}: {why}" for source, own in self.flagged.items() for name, why in own.items()]
        counts = f"{len(self.rows) - len(self.unread)} of {len(self.rows)} files read, {len(cells)} cells to check."
        unread = (f"{source}: {why}" for source, why in self.unread.items())
        return "\n".join([f"{self.name}: {counts}", *unread, *cells, *self.notes])
