"""From a workbook to one grid a visible sheet."""

import io
import re
import zipfile
from datetime import datetime
from typing import Any

from aiguillage.errors import TableError
from aiguillage.tables.dates import from_moment
from aiguillage.tables.grids import Grid, Line, RawCell, clean_cell

MAX_UNPACKED_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000


def read_workbook(data: bytes, source: str) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_size(data, source)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            return [
                _read_sheet(workbook.get_sheet_by_name(sheet.name), source)
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            raise TableError(f"{source} is protected by a password. Save a copy without one.") from error
        raise TableError(f"{source} is damaged or is not a workbook ({error}). Save it again as XLSX.") from error


def _check_size(data: bytes, source: str) -> None:
    """calamine holds a sheet's whole rectangle in memory, so one stray cell far away would exhaust it."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TableError(f"{source} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            letters, height = {b"A"}, 0
            for cell in re.finditer(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', archive.read(name)):
                letters.add(cell[1])
                height = max(height, int(cell[2]))
            last = max(letters, key=lambda column: (len(column), column))
            width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last)))
            if width * height > MAX_SHEET_CELLS:
                raise TableError(
                    f"{source} has a sheet that reaches {last.decode()}{height}, more than {MAX_SHEET_CELLS:,} cells. "
                    "Delete the stray cells, or split it."
                )


def _read_sheet(sheet: Any, source: str) -> Grid:
    rows = [[_from_workbook(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A label merged down several rows belongs to each of them. A merged number does not: it would be counted twice.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and isinstance(rows[top][left], str):
                row[left] = rows[top][left]
    return Grid(f"{source}, sheet '{sheet.name}'", [Line(*line) for line in enumerate(rows, 1)], sheet.name)


def _from_workbook(cell: object) -> RawCell:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        # Spreadsheets show 15 digits; beyond them lies the noise of their formulas.
        return float(f"{cell:.15g}") if abs(cell) < float("inf") else ""
    return from_moment(cell) if isinstance(cell, datetime) else clean_cell(str(cell))
