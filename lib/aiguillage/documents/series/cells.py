"""The model copies and code converts: a value counts once it is found in the document, and the samples agree on it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Literal

from rapidfuzz import fuzz

from aiguillage.language.dates import take_dates
from aiguillage.language.numerals import Mention, find_numbers, json_number
from aiguillage.language.terms import words_of
from aiguillage.language.text import CELL_BREAK, Language, fold, fold_in_place
from aiguillage.language.words import beginnings
from aiguillage.tables.dates import DateReadings, read_date
from aiguillage.tables.numbers import read_number
from aiguillage.tables.recipes import Field

Flag = Literal["", "absent", "not_in_text", "disputed", "unclear", "odd"]
"""Why a cell is empty. `unclear`: OCR is unsure of it, or its date has two readings. `odd`: see odd_cells.py."""
AGREEING = 0.75
_NONE = re.compile(r"\W*(?:none|n/?a|null|aucune?|neant|unknown|(?:not|non) (?!\d)[a-z]+(?: in the document)?)?\W*")
_UNSURE = "[?]"
_DIGIT_DATE = re.compile(r"(?<![\w/.-])\d{1,4}([/.-])(?:\d\d?|[^\W\d]{3,4})\1\d{1,4}(?![\w/-])")
_CURRENCY = re.compile(r"[€£$¥]|(?<![a-z])(?:euros?|eur|gbp|usd|chf|cad)\b", re.IGNORECASE)
_MEASURE = re.compile(r"\)?\s?(%|(?:jours?|days?|semaines?|weeks?|mois|months?|ans?|annees?|years?|kg|km|m2|kwh)\b)")
_NEARLY, _LONG, _LEAD = 88, 25, 60


@dataclass(frozen=True)
class Cell:
    value: str | int | float | None = None
    unit: str = ""
    passage: int = -1
    """Where it stands among its document's passages."""
    quote: str = ""
    """The line that holds it."""
    flag: Flag = ""
    offered: str = ""
    """Of a flagged cell: what the samples said."""
    corrected: bool = False


@dataclass(frozen=True)
class Items:
    """What a field that repeats holds in one document."""

    rows: Sequence[dict[str, Cell]] = ()
    flag: Flag = ""
    offered: str = ""
    corrected: bool = False


