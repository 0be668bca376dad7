"""Which values of a series lie too far from its straight-line trend.

A value is always judged against a line fitted without it, and without the other outliers, so that none can hide by
bending the trend or by swelling the spread. The default limit is a Student quantile; the shares of false alarms below
were set by simulation (benchmarks/direct_tools.py) to stay under 5 % in all at every length.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import median

SHORTEST = 4
_FALSE_ALARMS = 0.025
_FALSE_ALARMS_IN_HISTORY = 0.003
_ROBUST_SAMPLE = 40


@dataclass(frozen=True)
class _Line:
    """A least-squares line, kept as running moments so that a point is added or removed in constant time."""

    count: int = 0
    mean_x: float = 0.0
    mean_y: float = 0.0
    xx: float = 0.0
    xy: float = 0.0
    yy: float = 0.0

    def plus(self, x: float, y: float, weight: int = 1) -> "_Line":
        count, dx, dy = self.count + weight, x - self.mean_x, y - self.mean_y
        share = weight * self.count / count
        means = self.mean_x + weight * dx / count, self.mean_y + weight * dy / count
        return _Line(count, *means, self.xx + share * dx * dx, self.xy + share * dx * dy, self.yy + share * dy * dy)

    def at(self, x: float) -> float:
        return self.mean_y + self.xy / self.xx * (x - self.mean_x)

    @property
    def spread(self) -> float:
        """The standard deviation of the residuals."""
        return math.sqrt(max(0.0, self.yy - self.xy**2 / self.xx) / (self.count - 2))

    def limit(self, x: float, chance: float) -> float:
        """How many spreads from the line a new, clean point at `x` exceeds only with this chance."""
        from scipy.special import stdtrit

        uncertainty = math.sqrt(1 + 1 / self.count + (x - self.mean_x) ** 2 / self.xx)
        return -float(stdtrit(self.count - 2, chance / 2)) * uncertainty


@dataclass(frozen=True)
class Verdict:
    flagged: list[int]
    trend: list[float]
    """The line through the values that were kept, at every index."""


def find_outliers(values: Sequence[float], threshold: float | None = None) -> Verdict:
    series = _Series(values)
    flagged = series.outliers(len(values), _FALSE_ALARMS)
    line = series.fit(index for index in range(len(values)) if index not in flagged)
    if threshold is not None:
        flagged = {
            index
            for index in range(len(values))
            if series.is_far(line if index in flagged else series.without(line, index), index, threshold)
        }
    return Verdict(sorted(flagged), series.trend(line))


def judge_last(values: Sequence[float], threshold: float | None = None) -> Verdict:
    series, last = _Series(values), len(values) - 1
    # An old spike would otherwise widen the limit and hide today's.
    spikes = series.outliers(last, _FALSE_ALARMS_IN_HISTORY) if last > SHORTEST else set()
    line = series.fit(index for index in range(last) if index not in spikes)
    alert = series.is_far(line, last, threshold) if threshold else series.is_unlikely(line, last, _FALSE_ALARMS)
    return Verdict([last] if alert else [], series.trend(line))


class _Series:
    """Works on the residuals from a robust line, scaled to the series, so that large levels cost no precision."""

    def __init__(self, values: Sequence[float]) -> None:
        self.scale = max(map(abs, values)) or 1.0
        scaled = [value / self.scale for value in values]
        self.slope, self.intercept = _repeated_median(scaled)
        self.residuals = [value - self.intercept - self.slope * index for index, value in enumerate(scaled)]
        decimals = max(-int(Decimal(repr(value)).normalize().as_tuple().exponent) for value in values)
        self.last_digit = 10.0 ** -max(0, decimals) / self.scale

    def fit(self, indexes: Iterable[int]) -> _Line:
        line = _Line()
        for index in indexes:
            line = line.plus(index, self.residuals[index])
        return line

    def without(self, line: _Line, index: int) -> _Line:
        return line.plus(index, self.residuals[index], -1) if line.count > 3 else line

    def gap(self, line: _Line, index: int) -> float:
        return abs(self.residuals[index] - line.at(index))

    def is_far(self, line: _Line, index: int, limit: float) -> bool:
        # The floor is what floats cannot tell apart: 0.1, 0.2, 0.3 is straight.
        return self.gap(line, index) > max(limit * line.spread, 1e-12)

    def is_unlikely(self, line: _Line, index: int, chance: float) -> bool:
        """Rounded values may fall on a line by luck, so the spread is at least the rounding's, unless they are flat."""
        is_flat = line.spread < 1e-7 * self.gap(line, index) and abs(self.slope + line.xy / line.xx) < 1e-12
        limit = line.limit(index, chance)
        above_rounding = is_flat or self.gap(line, index) > limit * self.last_digit / math.sqrt(12)
        return above_rounding and self.is_far(line, index, limit)

    def trend(self, line: _Line) -> list[float]:
        points = (self.intercept + self.slope * index + line.at(index) for index in range(len(self.residuals)))
        return [float(f"{round(point, 14) * self.scale:.12g}") for point in points]

    def outliers(self, count: int, chance: float) -> set[int]:
        """Among the first `count` values. Up to a third are set aside, then let back in, nearest first."""
        nearest_first = sorted(range(count), key=lambda index: abs(self.residuals[index]))
        kept = count - max(1, count // 3)
        line = self.fit(nearest_first[:kept])
        for rank in range(kept, count - 1):
            group = range(rank, count)
            limit_chance = chance / count * _selection_penalty(rank, count - rank)
            if all(self.stands_out(line, nearest_first[place], limit_chance) for place in group):
                return set(nearest_first[rank:])
            line = line.plus(nearest_first[rank], self.residuals[nearest_first[rank]])
        line = line.plus(nearest_first[-1], self.residuals[nearest_first[-1]])
        for index in reversed(nearest_first[-3:]):
            others = self.without(line, index)
            if self.is_unlikely(others, index, chance / count):
                return {index}
        return set()

    def stands_out(self, line: _Line, index: int, chance: float) -> bool:
        # In 5, 5, 6, 5, 5, 6 the sixes are ordinary.
        return self.gap(line, index) > 2.5 * self.last_digit and self.is_unlikely(line, index, chance)


def _selection_penalty(kept: int, set_aside: int) -> float:
    """The values that fit best understate the spread, all the more when they are few."""
    return 1 / (1 + 4 * set_aside**4 / kept**2)


def _repeated_median(values: Sequence[float]) -> tuple[float, float]:
    """Siegel's line, which holds with nearly half the values wrong. A long series is sampled evenly."""
    sample = range(0, len(values), math.ceil(len(values) / _ROBUST_SAMPLE))
    slope = median(median((values[j] - values[i]) / (j - i) for j in sample if j != i) for i in sample)
    return slope, median(value - slope * index for index, value in enumerate(values))
