"""An e-mail: its subject, sender and date, what its author wrote, then the history that it quotes."""

import re
from dataclasses import replace

from aiguillage.documents.readers.blocks import Block
from aiguillage.documents.readers.html import fragment_blocks
from aiguillage.documents.readers.messages.invitations import described
from aiguillage.documents.readers.messages.mime import parse_mime
from aiguillage.documents.readers.messages.outlook import OUTLOOK, parse_outlook
from aiguillage.documents.readers.messages.parts import Body, Mail
from aiguillage.documents.readers.messages.winmail import WINMAIL, parse_winmail
from aiguillage.documents.readers.text import parse_markdown
from aiguillage.language.text import detect_language, well_formed

_HISTORY = re.compile(
    r"(?im)^[> *]*(?:(?:le|on)\s[^\n]{0,150}\d[^\n]{0,150}(?:\n[^\n]{0,150})?(?:a\s+[ée]crit|wrote)\s?:"
    r"|[-_ ]*(?:original message|forwarded message|begin forwarded message|message d.origine|message transf[ée]r[ée]"
    r"|d[ée]but du message (?:transf[ée]r[ée]|r[ée]exp[ée]di[ée]))[-_ :]*$"
    r"|(?:from|de)\W{0,3}:[^\n]+\n[> *]*(?:sent|envoy[ée]|date)\W{0,3}:)"
)
_HISTORY_TITLES = {"fr": "Messages précédents (cités)", "en": "Earlier messages (quoted)"}
_QUOTE = re.compile(r"(?m)^(?:> ?)+")
# Signatures and visiting cards come with a message, and are no documents.
_NOT_DOCUMENTS = (".p7s", ".asc", ".vcf")


def read_mail(data: bytes) -> list[Block]:
    mail = _parse(data)
    envelope = {"Date": mail.sent and mail.sent.date().isoformat(), **mail.people}
    envelope["Attachments"] = ", ".join(_named(mail))
    heading = [
        Block("heading", well_formed(mail.subject), level=0),
        Block("paragraph", well_formed("\n".join(f"{name}: {value}" for name, value in envelope.items() if value))),
    ]
    if all(body.kind == "plain" for body in mail.bodies):
        own, quoted = _split_plain("\n\n".join(body.text for body in mail.bodies))
    else:
        own, quoted = _split_blocks([block for body in mail.bodies for block in _blocks(body)])
    said = " ".join(block.text for block in own)
    for meeting in mail.meetings:
        language = detect_language(f"{mail.subject} {said[:500]} {meeting.title} {meeting.details[:500]}")
        heading.append(Block("paragraph", well_formed(described(meeting, language))))
        own += [] if "".join(meeting.details.split())[:40] in "".join(said.split()) else _paragraphs(meeting.details)
    if not quoted:
        return heading + own
    title = _HISTORY_TITLES[detect_language(" ".join(block.text for block in [*own[:5], *quoted[:5]]))]
    demoted = (replace(block, level=block.level + 1) for block in quoted)
    return [*heading, *own, Block("heading", title), *demoted]


def attachments(data: bytes) -> dict[str, bytes]:
    """By a name that is theirs alone and names no folder."""
    return _named(_parse(data))


def _named(mail: Mail) -> dict[str, bytes]:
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


def _blocks(body: Body) -> list[Block]:
    if body.kind == "rtf":
        from aiguillage.documents.readers.rich_text import read_rtf

        return list(read_rtf(body.text.encode("latin-1").rstrip(b"\0")))
    return fragment_blocks(body.text) if body.kind == "html" else _paragraphs(body.text)


def _split_blocks(blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    pairs = ("\n".join(block.text for block in blocks[at : at + 2]) for at in range(len(blocks)))
    starts = (at for at, pair in enumerate(pairs) if (found := _HISTORY.search(pair)) and not found.start())
    start = next(starts, len(blocks))
    return blocks[:start], blocks[start:]


def _parse(data: bytes) -> Mail:
    if data.startswith(WINMAIL):
        return parse_winmail(data)
    return parse_outlook(data) if data.startswith(OUTLOOK) else parse_mime(data)
