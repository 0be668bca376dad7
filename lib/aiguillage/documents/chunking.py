"""Cutting a document's blocks into passages: short, under one heading, on one page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from aiguillage.documents.contents import without_contents
from aiguillage.documents.procedures import procedure_text, split_procedures
from aiguillage.documents.readers.blocks import Block
from aiguillage.language.sentences import split_sentences
from aiguillage.language.terms import is_stop_word
from aiguillage.language.text import CELL_BREAK, fold, shorten

# A passage ends at the first paragraph that starts past the first size, or within one at the second.
PASSAGE_CHARACTERS = 350
LONGEST_PASSAGE = 900
HEADING_SEPARATOR = " > "
_LONGEST_HEADING = 160
_LONGEST_LEAD = 240
# A question is repeated over so many paragraphs of its answer.
_ANSWER_BLOCKS = 4
_FINISHED = re.compile(r"""[.!?…:;]\W{0,3}(?:\[[\w ]+\])?$""")
_LEFT_HANGING = re.compile(r"(?:\S+\s+){6}(?:([a-zà-ÿ]+)|\S+,)$")
_STEP_HEADING = re.compile(r"(?:[ée]tape|step)\s+\d", re.IGNORECASE)


class Span(NamedTuple):
    """One sentence, list item or table row of a passage."""

    start: int
    end: int
    lead: int | None = None
    """The sentence that it cannot be read without: a row's header, a list's introduction, an answer's question."""


@dataclass
class Chunk:
    heading: str = ""
    page: int | None = None
    procedure: str = ""
    """The whole section, when it is a list of steps."""
    text: str = ""
    spans: list[Span] = field(default_factory=list)
    ocr: bool = False
    dated: str = field(default="", compare=False)
    """Of a document's first passage, until it is stored: the date of the front matter."""

    @property
    def sentences(self) -> list[str]:
        return [self.text[span.start : span.end] for span in self.spans]

    def append(self, sentence: str, separator: str, lead: int | None = None) -> int:
        self.text += (separator if self.text else "") + sentence
        self.spans.append(Span(len(self.text) - len(sentence), len(self.text), lead))
        return len(self.spans) - 1


def chunk_document(blocks: Sequence[Block]) -> list[Chunk]:
    chunks = [
        chunk
        for heading, section in _sections(without_contents(blocks))
        for part in split_procedures(_with_sentences_whole(section))
        for chunk in _passages(part, heading, procedure_text(heading.rpartition(HEADING_SEPARATOR)[2], part))
    ]
    return [replace(chunks[0], dated=blocks[0].dated), *chunks[1:]] if chunks else []


def _with_sentences_whole(blocks: Sequence[Block]) -> list[Block]:
    """Gives the end of a sentence that a page break cuts to the page where it starts."""
    joined: list[Block] = []
    for block in blocks:
        at = next((at for at in reversed(range(len(joined))) if joined[at].kind != "note"), None)
        if at is not None and _runs_on(joined[at], block):
            end = next(split_sentences(block.text))[1]
            joined[at] = replace(joined[at], text=f"{joined[at].text} {block.text[:end]}")
            block = replace(block, text=block.text[end:].strip())
        joined += [block] if block.text else []
    return joined


def _runs_on(before: Block, block: Block) -> bool:
    if before.page == block.page or block.kind != "paragraph" or before.kind == "row" or not block.text.strip():
        return False
    tail = before.text[-200:].rpartition("\n")[2]
    if block.text[0].islower():
        return not _FINISHED.search(tail)
    # Before a capital, only a comma or a word that cannot end a sentence shows that it goes on.
    last = _LEFT_HANGING.search(tail)
    return bool(last and (not last[1] or not block.text[0].isupper() or _is_a_link_word(last[1])))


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


def _is_a_link_word(word: str) -> bool:
    return is_stop_word(fold(word), "fr") or is_stop_word(word, "en")


