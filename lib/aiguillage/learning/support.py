"""The passage that holds an answer which a person gives."""

from collections.abc import Sequence

from aiguillage.documents.base import knowledge_base
from aiguillage.errors import DocumentError, did_you_mean
from aiguillage.language.sentences import split_sentences
from aiguillage.language.terms import terms_of
from aiguillage.language.text import detect_language, fold
from aiguillage.runs.events import Passage
from aiguillage.theme import Theme
from aiguillage.tracks.claims import NameClaim, claims_in
from aiguillage.tracks.support import Material

SEARCHED = 12
_SHARED_TERMS = 0.6


def find_support(
    theme: Theme, question: str, answer: str, source: str = "", *, from_tables: bool = False
) -> Passage | None:
    """With `source`, its likeliest passage even if the answer is not written there, as a sum would not be."""
    knowledge = knowledge_base(theme)
    if not source:
        if not knowledge.has_documents:
            return None
        found = knowledge.search(f"{question} {answer}", SEARCHED)
        if from_tables:  # the tables took the question, so only a passage that spells it out speaks of it
            return holding(found, question, answer, 0, share=1)
        led_to = evidence.passages if (evidence := knowledge.evidence(question)).relevant else []
        return holding([*led_to, *found], question, answer, len(led_to))
    knowledge.searcher.indexer.refresh()
    names = [file.source for file in knowledge.files()]
    named = [name for name in names if name == source] or [it for it in names if fold(it).endswith(f"/{fold(source)}")]
    if len(named) != 1:
        raise DocumentError(
            "'{name}' has no document named '{source}'. {hint}",
            name=theme.name,
            source=source,
            hint=did_you_mean(source, names),
        )
    ranked = [one for one in knowledge.search(f"{question} {answer}", 4 * SEARCHED) if one.source == named[0]]
    if not (passages := [*ranked, *knowledge.passages(named[0])]):
        raise DocumentError("No text could be read in '{source}'. See its state on the Documents page.", source=source)
    return holding(passages, question, answer, len(passages)) or _with_support(passages[0], question, answer)


def holding(
    passages: Sequence[Passage], question: str, answer: str, on_topic: int, share: float = 0.5
) -> Passage | None:
    """The first that has the answer's figures and dates; failing any, its names; failing any, most of its words.

    A figure alone may be any other thing's. The first `on_topic` passages are known to bear on the question. Any other
    must also say what the figure is of.
    """
    asked, language = Material(question), detect_language(answer, detect_language(question))
    claims = [claim for claim in claims_in(answer, language) if not asked.supports(claim)]
    facts = [claim for claim in claims if not isinstance(claim, NameClaim)] or claims
    own = set(terms_of(answer, language)) - set(terms_of(question, language))
    for at, passage in enumerate(passages):
        text = f"{passage.title} {passage.heading} {passage.text}"
        if facts:
            holds = all(map(Material([text, passage.in_force]).supports, facts))
        else:
            holds = bool(own) and len(own.intersection(terms_of(text, language))) >= _SHARED_TERMS * len(own)
        supported = _with_support(passage, question, answer)
        is_near = at < on_topic and (not at or _shared(f"{passage.heading} {supported.support}", question, answer))
        if holds and (is_near or _speaks_of(supported, question, answer, share)):
            return supported
    return None


def _speaks_of(passage: Passage, question: str, answer: str, share: float) -> bool:
    """Its sentence has most of what the answer adds; or this share of the question's words, and all its names."""
    place, language = f"{passage.source} {passage.title} {passage.heading}", detect_language(passage.text)
    said, asked, answered = (
        {term for term in terms_of(text, language) if term.isalpha()}
        for text in (f"{place} {passage.support}", question, answer)
    )
    if len((answered - asked) & said) >= max(2, _SHARED_TERMS * len(answered - asked)):
        return True
    names = (claim for claim in claims_in(question, detect_language(question)) if isinstance(claim, NameClaim))
    return len(asked & said) >= max(1, share * len(asked)) and all(map(Material([place, passage.text]).supports, names))


def _with_support(passage: Passage, question: str, answer: str) -> Passage:
    claims = claims_in(answer, detect_language(answer))
    sentences = [passage.text[start:end] for start, end in split_sentences(passage.text)]

    def fit(sentence: str) -> int:
        return 4 * sum(map(Material(sentence).supports, claims)) + _shared(sentence, question, answer)

    return passage.model_copy(update={"support": max(sentences, key=fit, default="")})


def _shared(text: str, question: str, answer: str) -> int:
    language = detect_language(text)
    return sum(map(str.isalpha, set(terms_of(text, language)) & set(terms_of(f"{question} {answer}", language))))
