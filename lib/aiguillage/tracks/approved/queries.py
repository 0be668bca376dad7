"""The tables' part in matching a question with an approved query. The SQL parser loads on first use."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from aiguillage.errors import TableError
from aiguillage.plans.model import QUERY
from aiguillage.runs.events import Route
from aiguillage.theme.approved import ApprovedQuery
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.approved.answer import naming
from aiguillage.tracks.question import Question
from aiguillage.tracks.tables.linked import best_link
from aiguillage.tracks.tables.routes import to_statement, to_tables

if TYPE_CHECKING:
    from aiguillage.tracks.approved.same_question import Asked


@dataclass(frozen=True)
class ApprovedQueries:
    toolbox: Toolbox

    def read(self, question: Question) -> Route | None:
        link = best_link(self.toolbox, question.text, question.language)
        in_full = question.text if question.follows else None
        return to_tables(link, 1.0).model_copy(update={"query": in_full}) if link else None

    def asks_for(self, entry: ApprovedQuery, old: "Asked", new: "Asked") -> bool:
        from aiguillage.tracks.approved.same_query import asks_for

        return asks_for(self.toolbox, entry, old, new)

    def follows_its_period(self, entry: ApprovedQuery) -> bool:
        from aiguillage.tracks.tables.saved_queries import saved_statement

        with suppress(TableError):
            if entry.select:
                return saved_statement(self.toolbox, entry.select, entry.question, entry.table).period is not None
        return not entry.select

    def route(self, entry: ApprovedQuery, question: Question, reason: str) -> Route | None:
        from aiguillage.tracks.tables.saved_queries import saved_statement

        with suppress(TableError):  # the review queue tells of a query that no longer runs
            if entry.select:
                statement = saved_statement(self.toolbox, entry.select, question.text, entry.table, entry.read_as)
                return to_statement(statement, reason).model_copy(update={"slots": naming(entry)})
            if link := best_link(self.toolbox, question.text, question.language, entry.table):
                table = link.view.table.name
                return Route(kind="tool", stage=QUERY, reason=reason, slots={"table": table}, tables=[table])
        return None
