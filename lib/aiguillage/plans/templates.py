"""Filling a plan's templates: as a sentence for a person, or as an argument for a tool."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from aiguillage.language.numerals import is_number
from aiguillage.language.text import Language, fold
from aiguillage.plans.model import Conditional
from aiguillage.plans.references import ABSENT, MissingValue, Reference, sole_reference, split_template
from aiguillage.plans.worded import worded, worded_by_name

_CURRENCIES = ("€", "$", "£")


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
            raise MissingValue(
                "{text} has no value. Fill it in, or end the reference in ? to do without.", text=reference.text
            )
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
            return worded_by_name(reference.keys(self.values)[-1], value, self.language, is_money=is_money)
        return worded(value, self.language, reference.style)


def _same(value: Any, expected: Any) -> bool:
    both_text = isinstance(value, str) and isinstance(expected, str)
    return fold(value) == fold(expected) if both_text else bool(value == expected)
