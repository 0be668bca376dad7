"""The ZIP archive that an Office, OpenDocument or EPUB file is: checked before a library unpacks it, and amended."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any

from lxml import etree

from aiguillage.documents.limits import check_unpacked_size
from aiguillage.errors import DocumentError
from aiguillage.messages import msg

ENCRYPTED = msg("It is encrypted: it needs a password. Save a copy without one.")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def checked_archive(data: bytes) -> zipfile.ZipFile:
    # Office wraps an encrypted file in its older container.
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise DocumentError(ENCRYPTED)
        raise DocumentError("It is in an unsupported Office format from before 2007, or encrypted. Save it anew.")
    archive = zipfile.ZipFile(io.BytesIO(data))
    # zipfile stops reading a member at its declared size, so a false one gains nothing.
    check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    manifest = "META-INF/manifest.xml"
    locked = manifest in archive.namelist() and b"encryption-data" in archive.read(manifest)
    if locked or any(member.flag_bits & 1 for member in archive.infolist()):
        raise DocumentError(ENCRYPTED)
    return archive


def parse_xml(content: bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, huge_tree=True))


def repacked(archive: zipfile.ZipFile, changed: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            # Pictures and films are not read, and may be most of the weight.
            is_media = "/media/" in name or name.startswith("Pictures/")
            copy.writestr(name, changed[name] if name in changed else b"" if is_media else archive.read(name))
    return buffer.getvalue()
