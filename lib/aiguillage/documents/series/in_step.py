"""Keeps the tables that are made from documents in step with their files, with no model."""

import hashlib
from contextlib import suppress
from typing import TYPE_CHECKING

from aiguillage.errors import ThemeError
from aiguillage.system.files import ensure_dir, storing, write_atomically
from aiguillage.theme import Theme

if TYPE_CHECKING:
    from aiguillage.tables.recipes import Recipe

# Raised when the tables are written otherwise, so that they are made again.
_VERSION = 1


def keep_in_step(theme: Theme) -> None:
    """A new or changed file becomes an unread row, so that no total leaves it out unsaid."""
    folder, stamp_file = theme.made_tables / "tables", theme.made_tables / "stamp"
    if "series" not in (theme.read("tables.yaml") or "") and not stamp_file.exists():
        return  # before any import, for which a sum would wait
    from filelock import FileLock

    stamp = _stamp(theme)
    with suppress(OSError):
        if stamp_file.read_text("ascii") == stamp:
            return
    from aiguillage.documents.series.as_tables import as_tables
    from aiguillage.documents.series.tabulation import WAITING, Tabulation
    from aiguillage.tables.made import typed_rows

    with storing(folder), FileLock(ensure_dir(theme.made_tables) / "making.lock"):
        every = [Tabulation(theme, name, recipe) for name, recipe in recipes_of(theme).items()]
        written = [made.write(folder) for series in every for made in as_tables(series)]
        for gone in set(folder.rglob("*.csv")).difference(written):
            gone.unlink()
            typed_rows(gone).unlink(missing_ok=True)
        is_waiting = any(row.problem == WAITING for series in every for row in series.rows)
        write_atomically(stamp_file, "" if is_waiting else stamp)


def recipes_of(theme: Theme) -> "dict[str, Recipe]":
    from aiguillage.tables.exports import RULES_FILE, parse_rules

    with suppress(ThemeError):  # the catalogue reports a faulty file
        return parse_rules(theme.read(RULES_FILE) or "").series
    return {}


def _stamp(theme: Theme) -> str:
    from aiguillage.documents.freshness import SHARE_SECONDS
    from aiguillage.documents.ingestion import scan
    from aiguillage.documents.series.readings import Readings

    if not (recipes := recipes_of(theme)):
        return "none"
    files = [
        (source, file.signature)
        for source, file in sorted(scan(theme, SHARE_SECONDS).files.items())
        if source.lower().endswith((".eml", ".msg")) or any(recipe.takes(source) for recipe in recipes.values())
    ]
    said = {name: recipe.model_dump() for name, recipe in recipes.items()}
    state = (_VERSION, said, theme.config.documents, files, Readings(theme).revision)
    return hashlib.sha256(ascii(state).encode()).hexdigest()
