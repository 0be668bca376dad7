"""A sheet as it was understood, line by line, for its owner to check."""

from typing import NamedTuple

from aiguillage.tables.cells import as_text
from aiguillage.tables.corrections import Role
from aiguillage.tables.grids import Grid, Line
from aiguillage.tables.layout import Layout

MOST_LINES = 1000
"""Of ordinary rows, and as many of the others."""


class Shown(NamedTuple):
    number: int
    role: Role
    is_unsure: bool
    cells: list[str]
    may_repeat: bool = False
    """An empty cell of it may stand for the label above."""

    @property
    def line(self) -> Line:
        return Line(self.number, list(self.cells))


def outline_of(grid: Grid, layout: Layout) -> list[Shown]:
    doubts = [doubt for doubt in layout.doubts if not doubt.is_on_labels]
    unsure = {number for doubt in doubts for number in (*doubt.without, *(line.number for line in doubt.instead))}
    repeating = {number for doubt in layout.doubts if doubt.is_on_labels for number in doubt.without}
    last = [line.number for line in layout.body[-5:]]
    room = dict.fromkeys(("data", "total", "other"), MOST_LINES)
    shown = []
    for number, cells in grid.lines:
        role = layout.roles.get(number, "left_out")
        kind = role if role in room and number not in unsure and number not in last else "other"
        if room[kind] and any(cell != "" for cell in cells):
            room[kind] -= 1
            shown.append(Shown(number, role, number in unsure, list(map(as_text, cells)), number in repeating))
    return shown
