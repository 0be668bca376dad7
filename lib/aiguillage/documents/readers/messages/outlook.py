"""A message as Outlook saves it: a .msg file."""

import struct
from email import policy
from typing import Any

from aiguillage.documents.readers.messages.invitations import END, PLACE, START, meetings_in
from aiguillage.documents.readers.messages.mime import unwrapped
from aiguillage.documents.readers.messages.parts import Body, Mail, Meeting, one_version
from aiguillage.system.files import decode_text

OUTLOOK = b"\xd0\xcf\x11\xe0"
_CONTENT_ID, _RECIPIENT_TYPE, _RTF, _START, _END = 0x3712, 0x0C15, 0x1009, 0x0060, 0x0061
_SHOWN_RECIPIENTS = {"To": 1, "Cc": 2}
_NAMED_PROPERTIES = "__nameid_version1.0/__substg1.0_00030102"


def parse_outlook(data: bytes) -> Mail:
    from oxmsg import Message

    message = Message.load(data)
    # A sender that comes from the message's headers is still encoded as it travelled.
    people = {"From": str(policy.default.header_factory("Comments", " ".join((message.sender or "").split())))}
    for role, wanted in _SHOWN_RECIPIENTS.items():
        some = (
            one for one in message.recipients if (one.properties.int_prop_value(_RECIPIENT_TYPE) or 1) & 3 == wanted
        )
        people[role] = ", ".join(one.name or one.email_address for one in some)
    mail = Mail(message.subject, message.sent_date, people, _bodies(message), _meetings(message, data))
    for one in message.attachments:
        name, content = one.file_name or "attachment.msg", one.file_bytes or b""
        if message.message_class.upper().startswith("IPM.NOTE.SMIME"):
            mail.bodies = []
            mail.take_in(unwrapped(content))
        elif name.lower().endswith(".ics"):
            mail.meetings += meetings_in(decode_text(content))
        elif not ((one.mime_type or "").startswith("image/") and one.properties.str_prop_value(_CONTENT_ID)):
            mail.attachments.append((name, content))
    return mail


def _bodies(message: Any) -> list[Body]:
    from compressed_rtf import decompress

    plain, html = (message.body or "").replace("\r\n", "\n").rstrip("\0"), message.html_body or ""
    if not (plain + html).strip() and (packed := message.properties.binary_prop_value(_RTF)):
        return [Body("rtf", decompress(packed).decode("latin-1"))]
    return one_version([Body("plain", plain)], [Body("html", html)])


def _meetings(message: Any, data: bytes) -> list[Meeting]:
    from olefile import OleFileIO

    if not message.message_class.upper().startswith(("IPM.SCHEDULE.MEETING", "IPM.APPOINTMENT")):
        return []
    # A meeting's properties have no fixed number: each file lists the ones that it gave them.
    with OleFileIO(data) as file:
        listed = file.openstream(_NAMED_PROPERTIES).read() if file.exists(_NAMED_PROPERTIES) else b""
    numbers = {name: 0x8000 + at for name, kind, at in struct.iter_unpack("<IHH", listed) if not kind & 1}
    said = message.properties
    start = said.date_prop_value(numbers.get(START, _START)) or said.date_prop_value(_START)
    end = said.date_prop_value(numbers.get(END, _END)) or said.date_prop_value(_END)
    place = said.str_prop_value(numbers[PLACE]) if PLACE in numbers else None
    return [Meeting("", start, end, place or "", is_cancelled=message.message_class.lower().endswith("canceled"))]
