"""Text that comes with a question. It is read beside the theme's documents, and never added to them."""

from collections.abc import Sequence
from contextlib import suppress

from aiguillage.documents.chunking import chunk_document
from aiguillage.documents.evidence import RELEVANT
from aiguillage.documents.own_retriever import OwnRetriever, share_of_words, within_budget
from aiguillage.documents.readers.text import read_plain_text
from aiguillage.errors import DocumentError
from aiguillage.messages import msg
from aiguillage.runs.context import Evidence
from aiguillage.runs.events import Passage
from aiguillage.theme import Theme

_MOST_WEIGHED = 30


def with_attached(attached: Sequence[Passage], query: str, theme: Theme, found: Evidence | None) -> Evidence:
    """`found` is what the theme holds. It is read too only where it fits the question clearly better."""
    scale, pieces = OwnRetriever(None, theme), [piece for passage in attached for piece in _pieces(passage)]
    likeliest = sorted(pieces, key=lambda piece: -share_of_words(query, f"{piece.place} {piece.text}"))
    weighed = [piece.model_copy(update={"score": scale.weigh(query, piece)[0]}) for piece in likeliest[:_MOST_WEIGHED]]
    ranked = sorted(weighed, key=lambda piece: -piece.score)
    if found and found.relevant and not (ranked and ranked[0].score >= RELEVANT):
        ranked = [*ranked[:1], *found.passages]
    if not ranked:
        return found or Evidence(False, 0.0, msg("no passage matches the question"), query=query)
    # Whoever attaches a file asks about it, whatever their words.
    score, read = max(RELEVANT, ranked[0].score), within_budget(ranked, query, theme.config.retrieval.budget_tokens)
    return Evidence(True, round(score, 3), f"{ranked[0].source} is attached", ranked[0].source, query, read)


def _pieces(passage: Passage) -> list[Passage]:
    with suppress(DocumentError):  # it holds no text
        chunks = chunk_document(read_plain_text(passage.text.encode()))
        return [passage.model_copy(update={"text": chunk.text, "heading": chunk.heading}) for chunk in chunks]
    return []
