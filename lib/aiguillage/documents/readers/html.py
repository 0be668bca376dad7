"""Web pages, without their menus, banners and footers."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import lxml.html
from lxml import etree

from aiguillage.documents.readers.blocks import Block, counter, list_item, text_block
from aiguillage.documents.readers.grid import Cell, table_blocks
from aiguillage.documents.readers.html_styles import show_as_drawn
from aiguillage.documents.readers.text import decode_document, parse_markdown
from aiguillage.errors import DocumentError
from aiguillage.language.text import word_set

_NEVER_TEXT = (
    "//script|//style|//noscript|//template|//svg|//iframe|//nav|//dialog|//comment()|//processing-instruction()"
)
_NEVER_CONTENT = (
    "//*[self::header or self::footer or self::aside]"
    "[not(ancestor::article or ancestor::main or ancestor::section or .//h1)]"
    "|//*[@role='navigation' or @role='contentinfo' or @role='search' or @role='dialog' or @role='menu']"
    "|//button[not(ancestor::h2 or ancestor::h3 or ancestor::h4 or @aria-expanded)]"
)
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|breadcrumbs?|sidebar|footer|cookies?|consent|share|skiplinks?)(?![a-z])",
    re.IGNORECASE,
)
_ONLY_LOOKS = word_set(
    """abbr b bdi big cite code data del em font i img input ins kbd label mark math nobr q s select small span strike
    strong sub sup time tt u var wbr"""
)
_INLINE = ("a", "br")
_DEEPEST = 100
_WIDEST_SPAN = 1000
# A page with this many links left and no <main> is a site's page whose furniture is not marked up.
_MANY_LINKS = 40


def parse_html(text: str) -> Any:
    return lxml.html.document_fromstring(text.encode(), parser=lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))


def fragment_blocks(text: str, styles: str = "") -> list[Block]:
    """Of a message or a chapter, which has no site around it."""
    return list(_blocks(_flattened(_drawn_page(text, styles)))) if text.strip() else []


def read_html(data: bytes) -> list[Block]:
    """Markup comes first: trafilatura guesses well on cluttered pages, but flattens short ones, menus included."""
    text = decode_document(data)
    if not text.strip():
        return []
    page = _drawn_page(text)
    title = " ".join((page.findtext(".//title") or "").split())
    _drop(page.xpath(_NEVER_CONTENT))
    landmarks = page.xpath("//main|//*[@role='main']")
    content = landmarks[0] if landmarks else next(page.iter("body"), page)
    whole = _length(content)
    named = (part for part in content.xpath(".//*[@class or @id]") if _is_furniture(part, whole))
    _drop([*named, *(part for part in content.xpath(".//ul|.//div|.//p|.//td") if _is_only_links(part))])
    blocks = list(_blocks(_flattened(content)))
    if not landmarks and len(content.xpath(".//a[@href]")) > _MANY_LINKS:
        import trafilatura

        main_text = trafilatura.extract(page, output_format="markdown", favor_recall=True, include_comments=False)
        if main_text and len(main_text) > _length(content) / 2:
            blocks = parse_markdown(main_text)
    if not blocks:
        raise DocumentError("It is empty but for menus or scripts. If scripts draw its text, print it to PDF.")
    has_title = any(block.kind == "heading" and block.level == 1 for block in blocks)
    return blocks if has_title or not title else [Block("heading", title, level=0), *blocks]


def _drawn_page(text: str, styles: str = "") -> Any:
    # Old editors leave these unclosed by the thousand, and the parser gives up at a depth of 2,048.
    if text.lower().count("<font") > 500:
        text = re.sub(r"(?i)</?font\b(?![^>]*(?:style|class)=)[^>]*>", "", text)
    # XHTML closes empty elements in a way that HTML takes for an opening.
    page = parse_html(re.sub(r"<(title|script|a|span)((?:\s[^<>]*[\"'\s])?\s?)/>", r"<\1\2></\1>", text) + "<p>")
    if any("depth" in error.message for error in page.getroottree().parser.error_log):
        raise DocumentError("Its tags are nested more than 2,000 deep. Open it in a browser and print it to PDF.")
    show_as_drawn(page, styles)
    _drop(page.xpath(_NEVER_TEXT))
    return page


def _flattened(content: Any) -> Any:
    """Without the tags that only style, and without the depth that unclosed ones give."""
    etree.strip_tags(content, *_ONLY_LOOKS)
    depth = 0
    for event, element in etree.iterwalk(content, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if event == "start" and depth > _DEEPEST and element.tag not in ("table", "tr", "td", "th", "br"):
            element.tag, element.text, element.tail = (
                "deep",
                f"\u2028{element.text or ''}",
                f"\u2028{element.tail or ''}",
            )
    etree.strip_tags(content, "deep")
    return content


def _drop(elements: list[Any]) -> None:
    for element in elements:
        if element.getparent() is not None:
            element.drop_tree()


def _is_furniture(element: Any, page_length: int) -> bool:
    """Its name says so, and it has links or buttons: a restaurant's "menu" and a "with-sidebar" layout are content."""
    names = f"{element.get('class', '')} {element.get('id', '')}"
    if not _FURNITURE_NAME.search(names) or element.xpath(".//h1"):
        return False
    length = _length(element)
    is_notice = re.search("cookie|consent|footer", names, re.IGNORECASE) and length < 0.7 * page_length
    return bool(is_notice) or 3 * sum(_length(link) for link in element.iter("a")) > length


