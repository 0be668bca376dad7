"""winmail.dat, in which Outlook packs a message's text and attachments."""

from datetime import UTC
from typing import Any

from aiguillage.documents.readers.messages.invitations import END, PLACE, START
from aiguillage.documents.readers.messages.parts import Body, Mail, Meeting, one_version
from aiguillage.system.files import decode_text

WINMAIL = b"\x78\x9f\x3e\x22"
_LONG_NAME = 0x3707


def parse_winmail(data: bytes) -> Mail:
    from tnefparse import TNEF

    packed = TNEF(data, do_checksum=False)
    plain, html = _text(packed.body), _text(packed.htmlbody)
    bodies = one_version([Body("plain", plain)] if plain else [], [Body("html", html)] if html else [])
    if not bodies and packed.has_body():
        bodies = [Body("rtf", packed.rtfbody.decode("latin-1"))]
    named = {one.guid_prop: one.data for one in packed.mapiprops if one.guid_prop in (PLACE, START, END)}
    start, end = (named[key].replace(tzinfo=UTC) if key in named else None for key in (START, END))
    return Mail(
        next((_text(one.data) for one in packed.msgprops if one.name == TNEF.ATTSUBJECT), ""),
        bodies=bodies,
        meetings=[Meeting("", start, end, _text(named.get(PLACE)))] if start else [],
        attachments=[(_name(one), one.data) for one in packed.attachments],
    )


def _name(attachment: Any) -> str:
    if attachment.data.startswith(WINMAIL):
        return "message.eml"
    long_names = (one.data for one in attachment.mapi_attrs if one.name == _LONG_NAME)
    # Its `name` takes every name for UTF-8.
    return _text(next(long_names, attachment._name)) or "attachment.bin"


def _text(value: str | bytes | None) -> str:
    text = decode_text(value.rstrip(b"\0")) if isinstance(value, bytes) else value or ""
    return text.replace("\r\n", "\n").rstrip("\0")
