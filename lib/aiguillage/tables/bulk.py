"""A large text file: our reader settles its layout and the meaning of its cells, and DuckDB moves its rows."""

from collections.abc import Sequence
from dataclasses import replace

from aiguillage.errors import TableError
from aiguillage.tables.balances import BALANCE_WORD
from aiguillage.tables.columns import Tally, build_table, type_columns
from aiguillage.tables.corrections import Correction
from aiguillage.tables.database import literal
from aiguillage.tables.entries import HINT
from aiguillage.tables.grids import Grid, RawCell, clean_cell
from aiguillage.tables.layout import Layout, find_layout
from aiguillage.tables.numbers import is_blank
from aiguillage.tables.outline import Shown, outline_of
from aiguillage.tables.regions import tables_in
from aiguillage.tables.separated_text import read_text_grid
from aiguillage.tables.staging import STAGED_TYPES, Stage, Stored, value_and_typed
from aiguillage.tables.table import Column

LARGE_BYTES = 500_000
_HEAD_CHARACTERS = 60_000
_HEAD_LINES = 400
# By kind of column: the cells that have one reading only, and their value. Our reader sees all the others.
_PLAIN = {
    "text": (r"NOT regexp_matches({0}, '^[-—–_#=''\s]|\s$|^[nN]/[aA]$|[\pM\pC\x{{a0}}\x{{202f}}]')", "{0}"),
    "number": (
        r"regexp_full_match({0}, '-?(0|[1-9]\d{{0,12}})([.,](\d\d?|\d{{4,}}))?')",
        "TRY_CAST(replace({0}, ',', '.') AS DOUBLE)",
    ),
    "duration": (
        r"regexp_full_match({0}, '\d{{1,6}}:[0-5]\d(:[0-5]\d)?')",
        "epoch(TRY_CAST({0} AS INTERVAL)) / 3600",
    ),
    "date": (
        r"regexp_full_match({0}, '\d{{4}}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?') AND TRY_CAST({0} AS TIMESTAMP) IS NOT NULL",
        "TRY_CAST({0} AS TIMESTAMP)",
    ),
}


def load_large(
    stage: Stage, text: str, source: str, corrections: Sequence[Correction], *, french: bool
) -> tuple[Stored, list[Shown]] | None:
    """None unless the file is a header and plain rows: totals, notes and ragged lines need the whole reader."""
    import duckdb

    head = "\n".join(text[:_HEAD_CHARACTERS].split("\n")[:-1][:_HEAD_LINES])
    while head.count('"') % 2:
        head = head.rpartition("\n")[0]
    try:
        grid = read_text_grid(head, source)
        layout = find_layout(grid, corrections) if tables_in(grid, corrections) == [grid] else None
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
    sample = build_table(grid, layout, french=french)
    # A column that the head leaves empty may hold anything.
    kinds = [
        _kind(it) if any(row[it.name] is not None for row in sample.rows) else None for it in sample.schema.values()
    ]
    if _has_odd_rows(stage, cells, layout, kinds) or not (stored := _typed(stage, grid, layout, kinds, french)):
        return None
    return replace(stored, title=layout.title), outline_of(grid, layout)


def _kind(column: Column) -> str:
    return "duration" if column.is_duration else column.kind


def _keeps_every_row(grid: Grid, layout: Layout) -> bool:
    lines = [line for line in grid.lines if line.number >= layout.body[0].number and any(line.cells)]
    return lines == layout.body and not layout.doubts and not layout.said.names_rows


def _has_odd_rows(stage: Stage, cells: list[str], layout: Layout, kinds: Sequence[str | None]) -> bool:
    """An empty row, a lone remark, a repeated header, figures with no label, or what may be a total or a balance."""
    filled = " + ".join(f"({cell} IS NOT NULL)::INT" for cell in cells)
    labels = [cell for cell, kind in zip(cells, kinds, strict=True) if kind in ("text", "date")]
    words = f"lower(concat_ws(' ', {', '.join(cells)}))"
    hinted = f"regexp_matches({words}, {literal(HINT.pattern)})"
    hinted += f" OR coalesce({', '.join(labels)}) IS NULL" if labels else ""
    odd = (
        f"c0 = {literal(layout.names[0])} OR CASE WHEN rowid = (SELECT max(rowid) FROM raw) "
        f"THEN {filled} < 2 OR {hinted} OR regexp_matches({words}, {literal(BALANCE_WORD.pattern)}) "
        f"WHEN {filled} < {len(cells)} THEN {filled} < 2 OR {hinted} END"
    )
    return bool(stage.connection.execute(f"FROM raw WHERE {odd} LIMIT 1").fetchall())


