"""Passages as a model is shown them."""

import re
from collections.abc import Sequence

from aiguillage.language.prices import states_an_amount
from aiguillage.language.questions import compares
from aiguillage.language.text import CELL_BREAK, fold
from aiguillage.runs.events import Passage

_PERIODS = [
    re.compile(rf"(?<![\w-])(?<!half )(?:{words})\b")
    for words in (
        "heures?|horaire|hours?|hourly",
        "jours?|journees?|days?|daily",
        "semaines?|weeks?|weekly",
        "mois|mensuel|months?|monthly",
        "ans|annees?|annuel|years?|yearly",
    )
]


def passages_text(passages: Sequence[Passage], question: str = "") -> str:
    """The best goes last, and its likeliest sentence after it: a small model answers from what it has just read."""
    blocks, key = [], ""
    for passage in reversed(passages):
        lines = _labelled((passage.excerpt or passage.text).splitlines(), question)
        blocks.append("\n".join([*([f"## {passage.heading}"] if passage.heading else []), *lines.values()]))
        key = lines.get(passage.support, key)
    return "\n\n".join([*blocks, *([f"Key sentence: {key}"] if key else [])])


def _labelled(lines: Sequence[str], question: str) -> dict[str, str]:
    """Each line as it is shown. A table's row carries its column names, since counting cells goes wrong."""
    shown: dict[str, str] = {}
    names: list[str] = []
    for position, line in enumerate(lines):
        cells, following = line.split(CELL_BREAK), "".join(lines[position + 1 : position + 2])
        if len(cells) > 2 and len(cells) == len(names):
            row = dict(zip(names[1:], cells[1:], strict=True))
            asked = _periods_asked(names[1:], question) or _prices_asked(row, question)
            pairs = (f"{name} {row[name]}" for name in asked or row)
            shown[line] = f"{cells[0]}: {', '.join(pairs)}"
        elif len(cells) > 2 and following.count(CELL_BREAK) == len(cells) - 1 and not re.search(r"\d", line):
            names = cells
        else:
            shown[line], names = line, []
    return shown


def _periods_asked(names: Sequence[str], question: str) -> list[str]:
    """Of a table's rates by day, week or month, those for the periods that the question speaks of."""
    periods = [period for period in _PERIODS if period.search(fold(question))]
    by_period = [name for name in names if any(period.search(fold(name)) for period in _PERIODS)]
    asked = [name for name in by_period if any(period.search(fold(name)) for period in periods)]
    return asked if len(by_period) > 1 and not re.search(r"\b(?:demi|half)", fold(question)) else []


def _prices_asked(row: dict[str, str], question: str) -> list[str]:
    """Of a row of prices, the columns that the question names by all that tells them apart: "haute saison"."""
    if not all(map(states_an_amount, row.values())) or compares(question):
        return []
    words = {name: _singulars(name) for name in row}
    shared = set.intersection(*words.values())
    return [name for name, own in words.items() if shared < own and own - shared <= _singulars(question)]


def _singulars(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", fold(text))}
