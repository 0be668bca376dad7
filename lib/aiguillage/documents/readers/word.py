"""Word, Strict or not: names are matched in any namespace."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lxml import etree

from aiguillage.documents.readers.archives import checked_archive, parse_xml, repacked
from aiguillage.documents.readers.blocks import Block, running_notes
from aiguillage.documents.readers.marks import STRUCK, lowered, raised
from aiguillage.documents.readers.office import office_blocks

_TEXT_PART = re.compile(r"word/(document|footnotes|endnotes|header|footer)\d*\.xml")
# Of the Symbol and Wingdings fonts, by their codes.
_SYMBOLS = {
    "B1": "±",
    "B4": "×",
    "A3": "≤",
    "B3": "≥",
    "B0": "°",
    "2D": "-",
    "6F": "☐",
    "A8": "☐",
    "FD": "☒",
    "FE": "☒",
}
_OFF = ("0", "false", "off")


def read_docx(data: bytes) -> Iterator[Block]:
    archive = checked_archive(data)
    has_styles = "word/styles.xml" in archive.namelist()
    listed = parse_xml(archive.read("word/styles.xml")).iterfind("{*}style") if has_styles else ()
    styles = {_attribute(style, "styleId"): style for style in listed}
    changed, running, titles = {}, [], set()
    for name in archive.namelist():
        if found := _TEXT_PART.fullmatch(name):
            part = parse_xml(archive.read(name))
            _show_as_printed(part, styles)
            if found[1] in ("header", "footer"):
                running += [_plain_text(paragraph) for paragraph in part.iter("{*}p")]
            else:
                changed[name] = etree.tostring(part)
                titles |= _titles(part, styles)
    for block in office_blocks(repacked(archive, changed), "docx"):
        yield replace(block, kind="heading", level=0) if block.text in titles else block
    yield from running_notes(running)


def _titles(part: Any, styles: dict[str, Any]) -> set[str]:
    """A title stands over the first level of headings, where anydoc puts it among them."""
    named = {key for key, style in styles.items() if _attribute(style.find("{*}name"), "val").lower() == "title"}
    used = (style for style in part.iterfind(".//{*}p/{*}pPr/{*}pStyle") if _attribute(style, "val") in named)
    return {_plain_text(style.getparent().getparent()).strip() for style in used}


def _show_as_printed(part: Any, styles: dict[str, Any]) -> None:
    for row in [mark.getparent().getparent() for mark in part.iterfind(".//{*}trPr/{*}del")]:
        row.getparent().remove(row)
    # anydoc passes over a row or a cell that one of these wraps.
    etree.strip_elements(part, "{*}sdtPr", "{*}sdtEndPr", "{*}customXmlPr")
    etree.strip_tags(part, "{*}sdt", "{*}sdtContent", "{*}customXml", "{*}ins", "{*}moveTo")
    for run in list(part.iter("{*}r")):
        _spell_out(run)
        look = _look(run.find("{*}rPr"), styles)
        shift = re.match(r"-?\d*", look.get("position", ""))[0].rstrip("-") or "0"  # type: ignore[index]
        for text in run.iterfind("{*}t"):
            if any(look.get(name, "0") not in _OFF for name in ("vanish", "strike", "dstrike")):
                text.text = STRUCK
            elif look.get("vertAlign") == "superscript" or (int(shift) > 3 and len(text.text or "") < 5):
                text.text = raised(text.text or "")
            elif look.get("vertAlign") == "subscript":
                text.text = lowered(text.text or "")
        if (field := run.find("{*}fldChar/{*}ffData")) is not None and (answer := _form_answer(field)):
            run.addprevious(shown := etree.Element(run.tag))
            etree.SubElement(shown, run.tag[:-1] + "t").text = answer


def _spell_out(run: Any) -> None:
    """anydoc would drop a hard hyphen or a symbol from between two figures, and keep a note's own mark."""
    for sign in run.iterchildren("{*}noBreakHyphen", "{*}sym", "{*}ptab"):
        sign.text = _SYMBOLS.get(_attribute(sign, "char")[-2:].upper(), " ") if "Hyphen" not in sign.tag else "-"
        sign.tag = run.tag[:-1] + "t"
    for call in run.iterchildren("{*}footnoteReference", "{*}endnoteReference"):
        if _attribute(call, "customMarkFollows") not in ("", *_OFF):
            for mark in call.itersiblings("{*}t"):
                mark.text = ""


def _look(properties: Any, styles: dict[str, Any]) -> dict[str, str]:
    """A run's settings, over those of its character style and of the styles that this one is based on."""
    own = {etree.QName(one).localname: _attribute(one, "val") for one in _children(properties)}
    name = own.get("rStyle")
    for _ in range(10):
        if (style := styles.get(name or "")) is None:
            break
        own = {etree.QName(one).localname: _attribute(one, "val") for one in _children(style.find("{*}rPr"))} | own
        name = _attribute(style.find("{*}basedOn"), "val")
    return own


def _form_answer(field: Any) -> str:
    """Old check boxes and drop-down lists hold their answer in their settings, not in the text."""
    if (box := field.find("{*}checkBox")) is not None:
        state = next((found for name in ("checked", "default") for found in box.iterfind(f"{{*}}{name}")), None)
        return "☐" if state is None or _attribute(state, "val") in _OFF else "☒"
    choices = field.findall("{*}ddList/{*}listEntry")
    chosen = int(_attribute(field.find("{*}ddList/{*}result"), "val") or 0)
    return _attribute(choices[chosen], "val") if chosen < len(choices) else ""


def _plain_text(paragraph: Any) -> str:
    runs = (run for run in paragraph.iter("{*}r") if next(run.iterancestors("{*}p", "{*}moveFrom")) is paragraph)
    return "".join(part.text or " " for run in runs for part in run.iterchildren("{*}t", "{*}tab", "{*}ptab", "{*}br"))


def _children(element: Any) -> Any:
    return () if element is None else element.iterchildren("{*}*")


def _attribute(element: Any, name: str) -> str:
    return "" if element is None else element.get(f"{{{etree.QName(element).namespace}}}{name}", "")