def _has_a_long_total(stage: Stage, columns: list[Column]) -> bool:
    """Whether a row adds up more rows than the head shows: all those before it, or those after the first."""
    for it in (f"v{index}" for index, column in enumerate(columns) if column.role == "measure"):
        is_large = f"SELECT max(abs({it})) >= abs(sum({it}) FILTER (row BETWEEN 2 AND 50)) / 2 FROM staged"
        running = f"SELECT row, {it}, sum({it}) OVER (ORDER BY row ROWS UNBOUNDED PRECEDING) AS upto FROM staged"
        first = f"(SELECT {it} FROM staged WHERE row = 1)"
        holds = " OR ".join(f"({total} != 0 AND abs(upto - 2 * {total}) < 0.005)" for total in (it, first))
        for query in (is_large, f"SELECT count(*) FROM ({running}) WHERE row > 50 AND ({holds})"):
            if not stage.connection.execute(query).fetchall()[0][0]:
                break
        else:
            return True
    return False


def _typed(stage: Stage, grid: Grid, layout: Layout, kinds: Sequence[str | None], french: bool) -> Stored | None:
    first = layout.body[0].number
    found = [_cells(stage, f"c{index}", kind, first) for index, kind in enumerate(kinds)]
    # A column of words is not typed again from its odd cells alone.
    tallies = [Tally({}, {}) if kind == "text" else tally for kind, (tally, _) in zip(kinds, found, strict=True)]
    columns: list[Column] = []
    selected, joins = [], []
    for index, (column, meanings) in enumerate(type_columns(grid, layout, tallies, french=french)):
        kind, cell, (tally, odd) = kinds[index], f"c{index}", found[index]
        if kind and (kind != _kind(column) or column.doubt):
            return None
        if kind == "text":
            meanings = {text: str(text) for text in tally.counts if not is_blank(text)}
        columns.append(column)
        value = _PLAIN[kind][1].format(cell) if kind else f"NULL::{STAGED_TYPES[column.kind]}"
        typed = cell if kind == "duration" else "NULL::VARCHAR"
        if odd:
            rows = ([raw, *value_and_typed(column, meanings.get(clean_cell(raw)))] for raw in odd)
            stage.take_in(f"odd{index}", {"cell": "VARCHAR", "v": STAGED_TYPES[column.kind], "t": "VARCHAR"}, rows)
            joins.append(f"LEFT JOIN odd{index} ON odd{index}.cell = {cell}")
            value = f"CASE WHEN odd{index}.cell IS NULL THEN {value} ELSE odd{index}.v END"
            typed = f"CASE WHEN odd{index}.cell IS NULL THEN {typed} ELSE odd{index}.t END"
        selected.append(f"{value} AS v{index}, {typed} AS t{index}")
    stage.connection.execute(
        f"CREATE OR REPLACE TABLE staged AS SELECT raw.rowid + 1 AS row, raw.rowid + {first} AS line, 0 AS flags, "
        f"{', '.join(selected)} FROM raw {' '.join(joins)}; DROP TABLE raw"
    )
    return None if _has_a_long_total(stage, columns) else stage.finish(grid.source, columns, layout.warnings)


def _cells(stage: Stage, cell: str, kind: str | None, first_line: int) -> tuple[Tally, list[str]]:
    """The tally of a column, and its odd cells. The plain ones count under two of each decimal mark."""
    plain = _PLAIN[kind][0].format(cell) if kind else "false"
    mark = f"WHEN {cell} LIKE '%,%' THEN chr(1) || ',' WHEN {cell} LIKE '%.%' THEN chr(1) || '.'"
    group = f"CASE WHEN NOT ({plain}) THEN {cell} {mark if kind == 'number' else ''} ELSE chr(1) END"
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
