"""A table of contents names every subject and says nothing of any, so it is left out of the passages."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from aiguillage.documents.readers.blocks import Block
from aiguillage.language.terms import words_of

_TITLE = re.compile(r"(?i)\W*(?:(?:table of )?contents|sommaire|table des mati[eè]res)\W*")
_LINK = re.compile(r"\]\(#[^)\s]*\)")
_LEADER = re.compile(r"(?:[.…·_] ?){4}\s*(\d{1,4})(?:\s+|$)")
_FEWEST_ENTRIES = 3


def without_contents(blocks: Sequence[Block]) -> list[Block]:
    """Drops each run of lines that repeat later ones, under a title such as "Contents" or with links or page numbers.

    A price list has dots too, but its lines do not come again, and its figures do not keep rising.
    """
    if not any(_TITLE.fullmatch(one.text) or _LINK.search(one.text) or _LEADER.search(one.text) for one in blocks):
        return list(blocks)
    last_seen = {_words(block.text): at for at, block in enumerate(blocks) if block.kind != "row"}

    def is_listing(at: int) -> bool:
        entries = _entries(blocks[at].text)
        return 2 * sum(last_seen.get(_words(entry), 0) > at for entry in entries if _words(entry)) > len(entries)

    kept: list[Block] = []
    for listing, positions in groupby(range(len(blocks)), is_listing):
        run = [blocks[at] for at in positions]
        text, titled = "\n".join(block.text for block in run), bool(kept and _TITLE.fullmatch(kept[-1].text))
        pages = [int(page) for page in _LEADER.findall(text)]
        pointers = len(_LINK.findall(text)) + (len(pages) if pages == sorted(pages) else 0)
        if not listing or (len(_entries(text)) if titled else pointers) < _FEWEST_ENTRIES:
            kept += run
        elif titled:
            kept[-1] = replace(kept[-1], text="") if kept[-1].kind == "heading" else Block("heading", "", level=9)
    return kept


def _entries(text: str) -> list[str]:
    return [line for line in _LEADER.sub("\n", _LINK.sub("", text)).split("\n") if line.strip()]


def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word in words_of(text[:200]) if word.isalpha())
