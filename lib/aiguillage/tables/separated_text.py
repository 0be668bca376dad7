"""From CSV and its kin to a grid, whatever the separator and the quoting."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import dropwhile, islice

from aiguillage.errors import TableError
from aiguillage.tables.grids import Grid, Line, clean_cell
from aiguillage.tables.numbers import read_number

# Rarest in ordinary text first: a file with decimal commas has a comma on every line too.
_SEPARATORS = ("\t", ";", ",", "|")

_INVISIBLE = re.compile("[\0\u200b\ufeff]")


def read_text_grid(text: str, source: str) -> Grid:
    text = re.sub(r"(?m)^```\w*$", "", _INVISIBLE.sub("", text))
    if declared := re.match(r'"?sep=(.)"?.*', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text)
    try:
        lines = list(_split(text, separator, strict=True))
    except csv.Error:
        # A stray quote inside a line is harmless. One that is never closed swallows the rows after it.
        lines = []
        try:
            for line in _split(text, separator, strict=False):
                if any("\n" in str(cell) for cell in line.cells):
                    raise csv.Error
                lines.append(line)
        except csv.Error:
            place = f"{source}, line {lines[-1].number + 1 if lines else 1}"
            raise TableError(f'{place}: a quote (") opens a cell and is not closed. Close or remove it.') from None
    # A spreadsheet that opened the file with the wrong separator saves each whole line as one quoted cell.
    if not separator and all(line.startswith('"') for line in text.split("\n") if line):
        inner = "\n".join(str(cell) for line in lines for cell in line.cells or [""])
        if (found := _find_separator(inner)) and found in inner.partition("\n")[0]:
            return read_text_grid(inner, source)
    return Grid(source, [Line(number, [clean_cell(cell) for cell in cells]) for number, cells in lines], "", separator)


def _split(text: str, separator: str, *, strict: bool) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=separator or "\x1f", skipinitialspace=True, strict=strict)
    start = 1
    for cells in reader:
        yield Line(start, list(cells))
        start = reader.line_num + 1


def _find_separator(text: str) -> str:
    """The separator, or "" for a single column. csv.Sniffer is misled by title rows and decimal commas."""
    sample = [line for line in text[:100_000].split("\n")[:200] if line.strip() and not line.startswith("# ")]
    below_titles = list(dropwhile(lambda line: not re.search("[,;\t|]", line), sample))
    if len(below_titles) < len(sample) and all(read_number(line.strip()) for line in below_titles):
        return ""
    widths = {
        separator: [len(line.cells) for line in islice(_split("\n".join(sample), separator, strict=False), 100)]
        for separator in _SEPARATORS
    }
    regular = (separator for separator, counts in widths.items() if len(set(counts)) == 1 and counts[0] > 1)
    usual = (separator for separator, counts in widths.items() if 2 * counts.count(1) < len(counts))
    under_titles = (separator for separator, counts in widths.items() if len(counts) > 2 and min(counts[-2:]) > 1)
    return next(regular, None) or next(usual, None) or next(under_titles, "")
