"""The general tools that work on a series: statistics, an alert on the last value, and outliers."""

import statistics
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from typing import Any

from aiguillage.errors import ToolError
from aiguillage.language.numerals import json_number, parse_number_list
from aiguillage.language.text import shorten
from aiguillage.runs.context import RunContext
from aiguillage.runs.events import Chart
from aiguillage.theme import Theme
from aiguillage.tools.outliers import SHORTEST, find_outliers, judge_last

_LARGEST = 1e150
_CHART_POINTS = 2000


@dataclass(frozen=True)
class _Given:
    y: list[float]
    x: list[Any]
    title: str
    """The table reference, if the values come from one."""
    notes: list[str]
    """What reading the table left out or assumed."""


class SeriesTools:
    def __init__(self, theme: Theme) -> None:
        self.theme = theme

    def stats_tool(
        self, context: RunContext, values: list[float] | str, x: list[float] | str | None = None
    ) -> dict[str, Any]:
        """Mean, median, standard deviation, min, max and trend of a series.

        Args:
            values: The numbers, or "table.column".
            x: The position of each value; 0, 1, 2... if unset.
        """
        series = self._read(context, values, shortest=2)
        positions = self._read(context, x, shortest=2).y if x not in (None, [], "") else list(range(len(series.y)))
        if len(positions) != len(series.y):
            raise ToolError(
                "x has {count} numbers and values has {count2}. Give one x a value.",
                count=len(positions),
                count2=len(series.y),
            )
        if len(set(positions)) == 1:
            raise ToolError("Every x is the same, so there is no trend. Give different positions, or leave x out.")
        with localcontext(Context(prec=60)):
            figures = _describe([Decimal(repr(y)) for y in series.y], [Decimal(repr(at)) for at in positions])
        result = {name: json_number(Context(prec=30).plus(figure)) for name, figure in figures.items()}
        trend = [float(figures["intercept"]) + float(figures["slope"]) * position for position in positions]
        return {**result, **_extras(series, trend, [], positions if x else None)}

    def alerte_stats_tool(
        self, context: RunContext, values: list[float] | str, threshold: float | None = None
    ) -> dict[str, Any]:
        """Tell whether the last value of a series is abnormal.

        Args:
            values: The numbers, oldest first, or "table.column".
            threshold: In standard deviations of the residuals; chosen from the length if unset.
        """
        series = self._read(context, values, SHORTEST)
        verdict = judge_last(series.y, _checked(threshold))
        return {
            "alert": bool(verdict.flagged),
            "last": _plain(series.y[-1]),
            "expected": _plain(verdict.trend[-1]),
            **_extras(series, verdict.trend, verdict.flagged),
        }

    def stats_alert_tool(
        self, context: RunContext, values: list[float] | str, threshold: float | None = None
    ) -> dict[str, Any]:
        """List the outliers of a series.

        Args:
            values: The numbers, in order, or "table.column".
            threshold: In standard deviations of the residuals; chosen from the length if unset.
        """
        series = self._read(context, values, SHORTEST)
        verdict = find_outliers(series.y, _checked(threshold))
        outliers = [
            {"index": index, "value": _plain(series.y[index])} | ({"label": series.x[index]} if series.title else {})
            for index in verdict.flagged
        ]
        return {"outliers": outliers, **_extras(series, verdict.trend, verdict.flagged)}

    def _read(self, context: RunContext, given: list[float] | str | None, shortest: int) -> _Given:
        title, labels, notes, numbers = "", [], [], given or []
        if isinstance(numbers, str):
            if (listed := parse_number_list(numbers)) is not None:
                numbers = [float(number) for number in listed]
            elif any(character.isalpha() for character in numbers):
                from aiguillage.tables import Tables

                title, column = numbers, Tables(self.theme, context.within).series(numbers)
                labels, notes = list(column.labels), list(column.notes)
                numbers = [float(value) for value in column.values]
            else:
                raise ToolError(
                    "Cannot tell the numbers apart in '{text}'. Give a list: [1.5, 2, 3].", text=shorten(numbers, 40)
                )
        if len(numbers) < shortest:
            raise ToolError(
                "The series is too short: {count} value(s). Give at least {shortest}.",
                count=len(numbers),
                shortest=shortest,
            )
        if any(abs(number) > _LARGEST for number in numbers):
            raise ToolError("A value is too large (over {largest}). Use a larger unit.", largest=f"{_LARGEST:g}")
        return _Given(numbers, labels or list(range(1, len(numbers) + 1)), title, notes)


def _describe(values: list[Decimal], positions: list[Decimal]) -> dict[str, Decimal]:
    count, total, total_x = len(values), sum(values, Decimal(0)), sum(positions, Decimal(0))
    mean, centre = total / count, total_x / count
    variance = sum(((value - mean) ** 2 for value in values), Decimal(0)) / (count - 1)
    # Scaled by the count, the terms hold no division, so a flat or straight series comes out exact.
    offsets = [count * position - total_x for position in positions]
    covariation = sum((offset * value for offset, value in zip(offsets, values, strict=True)), Decimal(0))
    slope = count * covariation / sum(offset**2 for offset in offsets)
    return {
        "count": Decimal(count),
        "mean": mean,
        "median": statistics.median(values),
        "std": variance.sqrt(),
        "variance": variance,
        "min": min(values),
        "max": max(values),
        "sum": total,
        "slope": slope,
        "intercept": Context(prec=50).plus(mean) - Context(prec=50).plus(slope * centre),
    }


def _checked(threshold: float | None) -> float | None:
    if threshold is not None and threshold <= 0:
        raise ToolError(
            "threshold must be above 0, not {threshold}. Give standard deviations, or leave it out.",
            threshold=f"{threshold:g}",
        )
    return threshold


def _plain(value: float) -> int | float:
    return json_number(Decimal(repr(value)))


def _extras(
    series: _Given, trend: list[float], flagged: list[int], positions: list[Any] | None = None
) -> dict[str, Any]:
    """The chart and any notes. A long series is thinned, keeping its ends and what was flagged."""
    count, marked = len(series.y), set(flagged)
    shown = sorted({*range(0, count, 1 + count // _CHART_POINTS), count - 1, *marked})
    labels = positions or series.x
    chart = Chart(
        title=series.title,
        x=[labels[index] for index in shown],
        y=[series.y[index] for index in shown],
        trend=[trend[index] for index in shown],
        flagged=[place for place, index in enumerate(shown) if index in marked],
    )
    return {"chart": chart.model_dump(mode="json")} | ({"notes": series.notes} if series.notes else {})
