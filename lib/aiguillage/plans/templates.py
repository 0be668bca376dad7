"""Filling a plan's templates: as a sentence for a person, or as an argument for a tool."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeGuard

from aiguillage.numerals import format_number
from aiguillage.plans.model import Conditional
from aiguillage.plans.references import ABSENT, MissingValue, Reference, sole_reference, split_template
from aiguillage.text import Language, fold

_CURRENCIES = ("€", "$", "£")
_ACRONYMS = frozenset(("ht", "ttc", "tva", "vat", "id", "url"))
# A whole number under such a name is a label: the year 2024 is not written "2,024".
_NAMES_A_LABEL = re.compile(r"\b(annee|year|code|zip|cp|ref|reference|id|numero|poste|extension|tel|telephone|phone)\b")
_NAMES_MONEY = re.compile(r"\b(prix|price|tarif|cout|cost|montant|ht|ttc|eur|euros?)\b|[€$£]")
_ENDS_IN_A_UNIT = re.compile(r"_(kg|g|km|m|cm|mm|m2|m3|l|ml|h|kwh|bar|eur|euros|usd)$")
_LONGEST_SHORT_LIST = 24


class Values(dict[str, Any]):
    """What a plan's references may name. The list of tools is built only for a plan that asks for it."""

    def __init__(self, known: dict[str, Any], list_tools: Callable[[], str]) -> None:
        super().__init__(known)
        self.list_tools = list_tools

    def __missing__(self, name: str) -> str:
        if name != "tools":
            raise KeyError(name)
        return self.list_tools()


@dataclass(frozen=True)
class Scope:
    values: Values
    language: Language

    def adding(self, name: str, value: Any) -> "Scope":
        return Scope(Values({**self.values, name: value}, self.values.list_tools), self.language)

    def look_up(self, template: str) -> Any:
        """The value of a template that is one reference."""
        reference = sole_reference(template)
        return reference.follow(self.values) if reference else template

    def holds(self, condition: Conditional) -> bool:
        if condition.when is not None:
            value = self.look_up(condition.when)
            if not (value if condition.equals is None else _same(value, condition.equals)):
                return False
        return condition.unless is None or not self.look_up(condition.unless)

    def argument(self, value: Any, *, arithmetic: bool = False) -> Any:
        """A lone reference keeps its type. In `arithmetic`, -3 is written (-3), so that "{x}^2" is 9."""
        if isinstance(value, list):
            return [filled for item in value if (filled := self.argument(item)) is not ABSENT]
        if isinstance(value, dict):
            return {key: filled for key, item in value.items() if (filled := self.argument(item)) is not ABSENT}
        if not isinstance(value, str):
            return value
        if (reference := sole_reference(value)) and not reference.style:
            return self._present(reference, may_be_absent=True)
        return self.plain_text(value, arithmetic=arithmetic)

    def plain_text(self, template: str, *, arithmetic: bool = False) -> str:
        """For a tool or the model: numbers in plain digits, lists and objects as JSON."""
        pieces = split_template(template)
        return "".join(piece if isinstance(piece, str) else self._for_a_tool(piece, arithmetic) for piece in pieces)

    def sentence(self, template: str) -> str:
        pieces = split_template(template)
        values = [piece if isinstance(piece, str) else self._present(piece) for piece in pieces]
        text = ""
        for position, (piece, value) in enumerate(zip(pieces, values, strict=True)):
            if isinstance(piece, str):
                text += piece
            elif value is not ABSENT:
                after = "".join(part for part in values[position + 1 : position + 3] if isinstance(part, str))
                is_money = text.endswith(_CURRENCIES) or after.lstrip().startswith(_CURRENCIES)
                text += self._for_a_person(piece, value, is_money)
            elif all(isinstance(following, str) for following in pieces[position + 1 : position + 2]):
                text = text.removesuffix(" ")  # "12 {unit?}." with no unit is "12."
        return text.strip()

    def _present(self, reference: Reference, *, may_be_absent: bool = False) -> Any:
        value = reference.follow(self.values)
        # An empty cell must not let a tool's default stand in for it.
        if value is None or (value is ABSENT and not (may_be_absent or reference.optional)):
            raise MissingValue(f"{reference.text} has no value. Fill it in, or end the reference in ? to do without.")
        return value

    def _for_a_tool(self, reference: Reference, arithmetic: bool) -> str:
        value = self._present(reference)
        if value is ABSENT:
            return ""
        if reference.style.endswith("f") and is_number(value):
            return format(value, reference.style)
        if reference.style:
            return worded(value, self.language, reference.style)
        if is_number(value):
            digits = format(Decimal(str(value)).normalize(), "f") if isinstance(value, float) else str(value)
            return f"({digits})" if arithmetic and value < 0 else digits
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    def _for_a_person(self, reference: Reference, value: Any, is_money: bool) -> str:
        if is_number(value) and not reference.style:
            return _named(reference.keys(self.values)[-1], value, self.language, is_money=is_money)
        return worded(value, self.language, reference.style)


