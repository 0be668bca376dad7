"""Open WebUI wraps the question in instructions of its own and the text of the attached files. This unwraps it."""

import html
import re

from aiguillage.language.text import well_formed
from aiguillage.runs.events import Passage

_SOURCE = re.compile(r'<source((?:\s+[\w-]+="[^"]*")*)[^<>]*>')
_NAME = re.compile(r'\sname="([^"]*)"')
_FILE_LIST = re.compile(r"\A\s*<attached_files>.*?</attached_files>", re.DOTALL)


def question_in(message: str) -> str:
    """It comes last. Some templates also quote it, after the context."""
    if _context(message) is not None:
        message = message.rpartition("</context>")[2]
        rest, _, last = message.rpartition("</user_query>")
        message = last if last.strip() else rest.rpartition("<user_query>")[2]
    return _FILE_LIST.sub("", message).strip()


def attached_to(message: str) -> list[Passage]:
    context = _context(message) or ""
    pieces = _SOURCE.split(context)[1:] or (["", context] if context else [])
    return [
        Passage(source=_name(attributes), text=well_formed(text.strip().removesuffix("</source>")), external=True)
        for attributes, text in zip(pieces[::2], pieces[1::2], strict=True)
    ]


def _context(message: str) -> str | None:
    """None if the tags are the person's own, or are quoted in a chat's history."""
    template, _, rest = message.partition("<context>")
    context, is_closed, _ = rest.strip().rpartition("</context>")
    is_wrapped = template.lstrip().startswith("### Task:") or _SOURCE.match(context)
    return context if is_closed and is_wrapped and "<chat_history>" not in template else None


def _name(attributes: str) -> str:
    named = _NAME.search(attributes)
    return well_formed(html.unescape(named[1])) if named and named[1] else "attachment"
