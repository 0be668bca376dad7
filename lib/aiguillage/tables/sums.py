"""Which rows are the sum of their neighbours, above or below, at any level. Arithmetic only: totals.py judges."""

import math
from bisect import bisect_left
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import accumulate
from operator import add
from typing import NamedTuple

from aiguillage.tables.entries import Entry

Figures = tuple[float, ...]
_DEEPEST = 4
# After so many rows in no group, a table is not one of groups.
_PATIENCE = 100


class Sum(NamedTuple):
    covers: range
    """The positions of the entries that it adds up."""
    terms: int
    columns: int
    """In how many columns it holds."""
    surprise: float = 0.0
    """The logarithm of the odds against its holding by chance."""
    is_among_peers: bool = False
    """It is dated as its terms are, and a day is seldom the total of other days."""


def closing_rows(
    rows: Sequence[Entry], forms: Mapping[Entry, Hashable], suspects: Collection[Entry]
) -> dict[Entry, Sum]:
    """Of the rows that have a form of their own, those that add up a group of the rows before them.

    A group starts at the top, after a total, or where a label or a section does: a sum from just anywhere would often
    hold by chance. It may skip the `suspects` that are no sum, and hidden rows.
    """
    found: dict[Entry, Sum] = {}
    leaves: list[Entry] = []
    running: list[list[Figures]] = [[(0.0,) * len(rows[0].figures)] for _ in range(3)]
    levels: list[list[int]] = []  # each the height, start and end of a run of groups that no total covers yet
    after: dict[Hashable, int] = {}
    begun: dict[int, tuple[object, int]] = {}
    for entry in rows:
        if entry in forms:
            end, said = len(leaves), " ".join(entry.labels.values())
            starts = {0, after.get(forms[entry], 0), *(edge for level in levels[-_DEEPEST:] for edge in level[1:])}
            starts |= {at for by, (label, at) in begun.items() if end - at > 1 or by < 0 or str(label) in said}
            starts |= {1} if end > 1 and abs(leaves[0].figures[-1]) > abs(entry.figures[-1]) else set()  # a grand total
            options = sorted((start for start in starts if start < end), key=lambda start: (end - start == 1, -start))
            for start in options:
                ways = (_agreeing(entry, sums[end], sums[start], end - start) for sums in running)
                if columns := max(ways):
                    ends = sorted((leaves[start].at, leaves[-1].at))
                    found[entry] = Sum(range(ends[0], ends[1] + 1), end - start, columns)
                    _close(levels, start, end)
                    break
            after[forms[entry]] = end + (entry not in found)
            if entry in found:
                continue
        for column, label in (*entry.labels.items(), (-1, (entry.section,)), (-2, (entry.indent,))):
            if column not in begun or begun[column][0] != label:
                begun[column] = label, len(leaves)
        leaves.append(entry)
        for sums, skips in zip(running, (False, entry in suspects, entry.is_hidden), strict=True):
            sums.append(sums[-1] if skips else tuple(map(add, sums[-1], entry.figures)))
    return found


def _close(levels: list[list[int]], start: int, end: int) -> None:
    height = 1
    while levels and levels[-1][1] >= start:
        height = max(height, levels.pop()[0] + 1)
    if levels and levels[-1][0] == height:
        levels[-1][2] = end
    else:
        levels.append([height, start, end])


def _agreeing(entry: Entry, upto: Figures, before: Figures, terms: int) -> int:
    """In how many columns. A row that calls itself a total may hold rounded figures, and rates that are no sum."""
    stated = [(figure, high - low) for figure, high, low in zip(entry.figures, upto, before, strict=True) if figure]
    is_declared = entry.hint >= 0
    if not stated:
        return int(all(abs(high - low) < 1e-6 for high, low in zip(upto, before, strict=True)))

    def slack(figure: float) -> float:
        rounding = terms / 2 * (1 if figure == int(figure) else 0.01) if is_declared else 0.011
        return max(min(rounding, abs(figure) / 500), 1e-6 + abs(figure) * 1e-9)

    agreeing = sum(abs(figure - total) <= slack(figure) for figure, total in stated)
    return agreeing if 2 * agreeing >= len(stated) or ((is_declared or not entry.labels) and terms > 1) else 0


