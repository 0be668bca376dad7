"""One file, and what is attached to it, as records and passages for the index."""

import errno
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from aiguillage.documents.chunking import Chunk, chunk_document
from aiguillage.documents.index import FileRecord
from aiguillage.documents.linked import OnDisk
from aiguillage.documents.originals import digest_of
from aiguillage.documents.readers import attached_files, check_readable, read_document
from aiguillage.documents.readers.blocks import MayRecognise
from aiguillage.errors import DocumentError
from aiguillage.messages import msg
from aiguillage.system.files import read_text

Read = tuple[FileRecord, list[Chunk] | None]
"""None in place of the passages: those of the index still hold."""
_DEEPEST_ATTACHMENT = 5


def origin_file(path: Path) -> Path:
    """The hidden file, beside a fetched page, that holds its address."""
    return path.with_name(f".{path.name[:200]}.url")


def read_file(source: str, file: OnDisk, before: FileRecord | None, ocr: MayRecognise | None = None) -> list[Read]:
    """The file first. With no `ocr`, its pictured pages are left pending."""
    record, path = FileRecord(source, file.signature), Path(file.path)
    try:
        status = path.stat()
        check_readable(source, status.st_size)
        data = path.read_bytes()
        record = replace(
            record,
            digest=digest_of(data),
            date=date.fromtimestamp(max(0, status.st_mtime)).isoformat(),
            url=read_text(origin_file(path)).strip() if origin_file(path).is_file() else "",
        )
    except OSError as error:
        is_astray = error.errno in (errno.ELOOP, errno.ENOENT)
        problem = (
            msg("It is a link that leads to no file. Point it at one, or remove it.")
            if is_astray and not file.linked
            else msg("It cannot be opened: {strerror}. Check its permissions.", strerror=error.strerror)
        )
        # A share fails now and then. With no signature, the file is tried again at the next scan.
        if file.linked and before and before.digest:
            return [(replace(before, signature="", problem=problem), None)]
        return [(replace(record, problem=problem), [])]
    except DocumentError as error:
        return [(replace(record, problem=str(error)), [])]
    if before and before.digest == record.digest and ocr is None and not before.problem:
        return [(replace(record, pending=before.pending), None)]
    (own, chunks), *attached = _documents(record, data, ocr, 0)
    if any(other.pending for other, _ in attached):
        own = replace(own, pending="ocr")
    return [(own, chunks), *attached]


def _documents(record: FileRecord, data: bytes, ocr: MayRecognise | None, depth: int) -> Iterator[Read]:
    put_off: list[int] = []

    def later(done: int, total: int) -> bool:
        put_off.append(done)
        return False

    try:
        chunks = chunk_document(read_document(record.source, data, ocr or later))
        attached = attached_files(record.source, data) if depth < _DEEPEST_ATTACHMENT else {}
    except DocumentError as error:
        chunks, attached, record = [], {}, record if put_off else replace(record, problem=str(error))
    yield replace(record, pending="ocr") if put_off else record, chunks
    for name, content in attached.items():
        inner = replace(record, source=f"{record.source}/{name}", parent=record.parent or record.source)
        yield from _documents(inner, content, ocr, depth + 1)
