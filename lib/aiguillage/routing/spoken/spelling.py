"""Mends a slip of one letter in the name of an operation: "subract", "mutliplie"."""

from dataclasses import replace

from aiguillage.routing.spoken import phrases
from aiguillage.routing.spoken.sentence import Sentence

# Long words only: short ones are one letter from too many others.
_OPERATIONS = (
    *("subtract", "multiply", "multiplied", "divided", "divide", "calculate", "square", "squared", "factorial"),
    *("soustrais", "multiplie", "additionne", "divise", "calcule", "combien", "racine", "puissance", "factorielle"),
    *("average", "variance", "deviation", "outliers", "moyenne", "aberrantes", "statistiques"),
)
_OTHER_WORDS = frozenset(("dividend", "divine", "devise", "moyen", "moyennes", "squares", "outlier", "calculs"))
_MOST_WORDS = 40


def respelt(sentence: Sentence) -> Sentence | None:
    """The sentence with its one misspelt operation mended; None if it has none, or several."""
    if len(sentence.words) > _MOST_WORDS:
        return None
    slips = [
        (position, operation)
        for position, word in enumerate(sentence.words)
        if len(word) >= 5 and word.isalpha() and not _is_known(word)
        for operation in _OPERATIONS
        if _one_slip_apart(word, operation)
    ]
    if len({position for position, _ in slips}) != 1:
        return None
    position, operation = slips[0]
    return replace(sentence, words=[*sentence.words[:position], operation, *sentence.words[position + 1 :]])


def _is_known(word: str) -> bool:
    rules = (phrases.OPENING, phrases.PRODUCTS, phrases.POSTFIXES, phrases.OPERANDS, phrases.STATEMENTS)
    return word in _OTHER_WORDS or word in _OPERATIONS or any(word in each.vocabulary for each in rules)


def _one_slip_apart(word: str, target: str) -> bool:
    if word[0] != target[0] or abs(len(word) - len(target)) > 1:
        return False
    from rapidfuzz.distance import OSA

    return OSA.distance(word, target, score_cutoff=1) == 1
