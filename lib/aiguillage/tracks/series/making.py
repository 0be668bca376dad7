"""Makes a series into a table, as work that gives way to questions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from aiguillage.assistant import Assistant
from aiguillage.documents.base import knowledge_base
from aiguillage.documents.ingestion import OnProgress, Progress
from aiguillage.documents.series import editing
from aiguillage.documents.series.copying import Copyist
from aiguillage.documents.series.in_step import keep_in_step, recipes_of
from aiguillage.documents.series.proposing import proposed_fields
from aiguillage.documents.series.reading import read_series
from aiguillage.documents.series.readings import Readings
from aiguillage.documents.series.report import SeriesReport
from aiguillage.documents.series.tabulation import Tabulation
from aiguillage.errors import AiguillageError, TableError
from aiguillage.language.text import Language
from aiguillage.runs.context import RunContext, RunStopped
from aiguillage.tables.recipes import ANY_FIELD
from aiguillage.tables.table import matching_names

TRIED = 3


def in_background(assistant: Assistant, is_stopped: Callable[[], bool] = lambda: False) -> Copyist:
    def new_context() -> RunContext:
        return RunContext("", assistant.theme.config.language, live=False, is_cancelled=is_stopped)

    return Copyist(assistant.wording.prompts, lambda: assistant.caller(new_context()))


def propose_fields(assistant: Assistant, series: Tabulation, language: Language) -> dict[str, str]:
    readable = [row.source for row in series.rows if not row.problem]
    if not (fields := readable and proposed_fields(in_background(assistant), series.name, readable[0], language)):
        raise TableError("No fields could be proposed for these files. Give them yourself, such as total: number.")
    return fields


def as_given(
    assistant: Assistant,
    name: str,
    files: editing.Files | None,
    fields: Mapping[str, Any] | None,
    progress: OnProgress | None = None,
) -> Tabulation:
    """Checks what is given, then indexes the files. The model proposes the fields of a new table that has none."""
    theme = assistant.theme
    lacks_fields = files is not None and fields is None and not matching_names(str(name), recipes_of(theme))
    series = editing.drafted(theme, name, files, ANY_FIELD if lacks_fields else fields)
    knowledge_base(theme).ingest(progress)
    if not lacks_fields:
        return series
    return editing.drafted(theme, name, files, propose_fields(assistant, series, theme.config.language))


def try_out(assistant: Assistant, series: Tabulation) -> tuple[Tabulation, list[str]]:
    """Reads a few files from all over the series, and saves no table. Gives their sources too."""
    rows = [row for row in series.rows if row.counts and not row.problem]
    tried = rows[:: max(1, len(rows) // TRIED)][:TRIED]
    return read_series(series, in_background(assistant), [row for row in tried if row.to_read]), [
        row.source for row in tried
    ]


def tabulate(
    assistant: Assistant,
    name: str,
    files: editing.Files | None = None,
    fields: Mapping[str, Any] | None = None,
    *,
    corrections: Mapping[str, Mapping[str, Any]] | None = None,
    left_out: Sequence[str] | Mapping[str, bool] = (),
    again: bool = False,
    progress: OnProgress | None = None,
    is_stopped: Callable[[], bool] = lambda: False,
) -> SeriesReport:
    theme = assistant.theme

    def tell(step: Progress) -> None:
        if is_stopped():
            raise RunStopped("cancelled", "")
        if progress:
            progress(step)

    try:
        editing.save(series := as_given(assistant, name, files, fields, tell))
        if corrections:
            editing.correct(theme, name, corrections)
        if listed := [left_out] if isinstance(left_out, str) else left_out:
            editing.leave_out(theme, name, listed if isinstance(listed, Mapping) else dict.fromkeys(listed, True))
        if again:
            Readings(theme).forget((row.digest for row in series.rows), series.recipe.wanted)
        read_series(editing.saved(theme, name), in_background(assistant, is_stopped), progress=progress)
    except RunStopped as stopped:
        if stopped.stop != "cancelled":
            raise AiguillageError(str(stopped)) from None
    finally:
        keep_in_step(theme)
    return SeriesReport.of(editing.saved(theme, name))
