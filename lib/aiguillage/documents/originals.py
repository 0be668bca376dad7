"""The file behind a source: in documents/, in a linked folder, or attached to an e-mail."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path, PurePosixPath

from aiguillage.documents.linked import linked_folders
from aiguillage.documents.readers import attached_files, has_attachments
from aiguillage.errors import DocumentError
from aiguillage.system.files import signature_of
from aiguillage.theme import Theme


def find_original(theme: Theme, source: str) -> tuple[Path, list[str]] | None:
    """The file, and the names that lead from it to an attachment."""
    parts = source.split("/")
    for end in (len(parts), *(at for at in range(1, len(parts)) if has_attachments(parts[at - 1]))):
        # This also refuses a source that leads out of its folder.
        path = theme.find("/".join(["documents", *parts[:end]]))
        if path is None and (folder := linked_folders(theme).get(parts[0])):
            path = folder.joinpath(*parts[1:end])
        if path and os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a share that has gone
            return path, parts[end:]
    return None


def original_content(path: Path, attachment: list[str]) -> bytes:
    try:
        name, content = path.name, path.read_bytes()
        for inner in attachment:
            name, content = inner, attached_files(name, content)[inner]
    except OSError as error:
        raise DocumentError(
            "It cannot be opened: {strerror}. Check its permissions.", strerror=error.strerror
        ) from error
    except KeyError:
        raise DocumentError(
            "{name} has no attachment named '{pureposixpath}' now.",
            name=path.name,
            pureposixpath=PurePosixPath(*attachment),
        ) from None
    return content


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def has_changed(path: Path, digest: str) -> bool:
    """Whether its content is no longer that which had this digest. Runs of earlier releases recorded none."""
    try:
        return bool(digest) and _current_digest(path, signature_of(str(path))) != digest
    except DocumentError:
        return True


@lru_cache(maxsize=256)
def _current_digest(path: Path, signature: str) -> str:
    return digest_of(original_content(path, []))
