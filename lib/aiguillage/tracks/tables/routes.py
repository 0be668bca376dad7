"""How likely it is that a question is for the tables, and the route to them."""

import math
from typing import TYPE_CHECKING

from aiguillage.messages import msg
from aiguillage.plans.model import QUERY
from aiguillage.runs.context import Evidence
from aiguillage.runs.events import RequestedCall, Route
from aiguillage.tools.table_tool import TABLE_QUERY

if TYPE_CHECKING:
    from aiguillage.tables.linking import Link
    from aiguillage.tables.statement import Statement

# A logistic regression on questions for the tables against others; benchmarks/table_choice.py fits it.
WEIGHTS = {
    "bias": -1.8,
    "coverage": 5.6,
    "unread": -4.2,
    "computes": 3.4,
    "dated": 4.2,
    "names_a_cell": 2.9,
    "names_a_measure": 1.2,
    "unknown_name": -0.1,
    "figures": -1.4,
    "documents": -1.5,
    "best_passage": -2.5,
}
LIKELY, POSSIBLE = 0.5, 0.2


def signals(link: "Link", evidence: Evidence) -> dict[str, float]:
    from aiguillage.tables.wording import asks_to_compute

    own = [one for one in link.filters if not one.field.join and one.strength >= 0.6]
    return {
        "bias": 1.0,
        "coverage": link.coverage,
        "unread": min(len(link.unread), 4) / 4,
        "computes": float(asks_to_compute(link.asking.text)),
        "dated": float(link.has_rows_in_period),
        "names_a_cell": max((one.strength for one in own), default=0.0),
        "names_a_measure": max((max(link.fields[it].values()) for it in link.measures), default=0.0),
        "unknown_name": float(bool(link.unknown_names)),
        "figures": float(bool(link.figures)),
        "documents": evidence.score,
        "best_passage": max(min(evidence.passages[0].score, 8), -6) / 8 if evidence.passages else -1.0,
    }


def table_score(link: "Link", evidence: Evidence) -> float:
    found = signals(link, evidence)
    return round(1 / (1 + math.exp(-sum(weight * found[name] for name, weight in WEIGHTS.items()))), 3)


def to_tables(link: "Link", score: float) -> Route:
    from aiguillage.tracks.tables.whole import without_the_model

    table = link.view.table.name
    if statement := without_the_model(link):
        return to_statement(statement, msg("The table '{table}' accounts for every word of the question.", table=table))
    reason = msg(
        "The table '{table}' accounts for {coverage} of the question's words.",
        table=table,
        coverage=f"{link.coverage:.0%}",
    )
    return Route(kind="tool", stage=QUERY, reason=reason, score=score, tables=[table])


def to_statement(statement: "Statement", reason: str) -> Route:
    call = RequestedCall(tool=TABLE_QUERY, arguments=statement.arguments())
    tables = [statement.view.table.name]
    return Route(kind="direct", stage=QUERY, reason=reason, score=1.0, first_calls=[call], tables=tables)
