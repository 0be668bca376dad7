"""An explanation, a list or a letter cannot be voted on as a whole: each sentence is checked against the sources."""

from collections.abc import Sequence

from aiguillage.errors import ModelError
from aiguillage.language.sentences import sentences_of
from aiguillage.language.terms import terms_of
from aiguillage.language.text import Language, detect_language
from aiguillage.runs.events import Passage

_LONG_SENTENCES = 3
# A greeting or a heading states nothing.
_FEWEST_TERMS = 3
_LEAST_SHARE_OF_TERMS = 0.6
# For a sentence in other words than its source, or in the other language.
_LEAST_LIKENESS = 0.6


def is_long(text: str) -> bool:
    return sum(any(map(str.isalpha, sentence)) for sentence in sentences_of(text)) >= _LONG_SENTENCES


def unsupported_sentences(
    text: str, passages: Sequence[Passage], known: Sequence[str], language: Language
) -> list[str]:
    """Gives the sentences that neither the words nor the meaning of a passage, or of what is `known`, bear out."""
    sources = [*(each for passage in passages for each in (passage.place, *sentences_of(passage.text))), *known]
    read = set(terms_of(" ".join(sources), language))

    def is_in_other_words(sentence: str) -> bool:
        terms = set(terms_of(sentence, language))
        return len(terms) >= _FEWEST_TERMS and len(terms & read) < _LEAST_SHARE_OF_TERMS * len(terms)

    if not (doubtful := list(filter(is_in_other_words, sentences_of(text)))):
        return []
    from aiguillage.models.embedder import load_embedder

    try:
        embedder = load_embedder()
    except ModelError:  # a translation cannot then be told from an invention
        return doubtful if detect_language(" ".join(sources), language) == language else []
    likeness = (embedder.embed(doubtful) @ embedder.embed(list(filter(None, sources))).T).max(axis=1)
    return [sentence for sentence, best in zip(doubtful, likeness, strict=True) if best < _LEAST_LIKENESS]
