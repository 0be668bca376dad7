"""Cases from a CSV file or a spreadsheet: one row a case, one column a key."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from aiguillage.errors import did_you_mean
from aiguillage.lab.cases import Case, LabError
from aiguillage.lab.facts import take_facts
from aiguillage.language.numerals import parse_number
from aiguillage.language.text import Language, fold
from aiguillage.messages import msg
from aiguillage.tables.grids import Line, RawCell
from aiguillage.tables.table_files import read_grids
from aiguillage.theme.strict_yaml import fault_in

# "expected" is a number when it reads as one, and otherwise a text that the answer must contain.
_COLUMNS = {name: name for name in Case.model_fields} | {
    **dict.fromkeys(("expected", "expected answer", "answer", "attendu", "reponse", "reponse attendue"), "expected"),
    "categorie": "category",
    "avant": "before",
    "nombre": "number",
    "contient": "contains",
    "exclut": "excludes",
    "source": "sources",
    "outils": "tools",
    "abstention": "abstains",
    "langue": "language",
}
_LISTS = ("before", "contains", "excludes", "sources", "tools")
_YES_OR_NO = dict.fromkeys(("true", "yes", "y", "vrai", "oui", "1", "x"), True)
_YES_OR_NO |= dict.fromkeys(("false", "no", "n", "faux", "non", "0"), False)
_BLANK = ("", "-", "—")
# Under `number` these are refused: they are what a failed formula leaves, and the check would silently not be made.
_NOTHING = (*_BLANK, "n/a", "#n/a", "na", "nan", "null", "\\n")


def cases_from_table(path: Path) -> list[Case]:
    for grid in read_grids(path, path.name):
        lines = [line for line in grid.lines if any(cell != "" for cell in line.cells)]
        for position, line in enumerate(lines):
            if "question" in map(_heading, line.cells):
                return _cases(grid.source, line, lines[position + 1 :])
    raise LabError("{name} has no column named 'question'. Add a header row such as: question,expected", name=path.name)


def _cases(source: str, header: Line, lines: list[Line]) -> list[Case]:
    keys = _keys(source, header)
    rows = []
    for line in lines:
        if any(cell != "" for cell in line.cells[len(keys) :]):
            raise LabError(
                "{source}, line {number} has more cells than the header. Put its text in quotes.",
                source=source,
                number=line.number,
            )
        cells = zip(keys, line.cells, strict=False)
        row = {key: cell for key, cell in cells if key and _text(cell) not in (_BLANK if key == "number" else _NOTHING)}
        is_note = "question" not in row and len(row) == 1 and line.cells[0] != ""
        if row and not is_note and line.cells != header.cells and not str(line.cells[0]).startswith("# "):
            rows.append((line.number, row))
    notation = _notation(str(row.get(key, "")) for _, row in rows for key in ("number", "tolerance", "expected"))
    return [_case(row, notation, f"{source}, line {number}") for number, row in rows]


def _keys(source: str, header: Line) -> list[str | None]:
    """None for a column of the user's own. A near miss is refused: its checks would silently not be made."""
    keys = [_COLUMNS.get(_heading(cell)) for cell in header.cells]
    for cell, key in zip(header.cells, keys, strict=True):
        if key is None and get_close_matches(_heading(cell), _COLUMNS.keys() - {"query"}, cutoff=0.8):
            raise LabError(
                "{source}: unknown column '{cell}'. {hint}",
                source=source,
                cell=cell,
                hint=did_you_mean(str(cell), _COLUMNS),
            )
        if key and keys.count(key) > 1:
            raise LabError("{source} has two columns for '{key}'. Keep one.", source=source, key=key)
    return keys


def _case(row: dict[str, RawCell], notation: Language | None, place: str) -> Case:
    fields: dict[str, Any] = {}
    for key, cell in row.items():
        written = cell if isinstance(cell, str) else f"{cell:.15g}"
        if key == "query" and not re.match(r"(?i)\s*(select|with)\s", written):
            continue  # a column of the user's own may have that name
        if key == "expected":
            is_number = re.fullmatch(r"[-−+€$£]*\d[\d .,']*[€$£%]?", written) and not take_facts(written)[0]
            key = "number" if is_number else "contains"
        if key in ("number", "tolerance"):
            fields[key] = _number(cell, notation, place)
        elif key in _LISTS:
            items = re.split(r"\n" if key == "before" else r"[;\n]", written)
            fields[key] = [] if (key, fold(written)) == ("tools", "none") else [*filter(None, map(str.strip, items))]
        elif key in ("abstains", "model_labelled"):
            fields[key] = _YES_OR_NO.get(fold(written), written)
        else:
            fields[key] = written.lower() if key == "language" else written
    try:
        return Case(**fields)
    except ValidationError as faults:
        fault = faults.errors()[0]
        column = msg(", column '{name}'", name=fault["loc"][0]) if fault["loc"] else ""
        raise LabError("{place}{column}: {fault}.", place=place, column=column, fault=fault_in(fault)) from None


def _number(cell: RawCell, notation: Language | None, place: str) -> float:
    if not isinstance(cell, str):
        return cell
    if _text(cell) in _NOTHING:
        raise LabError(
            "{place}: '{cell}' is no number. Give the number, or leave the cell empty to check none.",
            place=place,
            cell=cell,
        )
    digits = cell.strip("€$£% ")
    number = parse_number(digits)
    if number is None and (number := parse_number(digits, notation)) is None:
        raise LabError(
            "{place}: '{cell}' is not one clear number. Write it like 1250.5, with no thousands mark.",
            place=place,
            cell=cell,
        )
    return float(number)


def _notation(cells: Iterable[str]) -> Language | None:
    """Whether "1,250" is a thousand or a fraction, going by the numbers beside it that can be read only one way."""
    marks = {found[1] for cell in cells if (found := re.search(r"\d([.,])(?:\d{1,2}|\d{4,})\W*$", cell))}
    return "fr" if marks == {","} else "en" if marks == {"."} else None


def _heading(cell: RawCell) -> str:
    return _text(cell).replace("_", " ").strip("#*: ")


def _text(cell: RawCell) -> str:
    return fold(str(cell))