@dataclass(frozen=True)
class Extract:
    """The passages that the model is shown, by their place in the document."""

    passages: Mapping[int, str]
    language: Language
    hidden: str = ""
    """A value that is known to be wrong. The model is not shown it, but a cell's line keeps it."""

    @cached_property
    def text(self) -> str:
        """A model takes the first date of a row that has several, unless each comes with its column's name."""
        whole = "\n".join(self.passages.values())
        shown = whole.replace(self.hidden, "…") if self.hidden else whole
        lines = [line.split(CELL_BREAK) for line in shown.split("\n")]
        for head, row in pairwise(lines):
            if (
                len(head) == len(row)
                and sum(any(_dates_in(it)) for it in row) > 1
                and not re.search(r"\d", "".join(head))
            ):
                row[:] = (f"{name}: {cell}" for name, cell in zip(head, row, strict=True))
        return "\n".join(map(CELL_BREAK.join, lines))

    def as_a_later_date(self, cell: Cell) -> tuple[str, str] | None:
        """Gives the words before a cell's date, and that date as it is written, if the text has an earlier one."""
        dates = [(span, set(filter(None, readings))) for span, readings in _dates_in(self.text)]
        own = next((span for span, days in dates if cell.value in days), None)
        if not own or all(cell.value in days or min(days) > str(cell.value) for _, days in dates):
            return None
        lead = re.split(r"[\n|]|\d{4}", self.text[: own[0]])[-1]
        return lead[-_LEAD:].lstrip(), self.text[slice(*own)]

    def find(self, field: Field, said: str) -> Cell:
        """Gives the document's own value for what a sample says."""
        said = said.replace(_UNSURE, "").strip(' *`"«»')
        if _NONE.fullmatch(fold(said)):
            return Cell(flag="absent")
        places = {"text": self._texts, "number": self._numbers, "date": self._dates}[field.kind](said)
        label = set(beginnings(words_of(f"{field.name} {field.means}"), 4))

        def fit(cell: Cell) -> tuple[bool, bool, int]:
            """A bare 6 is sooner the number of a clause than "6 months" is."""
            return not cell.flag, bool(cell.unit), len(label.intersection(beginnings(words_of(cell.quote), 4)))

        found = max(places, key=fit, default=Cell(flag="not_in_text"))
        return replace(found, value=None, offered=said) if found.flag else found

    def _cell(self, at: int, start: int, end: int, value: str | int | float | None, unit: str = "") -> Cell:
        text = self.passages[at]
        line = text[text.rfind("\n", 0, start) + 1 : end] + text[end:].partition("\n")[0]
        is_unsure = value is None or _UNSURE in text[max(0, start - 4) : end] or re.match(r"\S*\s?\[\?]", text[end:])
        return Cell(value, unit, at, line, "unclear" if is_unsure else "")

    @cached_property
    def _folded(self) -> dict[int, str]:
        return {at: fold_in_place(text) for at, text in self.passages.items()}

    def _texts(self, said: str) -> Iterator[Cell]:
        plain = fold_in_place(said)
        words = r"[\W_]{0,4}".join(re.findall(r"[^\W_]+", plain) or [re.escape(plain)])
        pattern = re.compile(rf"(?<![^\W_]){words}(?![^\W_])")
        spans = [(at, *found.span()) for at, text in self._folded.items() for found in pattern.finditer(text)]
        # In a long copy, a model mends an accent or drops a word. It may not change a figure.
        for at, text in self._folded.items() if not spans and len(said) > _LONG else ():
            if len(text) > len(plain) / 2 and (near := fuzz.partial_ratio_alignment(plain, text, score_cutoff=_NEARLY)):
                start = near.dest_start - len(re.findall(r"\w*\Z", text[: near.dest_start + 1])[0][1:])
                end = near.dest_end + len(re.findall(r"\w*", text[near.dest_end - 1 :])[0][1:])
                spans += [(at, start, end)] * (re.findall(r"\d+", plain) == re.findall(r"\d+", text[start:end]))
        for at, start, end in spans:
            text = self.passages[at]
            start -= text[start - 1 : start] == said[0] and not said[0].isalnum()
            end += text[end : end + 1] == said[-1] and said[-1] in ")%"
            yield self._cell(at, start, end, " ".join(text[start:end].split()).strip(" |"))

    @cached_property
    def _mentions(self) -> list[tuple[int, Mention]]:
        return [(at, it) for at, text in self.passages.items() for it in find_numbers(_undated(text), self.language)]

    def _numbers(self, said: str) -> Iterator[Cell]:
        given = find_numbers(_undated(said), self.language)
        if any(re.fullmatch(r"[\s.,]*", said[one.end : later.start]) for one, later in pairwise(given)):
            return  # one figure, broken in two
        given = [one for one in given if not said[one.end :].lstrip().startswith("%")] or given
        wanted = {abs(reading) for one in given[:1] for reading in one.readings}
        found = [self._number(at, it) for at, it in self._mentions if not wanted.isdisjoint(map(abs, it.readings))]
        # "3 months" is not clause 3.
        found = [cell for cell in found if cell.unit and fold(cell.unit) in fold(said)] or found
        is_negative = bool(re.search(r"[-−–]\W?\d", said[: given[0].end])) if given else False
        yield from [cell for cell in found if (float(cell.value or 0) < 0) == is_negative] or found

    def _number(self, at: int, mention: Mention) -> Cell:
        text, value = self.passages[at], mention.value
        if len(mention.readings) > 1 and (digits := read_number(mention.text)):
            value = Decimal(str(digits.value(self._decimal_mark)))
        before, after = text[max(0, mention.start - 5) : mention.start], text[mention.end : mention.end + 14]
        value *= -1 if re.search(r"(?<!\w)[-−][€£$]$", before) else 1
        beside = _CURRENCY.match(after.lstrip()) or re.search(rf"(?i)(?:{_CURRENCY.pattern}) ?$", before)
        measure = _MEASURE.match(fold_in_place(after))
        unit = _sign_of(beside[0]) if beside else measure[1] if measure else ""
        if not unit and re.search(r"[.,]\d\d$", mention.text) and len(self._currencies) == 1:
            (unit,) = self._currencies
        return self._cell(at, mention.start, mention.end, json_number(value), unit)

    @cached_property
    def _decimal_mark(self) -> str:
        """What "1,250" means, going by the document's other figures, or else by its language."""
        marks = {it.text[-3] for _, it in self._mentions if re.search(r"\d[.,]\d\d$", it.text)}
        return marks.pop() if len(marks) == 1 else "," if self.language == "fr" else "."

    @cached_property
    def _currencies(self) -> set[str]:
        return set(map(_sign_of, _CURRENCY.findall(self.text)))

    def _dates(self, said: str) -> Iterator[Cell]:
        dates = [(at, span, it) for at, text in self.passages.items() for span, it in _dates_in(text)]
        orders = {it.order for _, _, it in dates} - {""}
        # Where dollars are paid, the month may come first.
        order = orders.pop() if len(orders) == 1 else "" if orders or "$" in self._currencies else "day"
        wanted = next((it for _, it in _dates_in(said)), ())
        same = [one for one in dates if one[2] == wanted] or [
            one for one in dates if set(one[2]) & set(wanted) - {None}
        ]
        for at, span, readings in same:
            yield self._cell(at, *span, None if readings.ambiguous and not order else readings.value(order))


