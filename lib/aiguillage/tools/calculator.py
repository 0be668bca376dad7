"""Reads and computes a written expression in decimal arithmetic. Nothing is handed to eval."""

import re
from decimal import Context, Decimal, DecimalException, Overflow, Underflow, localcontext

from aiguillage.errors import ToolError, did_you_mean
from aiguillage.language.numerals import DIGITS, read_digits, with_plain_powers
from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.tools import operations
from aiguillage.tools.operations import CONSTANTS, FUNCTIONS, SEVERAL_ARGUMENTS

MOST_CHARACTERS = 20_000
MOST_DEPTH = 60

_SYMBOLS = str.maketrans(
    {"×": "*", "·": "*", "⋅": "*", "÷": "/", "−": "-", "–": "-", "[": "(", "]": ")", "π": "pi"}
    | dict.fromkeys("€$£", " ")
)
_WORD_OPERATORS = {"x": "*", "of": "*", "de": "*", "modulo": "mod", "**": "^"}
_NO_COMMA = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,3}(?![0-9]))?")
_OTHER = re.compile(r"log10|log2|[a-z_]+|\*\*|//|!!|\S")
_EXAMPLE = msg("Write numbers and operators, as in (12.5 + 3) * 2.")

Token = Decimal | str


def evaluate(expression: str) -> Decimal:
    if len(expression) > MOST_CHARACTERS:
        raise ToolError(
            "The expression has over {most_characters} characters. Split it, or use stats_tool.",
            most_characters=f"{MOST_CHARACTERS:,}",
        )
    traps = [signal for signal, trapped in Context().traps.items() if trapped]
    context = Context(prec=operations.DIGITS, Emax=operations.LARGEST_EXPONENT, traps=[*traps, Underflow])
    try:
        with localcontext(context):
            return operations.settled(_Parser(_tokens(expression)).whole())
    except (Overflow, OverflowError):
        raise ToolError(operations.TOO_LARGE) from None
    except ZeroDivisionError:
        raise ToolError("Division by zero has no result. Check the divisor.") from None
    except (DecimalException, ValueError):
        raise ToolError("'{text}' has no real result. Check its numbers.", text=shorten(expression, 60)) from None


def _tokens(expression: str) -> list[Token]:
    text = with_plain_powers(expression, "^({})")
    text = text.lower().translate(_SYMBOLS).replace("math.", "").strip(" \t\r\n=?")
    # In max(2,5) the comma separates, unless the writer shows another separator: max(1,5 ; 2,5).
    spaced_arguments = ";" in text or (", " in text and "." not in text)
    tokens: list[Token] = []
    comma_separates = [False]
    position = 0
    while other := _OTHER.search(text, position):
        if number := (_NO_COMMA if comma_separates[-1] else DIGITS).match(text, other.start()):
            tokens.append(_number(number[0]))
            position = number.end()
            continue
        if other[0] == "(":
            takes_several = bool(tokens) and (tokens[-1] in SEVERAL_ARGUMENTS or tokens[-1] == "(")
            inherited = bool(tokens) and tokens[-1] == "(" and not comma_separates[-1]
            comma_separates.append(takes_several and not inherited and not spaced_arguments)
        elif other[0] == ")" and len(comma_separates) > 1:
            comma_separates.pop()
        position = other.end()
        tokens.append("mod" if _is_remainder(text, other) else _WORD_OPERATORS.get(other[0], other[0]))
    return tokens


def _is_remainder(text: str, sign: re.Match[str]) -> bool:
    """Whether % stands between two numbers with even spacing, as programmers write a remainder."""
    following = re.match(r"( ?)[0-9(]", text[sign.end() : sign.end() + 2]) if sign[0] == "%" else None
    return following is not None and (following[1] == " ") == (text[sign.start() - 1] == " ")


def _number(run: str) -> Decimal:
    readings, certain = read_digits(run.rstrip("."), None)
    if not readings:
        raise ToolError("'{text}' is not a number. {example}", text=shorten(run, 30), example=_EXAMPLE)
    if not certain:
        raise ToolError(
            "'{run}' is ambiguous. Write {readings} or {readings2}.",
            run=run,
            readings=readings[0],
            readings2=readings[1],
        )
    return +readings[0]


