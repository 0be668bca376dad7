"""Reading a file of any supported format into blocks. Each format's library loads on first use."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath

from aiguillage.documents.limits import check_file_size, check_text_size
from aiguillage.documents.readers.blocks import Block, MayRecognise
from aiguillage.documents.readers.marks import opening_mark, settled
from aiguillage.errors import AiguillageError, DocumentError
from aiguillage.messages import msg

_READERS = {
    ending: reader
    for reader, endings in {
        "pdf.read_pdf": ".pdf",
        "word.read_docx": ".docx",
        "slides.read_pptx": ".pptx",
        "open_document.read_odt": ".odt",
        "html.read_html": ".html .htm .xhtml",
        "rich_text.read_rtf": ".rtf",
        "ebook.read_epub": ".epub",
        "mail.read_mail": ".eml .msg",
        "pictures.read_picture": ".png .jpg .jpeg .tif .tiff .webp .bmp .gif",
        "markdown.read_markdown": ".md .markdown",
        "text.read_plain_text": ".txt .text .rst .log",
        "sheets.read_sheets": ".xlsx .xlsm .xls .ods .csv .tsv",
    }.items()
    for ending in endings.split()
}
SUPPORTED_ENDINGS = tuple(_READERS)
_SAVE_AS = {".doc": "DOCX", ".pages": "DOCX", ".ppt": "PPTX", ".odp": "PPTX", ".key": "PPTX"}
_SAVE_AS |= {".heic": "JPEG", ".heif": "JPEG"}
# What a file starts with is surer than its name: many a ".docx" is RTF.
_SIGNATURES = {b"%PDF-": ".pdf", b"{\\rtf": ".rtf"}
_WITH_OCR = ("pdf", "pictures")
_UNSEEN = re.compile("[\xad\u200b\u2060\ufeff]")


def check_readable(name: str, size: int) -> None:
    """The refusals that need no look inside the file."""
    ending = _ending(name)
    if ending not in _READERS:
        cure = (
            msg("Save it as {save_as} or PDF.", save_as=_SAVE_AS[ending])
            if ending in _SAVE_AS
            else f"Use {', '.join(_READERS)}."
        )
        raise DocumentError("'{ending}' is an unsupported format. {cure}", ending=ending, cure=cure)
    if not size:
        raise DocumentError("It is empty. Save it again with its content, or remove it.")
    check_file_size(size)


def read_document(name: str, data: bytes, may_recognise: MayRecognise = lambda done, total: True) -> list[Block]:
    """A document's blocks, of which there is at least one, or a DocumentError that says why there is none."""
    check_readable(name, len(data))
    ending = next((ending for start, ending in _SIGNATURES.items() if data.startswith(start)), _ending(name))
    module, function = _READERS[ending].split(".")
    read = getattr(import_module(f"{__name__}.{module}"), function)
    with _naming_damage(name):
        found = list(read(data, may_recognise) if module in _WITH_OCR else read(data))
    notes = {opening_mark(block.text) for block in found} - {""}
    blocks = [one for block in found if (one := _settled(block, notes)).text.strip() or one.kind == "heading"]
    if not any(character.isalnum() for block in blocks for character in block.text):
        if module in _WITH_OCR:
            raise DocumentError("It is empty: no text was found, even by OCR. If it is a scan, make a sharper one.")
        raise DocumentError("It is empty: it holds no text. If its text is in pictures, save it as PDF.")
    check_text_size(sum(len(block.text) for block in blocks))
    return blocks


def attached_files(name: str, data: bytes) -> dict[str, bytes]:
    """By their names, the documents that come with this one."""
    if not has_attachments(name):
        return {}
    from aiguillage.documents.readers.mail import attachments

    with _naming_damage(name):
        return attachments(data)


def has_attachments(name: str) -> bool:
    return _ending(name) in (".eml", ".msg")


@contextmanager
def _naming_damage(name: str) -> Iterator[None]:
    try:
        yield
    except AiguillageError:
        raise
    except Exception as error:  # on a damaged file, parsers raise anything from KeyError to RecursionError
        cause = str(error).strip().partition("\n")[0][:120] or type(error).__name__
        raise DocumentError(
            "It is corrupt, or not really a {ending} file ({cause}). Open it and save it again.",
            ending=_ending(name),
            cause=cause,
        ) from error


def _settled(block: Block, notes: set[str]) -> Block:
    text, header = (_UNSEEN.sub("", settled(part, notes)) for part in (block.text, block.header))
    return block if (text, header) == (block.text, block.header) else replace(block, text=text, header=header)


def _ending(name: str) -> str:
    path = PurePath(name.lower())
    return ".eml" if path.name.endswith("winmail.dat") else path.suffix or ".txt"
