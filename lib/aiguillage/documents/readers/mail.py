"""An e-mail: its subject, sender and date, what its author wrote, then the history that it quotes."""

import binascii
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from email import message_from_bytes, policy
from typing import Any

from aiguillage.documents.readers.blocks import Block
from aiguillage.documents.readers.html import fragment_blocks
from aiguillage.documents.readers.text import decode_document, parse_markdown
from aiguillage.errors import DocumentError
from aiguillage.language.text import detect_language, well_formed
from aiguillage.system.files import decode_text

_OUTLOOK = b"\xd0\xcf\x11\xe0"
_CONTENT_ID = 0x3712
_HISTORY = re.compile(
    r"(?im)^[> *]*(?:(?:le|on)\s[^\n]{0,150}\d[^\n]{0,150}(?:\n[^\n]{0,150})?(?:a\s+[ée]crit|wrote)\s?:"
    r"|[-_ ]*(?:original message|forwarded message|begin forwarded message|message d.origine|message transf[ée]r[ée]"
    r"|d[ée]but du message (?:transf[ée]r[ée]|r[ée]exp[ée]di[ée]))[-_ :]*$"
    r"|(?:from|de)\W{0,3}:[^\n]+\n[> *]*(?:sent|envoy[ée]|date)\W{0,3}:)"
)
_HISTORY_TITLES = {"fr": "Messages précédents (cités)", "en": "Earlier messages (quoted)"}
_QUOTE = re.compile(r"(?m)^(?:> ?)+")
# Signatures, visiting cards and invitations come with a message, and are no documents.
_NOT_DOCUMENTS = (".p7s", ".asc", ".vcf", ".ics")


@dataclass(frozen=True)
class _Mail:
    subject: str
    sent: datetime | None
    people: dict[str, Any]
    plain: str
    html: str
    attachments: list[tuple[str, bytes]]


def read_mail(data: bytes) -> list[Block]:
    mail = _parse(data)
    envelope = {"Date": mail.sent and mail.sent.date().isoformat(), **mail.people}
    envelope["Attachments"] = ", ".join(_named(mail))
    heading = [
        Block("heading", well_formed(mail.subject), level=0),
        Block("paragraph", well_formed("\n".join(f"{name}: {value}" for name, value in envelope.items() if value))),
    ]
    # The plain version of a formatted message has lost its tables, and has struck figures as if they stood.
    is_formatted = not mail.plain.strip() or re.search(r"(?i)<(?:table|sup|s|del|strike)\b|line-through", mail.html)
    own, quoted = _split_html(mail.html) if is_formatted else _split_plain(mail.plain)
    if not quoted:
        return heading + own
    title = _HISTORY_TITLES[detect_language(" ".join(block.text for block in [*own[:5], *quoted[:5]]))]
    demoted = (replace(block, level=block.level + 1) for block in quoted)
    return [*heading, *own, Block("heading", title), *demoted]


def attachments(data: bytes) -> dict[str, bytes]:
    """By a name that is theirs alone and names no folder."""
    return _named(_parse(data))


def _named(mail: _Mail) -> dict[str, bytes]:
    named: dict[str, bytes] = {}
    for given, content in mail.attachments:
        name = re.sub(r"[/\\\x00-\x1f]", "_", well_formed(given)).strip(". ")
        if not name.lower().endswith(_NOT_DOCUMENTS):
            named[f"{len(named) + 1} {name}" if name in named else name] = content
    return named


def _split_plain(text: str) -> tuple[list[Block], list[Block]]:
    lines = text.split("\n")
    found = _HISTORY.search(text)
    start = text.count("\n", 0, found.start()) if found else len(lines)
    # Where the history is marked line by line, what is not marked is the author's, even below it.
    marked = any(line.startswith(">") for line in lines[start : start + 5])
    end = start + found[0].count("\n") + 1 if found and marked else len(lines)
    is_quoted = [line.startswith(">") or start <= at < end for at, line in enumerate(lines)]
    own, quoted = (
        "\n".join(line if flag == wanted else "" for line, flag in zip(lines, is_quoted, strict=True))
        for wanted in (False, True)
    )
    return _paragraphs(own), _paragraphs(_QUOTE.sub("", quoted))