class _Parser:
    """Recursive descent, one method a level of precedence, computing as it goes."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.at, self.depth = [*tokens, ""], 0, 0

    def whole(self) -> Decimal:
        value = self.sum()
        self.expect("")
        return value

    def take(self, *choices: str) -> str | None:
        token = self.tokens[self.at]
        if isinstance(token, str) and token in choices:
            self.at += 1
            return token
        return None

    def expect(self, wanted: str) -> None:
        if self.take(wanted) is None:
            raise self.unexpected()

    def unexpected(self) -> ToolError:
        token = self.tokens[self.at]
        if token == "":
            return ToolError(
                "The expression is incomplete: a number or a closing bracket is missing. {example}", example=_EXAMPLE
            )
        if isinstance(token, str) and token.isalpha() and self.tokens[self.at + 1] == "(":
            return ToolError(
                "Cannot use '{text}' here. {hint}",
                text=shorten(token, 30),
                hint=did_you_mean(token, FUNCTIONS, most=30),
            )
        return ToolError(
            "Cannot read '{text}' in the expression. {example}", text=shorten(str(token), 30), example=_EXAMPLE
        )

    def sum(self) -> Decimal:
        total, is_percentage = self.product()
        while sign := self.take("+", "-"):
            term, relative = self.product()
            # As on a desk calculator, 200 + 15% is 230.
            if relative and not is_percentage:
                term *= total
            total = total + term if sign == "+" else total - term
            is_percentage = is_percentage and relative
        return total

    def product(self) -> tuple[Decimal, bool]:
        """The value, and whether it is a bare percentage."""
        value = self.signed()
        is_percentage = self.tokens[self.at - 1] == "%"
        while operator := self.take("*", "/", "//", "mod") or self.implied_product():
            value, is_percentage = operations.PRODUCTS[operator](value, self.signed()), False
        return value, is_percentage

    def implied_product(self) -> str | None:
        """2(3 + 4) and 2pi."""
        token = self.tokens[self.at]
        return "*" if token in ("(", "√", "pi", "sqrt") and self.tokens[self.at - 1] != "%" else None

    def signed(self) -> Decimal:
        self.depth += 1
        if self.depth > MOST_DEPTH:
            raise ToolError(
                "The expression is nested over {most_depth} levels deep. Split it into steps.", most_depth=MOST_DEPTH
            )
        if prefix := self.take("-", "+", "√"):
            value = self.signed()
            value = -value if prefix == "-" else FUNCTIONS["sqrt"](value) if prefix == "√" else value
        else:
            value = self.atom()
            while suffix := self.take("!", "%"):
                value = operations.factorial(value) if suffix == "!" else value / 100
            if self.take("^"):
                value = operations.power(value, self.signed())
        self.depth -= 1
        return value

    def atom(self) -> Decimal:
        token = self.tokens[self.at]
        if isinstance(token, Decimal):
            self.at += 1
            return token
        if self.take(*CONSTANTS):
            return CONSTANTS[token]
        if self.take("("):
            value = self.sum()
            self.expect(")")
            return value
        if self.take(*FUNCTIONS):
            arguments = self.arguments()
            try:
                return FUNCTIONS[token](*arguments)
            except TypeError:
                raise ToolError(
                    "{token} cannot take {count} arguments. {example}",
                    token=token,
                    count=len(arguments),
                    example=_EXAMPLE,
                ) from None
        raise self.unexpected()

    def arguments(self) -> list[Decimal]:
        if self.tokens[self.at] != "(":
            return [self.signed()]
        start = self.at
        # sum([1, 2]) has two pairs of brackets, and so has sqrt((1 + 2) * 3).
        doubled = self.tokens[start + 1] == "(" and self.tokens[start - 1] in operations.OF_A_LIST and self.is_list()
        self.at += 1 + doubled
        values = [self.sum()]
        while self.take(",", ";"):
            values.append(self.sum())
        for _ in range(1 + doubled):
            self.expect(")")
        return values

    def is_list(self) -> bool:
        """Whether the inner bracket that opens next holds a separator of its own."""
        level = 0
        for token in self.tokens[self.at + 1 :]:
            level += (token == "(") - (token == ")")
            if level == 0 or (level == 1 and token in (",", ";")):
                return level == 1
        return False
