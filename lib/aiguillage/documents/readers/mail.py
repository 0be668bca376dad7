"""An e-mail: its subject, sender and date, then its body. Attachments are not read."""

from email import message_from_bytes, policy

from aiguillage.documents.readers.blocks import Block
from aiguillage.documents.readers.html import read_html
from aiguillage.documents.readers.text import read_markdown


def read_eml(data: bytes) -> list[Block]:
    message = message_from_bytes(data, policy=policy.default)
    sent = message["date"] and message["date"].datetime
    envelope = {"Date": sent and sent.date().isoformat(), "From": message["from"], "To": message["to"]}
    blocks = [
        Block("heading", str(message["subject"] or ""), level=0),
        Block("paragraph", "\n".join(f"{name}: {value}" for name, value in envelope.items() if value)),
    ]
    if body := message.get_body(("plain", "html")):
        read = read_html if body.get_content_subtype() == "html" else read_markdown
        blocks += read(body.get_content().encode())
    return blocks
