"""How French and English speak of prices. Taking one thing's price for another's is a small model's commonest error."""

import re

from aiguillage.language.text import fold

_MONEY = (
    r"coute(?:nt|ra|ront|rait|raient)?|couts?|prix|tarifs?|montants?|pa[iy]e(?:r|rai|rais|ra|rait|rons)?|verser|facture"
    r"|revien(?:t|nent|drait)|frais|budget|depenser|chere?s?"
    r"|costs?|prices?|pay|owe|fees?|bill|charge[ds]?|spend|cheaper|expensive"
)
_SPEAKS_OF_MONEY = re.compile(rf"\b(?:{_MONEY})\b")
_PRICE_WORD = re.compile(rf"{_MONEY}|totals?|rates?|amounts?")
_ASKS_PRICE = re.compile(
    r"\b(?:combien (?:\S+ ){0,3}(?:coute|pa[iy]e|revien)\w*|quel\w* (?:est |sont )?(?:les? )?(?:prix|cout|tarif|frais)"
    r"|how much (?:is|are|was|were)|(?:how much|what) .{0,80}\b(?:costs?|price|fees?|pay)|the price of)\b"
)
_AMOUNT = re.compile(r"[€$£%]|\b(?:euros?|dollars?|francs?|pounds?|CHF|gratuite?s?|free)\b", re.IGNORECASE)


def speaks_of_money(text: str) -> bool:
    return bool(_SPEAKS_OF_MONEY.search(fold(text)))


def is_price_word(word: str) -> bool:
    """It says that a price is wanted, and not of what."""
    return bool(_PRICE_WORD.fullmatch(fold(word)))


def asks_price(question: str) -> bool:
    return bool(_ASKS_PRICE.search(fold(question)))


def asks_a_listed_price(question: str) -> bool:
    """What something costs, with no figure to work it out from."""
    return asks_price(question) and not re.search(r"\d", question)


def states_an_amount(sentence: str) -> bool:
    return bool(_AMOUNT.search(sentence))
