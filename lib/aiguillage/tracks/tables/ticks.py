"""A column of yes and no is shown to the model as a boolean, and stored as its file spells it."""

from sqlglot import exp

from aiguillage.language.text import fold
from aiguillage.runs.context import Doubt
from aiguillage.tables.conditions import one_of
from aiguillage.tables.database import Cell
from aiguillage.tables.joins import Field
from aiguillage.tables.mentions import NAMED, ticks_of
from aiguillage.tables.table import name_words
from aiguillage.tracks.tables.draft import Draft, sql

_TRUTHS = {"true": 0, "1": 0, "yes": 0, "oui": 0, "false": 1, "0": 1, "no": 1, "non": 1}


def ground_ticks(draft: Draft) -> None:
    for column in list(draft.tree.find_all(exp.Column)):
        own, around = draft.field_of(column), column.parent
        if own and around and _ground(column, around, own):
            named = {at for at, strength in draft.link.fields.get(own, {}).items() if strength >= NAMED / 2}
            draft.used |= named
            draft.doubts += [] if named else [Doubt("unasked", own.label)]


def _ground(column: exp.Column, around: exp.Expr, own: Field) -> bool:
    ticks = ticks_of(own.table, own.column)
    if isinstance(around, exp.EQ | exp.NEQ | exp.Is) and (given := around.expression):
        ticks = ticks or (_as_flags(own) if given.is_string else ())
        if not ticks or (side := _side(fold(given.sql().strip("'")), ticks, own)) is None:
            return False
        around.replace(sql(one_of(own.name, [ticks[side ^ isinstance(around, exp.NEQ)]])))
    elif ticks and isinstance(around, exp.Where | exp.And | exp.Or | exp.Not | exp.Paren | exp.Sum):
        column.replace(sql(one_of(own.name, ticks[:1])))
    else:
        return False
    return True


def _as_flags(own: Field) -> tuple[Cell, ...]:
    has_two = own.is_number and own.table.variety[own.column.name] == 2
    return (1, 0) if has_two and set(own.table.values(own.column)) == {0, 1} else ()


def _side(said: str, ticks: tuple[Cell, ...], own: Field) -> int | None:
    """0 for the yes, which the column's own name says too."""
    sides = {" ".join(name_words(own.column.name)): 0} | {fold(str(tick)): at for at, tick in enumerate(ticks)}
    return (sides | _TRUTHS).get(said)