def _paragraphs(text: str) -> list[Block]:
    # The dashes before a signature would make a heading of the line above.
    return parse_markdown(re.sub(r"(?m)^[-_=]{2,} *$", "", text))


def _split_html(text: str) -> tuple[list[Block], list[Block]]:
    blocks = fragment_blocks(text)
    pairs = ("\n".join(block.text for block in blocks[at : at + 2]) for at in range(len(blocks)))
    starts = (at for at, pair in enumerate(pairs) if (found := _HISTORY.search(pair)) and not found.start())
    start = next(starts, len(blocks))
    return blocks[:start], blocks[start:]


def _parse(data: bytes) -> _Mail:
    return _parse_outlook(data) if data.startswith(_OUTLOOK) else _parse_mime(data)


def _parse_mime(data: bytes) -> _Mail:
    # A message is bytes, with a character set for each part, until an editor saves it as text.
    if b"\0" in data[:200] or data.startswith(b"\xef\xbb\xbf"):
        data = decode_text(data).encode()
    message = message_from_bytes(re.sub(rb"\r*\n|\r", b"\n", data).lstrip(), policy=policy.default)
    if not any(name in message for name in ("from", "to", "subject", "date")):
        raise DocumentError("It is not an e-mail: it has no sender, date or subject. Save it again from your mailbox.")
    if message.get_content_type().endswith(("pkcs7-mime", "/encrypted")):
        raise DocumentError("It is encrypted. Open it in your mailbox and print it to PDF.")
    plain, html = (message.get_body((kind,)) for kind in ("plain", "html"))
    people = {name.title(): message[name] for name in ("from", "to", "cc")}
    sent = getattr(message["date"], "datetime", None)
    others = [part for part in _leaves(message) if part is not plain and part is not html]
    # Some programs cut the text in two around a picture.
    more = [part for part in others if part.get_content_type() == "text/plain" and not part.get_filename()]
    files = [(_file_name(part), _content(part)) for part in others if _is_attached(part) and part not in more]
    text = "\n\n".join(map(_text, [plain, *more]))
    return _Mail(str(message["subject"] or "").strip(), sent, people, text, _text(html), files)


def _leaves(part: Any) -> Iterator[Any]:
    if part.get_content_maintype() == "multipart":
        yield from (leaf for inner in part.iter_parts() for leaf in _leaves(inner))
    else:
        yield part


def _is_attached(part: Any) -> bool:
    is_decoration = part.get_content_maintype() == "image" and part["content-id"] and not part.is_attachment()
    return not is_decoration and bool(part.get_filename() or part.is_attachment() or part.is_multipart())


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
    if part is None:
        return ""
    content, charset = _content(part), part.get_content_charset() or ""
    # Western character sets are often declared wrongly, and decode_text tells them apart by itself.
    if not re.fullmatch(r"|(?:us-)?ascii|utf-?8|iso-8859-1|latin-?1|windows-1252", charset):
        with suppress(LookupError):
            content = content.decode(charset, errors="replace").encode()
    text = decode_document(content)
    # Such a message may cut a line inside a word or a figure, after a space that is not the author's.
    return re.sub(r" \n(?!>)", "", text) if str(part.get_param("delsp")).lower() == "yes" else text


def _parse_outlook(data: bytes) -> _Mail:
    from oxmsg import Message

    message = Message.load(data)
    people = {"From": message.sender, "To": ", ".join(one.name or one.email_address for one in message.recipients)}
    files = [
        (one.file_name or "attachment.msg", one.file_bytes or b"")
        for one in message.attachments
        if not ((one.mime_type or "").startswith("image/") and one.properties.str_prop_value(_CONTENT_ID))
    ]
    plain = (message.body or "").replace("\r\n", "\n").rstrip("\0")
    return _Mail(message.subject, message.sent_date, people, plain, message.html_body or "", files)
