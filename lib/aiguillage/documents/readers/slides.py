"""PowerPoint."""

from collections.abc import Iterator
from typing import Any

from aiguillage.documents.readers.archives import checked_archive
from aiguillage.documents.readers.blocks import Block, list_item, table_blocks, text_block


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
                    yield list_item(text, number, page) if numbered else text_block(text, page)
