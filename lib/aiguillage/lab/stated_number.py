"""Which of an answer's numbers is its result. Looking for the right one anywhere would pass a list of guesses."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from aiguillage.language.numerals import Mention, find_numbers
from aiguillage.language.text import detect_language, fold, word_set
from aiguillage.language.words import beginnings

_NOT_PROSE = re.compile(r"\[\d+\]|^\s*sources? ?:.*$|\S+://\S+", re.I | re.M)
_STEP_NUMBER = re.compile(r"^\s*(?:step |étape )?\d+ ?[.):] (?=\D)", re.I | re.M)
_LATEX = {"\\times": "×", "\\cdot": "×", "\\div": "÷", "{,}": ",", "\\,": " ", "\\boxed{": " answer: ", "\\": " "}
_UNIT = r"\s*(?:[€$£%]|[a-zé]{2,8}\b)?(?:\s*(?:HT|TTC))?[\s)]*"
_OPERATOR_WORDS = "times|plus|minus|fois|moins|divided by|divisé par|% of|% de"
_OPERATOR = re.compile(rf"{_UNIT}(?:[-−+×x*/÷^]|{_OPERATOR_WORDS})[\s($€£]*", re.I)
_LIST_SEPARATOR = re.compile(r"\s*[€%]?\s*(?:[,;]|,?\s*(?:and|or|et|ou)\b|\n\s*[-*•])[\s$€£]*", re.I)
_OWN_CASE = re.compile(r"\W*(?:\w+ )?(?:for|pour|with|avec|if|si|ttc|ht)\b")
_CLAUSE_END = re.compile(r"[.!?](?:\s|$)|[;\n]|,\s|\s(?:and|et|but|mais)\s")
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|\n")
_CONCLUDES = re.compile(r"\b(?:answer|reponse|resultat|result|therefore|thus|hence|so|donc|ainsi|par consequent)\b")
_SUMS_UP = re.compile(r"[=≈]|\b(?:total|in all|en tout)")
_INTRODUCES = re.compile(r"(?:[=≈:]|\b(?:is|are|was|be|equals?|costs?|est|sont|font|fait|vaut|coute|soit))( \w+)?\W*$")
_DENIES = re.compile(r"\b(?:not|isn't|pas|non)(?: de)?\W*$")
_MONTH = r"\b(?:jan[uv]|febr|fevr|march|mars|a[pv]ril|ma[iy]\b|ju(?:ne|in|ly|il)|augu|aout|septe|octob|novem|decem)\w*"
_ASKS_FOR_SHARE = re.compile(r"\b(?:percent|pourcent|taux|rate|share|part|proportion)")
_TAX = r"(?:[\d.,]+ ?% )?(?:de |la |une )?(?:vat|tva|tax(?:es?)?)"
# The figures that come together in one answer, told apart by their names.
_QUANTITY = re.compile(
    rf"\b(?:(?P<net>net|ht|(?:before|excluding|without|hors|sans) {_TAX})"
    rf"|(?P<total>total|ttc|(?:with|including|after|avec) {_TAX})|(?P<tax>{_TAX})"
    r"|(?P<mean>mean|average|moyenne)|(?P<median>mediane?)|(?P<std>deviation|ecart.type)|(?P<variance>variance)"
    r"|(?P<discount>discount|remise|reduction))\b"
)
_ARTICLES = ("un", "une", "one", "a")
_SMALL_WORDS = word_set(
    """the an of is are was to in on at for with by it what which how much many does do and le la les un une de du des
    est sont au aux en sur pour par avec que quel quelle combien il elle et"""
)
_STEM = 5
_REACH = 300
_MOST_COMPARED = 12


@dataclass(eq=False)
class _Number:
    mention: Mention
    sentence_before: str
    before: str
    after: str
    """With `before`, the rest of its clause."""
    aside: bool
    operand: bool = False
    listed: bool = False

    @property
    def value(self) -> float:
        return float(self.mention.value)

    @property
    def quantity(self) -> str | None:
        """Named just after it ("648 € TTC"), or else before it ("the VAT is 108")."""
        following = _QUANTITY.match(re.sub(r"^\W*(?:euros? )?(?:de |of )?", "", self.after))
        name = following or _QUANTITY.search(self.before)
        return name.lastgroup if name else None

    @property
    def is_code_or_day(self) -> bool:
        day = self.value <= 31 and (
            re.search(f"{_MONTH}$", self.before) or re.match(rf"\w{{0,2}} ?{_MONTH}", self.after)
        )
        return bool(day or re.match(r"0\d", self.mention.text))


def stated_number(answer: str, question: str, *, may_repeat: Callable[[float], bool] | None = None) -> Mention | None:
    """The number that the answer gives as its result; None if it gives none, or only a list.

    A number copied from the question is no result, unless it is picked from a list (a median, an outlier)
    or `may_repeat` says that it can be.
    """
    language, asked = detect_language(question), fold(question)
    in_question = _numbers(question, find_numbers(question, language))
    given = {float(reading) for one in in_question if not one.listed for reading in one.mention.readings}
    text = _prose(answer)
    every = _numbers(text, find_numbers(text, detect_language(text, language)))
    operands = {one.value for one in every if one.operand}
    found = [
        one
        for one in every
        if not (one.listed or one.operand or _DENIES.search(one.before))
        and (one.value not in given or (may_repeat and may_repeat(one.value)))
    ]
    if not found:
        return None
    found = _prefer(found, lambda one: one.mention.text.lower() not in _ARTICLES and not one.is_code_or_day)
    found = _prefer(found, lambda one: not one.aside)
    found = _prefer(found, lambda one: not one.after.startswith("%") or bool(_ASKS_FOR_SHARE.search(asked)))
    found = _prefer(found, lambda one: one.value not in operands)
    if concluding := [one for one in found if _CONCLUDES.search(one.sentence_before)]:
        # The last conclusion, with the other numbers of its sentence.
        found = [one for one in concluding if concluding[-1].sentence_before.startswith(one.sentence_before)]
    if (wanted := _QUANTITY.search(asked)) and any(one.quantity == wanted.lastgroup for one in found):
        # A total can be a step towards a larger one that has no name.
        found = [one for one in found if (one.quantity or "total") == wanted.lastgroup]
    found = found[-_MOST_COMPARED:]
    known = [*given][:_MOST_COMPARED] + [one.value for one in found]
    found = [one for at, one in enumerate(found) if not any(_follows(later, one, known) for later in found[at + 1 :])]
    return _closest(found, _terms(asked)).mention


def _closest(found: list[_Number], asked: Sequence[str]) -> _Number:
    """The number whose clause shares most words with the question."""
    clauses = {one: _terms(f"{one.before} {one.after}") for one in found}
    shared = {one: [at for at, term in enumerate(asked) if term in clauses[one]] for one in found}
    most = max(map(len, shared.values()))
    found = [one for one in found if len(shared[one]) == most]
    found = _prefer(found, lambda one: bool(_INTRODUCES.search(one.before)))
    if summing := [one for one in found if _SUMS_UP.search(one.before)]:
        return summing[-1]
    # A question's last words are its most specific: "the deposit for an electric bike".
    return max(found, key=lambda one: shared[one][::-1])


def _follows(later: _Number, step: _Number, known: Sequence[float]) -> bool:
    """Whether one operation on `step` gives `later`: then the answer shows its working, and `step` is no result."""
    a = step.value
    others = [b for b in known if b not in (a, later.value, 0)]
    outcomes = (c for b in others for c in (a + b, abs(a - b), a * b, a / b, a * (1 + b / 100), a * (1 - b / 100)))
    return later.value != a and any(math.isclose(later.value, c, abs_tol=0.005) for c in outcomes)


def _prose(answer: str) -> str:
    text = _NOT_PROSE.sub(" ", answer).replace("**", "")
    for written, plain in _LATEX.items():
        text = text.replace(written, plain)
    return _STEP_NUMBER.sub(" ", text) if len(_STEP_NUMBER.findall(text)) > 1 else text


def _numbers(text: str, mentions: list[Mention]) -> list[_Number]:
    def in_context(mention: Mention) -> _Number:
        before, after = text[max(0, mention.start - _REACH) : mention.start], text[mention.end : mention.end + _REACH]
        return _Number(
            mention,
            sentence_before=fold(_SENTENCE_END.split(before)[-1]),
            before=fold(_CLAUSE_END.split(before)[-1]),
            after=fold(_CLAUSE_END.split(after)[0]),
            aside=before.rfind("(") > before.rfind(")"),
        )

    numbers = list(map(in_context, mentions))
    gaps = [(left, text[left.mention.end : right.mention.start], right) for left, right in pairwise(numbers)]
    for left, between, right in gaps:
        if _OPERATOR.fullmatch(between):
            left.operand = right.operand = True
    for left, between, right in gaps:
        # No list: "2 × 3 = 6, 6 + 1 = 7", "May 8, 1945", and "900 €, or 300 € for a child's".
        apart = right.operand or left.is_code_or_day or (not left.listed and _OWN_CASE.match(right.after))
        if _LIST_SEPARATOR.fullmatch(between) and not apart:
            left.listed = right.listed = True
    return numbers


def _prefer(found: list[_Number], better: Callable[[_Number], bool]) -> list[_Number]:
    return list(filter(better, found)) or found


def _terms(folded: str) -> list[str]:
    words = (word for word in re.findall(r"[a-z]{2,}|\d+", folded) if word not in _SMALL_WORDS)
    return list(dict.fromkeys(beginnings((word.removesuffix("s") for word in words), _STEM)))
