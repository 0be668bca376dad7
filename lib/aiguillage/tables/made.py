"""A table made from documents, on disk: a CSV file for people, and beside it the typed rows that are loaded."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from aiguillage.messages import from_json, with_ids
from aiguillage.system.files import write_atomically
from aiguillage.system.spreadsheets import as_csv
from aiguillage.tables.table import Column, Gaps, Row

if TYPE_CHECKING:
    from aiguillage.tables.staging import Stage, Stored


@dataclass(frozen=True)
class Made:
    name: str
    columns: Sequence[Column]
    rows: list[Row]
    gaps: Gaps
    warnings: list[str] = field(default_factory=list)

    def write(self, folder: Path) -> Path:
        """Leaves the file alone if nothing has changed, so that what was loaded from it still holds."""
        path = folder / f"{self.name}.csv"
        described = {"columns": list(map(asdict, self.columns)), "rows": self.rows, "gaps": self.gaps}
        typed = json.dumps(with_ids(described | {"warnings": self.warnings})).encode()
        with suppress(OSError):
            if typed_rows(path).read_bytes() == typed and path.stat().st_mtime >= typed_rows(path).stat().st_mtime:
                return path
        write_atomically(typed_rows(path), typed)
        write_atomically(path, as_csv(self.rows).encode("utf-8-sig", "replace"))
        return path


def typed_rows(path: Path) -> Path:
    """Hidden, so that it is no table of its own."""
    return path.with_name(f".{path.name}.made.json")


def load_made(stage: "Stage", data: bytes, source: str) -> "Stored":
    """Nothing is guessed: an invoice that is the sum of its neighbours is no total."""
    from aiguillage.tables.columns import Sheet

    made = from_json(data)
    schema, rows = {it["name"]: Column(**it | {"codes": ()}) for it in made["columns"]}, made["rows"]
    sheet = Sheet(source, schema, rows, list(range(2, len(rows) + 2)), made["warnings"], [], [0] * len(rows), [])
    return replace(stage.write(sheet), gaps=made["gaps"])
