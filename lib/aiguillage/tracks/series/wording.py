"""The grammar of a question over many documents. It only proposes nouns: the theme's files say which is a series."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from aiguillage.documents.naming import KINDS, LATEST
from aiguillage.language.courtesies import COURTESIES
from aiguillage.language.dates import YEAR
from aiguillage.language.periods import find_periods
from aiguillage.language.terms import is_stop_word, words_of
from aiguillage.language.text import word_set
from aiguillage.tables.wording import MEANS, NEGATIONS, SUMS

Need = Literal["nothing", "a passage", "the best passage"]
"""What the search must have found in the series, for the question to be about all of it."""
ANY_DOCUMENT = re.compile(r"documents?|docs?|fichiers?|files?")
OF_TIME = ("minutes", "mins")
"""Counted, these are a length of time, and no record of a meeting."""
_HOW_MANY = (
    r"(?:how many|number of|count(?: of| the)?|(?:combien|cb)(?: y a t il| a t on| avons nous)? de?|n(?:ombre|b) de?)"
)
_THE = r"(?:(?:of |de )?(?:the|our|my|these|those|l|les?|la|nos|mes|ces|des) )?"
_SUPERLATIVE = (
    r"(?:(?:le|la|les) (?:plus|moins)|(?<!at )(?:most|least)|top|meilleur\w*"
    r"|(?!latest|newest|interest|request)\w{3,}est)"
)
_COURTESY = "|".join(COURTESIES)
_THERE = (
    r"are there|there are|is there|y a t il|il y a|y a|do (?:we|you|i) have|have (?:we|you|i)(?: got)?|(?:we|you) have"
    r"|a t on|on a|avons nous|as tu|avez vous|ai je|are indexed|sont indexes|in (?:all|total)|en tout|au total"
    r"|(?:in|dans) (?:the|this|le|la|ce) (?:theme|folder|dossier|base|index|knowledge base)|here|ici"
)
_PLAIN_COUNT = re.compile(
    rf"(?:(?:{_COURTESY}|{_THERE}|what is the|what s the|quel est le) )*{_HOW_MANY} (?P<noun>\w+(?: \w+)??)"
    rf"(?: (?:{_THERE}|{_COURTESY}))*"
)
_UNLIKE = (
    r"mismatch\w*|disagrees?|inconsistent|incoherent\w*|discrepanc\w+|ecarts?|differ(?:s|e|ences?)?"
    r"|different\w* (?:from|than|to|de|du|des|d|t|ils|elles)"
)
_COMPARES = re.compile(
    rf"\b(?:{_UNLIKE}|match\w*|correspond\w*|conform\w*|concord\w*|agrees? with|tall(?:y|ies)|consistent|coherent\w*"
    r"|reconcil\w+|rapproch\w+|in line with|same \w* ?as|identiques?|compar\w+|colle(?:nt)?)\b"
)
_SHARES = word_set("share part proportion pourcentage percent percentage compared than versus vs")
_OF_THE_PAST = re.compile(
    r"\b(?:how much (?:did|have|has)|combien\b.*\b(?:a|avons|ont|ai) (?:t on |nous )?\w+[eu]s?)\b"
)
_CODE = re.compile(r"(?<![\w/-])(?=[\w/-]*\d)(?:(?=[\w/-]*[A-Za-z])[A-Za-z][\w/-]{3,}|\d{2,}[-/]\d{3,})(?![\w/-])")
_A_PERIOD = re.compile(r"(?i)(?:[qths][1-4]|fy|\d\d|(?:19|20)\d\d)\W?(?:19|20)\d\d")
_CAPITALS = re.compile(
    r"(?<=[\w,'’] )(?:[A-ZÀ-Þ][a-zß-ÿ][^\W\d_]+(?:[ &-]+(?=[A-ZÀ-Þ]))?)+|(?<=\w['’])[A-ZÀ-Þ][a-zß-ÿ]\w+"
)


@dataclass(frozen=True)
class Wording:
    text: str

    @cached_property
    def plain(self) -> str:
        return " ".join(words_of(self.text))

    @property
    def counted(self) -> str:
        """Of "how many invoices are there?", and nothing more: the noun."""
        found = _PLAIN_COUNT.fullmatch(self.plain)
        return found["noun"] if found else ""

    @property
    def compares(self) -> bool:
        return bool(_COMPARES.search(self.plain))

    @property
    def other_side(self) -> list[str]:
        """Of "does it match its purchase order?": the words after "its"."""
        compares = _COMPARES.search(self.plain)
        whose = "its|their|son|sa|ses|leurs?" + "|the|le|la|au" * bool(self.codes and self.is_closed)
        found = compares and re.search(rf"\b(?:{whose}) (.+)", self.plain[compares.end() :])
        return list(filter(_is_a_word, found[1].split())) if found else []

    @property
    def asks_what_differs(self) -> bool:
        return self._says(rf"{_UNLIKE}|not|pas|non|(?:do|does|did|is|are)n t")

    @property
    def is_closed(self) -> bool:
        """Whether it asks for a yes or a no."""
        return not self._says(r"what|which|who|how|why|list\w*|compare[rz]?|quel\w*|qui|quoi|qu est|combien|pourquoi")

    @property
    def counts(self) -> bool:
        return self._says(_HOW_MANY)

    @property
    def adds_up(self) -> bool:
        return self._says("|".join([*SUMS, *MEANS, "en tout|in all|combined|add up|come to|cumule\\w*"]))

    @property
    def is_over_many(self) -> bool:
        """With no noun to go by: whether it asks for a total, a ranking or every one of something."""
        ranks = self._says(r"which|who|quel\w*|qui") and self._says(_SUPERLATIVE)
        every = self._says(r"every(?! (?:day|week|month|year))|list|liste\w*|how many times|combien de fois")
        every = every or self._says(r"(?:all the|(?:tous|toutes) les) (?!jours|mois|ans|semaines)\w+")
        of_a_party = bool(_OF_THE_PAST.search(self.plain) and self.names)
        names_a_day = any(each.period.is_a_day for each in find_periods(self.text))
        is_of_one = names_a_day or not LATEST.isdisjoint(words_of(self._undated))
        return (self.adds_up or ranks or every or of_a_party) and not is_of_one

    def kinds(self) -> Iterator[tuple[str, Need]]:
        """Gives each noun that may name a series of which the question asks about all."""
        # "How many reports must I send?" asks for a rule, unless the search says otherwise.
        is_of_a_rule = self._says("must|should|may i|can i|need to|have to|faut|dois|doit|doivent|devons|peut|peux")
        for noun in self.nouns():
            if need := self._need(noun[0], self.plain[: noun.start()], self.plain[noun.end() :]):
                yield noun[0], "the best passage" if is_of_a_rule else need

    def _need(self, noun: str, before: str, after: str) -> Need | None:
        is_plural, follows = any(word[-1] in "sx" for word in noun.split()), partial(_follows, before)
        if is_plural and follows(_HOW_MANY):
            return None if noun in OF_TIME else "nothing"
        if follows(_SUPERLATIVE) or re.match(r" (?:\w+ )?l(?:a|es?) (?:plus|moins)\b(?! recent)", after):
            return "a passage" if LATEST.isdisjoint(before.split()[-2:]) else None
        if follows(r"(?:which|what|quel(?:le)?s?)") and (is_plural or self._says(_SUPERLATIVE)):
            return "a passage"
        if is_plural and (self.adds_up or follows(r"(?:list\w*|show|montre\w*)(?: me| moi)?(?: all| tous| toutes)?")):
            return "a passage"
        may_be_all = is_plural and self._says(rf"all|tous|toutes|any|qui|dont|combien|how much|{_SUPERLATIVE}")
        return "the best passage" if may_be_all or follows("(?:every|each|chaque)") else None

    def nouns(self) -> list[re.Match[str]]:
        usual = sorted((found for kind in KINDS for found in kind.finditer(self.plain)), key=re.Match.start)
        others = (it for it in re.finditer(r"[a-z]{4,}", self.plain) if _is_a_word(it[0]) and it[0] not in SUMS)
        return [*usual, *(it for it in others if not any(one.start() <= it.start() < one.end() for one in usual))]

    @cached_property
    def codes(self) -> list[str]:
        """Gives the numbers by which it names documents: "INV-1008", "invoice 2041"."""
        bare = (
            re.match(r" (?:no? |number |numero )?(\d{3,})\b", self.plain[it.end() :])
            for it in self.nouns()
            if it[0][-1] not in "sx" and any(kind.fullmatch(it[0]) for kind in KINDS)
        )
        coded = [code for code in _CODE.findall(self.text) if not _A_PERIOD.fullmatch(code)]
        return coded or [found[1] for found in bare if found and (self.compares or not YEAR.fullmatch(found[1]))]

    @cached_property
    def names(self) -> list[list[str]]:
        """Gives the words of each name that the documents concerned must have. None where others count too."""
        words = self.plain.split()
        is_against_others = not (NEGATIONS - {"no"} | _SHARES - {"than"}).isdisjoint(words) or "%" in self.text
        found = [re.findall(r"[^\W\d_]{3,}", name) for name in _CAPITALS.findall(self._undated)]
        is_a_claim = self.is_closed and self._says("is|was|est") and self._says(_SUPERLATIVE)
        is_in_capitals = 2 * sum(map(len, found)) > len(words)
        return [] if is_against_others or is_in_capitals or is_a_claim else found

    @cached_property
    def _undated(self) -> str:
        text = self.text
        for each in find_periods(text):
            text = text[: each.start] + "~" * (each.end - each.start) + text[each.end :]
        return text

    def _says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})\b", self.plain))


def _follows(before: str, lead: str) -> bool:
    """Tells whether a noun is what `lead` bears on."""
    found = re.search(rf"\b{lead} {_THE}((?:\w+ s |\w+ ){{0,3}})$", before)
    return found is not None and all(word == "s" or _is_an_epithet(word) for word in found[1].split())


def _is_a_word(word: str) -> bool:
    return not (is_stop_word(word, "fr") or is_stop_word(word, "en"))


def _is_an_epithet(word: str) -> bool:
    """In "how many unpaid invoices" the invoices are counted, but not in "how many days for invoices"."""
    return _is_a_word(word) and not re.fullmatch(r"days|jours|weeks|months|years|times|hours", word)
