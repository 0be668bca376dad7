"""What an approved answer rests on, and whether the theme still says so."""

import hashlib
from collections.abc import Hashable, Iterator
from functools import lru_cache
from pathlib import PurePath

from aiguillage.documents.base import knowledge_base
from aiguillage.documents.versions import Shelf
from aiguillage.errors import DocumentError
from aiguillage.messages import msg
from aiguillage.runs.events import Passage
from aiguillage.system.files import storing
from aiguillage.theme import Theme
from aiguillage.theme.approved import ApprovedAnswer, Citation
from aiguillage.tools.toolbox import Toolbox
from aiguillage.tracks.approved.read_as import plan_of

_PASSAGES_SEEN = 12
# In logs of odds: a passage this far below the best is on another subject.
_FAR_BEHIND = 4.0


def fingerprints(theme: Theme, entry: ApprovedAnswer) -> str:
    knowledge = knowledge_base(theme)
    marks = [_tables_mark(theme)] if entry.from_tables else []
    marks += [_recipe_mark(theme, entry)] if entry.read_as else []
    if knowledge.has_documents and not _is_computed(entry):
        found = [one for words in _searches(entry) for one in knowledge.search(words, _PASSAGES_SEEN)]
        found += [passage for _, passage in _on_the_subject(theme, entry)]
        library, standings = _state(theme, entry)
        marks += [library, *standings.values(), *(_mark(passage.text) for passage in found)]
    return " ".join(dict.fromkeys(marks))


def why_stale(toolbox: Toolbox, entry: ApprovedAnswer) -> str:
    """Says why an approved answer no longer holds; empty while it does."""
    theme, seen = toolbox.theme, entry.seen.split()
    if toolbox.retriever is not None:
        return msg("The documents come from a retriever of your own, where a change cannot be noticed.")
    if entry.from_tables and _tables_mark(theme) not in seen:
        return msg("The tables have changed since.")
    if entry.read_as and _recipe_mark(theme, entry) not in seen:
        return msg("The plan or the settings that computed it have changed since.")
    if _is_computed(entry) or not (entry.passages or knowledge_base(theme).has_documents):
        return ""
    library, standings = _state(theme, entry)
    for citation in entry.passages:
        if _passage(theme, citation) is None:
            return msg("Its passage in {source} has changed, or is gone.", source=citation.source)
        if seen and standings[citation.source] not in seen:
            return msg("{source} is no longer in force as it was.", source=citation.source)
    newer = None if library in seen else _unseen_source(theme, entry, library)
    return msg("A passage of {newer} that was not there may cover it.", newer=newer) if newer else ""


def cited(theme: Theme, entry: ApprovedAnswer) -> list[Passage]:
    return [passage for citation in entry.passages if (passage := _passage(theme, citation))]


def _passage(theme: Theme, citation: Citation) -> Passage | None:
    """Finds a cited passage in today's file. An edit elsewhere may cut the passages anew, and is no change to it."""
    try:
        passages = knowledge_base(theme).passages(citation.source)
    except DocumentError:
        return None
    if _spaced(citation.text) not in _spaced(" ".join(passage.text for passage in passages)):
        return None
    holding = (passage for passage in passages if _spaced(citation.support or citation.text) in _spaced(passage.text))
    return next(holding, passages[0]).model_copy(update={"text": citation.text, "support": citation.support})


def _state(theme: Theme, entry: ApprovedAnswer) -> tuple[str, dict[str, str]]:
    """Gives a mark of all the documents, and one of the standing of each that is cited."""
    indexer, corrections = knowledge_base(theme).searcher.indexer, theme.config.documents
    sources = {citation.source for citation in entry.passages}
    indexer.refresh()
    if indexer.watch.any_changed(sources):  # in a large theme, an edit in place can escape the refresh
        indexer.refresh(scan=True)
    with indexer.open() as index:
        shelf = Shelf(index, corrections)
        standings = {source: _mark(f"{source} {shelf.standing(source)}") for source in sorted(sources)}
        return _mark(f"{index.digest()} {corrections}"), standings


@lru_cache(maxsize=2048)
def _unseen_source(theme: Theme, entry: ApprovedAnswer, library: str) -> str | None:
    unseen = (one for is_close, one in _on_the_subject(theme, entry) if is_close and _mark(one.text) not in entry.seen)
    return next((passage.source for passage in unseen), None)


def _on_the_subject(theme: Theme, entry: ApprovedAnswer) -> Iterator[tuple[bool, Passage]]:
    for words in _searches(entry):
        found = knowledge_base(theme).retrieve(words)
        # Its own passage matches its own sentence word for word, so that score is no yardstick for the others.
        rivals = [one.score for one in found if all(one.text != citation.text for citation in entry.passages)]
        least = min(found[0].score - _FAR_BEHIND, max(0, max(rivals, default=0) - _FAR_BEHIND)) if found else 0
        yield from ((bool(one.amends) or one.score >= least, one) for one in found)


def _searches(entry: ApprovedAnswer) -> list[str]:
    """Lists what to search for. A newer text may share its words with the question, or only with the old passage."""
    return [entry.question, *(citation.support for citation in entry.passages[:1] if citation.support)]


def _is_computed(entry: ApprovedAnswer) -> bool:
    """Tells whether its question reads no document, so that a new one changes nothing."""
    return bool(entry.read_as) and not entry.passages


def _recipe_mark(theme: Theme, entry: ApprovedAnswer) -> str:
    plans = [f"plans/{name}" for name in theme.entries("plans") if PurePath(name).stem == plan_of(entry.read_as)]
    texts = [theme.read(file) for file in (*sorted(plans), "tables.yaml")]
    return _mark(f"{texts} {[tool.defaults for tool in theme.config.tools.values() if tool.defaults]}")


def _tables_mark(theme: Theme) -> str:
    return _tables_digest(theme, theme.stamp("tables"))


@lru_cache(maxsize=16)
def _tables_digest(theme: Theme, stamp: Hashable) -> str:
    digests = []
    for path in theme.files("tables").values():
        with storing(path), path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return _mark(" ".join(digests))


def _mark(text: str) -> str:
    return hashlib.sha256(_spaced(text).encode(errors="replace")).hexdigest()[:8]


def _spaced(text: str) -> str:
    return f" {' '.join(text.split())} "
