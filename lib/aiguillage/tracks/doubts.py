"""Gives a model's words their sources, and the doubts that code can see in them. No model call."""

import re
from collections.abc import Sequence
from dataclasses import replace

from aiguillage.errors import ModelError
from aiguillage.language.abstention import says_it_does_not_know
from aiguillage.language.numerals import find_numbers
from aiguillage.language.question_forms import polarity_of, read_form
from aiguillage.language.terms import is_stop_word, subject_words, terms_of, words_of
from aiguillage.language.text import Language
from aiguillage.language.words import QUESTION_WORDS
from aiguillage.runs.context import Candidate, Doubt, RunContext
from aiguillage.runs.events import Passage
from aiguillage.tools.observations import passages_seen
from aiguillage.tracks.claims import claims_in
from aiguillage.tracks.long_answers import is_long, unsupported_sentences
from aiguillage.tracks.support import Material, Support, support_of

_FEW_WORDS = 2
_TRANSLATION = 0.6


def examined(context: RunContext, candidate: Candidate, background: Sequence[str] = ()) -> Candidate:
    """Gives a candidate its sources and doubts. `background` is what else the model was told, such as its persona."""
    if not candidate.by_model or candidate.is_examined or candidate.has_doubt("absent"):
        return candidate
    found, passages = support_of(context, candidate, background), passages_seen(context.events)
    unverified = found.unverified
    if passages and found.only_read and is_long(candidate.text):
        known = [context.standalone_question, candidate.note, *background]
        unverified = [*unverified, *unsupported_sentences(candidate.text, passages, known, context.language)]
    return replace(
        candidate,
        is_examined=True,
        sources=found.sources,
        unverified=unverified,
        from_model_knowledge=found.is_unsupported,
        doubts=(*candidate.doubts, *_doubts(context, candidate, found, passages)),
    )


def _doubts(context: RunContext, candidate: Candidate, found: Support, passages: Sequence[Passage]) -> list[Doubt]:
    question, text = context.standalone_question, candidate.text
    if not found.figures and _is_an_admission(text, question, passages, context.language):
        # With nothing to search, the model's own words may say more: "I cannot book that".
        return [Doubt("absent", "" if passages or found.unverified else text)]
    if candidate.data is None and (_is_degenerate(text) or _adds_nothing(text, question, context.language)):
        return [Doubt("unusable")]
    if found.is_made_up:
        return [Doubt("made_up")]
    if found.untraced_figures and found.only_read:
        return [Doubt("untraced_figure")]
    amended = (
        each for each in found.sources if has_unheeded_amendment(each, found.sources, passages, context.language)
    )
    return [Doubt("outdated")] if any(find_numbers(each.support.partition(" ")[2]) for each in amended) else []


def has_unheeded_amendment(
    passage: Passage, cited: Sequence[Passage], read: Sequence[Passage], language: Language
) -> bool:
    """Tells whether the model had a later text on the subject of the supporting sentence, and did not use it."""
    own = {term for term in terms_of(passage.support, language) if term.isalpha()}
    return any(
        later.amends == passage.source and len(own.intersection(terms_of(later.text, language))) > 1
        for later in read
        if all(later.text != other.text for other in cited)
    )


def _is_an_admission(text: str, question: str, passages: Sequence[Passage], language: Language) -> bool:
    """Tells whether the model says that it does not know.

    "Tenants cannot access the roof" takes its words from what was read, and is an answer.
    """
    if polarity_of(text) is not None or not says_it_does_not_know(text, question):
        return False
    added = set(terms_of(read_form(text, language).rest, language)) - set(terms_of(question, language))
    read = {term for passage in passages for term in terms_of(passage.text, language)}
    return not passages or 2 * len(added - read) > len(added)


def _is_degenerate(text: str) -> bool:
    words = re.findall(r"\w+", text)
    runs = list(zip(words, words[1:], words[2:], strict=False))
    return not words or (len(runs) > 6 and 3 * len(set(runs)) < len(runs))


def _adds_nothing(text: str, question: str, language: Language) -> bool:
    """Tells whether an answer only echoes the question.

    To "is parking free?", "parking is free" is an answer; to "who founded the club?", those words are none.
    """
    is_open = not QUESTION_WORDS.isdisjoint(words_of(question))
    if polarity_of(text) is not None or not (is_open or text.rstrip().endswith("?")):
        return False
    asked = set(terms_of(question, language))
    words = (word for word in subject_words(text) if not any(is_stop_word(word, each) for each in ("fr", "en")))
    added = [word for word in words if not asked.issuperset(terms_of(word, language))]
    if not added:
        # To "is it the red or the blue?", a part of the question is an answer.
        return asked == set(terms_of(text, language)) or not {"or", "ou"}.intersection(words_of(question)[1:])
    has_claim = any(not Material(question).supports(claim) for claim in claims_in(text, language))
    return not has_claim and len(added) <= _FEW_WORDS and _are_translations(added, question, language)


def _are_translations(words: list[str], question: str, language: Language) -> bool:
    """Tells whether words only translate the question's, as "la librairie" does "the bookshop"."""
    from aiguillage.models.embedder import load_embedder
    from aiguillage.tables.meanings import meanings_of

    try:
        embedder = load_embedder()
    except ModelError:
        return False
    asked = meanings_of(subject_words(question) or [question], language, embedder)
    said = meanings_of(words, "fr" if language == "en" else "en", embedder)
    return bool((said @ asked.T).max(axis=1).min() >= _TRANSLATION)
