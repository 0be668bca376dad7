"""Reading a file of any supported format into blocks. Each format's library loads on first use."""

from importlib import import_module
from pathlib import PurePath

from aiguillage.documents.limits import check_file_size, check_text_size
from aiguillage.documents.readers.blocks import Block
from aiguillage.errors import DocumentError

_READERS = {
    ending: reader
    for reader, endings in {
        "pdf.read_pdf": ".pdf",
        "word.read_docx": ".docx",
        "slides.read_pptx": ".pptx",
        "open_document.read_odt": ".odt",
        "html.read_html": ".html .htm .xhtml",
        "mail.read_eml": ".eml",
        "text.read_markdown": ".md .markdown",
        "text.read_plain_text": ".txt .text .rst .log",
        "sheets.read_sheets": ".xlsx .xlsm .xls .ods .csv .tsv",
    }.items()
    for ending in endings.split()
}
SUPPORTED_ENDINGS = tuple(_READERS)
_SAVE_AS = {".doc": "DOCX", ".rtf": "DOCX", ".pages": "DOCX", ".ppt": "PPTX", ".odp": "PPTX", ".key": "PPTX"}
_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".webp", ".heic", ".bmp")


def check_readable(name: str, size: int) -> None:
    """The refusals that need no look inside the file."""
    ending = _ending(name)
    if ending in _IMAGES:
        raise DocumentError("It is an image, an unsupported format. Run OCR on it and add the resulting PDF or text.")
    if ending not in _READERS:
        cure = f"Save it as {_SAVE_AS[ending]} or PDF." if ending in _SAVE_AS else f"Use {', '.join(_READERS)}."
        raise DocumentError(f"'{ending}' is an unsupported format. {cure}")
    if not size:
        raise DocumentError("It is empty. Save it again with its content, or remove it.")
    check_file_size(size)


def read_document(name: str, data: bytes) -> list[Block]:
    """A document's blocks, of which there is at least one, or a DocumentError that says why there is none."""
    check_readable(name, len(data))
    reader = _READERS[".pdf" if data.startswith(b"%PDF-") else _ending(name)]
    module, function = reader.split(".")
    read = getattr(import_module(f"{__name__}.{module}"), function)
    try:
        blocks = [block for block in read(data) if block.text.strip() or block.kind == "heading"]
    except DocumentError:
        raise
    except Exception as error:  # on a damaged file, parsers raise anything from KeyError to RecursionError
        cause = str(error).strip().partition("\n")[0][:120] or type(error).__name__
        raise DocumentError(
            f"It is corrupt, or not really a {_ending(name)} file ({cause}). Open it and save it again."
        ) from error
    if not any(character.isalnum() for block in blocks for character in block.text):
        raise DocumentError("It is empty: it holds no text. If its text is in pictures, run OCR on it first.")
    check_text_size(sum(len(block.text) for block in blocks))
    return blocks


def _ending(name: str) -> str:
    return PurePath(name).suffix.lower() or ".txt"
