"""Tells totals from ordinary rows. A sum may hold by chance, so rows that look alike are judged together."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Literal, NamedTuple

from aiguillage.language.text import fold
from aiguillage.tables.entries import TOTAL_WORD, Entry
from aiguillage.tables.sums import Sum, Tiling, closing_rows, tilings

# The logarithm of odds of a million to one.
_BEYOND_CHANCE = 14


@dataclass
class Totals:
    found: dict[Entry, Sum | None] = field(default_factory=dict)
    """None for one that is no sum of rows: a mean, a difference, a figure that was not brought up to date."""
    unsure: dict[Entry, Literal["adds_up", "does_not", "foot", "apart"]] = field(default_factory=dict)
    """Whether or not they are among `found`."""


class _Form(NamedTuple):
    """What sets a row apart from the ordinary ones."""

    mark: Literal["certain", "called", "named", "unlabelled", "outdented", "sparse", "outer"]
    """A row is called a total when it says so and little else, and named so when it is described like any other."""
    shape: object = None


def find_totals(entries: Sequence[Entry], certain: set[Entry], ordinary: set[Entry]) -> Totals:
    """`certain` and `ordinary` are the rows that the owner says are totals, and are not."""
    rows = [entry for entry in entries if entry.has_figures]
    empty = (it for it in entries if not it.has_figures and it not in ordinary)
    totals = Totals({it: None for it in empty if it in certain or it.has_sum_formula or _only_says_total(it, entries)})
    if not rows:
        return totals
    finest = _finest(rows)
    forms = {it: form for it, form in _forms(rows, certain, finest).items() if it not in ordinary}
    sums = _marked_sums(rows, forms)
    if chance := _by_chance(forms, sums, len(rows)):
        forms = {entry: form for entry, form in forms.items() if entry not in chance}
        sums = _marked_sums(rows, forms)
    _add_unmarked(totals, rows, forms, sums, ordinary)
    _add_outer(totals, rows, forms, sums, ordinary)
    _judge_sums(totals, entries, forms, sums, finest)
    _add_differences(totals, rows, ordinary)
    _judge_the_rest(totals, rows, forms, sums)
    return totals


def _only_says_total(entry: Entry, entries: Sequence[Entry]) -> bool:
    return entry.is_plainly_total and len(entry.labels) < max(2, len(entries[0].labels)) and entry is not entries[0]


def _finest(rows: Sequence[Entry]) -> int:
    """The column that best tells rows apart, or -1."""
    values = defaultdict(set)
    for entry in rows[:2000]:
        for column, label in entry.labels.items() if entry.hint < 0 else ():
            values[column].add(label)
    return max(values, key=lambda column: (len(values[column]), column), default=-1)


def _forms(rows: Sequence[Entry], certain: set[Entry], finest: int) -> dict[Entry, _Form]:
    counts = sorted(len(entry.labels) for entry in rows if entry.hint < 0) or [0]
    usual, forms = counts[len(counts) * 3 // 4], {}
    for entry, following in zip(rows, [*rows[1:], rows[-1]], strict=True):
        shape = tuple(entry.labels)
        if entry in certain or entry.has_sum_formula:
            forms[entry] = _Form("certain")
        elif entry.hint >= 0:
            is_described = len(entry.labels) >= usual > 1 and entry.hint in entry.labels
            forms[entry] = _Form("named" if is_described else "called", (shape, fold(entry.name) == "total"))
        elif not entry.labels and usual:
            forms[entry] = _Form("unlabelled")
        elif entry.indent < following.indent:
            forms[entry] = _Form("outdented", entry.indent)
        elif usual and (finest not in entry.labels or 2 * len(entry.labels) <= usual):
            forms[entry] = _Form("sparse", shape)
    return forms


def _marked_sums(rows: Sequence[Entry], forms: dict[Entry, _Form]) -> dict[Entry, Sum]:
    """Subtotals are all on one side of their rows. The grand total may be on the other."""
    if not forms:
        return {}
    suspects = {entry for entry, form in forms.items() if form.mark in ("certain", "called", "unlabelled")}
    below = {entry: form for entry, form in forms.items() if form.mark != "outdented"}
    ways = [(rows, below), (rows[::-1], forms)]
    found = [closing_rows(order, allowed, suspects) for order, allowed in ways]
    above = len(found[1]) > len(found[0])
    order, allowed = ways[not above]
    rest = [entry for entry in order if entry not in found[above]]
    ends = {entry: allowed[entry] for entry in rest[-2:] if entry in allowed}
    return found[above] | (closing_rows(rest, ends, suspects) if ends else {})


def _by_chance(forms: dict[Entry, _Form], sums: dict[Entry, Sum], size: int) -> set[Entry]:
    """The rows of a form that is mostly not that of sums."""
    alike: dict[_Form, list[Entry]] = defaultdict(list)
    for entry, form in forms.items():
        alike[form] += [entry] if any(entry.figures) else []
    chance = set()
    for form, members in alike.items():
        terms = [sums[entry].terms for entry in members if entry in sums]
        if form.mark == "sparse":
            holds = 3 * len(terms) >= 2 * len(members) and max(terms, default=0) > 1
        elif form.mark == "named":
            holds = 2 * len(terms) >= len(members) and (len(terms) > 1 or max(terms, default=0) > 1)
        else:
            holds = form.mark == "certain" or len(members) < 3 or 3 * len(terms) >= len(members)
        if not holds and not all(entry.is_plainly_total and form.mark == "called" for entry in members):
            grand = {it for it in members if it in sums and sums[it].terms > 2 and len(sums[it].covers) > 0.9 * size}
            chance |= set(members) - grand
    return chance


def _add_unmarked(
    totals: Totals, rows: Sequence[Entry], forms: dict[Entry, _Form], sums: dict[Entry, Sum], ordinary: set[Entry]
) -> None:
    """Totals that look like any other row, as those of a pivot table do once it is saved as text."""
    vouched = _covered(sums)
    free = [it for it in rows if it.at not in vouched and it not in sums and not _looks_like_a_total(it, forms)]
    if len(free) < 3:
        return
    allowed = (one for one in tilings(free) if ordinary.isdisjoint(one.sums) or len(one.sums) > 1)
    best = max(allowed, key=lambda one: (-len(one.loose), len(_real(one))), default=Tiling({}, []))
    groups = {entry: one for entry, one in best.sums.items() if entry not in ordinary}
    real, loose = _real(best), len(best.loose)
    if not real or not groups or (any(one.is_among_peers for one in real) and (loose or len(real) < 2)):
        return
    # A grand total that only adds up without them settles it.
    again = _marked_sums([entry for entry in rows if entry not in groups], forms)
    if any(one.terms > 1 and len(one.covers) > len(free) / 2 for it, one in again.items() if it not in sums):
        totals.found |= groups
        sums |= again
        return
    if len(best.sums) > 2 * len(real) + 1:
        groups = {entry: one for entry, one in groups.items() if one.terms > 1}
        loose += 2 * (len(best.sums) - len(real))
    surprise, is_labelled = sum(one.surprise for one in real), any(entry.labels for entry in free)
    if len(real) > 1:
        are_totals = (loose < 2 and surprise > 0) or (loose <= len(real) and surprise > 3 + 2 * loose)
    else:
        is_described = any(len(entry.labels) > 1 for entry in groups) and surprise < 5
        are_totals = (
            not loose
            and is_labelled
            and ((real[0].terms > 2 and not is_described) or real[0].columns > 1 or len(groups) > 1)
        )
    if are_totals:
        totals.found |= groups
    elif loose > len(real) + 1 or surprise < loose or not (is_labelled or real[0].terms > 2):
        odds = math.log(1000 * len(free))
        groups = {entry: one for entry, one in groups.items() if one.terms > 2 and one.surprise > odds}
    if not (are_totals and not loose and surprise > _BEYOND_CHANCE):
        totals.unsure |= dict.fromkeys(groups, "adds_up")


def _add_outer(
    totals: Totals, rows: Sequence[Entry], forms: dict[Entry, _Form], sums: dict[Entry, Sum], ordinary: set[Entry]
) -> None:
    """Among groups that each have their total, a row that is in none may be the total of several."""
    inner = sums | {entry: one for entry, one in totals.found.items() if one}
    covered = _covered(inner)
    free = [it for it in rows if it.at not in covered and it not in inner and it not in forms and it not in ordinary]
    if not 0 < len(free) <= len(inner):
        return
    rest = [entry for entry in rows if entry not in totals.found]
    outer = forms | dict.fromkeys(free, _Form("outer"))
    for order in (rest, rest[::-1]):
        inside = [it for it in order if it not in sums or (sums[it].covers[0] < it.at) == (order is rest)]
        for entry, one in closing_rows(inside, outer, ()).items():
            groups = [it for it in inner if inner[it].covers[0] in one.covers] if entry in free else []
            if len(groups) > 1 and entry not in totals.found:
                totals.found[entry] = one
                is_sure = len(free) == 1 and totals.unsure.keys().isdisjoint(groups)
                totals.unsure |= {} if is_sure else {entry: "adds_up"}


def _looks_like_a_total(entry: Entry, forms: dict[Entry, _Form]) -> bool:
    return entry in forms and forms[entry].mark in ("certain", "called", "unlabelled")


def _real(tiling: Tiling) -> list[Sum]:
    """Two equal figures in a row are common."""
    return [one for one in tiling.sums.values() if one.terms > 1]


def _covered(sums: dict[Entry, Sum]) -> set[int]:
    covered: set[int] = set()
    for covers in sorted((one.covers for one in sums.values()), key=len, reverse=True):
        covered.update(() if covers[0] in covered and covers[-1] in covered else covers)
    return covered


def _judge_sums(
    totals: Totals, entries: Sequence[Entry], forms: dict[Entry, _Form], sums: dict[Entry, Sum], finest: int
) -> None:
    first_at = entries[0].at
    by_place = {entry.at: entry for entry in entries}
    peers = defaultdict(list)
    for entry in sums:
        peers[forms[entry]].append(entry)
    for entry, one in sums.items():
        mark, is_alone = forms[entry].mark, len(peers[forms[entry]]) == 1
        first = by_place.get(one.covers[0], entries[0])
        own = [label for column, label in entry.labels.items() if column != entry.hint]
        is_its_groups = all(label in first.labels.values() for label in own)
        if mark in ("sparse", "named") and is_alone and not is_its_groups:
            totals.unsure[entry] = "adds_up"
            lacks_a_name = mark == "sparse" and finest not in entry.labels
            if entry.dating == first.dating != "" or not (lacks_a_name or mark == "named" or one.terms > 2):
                continue
        elif one.terms == 1 and len(sums) == 1 and mark != "certain" and not entry.is_plainly_total:
            is_likely = mark == "called" and first.name in entry.name and one.covers[0] == first_at
            totals.unsure[entry] = "adds_up"
            if not is_likely:
                continue
        totals.found[entry] = one


def _add_differences(totals: Totals, rows: Sequence[Entry], ordinary: set[Entry]) -> None:
    """A row right after a total that is the total before less this one, or their sum: a margin, a net result."""
    earlier: list[Entry] = []
    grouped = _covered({entry: one for entry, one in totals.found.items() if one})
    for before, entry in zip([None, *rows], rows, strict=False):
        if entry not in totals.found and entry not in ordinary and len(earlier) > 1 and before is earlier[-1]:
            pairs = [(it, one, two) for it, one, two in zip(*(e.figures for e in (entry, *earlier[-2:])), strict=True)]
            fits = [
                min(abs(abs(it) - abs(one + sign * two)) for sign in (-1, 1)) < 0.011 for it, one, two in pairs if it
            ]
            follows_its_rows = (one := totals.found[before]) is None or one.covers[-1] < before.at
            if (
                fits
                and 2 * sum(fits) >= len(fits)
                and follows_its_rows
                and not entry.dating
                and entry.at not in grouped
            ):
                totals.found[entry] = None
                if (entry is not rows[-1] and entry.hint < 0) or before in totals.unsure:
                    totals.unsure[entry] = "adds_up"
        earlier += [entry] if entry in totals.found else []


def _judge_the_rest(totals: Totals, rows: Sequence[Entry], forms: dict[Entry, _Form], sums: dict[Entry, Sum]) -> None:
    """The rows that look like totals and are no sum: a mean, a stale figure, or a supplier named Total after all."""
    leaves = [entry for entry in rows if entry not in totals.found and not _looks_like_a_total(entry, forms)]
    proven = {forms[entry] for entry in sums}
    means = [math.fsum(each) / len(leaves) for each in zip(*(entry.figures for entry in leaves), strict=True)]
    largest = 0.0
    for entry in rows:
        form, size = forms.get(entry), max(map(abs, entry.figures))
        if entry in totals.found or entry in totals.unsure or form is None:
            largest = 0.0 if entry in totals.found else max(largest, size)
            continue
        is_at_the_foot = bool(leaves) and entry.at > leaves[-1].at
        is_mean = len(leaves) > 1 and any(
            it and abs(it - mean) < 0.011 for it, mean in zip(entry.figures, means, strict=False)
        )
        if form.mark == "certain" or (form.mark == "called" and (is_mean or (not size and form in proven))):
            totals.found[entry] = None
        elif form.mark == "called":
            says_total = bool(TOTAL_WORD.search(entry.name))
            is_bare = entry.hint not in entry.labels or len(entry.labels) < len(leaves[-1].labels if leaves else ())
            is_out = (is_bare and (is_at_the_foot or entry.is_plainly_total)) or (says_total and form in proven)
            if is_out or (entry.is_plainly_total and is_at_the_foot):
                totals.found[entry] = None
            if entry in totals.found or entry.is_plainly_total or is_bare:
                totals.unsure[entry] = "does_not"
        elif size and (form.mark == "unlabelled" or form in proven) and size > largest:
            totals.unsure[entry] = "does_not"
            if form in proven or (is_at_the_foot and len(leaves) > 1):
                totals.found[entry] = None
        largest = 0.0 if entry in totals.found else max(largest, size)
    _judge_the_foot(totals, rows)
    gaps = [at for at, entry in enumerate(rows) if entry.follows_a_gap]
    if len(gaps) == 1 and 1 < gaps[0] >= len(rows) - 2 and rows[-1] not in totals.found and not rows[-1].dating:
        above, *apart = rows[gaps[0] - 1 :]
        if apart[0].line.number - above.line.number < 4:  # with a title and a header between, it is a new page
            totals.unsure |= {it: "apart" for it in apart if it not in totals.found and it not in totals.unsure}


def _judge_the_foot(totals: Totals, rows: Sequence[Entry]) -> None:
    """Under the total of all the rows come taxes, deposits and statistics. So do rows that were added later."""
    for at in range(max(len(rows) - 8, 2), len(rows) - 1):
        one = totals.found.get(rows[at])
        later = [other for entry in rows[at + 1 :] if (other := totals.found.get(entry))]
        if not one or one.terms < 2 or max(it.covers[0] for it in (one, *later)) > rows[0].at:
            continue
        above = [entry for entry in rows[:at] if entry not in totals.found]
        if not above:
            return
        columns = zip(*(entry.figures for entry in above), strict=True)
        statistics = [(min(it), max(it), fmean(it), median(it), len(it)) for it in columns]
        for entry in (entry for entry in rows[at + 1 :] if entry not in totals.found):
            stated = [(figure, known) for figure, known in zip(entry.figures, statistics, strict=True) if figure]
            sums_up = not later and all(min(abs(figure - it) for it in known) < 0.011 for figure, known in stated)
            is_bare = len(entry.labels) < len(above[-1].labels)
            if sums_up or is_bare:
                totals.found[entry] = None
            if sums_up or is_bare or (rows[at].is_plainly_total and not later):
                totals.unsure[entry] = "foot"
        return
