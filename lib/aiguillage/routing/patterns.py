"""Sentence patterns: `[optional] (either|or) {slot}`, matched against a whole question.

hassil parses the syntax. Its matcher is not used: it knows no list of numbers or date, keeps accents, and tries every
split of a long text between wildcards. Here all ways through a pattern advance together and their number is bounded.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from aiguillage.language.sentence import Sentence, Span
from aiguillage.plans.pattern_syntax import syntax_tree

MOST_WAYS = 2000

SlotEnds = Callable[[str, Sentence, int], Iterable[int]]
"""For a slot's name and the word at which it starts: the words at which it might end."""

# A way through a pattern: the word reached, how many of its letters are used, and where the slots so far lie.
_Way = tuple[int, int, tuple[tuple[str, int, int], ...]]


@dataclass(frozen=True)
class _Letters:
    """A word, or part of one, as in `vélo[s]`."""

    text: str


@dataclass(frozen=True)
class _Break:
    """The end of a word."""


@dataclass(frozen=True)
class _Slot:
    name: str


@dataclass(frozen=True)
class _Either:
    options: tuple[tuple["_Part", ...], ...]


_Part = _Letters | _Break | _Slot | _Either


class _TooManyWays(Exception):
    pass


@dataclass(frozen=True)
class Pattern:
    parts: tuple[_Part, ...]

    def layouts(self, sentence: Sentence, slot_ends: SlotEnds) -> list[dict[str, Span]]:
        """Each way to cover the sentence, courtesies aside, as the words that each slot would hold."""
        holds = " ".join(sentence.words).__contains__
        if not all(any(map(holds, texts)) for texts in self._needs):
            return []
        try:
            ways = _advance(self.parts, {(start, 0, ()) for start in sentence.starts}, sentence, slot_ends)
        except _TooManyWays:
            return []
        covering = {slots for word, used, slots in ways if not used and word in sentence.ends}
        return [{name: Span(sentence, start, end) for name, start, end in slots} for slots in sorted(covering)]

    @cached_property
    def _needs(self) -> list[list[str]]:
        """Groups of texts. A sentence that fits holds one of each, which rules most patterns out at a glance."""
        choices = (part.options if isinstance(part, _Either) else ((part,),) for part in self.parts)
        groups = ([_longest_text(option) for option in options] for options in choices)
        return [texts for texts in groups if all(texts)]


def _longest_text(parts: tuple[_Part, ...]) -> str:
    return max((part.text for part in parts if isinstance(part, _Letters)), key=len, default="")


@lru_cache(maxsize=4096)
def parse_pattern(text: str) -> Pattern:
    return Pattern(_parts(syntax_tree(text)))


def _parts(node: Any) -> tuple[_Part, ...]:
    from hassil import Alternative, ListReference, TextChunk

    if isinstance(node, TextChunk):
        return _literal(node.original_text)
    if isinstance(node, ListReference):
        return (_Break(), _Slot(node.list_name.strip()))
    if isinstance(node, Alternative):
        return (_Either(tuple(_parts(item) for item in node.items)),)
    return tuple(part for item in node.items for part in _parts(item))


def _literal(text: str) -> tuple[_Part, ...]:
    chunk = Sentence(text)
    parts: list[_Part] = []
    for index, word in enumerate(chunk.words):
        if index or chunk.before(0):
            parts.append(_Break())
        contraction = word == "s" and chunk.before(index) in ("'", "’")
        parts.append(_Either(((_Letters("s"),), (_Letters("is"),))) if contraction else _Letters(word))
    return (*parts, _Break()) if chunk.before(len(chunk.words)) else tuple(parts)


def _advance(parts: tuple[_Part, ...], ways: set[_Way], sentence: Sentence, slot_ends: SlotEnds) -> set[_Way]:
    words = sentence.words
    for part in parts:
        if not ways:
            break
        if isinstance(part, _Letters):
            size = len(part.text)
            ways = {
                (word + 1, 0, slots) if used + size == len(words[word]) else (word, used + size, slots)
                for word, used, slots in ways
                if word < len(words) and words[word].startswith(part.text, used)
            }
        elif isinstance(part, _Break):
            ways = {
                (resumed, 0, slots)
                for word, used, slots in ways
                if not used
                for resumed in (word, *sentence.after_please(word))
            }
        elif isinstance(part, _Slot):
            ways = {
                (end, 0, (*slots, (part.name, word, end)))
                for word, _, slots in ways
                for end in slot_ends(part.name, sentence, word)
            }
        else:
            ways = {way for option in part.options for way in _advance(option, ways, sentence, slot_ends)}
        if len(ways) > MOST_WAYS:
            raise _TooManyWays
    return ways
