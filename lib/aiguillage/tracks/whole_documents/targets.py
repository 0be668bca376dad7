"""The documents that a whole-document request is about, or those among which the user must choose."""

import re
from dataclasses import replace

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.index import Index
from aiguillage.documents.naming import Name, documents_named, is_spelt_out, of_period, read_name
from aiguillage.documents.versions import Shelf
from aiguillage.language.terms import words_of
from aiguillage.runs.scope import Scope
from aiguillage.theme import Theme

Targets = dict[str, list[str]]
"""Either `sources` or `choices`. A request to compare has one source if there is no other version."""
_ORDINALS = {
    word: rank
    for rank, words in enumerate(("premier premiere first", "deuxieme second seconde", "troisieme third"), 1)
    for word in words.split()
}
_AND = re.compile(r" (?:et|and|avec|with|to|vs\.?|versus) ")
# Documents that share less text than this are compared on their facts, as any question is.
_COMPARABLE = 0.1
_MOST_CHOICES = 12


def targets_of(theme: Theme, task: str, text: str, cited: list[str], within: Scope) -> Targets | None:
    """Finds the documents that a name means. "This document" means `cited`, the sources of the last answer."""
    knowledge = knowledge_base(theme)
    if not knowledge.has_documents:
        return None
    knowledge.searcher.indexer.refresh()
    with knowledge.searcher.indexer.open() as index:
        shelf, name = Shelf(index, theme.config.documents), read_name(text)
        is_vague = not (name.says_what or name.periods)
        if is_vague and not re.search(r"\b(?:doc|document|fichier|file|version)s?\b", text):
            return None
        cited = list(filter(within.has_document, cited))
        found = cited if is_vague and cited else list(filter(within.has_document, documents_named(index, shelf, name)))
        return _to_sum_up(shelf, name, found) if task == "summary" else _to_compare(index, shelf, name, found)


def chosen(theme: Theme, task: str, reply: str, choices: list[str]) -> Targets | None:
    """Reads which documents the user picked, by their numbers in the list or by words that single them out."""
    words, wanted = words_of(reply), 1 if task == "summary" else 2
    ranks = [_ORDINALS.get(word) or int(word) for word in words if word in _ORDINALS or word.isdecimal()]
    picked = [choice for rank, choice in enumerate(choices, 1) if rank in ranks and len(words) <= 3 * wanted]
    picked = [choice for choice in choices if is_spelt_out(choice, reply)] or picked
    with knowledge_base(theme).searcher.indexer.open() as index:
        shelf = Shelf(index, theme.config.documents)
        for name in () if picked else map(read_name, _AND.split(reply, wanted - 1) if wanted > 1 else [reply]):
            fitting = [one for one in documents_named(index, shelf, name) if one in choices]
            picked += _dated(shelf, name, fitting) if name.says_what or name.periods or name.latest else []
        picked = sorted(set(picked), key=choices.index)
    return {"sources" if len(picked) == wanted else "choices": picked} if len(picked) >= wanted else None


def _dated(shelf: Shelf, name: Name, found: list[str]) -> list[str]:
    if any(is_spelt_out(source, name.text) for source in found):
        return found
    if name.periods:
        found = [source for source in found if any(of_period(shelf, [source], period) for period in name.periods)]
    return found[-1:] if name.latest and all(shelf.facts(source).start for source in found) else found


def _to_sum_up(shelf: Shelf, name: Name, found: list[str]) -> Targets | None:
    dated = _dated(shelf, name, found)
    if len(dated) == 1:
        return {"sources": dated}
    # With none of that date, the others of the kind are offered rather than passed off as it.
    return {"choices": (dated or found)[-_MOST_CHOICES:]} if dated or (found and name.says_what) else None


def _to_compare(index: Index, shelf: Shelf, name: Name, found: list[str]) -> Targets | None:
    of_versions = "version" in name.text
    spelt = [source for source in found if is_spelt_out(source, name.text)]
    if len(spelt) == 2:
        return {"sources": spelt}
    if len(halves := _AND.split(name.text)) == 2:
        first, second = map(read_name, halves)
        # In "the 2021 and the 2025 rules", one half says what both are.
        pair = [
            _dated(shelf, own, documents_named(index, shelf, own if own.says_what else replace(other, text=own.text)))
            for own, other in ((first, second), (second, first))
        ]
        if len(pair[0]) == len(pair[1]) == 1 and pair[0] != pair[1]:
            old, new = sorted(pair[0] + pair[1], key=lambda source: shelf.facts(source).start)
            if of_versions or shelf.facts(old).likeness(shelf.facts(new)) >= _COMPARABLE:
                return {"sources": [old, new]}
    related = {version for source in found if len(shelf.versions(source)) > 1 for version in shelf.versions(source)}
    versions = sorted(related or (found if of_versions else ()), key=lambda source: (shelf.facts(source).start, source))
    if not versions:
        return None
    fits = len(versions) <= 2 and all(of_period(shelf, versions, period) for period in name.periods)
    return {"sources": versions} if fits else {"choices": versions[-_MOST_CHOICES:]}
