"""What a run knows, so that an argument can be told from a guess."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Self

from aiguillage.documents.extracts import passages_text
from aiguillage.language.numerals import find_numbers
from aiguillage.language.terms import words_of
from aiguillage.language.text import fold
from aiguillage.language.words import beginnings
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import ToolFinished
from aiguillage.runs.run import events_of
from aiguillage.tools.observations import passages_in
from aiguillage.tools.tool import Tool, alternatives

# Words for a search are the model's to choose; the same goes for text that it is asked to write.
_FREE_TEXT = re.compile(r"query|queries|question|search|recherche|text|message|content|body|note|subject|title|^q$")
_TOOLS_ON_USER_DATA = ("theme", "service", "mcp", "plan")
_STEM_LETTERS = 4


def leaves(value: Any) -> Iterator[Any]:
    """Yields every plain value inside a JSON-like one, keys included."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield key
            yield from leaves(item)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item)
    elif value is not None and not isinstance(value, bool):
        yield value


def numbers_in(value: Any) -> list[Decimal]:
    return [
        number
        for leaf in leaves(value)
        for number in (
            [reading for mention in find_numbers(leaf) for reading in mention.readings]
            if isinstance(leaf, str)
            else [Decimal(str(leaf))]
        )
    ]


def stems(text: str) -> set[str]:
    return set(beginnings(words_of(text), _STEM_LETTERS))


@dataclass(frozen=True)
class Known:
    """The question, the tools' results and the conversation, nearest first."""

    material: list[Any]

    @classmethod
    def of(cls, context: RunContext, *more: str) -> Self:
        results = [call.result for call in reversed(events_of(context.events, ToolFinished)) if call.result]
        shown = [passages_text(passages) if (passages := passages_in(result)) else result for result in results]
        turns = [text for run in reversed(context.history) for text in (run.question, run.answer)]
        return cls([context.question, *more, *shown, *turns])

    def numbers(self) -> list[Decimal]:
        return list(dict.fromkeys(numbers_in(self.material)))

    def constants(self) -> list[str]:
        """Lists what else a calculation may use. Offered for no reason, 100 stands in for any missing price."""
        told = fold(" ".join(map(str, leaves(self.material))))
        return ["1", "2", *(["100"] if re.search(r"%|cent|\b(?:tva|vat|taux|rate|ttc)\b", told) else [])]

    def guessed_argument(self, tool: Tool, arguments: dict[str, Any]) -> str | None:
        """Names the first required argument whose value comes from nowhere."""
        for name in tool.parameters.get("required", ()):
            value, options = arguments.get(name), alternatives(tool.parameters.get("properties", {}).get(name, {}))
            if value is None or any("enum" in option for option in options):
                continue
            if {option.get("type") for option in options} <= {"number", "integer"}:
                known = {abs(number) for number in self.numbers()} | {Decimal(1)}
                if (given := numbers_in(value)) and not any(_near(abs(number), known) for number in given):
                    return name
            elif isinstance(value, str) and tool.origin in _TOOLS_ON_USER_DATA and not _FREE_TEXT.search(name):
                told = " ".join(map(str, leaves([self.material, options, date.today().isoformat()])))
                if not stems(value) & stems(told):
                    return name
        return None


def _near(number: Decimal, known: set[Decimal]) -> bool:
    """Compares to two decimals, since results are shown to the model rounded."""
    return any(abs(number - candidate) < Decimal("0.005") for candidate in known)
