"""Turns the words of a sum into an expression for calcul_tool.

Each part is read at most once at each position and remembered, so the time grows linearly with the question.
"""

import re
from collections.abc import Callable
from itertools import accumulate

from aiguillage.routing.spoken import phrases
from aiguillage.routing.spoken.notation import Rules
from aiguillage.routing.spoken.sentence import Sentence

Read = tuple[str, int] | None
"""An expression and the position after its words."""

_MOST_DEPTH = 50
_MOST_STEPS = 20
_PLACEHOLDER = re.compile(r"\{(it|[0-9])(?::(.))?\}")
_BETWEEN_ITEMS = Rules({"[,] (and|et [de]|&) | , [de] | ;": ""})
_ITEMS = "\n"


class TooDeep(Exception):
    """More nesting than anyone says aloud."""


class Grammar:
    def __init__(self, sentence: Sentence) -> None:
        self.sentence, self.words = sentence, sentence.words
        self.open_ended: set[int] = set()
        """Where an operator follows "the root of 16", and so may or may not be under the root."""
        self._known: dict[tuple[str, int], Read] = {}
        self._depth = 0

    def read(self, part: str, at: int) -> Read:
        if (part, at) not in self._known:
            self._depth += 1
            if self._depth > _MOST_DEPTH:
                raise TooDeep
            reader: Callable[[int], Read] = getattr(self, f"_{part}")
            self._known[part, at] = reader(at)
            self._depth -= 1
        return self._known[part, at]

    def apply(self, rules: Rules[str], at: int, it: str = "") -> Read:
        found = rules.match(self.words, at, self.read)
        return (fill(found.meaning, found.parts, it), found.end) if found else None

    def statement(self, at: int) -> Read:
        first = self.apply(phrases.STATEMENTS, at)
        return self.further_steps(*first) if first else None

    def further_steps(self, expression: str, at: int) -> tuple[str, int]:
        """ "..., then divide by 3": each step applies to the whole result so far."""
        for _ in range(_MOST_STEPS):
            link = phrases.THEN.match(self.words, at)
            step = self.apply(phrases.STEPS, link.end, expression) if link else None
            if not (step := step or self.apply(phrases.ROUNDING, at, expression)):
                break
            expression, at = step
        return expression, at

    def _sum(self, at: int) -> Read:
        return self._chain(phrases.SUMS, "product", at)

    def _product(self, at: int) -> Read:
        return self._chain(phrases.PRODUCTS, "operand", at)

    def _chain(self, operators: Rules[str], part: str, at: int) -> Read:
        if not (first := self.read(part, at)):
            return None
        pieces, at = [first[0]], first[1]
        is_sum = part == "operand" and _is_sum(first[0])
        while True:
            if found := operators.match(self.words, at):
                operator, start = found.meaning, found.end
            elif part == "operand" and self.sentence.word(at) in ("{", "pi", "π", "√"):
                operator, start = "*", at
            else:
                break
            # "6 divided by 2/3" divides by the fraction; "6/2/3" goes from left to right.
            by_fraction = operator == "/" and self.words[at] != "/" and self.sentence.word(start + 1) == "/"
            fraction, following = self.read("fraction", start) if by_fraction else None, self.read(part, start)
            if not (following := fraction or following):
                break
            too_loose = _is_compound(following[0]) if part == "operand" else _is_sum(following[0])
            needs_brackets = too_loose or following[0].startswith("-")
            pieces += [operator, f"({following[0]})" if needs_brackets else following[0]]
            at = following[1]
        if is_sum and len(pieces) > 1:
            pieces[0] = f"({pieces[0]})"
        return " ".join(pieces), at

    def _operation(self, at: int) -> Read:
        found = self.read("sum", at)
        return found if found and (" " in found[0] or "^" in found[0]) else None

    def _operand(self, at: int) -> Read:
        if self.sentence.word(at) in ("-", "minus", "negative", "moins"):
            inner = self.read("operand", at + 1)
            if inner is None or inner[0].startswith("-"):
                return None
            # Said aloud, "negative 3 squared" squares the negative number; written, -3^2 does not.
            said = self.words[at] != "-" or bool({"squared", "carre"} & {*self.words[at : inner[1]]})
            return None if said and "^" in inner[0] else (fill("-{0}", inner[:1]), inner[1])
        found = self.apply(phrases.OPERANDS, at)
        for _ in range(3):
            if not found or not (longer := self.apply(phrases.POSTFIXES, found[1], found[0])):
                break
            found = longer
        return found

    def _bracket(self, at: int) -> Read:
        inner = self.read("sum", at + 1) if self.sentence.word(at) == "{" else None
        return (inner[0], inner[1] + 1) if inner and self.sentence.word(inner[1]) == "}" else None

    def _argument(self, at: int) -> Read:
        fraction = self.read("fraction", at) if self.sentence.word(at + 1) == "/" else None
        return self.read("bracket", at) or fraction or self.read("operand", at)

    def _operator_at(self, at: int) -> int | None:
        found = phrases.SUMS.match(self.words, at) or phrases.PRODUCTS.match(self.words, at)
        return found.end if found else None

    def _closed(self, at: int) -> Read:
        """Reads nothing, but notes an operator that may belong to the function just read."""
        after = self._operator_at(at)
        if after is not None and self.words[at - 1] != "}" and self.read("numeral", after):
            self.open_ended.add(at)
        return "", at

    def _last(self, at: int) -> Read:
        """Reads nothing, and fails on "the sum of 3 and 4 times 2", which has two readings."""
        return ("", at) if self._operator_at(at) is None else None

    def _number(self, at: int) -> Read:
        if number := self.sentence.numbers.get(at):
            digits = f"{number.value:f}"
            return digits.rstrip("0").rstrip(".") if "." in digits else digits, at + 1
        if self.sentence.word(at) == "point" and (digit := self.sentence.numbers.get(at + 1)):
            return (f"0.{digit.value}", at + 2) if digit.text.isalpha() and digit.value < 10 else None
        return ("1", at + 1) if self.sentence.word(at) in ("un", "une") else None

    def _percent(self, at: int) -> Read:
        number = self.read("numeral", at)
        if number and self.sentence.word(number[1]) == "%":
            return fill("{0}%", (number[0],)), number[1] + 1
        return None

    def _rank(self, at: int) -> Read:
        word = self.sentence.word(at)
        if word in phrases.RANKS or word == "second":
            return str(phrases.RANKS.get(word, 2)), at + 1
        number = self.read("number", at)
        return (number[0], at + 2) if number and self.sentence.word(at + 1) in ("st", "nd", "rd", "th", "eme") else None

    def _fraction(self, at: int) -> Read:
        """3/4, "three quarters", "le tiers"."""
        word, following = self.sentence.word(at), self.sentence.word(at + 1)
        top = ("1", at + 1) if word in ("a", "an", "le") else self.read("number", at)
        if top is None:
            return None
        if following == "/" and at + 2 in self.sentence.numbers and (bottom := self.read("number", at + 2)):
            return None if self.sentence.word(at + 3) in ("/", "^", "**") else (f"{top[0]} / {bottom[0]}", at + 3)
        denominator = phrases.DENOMINATORS.get(following.removesuffix("s"))
        # "twenty fifth" is a rank, and "cinq moins le quart" a time.
        agrees = following == "tiers" or following.endswith("s") == (top[0] != "1")
        if denominator is None or not agrees or (word == "le" and self.sentence.word(at + 2) not in ("de", "d", "du")):
            return None
        return f"{top[0]} / {denominator}", at + 2

    def _numeral(self, at: int) -> Read:
        """A number, a fraction in words, or both: "2 and a half", "2 1/2"."""
        if self.sentence.word(at + 1) != "/" and (fraction := self.read("fraction", at)):
            return fraction
        number = self.read("number", at)
        # In "a million and a half" the half is not 0.5.
        if number is None or not number[0].isdigit() or len(number[0]) > 2:
            return number
        if self.words[at + 1 : at + 3] in (["et", "demi"], ["et", "demie"]):
            return f"{number[0]}.5", at + 3
        joined = self.sentence.word(at + 1) == "and" and self.sentence.word(at + 3) != "/"
        part = self.read("fraction", at + 1 + joined) if joined or self.sentence.word(at + 2) == "/" else None
        if part is None or self.sentence.word(part[1]) == "of":
            return number
        return f"({number[0]} + {part[0]})", part[1]

    def _pair(self, at: int) -> Read:
        first = self.read("operand", at)
        second = self.read("operand", first[1] + 1) if first and self.sentence.word(first[1]) in ("by", "par") else None
        return (first[0] + _ITEMS + second[0], second[1]) if first and second else None

    def _list(self, at: int) -> Read:
        items = []
        start = at
        while item := self._item(start):
            items.append(item[0])
            at = item[1]
            if between := _BETWEEN_ITEMS.match(self.words, at):
                start = between.end
            elif all(self._in_digits(position) for position in (at - 1, at)):
                start = at
            else:
                break
        return (_ITEMS.join(items), at) if len(items) > 1 else None

    def _in_digits(self, at: int) -> bool:
        return at in self.sentence.numbers and self.sentence.numbers[at].text[-1].isdigit()

    def _item(self, at: int) -> Read:
        if number := self.sentence.numbers.get(at):
            # In a list, "100 200" and an English "1,2" may each be two numbers.
            english = self.sentence.convention == "en" and re.fullmatch(r"\d+,\d\d?|\d+( [1-9]\d\d)+", number.text)
            if english or re.fullmatch(r"\d{3}( [1-9]\d\d)+|\d{3}(,[1-9]\d\d)+", number.text):
                return None
        fraction = self.read("fraction", at) if self.sentence.word(at + 1) == "/" else None
        return (
            fraction if fraction and self.sentence.word(fraction[1]) not in ("of", "de") else self.read("operand", at)
        )


