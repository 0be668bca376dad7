"""From the lines under a header to plain rows: no total, no balance, and each with all its labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from aiguillage.language.text import shorten
from aiguillage.messages import msg
from aiguillage.tables.balances import find_balances, running_totals
from aiguillage.tables.cells import as_text
from aiguillage.tables.corrections import Role, Said
from aiguillage.tables.entries import Entry, entries_of
from aiguillage.tables.grids import Grid, Line, RawCell
from aiguillage.tables.groups import find_headings, groups_of, repeated_labels, spread
from aiguillage.tables.totals import find_totals

_MOST_NAMED = 4
_DOUBTS = {
    ("adds_up", True): msg("{place}: {names} may be the sum of other rows. Left out as a total."),
    ("adds_up", False): msg("{place}: {names} may be the sum of other rows. Counted all the same."),
    ("does_not", True): msg("{place}: {names} is not the sum of the rows above it, and was left out as a total."),
    ("does_not", False): msg("{place}: {names} is not the sum of the rows above it, and was kept as a row."),
    ("foot", True): msg("{place}: {names} stands under the table's total, and was left out."),
    ("foot", False): msg("{place}: {names} stands under the table's total, and was kept as a row."),
    ("apart", False): msg("{place}: {names} stands apart from the table, and was kept as a row."),
    ("balance", True): msg("{place}: {names} may be a balance. Left out of the movements."),
    ("balance", False): msg("{place}: {names} may be a balance. Counted as a movement."),
    ("heading", True): msg("{place}: {names} has no figure, and was read as the title of the rows under it."),
    ("repeat", True): msg("{place}: an empty cell under {names} was read as the label above it."),
    ("repeat", False): msg(
        "{place}: an empty cell under {names} may stand for the label above it, and was left empty."
    ),
}


class Doubt(NamedTuple):
    """A second reading of the layout."""

    message: str
    without: list[int]
    """The lines that it does not count."""
    instead: list[Line]
    is_on_labels: bool = False


@dataclass
class Body:
    rows: list[Line]
    group_columns: int = 0
    """How many columns were added on the left."""
    roles: dict[int, Role] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)
    balances: str = ""
    """Says which were left out."""
    running: list[int] = field(default_factory=list)
    """The columns, as the file has them, that hold a running total."""


def plain_rows(grid: Grid, names: list[str], lines: list[Line], typed: set[int], said: Said) -> Body:
    entries, measures = entries_of(grid, names, [Line(number, cells[:]) for number, cells in lines], typed)
    ordinary, certain = ({it for it in entries if said.roles.get(it.line.number) == role} for role in ("data", "total"))
    balances = find_balances([entry for entry in entries if entry not in certain])
    roles: dict[Entry, Role] = {entry: "balance" for entry in balances.found if entry not in ordinary}
    totals = find_totals([entry for entry in entries if entry not in roles], certain, ordinary)
    roles |= dict.fromkeys(totals.found, "total")
    headings = find_headings(entries, totals.found)
    titles = {entry: group for entry, group in headings.groups.items() if entry not in ordinary}
    roles |= dict.fromkeys(titles, "group")
    rows = [entry for entry in entries if entry not in roles]
    further = spread([*titles.values(), *groups_of(totals.found, rows)], entries, rows)
    depth = max(map(len, further.values()), default=0)
    repeats = repeated_labels(rows, totals.found)
    is_repeated = repeats.are_likely if said.repeat_labels is None else said.repeat_labels

    def plain(entry: Entry, repeating: bool = is_repeated) -> Line:
        cells = entry.line.cells
        if repeating and entry in repeats.cells:
            cells = [repeats.cells[entry].get(column, cell) for column, cell in enumerate(cells)]
        labels: list[RawCell] = [*further.get(entry, ()), *[""] * depth][:depth]
        return Line(entry.line.number, labels + cells if depth else cells)

    body = Body(list(map(plain, rows)), depth, {entry.line.number: role for entry, role in roles.items()})
    unsure: dict[tuple[str, bool], list[Entry]] = {}
    titled = dict.fromkeys(() if headings.are_sure else titles, "heading")
    for entry, kind in (dict.fromkeys(balances.unsure, "balance") | totals.unsure | titled).items():
        if entry not in ordinary and entry not in certain:
            unsure.setdefault((kind, entry in roles), []).append(entry)
    for (kind, is_out), some in unsure.items():
        some.sort(key=lambda entry: entry.at)
        message = msg(_DOUBTS[kind, is_out], place=_place(grid, some), names=_listed(it.name for it in some))
        numbers = [] if is_out else [entry.line.number for entry in some]
        body.doubts.append(Doubt(message, numbers, list(map(plain, some)) if is_out else []))
    if not repeats.are_sure and said.repeat_labels is None:
        some = sorted(repeats.cells, key=lambda entry: entry.at)
        columns = _listed(names[column] for column in sorted({at for it in repeats.cells.values() for at in it}))
        message = msg(_DOUBTS["repeat", is_repeated], place=_place(grid, some), names=columns)
        others = [plain(entry, not is_repeated) for entry in some]
        body.doubts.append(Doubt(message, [line.number for line in others], others, is_on_labels=True))
    if left := [entry for entry, role in roles.items() if role == "balance" and entry not in balances.unsure]:
        stated = [_with_its_figure(entry, measures) for entry in (left if len(left) < 3 else [left[0], left[-1]])]
        body.balances = msg(
            "{source}: balances are not movements, and were left out ({stated}).",
            source=grid.source,
            stated="; ".join(stated),
        )
    body.running = [measures[at] for at in running_totals(rows)]
    return body


def _with_its_figure(entry: Entry, measures: list[int]) -> str:
    figures = [as_text(entry.line.cells[column]) for column in measures if entry.line.cells[column] != ""]
    return f"{shorten(entry.name, 40)} {figures[-1]}"


def _place(grid: Grid, entries: Sequence[Entry]) -> str:
    return msg("{source}, line {lines}", source=grid.source, lines=some_of([str(it.line.number) for it in entries]))


def _listed(names: Iterable[str]) -> str:
    return some_of([f"'{shorten(name, 40)}'" for name in dict.fromkeys(names)])


def some_of(items: Sequence[str]) -> str:
    return ", ".join(items[:_MOST_NAMED]) + "…" * (len(items) > _MOST_NAMED)