def _dates_in(text: str) -> Iterator[tuple[tuple[int, int], DateReadings]]:
    yield from ((found.span(), it) for found in _DIGIT_DATE.finditer(text) if (it := read_date(found[0])))
    for one in take_dates(_DIGIT_DATE.sub(lambda found: " " * len(found[0]), text))[0]:
        yield from [((one.start, one.start + len(one.text)), DateReadings(one.iso, one.iso))] if one.iso else ()


def _undated(text: str) -> str:
    for (start, end), _ in list(_dates_in(text)):
        text = text[:start] + "~" * (end - start) + text[end:]
    return text


def _sign_of(currency: str) -> str:
    return found.unit.upper() if (found := read_number(f"1 {currency.strip()}")) else currency


def has_a(field: Field, text: str) -> bool:
    """Tells whether a passage could hold a value of that kind."""
    return field.kind == "text" or any(_dates_in(text) if field.kind == "date" else find_numbers(_undated(text)))


def has_a_date_or_an_amount(text: str) -> bool:
    return bool(_CURRENCY.search(text)) or any(_dates_in(text))


def agreed(samples: Sequence[Cell]) -> Cell:
    """Gives the cell that most samples give, or else an empty one that says why."""
    values = Counter(cell.value for cell in samples if not cell.flag)
    best = next((cell for cell in samples if values and cell.value == values.most_common(1)[0][0]), None)
    if best and sum(_same(best, cell) for cell in samples) >= AGREEING * len(samples):
        return best
    flag, count = Counter(cell.flag for cell in samples).most_common(1)[0]
    offered = " · ".join(dict.fromkeys(filter(None, (cell.offered or _shown(cell) for cell in samples))))
    placed = max(samples, key=lambda cell: cell.passage >= 0)
    is_one_cause = flag and count >= AGREEING * len(samples)
    return replace(placed, value=None, unit="", flag=flag if is_one_cause else "disputed", offered=offered)


def agreed_items(samples: Sequence[Sequence[dict[str, Cell]]]) -> Items:
    """Keeps the items that most samples give. One that half of them give, or a cell of one in doubt, flags the rest."""
    groups: list[dict[int, dict[str, Cell]]] = []
    for number, items in enumerate(samples):
        for item in items:
            free = (it for it in groups if number not in it and _same_item(next(iter(it.values())), item))
            if (group := next(free, None)) is None:
                groups.append(group := {})
            group[number] = item
    rows, doubtful = [], []
    for copies in (list(group.values()) for group in groups):
        item = {name: agreed([copy[name] for copy in copies]) for name in copies[0]}
        is_sound = all(cell.flag in ("", "absent") for cell in item.values())
        if is_sound and len(copies) >= AGREEING * len(samples):
            rows.append(item)
        elif 2 * len(copies) >= len(samples):
            doubtful.append(" | ".join(cell.offered or _shown(cell) for cell in item.values()))
    # Samples that each see other items have not found the same thing.
    is_scattered = not rows and 2 * sum(map(bool, samples)) > len(samples)
    return Items(rows, "disputed" if doubtful or is_scattered else "", " · ".join(doubtful))


def _same(one: Cell, other: Cell) -> bool:
    """A name with or without its "Ltd" is the same, and so is a clause that is copied a little further."""
    if one.flag or other.flag or not isinstance(one.value, str) or one.value == other.value:
        return (one.value, one.flag) == (other.value, other.flag)
    shorter, longer = sorted((f" {' '.join(words_of(str(it.value)))} " for it in (one, other)), key=len)
    return shorter in longer


def _same_item(one: dict[str, Cell], other: dict[str, Cell]) -> bool:
    return all(_same(one[name], other[name]) for name in one)


def _shown(cell: Cell) -> str:
    return "" if cell.value is None else str(cell.value)
