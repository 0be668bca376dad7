"""A series as tables: one with a row a file, and one for each field that repeats."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from aiguillage.documents.facts import editions_in
from aiguillage.documents.series.cells import Cell, Items
from aiguillage.documents.series.tabulation import Row, Tabulation
from aiguillage.language.terms import stem
from aiguillage.messages import msg
from aiguillage.tables.made import Made
from aiguillage.tables.names import names_an_identifier
from aiguillage.tables.recipes import Field
from aiguillage.tables.spellings import plain_name
from aiguillage.tables.table import FILE, SOME_ROWS, UNREAD, Column, Gaps, some_of

_Line = tuple[str, dict[str, Cell]]
_SAME_UNITS = {"jour": "day", "semaine": "week", "mois": "month", "an": "year", "ans": "year", "annee": "year"}
_USUALLY_ABSENT = 3
_TELLING_CELLS = 3


def as_tables(series: Tabulation) -> list[Made]:
    rows, fields = [row for row in series.rows if row.counts], [it for it in series.recipe.wanted if not it.parts]
    optional, gaps, lines = optional_fields(series), {}, []
    for row in rows:
        cells = {field.name: cell for field in fields if isinstance(cell := row.cells.get(field), Cell)}
        unread = [field.name for field in fields if field in row.to_read]
        flagged = [field.name for field in flagged_in(row, optional) if not field.parts]
        gaps[row.source] = [*[UNREAD] * bool(unread), *unread, *flagged]
        lines.append((row.source, cells))
    main = _made(series.name, fields, lines, gaps, _warnings(series.rows, lines))
    return [main, *(_of_items(series.name, field, rows) for field in series.recipe.wanted if field.parts)]


def optional_fields(series: Tabulation) -> set[Field]:
    """Gives those that most files do without, such as a discount: an empty cell is then no fault."""
    read = [row for row in series.rows if row.counts and not row.to_read]
    absent = Counter(field for row in read for field, found in row.cells.items() if found.flag == "absent")
    return {field for field, count in absent.items() if count >= _USUALLY_ABSENT and 2 * count > len(read)}


def flagged_in(row: Row, optional: set[Field]) -> list[Field]:
    return [field for field, it in row.cells.items() if it.flag and not (it.flag == "absent" and field in optional)]


def _of_items(name: str, field: Field, rows: Sequence[Row]) -> Made:
    gaps, lines = dict[str, list[str]](), list[_Line]()
    for row in rows:
        found = row.cells.get(field)
        lines += [(row.source, item) for item in found.rows] if isinstance(found, Items) else []
        gaps[row.source] = [UNREAD, SOME_ROWS] if found is None else [SOME_ROWS] * bool(found.flag)
        # An empty row stands for those that are missing, so that a query can tell whether they may concern it.
        lines += [(row.source, {})] if gaps[row.source] else []
    return _made(f"{name}_{field.name}", field.parts, lines, gaps, [])


def _made(name: str, fields: Sequence[Field], lines: Sequence[_Line], gaps: Gaps, warnings: list[str]) -> Made:
    columns: dict[Column, Sequence[str | int | float | None]] = {Column(FILE, "text"): [source for source, _ in lines]}
    for field in fields:
        cells = [line.get(field.name, Cell()) for _, line in lines]
        values, units = [cell.value for cell in cells], _units(cells)
        meaning = field.means and f"{field.name.replace('_', ' ')} ({field.means})"
        if field.kind != "number":
            spelt = _in_one_spelling(values) if field.kind == "text" else values
            columns[Column(field.name, field.kind, meaning=meaning)] = spelt
        elif len(kinds := sorted(set(filter(None, units)))) > 1:
            note = msg(
                "'{name}' is in several units, which are not converted: {units}.",
                name=field.name,
                units=", ".join(kinds),
            )
            columns[Column(field.name, "number", "measure", note=note, meaning=meaning)] = values
            unknown = (None if value is None else "?" for value in values)
            columns[Column(f"unit_of_{field.name}", "text")] = [a or b for a, b in zip(units, unknown, strict=True)]
        else:
            is_a_name = names_an_identifier(field.name) and not kinds
            role = "identifier" if is_a_name else "measure"
            columns[Column(field.name, "number", role, "".join(kinds), meaning=meaning)] = values  # type: ignore[arg-type]
    rows = [dict(zip((it.name for it in columns), row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return Made(name, list(columns), rows, gaps, warnings)


def _units(cells: Sequence[Cell]) -> list[str]:
    """Gives "mois" and "months" one spelling, the commonest."""

    def meaning(unit: str) -> str:
        return _SAME_UNITS.get(unit) or _SAME_UNITS.get(unit.removesuffix("s")) or stem(unit, "en")

    units = [cell.unit * (cell.value is not None) for cell in cells]
    usual = {meaning(unit): unit for unit, _ in reversed(Counter(units).most_common())}
    return [usual[meaning(unit)] for unit in units]


def _in_one_spelling(values: Sequence[str | int | float | None]) -> list[str | int | float | None]:
    """One supplier must not be two in a ranking, as "BRIGHTWELL LTD" and "Brightwell"."""
    counts = Counter(str(value) for value in values if value is not None)
    names = {text: text if any(map(str.isdigit, text)) else plain_name(text) for text in counts}
    usual = {names[text]: text for text in sorted(counts, key=lambda text: (not text.isupper(), counts[text]))}
    return [value and usual[names[str(value)]] for value in values]


def _warnings(rows: Sequence[Row], lines: Sequence[_Line]) -> list[str]:
    alike = defaultdict[object, list[str]](list)
    for source, cells in lines:
        values = tuple(cell.value for cell in cells.values())
        alike[values] += [source] * (len(set(values) - {None}) >= _TELLING_CELLS)
    said = {
        msg("Copies of other files, not counted: {files}."): [row.source for row in rows if row.copy_of],
        msg("Left out by the owner: {files}."): [row.source for row in rows if row.is_left_out],
        msg("Changed since they were corrected: {files}."): [it.source for it in rows if it.has_changed and it.counts],
        msg("Counted, though they have the same cells and may be one document: {files}."): [
            source for sources in alike.values() if len(sources) > 1 for source in sources
        ],
        msg("Counted, though their names say that they may be drafts or versions: {files}."): [
            source for source, _ in lines if editions_in(source.rpartition("/")[2])
        ],
    }
    return [msg(sentence, files=some_of(files)) for sentence, files in said.items() if files]
