"""Compares documents with their rows in a table, in code. A yes needs a figure from each side."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from aiguillage.assistant import Assistant
from aiguillage.documents.series.cells import Cell, Extract
from aiguillage.documents.series.finding import library_of
from aiguillage.documents.series.in_step import recipes_of
from aiguillage.documents.series.tabulation import Row, Tabulation
from aiguillage.language.numerals import format_number, is_number
from aiguillage.language.periods import find_periods
from aiguillage.language.terms import words_of
from aiguillage.language.words import singular
from aiguillage.runs.context import Candidate, Doubt, RunContext
from aiguillage.runs.events import Table as Shown
from aiguillage.runs.scope import Scope
from aiguillage.tables import Tables
from aiguillage.tables.recipes import Field, Recipe
from aiguillage.tables.spellings import plain_name
from aiguillage.tables.table import FILE, Column, name_words, some_of
from aiguillage.tracks.series.concerned import is_named
from aiguillage.tracks.series.counterparts import Counterpart
from aiguillage.tracks.series.reading_each import FEW_FILES, is_quick, offer, read_now
from aiguillage.tracks.series.wording import Wording

Value = str | int | float | None
Pairs = dict[Field, Column]
_SAMPLE, _MOST_SAID, _MOST_PAIRS = 40, 20, 6
_MOST_LABELS = 3
_LABEL = re.compile(r"([^\W\d][^\d|:€£$]{2,30})[\s|:€£$]*\d.*")
_HALF_A_CENT = 0.005


@dataclass(frozen=True)
class Sides:
    column: Column
    cell: Cell
    theirs: Value
    is_elsewhere: bool = False
    """The row's value is in the document too, so the model may have copied the wrong one."""

    @property
    def agree(self) -> bool | None:
        mine, theirs = self.cell.value, self.theirs
        if mine is None or theirs is None or is_number(mine) != is_number(theirs):
            return None
        if is_number(mine) and is_number(theirs):
            units = {self.cell.unit, self.column.unit} - {""}
            is_same = abs(mine - theirs) < _HALF_A_CENT and len(units) < 2
        else:
            shorter, longer = sorted((plain_name(str(mine)), plain_name(str(theirs))), key=len)
            is_same = shorter == longer or (shorter in longer and not any(map(str.isdigit, longer)))
        return is_same or (None if self.is_elsewhere else False)


@dataclass(frozen=True)
class Compared:
    row: Row
    reference: str
    """Empty if the document names no row, or several."""
    sides: Sequence[Sides] = ()

    @property
    def matches(self) -> bool | None:
        verdicts = [each.agree for each in self.sides]
        return False if False in verdicts else (verdicts and all(verdicts)) or None


def compare(assistant: Assistant, context: RunContext, question: str, slots: dict[str, Any]) -> list[Candidate]:
    theme, sources, wording = assistant.theme, slots["sources"], Wording(question)
    if "table" not in slots:
        return [
            Candidate.nothing(
                context.say(
                    "I found nothing to compare it with: no table has a row for {files}.", files=some_of(sources)
                )
            )
        ]
    table = Tables(theme, Scope(context.within.chosen)).get(slots["table"])
    other = Counterpart(table, table.column(slots["key"]))
    with library_of(theme) as library:
        if wording.codes and not any(library.holding(sources, code) for code in wording.codes):
            return [Candidate.nothing(context.say('No document mentions "{name}".', name=wording.codes[0]))]
        texts = {it: library.shelf.text(it) for it in [*sources, *library.like(sources[0])[:_SAMPLE]]}
        days = {source: library.shelf.facts(source).issued for source in sources}
    series, pairs = _tabled(assistant, other, texts, sources)
    if not pairs:
        series, pairs = _to_be_read(assistant, other, texts, sources)
    if series is None:
        return [
            Candidate.nothing(
                context.say("I found no figure that both these documents and '{table}' give.", table=table.name)
            )
        ]
    if left_out := _not_compared(wording, other, pairs, slots["noun"]):
        return [Candidate("", doubts=[Doubt("left_out", left_out)])]
    if not (slots.get("agreed") or is_quick(series)):
        return [offer(context, series)]
    series = read_now(assistant, context, series)
    rows = [row for row in series.rows if row.counts and row.source in sources]
    if not wording.codes:
        rows = [row for row in rows if _is_in_time(question, row, days[row.source])]
    compared = [_compared(row, texts[row.source], other, pairs) for row in rows]
    if not compared:
        return [Candidate.nothing()]
    worded = _of_one(context, wording, compared[0]) if len(compared) == 1 else _of_many(context, wording, compared)
    return [_with_its_basis(context, worded, series, other, compared)]


def _not_compared(wording: Wording, other: Counterpart, pairs: Pairs, kind: str) -> str:
    """Gives a word of the question that names a column which would not be compared, such as the date."""
    compared = [
        kind,
        *wording.other_side,
        other.table.name,
        other.key.name,
        *(it.name for pair in pairs.items() for it in pair),
    ]
    others = ["date", *other.table.columns]
    return next((it[0] for it in wording.nouns() if is_named(it[0], others) and not is_named(it[0], compared)), "")


