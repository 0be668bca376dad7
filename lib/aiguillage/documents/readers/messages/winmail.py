"""winmail.dat, in which Outlook packs a message's text and attachments. The format is Microsoft's MS-OXTNEF."""

import io
import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from aiguillage.documents.readers.messages.invitations import END, PLACE, START
from aiguillage.documents.readers.messages.parts import Body, Mail, Meeting, one_version
from aiguillage.system.files import decode_text

WINMAIL = b"\x78\x9f\x3e\x22"
# The file's own attributes.
_SUBJECT, _BODY, _FILE_DATA, _FILE_NAME, _NEW_FILE = 0x8004, 0x800C, 0x800F, 0x8010, 0x9002
_PROPERTY_LISTS = (0x9003, 0x9005)
# Outlook's properties, in those lists.
_TEXT, _RTF, _HTML, _OBJECT, _LONG_NAME = 0x1000, 0x1009, 0x1013, 0x3701, 0x3707
_EMBEDDED, _BYTES_OF_TEXT, _UNICODE, _TIME, _BINARY, _SEVERAL = 0x0D, 0x1E, 0x1F, 0x40, 0x102, 0x1000
_WIDER = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, _TIME: 8, 0x48: 16}


def parse_winmail(data: bytes) -> Mail:
    from compressed_rtf import decompress

    message, *files = _items(data)
    plain, html = _text(message.get(_TEXT) or message.get(_BODY)), _text(message.get(_HTML))
    bodies = one_version([Body("plain", plain)] if plain else [], [Body("html", html)] if html else [])
    if not bodies and _RTF in message:
        bodies = [Body("rtf", decompress(message[_RTF]).decode("latin-1"))]
    meetings = [Meeting("", message[START], message.get(END), _text(message.get(PLACE)))] if START in message else []
    return Mail(_text(message.get(_SUBJECT)), bodies=bodies, meetings=meetings, attachments=list(map(_file, files)))


def _file(said: dict[int, Any]) -> tuple[str, bytes]:
    name, content = _text(said.get(_LONG_NAME) or said.get(_FILE_NAME)), said.get(_OBJECT) or said.get(_FILE_DATA, b"")
    return f"{name or 'message'}.eml" if content.startswith(WINMAIL) else name or "attachment.bin", content


def _items(data: bytes) -> list[dict[int, Any]]:
    """The message, then each attachment: their attributes and properties, by number."""
    stream, items = io.BytesIO(data[6:]), [dict[int, Any]()]
    while len(heading := stream.read(9)) == 9:
        level, number, _, length = struct.unpack("<BHHI", heading)
        content = stream.read(length + 2)[:length]  # a checksum follows
        items += [{}] if number == _NEW_FILE else []
        item = items[0 if level == 1 else -1]
        item.update(_properties(io.BytesIO(content)) if number in _PROPERTY_LISTS else {number: content})
    return items


def _properties(stream: io.BytesIO) -> Iterator[tuple[int, Any]]:
    def number() -> int:
        return struct.unpack("<I", stream.read(4))[0]

    def padded(length: int) -> bytes:
        return stream.read(length + -length % 4)[:length]

    for _ in range(number()):
        tag, kind = divmod(number(), 0x10000)
        if tag >= 0x8000:  # it is known by its set, and then by a number or a name
            stream.read(16)
            is_named, tag = number(), number()
            if is_named:
                padded(tag)
                tag = 0
        is_sized = (kind & ~_SEVERAL) in (_EMBEDDED, _BYTES_OF_TEXT, _UNICODE, _BINARY)
        for _ in range(number() if is_sized or kind & _SEVERAL else 1):
            if not (value := padded(number() if is_sized else _WIDER.get(kind & ~_SEVERAL, 4))) and not is_sized:
                raise EOFError
            if tag in (_TEXT, _RTF, _HTML, _OBJECT, _LONG_NAME, PLACE) and is_sized:
                yield (
                    tag,
                    value.decode("utf-16-le", "replace") if kind == _UNICODE else value[16 * (kind == _EMBEDDED) :],
                )
            elif tag in (START, END) and kind == _TIME:
                yield (
                    tag,
                    datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=int.from_bytes(value, "little") // 10**7),
                )


def _text(value: str | bytes | None) -> str:
    text = decode_text(value.rstrip(b"\0")) if isinstance(value, bytes) else value or ""
    return text.replace("\r\n", "\n").rstrip("\0")
