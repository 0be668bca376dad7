"""Open WebUI's own prompts, for a title, tags or suggestions. They are answered here, with no router, model or run."""

import json
import re
from typing import Any

from aiguillage.language.text import shorten
from aiguillage.theme import Theme

_TITLE_CHARACTERS = 50
_FIRST_QUESTION = re.compile(r"^USER: *(.+)", re.MULTILINE | re.IGNORECASE)


def background_reply(prompt: str, theme: Theme) -> str | None:
    """None for a person's question, which Open WebUI opens the same way when it adds the <context> of a file."""
    instructions, has_history, history = prompt.partition("<chat_history>")
    if not instructions.lstrip().startswith("### Task:") or "<context>" in instructions:
        return None
    question = _FIRST_QUESTION.search(history)
    replies: dict[str, Any] = {
        "title": shorten(question[1].strip(), _TITLE_CHARACTERS) if question else theme.title,
        "tags": [theme.title],
        "follow_ups": [],
        "queries": [],
        "text": "",
    }
    # The key of the JSON that it asks for; or else, in a template that was reworded, what its task names.
    keys = "|".join(replies)
    named = re.search(rf'"({keys})"\s*:', instructions) or re.search(r"\b(title|tags)\b", instructions[:200])
    if named:
        return json.dumps({named[1]: replies[named[1]]}, ensure_ascii=False)
    return "{}" if has_history else None
