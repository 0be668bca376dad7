"""Cutting a document's blocks into passages: short, under one heading, on one page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from aiguillage.documents.procedures import procedure_text, split_procedures
from aiguillage.documents.readers.blocks import Block
from aiguillage.language.sentences import split_sentences
from aiguillage.language.text import shorten

# A passage ends at the first paragraph that starts past the first size, or within one at the second.
PASSAGE_CHARACTERS = 350
LONGEST_PASSAGE = 900
HEADING_SEPARATOR = " > "
_LONGEST_HEADING = 160
_STEP_HEADING = re.compile(r"(?:[ée]tape|step)\s+\d", re.IGNORECASE)


class Span(NamedTuple):
    """One sentence, list item or table row of a passage."""

    start: int
    end: int
    lead: int | None = None
    """The sentence that it cannot be read without: a row's header, the introduction of an item's list."""


@dataclass
class Chunk:
    heading: str = ""
    page: int | None = None
    procedure: str = ""
    """The whole section, when it is a list of steps."""
    text: str = ""
    spans: list[Span] = field(default_factory=list)
    ocr: bool = False

    @property
    def sentences(self) -> list[str]:
        return [self.text[span.start : span.end] for span in self.spans]

    def append(self, sentence: str, separator: str, lead: int | None = None) -> int:
        self.text += (separator if self.text else "") + sentence
        self.spans.append(Span(len(self.text) - len(sentence), len(self.text), lead))
        return len(self.spans) - 1


def chunk_document(blocks: Sequence[Block]) -> list[Chunk]:
    return [
        chunk
        for heading, section in _sections(blocks)
        for part in split_procedures(section)
        for chunk in _passages(part, heading, procedure_text(heading.rpartition(HEADING_SEPARATOR)[2], part))
    ]


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[str, list[Block]]]:
    path: list[Block] = []
    section: list[Block] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if block.kind == "heading" and _STEP_HEADING.match(block.text):
            section.append(replace(block, kind="item"))
        elif block.kind != "heading" or len(block.text) > _LONGEST_HEADING:
            section.append(replace(block, kind="paragraph") if block.kind == "heading" else block)
        else:
            if section:
                yield HEADING_SEPARATOR.join(heading.text for heading in path), section
            path, section = [heading for heading in path if heading.level < block.level], []
            # A heading with nothing under it would vanish from the index, so it counts as text.
            if not block.text.strip():
                continue
            if following and (
                following.kind != "heading" or following.level > block.level or _STEP_HEADING.match(following.text)
            ):
                path.append(replace(block, text=" ".join(block.text.split())))
            else:
                section.append(replace(block, kind="paragraph"))
    if section:
        yield HEADING_SEPARATOR.join(heading.text for heading in path), section


def _passages(blocks: Sequence[Block], heading: str, procedure: str) -> Iterator[Chunk]:
    chunk = Chunk(heading, blocks[0].page, procedure, ocr=blocks[0].ocr)
    introduction = ""
    leads: dict[str, int] = {}
    for block in blocks:
        lead = shorten(block.header, 400) if block.kind == "row" else introduction if block.kind == "item" else ""
        position = 0
        for start, end in _spans(block):
            # A list or a table is one thought, like a paragraph and its footnote.
            goes_on = start or lead in leads or block.kind == "note"
            limit = LONGEST_PASSAGE - (end - start) if goes_on else PASSAGE_CHARACTERS
            if chunk.text and (len(chunk.text) > limit or (chunk.page, chunk.ocr) != (block.page, block.ocr)):
                yield chunk
                chunk, leads = Chunk(heading, block.page, procedure, ocr=block.ocr), {}
            if lead and lead not in leads:
                leads[lead] = chunk.append(lead, "\n")
            separator = block.text[position:start] if start else "\n"
            last = chunk.append(block.text[start:end], separator, leads.get(lead))
            position = end
        if block.kind == "paragraph":
            introduction = chunk.sentences[last] if block.text.endswith(":") else ""
            leads |= {introduction: last} if introduction else {}
    if chunk.text:
        yield chunk


def _spans(block: Block) -> Iterator[tuple[int, int]]:
    if block.kind == "row" and len(block.text) <= LONGEST_PASSAGE:
        return iter([(0, len(block.text))])
    return split_sentences(block.text)
