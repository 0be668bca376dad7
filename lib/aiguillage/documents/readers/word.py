"""Word. Lists get back the numbers that the program would have drawn."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from aiguillage.documents.readers.archives import checked_archive
from aiguillage.documents.readers.blocks import Block, list_item, table_blocks, text_block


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
        return list_item(text, counters[numbering, depth] if numbered else None)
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
