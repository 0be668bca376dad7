"""From a workbook to one grid a visible sheet."""

import io
import re
import zipfile
from datetime import datetime, time, timedelta
from typing import Any

from aiguillage.errors import TableError
from aiguillage.tables.cell_looks import SheetLooks, cell_looks, shown
from aiguillage.tables.dates import from_moment
from aiguillage.tables.durations import as_duration
from aiguillage.tables.grids import Grid, Line, RawCell, clean_cell
from aiguillage.tables.numbers import read_number

MAX_UNPACKED_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000
_YEAR = r"(?:19|20)\d\d(?:\.0)?"


def read_workbook(data: bytes, source: str) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        _check_size(data, source)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            looks = cell_looks(data)
            return [
                _read_sheet(workbook.get_sheet_by_name(sheet.name), source, looks.get(sheet.name, SheetLooks()))
                for sheet in workbook.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
            ]
    except (CalamineError, zipfile.BadZipFile, OSError, SyntaxError, KeyError, ValueError) as error:
        if isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in data:
            raise TableError("{source} is protected by a password. Save a copy without one.", source=source) from error
        raise TableError(
            "{source} is damaged or is not a workbook ({error}). Save it again as XLSX.", source=source, error=error
        ) from error


def _check_size(data: bytes, source: str) -> None:
    """calamine holds a sheet's whole rectangle in memory, so one stray cell far away would exhaust it."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TableError(
                "{source} unpacks to more than {max_unpacked_bytes} MB. Split it.",
                source=source,
                max_unpacked_bytes=MAX_UNPACKED_BYTES // 10**6,
            )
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
                    "{source} has a sheet that reaches {decode}{height}, more than {max_sheet_cells} cells. Delete the "
                    "stray cells, or split it.",
                    source=source,
                    decode=last.decode(),
                    height=height,
                    max_sheet_cells=f"{MAX_SHEET_CELLS:,}",
                )


def _read_sheet(sheet: Any, source: str, looks: SheetLooks) -> Grid:
    # Empty rows are left out at once: a stray cell may lie a million of them down.
    found, margin = enumerate(sheet.iter_rows() if sheet.start else ()), [""] * (sheet.start or (0, 0))[1]
    rows, indents = {}, {}
    for top, row in (each for each in found if each[1].count("") < len(each[1])):
        rows[top] = list(map(_from_workbook, margin + row))
        for left, cell in enumerate(row[:3], len(margin)):
            if isinstance(cell, str) and cell[:1].isspace():
                indents[top + 1, left] = len(cell) - len(cell.lstrip())
    for (top, left), look in looks.cells.items():
        row = rows.get(top, [])
        if (cell := shown(row[left] if left < len(row) else "", look)) != "":
            row += [""] * (left + 1 - len(row))
            row[left], rows[top] = cell, row
    areas = sheet.merged_cell_ranges or ()
    for (top, left), (bottom, right) in areas:
        value = next(iter(rows.get(top, [])[left:]), "")
        # Words merged across are a title or a group's name, which the layout tells by their standing alone.
        is_amount = bool(read_number(value)) and top > min(rows, default=0) and not re.fullmatch(_YEAR, str(value))
        for row in (rows[number] for number in range(top, bottom + 1) if number in rows):
            for column in range(left, min(right + 1 if is_amount else left + 1, len(row))):
                row[column] = value
    merged = tuple((range(top + 1, bottom + 2), range(left, right + 1)) for (top, left), (bottom, right) in areas)
    lines = [Line(top + 1, rows[top]) for top in sorted(rows)]
    return Grid(
        f"{source}, sheet '{sheet.name}'",
        lines,
        sheet.name,
        merged=merged,
        hidden=frozenset(top + 1 for top in looks.hidden if top in rows),
        indents=indents | {(top + 1, left): indent for (top, left), indent in looks.indents.items()},
        sums=frozenset((top + 1, left) for top, left in looks.sums),
    )


def _from_workbook(cell: object) -> RawCell:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        # Spreadsheets show 15 digits; beyond them lies the noise of their formulas.
        return float(f"{cell:.15g}") if abs(cell) < float("inf") else ""
    if isinstance(cell, timedelta):
        return as_duration(cell / timedelta(hours=1))
    if isinstance(cell, time):
        return cell.isoformat("seconds").removesuffix(":00")
    return from_moment(cell) if isinstance(cell, datetime) else clean_cell(str(cell))
