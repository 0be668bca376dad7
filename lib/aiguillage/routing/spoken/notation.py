"""The notation of the grammars: words, (one|or another), [optional], and <parts> that a parser reads itself."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")
# A word, a <part>, or a choice between rows of elements.
Element = str | tuple[tuple["Element", ...], ...]
Row = tuple[Element, ...]
ReadPart = Callable[[str, int], tuple[str, int] | None]
"""Given a part's name and a position, what was read there and where it ends."""


@dataclass(frozen=True)
class Match(Generic[Meaning]):
    meaning: Meaning
    parts: tuple[str, ...]
    end: int


class Rules(Generic[Meaning]):
    """Phrases and what each means. At a position the longest match wins, then the earliest rule."""

    def __init__(self, rules: dict[str, Meaning]) -> None:
        self._rules = rules

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(re.findall(r"(?<!<)\b[a-z]+", " ".join(self._rules)))

    @cached_property
    def _by_first_word(self) -> dict[str, list[tuple[Row, Meaning]]]:
        """The rules worth trying at each word; those that open with a part are under every word, and under ""."""
        rows = [
            ((_choice(iter(re.findall(r"[][()|]|[^][()|\s]+", text))),), rule) for text, rule in self._rules.items()
        ]
        openers = [set(_first_words(row)) for row, _ in rows]
        return {
            word: [rule for rule, first in zip(rows, openers, strict=True) if word in first or "" in first]
            for word in {""}.union(*openers)
        }

    def match(self, words: Sequence[str], at: int, read_part: ReadPart | None = None) -> Match[Meaning] | None:
        if at >= len(words):
            return None
        best = None
        for row, meaning in self._by_first_word.get(words[at], self._by_first_word[""]):
            for end, parts in _matches(row, words, at, read_part):
                if end > (best.end if best else at):
                    best = Match(meaning, parts, end)
        return best

    def cover(self, words: Sequence[str]) -> list[Meaning] | None:
        """The meaning of each phrase in turn; None if a word belongs to none."""
        meanings, at = [], 0
        while at < len(words):
            if (found := self.match(words, at)) is None:
                return None
            meanings.append(found.meaning)
            at = found.end
        return meanings


def _choice(symbols: Iterator[str]) -> tuple[Row, ...]:
    rows: list[list[Element]] = [[]]
    for symbol in symbols:
        if symbol in ")]":
            break
        if symbol == "|":
            rows.append([])
        elif symbol in "([":
            rows[-1].append((*_choice(symbols), *([()] if symbol == "[" else [])))
        else:
            rows[-1].append(symbol)
    return tuple(tuple(row) for row in rows)


def _first_words(row: Row) -> Iterable[str]:
    if not row:
        return []
    if isinstance(row[0], str):
        return ["" if row[0].startswith("<") else row[0]]
    return [word for option in row[0] for word in _first_words(option + row[1:])]


def _matches(row: Row, words: Sequence[str], at: int, read_part: ReadPart | None) -> list[tuple[int, tuple[str, ...]]]:
    states: list[tuple[int, tuple[str, ...]]] = [(at, ())]
    for element in row:
        following = []
        for position, parts in states:
            word = words[position] if position < len(words) else ""
            if not isinstance(element, str):
                for option in element:
                    if option and isinstance(option[0], str) and option[0] != word and option[0][0] != "<":
                        continue
                    following += [(end, parts + more) for end, more in _matches(option, words, position, read_part)]
            elif element == word:
                following.append((position + 1, parts))
            elif element[0] == "<" and read_part and (part := read_part(element[1:-1], position)):
                following.append((part[1], (*parts, part[0]) if part[0] else parts))
        if not (states := following):
            break
    return states
