"""References such as {step.rows.0.price:.2f}: their syntax, and following one into data.

A reference reads keys and indexes of JSON values. It never reads an attribute or runs anything.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any

from aiguillage.errors import PlanError, did_you_mean
from aiguillage.language.text import fold
from aiguillage.messages import msg

NAME = re.compile(r"[^\W\d]\w*")
# Only braces that open on a name are references, so a JSON example in a prompt needs no escaping.
_BRACES = re.compile(r"\{\{(?P<literal>[^\W\d][^{}\n]*)\}\}|\{(?P<reference>[^\W\d][^{}\n]*)\}")
_PART = re.compile(
    r"\.(?P<key>\*|[\w-]+(?: \w+)*)|\[(?P<index>-?\d{1,9})\]|\[(?P<slot>[^\W\d]\w*)\]|\['(?P<quoted>[^']+)'\]"
)
_ENDING = re.compile(r"(?P<optional>\?)?(?::(?P<style>\.\df|short|label|bullets|count|given))?")
_INDEX = re.compile(r"-?\d{1,9}")
EVERY = "*"


class Absent(Enum):
    """An optional slot left unset, or a skipped step. Unlike an empty cell, it is expected."""

    ABSENT = "absent"

    def __bool__(self) -> bool:
        return False


ABSENT = Absent.ABSENT


class NotOneRow(PlanError):
    """A column was asked of a table step that matched no row, or several."""

    def __init__(self, step: str, rows: list[Any]) -> None:
        super().__init__(
            msg("step '{step}' matched {count} rows where exactly one was needed.", step=step, count=len(rows))
        )
        self.rows = rows


class MissingValue(PlanError):
    """A reference leads to nothing."""


@dataclass(frozen=True)
class KeyFrom:
    """In {row[column]}: the key is the value of the slot `column`."""

    slot: str


@dataclass(frozen=True)
class Reference:
    text: str
    root: str
    path: tuple[str | KeyFrom, ...]
    optional: bool
    style: str

    @property
    def names(self) -> list[str]:
        return [self.root, *(part.slot for part in self.path if isinstance(part, KeyFrom))]

    def keys(self, scope: Mapping[str, Any]) -> list[str]:
        return [self.root, *(str(scope[part.slot]) if isinstance(part, KeyFrom) else part for part in self.path)]

    def follow(self, scope: Mapping[str, Any]) -> Any:
        try:
            value = self._walk(scope[self.root], self.keys(scope)[1:])
        except MissingValue:
            if not self.optional:
                raise
            value = None
        if self.style == "given":
            return value is not None and value is not ABSENT
        return ABSENT if value is None and self.optional else value

    def _walk(self, value: Any, path: list[str]) -> Any:
        for position, key in enumerate(path):
            if value is ABSENT:
                break
            if key == EVERY and isinstance(value, list):
                return [self._walk(item, path[position + 1 :]) for item in value]
            value = self._member(value, key)
        return value

    def _member(self, value: Any, key: str) -> Any:
        if isinstance(value, list):
            if _INDEX.fullmatch(key) and -len(value) <= int(key) < len(value):
                return value[int(key)]
            raise MissingValue(
                "{text}: a list of {count} has no '{key}'. Use an index from 0, or *.",
                text=self.text,
                count=len(value),
                key=key,
            )
        if not isinstance(value, dict):
            raise MissingValue(
                "{text}: there is nothing named '{key}' inside {value}.",
                text=self.text,
                key=key,
                value=f"{value!r:.40}",
            )
        rows = value.get("rows")
        is_own = key == "rows" or (key in value and "query" in value)  # table_query's text, not a column "Text"
        if not is_own and isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
            # A column wins over a key of the result itself. With no row we cannot tell which was meant.
            if not rows or _key_in(rows[0], key) is not None:
                if len(rows) != 1:
                    raise NotOneRow(self.root, rows)
                value = rows[0]
            else:
                value = {**rows[0], **value}
        if (found := _key_in(value, key)) is None:
            raise MissingValue(
                "{text}: there is no '{key}'. {hint}", text=self.text, key=key, hint=did_you_mean(key, map(str, value))
            )
        return value[found]


def _key_in(mapping: dict[str, Any], key: str) -> str | None:
    """A spreadsheet's "Prix HT (€)" answers to prix_ht, unless two columns would."""
    if key in mapping:
        return key
    alike = [name for name in mapping if _plain(name) == _plain(key)]
    return alike[0] if len(alike) == 1 else None


def _plain(key: Any) -> str:
    return " ".join(re.findall(r"[^\W_]+|%", fold(re.sub(r"\([^()]*\)\s*$", "", str(key)))))


@lru_cache(maxsize=4096)
def split_template(template: str) -> tuple[str | Reference, ...]:
    """A template's text and references, in order."""
    pieces: list[str | Reference] = []
    position = 0
    for match in _BRACES.finditer(template):
        pieces.append(template[position : match.start()])
        pieces.append(f"{{{match['literal']}}}" if match["literal"] else _parse(match["reference"]))
        position = match.end()
    return tuple(piece for piece in [*pieces, template[position:]] if piece)


def _parse(text: str) -> Reference:
    root = NAME.findall(text)[0]
    path: list[str | KeyFrom] = []
    position = len(root)
    while part := _PART.match(text, position):
        path.append(KeyFrom(part["slot"]) if part["slot"] else part["key"] or part["index"] or part["quoted"])
        position = part.end()
    ending = _ENDING.fullmatch(text, position)
    if ending is None or any(isinstance(key, str) and key.startswith("__") for key in path):
        raise PlanError(
            "{{text}} is no reference: a plan holds no code and reads no attribute. Write {slot}, {step.key} or "
            "{step.list.0}, ending if needed in :.2f, :short, :label, :bullets, :count or :given. Double the braces to "
            "keep them as text.",
            text=text,
        )
    return Reference(f"{{{text}}}", root, tuple(path), bool(ending["optional"]), ending["style"] or "")


def as_literal(text: str) -> str:
    """The template that gives this very text."""
    return re.sub(r"\{[^\W\d][^{}\n]*\}", r"{\g<0>}", text)


def as_template(text: str, references: Mapping[tuple[int, int], str]) -> str:
    """The template that gives this text, but for the references put at these places."""
    pieces, position = [], 0
    for (start, end), reference in sorted(references.items()):
        pieces += [as_literal(text[position:start]), reference]
        position = end
    return "".join([*pieces, as_literal(text[position:])])


def sole_reference(template: str) -> Reference | None:
    """The reference, when the template is nothing else."""
    pieces = split_template(template.strip())
    return pieces[0] if len(pieces) == 1 and isinstance(pieces[0], Reference) else None


def references_in(value: Any) -> Iterator[Reference]:
    """Every reference in a text, or at any depth of a list or mapping."""
    if isinstance(value, str):
        yield from (piece for piece in split_template(value) if isinstance(piece, Reference))
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from references_in(item)
