"""Has the files of a series read, several at a time. Each is kept at once, so that a stop or a kill loses little."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import cache, partial

from aiguillage.documents.ingestion import OnProgress, Progress
from aiguillage.documents.series.cells import Cell
from aiguillage.documents.series.copying import Copyist
from aiguillage.documents.series.finding import library_of
from aiguillage.documents.series.missed import Missed, missed_references, usual_wordings, wording_of
from aiguillage.documents.series.odd_cells import Odd, odd_numbers, odd_shapes, odd_texts
from aiguillage.documents.series.readings import Readings
from aiguillage.documents.series.tabulation import Row, Tabulation
from aiguillage.language.terms import words_of
from aiguillage.models.calls import Caller
from aiguillage.models.queue import calls_at_once
from aiguillage.runs.events import ModelCalled
from aiguillage.runs.run import events_of
from aiguillage.tables.recipes import Field
from aiguillage.tables.spellings import plain_name

_Task = tuple[str, Callable[[Caller], None]]


def read_series(
    series: Tabulation, copyist: Copyist, rows: Sequence[Row] | None = None, progress: OnProgress | None = None
) -> Tabulation:
    """Reads these rows, or all that are unread, and gives the series as it then stands."""
    readings, rows = Readings(series.theme), series.unread if rows is None else rows

    def read(row: Row, caller: Caller) -> None:
        copied = copyist.copy(caller, row.source, row.to_read)
        seconds = sum(call.seconds for call in events_of(caller.context.events, ModelCalled))
        readings.keep(row.digest, copied, seconds / row.work)

    def read_again(row: Row, field: Field, name: str, caller: Caller) -> None:
        again = copyist.copy(caller, row.source, [field], hidden=name).get(field)
        if isinstance(again, Cell) and not again.flag and plain_name(str(again.value)) != plain_name(name):
            readings.keep(row.digest, {field: again})

    def read_like(row: Row, field: Field, cell: Cell, missed: Missed, caller: Caller) -> None:
        told = f"In the other documents, {field.name} is written like {missed.example}."
        is_in_the_way = cell.flag == "odd" and missed.reference not in cell.offered.upper()
        again = copyist.copy(caller, row.source, [field], told, cell.offered * is_in_the_way).get(field)
        if isinstance(again, Cell) and f"{again.value} ".upper().startswith(f"{missed.reference} "):
            readings.keep(row.digest, {field: replace(again, value=str(again.value)[: len(missed.reference)])})
        elif not cell.flag:
            readings.keep(row.digest, {field: _as_odd(cell)})

    def read_there(row: Row, field: Field, wording: str, caller: Caller) -> None:
        pointed = replace(field, means=", ".join(filter(None, [field.means, f'as in "{wording}"'])))
        again = copyist.copy(caller, row.source, [pointed]).get(pointed)
        if isinstance(again, Cell) and not again.flag and wording_of(again.quote) == wording:
            readings.keep(row.digest, {field: again})

    _work(copyist, [(row.source, partial(read, row)) for row in rows], progress)
    tasks: list[_Task] = []
    for row, field, cell, odd in list(_odd_cells(replace(series))):
        readings.keep(row.digest, {field: replace(cell, value=odd.mended) if odd.mended else _as_odd(cell)})
        tasks += [(row.source, partial(read_again, row, field, str(cell.value)))] if odd.is_own_name else []
    # A few new files teach nothing more about the old ones.
    to_look_at = {row.source for row in (series.rows if 2 * len(rows) > len(series.rows) else rows)}
    for row, field, cell, missed in _missed_references(replace(series)) if rows else ():
        tasks += [(row.source, partial(read_like, row, field, cell, missed))] if row.source in to_look_at else []
    for row, field, wording in _usual_wordings(replace(series)) if rows else ():
        tasks += [(row.source, partial(read_there, row, field, wording))] if row.source in to_look_at else []
    _work(copyist, tasks, progress)
    return replace(series)


def _as_odd(cell: Cell) -> Cell:
    return replace(cell, value=None, unit="", flag="odd", offered=str(cell.value))


def _columns(series: Tabulation) -> dict[Field, dict[str, Cell]]:
    columns: dict[Field, dict[str, Cell]] = {field: {} for field in series.recipe.wanted}
    for row in (row for row in series.rows if row.counts):
        for field, found in row.cells.items():
            columns[field] |= {row.source: found} if isinstance(found, Cell) else {}
    return columns


def _missed_references(series: Tabulation) -> Iterator[tuple[Row, Field, Cell, Missed]]:
    rows = {row.source: row for row in series.rows}
    columns = {field: cells for field, cells in _columns(series).items() if field.kind == "text"}
    with library_of(series.theme) as library:
        for field, cells in columns.items():
            others = [it for other, it in columns.items() if other != field]
            for missed in missed_references(cells, others, library.shelf.text):
                yield rows[missed.source], field, cells[missed.source], missed


def _usual_wordings(series: Tabulation) -> Iterator[tuple[Row, Field, str]]:
    rows = {row.source: row for row in series.rows}
    with library_of(series.theme) as library:
        for field, cells in _columns(series).items():
            for source, wording in usual_wordings(cells, library.shelf.text) if field.kind != "text" else ():
                yield rows[source], field, wording


def _odd_cells(series: Tabulation) -> Iterator[tuple[Row, Field, Cell, Odd]]:
    rows = {row.source: row for row in series.rows if row.counts}
    folders = {source.rpartition("/")[0] for source in rows}
    columns = {
        field: {source: cell for source, cell in cells.items() if cell.value is not None}
        for field, cells in _columns(series).items()
    }
    with library_of(series.theme) as library:
        neighbours = [source for source in library.sources if source.rpartition("/")[0] in folders]
        text_of = cache(lambda source: f" {' '.join(words_of(library.shelf.text(source)))} ")
        for field, cells in columns.items():
            others = [it for other, it in columns.items() if other != field and other.kind == "text"]
            if field.kind == "text":
                odd = [*odd_shapes(cells, others), *odd_texts(cells, neighbours, text_of)]
            else:
                odd = list(odd_numbers(cells))
            yield from ((rows[it.source], field, cells[it.source], it) for it in odd if not cells[it.source].corrected)


def _work(copyist: Copyist, tasks: Sequence[_Task], progress: OnProgress | None) -> None:
    stopping, tell = threading.Event(), progress or (lambda _: None)

    def do(source: str, task: Callable[[Caller], None]) -> str:
        caller = copyist.new_caller()
        run = caller.context
        # A record of its own, so that the time in it is this file's.
        caller.context = replace(
            run, events=[], sink=run.emit, is_cancelled=lambda: stopping.is_set() or run.is_cancelled()
        )
        task(caller)
        return source

    if not tasks:
        return
    tell(Progress("tabulating", 0, len(tasks)))
    with ThreadPoolExecutor(calls_at_once(copyist.new_caller().endpoint.url), "tabulating") as pool:
        try:
            for done, outcome in enumerate(as_completed([pool.submit(do, *task) for task in tasks]), 1):
                tell(Progress("tabulating", done, len(tasks), outcome.result()))
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
