"""A case that holds its query expects what the query gives on the day when it is asked."""

from aiguillage.errors import TableError
from aiguillage.lab.cases import Case, Computed, LabError
from aiguillage.language.numerals import is_number
from aiguillage.language.periods import written
from aiguillage.tables.report import report
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.tables.saved_queries import saved_statement

_MOST_ROWS = 12


def computed(case: Case, toolbox: Toolbox) -> Computed | None:
    if not case.query:
        return None
    try:
        result = report(saved_statement(toolbox, case.query, case.question), "en")
    except TableError as fault:
        raise LabError(
            "The query of the case '{question}' does not run. {fault}", question=case.id or case.question, fault=fault
        ) from None
    if not result["found"]:
        return Computed(query=case.query, abstains=True)
    rows = [list(row.values()) for row in result["rows"][:_MOST_ROWS]]
    if len(rows) == len(rows[0]) == 1 and is_number(rows[0][0]):
        return Computed(query=case.query, number=rows[0][0])
    # Of several columns, the first says which rows they are.
    return Computed(query=case.query, contains=[_spelt(row[0]) for row in rows if row[0] is not None])


def _spelt(cell: object) -> str:
    text = str(cell).replace("|", " ")
    is_a_month = len(text) == 7 and text[4] == "-" and text.replace("-", "").isdigit() and "01" <= text[5:] <= "12"
    return " | ".join([text, written(text, "fr"), written(text, "en")]) if is_a_month else text
