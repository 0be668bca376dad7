"""A chat client's own prompts, for a title, tags or suggestions. They are answered with no router, model or run."""

import json
import re
from collections.abc import Callable
from typing import Any

from aiguillage.language.text import shorten
from aiguillage.serve.attachments import question_in

Reply = Callable[[str], str]
"""From the theme's title to the text."""

_TITLE_CHARACTERS = 50
_TURN = re.compile(r"^(?:user|assistant|ai):", re.MULTILINE | re.IGNORECASE)
_KEYS = "title|tags|follow_ups|queries|text"


def background_reply(prompt: str) -> Reply | None:
    """None for a person's question."""
    return _for_open_webui(prompt) if prompt.startswith("### Task:") else _for_librechat(prompt)


def _for_open_webui(prompt: str) -> Reply | None:
    instructions, has_history, history = prompt.partition("<chat_history>")
    # The key of the JSON that it asks for; or else, in a template that was reworded, what its task names.
    named = re.search(rf'"({_KEYS})"\s*:', instructions) or re.search(r"\b(title|tags)\b", instructions[:200])
    if not named:
        return (lambda _: "{}") if has_history else None

    def reply(theme: str) -> str:
        title = _title(history.partition("</chat_history>")[0]) or theme
        replies: dict[str, Any] = {"title": title, "tags": [theme], "follow_ups": [], "queries": [], "text": ""}
        return json.dumps({named[1]: replies[named[1]]}, ensure_ascii=False)

    return reply


def _for_librechat(prompt: str) -> Reply | None:
    """It asks for a conversation's title, then quotes its first turns."""
    instructions, has_turns, turns = prompt.partition("\nUser:")
    if not (has_turns and all(re.search(rf"(?i)\b{word}\b", instructions) for word in ("title", "conversation"))):
        return None
    return lambda theme: _title(has_turns + turns) or theme


def _title(transcript: str) -> str:
    """The first question."""
    first = "".join(_TURN.split(transcript)[1:2])
    return shorten(" ".join(question_in(first).split()), _TITLE_CHARACTERS)
