"""Reads a JSON, CSV or text reply, and picks a part of it by a dotted path."""

import json
import re
from contextlib import suppress
from typing import Any

from aiguillage.errors import ToolError, did_you_mean
from aiguillage.language.text import shorten
from aiguillage.system.files import decode_text
from aiguillage.system.network import Fetched
from aiguillage.system.redaction import redact
from aiguillage.tables.columns import build_table
from aiguillage.tables.layout import find_layout
from aiguillage.tables.separated_text import read_text_grid
from aiguillage.tables.table import matching_names

# A leading zero marks a code, not a quantity.
_NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d{0,14})(?:\.\d+)?")
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_DELIMITERS = ";\t,|"
_PREAMBLE = re.compile(r"\A(?:(?:sep=.|#.*)\n+)+")


def parse_reply(fetched: Fetched, declared: str) -> Any:
    """A CSV reply becomes a list of rows, each a dict by column name."""
    # Masked first, since half a secret in a shortened text would go unnoticed later.
    text = redact(decode_text(fetched.content)).strip()
    if not text:
        raise ToolError("The service sent an empty reply. Check the arguments, or try again later.")
    form = _guess_format(text, fetched.content_type) if declared == "auto" else declared
    try:
        if form == "json":
            return json.loads(text)
        return _rows(text) if form == "csv" else as_number(text)
    except (ValueError, RecursionError):
        start = shorten(" ".join(text[:200].split()), 60)
        raise ToolError(
            "The reply is not valid JSON: it starts with '{start}'. Check its format.", start=start
        ) from None


def _guess_format(text: str, content_type: str) -> str:
    if "json" in content_type or text[0] in "{[":
        return "json"
    if re.match(r"<(?:!doctype|html)", text, re.IGNORECASE):
        raise ToolError("The service sent a web page, not data. Check its URL, or whether it asks you to sign in.")
    header, _, body = _PREAMBLE.sub("", text).partition("\n")
    first_row = body.partition("\n")[0]
    tabular = any(0 < header.count(mark) <= first_row.count(mark) for mark in _DELIMITERS)
    return "csv" if "csv" in content_type or tabular else "text"


def _rows(text: str) -> list[dict[str, Any]]:
    """Read as a theme's tables are."""
    grid = read_text_grid(text, "the reply")
    if (layout := find_layout(grid)) is None:
        return []
    if layout.unreadable:
        raise ToolError(layout.unreadable[0])
    table = build_table(grid, layout, french=True)
    # A table drops a time's zone, without which the age of a value cannot be told.
    return [
        {name: typed if _TIME.search(str(typed)) else row[name] for name, typed in zip(row, line.cells, strict=True)}
        for row, line in zip(table.rows, layout.body, strict=True)
    ]


def as_number(value: Any) -> Any:
    """The number that a text spells out; anything else as it is."""
    if not (isinstance(value, str) and _NUMBER.fullmatch(value)):
        return value
    return float(value) if "." in value else int(value)


def pick(data: Any, path: str) -> Any:
    """The part at "a.b", "a.0.b" or "a[-1].b". A name applied to a list is applied to each of its items."""
    if not path:
        return data
    if isinstance(data, dict):
        # The longest key first, since a column's name may itself hold a dot or brackets.
        for key in sorted(data, key=len, reverse=True):
            if path == key or path.startswith((f"{key}.", f"{key}[")):
                return pick(data[key], path[len(key) :].removeprefix("."))
        name = re.split(r"[.\[]", path)[0]
        if len(alike := matching_names(name, data)) == 1:
            return pick(data[alike[0]], path[len(name) :].removeprefix("."))
        raise ToolError("The reply has no '{name}'. {hint}", name=name, hint=did_you_mean(name, data))
    if not isinstance(data, list):
        raise ToolError(
            "The reply has {text} where '{path}' was expected. Check the path.",
            text=shorten(json.dumps(data), 40),
            path=path,
        )
    if index := re.match(r"\[(-?\d+)\]\.?|(-?\d+)(?:\.|$)", path):
        position = int(index[1] or index[2])
        if not -len(data) <= position < len(data):
            raise ToolError(
                "The reply has {count} items, so none at {position}. Check the arguments.",
                count=len(data),
                position=position,
            )
        return pick(data[position], path[index.end() :])
    parts = [pick_if_present(item, path) for item in data]
    if data and all(part is None for part in parts):
        pick(data[0], path)  # raises if the name is wrong, rather than the values missing
    return parts


def pick_if_present(data: Any, path: str) -> Any:
    with suppress(ToolError):
        return pick(data, path)
    return None
