"""Errors and notices as data: an id, which is the English template, and the values that fill it.

The library speaks English, to the model and in the record alike. A `Translatable` is that English text, and can be
said again in a viewer's language. `+`, `msg_join` and `msg` keep its id; an f-string or a slice gives plain text.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Self

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_BESIDE = "$messages"


class Translatable(str):
    id: str
    values: dict[str, str]

    def __new__(cls, template: str, values: Mapping[str, object]) -> Self:
        texts = {name: str(value) for name, value in values.items()}
        self = super().__new__(cls, fill(template, texts))
        self.id, self.values = template, texts
        return self

    def __getnewargs__(self) -> tuple[str, dict[str, str]]:  # type: ignore[override]
        return self.id, self.values

    def __str__(self) -> str:
        """Itself, so that `str(error)` keeps the id."""
        return self

    def __add__(self, other: str) -> str:
        return msg_join("", [self, other]) if isinstance(other, str) else NotImplemented

    def __radd__(self, other: str) -> str:
        return msg_join("", [other, self]) if isinstance(other, str) else NotImplemented


def msg(template: str, /, **values: object) -> str:
    """A message of the library. A value may be another message, or an error."""
    return Translatable(template, values)


def msg_join(separator: str, parts: Iterable[str]) -> str:
    """As `separator.join(parts)`, keeping the ids of the parts."""
    named = {str(place): part for place, part in enumerate(parts)}
    if not any(isinstance(part, Translatable) for part in named.values()):
        return separator.join(named.values())
    return Translatable(separator.join(f"{{{place}}}" for place in named), named)


def fill(template: str, values: Mapping[str, object]) -> str:
    """Braces that name no value stay as they are, in the template and in the values."""
    return _PLACEHOLDER.sub(lambda match: str(values.get(match[1], match[0])), template)


def ids_in(text: str) -> list[str]:
    """The id of a message, then those of the messages that it quotes."""
    if not isinstance(text, Translatable):
        return []
    return [text.id, *(quoted for value in text.values.values() for quoted in ids_in(value))]


def value_in(text: str, name: str) -> str:
    """One value of a message, or else the whole text."""
    return text.values.get(name, text) if isinstance(text, Translatable) else text


def edited(text: str, edit: Callable[[str], str]) -> str:
    """Applies an edit. A message keeps its id if editing its values comes to the same."""
    plain = edit(text)
    if not isinstance(text, Translatable) or plain == text:
        return text if plain == text else plain
    kept = Translatable(text.id, {name: edited(value, edit) for name, value in text.values.items()})
    return kept if kept == plain else plain


def with_ids(data: dict[str, Any]) -> dict[str, Any]:
    """JSON-like data, ready to be saved: its messages stay English text, and their ids go under one more key."""
    found = [[path, _packed(message)] for path, message in _messages(data, [])]
    return {**data, _BESIDE: found} if found else data


def from_json(text: str | bytes) -> Any:
    """Reads what `with_ids` prepared. A text that was edited since stays as it is."""
    data = json.loads(text)
    for (*path, last), packed in data.pop(_BESIDE, []):
        holder, message = data, _unpacked(packed)
        for key in path:
            holder = holder[key]
        if holder[last] == message:
            holder[last] = message
    return data


def to_saved(text: str) -> str:
    """A text alone, for a column or a file. One with no values is its own id, and is saved as it is."""
    return json.dumps(with_ids({"text": text})) if isinstance(text, Translatable) and text.values else text


def from_saved(saved: str) -> str:
    return from_json(saved)["text"] if saved.startswith('{"text": ') and _BESIDE in saved else saved


def _messages(value: object, path: list[str | int]) -> Iterator[tuple[list[str | int], Translatable]]:
    if isinstance(value, Translatable):
        yield path, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _messages(item, [*path, str(key)])
    elif isinstance(value, list | tuple):
        for place, item in enumerate(value):
            yield from _messages(item, [*path, place])


def _packed(text: str) -> Any:
    if not isinstance(text, Translatable):
        return text
    return [text.id, {name: _packed(value) for name, value in text.values.items()}]


def _unpacked(packed: Any) -> str:
    if isinstance(packed, str):
        return packed
    return Translatable(packed[0], {name: _unpacked(value) for name, value in packed[1].items()})