def _is_only_links(element: Any) -> bool:
    links = element.xpath(".//a[@href][not(starts-with(@href, 'mailto:') or starts-with(@href, 'tel:'))]")
    if len(links) < 2 or element.xpath(".//h1"):
        return False
    return sum(len(re.sub(r"\W", "", link.text_content())) for link in links) > 0.9 * len(
        re.sub(r"\W", "", element.text_content())
    )


def _blocks(parent: Any) -> Iterator[Block]:
    loose = [parent.text or ""]
    for element in parent:
        if isinstance(element.tag, str) and element.tag in _INLINE and not element.xpath(".//p|.//div|.//li|.//tr"):
            loose.append(_raw_text(element))
        elif isinstance(element.tag, str):
            yield from _loose_blocks(loose)
            yield from _element_blocks(element)
            loose = []
        loose.append(element.tail or "")
    yield from _loose_blocks(loose)


def _element_blocks(element: Any) -> Iterator[Block]:
    if re.fullmatch("h[1-6]|summary", element.tag):
        if text := " ".join(_text(element).split()).rstrip("¶"):
            yield Block("heading", text, level=7 if element.tag == "summary" else int(element.tag[1]))
    elif element.tag in ("ul", "ol") and element.xpath("li") and not element.xpath(".//h2|.//h3|.//h4"):
        yield from _items(element)
    elif (
        element.tag == "table"
        and not element.xpath(".//table|.//h1|.//h2|.//ol")
        and len(element.xpath(".//td|.//th")) > 1
    ):
        yield from (text_block(_text(caption)) for caption in element.xpath("caption"))
        yield from table_blocks(_rows(element))
    elif element.tag == "pre":
        yield Block("paragraph", element.text_content().strip())
    elif element.tag != "head":
        yield from _blocks(element)


def _items(listing: Any) -> Iterator[Block]:
    style = listing.get("type") if listing.get("type") in tuple("aAiI") else "1"
    number = _number(listing, "start", 1) - 1
    for item in listing.iterchildren(etree.Element):
        blocks = list(_blocks(item) if item.tag == "li" else _element_blocks(item))
        if item.tag == "li":
            number = _number(item, "value", number + 1)
            own = list(takewhile(lambda block: block.kind in ("paragraph", "heading"), blocks)) or blocks[:1]
            if own and own[0].kind != "row":
                marker = f"{counter(number, style)}." if listing.tag == "ol" else "-"
                blocks[: len(own)] = [list_item(marker, "\n".join(block.text for block in own))]
        yield from blocks


def _rows(table: Any) -> list[list[Cell]]:
    lines = sorted(table.iter("tr"), key=lambda line: line.getparent().tag == "tfoot")
    places: list[dict[int, Cell]] = [{} for _ in lines]
    for top, line in enumerate(lines):
        left = 0
        for element in line.xpath("th|td"):
            while left in places[top]:
                left += 1
            cell, width = Cell(_text(element)), min(max(1, _number(element, "colspan", 1)), _WIDEST_SPAN)
            for row in places[top : top + (_number(element, "rowspan", 1) or len(lines))]:
                row.update(dict.fromkeys(range(left, left + width), cell))
    return [[row.get(column) or Cell() for column in range(max(row, default=0) + 1)] for row in places]


def _number(element: Any, attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() else default


def _loose_blocks(parts: list[str]) -> Iterator[Block]:
    return (text_block(line) for line in _tidy("".join(parts)).split("\n") if line)


def _text(element: Any) -> str:
    return _tidy(_raw_text(element))


def _length(element: Any) -> int:
    return len("".join(element.text_content().split()))


def _raw_text(element: Any) -> str:
    """With a NUL wherever the page breaks the line: line breaks in the source are only spaces."""
    if not isinstance(element.tag, str):
        return ""
    edge = "" if element.tag in _INLINE and element.tag != "br" else "\0"
    return edge + (element.text or "") + "".join(_raw_text(child) + (child.tail or "") for child in element) + edge


def _tidy(raw: str) -> str:
    lines = (re.sub(r"[ \t\r\n]+", " ", line).strip() for line in re.split("[\0\u2028]", raw))
    return "\n".join(filter(None, lines))
