"""A question can take two passages: one names who or what is meant, and the other tells of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from aiguillage.assistant import Assistant
from aiguillage.language.sentences import sentences_of
from aiguillage.language.terms import subject_words, terms_of
from aiguillage.language.text import Language
from aiguillage.runs.context import Candidate, RunContext
from aiguillage.runs.events import ModelCalled, Passage
from aiguillage.runs.run import events_of
from aiguillage.tracks.claims import NameClaim, claims_in
from aiguillage.tracks.documents.searching import can_search_again
from aiguillage.tracks.support import Material

_MOST_NAMES = _LEAST_MENTIONS = 2


def further_passages(
    assistant: Assistant, context: RunContext, question: str, read: Sequence[Passage]
) -> list[Passage]:
    """Searches for the names that the reading came upon, with the words of the question that it left open."""
    from aiguillage.documents.base import knowledge_base

    if not (read and can_search_again(assistant, context)):
        return []
    language, first = context.language, read[0]
    names = [*_lacking(_names_in(question, language), read), *_names_found(context, question, first)][:_MOST_NAMES]
    settled = set(terms_of(f"{first.place} {first.text}", language))
    left = [word for word in subject_words(question) if not settled.issuperset(terms_of(word, language))]
    further: dict[str, Passage] = {}
    for name in names if left else ():
        query = " ".join([name.text, *left])
        found = knowledge_base(assistant.theme).evidence(question, within=context.within, worded=query)
        unread = (each for each in found.passages if all(each.text != other.text for other in read))
        if new := next((each for each in unread if not _lacking([name], [each])), None):
            further |= _with_its_amendments(new, found.passages)
            context.evidence = replace(found, passages=[*(further | _with_its_amendments(first, read)).values()])
    return assistant.retrieve(context, context.evidence.query) if further and context.evidence else []


def linking_passages(best: Candidate, read: Sequence[Passage], question: str, language: Language) -> list[Passage]:
    """Gives the passages that tie a name of the question to the answer's sources, where those do not have it."""
    said = _names_in(f"{best.reasoning}\n{best.text}", language)
    in_the_sources = [name for name in said if not _lacking([name], best.sources)]
    wanted, linking = _lacking(_names_in(question, language), best.sources), []
    for passage in read:
        held = [name for name in wanted if not _lacking([name], [passage])]
        if held and any(map(Material([question, passage.text]).supports, in_the_sources)):
            sentence = max(sentences_of(passage.text), key=lambda it: sum(map(Material(it).supports, held)))
            linking.append(passage.model_copy(update={"support": sentence}))
            wanted = [name for name in wanted if name not in held]
    return linking


def _with_its_amendments(passage: Passage, among: Sequence[Passage]) -> dict[str, Passage]:
    return {each.text: each for each in (passage, *(it for it in among if it.amends == passage.source))}


def _names_found(context: RunContext, question: str, passage: Passage) -> list[NameClaim]:
    readings = [call for call in events_of(context.events, ModelCalled) if call.purpose == "document_answer"]
    asked, read = Material(question), Material(passage.text)
    samples = (sample for call in readings[-1:] for sample in call.samples)
    said = Counter(name for sample in samples for name in _names_in(sample.text, context.language))
    found = (name for name, count in said.most_common() if count >= _LEAST_MENTIONS and read.supports(name))
    return list({name.text: name for name in found if not asked.supports(name)}.values())


def _names_in(text: str, language: Language) -> list[NameClaim]:
    return list(dict.fromkeys(claim for claim in claims_in(text, language) if isinstance(claim, NameClaim)))


def _lacking(names: Sequence[NameClaim], passages: Sequence[Passage]) -> list[NameClaim]:
    held = Material([[passage.place, passage.text] for passage in passages])
    return [name for name in names if not held.supports(name)]
