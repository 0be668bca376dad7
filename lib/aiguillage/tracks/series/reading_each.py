"""Reads each file concerned within a question, or says what that would cost."""

from aiguillage.assistant import Assistant
from aiguillage.documents.ingestion import Progress
from aiguillage.documents.series.cells import Cell, Items
from aiguillage.documents.series.copying import Copyist
from aiguillage.documents.series.reading import read_series
from aiguillage.documents.series.tabulation import Tabulation
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Notice, Passage
from aiguillage.tables.recipes import Field

FEW_FILES, FEW_TOKENS = 12, 16_000


def within_run(assistant: Assistant, context: RunContext) -> Copyist:
    return Copyist(assistant.wording.prompts, lambda: assistant.caller(context))


def is_quick(series: Tabulation) -> bool:
    return len(series.unread) <= FEW_FILES and sum(row.work for row in series.unread) <= FEW_TOKENS


def read_now(assistant: Assistant, context: RunContext, series: Tabulation) -> Tabulation:
    def tell(progress: Progress) -> None:
        text = context.say("Reading each file: {done} of {total}.", done=progress.done, total=progress.total)
        context.emit(Notice(topic="waiting", text=text))

    return read_series(series, within_run(assistant, context), progress=tell)


def offer(context: RunContext, series: Tabulation) -> Candidate:
    text = context.say(
        "This needs all {count} files: a few passages would give only a part. Reading them takes about {minutes} min."
        "\n\nA table of them would answer such questions at once. Make it on the Documents page under Series, or with "
        "`aiguillage tabulate`.\n\nOr shall I read them now, for this question? (yes or no)",
        count=len(series.rows),
        minutes=series.minutes_left,
    )
    return Candidate(text, stop="needs_input")


def places(series: Tabulation, field: Field) -> list[Passage]:
    """Gives the first of the passages in which a field was found."""

    def cells(found: Cell | Items | None) -> list[Cell]:
        return [it[field.name] for it in found.rows] if isinstance(found, Items) else [found] if found else []

    placed = [(row, cell) for row in series.rows if row.counts for cell in cells(row.cells.get(field)) if cell.quote]
    return [place for row, cell in placed[:FEW_FILES] if (place := series.place_of(row, cell))]
