"""Rows written for a spreadsheet, where text stays text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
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
