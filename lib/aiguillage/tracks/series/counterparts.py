"""Finds the rows of a table that stand for a document, by a reference that both bear. It needs no model."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from aiguillage.documents.series.finding import Library
from aiguillage.language.terms import words_of
from aiguillage.runs.context import RunContext
from aiguillage.runs.scope import Scope
from aiguillage.tables import Table, Tables
from aiguillage.tables.joins import views_of
from aiguillage.tables.linking import links
from aiguillage.tables.mentions import Word
from aiguillage.tables.table import Column, Row
from aiguillage.theme import Theme
from aiguillage.tracks.series.concerned import Concerned, is_named
from aiguillage.tracks.series.wording import Wording
from aiguillage.tracks.tables.linked import table_embedder

_REFERENCE = re.compile(r"(?=(?<![^\W_])((?:[^\W\d_]{1,6}[ -])?[^\W_]+(?:[-/.][^\W_]+)*))")
_SHORTEST, _SAMPLE, _MOST_ROWS = 3, 40, 200_000
# A table is named by its meaning from this strength: "orders" for commandes.
_MEANT = 0.4


@dataclass(frozen=True)
class Counterpart:
    table: Table
    key: Column

    @cached_property
    def rows(self) -> dict[str, list[Row]]:
        """By their reference. An order may have a row for each line."""
        found = defaultdict(list)
        for row in self.table.rows:
            found[_plain(row[self.key.name])].append(row)
        return dict(found)

    def named_in(self, texts: Iterable[object]) -> list[str]:
        known = _references(self.table, self.key)
        return sorted(
            {it for text in texts for found in _REFERENCE.findall(str(text)) if (it := _plain(found)) in known}
        )

    def labels_in(self, texts: Iterable[str]) -> list[str]:
        """Gives the words by which the documents announce its references, in their own language: "Commande"."""
        known = _references(self.table, self.key)
        places = ((text, it.start()) for text in texts for it in _REFERENCE.finditer(text) if _plain(it[1]) in known)
        return [" ".join(words_of(text[max(0, at - 30) : at].rpartition("\n")[2])[-2:]) for text, at in places]


def counterpart_of(
    theme: Theme, context: RunContext, library: Library, wording: Wording, concerned: Concerned
) -> Counterpart | None:
    """Gives the table that the question names, with the column whose cells single the documents out."""
    everything = Tables(theme, Scope(context.within.chosen)).all()
    tables = [it for it in everything if it.size <= _MOST_ROWS and (it.gaps or {}).keys().isdisjoint(concerned.sources)]
    if not tables:
        return None
    series = concerned.sources if len(concerned.sources) > 1 else library.like(concerned.sources[0])
    texts = {source: library.shelf.text(source) for source in [*concerned.sources[:_SAMPLE], *series[:_SAMPLE]]}
    others = [Counterpart(table, key) for table in tables for key in table.schema.values() if _may_be_a_key(table, key)]
    found = {other: count for other in others if (count := _singled_out(other, texts))}
    views = views_of(tuple(everything))
    among = [views[table.name] for table in dict.fromkeys(other.table for other in found)]
    strengths = {
        link.view.table: _naming(link.mentions[link.view.table].table, link.asking.words, concerned.noun)
        for link in (links(wording.text, context.language, views, table_embedder(), among) if among else ())
    }
    nouns = [it[0] for it in wording.nouns() if not is_named(concerned.noun, [it[0]])]

    def is_meant(other: Counterpart) -> bool:
        names = [other.table.name, other.key.name, *other.labels_in(texts.values())]
        return strengths.get(other.table, 0) >= _MEANT or any(is_named(noun, names) for noun in nouns)

    named = list(filter(is_meant, found))
    return max(named, key=lambda it: (found[it], strengths.get(it.table, 0)), default=None)


def _naming(strengths: Mapping[int, float], words: Sequence[Word], noun: str) -> float:
    return max((it for at, it in strengths.items() if not is_named(noun, [words[at].plain])), default=0)


def _may_be_a_key(table: Table, column: Column) -> bool:
    is_numbered = column.role == "identifier" or (column.role == "measure" and column.name == table.columns[0])
    return (column.kind == "text" or is_numbered) and bool(_references(table, column))


def _singled_out(other: Counterpart, texts: Mapping[str, str]) -> int:
    """Counts the references that one document alone has. A postcode or a VAT number is on many."""
    named = [found[0] for text in texts.values() if len(found := other.named_in([text])) == 1]
    return len(set(named)) if 2 * len(set(named)) > len(named) else 0


@lru_cache(maxsize=64)
def _references(table: Table, column: Column) -> frozenset[str]:
    return frozenset(it for it in map(_plain, table.values(column)) if len(it) >= _SHORTEST and re.search(r"\d", it))


def _plain(reference: object) -> str:
    return "".join(words_of(str(reference)))
