"""A message as it travels: an .eml file."""

import binascii
import mimetypes
import re
from contextlib import suppress
from email import message_from_bytes, policy
from typing import Any

from aiguillage.documents.readers.messages.invitations import meetings_in
from aiguillage.documents.readers.messages.parts import ENCRYPTED, Body, Mail, one_version
from aiguillage.documents.readers.messages.winmail import WINMAIL, parse_winmail
from aiguillage.documents.readers.text import decode_document
from aiguillage.errors import DocumentError
from aiguillage.system.files import decode_text


def parse_mime(data: bytes) -> Mail:
    # A message is bytes, with a character set for each part, until an editor saves it as text.
    if b"\0" in data[:200] or data.startswith(b"\xef\xbb\xbf"):
        data = decode_text(data).encode()
    message = _entity(data)
    if not any(name in message for name in ("from", "to", "subject", "date")):
        raise DocumentError("It is not an e-mail: it has no sender, date or subject. Save it again from your mailbox.")
    people = {name.title(): message[name] for name in ("from", "to", "cc")}
    mail = Mail(str(message["subject"] or "").strip(), getattr(message["date"], "datetime", None), people)
    mail.take_in(_content_of(message))
    return mail


def unwrapped(data: bytes) -> Mail:
    """What S/MIME holds. A signed message is in the clear, even when its text is inside the signature."""
    from asn1crypto.cms import ContentInfo

    if data.startswith(b"\x30"):
        envelope = ContentInfo.load(data)
        if envelope["content_type"].native != "signed_data":
            raise DocumentError(ENCRYPTED)
        data = envelope["content"]["encap_content_info"]["content"].native or b""
    return _content_of(_entity(data))


def _entity(data: bytes) -> Any:
    return message_from_bytes(re.sub(rb"\r*\n|\r", b"\n", data).lstrip(), policy=policy.default)


def _content_of(part: Any) -> Mail:
    kind, name = part.get_content_type(), (part.get_filename() or "").lower()
    if kind == "multipart/encrypted":
        raise DocumentError(ENCRYPTED)
    if kind.startswith("multipart/"):
        return _joined([_content_of(inner) for inner in part.iter_parts()], are_versions=kind.endswith("alternative"))
    if kind.endswith("pkcs7-mime") and name in ("", "smime.p7m"):
        return unwrapped(_content(part))
    if kind in ("text/calendar", "application/ics") or name.endswith(".ics"):
        return Mail(meetings=meetings_in(_text(part)))
    if kind in ("text/plain", "text/html") and not part.is_attachment() and not name:
        return Mail(bodies=[Body("html" if kind == "text/html" else "plain", _text(part))])
    is_decoration = part.get_content_maintype() == "image" and part["content-id"] and not part.is_attachment()
    if (content := b"" if is_decoration else _content(part)).startswith(WINMAIL):
        with suppress(Exception):  # a damaged one is then named as an attachment that cannot be read
            return parse_winmail(content)
    is_attached = not is_decoration and (name or part.is_attachment() or part.is_multipart())
    return Mail(attachments=[(_file_name(part), content)] if is_attached else [])


def _joined(parts: list[Mail], *, are_versions: bool) -> Mail:
    whole = Mail()
    for part in parts:
        whole.take_in(part)
    versions = [part.bodies for part in parts if part.bodies]
    if are_versions and versions:
        is_plain = [all(body.kind == "plain" for body in bodies) for bodies in versions]
        plain = versions[is_plain.index(True)] if any(is_plain) else []
        whole.bodies = one_version(plain, versions[is_plain.index(False)] if not all(is_plain) else [])
    return whole


def _file_name(part: Any) -> str:
    if part.get_content_type() == "message/rfc822":
        return f"{(part.get_filename() or part.get_payload(0)['subject'] or 'message').removesuffix('.eml')}.eml"
    return part.get_filename() or f"attachment{mimetypes.guess_extension(part.get_content_type()) or '.bin'}"


def _content(part: Any) -> bytes:
    if part.is_multipart():
        return part.get_payload(0).as_bytes()
    if part.get("content-transfer-encoding", "").strip().lower() != "quoted-printable":
        return part.get_payload(decode=True) or b""
    # Spaces at the end of a line were added on the way, and would hide that it goes on.
    del part["content-transfer-encoding"]
    return binascii.a2b_qp(re.sub(rb"(?m)[ \t]+$", b"", part.get_payload(decode=True)))


def _text(part: Any) -> str:
    content, charset = _content(part), part.get_content_charset() or ""
    # Western character sets are often declared wrongly, and decode_text tells them apart by itself.
    if not re.fullmatch(r"|(?:us-)?ascii|utf-?8|iso-8859-1|latin-?1|windows-1252", charset):
        with suppress(LookupError):
            content = content.decode(charset, errors="replace").encode()
    text = decode_document(content)
    # Such a message may cut a line inside a word or a figure, after a space that is not the author's.
    return re.sub(r" \n(?!>)", "", text) if str(part.get_param("delsp")).lower() == "yes" else text
