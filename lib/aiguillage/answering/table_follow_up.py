"""A follow-up to a question on the tables, read as a change to its query."""

from contextlib import suppress

from aiguillage.answering.taught import as_taught
from aiguillage.errors import TableError
from aiguillage.language.sentence import Sentence
from aiguillage.messages import msg
from aiguillage.routing.references import joined, leaning
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Route, ToolFinished
from aiguillage.runs.run import Run
from aiguillage.theme.glossary import glossary_of
from aiguillage.tools.table_tool import TABLE_QUERY
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.tables.linked import table_embedder
from aiguillage.tracks.tables.routes import to_statement


def amendment(context: RunContext, previous: Run | None, toolbox: Toolbox) -> Route | None:
    if not (previous and previous.queries and previous.queries[-1].arguments):
        return None
    if any(call.tool != TABLE_QUERY for call in previous.of_type(ToolFinished)[-1:]) and not previous.picked:
        return None
    from aiguillage.tables import Tables
    from aiguillage.tables.amending import amended
    from aiguillage.tables.joins import views_of
    from aiguillage.tables.linking import links
    from aiguillage.tables.statement import statement_of

    tables, lean = Tables(toolbox.theme), leaning(Sentence(context.question))
    with suppress(TableError):  # the table may have changed since
        earlier = statement_of(tables, **previous.queries[-1].arguments)
        day = earlier.period and (earlier.period.first or earlier.period.last)
        views, embedder = views_of(tuple(tables.all())), table_embedder()
        message = glossary_of(toolbox.theme).replaced(context.question)
        found = links(message, context.language, views, embedder, [earlier.view], day.year if day else None)
        if found and (statement := amended(earlier, found[0], leans=lean is not None)):
            route = to_statement(statement, msg("A follow-up. It amends the last query."))
            in_full = joined(previous.route.query or previous.question, context.question)
            return as_taught(toolbox, context, route.model_copy(update={"query": in_full}))
    return None
