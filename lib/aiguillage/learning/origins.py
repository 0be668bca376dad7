"""Where a number came from: the question, an earlier result, a passage, or common knowledge.

A plan is learned only when each number has one possible origin. A guess here would be a wrong direct answer later.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from aiguillage.language.numerals import Mention, find_numbers, is_number
from aiguillage.language.text import CELL_BREAK, fold
from aiguillage.learning.calls import SEARCH, Call, CannotLearn, Leaf
from aiguillage.learning.question import Question
from aiguillage.messages import msg

_PERCENT = r"%|pour ?cent|per ?cent"
_NAMES_A_RATE = re.compile(r"taux|rate|remise|discount|tva|vat|pct|pourcent|percent|%")
# A number that nobody gave is common knowledge only when the question calls for it.
_CALLED_FOR_BY = {
    2: r"double|twice|half|moitie|demi|paire?s?|squared?|carre|aller.retour|round.trip",
    3: r"triple|third|tiers|cubed?|trimestres?",
    4: r"quart|quarters?|trimestres?",
    7: r"semaines?|weeks?|hebdomadaire|weekly",
    12: r"mois|months?|monthly|mensuel\w*|mensualites?|ans?|annees?|annuel\w*|years?|yearly|annual|douzaines?|dozens?",
    24: r"jours?|journees?|days?|daily",
    52: r"semaines?|weeks?|hebdomadaire|weekly",
    60: r"minutes?|min|heures?|hours?|secondes?|seconds?",
    100: r"pourcentage|percentage|percent|pour ?cent|cm|centim\w+|cents",
    365: r"ans?|annees?|annuel\w*|years?|yearly|annual",
    1000: r"km|kg|kwh?|kilo\w*|milli\w+|mm|ml|tonnes?|grammes?|grams?",
    3600: r"secondes?|seconds?",
}
# The model may have counted up to this by itself, as in (3 + 5 + 10) / 3.
_LARGEST_COUNT = 12
_WORDS_AROUND_A_BLANK = 8
_TRY_AGAIN = msg("Ask it again with numbers that differ from one another and from the data, then learn that run.")


@dataclass(frozen=True)
class Prose:
    """A number inside a text. Only the model can read it again."""

    reference: str
    text: str
    mention: Mention

    @property
    def blank(self) -> str:
        """The words around the number, with no number left in them."""
        before = re.split(r"(?<=[.!?])\s|\n", self.text[: self.mention.start])[-1].split()[-_WORDS_AROUND_A_BLANK:]
        after = re.split(r"(?<=[.!?])\s|\n", self.text[self.mention.end :])[0].split()[:_WORDS_AROUND_A_BLANK]
        sentence = re.sub(r'[{}"]', "", self._cell_name or " ".join([*before, "___", *after]))
        for other in reversed(find_numbers(sentence)):
            sentence = f"{sentence[: other.start]}…{sentence[other.end :]}"
        return sentence

    @property
    def _cell_name(self) -> str | None:
        """In a table, its row and its column: counting cells goes wrong."""
        *above, line = self.text[: self.mention.start].split("\n")
        cells = line.split(CELL_BREAK)
        headers = (each.split(CELL_BREAK) for each in reversed(above) if not re.search(r"\d", each))
        header = next((names for names in headers if len(names) >= len(cells) > 1), None)
        return f"{cells[0]}, {header[len(cells) - 1]}: ___" if header else None


@dataclass(frozen=True)
class Origin:
    source: Mention | Leaf | Prose
    form: str = "{}"
    """How an expression gets the number from its source: 0.85 is (1 - 15 / 100)."""

    def __str__(self) -> str:
        if isinstance(self.source, Mention):
            return "the question"
        return f"{{{self.source.reference}}}" if isinstance(self.source, Leaf) else f'"{self.source.blank}"'


@dataclass
class Origins:
    question: Question
    vat_rate: Decimal
    readings: dict[str, Prose] = field(default_factory=dict)
    """The numbers that a model step must read, by name."""
    reading_step: str = "read"
    _uses: Counter[Mention] = field(default_factory=Counter)

    def in_expression(self, expression: str, earlier: Sequence[Call]) -> str:
        """The expression, with each number replaced by what gives it."""
        pieces, position = [], 0
        for mention in find_numbers(expression, words=False, signs=False):
            before, after = expression[: mention.start], expression[mention.end :]
            if re.search(r"[^\W\d]{2}$", before):
                continue  # log10
            value, start = mention.value, mention.start
            if re.search(r"(?:^|[(*/^+])\s*-$", before) and self._candidates(-value, earlier, scaled=False):
                value, start = -value, start - 1
            filled = self.of(value, earlier, scaled=True, constant=self._is_constant(value, before, after))
            pieces += [expression[position:start], filled or expression[start : mention.end]]
            position = mention.end
        return "".join([*pieces, expression[position:]])

    def of(
        self, value: Decimal, earlier: Sequence[Call], *, name: str = "", scaled: bool = False, constant: bool = False
    ) -> str | None:
        """The template that gives this number again; None when it is the `constant` that it might be."""
        found = self._candidates(value, earlier, scaled=scaled)
        if not found:
            if constant:
                return None
            raise CannotLearn(
                msg(
                    "{value} is neither in the question nor in a result. The model may have worked it out, made it up "
                    "or taken it from the conversation. Ask again with every number stated, or write the plan by hand.",
                    value=f"{value:f}",
                )
            )
        if len(found) > 1 or constant:
            origins = [*map(str, found[:3]), *(["a constant"] if constant else [])]
            raise CannotLearn(
                msg(
                    "the origin of {value} is ambiguous: {names}. {try_again}",
                    value=f"{value:f}",
                    names=" or ".join(origins),
                    try_again=_TRY_AGAIN,
                )
            )
        return found[0].form.format(f"{{{self._reference(found[0].source, value, name)}}}")

    def _reference(self, source: Mention | Leaf | Prose, value: Decimal, name: str) -> str:
        if isinstance(source, Prose):
            names = {prose: key for key, prose in self.readings.items()}
            key = names.get(source, f"number_{len(self.readings) + 1}")
            self.readings[key] = source
            return f"{self.reading_step}.{key}"
        if isinstance(source, Leaf):
            if source.listed:
                raise CannotLearn(
                    msg(
                        "the model picked {value} among several in {{reference}}, and a plan cannot tell why. Learn "
                        "from a run that asks the tool for one row.",
                        value=f"{value:f}",
                        reference=source.reference,
                    )
                )
            return source.reference
        self._uses[source] += 1
        if self._uses[source] > 1 and value == int(value) and (abs(value) <= _LARGEST_COUNT or value in _CALLED_FOR_BY):
            raise CannotLearn(
                msg(
                    "the origin of {value} is ambiguous: it is given once and used twice. {try_again}",
                    value=f"{value:f}",
                    try_again=_TRY_AGAIN,
                )
            )
        place = (source.start, source.end)
        wish = name or ("rate" if is_percentage(self.question.text, source) else self.question.word_after(place))
        return self.question.slot_at(place, wish or "number", type="number")

    def _candidates(self, value: Decimal, earlier: Sequence[Call], *, scaled: bool) -> list[Origin]:
        def forms(source: Mention | Leaf | Prose, readings: Sequence[Decimal], is_rate: Any) -> Iterator[Origin]:
            if value in readings:
                yield Origin(source)
            elif scaled and is_rate:
                for form, percent in _as_percentages(value):
                    if percent in readings:
                        yield Origin(source, form)

        text = self.question.text
        found = [each for m in self.question.numbers for each in forms(m, m.readings, is_percentage(text, m))]
        for call in earlier:
            numbers = [leaf for leaf in call.leaves if is_number(leaf.value)]
            in_call = [
                each
                for leaf in numbers
                for each in forms(leaf, [Decimal(str(leaf.value))], _NAMES_A_RATE.search(fold(leaf.key)))
            ]
            # A service gives its latest value alone, at the end of its series, and in a sentence: one origin.
            in_call = [each for each in in_call if isinstance(each.source, Leaf) and not each.source.listed] or in_call
            if not in_call and (call.tool == SEARCH or not numbers or not found):
                read = {
                    str(each): each
                    for reference, prose in call.prose
                    for m in find_numbers(prose)
                    if not _numbers_a_list(prose, m)
                    for each in forms(Prose(reference, prose, m), m.readings, is_percentage(prose, m))
                }
                # Two searches that find the same sentence are one origin.
                in_call = [each for blank, each in read.items() if blank not in map(str, found)]
            found += in_call
        return found

    def _is_constant(self, value: Decimal, before: str, after: str) -> bool:
        asked, rate = fold(self.question.text), self.vat_rate
        if value == 1:
            return after.lstrip().startswith(("+", "-")) and before.rstrip().endswith("(")
        if value == 100 and (before.rstrip().endswith("/") or (not after.strip() and "/" in before)):
            return True
        if value in (rate, rate / 100, 1 + rate / 100) and re.search(r"\b(ttc|tva|vat)\b", asked):
            return not re.search(_PERCENT, asked)
        cue = _CALLED_FOR_BY.get(int(value)) if value == int(value) else None
        # In "12 months" the word belongs to the number that was given, and calls for no other.
        return bool(cue and re.search(rf"\b(?<!\b{int(value)} )(?:{cue})\b", asked))


def is_percentage(text: str, mention: Mention) -> bool:
    return bool(re.match(rf"\s*(?:{_PERCENT})", text[mention.end : mention.end + 12]))


def _numbers_a_list(text: str, mention: Mention) -> bool:
    opens_the_line = not text[: mention.start].rpartition("\n")[2].strip()
    return opens_the_line and text.startswith((". ", ") ", ".\n"), mention.end)


def _as_percentages(value: Decimal) -> list[tuple[str, Decimal]]:
    return [("({} / 100)", value * 100), ("(1 + {} / 100)", value * 100 - 100), ("(1 - {} / 100)", 100 - value * 100)]
