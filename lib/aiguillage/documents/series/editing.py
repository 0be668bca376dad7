"""Writes a series in tables.yaml: its files and fields, and the owner's corrections."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.series.in_step import keep_in_step
from aiguillage.documents.series.tabulation import Row, Tabulation
from aiguillage.documents.series.typing_in import as_written, typed_in
from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.text import fold
from aiguillage.tables import Tables
from aiguillage.tables.exports import RULES_FILE, parse_rules
from aiguillage.tables.recipes import ANY_FIELD, Field, Recipe, fields_in
from aiguillage.tables.table import matching_names
from aiguillage.theme import Theme
from aiguillage.theme.yaml_editing import as_yaml, editable

Files = Sequence[str | os.PathLike[str]] | str | os.PathLike[str]
_NAME = re.compile(r"\w[\w '’&+-]{0,59}")


def saved(theme: Theme, name: str) -> Tabulation:
    recipes = parse_rules(theme.read(RULES_FILE) or "").series
    for known in matching_names(name, recipes):
        return Tabulation(theme, known, recipes[known])
    raise TableError(
        "No table named '{name}' is made from documents. To make one, give its files and fields. {hint}",
        name=name,
        hint=did_you_mean(name, recipes),
    )


def drafted(theme: Theme, name: str, files: Files | None, fields: Mapping[str, Any] | None) -> Tabulation:
    """Gives the series as it would be, and saves nothing. What is not given stays as it was."""
    if not (isinstance(name, str) and _NAME.fullmatch(name := name.strip())):
        raise TableError("A table cannot be named '{name}'. Use up to 60 letters, digits and spaces.", name=name)
    is_known = matching_names(name, parse_rules(theme.read(RULES_FILE) or "").series)
    before = saved(theme, name) if is_known or files is None or fields is None else None
    given = before.recipe.model_dump() if before else {}
    given |= {} if files is None else {"files": places_of(theme, files)}
    given |= {} if fields is None else {"fields": fields}
    name, wanted = before.name if before else name, fields_in(given["fields"])
    keep_in_step(theme)
    own = _table_names(name, before.recipe.wanted) if before else []
    taken = [table.name for table in Tables(theme).all() if table.gaps is None or table.name not in own]
    for clash in (other for new in _table_names(name, wanted) for other in matching_names(new, taken)):
        raise TableError("Another table is already named '{name}'. Choose another name.", name=clash)
    return Tabulation(theme, name, Recipe.model_validate(given))


def _table_names(name: str, fields: Sequence[Field]) -> list[str]:
    return [name, *(f"{name}_{field.name}" for field in fields if field.parts)]


def places_of(theme: Theme, files: Files) -> list[str]:
    """Gives each folder, file or pattern as it is under documents/. One that takes no document is refused."""
    given = [files] if isinstance(files, str | os.PathLike) else files
    if not (given and isinstance(given, Sequence) and all(isinstance(it, str | os.PathLike) for it in given)):
        raise TableError("Give the files as a folder, a pattern such as 'INV-*.pdf', or a list of those.")
    sources = [file.source for file in knowledge_base(theme).files()]
    known = {*sources, *(source[: slash.end()] for source in sources for slash in re.finditer("/", source))}
    spelt, places = {fold(one.rstrip("/")): one for one in known}, []
    for written in (os.fspath(one).strip().replace("\\", "/") for one in given):
        name = written.removeprefix(f"{theme.folder.as_posix()}/").removeprefix("./").rstrip("/")
        inside = "*" if name in ("documents", ".") else name.removeprefix("documents/")
        place = name if name in known else spelt.get(fold(name)) or spelt.get(fold(inside)) or inside
        if not any(map(Recipe(files=(place,), fields=ANY_FIELD).takes, sources)):
            raise TableError("No document is in '{name}'. {hint}", name=written, hint=did_you_mean(inside, known))
        places.append(place)
    return places


def save(series: Tabulation) -> None:
    def change(entry: dict[str, Any]) -> None:
        fields = {name: dict(it) if isinstance(it, Mapping) else it for name, it in series.recipe.fields.items()}
        for key, value in {"files": list(series.recipe.files), "fields": fields}.items():
            if entry.get(key) != value or list(entry[key]) != list(value):
                entry[key] = value

    _edit(series, change)


def correct(theme: Theme, name: str, changes: Mapping[str, Mapping[str, object]]) -> None:
    """`changes` are by file, then by field. None gives a cell back to the model. If one is faulty, none is saved."""
    series = saved(theme, name)
    fields = {field.name: field for field in series.recipe.wanted}

    def change(entry: dict[str, Any]) -> None:
        corrections, digests = (_part(entry, key) for key in ("corrections", "corrected_for"))
        for row, values in ((_row(series, source), values) for source, values in changes.items()):
            sources = {one.source for one in series.rows}
            for was in [was for was, it in digests.items() if it and it == row.digest and was not in sources]:
                corrections.setdefault(row.source, corrections.pop(was, {}))
                del digests[was]
            own = _part(corrections, row.source)
            for key, value in values.items():
                if not (found := matching_names(key, fields)):
                    hint = did_you_mean(key, fields)
                    raise TableError("'{name}' has no field '{field}'. {hint}", name=series.name, field=key, hint=hint)
                if value is None:
                    own.pop(found[0], None)
                else:
                    own[found[0]] = as_written(typed_in(fields[found[0]], value))
            digests[row.source] = row.digest
            if not own:
                del corrections[row.source], digests[row.source]

    _edit(series, change)


def leave_out(theme: Theme, name: str, files: Mapping[str, bool]) -> None:
    """Says of each of these files whether it is left out of the table, as one that is no invoice."""
    series = saved(theme, name)
    said = dict.fromkeys(series.recipe.left_out, True) | {_row(series, it).source: out for it, out in files.items()}
    _edit(series, lambda entry: entry.update(left_out=[source for source, is_out in said.items() if is_out]))


def remove(theme: Theme, name: str) -> None:
    """Its corrections stay in the history of tables.yaml, and what was read of its files is kept."""
    _edit(saved(theme, name), lambda entry: entry.clear())


def _row(series: Tabulation, source: str) -> Row:
    found = [row for row in series.rows if row.source == source]
    found = found or [row for row in series.rows if row.source.endswith(f"/{source}")]
    if len(found) != 1:
        hint = did_you_mean(source, [row.source for row in series.rows])
        raise TableError("'{name}' has no row for '{file}'. {hint}", name=series.name, file=source, hint=hint)
    return found[0]


def _part(entry: dict[str, Any], key: str) -> dict[str, Any]:
    entry[key] = entry.get(key) or {}
    return entry[key]


def _edit(series: Tabulation, change: Callable[[dict[str, Any]], object]) -> None:
    theme = series.theme
    data = editable((text := theme.read(RULES_FILE)) or "", text_keys=True) or {}
    change(entry := _part(_part(data, "series"), series.name))
    for holder in (entry, data["series"]):
        for key in [key for key, value in holder.items() if not value]:
            del holder[key]
    parse_rules(changed := as_yaml(data))
    if changed != text:
        theme.save(RULES_FILE, changed, note=f"the series {series.name}", expected=text)
    keep_in_step(theme)
