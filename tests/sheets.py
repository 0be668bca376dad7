"""Small sheets, and the tables that are read in them."""

import io

import openpyxl

from aiguillage.tables.columns import build_table
from aiguillage.tables.layout import find_layout
from aiguillage.tables.regions import tables_in
from aiguillage.tables.table_files import parse_grids


def csv(rows):
    return rows.replace(" / ", "\n") + "\n"


def xlsx(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def read(content):
    """Each table of the file, without the store."""
    grids = parse_grids(csv(content).encode() if isinstance(content, str) else content, "t")
    return [build_table(it, find_layout(it), french=False) for grid in grids for it in tables_in(grid)]
