"""A LlamaIndex retriever that the user brings, in place of the theme's index. Its order stands."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any

from aiguillage.documents.evidence import EVIDENCE_WEIGHTS, HOPELESS, KEYWORD_EVIDENCE_WEIGHTS, RELEVANT
from aiguillage.documents.indexer import NO_EMBEDDER
from aiguillage.documents.ranking import weighted
from aiguillage.documents.retrieval import MOST_PASSAGES
from aiguillage.documents.vectors import zero_of
from aiguillage.errors import DocumentError, ModelError
from aiguillage.language.sentences import split_sentences
from aiguillage.language.terms import stem, subject_words, words_of
from aiguillage.language.text import estimate_tokens, shorten, well_formed
from aiguillage.messages import msg
from aiguillage.models.embedder import load_embedder
from aiguillage.runs.context import Evidence
from aiguillage.runs.events import Passage
from aiguillage.runs.scope import EVERYTHING, Scope
from aiguillage.system.redaction import redact
from aiguillage.system.threads import in_thread
from aiguillage.theme import Theme
from aiguillage.theme.config import ThemeConfig
from aiguillage.theme.glossary import glossary_of

DEFAULT_SECONDS = 60
_JUDGED = 3
_MOST_SENTENCES = 40
# The weights take the collection's size, which a retriever does not tell. This is that of a hundred passages.
_SIZE = math.sqrt(math.log(100))


@dataclass(frozen=True)
class OwnRetriever:
    retriever: Any
    theme: Theme
    watch: Callable[[], None] = lambda: None
    """Called while waiting. It stops the search by raising."""

    @cached_property
    def config(self) -> ThemeConfig:
        return self.theme.config

    def search(self, query: str, within: Scope = EVERYTHING) -> list[Passage]:
        query = glossary_of(self.theme).explained(query)
        settings, name = self.config.tools.get("rag_search"), type(self.retriever).__name__
        seconds, began = (settings and settings.timeout) or DEFAULT_SECONDS, time.monotonic()
        found = in_thread(lambda: as_passages(self.retriever.retrieve(query)), "retriever")
        while not wait([found], timeout=0.1).done:
            self.watch()
            if time.monotonic() - began > seconds:
                raise DocumentError(
                    "The retriever {name} did not answer within {seconds} s. Check its server, or raise "
                    "tools.rag_search.timeout in theme.yaml.",
                    name=name,
                    seconds=f"{seconds:g}",
                )
        if error := found.exception():
            why = redact(shorten(f"{type(error).__name__}: {error}", 300))
            raise DocumentError(
                "The retriever {name} failed ({why}). Check its server and its settings.", name=name, why=why
            ) from error
        return [passage for passage in found.result() if within.has_document(passage.source)]

    def evidence(self, query: str, within: Scope = EVERYTHING) -> Evidence:
        """A store returns its nearest nodes however far they are, on a scale of its own: they are weighed here."""
        passages = self.search(query, within)
        if not passages:
            return Evidence(False, 0.0, msg("no passage matches the question"), query=query)
        explained = glossary_of(self.theme).explained(query)
        weighed = [(*self.weigh(explained, passage), passage) for passage in passages[:_JUDGED]]
        score, found, best = max(weighed, key=lambda one: one[0])
        read = within_budget(passages, query, self.config.retrieval.budget_tokens) if score >= HOPELESS else []
        reason = found if score >= RELEVANT else msg("at best, {found}", found=found)
        return Evidence(score >= RELEVANT, round(score, 3), reason, best.source, query, read)

    def weigh(self, query: str, passage: Passage) -> tuple[float, str]:
        share = share_of_words(query, f"{passage.place} {passage.text}")
        signals, weights = {"bias": 1.0, "theme_size": _SIZE, "words_in_passage": share}, KEYWORD_EVIDENCE_WEIGHTS
        found = msg("{source} has {signals} of the question's words", source=passage.source, signals=f"{share:.0%}")
        with suppress(ModelError):
            if self.config.retrieval.embedder != NO_EMBEDDER:
                embedder, spans = load_embedder(self.config.retrieval.embedder), split_sentences(passage.text)
                sentences = [passage.text[start:end] for start, end in spans][:_MOST_SENTENCES]
                vectors, zero = embedder.embed([query, passage.text, *sentences]), zero_of(embedder)
                whole, *each = (vectors[1:] @ vectors[0] - zero) / (1 - zero)
                signals |= {"meaning_of_passage": whole, "meaning_of_sentence": max(each)}
                weights, found = (
                    EVIDENCE_WEIGHTS,
                    msg("{found} and a sentence {max} alike in meaning", found=found, max=f"{max(each):.2f}"),
                )
        return 1 / (1 + math.exp(-weighted(signals, weights))), found


def as_passages(nodes: Sequence[Any]) -> list[Passage]:
    return [passage for passage in map(_as_passage, nodes) if passage.text]


def _as_passage(scored: Any) -> Passage:
    node = scored.node

    def said(*keys: str) -> str:
        """The names that LlamaIndex's readers give."""
        return next((str(node.metadata[key]) for key in keys if node.metadata.get(key)), "")

    url, page = said("url", "URL"), said("page_label", "page")
    source = said("file_name", "source") or PureWindowsPath(said("file_path")).name or url
    return Passage(
        source=source or node.ref_doc_id or node.node_id,
        text=well_formed(node.get_content()).strip(),
        score=scored.score if scored.score and math.isfinite(scored.score) else 0.0,
        page=int(page) if page.isdecimal() else None,
        title=said("title", "document_title"),
        heading=said("heading"),
        date=said("date", "last_modified_date"),
        url=url,
        external=True,
    )


def share_of_words(query: str, text: str) -> float:
    def stems(word: str) -> set[str]:
        return {stem(word, "fr"), stem(word, "en")}

    asked, present = set(subject_words(query)), {each for word in words_of(text) for each in stems(word)}
    return sum(not present.isdisjoint(stems(word)) for word in asked) / max(1, len(asked))


def within_budget(passages: Sequence[Passage], query: str, budget: int) -> list[Passage]:
    """LlamaIndex's usual node is larger than the whole budget, so the first two each get half of it at least."""
    distinct = list({passage.text: passage for passage in passages}.values())[:MOST_PASSAGES]
    chosen: list[Passage] = []
    left = budget
    for rank, passage in enumerate(distinct):
        kept_for_next = min(estimate_tokens(distinct[1].text), budget // 2) if rank == 0 and len(distinct) > 1 else 0
        excerpt = _around_best(passage.text, query, left - kept_for_next) if rank < 2 else passage.text
        if (size := estimate_tokens(excerpt)) <= left or not chosen:
            chosen.append(passage.model_copy(update={"excerpt": excerpt}))
            left -= size
    return chosen


def _around_best(text: str, query: str, budget: int) -> str:
    """The longest unbroken run of sentences that fits, around the one that has most of the question's words."""
    if estimate_tokens(text) <= budget:
        return text
    spans = list(split_sentences(text))
    first = last = max(range(len(spans)), key=lambda at: share_of_words(query, text[slice(*spans[at])]))
    while True:
        wider = [(first, last + 1), (first - 1, last)]
        fitting = (
            (start, end)
            for start, end in (wider if (last - first) % 2 == 0 else reversed(wider))
            if start >= 0 and end < len(spans) and estimate_tokens(text[spans[start][0] : spans[end][1]]) <= budget
        )
        if (grown := next(fitting, None)) is None:
            return text[spans[first][0] : spans[last][1]]
        first, last = grown
