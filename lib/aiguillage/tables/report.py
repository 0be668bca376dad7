"""The answer to a table question, worded from the result with no model."""

import re
from datetime import date
from functools import partial
from typing import Any

from aiguillage.language.numerals import format_number, is_number
from aiguillage.language.periods import written
from aiguillage.language.text import Language
from aiguillage.messages import msg
from aiguillage.runs.events import Chart, Display, Part, Query, Table
from aiguillage.system.catalogues import catalogue
from aiguillage.tables import table
from aiguillage.tables.database import Cell
from aiguillage.tables.durations import as_duration, read_duration
from aiguillage.tables.labels import Labels
from aiguillage.tables.reading import pieces_of, reading_of
from aiguillage.tables.remarks import remarks_on
from aiguillage.tables.results import (
    MOST_ROWS,
    Outcome,
    check_computable,
    count_of,
    kept_apart,
    run_statement,
    runnable_sql,
    sample_of,
)
from aiguillage.tables.statement import Statement

_MOST_SAID, _MOST_SAID_OF_DOCUMENTS = 12, 40
_MOST_BARS = 60
_SOURCES = {
    "fr": ("D'après", "le fichier {}, enregistré le {}", ", et "),
    "en": ("This is from", "the file {}, as it was saved on {}", ", and "),
}
_CURRENCIES = ("€", "£", "$")


def report(statement: Statement, language: Language) -> dict[str, Any]:
    """`text` is the answer and `note` says what it rests on. `found` is false when no row matches."""
    check_computable(statement)
    apart, mixed = kept_apart(statement)
    outcome, say = run_statement(apart, language), catalogue(language).translate
    rows = [row for row in outcome.rows if any(cell is not None for cell in row.values())]
    found = bool(rows) and outcome.matched != 0
    none = msg("No row matches.")
    if outcome.matched:
        none = msg("That cell of the table is empty.") if outcome.rows else msg("The query gives nothing.")
    cells = ((row[label], label in outcome.durations) for row in rows for label in outcome.asked)
    figures = (read_duration(cell) if is_length and isinstance(cell, str) else cell for cell, is_length in cells)
    asked = list(filter(is_number, figures))

    def worded(other: Statement) -> list[str]:
        result = run_statement(other, language)
        return [_text([row], result, apart, language).removesuffix(".") for row in result.rows]

    query = query_of(statement, language, outcome)
    cut = [msg("Only {count} rows are given.", count=MOST_ROWS)] * outcome.is_cut
    remarks = remarks_on(statement, apart, mixed, worded, partial(_cell, language=language))
    # A table made from documents says which of them it covers, among its remarks.
    saved = {it.file: query.files[it.file] for one in statement.tables if one.gaps is None for it in one.parts}
    origin = [_sources(saved, language)] if saved else []
    return {
        "found": found,
        "text": _text(rows, outcome, apart, language) if found else say(none),
        "note": " ".join([f"{query.reading}.", *origin, *map(say, [*cut, *remarks])]),
        "value": asked[0] if found and len(rows) == len(asked) == 1 else None,
        "rows": [_with_durations(row, outcome) for row in rows] if found else [],
        "query": query,
    }


def query_of(statement: Statement, language: Language, outcome: Outcome | None = None) -> Query:
    matched, reading = outcome.matched if outcome else count_of(statement), reading_of(statement, language)
    if matched:
        counted = msg("{reading}: {count} rows") if matched > 1 else msg("{reading}: {count} row")
        reading = catalogue(language).translate(msg(counted, reading=reading, count=format_number(matched, language)))
    files = [part for each in statement.tables for part in each.parts]
    return Query(
        reading=reading,
        parts=[Part(name=piece.name, text=piece.text) for piece in pieces_of(statement, language)],
        sql=outcome.sql if outcome else runnable_sql(statement),
        files={part.file: date.fromtimestamp(part.saved).isoformat() for part in files},
        saved={part.file: part.saved for part in files},
        rows=sample_of(statement) if matched else [],
        matched=matched,
        arguments=statement.arguments(),
    )