class _Piece(NamedTuple):
    """A sentence or a row on its way into a passage."""

    text: str
    separator: str
    block: Block
    is_first: bool
    needs: tuple[str, ...]
    """What a passage must say before it: a question or an introduction, then a table's header."""


def _passages(blocks: Sequence[Block], heading: str, procedure: str) -> Iterator[Chunk]:
    chunk = Chunk(heading, blocks[0].page, procedure, ocr=blocks[0].ocr)
    said: dict[str, int] = {}
    pieces, has_rows, is_finished = list(_pieces(blocks)), False, True
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        block, size = piece.block, len(piece.text)
        led = following if following and piece.text in following.needs and piece.text not in piece.needs else None
        # A list or a table is one thought, like a paragraph and its footnote, or a question and its answer.
        goes_on = not piece.is_first or block.kind == "note" or any(need in said for need in piece.needs)
        limit = LONGEST_PASSAGE - size if goes_on else PASSAGE_CHARACTERS
        if led:  # it must not be the last words of a passage, nor come under another table
            ahead = len(led.text) + len(led.block.header)
            limit = 0 if has_rows and led.block.kind == "row" else min(limit, LONGEST_PASSAGE - size - ahead)
        if not (piece.is_first or is_finished):
            limit = LONGEST_PASSAGE
        is_elsewhere = (chunk.page, chunk.ocr) != (block.page, block.ocr)
        if chunk.text and (is_elsewhere or (len(chunk.text) > limit and set(chunk.sentences) - set(piece.needs))):
            yield chunk
            chunk, said, has_rows = Chunk(heading, block.page, procedure, ocr=block.ocr), {}, False
        lead = None
        for need in piece.needs:
            if need not in said:
                said[need] = chunk.append(need, "\n", lead)
            lead = said[need]
        position = chunk.append(piece.text, piece.separator, lead)
        said |= {piece.text: position} if led else {}
        has_rows = has_rows or block.kind == "row"
        is_finished = bool(_FINISHED.search(piece.text) or (following and "\n" in following.separator))
    if chunk.text:
        yield chunk


def _pieces(blocks: Sequence[Block]) -> Iterator[_Piece]:
    question, asked_at, introduction = "", 0, ""
    for at, (block, following) in enumerate(zip(blocks, [*blocks[1:], None], strict=True)):
        header = shorten(block.header, 400) if block.kind == "row" else ""
        if at and block.page != blocks[at - 1].page and not _FINISHED.search(introduction):
            introduction = ""  # it may be the page's header
        is_listed, position, text = block.kind in ("row", "item"), 0, ""
        for start, end in _spans(block):
            text, separator = block.text[start:end], block.text[position:start] if start else "\n"
            asks = text.endswith("?") and block.kind != "row" and "\n" in separator and len(text) <= _LONGEST_LEAD
            question = "" if asks or at - asked_at > _ANSWER_BLOCKS else question
            needs = (question, introduction if is_listed else "", header)
            yield _Piece(text, separator, block, not start, tuple(dict.fromkeys(filter(None, needs))))
            question, asked_at, position = (text, at, end) if asks else (question, asked_at, end)
        if block.kind == "paragraph":
            is_before_a_table = following is not None and following.kind == "row"
            is_a_line = len(text) <= _LONGEST_LEAD and CELL_BREAK not in text
            introduces = is_a_line and (is_before_a_table or text == block.text)
            introduction = text if introduces or text.endswith(":") else ""
        elif following and (following.kind, following.header) != (block.kind, block.header):
            is_announced = block.kind == "item" and following.kind == "row" and len(text) <= _LONGEST_LEAD
            introduction = text if is_announced else introduction if "note" in (block.kind, following.kind) else ""


def _spans(block: Block) -> Iterator[tuple[int, int]]:
    if block.kind == "row" and len(block.text) <= LONGEST_PASSAGE:
        return iter([(0, len(block.text))])
    return split_sentences(block.text)
