"""Plain text, and Markdown's syntax."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import yaml

from aiguillage.documents.limits import check_text_size
from aiguillage.documents.readers.blocks import LIST_MARKER, Block, text_block, unwrap
from aiguillage.documents.readers.grid import cells_of, table_blocks
from aiguillage.documents.readers.marks import STRUCK, lowered, note_mark, raised
from aiguillage.errors import DocumentError
from aiguillage.system.files import decode_text

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=])(.{0,5000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
_TITLE_OR_DATE = re.compile(r"(?mi)^(title|titre|date) ?[:=][ \t]*(.*(?:\n[ \t]+.+)*)")
_ENCODED = re.compile(
    r"(?:^\[[^\]\n]{1,100}\]: *<?|<img\b[^<>]{0,300}?)?data:[\w/+.-]+;base64,"
    r"[\w+/=]+(?:\n[\w+/=]{40,})*(?:[^<>\n)]{0,300}>)?"
    r"|(?:^[A-Za-z\d+/]{60,}={0,2}\n){3,}(?:[A-Za-z\d+/]*=+$)?|(?<![\w+/])[A-Za-z\d+/]{400,}=*",
    re.MULTILINE,
)
_DECORATION = re.compile(r"(?<!\w)\*\*(?=\S)([^*\n]{1,300})\*\*|!\[([^\]\n]{0,300})\]\([^)\s]*\)")
_MARKS: list[tuple[re.Pattern[str], str]] = [
    (re.compile(r"<!--.{0,3000}?-->", re.DOTALL), STRUCK),
    (re.compile(r"(?<!~)~~(?=[^\s~])[^~]{1,2000}~~|<(del|s|strike)>.{0,2000}?</\1>", re.DOTALL), STRUCK),
    (re.compile(r"<sup>([^<]{1,50})</sup>"), raised(r"\1")),
    (re.compile(r"<sub>([^<]{1,50})</sub>"), lowered(r"\1")),
    (re.compile(r" ?\[\^([\w-]{1,30})\]:?"), " " + note_mark(r"\1")),
    (re.compile(r"<br ?/?>"), "\n"),
]
_LITTER = re.compile(r"[\0\x1a\ufeff]|\x1b\[[\d;]*m")
# French keyboards slip a no-break space after "#" or "1.", where Markdown wants a plain one.
_HARD_SPACE_AFTER_MARKER = re.compile(r"^([ \t]*(?:#{1,6}|[-*+]|\d{1,2}[.)]))[\xa0\u202f]", re.MULTILINE)
_LOOKS_LIKE_TITLE = re.compile(r"[A-ZÀ-Þ\d][^\n:=|\t]{1,70}(?<![.,;!…])")


def read_plain_text(data: bytes) -> list[Block]:
    """Plain text is read as Markdown, except that a short line standing alone is a heading."""
    opening, text = front_matter(decode_document(data))
    blocks = parse_markdown(text)
    if any(block.kind == "heading" for block in blocks):
        return opening + blocks
    return opening + [
        replace(block, kind="heading", level=2 if position else 1)
        if block.kind == "paragraph" and _LOOKS_LIKE_TITLE.fullmatch(block.text)
        else block
        for position, block in enumerate(blocks)
    ]


def decode_document(data: bytes) -> str:
    text = decode_text(data).rstrip("\0")
    check_text_size(len(text))
    head = text[:4000]
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", head)) > max(2, len(head) // 100):
        raise DocumentError("It holds binary data, not text. Give it the ending of its real format.")
    return _LITTER.sub("", text)


def front_matter(text: str) -> tuple[list[Block], str]:
    """Gives a heading with the title and the date of a text's front matter, if it has one, and the rest of the text."""
    found = _FRONT_MATTER.match(text)
    if not found or not text[found.end() :].strip():
        return [], text
    said = {name.lower(): _scalar(value) for name, value in _TITLE_OR_DATE.findall(found[2])}
    title = said.get("title") or said.get("titre", "")
    return [Block("heading", title, level=0, dated=said.get("date", ""))], text[found.end() :]


def _scalar(written: str) -> str:
    """Reads one value by itself, since front matter that is typed by hand is often not valid as a whole."""
    try:
        value = yaml.load(written, yaml.BaseLoader)
    except yaml.YAMLError:
        value = None
    return " ".join((value if isinstance(value, str) else written).split())


def parse_markdown(text: str) -> list[Block]:
    from markdown_it import MarkdownIt

    text = _HARD_SPACE_AFTER_MARKER.sub(r"\1 ", _ENCODED.sub("", text))
    lines = text.split("\n")
    # Only the block structure is wanted. Indented text is seldom code in people's notes.
    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "code", "html_block", "reference"])
    tokens = parser.parse(text)
    starts = [
        (token, tokens[position + 1].content if token.type == "heading_open" else "", token.map[0])
        for position, token in enumerate(tokens)
        if token.map and token.level == (token.type == "list_item_open") and not token.type.endswith("list_open")
    ]
    blocks: list[Block] = []
    for (token, title, start), end in zip(starts, [start for *_, start in starts[1:]] + [len(lines)], strict=False):
        own = lines[start:end]
        verbatim = "\n".join(own) + "\n"
        if token.type == "heading_open":
            blocks.append(Block("heading", _plain(title), level=int(token.tag[1]), verbatim=verbatim))
        elif token.type == "table_open":
            blocks += table_blocks(cells_of(_cells(line) for line in own[:1] + own[2:]))
        elif token.type == "fence":
            blocks.append(Block("paragraph", token.content.strip(), verbatim=verbatim))
        elif token.type == "list_item_open":
            blocks.append(Block("item", _plain(unwrap(own)), verbatim=verbatim))
        elif token.type != "hr":
            blocks += _paragraphs(own)
    return blocks


def _paragraphs(lines: list[str]) -> Iterator[Block]:
    """One paragraph, cut where a line starts with a marker that Markdown does not know: "Étape 2", "•", "3/"."""
    cuts = [number for number, line in enumerate(lines) if not number or LIST_MARKER.match(line)]
    for start, end in pairwise([*cuts, len(lines)]):
        text = _plain(unwrap(line.lstrip("> ") for line in lines[start:end]))
        yield replace(text_block(text), verbatim="\n".join(lines[start:end]) + "\n")


def _cells(line: str) -> list[str]:
    return [_plain(cell) for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))]


def _plain(text: str) -> str:
    for pattern, written in _MARKS:
        text = pattern.sub(written, text)
    return _DECORATION.sub(lambda match: match[1] or match[2] or "", text).strip()
