"""Checks on the ZIP archive that an Office or OpenDocument file is, before a library unpacks it."""

import io
import zipfile

from aiguillage.documents.limits import check_unpacked_size
from aiguillage.errors import DocumentError

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "It is encrypted: it needs a password. Save a copy without one."


def checked_archive(data: bytes) -> io.BytesIO:
    # Office wraps an encrypted file in its older container.
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise DocumentError(_ENCRYPTED)
        raise DocumentError("It is in an unsupported Office format from before 2007, or encrypted. Save it anew.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # zipfile stops reading a member at its declared size, so a false one gains nothing.
        check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        manifest = "META-INF/manifest.xml"
        locked = manifest in archive.namelist() and b"encryption-data" in archive.read(manifest)
        if locked or any(member.flag_bits & 1 for member in archive.infolist()):
            raise DocumentError(_ENCRYPTED)
    return io.BytesIO(data)
