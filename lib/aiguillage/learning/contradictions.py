"""Where a correction differs from what a run read in the tables."""

from typing import Any

from aiguillage.language.numerals import is_number
from aiguillage.language.sentence import Sentence, plain
from aiguillage.language.text import detect_language, shorten
from aiguillage.messages import msg
from aiguillage.runs.events import Query, ToolFinished
from aiguillage.runs.run import Run
from aiguillage.tracks.claims import NameClaim, claims_in
from aiguillage.tracks.support import Material


def contradiction(run: Run, correction: str) -> str:
    """Sentences that name each cell at odds with it. Empty if it only words the same facts another way."""
    calls = [call for call in run.of_type(ToolFinished) if call.result and call.result.get("rows")]
    question, known = run.route.query or run.question, Material([run.question, run.route.query, run.answer])
    claims = claims_in(correction, detect_language(correction, run.language))
    brings_a_fact = not all(known.supports(claim) for claim in claims if not isinstance(claim, NameClaim))
    given = [row for call in calls for row in (call.result or {})["rows"]]
    inputs = [call.arguments for call in run.of_type(ToolFinished) if call not in calls]
    said = []
    for query in run.queries:
        file, row = ", ".join(query.files), query.rows[0] if query.matched == 1 and query.rows else {}
        read = {name: cell for name, cell in row.items() if any(cell == one.get(name) for one in given)}
        read = read or {name: cell for name, cell in row.items() if any(cell in one.values() for one in given)}
        used = {name: cell for name, cell in read.items() if _shows(cell, f"{run.answer} {inputs}")}
        at_odds = {name: cell for name, cell in used.items() if not _shows(cell, f"{question} {correction}")}
        for name, cell in at_odds.items() if brings_a_fact or (len(read) == 1 and not run.value) else ():
            said.append(
                msg(
                    "It contradicts {file}, where the row '{row}' has {cell} under '{column}'.",
                    file=file,
                    row=_label(query, question),
                    cell=cell,
                    column=name,
                )
            )
        if brings_a_fact and not row:
            result = shorten(run.answer.partition("\n")[0], 200)
            said.append(msg("It contradicts {file}, whose rows give: “{result}”", file=file, result=result))
    return " ".join(said)


def _shows(cell: Any, text: str) -> bool:
    if not is_number(cell):
        return cell is not None and Sentence(text).holds(plain(str(cell)))
    return any(map(Material(cell).supports, claims_in(text, detect_language(text))))


def _label(query: Query, question: str) -> str:
    cells = [cell for cell in query.rows[0].values() if cell is not None]
    return str(next((cell for cell in cells if isinstance(cell, str) and _shows(cell, question)), cells[0]))
