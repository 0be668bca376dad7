"""Rows written for a spreadsheet, where text stays text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """With no cell that a spreadsheet would run as a formula."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    output = io.StringIO()
    # Every text is quoted: a spreadsheet that splits on ";" would otherwise start a cell in the middle of one.
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    lines: list[list[Any]] = [columns, *([row.get(column) for column in columns] for row in rows)]
    for cells in lines:
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[-=+@]", cell) else cell for cell in cells
        )
    return output.getvalue()


def as_xlsx(sheets: Mapping[str, Sequence[Mapping[str, Any]]]) -> bytes:
    """Gives a workbook of these sheets, with no formula or link. An ISO day becomes a date."""
    from xlsxwriter import Workbook

    with Workbook(output := io.BytesIO(), {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            title = re.sub(r"[][:*?/\\']", " ", name)[-31:]
            sheet = book.add_worksheet(None if book.get_worksheet_by_name(title) else title)
            sheet.add_write_handler(str, _write_text)
            sheet.write_row(0, 0, list(rows[0]) if rows else [], book.add_format({"bold": True}))
            for at, row in enumerate(rows, 1):
                sheet.write_row(at, 0, list(row.values()))
            sheet.autofit()
    return output.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    with suppress(ValueError):
        if re.fullmatch(r"(19|20)\d\d-\d\d-\d\d", text):
            return sheet.write_datetime(row, column, date.fromisoformat(text))
    return sheet.write_string(row, column, text, *style)
