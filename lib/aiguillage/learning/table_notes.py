"""Finds what may explain a table: a read-me among the documents, or a data dictionary among them or the tables."""

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.chunking import HEADING_SEPARATOR
from aiguillage.documents.query import parse_query
from aiguillage.tables import Table, Tables
from aiguillage.tables.notes.suggesting import Suggestion, is_named_after, suggestions
from aiguillage.tables.table import name_words
from aiguillage.theme import Theme

_MOST_PASSAGES, _MOST_DOCUMENTS, _MOST_ROWS = 60, 10, 500


def suggested_notes(theme: Theme, table: Table) -> list[Suggestion]:
    small = (other for other in Tables(theme).all() if other.size <= _MOST_ROWS and other.name != table.name)
    lines = {
        it.parts[0].file: [" | ".join(str(cell or "") for cell in row.values()) for row in it.rows] for it in small
    }
    return suggestions(table, lines | _documents(theme, table))


def _documents(theme: Theme, table: Table) -> dict[str, list[str]]:
    """The lines of those that are named after it, and of those that have most of its columns' names."""
    if not (knowledge := knowledge_base(theme)).has_documents:
        return {}
    knowledge.searcher.indexer.refresh()
    words = " ".join(word for name in table.columns for word in (name, *name_words(name)))
    with knowledge.searcher.indexer.open() as index:
        terms = parse_query(index, words).search_terms
        best = dict.fromkeys(
            it.file.source for it in index.passages(index.match(terms, _MOST_PASSAGES) if terms else [])
        )
        named = [source for source in index.signatures() if is_named_after(source, table)]
        documents: dict[str, list[str]] = {}
        for source in {*named[:_MOST_DOCUMENTS], *list(best)[:_MOST_DOCUMENTS]}:
            lines, heading = documents.setdefault(source, []), ""
            for chunk in index.chunks(source):
                lines += chunk.heading.split(HEADING_SEPARATOR) * (chunk.heading != heading) + chunk.text.split("\n")
                heading = chunk.heading
    return dict(sorted(documents.items()))
