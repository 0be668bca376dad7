"""OpenDocument text."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from aiguillage.documents.readers.archives import checked_archive, parse_xml, repacked
from aiguillage.documents.readers.blocks import Block, running_notes
from aiguillage.documents.readers.marks import STRUCK, lowered, raised
from aiguillage.documents.readers.office import office_blocks

_STYLE, _TEXT = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("style", "text"))


def read_odt(data: bytes) -> Iterator[Block]:
    archive = checked_archive(data)
    content = parse_xml(archive.read("content.xml"))
    shared = parse_xml(archive.read("styles.xml") if "styles.xml" in archive.namelist() else b"<none/>")
    for part in (content, shared):
        styles = {style.get(f"{_STYLE}name"): style for one in (shared, part) for style in one.iter(f"{_STYLE}style")}
        _show_as_printed(part, styles)
    yield from office_blocks(repacked(archive, {"content.xml": etree.tostring(content)}), "odt")
    etree.strip_elements(shared, f"{_TEXT}page-number", f"{_TEXT}page-count", with_tail=False)
    for blank in shared.iter(f"{_TEXT}tab", f"{_TEXT}s", f"{_TEXT}line-break"):
        blank.text = " "
    yield from running_notes("".join(line.itertext()) for line in shared.iterfind(f".//{_STYLE}master-page//{_TEXT}p"))


def _show_as_printed(part: Any, styles: dict[str, Any]) -> None:
    etree.strip_elements(part, "{*}annotation", with_tail=False)
    for hidden in part.iter(f"{_TEXT}hidden-text", f"{_TEXT}section"):
        if hidden.get(f"{_TEXT}is-hidden") == "true" or hidden.get(f"{_TEXT}display") == "none":
            hidden.clear(keep_tail=True)
    etree.strip_tags(part, f"{_TEXT}numbered-paragraph")  # anydoc passes over it
    for span in list(part.iter(f"{_TEXT}span")):
        look = _look(span.get(f"{_TEXT}style-name"), styles)
        height = look.get(f"{_STYLE}text-position", "").partition(" ")[0]
        if look.get(f"{_TEXT}display") == "none" or look.get(f"{_STYLE}text-line-through-style", "none") != "none":
            span[:], span.text = [], STRUCK
        elif height.strip("0.%") and span.find(f".//{_TEXT}note") is None:
            shift = lowered if height.startswith(("sub", "-")) else raised
            span[:], span.text = [], shift("".join(span.itertext()))


def _look(name: str | None, styles: dict[str, Any]) -> dict[str, str]:
    look: dict[str, str] = {}
    for _ in range(10):
        if (style := styles.get(name or "")) is None:
            break
        for properties in style.iterfind(f"{_STYLE}text-properties"):
            look = dict(properties.attrib) | look
        name = style.get(f"{_STYLE}parent-style-name")
    return look