def displays_of(rows: list[dict[str, Any]]) -> list[Display]:
    """Several rows give a table, and a chart when each is a label and a figure."""
    if len(rows) < 2:
        return []
    figures = [label for label in rows[0] if all(is_number(row[label]) for row in rows)]
    labels = [label for label in rows[0] if label not in figures[-1:]]
    x = [row[labels[0]] for row in rows] if len(labels) == 1 else []
    if len(figures) == 0 or not 1 < len(set(x)) == len(rows) or None in x:
        return [Table(rows=rows)]
    in_time = all(re.match(r"\d{4}-\d\d-\d\d", str(label)) for label in x)
    chart = Chart(title=figures[-1], x=list(map(str, x)), y=[row[figures[-1]] for row in rows], bars=not in_time)
    return [Table(rows=rows), *([chart] if in_time or len(rows) <= _MOST_BARS else [])]


def _with_durations(row: table.Row, outcome: Outcome) -> table.Row:
    return row | {label: as_duration(cell) for label in outcome.durations if is_number(cell := row[label])}


def _sources(dates: dict[str, str], language: Language) -> str:
    lead, one, link = _SOURCES[language]
    return f"{lead} {link.join(one.format(file, written(day, language)) for file, day in dates.items())}."


def _text(rows: list[table.Row], outcome: Outcome, statement: Statement, language: Language) -> str:
    colon = " : " if language == "fr" else ": "
    plain = {field.label for field in statement.fields if field.column.role in ("identifier", "year")}

    in_words = dict(zip(outcome.rows[0], map(Labels(statement, language), outcome.values), strict=False))

    def said(row: table.Row, label: str) -> str:
        cell, unit = row[label], outcome.units.get(label, "")
        if label in outcome.durations and is_number(cell):
            return as_duration(cell)
        may_be_a_year = isinstance(cell, int) and 1800 < cell < 2100 and not unit
        return str(cell) if label in plain or may_be_a_year else _cell(cell, unit, language)

    def line(row: table.Row) -> str:
        figures = [label for label in row if is_number(row[label])]
        # Each of several figures needs its name, and so does one that was not asked for.
        named = figures if len(figures) > 1 else [label for label in figures if label not in outcome.asked]
        return ", ".join(
            f"{in_words.get(label, label)}{colon}{said(row, label)}" if label in named else said(row, label)
            for label in row
        )

    if len(rows) == 1:
        text = line(rows[0])
        return f"{text[:1].upper()}{text[1:]}".removesuffix(".") + "." if len(rows[0]) > 1 else f"{text.rstrip('.')}."
    most = _MOST_SAID if statement.view.table.gaps is None else _MOST_SAID_OF_DOCUMENTS
    lines, more = [f"- {line(row)}" for row in rows[:most]], len(rows) - most
    rest = f"et {more} autres, dans le tableau" if language == "fr" else f"and {more} more, in the table"
    return "\n".join([*lines, *([f"- … {rest}"] if more > 0 else [])])


def _cell(cell: Cell, unit: str, language: Language) -> str:
    if not is_number(cell):
        if re.fullmatch(r"[12]\d{3}-(0[1-9]|1[0-2])", str(cell)):
            return written(str(cell), language)
        return "–" if cell is None else str(cell)
    is_endless = abs(cell) >= 1 and len(f"{cell:.9f}".rstrip("0").partition(".")[2]) > 6
    # A price for one unit may go below the cent.
    rounded = round(cell, 2) if is_endless or (unit in _CURRENCIES and abs(cell) >= 100) else cell
    cents = 2 if unit in _CURRENCIES and rounded != int(rounded) and rounded == round(rounded, 2) else None
    figure = format_number(rounded, language, decimals=cents)
    return f"{unit}{figure}" if unit in _CURRENCIES and language == "en" and cell >= 0 else f"{figure} {unit}".strip()
