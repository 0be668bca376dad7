"""The values of a plan's slots: as the router read them, as a caller passed them, or as the model finds them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from aiguillage.assistant import Assistant
from aiguillage.errors import PlanError, did_you_mean
from aiguillage.language.numerals import is_number
from aiguillage.language.periods import Period, find_periods, parse_period
from aiguillage.language.sentence import Sentence, plain
from aiguillage.language.text import fold
from aiguillage.language.words import FUNCTION_WORDS
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import Plan
from aiguillage.plans.references import ABSENT
from aiguillage.runs.context import RunContext, RunStopped
from aiguillage.tools.known import leaves, numbers_in

_SCHEMAS: dict[str, dict[str, Any]] = {
    "number": {"type": "number"},
    "numbers": {"type": "array", "items": {"type": "number"}},
    "choice": {"type": "string"},
    "date": {"type": "string", "pattern": r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"},
    "period": {"type": "string"},
    "text": {"type": "string"},
    "boolean": {"type": "boolean"},
    "mapping": {"type": "object"},
}
_MOST_CHOICES_IN_A_SCHEMA = 200


@dataclass(frozen=True)
class Slots:
    plan: Plan
    library: PlanLibrary

    def missing(self, given: Mapping[str, Any]) -> list[str]:
        return [name for name, slot in self.plan.slots.items() if slot.required and given.get(name) is None]

    def values(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every slot, with its default if unset, and each choice as the plan or the table spells it."""
        values = {}
        for name, slot in self.plan.slots.items():
            value = slot.default if given.get(name) is None else given[name]
            read = {"choice": self._chosen, "period": self._period}.get(slot.type)
            values[name] = ABSENT if value is None else read(name, value) if read else value
        return values

    def schema(self, name: str) -> dict[str, Any]:
        slot = self.plan.slots[name]
        schema = {**_SCHEMAS[slot.type], **({"description": slot.description} if slot.description else {})}
        if slot.type == "choice" and len(choices := self.library.choices(self.plan, name)) <= _MOST_CHOICES_IN_A_SCHEMA:
            schema["enum"] = choices
        return schema

    def filled_by_model(self, context: RunContext, assistant: Assistant, given: Mapping[str, Any]) -> dict[str, Any]:
        """One call reads the unset slots. What it makes up is dropped, and the user is asked for what is needed."""
        # A model reads "T3" as March, so periods are read here.
        periods = [name for name, slot in self.plan.slots.items() if slot.type == "period" and not given.get(name)]
        named = list(dict.fromkeys(each.period.iso for each in find_periods(context.question)))
        given = {**given, **(dict(zip(periods, named, strict=True)) if len(periods) == len(named) else {})}
        unset = {
            name: slot for name, slot in self.plan.slots.items() if given.get(name) is None and name not in periods
        }
        properties = {name: {"anyOf": [self.schema(name), {"type": "null"}]} for name in unset}
        lines = [
            f"Task: {self.plan.description}",
            "Read these values from the question, as JSON. Use null for one that it does not give.",
            *(f"- {name}: {slot.description or slot.type}" for name, slot in unset.items()),
            *([f"Today is {date.today()}."] if any(slot.type == "date" for slot in unset.values()) else []),
            f"Question: {context.question}",
        ]
        schema = {"type": "object", "properties": properties, "required": list(unset), "additionalProperties": False}
        reply = assistant.fill(context, "\n".join(lines), schema, purpose=f"{self.plan.name}: slots") if unset else {}
        said = "\n".join([*(f"{run.question}\n{run.answer}" for run in context.history), context.question])
        filled = {**given, **{name: value for name, value in reply.items() if self._was_said(name, value, said)}}
        if missing := self.missing(filled):
            needed = ", ".join(self.plan.slots[name].description.rstrip(".") or name for name in missing)
            ask = context.say("Could you give me: {needed}?", needed=needed)
            raise RunStopped("needs_input", ask)
        return filled

    def _chosen(self, name: str, value: Any) -> Any:
        meanings = self.plan.slots[name].values
        choices = self.library.choices(self.plan, name)
        alike = [value] if value in choices else [choice for choice in choices if fold(choice) == fold(str(value))]
        if len(alike) == 1:
            return meanings[alike[0]] if isinstance(meanings, dict) else alike[0]
        if isinstance(meanings, dict) and value in meanings.values():
            return value
        if self.plan.slots[name].source and (whole := choice_with_part(str(value), choices)):
            return whole
        raise PlanError(
            "{name}: '{name1}' cannot be '{value}'. {hint}",
            name=self.plan.name,
            name1=name,
            value=value,
            hint=did_you_mean(str(value), choices),
        )

    def _period(self, name: str, value: Any) -> str:
        with suppress(ValueError):
            return (parse_period(str(value)) or Period.from_iso(str(value))).iso
        raise PlanError(
            "{name}: '{name1}' cannot be '{value}'. Give a period: 2026-03, or 'last month'.",
            name=self.plan.name,
            name1=name,
            value=value,
        )

    def _was_said(self, name: str, value: Any, said: str) -> bool:
        slot = self.plan.slots[name]
        if value is None or value in ("", []):
            return False
        if slot.type in ("number", "numbers"):
            return not numbers_not_in(said, value)
        if slot.source:
            # "vélo" alone does not pick "vélo Aubrac": some word that was said must set it apart from each other row.
            heard = _words(value) & _words(said)
            others = (choice for choice in self.library.choices(self.plan, name) if fold(choice) != fold(value))
            return bool(heard) and (heard == _words(value) or not any(heard <= _words(other) for other in others))
        return True


def choice_with_part(part: str, choices: Iterable[str]) -> str | None:
    """The one choice that these words are enough to name: "Halbrook" for "Halbrook Lifts".

    In "câble de dérailleur", the last word is another thing, so a common noun counts only at the start of a name.
    """
    words = Sentence(part).words
    if not any(word.isalpha() and len(word) > 2 and word not in FUNCTION_WORDS for word in words):
        return None
    holders = [choice for choice in dict.fromkeys(choices) if set(words) <= set(plain(choice).split())]
    if len(holders) != 1:
        return None
    name = Sentence(holders[0])
    starts = (at for at in range(len(name.words)) if name.words[at : at + len(words)] == words)
    return holders[0] if any(at == 0 or name.typed(at, at + len(words))[0].isupper() for at in starts) else None


def numbers_not_in(text: str, reply: Any) -> list[float]:
    """The numbers, at any depth of a model's JSON, that the text does not have."""
    known = set(map(abs, numbers_in(text)))
    return [number for number in filter(is_number, leaves(reply)) if abs(Decimal(str(number))) not in known]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))
