"""Finds the table in a grid: its header under any titles, and its rows without totals or footnotes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from aiguillage.errors import TableError
from aiguillage.language.text import fold
from aiguillage.tables.dates import read_date
from aiguillage.tables.grids import Grid, Line, RawCell
from aiguillage.tables.numbers import is_blank, is_withheld, read_number, replaces_a_number, tidy
from aiguillage.tables.totals import without_totals

_MOST_TITLE_LINES = 40
_EXPORT_DETAIL = re.compile(r"#.+|.*:|(?:exporte?|edite|genere|extrait|imprime|exported|generated|printed)(?: \w+)?")
_FOOTNOTE = re.compile(r"[*#©]|\(\w{1,2}\)|(?:sources?|notes?|champ|lecture|nb|n\.b\.) ?:|\(?\d+ (?:rows|lignes)\b")
_UNIT_LABEL = re.compile(r"[(\[].*[)\]]|(?:en|in) .+|unites?|units?|pcs")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    units: list[str]
    body: list[Line]
    warnings: list[str]


def find_layout(grid: Grid) -> Layout | None:
    """None for a grid with nothing in it."""
    ragged = [line for line in grid.lines if not all(map(is_blank, line.cells))]
    if not ragged:
        return None
    width = max(len(line.cells) for line in ragged)
    lines = [Line(number, cells + [""] * (width - len(cells))) for number, cells in ragged]
    start = count_titles(lines)
    typed = _typed_columns(lines[start + 1 :])
    warnings = []
    if stacked := _stacked_header(lines[start:], typed):
        names, body = stacked
    elif _is_data(lines[start], lines[start + 1 :], typed):
        names, body = [""] * width, lines[start:]
        warnings.append(f"{grid.source} has no header, so its columns are numbered. Add a first row of names.")
    else:
        _check_widths(grid.source, ragged[start], ragged[start + 1 :])
        names, body = _header(lines, start, typed)
        if _may_be_header(body, typed):
            warnings.append(
                f"{grid.source}, line {body[0].number} has only words, and was kept as a row. "
                "If it names the columns, remove the line above it."
            )
    units = [""] * width
    if body and _is_units(body[0], typed):
        units, body = ["" if is_blank(cell) else str(cell).strip("()[]") for cell in body[0].cells], body[1:]
    body = _without_footnotes([line for line in body if line.cells != lines[start].cells or not any(names)], typed)
    _check_single_table(grid.source, body, typed)
    body, doubts = without_totals(grid.source, body, typed)
    kept = [index for index in range(width) if names[index] or any(line.cells[index] != "" for line in body)]
    return Layout(
        _distinct([names[index] for index in kept]),
        [units[index] for index in kept],
        body if len(kept) == width else [Line(number, [cells[index] for index in kept]) for number, cells in body],
        warnings + doubts,
    )


def as_text(cell: RawCell) -> str:
    return cell if isinstance(cell, str) else str(tidy(cell))


def _filled(line: Line) -> list[RawCell]:
    return [cell for cell in line.cells if cell != ""]


def _is_value(cell: RawCell) -> bool:
    return bool(read_number(cell) or read_date(cell))


def _is_word(cell: RawCell) -> bool:
    return not (_is_value(cell) or is_withheld(cell))


def _is_heading(line: Line) -> bool:
    return len(_filled(line)) > 1 and all(map(_is_word, _filled(line)))


def _typed_columns(lines: list[Line]) -> set[int]:
    """The columns that mostly hold numbers or dates."""
    columns = zip(*(line.cells for line in lines[:200]), strict=True)
    present = ([cell for cell in column if not is_withheld(cell)] for column in columns)
    return {index for index, cells in enumerate(present) if cells and 2 * sum(map(_is_value, cells)) >= len(cells)}


def count_titles(lines: list[Line]) -> int:
    """How many lines of titles and export details come before the header."""
    counts = [len(_filled(line)) for line in lines[:200]]
    if max(counts) == 1:
        words = [_is_word(_filled(line)[0]) for line in lines[:200]]
        depth = words.index(False) if False in words else 0
        return depth - 1 if 0 < depth < 6 and not any(words[depth:]) else 0
    for index, (line, following) in enumerate(pairwise(lines[:_MOST_TITLE_LINES])):
        first = _filled(line)[0]
        if counts[index] == 1:
            # ",prix" above "Aubrac,1075" is a header whose first name was left blank.
            if counts[index + 1] == 2 and line.cells[0] == "" != following.cells[0] and not _is_heading(following):
                return index
        elif counts[index] > 3 or not _is_detail(first, lines[index:], counts[index:]):
            return index
    return len(lines) - 1 if len(lines) <= _MOST_TITLE_LINES and counts[-1] > 1 else 0


def _is_detail(label: RawCell, lines: list[Line], counts: list[int]) -> bool:
    """Whether the short line that starts `lines` is a label and its value, with the real header further down."""
    for index, (above, line) in enumerate(pairwise(lines[:12]), 1):
        if _is_heading(line) and counts[index] >= counts[0]:
            labelled = bool(_EXPORT_DETAIL.fullmatch(fold(as_text(label))))
            covered = all(lower or not upper for upper, lower in zip(lines[0].cells, line.cells, strict=True))
            narrower = counts[index] > max(counts[:index]) and (index > 1 or covered or not _is_heading(lines[0]))
            # A blank line inside a table of text is no sign of a header: one above numbers is.
            set_apart = line.number > above.number + 1 and index < 6 and not _is_data_under(lines[:index], line)
            typed_below = _typed_columns(lines[index + 1 :])
            # A date above a column of amounts is the day of the export, not one of the amounts.
            dated = any(read_date(above.cells[at]) and not read_date(lines[-1].cells[at]) for at in typed_below)
            if labelled or (narrower and set_apart) or (typed_below and (narrower or set_apart or dated)):
                return True
    return False


def _is_data_under(block: list[Line], later: Line) -> bool:
    """Whether `block` is a table of its own: a heading as wide as the later one, over numbers."""
    full = len(_filled(block[0])) == len(_filled(later)) and _is_heading(block[0])
    return full and len(block) > 1 and all(any(map(read_number, line.cells)) for line in block[1:])


def _stacked_header(lines: list[Line], typed: set[int]) -> tuple[list[str], list[Line]] | None:
    """A statistics office's header: series names, lines of details, then a lone "Période" above the dates."""
    for dated in range(len(lines[0].cells)):
        cells = [line.cells[dated] for line in lines[:12]]
        depth = next((index for index, cell in enumerate(cells) if not _is_word(cell)), 0)
        if depth > 2 and _is_period(cells[depth]) and not any(lines[depth - 1].cells[at] for at in typed - {dated}):
            names = [as_text(cell) for cell in lines[0].cells]
            names[dated] = as_text(cells[depth - 1])
            return names, lines[depth:]
    return None


