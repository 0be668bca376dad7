"""From a file to its grids, by what it really holds."""

import re
from pathlib import Path

from aiguillage.errors import TableError
from aiguillage.system.files import decode_text
from aiguillage.tables.grids import Grid
from aiguillage.tables.separated_text import read_text_grid, unclosed_quote
from aiguillage.tables.workbooks import read_workbook

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_FILE_BYTES = 250_000_000

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_grids(path: Path, source: str) -> list[Grid]:
    """One grid for a text file, one a visible sheet for a workbook. Every line must be readable."""
    grids = parse_grids(read_bytes(path, source), source)
    for grid in grids:
        if grid.unclosed:
            raise TableError(unclosed_quote(source, min(grid.unclosed)))
    return grids


def read_bytes(path: Path, source: str) -> bytes:
    if path.suffix.lower() not in TEXT_SUFFIXES + WORKBOOK_SUFFIXES:
        raise TableError(
            "{source} is not a table. Save it as CSV, TSV, XLSX or ODS, or move it to documents/.", source=source
        )
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TableError(
                "{source} is larger than {max_file_bytes} MB. Split it into several files.",
                source=source,
                max_file_bytes=MAX_FILE_BYTES // 10**6,
            )
        return path.read_bytes()
    except OSError as error:
        raise TableError(
            "Cannot read {source}: {strerror}. Check the file and its permissions.",
            source=source,
            strerror=error.strerror,
        ) from error


def parse_grids(data: bytes, source: str) -> list[Grid]:
    """The content decides: many exports named .xls are text, and some named .csv are workbooks."""
    if data.startswith(WORKBOOK_SIGNATURES):
        return read_workbook(data, source)
    text = decode_text(data)
    if not text.strip():
        raise TableError("{source} is empty. Export it again.", source=source)
    if re.match(r"\s*(<[?!]|<html|<table|%PDF)", text, re.IGNORECASE) or re.search("[\1-\10]", text[:2000]):
        raise TableError(
            "{source} holds neither separated text nor a workbook. Open it and save it as CSV or XLSX.", source=source
        )
    return [read_text_grid(text, source)]
