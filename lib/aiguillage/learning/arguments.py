"""A call's arguments, with each value replaced by the slot or the reference that would give it again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from aiguillage.errors import TableError
from aiguillage.language.numerals import is_number, parse_number, parse_number_list
from aiguillage.language.sentence import Sentence, plain
from aiguillage.language.text import fold, shorten
from aiguillage.language.words import singular
from aiguillage.learning.calls import SEARCH, TABLE, Call, CannotLearn, Leaf
from aiguillage.learning.origins import Origins, is_percentage
from aiguillage.learning.question import Place, Question, places_of
from aiguillage.messages import msg
from aiguillage.plans.references import as_literal, as_template
from aiguillage.tables import Tables
from aiguillage.theme import Theme
from aiguillage.tools.tool import Tool, alternatives

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ZERO_FIRST = re.compile(r"0\d")  # a code such as 0101, and no number
_COLUMN_REFERENCE = re.compile(r"[^.]*[^\W\d][^.]*\.[^.]+")


@dataclass(frozen=True)
class Arguments:
    call: Call
    tool: Tool
    theme: Theme
    earlier: Sequence[Call]
    origins: Origins
    names_vary: bool
    """False keeps the names of the question as fixed words, so that only its numbers and dates are slots."""

    @property
    def question(self) -> Question:
        return self.origins.question

    def generalised(self) -> dict[str, Any]:
        filled = {name: self._argument(name, value) for name, value in self.call.event.arguments.items()}
        return {name: value for name, value in filled.items() if value is not None}

    def _argument(self, name: str, value: Any) -> Any:
        """None leaves the argument to the tool's default, so that the plan follows theme.yaml."""
        schema = self.tool.parameters.get("properties", {}).get(name, {})
        if self.tool.name == TABLE:
            return self._table_argument(name, value)
        if value == schema.get("default"):
            return self._default(name, value)
        if self.tool.name == SEARCH:
            return self._query(value)
        if name == "expression" and isinstance(value, str):
            return self.origins.in_expression(value, self.earlier)
        if name in ("values", "x") and isinstance(value, str):
            if listed := parse_number_list(value):
                return self._list(name, [float(number) for number in listed])
            if _COLUMN_REFERENCE.fullmatch(value):
                return value
        choices = [str(choice) for option in alternatives(schema) for choice in option.get("enum", ())]
        if choices and isinstance(value, str):
            return self._named(name, value, type="choice", values=choices) or value
        return self._value(name, value)

    def _default(self, name: str, value: Any) -> str | None:
        if not is_number(value):
            return None
        number = Decimal(str(value))
        stated = any(number in m.readings and is_percentage(self.question.text, m) for m in self.question.numbers)
        return self.origins.of(number, self.earlier, name=name, constant=not stated)

    def _table_argument(self, name: str, value: Any) -> Any:
        if name == "where" and isinstance(value, dict):
            return {column: self._condition(column, wanted) for column, wanted in value.items()}
        if name == "limit" and any(value in mention.readings for mention in self.question.numbers):
            return self.origins.of(Decimal(value), (), name=name, constant=value == 1)
        return value  # the table, its columns and the aggregate follow from the question's fixed words

    def _condition(self, column: str, wanted: Any) -> Any:
        if not isinstance(wanted, str):
            return self._value(column, wanted)
        source = f"{self.call.event.arguments.get('table')}.{column}"
        # The model may have asked for "Aubrac" where the question and the table have "vélo Aubrac".
        cells = [cell for cell in self._cells(source) if fold(wanted) in fold(cell) and self.question.find(cell)]
        if cells and (parse_number(wanted) is None or _ZERO_FIRST.match(wanted)):
            cell = max(cells, key=len)
            return self._named(column, cell, type="choice", **{"from": source}) or as_literal(wanted)
        return self._value(column, wanted)

    def _cells(self, source: str) -> list[str]:
        try:
            return Tables(self.theme).values(source)
        except TableError as error:
            raise CannotLearn(msg("its table has changed since. {error}", error=error)) from error

    def _value(self, name: str, value: Any) -> Any:
        if is_number(value):
            return self.origins.of(Decimal(str(value)), self.earlier, name=name)
        if isinstance(value, dict):
            return {key: self._value(key if key.isidentifier() else name, item) for key, item in value.items()}
        if isinstance(value, list):
            return self._list(name, value)
        return self._text(name, value) if isinstance(value, str) else value

    def _list(self, name: str, items: list[Any]) -> Any:
        numbers, size = self.question.numbers, len(items)
        places = []
        if size > 1 and all(map(is_number, items)):
            for start in range(len(numbers) - size + 1):
                run = numbers[start : start + size]
                listed = parse_number_list(self.question.text[run[0].start : run[-1].end], self.question.language)
                if listed == [Decimal(str(item)) for item in items]:
                    places.append((run[0].start, run[-1].end))
        leaves = self._leaves_equal_to(items)
        if len(places) + len(leaves) > 1:
            raise CannotLearn(msg("the origin of the list given as '{name}' is ambiguous: it occurs twice.", name=name))
        if places:
            return self._slot(places[0], name, type="numbers")
        return f"{{{leaves[0].reference}}}" if leaves else [self._value(name, item) for item in items]

    def _text(self, name: str, text: str) -> str:
        if plain(text) == plain(self.question.text):
            return "{question}"
        if _ISO_DATE.fullmatch(text) and (place := self.question.find_date(text)):
            return self._slot(place, name, type="date")
        is_a_number = parse_number(text) is not None and not _ZERO_FIRST.match(text)
        if not is_a_number and self.question.find(text):
            return self._named(name, text, type="text") or as_literal(text)
        if leaves := self._leaves_equal_to(text):
            if len(leaves) > 1:
                origins = " or ".join(f"{{{leaf.reference}}}" for leaf in leaves[:3])
                raise CannotLearn(msg("the origin of '{text}' is ambiguous: {origins}.", text=text, origins=origins))
            return f"{{{leaves[0].reference}}}"
        if foreign := self._words_not_asked(text):
            raise CannotLearn(
                msg(
                    "'{foreign}', given to {name} as '{name2}', is neither in the question nor a value of an earlier "
                    "result, so it would be frozen into the plan. Ask again with it in the question.",
                    foreign=foreign[0],
                    name=self.tool.name,
                    name2=name,
                )
            )
        return self.origins.in_expression(as_literal(text), self.earlier)

    def _query(self, query: str) -> str:
        """A search keeps the model's own wording, which found the passages, but nothing that it had read."""
        if plain(query) == plain(self.question.text):
            return "{question}"
        sentence = Sentence(query)
        texts = [text for call in self.earlier for text in (*(t for _, t in call.prose), str(call.result.get("rows")))]
        read = {singular(word) for text in texts for word in Sentence(text).words}
        asked = set(map(singular, self.question.sentence.words))
        for word in map(singular, sentence.words):
            if word in read - asked and (len(word) > 3 or word.isdigit()):
                raise CannotLearn(
                    msg(
                        "the search for '{text}' uses '{word}', read in an earlier result.",
                        text=shorten(query, 60),
                        word=word,
                    )
                )
        slots = {
            found: f"{{{name}}}"
            for place, name in self.question.places.items()
            for found in places_of(self.question.text[slice(*place)], sentence)
        }
        return as_template(sentence.text, slots)

    def _named(self, name: str, text: str, **declared: Any) -> str | None:
        """The slot for a name that the question gives; None if it gives none, or if names are to stay fixed."""
        places = self.question.find(text) if self.names_vary else []
        if len(places) > 1:
            raise CannotLearn(msg("the origin of '{text}' is ambiguous: the question has it twice.", text=text))
        return self._slot(places[0], name, **declared) if places else None

    def _slot(self, place: Place, name: str, **declared: Any) -> str:
        return f"{{{self.question.slot_at(place, name, **declared)}}}"

    def _leaves_equal_to(self, value: Any) -> list[Leaf]:
        return [leaf for call in self.earlier for leaf in call.leaves if leaf.value == value and not leaf.listed]

    def _words_not_asked(self, text: str) -> list[str]:
        asked = set(map(singular, self.question.sentence.words))
        return [word for word in Sentence(text).words if word.isalpha() and singular(word) not in asked]
