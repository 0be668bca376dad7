"""Finds a table's header under any titles: on one line or two, with or without a line of units."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from aiguillage.language.text import fold
from aiguillage.messages import msg
from aiguillage.tables.cells import (
    YEAR,
    as_text,
    filled,
    is_heading,
    is_part_of_a_year,
    is_period,
    is_value,
    is_word,
    typed_columns,
)
from aiguillage.tables.corrections import Said
from aiguillage.tables.dates import read_date
from aiguillage.tables.grids import Line, RawCell
from aiguillage.tables.numbers import is_blank, read_number, replaces_a_number

_MOST_TITLE_LINES = 40
EXPORT_DETAIL = re.compile(r"#.+|.*:|(?:exporte?|edite|genere|extrait|imprime|exported|generated|printed)(?: \w+)?")
FOOTNOTE = re.compile(r"[*#©]|\(\w{1,2}\)|(?:sources?|notes?|champ|lecture|nb|n\.b\.) ?:|\(?\d+ (?:rows|lignes)\b")
_UNIT_LABEL = re.compile(r"[(\[].*[)\]]|(?:en|in) .+|unites?|units?|pcs")
_DBASE_NAME = re.compile(r"([^,]+),[CNDLFM](?:,\d+){0,2}")
_MOST_TITLE_WORDS = 10


class Header(NamedTuple):
    start: int
    names: list[str]
    """All empty if there is no header."""
    units: list[str]
    body: list[Line]
    typed: set[int]
    warnings: list[str]


def find_header(source: str, lines: list[Line], said: Said) -> Header:
    given = next((at for at, line in enumerate(lines) if said.roles.get(line.number) == "header"), None)
    start = count_titles(lines) if given is None else given
    typed, width = typed_columns(lines[start + 1 :]), len(lines[0].cells)
    rows = {number for number, role in said.roles.items() if role == "data"}
    warnings = []
    if stacked := _stacked_header(lines[start:], typed):
        names, body = stacked
    elif lines[start].number in rows:
        names, body = [""] * width, lines[start:]
    elif given is None and _is_data(lines[start], lines[start + 1 :], typed):
        names, body = [""] * width, lines[start:]
        warnings.append(
            msg("{source} has no header, so its columns are numbered. Add a first row of names.", source=source)
        )
    elif start + 1 < len(lines) and lines[start + 1].number in rows:
        names, body = list(map(as_text, lines[start].cells)), lines[start + 1 :]
    else:
        names, body = _header(lines, start, typed)
        if _may_be_header(body, typed):
            warnings.append(
                msg(
                    "{source}, line {body} has only words, and was kept as a row. If it names the columns, remove the "
                    "line above it.",
                    source=source,
                    body=body[0].number,
                )
            )
    units = [""] * width
    if body and _is_units(body[0], typed):
        units, body = ["" if is_blank(cell) else str(cell).strip("()[]") for cell in body[0].cells], body[1:]
    if all(map(_DBASE_NAME.fullmatch, filter(None, names))):
        names = [name.partition(",")[0] for name in names]
    return Header(start, names, units, body, typed, warnings)


def title_of(lines: list[Line]) -> str:
    """Of the nearest lines above a header that read as names, the shortest."""
    names: list[str] = []
    for line, below in zip(lines[::-1], [None, *lines[::-1]], strict=False):
        if names and below and line.number + 1 < below.number:
            break
        text = as_text(filled(line)[0])
        is_remark = FOOTNOTE.match(fold(text)) or _UNIT_LABEL.fullmatch(fold(text)) or text.endswith(".")
        if len(filled(line)) == 1 and not is_remark and len(text.split()) <= _MOST_TITLE_WORDS:
            names.append(text.strip(" :"))
    return min(names, key=lambda name: len(name.split()), default="")


def count_titles(lines: list[Line]) -> int:
    """How many lines of titles and export details come before the header."""
    counts = [len(filled(line)) for line in lines[:200]]
    if max(counts) == 1:
        words = [is_word(filled(line)[0]) for line in lines[:200]]
        depth = words.index(False) if False in words else 0
        return depth - 1 if 0 < depth < 6 and not any(words[depth:]) else 0
    for index, (line, following) in enumerate(pairwise(lines[:_MOST_TITLE_LINES])):
        first = filled(line)[0]
        if counts[index] == 1:
            # ",prix" above "Aubrac,1075" is a header whose first name was left blank.
            if counts[index + 1] == 2 and line.cells[0] == "" != following.cells[0] and not is_heading(following):
                return index
        elif counts[index] > 3 or not _is_detail(first, lines[index:], counts[index:]):
            return index
    return len(lines) - 1 if len(lines) <= _MOST_TITLE_LINES and counts[-1] > 1 else 0


def _is_detail(label: RawCell, lines: list[Line], counts: list[int]) -> bool:
    """Whether the short line that starts `lines` is a label and its value, with the real header further down."""
    for index, (above, line) in enumerate(pairwise(lines[:12]), 1):
        if is_heading(line) and counts[index] >= counts[0]:
            labelled = bool(EXPORT_DETAIL.fullmatch(fold(as_text(label))))
            covered = all(lower or not upper for upper, lower in zip(lines[0].cells, line.cells, strict=True))
            narrower = counts[index] > max(counts[:index]) and (index > 1 or covered or not is_heading(lines[0]))
            # A blank line inside a table of text is no sign of a header: one above numbers is.
            set_apart = line.number > above.number + 1 and index < 6 and not _is_data_under(lines[:index], line)
            typed_below = typed_columns(lines[index + 1 :])
            # A date above a column of amounts is the day of the export, not one of the amounts.
            dated = any(read_date(above.cells[at]) and not read_date(lines[-1].cells[at]) for at in typed_below)
            if labelled or (narrower and set_apart) or (typed_below and (narrower or set_apart or dated)):
                return True
    return False


def _is_data_under(block: list[Line], later: Line) -> bool:
    """Whether `block` is a table of its own: a heading as wide as the later one, over numbers."""
    full = len(filled(block[0])) == len(filled(later)) and is_heading(block[0])
    return full and len(block) > 1 and all(any(map(read_number, line.cells)) for line in block[1:])


def _stacked_header(lines: list[Line], typed: set[int]) -> tuple[list[str], list[Line]] | None:
    """A statistics office's header: series names, lines of details, then a lone "Période" above the dates."""
    for dated in range(len(lines[0].cells)):
        cells = [line.cells[dated] for line in lines[:12]]
        depth = next((index for index, cell in enumerate(cells) if not is_word(cell)), 0)
        if depth > 2 and is_period(cells[depth]) and not any(lines[depth - 1].cells[at] for at in typed - {dated}):
            names = [as_text(cell) for cell in lines[0].cells]
            names[dated] = as_text(cells[depth - 1])
            return names, lines[depth:]
    return None


