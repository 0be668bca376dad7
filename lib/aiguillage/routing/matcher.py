"""Stage 1: the plans whose patterns cover a whole question."""

from dataclasses import dataclass
from typing import Any

from aiguillage.language.sentence import Sentence, Span
from aiguillage.language.text import Language
from aiguillage.plans.format import Plan
from aiguillage.plans.library import PlanLibrary
from aiguillage.routing.patterns import parse_pattern
from aiguillage.routing.slots import SlotReader


@dataclass(frozen=True)
class Match:
    plan: Plan
    pattern: str
    slots: dict[str, Any]
    free_words: int
    """How many words went into text slots, where nothing vouches for them."""
    slot_words: int


class Matcher:
    def __init__(self, library: PlanLibrary) -> None:
        self.library = library
        self._readers: dict[str, SlotReader] = {}

    def reader(self, plan: Plan) -> SlotReader:
        if plan.name not in self._readers:
            self._readers[plan.name] = SlotReader(self.library, plan)
        return self._readers[plan.name]

    def matches(self, sentence: Sentence, language: Language) -> list[Match]:
        """One match for each active plan that reads the sentence, and reads it in one way only."""
        found = (self._match(plan, sentence, language) for plan in self.library.parsed.values() if plan.patterns)
        return [match for match in found if match]

    def _match(self, plan: Plan, sentence: Sentence, language: Language) -> Match | None:
        # The language guessed for a short question is weak evidence, so the patterns of both are tried.
        for written_in in sorted(plan.patterns, key=lambda other: other != language):
            # A pattern given for both languages says nothing of how to read "1,250": only the question does.
            tried = plan.patterns.get(language, ()) if written_in != language else ()
            readings = [
                reading
                for pattern in plan.patterns[written_in]
                if pattern not in tried
                for layout in self._layouts(plan, pattern, sentence)
                if (reading := self._read(plan, pattern, layout, written_in))
            ]
            if readings:
                # "[the] {name}" reads "the Loire" in two ways: the pattern's own words come first.
                best = min((reading.free_words, reading.slot_words) for reading in readings)
                first, *others = [reading for reading in readings if (reading.free_words, reading.slot_words) == best]
                return first if all(other.slots == first.slots for other in others) else None
        return None

    def _layouts(self, plan: Plan, pattern: str, sentence: Sentence) -> list[dict[str, Span]]:
        layouts = parse_pattern(pattern).layouts(sentence, self.reader(plan).ends)
        # Checking a plan may read tables or run tools.py, so it waits until a question has the plan's shape.
        return layouts if layouts and self.library.is_active(plan.name) else []

    def _read(self, plan: Plan, pattern: str, layout: dict[str, Span], language: Language) -> Match | None:
        slots = {}
        for name, span in layout.items():
            slots[name] = self.reader(plan).read(name, span, language)
            if slots[name] is None:
                return None
        if plan.kind == "direct" and any(slot.required and name not in slots for name, slot in plan.slots.items()):
            return None
        sizes = {name: span.end - span.start for name, span in layout.items()}
        free_words = sum(size for name, size in sizes.items() if plan.slots[name].type == "text")
        return Match(plan, pattern, slots, free_words, sum(sizes.values()))
