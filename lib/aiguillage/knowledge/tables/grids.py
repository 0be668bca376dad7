"""From a file to grids of cells, before anything is known about headers or types."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, NamedTuple

from aiguillage.errors import TableError
from aiguillage.files import decode_text
from aiguillage.knowledge.tables.dates import from_moment
from aiguillage.knowledge.tables.numbers import read_number

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_FILE_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000

RawCell = str | float
"""A workbook's numbers stay numbers: they have no decimal mark to guess."""

# Rarest in ordinary text first: a file with decimal commas has a comma on every line too.
_SEPARATORS = ("\t", ";", ",", "|")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(0\d+)""")


class Line(NamedTuple):
    number: int
    cells: list[RawCell]


@dataclass(frozen=True)
class Grid:
    source: str
    lines: list[Line]
    sheet: str = ""
    separator: str = ""


def read_grids(path: Path, source: str) -> list[Grid]:
    """One grid for a text file, one a visible sheet for a workbook."""
    if path.suffix.lower() not in TEXT_SUFFIXES + WORKBOOK_SUFFIXES:
        raise TableError(f"{source} is not a table. Save it as CSV, TSV, XLSX or ODS, or move it to documents/.")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TableError(f"{source} is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into several files.")
        data = path.read_bytes()
    except OSError as error:
        raise TableError(f"Cannot read {source}: {error.strerror}. Check the file and its permissions.") from error
    return parse_grids(data, source)


def parse_grids(data: bytes, source: str) -> list[Grid]:
    """The content decides: many exports named .xls are text, and some named .csv are workbooks."""
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _read_workbook(data, source)
    text = decode_text(data)
    if not text.strip():
        raise TableError(f"{source} is empty. Export it again.")
    if re.match(r"\s*(<[?!]|<html|<table|%PDF)", text, re.IGNORECASE) or re.search("[\1-\10]", text[:2000]):
        raise TableError(f"{source} holds neither separated text nor a workbook. Open it and save it as CSV or XLSX.")
    return [read_text_grid(text, source)]


def read_text_grid(text: str, source: str) -> Grid:
    text = re.sub(r"(?m)^```\w*$", "", _INVISIBLE.sub("", text))
    if declared := re.match(r'"?sep=(.)"?.*', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text)
    try:
        lines = list(_split(text, separator, strict=True))
    except csv.Error:
        # A stray quote inside a line is harmless. One that is never closed swallows the rows after it.
        lines = []
        try:
            for line in _split(text, separator, strict=False):
                if any("\n" in str(cell) for cell in line.cells):
                    raise csv.Error
                lines.append(line)
        except csv.Error:
            place = f"{source}, line {lines[-1].number + 1 if lines else 1}"
            raise TableError(f'{place}: a quote (") opens a cell and is not closed. Close or remove it.') from None
    # A spreadsheet that opened the file with the wrong separator saves each whole line as one quoted cell.
    if not separator and all(line.startswith('"') for line in text.split("\n") if line):
        inner = "\n".join(str(cell) for line in lines for cell in line.cells or [""])
        if (found := _find_separator(inner)) and found in inner.partition("\n")[0]:
            return read_text_grid(inner, source)
    return Grid(source, [Line(number, [_clean(cell) for cell in cells]) for number, cells in lines], "", separator)


def _split(text: str, separator: str, *, strict: bool) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=separator or "\x1f", skipinitialspace=True, strict=strict)
    start = 1
    for cells in reader:
        yield Line(start, list(cells))
        start = reader.line_num + 1


def _find_separator(text: str) -> str:
    """The separator, or "" for a single column. csv.Sniffer is misled by title rows and decimal commas."""
    sample = [line for line in text[:100_000].split("\n")[:200] if line.strip() and not line.startswith("# ")]
    below_titles = list(dropwhile(lambda line: not re.search("[,;\t|]", line), sample))
    if len(below_titles) < len(sample) and all(read_number(line.strip()) for line in below_titles):
        return ""
    widths = {
        separator: [len(line.cells) for line in islice(_split("\n".join(sample), separator, strict=False), 100)]
        for separator in _SEPARATORS
    }
    regular = (separator for separator, counts in widths.items() if len(set(counts)) == 1 and counts[0] > 1)
    usual = (separator for separator, counts in widths.items() if 2 * counts.count(1) < len(counts))
    under_titles = (separator for separator, counts in widths.items() if len(counts) > 2 and min(counts[-2:]) > 1)
    return next(regular, None) or next(usual, None) or next(under_titles, "")


def _clean(cell: RawCell) -> RawCell:
    if not isinstance(cell, str):
        return cell
    text = cell.strip() if cell.isascii() else unicodedata.normalize("NFC", re.sub("[\xa0\u202f]", " ", cell)).strip()
    if text.startswith(("=", "'")) and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        return kept[1] or kept[2] or ""
    return text


def _read_workbook(data: bytes, source: str) -> list[Grid]:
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
    return from_moment(cell) if isinstance(cell, datetime) else _clean(str(cell))
