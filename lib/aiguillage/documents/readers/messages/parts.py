"""What a person sees of an e-mail, whatever its format."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

from aiguillage.messages import msg

ENCRYPTED = msg("It is encrypted. Open it in your mailbox and print it to PDF.")


class Body(NamedTuple):
    kind: Literal["plain", "html", "rtf"]
    text: str


class Meeting(NamedTuple):
    title: str = ""
    start: date | None = None
    """A day, or a moment."""
    end: date | None = None
    place: str = ""
    repeats: str = ""
    details: str = ""
    is_cancelled: bool = False


@dataclass
class Mail:
    subject: str = ""
    sent: datetime | None = None
    people: dict[str, Any] = field(default_factory=dict)
    bodies: list[Body] = field(default_factory=list)
    """One after the other: some programs cut the text in two around a picture."""
    meetings: list[Meeting] = field(default_factory=list)
    attachments: list[tuple[str, bytes]] = field(default_factory=list)

    def take_in(self, other: "Mail") -> None:
        """The content of a message that this one only wraps."""
        self.bodies += [
            body for body in other.bodies if body.text.strip() not in (it.text.strip() for it in self.bodies)
        ]
        self.meetings += [meeting for meeting in other.meetings if meeting not in self.meetings]
        self.attachments += other.attachments


def one_version(plain: list[Body], formatted: list[Body]) -> list[Body]:
    """The plain version has lost its tables, has struck figures as if they stood, and may be only the first part."""
    text, markup = ("".join(body.text for body in bodies) for bodies in (plain, formatted))
    misleads = re.search(r"(?i)<(?:table|sup|s|del|strike)\b|line-through", markup)
    return formatted if markup.strip() and (misleads or not text.strip() or len(formatted) > 1) else plain
