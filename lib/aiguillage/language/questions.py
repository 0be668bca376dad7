"""What kind of answer a question wants, going by its words."""

import re

from aiguillage.language.text import fold

_COMPARES = re.compile(
    r"\b(?:plus|moins|autres?|et|ou|non|sans|pas|not|without|than|most|least|others?|and|or|compar\w+)\b"
)


def asks_who(question: str) -> bool:
    return bool(re.match(r"(?:qui|who)\b", fold(question)))


def asks_who_is(question: str) -> bool:
    """It then names a post, which has fewer synonyms than a verb."""
    return bool(re.match(r"(?:qui (?:est|sont)|who(?:'s| is| are))\b", fold(question)))


def compares(question: str) -> bool:
    """Whether it may need other rows or columns than those that it names."""
    return bool(_COMPARES.search(fold(question)))
