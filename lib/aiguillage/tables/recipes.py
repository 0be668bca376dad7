"""How tables.yaml describes a table that is made from documents: its files, its fields, the owner's corrections."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from aiguillage.errors import TableError, did_you_mean
from aiguillage.language.text import fold
from aiguillage.tables.notes.format import Texts, text_keys
from aiguillage.tables.table import FILE, name_words
from aiguillage.theme.strict_yaml import Strict

Kind = Literal["text", "number", "date"]
LIST = "list"
KINDS: dict[str, Kind] = {"text": "text", "number": "number", "date": "date"}
_IN_FRENCH = {"texte": "text", "nombre": "number", "liste": LIST}
_MOST_FIELDS = 20
ANY_FIELD = {"any": "text"}
"""For a recipe of which only the files matter."""


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind = "text"
    means: str = ""
    parts: tuple["Field", ...] = ()
    """Of a field that repeats: the columns of each item."""


def fields_in(written: Mapping[str, Any]) -> tuple[Field, ...]:
    """Reads "number", "number, the total with VAT", "list, each decision", or a mapping for items of several parts."""
    if not isinstance(written, Mapping) or not 0 < len(written) <= _MOST_FIELDS:
        raise TableError("Give 1 to {most} fields, each with its kind, such as total: number.", most=_MOST_FIELDS)
    fields = tuple(_field(str(name).strip(), said) for name, said in written.items())
    taken = [(), (FILE,)]
    for field in fields:
        if name_words(field.name) in taken or re.search(r"[/\\:|\n]", field.name):
            raise TableError(
                "A field cannot be named '{name}'. Give it a name of its own, other than 'file', with no : | or /.",
                name=field.name,
            )
        taken.append(name_words(field.name))
    return fields


def _field(name: str, said: object) -> Field:
    if isinstance(said, Mapping):
        if any(part.parts for part in fields_in(said)):
            raise TableError("'{name}' repeats, so its parts cannot. Make each a text, a number or a date.", name=name)
        return Field(name, parts=fields_in(said))
    word, means, *_ = *re.split(r"[,:]", " ".join(str(said).split()), maxsplit=1), ""
    kind, means = _IN_FRENCH.get(fold(word), fold(word)), means.strip()
    if kind == LIST:
        return Field(name, means=means, parts=(Field(name, means=means),))
    if kind not in KINDS:
        hint = did_you_mean(word, [*KINDS, LIST])
        raise TableError("The field '{name}' cannot be of the kind '{kind}'. {hint}", name=name, kind=word, hint=hint)
    return Field(name, KINDS[kind], means)


def from_pairs(pairs: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Reads names with their kinds, as they are typed: "lines.amount" is a part of what repeats, and text is usual."""
    fields: dict[str, Any] = {}
    for name, kind in ((name.strip(), kind.strip() or "text") for name, kind in pairs):
        group, _, part = name.partition(".")
        is_a_part = part[:1].isalpha() and not isinstance(fields.get(group), str)
        fields |= {group: fields.get(group, {}) | {part: kind}} if is_a_part else {name: kind}
    return fields


def as_pairs(fields: Mapping[str, Any], group: str = "") -> Iterator[tuple[str, str]]:
    for name, said in fields.items():
        yield from as_pairs(said, f"{name}.") if isinstance(said, Mapping) else [(group + name, said)]


def _sound(written: dict[str, Any]) -> dict[str, Any]:
    try:
        fields_in(written)
    except TableError as fault:
        raise ValueError(str(fault)) from None
    return written


ByName = Annotated[dict[str, Any], BeforeValidator(text_keys)]


class Recipe(Strict):
    files: Texts
    """Folders, files and patterns with a star, under documents/."""
    fields: Annotated[ByName, AfterValidator(_sound)]
    left_out: Texts = ()
    corrections: dict[str, ByName] = {}
    """By file, then by field. For one that repeats, all its items."""
    corrected_for: dict[str, str] = {}
    """By file: a digest of the text that was corrected, to follow it if it is renamed and to tell if it changes."""

    @cached_property
    def wanted(self) -> tuple[Field, ...]:
        return fields_in(self.fields)

    def takes(self, source: str) -> bool:
        """Tells whether a document is among its files, left out or not. An e-mail brings its attachments."""
        places, patterns = self._places
        above = ("/".join(source.split("/")[:depth]) for depth in range(1, source.count("/") + 2))
        return not places.isdisjoint(above) or any(fnmatchcase(source.lower(), pattern) for pattern in patterns)

    @cached_property
    def _places(self) -> tuple[frozenset[str], list[str]]:
        patterns = [one.lower().replace("[", "[[]") for one in self.files if "*" in one]
        return frozenset(one.rstrip("/") for one in self.files), patterns
