"""Figures that do not add up across rows: a column beside them gives each its currency, its side or its unit."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from aiguillage.language.text import fold, word_set
from aiguillage.messages import msg
from aiguillage.tables.database import Cell
from aiguillage.tables.names import names_a_count, names_money
from aiguillage.tables.sides import signs_of
from aiguillage.tables.table import Column, Table, name_words

_MOST_KINDS = 60
_CURRENCY_NAMES = word_set("currency currencies devise devises monnaie ccy cur curr")
_USUAL = word_set("eur euros usd gbp chf")
_SPELT_CURRENCY = re.compile(r"[a-z]{0,2}[€$£¥]|euros?|(?:\w+ )?(?:dollars?|pounds?|francs?)|livres?|yens?|sterling")
# C and D are also two buildings, or two grades.
_SIDE_NAMES = word_set(
    "sens side direction type nature signe sign mouvement movement operation flux indicator flag entry d c r dc cd dr "
    "cr drcr crdr debit credit"
)


class Divider(NamedTuple):
    column: Column
    kind: Literal["currency", "side", "maybe_side", "unit"]


class Mixed(NamedTuple):
    """A sum that would run across the values of a divider."""

    divider: Divider
    figures: Column
    net: float | None
    """Credits less debits."""
    names: list[str]
    """Credits first."""
    is_split: bool = True

    def remarks(self, say: Callable[[float], str], *, with_net: bool) -> Iterator[str]:
        figures, column, names = self.figures.name, self.divider.column.name, ", ".join(self.names)
        if self.is_split:
            yield msg(
                "'{figures}' is not added up across '{column}' ({names}): each has its own result.",
                figures=figures,
                column=column,
                names=names,
            )
        else:
            yield msg(
                "'{figures}' was added up across '{column}' ({names}), which may not be the same thing.",
                figures=figures,
                column=column,
                names=names,
            )
        if with_net and self.net is not None:
            yield msg(
                "Net, {credit} less {debit}: {net}.", credit=self.names[0], debit=self.names[-1], net=say(self.net)
            )


def mixed_in(table: Table, figures: Column, summary: Callable[[Column], Sequence[Sequence[Cell]]]) -> Iterator[Mixed]:
    """`summary` gives each value of a column among the rows added up, with their sum, least and greatest figure."""
    for divider in _dividers(table, figures):
        groups = [(str(row[0]), row[1:]) for row in summary(divider.column) if None not in row]
        names = list({fold(name): name for name, _ in groups}.values())
        if len(names) < 2:
            continue
        if divider.kind in ("currency", "unit"):
            yield Mixed(divider, figures, None, sorted(names))
        elif signs := signs_of(names):
            signed = [(signs[fold(name)], *(float(figure or 0) for figure in rest)) for name, rest in groups]
            are_signed = any(
                all((least if sign == way else -greatest) >= 0 for sign, _, least, greatest in signed)
                for way in (1, -1)
            )
            if not are_signed:
                net = round(sum(sign * total for sign, total, _, _ in signed), 6)
                yield Mixed(
                    divider, figures, net, sorted(names, key=lambda name: -signs[fold(name)]), divider.kind == "side"
                )


def _dividers(table: Table, figures: Column) -> list[Divider]:
    if figures.role != "measure" or figures.is_duration or figures.unit == "%":
        return []
    units = [Divider(table.unit_columns[figures], "unit")] if figures in table.unit_columns else []
    codes = re.findall(r"[€$£]|\b[A-Z]{3}\b", figures.name) + [it for it in name_words(figures.name) if it in _USUAL]
    names_its_currency = bool(figures.unit) or any(map(_is_currency, codes))
    found = []
    for divider in _dividers_of(table):
        if divider.kind == "currency":
            found += [] if names_its_currency or names_a_count(figures.name) else [divider]
        elif not names_a_count(figures.name) or len(table.measures) == 1:
            found.append(divider._replace(kind="side") if _is_plain_ledger(table, figures) else divider)
    return list({divider.column: divider for divider in (*found, *units)}.values())


def _is_plain_ledger(table: Table, figures: Column) -> bool:
    return names_money(figures.name) and any(column.kind == "date" for column in table.schema.values())


@lru_cache(maxsize=256)
def _dividers_of(table: Table) -> list[Divider]:
    found = []
    texts = [column for column in table.schema.values() if column.kind == "text"]
    for column in (column for column in texts if 1 < table.variety[column.name] <= _MOST_KINDS):
        cells, words = list(map(str, table.values(column))), name_words(column.name)
        currencies = sum(map(_is_currency, cells))
        if signs_of(cells):
            is_plain = max(map(len, cells)) > 1 or not _SIDE_NAMES.isdisjoint(words)
            found.append(Divider(column, "side" if is_plain else "maybe_side"))
        elif currencies >= 0.8 * len(cells) or (words and words[-1] in _CURRENCY_NAMES):
            found.append(Divider(column, "currency"))
    return found


def _is_currency(cell: str) -> bool:
    from babel.numbers import is_currency

    return bool(_SPELT_CURRENCY.fullmatch(fold(cell))) or (len(cell) == 3 and is_currency(cell.upper()))