def _is_data(first: Line, rest: list[Line], typed: set[int]) -> bool:
    """Whether the first line is already a row. Years or months over other numbers are names."""
    values = [index for index in typed if first.cells[index] != ""]
    if not values or not all(is_value(first.cells[index]) for index in values):
        return False
    return not any(
        is_period(first.cells[index]) and not all(is_period(line.cells[index]) for line in rest[:3]) for index in values
    )


def _header(lines: list[Line], start: int, typed: set[int]) -> tuple[list[str], list[Line]]:
    """The names, from one line or two, and the lines under them."""
    names, body = [as_text(cell) for cell in lines[start].cells], lines[start + 1 :]
    groups = lines[start - 1].cells if start and lines[start - 1].number + 1 == lines[start].number else []
    unnamed = any(not names[index] or names.count(names[index]) > 1 for index in typed)
    if _may_be_header(body, typed, unnamed) and (unnamed or len({body[0].cells[index] for index in typed}) > 1):
        groups, body = lines[start].cells, body[1:]
        names = [as_text(lower or upper) for upper, lower in zip(groups, lines[start + 1].cells, strict=True)]
    group, repeats = "", Counter(map(fold, names))
    for index, cell in enumerate(groups):
        group = as_text(cell) or group
        unclear = repeats[fold(names[index])] > 1 or fold(names[index]) in ("ht", "ttc", "min", "max")
        unclear = unclear or (bool(YEAR.fullmatch(group)) and is_part_of_a_year(names[index]))
        if names[index] and unclear and group != names[index]:
            names[index] = f"{group} {names[index]}"
    return names, body


def _may_be_header(body: list[Line], typed: set[int], expected: bool = False) -> bool:
    """Whether the first row has words where all the others have numbers or dates."""
    if len(body) < 2 or not typed or not is_heading(body[0]) or _is_units(body[0], typed):
        return False
    labels = [fold(str(body[0].cells[index])) for index in typed]
    # "environ 12" is a faulty number, whereas "T1" under a merged heading is a name.
    if not expected and re.search(r"\d", "".join(labels)):
        return False
    words_below = any(is_word(line.cells[index]) for line in body[1:-1][:50] for index in typed)
    return all(labels) and not words_below and not any(map(replaces_a_number, labels))


def _is_units(line: Line, typed: set[int]) -> bool:
    labels = {index: as_text(cell) for index, cell in enumerate(line.cells) if not is_blank(cell)}
    return bool(typed & labels.keys()) and all(
        is_word(label) and (read_number(f"1 {label}") or _UNIT_LABEL.fullmatch(fold(label)))
        for label in labels.values()
    )
