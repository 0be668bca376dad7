"""A plan's YAML as data that a form can edit. Comments, and whatever the form does not show, are kept."""

from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAMLError

from aiguillage.theme.yaml_editing import as_yaml, editable

Place = Sequence[str | int]


def read(text: str) -> Any:
    """The data in `text`; the text itself if it is no YAML, which the plan's check then reports."""
    try:
        return editable(text)
    except YAMLError:
        return text


def get(data: Any, place: Place) -> Any:
    for key in place:
        if isinstance(data, dict):
            data = data.get(key)
        else:
            data = data[key] if isinstance(data, list) and isinstance(key, int) and key < len(data) else None
    return data


def put(text: str, place: Place, value: Any) -> str:
    """`text` with `value` at that place. An empty value removes the key, or the item."""
    data = read(text) or {}
    holder: Any = data
    for key in place[:-1]:
        if get(holder, [key]) is None:
            holder[key] = {}
        holder = holder[key]
    if value not in (None, "", [], {}):
        holder[place[-1]] = value
    elif not isinstance(holder, dict) or place[-1] in holder:
        del holder[place[-1]]
    return as_yaml(data)
