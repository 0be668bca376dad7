"""Gives each row the labels that the layout says only once: above it, beside its group's first row, or in its total."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from aiguillage.language.text import fold
from aiguillage.tables.cells import filled
from aiguillage.tables.entries import TOTAL_WORD, Entry
from aiguillage.tables.grids import RawCell
from aiguillage.tables.sums import Sum

# With fewer empty cells than the first share, they are merely missing. From the second, they more likely repeat.
_MAY_REPEAT, _LIKELY_REPEATS = 0.15, 0.33


class Group(NamedTuple):
    label: str
    column: int
    covers: range


class Headings(NamedTuple):
    groups: dict[Entry, Group]
    are_sure: bool = True


def find_headings(entries: Sequence[Entry], totals: Mapping[Entry, Sum | None]) -> Headings:
    """Lines with a label and nothing else, from the first on. An article with no price looks just the same."""
    pairs = list(pairwise(entry for entry in entries if entry not in totals))
    lone = {it: after for it, after in pairs if not it.has_figures and len(filled(it.line)) == len(it.labels) == 1}
    if not pairs or pairs[0][0] not in lone or not any(entry.has_figures for entry in entries):
        return Headings({})
    starts = {one.covers[0] for one in totals.values() if one}

    def is_sure(entry: Entry, after: Entry) -> bool:
        has_own_column = after.has_figures and entry.labels.keys().isdisjoint(after.labels)
        is_closed = after.at in starts and len(lone) > 1
        return has_own_column or after.indent > entry.indent or entry.follows_a_gap or is_closed

    ranks = {entry: (*entry.labels, entry.indent, after not in lone) for entry, after in lone.items()}
    ends: dict[Entry, int] = {}
    open_ones: list[Entry] = []
    for entry, rank in ranks.items():
        while open_ones and ranks[open_ones[-1]] >= rank:
            ends[open_ones.pop()] = entry.at
        open_ones.append(entry)
    spans = {entry: range(entry.at + 1, ends.get(entry, len(entries))) for entry in lone}
    groups = {entry: Group(entry.name, min(entry.labels), span) for entry, span in spans.items()}
    sure = sum(is_sure(*pair) for pair in lone.items())
    if 2 * sure >= len(lone):
        return Headings(groups)
    return Headings(groups if len(lone) > 1 and all(len(it.covers) > 1 for it in groups.values()) else {}, False)


def groups_of(totals: Mapping[Entry, Sum | None], rows: Sequence[Entry]) -> list[Group]:
    """What subtotals call their rows. "Total janvier" tells nothing new of rows that are described in full."""
    groups = []
    for entry, one in totals.items():
        if not (one and entry.labels and rows) or (one.covers[0] <= rows[0].at and one.covers[-1] >= rows[-1].at):
            continue
        column = entry.hint if entry.hint in entry.labels else max(entry.labels)
        label = TOTAL_WORD.sub("", entry.labels[column]).strip(" :-–()")
        is_telling = entry.hint < 0 or len(rows[0].labels) == 1 or column not in rows[0].labels
        groups += [Group(label, column, one.covers)] if label and is_telling else []
    return groups


def spread(groups: Sequence[Group], entries: Sequence[Entry], rows: Sequence[Entry]) -> dict[Entry, list[str]]:
    """Writes each group's label in its own column where the rows leave it empty. Gives the others, outermost first."""
    ordinary, further = set(rows), dict[Entry, list[str]]()
    for label, column, covers in sorted(groups, key=lambda group: -len(group.covers)):
        members = [entry for entry in entries[covers.start : covers.stop] if entry in ordinary]
        if all(column not in entry.labels for entry in members):
            for entry in members:
                entry.labels[column] = entry.line.cells[column] = label
        elif not _is_said(
            label, members[0].labels.get(column), [*members[0].labels.values(), *further.get(members[0], ())]
        ):
            for entry in members:
                further.setdefault(entry, []).append(label)
    return further if len({tuple(labels) for labels in further.values()}) > 1 else {}


def _is_said(label: str, own: str | None, labels: list[str]) -> bool:
    """ "North Result" says no more than the "North" in its column."""
    return fold(label) in map(fold, labels) or (len(labels) > 1 and fold(own or "#") in fold(label))


class Repeats(NamedTuple):
    cells: dict[Entry, dict[int, RawCell]]
    """What the empty cells stand for."""
    are_likely: bool = True
    are_sure: bool = True


def repeated_labels(rows: Sequence[Entry], totals: Mapping[Entry, Sum | None]) -> Repeats:
    """A pivot table writes a label on its group's first row only, so it never writes it twice running."""
    columns = sorted({column for entry in rows[:2000] for column in entry.labels})
    by_place = {entry.at: entry for entry in rows}
    cells: dict[Entry, dict[int, RawCell]] = {}
    is_sure, outer = False, set[Entry]()
    for column in columns:
        written = [entry for entry in rows if column in entry.labels]
        empty = [entry for entry in rows if column not in entry.labels]
        twice = any(it.labels[column] == up.labels[column] and it not in outer for up, it in pairwise(written))
        if not empty or column not in rows[0].labels or twice or not outer.isdisjoint(empty):
            break
        is_closed = any(_closes(total, one, column, by_place) for total, one in totals.items() if one)
        has_finer = all(max(entry.labels, default=-1) > column for entry in empty)
        leads = bool(outer) or all(cell == "" for entry in rows for cell in entry.line.cells[:column])
        if not (is_closed or (leads and has_finer and len(empty) >= _MAY_REPEAT * len(rows))):
            break
        is_sure, outer, above = is_sure or is_closed, set(written), rows[0]
        for entry in rows:
            if column in entry.labels:
                above = entry
            else:
                cells.setdefault(entry, {})[column] = above.line.cells[column]
    return Repeats(cells, is_sure or len(cells) >= max(_LIKELY_REPEATS * len(rows), 2), is_sure or not cells)


def _closes(total: Entry, one: Sum, column: int, rows: Mapping[int, Entry]) -> bool:
    """Whether it is the total of one label's row and of the unlabelled rows after it."""
    first, *others = [rows[at] for at in one.covers if at in rows] or [total]
    if not others or column not in first.labels or any(column in entry.labels for entry in others):
        return False
    return len(others) + 1 < len(rows) or fold(first.labels[column]) in fold(total.name)
