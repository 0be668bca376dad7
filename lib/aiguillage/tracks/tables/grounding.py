"""Replaces each text that a query compares a column with by the real cells that it stands for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from sqlglot import exp

from aiguillage.runs.context import Doubt
from aiguillage.tables.conditions import one_of
from aiguillage.tables.database import literal
from aiguillage.tables.joins import Field
from aiguillage.tables.linking import Link
from aiguillage.tables.meanings import nearest_cells
from aiguillage.tables.mentions import NAMED, ticks_of, words_in
from aiguillage.tables.spellings import cells_abbreviated, cells_holding, cells_named, key_words
from aiguillage.tables.table import name_words
from aiguillage.tracks.tables.card import example_of
from aiguillage.tracks.tables.draft import Draft, Match, sql
from aiguillage.tracks.tables.ticks import ground_ticks

_MOST_COMPARED, _MOST_OFFERED, _MOST_LISTED = 20, 6, 12
_LEAST_ODDS, _LEAST_TOGETHER = 0.25, 0.7
_SHORT_WORD = 4
_TESTS = (exp.EQ, exp.NEQ, exp.In, exp.Like, exp.ILike)


@dataclass
class Grounder:
    """Serves all the samples of one question, so that the model is asked once about each word."""

    link: Link
    cell_odds: Callable[[str, str, Sequence[str]], list[float]]
    rank: int = 0
    """1 to take the model's second pick, where it has one."""
    ruled_out: Match | None = None
    """Cells that gave no row, so that their words are sought in another column."""
    _picks: dict[frozenset[int], list[tuple[Match, float]]] = field(default_factory=dict)

    def ground(self, draft: Draft) -> None:
        ground_ticks(draft)
        copied = []
        for test, own, texts in list(_comparisons(draft)):
            is_outer = any(test is it for it in draft.conditions)
            if is_outer and all(self._names_the_table(own, text) for text in texts):
                draft.drop([test])
            elif is_outer and texts == [example_of(own)] and not self._is_asked(own, texts[0], draft):
                copied.append((test, own, texts))
            else:
                self._replace(test, own, texts, draft)
        # A model copies the example that it is shown. That is harmless, unless it stands in for a word of the question.
        pending = [*self.link.unread, *(at for one in self.link.named_cells for at in one.at)]
        if all(at in draft.used or len(self.link.asking.words[at].plain) < _SHORT_WORD for at in pending):
            draft.drop([test for test, _, _ in copied])
        else:
            draft.doubts += [Doubt("unasked", texts[0]) for _, _, texts in copied]

    def _is_asked(self, own: Field, cell: str, draft: Draft) -> bool:
        link = self.link
        return bool(link.positions_of(cell) or link.positions_for(own, [cell]) or self._translated(own, cell, draft))

    def _translated(self, own: Field, cell: str, draft: Draft) -> set[int]:
        """Gives the name that nothing accounts for, if the model takes it for this cell: "Brittany" for BRETAGNE."""
        words = self.link.asking.words
        said = {at for at in self.link.unread if words[at].is_name and at not in draft.used}
        match = said and self._by_meaning(own, self.link.asking.typed(frozenset(said)), said)
        return said if match and cell in match.cells else set()

    def _names_the_table(self, own: Field, text: str) -> bool:
        said, names = self.link.positions_of(text), self.link.mentions[self.link.view.table].table
        return bool(said) and all(names.get(at, 0) >= NAMED for at in said) and not self._by_spelling(own, text)

    def _replace(self, test: exp.Expr, own: Field, texts: list[str], draft: Draft) -> None:
        conditions = []
        for text in texts:
            said = self.link.positions_of(text)
            match = self._by_spelling(own, text) or self._by_meaning(own, text.strip("%"), said)
            asked = match and (said or self.link.positions_for(match.field, match.cells))
            if match and not asked and (asked := self._translated(match.field, str(match.cells[0]), draft)):
                match = match._replace(is_loose=True)
            if not asked and not said:
                draft.doubts.append(Doubt("unasked", text.strip("%")))
            elif match is None:
                draft.doubts.append(Doubt("unmatched", text.strip("%")))
            elif match.is_loose:
                words = self.link.asking.typed(frozenset(asked or said))
                draft.doubts.append(Doubt("loose_match", f"« {words} » → {match.cells[0]}"))
            draft.used |= asked or set()
            draft.matches += [match] if match else []
            table = test.this.table if isinstance(test.this, exp.Column) else ""
            conditions.append(_condition(match, text, table) if match else "false")
        either = sql(" OR ".join(dict.fromkeys(conditions)))
        either = exp.paren(either) if isinstance(either, exp.Or) else either
        is_denied = isinstance(test, exp.NEQ) or test.args.get("negate")
        # An empty cell is not that value either.
        test.replace(sql(f"({either.sql('duckdb')}) IS NOT TRUE") if is_denied else either)

    def _by_spelling(self, own: Field, text: str) -> Match | None:
        texts = [it for it in self.link.visible if it.column.kind == "text" and it != own]
        # A town given for the code of a trip's end is the town of that end.
        texts.sort(key=lambda it: not (it.join and it.join.by == own))
        found = next(_spelt(text, [own], texts), None)
        if found and found == self.ruled_out:
            others = [it for it in texts if it != found.field and 3 * it.table.variety[it.column.name] < it.table.size]
            return next((it._replace(is_loose=True) for it in _spelt(text, others)), found)
        return found or next(_spelt(self._without_its_label(own, text), [own]), None)

    def _without_its_label(self, own: Field, text: str) -> str:
        """Gives "3" for "ward 3", in a column of wards."""
        label = key_words(" ".join([*name_words(own.column.name), own.column.meaning]))
        kept = [word.typed for word in words_in(text) if not key_words(word.plain) & label]
        return " ".join(kept) if key_words(" ".join(kept)) else text

    def _by_meaning(self, own: Field, text: str, said: set[int]) -> Match | None:
        """Takes a slip or a code as linking read it. For anything else, the model picks among the nearest cells."""
        linked = [one for one in self.link.filters if one.at & said and not one.field.is_hidden]
        linked.sort(key=lambda one: (one.field != own, -len(one.at & said), -one.strength))
        for one in (one for one in linked if one.spelled and 3 * len(one.at & said) >= 2 * len(said)):
            return Match(one.field, one.values, is_loose=not one.at >= said)
        if said and len(cells := cells_abbreviated(own.table, own.column, text)) == 1:
            return Match(own, tuple(cells), is_loose=True)
        words = next((words for words in self._picks if words & said), frozenset(said))
        if words and words not in self._picks and not text.isdigit():
            offered = [Match(one.field, (cell,)) for one in linked for cell in one.values[:2]][:3]
            self._picks[words] = self._pick(own, text, list(dict.fromkeys([*self._nearest(own, text), *offered])))
        picks = self._picks.get(words)
        return picks[min(self.rank, len(picks) - 1)][0] if picks else None

    def _nearest(self, own: Field, text: str) -> list[Match]:
        asking = self.link.asking
        if own.column.kind != "text" or not asking.embedder:
            return []
        cells = nearest_cells(own.table, own.column, text, asking.language, asking.embedder)[:_MOST_COMPARED]
        cells.sort(key=lambda it: -len(key_words(text) & key_words(str(it))))
        return [Match(own, (cell,)) for cell in cells if not str(cell).isdigit()][:_MOST_OFFERED]

    def _pick(self, own: Field, text: str, offered: list[Match]) -> list[tuple[Match, float]]:
        """Gives the one or two cells that the model takes the text for, with their odds."""
        cells = [str(match.cells[0]) for match in offered]
        odds = self.cell_odds(text, own.label, [dict(own.column.codes).get(it, it) for it in cells]) if cells else []
        picks = []
        for match, cell, chance in sorted(zip(offered, cells, odds, strict=False), key=lambda it: -it[2])[:2]:
            spellings = cells_named(match.field.table, match.field.column, cell)
            picks += [(Match(match.field, tuple(spellings or match.cells), True), chance)] * (chance >= _LEAST_ODDS)
        return picks if sum(chance for _, chance in picks) >= _LEAST_TOGETHER else []

    @property
    def odds_of_the_second(self) -> float:
        """Of the closest choice between two cells, the share of the runner-up."""
        return max((it[1][1] / (it[0][1] + it[1][1]) for it in self._picks.values() if len(it) > 1), default=0.0)


