"""The sentences of some passages that come nearest to a question. A small model uses every figure that it is shown."""

from collections.abc import Callable, Sequence

from aiguillage.documents.extracts import sentences_as_read
from aiguillage.errors import ModelError
from aiguillage.language.sentences import points_back
from aiguillage.language.terms import terms_of
from aiguillage.language.text import CELL_BREAK, Language
from aiguillage.models.embedder import DEFAULT_SECOND_EMBEDDER, load_embedder
from aiguillage.runs.events import Passage

_MOST_SENTENCES, _MOST_WEIGHED = 4, 40
_WORD_WEIGHT, _RANK_WEIGHT, _FAR_BEHIND = 0.15, 0.015, 0.15


def nearest_sentences(
    question: str, language: Language, passages: Sequence[Passage], is_wanted: Callable[[str], bool] = bool
) -> list[Passage]:
    """Gives the passages that hold one, each with an excerpt of them."""
    split = [sentences_as_read(passage) for passage in passages]
    places = [(number, at) for number, each in enumerate(split) for at, text in enumerate(each) if is_wanted(text)]
    places = places[:_MOST_WEIGHED]
    texts = [f"{passages[number].heading.rpartition(' > ')[2]}: {split[number][at]}" for number, at in places]
    try:
        asked, *vectors = load_embedder(DEFAULT_SECOND_EMBEDDER).embed([question, *texts])
    except ModelError:
        return list(passages)
    terms = set(terms_of(question, language))
    scores = {
        place: vector @ asked
        + _WORD_WEIGHT * len(terms.intersection(terms_of(text, language))) / (len(terms) or 1)
        - _RANK_WEIGHT * place[0]
        for place, text, vector in zip(places, texts, vectors, strict=True)
    }
    best = sorted(places, key=lambda place: -scores[place])[:_MOST_SENTENCES]
    kept = {place for place in best if scores[place] >= scores[best[0]] - _FAR_BEHIND}
    for number, at in list(kept):
        sentences = split[number]
        if CELL_BREAK in sentences[at]:  # its table's header
            first = next(row for row, text in enumerate(sentences) if CELL_BREAK in text)
            kept |= set() if any(map(str.isdigit, sentences[first])) else {(number, first)}
        elif at and points_back(sentences[at]):
            kept.add((number, at - 1))
    excerpts = ["\n".join(text for at, text in enumerate(each) if (n, at) in kept) for n, each in enumerate(split)]
    pairs = zip(passages, excerpts, strict=True)
    return [it.model_copy(update={"excerpt": text or it.excerpt}) for it, text in pairs if text or it.amends]
