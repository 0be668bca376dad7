"""The checkable parts of a text: its dates, numbers and proper names."""

import re
from dataclasses import dataclass
from decimal import Decimal

from aiguillage.language.courtesies import COURTESIES
from aiguillage.language.dates import DateMention, take_dates
from aiguillage.language.numerals import find_numbers
from aiguillage.language.sentences import ends_in_an_abbreviation
from aiguillage.language.text import Language, fold

_CAPITALISED = r"[A-ZÀ-ÖØ-ÞŒ][\w-]*"
_NAME = re.compile(rf"(?<![\w-]){_CAPITALISED}(?:[ \u00a0]{_CAPITALISED})*")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n|])[\s\"«“*_#>(\d.-]*$")
_NOT_NAMES = frozenset(["i", "tva", "vat", "ht", "ttc", "eur", "euro", "euros", "ok", "am", "pm", "ai", "ia", "json"])
_SHORT_REPLIES = frozenset(["yes", "no", "oui", "non", *COURTESIES])
# A list's numbering, a link's address and the minutes of "9:00" claim nothing.
_NO_CLAIM = re.compile(r"(?m)^\s*\d{1,2}[.)](?=\s+\S)|\]\(\S+\)|(?<=\d)[:h]00\b")


@dataclass(frozen=True)
class NumberClaim:
    text: str
    readings: tuple[Decimal, ...]


@dataclass(frozen=True)
class NameClaim:
    text: str
    words: frozenset[str]


Claim = DateMention | NumberClaim | NameClaim


def words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", fold(text)))


def claims_in(answer: str, language: Language) -> list[Claim]:
    dates, rest = take_dates(_NO_CLAIM.sub(" ", answer))
    claims: list[Claim] = list(dates)
    for mention in find_numbers(rest, language):
        if any(map(str.isdigit, mention.text)) or mention.value > 1:  # "une" and "one" are mostly articles
            afternoon = re.match(r"(:\d\d)?\s?p\.?m\b", rest[mention.end : mention.end + 9], re.IGNORECASE)
            claims.append(NumberClaim(mention.text, (*mention.readings, *([mention.value + 12] if afternoon else []))))
    for match in _NAME.finditer(rest):
        words = match[0].split()
        whole_answer = match[0] == answer.strip(" .!\n*") and fold(match[0]) not in _SHORT_REPLIES
        # A sentence's first word has its capital whatever it is.
        before = rest[max(0, match.start() - 12) : match.start()]
        if _SENTENCE_START.search(before) and not (whole_answer or ends_in_an_abbreviation(before)):
            words = words[1:]
        if named := words_of(" ".join(words)) - _NOT_NAMES:
            claims.append(NameClaim(match[0], named))
    return claims
