"""Web pages, without their menus, banners and footers."""

import re
from collections.abc import Iterator
from typing import Any

import lxml.html

from aiguillage.documents.readers.blocks import Block, table_blocks, text_block
from aiguillage.documents.readers.text import decode_document, parse_markdown
from aiguillage.errors import DocumentError
from aiguillage.language.text import word_set

_NEVER_CONTENT = (
    "//script|//style|//noscript|//template|//svg|//iframe|//select|//nav|//dialog|//comment()"
    "|//*[self::header or self::footer or self::aside]"
    "[not(ancestor::article or ancestor::main or ancestor::section or .//h1)]"
    "|//*[@role='navigation' or @role='contentinfo' or @role='search' or @role='dialog' or @role='menu']"
    "|//button[not(ancestor::h2 or ancestor::h3 or ancestor::h4 or @aria-expanded)]"
)
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|breadcrumbs?|sidebar|footer|cookies?|consent|share|skiplinks?)(?![a-z])",
    re.IGNORECASE,
)
_INLINE = word_set("a abbr b bdi br cite code em font i img kbd label mark q s small span strong sub sup time u wbr")
# A page with this many links left and no <main> is a site's page whose furniture is not marked up.
_MANY_LINKS = 40


def parse_html(text: str) -> Any:
    return lxml.html.document_fromstring(text.encode(), parser=lxml.html.HTMLParser(encoding="utf-8", huge_tree=True))


def read_html(data: bytes) -> list[Block]:
    """Markup comes first: trafilatura guesses well on cluttered pages, but flattens short ones, menus included."""
    text = decode_document(data)
    if not text.strip():
        return []
    page = parse_html(text)
    title = " ".join((page.findtext(".//title") or "").split())
    _drop(page.xpath(_NEVER_CONTENT))
    landmarks = page.xpath("//main|//*[@role='main']")
    content = landmarks[0] if landmarks else next(page.iter("body"), page)
    whole = len(_text(content))
    named = (part for part in content.xpath(".//*[@class or @id]") if _is_furniture(part, whole))
    _drop([*named, *(part for part in content.xpath(".//ul|.//div|.//p|.//td") if _is_only_links(part))])
    blocks = list(_blocks(content))
    if not landmarks and len(content.xpath(".//a[@href]")) > _MANY_LINKS:
        import trafilatura

        main_text = trafilatura.extract(page, output_format="markdown", favor_recall=True, include_comments=False)
        if main_text and len(main_text) > len(_text(content)) / 2:
            blocks = parse_markdown(main_text)
    if not blocks:
        raise DocumentError("It is empty but for menus or scripts. If scripts draw its text, print it to PDF.")
    has_title = any(block.kind == "heading" and block.level == 1 for block in blocks)
    return blocks if has_title or not title else [Block("heading", title, level=0), *blocks]


def _drop(elements: list[Any]) -> None:
    for element in elements:
        if element.getparent() is not None:
            element.drop_tree()


def _is_furniture(element: Any, page_length: int) -> bool:
    """Its name says so, and it has links or buttons: a restaurant's "menu" and a "with-sidebar" layout are content."""
    names = f"{element.get('class', '')} {element.get('id', '')}"
    if not _FURNITURE_NAME.search(names) or element.xpath(".//h1"):
        return False
    length = len(_text(element))
    is_notice = re.search("cookie|consent|footer", names, re.IGNORECASE) and length < 0.7 * page_length
    return bool(is_notice) or 3 * sum(len(_text(link)) for link in element.iter("a")) > length


def _is_only_links(element: Any) -> bool:
    links = element.xpath(".//a[@href][not(starts-with(@href, 'mailto:') or starts-with(@href, 'tel:'))]")
    if len(links) < 2 or element.xpath(".//h1"):
        return False
    return sum(len(re.sub(r"\W", "", _text(link))) for link in links) > 0.9 * len(re.sub(r"\W", "", _text(element)))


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
        start = element.get("start", "")
        items = filter(None, map(_text, element.xpath("*")))
        for number, item in enumerate(items, int(start) if start.isdecimal() else 1):
            yield Block("item", f"{number}. {item}" if element.tag == "ol" else f"- {item}")
    elif element.tag == "table" and not element.xpath(".//table|.//h1|.//h2|.//ol"):
        yield from (text_block(_text(caption)) for caption in element.xpath("caption"))
        yield from table_blocks(map(_text, row.xpath("th|td")) for row in element.iter("tr"))
    elif element.tag == "pre":
        yield Block("paragraph", element.text_content().strip())
    elif element.tag != "head":
        yield from _blocks(element)


def _loose_blocks(parts: list[str]) -> Iterator[Block]:
    return (text_block(line) for line in _tidy("".join(parts)).split("\n") if line)


def _text(element: Any) -> str:
    return _tidy(_raw_text(element))


def _raw_text(element: Any) -> str:
    """With a NUL wherever the page breaks the line: line breaks in the source are only spaces."""
    if not isinstance(element.tag, str):
        return ""
    edge = "" if element.tag in _INLINE and element.tag != "br" else "\0"
    return edge + (element.text or "") + "".join(_raw_text(child) + (child.tail or "") for child in element) + edge


def _tidy(raw: str) -> str:
    lines = (re.sub(r"[ \t\r\n]+", " ", line).strip() for line in raw.split("\0"))
    return "\n".join(filter(None, lines))
