"""A model's thinking: telling it from its reply, and asking for the least of it."""

from typing import Any

_OPEN, _CLOSE = "<think>", "</think>"
_LEVELS = ("none", "minimal", "low", "medium", "high")


def split_thinking(text: str) -> tuple[str, str]:
    """The thinking, and the reply. Some templates open the block in the prompt, so the text holds only its end."""
    before, _, after = text.rpartition(_CLOSE)
    reply, opened, unfinished = after.partition(_OPEN)
    return before.replace(_OPEN, "").strip() + opened + unfinished, reply


def least_thinking(shown: dict[str, Any]) -> bool | str | None:
    """Ollama's `think` for a model, from what /api/show says of it. None if it has no such setting."""
    if "thinking" not in (shown.get("capabilities") or ()):
        return None
    if values := (shown.get("thinking") or {}).get("values"):
        return next((value for value in (False, *_LEVELS) if value in values), values[0])
    # Older servers list no values. A template that reads a level ignores `false`.
    return "low" if ".ThinkLevel" in (shown.get("template") or "") else False
