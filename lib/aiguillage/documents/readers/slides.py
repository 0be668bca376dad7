"""PowerPoint."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pptx
from lxml import etree

from aiguillage.documents.readers.archives import checked_archive, parse_xml, repacked
from aiguillage.documents.readers.blocks import Block, counter, list_item, running_notes, text_block
from aiguillage.documents.readers.drawings import chart_blocks, diagram_blocks
from aiguillage.documents.readers.grid import Cell, table_blocks
from aiguillage.documents.readers.marks import STRUCK, lowered, raised

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_ON_EVERY_SLIDE = ("ftr", "hdr", "dt")


def read_pptx(data: bytes) -> Iterator[Block]:
    """A slide is a page, under its title. The speaker's notes follow it."""
    archive, running = checked_archive(data), []
    parts = (name for name in archive.namelist() if name.endswith((".xml", ".rels")))
    usual = {name: _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", archive.read(name)) for name in parts}
    for page, slide in enumerate(pptx.Presentation(io.BytesIO(repacked(archive, usual))).slides, 1):
        shapes: dict[str, list[Any]] = {}
        for shape in slide.element.iter("{*}sp", "{*}graphicFrame"):
            role = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
            role = "" if role is None else role.get("type", "").replace("ctrT", "t")
            if next(shape.iterancestors("{*}Fallback"), None) is None:
                shapes.setdefault(role if role in ("title", "sldNum", *_ON_EVERY_SLIDE) else "", []).append(shape)
        running += [_text(shape) for role in _ON_EVERY_SLIDE for shape in shapes.get(role, ())]
        yield Block("heading", " ".join(map(_text, shapes.get("title", ()))), page=page)
        for shape in shapes.get("", ()):
            table = shape.find(".//{*}tbl")
            yield from _paragraphs(shape, page) if table is None else table_blocks(_rows(table), page)
            yield from _drawings(shape, slide, page)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            yield Block("note", _text(notes.element), page=page)
    yield from running_notes(running)


def _drawings(shape: Any, slide: Any, page: int) -> Iterator[Block]:
    for tag, attribute, read in (("{*}chart", "}id", chart_blocks), ("{*}relIds", "}dm", diagram_blocks)):
        links = (value for one in shape.iter(tag) for name, value in one.items() if name.endswith(attribute))
        for link in (slide.part.rels[link] for link in links if link in slide.part.rels):
            yield from () if link.is_external else read(parse_xml(link.target_part.blob), page, _text)


def _paragraphs(shape: Any, page: int) -> Iterator[Block]:
    counts: Counter[int] = Counter()
    for paragraph in shape.iter("{*}p"):
        if not (text := _text(paragraph)):
            continue
        depth = max((int(one.get("lvl", 0)) for one in paragraph.iterfind("{*}pPr")), default=0)
        numbering = paragraph.find("{*}pPr/{*}buAutoNum")
        counts = Counter({at: count for at, count in counts.items() if at < depth + (numbering is not None)})
        if numbering is None:
            yield text_block(text, page)
        else:
            number = counter(
                int(numbering.get("startAt", 1)) + counts[depth], _STYLES.get(numbering.get("type", "")[:7], "1")
            )
            counts[depth] += 1
            yield list_item(f"{number}.", text, page)


def _rows(table: Any) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for row in table.iterfind("{*}tr"):
        cells: list[Cell] = []
        for column, cell in enumerate(row.iterfind("{*}tc")):
            beside, above = (cell.get(merge) in ("1", "true") for merge in ("hMerge", "vMerge"))
            cells.append(cells[-1] if beside else rows[-1][column] if above else Cell(_text(cell)))
        rows.append(cells)
    return rows


def _text(element: Any) -> str:
    return "".join(map(_part, element.iter("{*}p", "{*}br", "{*}t"))).strip()


def _part(part: Any) -> str:
    if not part.tag.endswith("}t"):
        return "\n"
    text, run = part.text or "", part.getparent()
    look = {name: value for properties in run.iterfind("{*}rPr") for name, value in properties.items()}
    # In an equation, the run's place tells: an exponent, an index, a fraction's lower half.
    place, height = etree.QName(run.getparent()).localname, look.get("baseline", "").strip("0%")
    if look.get("strike", "noStrike") != "noStrike":
        return STRUCK
    if height or place in ("sup", "sub"):
        return lowered(text) if height.startswith("-") or place == "sub" else raised(text)
    return f"/{text}" if place == "den" and not list(run.itersiblings("{*}r", preceding=True)) else text
