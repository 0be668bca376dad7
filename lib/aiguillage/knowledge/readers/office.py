"""Word, PowerPoint and OpenDocument text. Lists get back the numbers that the program would have drawn."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from aiguillage.knowledge.readers.archives import checked_archive
from aiguillage.knowledge.readers.blocks import Block, table_blocks, text_block


def _item(text: str, number: int | None, page: int | None = None) -> Block:
    return Block("item", f"{number}. {text}" if number else f"- {text}", page=page)


def read_docx(data: bytes) -> Iterator[Block]:
    import docx
    from docx.table import Table

    document = docx.Document(checked_archive(data))
    styles = {style.style_id: style for style in document.styles}
    counters: Counter[tuple[str, str]] = Counter()
    # Content controls hold ordinary paragraphs, which python-docx's own iterators skip.
    for element in document.element.body.xpath("(.|w:sdt/w:sdtContent)/*[self::w:p or self::w:tbl]"):
        if element.tag.endswith("tbl"):
            rows = Table(element, document).rows
            yield from table_blocks([_word_text(cell._tc) for cell in dict.fromkeys(row.cells)] for row in rows)
        elif text := _word_text(element):
            yield _word_block(document, element, text, styles.get(element.style), counters)


def _word_text(element: Any) -> str:
    """With tracked insertions and text boxes, which `Paragraph.text` leaves out."""
    inside = element.xpath(
        "(.//w:t|.//w:r/w:tab|.//w:br|.//w:noBreakHyphen|.//w:p)[not(ancestor::*[local-name()='Fallback'])]"
    )
    blanks = {"tab": " ", "br": "\n", "p": "\n", "noBreakHyphen": "-"}
    return "".join(blanks.get(part.tag.rpartition("}")[2]) or part.text or "" for part in inside).strip()


def _word_block(document: Any, element: Any, text: str, style: Any, counters: Counter[tuple[str, str]]) -> Block:
    def setting(path: str) -> str:
        sources = [element] if style is None else [element, style.element]
        return next((value for source in sources for value in source.xpath(f"w:pPr/{path}/@w:val")), "")

    name = (style.name or "") if style is not None else ""
    outline, heading = setting("w:outlineLvl"), re.match(r"(?:heading|titre) (\d)", name, re.IGNORECASE)
    if heading or name == "Title" or outline not in ("", "9"):
        counters.clear()
        return Block("heading", text, level=int(heading[1]) if heading else int(outline or -1) + 1)
    numbering, depth = setting("w:numPr/w:numId"), setting("w:numPr/w:ilvl") or "0"
    if numbering not in ("", "0"):
        counters[numbering, depth] += 1
        numbered = depth == "0" and _is_numbered(document, numbering)
        return _item(text, counters[numbering, depth] if numbered else None)
    all_bold = element.xpath("w:r[w:t]") and not element.xpath("w:r[w:t][not(w:rPr/w:b[not(@w:val='0')])]")
    if all_bold and len(text) < 80 and text[-1] not in ".:;!" and text_block(text).kind == "paragraph":
        return Block("heading", text, level=9)
    return text_block(text)


def _is_numbered(document: Any, numbering: str) -> bool:
    try:
        definitions = document.part.numbering_part.element
    except NotImplementedError:  # python-docx's way of saying that the file has no such part
        return False
    abstract = f"../w:num[@w:numId='{int(numbering)}']/w:abstractNumId/@w:val"
    forms = definitions.xpath(f"w:abstractNum[@w:abstractNumId={abstract}]/w:lvl[@w:ilvl='0']/w:numFmt/@w:val")
    return bool(forms) and forms[0] not in ("bullet", "none")


def read_pptx(data: bytes) -> Iterator[Block]:
    """A slide is a page, under its title. The speaker's notes follow it."""
    import pptx

    for page, slide in enumerate(pptx.Presentation(checked_archive(data)).slides, 1):
        title = slide.shapes.title
        yield Block("heading", title.text.strip() if title is not None else "", page=page)
        yield from _shape_blocks([shape for shape in slide.shapes if shape != title], page)
        if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
            yield Block("paragraph", slide.notes_slide.notes_text_frame.text.strip(), page=page)


def _shape_blocks(shapes: Any, page: int) -> Iterator[Block]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shape_blocks(shape.shapes, page)
        elif getattr(shape, "has_table", False):
            yield from table_blocks(([cell.text for cell in row.cells] for row in shape.table.rows), page)
        elif shape.has_text_frame:
            number = 0
            for paragraph in shape.text_frame.paragraphs:
                if text := paragraph.text.replace("\v", "\n").strip():
                    numbered = bool(paragraph._p.xpath("a:pPr/a:buAutoNum"))
                    number += numbered
                    yield _item(text, number, page) if numbered else text_block(text, page)


def read_odt(data: bytes) -> Iterator[Block]:
    from odfdo import Document

    document = Document(checked_archive(data))
    numbered = {
        name
        for part in (document.content, document.styles)
        for name in part.xpath("//text:list-style[text:list-level-style-number[@text:level='1']]/@style:name")
    }
    return _open_document_blocks(document.body, numbered)


def _open_document_blocks(parent: Any, numbered: set[Any]) -> Iterator[Block]:
    for element in parent.children:
        if element.tag == "text:h":
            yield Block("heading", element.inner_text.strip(), level=int(element.level or 1))
        elif element.tag == "text:p":
            yield text_block(element.inner_text)
        elif element.tag == "table:table":
            rows = element.get_elements("descendant::table:table-row")
            yield from table_blocks([_paragraphs_of(cell) for cell in row.children] for row in rows)
        elif element.tag == "text:list" and not element.get_elements("descendant::text:h"):
            counts = element.get_attribute("text:style-name") in numbered
            for number, item in enumerate(filter(None, map(_paragraphs_of, element.children)), 1):
                yield _item(item, number if counts else None)
        elif element.tag not in ("text:tracked-changes", "text:table-of-content"):
            yield from _open_document_blocks(element, numbered)


def _paragraphs_of(element: Any) -> str:
    return "\n".join(paragraph.inner_text.strip() for paragraph in element.get_elements("descendant::text:p")).strip()
