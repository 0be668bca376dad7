"""What a workbook's cells show beyond their values, of which calamine tells nothing."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from aiguillage.tables.durations import as_duration
from aiguillage.tables.grids import RawCell, clean_cell
from aiguillage.tables.numbers import read_number


class Look(NamedTuple):
    number_format: str = ""
    text: str = ""
    """In place of the value: a formula that was never calculated, or text of which a part is raised or struck."""


Looks = dict[tuple[int, int], Look]
"""By row and column, from 0."""


@dataclass
class SheetLooks:
    cells: Looks = field(default_factory=dict)
    hidden: set[int] = field(default_factory=set)
    """The rows that a filter, an outline or their owner hides."""
    indents: dict[tuple[int, int], int] = field(default_factory=dict)
    sums: set[tuple[int, int]] = field(default_factory=set)
    """The cells whose formula adds up others of their column."""


_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|([€$£])|\[[^\]]*\]|[_*].')
_PADDED = re.compile(r"0[ .\-/0#]*[0#]")
_SUM = re.compile(r"(?i)\+?(?:SUM\(|SUBTOTAL\((?:9|109)[,;])((?:\$?[A-Z]+\$?\d+[:,;]?)+)\)")
_ISO_DURATION = re.compile(r"(-)?P(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))


def cell_looks(data: bytes) -> dict[str, SheetLooks]:
    """By the sheet's name."""
    if not data.startswith(b"PK"):
        return _of_xls(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return dict(_of_ods(archive))
        return dict(_of_xlsx(archive)) if "xl/workbook.xml" in archive.namelist() else {}


def shown(value: RawCell, look: Look) -> RawCell:
    """A percentage, an amount with its unit, or a code with its zeros. Digits that the cell rounds off are kept."""
    if look.text or isinstance(value, str):
        return clean_cell(look.text) or value
    unit, padding = _meaning(look.number_format)
    if padding and value == int(value) >= 0:
        digits = list(str(int(value)).zfill(len(re.findall("[0#]", padding))))
        code = [digits.pop() if place in "0#" else place for place in reversed(padding)]
        return "".join(digits + code[::-1])
    if not unit:
        return value
    figure = f"{value * 100 if '%' in _LITERAL.sub('', look.number_format) else value:.15g}"
    # With three decimals, it could be taken for thousands.
    return f"{figure}{'0' if re.search(r'[.][0-9]{3}$', figure) else ''} {unit}"


@lru_cache(maxsize=256)
def _meaning(number_format: str) -> tuple[str, str]:
    """Its unit and its pattern of digits, either of which may be empty."""
    positive = re.sub(r"^\[[<>=][^;]*;(?=.)", "", number_format).partition(";")[0]
    bare = _LITERAL.sub("", positive).strip()
    spelt = _LITERAL.sub(lambda found: "".join(filter(None, found.groups())), positive).strip()
    if "%" in bare:
        return "%", ""
    if _PADDED.fullmatch(spelt) and not re.search(r"[./]", bare):
        return "", spelt
    # A comma after the digits divides by a thousand, so the unit is not the value's.
    words = "".join("".join(found) for found in _LITERAL.findall(positive)).strip()
    amount = read_number(f"1 {words}") if words and not bare.endswith(",") else None
    return amount.unit if amount else "", ""


def _unsaved(formula: str) -> Look:
    return Look(text=f"formula {'=' + formula + ' ' if formula else ''}with no saved value")


def _sums_its_column(formula: str | None, left: int) -> bool:
    found = _SUM.fullmatch(formula or "")
    columns = re.findall("[A-Z]+", found[1].upper()) if found else []
    return len(columns) > 1 and set(map(_column, columns)) == {left}


def _of_xlsx(archive: zipfile.ZipFile) -> Iterator[tuple[str, SheetLooks]]:
    from lxml import etree

    def part(name: str) -> Any:
        content = archive.read(name) if name in archive.namelist() else b"<none/>"
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False, huge_tree=True))

    book, styles = part("xl/workbook.xml"), part("xl/styles.xml")
    codes = _BUILT_IN | {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")}
    listed = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    formats = {str(at): Look(code) for at, code in enumerate(listed) if any(_meaning(code))}
    aligned = enumerate(style.find("{*}alignment") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    indents = {str(at): int(one.get("indent", 0)) for at, one in aligned if one is not None and one.get("indent")}
    strings = enumerate(part("xl/sharedStrings.xml").iterfind("{*}si"))
    rich = {str(at): look for at, string in strings if (look := _rich_text(string))}
    targets = {link.get("Id"): link.get("Target") for link in part("xl/_rels/workbook.xml.rels")}
    recalculates = any(one.get("fullCalcOnLoad") in ("1", "true") for one in book.iterfind("{*}calcPr"))
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        target = next((targets.get(value) for name, value in sheet.items() if name.endswith("}id")), None)
        name = posixpath.normpath(posixpath.join("/xl", target or "")).lstrip("/")
        content = archive.read(name) if name in archive.namelist() else b""
        if content and (formats or rich or indents or re.search(rb'<(?:\w+:)?(?:f|rPr)[ >]|hidden="[1t]', content)):
            rows = etree.iterparse(io.BytesIO(content), tag="{*}row", resolve_entities=False, huge_tree=True)
            yield sheet.get("name"), _of_sheet((row for _, row in rows), formats, rich, indents, recalculates)


def _of_sheet(
    rows: Iterator[Any], formats: dict[str, Look], rich: dict[str, Look], indents: dict[str, int], recalculates: bool
) -> SheetLooks:
    looks = SheetLooks()
    zeros: Looks = {}
    top, calculated = -1, False
    for row in rows:
        top, left = int(row.get("r", top + 2)) - 1, -1
        if row.get("hidden") in ("1", "true"):
            looks.hidden.add(top)
        for cell in row.iterfind("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            left = _column(letters) if letters else left + 1
            parts = {part.tag.rpartition("}")[2]: part for part in cell.iterchildren("{*}*")}
            value = parts["v"].text if "v" in parts else None
            look = rich.get(value or "") if cell.get("t") == "s" else formats.get(cell.get("s")) if value else None
            if "is" in parts:
                look = _rich_text(parts["is"])
            elif "f" in parts and value == "0":
                zeros[top, left] = _unsaved(parts["f"].text)
            elif "f" in parts and (value or ("v" in parts and cell.get("t") == "str")):
                calculated = True
            elif "f" in parts:
                look = _unsaved(parts["f"].text)
            if look:
                looks.cells[top, left] = look
            if indent := indents.get(cell.get("s")):
                looks.indents[top, left] = indent
            if "f" in parts and _sums_its_column(parts["f"].text, left):
                looks.sums.add((top, left))
        row.clear()
    # Some programs that cannot calculate write 0 for every formula, and ask Excel to do it on opening.
    looks.cells |= zeros if recalculates and not calculated else {}
    return looks


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _rich_text(string: Any) -> Look | None:
    runs = []
    for run in string.iterfind("{*}r"):
        settings = {one.tag.rpartition("}")[2]: one.get("val", "1") for one in run.iterfind("{*}rPr/{*}*")}
        is_struck = settings.get("strike", "0") not in ("0", "false")
        runs.append((run.findtext("{*}t") or "", settings.get("vertAlign") == "superscript", is_struck))
    return _from_runs(runs)


def _from_runs(runs: list[tuple[str, bool, bool]]) -> Look | None:
    """Each run is its text, whether it is raised and whether it is struck."""
    text = ""
    for part, is_raised, is_struck in runs:
        joins_a_figure = is_raised and text[-1:].isdigit() and part.lstrip("-−+")[:1].isdigit()
        text += " " if is_struck else f"^{part}" if joins_a_figure else part
    return Look(text=text) if text.strip() and text != "".join(run[0] for run in runs) else None


def _of_ods(archive: zipfile.ZipFile) -> Iterator[tuple[str, SheetLooks]]:
    from lxml import etree

    content = etree.fromstring(archive.read("content.xml"), etree.XMLParser(resolve_entities=False, huge_tree=True))
    styles = {}
    for properties in content.iterfind("{*}automatic-styles/{*}style/{*}text-properties"):
        said = {
            name.rpartition("}")[2]: value
            for one in (properties.getparent(), properties)
            for name, value in one.items()
        }
        is_raised = bool(re.match(r"super|[1-9]", said.get("text-position", "")))
        styles[said.get("name")] = (is_raised, said.get("text-line-through-style", "none") != "none")
    for table in content.iter(f"{_TABLE}table"):
        looks, top = SheetLooks(), 0
        for row in table.iter(f"{_TABLE}table-row"):
            left, height = 0, int(row.get(f"{_TABLE}number-rows-repeated", 1))
            is_folded = any(group.get(f"{_TABLE}display") == "false" for group in row.iterancestors())
            if (is_folded or row.get(f"{_TABLE}visibility") in ("collapse", "filter")) and any(map(len, row)):
                looks.hidden.update(range(top, top + height))
            for cell in row:
                width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                if look := _of_ods_cell(cell, styles):
                    looks.cells.update(
                        {(top + down, left + along): look for down in range(height) for along in range(width)}
                    )
                if _sums_its_column(_plain_formula(cell), left):
                    looks.sums.add((top, left))
                left += width
            top += height
        yield table.get(f"{_TABLE}name"), looks


def _plain_formula(cell: Any) -> str:
    return re.sub(r"^\w*:?=|(?<=[\[:])\.|[\[\]]", "", cell.get(f"{_TABLE}formula", ""))


def _of_ods_cell(cell: Any, styles: dict[Any, tuple[bool, bool]]) -> Look | None:
    """OpenDocument saves what each cell shows beside its value."""
    kind, lines = cell.get(f"{_OFFICE}value-type"), cell.findall("{*}p")
    text = " ".join(" ".join("".join(line.itertext()) for line in lines).split())
    if kind == "percentage":
        return Look("0%")
    if (
        kind in ("float", "currency")
        and re.fullmatch(r"0\d[\d .\-/]*", text)
        and "." not in cell.get(f"{_OFFICE}value", "")
    ):
        return Look(re.sub(r"(\D)", r"\\\1", re.sub(r"\d", "0", text)))
    if kind in ("float", "currency"):
        amount = read_number(text)
        return Look(f'0"{amount.unit}"') if amount and amount.unit and amount.unit[0] not in "kM" else None
    if kind is None and not text and (formula := _plain_formula(cell)):
        return _unsaved(formula)
    if kind == "time" and (length := _ISO_DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        days, hours, minutes, seconds = (float(part or 0) for part in length.groups()[1:])
        hours = (days * 24 + hours + minutes / 60 + seconds / 3600) * (-1 if length[1] else 1)
        return None if 0 <= hours < 24 else Look(text=as_duration(hours))
    runs = []
    for node in (node for line in lines for node in [*line.xpath("node()"), " "]):
        if isinstance(node, str):
            runs.append((str(node), False, False))
        else:
            runs.append(("".join(node.itertext()) or " ", *styles.get(next(iter(node.values()), ""), (False, False))))
    return _from_runs(runs)


def _of_xls(data: bytes) -> dict[str, SheetLooks]:
    import xlrd

    found: dict[str, SheetLooks] = {}
    # calamine has read the values already, and opens some odd files that xlrd does not.
    with suppress(Exception):
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
        codes = [getattr(book.format_map.get(style.format_key), "format_str", "") or "" for style in book.xf_list]
        for sheet in book.sheets():
            cells = [(top, left, cell) for top in range(sheet.nrows) for left, cell in enumerate(sheet.row(top))]
            numbers = (
                (top, left, codes[cell.xf_index]) for top, left, cell in cells if cell.ctype == xlrd.XL_CELL_NUMBER
            )
            levels = ((top, left, book.xf_list[cell.xf_index].alignment.indent_level) for top, left, cell in cells)
            found[sheet.name] = SheetLooks(
                {(top, left): Look(code) for top, left, code in numbers if any(_meaning(code))},
                {top for top, row in sheet.rowinfo_map.items() if row.hidden},
                {(top, left): level for top, left, level in levels if level},
            )
            for place, changes in sheet.rich_text_runlist_map.items():
                text, fonts = sheet.cell_value(*place), [book.font_list[font] for _, font in changes]
                starts = [start for start, _ in changes]
                parts = zip(starts, [*starts[1:], None], fonts, strict=True)
                runs = [(text[start:end], font.escapement == 1, bool(font.struck_out)) for start, end, font in parts]
                if look := _from_runs([(text[: starts[0]], False, False), *runs]):
                    found[sheet.name].cells[place] = look
    return found
