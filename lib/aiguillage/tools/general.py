"""The tools that every theme has: a calculator, VAT, and three on series."""

from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from typing import Any

from aiguillage.errors import ToolError
from aiguillage.language.numerals import json_number
from aiguillage.theme import Theme
from aiguillage.tools.calculator import evaluate
from aiguillage.tools.series import SeriesTools
from aiguillage.tools.tool import Loaded, tool_from_function

# Beyond this, a float no longer holds the cents.
_LARGEST_AMOUNT = 1e13


def general_tools(theme: Theme) -> Loaded:
    series = SeriesTools(theme)
    # These two bound their own work, so the gate need not start a thread for them.
    instant = [tool_from_function(function, "general", timeout=None) for function in (calcul_tool, tva_tool)]
    on_series = (series.stats_tool, series.alerte_stats_tool, series.stats_alert_tool)
    return Loaded(instant + [tool_from_function(function, "general", needs_context=True) for function in on_series])


def calcul_tool(expression: str) -> dict[str, Any]:
    """Calculate an arithmetic expression.

    Args:
        expression: Numbers with + - * / ^ % ( ) and sqrt.
    """
    return {"value": json_number(evaluate(expression))}


def tva_tool(amount: float, rate: float = 20, includes_tax: bool = False) -> dict[str, Any]:
    """Add VAT (TVA) to a price, or take it out if includes_tax.

    Args:
        amount: The price.
        rate: The VAT rate, in percent.
        includes_tax: True if the price is TTC, false if it is HT.
    """
    if not 0 <= rate <= 100:
        raise ToolError("A VAT rate is a percentage from 0 to 100, not {rate}. Write 5.5 for 5.5 %.", rate=f"{rate:g}")
    if abs(amount) >= _LARGEST_AMOUNT:
        raise ToolError(
            "The amount is too large to count in cents ({largest_amount} or more). Use calcul_tool.",
            largest_amount=f"{_LARGEST_AMOUNT:g}",
        )
    given, percent = Decimal(repr(amount)), Decimal(repr(rate))
    # One figure is rounded and the third follows from it, so that net + tax is always the total.
    with localcontext(Context(prec=50)):
        if includes_tax:
            total, net = _cents(given), _cents(given * 100 / (100 + percent))
        else:
            net = _cents(given)
            total = net + _cents(given * percent / 100)
        figures = {"net": net, "tax": total - net, "total": total, "amount": given, "rate": percent}
    return {name: json_number(figure) for name, figure in figures.items()} | {"includes_tax": includes_tax}


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)
