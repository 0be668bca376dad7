"""A direct plan is reached through a pattern only. One that has none gets them from its own questions."""

from contextlib import suppress

from aiguillage.errors import PlanError
from aiguillage.language.sentence import Span
from aiguillage.language.text import detect_language
from aiguillage.learning.question import Question
from aiguillage.plans.library import PlanLibrary
from aiguillage.plans.model import Plan
from aiguillage.routing.check import is_out_of_reach
from aiguillage.routing.slots import SlotReader
from aiguillage.theme.yaml_editing import as_yaml, editable


def with_patterns(library: PlanLibrary, name: str, text: str) -> str:
    """The plan's text. It is unchanged if it needs none, or if no question shows where each slot stands."""
    with suppress(PlanError):
        plan, patterns = library.check(name, text), dict[str, list[str]]()
        for typed in [*plan.tests.match, *plan.examples] if is_out_of_reach(library, plan) else ():
            question = Question(typed, detect_language(typed, library.theme.config.language), set())
            if question.sentence.words and _place_slots(question, plan, SlotReader(library, plan)):
                known = patterns.setdefault(question.language, [])
                known += {question.pattern()} - set(known)
        if patterns:
            data = editable(text)
            data["patterns"] = patterns
            return library.check(name, as_yaml(data)).text
    return text


def _place_slots(question: Question, plan: Plan, reader: SlotReader) -> bool:
    """A slot takes the first of the longest runs of words that it reads. Free text goes last, on what is left."""
    sentence, count = question.sentence, len(question.sentence.words)
    spans = [Span(sentence, at, at + length) for length in range(count, 0, -1) for at in range(count - length + 1)]
    free = set(range(count))
    for name, slot in sorted(plan.slots.items(), key=lambda pair: pair[1].type == "text"):
        fitting = (
            span
            for span in spans
            if free.issuperset(range(span.start, span.end))
            and (slot.type != "text" or (span.start and all(word[0].isupper() for word in span.typed.split())))
            and reader.read(name, span, question.language) is not None
        )
        if slot.type not in ("boolean", "mapping") and (span := next(fitting, None)):
            place = (sentence.spans[span.start][0], sentence.spans[span.end - 1][1])
            question.places[place], question.slots[name] = name, {"type": slot.type}
            free -= set(range(span.start, span.end))
        elif slot.required:
            return False
    return True
