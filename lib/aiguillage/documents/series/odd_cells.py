"""Cells on which the samples agree, but that the other files of the series give reason to doubt."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from aiguillage.documents.series.cells import Cell
from aiguillage.language.terms import words_of
from aiguillage.tables.spellings import plain_name

_NEARLY_ALL = 0.8
# More names than this on every document are a roster, such as those present at each meeting.
_MOST_USUAL = 2
_SAMPLE, LEAST_ALIKE, _MOSTLY = 40, 3, 0.7
_MONEY = frozenset(("€", "£", "$", "¥", "CHF", "CAD"))


class Odd(NamedTuple):
    source: str
    is_own_name: bool = False
    """It was given a name that is surely the office's own."""
    mended: str = ""
    """The start of its text, if that is like the others and the rest was copied with it."""


def odd_texts(cells: Mapping[str, Cell], neighbours: Sequence[str], text_of: Callable[[str], str]) -> Iterator[Odd]:
    """Asked for the supplier, a model may copy the customer: the one name that the other suppliers' files have too."""
    names = {source: plain_name(str(cell.value)) for source, cell in cells.items()}
    spelt = {names[source]: str(cell.value) for source, cell in cells.items()}

    def is_on_most(name: str, sources: Sequence[str]) -> bool:
        some, words = sources[:: len(sources) // _SAMPLE + 1], " ".join(words_of(spelt[name]))
        return bool(some) and sum(f" {words} " in text_of(one) for one in some) >= _NEARLY_ALL * len(some)

    usual = [
        name
        for name, _ in Counter(names.values()).most_common()
        if not any(map(str.isdigit, name))
        and is_on_most(name, neighbours)
        and is_on_most(name, [source for source, other in names.items() if other != name])
    ]
    if len(usual) == 1:
        yield from (Odd(source, is_own_name=True) for source, name in names.items() if name == usual[0])
    elif len(usual) <= _MOST_USUAL:
        yield from (Odd(source) for source, name in names.items() if name in usual[1:])


def odd_shapes(cells: Mapping[str, Cell], other_fields: Sequence[Mapping[str, Cell]]) -> Iterator[Odd]:
    """Among references, finds a phrase, or one that is written like another field's. Among names, a whole line."""
    texts = {source: str(cell.value) for source, cell in cells.items()}
    shapes, elsewhere = shapes_in(cells), shapes_in(*other_fields)
    references = {shape for shape in shapes if "#" in shape and len(shape.split()) <= 2}
    plain = {text for text in texts.values() if "#" not in shape_of(text)}
    if sum(shapes[shape] for shape in references) >= max(LEAST_ALIKE, _MOSTLY * len(texts)):
        # Bare numbers look alike in any field.
        own = {it for it in references if elsewhere[it] < LEAST_ALIKE * shapes[it] or not any(map(str.isalpha, it))}
        borne = set(texts.values())
        for source, text in texts.items():
            start = text.split()[0].rstrip(",;")
            # "F-12 bis" is not F-12, which another file bears.
            is_its_own = shape_of(start) in own and start not in borne
            yield from [Odd(source, mended=start * is_its_own)] * (shape_of(text) not in own)
    elif sum(text in plain for text in texts.values()) >= max(LEAST_ALIKE, _MOSTLY * len(texts)):
        for source, text in texts.items():
            start = re.split(r" [-–|] |, ", text)[0]
            yield from [Odd(source, mended=start)] * (text not in plain and start in plain)


def shapes_in(*fields: Mapping[str, Cell]) -> Counter[str]:
    return Counter(shape_of(str(cell.value)) for cells in fields for cell in cells.values() if cell.value is not None)


def shape_of(text: str) -> str:
    return re.sub(r"\d+", "#", text.upper())


def odd_numbers(cells: Mapping[str, Cell]) -> Iterator[Odd]:
    """A fee among periods of notice is no notice, nor a clause's number; nor is a rate among amounts an amount."""
    if sum(bool(cell.unit) and cell.unit not in _MONEY for cell in cells.values()) >= _NEARLY_ALL * len(cells):
        yield from (Odd(source) for source, cell in cells.items() if not cell.unit)
    is_money = {source: cell.unit in _MONEY for source, cell in cells.items() if cell.unit}
    counts = Counter(is_money.values())
    yield from (Odd(source) for source, own in is_money.items() if counts[own] <= counts[not own])