def _is_period(cell: RawCell) -> bool:
    return bool(read_date(cell) or re.fullmatch(r"(19|20)\d\d", as_text(cell)))


def _is_data(first: Line, rest: list[Line], typed: set[int]) -> bool:
    """Whether the first line is already a row. Years or months over other numbers are names."""
    values = [index for index in typed if first.cells[index] != ""]
    if not values or not all(_is_value(first.cells[index]) for index in values):
        return False
    return not any(
        _is_period(first.cells[index]) and not all(_is_period(line.cells[index]) for line in rest[:3])
        for index in values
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
        if names[index] and unclear and group != names[index]:
            names[index] = f"{group} {names[index]}"
    return names, body


def _may_be_header(body: list[Line], typed: set[int], expected: bool = False) -> bool:
    """Whether the first row has words where all the others have numbers or dates."""
    if len(body) < 2 or not typed or not _is_heading(body[0]) or _is_units(body[0], typed):
        return False
    labels = [fold(str(body[0].cells[index])) for index in typed]
    # "environ 12" is a faulty number, whereas "T1" under a merged heading is a name.
    if not expected and re.search(r"\d", "".join(labels)):
        return False
    words_below = any(_is_word(line.cells[index]) for line in body[1:-1][:50] for index in typed)
    return all(labels) and not words_below and not any(map(replaces_a_number, labels))


def _is_units(line: Line, typed: set[int]) -> bool:
    labels = {index: as_text(cell) for index, cell in enumerate(line.cells) if not is_blank(cell)}
    return bool(typed & labels.keys()) and all(
        _is_word(label) and (read_number(f"1 {label}") or _UNIT_LABEL.fullmatch(fold(label)))
        for label in labels.values()
    )


def _without_footnotes(body: list[Line], typed: set[int]) -> list[Line]:
    end = len(body)
    while end > 1 and len(_filled(body[end - 1])) == 1 and _is_word(_filled(body[end - 1])[0]):
        end -= 1
    tabular = len(_filled(body[end - 1])) > 1 if body else False
    for index in range(end, len(body)):
        line, text = body[index], as_text(_filled(body[index])[0])
        set_apart = line.number > body[index - 1].number + 1 and len(text.split()) > 3
        if _FOOTNOTE.match(fold(text)) or (tabular and (set_apart or line.cells.index(text) in typed)):
            return body[:index]
    return body


def _check_widths(source: str, header: Line, body: list[Line]) -> None:
    named = max(index for index, cell in enumerate(header.cells) if cell != "") + 1
    for line in body:
        if len(line.cells) > len(header.cells) and any(line.cells[named:]):
            raise TableError(
                f"{source}, line {line.number} has {len(line.cells)} cells, but the header has {len(header.cells)}. "
                "Put quotes around any value that holds the separator, such as a decimal comma, or name every column."
            )


def _check_single_table(source: str, body: list[Line], typed: set[int]) -> None:
    apart = False
    for above, line in pairwise(body[:-1]):
        apart = line.number > above.number + 1 or (apart and len(_filled(above)) == 1)
        labels = [fold(str(line.cells[index])) for index in typed] if apart else []
        if any(labels) and _is_heading(line) and not any(map(replaces_a_number, labels)):
            raise TableError(
                f"{source}, line {line.number} looks like the header of a second table. "
                "Give each table its own file or sheet; if it is an ordinary row, remove the empty line above it."
            )


def _distinct(names: list[str]) -> list[str]:
    chosen: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        base = candidate = " ".join(name.split()) or f"column_{position}"
        copies = 1
        while candidate.casefold() in chosen:
            copies += 1
            candidate = f"{base}_{copies}"
        chosen[candidate.casefold()] = candidate
    return list(chosen.values())