def is_number(value: Any) -> TypeGuard[int | float]:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and not isinstance(value, bool)


def worded(value: Any, language: Language, style: str = "") -> str:
    """Any JSON value, as a person of that language would write it."""
    if style == "count":
        if not isinstance(value, list | dict):
            raise MissingValue(f"{value!r:.40} is no list, so it has no count. Remove ':count'.")
        return format_number(len(value), language)
    if style == "label":
        return as_label(str(value))
    if isinstance(value, list):
        return _listed(value, language, style)
    if isinstance(value, dict):
        colon = " : " if language == "fr" else ": "
        pairs = [f"{as_label(key)}{colon}{_named(key, item, language)}" for key, item in value.items()]
        return _listed(pairs, language, style)
    if isinstance(value, bool):
        return {"fr": ("non", "oui"), "en": ("no", "yes")}[language][value]
    if not is_number(value):
        return "–" if value is None or value is ABSENT else str(value)
    if style == "short" and isinstance(value, float) and value:
        value = round(value, max(4, 3 - math.floor(math.log10(abs(value)))))
    return format_number(value, language, decimals=int(style[1]) if style.endswith("f") else None)


def as_label(name: str) -> str:
    spaced = _ENDS_IN_A_UNIT.sub(r" (\1)", name).replace("_", " ")
    words = " ".join(word.upper() if word in _ACRONYMS else word for word in spaced.split())
    return words[:1].upper() + words[1:]


def markdown_table(rows: list[dict[str, Any]], language: Language) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [
        [as_label(column) for column in columns],
        ["---"] * len(columns),
        *([_named(column, row.get(column), language) for column in columns] for row in rows),
    ]
    return "\n".join(f"| {' | '.join(map(_as_cell, line))} |" for line in lines)


def _as_cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _named(name: str, value: Any, language: Language, *, is_money: bool = False) -> str:
    words = fold(name.replace("_", " "))
    if is_number(value) and value == int(value):
        return str(int(value)) if _NAMES_A_LABEL.search(words) else worded(value, language)
    if is_number(value) and value == round(value, 2) and (is_money or _NAMES_MONEY.search(words)):
        return worded(value, language, ".2f")
    return worded(value, language)


def _listed(items: list[Any], language: Language, style: str) -> str:
    if style == "short" and len(items) > _LONGEST_SHORT_LIST:
        items = [*items[:12], "…", *items[-4:]]
    texts = [worded(item, language, style if style.endswith("f") else "") for item in items]
    if style == "bullets":
        return "\n".join(f"- {text}" for text in texts)
    # "1,5, 2,5" and "1,200, 300" cannot be read back.
    if any("," in text for text in texts) or (language == "fr" and any(map(is_number, items))):
        return (" ; " if language == "fr" else "; ").join(texts)
    return ", ".join(texts)


def _same(value: Any, expected: Any) -> bool:
    both_text = isinstance(value, str) and isinstance(expected, str)
    return fold(value) == fold(expected) if both_text else bool(value == expected)
