"""Lists what each file of a series says of something, word for word."""

from aiguillage.assistant import Assistant
from aiguillage.documents.series.as_tables import as_tables
from aiguillage.documents.series.tabulation import Tabulation
from aiguillage.language.text import shorten
from aiguillage.models.choice import YES_OR_NO
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import Message, Table
from aiguillage.tables.table import FILE, UNREAD, Row, some_of
from aiguillage.tracks.series.reading_each import places
from aiguillage.tracks.series.wording import Wording

_MOST_LISTED, _ITEM_CHARACTERS = 40, 400
_LIKELY = 0.1


def listed(assistant: Assistant, context: RunContext, question: str, series: Tabulation) -> Candidate:
    """The series has one field, which repeats."""
    say, field, made = context.say, series.recipe.wanted[0], as_tables(series)[1]
    if unread := [source for source, gaps in made.gaps.items() if UNREAD in gaps]:
        return Candidate.nothing(
            say("The list would leave out files that cannot be read: {files}.", files=some_of(unread))
        )

    def quoted(row: Row) -> str:
        return f"« {shorten(str(row[field.name]), _ITEM_CHARACTERS)} » ({row[FILE]})"

    def odds_of(row: Row) -> float:
        """Once it has begun a list, a model tends to go on to the next sentence."""
        asked = assistant.wording.prompts.render(
            "item_check", item=str(row[field.name]), wanted=field.means or field.name
        )
        versions, messages = assistant.wording.versions("item_check"), [Message(role="user", content=asked)]
        return assistant.caller(context).choose("item_check", messages, YES_OR_NO, versions=versions)["Yes"]

    items = [row for row in made.rows if row[field.name] is not None]
    odds = [*map(odds_of, items[:_MOST_LISTED]), *[1.0] * len(items[_MOST_LISTED:])]
    found, note = [row for row, it in zip(items, odds, strict=True) if it >= _LIKELY], []
    doubtful = [row for row, it in zip(items, odds, strict=True) if it < _LIKELY]
    if doubtful:
        note.append(say("Probably beside the point: {items}.", items="; ".join(map(quoted, doubtful))))
    note.append(say("Files read: {count} of {total}.", count=len(made.gaps), total=len(made.gaps)))
    if unsure := [source for source, gaps in made.gaps.items() if gaps]:
        note.append(say("This may lack what could not be read in: {files}.", files=some_of(unsure)))
    if not found or (unsure and Wording(question).counts):
        return Candidate.nothing(note=" ".join(note))
    lines, more = [f"- {quoted(row)}" for row in found[:_MOST_LISTED]], len(found) - _MOST_LISTED
    text = "\n".join([*lines, *[f"- … (+{more})"] * (more > 0)])
    return Candidate(
        text, note=" ".join(note), displays=[Table(rows=found)] * (more > 0), sources=places(series, field)
    )
