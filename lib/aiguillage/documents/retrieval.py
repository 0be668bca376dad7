"""From a wide search to what the model reads: the documents in force, in the reranker's order, as whole passages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath
from statistics import fmean
from typing import Protocol

from rapidfuzz import fuzz, process

from aiguillage.documents.chunking import Chunk
from aiguillage.documents.index import Index, StoredPassage
from aiguillage.documents.query import Query
from aiguillage.documents.ranking import Hit
from aiguillage.documents.versions import Shelf
from aiguillage.language.dates import periods_in, take_dates
from aiguillage.language.terms import subject_words, words_of
from aiguillage.language.text import estimate_tokens
from aiguillage.models.reranker import Reranker
from aiguillage.runs.events import Passage
from aiguillage.runs.scope import Scope

# With fewer, and no second embedder, a passage in the other language is often left out.
RERANKED = 40
# Chosen on benchmarks/evidence_cases.yaml and the offices' cases.
_FIRST_WEIGHT, _CLOSENESS_WEIGHT = 0.8, 18
MOST_PASSAGES = 6
# Past the first two, a passage this far below the best is not worth the seconds that it takes to read.
_FAR_BEHIND = 7.0
# What a passage loses if another of its series or version stands for it, or else if its document has been replaced.
_PASSED_OVER, _REPLACED = 9.0, 2.0
_LABEL_TOKENS = 20
_SAME_PASSAGE = 70


class Retriever(Protocol):
    def search(self, text: str, most: int, within: Scope, question: str = "") -> tuple[Query, list[Hit]]:
        """The question as the index reads it, and the candidates, best first."""


@dataclass(frozen=True)
class Ranked:
    hit: Hit
    score: float

    @property
    def source(self) -> str:
        return self.hit.passage.file.source


def in_force(index: Index, shelf: Shelf, question: str, hits: Sequence[Hit], within: Scope) -> list[Hit]:
    """Gives the hits less copies and what is archived or withdrawn. A replaced version's are marked, and sink."""
    periods = periods_in(question) or _months_named(question)
    sources = {hit.passage.file.source for hit in hits if not shelf.is_archived(hit.passage.file.source)}
    instead = {source: shelf.replacement_for(source, question, periods) for source in sources}
    newer = {one: index.chunks(one) for one in set(instead.values()) if one and within.has_document(one)}
    kept: list[Hit] = []
    for hit in (hit for hit in hits if hit.passage.file.source in sources):
        source, chunk = hit.passage.file.source, hit.passage.chunk
        hit.replaced_by = instead[source] or ""
        if hit.replaced_by in newer:
            if shelf.is_withdrawn(source, hit.replaced_by):
                continue
            hit.is_passed_over |= _same_passage(chunk.text, newer[hit.replaced_by]) is not None
        kept.append(hit)
    return _without_copies(shelf, sorted(kept, key=lambda hit: _setback(hit) - hit.score))


def _setback(hit: Hit) -> float:
    return _PASSED_OVER if hit.is_passed_over else _REPLACED if hit.replaced_by else 0.0


def _without_copies(shelf: Shelf, hits: Sequence[Hit]) -> list[Hit]:
    """Keeps the first of the files that have the very same text."""
    sharing = Counter(hit.passage.chunk.text for hit in hits)
    firsts: dict[str, str] = {}

    def is_first(source: str) -> bool:
        return firsts.setdefault(shelf.text(source), source) == source

    return [hit for hit in hits if sharing[hit.passage.chunk.text] == 1 or is_first(hit.passage.file.source)]


def _same_passage(text: str, chunks: Sequence[Chunk]) -> str | None:
    same = process.extractOne(text, [chunk.text for chunk in chunks], scorer=fuzz.ratio, score_cutoff=_SAME_PASSAGE)
    return same[0] if same else None


def _months_named(question: str) -> list[str]:
    """A month with no year may be the last one, as of a monthly report, or a plan for the next: today counts too."""
    today, named = date.today(), (dict(found.parts) for found in take_dates(question)[0])
    months = [parts["month"] for parts in named if parts.keys() == {"month"}]
    return [today.isoformat(), *(f"{today.year - (month > today.month)}-{month:02}" for month in months)]


