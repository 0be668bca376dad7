"""Which words of a French or English question carry its subject."""

from collections.abc import Iterable

from aiguillage.language.sentence import Sentence, phrases

QUESTION_WORDS = phrases(
    """what, which, who, whom, whose, how, why, when, where, whether, quel, quelle, quels, quelles, lequel, laquelle,
    lesquels, lesquelles, qui, que, qu, quoi, combien, comment, pourquoi, quand"""
)
ARTICLES = phrases("the, a, an, le, la, les, l, un, une, des, du")
PREPOSITIONS = phrases(
    "of, for, with, in, on, at, to, from, by, about, de, d, du, des, pour, avec, dans, en, sur, à, au, aux, par, chez"
)
FUNCTION_WORDS = (
    QUESTION_WORDS
    | ARTICLES
    | PREPOSITIONS
    | phrases(
        """i, you, he, she, it, we, they, me, him, her, us, them, my, your, his, its, our, their, this, that, these,
        those, there, is, are, was, were, be, been, am, do, does, did, has, have, had, can, could, should, would, will,
        and, or, but, if, as, so, much, many, any, some, s, t, m, je, j, tu, il, elle, nous, vous, ils, elles, moi, te,
        se, mon, ma, mes, ton, ta, tes, son, sa, ses, notre, nos, votre, vos, leur, leurs, ce, c, cet, cette, ces, ça,
        cela, y, est, sont, était, être, ai, ont, avez, faut, peut, peux, ne, n, et, ou, mais, si"""
    )
)


def singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word[-1] in "sx" else word


def beginnings(words: Iterable[str], letters: int) -> list[str]:
    """Cuts words short, which joins "réserve" and "réserver" with no need to know their language."""
    return [word if word.isdigit() else word[:letters] for word in words]


def subject_words(sentence: Sentence) -> set[str]:
    """Its words but for courtesies, grammar and digits, in the singular."""
    return {singular(word) for word in sentence.core if word.isalpha() and word not in FUNCTION_WORDS}
