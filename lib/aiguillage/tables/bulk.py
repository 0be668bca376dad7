"""A large text file: our reader settles its layout and the meaning of its cells, and DuckDB moves its rows."""

from collections.abc import Sequence

from aiguillage.errors import TableError
from aiguillage.tables.columns import Tally, build_table, type_columns
from aiguillage.tables.database import literal
from aiguillage.tables.grids import Grid, RawCell, clean_cell
from aiguillage.tables.layout import Layout, find_layout
from aiguillage.tables.numbers import is_blank
from aiguillage.tables.separated_text import read_text_grid
from aiguillage.tables.staging import STAGED_TYPES, Stage, Stored, value_and_typed
from aiguillage.tables.table import Column
from aiguillage.tables.totals import HINT

LARGE_BYTES = 500_000
_HEAD_CHARACTERS = 60_000
# By kind of column: the cells that have one reading only, and their value. Our reader sees all the others.
_PLAIN = {
    "text": (r"NOT regexp_matches({0}, '^[-—–_#=''\s]|\s$|^[nN]/[aA]$|[\pM\pC\x{{a0}}\x{{202f}}]')", "{0}"),
    "number": (
        r"regexp_full_match({0}, '-?(0|[1-9]\d{{0,12}})([.,](\d\d?|\d{{4,}}))?')",
        "TRY_CAST(replace({0}, ',', '.') AS DOUBLE)",
    ),
    "date": (
        r"regexp_full_match({0}, '\d{{4}}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?') AND TRY_CAST({0} AS TIMESTAMP) IS NOT NULL",
        "TRY_CAST({0} AS TIMESTAMP)",
    ),
}


def load_large(stage: Stage, text: str, source: str, *, french: bool) -> Stored | None:
    """None unless the file is a header and plain rows: totals, notes and ragged lines need the whole reader."""
    import duckdb

    head = text[:_HEAD_CHARACTERS].rpartition("\n")[0]
    while head.count('"') % 2:
        head = head.rpartition("\n")[0]
    try:
        grid = read_text_grid(head, source)
        layout = find_layout(grid)
    except TableError:
        return None
    if not (layout and layout.body and grid.separator and _keeps_every_row(grid, layout)):
        return None
    path, first = stage.scratch / "body.csv", layout.body[0].number
    path.write_text(text.split("\n", first - 1)[-1], encoding="utf-8", errors="replace", newline="")
    cells = [f"c{index}" for index in range(len(layout.names))]
    try:
        stage.read_csv("raw", path, dict.fromkeys(cells, "VARCHAR"), f"delim = {literal(grid.separator)}")
    except duckdb.InvalidInputException:
        return None
    if _has_odd_rows(stage, cells, layout):
        return None
    sample = build_table(grid, layout, french=french)
    # A column that the head leaves empty may hold anything.
    kinds = [it.kind if any(row[it.name] is not None for row in sample.rows) else None for it in sample.schema.values()]
    return _typed(stage, grid, layout, kinds, french)


def _keeps_every_row(grid: Grid, layout: Layout) -> bool:
    lines = [line for line in grid.lines if line.number >= layout.body[0].number and any(line.cells)]
    return lines == layout.body


def _has_odd_rows(stage: Stage, cells: list[str], layout: Layout) -> bool:
    """An empty row, a lone remark, a repeated header, or what may be a total."""
    filled = " + ".join(f"({cell} IS NOT NULL)::INT" for cell in cells)
    hinted = f"regexp_matches(lower(concat_ws(' ', {', '.join(cells)})), {literal(HINT.pattern)})"
    odd = (
        f"c0 = {literal(layout.names[0])} OR CASE WHEN {filled} < {len(cells)} OR rowid = (SELECT max(rowid) FROM raw) "
        f"THEN {filled} < 2 OR {hinted} END"
    )
    return bool(stage.connection.execute(f"FROM raw WHERE {odd} LIMIT 1").fetchall())


def _typed(stage: Stage, grid: Grid, layout: Layout, kinds: Sequence[str | None], french: bool) -> Stored | None:
    first = layout.body[0].number
    found = [_cells(stage, f"c{index}", kind, first) for index, kind in enumerate(kinds)]
    # A column of words is not typed again from its odd cells alone.
    tallies = [Tally({}, {}) if kind == "text" else tally for kind, (tally, _) in zip(kinds, found, strict=True)]
    columns: list[Column] = []
    selected, joins = [], []
    for index, (column, meanings) in enumerate(type_columns(grid, layout, tallies, french=french)):
        kind, cell, (tally, odd) = kinds[index], f"c{index}", found[index]
        if kind and (kind != column.kind or column.doubt):
            return None
        if kind == "text":
            meanings = {text: str(text) for text in tally.counts if not is_blank(text)}
        columns.append(column)
        value = _PLAIN[column.kind][1].format(cell) if kind else f"NULL::{STAGED_TYPES[column.kind]}"
        if odd:
            rows = ([raw, *value_and_typed(column, meanings.get(clean_cell(raw)))] for raw in odd)
            stage.take_in(f"odd{index}", {"cell": "VARCHAR", "v": STAGED_TYPES[column.kind], "t": "VARCHAR"}, rows)
            joins.append(f"LEFT JOIN odd{index} ON odd{index}.cell = {cell}")
            value = f"CASE WHEN odd{index}.cell IS NULL THEN {value} ELSE odd{index}.v END"
        selected.append(f"{value} AS v{index}, {f'odd{index}.t' if odd else 'NULL::VARCHAR'} AS t{index}")
    stage.connection.execute(
        f"CREATE OR REPLACE TABLE staged AS SELECT raw.rowid + 1 AS row, raw.rowid + {first} AS line, "
        f"{', '.join(selected)} FROM raw {' '.join(joins)}; DROP TABLE raw"
    )
    return stage.finish(grid.source, columns, layout.warnings)


def _cells(stage: Stage, cell: str, kind: str | None, first_line: int) -> tuple[Tally, list[str]]:
    """The tally of a column, and its odd cells. The plain ones count under two of each decimal mark."""
    plain = _PLAIN[kind][0].format(cell) if kind else "false"
    group = f"CASE WHEN {plain} THEN chr(1) || ({cell} LIKE '%,%')::INT || ({cell} LIKE '%.%')::INT ELSE {cell} END"
    groups = stage.connection.execute(
        f"SELECT starts_with(kind, chr(1)), min({cell}), max({cell}), count(*), min(rowid) "
        f"FROM (SELECT {group} AS kind, {cell}, rowid FROM raw WHERE {cell} IS NOT NULL) GROUP BY kind"
    ).fetchall()
    counts: dict[RawCell, int] = {}
    lines: dict[RawCell, int] = {}
    for _, least, greatest, rows, position in groups:
        for each, count in ((clean_cell(least), rows), (clean_cell(greatest), 0)):
            counts[each] = counts.get(each, 0) + count
            lines.setdefault(each, position + first_line)
    return Tally(counts, lines), [least for is_plain, least, *_ in groups if not is_plain]