def _rows_for(other: Counterpart, text: str, row: Row | None = None) -> list[dict[str, Value]]:
    """A reference that the owner corrected wins over the text."""
    corrected = [it.value for it in row.cells.values() if isinstance(it, Cell) and it.corrected] if row else []
    named = other.named_in(corrected) or other.named_in([text])
    return other.rows[named[0]] if len(named) == 1 else []


def _value(rows: Sequence[dict[str, Value]], column: Column) -> Value:
    """The lines of one order add up. A text must be the same on each."""
    cells = [row[column.name] for row in rows]
    if len(cells) > 1 and column.role == "measure":
        return round(sum(it for it in cells if is_number(it)), 6) if all(map(is_number, cells)) else None
    return cells[0] if len(set(cells)) == 1 else None


def _comparable(other: Counterpart) -> list[Column]:
    """An order and its invoice are not of the same day."""
    columns = (it for it in other.table.schema.values() if it != other.key and it.name != FILE and not it.doubt)
    return [it for it in columns if it.role == "measure" or it.kind == "text"]


def _tabled(
    assistant: Assistant, other: Counterpart, texts: dict[str, str], sources: list[str]
) -> tuple[Tabulation | None, Pairs]:
    """Pairs the fields of the series' table with the columns that have their name, or mostly their values."""
    for name, recipe in recipes_of(assistant.theme).items():
        if not all(map(recipe.takes, sources)):
            continue
        series, pairs = Tabulation(assistant.theme, name, recipe), dict[Field, Column]()
        linked = [(row, rows) for row in series.rows if (rows := _rows_for(other, texts.get(row.source, ""), row))]
        for column in _comparable(other):
            shares = {it: _share(it, column, linked) for it in recipe.wanted if not it.parts and it.kind == column.kind}
            best = max(shares, key=shares.__getitem__, default=None)
            if best and (shares[best] >= 0.5 or name_words(best.name) == name_words(column.name)):
                pairs.setdefault(best, column)
        if any(column.kind == "number" for column in pairs.values()):
            return series, pairs
    return None, {}


def _share(field: Field, column: Column, linked: Sequence[tuple[Row, list[dict[str, Value]]]]) -> float:
    cells = ((cell, rows) for row, rows in linked if isinstance(cell := row.cells.get(field), Cell))
    verdicts = [it for cell, rows in cells if (it := Sides(column, cell, _value(rows, column)).agree) is not None]
    return sum(verdicts) / len(verdicts) if verdicts else 0.0


def _to_be_read(
    assistant: Assistant, other: Counterpart, texts: dict[str, str], sources: list[str]
) -> tuple[Tabulation | None, Pairs]:
    """Takes for fields the columns whose values most documents have somewhere; with too few to tell, the figures."""
    linked = [(texts[it], rows) for it in sorted(texts)[:_SAMPLE] if (rows := _rows_for(other, texts[it]))]

    def described(column: Column) -> str:
        """An order's "amount" may be net or gross: the words beside it in the other documents tell."""
        lines = (_figure_in(text, _value(rows, column)).quote for text, rows in linked)
        labels = Counter(found[1].strip() for line in lines if (found := _LABEL.fullmatch(line)))
        like = " or ".join(f'"{label}"' for label, _ in labels.most_common(_MOST_LABELS))
        return ", ".join(filter(None, [column.kind, column.meaning, like and f"such as {like}"]))

    def is_usual(column: Column) -> bool:
        held = sum(_holds(text, _value(rows, column)) for text, rows in linked)
        return 2 * held >= len(linked) if len(linked) > 2 else column.kind == "number"

    columns = sorted(filter(is_usual, _comparable(other)), key=lambda column: column.kind != "number")[:_MOST_PAIRS]
    if not any(column.kind == "number" for column in columns):
        return None, {}
    fields = {" ".join(name_words(it.name)): described(it) for it in columns}
    recipe = Recipe(files=tuple(sources), fields=fields)
    return Tabulation(assistant.theme, "", recipe), dict(zip(recipe.wanted, columns, strict=False))


def _figure_in(text: str, value: Value) -> Cell:
    return Extract({0: text}, "en").find(Field("", "number"), f"{value:.4f}" if is_number(value) else "")


def _holds(text: str, value: Value) -> bool:
    if isinstance(value, str):
        return plain_name(value) in "".join(map(singular, words_of(text)))
    return not _figure_in(text, value).flag


def _compared(row: Row, text: str, other: Counterpart, pairs: Pairs) -> Compared:
    if not (rows := _rows_for(other, text, row)):
        return Compared(row, "")
    sides = []
    for field, column in pairs.items():
        cell, theirs = found if isinstance(found := row.cells.get(field), Cell) else Cell(), _value(rows, column)
        one = Sides(column, cell, theirs)
        if not (one.agree or cell.corrected or cell.value == theirs) and _holds(text, theirs):
            # A name is the same wherever it stands; a figure is not.
            as_copied = replace(one, cell=replace(cell, value=theirs))
            one = as_copied if column.kind == "text" and cell.value is None else replace(one, is_elsewhere=True)
        sides.append(one)
    return Compared(row, str(rows[0][other.key.name]), sides)


