"""Events as the store keeps them: JSON, with secrets masked."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_jsonable_python

from aiguillage.language.text import well_formed
from aiguillage.messages import from_json, with_ids
from aiguillage.runs.events import Event
from aiguillage.system.redaction import redact

# Tags and identifiers are never masked: a password that happens to be "user" would make the event unreadable.
_STRUCTURE = frozenset(
    {"type", "kind", "role", "topic", "stage", "stop", "strategy", "language", "energy_source"}
    | {"run_id", "call_id", "theme", "conversation", "door", "person", "by", "publication"}
)


def encode(event: Event) -> str:
    plain = with_ids(_plain(event))
    return well_formed(json.dumps(plain, ensure_ascii=False, separators=(",", ":"), default=to_jsonable_python))


def decode(body: str) -> Event:
    return _reader().validate_python(from_json(body))


def clean(text: str) -> str:
    """A text fit for a column."""
    return well_formed(redact(text))


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return {name: item if name in _STRUCTURE else _plain(item) for name, item in vars(value).items()}
    return [_plain(item) for item in value] if isinstance(value, list) else redact(value)


@cache
def _reader() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
