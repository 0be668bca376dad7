"""From CSV and its kin to a grid, whatever the separator and the quoting."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import dropwhile, pairwise
from typing import Any

from aiguillage.messages import msg
from aiguillage.tables.grids import Grid, Line, clean_cell
from aiguillage.tables.numbers import read_number

# Rarest in ordinary text first: a file with decimal commas has a comma on every line too.
_SEPARATORS = ("\t", ";", ",", "|")

_INDENT = re.compile('"?([ \xa0]+)')
_INVISIBLE = re.compile("[\0\u200b\ufeff]")


def read_text_grid(text: str, source: str) -> Grid:
    text = re.sub(r"(?m)^```\w*$", "", _INVISIBLE.sub("", text))
    if declared := re.match(r'"?sep=(.)"?.*', text, re.IGNORECASE):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _find_separator(text)
    lines, unclosed = _records(text, separator)
    # A spreadsheet that opened the file with the wrong separator saves each whole line as one quoted cell.
    if not separator and all(line.startswith('"') for line in text.split("\n") if line):
        inner = "\n".join(str(cell) for line in lines for cell in line.cells or [""])
        if (found := _find_separator(inner)) and found in inner.partition("\n")[0]:
            return read_text_grid(inner, source)
    cleaned = [Line(number, [clean_cell(cell) for cell in cells]) for number, cells in lines]
    indented = ((number, _INDENT.match(line)) for number, line in enumerate(text.split("\n"), 1))
    indents = {(number, 0): len(found[1]) for number, found in indented if found}
    run_on = frozenset(at for above, line in pairwise(lines) for at in range(above.number + 1, line.number))
    return Grid(source, cleaned, "", separator, indents=indents, unclosed=frozenset(unclosed), run_on=run_on)


def unclosed_quote(source: str, line: int) -> str:
    return msg(
        '{source}, line {line}: a quote (") opens a cell and is not closed. Close or remove it.',
        source=source,
        line=line,
    )


def _records(text: str, separator: str) -> tuple[list[Line], list[int]]:
    """And the lines with a quote that is never closed, which would swallow those after it."""
    physical, lines, unclosed = io.StringIO(text).readlines(), list[Line](), []
    done = 0
    while done < len(physical):
        before = done
        reader = _reader((physical[at] for at in range(before, len(physical))), separator, strict=True)
        try:
            for cells in reader:
                lines.append(Line(done + 1, list(cells)))
                done = before + reader.line_num
        except csv.Error:  # a stray quote inside a line is harmless
            own, done = physical[done].rstrip("\n")[: csv.field_size_limit() - 1], done + 1
            cells = next(_reader([own + "\n"], separator, strict=False))
            if any("\n" in cell for cell in cells):
                cells = own.split(separator or "\x1f")
                unclosed.append(done)
            lines.append(Line(done, list(cells)))
    return lines, unclosed


def _reader(lines: Iterable[str], separator: str, *, strict: bool) -> Any:
    return csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True, strict=strict)


def _find_separator(text: str) -> str:
    """The separator, or "" for a single column. csv.Sniffer is misled by title rows and decimal commas."""
    sample = [line for line in text[:100_000].split("\n")[:200] if line.strip() and not line.startswith("# ")]
    below_titles = list(dropwhile(lambda line: not re.search("[,;\t|]", line), sample))
    if len(below_titles) < len(sample) and all(read_number(line.strip()) for line in below_titles):
        return ""
    widths = {
        separator: [len(line.cells) for line in _records("\n".join(sample), separator)[0][:100]]
        for separator in _SEPARATORS
    }
    regular = (separator for separator, counts in widths.items() if len(set(counts)) == 1 and counts[0] > 1)
    usual = (separator for separator, counts in widths.items() if 2 * counts.count(1) < len(counts))
    under_titles = (separator for separator, counts in widths.items() if len(counts) > 2 and min(counts[-2:]) > 1)
    return next(regular, None) or next(usual, None) or next(under_titles, "")