def fill(template: str, parts: tuple[str, ...], it: str = "") -> str:
    """The template with its parts, each in brackets unless it stands alone there."""

    def bracketed(found: re.Match[str]) -> str:
        part = it if found[1] == "it" else parts[int(found[1])]
        before, after = template[: found.start()], template[found.end() :]
        if found[2]:
            joiner = "; " if found[2] == ";" else f" {found[2]} "
            return joiner.join(f"({item})" if _is_compound(item) else item for item in part.split(_ITEMS))
        alone = before[-1:] in ("", "(") and after[:1] in ("", ")", ";")
        binds_tightly = after[:1] in ("^", "!", "%") and "^" in part
        return f"({part})" if not alone and (_is_compound(part) or binds_tightly) else part

    return _PLACEHOLDER.sub(bracketed, template)


def _is_compound(expression: str) -> bool:
    return expression.startswith("-") or " " in _outside_brackets(expression)


def _is_sum(expression: str) -> bool:
    outside = _outside_brackets(expression)
    return " + " in outside or " - " in outside


def _outside_brackets(expression: str) -> str:
    """Where the loosest operators are. They are always written between spaces."""
    levels = accumulate((character == "(") - (character == ")") for character in expression)
    return "".join(character for character, level in zip(expression, levels, strict=True) if not level)
