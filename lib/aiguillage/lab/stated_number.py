"""Which of an answer's numbers is its result. Looking for the right one anywhere would pass a list of guesses."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from aiguillage.numerals import Mention, find_numbers
from aiguillage.text import detect_language, fold

_NOT_PROSE = re.compile(r"\[\d+\]|^\s*(?:step |étape )?\d+ ?[.):] (?=\D)|^\s*sources? ?:.*$|\S+://\S+", re.I | re.M)
_LATEX = {"\\times": "×", "\\cdot": "×", "\\div": "÷", "{,}": ",", "\\,": " ", "\\boxed{": " answer: ", "\\": " "}
_UNIT = r"\s*(?:[€$£%]|[a-zé]{2,8}\b)?(?:\s*(?:HT|TTC))?[\s)]*"
_OPERATOR = re.compile(rf"{_UNIT}(?:[-−+×x*/÷^]|times|plus|minus|fois|moins|divided by|divisé par)[\s($€£]*", re.I)
_LIST_SEPARATOR = re.compile(r"\s*[€%]?\s*(?:[,;]|,?\s*(?:and|or|et|ou)\b|\n\s*[-*•])[\s$€£]*", re.I)
_CLAUSE_END = re.compile(r"[.!?](?:\s|$)|[;\n]|,\s|\s(?:and|et|but|mais)\s")
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n")
_CONCLUDES = re.compile(r"\b(?:answer|reponse|resultat|result|therefore|thus|hence|so|donc|ainsi|par consequent)\b")
_SUMS_UP = re.compile(r"[=≈]|\b(?:total|in all|en tout)")
_INTRODUCES = re.compile(
    r"(?:[=≈:]|\b(?:is|are|was|be|equals?|costs?|est|sont|font|fait|vaut|coute|soit))(?: \w+)?\W*$"
)
_DENIES = re.compile(r"\b(?:not|isn't|pas|non)(?: de)?\W*$")
_ARTICLES = ("un", "une", "one", "a")
_SMALL_WORDS = frozenset(
    re.findall(
        r"\w+",
        """the an of is are was to in on at for with by it what which how much many does do and le la les un une de du
        des est sont au aux en sur pour par avec que quel quelle combien il elle et""",
    )
)
_SAME_THING = {"tax": "tva", "vat": "tva", "avera": "mean"}
_STEM = 5


@dataclass(eq=False)
class _Candidate:
    mention: Mention
    lead: str
    """Its sentence, up to it."""
    clause: str
    operand: bool
    listed: bool

    @cached_property
    def terms(self) -> set[str]:
        return set(_terms(self.clause))


def stated_number(
    answer: str, question: str, *, may_repeat: Callable[[float], bool] = lambda _: False
) -> Mention | None:
    """The number that the answer gives as its result; None if it gives none, or only a list.

    A number copied from the question is no result, unless it is picked from a list (a median, an outlier)
    or `may_repeat` says that it can be.
    """
    text = _NOT_PROSE.sub(" ", answer).replace("**", "")
    for written, plain in _LATEX.items():
        text = text.replace(written, plain)
    language = detect_language(question)
    in_question = _candidates(question, find_numbers(question, language))
    given = {reading for number in in_question if not number.listed for reading in number.mention.readings}
    found = _candidates(text, find_numbers(text, detect_language(text, language)))
    operands = {candidate.mention.value for candidate in found if candidate.operand}
    found = [
        candidate
        for candidate in found
        if not (candidate.listed or candidate.operand or _DENIES.search(candidate.lead))
        and (candidate.mention.value not in given or may_repeat(float(candidate.mention.value)))
    ]
    found = _prefer(found, lambda candidate: candidate.mention.text.lower() not in _ARTICLES)
    found = _prefer(found, lambda candidate: candidate.lead.count("(") <= candidate.lead.count(")"))
    found = _prefer(found, lambda candidate: candidate.mention.value not in operands)
    if concluding := [candidate for candidate in found if _CONCLUDES.search(candidate.lead)]:
        # The last conclusion, with the other numbers of its sentence.
        found = [candidate for candidate in concluding if concluding[-1].lead.startswith(candidate.lead)]
    if not found:
        return None
    asked = _terms(question)
    shared = {one: [at for at, term in enumerate(asked) if term in one.terms] for one in found}
    most = max(map(len, shared.values()))
    found = [candidate for candidate in found if len(shared[candidate]) == most]
    found = _prefer(found, lambda candidate: bool(_INTRODUCES.search(candidate.lead)))
    if summing := [candidate for candidate in found if _SUMS_UP.search(candidate.clause)]:
        return summing[-1].mention
    # A question's last words are its most specific: "the deposit for an electric bike".
    return max(found, key=lambda candidate: shared[candidate][::-1]).mention


def _candidates(text: str, mentions: list[Mention]) -> list[_Candidate]:
    operands, listed = set(), set()
    for left, right in pairwise(mentions):
        between = text[left.end : right.start]
        if _LIST_SEPARATOR.fullmatch(between):
            listed |= {left.start, right.start}
        elif _OPERATOR.fullmatch(between):
            operands |= {left.start, right.start}
    # In "2 × 3 = 6, 6 + 1 = 7" the comma separates two sums, not the items of a list.
    for left, right in pairwise(mentions):
        if right.start in operands and left.start not in operands:
            listed.discard(left.start)

    def around(mention: Mention, boundary: re.Pattern[str]) -> tuple[str, str]:
        before, after = text[max(0, mention.start - 300) : mention.start], text[mention.end : mention.end + 300]
        return fold(boundary.split(before)[-1]), fold(boundary.split(after)[0])

    return [
        _Candidate(
            mention,
            lead=around(mention, _SENTENCE_END)[0],
            clause=" ".join(around(mention, _CLAUSE_END)),
            operand=mention.start in operands,
            listed=mention.start in listed,
        )
        for mention in mentions
    ]


def _prefer(found: list[_Candidate], better: Callable[[_Candidate], bool]) -> list[_Candidate]:
    return list(filter(better, found)) or found


def _terms(text: str) -> list[str]:
    words = (word for word in re.findall(r"[a-z]{2,}|\d+", fold(text)) if word not in _SMALL_WORDS)
    stems = (word.removesuffix("s")[:_STEM] for word in words)
    return list(dict.fromkeys(_SAME_THING.get(stem, stem) for stem in stems))
