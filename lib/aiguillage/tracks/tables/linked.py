"""Links a question to a theme's tables, once."""

from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from aiguillage.errors import ModelError, TableError
from aiguillage.language.text import Language
from aiguillage.runs.scope import EVERYTHING, Scope
from aiguillage.theme.glossary import glossary_of
from aiguillage.tools.table_tool import TABLE_QUERY
from aiguillage.tools.toolbox import Toolbox

if TYPE_CHECKING:
    from aiguillage.models.embedder import Embedder
    from aiguillage.tables import Table
    from aiguillage.tables.linking import Link


def best_link(
    toolbox: Toolbox, question: str, language: Language, table: str = "", within: Scope = EVERYTHING
) -> "Link | None":
    return next(iter(all_links(toolbox, question, language, table, within)), None)


def all_links(
    toolbox: Toolbox, question: str, language: Language, table: str = "", within: Scope = EVERYTHING
) -> list["Link"]:
    """Links the question to each table, the best first. With `table`, only to that one and its other exports."""
    if not toolbox.theme.has_files("tables"):
        return []
    from aiguillage.tables import Tables

    tools = map(toolbox.find_local, ("table_tool", TABLE_QUERY))
    if not all(tool and tool.is_on for tool in tools):
        return []
    tables = Tables(toolbox.theme, within)
    if within and not tables.all():
        return []
    # Until the user says how exports combine, a question goes to the newest, unless it names another.
    newest = [family.tables[-1].name for family in tables.families()]
    ordered, glossary = sorted(tables.all(), key=lambda one: one.name in newest), glossary_of(toolbox.theme)
    if table:
        columns = tables.get(table).columns
        ordered = [one for one in ordered if one.columns == columns]
    needed = []
    for meaning in glossary.used_in(question):
        with suppress(TableError):  # `theme check` tells of a table that is gone
            needed += [tuple(tables.get(meaning.table).columns)] if meaning.table else []
    text = glossary.replaced(question)
    return _linked(tuple(tables.all()), tuple(ordered), tuple(needed), text, language, table_embedder(), date.today())


def table_embedder() -> "Embedder | None":
    from aiguillage.models.embedder import load_embedder

    try:
        return load_embedder()
    except ModelError:  # words are then linked by their spelling alone
        return None


@lru_cache(maxsize=8)
def _linked(
    tables: tuple["Table", ...],
    ordered: tuple["Table", ...],
    needed: tuple[tuple[str, ...], ...],
    question: str,
    language: Language,
    embedder: "Embedder | None",
    today: date,
) -> list["Link"]:
    from aiguillage.tables.joins import views_of
    from aiguillage.tables.linking import links

    views = views_of(tables)
    among = [views[table.name] for table in ordered]
    # The glossary's tables are known by their columns, which next month's export keeps.
    holding = [view for view in among if {tuple(one.columns) for one in view.tables}.issuperset(needed)]
    return links(question, language, views, embedder, holding or among)
