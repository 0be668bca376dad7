"""Markdown files, with the tables that they hold as HTML."""

import re

from aiguillage.documents.readers.blocks import Block
from aiguillage.documents.readers.html import fragment_blocks
from aiguillage.documents.readers.text import decode_document, front_matter, parse_markdown

# A fence or a comment is matched so that a table inside it is passed over.
_FENCE_OR_TAG = re.compile(r"(?msi)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<!--.{0,3000}?-->|`[^`\n]+`|<(/?)table\b[^<>]*>")


def read_markdown(data: bytes) -> list[Block]:
    blocks, text = front_matter(decode_document(data))
    done = start = depth = 0
    for tag in _FENCE_OR_TAG.finditer(text):
        if tag[2] == "":
            start, depth = start if depth else tag.start(), depth + 1
        elif tag[2] and depth and not (depth := depth - 1):
            blocks += parse_markdown(text[done:start]) + fragment_blocks(text[start : tag.end()])
            done = tag.end()
    return blocks + parse_markdown(text[done:])
