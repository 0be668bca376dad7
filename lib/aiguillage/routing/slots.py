"""Reading a plan's typed slots from words of a question."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from aiguillage.errors import AiguillageError
from aiguillage.language.numerals import json_number, parse_number, parse_number_list
from aiguillage.language.periods import parse_period
from aiguillage.language.sentence import Sentence, Span, phrases, plain
from aiguillage.language.text import Language
from aiguillage.language.words import singular
from aiguillage.plans.format import Plan
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.slots import choice_with_part
from aiguillage.routing import free_text
from aiguillage.routing.dates import parse_date
from aiguillage.routing.patterns import parse_pattern

_MOST_WORDS = {"number": 12, "date": 7, "period": 14, "choice": 24, "numbers": 30, "text": 30}
_BETWEEN_NUMBERS = phrases("et, and, €, $, £, %")
_DASH = re.compile(r"[-−–]\s*$")
# How many words a pattern may have after a slot that is longer than _MOST_WORDS.
_TAIL = 8


class SlotReader:
    """The slots of one plan."""

    def __init__(self, library: PlanLibrary, plan: Plan) -> None:
        self.library = library
        self.plan = plan
        self._choices: dict[str, dict[str, list[str]]] = {}

    def ends(self, name: str, sentence: Sentence, start: int) -> Iterable[int]:
        """Where a slot that starts at this word might end. There are few, however long the question."""
        kind, words = self.plan.slots[name].type, sentence.words
        near = range(start + 1, min(start + _MOST_WORDS.get(kind, 0), len(words)) + 1)
        last = start
        if kind == "text":
            last = len(words)
        elif kind == "numbers":
            while last < len(words) and (words[last][-1].isdigit() or words[last] in _BETWEEN_NUMBERS):
                last += 1
        return {*near, *range(max(start + 1, last - _TAIL), last + 1)}

    def read(self, name: str, span: Span, language: Language) -> Any:
        """The slot's value, or None when these words are not one."""
        kind = self.plan.slots[name].type
        if kind == "choice":
            return self._choice(name, span)
        if kind == "text":
            return self._text(name, span)
        if kind == "date":
            day = parse_date(span.typed, language)
            return day and day.isoformat()
        if kind == "period":
            period = parse_period(span.typed)
            return period and period.iso
        if _DASH.search(span.sentence.before(span.start)):
            return None  # a minus sign, or only a dash?
        if kind == "number":
            number = parse_number(span.typed, language)
            return None if number is None else json_number(number)
        numbers = parse_number_list(span.typed, language)
        return [json_number(number) for number in numbers] if numbers else None

    def mentioned(self, name: str, sentence: Sentence) -> int:
        """How many of a slot's choices the sentence names, leaving out those inside a longer one."""
        choices = self._choices_by_words(name)
        line = f" {_key(sentence.words)} "
        found = [words for words in choices if f" {words} " in line]
        return sum(not any(words != other and words in other for other in found) for words in found)

    def sibling(self, name: str, span: Span, earlier: str) -> str | None:
        """The one choice that the words name once completed from an earlier one: "Cévennes" after "vélo Aubrac"."""
        said, known = set(map(singular, span.words)), set(map(singular, plain(earlier).split()))
        choices = self._choices_by_words(name).items()
        found = [choice for words, alike in choices if said <= set(words.split()) <= said | known for choice in alike]
        return found[0] if len(found) == 1 and not said <= known else None

    def _choice(self, name: str, span: Span) -> str | None:
        found = self._choices_by_words(name).get(_key(span.words), [])
        # Between "pêche", "pêches" and "péché", only the spelling can tell.
        for form in (plain, str.casefold):
            if len(found) > 1:
                found = [choice for choice in found if form(choice) == form(span.typed)]
        if not found and self.plan.slots[name].source:
            return choice_with_part(span.typed, [it for alike in self._choices_by_words(name).values() for it in alike])
        return found[0] if len(found) == 1 else None

    def _choices_by_words(self, name: str) -> dict[str, list[str]]:
        if name not in self._choices:
            by_words = defaultdict(list)
            try:
                for choice in dict.fromkeys(self.library.choices(self.plan, name)):
                    by_words[_key(Sentence(choice).words)].append(choice)
            except AiguillageError:
                pass  # the library reports the missing table as this plan's fault
            self._choices[name] = dict(by_words)
        return self._choices[name]

    def _text(self, name: str, span: Span) -> str | None:
        if (quoted := free_text.quoted(span)) is not None:
            return quoted
        if span.end - span.start > _MOST_WORDS["text"] and span.end not in span.sentence.ends:
            return None
        if free_text.holds_second_request(span) or free_text.only_points(span):
            return None
        announced = ":" in span.sentence.before(span.start) and span.start not in span.sentence.starts
        if self.plan.kind != "direct" or announced or free_text.is_name(span) or name in self._take_phrases:
            return free_text.as_typed(span)
        return None

    @cached_property
    def _take_phrases(self) -> set[str]:
        """The text slots that the plan's `tests.match` show to hold any phrase (a message, a title), not a name."""
        patterns = [parse_pattern(text) for texts in self.plan.patterns.values() for text in texts]
        found = set()
        for sentence in map(Sentence, self.plan.tests.match):
            layouts = [layout for pattern in patterns for layout in pattern.layouts(sentence, self.ends)]
            for name, slot in self.plan.slots.items():
                spans = [layout[name] for layout in layouts if name in layout and slot.type == "text"]
                if spans and not any(free_text.is_name(span) or free_text.quoted(span) for span in spans):
                    found.add(name)
        return found


def _key(words: list[str]) -> str:
    return " ".join(map(singular, words))