def reranked(shelf: Shelf, question: str, hits: Sequence[Hit], reranker: Reranker | None) -> list[Ranked]:
    """The scores err apart: the first search knows rare words, the second embedder and the reranker paraphrases."""
    known = [hit.closeness for hit in hits if hit.closeness is not None]
    usual = fmean(known or [0])

    def prior(hit: Hit) -> float:
        closeness = usual if hit.closeness is None else hit.closeness
        return (_FIRST_WEIGHT * hit.score + _CLOSENESS_WEIGHT * closeness if known else hit.score) - _setback(hit)

    ordered = sorted(hits, key=lambda hit: -prior(hit))
    read = ordered[: RERANKED // 2 if len(known) == len(hits) else RERANKED]
    scores = [0.0] * len(read)
    if reranker and read:
        passages = (as_found(shelf, hit, question) for hit in read)
        scores = reranker.scores(question, [f"{passage.place}\n{passage.text}" for passage in passages])
    scores += [min(scores, default=0)] * (len(ordered) - len(read))
    ranked = sorted(
        (Ranked(hit, own + prior(hit)) for hit, own in zip(ordered, scores, strict=True)), key=lambda one: -one.score
    )
    # Closeness orders the passages, but has no level. The best keeps the log of odds that other stages were fitted on.
    level = max((own + hit.score for hit, own in zip(read, scores, strict=False)), default=0)
    return [Ranked(one.hit, one.score - ranked[0].score + level) for one in ranked]


def to_read(
    index: Index, shelf: Shelf, question: str, ranked: Sequence[Ranked], budget: int, within: Scope
) -> list[Passage]:
    """The best passages that fit the budget, each followed by the passage that amends it."""
    chosen: dict[str, Passage] = {}
    left = budget
    for one in _amended_first(shelf, ranked[:RERANKED]):
        if len(chosen) >= MOST_PASSAGES or (len(chosen) > 1 and one.score < ranked[0].score - _FAR_BEHIND):
            break
        if chosen and one.hit.is_passed_over:
            continue
        group = [_to_send(shelf, one, question)]
        if later := _amendment(shelf, one, ranked):
            group.append(_to_send(shelf, later, question, amends=one.source))
        size = sum(estimate_tokens(each.text) + _LABEL_TOKENS for each in group if each.text not in chosen)
        if size <= left or not chosen:
            group[0] = _within(group[0], one.hit, budget)
            # Of two copies of a passage, the first stands, unless the second is known to amend another.
            chosen |= {each.text: each for each in group if each.amends or each.text not in chosen}
            left -= size
    return [_with_other_versions(index, shelf, passage, within) for passage in chosen.values()]


def as_passage(shelf: Shelf, stored: StoredPassage) -> Passage:
    chunk, file, facts = stored.chunk, stored.file, shelf.facts(stored.file.source)
    return Passage(
        source=file.source,
        text=chunk.text,
        heading=chunk.heading,
        page=chunk.page,
        date=facts.start or file.date,
        url=file.url,
        ocr=chunk.ocr,
        digest=file.digest,
        title=facts.title,
        in_force="/".join(filter(None, [facts.start, facts.valid_until])) if facts.start else "",
    )


def as_found(shelf: Shelf, hit: Hit, question: str, score: float = 0.0) -> Passage:
    """Gives a hit as a passage whose title says which document it is, where the passage itself does not."""
    passage = as_passage(shelf, hit.passage)
    shown = set(words_of(f"{passage.title} {passage.heading} {passage.text}"))
    # A file's name is mostly noise, yet may be the only place that says which site or client it is about.
    asked, path = subject_words(question), words_of(passage.source.removesuffix(PurePosixPath(passage.source).suffix))
    named = [word.title() for word in asked if word in hit.names or (word in path and word.isalpha())]
    told = []
    for name in (*shelf.particulars(passage.source), *named):
        told += [] if shown.issuperset(words_of(name)) else [name]
        shown.update(words_of(name))
    title = f"{passage.title} ({' '.join(told)})" if told else passage.title
    return passage.model_copy(update={"title": title, "score": round(score, 3), "replaced_by": hit.replaced_by})


def _to_send(shelf: Shelf, one: Ranked, question: str, amends: str = "") -> Passage:
    passage = as_found(shelf, one.hit, question, one.score)
    return passage.model_copy(update={"amends": amends, "excerpt": passage.text})


def _amended_first(shelf: Shelf, ranked: Sequence[Ranked]) -> list[Ranked]:
    """An amendment changes one figure of a rule. If it is the best passage, the rest of that rule is wanted too."""
    best = ranked[0]
    cited = {name for name in {one.source for one in ranked} if shelf.cites(best.source, best.hit.passage.chunk, name)}
    amended = next(
        (
            one
            for one in ranked
            if one.source in cited and not _setback(one.hit) and _amendment(shelf, one, ranked) is best
        ),
        None,
    )
    return (
        [replace(amended, score=best.score), *(one for one in ranked if one is not amended)] if amended else [*ranked]
    )


def _amendment(shelf: Shelf, amended: Ranked, ranked: Sequence[Ranked]) -> Ranked | None:
    """Of the later passages that cite its document, the one that shares most words with it, and with no other."""

    def terms(one: Ranked) -> set[str]:
        return {term for line in one.hit.passage.sentence_terms for term in line if term.isalpha()}

    def cites(one: Ranked) -> bool:
        return shelf.cites(one.source, one.hit.passage.chunk, amended.source)

    def shared(one: Ranked, other: Ranked) -> int:
        return len(terms(one) & terms(other))

    later = [one for one in ranked[:RERANKED] if one.source != amended.source and not _setback(one.hit) and cites(one)]
    best = max(later, key=lambda one: shared(one, amended), default=None)
    if best is None or shared(best, amended) < 2:
        return None
    rivals = (one for one in ranked if one.source == amended.source)
    return best if all(shared(best, rival) <= shared(best, amended) for rival in rivals) else None


def _within(passage: Passage, hit: Hit, budget: int) -> Passage:
    """A passage that is over the whole budget is cut to an unbroken run of sentences around its best match."""
    spans, text = hit.passage.chunk.spans, passage.text
    if estimate_tokens(text) <= budget:
        return passage
    first = last = int(hit.matches.sum(axis=1).argmax())
    while last + 1 < len(spans) and estimate_tokens(text[spans[first].start : spans[last + 1].end]) <= budget:
        last += 1
    while first and estimate_tokens(text[spans[first - 1].start : spans[last].end]) <= budget:
        first -= 1
    header: list[str] = []
    lead = spans[first].lead
    while lead is not None:
        header[:0] = [text[spans[lead].start : spans[lead].end]] if lead < first else []
        lead = spans[lead].lead
    return passage.model_copy(update={"excerpt": "\n".join([*header, text[spans[first].start : spans[last].end]])})


def _with_other_versions(index: Index, shelf: Shelf, passage: Passage, within: Scope) -> Passage:
    others = {
        source: same
        for source in filter(within.has_document, shelf.versions(passage.source))
        if source != passage.source and (same := _same_passage(passage.text, index.chunks(source)))
    }
    return passage.model_copy(update={"other_versions": others})
