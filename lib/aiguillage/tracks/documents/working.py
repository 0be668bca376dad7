"""The calculations that a model writes in plain text, done again by a calculator."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from aiguillage.language.numerals import Mention, find_numbers, format_number
from aiguillage.language.text import Language
from aiguillage.tools.known import numbers_in

_OPERATORS = {"×": "*", "x": "*", "X": "*", "÷": "/", "−": "-", "–": "-"}
# A slash before a word is a unit's, as in €/h; a dash between letters is a word's.
_SYMBOL = re.compile(r"[*×÷+()%^]|/(?!\s?[^\W\d])|(?<![^\W\d])[-−–](?![^\W\d])|\b[xX]\b")
_TERM = r"\(*n%?(?:\)%?)*"
_EXPRESSION = re.compile(rf"{_TERM}(?:[-+*/^]{_TERM})+")
# What converts a unit or takes a share, and so needs no source.
CONSTANTS = frozenset(map(Decimal, [1, 2, 3, 4, 7, 12, 24, 52, 60, 100, 365, 1000]))
_HALF = re.compile(r"\b(?:hal[fv]|moiti[ée]|demie?s?\b)", re.IGNORECASE)
_SHARE_OF = re.compile(r"\s?%\s(?:of|on|de|sur)\s")
_RESULT = re.compile("[=≈]")
_CLAUSE_BREAK = re.compile(r"[.,;]\s+(?=[^\W\d]{2})")
_DURATION = re.compile(r"\b(\d{1,3}) ?h ?([0-5]\d)\b")


def given_in(*texts: str) -> set[Decimal]:
    return {*numbers_in(list(texts)), *([Decimal("0.5")] if any(map(_HALF.search, texts)) else [])}


def forms_of(number: Decimal) -> set[Decimal]:
    """Gives how a text may state it: 40 % for 0.4, 10 % more for 1.1, 2 h 30 for 2.5, 600 kg for 0.6."""
    forms = {number, number * 100, abs(number - 1) * 100, number * 1000, number / 1000}
    if number % 1 and number % 1 * 4 % 1 == 0:
        forms.add(number // 1 or number * 60)
    return forms


@dataclass
class Working:
    """Give it the reply's lines in order: where a line uses an earlier result, the computed one takes its place."""

    given: Collection[Decimal]
    """The figures of the question and the passages."""
    language: Language
    compute: Callable[[str], Decimal]
    steps: list[tuple[str, Decimal]] = field(default_factory=list)
    unsourced: list[str] = field(default_factory=list)
    """The operands that came from nowhere."""
    operands: list[tuple[str, Decimal]] = field(default_factory=list)
    """Those that came from the question or a passage, as written and as read."""
    _results: dict[Decimal, Decimal] = field(default_factory=dict)
    _last_side: str = ""
    """What followed the last equals sign. It may begin the next step, as in "= 3 hours at 48"."""

    def follow(self, line: str) -> None:
        """Computes the line's calculations, if it has any."""
        for clause in _CLAUSE_BREAK.split(line) if len(_RESULT.findall(line)) > 1 else [line]:
            self._follow_one(clause)

    def _follow_one(self, clause: str) -> None:
        *sides, last = _RESULT.split(_DURATION.sub(self._in_hours, clause))
        claimed = self._numbers(last)
        first = [side.rpartition(":")[2] for side in sides[:1]]
        expression = next(filter(None, map(self._expression, [*first, *sides[1:]])), None)
        expression = expression or (self._implied(first[0], claimed[0]) if first and claimed else None)
        # "Total = 3 * 14", or a bare "3 * 14": the model left the result out.
        if not expression and (sides or not re.search(r"[^\W\d]{3}", last.rpartition(":")[2])):
            expression, claimed = self._expression(last.rpartition(":")[2]), []
        if expression:
            self._step(expression, claimed[0].readings if claimed else ())
            self._last_side = last

    def conclusion(self, answer: str) -> tuple[str, Decimal | None]:
        """Gives the answer with computed results in place of the model's, and the latest result that it states."""
        for line in answer.splitlines():
            self.follow(line)
        mentions = self._numbers(answer)
        if self.steps and mentions and (expression := self._left_unwritten(mentions[-1])):
            self._step(expression, mentions[-1].readings)
        stated = set()
        for mention in reversed(mentions):
            if (value := self._earlier(mention)) is not None:
                stated.add(value)
                shown = mention.text if value in mention.readings else self._shown(value)
                answer = f"{answer[: mention.start]}{shown}{answer[mention.end :]}"
        return answer, next((value for _, value in reversed(self.steps) if value in stated), None)

    def describe(self) -> str:
        def localised(expression: str) -> str:
            written = expression.replace("*", "×")
            return written.replace(".", ",") if self.language == "fr" else written

        return " ; ".join(f"{localised(expression)} = {self._shown(value)}" for expression, value in self.steps)

    def _step(self, expression: str, claimed: Collection[Decimal]) -> None:
        value = self.compute(expression)
        self.steps.append((expression, value))
        self._results |= dict.fromkeys([value, *claimed], value)

    def _left_unwritten(self, mention: Mention) -> str | None:
        """Finds the step from the last result to the answer's last figure: a product, or whole things such as trips."""
        if self._earlier(mention) is not None:
            return None
        expression, result = self.steps[-1]
        is_whole = mention.text.isdigit() and mention.text not in expression.split()
        if is_whole and "/" in expression and result > 1 and abs(mention.value - result) < 1:
            return f"{'ceil' if mention.value > result else 'floor'}({round(result, 4).normalize():f})"
        return None if "%" in self._last_side else self._implied(self._last_side, mention)

    def _in_hours(self, duration: re.Match[str]) -> str:
        return format_number(round(Decimal(duration[1]) + Decimal(duration[2]) / 60, 4), self.language)

    def _earlier(self, mention: Mention) -> Decimal | None:
        """Finds the computed result that a figure stands for, be it rounded."""
        for claimed, value in reversed(self._results.items()):
            for reading in mention.readings:
                places = -int(reading.as_tuple().exponent)
                if claimed == reading or (places > 0 and abs(claimed - reading) <= Decimal(5).scaleb(-places - 1)):
                    return value
        return None

    def _expression(self, text: str) -> str | None:
        """Gives the last calculation in a text, less its units and words."""
        tokens = list(self._tokens(text))
        shape = "".join("n" if isinstance(token, Mention) else token for token in tokens)
        found = max(_EXPRESSION.finditer(shape), key=lambda match: match.end(), default=None)
        if found is None:
            return None
        start, end = found.span()
        while shape[start:end].count("(") > shape[start:end].count(")") and shape[start] == "(":
            start += 1
        while shape[start:end].count(")") > shape[start:end].count("(") and shape[end - 1] == ")":
            end -= 1
        parts = (self._operand(token) if isinstance(token, Mention) else token for token in tokens[start:end])
        return "".join(f" {part} " if part in "+-*/^" else part for part in parts)

    def _implied(self, text: str, claimed: Mention) -> str | None:
        """Writes out an unwritten product, as in "14 hours at 62 = 868" or "10 % of 62 = 6.2"."""
        numbers = self._numbers(text)
        if len(numbers) != 2:
            return None
        if _SHARE_OF.match(text, numbers[0].end):
            return " * ".join(map(self._operand, numbers)) + " / 100"
        if numbers[0].value * numbers[1].value in claimed.readings:
            return " * ".join(map(self._operand, numbers))
        return None

    def _tokens(self, text: str) -> Iterator[Mention | str]:
        position = 0
        for mention in [*self._numbers(text), None]:
            between = text[position : mention.start if mention else None]
            symbols = "".join(_OPERATORS.get(symbol, symbol) for symbol in _SYMBOL.findall(between))
            yield from symbols.replace("()", "")
            if mention:
                yield mention
                position = mention.end

    def _operand(self, mention: Mention) -> str:
        value = next((self._results[reading] for reading in mention.readings if reading in self._results), None)
        if value is None:
            value = next(filter(self._has_a_source, mention.readings), None)
            self.operands += [(mention.text, value)] if value is not None else []
        if value is None and (value := self._earlier(mention)) is None:
            self.unsourced.append(mention.text)
            value = mention.value
        return f"{value.normalize():f}"

    def _has_a_source(self, number: Decimal) -> bool:
        return number in CONSTANTS or not forms_of(number).isdisjoint(self.given)

    def _numbers(self, text: str) -> list[Mention]:
        # The digit of "m2" or "B12" is no figure.
        found = find_numbers(text, self.language, words=False, signs=False)
        return [mention for mention in found if not re.search(r"[^\W\dxX]$", text[: mention.start])]

    def _shown(self, value: Decimal) -> str:
        return format_number(round(value, 2) if 1 <= abs(value) < 10**15 else value, self.language)