def _is_in_time(question: str, row: Row, day: str) -> bool:
    """Goes by its first field of dates, or else by the document's own. An undated one is kept."""
    dated = (it.value for field, it in row.cells.items() if field.kind == "date" and isinstance(it, Cell))
    own, periods = find_periods(str(next(dated, None) or day)), find_periods(question)
    return not (own and periods) or any(each.period.holds(own[0].period) for each in periods)


def _said(context: RunContext, one: Sides, reference: str) -> str:
    def shown(value: Value, unit: str) -> str:
        cents = 2 if is_number(value) and value != int(value) and value == round(value, 2) else None
        if not is_number(value):
            return str(value or "?")
        return f"{format_number(value, context.language, decimals=cents)} {unit}".strip()

    mine, theirs = one.cell.value, one.theirs
    values = {"mine": shown(mine, one.cell.unit), "theirs": shown(theirs, one.column.unit), "reference": reference}
    said = context.say("{column}: {mine} in the document, {theirs} in {reference}", column=one.column.name, **values)
    if one.agree is False and is_number(mine) and is_number(theirs) and (gap := round(mine - theirs, 6)):
        said += f" ({'+' * (gap > 0)}{shown(gap, one.cell.unit)})"
    return said


def _of_one(context: RunContext, wording: Wording, one: Compared) -> Candidate:
    say, names = context.say, {"file": one.row.source, "reference": one.reference}
    lines = "\n".join(f"- {_said(context, each, one.reference)}" for each in one.sides)
    if not one.reference:
        return Candidate.nothing(
            say("I found nothing to compare it with: no table has a row for {files}.", files=one.row.source)
        )
    if one.matches is None:
        return Candidate.nothing(f"{say('I cannot tell whether {file} matches {reference}.', **names)}\n\n{lines}")
    verdict = (
        say("{file} matches {reference}.", **names) if one.matches else say("{file} differs from {reference}.", **names)
    )
    reply = (say("Yes.") if one.matches != wording.asks_what_differs else say("No.")) if wording.is_closed else ""
    return Candidate(f"{reply} {verdict}\n\n{lines}".strip())


def _of_many(context: RunContext, wording: Wording, compared: list[Compared]) -> Candidate:
    say = context.say
    same, differing, unknown = ([it for it in compared if it.matches is verdict] for verdict in (True, False, None))
    lines = [
        f"- {one.row.source}: " + "; ".join(_said(context, it, one.reference) for it in one.sides if it.agree is False)
        for one in differing[:_MOST_SAID]
    ]
    lines += [f"- … (+{len(differing) - _MOST_SAID})"] * (len(differing) > _MOST_SAID)
    parts = [
        say("Differing: {count} of {total}.", count=len(differing), total=len(same) + len(differing)),
        "\n".join(lines),
    ]
    if not wording.asks_what_differs:
        files = some_of([one.row.source for one in same], _MOST_SAID) or "–"
        parts.insert(
            0,
            say(
                "Matching: {count} of {total}. {files}.", count=len(same), total=len(same) + len(differing), files=files
            ),
        )
    if unknown:
        files = some_of([one.row.source for one in unknown], _MOST_SAID)
        parts.append(
            say(
                "Not compared, for want of a row or of a sure value ({count}): {files}.",
                count=len(unknown),
                files=files,
            )
        )
    text = "\n\n".join(filter(None, parts))
    if unknown and (wording.counts or len(unknown) == len(compared)):
        return Candidate.nothing(f"{say('I cannot give this for all the files.')} {parts[-1]}")
    return Candidate(text, value=len(differing if wording.asks_what_differs else same) if wording.counts else None)


def _with_its_basis(
    context: RunContext, worded: Candidate, series: Tabulation, other: Counterpart, compared: list[Compared]
) -> Candidate:
    shown = [(one, it) for one in compared for it in one.sides if it.agree is not True or len(compared) == 1]
    heads = [FILE, other.key.name, context.say("Column"), context.say("Document"), other.table.name]
    rows = [[one.row.source, one.reference, it.column.name, it.cell.value, it.theirs] for one, it in shown]
    columns = ", ".join(dict.fromkeys(it.column.name for one in compared for it in one.sides))
    note = context.say(
        "Compared with '{table}' by {key}, on: {columns}.", table=other.table.name, key=other.key.name, columns=columns
    )
    return replace(
        worded,
        note=" ".join([note, *map(context.say, other.table.remarks)]) if columns else "",
        displays=[Shown(rows=[dict(zip(heads, map(_as_text, row), strict=True)) for row in rows])]
        * (len(compared) > 1 < len(rows)),
        sources=[place for one, it in shown[:FEW_FILES] if (place := series.place_of(one.row, it.cell))],
    )


def _as_text(value: Value) -> str:
    return "" if value is None else str(value)
