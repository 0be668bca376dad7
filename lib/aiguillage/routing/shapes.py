"""The form of a calculation on a price, when the question leaves only the price to find."""

import re

from aiguillage.agents.offer import called_for
from aiguillage.agents.steering import ANY_NUMBER
from aiguillage.language.prices import asks_price
from aiguillage.language.sentence import Sentence
from aiguillage.language.text import detect_language
from aiguillage.routing.calculation import quantities

_SIGNS = {
    "-": "remise|reduction|rabais|ristourne|baisse|discount|off|rebate",
    "+": "hausse|majoration|augmentation|supplement|increase|rise|surcharge",
}
_WITH = "(?:avec|apres|with|after) (?:une? |an? |la |the )?"
_CHANGES = {
    sign: re.compile(rf" {_WITH}(?:(?:{words}) (?:de|of) \S+ %|\S+ % (?:de |d )?(?:{words})) ")
    for sign, words in _SIGNS.items()
}
# The question then wants the change itself, or more than one price.
_ASKS_OTHERWISE = re.compile(
    r" (?:econom\w+|gagn\w+|sav(?:e|ed|ings?)"
    r"|et|and|ou|or|plus|moins|more|less|si|if|chacun\w*|each|par|per|avec|with) "
)
# A price may be given for another length or weight than the one asked, or change after the first.
_MEASURES = re.compile(
    r"min\w*|h|heure|hour|jour\w*|day|nuit\w*|night|semaine|week|moi|month|trimestre|an|ans|annee|year"
    r"|[kmc]?[gml]|kilo\w*|gram\w*|tonne|litre|liter|met(?:re|er)|mile|douzaine|dozen"
)


def calculation_shape(sentence: Sentence) -> str | None:
    """As in "4 * #" for the price of 4 things, or "# - 20%" after a discount. None leaves the model free."""
    words, sign = sentence.padded, ""
    for candidate, change in _CHANGES.items():
        words, found = change.subn(" ", words)
        sign += candidate * found
    if len(sign) > 1 or _ASKS_OTHERWISE.search(words) or "%" in words or called_for(words):
        return None
    brought = quantities(sentence.text, detect_language(sentence.text))
    rates, counts = ([each for each in brought if (each.unit == "%") == wanted] for wanted in (True, False))
    if len(rates) != len(sign) or len(counts) > 1 or any(count.unit == "€" for count in counts):
        return None
    price = f"{counts[0].value:f} * {ANY_NUMBER}" if counts else ANY_NUMBER
    if sign:
        return f"{price} {sign} {rates[0].value:f}%"
    return price if counts and asks_price(sentence.text) and not _MEASURES.fullmatch(counts[0].unit) else None
