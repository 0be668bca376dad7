"""The calculator's operations on decimals. Each one ends quickly, whatever its operands."""

import math
import operator
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal

from aiguillage.errors import ToolError
from aiguillage.messages import msg

# Every whole number that a JSON reader can hold is exact, with digits to spare for 1/3*3.
LARGEST_EXPONENT = 307
DIGITS = 700
TOO_LARGE = msg("The result is too large (1e308 or more). Use smaller numbers.")

_SETTLED = Context(prec=350)
# Irrational results are worked out to 60 digits and kept to 50, so that 27^(1/3) is 3.
_WORKING, _KEPT = Context(prec=60, Emax=LARGEST_EXPONENT), Context(prec=50)
_PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494")


def settled(value: Decimal) -> Decimal:
    """Without the rounding dust that divisions leave in the last digits."""
    return Decimal(0) if value.adjusted() < -340 else _SETTLED.plus(value)


def whole(value: Decimal, name: str) -> int:
    value = settled(value)
    if value != value.to_integral_value():
        raise ToolError("{name} needs a whole number, not {float}.", name=name, float=f"{float(value):g}")
    return int(value)


def divide(dividend: Decimal, divisor: Decimal) -> Decimal:
    if not settled(divisor):
        raise ZeroDivisionError
    return dividend / divisor


def floor_divide(dividend: Decimal, divisor: Decimal) -> Decimal:
    return Decimal(math.floor(settled(divide(dividend, divisor))))


def remainder(dividend: Decimal, divisor: Decimal) -> Decimal:
    return dividend - divisor * floor_divide(dividend, divisor)


def power(base: Decimal, exponent: Decimal) -> Decimal:
    base, exponent = settled(base), settled(exponent)
    if not base:
        if exponent < 0:
            raise ZeroDivisionError
        return Decimal(exponent == 0)
    size = _WORKING.log10(_WORKING.abs(base)).fma(exponent, 0, Context())
    if abs(size) > LARGEST_EXPONENT + 1:
        raise ToolError(TOO_LARGE if size > 0 else msg("The result is too small (under 1e-308). Use a smaller power."))
    if exponent == exponent.to_integral_value():
        return base**exponent
    if base < 0:
        raise ToolError("A negative number has no real root or fractional power. Use cbrt for a cube root.")
    return _KEPT.plus(_WORKING.power(_WORKING.plus(base), _WORKING.plus(exponent)))


def square_root(value: Decimal) -> Decimal:
    if settled(value) < 0:
        raise ToolError("A negative number has no real square root. Check the sign.")
    return abs(value).sqrt()


def factorial(value: Decimal) -> Decimal:
    count = whole(value, "A factorial")
    if count < 0:
        raise ToolError("A negative number has no factorial. Check the sign.")
    if count > 170:
        raise ToolError("The result is too large: factorials stop at 170. Use a smaller number.")
    return Decimal(math.factorial(count))


def logarithm(value: Decimal, base: Decimal | None = Decimal(10)) -> Decimal:
    """`base` None is the natural logarithm."""
    if value <= 0 or (base is not None and base <= 0):
        raise ToolError("Only a number above zero has a logarithm. Check the sign.")
    natural = _WORKING.ln(_WORKING.plus(value))
    return _KEPT.plus(natural if base is None else divide(natural, _WORKING.ln(_WORKING.plus(base))))


def rounded(value: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    return settled(value).quantize(Decimal(1).scaleb(-whole(places, "Rounding")), ROUND_HALF_UP)


def _sine(angle: Decimal) -> Decimal:
    # Floats are enough once the angle is reduced; rounding makes sin(pi) 0 and sin(pi/6) 0.5.
    if abs(angle) > 10**30:
        raise ToolError("The angle is too large. Give it in radians, under 1e30.")
    reduced = angle.remainder_near(_PI)
    half_turns = round((angle - reduced) / _PI)
    sine = Decimal(f"{math.sin(reduced):.15g}") if abs(reduced) > Decimal("1e-40") else Decimal(0)
    return -sine if half_turns % 2 else sine


CONSTANTS = {"pi": _PI, "e": _WORKING.exp(Decimal(1))}
PRODUCTS: dict[str, Callable[[Decimal, Decimal], Decimal]] = {
    "*": operator.mul,
    "/": divide,
    "//": floor_divide,
    "mod": remainder,
}
FUNCTIONS: dict[str, Callable[..., Decimal]] = {
    "sqrt": square_root,
    "cbrt": lambda value: power(abs(value), Decimal(1) / 3).copy_sign(value),
    "pow": power,
    "factorial": factorial,
    "abs": abs,
    "round": rounded,
    "floor": lambda value: Decimal(math.floor(settled(value))),
    "ceil": lambda value: Decimal(math.ceil(settled(value))),
    "exp": lambda value: power(CONSTANTS["e"], value),
    "ln": lambda value: logarithm(value, None),
    "log": logarithm,
    "log10": lambda value: logarithm(value),
    "log2": lambda value: logarithm(value, Decimal(2)),
    "sin": _sine,
    "cos": lambda angle: _sine(angle + _PI / 2),
    "tan": lambda angle: Context(prec=14).plus(divide(_sine(angle), _sine(angle + _PI / 2))),
    "radians": lambda degrees: degrees * _PI / 180,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: sum(values, Decimal(0)),
    "mean": lambda *values: sum(values, Decimal(0)) / len(values),
    "gcd": lambda *values: Decimal(math.gcd(*(whole(value, "gcd") for value in values))),
    "lcm": lambda *values: +Decimal(math.lcm(*(whole(value, "lcm") for value in values))),
}
OF_A_LIST = ("min", "max", "sum", "mean", "gcd", "lcm")
SEVERAL_ARGUMENTS = (*OF_A_LIST, "pow", "round", "log")
