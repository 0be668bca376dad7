"""OpenDocument text."""

from collections.abc import Iterator
from typing import Any

from aiguillage.documents.readers.archives import checked_archive
from aiguillage.documents.readers.blocks import Block, list_item, table_blocks, text_block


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
                yield list_item(item, number if counts else None)
        elif element.tag not in ("text:tracked-changes", "text:table-of-content"):
            yield from _open_document_blocks(element, numbered)


def _paragraphs_of(element: Any) -> str:
    return "\n".join(paragraph.inner_text.strip() for paragraph in element.get_elements("descendant::text:p")).strip()
