"""Keeps secrets out of prompts, runs and errors: whoever reads a secret registers it here."""

from typing import Any
from urllib.parse import quote

from aiguillage.messages import edited

_SHORTEST_SECRET = 4
_secrets: frozenset[str] = frozenset()


def register_secret(value: str) -> str:
    global _secrets
    if len(value) >= _SHORTEST_SECRET:
        _secrets |= {value, quote(value, safe="")}
    return value


def redact(value: Any) -> Any:
    """The same text, or JSON-like value, with every known secret masked."""
    if not _secrets:
        return value
    if isinstance(value, str):
        return edited(value, _masked)
    if isinstance(value, dict):
        return {redact(key): redact(item) for key, item in value.items()}
    if isinstance(value, list):
        return [redact(item) for item in value]
    return value


def _masked(text: str) -> str:
    for secret in sorted(_secrets, key=len, reverse=True):
        text = text.replace(secret, "[secret]")
    return text