class Tiling(NamedTuple):
    sums: dict[Entry, Sum]
    loose: list[Entry]
    """The rows in no group."""


def tilings(rows: Sequence[Entry]) -> Iterator[Tiling]:
    """The ways to read rows of one form as groups, each under its total, or each above it."""
    columns = sorted(range(len(rows[0].figures)), key=lambda at: (sum(bool(it.figures[at]) for it in rows), at))
    for column in columns[-3:]:
        yield from (_Outline(order, column).tiling() for order in (rows[::-1], rows))


class _Outline:
    """Each total comes before its rows. With n levels under it, what follows adds up to n times its figure."""

    def __init__(self, rows: Sequence[Entry], column: int) -> None:
        self.rows, self.column = rows, column
        self.running = [list(accumulate(each, initial=0.0)) for each in zip(*(it.figures for it in rows), strict=True)]
        self.places: dict[int, list[int]] = {}
        for place, total in enumerate(self.running[column]):
            self.places.setdefault(round(total * 100), []).append(place)

    def tiling(self) -> Tiling:
        tiling, at = Tiling({}, []), 0
        while at < len(self.rows) and len(tiling.loose) < _PATIENCE + len(tiling.sums) // 2:
            groups = (self._group(at, depth, len(self.rows)) for depth in range(_DEEPEST, 0, -1))
            end, sums = next(filter(None, groups), (at + 1, {}))
            tiling.sums.update(sums)
            tiling.loose.extend([] if sums else [self.rows[at]])
            at = end
        return tiling._replace(loose=[*tiling.loose, *self.rows[at:]])

    def _group(self, at: int, depth: int, limit: int) -> tuple[int, dict[Entry, Sum]] | None:
        entry = self.rows[at]
        if (end := self._end(at, depth)) is None or end > limit:
            return None
        stated = [column for column, figure in enumerate(entry.figures) if figure]
        agreeing = [column for column in stated if self._holds(at, end, depth, column)]
        if 2 * len(agreeing) < len(stated):
            return None
        while end < limit and not any(self.rows[end].figures):
            end += 1
        sums: dict[Entry, Sum] = {}
        terms, child = [], at + 1
        while child < end:
            terms.append(self.rows[child])
            if (inner := self._group(child, depth - 1, end) if depth > 1 else (child + 1, {})) is None:
                return None
            child = inner[0]
            sums |= inner[1]
        ends = sorted((self.rows[at + 1].at, self.rows[end - 1].at))
        surprise = sum(_surprise([term.figures[column] for term in terms]) for column in agreeing)
        count = sum(any(term.figures) for term in terms)
        is_peer = entry.dating == terms[0].dating != ""
        return end, sums | {entry: Sum(range(ends[0], ends[1] + 1), count, len(agreeing), surprise, is_peer)}

    def _end(self, at: int, depth: int) -> int | None:
        if not (figure := self.rows[at].figures[self.column]):
            return None
        cents = round((self.running[self.column][at + 1] + depth * figure) * 100)
        near = (self.places.get(key, ()) for key in (cents - 1, cents, cents + 1))
        ends = (places[after] for places in near if (after := bisect_left(places, at + 2)) < len(places))
        return min((end for end in ends if self._holds(at, end, depth, self.column)), default=None)

    def _holds(self, at: int, end: int, depth: int, column: int) -> bool:
        total = self.running[column][end] - self.running[column][at + 1]
        return math.isclose(total, depth * self.rows[at].figures[column], rel_tol=1e-9, abs_tol=1e-4)


def _surprise(terms: list[float]) -> float:
    """A running sum of round figures often lands on another round figure; one of odd cents hardly ever does."""
    cents = [round(abs(term) * 100) for term in terms if abs(term) >= 0.01]
    return math.log(sum(cents) / len(cents) / math.gcd(*cents)) if len(cents) > 1 else 0.0
