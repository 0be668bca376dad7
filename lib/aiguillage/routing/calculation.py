"""Whether a question on the documents also needs a calculation.

"How many" and a year are no sign of one. What is: an order to calculate, an operation, or a quantity that the user
brings and the passages do not hold ("3 jours" where the document prices one day).
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from aiguillage.language.calendar_words import MONTHS
from aiguillage.language.numerals import Mention, find_numbers
from aiguillage.language.prices import asks_price, speaks_of_money, states_an_amount
from aiguillage.language.sentence import plain
from aiguillage.language.sentences import points_back, split_sentences
from aiguillage.language.text import CELL_BREAK, Language
from aiguillage.language.words import FUNCTION_WORDS, singular
from aiguillage.routing.dates import YEARS


def _any_of(pattern: str) -> re.Pattern[str]:
    """Whole words of a plain text. Line breaks in the pattern only lay it out."""
    alternatives = re.sub(r"\n\s*", "", pattern)
    return re.compile(rf"(?<!\S)(?:{alternatives})(?!\S)")


_ORDER = _any_of(
    """(?:^|(?:et|puis|tu|vous|peux|pouvez|me|and|then|please|you) )
    (?:calcule[rz]?|calculate|compute|work out|multiplie[rz]?|multiply|additionne[rz]?|add up|
    soustrai(?:s|re)|subtract)"""
)
_CALCULATE = _any_of("calcul(?:e[rz]?)?|calculate|compute|converti[rs]|convert")
_AMOUNT = _any_of("combien|how (?:much|many|long|far)|total|totale")
_OWN_CASE = _any_of("je|j|nous|mon|ma|mes|notre|nos|me|m|i|we|my|our|si|if")
_TOTAL = _any_of("au total|en tout|in total|altogether|together|combined|ensemble|(?:prix|cout|montant) total|total")
_GAP = _any_of(
    """(?:difference|ecart) de (?:prix|tarif|cout)|(?:price|cost) (?:difference|gap)|difference in (?:price|cost)|
    how (?:much|many \\w+) (?:more|less|fewer|cheaper|\\w+er)(?: \\S+){0,10} than|
    combien(?: \\S+){0,10} de (?:plus|moins) qu|combien(?: \\S+){0,10} de (?:plus|moins) que|
    de combien(?: \\S+){0,10} (?:plus|moins) \\w+ que?"""
)
_MULTIPLE = _any_of("(?:le|la) (?:double|triple|moitie|tiers|quart) d[eu]s?|(?:twice|double|triple|half(?: of)?) the")
_WITH_TAX = _any_of("ttc|tva comprise|taxes comprises|avec la tva|(?:including|incl|with|after) (?:vat|tax)")
_WITHOUT_TAX = _any_of("ht|hors (?:taxes?|tva)|sans la tva|(?:excluding|excl|without|before) (?:vat|tax)")
_CHANGE = _any_of(
    """remise|reduction|rabais|ristourne|hausse|baisse|majoration|augment\\w+|tva|taxe|pourboire|discount(?:ed)?|off|
    rebate|increased?|decreased?|rise|reduced|surcharge|vat|tax|tip"""
)
_OPERATOR_BEFORE = re.compile(r"(?:multiplie\w* par|divise\w* par|multiplied by|divided by|times|fois|minus|[*×÷+])$")
_ADDED_BEFORE = re.compile(r"(?<!\bau )(?<!\ble )(?<!\bdu )(?<!\ben )\b(?:plus|moins)$")
# After these words, a number is a name, a date, an age or a bound: "article 12", "le 3", "plus de 10".
_LABEL_BEFORE = re.compile(
    r"""(?:\b(?:article|art|page|chapitre|chapter|section|annexe|appendix|version|numero|number|no|code|erreur|error|
    etape|step|niveau|level|type|modele|model|taille|size|zone|ligne|line|salle|room|les|ces|ses|leurs|the|these|those|
    its|their|his|her|which|quel(?:le)?s|top|age|aged|than|over|under|within|(?:plus|moins|dela|partir)\ de|
    (?:of|de)\ (?:plus|moins))|[°\#])$""",
    re.VERBOSE,
)
_NO_UNIT = frozenset({"er", "ere", "e", "eme", "st", "nd", "rd", "th", "am", "pm", *MONTHS})
_PERCENT = ("%", "pour cent", "per cent")
_CURRENCIES = ("€", "$", "£", "dollar")
_NEAR = 40
_MOST_CHARACTERS = 2000


@dataclass(frozen=True)
class Quantity:
    text: str
    value: Decimal
    unit: str
    before: str
    """The plain words that lead to it."""


def quantities(text: str, language: Language) -> list[Quantity]:
    """The numbers that count or measure something: not years, dates, times, ranks or parts of a name."""
    found = (_quantity(text, mention) for mention in find_numbers(text, language))
    return [quantity for quantity in found if quantity]


def why_calculation(question: str, language: Language, passages: Callable[[], str]) -> str | None:
    """A phrase that says why, or None. `passages` gives the best passages' text, and is called only if needed."""
    question = question[-_MOST_CHARACTERS:]
    words, brought = plain(question), quantities(question, language)
    money = speaks_of_money(words)
    asks_amount = money or bool(_AMOUNT.search(words))
    if _ORDER.search(words) or (brought and _CALCULATE.search(words)):
        return "it asks for a calculation"
    for quantity in brought:
        if _OPERATOR_BEFORE.search(quantity.before) or (asks_amount and _ADDED_BEFORE.search(quantity.before)):
            return f"it applies an operation to {quantity.text}"
    if _GAP.search(words):
        return "it asks for a difference"
    if money and (_MULTIPLE.search(words) or (_TOTAL.search(words) and re.search(r" (?:et|and|plus|\+) ", words))):
        return "it combines amounts"
    own_case = bool(_OWN_CASE.search(words))
    for quantity in brought:
        changes = quantity.unit in ("%", "€") and _CHANGE.search(words)
        matters = asks_amount or changes or (own_case and quantity.unit == "€")
        if matters and not _is_stated(quantity, _priced(passages()) if asks_price(question) else passages()):
            return f"it brings a quantity that the documents do not give ({quantity.text})"
        if quantity.unit == "%" and money and (changes or quantity.before.endswith(("avec", "with"))):
            return f"it applies {quantity.text} % to a price"
    if money:
        for asked, other in ((_WITH_TAX, _WITHOUT_TAX), (_WITHOUT_TAX, _WITH_TAX)):
            if asked.search(words) and other.search(stated := plain(passages())) and not asked.search(stated):
                return "the documents give the price on the other side of VAT"
    return None


def _quantity(text: str, mention: Mention) -> Quantity | None:
    raw_before = text[max(0, mention.start - _NEAR) : mention.start]
    raw_after = text[mention.end : mention.end + _NEAR]
    before, after = plain(raw_before), plain(raw_after)
    unit = singular(after.partition(" ")[0])
    if after.startswith(_PERCENT):
        return Quantity(mention.text, mention.value, "%", before)
    if unit in _CURRENCIES or before.endswith(_CURRENCIES[:3]):
        return Quantity(mention.text, mention.value, "€", before)
    if _OPERATOR_BEFORE.search(before) and not before.endswith(("times", "fois")):
        return Quantity(mention.text, mention.value, unit, before)
    if not mention.text.isdigit() and mention.value == 1:
        return None  # "which one", "one of"
    in_name = re.search(r"[^\W\d]-?$|\d[/:-]$|\w\s[A-Z]\w*\s$", raw_before) or re.match(r"[/:-]\w|\s?h\s?\d", raw_after)
    year = mention.text.isdigit() and int(mention.text) in YEARS and unit not in ("km", "kg", "mile", "kwh", "litre")
    dated = after.partition(" ")[0] in _NO_UNIT or before.rpartition(" ")[2] in MONTHS
    hour = unit in ("h", "heure") and before.rpartition(" ")[2] in ("a", "avant", "apres", "vers")
    if in_name or year or dated or hour or _LABEL_BEFORE.search(before):
        return None
    counts_something = unit.isalpha() and unit not in FUNCTION_WORDS
    operand = _OPERATOR_BEFORE.search(before) or _ADDED_BEFORE.search(before) or unit in ("x", "*", "×")
    taken = re.search(r"\b(?:pour|for|en \w+|buy|order|take|rent|sommes|are)$", before)
    return Quantity(mention.text, mention.value, unit, before) if counts_something or operand or taken else None


def _priced(passages: str) -> str:
    """Their tables, and the sentences that give or lead to a price. "Room for 6 people" does not price 6 people."""
    sentences = [passages[start:end] for start, end in split_sentences(passages)]
    return "\n".join(
        sentence
        for sentence, following in zip(sentences, [*sentences[1:], ""], strict=False)
        if CELL_BREAK in sentence
        or states_an_amount(sentence)
        or (states_an_amount(following) and _introduces(sentence, following))
    )


def _introduces(sentence: str, following: str) -> bool:
    return not sentence.endswith(".") or (points_back(following) and not points_back(sentence))


def _is_stated(quantity: Quantity, passages: str) -> bool:
    """Whether the passages hold that number with that unit: the question then only quotes them."""
    for mention in find_numbers(passages):
        if quantity.value in mention.readings:
            following = plain(passages[mention.end : mention.end + _NEAR]).split()[:2]
            near = {*map(singular, following), *plain(passages[max(0, mention.start - 1) : mention.start]).split()}
            units = {"%": {"%", "cent"}, "€": set(_CURRENCIES)}.get(quantity.unit, {quantity.unit})
            # A large number is no coincidence, even if its unit is in the other language.
            if units & near or quantity.value > 100:
                return True
    return False
