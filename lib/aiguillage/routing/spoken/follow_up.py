"""Reads a short question that leans on the direct answer before it: "et à 10 % ?", "and times 3?"."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from aiguillage.language.numerals import json_number, parse_number
from aiguillage.messages import msg
from aiguillage.routing.spoken import phrases
from aiguillage.routing.spoken.arithmetic import calculation
from aiguillage.routing.spoken.courtesy import POLITE
from aiguillage.routing.spoken.grammar import Grammar, TooDeep
from aiguillage.routing.spoken.notation import Rules
from aiguillage.routing.spoken.reading import Reading
from aiguillage.routing.spoken.sentence import Sentence, is_year, read_sentence
from aiguillage.routing.spoken.series import read_request, without_threshold
from aiguillage.routing.spoken.vat import spell

_MOST_CHARACTERS = 300
_LINKS = Rules(
    {
        f"""{POLITE} | and | then | (what|how) about | what if (i|you|we) | if (i|you|we) | (can|could) you | instead
        | same [thing] | et | puis | ensuite | si (on|je|tu) | (peux|pourrais) tu | plutot | pareil | idem
        | [la] meme chose | factorial!""": ""
    }
)
_THAT = Rules({"[what (is|s)|combien (fait|font)] [that|it|this|the result|ca|cela|le resultat|le tout]": ""})
_NEW_RATE = Rules({"[a|at|avec|with|pour|for] <percent>": "{0}"})
_NEW_BASE = Rules({"(of|on|for|de|sur|pour) <number>": "{0}"})
_PERCENT_OF = re.compile(r"(?P<rate>[0-9.]+%) \* (?P<base>[0-9.]+)")
_PERCENT_ON = re.compile(r"(?P<base>[0-9.]+) [-+] (?P<rate>[0-9.]+%)")
_ASKED = {"N": "net", "n": "net", "G": "total", "g": "total", "S": "total", "w": "total", "t": "tax", "T": "tax"}


def read_follow_up(
    question: str, language: str, plan: str, slots: Mapping[str, Any], value: float | None
) -> Reading | None:
    """`plan`, `slots` and `value` are those of the previous answer."""
    if len(question) > _MOST_CHARACTERS:
        return None
    sentence = _without_links(read_sentence(question, language))
    if not sentence.words or len(sentence.currencies) > 1 or parse_number(question) is not None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        value = None
    try:
        reading = _next_step(sentence, slots, value) if value is not None else None
        if reading is None and plan == "calcul" and "expression" in slots:
            reading = _other_percentage(sentence, slots["expression"]) or _vat_on_result(sentence, value)
    except TooDeep:
        return None
    if reading is None and plan == "tva" and "amount" in slots:
        reading = _other_vat(sentence, slots)
    if reading is None and plan in ("stats", "alerte", "outliers") and "values" in slots:
        reading = _same_series(sentence, plan, slots)
    return reading


def _without_links(sentence: Sentence) -> Sentence:
    words, start = sentence.words, 0
    while link := _LINKS.match(words, start):
        start = link.end
    end = next(end for end in range(start, len(words) + 1) if _LINKS.cover(words[end:]) is not None)
    numbers = {position - start: number for position, number in sentence.numbers.items()}
    return replace(sentence, words=words[start:end], numbers=numbers)


def _next_step(sentence: Sentence, slots: Mapping[str, Any], value: float) -> Reading | None:
    # "-3, then double it" starts afresh from a negative number.
    if re.match(r"\s*[-−][0-9]", sentence.text):
        return None
    result = Decimal(str(value))
    # A rounded third times 3 is not 1, so a long result gives way to the expression behind it.
    exact = len(result.as_tuple().digits) < 15 or len(slots.get("expression", "")) not in range(1, 200)
    it = f"{result:f}" if exact else slots["expression"]
    grammar, that = Grammar(sentence), _THAT.match(sentence.words, 0)
    step = grammar.apply(phrases.STEPS, 0, it) or (grammar.apply(phrases.STEPS, that.end, it) if that else None)
    if step is None:
        return None
    expression, end = grammar.further_steps(*step)
    if phrases.CLOSING.cover(sentence.words[end:]) is None:
        return None
    return calculation(grammar, expression, msg("it goes on from the last result:"))


def _other_percentage(sentence: Sentence, expression: str) -> Reading | None:
    """After "15 % of 200": "and 20 %?", "and of 300?"."""
    earlier = _PERCENT_OF.fullmatch(expression) or _PERCENT_ON.fullmatch(expression)
    grammar = Grammar(sentence)
    for name, rules in (("rate", _NEW_RATE), ("base", _NEW_BASE)):
        new = grammar.apply(rules, 0)
        if earlier and new and new[1] == len(sentence.words) and not _names_a_year(sentence):
            changed = expression[: earlier.start(name)] + new[0] + expression[earlier.end(name) :]
            return calculation(grammar, changed, msg("it changes one number of the last sum:"))
    return None


def _names_a_year(sentence: Sentence) -> bool:
    return not sentence.currencies and any(is_year(year) and year.value % 100 for year in sentence.numbers.values())


def _vat_on_result(sentence: Sentence, value: float | None) -> Reading | None:
    """After a sum: "plus la TVA", "and with VAT?"."""
    spelt = spell(sentence) if {"vat", "tva", "ttc"} & {*sentence.words} else None
    if value is None or spelt is None or not re.fullmatch(r"[?=]*(?:\+t>?|w|g|>G)[,?]*", spelt[0]):
        return None
    rate = {} if spelt[1] is None else {"rate": json_number(spelt[1])}
    slots = {"amount": value, "includes_tax": False, "asked": "total", **rate}
    return Reading("tva", slots, msg("it adds VAT to the last result"))


def _other_vat(sentence: Sentence, earlier: Mapping[str, Any]) -> Reading | None:
    if (spelt := spell(sentence)) is None or _names_a_year(sentence):
        return None
    letters, rate, amount = spelt
    slots = {**earlier, **({"currency": min(sentence.currencies)} if sentence.currencies else {})}
    if rate is not None:
        slots["rate"] = json_number(rate)
    if new := re.fullmatch(r"[od]?A([NG]?)", letters):
        slots["amount"] = json_number(sentence.numbers[amount].value)
        if new[1] and (new[1] == "G") != slots.get("includes_tax", False):
            slots["includes_tax"] = new[1] == "G"
            slots["asked"] = {"net": "total", "total": "net"}.get(slots.get("asked", ""), "tax")
    elif rate is not None:
        if not re.fullmatch(r"[o=?,d]*[tw]?[=d?,]*", letters):
            return None
    elif asked := re.fullmatch(r"[?=>,]*S?([NGngSwtT])[?=,]*", letters):
        # "What is VAT?" asks for a definition.
        if asked[1] != "T" and re.match(r"[?=]{2}|=\?", letters) and not {"the", "le", "la"} & {*sentence.words}:
            return None
        if {"quoi", "qu"} & {*sentence.words}:
            return None
        slots["asked"] = _ASKED[asked[1]]
    else:
        return None
    return sentence.doubt("tva") or Reading("tva", slots, msg("it changes one thing in the last VAT question"))


def _same_series(sentence: Sentence, plan: str, earlier: Mapping[str, Any]) -> Reading | None:
    threshold, words, numbers = without_threshold(sentence)
    # "What is a median?" and "c'est quoi la variance ?" ask for a definition.
    defines = {"quoi", "qu"} & {*words} or re.search(r"\bwhat (?:is|s|are) (?!the|its|their)", " ".join(words))
    if numbers or defines or ("mean" in words and {"do", "does", "i", "you"} & {*words} and "the" not in words):
        return None
    request = read_request(words, threshold)
    if request is None and threshold is not None and plan != "stats":
        request = read_request([*words, "alert" if plan == "alerte" else "outliers"], threshold)
    if request is None:
        return None
    return Reading(request[0], {"values": earlier["values"], **request[1]}, msg("it asks about the same series"))
