"""Samples that all take one passage hide that another says otherwise. Code finds that one, and proposes it beside."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from aiguillage.language.numerals import find_numbers
from aiguillage.language.sentences import sentences_of
from aiguillage.language.terms import terms_of
from aiguillage.language.text import Language, language_of
from aiguillage.runs.context import Candidate
from aiguillage.runs.events import Passage

# Of the words of two sentences, the share that they must have in common to be saying the same kind of thing.
_SAME_SHAPE = 0.6


def with_conflicts(
    candidates: list[Candidate], passages: Sequence[Passage], question: str, language: Language
) -> list[Candidate]:
    """Shares the likeliest candidate's votes with each sentence that gives another figure for all that was asked."""
    best, *others = candidates
    if best.doubts or best.calculation or len(best.sources) != 1:
        return candidates
    taken = {source.support for other in others for source in other.sources if other.confidence > 1 / 8}
    rivals = {
        each.support: each for each in _conflicting(best, passages, question, language) if each.support not in taken
    }
    share = best.confidence / (1 + len(rivals))
    quoted = [
        Candidate(f"« {text} »", sources=[each], by_model=True, is_examined=True, agreement=share)
        for text, each in rivals.items()
    ]
    return [replace(best, agreement=share), *quoted, *others] if rivals else candidates


def _conflicting(best: Candidate, passages: Sequence[Passage], question: str, language: Language) -> Iterator[Passage]:
    cited = best.sources[0]
    stated = (_figures(best.text) - _figures(question)) & _figures(cited.support)
    # In the other language, no word of the question could tell the two apart.
    if not stated or language_of(cited.text) not in (None, language):
        return

    def words(text: str) -> set[str]:
        return {term for term in terms_of(text, language) if term.isalpha()}

    def named(passage: Passage, sentence: str, with_document: bool) -> set[str]:
        place = f"{passage.source} {passage.title}" if with_document else ""
        return set(terms_of(question, language)) & set(terms_of(f"{place} {passage.heading} {sentence}", language))

    own = words(cited.support)
    for passage in passages:
        if (passage.source, passage.heading) == (cited.source, cited.heading) or _is_replaced(passage, cited):
            continue
        asked = named(cited, cited.support, is_apart := passage.source != cited.source)
        for sentence in sentences_of(passage.excerpt or passage.text):
            is_alike = len(own & words(sentence)) >= _SAME_SHAPE * len(own | words(sentence)) > 0
            differs = _figures(sentence) and stated.isdisjoint(_figures(sentence))
            if is_alike and differs and set() < asked <= named(passage, sentence, is_apart):
                yield passage.model_copy(update={"support": sentence})


def _is_replaced(passage: Passage, cited: Passage) -> bool:
    """Tells whether the cited passage is a later text on the same subject."""
    is_earlier = bool(passage.in_force) and passage.in_force < cited.in_force and passage.title == cited.title
    return cited.amends == passage.source or passage.source in cited.other_versions or is_earlier


def _figures(text: str) -> set[Decimal]:
    return {mention.value for mention in find_numbers(text, words=False)}
