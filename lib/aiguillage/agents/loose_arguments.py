"""Reads a model's almost-JSON arguments. It gives all of them or none: losing one silently is worse than a retry."""

import json
import re
from typing import Any

_LONGEST = 20_000
_KEY = re.compile(r"""\s*["']?([A-Za-z_]\w*)["']?\s*[:=]\s*""")
_NEXT_KEY = re.compile(r""",(?=\s{0,20}["']?[A-Za-z_]\w{0,60}["']?\s{0,3}[:=])""")
_WORDS = {"true": True, "false": False, "null": None, "none": None}


def parse_arguments(source: str) -> dict[str, Any] | None:
    text = re.sub(r"^```\w*|```$", "", source.strip()).strip("` \n")
    if text.startswith("(") and ")" in text:
        text = text[1 : text.rindex(")")].strip()
    if text.lower() in ("", "none", "null"):
        return {}
    if len(text) > _LONGEST:
        return None
    if "{" in text and not _KEY.match(text):
        text = text[text.index("{") :]
        try:
            return json.JSONDecoder(strict=False).raw_decode(text)[0]
        except (ValueError, RecursionError):
            if "}" not in text:
                return None
            text = text[1 : text.rindex("}")]
    return _pairs(text.strip().rstrip(","))


def _pairs(text: str) -> dict[str, Any] | None:
    """Splits at each comma that a key follows, unless the value before it is still open."""
    arguments, start = {}, 0
    for end in [*(comma.start() for comma in _NEXT_KEY.finditer(text)), len(text)][:200]:
        key = _KEY.match(text, start, end)
        if key is None:
            return None
        readable, value = _value(text[key.end() : end].strip())
        if readable:
            arguments[key[1]], start = value, end + 1
    return arguments if start > len(text) else None


def _value(text: str) -> tuple[bool, Any]:
    for candidate in (text, text.replace("'", '"') if text[:1] in "[{" else text):
        try:
            return True, json.loads(candidate, strict=False)
        except (ValueError, RecursionError):
            continue
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return True, text[1:-1].replace("\\'", "'")
    if text.lower() in _WORDS:
        return True, _WORDS[text.lower()]
    # A decimal comma, unless three digits follow it: 1,250 may be either, and the model can say which.
    if re.fullmatch(r"-?\d{1,18},(\d{1,2}|\d{4,18})", text):
        return True, float(text.replace(",", "."))
    return False, None
