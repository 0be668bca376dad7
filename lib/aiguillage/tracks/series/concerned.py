"""The documents that a question over a series is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aiguillage.documents.naming import KINDS, of_period, read_name
from aiguillage.documents.series.finding import Library, library_of, pattern_of
from aiguillage.language.terms import words_of
from aiguillage.runs.context import RunContext
from aiguillage.tables import Tables
from aiguillage.theme import Theme
from aiguillage.tracks.series.wording import ANY_DOCUMENT, OF_TIME, Wording


@dataclass(frozen=True)
class Concerned:
    noun: str
    sources: list[str]
    among: int = 0
    """If its names rule some out: how many the series has."""
    names: str = ""
    lacks_a_name: bool = False
    """The question has a name that none of them has."""

    @property
    def slots(self) -> dict[str, Any]:
        return {"noun": self.noun, "sources": self.sources, "among": self.among, "names": self.names}


def counted(theme: Theme, context: RunContext) -> Concerned | None:
    """Reads "how many documents are there?". Where a table has that noun too, its rows may be what is counted."""
    noun = Wording(context.question).counted
    if not noun or noun in OF_TIME or not context.within.has_any("documents"):
        return None
    with library_of(theme, context.within) as library:
        sources = library.sources if ANY_DOCUMENT.fullmatch(noun) else library.of_kind(noun)
    tables = Tables(theme, context.within).all() if sources else []
    is_in_a_table = any(is_named(noun, [it.name, *it.columns]) for it in tables if it.gaps is None)
    return Concerned(noun, sources) if sources and not is_in_a_table else None


def is_named(noun: str, names: Sequence[str]) -> bool:
    return any(pattern_of(noun).search(" ".join(words_of(name))) for name in names)


def by_its_noun(library: Library, wording: Wording, found: Sequence[str]) -> Concerned | None:
    """`found` are the sources of the passages that the search gave, the best first."""
    for noun, need in wording.kinds():
        is_a_choice = library.within and ANY_DOCUMENT.fullmatch(noun)
        if need == "a passage" and pattern_of(noun) in KINDS:  # "over 6,000 euros" finds any passage with euros
            need = "nothing"
        shown = found[:1] if need == "the best passage" else found
        openings = [f"{one} {library.shelf.opening(one)}" for one in shown]
        if need != "nothing" and shown and not (is_a_choice or is_named(noun, openings)):
            continue  # before any look at every document, for which an ordinary question would wait
        sources = library.sources if is_a_choice else library.of_kind(noun)
        is_found = need == "nothing" or not set(sources).isdisjoint(shown) or (need == "a passage" and not found)
        if len(sources) > 1 and is_found:
            return narrowed(library, wording, noun, sources)
    return None


def by_its_passages(library: Library, wording: Wording, found: Sequence[str]) -> Concerned | None:
    """For "list every decision about the roof". A question that singles one document out is not over its series."""
    if not (found and wording.is_over_many and (sources := library.like(found[0]))):
        return None
    concerned = narrowed(library, wording, _kind_of(library, found[0]), sources)
    periods = read_name(wording.text).periods
    dated = {one for period in periods for one in of_period(library.shelf, concerned.sources, period)}
    # People type "kelso" too.
    own = set(words_of(f"{found[0]} {library.shelf.facts(found[0]).title}")).intersection(
        it[0] for it in wording.nouns()
    )
    is_named_alone = any(library.holding(sources, word) == [found[0]] for word in own)
    return concerned if len(concerned.sources) > 1 and len(dated) != 1 and not is_named_alone else None


def to_compare(library: Library, wording: Wording) -> Concerned | None:
    """Gives the documents of "does INV-1008 match its order?" or "which invoices differ from their orders?"."""
    for noun in (found[0] for found in wording.nouns()):
        if sources := library.of_kind(noun):
            return narrowed(library, wording, noun, sources)
    named = sorted({one for code in wording.codes for one in library.holding(library.sources, code)})
    named = named or (library.sources if library.within.named or len(library.sources) == 1 else [])
    return Concerned(_kind_of(library, named[0]), named) if named else None


def beyond(theme: Theme, context: RunContext, question: str, added: Sequence[str]) -> Concerned | None:
    """Gives the documents concerned, if these are only some of them."""
    wording = Wording(question)
    with library_of(theme, context.within) as library:
        sources = library.like(added[0])
        if len(set(added) & set(sources)) < 2 or len(read_name(question).periods) > 1:
            return None
        concerned = narrowed(library, wording, _kind_of(library, added[0]), sources)
    return None if set(concerned.sources) <= set(added) else concerned


def narrowed(library: Library, wording: Wording, noun: str, sources: list[str]) -> Concerned:
    """Keeps those that have one of the question's numbers or names. If one of these is nowhere, it keeps them all."""
    held = [library.holding(sources, code) for code in wording.codes]
    for words in wording.names if not held else ():
        held.append(min((found for word in words if (found := library.holding(sources, word))), key=len, default=[]))
    names = ", ".join(wording.codes or map(" ".join, wording.names))
    kept = sorted({source for found in held for source in found}) if held and all(held) else sources
    return Concerned(noun, kept, len(sources) * (len(kept) < len(sources)), names, not all(held))


def _kind_of(library: Library, source: str) -> str:
    label = f"{source} {library.shelf.facts(source).title}".lower().replace("_", " ")
    return next((found[0] for kind in KINDS if (found := kind.search(label))), "documents")
