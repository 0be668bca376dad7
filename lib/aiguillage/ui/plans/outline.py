"""A plan's YAML as data that a form can edit. Comments, and whatever the form does not show, are kept."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from aiguillage.theme.yaml_editing import as_yaml, editable

Place = Sequence[str | int]


def get(data: Any, place: Place) -> Any:
    for key in place:
        if isinstance(data, dict):
            data = data.get(key)
        else:
            data = data[key] if isinstance(data, list) and isinstance(key, int) and key < len(data) else None
    return data


def changed(text: str, change: Callable[[Any], object]) -> str:
    data = editable(text) or {}
    change(data)
    return as_yaml(data)


def put(data: Any, place: Place, value: Any) -> None:
    """An empty value removes the key, or the item."""
    for key in place[:-1]:
        if not isinstance(get(data, [key]), dict | list):
            data[key] = {}
        data = data[key]
    if value not in (None, "", [], {}):
        data[place[-1]] = value
    elif not isinstance(data, dict) or place[-1] in data:
        del data[place[-1]]


def rename_references(data: Any, old: str, new: str) -> None:
    """In {old}, {old.key} and {row[old]}, at any depth. Doubled braces are text."""
    name = re.escape(old)
    reference = re.compile(rf"(?<=\{{)(?<!\{{\{{){name}(?=[.\[?:}}])|(?<=\[){name}(?=\][^{{}}]*\}})")
    for key, value in list(data.items() if isinstance(data, dict) else enumerate(data)):
        if isinstance(value, dict | list):
            rename_references(value, old, new)
        elif isinstance(value, str) and reference.search(value):
            data[key] = reference.sub(new, value)
