"""EPUB: web pages, in the order of the book's spine."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from aiguillage.documents.readers.archives import checked_archive, parse_xml
from aiguillage.documents.readers.blocks import Block
from aiguillage.documents.readers.html import fragment_blocks
from aiguillage.errors import DocumentError
from aiguillage.system.files import decode_text


def read_epub(data: bytes) -> Iterator[Block]:
    archive = checked_archive(data)
    listing = parse_xml(archive.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
    package = parse_xml(archive.read(listing))
    paths = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(listing), unquote(item.get("href"))))
        for item in package.iter("{*}item")
    }
    chapters = [paths[entry.get("idref")] for entry in package.iter("{*}itemref")]
    locks = "META-INF/encryption.xml"
    if locks in archive.namelist() and any(path.encode() in archive.read(locks) for path in chapters):
        raise DocumentError("It is encrypted by its seller (DRM). Add a copy that is not protected.")
    styles = "".join(decode_text(archive.read(name)) for name in archive.namelist() if name.endswith(".css"))
    yield Block("heading", package.findtext(".//{*}title") or "", level=0)
    for path in chapters:
        yield from fragment_blocks(decode_text(archive.read(path)), styles)