def _spelt(text: str, *groups: Sequence[Field]) -> Iterator[Match]:
    finders = (cells_holding, cells_named) if "%" in text else (cells_named, cells_holding)
    for fields in groups:
        for find, one in product(finders, fields):
            if cells := find(one.table, one.column, text.replace("%", " ")):
                yield Match(one, tuple(cells))


def _comparisons(draft: Draft) -> Iterator[tuple[exp.Expr, Field, list[str]]]:
    """Yields each test of a column against texts. One on a column that does not exist is sought in the others."""
    texts = [it for it in draft.link.fields if it.column.kind == "text" and not it.is_hidden]
    for test in draft.tree.find_all(*_TESTS):
        column = test.this.find(exp.Column)
        given = test.expressions if isinstance(test, exp.In) else [test.expression]
        is_plain = column and (column is test.this or isinstance(test.this, exp.Lower | exp.Upper | exp.Trim))
        if not (is_plain and given and all(isinstance(each, exp.Literal) for each in given)):
            continue
        is_lost = texts and draft.is_made_up(column) and not _are_figures(given)
        own = texts[0] if is_lost else draft.field_of(column)
        if not own or own.is_timed or ticks_of(own.table, own.column) or (own.is_number and _are_figures(given)):
            continue
        is_a_pattern = "%" in given[0].name and len(given[0].name.strip("%")) < 2  # such as 'A%'
        if not is_a_pattern:
            yield test, own, [each.name for each in given]


def _are_figures(given: list[exp.Expr]) -> bool:
    return all(each.name.lstrip("-").replace(".", "", 1).isdigit() for each in given)


def _condition(match: Match, text: str, table: str) -> str:
    name, part = ".".join(filter(None, [table, match.field.name])), text.strip("%")
    if len(match.cells) > _MOST_LISTED and all(part.lower() in str(cell).lower() for cell in match.cells):
        return f"{name} ILIKE {literal(f'%{part}%')}"
    return one_of(name, match.cells)
